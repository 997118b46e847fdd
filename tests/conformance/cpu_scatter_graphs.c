/* Combines with duplicates in a processor's graphs. One thread folds them tile by tile, and several through
 * the inverse map. */
#include "support.h"

enum { ROWS = 5003, EACH = 6, COUNT = ROWS * EACH, NODES = 9001 };
static const char *const teams[] = {"threads=1", "threads=3"};

struct mesh {
    int64_t *nodes;
    double *values, *expected;
    omk_array *vector, *view, *rows;
};

static struct mesh make_mesh(void)
{
    struct mesh mesh = {.nodes = zeroed(COUNT, sizeof(int64_t)),
                        .values = random_values(COUNT, -1, 1),
                        .expected = random_values(NODES, -1, 1)};
    for (int i = 0; i < COUNT; i++)
        mesh.nodes[i] = random_below(NODES);
    mesh.vector = array_of(OMK_F64, OMK_SHAPE(NODES), NULL, mesh.expected);
    mesh.view =
        keep(omk_reshape(keep(omk_indexed(mesh.vector, COUNT, 1, mesh.nodes)), OMK_SHAPE(ROWS, EACH)));
    mesh.rows = array_of(OMK_F64, OMK_SHAPE(ROWS, EACH), TILED, mesh.values);
    return mesh;
}

static void add_to_expected(struct mesh *mesh, const double *terms)
{
    for (int i = 0; i < COUNT; i++)
        mesh->expected[mesh->nodes[i]] += terms[i];
}

static omk_graph *end_and_run(void)
{
    omk_graph *graph = keep(omk_graph_end(queue, NULL));
    assert_ok(omk_graph_run(queue, graph));
    return graph;
}

/* A square that was fused into the sum would have other bits. */
TEST(a_scatter_in_a_graph_has_the_bits_of_a_plain_loop)
{
    for (int team = 0; team < COUNT_OF(teams); team++) {
        use_device_with(teams[team]);
        struct mesh mesh = make_mesh();
        omk_kernel *square = kernel_of("double f(double x) { return x * x; }");
        assert_ok(omk_graph_begin(queue));
        LAUNCH(square, mesh.rows, omk_combine(OMK_SUM, mesh.view));
        omk_graph *graph = end_and_run();
        if (team == 0)
            assert_contains(keep(omk_graph_describe(graph, NULL)), "from in scratch");
        for (int i = 0; i < COUNT; i++)
            mesh.values[i] *= mesh.values[i];
        add_to_expected(&mesh, mesh.values);
        assert_values(mesh.vector, mesh.expected);
    }
}

TEST(tiles_keep_the_order_of_gathers_and_scatters_on_one_view)
{
    for (int team = 0; team < COUNT_OF(teams); team++) {
        use_device_with(teams[team]);
        struct mesh mesh = make_mesh();
        omk_kernel *twice = kernel_of("void f(double x, double y, double *a, double *b) { *a = x, *b = y; }");
        omk_array *after = zeros(OMK_SHAPE(ROWS, EACH), TILED);
        assert_ok(omk_graph_begin(queue));
        LAUNCH(twice, mesh.view, mesh.rows, omk_combine(OMK_SUM, mesh.view), omk_combine(OMK_SUM, mesh.view));
        assert_ok(omk_copy(queue, after, mesh.view));
        end_and_run();

        double *before = zeroed(COUNT, sizeof *before);
        for (int i = 0; i < COUNT; i++)
            before[i] = mesh.expected[mesh.nodes[i]];
        add_to_expected(&mesh, before);
        add_to_expected(&mesh, mesh.values);
        assert_each(after, i, mesh.expected[mesh.nodes[i]]);
    }
}

/* Combines with duplicates in a processor's graphs. One thread folds them tile by tile, and several through
 * the inverse map. */
#include "support.h"

/* The vector is large enough for a graph to list the lines that each tile needs of it. */
enum { ROWS = 5003, EACH = 7, COUNT = ROWS * EACH, USED = 9001, APART = 15, NODES = USED * APART };
static const char *const teams[] = {"threads=1", "threads=3"};

struct mesh {
    int64_t *nodes;
    double *values, *expected;
    omk_array *vector, *view, *rows;
};

static omk_array *view_of(omk_array *vector, const int64_t *nodes)
{
    return keep(omk_reshape(keep(omk_indexed(vector, COUNT, 1, nodes)), OMK_SHAPE(ROWS, EACH)));
}

static struct mesh make_mesh(void)
{
    struct mesh mesh = {.nodes = zeroed(COUNT, sizeof(int64_t)),
                        .values = random_values(COUNT, -1, 1),
                        .expected = random_values(NODES, -1, 1)};
    for (int i = 0; i < COUNT; i++)
        mesh.nodes[i] = APART * random_below(USED);
    mesh.vector = array_of(OMK_F64, OMK_SHAPE(NODES), NULL, mesh.expected);
    mesh.view = view_of(mesh.vector, mesh.nodes);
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

/* Each row gives its sum to all of its nodes. */
TEST(a_gather_multiplies_and_a_scatter_share_tiles_that_are_prefetched)
{
    static const double ones[EACH] = {1, 1, 1, 1, 1, 1, 1};
    use_device_with("threads=1,stream-threshold=0");
    struct mesh mesh = make_mesh();
    const double *x = random_values(NODES, -1, 1);
    omk_array *gathered = keep(omk_array_like(mesh.rows, "temporary")),
              *sums = keep(omk_array_new(device, OMK_F64, OMK_SHAPE(ROWS, 1), TILED ",temporary"));
    omk_array *from = view_of(array_of(OMK_F64, OMK_SHAPE(NODES), NULL, x), mesh.nodes);
    assert_ok(omk_graph_begin(queue));
    assert_ok(omk_copy(queue, gathered, from));
    assert_ok(omk_multiply(queue, keep(omk_operator_new(1, EACH, ones, NULL)), 1, 1, gathered, 0, sums));
    assert_ok(omk_multiply(queue, keep(omk_operator_new(EACH, 1, ones, NULL)), 1, 1, sums, 1, mesh.rows));
    LAUNCH(kernel_of("double f(double x) { return x; }"), mesh.rows, omk_combine(OMK_SUM, mesh.view));
    omk_graph *graph = end_and_run();
    const char *plan = keep(omk_graph_describe(graph, NULL));
    assert_contains(plan, "from prefetched");
    assert_contains(plan, "to prefetched; from in scratch");

    /* The second run shares out its prefetches by the times of the first. */
    assert_ok(omk_graph_run(queue, graph));
    for (int run = 0; run < 2; run++) {
        for (int i = 0; i < COUNT; i++)
            for (int k = 0; k < EACH; k++)
                mesh.values[i] += x[mesh.nodes[i - i % EACH + k]];
        add_to_expected(&mesh, mesh.values);
    }
    assert_close(mesh.vector, mesh.expected, 1e-14);
}

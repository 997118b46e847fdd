/* What only a processor's plans have: tiles, scratch and one parallel region. */
#include "support.h"

#include <omp.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROWS = 50001 };

static omk_status note_level(void *level)
{
    *(int *)level = omp_get_level();
    return OMK_OK;
}

/* out = (2 x0 + 2 x1, 2 x1, 2 x0 - 2 x1), with a callback after it and a store that nothing reads. */
static omk_graph *record_chain(omk_array *x, omk_array *out, int *level)
{
    omk_kernel *twice = kernel_of("double f(double x) { return 2 * x; }");
    omk_operator *matrix = keep(omk_operator_new(3, 2, VALUES(1, 1, 0, 1, 1, -1), "provider=sparse"));
    omk_array *doubled = keep(omk_array_like(x, "temporary")),
              *unread = keep(omk_array_like(out, "temporary"));
    assert_ok(omk_graph_begin(queue));
    LAUNCH(twice, x, doubled);
    assert_ok(omk_multiply(queue, matrix, 1, 1, doubled, 0, out));
    LAUNCH(twice, out, unread);
    assert_ok(omk_call(queue, note_level, level, OMK_ARGS(out)));
    return keep(omk_graph_end(queue, NULL));
}

TEST(a_temporary_in_scratch_is_never_allocated)
{
    use_device_with("threads=3");
    omk_array *x = counting(OMK_SHAPE(ROWS, 2), TILED), *out = zeros(OMK_SHAPE(ROWS, 3), TILED);
    int level = -1;
    const int before = allocation_count();
    omk_graph *graph = record_chain(x, out, &level);
    assert_ok(omk_graph_run(queue, graph));
    assert_int_equal(allocation_count(), before);
    assert_int_equal(level, 0);
    assert_contains(keep(omk_graph_describe(graph, NULL)), "in scratch");
    assert_each(out, i, i % 3 == 0 ? 8 * (i / 3) + 2 : i % 3 == 1 ? 4 * (i / 3) + 2 : -2);
}

/* The launch on x could join the first multiply's tiles, but then what it writes would have to reach memory.
 */
TEST(a_launch_whose_result_is_discarded_stays_with_its_reader)
{
    omk_kernel *twice = kernel_of("double f(double x) { return 2 * x; }");
    omk_operator *matrix = keep(omk_operator_new(3, 2, VALUES(1, 1, 0, 1, 1, -1), "provider=sparse"));
    omk_array *x = counting(OMK_SHAPE(ROWS, 2), TILED), *doubled = keep(omk_array_like(x, NULL));
    omk_array *out = zeros(OMK_SHAPE(ROWS, 3), TILED);
    assert_ok(omk_graph_begin(queue));
    assert_ok(omk_multiply(queue, matrix, 1, 1, x, 0, out));
    omk_array *corner = keep(omk_slice(out, 0, 0, 2, 1));
    LAUNCH(twice, corner, corner);
    LAUNCH(twice, x, doubled);
    assert_ok(omk_multiply(queue, matrix, 1, 1, doubled, 1, out));
    assert_ok(omk_discard(queue, doubled));
    omk_graph *graph = keep(omk_graph_end(queue, NULL));
    assert_ok(omk_graph_run(queue, graph));
    assert_contains(keep(omk_graph_describe(graph, NULL)), "in scratch");
    assert_each(out, i, (i < 6 ? 4 : 3) * (i % 3 == 0 ? 4 * (i / 3) + 1 : i % 3 == 1 ? 2 * (i / 3) + 1 : -1));
}

TEST(graphviz_reads_a_plan)
{
    int level, status;
    omk_graph *graph =
        record_chain(zeros(OMK_SHAPE(ROWS, 2), TILED), zeros(OMK_SHAPE(ROWS, 3), TILED), &level);
    const char *text = keep(omk_graph_describe(graph, "format=dot"));
    assert_contains(text, "subgraph cluster");
    assert_contains(text, "dropped");
    const char *words[] = {"dot", "-Tsvg", "-O", write_file("plan.dot", text), NULL};
    pid_t child;
    if (posix_spawnp(&child, "dot", NULL, NULL, (char *const *)words, environ) != 0)
        skip();
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

/* Graphs, as the driver's own. */
#include "simulator.h"

#include <stdlib.h>

enum { WIDTH = 8, LENGTH = 300, TOTAL = WIDTH * LENGTH, NODES = 2 * WIDTH + 1 };

static omk_kernel *line(void) { return kernel_of("double f(double a, double x) { return a * x + 1; }"); }

static int calls_of(const char *name)
{
    return simulator()->calls(formatted("%s%s", BY_VENDOR("cu", "hip"), name));
}
static int plain_launches(void) { return calls_of(BY_VENDOR("LaunchKernel", "ModuleLaunchKernel")); }

/* The only version that the tests ask for is one that is too old. */
static bool has_graphs(void) { return !getenv("SIMULATED_DRIVER_VERSION"); }

/* Three phases, of WIDTH, WIDTH and 1 launches. No two have the same shape, so none merge. */
struct phases {
    omk_kernel *kernel;
    omk_array *x, *y, *z, *out;
    double a;
};

static struct phases phases_new(void)
{
    return (struct phases){line(),
                           counting(OMK_SHAPE((int64_t)TOTAL), NULL),
                           zeros(OMK_SHAPE((int64_t)TOTAL), NULL),
                           zeros(OMK_SHAPE((int64_t)TOTAL), NULL),
                           zeros(OMK_SHAPE((int64_t)TOTAL), NULL),
                           2};
}

static void launch_on_part(const struct phases *phases, omk_arg a, omk_array *in, omk_array *out,
                           int64_t part, int length)
{
    omk_array *from = omk_slice(in, 0, part * LENGTH, part * LENGTH + length, 1);
    omk_array *to = omk_slice(out, 0, part * LENGTH, part * LENGTH + length, 1);
    TRY_LAUNCH(phases->kernel, a, from, to);
    omk_release(from);
    omk_release(to);
}

static omk_graph *record(const struct phases *phases)
{
    assert_ok(omk_graph_begin(queue));
    for (int part = 0; part < WIDTH; part++)
        launch_on_part(phases, OMK_ARG(3.0), phases->x, phases->y, part, LENGTH - part);
    for (int part = 0; part < WIDTH; part++)
        launch_on_part(phases, part == 1 ? omk_variable(&phases->a) : OMK_ARG(2.0), phases->y, phases->z,
                       part, LENGTH - WIDTH - part);
    TRY_LAUNCH(phases->kernel, 1.0, phases->z, phases->out);
    return omk_graph_end(queue, NULL);
}

static void assert_result(omk_array *out, double a)
{
    assert_each(out, i,
                i % LENGTH < LENGTH - WIDTH - i / LENGTH ? (i / LENGTH == 1 ? a : 2) * (double)(3 * i + 1) + 2
                                                         : 1);
}

TEST(a_graph_gives_the_right_values_in_one_call_if_the_driver_can)
{
    const struct phases phases = phases_new();
    omk_graph *graph = keep(record(&phases));
    const int launches = plain_launches(), runs = calls_of("GraphLaunch");
    assert_ok(omk_graph_run(queue, graph));
    assert_int_equal(calls_of("GraphLaunch") - runs, has_graphs());
    assert_int_equal(plain_launches() - launches, has_graphs() ? 0 : NODES);
    assert_result(phases.out, 2);
}

TEST(wide_phases_need_few_edges)
{
    const struct phases phases = phases_new();
    keep(record(&phases));
    assert_int_equal(simulator()->census().nodes, BY_VENDOR(NODES + 1, NODES));
    assert_int_equal(simulator()->census().edges, BY_VENDOR(3 * WIDTH, NODES - 1));
}

TEST(a_variable_changes_only_its_node_and_only_later_runs)
{
    struct phases phases = phases_new();
    omk_array *first = zeros(OMK_SHAPE((int64_t)TOTAL), NULL);
    omk_graph *graph = keep(record(&phases));
    const int changes = calls_of("GraphExecKernelNodeSetParams"), graphs = calls_of("GraphCreate");
    assert_ok(omk_graph_run(queue, graph));
    assert_ok(omk_copy(queue, first, phases.out));
    phases.a = 5;
    assert_ok(omk_graph_run(queue, graph));
    assert_ok(omk_graph_run(queue, graph));
    assert_true(simulator()->census().pending > 3 * NODES);
    assert_int_equal(calls_of("GraphExecKernelNodeSetParams") - changes, 1);
    assert_int_equal(calls_of("GraphCreate"), graphs);
    assert_result(first, 2);
    assert_result(phases.out, 5);
}

TEST(a_variable_may_change_for_ever)
{
    enum { STEPS = 10500 };
    double a = 0;
    omk_array *sum = zeros(OMK_SHAPE(2), NULL), *one = VECTOR(OMK_F64, 1, 1),
              *other = zeros(OMK_SHAPE(3), NULL);
    assert_ok(omk_graph_begin(queue));
    LAUNCH(kernel_of("void f(double a, double x, double *sum) { *sum += a * x; }"), omk_variable(&a), one,
           sum);
    LAUNCH(line(), 0.0, other, other);
    omk_graph *graph = keep(omk_graph_end(queue, NULL));
    for (int step = 1; step <= STEPS; step++) {
        a = step;
        assert_ok(omk_graph_run(queue, graph));
    }
    assert_each(sum, i, STEPS * (STEPS + 1.0) / 2);
}

TEST(a_graph_and_its_memory_may_be_released_while_it_is_queued)
{
    struct phases phases = phases_new();
    phases.y = omk_array_like(phases.x, NULL);
    omk_graph *graph = record(&phases);
    assert_ok(omk_finish(queue));
    const struct census before = simulator()->census();
    assert_ok(omk_graph_run(queue, graph));
    omk_release(phases.y);
    omk_release(graph);
    /* If the pool gave it the memory of y now, the run would write there later. */
    omk_array *fresh = keep(omk_array_like(phases.x, "init=zero"));
    assert_result(phases.out, 2);
    assert_each(fresh, i, 0);
    assert_int_equal(simulator()->census().live[GRAPH], before.live[GRAPH] - 1);
    assert_int_equal(simulator()->census().live[EXECUTABLE], before.live[EXECUTABLE] - 1);
    assert_int_equal(simulator()->census().mistakes, before.mistakes);
}

TEST(a_graph_with_a_struct_too_large_for_arguments_is_launched_one_by_one)
{
    static struct {
        double values[600];
    } table;
    omk_array *x = zeros(OMK_SHAPE(600), NULL), *y = zeros(OMK_SHAPE(3), NULL);
    omk_kernel *look_up = kernel_of("struct table { double values[600]; };\n"
                                    "double f(const struct table *t, int i) { return t->values[i]; }");
    assert_ok(omk_graph_begin(queue));
    LAUNCH(look_up, omk_variable(&table), omk_index(0), x);
    LAUNCH(line(), 2.0, slice(x, 0, 0, 3, 1), y);
    omk_graph *graph = keep(omk_graph_end(queue, NULL));
    const int runs = calls_of("GraphLaunch");
    for (int run = 0; run < 2; run++) {
        for (int i = 0; i < 600; i++)
            table.values[i] = i + run;
        assert_ok(omk_graph_run(queue, graph));
        assert_each(y, i, 2 * (i + run) + 1);
    }
    assert_int_equal(calls_of("GraphLaunch"), runs);
}

static void assert_injected(void)
{
    assert_non_null(simulator()->failed());
    assert_contains(omk_last_error(), BY_VENDOR("CUDA_ERROR_UNKNOWN", "hipErrorUnknown"));
}

/* A run that fails is made again, and must then succeed with the variable's present value. */
TEST(each_call_for_a_graph_may_fail)
{
    struct phases phases = phases_new();
    omk_release(record(&phases));
    int nth = 1, failed_runs = 0;
    for (bool has_failed = true; has_failed; nth++) {
        write_values(phases.z, zeroed(TOTAL, sizeof(double)));
        const struct census before = simulator()->census();
        simulator()->fail_call(NULL, nth);
        omk_graph *graph = record(&phases);
        assert_non_null(graph);
        phases.a++;
        if (omk_graph_run(queue, graph) != OMK_OK) {
            assert_injected();
            assert_ok(omk_graph_run(queue, graph));
            failed_runs++;
        }
        omk_release(graph);
        has_failed = simulator()->failed();
        simulator()->fail_call(NULL, 0);
        assert_result(phases.out, phases.a);
        assert_no_leak(before);
    }
    assert_true(nth > NODES);
    assert_true(failed_runs >= 2);
}

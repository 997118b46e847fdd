/* Work that falls back to the general programs, because the compiler has gone. This program has a disk cache
 * of its own, which holds only what its tests provide. */
#include <math.h>
#include <omnikern/extend.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

/* What the test does next puts general programs in the cache. */
static void start_providing(void)
{
    assert_ok(omk_resource_reset());
    use_device_with("specialise=off");
}

static void lose_the_compiler(void)
{
    assert_ok(omk_resource_remove("cpu-compile"));
    use_device_with("specialise=on");
}

/* A graph loads all of them for any launch that it lacks. */
static void provide_built_ins(void)
{
    start_providing();
    omk_array *x = zeros(OMK_SHAPE(1), NULL);
    assert_ok(omk_graph_begin(queue));
    assert_ok(omk_fill(queue, x, omk_real(0)));
    keep(omk_graph_end(queue, NULL));
}

static const void *count_search(const char *key, omk_compilation *compilation, size_t *size, void *count)
{
    (void)key;
    (void)compilation;
    *size = 0;
    ++*(int *)count;
    return NULL;
}

TEST(a_repeated_launch_searches_once)
{
    omk_kernel *kernel = kernel_of("double f(double x) { return 3 * x + 1; }");
    provide_built_ins();
    LAUNCH(kernel, 0, zeros(OMK_SHAPE(1), NULL));
    lose_the_compiler();
    int searches = 0;
    assert_ok(omk_on_compile(device, count_search, &searches));
    omk_array *y = zeros(OMK_SHAPE(40), NULL);
    for (int i = 0; i < 3; i++)
        LAUNCH(kernel, omk_index(0), y);
    assert_ok(omk_on_compile(device, NULL, NULL));
    assert_int_equal(searches, 1);
    assert_each(y, i, 3 * i + 1);
}

TEST(a_kernel_with_no_code_fails_until_there_is_a_compiler)
{
    const char *source =
        formatted("double f(double x) { return x + sizeof \"%s\" * 0; }", temporary_folder());
    omk_kernel *kernel = kernel_of(source);
    provide_built_ins();
    lose_the_compiler();
    omk_array *y = VECTOR(OMK_F64, 5);
    assert_fails(TRY_LAUNCH(kernel, 2, y), OMK_UNAVAILABLE, "f: ", "no compiler");
    assert_ok(omk_graph_begin(queue));
    LAUNCH(kernel, 2, y);
    assert_not_made(omk_graph_end(queue, NULL), OMK_UNAVAILABLE, "f: ", "no compiler");
    assert_holds(y, 5);
    assert_ok(omk_resource_reset());
    LAUNCH(kernel, 2, y);
    assert_holds(y, 2);
}

TEST(a_graph_mixes_the_code_that_it_has_with_general_programs)
{
    omk_kernel *twice = kernel_of("double f(double x) { return 2 * x; }"),
               *add = kernel_of("double f(double a, double x) { return a + x; }");
    provide_built_ins();
    LAUNCH(add, 0, 0, zeros(OMK_SHAPE(1), NULL));
    use_device_with("specialise=on");
    LAUNCH(twice, zeros(OMK_SHAPE(300), NULL), zeros(OMK_SHAPE(300), NULL));
    lose_the_compiler();

    omk_array *members[] = {counting(OMK_SHAPE(300), NULL), zeros(OMK_SHAPE(300), NULL)};
    omk_array *x = keep(omk_bank_new(2, members)), *between = keep(omk_array_like(members[0], "temporary"));
    omk_array *y = zeros(OMK_SHAPE(300), NULL), *sum = zeros(0, NULL, NULL);
    double a = 1;
    assert_ok(omk_graph_begin(queue));
    LAUNCH(twice, x, between);
    LAUNCH(add, omk_variable(&a), between, y);
    assert_ok(omk_reduce_into(queue, OMK_SUM, y, OMK_ALL_AXES, sum));
    omk_graph *graph = keep(omk_graph_end(queue, NULL));
    const char *plan = keep(omk_graph_describe(graph, NULL));
    assert_contains(plan, "3 nodes in 3 launches");
    assert_contains(plan, "#1 f over (300)\n");
    assert_contains(plan, "#2 f over (300); launched anew");
    assert_ok(omk_graph_run(queue, graph));
    assert_holds(sum, 300 * 300);
    a = 7;
    assert_ok(omk_bank_select(x, 1));
    assert_ok(omk_graph_run(queue, graph));
    assert_holds(sum, 300 * 7);
}

static omk_kernel *provide_expression(const char *text)
{
    omk_kernel *kernel = keep(omk_kernel_from_expression("x, y", text, NULL));
    omk_array *one = VECTOR(OMK_F64, 1);
    keep(omk_apply(queue, kernel, OMK_ARGS(one, one)));
    return kernel;
}

TEST(an_expression_converts_only_where_its_result_stays_the_same)
{
    provide_built_ins();
    omk_kernel *product = provide_expression("x * y"), *root = provide_expression("sqrt(x) * y"),
               *choice = provide_expression("where(x, y, -y)");
    lose_the_compiler();
    omk_array *singles = VECTOR(OMK_F32, 0.1F, 0), *doubles = VECTOR(OMK_F64, 3, 5),
              *wholes = VECTOR(OMK_I64, -4, 9);
    assert_holds(keep(omk_apply(queue, product, OMK_ARGS(singles, doubles))), (double)0.1F * 3, 0);
    assert_holds(keep(omk_apply(queue, product, OMK_ARGS(doubles, wholes))), -12, 45);
    assert_holds(keep(omk_apply(queue, root, OMK_ARGS(wholes, singles))), NAN, 0);
    assert_holds(keep(omk_apply(queue, choice, OMK_ARGS(VECTOR(OMK_BOOL, 1, 0), doubles))), 3, -5);
    assert_not_made(omk_apply(queue, root, OMK_ARGS(singles, doubles)), OMK_UNAVAILABLE,
                    "no code for (float32 x, float64 y)", "no compiler");
    assert_not_made(omk_apply(queue, product, OMK_ARGS(singles, singles)), OMK_UNAVAILABLE, "float32 y");
    assert_not_made(omk_apply(queue, product, OMK_ARGS(wholes, wholes)), OMK_UNAVAILABLE, "int64 x");
}

TEST(a_bundled_qfunction_takes_a_context_of_any_size_an_array_or_none)
{
    const char *path = write_file(
        "table.h",
        "CEED_QFUNCTION(f)(void *ctx, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out)\n"
        "{ *out[0] = ctx ? ((const CeedScalar *)ctx)[(int)*in[0]] : -1; return 0; }");
    omk_kernel *kernel = keep(omk_kernel_from_qfunction(path, "f", OMK_SHAPE(1), OMK_SHAPE(1), NULL));
    const char *bundle = formatted("%s/table.omk", temporary_folder());
    assert_ok(omk_resource_reset());
    assert_ok(omk_bundle_compile(bundle, 1, &kernel, "target=cpu:native"));
    keep(omk_bundle_open(bundle, NULL));
    lose_the_compiler();

    const double table[] = {10, 11, 12, 13, 14};
    omk_array *places = array_of(OMK_F64, OMK_SHAPE(2, 1), NULL, VALUES(4, 0)),
              *y = zeros(OMK_SHAPE(2, 1), NULL);
    LAUNCH(kernel, omk_bytes(table, sizeof table), places, y);
    assert_holds(y, 14, 10);
    LAUNCH(kernel, slice(counting(OMK_SHAPE(9), NULL), 0, 3, 9, 1), places, y);
    assert_holds(y, 7, 3);
    LAUNCH(kernel, omk_bytes(NULL, 0), places, y);
    assert_holds(y, -1, -1);
}

/* The general built-in multiplies by no zero, and neither does provider=sparse, so only the dense code lets a
 * NaN into every row. */
TEST(an_operator_takes_the_provider_that_has_code)
{
    enum { N = 12 };
    double values[N][N] = {{0}}, column[N] = {NAN};
    for (int row = 0; row < N; row++)
        values[row][row] = values[row][(row + 1) % N] = 2 + row;
    provide_built_ins();
    for (int has_lost = 0; has_lost < 2; has_lost++) {
        if (has_lost)
            lose_the_compiler();
        else
            use_device_with("specialise=on");
        omk_operator *matrix = keep(omk_operator_new(N, N, *values, has_lost ? NULL : "provider=dense"));
        omk_array *out = zeros(OMK_SHAPE(N), NULL);
        assert_ok(omk_multiply(queue, matrix, 0, 1, array_of(OMK_F64, OMK_SHAPE(N), NULL, column), 0, out));
        assert_true(isnan(values_of(out)[1]));
    }
}

static void note_allocation(omk_log_level level, const char *message, void *largest)
{
    (void)level;
    const char *const start = "allocating ";
    const long size =
        strncmp(message, start, strlen(start)) == 0 ? strtol(message + strlen(start), NULL, 10) : 0;
    *(long *)largest = size > *(long *)largest ? size : *(long *)largest;
}

TEST(combines_over_a_huge_broadcast_go_in_pieces)
{
    enum { ROWS = 1500, COLUMNS = 1001 };
    omk_kernel *kernel =
        kernel_of("void f(double x, int j, OMK_OUT double row[2], double *column, double *all)\n"
                  "{ row[0] = j; row[1] = x; *column = x + j; *all = x * j; }");
    start_providing();
    omk_array *x = counting(OMK_SHAPE(ROWS, 1), NULL), *rows = zeros(OMK_SHAPE(ROWS, 1, 2), NULL);
    omk_array *columns = zeros(OMK_SHAPE(COLUMNS), NULL), *all = zeros(0, NULL, NULL);
    static long largest;
    omk_on_log(OMK_LOG_DEBUG, note_allocation, &largest);
    LAUNCH(kernel, x, omk_index(1), omk_combine(OMK_SUM, zeros(OMK_SHAPE(2), NULL)),
           omk_combine(OMK_MAX, columns), omk_combine(OMK_SUM, all));
    omk_on_log(OMK_LOG_DEBUG, NULL, NULL);
    assert_in_range(largest, 1, sizeof(double) * ROWS * COLUMNS / 2);
    assert_each(columns, j, ROWS - 1 + j);
    assert_holds(all, ROWS * (ROWS - 1) / 2.0 * COLUMNS * (COLUMNS - 1) / 2);

    LAUNCH(kernel, x, omk_index(1), omk_combine(OMK_SUM, rows), omk_combine(OMK_MIN, columns),
           omk_combine(OMK_MIN, all));
    assert_each(rows, i, i % 2 ? i / 2 * COLUMNS : COLUMNS * (COLUMNS - 1) / 2);
    assert_each(columns, j, j);
    assert_holds(all, 0);
}

TEST(a_huge_sum_and_argmax_do_not_depend_on_the_threads)
{
    enum { COUNT = 1200003, PEAK = 1100000 };
    double *values = random_values(COUNT, 0, 1), sums[2];
    long double exact = 0;
    values[PEAK] = values[PEAK + 1] = 2;
    for (int i = 0; i < COUNT; i++)
        exact += (float)values[i];
    assert_ok(omk_resource_reset());
    for (int i = 0; i < 2; i++) {
        use_device_with(i ? "specialise=off,threads=3" : "specialise=off,threads=1");
        omk_array *x = array_of(OMK_F32, OMK_SHAPE(COUNT), NULL, values);
        sums[i] = *values_of(keep(omk_reduce(queue, OMK_SUM, x, OMK_ALL_AXES)));
        assert_holds(keep(omk_reduce(queue, OMK_ARGMAX, x, OMK_ALL_AXES)), PEAK);
    }
    assert_true(sums[0] == sums[1] && fabsl(sums[0] - exact) < exact * 0x1p-23L);
}

TEST(the_checking_device_has_no_general_programs)
{
    assert_not_made(omk_open("check,specialise=off"), OMK_INVALID, "specialise=on");
}

/* From no points to more than 2^31, and from one component to thousands. */
#include "support.h"

TEST(a_new_size_compiles_nothing)
{
    static const int64_t sizes[] = {100, 2, 3, 15, 16, 17, 31, 32, 33, 64, 255, 1024, 4099, 1};
    omk_kernel *kernel =
        kernel_of("void f(const double u[2], OMK_OUT double y[2]) { y[0] = u[1]; y[1] = u[0]; }");
    for (int layout = 0; layout < LAYOUT_COUNT; layout++)
        for (int size = 0; size < COUNT_OF(sizes); size++) {
            omk_array *u = counting(OMK_SHAPE(sizes[size], 2), layouts[layout]);
            omk_array *y = zeros(OMK_SHAPE(sizes[size], 2), layouts[layout]);
            const int before = variant_count();
            LAUNCH(kernel, u, y);
            if (size > 0 && variant_count() != before)
                fail_at(HERE, "%d points with %s needed a new variant", (int)sizes[size], layouts[layout]);
            assert_each(y, i, i ^ 1);
        }
}

/* A padding lane holds zero, so a call for one would count as point 0, or divide by zero. */
TEST(the_function_is_called_once_for_each_point_and_for_nothing_else)
{
    static const int64_t ranges[][2] = {{1, 2}, {1, 38}, {16, 21}, {19, 67}, {32, 70}};
    omk_kernel *kernel =
        kernel_of("void f(const int32_t n[2], OMK_WHOLE int32_t *calls, OMK_OUT int32_t *y)\n"
                  "{ calls[n[0] / 2] += 1; *y = 1000 / n[0]; }");
    omk_array *n = array_of(OMK_I32, OMK_SHAPE(70, 2), TILED, values_of(counting(OMK_SHAPE(140), NULL)));
    for (int range = 0; range < COUNT_OF(ranges); range++) {
        const int64_t start = ranges[range][0], stop = ranges[range][1];
        omk_array *calls = array_of(OMK_I32, OMK_SHAPE(70), NULL, NULL);
        omk_array *y = array_of(OMK_I32, OMK_SHAPE(70), TILED, NULL);
        LAUNCH(kernel, slice(n, 0, start, stop, 1), calls, slice(y, 0, start, stop, 1));
        assert_each(calls, i, i >= start && i < stop);
        assert_each(y, i, i >= start && i < stop ? 500 / i : 0);
    }
}

TEST(a_kernel_may_loop_on_its_input)
{
    omk_kernel *collatz = kernel_of("int32_t f(uint32_t n)\n"
                                    "{ int32_t steps = 0;\n"
                                    "  for (; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;\n"
                                    "  return steps; }");
    omk_array *steps = array_of(OMK_I32, OMK_SHAPE(5), TILED, NULL);
    LAUNCH(collatz, array_of(OMK_U32, OMK_SHAPE(5), TILED, VALUES(1, 2, 3, 27, 97)), steps);
    assert_holds(steps, 0, 1, 7, 111, 118);
}

TEST(a_guard_protects_a_division_and_an_index)
{
    omk_kernel *kernel = kernel_of("double f(int64_t i, OMK_WHOLE const double *table)\n"
                                   "{ const int32_t d = i % 3; const int64_t at = d == 1 ? 2 : i << 40;\n"
                                   "  return (d != 0 ? 60 / d : 0) + (d == 1 ? table[at] : 0); }");
    omk_array *y = zeros(OMK_SHAPE(100), NULL);
    LAUNCH(kernel, omk_index(0), VECTOR(OMK_F64, 0, 0, 5), y);
    assert_each(y, i, i % 3 == 0 ? 0 : i % 3 == 1 ? 65 : 30);
}

static void assert_reverses(int rows, int columns, const char *layout)
{
    omk_kernel *kernel = kernel_with(formatted("define=R=%d,define=C=%d", rows, columns),
                                     "void f(const double u[R][C], OMK_OUT double y[R][C])\n"
                                     "{ for (int i = 0; i < R; i++)\n"
                                     "    for (int j = 0; j < C; j++) y[i][j] = u[R - 1 - i][C - 1 - j]; }");
    const int components = rows * columns;
    omk_array *y = zeros(OMK_SHAPE(37, rows, columns), layout);
    LAUNCH(kernel, counting(OMK_SHAPE(37, rows, columns), layout), y);
    assert_each(y, i, i - i % components + components - 1 - i % components);
}

TEST(a_point_may_have_hundreds_of_components)
{
    assert_reverses(20, 15, TILED);
    assert_reverses(20, 15, PLANAR);
}

TEST(a_point_may_have_thousands_of_components) { assert_reverses(64, 80, TILED); }

TEST(too_many_components_are_refused)
{
    assert_not_made(omk_kernel_from_source("void f(double u[100000][100000]) { u[0][0] = 1; }", "f", NULL),
                    OMK_COMPILE, "components");
}

TEST(empty_ranges_succeed_and_write_nothing)
{
    omk_kernel *kernel = kernel_of("double f(double x) { return x + 1; }");
    for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
        omk_array *none = zeros(OMK_SHAPE(0), layouts[layout]),
                  *flat = zeros(OMK_SHAPE(3, 0, 2), layouts[layout]);
        LAUNCH(kernel, none, none);
        LAUNCH(kernel, zeros(OMK_SHAPE(3, 1, 2), NULL), flat);
        assert_ok(omk_fill(queue, flat, omk_index(1)));
        assert_ok(omk_copy(queue, flat, flat));
        assert_ok(omk_write(queue, flat, NULL, 0));
        assert_ok(omk_read(queue, none, NULL, 0));
        assert_int_equal(omk_array_count(keep(omk_reshape(flat, OMK_SHAPE(0, 7)))), 0);

        omk_array *x = counting(OMK_SHAPE(2, 2), layouts[layout]);
        LAUNCH(kernel, 5.0, slice(x, 0, 1, 1, 1));
        assert_holds(x, 0, 1, 2, 3);
        assert_fails(TRY_LAUNCH(kernel, none, x), OMK_INVALID, "0");
    }
}

static omk_array *huge_array(int rank, const int64_t *shape)
{
    if (omk_device_property(device, "memory") < INT64_C(3) << 30)
        skip();
    return array_of(OMK_U8, rank, shape, "init=none", NULL);
}

TEST(a_launch_reaches_past_two_to_the_31_elements)
{
    const int64_t half = INT64_C(1) << 31;
    if (omk_device_property(device, "memory") <= half) {
        assert_not_made(omk_array_new(device, OMK_U8, OMK_SHAPE(half + 5), NULL), OMK_NO_MEMORY, "memory");
        return;
    }
    omk_array *bytes = huge_array(OMK_SHAPE(half + 5));
    LAUNCH(kernel_of("uint8_t f(int64_t i) { return (uint8_t)(100 * (i >> 31) + (i & 7) + 1); }"),
           omk_index(0), bytes);
    assert_holds(slice(bytes, 0, -7, OMK_END, 1), 7, 8, 101, 102, 103, 104, 105);

    omk_array *ends = slice(bytes, 0, 2, OMK_END, half);
    LAUNCH(kernel_of("void f(uint8_t *x) { *x *= 2; }"), ends);
    assert_holds(ends, 6, 206);

    /* Each stride fits in 32 bits, and the last offset does not. */
    omk_array *thirds = slice(bytes, 0, -1, OMK_END, -(half / 2));
    assert_holds(thirds, 105, 5, 5);
    assert_holds(slice(bytes, 0, half + 1, half + 4, 1), 102, 206, 104);
}

/* Dense points are taken apart by shuffles, which differ with the count and the size of their components. */
TEST(dense_points_of_any_few_components_keep_their_order)
{
    static const int counts[] = {2, 3, 4, 6, 7, 8, 9, 16, 33};
    for (omk_type type = OMK_F32; type <= OMK_F64; type++) {
        const char *parameters = "", *body = "";
        omk_array *outputs[COUNT_OF(counts)];
        omk_arg args[COUNT_OF(counts)][2];
        for (int k = 0; k < COUNT_OF(counts); k++) {
            const int n = counts[k];
            parameters = formatted("%s%sconst T x%d[%d], OMK_OUT T y%d[%d]", parameters, k > 0 ? ", " : "", n,
                                   n, n, n);
            body = formatted("%s for (int c = 0; c < %d; c++) y%d[c] = x%d[%d - c];\n", body, n, n, n, n - 1);
            args[k][0] = omk_arg_array(
                array_of(type, OMK_SHAPE(91, n), NULL, values_of(counting(OMK_SHAPE(91, n), NULL))));
            args[k][1] = omk_arg_array(outputs[k] = array_of(type, OMK_SHAPE(91, n), NULL, NULL));
        }
        omk_kernel *kernel =
            kernel_of(formatted("typedef %s T;\nvoid f(%s) {\n%s}", c_types[type], parameters, body));
        assert_ok(omk_launch(queue, kernel, 2L * COUNT_OF(counts), &args[0][0]));
        for (int k = 0; k < COUNT_OF(counts); k++)
            assert_each(outputs[k], i, i + counts[k] - 1 - 2 * (i % counts[k]));
    }
}

/* Each thread's share then starts in the middle of a row, of a plane and of a tile. */
TEST(a_launch_that_is_large_enough_for_threads_visits_each_point_once)
{
    omk_kernel *kernel = kernel_of(
        "void f(int64_t i, int64_t j, int64_t k, double y[2]) { y[1] += 1e6 * i + 1e3 * j + k + 1; }");
    for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
        omk_array *root = zeros(OMK_SHAPE(48, 41, 55, 2), layouts[layout]);
        omk_array *y = slice(slice(root, 0, 5, OMK_END, 1), 2, 1, -1, 1);
        LAUNCH(kernel, omk_index(0), omk_index(1), omk_index(2), y);
        assert_each(y, i, i % 2 * (1000000 * (i / 106 / 41) + 1000 * (i / 106 % 41) + i / 2 % 53 + 1));
    }
}

/* A pitch of 512 doubles puts the same place of every plane into one set of a cache. */
TEST(many_planes_are_right_whatever_their_pitch)
{
    omk_kernel *kernel =
        kernel_of("void f(const double x[3][4], double y[7], OMK_OUT double z[9], double s) {"
                  "    for (int j = 0; j < 7; j++) y[j] += x[j % 3][j % 4];"
                  "    for (int j = 0; j < 9; j++) z[j] = s * x[j / 4][j % 4]; }");
    static const int64_t pitches[] = {512, 500};
    for (int p = 0; p < COUNT_OF(pitches); p++) {
        const int64_t pitch = pitches[p], first = 3, end = 470;
        omk_array *x = counting(OMK_SHAPE(3, 4, pitch), NULL), *y = counting(OMK_SHAPE(7, pitch), NULL);
        omk_array *z = zeros(OMK_SHAPE(9, pitch), NULL);
        LAUNCH(kernel, slice(keep(omk_permute(x, OMK_AXES(2, 0, 1))), 0, first, end, 1),
               slice(keep(omk_permute(y, OMK_AXES(1, 0))), 0, first, end, 1),
               slice(keep(omk_permute(z, OMK_AXES(1, 0))), 0, first, end, 1), VECTOR(OMK_F64, 2));
        assert_each(y, i,
                    i % pitch < first || i % pitch >= end
                        ? i
                        : i + (i / pitch % 3 * 4 + i / pitch % 4) * pitch + i % pitch);
        assert_each(z, i, i % pitch < first || i % pitch >= end ? 0 : 2 * i);
    }
}

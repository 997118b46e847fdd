/* Work-group kernels. */
#include "support.h"

#include <math.h>
#include <string.h>

#define RANGE(...) omk_range(OMK_SHAPE(__VA_ARGS__))

extern const char sample_tiled[], sample_histogram[];

static omk_kernel *tiled(const char *function, int tile)
{
    return keep(omk_kernel_from_source(sample_tiled, function, formatted("define=TILE=%d", tile)));
}

static omk_array *filled(omk_type type, int64_t length, double value)
{
    omk_array *array = array_of(type, OMK_SHAPE(length), NULL, NULL);
    double *values = zeroed(length, sizeof *values);
    for (int64_t i = 0; i < length; i++)
        values[i] = value;
    write_values(array, values);
    return array;
}

/* ---- The examples ---- */

TEST(groups_transpose_matrices_of_any_size)
{
    omk_kernel *kernel = tiled("transpose", 8);
    static const int64_t shapes[][2] = {{16, 24}, {19, 35}, {1, 9}, {7, 1}, {0, 5}};
    for (int s = 0; s < COUNT_OF(shapes); s++) {
        const int64_t rows = shapes[s][0], columns = shapes[s][1];
        omk_array *out = zeros(OMK_SHAPE(columns, rows), NULL);
        LAUNCH(kernel, RANGE(rows, columns), counting(OMK_SHAPE(rows, columns), NULL), out);
        assert_each(out, i, i % rows * columns + i / rows);
    }
}

TEST(groups_multiply_matrices_of_any_size)
{
    omk_kernel *kernel = tiled("product", 8);
    static const int sizes[][3] = {{16, 8, 24}, {19, 21, 10}, {1, 3, 1}, {5, 0, 5}};
    for (int s = 0; s < COUNT_OF(sizes); s++) {
        const int64_t rows = sizes[s][0], depth = sizes[s][1], columns = sizes[s][2];
        const double *a = random_values(rows * depth, -1, 1), *b = random_values(depth * columns, -1, 1);
        double *expected = zeroed(rows * columns, sizeof *expected);
        for (int64_t i = 0; i < rows * columns; i++)
            for (int64_t k = 0; k < depth; k++)
                expected[i] += a[i / columns * depth + k] * b[k * columns + i % columns];
        omk_array *c = counting(OMK_SHAPE(rows, columns), NULL);
        LAUNCH(kernel, RANGE(rows, columns), depth, array_of(OMK_F64, OMK_SHAPE(rows, depth), NULL, a),
               array_of(OMK_F64, OMK_SHAPE(depth, columns), NULL, b), c);
        assert_close(c, expected, 1e-14);
    }
}

TEST(groups_count_a_histogram_in_local_memory)
{
    enum { LENGTH = 3001, BINS = 300 };
    double *values = zeroed(LENGTH, sizeof *values), *expected = zeroed(BINS, sizeof *expected);
    for (int i = 0; i < LENGTH; i++) {
        const int64_t bin = random_below(BINS + 20) - 10;
        values[i] = ((double)bin + 0.5) / BINS;
        if (bin >= 0 && bin < BINS)
            expected[bin]++;
    }
    omk_array *counts = array_of(OMK_U32, OMK_SHAPE(BINS), NULL, NULL);
    LAUNCH(keep(omk_kernel_from_source(sample_histogram, "local_histogram", NULL)), RANGE(600), LENGTH,
           array_of(OMK_F64, OMK_SHAPE(LENGTH), NULL, values), 0.0, 1.0, BINS, counts);
    assert_values(counts, expected);
}

/* ---- Indices, barriers and local memory ---- */

TEST(groups_of_three_axes_know_their_indices)
{
    omk_kernel *kernel = kernel_of(
        "struct weights { int group, local; };\n"
        "enum { index = 2, range = 3 };\n"
        "void f(OMK_GROUP(index, range, 2 + 2), const struct weights *by, OMK_WHOLE int out[][7][9][4]) {\n"
        "    OMK_EACH_ITEM(i, j, k) {\n"
        "        if (!omk_in_range(i, j, k)) continue;\n"
        "        OMK_WHOLE int *own = out[omk_global_index(0)][omk_global_index(1)][omk_global_index(2)];\n"
        "        const int locals[3] = {i, j, k};\n"
        "        for (int axis = 0; axis < 3; axis++)\n"
        "            own[axis] += by->group * omk_group_index(axis) + by->local * locals[axis]\n"
        "                         + 1000 * omk_range_extent(axis) + 10000 * omk_group_extent(axis);\n"
        "        own[3] += omk_in_range(i - 1, j, k) + 2 * omk_in_range(i, j, k + 1);\n"
        "    }\n"
        "}");
    int64_t shape[3];
    assert_int_equal(omk_kernel_group(kernel, shape), 3);
    assert_memory_equal(shape, ((int64_t[]){2, 3, 4}), sizeof shape);
    assert_int_equal(omk_kernel_parameter_count(kernel), 2);

    static const int64_t range[] = {3, 7, 9};
    double expected[3 * 7 * 9][4];
    for (int point = 0; point < COUNT_OF(expected); point++) {
        const int64_t at[] = {point / 63, point / 9 % 7, point % 9};
        for (int axis = 0; axis < 3; axis++) {
            const int64_t group = at[axis] / shape[axis], local = at[axis] % shape[axis];
            expected[point][axis] = (double)(100 * group + local + 1000 * range[axis] + 10000 * shape[axis]);
        }
        expected[point][3] = (at[0] > 0) + 2 * (at[2] < 8);
    }
    const int weights[] = {100, 1};
    omk_array *out = array_of(OMK_I32, OMK_SHAPE(3, 7, 9, 4), NULL, NULL);
    LAUNCH(kernel, omk_range(3, range), omk_bytes(weights, sizeof weights), out);
    assert_values(out, &expected[0][0]);
}

static const char tree_sum[] =
    "static void halve(OMK_GROUP(64), OMK_LOCAL double *part, int half) {\n"
    "    OMK_EACH_ITEM(i) if (i < half) part[i] += part[i + half];\n"
    "    omk_barrier();\n"
    "}\n"
    "void f(OMK_GROUP(64), double scale, OMK_WHOLE const double *x, OMK_WHOLE double *sums,\n"
    "       OMK_LOCAL double part[64]) {\n"
    "    OMK_EACH_ITEM(i) part[i] = omk_in_range(i) ? x[omk_global_index(0)] : 0;\n"
    "    omk_barrier();\n"
    "    for (int half = 32; half > 0; half /= 2) halve(omk_group, part, half);\n"
    "    const double sum = part[0];\n"
    "    OMK_EACH_ITEM(i) if (i == 0) sums[omk_group_index(0)] = scale * sum;\n"
    "}\n"
    "double twice(double x) { return 2 * x; }";

TEST(groups_that_are_partial_meet_every_barrier)
{
    omk_kernel *kernel = kernel_of(tree_sum);
    omk_array *ones = filled(OMK_F64, 70, 1), *sums = zeros(OMK_SHAPE(2), NULL);
    for (int run = 1; run <= 100; run++) {
        LAUNCH(kernel, RANGE(70), (double)run, ones, sums);
        assert_holds(sums, 64 * run, 6 * run);
    }
    const int variants = variant_count();
    LAUNCH(kernel, RANGE(3), 1.0, slice(counting(OMK_SHAPE(9), NULL), 0, 5, 8, 1), slice(sums, 0, 1, 2, 1));
    assert_holds(sums, 6400, 5 + 6 + 7);
    assert_int_equal(variant_count(), variants);
}

TEST(groups_run_in_a_graph_among_point_kernels_of_their_file)
{
    omk_kernel *sum = kernel_of(tree_sum), *twice = keep(omk_kernel_from_source(tree_sum, "twice", NULL));
    omk_array *x = filled(OMK_F64, 200, 1), *y = zeros(OMK_SHAPE(200), "temporary"),
              *sums = zeros(OMK_SHAPE(4), NULL);
    double scale = 1;
    assert_ok(omk_graph_begin(queue));
    LAUNCH(twice, x, y);
    LAUNCH(sum, RANGE(200), omk_variable(&scale), y, sums);
    LAUNCH(twice, x, x);
    omk_graph *graph = keep(omk_graph_end(queue, NULL));
    assert_ok(omk_graph_run(queue, graph));
    assert_holds(sums, 128, 128, 128, 16);
    scale = 10;
    assert_ok(omk_graph_run(queue, graph));
    assert_holds(sums, 2560, 2560, 2560, 320);
}

TEST(groups_keep_values_across_barriers_and_may_work_in_place)
{
    omk_kernel *kernel =
        kernel_of("void f(OMK_GROUP(4), OMK_WHOLE const double *in, OMK_WHOLE double *out) {\n"
                  "    OMK_PER_ITEM(double) pair[2];\n"
                  "    OMK_EACH_ITEM(i) for (int k = 0; k < 2; k++)\n"
                  "        omk_own(pair[k]) = in[8 * omk_group_index(0) + 2 * i + k];\n"
                  "    omk_barrier();\n"
                  "    OMK_EACH_ITEM(i) for (int k = 0; k < 2; k++)\n"
                  "        out[8 * omk_group_index(0) + 7 - 2 * i - k] = omk_own(pair[k]);\n"
                  "}");
    omk_array *x = counting(OMK_SHAPE(24), NULL);
    LAUNCH(kernel, RANGE(12), x, x);
    assert_each(x, i, i ^ 7);
}

/* The array's size asks for indices of 64 bits, so a GPU loops over the groups. Only its end is touched, but
 * the checking device would mark all of it. */
TEST(groups_index_a_huge_array)
{
    const int64_t start = strcmp(omk_backend_name(omk_device_backend(device)), "check") == 0 ? 0 : 1 << 30;
    omk_array *end = slice(array_of(OMK_U8, OMK_SHAPE(start + 8), "init=none", NULL), 0, start, OMK_END, 1);
    write_values(end, VALUES(0, 1, 2, 3, 4, 5, 6, 7));
    LAUNCH(kernel_of("void f(OMK_GROUP(4), OMK_WHOLE uint8_t *x, OMK_LOCAL uint8_t copy[4]) {\n"
                     "    OMK_EACH_ITEM(i) if (omk_in_range(i, 0)) copy[i] = x[omk_global_index(0)];\n"
                     "    omk_barrier();\n"
                     "    OMK_EACH_ITEM(i) x[omk_global_index(0)] = copy[3 - i];\n"
                     "}"),
           RANGE(8), end);
    assert_each(end, i, i ^ 3);
}

TEST(groups_have_atomics_on_local_memory)
{
    omk_kernel *kernel =
        kernel_of("#define UPDATE(T, cell, at) \\\n"
                  "    OMK_EACH_ITEM(i) if (i < 5) cell[i] = 7;\\\n"
                  "    omk_barrier();\\\n"
                  "    OMK_EACH_ITEM(i) {\\\n"
                  "        omk_atomic_add(&cell[0], i); omk_atomic_min(&cell[1], i + 3); "
                  "omk_atomic_max(&cell[2], i);\\\n"
                  "        omk_atomic_add(&out[at + 5], omk_atomic_exchange(&cell[3], 1));\\\n"
                  "        omk_atomic_add(&out[at + 6], omk_atomic_compare_exchange(&cell[4], 7, 2));\\\n"
                  "    }\\\n"
                  "    omk_barrier();\\\n"
                  "    OMK_EACH_ITEM(i) if (i < 5) out[at + i] = cell[i];\n"
                  "void f(OMK_GROUP(40), OMK_WHOLE int *out, OMK_LOCAL int a[5], OMK_LOCAL float b[5],\n"
                  "       OMK_LOCAL uint64_t c[5], OMK_LOCAL double d[5])\n"
                  "{ UPDATE(int, a, 0) UPDATE(float, b, 7) UPDATE(uint64_t, c, 14) UPDATE(double, d, 21) }");
    omk_array *out = array_of(OMK_I32, OMK_SHAPE(4, 7), NULL, NULL);
    LAUNCH(kernel, RANGE(40), out);
    assert_each(out, i, (VALUES(7 + 780, 3, 39, 1, 2, 7 + 39, 7 + 2 * 39)[i % 7]));
}

/* ---- Sums, minima, maxima and scans ---- */

enum { RESULTS = 7 };

/* Every item stores what it was given. */
static omk_kernel *collecting(omk_type type, int rows, int columns)
{
    return kernel_with(
        formatted("define=T=%s,define=ROWS=%d,define=COLUMNS=%d", c_types[type], rows, columns),
        "#define AT (omk_global_index(0) * COLUMNS + j)\n"
        "void f(OMK_GROUP(ROWS, COLUMNS), OMK_WHOLE const T *x, OMK_WHOLE T out[][7]) {\n"
        "    OMK_PER_ITEM(T) a, b;\n"
        "    OMK_EACH_ITEM(i, j) omk_own(a) = omk_own(b) = x[AT];\n"
        "    const T all[5] = {omk_group_sum(a), omk_group_min(a), omk_group_max(a), 0, 0};\n"
        "    const T through = omk_group_inclusive_scan(a), before = omk_group_exclusive_scan(b);\n"
        "    OMK_EACH_ITEM(i, j) {\n"
        "        for (int k = 0; k < 3; k++) out[AT][k] = all[k];\n"
        "        out[AT][3] = through, out[AT][4] = before, out[AT][5] = omk_own(a), out[AT][6] = "
        "omk_own(b);\n"
        "    }\n"
        "}");
}

static void assert_collects(omk_kernel *kernel, omk_type type, int groups, const double *values)
{
    int64_t shape[3];
    assert_int_equal(omk_kernel_group(kernel, shape), 2);
    const int64_t size = shape[0] * shape[1];
    double(*expected)[RESULTS] = zeroed(groups * size, sizeof *expected);
    for (int64_t first = 0; first < groups * size; first += size) {
        double sum = 0, least = INFINITY, most = -INFINITY;
        for (int64_t i = first; i < first + size; i++) {
            expected[i][6] = sum;
            expected[i][5] = sum += values[i];
            least = fmin(least, values[i]);
            most = fmax(most, values[i]);
        }
        for (int64_t i = first; i < first + size; i++) {
            expected[i][0] = expected[i][3] = expected[i][4] = sum;
            expected[i][1] = isnan(sum) ? sum : least;
            expected[i][2] = isnan(sum) ? sum : most;
        }
    }
    omk_array *out = array_of(type, OMK_SHAPE(groups * size, RESULTS), NULL, NULL);
    LAUNCH(kernel, RANGE(groups * shape[0], shape[1]), array_of(type, OMK_SHAPE(groups * size), NULL, values),
           out);
    assert_values(out, &expected[0][0]);
}

TEST(groups_sum_1_to_100_and_keep_nan)
{
    double values[400];
    for (int i = 0; i < COUNT_OF(values); i++)
        values[i] = i % 100 + 1;
    values[100] = values[250] = values[399] = NAN;
    assert_collects(collecting(OMK_F64, 10, 10), OMK_F64, 4, values);
}

TEST(groups_of_any_size_have_sums_bounds_and_scans)
{
    static const struct {
        omk_type type;
        int rows, columns, least;
    } cases[] = {{OMK_I32, 1, 1, -50}, {OMK_U64, 3, 11, 0}, {OMK_F32, 32, 32, -50}};
    for (int c = 0; c < COUNT_OF(cases); c++) {
        const int count = 2 * cases[c].rows * cases[c].columns;
        double *values = zeroed(count, sizeof *values);
        for (int i = 0; i < count; i++)
            values[i] = (double)(cases[c].least + random_below(100));
        assert_collects(collecting(cases[c].type, cases[c].rows, cases[c].columns), cases[c].type, 2, values);
    }
}

/* ---- Bad input ---- */

TEST(groups_refuse_a_launch_that_does_not_suit_them)
{
    omk_kernel *kernel = kernel_of(tree_sum);
    omk_array *x = counting(OMK_SHAPE(64), NULL), *sums = counting(OMK_SHAPE(2), NULL);
    assert_fails(TRY_LAUNCH(kernel, 1.0, x, sums), OMK_INVALID, "groups of (64)", "omk_range of 1 axis",
                 "got none");
    assert_fails(TRY_LAUNCH(kernel, RANGE(8, 8), 1.0, x, sums), OMK_INVALID, "1 axis", "got (8, 8)");
    assert_fails(TRY_LAUNCH(kernel, RANGE(64), x, x, sums), OMK_INVALID, "(scale)", "needs a number",
                 "an array");
    assert_fails(TRY_LAUNCH(kernel, RANGE(64), omk_index(0), x, sums), OMK_INVALID, "(scale)", "omk_index");
    assert_fails(TRY_LAUNCH(kernel, RANGE(64), 1.0, x, sums, sums), OMK_INVALID,
                 "3 arguments (scale, x, sums)");
    assert_fails(TRY_LAUNCH(kernel, RANGE(64), 1.0, x, omk_combine(OMK_SUM, sums)), OMK_INVALID, "(sums)");
    assert_fails(
        TRY_LAUNCH(kernel_of("void f(OMK_GROUP(64), OMK_WHOLE double *x, OMK_LOCAL float a[100][1000]) {}"),
                   RANGE(64), sums),
        OMK_UNAVAILABLE, "400000 bytes of local memory", "the limit on");
    assert_holds(sums, 0, 1);
    assert_int_equal(omk_kernel_group(kernel_of("void f(double x) {}"), NULL), 0);
    assert_int_equal(omk_kernel_group(NULL, NULL), -1);
}

TEST(groups_refuse_a_source_that_devices_would_read_differently)
{
    static const char *const cases[][2] = {
        {"void f(OMK_GROUP(64, 32)) {}", "(64, 32) has 2048 items, and the limit is 1024"},
        {"void f(OMK_GROUP(-4)) {}", "from 1 to 1024, got -4"},
        {"void f(OMK_GROUP(1, 1, 1, 1)) {}", "from 1 to 3 extents"},
        {"void f(OMK_GROUP()) {}", "must be a constant"},
        {"void f(OMK_GROUP(n), int n) {}", "must be a constant"},
        {"void f(int n, OMK_GROUP(4)) {}", "must be the first parameter"},
        {"void f(OMK_LOCAL int a[4]) {}", "needs a group"},
        {"void f(OMK_GROUP(4), OMK_LOCAL int *a) {}", "with all its extents"},
        {"void f(OMK_GROUP(4), int n, OMK_LOCAL int a[n]) {}", "must be a constant"},
        {"void f(OMK_GROUP(4), OMK_LOCAL int a[4], int n) {}", "put the OMK_LOCAL parameters last"},
        {"void f(OMK_GROUP(4)) { OMK_LOCAL int a[4]; }", "make a one of the last parameters"},
        {"void f(OMK_GROUP(4), double u[5]) {}", "mark it OMK_WHOLE"},
        {"int f(OMK_GROUP(4)) { return 0; }", "the result of f"},
        {"void f(OMK_GROUP(4, 4)) { OMK_EACH_ITEM(i) {} }", "which has 2; got 1"},
        {"void f(OMK_GROUP(4)) { OMK_EACH_ITEM(i) OMK_EACH_ITEM(j) {} }", "cannot be nested"},
        {"void f(OMK_GROUP(4)) { OMK_EACH_ITEM(i) if (i < 2) {} else omk_barrier(); }", "divergent barrier"},
        {"void f(OMK_GROUP(4)) { OMK_EACH_ITEM(i) { if (!omk_in_range(i)) return; } }", "return would leave"},
        {"void f(OMK_GROUP(4)) { int sum = 0; OMK_EACH_ITEM(i) sum += i; }", "an item changes sum"},
        {"void f(OMK_GROUP(4)) { int a[4]; OMK_EACH_ITEM(i) { a[i] = i; } }", "an item changes a"},
        {"void f(OMK_GROUP(4), OMK_WHOLE int *p) { OMK_EACH_ITEM(i) *p++ = i; }", "an item changes p"},
        {"void f(OMK_GROUP(4)) { int a[4], b[4]; OMK_EACH_ITEM(i) b[i] = i; }", "an item changes b"},
        {"void f(OMK_GROUP(4)) { int a[4]; OMK_EACH_ITEM(i) ((a)[i]) += i; }", "an item changes a"},
        {"void f(OMK_GROUP(4)) { int n = 0; OMK_EACH_ITEM(i) omk_atomic_add(&n, 1); }", "an item changes n"},
        {"void g(OMK_GROUP(4), int n) { OMK_EACH_ITEM(i) n++; } void f(OMK_GROUP(4)) { g(omk_group, 0); }",
         "an item changes n"},
        {"void f(OMK_GROUP(4)) { OMK_PER_ITEM(int) sum = {0}, product = {1}; }", "can start only as {0}"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_not_made(omk_kernel_from_source(formatted("\n\n%s", cases[i][0]), "f", NULL), OMK_COMPILE,
                        "<source>:3: ", cases[i][1]);
    kernel_of("void f(OMK_GROUP(4), int n, OMK_WHOLE int *p) {\n"
              "    for (int k = 0; k < n; k++) { int t = k; if (t > 5) break; }\n"
              "    if (n) OMK_EACH_ITEM(i) *p = p[i]++; else omk_barrier();\n"
              "    OMK_EACH_ITEM(i) { int u = 0, t = 1; for (int k = 0; k < n; k++) if (t++ > u) break; }\n"
              "    OMK_EACH_ITEM(i) for (int k = 0; k < n; k++) if (p[k]) p[k] = 0; else break;\n"
              "    OMK_PER_ITEM(int) a = {0}, b[2] = {{{0}}};\n"
              "    OMK_WHOLE int *const halves[2] = {p, p + n};\n"
              "    { int q[2]; }\n"
              "    OMK_WHOLE int *q = p;\n"
              "    OMK_EACH_ITEM(i) { if (n) ++omk_own(a); halves[1][i] = q[i] = (int)++(omk_own(b[1])); }\n"
              "}");
}

TEST(groups_are_explained)
{
    const char *text = keep(omk_explain(
        queue, tiled("transpose", 8),
        OMK_ARGS(RANGE(19, 35), zeros(OMK_SHAPE(19, 35), NULL), zeros(OMK_SHAPE(35, 19), NULL)), NULL));
    assert_contains(text, "groups: (3, 5) of (8, 8) items, with 576 bytes of local memory");
    assert_contains(text, "OMK_LOCAL double tile[8][9]");
}

/* omk_operator_new and omk_multiply. Operators and layouts are shared where they can be, since each pair of
 * them is a program. */
#include "support.h"

#include <math.h>
#include <string.h>

struct matrix {
    int64_t rows, columns;
    double *values;
};

static struct matrix random_matrix(int64_t rows, int64_t columns, int percent)
{
    const struct matrix matrix = {rows, columns, random_values(rows * columns, -1, 1)};
    for (int64_t at = 0; at < rows * columns; at++)
        matrix.values[at] *= random_below(100) < percent;
    return matrix;
}

/* The derivatives of 4 x 4 x 4 points along their three axes, added up. */
static struct matrix divergence(void)
{
    const double *line = random_values(16, -1, 1);
    const struct matrix matrix = {64, 192, zeroed(INT64_C(64) * 192, sizeof(double))};
    for (int row = 0; row < 64; row++)
        for (int axis = 0, stride = 1; axis < 3; axis++, stride *= 4)
            for (int own = row / stride % 4, other = 0; other < 4; other++)
                matrix.values[row * 192 + axis * 64 + row + (other - own) * stride] = line[own * 4 + other];
    return matrix;
}

static omk_operator *operator_of(struct matrix matrix, const char *options)
{
    return keep(omk_operator_new(matrix.rows, matrix.columns, matrix.values, options));
}

static omk_array *random_array(omk_type type, int rank, const int64_t *shape, const char *options)
{
    omk_array *array = array_of(type, rank, shape, options, NULL);
    write_values(array, random_values(omk_array_count(array), -1, 1));
    return array;
}

static double *plain_product(struct matrix matrix, int axis, double alpha, omk_array *in, double beta,
                             omk_array *out)
{
    const double *x = values_of(in);
    double *y = values_of(out);
    int64_t inner = 1;
    for (int later = axis + 1; later < omk_array_rank(in); later++)
        inner *= omk_array_shape(in)[later];
    for (int64_t at = 0; at < omk_array_count(out); at++) {
        const int64_t outer = at / inner / matrix.rows, row = at / inner % matrix.rows;
        double sum = 0;
        for (int64_t column = 0; column < matrix.columns; column++)
            sum += matrix.values[row * matrix.columns + column] *
                   x[(outer * matrix.columns + column) * inner + at % inner];
        y[at] = alpha * sum + (beta == 0 ? 0 : beta * y[at]);
    }
    return y;
}

static void check_product(struct matrix matrix, omk_operator *handle, int axis, double alpha, omk_array *in,
                          double beta, omk_array *out)
{
    if (beta == 0)
        assert_ok(omk_fill(queue, out, omk_real(NAN)));
    const double *expected = plain_product(matrix, axis, alpha, in, beta, out);
    assert_ok(omk_multiply(queue, handle, axis, alpha, in, beta, out));
    assert_close(out, expected, omk_array_type(out) == OMK_F32 ? 1e-5 : 1e-13);
}

/* On tiled arrays of (elements, rows or columns, variables), whose last tile is cut short. */
static void check_on_tiles(struct matrix matrix, const char *options, omk_type type, double alpha,
                           double beta)
{
    check_product(matrix, operator_of(matrix, options), 1, alpha,
                  random_array(type, OMK_SHAPE(70, matrix.columns, 2), TILED), beta,
                  random_array(type, OMK_SHAPE(70, matrix.rows, 2), TILED));
}

TEST(operator_scales_by_alpha_and_beta_and_new_values_compile_nothing)
{
    const struct matrix matrix = random_matrix(7, 5, 60);
    omk_operator *handle = operator_of(matrix, NULL);
    omk_array *in = random_array(OMK_F64, OMK_SHAPE(70, 5, 3), TILED);
    omk_array *out = random_array(OMK_F64, OMK_SHAPE(70, 7, 3), TILED);
    const double cases[][2] = {{1, 0}, {1, 1}, {-2, 0}, {0.5, 3}, {3, 0}, {1, -1}, {-1, 1}};
    int variants = 0;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        variants = i == 4 ? variant_count() : variants;
        check_product(matrix, handle, 1, cases[i][0], in, cases[i][1], out);
    }
    assert_int_equal(variant_count(), variants);
}

TEST(operator_of_a_tensor_product) { check_on_tiles(divergence(), NULL, OMK_F64, 1, 0); }
TEST(operator_that_is_dense_in_float32)
{
    check_on_tiles(random_matrix(35, 21, 90), "provider=dense", OMK_F32, 2, 1);
}

TEST(operator_with_no_pattern_skips_its_zeros_and_so_a_nan)
{
    const struct matrix matrix = random_matrix(50, 120, 9);
    for (int64_t row = 0; row < matrix.rows; row++)
        matrix.values[row * matrix.columns + 3] = 0;
    memset(matrix.values, 0, (size_t)matrix.columns * sizeof(double));
    matrix.values[7 * matrix.columns + 3] = 1;
    omk_array *in = random_array(OMK_F64, OMK_SHAPE(70, 120), TILED), *out = zeros(OMK_SHAPE(70, 50), TILED);
    double *expected = plain_product(matrix, 1, 1, in, 0, out), *values = values_of(in);
    values[3] = expected[7] = NAN;
    write_values(in, values);
    assert_ok(omk_multiply(queue, operator_of(matrix, "provider=sparse"), -1, 1, in, 0, out));
    assert_close(out, expected, 1e-13);
}

TEST(operator_that_selects_moves_the_bits)
{
    const int picks[] = {4, 0, 0, 2, 5, 1, 4};
    const struct matrix matrix = {7, 6, zeroed(42, sizeof(double))};
    const double values[] = {-0.0, INFINITY, 3, NAN, 0x1p-1070, -7};
    double expected[7];
    for (int row = 0; row < 7; row++) {
        matrix.values[row * 6 + picks[row]] = 1;
        expected[row] = values[picks[row]];
    }
    omk_array *out = zeros(OMK_SHAPE(7), NULL);
    assert_ok(omk_multiply(queue, operator_of(matrix, NULL), 0, 1,
                           array_of(OMK_F64, OMK_SHAPE(6), NULL, values), 0, out));
    assert_memory_equal(bytes_of(out), expected, sizeof expected);
}

/* These hold (70, n): in tiles; with each point's values together; backwards in rows that are tiles; and
 * through a map. */
static omk_array *array_in_form(int form, int64_t n)
{
    if (form < 2)
        return zeros(OMK_SHAPE(70, n), form == 0 ? TILED : NULL);
    if (form == 2)
        return slice(keep(omk_permute(zeros(OMK_SHAPE(n, 70), TILED), OMK_AXES(1, 0))), 0, -1, OMK_END, -1);
    int64_t indices[70];
    for (int at = 0; at < 70; at++)
        indices[at] = at * 37 % 101;
    return keep(omk_indexed(zeros(OMK_SHAPE(101, n), TILED), 70, 1, indices));
}

TEST(operator_gives_the_same_bits_in_every_layout_and_from_either_provider)
{
    const struct matrix matrix = random_matrix(9, 6, 70);
    omk_operator *sparse = operator_of(matrix, "provider=sparse"),
                 *dense = operator_of(matrix, "provider=dense");
    const double *x = random_values(INT64_C(70) * 6, -1, 1), *y = random_values(INT64_C(70) * 9, -1, 1);
    const int forms[][2] = {{0, 0}, {0, 0}, {1, 1}, {2, 0}, {3, 3}};
    const void *first = NULL;
    for (int i = 0; i < COUNT_OF(forms); i++) {
        omk_array *in = array_in_form(forms[i][0], 6), *out = array_in_form(forms[i][1], 9);
        write_values(in, x);
        write_values(out, y);
        check_product(matrix, i == 0 ? dense : sparse, 1, 0.3, in, 0.7, out);
        first = i == 0 ? bytes_of(out) : first;
        assert_memory_equal(bytes_of(out), first, sizeof(double[70][9]));
    }
}

TEST(operator_writes_nothing_outside_a_slice_of_tiles)
{
    const struct matrix matrix = random_matrix(2, 4, 100);
    omk_array *in = random_array(OMK_F64, OMK_SHAPE(140, 4, 4, 3), TILED);
    omk_array *whole = zeros(OMK_SHAPE(140, 4, 2, 3), TILED);
    check_product(matrix, operator_of(matrix, NULL), 2, 1, slice(in, 0, 3, 133, 1), 1,
                  slice(whole, 0, 3, 133, 1));
    const double *values = values_of(whole);
    for (int at = 0; at < 140 * 24; at++)
        assert_true((values[at] == 0) == (at < 3 * 24 || at >= 133 * 24));
}

TEST(operator_follows_banks_in_a_graph)
{
    const struct matrix matrix = random_matrix(5, 5, 60);
    omk_array *members[] = {random_array(OMK_F64, OMK_SHAPE(70, 5, 2), TILED),
                            zeros(OMK_SHAPE(70, 5, 2), TILED)};
    omk_array *in = keep(omk_bank_new(2, members)), *out = keep(omk_bank_new(2, members));
    assert_ok(omk_bank_select(out, 1));
    assert_ok(omk_graph_begin(queue));
    assert_ok(omk_multiply(queue, operator_of(matrix, NULL), 1, 1, in, 0, out));
    omk_graph *graph = keep(omk_graph_end(queue, NULL));
    for (size_t turn = 0; turn < 2; turn++) {
        assert_ok(omk_bank_select(in, turn));
        assert_ok(omk_bank_select(out, 1 - turn));
        const double *expected = plain_product(matrix, 1, 1, in, 0, out);
        assert_ok(omk_graph_run(queue, graph));
        assert_close(members[1 - turn], expected, 1e-13);
    }
}

TEST(operator_that_is_too_large_for_generated_code_is_a_matrix_product)
{
    const struct matrix wide = random_matrix(2, 2100, 50);
    omk_operator *handle = operator_of(wide, NULL);
    omk_array *in = random_array(OMK_F64, OMK_SHAPE(2100, 3), NULL), *out = zeros(OMK_SHAPE(2, 3), NULL);
    check_product(wide, handle, 0, 1, in, 0, out);
    check_product(wide, handle, 1, 2, random_array(OMK_F64, OMK_SHAPE(3, 2100, 2), TILED), -1,
                  random_array(OMK_F64, OMK_SHAPE(3, 2, 2), TILED));
    assert_fails(omk_multiply(queue, operator_of(wide, "provider=sparse"), 0, 1, in, 0, out), OMK_UNAVAILABLE,
                 "provider=sparse cannot", "at most 2048 rows and columns", "2102");
}

TEST(operator_with_nothing_to_multiply_only_scales_the_output)
{
    omk_operator *no_columns = keep(omk_operator_new(2, 0, NULL, NULL));
    omk_operator *no_rows = keep(omk_operator_new(0, 2, NULL, NULL));
    omk_operator *ones = keep(omk_operator_new(2, 1, VALUES(1, 1), NULL));
    omk_array *none = zeros(OMK_SHAPE(0), NULL), *out = VECTOR(OMK_F64, 1, 2);
    assert_ok(omk_multiply(queue, no_rows, 0, 1, out, 0, none));
    assert_ok(omk_multiply(queue, ones, 1, 1, zeros(OMK_SHAPE(0, 1), NULL), 0, zeros(OMK_SHAPE(0, 2), NULL)));
    assert_ok(omk_multiply(queue, no_columns, 0, 1, none, 3, out));
    assert_ok(omk_multiply(queue, ones, 0, 0, VECTOR(OMK_F64, NAN), -1, out));
    assert_holds(out, -3, -6);
    out = VECTOR(OMK_F64, NAN, 2);
    assert_ok(omk_multiply(queue, no_columns, 0, 1, none, 0, out));
    assert_holds(out, 0, 0);
}

TEST(operator_refuses_bad_values_and_options)
{
    assert_not_made(omk_operator_new(-1, 2, VALUES(1), NULL), OMK_INVALID, "omk_operator_new", "-1 x 2");
    assert_not_made(omk_operator_new(INT64_MAX, INT64_MAX, VALUES(1), NULL), OMK_INVALID,
                    "at most 268435456");
    assert_not_made(omk_operator_new(1, 2, NULL, NULL), OMK_INVALID, "1 x 2 values, got NULL");
    assert_not_made(omk_operator_new(2, 1, VALUES(1, NAN), NULL), OMK_INVALID, "finite", "row 1, column 0");
    assert_not_made(omk_operator_new(1, 1, VALUES(1), "provider=best"), OMK_INVALID, "best", "sparse");
}

TEST(operator_refuses_bad_arrays_and_changes_nothing)
{
    const double values[] = {1, 2, 3, 4, 5, 1e300};
    omk_operator *matrix = keep(omk_operator_new(2, 3, values, NULL));
    omk_array *in = counting(OMK_SHAPE(4, 3), NULL), *out = counting(OMK_SHAPE(4, 2), NULL);
    omk_array *floats = array_of(OMK_F32, OMK_SHAPE(4, 3), NULL, NULL);
#define MULTIPLY(axis, from, to) omk_multiply(queue, matrix, axis, 1, from, 0, to)
    assert_fails(MULTIPLY(0, in, out), OMK_INVALID, "omk_multiply", "2 x 3", "extent 3 on axis 0", "(4, 3)");
    assert_fails(MULTIPLY(1, in, slice(out, 0, 0, 1, 1)), OMK_INVALID, "shape (4, 2), got (1, 2)");
    assert_fails(MULTIPLY(1, in, zeros(OMK_SHAPE(8), NULL)), OMK_INVALID, "shape (4, 2), got (8");
    assert_fails(MULTIPLY(2, in, out), OMK_INVALID, "axis 2");
    assert_fails(MULTIPLY(0, zeros(0, NULL, NULL), out), OMK_INVALID, "axis 0");
    assert_fails(MULTIPLY(1, floats, out), OMK_INVALID, "got float32 and float64");
    assert_fails(MULTIPLY(1, floats, array_of(OMK_F32, OMK_SHAPE(4, 2), NULL, NULL)), OMK_INVALID,
                 "float32 cannot hold");
    assert_fails(MULTIPLY(1, in, slice(in, 1, 1, 3, 1)), OMK_INVALID, "out overlaps in");
    assert_fails(MULTIPLY(1, in, keep(omk_read_only(out))), OMK_INVALID, "out is read-only");
    assert_fails(MULTIPLY(1, in, keep(omk_indexed(out, 4, 1, (const int64_t[]){0, 1, 1, 2}))), OMK_INVALID,
                 "more than once");
    omk_device *other = keep(omk_open("serial"));
    assert_fails(MULTIPLY(1, keep(omk_array_new(other, OMK_F64, OMK_SHAPE(4, 3), NULL)), out), OMK_INVALID,
                 "in belongs to another device");
    assert_int_not_equal(MULTIPLY(1, NULL, out), OMK_OK);
    matrix = keep(omk_operator_new(2, 3, values, "provider=gather"));
    assert_fails(MULTIPLY(1, in, out), OMK_UNAVAILABLE, "provider=gather cannot", "a single 1 in each row");
#undef MULTIPLY
    assert_each(in, i, i);
    assert_each(out, i, i);
}

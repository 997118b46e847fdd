/* omk_apply, and the memory kinds and layouts that results take from their operands. */
#include "support.h"

#include <string.h>

#define TRY_APPLY(kernel, ...) omk_apply(queue, kernel, OMK_ARGS(__VA_ARGS__))
#define APPLY(kernel, ...) keep(TRY_APPLY(kernel, __VA_ARGS__))
#define ADD "double f(double a, double b) { return a + b; }"

static const char *const kinds[] = {"memory=device", "memory=unified", "memory=pinned"};

#define assert_layout(array, name) assert_string_equal(omk_array_layout(array), name)

static void assert_shape(const omk_array *array, int rank, const int64_t *shape)
{
    assert_int_equal(omk_array_rank(array), rank);
    assert_memory_equal(omk_array_shape(array), shape, (size_t)rank * sizeof *shape);
}

static omk_kernel *expression(const char *parameters, const char *text)
{
    return keep(omk_kernel_from_expression(parameters, text, NULL));
}

/* ---- Memory kinds ---- */

/* It counts from 0, and with `nested` it is a slice of a reshape of a selection. */
static omk_array *operand(omk_memory kind, int rank, bool nested)
{
    const int64_t *shape = rank == 2 ? (const int64_t[]){2, 3} : (const int64_t[]){3};
    if (!nested)
        return counting(rank, shape, kinds[kind]);
    omk_array *row = keep(omk_select(zeros(OMK_SHAPE(2, 12), kinds[kind]), 0, 1));
    omk_array *block = rank == 2 ? keep(omk_reshape(row, OMK_SHAPE(4, 3))) : row;
    omk_array *view = slice(block, 0, 1, 1 + shape[0], 1);
    write_values(view, VALUES(0, 1, 2, 3, 4, 5));
    return view;
}

/* An OpenCL device may have no unified memory. */
static omk_memory mixed_kind(omk_kernel *add)
{
    if (strcmp(omk_backend_name(omk_device_backend(device)), "opencl") != 0)
        return OMK_UNIFIED;
    const omk_memory kind =
        omk_array_memory(APPLY(add, operand(OMK_PINNED, 1, false), operand(OMK_UNIFIED, 1, false)));
    assert_in_range(kind, OMK_DEVICE, OMK_UNIFIED);
    return kind;
}

TEST(result_kinds_follow_all_nine_pairs_at_any_ranks_and_through_views)
{
    omk_kernel *add = kernel_of(ADD);
    const omk_memory mixed = mixed_kind(add);
    for (int pair = 0; pair < 9; pair++)
        for (int form = 0; form < 4; form++) {
            const omk_memory left = (omk_memory)(pair / 3), right = (omk_memory)(pair % 3);
            const int rank = 1 + form % 2;
            omk_array *sum = APPLY(add, operand(left, 2, form >= 2), operand(right, rank, form >= 2));
            assert_int_equal(omk_array_memory(sum), left == right ? left : mixed);
            assert_shape(sum, OMK_SHAPE(2, 3));
            assert_each(sum, i, i + (rank == 2 ? i : i % 3));
        }
}

TEST(result_kinds_stay_in_copies_and_like_arrays_unless_an_option_says_otherwise)
{
    for (int pair = 0; pair < 9; pair++)
        for (int form = 0; form < 4; form++) {
            const omk_memory own = (omk_memory)(pair / 3), asked = (omk_memory)(pair % 3);
            const char *options = own == asked ? NULL : kinds[asked];
            omk_array *array = operand(own, 1 + form % 2, form >= 2);
            omk_array *like = keep(omk_array_like(array, options));
            omk_array *copy = keep(omk_convert(queue, array, options));
            assert_int_equal(omk_array_memory(like), asked);
            assert_int_equal(omk_array_memory(copy), asked);
            assert_each(like, i, 0 * i);
            assert_each(copy, i, i);
        }
}

TEST(result_kinds_ignore_numbers_and_wrapped_host_memory)
{
    omk_kernel *add = kernel_of(ADD);
    const omk_buffer buffer = {
        .data = zeroed(3, sizeof(double)), .memory = OMK_HOST, .ownership = OMK_BORROW};
    omk_array *host = keep(omk_array_wrap(device, &buffer, OMK_F64, OMK_SHAPE(3), NULL));
    omk_array *pinned = operand(OMK_PINNED, 1, false);
    assert_int_equal(omk_array_memory(APPLY(add, host, pinned)), OMK_PINNED);
    assert_int_equal(omk_array_memory(APPLY(add, host, host)), OMK_DEVICE);
    assert_int_equal(omk_array_memory(keep(omk_array_like(host, NULL))), OMK_DEVICE);

    omk_array *five = APPLY(add, 2, 3.0);
    assert_int_equal(omk_array_memory(five), OMK_DEVICE);
    assert_int_equal(omk_array_rank(five), 0);
    assert_holds(five, 5);
}

TEST(result_kinds_follow_a_banks_selection_and_an_indexed_views_parent)
{
    omk_array *members[] = {operand(OMK_DEVICE, 1, false), operand(OMK_PINNED, 1, false)};
    omk_array *bank = keep(omk_bank_new(2, members));
    assert_ok(omk_bank_select(bank, 1));
    assert_int_equal(omk_array_memory(APPLY(kernel_of(ADD), bank, bank)), OMK_PINNED);

    omk_array *indexed = keep(omk_indexed(members[1], 2, 1, (const int64_t[]){2, 0}));
    omk_array *like = keep(omk_array_like(indexed, NULL));
    assert_layout(indexed, "indexed");
    assert_layout(like, "dense");
    assert_int_equal(omk_array_memory(like), OMK_PINNED);
    assert_shape(like, OMK_SHAPE(2));
}

/* ---- Layouts ---- */

TEST(result_layouts_are_named_and_kept_by_like_arrays)
{
    static const char *const names[LAYOUT_COUNT] = {"dense", "tiled", "planar"};
    for (int i = 0; i < LAYOUT_COUNT; i++) {
        omk_array *array = zeros(OMK_SHAPE(70, 9, 5), layouts[i]), *view = slice(array, 1, 1, -1, 2);
        assert_layout(array, names[i]);
        assert_layout(view, i == 0 ? "strided" : names[i]);
        assert_layout(keep(omk_array_like(view, NULL)), names[i]);

        omk_array *other = keep(omk_array_like(array, formatted("type=uint16,%s", layouts[(i + 1) % 3])));
        assert_layout(other, names[(i + 1) % 3]);
        assert_int_equal(omk_array_type(other), OMK_U16);
        assert_shape(other, OMK_SHAPE(70, 9, 5));
        keep(omk_bank_new(2, (omk_array *[]){array, keep(omk_array_like(array, NULL))}));
    }
    assert_not_made(omk_array_like(zeros(OMK_SHAPE(1), NULL), "type=half"), OMK_INVALID, "omk_array_like",
                    "float32", "half");
}

TEST(result_layouts_outlast_other_component_axes)
{
    omk_kernel *outer = kernel_of("void f(const double u[5], OMK_OUT double g[3][5])"
                                  "{ for (int i = 0; i < 15; i++) g[i / 5][i % 5] = u[i % 5] * (i / 5); }");
    for (int i = 1; i < LAYOUT_COUNT; i++) {
        omk_array *u = counting(OMK_SHAPE(70, 5), layouts[i]), *g = APPLY(outer, u);
        assert_layout(g, omk_array_layout(u));
        assert_shape(g, OMK_SHAPE(70, 3, 5));
        assert_each(g, k, (k / 15 * 5 + k % 5) * (k / 5 % 3));
    }
}

TEST(result_layouts_follow_tiles_through_slices_and_permutations)
{
    omk_kernel *add = kernel_of(ADD);
    omk_array *tiled = counting(OMK_SHAPE(150, 3), TILED);
    omk_array *whole = APPLY(add, tiled, tiled);
    assert_layout(whole, "tiled");

    /* The same variant serves the slice, so it is not moved an element at a time. */
    const int variants = variant_count();
    omk_array *inner = slice(tiled, 0, 3, -1, 1), *twice = APPLY(add, inner, inner);
    omk_array *thrice = APPLY(add, twice, inner);
    omk_array *turned = keep(omk_permute(tiled, OMK_AXES(1, 0))), *turned_twice = APPLY(add, turned, turned);
    assert_int_equal(variant_count(), variants);
    assert_layout(thrice, "tiled");
    assert_layout(turned_twice, "tiled");
    assert_each(thrice, i, 3 * (i + 9));
    assert_each(turned_twice, i, 2 * (i % 150 * 3 + i / 150));
}

/* ---- omk_apply ---- */

TEST(apply_negates_a_slice_of_a_transpose_in_one_launch)
{
    omk_array *a = array_of(OMK_F64, OMK_SHAPE(2, 3), NULL, VALUES(1, 2, 3, 4, 5, 6));
    omk_array *view = slice(keep(omk_permute(a, OMK_AXES(1, 0))), 0, 1, 3, 1);
    const int variants = variant_count(), temporaries = temporary_count();
    omk_array *negated = APPLY(expression("x", "-x"), view);
    assert_int_equal(variant_count(), variants + 1);
    assert_int_equal(temporary_count(), temporaries);
    assert_holds(negated, -2, -5, -3, -6);
}

TEST(expressions_in_place_read_all_before_they_write)
{
    double *data = zeroed(9, sizeof *data);
    for (int i = 0; i < 9; i++)
        data[i] = -1;
    omk_array *a = array_of(OMK_F64, OMK_SHAPE(3, 3), NULL, data);
    omk_array *diagonal = slice(keep(omk_reshape(a, OMK_SHAPE(9))), 0, 0, 9, 4);
    LAUNCH(expression("a, d", "a * sign(d)"), a, diagonal, a);
    assert_holds(a, 1, 1, 1, 1, 1, 1, 1, 1, 1);

    omk_kernel *same = expression("x", "x");
    omk_array *x = VECTOR(OMK_F64, 1, 2, 3, 4);
    LAUNCH(same, slice(x, 0, 0, 3, 1), slice(x, 0, 1, 4, 1));
    assert_holds(x, 1, 1, 2, 3);

    const int temporaries = temporary_count();
    LAUNCH(expression("x", "x * x"), x, x);
    LAUNCH(same, slice(x, 0, 2, 4, 1), slice(x, 0, 0, 2, 1));
    assert_int_equal(temporary_count(), temporaries);
    assert_holds(x, 4, 9, 4, 9);
}

TEST(apply_many_makes_two_outputs_at_rank_six)
{
    omk_kernel *kernels[] = {
        kernel_of(
            "float f(double a, double b, OMK_OUT double *sum) { *sum = a + b; return (float)(a - b); }"),
        expression("a, b", "a + b, a - b")};
    omk_array *a = zeros(OMK_SHAPE(2, 1, 3, 2, 1, 2), NULL), *b = zeros(OMK_SHAPE(2, 1, 3, 2, 1, 2), NULL);
    assert_ok(omk_fill(queue, a, omk_real(3)));
    assert_ok(omk_fill(queue, b, omk_real(1)));
    for (int k = 0; k < COUNT_OF(kernels); k++) {
        omk_array *results[2];
        assert_ok(omk_apply_many(queue, kernels[k], OMK_ARGS(a, b), 2, results));
        assert_shape(results[1], OMK_SHAPE(2, 1, 3, 2, 1, 2));
        assert_int_equal(omk_array_type(results[1]), k == 0 ? OMK_F32 : OMK_F64);
        assert_each(keep(results[0]), i, 4 + 0 * i);
        assert_each(keep(results[1]), i, 2 + 0 * i);
    }
}

TEST(apply_makes_empty_results)
{
    omk_array *sum = APPLY(kernel_of(ADD), zeros(OMK_SHAPE(0, 1), TILED), zeros(OMK_SHAPE(4), NULL));
    assert_shape(sum, OMK_SHAPE(0, 4));
}

TEST(apply_refuses_what_it_cannot_make)
{
    omk_kernel *add = kernel_of(ADD);
    omk_array *x = zeros(OMK_SHAPE(4), NULL);
    assert_not_made(TRY_APPLY(add, x), OMK_INVALID, "needs 3", "a, b, result", "got 1 and 1");
    assert_not_made(TRY_APPLY(add, x, x, x), OMK_INVALID, "needs 3", "got 3 and 1");
    assert_not_made(TRY_APPLY(add, x, zeros(OMK_SHAPE(3), NULL)), OMK_INVALID, "(4)", "(3)");
    assert_not_made(TRY_APPLY(kernel_of("void f(double x, double *y) { *y += x; }"), x), OMK_INVALID,
                    "argument 2", "OMK_OUT");
    assert_not_made(TRY_APPLY(kernel_of("void f(double *y, double x) { *y += x; }"), x), OMK_INVALID,
                    "is an input");
    assert_not_made(TRY_APPLY(kernel_of("void f(double x, OMK_WHOLE double *y) { *y = x; }"), x), OMK_INVALID,
                    "omk_launch");
    assert_not_made(TRY_APPLY(expression("a", "a, -a"), x), OMK_INVALID, "got");
    assert_not_made(omk_apply(queue, add, 2, NULL), OMK_INVALID, "NULL");
    assert_fails(omk_apply_many(queue, add, OMK_ARGS(x, x), 0, &x), OMK_INVALID, "got 0");
    assert_fails(omk_apply_many(queue, add, OMK_ARGS(x, x), 1, NULL), OMK_INVALID, "results", "NULL");
}

TEST(apply_many_leaves_no_result_when_a_later_one_fails)
{
    omk_kernel *kernel =
        kernel_of("void f(double x, OMK_OUT double *y, OMK_OUT double z[2]) { *y = z[0] = z[1] = x; }");
    omk_array *x = zeros(OMK_SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2), NULL), *results[] = {x, x};
    assert_fails(omk_apply_many(queue, kernel, OMK_ARGS(x), 2, results), OMK_INVALID, "(z)", "rank 13");
    assert_true(!results[0] && !results[1]);
}

/* Cumulative sums, against plain loops. */
#include "support.h"

#include <math.h>
#include <string.h>

/* Whole numbers, so that a sum is exact in any order. */
static omk_array *random_digits(omk_type type, int rank, const int64_t *shape, const char *options)
{
    omk_array *array = array_of(type, rank, shape, options, NULL);
    double *values = zeroed(omk_array_count(array), sizeof *values);
    for (int64_t i = 0; i < omk_array_count(array); i++)
        values[i] = (double)random_below(10);
    write_values(array, values);
    return array;
}

static double *running_sums(omk_array *array, int axis)
{
    const int64_t *shape = omk_array_shape(array);
    int64_t stride = 1;
    for (int later = axis + 1; later < omk_array_rank(array); later++)
        stride *= shape[later];
    double *sums = values_of(array);
    for (int64_t i = 0; i < omk_array_count(array); i++)
        sums[i] += i / stride % shape[axis] > 0 ? sums[i - stride] : 0;
    return sums;
}

static void assert_accumulates_into(omk_array *array, int axis, omk_array *out)
{
    const double *expected = running_sums(array, axis);
    assert_ok(omk_cumulative_sum_into(queue, array, axis, out));
    assert_values(out, expected);
}

static void assert_accumulates_along_each_axis(omk_array *array)
{
    for (int axis = 0, rank = omk_array_rank(array); axis < rank; axis++)
        assert_values(keep(omk_cumulative_sum(queue, array, axis - rank)), running_sums(array, axis));
}

TEST(cumulative_sums_cross_chunks_and_strips)
{
    static const int64_t shapes[][3] = {{1, 1, 1},     {1, 1023, 1}, {1, 1024, 1}, {1, 1025, 1},
                                        {1, 18433, 1}, {3, 2049, 1}, {1, 1025, 5}, {2, 1030, 33},
                                        {1, 3, 257},   {17, 15, 65}};
    for (int i = 0; i < COUNT_OF(shapes); i++)
        assert_accumulates_along_each_axis(random_digits(OMK_F64, 3, shapes[i], NULL));
}

TEST(cumulative_sums_follow_layouts_and_views)
{
    const int temporaries = temporary_count();
    for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
        omk_array *array = random_digits(OMK_F64, OMK_SHAPE(1100, 3), layouts[layout]);
        assert_accumulates_along_each_axis(array);
        assert_accumulates_along_each_axis(slice(array, 0, 5, OMK_END, 1));
        assert_accumulates_along_each_axis(slice(array, 0, -2, 70, -3));
        assert_accumulates_along_each_axis(slice(array, 0, 37, 38, 1));
        assert_string_equal(omk_array_layout(keep(omk_cumulative_sum(queue, array, 0))),
                            omk_array_layout(array));
    }
    omk_array *deep = random_digits(OMK_F64, OMK_SHAPE(2, 3, 4, 3, 5), NULL);
    assert_accumulates_along_each_axis(keep(omk_permute(deep, OMK_AXES(4, 3, 2, 1, 0))));
    assert_int_equal(temporary_count(), temporaries);
}

TEST(cumulative_sums_take_indexed_views_banks_and_many_axes)
{
    omk_array *rows = random_digits(OMK_F64, OMK_SHAPE(5, 2), NULL);
    omk_array *picked = keep(omk_indexed(rows, 4, 1, (const int64_t[]){3, 0, 4, 1}));
    assert_accumulates_along_each_axis(picked);
    assert_accumulates_into(picked, 0, picked);

    omk_array *bank = keep(omk_bank_new(2, (omk_array *[]){VECTOR(OMK_F64, 1, 2), VECTOR(OMK_F64, 5, 6)}));
    assert_ok(omk_bank_select(bank, 1));
    assert_ok(omk_cumulative_sum_into(queue, bank, 0, bank));
    assert_holds(bank, 5, 11);

    omk_array *deep = random_digits(OMK_F64, OMK_SHAPE(2, 2, 3, 2, 2, 2), NULL);
    omk_array *reversed = keep(omk_permute(deep, OMK_AXES(5, 4, 3, 2, 1, 0)));
    assert_values(keep(omk_cumulative_sum(queue, reversed, 3)), running_sums(reversed, 3));
}

TEST(cumulative_sums_work_in_place_and_through_overlaps)
{
    const int temporaries = temporary_count();
    omk_array *line = random_digits(OMK_F64, OMK_SHAPE(5000), NULL);
    assert_accumulates_into(line, 0, line);
    assert_int_equal(temporary_count(), temporaries);
    assert_accumulates_into(slice(line, 0, 0, -1, 1), 0, slice(line, 0, 1, OMK_END, 1));

    omk_array *pairs = counting(OMK_SHAPE(3, 2), NULL);
    assert_ok(omk_cumulative_sum_into(queue, slice(pairs, 1, 0, 1, 1), 0, slice(pairs, 1, 1, 2, 1)));
    assert_holds(pairs, 0, 0, 2, 2, 4, 6);
}

TEST(cumulative_sums_leave_mapped_neighbours_alone)
{
    omk_array *pairs = counting(OMK_SHAPE(3, 2), NULL);
    omk_array *left = keep(omk_select(pairs, 1, 0)), *right = keep(omk_select(pairs, 1, 1));
    assert_non_null(omk_map(queue, right, OMK_READ));
    assert_ok(omk_cumulative_sum_into(queue, left, 0, left));
    assert_fails(omk_cumulative_sum_into(queue, left, 0, right), OMK_INVALID, "out", "mapped");
    assert_ok(omk_unmap(queue, right));
    assert_holds(pairs, 0, 1, 2, 3, 6, 5);
}

TEST(cumulative_sums_have_numpys_types)
{
    static const omk_type types[TYPE_COUNT] = {OMK_I64, OMK_I64, OMK_U64, OMK_I64, OMK_U64, OMK_I64,
                                               OMK_U64, OMK_I64, OMK_U64, OMK_F32, OMK_F64};
    for (omk_type type = OMK_BOOL; type <= OMK_F64; type++) {
        omk_array *empty = array_of(type, OMK_SHAPE(3, 0), "memory=pinned", NULL);
        omk_array *sums = keep(omk_cumulative_sum(queue, empty, 1));
        assert_int_equal(omk_array_type(sums), types[type]);
        assert_int_equal(omk_array_memory(sums), OMK_PINNED);
    }
    assert_holds(keep(omk_cumulative_sum(queue, VECTOR(OMK_BOOL, 1, 0, 1), 0)), 1, 1, 2);
    assert_accumulates_into(VECTOR(OMK_I8, -100, -100, 127), 0, VECTOR(OMK_F32, 0, 0, 0));
}

TEST(cumulative_sums_keep_special_values)
{
    omk_array *sums = keep(omk_cumulative_sum(queue, VECTOR(OMK_F64, -0.0, 1, INFINITY, 1, -INFINITY, 1), 0));
    assert_holds(sums, 0, 1, INFINITY, INFINITY, NAN, NAN);
    assert_true(signbit(values_of(sums)[0]));
}

/* Most terms are far below the sums' last bit, so a chunk that started from another rounding would show. */
TEST(cumulative_sums_never_fall_and_depend_on_their_line_alone)
{
    enum { LENGTH = 40000 };
    double *terms = random_values(LENGTH, 0, 1);
    for (int i = 0; i < LENGTH; i++)
        terms[i] = pow(terms[i], 40);
    omk_array *line = array_of(OMK_F32, OMK_SHAPE(LENGTH), NULL, terms);
    omk_array *sums = keep(omk_cumulative_sum(queue, line, 0));
    assert_close(sums, running_sums(line, 0), 1e-6);
    const double *first = values_of(sums);
    for (int i = 1; i < LENGTH; i++)
        assert_true(first[i] >= first[i - 1]);

    queue = omk_default_queue(device = keep(omk_open("serial")));
    line = array_of(OMK_F32, OMK_SHAPE(LENGTH), NULL, terms);
    assert_values(keep(omk_cumulative_sum(queue, line, 0)), first);
}

TEST(cumulative_sums_have_the_same_bits_along_and_across_memory)
{
    enum { LINES = 19, LENGTH = 2200 };
    omk_array *rows =
        array_of(OMK_F32, OMK_SHAPE(LINES, LENGTH), NULL, random_values((int64_t)LINES * LENGTH, -1, 1));
    omk_array *planes = keep(omk_convert(queue, rows, PLANAR));
    assert_values(keep(omk_cumulative_sum(queue, rows, 1)),
                  values_of(keep(omk_cumulative_sum(queue, planes, 1))));
}

TEST(cumulative_sums_refuse_bad_input_and_change_nothing)
{
    omk_array *x = counting(OMK_SHAPE(2, 2), NULL), *out = VECTOR(OMK_F64, 7, 8);
    assert_not_made(omk_cumulative_sum(queue, x, 2), OMK_INVALID, "omk_cumulative_sum", "axis 2", "(2, 2)");
    assert_not_made(omk_cumulative_sum(queue, zeros(0, NULL, NULL), 0), OMK_INVALID, "axis 0", "()");
    assert_fails(omk_cumulative_sum_into(queue, x, 0, out), OMK_INVALID, "omk_cumulative_sum_into", "(2, 2)",
                 "(2");
    assert_fails(omk_cumulative_sum_into(queue, out, -2, out), OMK_INVALID, "axis -2");
    assert_fails(omk_cumulative_sum_into(queue, out, 0, VECTOR(OMK_I64, 0, 0)), OMK_INVALID, "float64",
                 "int64");
    assert_fails(omk_cumulative_sum_into(queue, out, 0, keep(omk_read_only(out))), OMK_INVALID,
                 "out is read-only");
    assert_fails(
        omk_cumulative_sum_into(queue, out, 0, keep(omk_indexed(out, 2, 1, (const int64_t[]){1, 1}))),
        OMK_INVALID, "out", "overlap");
    assert_not_made(omk_cumulative_sum(queue, NULL, 0), OMK_INVALID, "overlap");
    assert_holds(out, 7, 8);

    queue = omk_default_queue(keep(omk_open(device_spec)));
    assert_not_made(omk_cumulative_sum(queue, x, 0), OMK_INVALID, "the array", "another device");
}

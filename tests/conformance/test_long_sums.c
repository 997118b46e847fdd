/* Reductions of many elements: their bits, their accuracy, and counts past 2^31. */
#include "support.h"

#include <string.h>

enum { ROWS = 601, COLUMNS = 517 }; /* enough for threads */

static omk_array *sum_of(omk_array *array) { return keep(omk_reduce(queue, OMK_SUM, array, OMK_ALL_AXES)); }
static omk_array *column_sums(omk_array *array)
{
    return keep(omk_reduce(queue, OMK_SUM, array, OMK_AXES(0)));
}

/* The total, and then each column's. */
static double *rough_sums(void)
{
    random_seed(5);
    omk_array *array =
        array_of(OMK_F32, OMK_SHAPE(ROWS, COLUMNS), NULL, random_values((int64_t)ROWS * COLUMNS, -1, 1));
    double *sums = zeroed(1 + COLUMNS, sizeof *sums);
    sums[0] = values_of(sum_of(array))[0];
    memcpy(sums + 1, values_of(column_sums(array)), COLUMNS * sizeof *sums);
    return sums;
}

TEST(reduce_gives_the_same_bits_for_any_threads_and_on_each_run)
{
    static const int threads[] = {1, 2, 3, 7};
    const bool has_threads = strcmp(omk_backend_name(omk_device_backend(device)), "openmp") == 0;
    const double *first = rough_sums();
    for (int i = 0; i < (has_threads ? COUNT_OF(threads) : 1); i++) {
        if (has_threads)
            use_device_with(formatted("threads=%d", threads[i]));
        const double *again = rough_sums();
        for (int k = 0; k <= COLUMNS; k++)
            assert_true(again[k] == first[k]);
    }
}

/* The check back end watches every access, and so has little memory and needs fewer points. */
static bool takes_huge_arrays(void) { return omk_device_property(device, "memory") >= INT64_C(3) << 30; }

static omk_array *repeated(omk_array *element, int64_t count)
{
    void *data = bytes_of(element);
    const omk_buffer buffer = {
        .data = data, .memory = OMK_HOST, .ownership = OMK_BORROW, .strides = (const int64_t[]){0}};
    return keep(omk_array_wrap(device, &buffer, omk_array_type(element), OMK_SHAPE(count), NULL));
}

/* One after another, float32 ones stop at 2^24, and tenths are soon wrong in their third digit. */
TEST(reduce_adds_a_huge_count_of_floats_accurately)
{
    const int64_t count = INT64_C(1) << (takes_huge_arrays() ? 25 : 20);
    omk_array *array = array_of(OMK_F32, OMK_SHAPE(count), "init=none", NULL);
    assert_ok(omk_fill(queue, array, omk_real(1)));
    assert_holds(sum_of(array), (double)count);
    assert_ok(omk_fill(queue, array, omk_real(0.1)));
    assert_close(sum_of(array), VALUES((double)count * 0.1F), 4e-7);
    omk_array *columns = column_sums(keep(omk_reshape(array, OMK_SHAPE(-1, 64))));
    assert_close(slice(columns, 0, 0, 1, 1), VALUES((double)count / 64 * 0.1F), 4e-7);
}

static int64_t huge_count(void) { return (INT64_C(1) << (takes_huge_arrays() ? 31 : 18)) + 5; }

TEST(reduce_sums_a_huge_view_of_stride_zero)
{
    assert_holds(sum_of(repeated(VECTOR(OMK_U8, 1), huge_count())), (double)huge_count());
}

TEST(reduce_and_cumulative_sums_reach_the_end_of_a_huge_array)
{
    const int64_t count = huge_count();
    omk_array *bytes = array_of(OMK_U8, OMK_SHAPE(count), "init=none", NULL),
              *last = slice(bytes, 0, -3, OMK_END, 1);
    assert_ok(omk_fill(queue, bytes, omk_integer(1)));
    assert_holds(sum_of(bytes), (double)count);
    write_values(last, VALUES(1, 9, 9));
    assert_holds(keep(omk_reduce(queue, OMK_ARGMAX, bytes, OMK_ALL_AXES)), (double)count - 2);
    assert_ok(omk_cumulative_sum_into(queue, bytes, 0, bytes));
    assert_holds(last, 3, 12, 21);
}

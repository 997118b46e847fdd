/* The overlap test is exact. Here it is compared with marking every element. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "array/array.h"

enum { ROWS = 70, COLUMNS = 6, CASES = 20000 };

static int below(int limit) { return (int)(lrand48() % limit); }

/* A slice of each axis, with the indices that it keeps. */
struct cut {
    omk_array *view;
    bool kept[2][ROWS];
};

static struct cut cut_at_random(omk_array *parent)
{
    struct cut cut = {.view = omk_retain(parent)};
    for (int axis = 0; axis < 2; axis++) {
        const int extent = axis == 0 ? ROWS : COLUMNS, start = below(extent), stop = below(extent);
        const int step = (1 + below(axis == 0 ? 20 : 3)) * (stop < start ? -1 : 1);
        for (int i = start; step > 0 ? i < stop : i > stop; i += step)
            cut.kept[axis][i] = true;
        omk_array *sliced = omk_slice(cut.view, axis, start, stop, step);
        omk_release(cut.view);
        cut.view = sliced;
    }
    return cut;
}

static bool share_an_index(const struct cut *a, const struct cut *b, int axis)
{
    bool shared = false;
    for (int i = 0; i < ROWS; i++)
        shared |= a->kept[axis][i] && b->kept[axis][i];
    return shared;
}

static void slices_overlap_just_when_they_share_an_index_on_every_axis(void **state)
{
    (void)state;
    static const char *const layouts[] = {"layout=dense", "layout=tiled", "layout=planar"};
    omk_device *device = omk_open("serial");
    srand48(1);
    for (int i = 0; i < CASES; i++) {
        omk_array *parent = omk_array_new(device, OMK_F32, OMK_SHAPE(ROWS, COLUMNS), layouts[i % 3]);
        const struct cut a = cut_at_random(parent), b = cut_at_random(parent);
        assert_int_equal(arrays_overlap(a.view, b.view),
                         share_an_index(&a, &b, 0) && share_an_index(&a, &b, 1));
        omk_release(a.view);
        omk_release(b.view);
        omk_release(parent);
    }
    omk_release(device);
}

/* Wraps part of `memory` with any type and strides, and counts how often each byte is used. */
static omk_array *wrap_at_random(omk_device *device, uint64_t memory[256], unsigned char uses[2048])
{
    static const omk_type types[] = {OMK_U8, OMK_I16, OMK_F32, OMK_F64};
    const omk_type type = types[below(4)];
    const int size = (int)omk_type_size(type), first = 1024 + size * below(16);
    const int64_t shape[2] = {1 + below(4), 1 + below(4)}, strides[2] = {below(21) - 10, below(21) - 10};
    memset(uses, 0, 2048);
    for (int64_t i = 0; i < shape[0] * shape[1] * size; i++)
        uses[first + (i / size / shape[1] * strides[0] + i / size % shape[1] * strides[1]) * size +
             i % size]++;
    const omk_buffer buffer = {
        .data = (char *)memory + first, .memory = OMK_HOST, .ownership = OMK_BORROW, .strides = strides};
    return omk_array_wrap(device, &buffer, type, 2, shape, NULL);
}

static void wrapped_arrays_overlap_just_when_they_share_a_byte(void **state)
{
    (void)state;
    static uint64_t memory[256];
    omk_device *device = omk_open("serial");
    srand48(2);
    for (int i = 0; i < CASES; i++) {
        unsigned char uses_a[2048], uses_b[2048];
        omk_array *a = wrap_at_random(device, memory, uses_a), *b = wrap_at_random(device, memory, uses_b);
        bool shared = false, repeated = false;
        for (size_t byte = 0; byte < sizeof memory; byte++) {
            shared |= uses_a[byte] && uses_b[byte];
            repeated |= uses_a[byte] > 1;
        }
        assert_int_equal(arrays_overlap(a, b), shared);
        assert_int_equal(array_overlaps_itself(a), repeated);
        omk_release(a);
        omk_release(b);
    }
    omk_release(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_overlap_just_when_they_share_an_index_on_every_axis),
        cmocka_unit_test(wrapped_arrays_overlap_just_when_they_share_a_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Making arrays, wrapping memory, and moving values in and out. */
#include "model.h"

#include <stdlib.h>

static void count_call(void *calls) { ++*(int *)calls; }

static omk_array *wrap(omk_buffer buffer, int rank, const int64_t *shape, const char *options)
{
    buffer.memory = OMK_HOST;
    return omk_array_wrap(device, &buffer, OMK_F64, rank, shape, options);
}

static omk_kernel *doubling(void) { return kernel_of("void f(double *x) { *x *= 2; }"); }

TEST(a_new_array_is_zeroed_and_describes_itself)
{
    for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
        /* Memory that is used again must be zeroed too. */
        omk_array *earlier = omk_array_new(device, OMK_F64, OMK_SHAPE(37, 3), layouts[layout]);
        write_values(earlier, random_values(111, 1, 2));
        omk_release(earlier);

        omk_array *array = zeros(OMK_SHAPE(37, 3), layouts[layout]);
        assert_each(array, i, 0);
        assert_ptr_equal(omk_array_device(array), device);
        assert_ptr_equal(omk_array_backend(array), omk_device_backend(device));
        assert_int_equal(omk_array_memory(array), OMK_DEVICE);
        assert_int_equal(omk_array_type(array), OMK_F64);
        assert_int_equal(omk_array_rank(array), 2);
        assert_int_equal(omk_array_shape(array)[0], 37);
        assert_int_equal(omk_array_count(array), 111);
    }
}

TEST(an_array_of_rank_zero_has_one_element)
{
    omk_array *x = array_of(OMK_F64, 0, NULL, NULL, VALUES(21));
    LAUNCH(doubling(), x);
    assert_holds(x, 42);
}

TEST(values_of_each_size_survive_a_write_and_a_read)
{
    static const omk_type types[] = {OMK_U8, OMK_I16, OMK_F32, OMK_I64};
    for (int i = 0; i < COUNT_OF(types); i++)
        for (int layout = 0; layout < LAYOUT_COUNT; layout++)
            assert_root_matches(view_new(types[i], OMK_SHAPE(70, 3), layouts[layout]));
}

TEST(a_read_or_write_of_the_wrong_size_is_refused)
{
    omk_array *x = VECTOR(OMK_F64, 1, 2, 3);
    double data[4] = {9, 9, 9, 9};
    assert_fails(omk_write(queue, x, data, 16), OMK_INVALID, "omk_write", "24", "16");
    assert_fails(omk_read(queue, x, data, 32), OMK_INVALID, "omk_read", "24", "32");
    assert_fails(omk_write(queue, x, NULL, 24), OMK_INVALID, "omk_write");
    assert_true(data[0] == 9);
    assert_holds(x, 1, 2, 3);
}

TEST(memory_kinds_mix_in_a_launch_and_views_keep_them)
{
    static const char *const kinds[] = {"memory=device", "memory=unified", "memory=pinned"};
    omk_kernel *add = kernel_of("void f(double x, double *y) { *y += x; }");
    for (omk_memory from = OMK_DEVICE; from <= OMK_PINNED; from++)
        for (omk_memory to = OMK_DEVICE; to <= OMK_PINNED; to++) {
            omk_array *x = counting(OMK_SHAPE(2), kinds[from]), *y = counting(OMK_SHAPE(3, 2), kinds[to]);
            omk_array *rows = keep(omk_reshape(slice(y, 0, 1, 3, 1), OMK_SHAPE(2, 1, 2)));
            assert_int_equal(omk_array_memory(rows), omk_array_memory(y));
            LAUNCH(add, x, rows);
            assert_holds(y, 0, 1, 2, 4, 4, 6);
        }
}

TEST(copy_moves_values_between_layouts)
{
    for (int from = 0; from < LAYOUT_COUNT; from++) {
        omk_array *copy = zeros(OMK_SHAPE(70, 3), layouts[(from + 1) % LAYOUT_COUNT]);
        assert_ok(omk_copy(queue, copy, counting(OMK_SHAPE(70, 3), layouts[from])));
        assert_each(copy, i, i);
    }
}

TEST(copy_broadcasts_and_converts)
{
    omk_array *to = zeros(OMK_SHAPE(2, 3), NULL);
    assert_ok(omk_copy(queue, to, VECTOR(OMK_I16, -1, 2, -3)));
    assert_fails(omk_copy(queue, to, VECTOR(OMK_F64, 1, 2)), OMK_INVALID, "(2, 3)");
    assert_fails(omk_copy(queue, to, zeros(OMK_SHAPE(2, 2, 3), NULL)), OMK_INVALID, "(2, 2, 3)");
    assert_holds(to, -1, 2, -3, -1, 2, -3);
}

TEST(fill_sets_a_view_and_nothing_else)
{
    omk_array *x = counting(OMK_SHAPE(70, 2), TILED);
    assert_ok(omk_fill(queue, keep(omk_select(slice(x, 0, 3, 69, 1), 1, 1)), omk_real(-0.5)));
    assert_each(x, i, i % 2 && i > 6 && i < 138 ? -0.5 : (double)i);
}

TEST(fill_keeps_all_64_bits_and_refuses_what_does_not_fit)
{
    omk_array *wide = VECTOR(OMK_U64, 0, 0), *narrow = VECTOR(OMK_I8, 1, 2);
    assert_ok(omk_fill(queue, wide, omk_unsigned(UINT64_MAX - 1)));
    assert_true(((const uint64_t *)bytes_of(wide))[1] == UINT64_MAX - 1);
    assert_fails(omk_fill(queue, narrow, omk_integer(128)), OMK_INVALID, "128");
    assert_fails(omk_fill(queue, narrow, omk_real(0.5)), OMK_INVALID, "omk_fill");
    assert_holds(narrow, 1, 2);
}

TEST(a_borrowed_buffer_is_the_arrays_storage)
{
    double *data = zeroed(4, sizeof *data);
    omk_array *x = keep(wrap((omk_buffer){.data = data + 1, .ownership = OMK_BORROW}, OMK_SHAPE(2), NULL));
    assert_int_equal(omk_array_memory(x), OMK_HOST);
    assert_ok(omk_copy(queue, x, VECTOR(OMK_F64, 7, 8)));
    LAUNCH(doubling(), x);
    assert_ok(omk_finish(queue));
    assert_memory_equal(data, VALUES(0, 14, 16, 0), 4 * sizeof *data);

    data[1] = 1;
    LAUNCH(doubling(), x);
    assert_holds(x, 2, 32);
}

TEST(a_buffer_need_only_be_aligned_for_its_type)
{
    enum { POINTS = 1003 };
    omk_kernel *kernel = kernel_of("double f(double x) { return x + 1; }");
    omk_array *x = counting(OMK_SHAPE(POINTS), NULL);
    for (int offset = 1; offset <= 8; offset++) {
        double *data = (double *)zeroed(POINTS + 16, sizeof *data) + offset;
        LAUNCH(kernel, x,
               (omk_array *)keep(
                   wrap((omk_buffer){.data = data, .ownership = OMK_BORROW}, OMK_SHAPE(POINTS), NULL)));
        assert_ok(omk_finish(queue));
        for (int i = -1; i <= POINTS; i++)
            assert_true(data[i] == (i < POINTS ? i + 1 : 0));
    }
}

TEST(a_buffer_may_have_any_strides)
{
    double *data = values_of(counting(OMK_SHAPE(8), NULL));
    omk_buffer buffer = {.data = data + 1, .ownership = OMK_BORROW, .strides = (const int64_t[]){-1, 3}};
    omk_array *x = keep(wrap(buffer, OMK_SHAPE(2, 3), NULL));
    assert_holds(x, 1, 4, 7, 0, 3, 6);
    LAUNCH(doubling(), x);
    assert_ok(omk_finish(queue));
    assert_memory_equal(data, VALUES(0, 2, 2, 6, 8, 5, 12, 14), 8 * sizeof *data);

    buffer.strides = (const int64_t[]){0, 2};
    assert_holds(keep(wrap(buffer, OMK_SHAPE(2, 2), NULL)), 2, 6, 2, 6);
}

TEST(a_copied_buffer_is_free_at_once)
{
    double data[] = {1, 2, 3, 4, 5, 6};
    const omk_buffer buffer = {.data = data, .ownership = OMK_COPY, .strides = (const int64_t[]){1, 3}};
    omk_array *x = keep(wrap(buffer, OMK_SHAPE(3, 2), TILED));
    data[0] = -1;
    assert_holds(x, 1, 4, 2, 5, 3, 6);
}

TEST(a_buffer_is_released_once_after_its_last_view)
{
    for (omk_ownership ownership = OMK_BORROW; ownership <= OMK_OWN; ownership++) {
        int *calls = zeroed(1, sizeof *calls);
        const omk_buffer buffer = {zeroed(4, sizeof(double)), OMK_HOST, ownership, NULL, count_call, calls};
        omk_array *x = wrap(buffer, OMK_SHAPE(4), NULL), *view = omk_slice(x, 0, 1, 3, 1);
        omk_release(x);
        assert_holds(view, 0, 0);
        assert_int_equal(*calls, 0);
        omk_release(view);
        assert_ok(omk_finish(queue));
        assert_int_equal(*calls, 1);
    }
}

/* The leak checker sees whether it is freed. */
TEST(an_owned_buffer_needs_no_release_function)
{
    const omk_buffer buffer = {.data = calloc(2, sizeof(double)), .memory = OMK_HOST, .ownership = OMK_OWN};
    assert_holds(keep(omk_array_wrap(device, &buffer, OMK_F64, OMK_SHAPE(2), NULL)), 0, 0);
}

TEST(a_buffer_that_is_refused_stays_the_callers)
{
    int calls = 0;
    double data[4];
    omk_buffer buffer = {data, OMK_HOST, OMK_OWN, NULL, count_call, &calls};
    assert_not_made(wrap(buffer, OMK_SHAPE(-4), NULL), OMK_INVALID, "-4");
    assert_not_made(wrap(buffer, OMK_SHAPE(4), "colour=red"), OMK_INVALID, "colour");
    buffer.strides = (const int64_t[]){INT64_MAX / 2};
    assert_not_made(wrap(buffer, OMK_SHAPE(4), NULL), OMK_INVALID, "omk_array_wrap");
    buffer.strides = NULL;
    buffer.data = (char *)data + 1;
    assert_not_made(wrap(buffer, OMK_SHAPE(2), NULL), OMK_INVALID, "align");
    buffer.data = NULL;
    assert_not_made(wrap(buffer, OMK_SHAPE(2), NULL), OMK_INVALID, "NULL");
    assert_int_equal(calls, 0);
}

TEST(large_copies_between_layouts_keep_every_element)
{
    enum { ROWS = 403, COLUMNS = 341, POINTS = 27001 };
    omk_array *transposed = zeros(OMK_SHAPE(COLUMNS, ROWS), NULL);
    assert_ok(omk_copy(queue, transposed,
                       keep(omk_permute(counting(OMK_SHAPE(ROWS, COLUMNS), NULL), OMK_AXES(1, 0)))));
    assert_each(transposed, i, i % ROWS * COLUMNS + i / ROWS);

    int64_t *backwards = zeroed(POINTS, sizeof *backwards);
    for (int i = 0; i < POINTS; i++)
        backwards[i] = POINTS - 1 - i;
    omk_array *tiled = counting(OMK_SHAPE(POINTS, 5), TILED), *dense = zeros(OMK_SHAPE(POINTS, 5), NULL);
    assert_ok(omk_copy(queue, dense, keep(omk_indexed(tiled, POINTS, 1, backwards))));
    assert_each(dense, i, backwards[i / 5] * 5 + i % 5);
    assert_each(tiled, i, i);
}

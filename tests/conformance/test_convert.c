/* Conversions, packing and ranges. Literal expected values are NumPy 2's, where it defines them. */
#include "support.h"

#include <math.h>

static omk_array *as_type(omk_array *array, omk_type type)
{
    return keep(omk_convert(queue, array, formatted("type=%s", omk_type_name(type))));
}

#define assert_elements(array, type, ...)                                  \
    do {                                                                   \
        omk_array *const checked = (array);                                \
        const type expected[] = {__VA_ARGS__};                             \
        assert_int_equal(omk_array_count(checked), COUNT_OF(expected));    \
        assert_memory_equal(bytes_of(checked), expected, sizeof expected); \
    } while (0)

TEST(convert_truncates_reals_and_saturates_where_c_is_undefined)
{
    omk_array *x = VECTOR(OMK_F64, -0.9, 2.9, -128.9, 255.9, 256, NAN, INFINITY, -INFINITY);
    assert_holds(as_type(x, OMK_I8), 0, 2, -128, 127, 127, 0, 127, -128);
    assert_holds(as_type(x, OMK_U8), 0, 2, 0, 255, 255, 0, 255, 0);
    assert_holds(as_type(VECTOR(OMK_F32, 0, -0.0, 0.25, NAN), OMK_BOOL), 0, 0, 1, 1);
    assert_holds(as_type(VECTOR(OMK_F32, 0x1p31 - 128, 0x1p31, -0x1p31, -0x1p32, NAN), OMK_I32),
                 INT32_MAX - 127, INT32_MAX, INT32_MIN, INT32_MIN, 0);

    omk_array *wide = VECTOR(OMK_F64, 0x1p63 - 1024, 0x1p63, 0x1p64, -0x1p63, -1.5, NAN);
    assert_elements(as_type(wide, OMK_I64), int64_t, INT64_MAX - 1023, INT64_MAX, INT64_MAX, INT64_MIN, -1,
                    0);
    assert_elements(as_type(wide, OMK_U64), uint64_t, INT64_MAX - 1023, UINT64_C(1) << 63, UINT64_MAX, 0, 0,
                    0);
}

TEST(convert_wraps_integers_and_tests_them_for_bool)
{
    omk_array *x = VECTOR(OMK_I32, -1, 256, 300, 0);
    assert_holds(as_type(x, OMK_U8), 255, 0, 44, 0);
    assert_holds(as_type(x, OMK_BOOL), 1, 1, 1, 0);
}

TEST(convert_changes_layout_type_and_kind_at_once)
{
    omk_array *tiled = counting(OMK_SHAPE(70, 3), TILED);
    omk_array *planar = keep(omk_convert(queue, tiled, "layout=planar,type=float32,memory=pinned"));
    assert_string_equal(omk_array_layout(planar), "planar");
    assert_int_equal(omk_array_type(planar), OMK_F32);
    assert_int_equal(omk_array_memory(planar), OMK_PINNED);
    assert_each(planar, i, i);

    assert_not_made(omk_convert(queue, tiled, "typo=int8"), OMK_INVALID, "omk_convert", "typo", "type");
    assert_not_made(omk_convert(omk_default_queue(keep(omk_open("serial"))), tiled, NULL), OMK_INVALID,
                    "another device");
}

/* ---- Packing ---- */

TEST(pack_and_unpack_move_a_row_slice_through_a_buffer_of_any_shape)
{
    omk_array *u = counting(OMK_SHAPE(40, 4, 2), TILED), *rows = slice(u, 1, 1, 3, 1);
    omk_array *message = zeros(OMK_SHAPE(162), NULL), *buffer = slice(message, 0, 1, -1, 1);
    assert_ok(omk_pack(queue, buffer, rows));
    assert_each(message, i, i == 0 || i == 161 ? 0 : (i - 1) / 4 * 8 + 2 + (i - 1) % 4);
    assert_ok(omk_unpack(queue, rows, counting(OMK_SHAPE(16, 10), NULL)));
    assert_each(u, i, i % 8 < 2 || i % 8 >= 6 ? i : i / 8 * 4 + i % 8 - 2);
    assert_ok(omk_pack(queue, zeros(OMK_SHAPE(0), NULL), zeros(OMK_SHAPE(3, 0), TILED)));
}

TEST(pack_gathers_and_unpack_scatters_but_not_through_duplicates)
{
    omk_array *u = counting(OMK_SHAPE(4, 2), NULL), *buffer = zeros(OMK_SHAPE(6), NULL);
    omk_array *twice = keep(omk_indexed(u, 3, 1, (const int64_t[]){3, 0, 3}));
    assert_ok(omk_pack(queue, buffer, twice));
    assert_holds(buffer, 6, 7, 0, 1, 6, 7);
    assert_fails(omk_unpack(queue, twice, buffer), OMK_INVALID, "omk_unpack");
    assert_each(u, i, i);
    assert_ok(omk_unpack(queue, keep(omk_indexed(u, 3, 1, (const int64_t[]){0, 3, 1})), buffer));
    assert_holds(u, 6, 7, 6, 7, 4, 5, 0, 1);
}

TEST(pack_refuses_a_buffer_of_another_size_or_layout)
{
    omk_array *view = zeros(OMK_SHAPE(40, 2), NULL);
    assert_fails(omk_pack(queue, zeros(OMK_SHAPE(81), NULL), view), OMK_INVALID, "omk_pack", "80", "(81)");
    assert_fails(omk_unpack(queue, view, zeros(OMK_SHAPE(40, 2), TILED)), OMK_INVALID, "dense", "tiled");
    assert_fails(omk_pack(queue, keep(omk_read_only(zeros(OMK_SHAPE(80), NULL))), view), OMK_INVALID,
                 "the buffer is read-only");
}

/* ---- Ranges ---- */

#define TRY_ARANGE(type, ...) omk_arange(queue, type, OMK_ARGS(__VA_ARGS__), NULL)
#define ARANGE(type, ...) keep(TRY_ARANGE(type, __VA_ARGS__))

TEST(arange_of_integers_is_exact)
{
    assert_holds(ARANGE(OMK_I64, 3), 0, 1, 2);
    assert_holds(ARANGE(OMK_I64, 7, -3, -4), 7, 3, -1);
    assert_holds(ARANGE(OMK_I64, -3, 0, 0.75), -3, -2, -1, 0);
    assert_int_equal(omk_array_count(ARANGE(OMK_I64, 5, 4, 3)), 0);
    assert_elements(ARANGE(OMK_I64, INT64_MAX - 2, INT64_MAX), int64_t, INT64_MAX - 2, INT64_MAX - 1);
    assert_elements(ARANGE(OMK_I64, INT64_MIN, INT64_MAX, INT64_MAX), int64_t, INT64_MIN, -1, INT64_MAX - 1);
    assert_elements(ARANGE(OMK_U64, UINT64_MAX, UINT64_MAX - 4, -3), uint64_t, UINT64_MAX, UINT64_MAX - 3);
}

TEST(arange_of_reals_has_numpys_length_and_bits)
{
    assert_holds(ARANGE(OMK_F64, 1, 1.3, 0.1), 1, 1.1, 1.2000000000000002, 1.3000000000000003);
    assert_holds(ARANGE(OMK_F64, 2, 3, INFINITY), 2);
    omk_array *doubles = ARANGE(OMK_F64, 0.1, 70, 0.7), *floats = ARANGE(OMK_F32, 0.1, 70, 0.7);
    assert_int_equal(omk_array_count(doubles), 100);
    assert_each(doubles, i, 0.1 + (double)i * ((0.1 + 0.7) - 0.1));
    assert_each(floats, i, i == 1 ? 0.8F : 0.1F + (float)i * (0.8F - 0.1F));
}

TEST(linspace_has_numpys_bits_and_ends_at_its_stop)
{
    const double step = (0.9 - -0.3) / 49;
    assert_each(keep(omk_linspace(queue, OMK_F64, -0.3, 0.9, 50, NULL)), i,
                i == 49 ? 0.9 : (double)i * step - 0.3);
    assert_each(keep(omk_linspace(queue, OMK_F32, -0.3, 0.9, 50, NULL)), i, (float)((double)i * step - 0.3));
    assert_holds(keep(omk_linspace(queue, OMK_I32, -2, 1, 5, NULL)), -2, -2, -1, 0, 1);
    assert_holds(keep(omk_linspace(queue, OMK_F64, 2, 3, 1, NULL)), 2);
    assert_holds(keep(omk_linspace(queue, OMK_F64, 0, 0x1p-1074, 5, NULL)), 0, 0, 0, 0x1p-1074, 0x1p-1074);
    assert_int_equal(omk_array_count(keep(omk_linspace(queue, OMK_F64, 2, 3, 0, NULL))), 0);

    omk_array *open = keep(omk_linspace(queue, OMK_F64, 1, 0, 4, "endpoint=off,memory=unified"));
    assert_holds(open, 1, 0.75, 0.5, 0.25);
    assert_int_equal(omk_array_memory(open), OMK_UNIFIED);
}

TEST(ranges_refuse_bad_input)
{
    assert_not_made(TRY_ARANGE(OMK_F64, 0, 1, 0), OMK_INVALID, "omk_arange", "step");
    assert_not_made(TRY_ARANGE(OMK_F64, 0, 1, 1, 1), OMK_INVALID, "got 4");
    assert_not_made(TRY_ARANGE(OMK_F64, 0, omk_index(0)), OMK_INVALID, "argument 2", "number");
    assert_not_made(TRY_ARANGE(OMK_F64, NAN), OMK_INVALID, "no length");
    assert_not_made(TRY_ARANGE(OMK_F64, 1e30), OMK_INVALID, "too long");
    assert_not_made(TRY_ARANGE(OMK_U8, -1, 3), OMK_INVALID, "-1", "uint8");
    assert_not_made(TRY_ARANGE(OMK_BOOL, 2), OMK_INVALID, "bool");
    assert_not_made(omk_linspace(queue, OMK_F64, 0, 1, -1, NULL), OMK_INVALID, "omk_linspace", "-1");
    assert_not_made(omk_linspace(queue, OMK_I8, 0, 200, 3, NULL), OMK_INVALID, "200", "int8");
    assert_not_made(omk_linspace(queue, OMK_F64, 0, 1, 3, "endpoints"), OMK_INVALID, "endpoints");
}

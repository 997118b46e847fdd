/* What generated code uses in every dialect. */

/* It differs from the `==` of C for the two zeros, and for NaN. */
OMK_INLINE bool omk_same_float(float a, float b) { return omk_bits_of_float(a) == omk_bits_of_float(b); }
#define OMK_SAME(a, b) ((a) == (b))

/* In a function that gives pow(x, y): small powers are products and roots, with the special cases of pow. A
 * known exponent leaves no branch. */
#define OMK_RETURN_SIMPLE_POWER(x, y, absolute, square_root)                                            \
    if ((y) == 0 || (y) == 1 || (y) == 2)                                                               \
        return (y) == 0 ? 1 : (y) == 1 ? (x) : (x) * (x);                                               \
    if ((y) == 3 || (y) == 4)                                                                           \
        return (y) == 3 ? (x) * (x) * (x) : ((x) * (x)) * ((x) * (x));                                  \
    if ((y) == -1 || (y) == -2)                                                                         \
        return (y) == -1 ? 1 / (x) : (1 / (x)) * (1 / (x));                                             \
    if ((y) == 0.5F || (y) == 1.5F)                                                                     \
        return ((y) == 0.5F ? 1 : absolute(x)) * absolute((x) == -OMK_INFINITY ? (x) : square_root(x)); \
    if ((y) == -0.5F)                                                                                   \
    return 1 / absolute((x) == -OMK_INFINITY ? (x) : square_root(x))

/* Keeps the lesser of two pairs, which the first numbers decide unless they are equal. */
#define OMK_FOLD_PAIR(key, index, new_key, new_index)                                            \
    do {                                                                                         \
        const omk_i64 omk_key = (new_key), omk_place = (new_index);                              \
        const bool omk_takes = (omk_key < (key)) | ((omk_key == (key)) & (omk_place < (index))); \
        (key) = omk_takes ? omk_key : (key);                                                     \
        (index) = omk_takes ? omk_place : (index);                                               \
    } while (0)

/* A point fails, unless the code is 0. */
#ifndef OMK_FAIL
#define OMK_FAIL(flag, code) \
    if (code)                \
    *(flag) = (code)
#endif

#define OMK_WORD(name) ((omk_index)w->name)

OMK_INLINE omk_index omk_least(omk_index a, omk_index b) { return a < b ? a : b; }
/* Neither is negative. */
OMK_INLINE omk_index omk_quotient(omk_index a, omk_index b)
{
    return (omk_index)((omk_count)a / (omk_count)b);
}
OMK_INLINE omk_index omk_remainder(omk_index a, omk_index b)
{
    return (omk_index)((omk_count)a % (omk_count)b);
}

/* Where a position on a tiled axis lies. The position may be negative. */
OMK_INLINE omk_index omk_in_tiles(omk_index position, omk_index tile_stride)
{
    const omk_index lane = position & (OMK_TILE_WIDTH - 1);
    return (position - lane) / OMK_TILE_WIDTH * tile_stride + lane;
}

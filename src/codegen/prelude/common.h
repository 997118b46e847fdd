/* What generated code uses in every dialect. */

/* It differs from the `==` of C for the two zeros, and for NaN. */
OMK_INLINE bool omk_same_float(float a, float b) { return omk_bits_of_float(a) == omk_bits_of_float(b); }
#define OMK_SAME(a, b) ((a) == (b))

/* Keeps the lesser of two pairs, which the first numbers decide unless they are equal. */
#define OMK_FOLD_PAIR(key, index, new_key, new_index)                                            \
    do {                                                                                         \
        const omk_i64 omk_key = (new_key), omk_place = (new_index);                              \
        const bool omk_takes = (omk_key < (key)) | ((omk_key == (key)) & (omk_place < (index))); \
        (key) = omk_takes ? omk_key : (key);                                                     \
        (index) = omk_takes ? omk_place : (index);                                               \
    } while (0)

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

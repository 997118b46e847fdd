/* How a general program finds, loads and stores its operands. It comes after general_words.h, and after the
 * text of the user, who may have taken the name `bool`. */

#ifdef OMK_DEVICE_CODE_BEGIN
#define OMK_APART static __device__ __attribute__((noinline, unused))
#else
#define OMK_APART static __attribute__((noinline, unused))
#endif

/* ---- Values ---- */

enum { OMK_BOOL, OMK_I8, OMK_U8, OMK_I16, OMK_U16, OMK_I32, OMK_U32, OMK_I64, OMK_U64, OMK_F32, OMK_F64 };

#define OMK_DEFINE_VALUES_OF(Real, name, Bits)    \
    union omk_##name##_bits {                     \
        Real real;                                \
        Bits bits;                                \
    };                                            \
    OMK_INLINE Real omk_as_##name(omk_i64 value)  \
    {                                             \
        union omk_##name##_bits same;             \
        same.bits = (Bits)value;                  \
        return same.real;                         \
    }                                             \
    OMK_INLINE omk_i64 omk_from_##name(Real real) \
    {                                             \
        union omk_##name##_bits same;             \
        same.real = real;                         \
        return (omk_i64)same.bits;                \
    }
OMK_DEFINE_VALUES_OF(float, single, omk_u32)
#if OMK_FP64
typedef double omk_wide;
OMK_DEFINE_VALUES_OF(double, wide, omk_u64)
#else
typedef float omk_wide;
OMK_DEFINE_VALUES_OF(float, wide, omk_u32)
#endif

OMK_INLINE int omk_is_real(omk_i64 type) { return type >= OMK_F32; }
OMK_INLINE omk_wide omk_as_real(omk_i64 value, omk_i64 type)
{
    return type == OMK_F32 ? omk_as_single(value) : omk_as_wide(value);
}
OMK_INLINE omk_i64 omk_from_real(omk_wide real, omk_i64 type)
{
    return type == OMK_F32 ? omk_from_single((float)real) : omk_from_wide(real);
}

/* These three are for the types from OMK_I8 to OMK_U64. */
OMK_INLINE int omk_is_signed(omk_i64 type) { return type & 1; }
OMK_INLINE omk_u64 omk_highest(omk_i64 type)
{
    return ~(omk_u64)0 >> (64 - (8 << (type - OMK_I8) / 2) + omk_is_signed(type));
}
OMK_INLINE omk_i64 omk_saturated(omk_wide real, omk_i64 type)
{
    const omk_u64 highest = omk_highest(type);
    const omk_wide limit = 2 * (omk_wide)(highest / 2 + 1);
    if (real >= limit)
        return (omk_i64)highest;
    if (!omk_is_signed(type))
        return real > 0 ? (omk_i64)(omk_u64)real : 0;
    return real <= -limit ? (omk_i64)~highest : real == real ? (omk_i64)real : 0;
}

/* As C converts, except that a real number stops at the ends of an integer's range, and NaN gives 0. */
OMK_APART omk_i64 omk_convert(omk_i64 value, omk_i64 from, omk_i64 to)
{
    if (from == to)
        return value;
    if (omk_is_real(from)) {
        const omk_wide real = omk_as_real(value, from);
        return omk_is_real(to)  ? omk_from_real(real, to)
               : to == OMK_BOOL ? real != 0
                                : omk_saturated(real, to);
    }
    if (to == OMK_F32)
        return omk_from_single(from == OMK_U64 ? (float)(omk_u64)value : (float)value);
    if (to == OMK_F64)
        return omk_from_wide(from == OMK_U64 ? (omk_wide)(omk_u64)value : (omk_wide)value);
    if (to == OMK_BOOL)
        return value != 0;
    const omk_u64 highest = omk_highest(to), kept = (omk_u64)value & highest;
    return (omk_i64)(omk_is_signed(to) && (omk_u64)value & (highest + 1) ? kept | ~highest : kept);
}

/* ---- Places ---- */

struct omk_cursor {
    OMK_WHOLE const struct omk_operand *operand;
    OMK_WHOLE omk_u8 *elements;
    OMK_WHOLE const omk_u8 *map;
    struct omk_place place;
};

OMK_INLINE struct omk_cursor omk_moved(struct omk_cursor cursor, OMK_WHOLE const struct omk_place *step,
                                       omk_i64 count)
{
    cursor.place.at += count * step->at;
    cursor.place.position += count * step->position;
    cursor.place.entry += count * step->entry;
    return cursor;
}

OMK_INLINE struct omk_cursor omk_component(struct omk_cursor cursor, int axis, omk_i64 index)
{
    return omk_moved(cursor, &cursor.operand->components[axis], index);
}

OMK_INLINE void omk_find_indices(OMK_WHOLE const struct omk_head *head, omk_u64 item, omk_i64 *indices)
{
    OMK_ROLLED for (omk_i64 axis = head->rank - 1; axis > 0; axis--)
    {
        indices[axis] = (omk_i64)(item % (omk_u64)head->extents[axis]);
        item /= (omk_u64)head->extents[axis];
    }
    indices[0] = (omk_i64)item;
}

OMK_INLINE struct omk_cursor omk_cursor_at(OMK_WHOLE const struct omk_head *head, const omk_i64 *indices,
                                           int number, OMK_WHOLE omk_u8 *elements,
                                           OMK_WHOLE const omk_u8 *map)
{
    struct omk_cursor cursor;
    cursor.operand = (OMK_WHOLE const struct omk_operand *)(head + 1) + number;
    cursor.elements = elements;
    cursor.map = map;
    cursor.place = cursor.operand->origin;
    OMK_ROLLED for (omk_i64 axis = 0; axis < head->rank; axis++) cursor =
        omk_moved(cursor, &cursor.operand->points[axis], indices[axis]);
    return cursor;
}

OMK_INLINE omk_i64 omk_element(struct omk_cursor cursor)
{
    const omk_i64 shift = cursor.operand->tile_shift, size = cursor.operand->map_size;
    const omk_i64 lane = cursor.place.position & (((omk_i64)1 << shift) - 1);
    const omk_i64 at =
        cursor.place.at + (cursor.place.position >> shift) * cursor.operand->tile_stride + lane;
    if (size == 0)
        return at;
    return at + (size == 4 ? ((OMK_WHOLE const omk_i32 *)cursor.map)[cursor.place.entry]
                           : ((OMK_WHOLE const omk_i64 *)cursor.map)[cursor.place.entry]);
}

/* In bytes. */
OMK_INLINE omk_i64 omk_offset_of_whole(OMK_WHOLE const struct omk_operand *operand)
{
    const omk_i64 type = operand->element_type;
    return operand->origin.at * (type == OMK_F32 ? 4 : type == OMK_F64 ? 8 : 1 << (type - OMK_I8) / 2);
}

/* ---- Loads and stores ---- */

OMK_APART omk_i64 omk_load_element(OMK_WHOLE const omk_u8 *elements, omk_i64 at, omk_i64 type)
{
    switch (type) {
    case OMK_BOOL:
        return elements[at] != 0;
    case OMK_I8:
        return ((OMK_WHOLE const omk_i8 *)elements)[at];
    case OMK_U8:
        return elements[at];
    case OMK_I16:
        return ((OMK_WHOLE const omk_i16 *)elements)[at];
    case OMK_U16:
        return ((OMK_WHOLE const omk_u16 *)elements)[at];
    case OMK_I32:
        return ((OMK_WHOLE const omk_i32 *)elements)[at];
    case OMK_U32:
    case OMK_F32:
        return ((OMK_WHOLE const omk_u32 *)elements)[at];
    default:
        return ((OMK_WHOLE const omk_i64 *)elements)[at];
    }
}

OMK_INLINE omk_i64 omk_load(struct omk_cursor cursor)
{
    const omk_i64 from = cursor.operand->element_type, to = cursor.operand->value_type;
    if (cursor.operand->reads == OMK_READS_NUMBER)
        return cursor.operand->number;
    const omk_i64 at = omk_element(cursor);
    const omk_i64 value = cursor.operand->reads == OMK_READS_INDEX ? at
                          : from == OMK_F64 ? ((OMK_WHOLE const omk_i64 *)cursor.elements)[at]
                                            : omk_load_element(cursor.elements, at, from);
    return from == to ? value : omk_convert(value, from, to);
}

OMK_APART void omk_store_element(OMK_WHOLE const struct omk_operand *operand, OMK_WHOLE omk_u8 *elements,
                                 omk_i64 at, omk_i64 value)
{
    const omk_i64 from = operand->value_type, to = operand->element_type;
    if (operand->writes == OMK_WRITES_CHANGES &&
        omk_convert(omk_load_element(elements, at, to), to, from) == value)
        return;
    value = from == to ? value : omk_convert(value, from, to);
    if (to <= OMK_U8)
        elements[at] = (omk_u8)value;
    else if (to <= OMK_U16)
        ((OMK_WHOLE omk_u16 *)elements)[at] = (omk_u16)value;
    else if (to <= OMK_U32 || to == OMK_F32)
        ((OMK_WHOLE omk_u32 *)elements)[at] = (omk_u32)value;
    else
        ((OMK_WHOLE omk_i64 *)elements)[at] = value;
}

OMK_INLINE void omk_store(struct omk_cursor cursor, omk_i64 value)
{
    if (cursor.operand->writes != OMK_WRITES_NEVER)
        omk_store_element(cursor.operand, cursor.elements, omk_element(cursor), value);
}

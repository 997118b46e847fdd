/* Panels on a device, where a value is one point's, and a base or a row is a component's number. */

typedef omk_number omk_values;

#define OMK_EACH_PART(f, a, b, c) f(0, a, b, c)
#define OMK_BASE(name, array, rows) const omk_index name = rows
#define OMK_ROW(name, base, rows) const omk_index name = base + rows
#define OMK_IN(base, rows, part) OMK_IN_ROW((base + rows))
#define OMK_OLD(row, part) OMK_OUT_ROW(row)
#define OMK_NUMBER(at) numbers[at + panel]
#define OMK_FORGET_NUMBERS
#define OMK_IN_REGISTER(value)
#define OMK_SPREAD(number) ((omk_number)(number))
#define OMK_STEPS OMK_UNROLLED_A_LITTLE

#if OMK_NUMBER_BYTES == 8
#define OMK_FUSED(a, b, c) fma(a, b, c)
#else
#define OMK_FUSED(a, b, c) fmaf(a, b, c)
#endif

/* Panels on a device, where a value is one point's. */

typedef omk_number omk_values;

#define OMK_EACH_PART(f, a, b, c) f(0, a, b, c)
#define OMK_SPREAD(number) ((omk_number)(number))
#define OMK_STEPS OMK_UNROLLED_A_LITTLE

#if OMK_NUMBER_BYTES == 8
#define OMK_FUSED(a, b, c) fma(a, b, c)
#else
#define OMK_FUSED(a, b, c) fmaf(a, b, c)
#endif

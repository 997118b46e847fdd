/* Panels on the host. A pass takes a panel over a cache line or two of each row, in a few vectors. */

enum {
    OMK_WIDTH = OMK_VECTOR_BYTES / OMK_NUMBER_BYTES,
    OMK_ROW_BYTES = OMK_BLOCK * OMK_NUMBER_BYTES,
    OMK_PASS_BYTES = OMK_VECTOR_BYTES == OMK_LINE ? OMK_ROW_BYTES : OMK_LINE,
    OMK_PASSES = OMK_ROW_BYTES / OMK_PASS_BYTES
};
typedef omk_number omk_values __attribute__((vector_size(OMK_VECTOR_BYTES)));
typedef omk_values omk_loose_values __attribute__((aligned(OMK_NUMBER_BYTES)));

#if OMK_VECTOR_BYTES == 16
#define OMK_EACH_PART(f, a, b, c) f(0, a, b, c) f(1, a, b, c) f(2, a, b, c) f(3, a, b, c)
#elif OMK_VECTOR_BYTES < OMK_BLOCK * OMK_NUMBER_BYTES
#define OMK_EACH_PART(f, a, b, c) f(0, a, b, c) f(1, a, b, c)
#else
#define OMK_EACH_PART(f, a, b, c) f(0, a, b, c)
#endif

#define OMK_IN(column, part) ((const omk_loose_values *)(in + (column)*in_pitch))[part]
#define OMK_OLD(row, part) ((omk_loose_values *)(out + (row)*out_pitch))[part]
#define OMK_SPREAD(number) ((omk_number)(number) - (omk_values){0})
#define OMK_STEPS _Pragma("GCC unroll 2")

#define OMK_STREAM_PART(part, sum, row, unused) \
    omk_stream_vector(&OMK_OLD(row, part), (omk_values[]){sum##part});
#define OMK_STREAM(sum, row) OMK_EACH_PART(OMK_STREAM_PART, sum, row, 0)

#if OMK_NUMBER_BYTES == 8
#define OMK_X86_FUSED(suffix) __builtin_ia32_vfmaddpd##suffix
#define OMK_FUSED_NUMBER __builtin_fma
#else
#define OMK_X86_FUSED(suffix) __builtin_ia32_vfmaddps##suffix
#define OMK_FUSED_NUMBER __builtin_fmaf
#endif

#if !defined(__FMA__) && !defined(__AVX512F__) && !defined(__ARM_FEATURE_FMA) && !defined(__FP_FAST_FMA)
#define OMK_FUSED(a, b, c) ((a) * (b) + (c))
#elif defined(__clang__) && __clang_major__ >= 18
#define OMK_FUSED __builtin_elementwise_fma
#elif OMK_VECTOR_BYTES == 64
#define OMK_FUSED(a, b, c) OMK_X86_FUSED(512_mask)(a, b, c, -1, 4) /* all lanes, and the present rounding */
#elif OMK_VECTOR_BYTES == 32
#define OMK_FUSED OMK_X86_FUSED(256)
#else
OMK_INLINE omk_values OMK_FUSED(omk_values a, omk_values b, omk_values c)
{
    OMK_EACH(lane, OMK_WIDTH) c[lane] = OMK_FUSED_NUMBER(a[lane], b[lane], c[lane]);
    return c;
}
#endif

/* An operand's rows in a run of blocks. All figures count elements, but for `ahead`. */
struct omk_rows {
    omk_number *first;
    omk_i64 pitch, step; /* from row to row, and from block to block */
    omk_i64 ahead;       /* bytes to the rows that are prefetched, or 0 */
};

OMK_INLINE bool omk_fills_lines(const struct omk_rows *rows)
{
    return ((uintptr_t)rows->first | (uintptr_t)((rows->pitch | rows->step) * OMK_NUMBER_BYTES)) % OMK_LINE ==
           0;
}

/* Memory works alongside the arithmetic only if requests come a few at a time, so each panel asks for its
 * share of the rows. */
OMK_INLINE void omk_prefetch_share(const omk_number *at, omk_i64 pitch, omk_i64 ahead, omk_count rows,
                                   omk_count panel, omk_count panels)
{
    const omk_i64 first = panel * rows / panels, count = (rows + panels - 1) / panels;
    if (ahead)
        _Pragma("GCC unroll 8") for (omk_i64 row = 0; row < count; row++)
            omk_prefetch(at, ahead + (first + row) * pitch * OMK_NUMBER_BYTES, OMK_PASS_BYTES);
}

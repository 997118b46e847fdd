/* The words of a panel's work. They act on values of the type omk_values, which hold one point or several.
 * Each kind of device defines that, and the macros that are used but not defined here.
 *
 * No product here is followed by a plain sum, so a compiler has nothing to contract, and cannot change a bit.
 */

#define OMK_ADDS (OMK_READS_OUTPUT && !OMK_SCALES)

#if OMK_ADDS
#define OMK_START_PART(part, sum, row, unused) omk_values sum##part = OMK_OLD(row, part);
#else
#define OMK_START_PART(part, sum, row, unused) omk_values sum##part = OMK_SPREAD(0);
#endif

#define OMK_LOAD_PART(part, x, base, rows) omk_values x##part = OMK_IN(base, rows, part);
#define OMK_LOAD_ONCE_PART(part, x, base, rows) OMK_LOAD_PART(part, x, base, rows) OMK_IN_REGISTER(x##part);

#if OMK_COPIES && !OMK_ADDS
#define OMK_ADD_PART(part, sum, number, x) sum##part = x##part;
#else
#define OMK_ADD_PART(part, sum, number, x) sum##part = OMK_FUSED(OMK_SPREAD(number), x##part, sum##part);
#endif

#if !OMK_SCALES
#define OMK_SCALE_PART(part, sum, row, unused)
#elif OMK_READS_OUTPUT
#define OMK_SCALE_PART(part, sum, row, unused) \
    sum##part = OMK_FUSED(OMK_SPREAD(alpha), sum##part, beta * OMK_OLD(row, part));
#else
#define OMK_SCALE_PART(part, sum, row, unused) sum##part *= alpha;
#endif

#define OMK_STORE_PART(part, sum, row, unused) OMK_OLD(row, part) = sum##part;

#define OMK_START(sum, row) OMK_EACH_PART(OMK_START_PART, sum, row, 0)
#define OMK_LOAD(x, base, rows) OMK_EACH_PART(OMK_LOAD_PART, x, base, rows)
#define OMK_LOAD_ONCE(x, base, rows) OMK_EACH_PART(OMK_LOAD_ONCE_PART, x, base, rows)
#define OMK_ADD(sum, number, x) OMK_EACH_PART(OMK_ADD_PART, sum, number, x)
#define OMK_SCALE(sum, row) OMK_EACH_PART(OMK_SCALE_PART, sum, row, 0)
#define OMK_STORE(sum, row) OMK_EACH_PART(OMK_STORE_PART, sum, row, 0)

/* The kernel of cumulative sums. builtin/scan.c explains its arguments, and defines:
 *
 *   X_TYPE, Y_TYPE    the elements of the input and of the output
 *   TERM(x)           an element of the input as a number
 *   SUM, ZERO         what is added up, and the value that leaves every other one alone
 *   RESULT            what a sum means, since integers are added as unsigned ones
 *   X_TILED, Y_TILED  the axis that is tiled, or -1
 *   TILE              the width of a tile
 *   STRIP             the most lines that a point walks side by side
 *
 * Axis 0 runs along the lines, and axis 1 across a strip. */

/* Left alone, gcc takes seconds to unroll the loops across a strip in each place that calls the kernel. */
#if STRIP > 1
#define APART __attribute__((__noinline__))
#define ROLLED _Pragma("GCC unroll 1")
#else
#define APART
#define ROLLED
#endif
#define EACH_LINE(j, lines) ROLLED for (int64_t j = 0; j < (lines); j++)

/* The output may be the input, so a load cannot start before the last store unless it is written first. */
#define BATCH 16

#define AXIS(k) int64_t extent##k, int64_t x_step##k, int64_t y_step##k
#define TILES(array) int64_t array##_first, int64_t array##_tile_stride

#define PLACE(array, tiled, k, index)                                                        \
    ((tiled) == (k) ? in_tiles(array##_first + (index)*array##_step##k, array##_tile_stride) \
                    : (index)*array##_step##k)
#define X_AT(k, index) PLACE(x, X_TILED, k, index)
#define Y_AT(k, index) PLACE(y, Y_TILED, k, index)

static int64_t lesser(int64_t a, int64_t b) { return a < b ? a : b; }

static int64_t in_tiles(int64_t position, int64_t tile_stride)
{
    const int64_t lane = position & (TILE - 1);
    return (position - lane) / TILE * tile_stride + lane;
}

/* Takes the fastest index out of a number. A division is slow, and the slowest axis needs none. */
static int64_t take_index(int64_t *number, int64_t extent)
{
    const int64_t whole = *number;
    *number = whole < extent ? 0 : whole / extent;
    return whole - *number * extent;
}

#define SCAN_PARAMETERS                                                                                      \
    OMK_WHOLE const X_TYPE *x, OMK_WHOLE Y_TYPE *y, OMK_WHOLE SUM *totals, bool finds_totals, int64_t chunk, \
        int64_t part_length, int64_t strips, int64_t strips_across, int64_t width, int64_t x_origin,         \
        int64_t y_origin, TILES(x), TILES(y), AXIS(0), AXIS(1), AXIS(2), AXIS(3), AXIS(4)

/* Declares a point's part and strip, the strip's first line, and where it lies in each array. */
#define FIND_STRIP(point)                                                       \
    int64_t part = point;                                                       \
    const int64_t strip = take_index(&part, strips);                            \
    int64_t i4 = strip;                                                         \
    const int64_t i1 = take_index(&i4, strips_across) * width;                  \
    const int64_t i2 = take_index(&i4, extent2);                                \
    const int64_t i3 = take_index(&i4, extent3);                                \
    const int64_t x_strip = x_origin + X_AT(2, i2) + X_AT(3, i3) + X_AT(4, i4); \
    const int64_t y_strip = y_origin + Y_AT(2, i2) + Y_AT(3, i3) + Y_AT(4, i4)

APART void cumulative_sum(const SUM *unused, int64_t point, SCAN_PARAMETERS)
{
    (void)unused;
    (void)extent4;
    FIND_STRIP(point);
    const int64_t lines = STRIP == 1 ? 1 : lesser(width, extent1 - i1);

    SUM before[STRIP], within[STRIP];
    EACH_LINE(j, lines) before[j] = ZERO;
    for (int64_t earlier = finds_totals ? point : strip; earlier < point; earlier += strips)
        EACH_LINE(j, lines) before[j] += totals[earlier * width + j];

    const int64_t end = lesser((part + 1) * part_length, extent0);
    for (int64_t start = part * part_length; start < end; start += chunk) {
        const int64_t stop = lesser(start + chunk, end);
        EACH_LINE(j, lines) within[j] = ZERO;
        int64_t i = start;
        for (; STRIP == 1 && i + BATCH <= stop; i += BATCH) {
            SUM sums[BATCH];
            for (int k = 0; k < BATCH; k++)
                sums[k] = within[0] += (SUM)TERM(x[x_strip + X_AT(0, i + k) + X_AT(1, i1)]);
            for (int k = 0; k < BATCH && !finds_totals; k++)
                y[y_strip + Y_AT(0, i + k) + Y_AT(1, i1)] = (Y_TYPE)(RESULT)(before[0] + sums[k]);
        }
        for (; i < stop; i++)
            EACH_LINE(j, lines)
            {
                within[j] += (SUM)TERM(x[x_strip + X_AT(0, i) + X_AT(1, i1 + j)]);
                if (!finds_totals)
                    y[y_strip + Y_AT(0, i) + Y_AT(1, i1 + j)] = (Y_TYPE)(RESULT)(before[j] + within[j]);
            }
        EACH_LINE(j, lines) before[j] += within[j];
    }
    if (finds_totals)
        EACH_LINE(j, lines) totals[point * width + j] = before[j];
}

/* A bare read: it adds up operand 0, a cache line at a time, into operand 1. The range must be whole
 * granules. */
#include "baseline.h"
#include "vector.h"

enum { LINE = 8, SUMS = 8 }; /* the doubles of a line; the lines of a step, each with a sum of its own */

static inline vector line_at(const double *from, int ahead)
{
    if (ahead)
        __builtin_prefetch(from + ahead);
    vector sum = *(const vector *)from;
    for (int k = LANES; k < LINE; k += LANES)
        sum += *(const vector *)(from + k);
    return sum;
}

/* The places are an odd number of steps apart, so that they fall in different sets of the caches. */
static inline double sweep(const double *x, int64_t count, int ahead, int places)
{
    const int lines = SUMS / places;
    const int64_t step = lines * LINE, steps = count / places / step;
    const int64_t length = (steps > 0 ? (steps - 1) | 1 : 0) * step;
    vector sums[SUMS] = {{0}};
    for (int64_t at = 0; at < length; at += step)
#pragma GCC unroll 8
        for (int s = 0; s < SUMS; s++)
            sums[s] += line_at(x + s / lines * length + at + s % lines * LINE, ahead);

    double total = 0;
    for (int64_t at = places * length; at < count; at++)
        total += x[at];
    for (int s = 0; s < SUMS; s++)
        for (int lane = 0; lane < LANES; lane++)
            total += sums[s][lane];
    return total;
}

/* Each loop is compiled for its own number of places. */
static inline double sweep_at(const double *x, int64_t count, int ahead, int places)
{
    return places == 1   ? sweep(x, count, ahead, 1)
           : places == 2 ? sweep(x, count, ahead, 2)
           : places == 4 ? sweep(x, count, ahead, 4)
                         : sweep(x, count, ahead, 8);
}

__attribute__((flatten)) void loop(const struct call *call, int64_t begin, int64_t end)
{
    const struct stream_style style = read_style_of(call->variant);
    const double *x = (const double *)call->array[0] + begin;
    const double sum = sweep_at(x, end - begin, style.prefetch_lines * LINE, style.places);

    double *total = call->array[1], seen = 0, next = sum;
    while (!__atomic_compare_exchange(total, &seen, &next, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        next = seen + sum;
}

/* Counts values into bins of equal width between `low` and `high`, and leaves out all others.
 *
 *     omk_launch(queue, histogram, OMK_ARGS(values, 0.0, 1.0, 64, counts));
 */
#include <omnikern/kernel.h>
#include <stdint.h>

void histogram(omk_real_t value, omk_real_t low, omk_real_t high, int bins, OMK_WHOLE uint32_t *counts)
{
    const omk_real_t place = (value - low) / (high - low) * (omk_real_t)bins;
    if (place >= 0 && place < (omk_real_t)bins)
        omk_atomic_add(&counts[(int)place], 1);
}

#ifndef MAX_BINS
#define MAX_BINS 256
#endif
enum { ITEMS = 256 };

/* The same, where each group counts in local memory and then adds what it has found. An item takes every so
 * many values, so the range may have any length. A few hundred groups fill a GPU.
 *
 *     omk_launch(queue, local_histogram,
 *                OMK_ARGS(omk_range(OMK_SHAPE(65536)), length, values, 0.0, 1.0, 64, counts));
 */
void local_histogram(OMK_GROUP(ITEMS), int64_t length, OMK_WHOLE const omk_real_t *values, omk_real_t low,
                     omk_real_t high, int bins, OMK_WHOLE uint32_t *counts,
                     OMK_LOCAL uint32_t found[MAX_BINS])
{
    const int local_bins = bins < MAX_BINS ? bins : MAX_BINS;
    OMK_EACH_ITEM (i)
        for (int bin = i; bin < local_bins; bin += ITEMS)
            found[bin] = 0;
    omk_barrier();
    for (int64_t start = 0; start < length; start += omk_range_extent(0))
        OMK_EACH_ITEM (i) {
            const int64_t at = start + omk_global_index(0);
            if (!omk_in_range(i) || at >= length)
                continue;
            const omk_real_t place = (values[at] - low) / (high - low) * (omk_real_t)bins;
            if (place >= 0 && place < (omk_real_t)local_bins)
                omk_atomic_add(&found[(int)place], 1);
            else if (place >= 0 && place < (omk_real_t)bins)
                omk_atomic_add(&counts[(int)place], 1);
        }
    omk_barrier();
    OMK_EACH_ITEM (i)
        for (int bin = i; bin < local_bins; bin += ITEMS)
            if (found[bin] > 0)
                omk_atomic_add(&counts[bin], found[bin]);
}

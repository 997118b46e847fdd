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

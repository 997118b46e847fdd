/* A bare read, or with COPIES a bare copy. A group has one stretch of the array, and works at four places in
 * it; a work-item has `each` vectors in all. It stores its sum only if that exceeds `floor`, so a timed read
 * writes nothing. */
#include "opencl_point.h"

#ifdef __x86_64__
#define STORE(value, to) __builtin_nontemporal_store(value, to)
#else
#define STORE(value, to) (*(to) = (value))
#endif

__kernel void loop(INPUT from, __global double *restrict to, long count, long each, double floor)
{
    const long group = get_local_size(0), apart = each / 4 * group;
    const long first = get_group_id(0) * 4 * apart + get_local_id(0);
    real sums[4] = {0, 0, 0, 0};
    for (long at = first; at < first + apart; at += group)
        EACH(place, 4)
        {
            const long item = at + place * apart;
            if (item < count && COPIES)
                STORE(from[item], (__global real *)to + item);
            else if (item < count)
                sums[place] += from[item];
        }

    const real lanes = sums[0] + sums[1] + sums[2] + sums[3];
    double sum = 0;
    EACH(lane, WIDTH)
    sum += ((const double *)&lanes)[lane];
    if (sum > floor)
        to[get_global_id(0)] = sum;
}

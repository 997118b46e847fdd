/* The QFunction of libCEED's Poisson operator, so that it is tuned for this machine whatever that library was
 * built with. The range is all of a call's points. */
#include "baseline.h"

static void diffuse(int64_t count, const double *restrict slopes, const double *restrict metric,
                    double *restrict flux_x, double *restrict flux_y, double *restrict flux_z)
{
    for (int64_t i = 0; i < count; i++) {
        const double x = slopes[i], y = slopes[count + i], z = slopes[2 * count + i];
        const double yz = metric[3 * count + i], xz = metric[4 * count + i], xy = metric[5 * count + i];
        flux_x[i] = metric[i] * x + xy * y + xz * z;
        flux_y[i] = xy * x + metric[count + i] * y + yz * z;
        flux_z[i] = xz * x + yz * y + metric[2 * count + i] * z;
    }
}

void loop(const struct call *call, int64_t begin, int64_t end)
{
    const int64_t count = end - begin;
    double *flux = call->array[2];
    diffuse(count, call->array[0], call->array[1], flux, flux + count, flux + 2 * count);
}

#include <omnikern/kernel.h>

#ifndef FACTOR
#define FACTOR 2
#endif

double scale(double x, int shift) { return FACTOR * x + shift; }

void split(double a, double b, OMK_OUT double *sum, OMK_OUT double pair[2])
{
    *sum = a + b;
    pair[0] = a, pair[1] = b;
}

void output_first(OMK_OUT double *y, const double x[2]) { *y = x[0] - x[1]; }

void accumulate(double x, double *total) { *total += x; }

enum law { LINEAR, SQUARE };
struct material {
    enum law law;
    double weights[2];
    struct {
        long offset;
    } inner;
};

double respond(double x, const struct material *material)
{
    const double y = material->law == SQUARE ? x * x : x;
    return material->weights[0] * y + material->weights[1] + (double)material->inner.offset;
}

double look_up(int i, OMK_WHOLE const double *table) { return table[i]; }

void reverse(OMK_GROUP(4), OMK_WHOLE double *x, OMK_LOCAL double copy[4])
{
    OMK_EACH_ITEM (i)
        copy[i] = x[omk_global_index(0)];
    omk_barrier();
    OMK_EACH_ITEM (i)
        x[omk_global_index(0)] = copy[3 - i];
}

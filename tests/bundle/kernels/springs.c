#include <omnikern/kernel.h>

#include "material.h"

void force(const struct material *material, const double x[2], OMK_OUT double f[2])
{
    const double stiffness = material->is_soft ? material->stiffness / 2 : material->stiffness;
    f[0] = stiffness * x[1];
    f[1] = -stiffness * x[0];
}

void push(const double f[2], double step, double x[2])
{
    x[0] += step * f[0];
    x[1] += step * f[1];
}

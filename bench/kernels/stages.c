/* The stages of the graphs. Each does little arithmetic, as in a solver. */
#include <omnikern/kernel.h>

double relax(double x, double share) { return share * x + 0.25; }

void to_primitive(const double u[5], OMK_OUT double w[5])
{
    const double volume = 1 / u[0];
    w[0] = u[0];
    for (int i = 1; i < 4; i++)
        w[i] = u[i] * volume;
    w[4] = 0.4 * (u[4] - 0.5 * (u[1] * w[1] + u[2] * w[2] + u[3] * w[3]));
}

void flux_along_x(const double w[5], OMK_OUT double f[5])
{
    f[0] = w[0] * w[1];
    f[1] = f[0] * w[1] + w[4];
    f[2] = f[0] * w[2];
    f[3] = f[0] * w[3];
    f[4] = w[1] * (3.5 * w[4] + 0.5 * w[0] * (w[1] * w[1] + w[2] * w[2] + w[3] * w[3]));
}

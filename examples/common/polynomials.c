#include "polynomials.h"

#include <math.h>

enum { NEWTON_STEPS = 8 };

/* Legendre's polynomial, at an x between the ends. It also gives its slope. */
static double legendre(int degree, double x, double *slope)
{
    double lower = 1, value = x;
    for (int k = 2; k <= degree; k++) {
        const double higher = ((2 * k - 1) * x * value - (k - 1) * lower) / k;
        lower = value;
        value = higher;
    }
    *slope = degree * (x * value - lower) / (x * x - 1);
    return value;
}

/* The roots of Legendre's polynomial. */
void gauss_rule(int n, double *points, double *weights)
{
    for (int i = 0; i < n; i++) {
        double x = -cos(M_PI * (i + 0.75) / (n + 0.5)), slope;
        for (int step = 0; step < NEWTON_STEPS; step++) {
            const double value = legendre(n, x, &slope);
            x -= value / slope;
        }
        points[i] = x;
        weights[i] = 2 / ((1 - x * x) * slope * slope);
    }
}

/* The roots of (1 - x^2) P'(x), whose slope is -n (n - 1) P(x), for Legendre's P of degree n - 1. */
void lobatto_points(int n, double *points)
{
    points[0] = -1;
    points[n - 1] = 1;
    for (int i = 1; i < n - 1; i++) {
        double x = -cos(M_PI * i / (n - 1)), slope;
        for (int step = 0; step < NEWTON_STEPS; step++) {
            const double value = legendre(n - 1, x, &slope);
            x += (1 - x * x) * slope / (n * (n - 1) * value);
        }
        points[i] = x;
    }
}

double lagrange(int n, const double *nodes, int j, double x, double *slope)
{
    double value = 1;
    *slope = 0;
    for (int k = 0; k < n; k++)
        if (k != j) {
            const double gap = nodes[j] - nodes[k];
            *slope = (*slope * (x - nodes[k]) + value) / gap;
            value *= (x - nodes[k]) / gap;
        }
    return value;
}

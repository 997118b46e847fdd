/* The squares that PyFR's time-step controllers sum or maximise, for each of a point's VARIABLES. */
#include <math.h>
#include <omnikern/kernel.h>

typedef omk_real_t real;

void error_estimate(const real now[VARIABLES], const real before[VARIABLES], const real error[VARIABLES],
                    real absolute, real relative, OMK_OUT real squares[VARIABLES])
{
    for (int v = 0; v < VARIABLES; v++) {
        const real larger = fabs(now[v]) > fabs(before[v]) ? fabs(now[v]) : fabs(before[v]);
        const real scaled = error[v] / (absolute + relative * larger);
        squares[v] = scaled * scaled;
    }
}

void residual(const real now[VARIABLES], const real before[VARIABLES], const real step[VARIABLES],
              real factor, OMK_OUT real squares[VARIABLES])
{
    for (int v = 0; v < VARIABLES; v++) {
        const real rate = (now[v] - before[v]) / ((real)1e-8 + factor * step[v]);
        squares[v] = rate * rate;
    }
}

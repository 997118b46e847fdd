/* The speed of a state's fastest wave. Its maximum sets the CFL limit. */
#include "euler.c" /* NOLINT(bugprone-suspicious-include) */

double wave_speed(const double u[5], double gamma)
{
    double velocity[3];
    const double p = primitives(u, gamma, velocity);
    const double square = velocity[0] * velocity[0] + velocity[1] * velocity[1] + velocity[2] * velocity[2];
    return sqrt(square) + sqrt(gamma * p / u[0]);
}

/* The kernels: the compressible Navier-Stokes equations for a perfect gas of constant viscosity. Each handles
 * one point. A state u is (density, momentum along x, y and z, total energy). */
#include <math.h>
#include <omnikern/kernel.h>

typedef omk_real_t real;
enum { DENSITY, MOMENTUM, ENERGY = MOMENTUM + 3, FIELDS };

typedef struct {
    real volume, velocity[3], pressure;
} primitive;

static primitive primitive_of(const real u[FIELDS], real gamma)
{
    primitive w = {1 / u[DENSITY], {0, 0, 0}, u[ENERGY]};
    for (int i = 0; i < 3; i++) {
        w.velocity[i] = u[MOMENTUM + i] * w.volume;
        w.pressure -= u[MOMENTUM + i] * w.velocity[i] / 2;
    }
    w.pressure *= gamma - 1;
    return w;
}

static void inviscid_flux(const real u[FIELDS], primitive w, int axis, real f[FIELDS])
{
    f[DENSITY] = u[MOMENTUM + axis];
    for (int i = 0; i < 3; i++)
        f[MOMENTUM + i] = u[MOMENTUM + i] * w.velocity[axis];
    f[MOMENTUM + axis] += w.pressure;
    f[ENERGY] = (u[ENERGY] + w.pressure) * w.velocity[axis];
}

/* Newton's stress, with Stokes's hypothesis, and Fourier's conduction. `conduction` is the conductivity over
 * the specific heat at constant volume. */
static void add_viscous_flux(const real u[FIELDS], primitive w, const real gradient[3][FIELDS],
                             real viscosity, real conduction, int axis, real f[FIELDS])
{
    real slope[3][3]; /* the density times the derivative along i of the velocity along j */
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            slope[i][j] = gradient[i][MOMENTUM + j] - w.velocity[j] * gradient[i][DENSITY];
    const real expansion = slope[0][0] + slope[1][1] + slope[2][2];

    real warming = gradient[axis][ENERGY] - u[ENERGY] * w.volume * gradient[axis][DENSITY];
    for (int j = 0; j < 3; j++) {
        const real shear = slope[axis][j] + slope[j][axis];
        const real stress = viscosity * w.volume * (j == axis ? shear - (real)(2.0 / 3) * expansion : shear);
        f[MOMENTUM + j] -= stress;
        f[ENERGY] -= stress * w.velocity[j];
        warming -= w.velocity[j] * slope[axis][j];
    }
    f[ENERGY] -= conduction * w.volume * warming;
}

/* The flux along each axis, at a point within an element. */
void point_flux(const real u[FIELDS], const real gradient[3][FIELDS], real gamma, real viscosity,
                real conduction, OMK_OUT real f[3][FIELDS])
{
    const primitive w = primitive_of(u, gamma);
    for (int axis = 0; axis < 3; axis++) {
        inviscid_flux(u, w, axis, f[axis]);
        add_viscous_flux(u, w, gradient, viscosity, conduction, axis, f[axis]);
    }
}

/* The flux from u to the state ahead of it along an axis: Rusanov's, plus the viscous flux of u's side and a
 * penalty on the jump. */
void face_flux(const real u[FIELDS], const real ahead[FIELDS], const real gradient[3][FIELDS], int axis,
               real gamma, real viscosity, real conduction, real penalty, OMK_OUT real f[FIELDS])
{
    const primitive w = primitive_of(u, gamma), w_ahead = primitive_of(ahead, gamma);
    const real sound = sqrt(gamma * (w.pressure + w_ahead.pressure) / (u[DENSITY] + ahead[DENSITY]));
    const real fastest = sound + fabs(w.velocity[axis] + w_ahead.velocity[axis]) / 2;

    real f_ahead[FIELDS];
    inviscid_flux(u, w, axis, f);
    inviscid_flux(ahead, w_ahead, axis, f_ahead);
    for (int k = 0; k < FIELDS; k++)
        f[k] = (f[k] + f_ahead[k]) / 2 + (fastest / 2 + penalty) * (u[k] - ahead[k]);
    add_viscous_flux(u, w, gradient, viscosity, conduction, axis, f);
}

real kinetic_energy(const real u[FIELDS])
{
    const real x = u[MOMENTUM], y = u[MOMENTUM + 1], z = u[MOMENTUM + 2];
    return (x * x + y * y + z * z) / (2 * u[DENSITY]);
}

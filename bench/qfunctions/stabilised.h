/* The residual of the compressible Navier-Stokes equations for an implicit step, with streamline-upwind
 * Petrov-Galerkin stabilisation. It has the fields and the steps of libCEED's Newtonian example.
 *
 * Inputs: the state (5), its gradient on the reference element (15), its rate of change (5), and the
 * geometry (10): the weight, and the inverse of the Jacobian. Outputs: what multiplies a test function (5)
 * and its gradient (15), and what the Jacobian's QFunction would need (14). */
#ifndef STABILISED_H
#define STABILISED_H

#include <ceed.h>

#include "gas_state.h"

CEED_QFUNCTION_HELPER void inviscid_flux(State s, CeedScalar flux[3][5])
{
    for (CeedInt d = 0; d < 3; d++) {
        flux[d][0] = s.U.momentum[d];
        for (CeedInt j = 0; j < 3; j++)
            flux[d][1 + j] = s.U.momentum[d] * s.Y.velocity[j] + (j == d ? s.Y.pressure : 0);
        flux[d][4] = (s.U.energy + s.Y.pressure) * s.Y.velocity[d];
    }
}

CEED_QFUNCTION_HELPER void change_of_inviscid_flux(State s, State ds, CeedScalar dflux[3][5])
{
    for (CeedInt d = 0; d < 3; d++) {
        dflux[d][0] = ds.U.momentum[d];
        for (CeedInt j = 0; j < 3; j++)
            dflux[d][1 + j] = ds.U.momentum[d] * s.Y.velocity[j] + s.U.momentum[d] * ds.Y.velocity[j] +
                              (j == d ? ds.Y.pressure : 0);
        dflux[d][4] =
            (ds.U.energy + ds.Y.pressure) * s.Y.velocity[d] + (s.U.energy + s.Y.pressure) * ds.Y.velocity[d];
    }
}

CEED_QFUNCTION_HELPER void viscous_stress(Gas gas, const State gradient[3], CeedScalar stress[3][3])
{
    CeedScalar divergence = 0;
    for (CeedInt d = 0; d < 3; d++)
        divergence += gradient[d].Y.velocity[d];
    for (CeedInt d = 0; d < 3; d++)
        for (CeedInt j = 0; j < 3; j++)
            stress[d][j] = gas->viscosity * (gradient[d].Y.velocity[j] + gradient[j].Y.velocity[d] +
                                             (j == d ? gas->bulk_ratio * divergence : 0));
}

/* The time scales of continuity, momentum and energy, from the element's metric. */
CEED_QFUNCTION_HELPER void time_scales(Gas gas, State s, CeedScalar dXdx[3][3], CeedScalar tau[3])
{
    CeedScalar advection = 0, diffusion = 0, trace = 0;
    for (CeedInt j = 0; j < 3; j++)
        for (CeedInt k = 0; k < 3; k++) {
            const CeedScalar metric =
                dXdx[0][j] * dXdx[0][k] + dXdx[1][j] * dXdx[1][k] + dXdx[2][j] * dXdx[2][k];
            advection += s.Y.velocity[j] * metric * s.Y.velocity[k];
            diffusion += metric * metric;
            trace += j == k ? metric : 0;
        }
    const CeedScalar transient = 2 * gas->time_weight / gas->dt;
    const CeedScalar rate = sqrt(s.U.density * s.U.density * (transient * transient + advection) +
                                 gas->viscous_weight * gas->viscosity * gas->viscosity * diffusion);
    tau[0] = gas->tau_weights[0] * rate / (8 * s.U.density * trace);
    tau[1] = gas->tau_weights[1] / rate;
    tau[2] = gas->tau_weights[2] / (rate * gas->cv);
}

/* The flux Jacobians, applied to the scaled strong residual. */
CEED_QFUNCTION_HELPER void stabilising_flux(Gas gas, State s, const State gradient[3],
                                            const CeedScalar tau[3], const CeedScalar unsteady[5],
                                            CeedScalar flux[3][5])
{
    CeedScalar residual[5] = {0, 0, 0, 0, 0};
    if (gas->stabilisation != STABILISE_NONE)
        for (CeedInt d = 0; d < 3; d++) {
            CeedScalar dflux[3][5];
            change_of_inviscid_flux(s, gradient[d], dflux);
            for (CeedInt j = 0; j < 5; j++)
                residual[j] += dflux[d][j];
        }
    if (gas->stabilisation == STABILISE_SUPG)
        for (CeedInt j = 0; j < 5; j++)
            residual[j] += unsteady[j];
    for (CeedInt j = 0; j < 5; j++)
        residual[j] *= tau[j == 0 ? 0 : j == 4 ? 2 : 1];
    change_of_inviscid_flux(s, change_of_primitive(gas, s, primitive_from_list(residual)), flux);
}

CEED_QFUNCTION(stabilised)(void *ctx, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out)
{
    const CeedScalar(*q)[CEED_Q_VLA] = (const CeedScalar(*)[CEED_Q_VLA])in[0];
    const CeedScalar(*dq)[5][CEED_Q_VLA] = (const CeedScalar(*)[5][CEED_Q_VLA])in[1];
    const CeedScalar(*q_dot)[CEED_Q_VLA] = (const CeedScalar(*)[CEED_Q_VLA])in[2];
    const CeedScalar(*geometry)[CEED_Q_VLA] = (const CeedScalar(*)[CEED_Q_VLA])in[3];
    CeedScalar(*v)[CEED_Q_VLA] = (CeedScalar(*)[CEED_Q_VLA])out[0];
    CeedScalar(*dv)[5][CEED_Q_VLA] = (CeedScalar(*)[5][CEED_Q_VLA])out[1];
    CeedScalar(*kept)[CEED_Q_VLA] = (CeedScalar(*)[CEED_Q_VLA])out[2];
    const Gas gas = (Gas)ctx;

    CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++)
    {
        const CeedScalar weight = geometry[0][i];
        CeedScalar values[5], rates[5], dXdx[3][3];
        for (CeedInt j = 0; j < 5; j++) {
            values[j] = q[j][i];
            rates[j] = q_dot[j][i];
        }
        for (CeedInt j = 0; j < 3; j++)
            for (CeedInt d = 0; d < 3; d++)
                dXdx[j][d] = geometry[1 + 3 * j + d][i];

        const State s = state_of(gas, values);
        State gradient[3];
        for (CeedInt d = 0; d < 3; d++) {
            CeedScalar along[5];
            for (CeedInt j = 0; j < 5; j++)
                along[j] = dq[0][j][i] * dXdx[0][d] + dq[1][j][i] * dXdx[1][d] + dq[2][j][i] * dXdx[2][d];
            gradient[d] = change_of(gas, s, along);
        }

        CeedScalar unsteady[5];
        list_conserved(change_of(gas, s, rates).U, unsteady);
        for (CeedInt j = 0; j < 3; j++)
            unsteady[1 + j] -= s.U.density * gas->gravity[j];
        unsteady[4] -= dot(s.U.momentum, gas->gravity);

        CeedScalar flux[3][5], stress[3][3], tau[3], stabilising[3][5];
        inviscid_flux(s, flux);
        viscous_stress(gas, gradient, stress);
        time_scales(gas, s, dXdx, tau);
        stabilising_flux(gas, s, gradient, tau, unsteady, stabilising);
        for (CeedInt d = 0; d < 3; d++) {
            for (CeedInt j = 0; j < 3; j++)
                flux[d][1 + j] -= stress[d][j];
            flux[d][4] -= dot(stress[d], s.Y.velocity) + gas->conductivity * gradient[d].Y.temperature;
            for (CeedInt j = 0; j < 5; j++)
                flux[d][j] -= stabilising[d][j];
        }

        for (CeedInt j = 0; j < 5; j++) {
            v[j][i] = weight * unsteady[j];
            for (CeedInt k = 0; k < 3; k++)
                dv[k][j][i] =
                    -weight * (dXdx[k][0] * flux[0][j] + dXdx[k][1] * flux[1][j] + dXdx[k][2] * flux[2][j]);
            kept[j][i] = values[j];
        }
        for (CeedInt j = 0; j < 3; j++) {
            kept[5 + j][i] = stress[j][j];
            kept[8 + j][i] = stress[j][(j + 1) % 3];
            kept[11 + j][i] = tau[j];
        }
    }
    return CEED_ERROR_SUCCESS;
}

#endif

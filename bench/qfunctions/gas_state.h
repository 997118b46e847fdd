/* The state of an ideal gas in both sets of variables, and its linearisation, in libCEED's manner. */
#ifndef GAS_STATE_H
#define GAS_STATE_H

#include <ceed/types.h>
#ifndef CEED_RUNNING_JIT_PASS
#include <math.h>
#include <stdbool.h>
#endif

typedef enum { VARIABLES_CONSERVED, VARIABLES_PRIMITIVE } Variables;
typedef enum { STABILISE_NONE, STABILISE_SU, STABILISE_SUPG } Stabilisation;

typedef struct Gas_ *Gas;
struct Gas_ {
    CeedScalar cv, cp, viscosity, bulk_ratio, conductivity, gravity[3];
    CeedScalar dt, time_weight, viscous_weight, tau_weights[3];
    Variables variables;
    Stabilisation stabilisation;
};

typedef struct {
    CeedScalar density, momentum[3], energy;
} Conserved;

typedef struct {
    CeedScalar pressure, velocity[3], temperature;
} Primitive;

typedef struct {
    Conserved U;
    Primitive Y;
} State;

CEED_QFUNCTION_HELPER CeedScalar dot(const CeedScalar a[3], const CeedScalar b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

CEED_QFUNCTION_HELPER Conserved conserved_from_list(const CeedScalar q[5])
{
    const Conserved U = {q[0], {q[1], q[2], q[3]}, q[4]};
    return U;
}

CEED_QFUNCTION_HELPER Primitive primitive_from_list(const CeedScalar q[5])
{
    const Primitive Y = {q[0], {q[1], q[2], q[3]}, q[4]};
    return Y;
}

CEED_QFUNCTION_HELPER void list_conserved(Conserved U, CeedScalar q[5])
{
    q[0] = U.density;
    for (CeedInt j = 0; j < 3; j++)
        q[1 + j] = U.momentum[j];
    q[4] = U.energy;
}

CEED_QFUNCTION_HELPER State state_of_conserved(Gas gas, Conserved U)
{
    State s;
    s.U = U;
    for (CeedInt j = 0; j < 3; j++)
        s.Y.velocity[j] = U.momentum[j] / U.density;
    const CeedScalar internal = U.energy / U.density - dot(s.Y.velocity, s.Y.velocity) / 2;
    s.Y.temperature = internal / gas->cv;
    s.Y.pressure = (gas->cp / gas->cv - 1) * U.density * internal;
    return s;
}

CEED_QFUNCTION_HELPER State state_of_primitive(Gas gas, Primitive Y)
{
    State s;
    s.Y = Y;
    s.U.density = Y.pressure / ((gas->cp - gas->cv) * Y.temperature);
    for (CeedInt j = 0; j < 3; j++)
        s.U.momentum[j] = s.U.density * Y.velocity[j];
    s.U.energy = s.U.density * (gas->cv * Y.temperature + dot(Y.velocity, Y.velocity) / 2);
    return s;
}

CEED_QFUNCTION_HELPER State change_of_conserved(Gas gas, State s, Conserved dU)
{
    State ds;
    ds.U = dU;
    for (CeedInt j = 0; j < 3; j++)
        ds.Y.velocity[j] = (dU.momentum[j] - s.Y.velocity[j] * dU.density) / s.U.density;
    const CeedScalar total = s.U.energy / s.U.density;
    const CeedScalar internal = total - dot(s.Y.velocity, s.Y.velocity) / 2;
    const CeedScalar dinternal =
        (dU.energy - total * dU.density) / s.U.density - dot(s.Y.velocity, ds.Y.velocity);
    ds.Y.temperature = dinternal / gas->cv;
    ds.Y.pressure = (gas->cp / gas->cv - 1) * (dU.density * internal + s.U.density * dinternal);
    return ds;
}

CEED_QFUNCTION_HELPER State change_of_primitive(Gas gas, State s, Primitive dY)
{
    State ds;
    ds.Y = dY;
    ds.U.density = (dY.pressure * s.Y.temperature - s.Y.pressure * dY.temperature) /
                   ((gas->cp - gas->cv) * s.Y.temperature * s.Y.temperature);
    for (CeedInt j = 0; j < 3; j++)
        ds.U.momentum[j] = ds.U.density * s.Y.velocity[j] + s.U.density * dY.velocity[j];
    const CeedScalar total = gas->cv * s.Y.temperature + dot(s.Y.velocity, s.Y.velocity) / 2;
    ds.U.energy =
        ds.U.density * total + s.U.density * (gas->cv * dY.temperature + dot(s.Y.velocity, dY.velocity));
    return ds;
}

CEED_QFUNCTION_HELPER State state_of(Gas gas, const CeedScalar q[5])
{
    switch (gas->variables) {
    case VARIABLES_PRIMITIVE:
        return state_of_primitive(gas, primitive_from_list(q));
    default:
        return state_of_conserved(gas, conserved_from_list(q));
    }
}

CEED_QFUNCTION_HELPER State change_of(Gas gas, State s, const CeedScalar dq[5])
{
    switch (gas->variables) {
    case VARIABLES_PRIMITIVE:
        return change_of_primitive(gas, s, primitive_from_list(dq));
    default:
        return change_of_conserved(gas, s, conserved_from_list(dq));
    }
}

#endif

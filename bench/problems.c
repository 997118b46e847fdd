#include "problems.h"

#include "gas.h"

/* clang-format off */
/* Fast enough, in both directions, for a Riemann solver to take each of its branches. */
#define TRANSONIC_STATE INPUT(5, 0, {0.9, 1.1}, {-2, 2}, {-0.3, 0.3}, {-0.3, 0.3}, {2.5, 3.5})

static const struct gas air = {
    .gamma = 1.4, .prandtl = 0.71, .mu = 0.01, .reference_temperature = 1, .sutherland_temperature = 0.4,
    .smagorinsky_length = 0.05, .law = POWER_LAW};

const struct problem navier_stokes_problem = {
    "navier_stokes", "navier_stokes.c", "flux", OMK_F64, .operations = 208,
    .operands = {STRUCT(air), SUBSONIC_STATE, INPUT(3, 5, {-1, 1}), OUTPUT(3, 5)}};

const struct problem euler_problem = {
    "euler", "euler.c", "flux", OMK_F64, .operations = 32,
    .operands = {SUBSONIC_STATE, NUMBER(1.4), OUTPUT(3, 5)}};

const struct problem black_scholes_problem = {
    "black_scholes", "black_scholes.c", "price", OMK_F64, .operations = 27,
    .operands = {SCALAR_INPUT(60, 140), SCALAR_INPUT(80, 120), SCALAR_INPUT(0.25, 3), NUMBER(0.03), NUMBER(0.3),
                 SCALAR_OUTPUT, SCALAR_OUTPUT}};

const struct problem triad_problem = {
    "triad", "triad.c", "triad", OMK_F64, .operations = 2,
    .operands = {SCALAR_INPUT(1, 2), SCALAR_INPUT(1, 2), NUMBER(3), SCALAR_OUTPUT}};

const struct problem stencil_problem = {
    "stencil", "stencil.c", "diffuse", OMK_F64, .operations = 9, .stencil = true,
    .operands = {SCALAR_INPUT(0, 1), NUMBER(0.1), SCALAR_OUTPUT}};

const struct problem blend_problem = {
    "blend", "blend.c", "blend", OMK_F64, .operations = 3,
    .operands = {NUMBER(0.5), SCALAR_INPUT(1, 2), SCALAR_INPUT(1, 2), SCALAR_INPUT(1, 2), SCALAR_OUTPUT}};

const struct problem hllc_problem = {
    "hllc", "hllc.c", "hllc", OMK_F64,
    .operands = {TRANSONIC_STATE, TRANSONIC_STATE, NUMBER(1.4), OUTPUT(5, 0)}};

const struct problem tensor_problem = {
    "tensor", "tensor.c", "stress", OMK_F64, .operations = 203,
    .operands = {INPUT(3, 3, {-0.2, 0.2}), NUMBER(1.5), NUMBER(0.8), OUTPUT(3, 3)}};

const struct problem reactions_problem = {
    "reactions", "reactions.c", "rates", OMK_F64, .operations = 133,
    .operands = {SCALAR_INPUT(900, 2500), INPUT(8, 0, {1e-3, 1}), OUTPUT(8, 0)}};

const struct problem newton_problem = {
    "newton", "newton.c", "temperature", OMK_F64,
    .operands = {SCALAR_INPUT(1000, 12000), SCALAR_INPUT(500, 2500), SCALAR_OUTPUT}};

const struct problem newton_fixed_problem = {
    "newton_fixed", "newton.c", "temperature_in_six_steps", OMK_F64, .operations = 138,
    .operands = {SCALAR_INPUT(1000, 12000), SCALAR_INPUT(500, 2500), SCALAR_OUTPUT}};

const struct problem hash_problem = {
    "hash", "hash.c", "hash", OMK_U32,
    .operands = {INPUT(4, 0, {0, UINT32_MAX}), NUMBER(2024), SCALAR_OUTPUT}};
/* clang-format on */

int64_t operand_components(const struct operand *operand)
{
    if (operand->kind == OPERAND_NONE || operand->kind == OPERAND_NUMBER || operand->kind == OPERAND_STRUCT)
        return 0;
    return (operand->shape[0] ? operand->shape[0] : 1) * (operand->shape[1] ? operand->shape[1] : 1);
}

omk_type operand_type(const struct problem *problem, int index)
{
    const struct operand *operand = &problem->operands[index];
    return operand->kind == OPERAND_MAP ? OMK_I32 : operand->is_place ? OMK_I64 : problem->type;
}

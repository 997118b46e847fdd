/* The library's kernels are hundreds of texts, which change from release to release, so none has a general
 * variant. Each has a stand-in here, found by its function's name, which gets the same operands and does the
 * same work by the general built-ins. A comment gives the kernel's parameters. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "launch/general/pass.h"

static omk_type type_of(const struct general_operand *operand) { return (omk_type)operand->words.value_type; }

static omk_status compute(const struct piece *piece, int operation, const struct general_operand *out,
                          const struct general_operand *x, const struct general_operand *y,
                          const struct general_operand *z)
{
    return pass_compute(piece->call->queue, &piece->nest, operation, out, x, y, z);
}

/* Only -0.0 leaves every sum as it is. */
static struct general_operand nothing_to_add(omk_type type) { return operand_of_real(-0.0, type); }

static omk_status multiply(const struct piece *piece, const struct general_operand *out,
                           const struct general_operand *x, const struct general_operand *y)
{
    const struct general_operand zero = nothing_to_add(type_of(x));
    return compute(piece, OMK_DO_MULTIPLY_ADD, out, x, y, &zero);
}

static struct general_operand component_of(struct general_operand operand, int64_t index)
{
    operand_move(&operand, operand.words.components[0], index);
    return operand;
}

/* Copies to one point of a nest of rank 1, if that has such a point. */
static omk_status set_point(const struct piece *piece, struct general_operand out, int64_t index,
                            const struct general_operand *value)
{
    if (index < 0 || index >= piece->nest.extents[0])
        return OMK_OK;
    operand_move(&out, out.words.points[0], index);
    return pass_compute(piece->call->queue, &(struct nest){0}, OMK_DO_COPY, &out, value, NULL, NULL);
}

/* An array with an element for each point, and its operand. */
static omk_array *scratch_for(const struct piece *piece, omk_type type, struct general_operand *operand)
{
    omk_array *array =
        scratch_of(piece->call->queue, type, shape_count(piece->nest.rank, piece->nest.extents));
    if (array) {
        *operand = operand_written(operand_of_elements(array));
        operand_lay_out(operand, &piece->nest, ~0U, 1);
    }
    return array;
}

/* ---- Copies ---- */

/* (to, from), with or without an axis of components */
static omk_status copy(const struct piece *piece)
{
    struct general_operand to = piece->operands[0], from = piece->operands[1];
    struct nest nest = piece->nest;
    if (piece->call->parameters[0].public.rank > 0) {
        to.words.points[nest.rank] = to.words.components[0];
        from.words.points[nest.rank] = from.words.components[0];
        nest.extents[nest.rank++] = piece->call->parameters[0].components;
    }
    return pass_compute(piece->call->queue, &nest, OMK_DO_COPY, &to, &from, NULL, NULL);
}

/* (x, result) */
static omk_status convert(const struct piece *piece)
{
    return compute(piece, OMK_DO_COPY, &piece->operands[1], &piece->operands[0], NULL, NULL);
}

/* (pair[2], result) */
static omk_status second(const struct piece *piece)
{
    const struct general_operand from = component_of(piece->operands[0], 1);
    return compute(piece, OMK_DO_COPY, &piece->operands[1], &from, NULL, NULL);
}

/* (x) */
static omk_status leave(const struct piece *piece)
{
    return compute(piece, OMK_DO_COPY, &piece->operands[0], &piece->operands[0], NULL, NULL);
}

/* ---- Arithmetic ---- */

/* (out, beta). If it does not read `out`, that starts as 0, and so is beta. */
static omk_status scale(const struct piece *piece)
{
    const struct general_operand *out = &piece->operands[0];
    return out->words.reads == OMK_READS_NUMBER ? leave(piece)
                                                : multiply(piece, out, out, &piece->operands[1]);
}

/* (a0, x0, a1, x1, ..., out). Any x may be `out`, so the sum grows beside it. */
static omk_status axpby(const struct piece *piece)
{
    const int last = piece->call->count - 1;
    const struct general_operand *out = &piece->operands[last], zero = operand_of_value(0, type_of(out));
    if (last == 0)
        return compute(piece, OMK_DO_COPY, out, &zero, NULL, NULL);
    struct general_operand sum = nothing_to_add(type_of(out)), partial = *out;
    omk_array *scratch = last > 2 ? scratch_for(piece, type_of(out), &partial) : NULL;
    omk_status status = last > 2 && !scratch ? error_draft_status() : OMK_OK;
    for (int i = 0; i < last && status == OMK_OK; i += 2) {
        const struct general_operand *a = &piece->operands[i];
        const bool is_zero =
            a->words.number == 0 || a->words.number == nothing_to_add(type_of(a)).words.number;
        status = compute(piece, OMK_DO_MULTIPLY_ADD, i + 2 < last ? &partial : out, a,
                         is_zero ? &zero : a + 1, &sum);
        sum = partial;
    }
    omk_release(scratch);
    return status;
}

static int64_t difference(int64_t a, int64_t b, omk_type type)
{
    float singles[2];
    double doubles[2];
    if (type_table[type].kind != KIND_FLOAT)
        return (int64_t)((uint64_t)a - (uint64_t)b);
    memcpy(singles, (uint32_t[]){(uint32_t)a, (uint32_t)b}, sizeof singles);
    memcpy(doubles, (int64_t[]){a, b}, sizeof doubles);
    return value_of_real(type == OMK_F32 ? singles[0] - singles[1] : doubles[0] - doubles[1], type);
}

/* (i, first, second, [zero,] result) */
static omk_status arange(const struct piece *piece)
{
    const struct general_operand *first = &piece->operands[1], *next = &piece->operands[2],
                                 *out = &piece->operands[piece->call->count - 1];
    const omk_type type = type_of(out);
    const struct general_operand step =
        operand_of_value(difference(next->words.number, first->words.number, type), type);
    struct general_operand index = piece->operands[0];
    index.words.value_type = type;
    omk_status status = compute(piece, OMK_DO_MULTIPLY_ADD, out, &index, &step, first);
    if (status == OMK_OK)
        status = set_point(piece, *out, 0, first);
    return status == OMK_OK ? set_point(piece, *out, 1, next) : status;
}

/* (i, last, start, stop, step, zero, result) */
static omk_status linspace(const struct piece *piece)
{
    const struct general_operand *operands = piece->operands, *out = &operands[6];
    struct general_operand index = operands[0], points;
    index.words.value_type = OMK_F64;
    omk_array *scratch = scratch_for(piece, OMK_F64, &points);
    omk_status status = scratch
                            ? compute(piece, OMK_DO_MULTIPLY_ADD, &points, &index, &operands[4], &operands[2])
                            : error_draft_status();
    if (status == OMK_OK)
        status = set_point(piece, points, operands[1].words.number, &operands[3]);
    const int rounding = type_table[type_of(out)].kind == KIND_FLOAT ? OMK_DO_COPY : OMK_DO_FLOOR;
    if (status == OMK_OK)
        status = compute(piece, rounding, out, &points, NULL, NULL);
    omk_release(scratch);
    return status;
}

/* ---- Reductions ---- */

/* (x, result) */
static omk_status absolute(const struct piece *piece)
{
    return compute(piece, OMK_DO_ABS, &piece->operands[1], &piece->operands[0], NULL, NULL);
}

/* (x, y, result), or (x, result) for a square */
static omk_status product(const struct piece *piece)
{
    const struct general_operand *out = &piece->operands[piece->call->count - 1];
    return multiply(piece, out, &piece->operands[0], out - 1);
}

/* (x) */
static omk_status root(const struct piece *piece)
{
    return compute(piece, OMK_DO_SQRT, &piece->operands[0], &piece->operands[0], NULL, NULL);
}

/* (x, index, pair[2]), or (x, result) for an element that is alone */
static omk_status place(const struct piece *piece)
{
    const char *name = piece->call->kernel->function.data;
    const bool skips = strstr(name, "skip_nan"), is_alone = piece->call->count == 2;
    const struct general_operand *x = &piece->operands[0], *out = &piece->operands[piece->call->count - 1];
    const struct general_operand zero = operand_of_value(0, OMK_I64), none = operand_of_value(-1, OMK_I64),
                                 *index = is_alone ? &zero : &piece->operands[1];
    const struct general_operand second_out = component_of(*out, !is_alone),
                                 key_of_nan = operand_of_value(skips ? INT64_MAX : INT64_MIN, OMK_I64);
    const omk_status status = compute(piece, OMK_DO_IF_NAN, &second_out, x, index, skips ? &none : index);
    if (status != OMK_OK || is_alone)
        return status;
    return compute(piece, OMK_DO_ORDER, out, x, strstr(name, "argmax") ? &none : &zero, &key_of_nan);
}

/* A whole array's element at `scale` times an index or a number. */
static struct general_operand element_at(struct general_operand whole, const struct general_operand *index,
                                         int64_t scale)
{
    const bool is_number = index->words.reads == OMK_READS_NUMBER;
    whole.words.origin.at += scale * (is_number ? index->words.number : index->words.origin.at);
    for (int axis = 0; axis < OMK_AXES_OF_A_NEST; axis++)
        whole.words.points[axis].at = scale * index->words.points[axis].at;
    return whole;
}

/* (target, part, source_step, part_step, starts, sources, values, result[components], fold, is_compensated)
 */
static omk_status scatter(const struct piece *piece)
{
    const struct general_operand *given = piece->operands;
    const enum fold fold = (enum fold)given[8].words.number;
    const omk_type type = fold == FOLD_ANY || fold == FOLD_ALL ? OMK_BOOL : type_of(&given[7]);
    struct general_operand operands[OMK_FOLD_OPERANDS] = {
        [OMK_STEPS_FIRST] = element_at(given[4], &given[0], 1),
        [OMK_STEPS_END] = element_at(given[4], &given[0], 1),
        [OMK_STEPS_PICK] = given[5],
        [OMK_STEPS_X] = element_at(given[6], &given[1], given[3].words.number),
        [OMK_STEPS_TOTAL] = operand_written(given[7]),
        [OMK_FOLD_EXTRA] = operand_of_value(0, given[9].words.number ? type : OMK_BOOL)};
    operands[OMK_STEPS_TOTAL].words.value_type = type;
    operands[OMK_STEPS_END].words.origin.at++;
    operands[OMK_STEPS_PICK].words.components[0].at = 1;
    struct omk_operand *values = &operands[OMK_STEPS_X].words;
    values->value_type = type;
    values->components[0].at = given[2].words.number;

    struct nest nest = piece->nest;
    values->points[nest.rank].at = 1;
    operands[OMK_STEPS_TOTAL].words.points[nest.rank] = given[7].words.components[0];
    nest.extents[nest.rank++] = piece->call->parameters[7].components;
    return pass_run_builtin(
        piece->call->queue, GENERAL_FOLD,
        (struct pass){
            .nest = nest, .operation = fold - FOLD_SUM, .step_limit = INT64_MAX, .operands = operands});
}

/* A cumulative sum and a matrix product are not here: their callers turn to the built-ins when the launch
 * fails. */
static const struct {
    const char *name;
    stand_in_function *function;
} stand_ins[] = {
    {"all", convert},
    {"any", convert},
    {"arange", arange},
    {"argmax", place},
    {"argmax_skip_nan", place},
    {"argmin", place},
    {"argmin_skip_nan", place},
    {"axpby", axpby},
    {"convert", convert},
    {"copy", copy},
    {"dot", product},
    {"fold", copy},
    {"leave", leave},
    {"linspace", linspace},
    {"maximum", convert},
    {"minimum", convert},
    {"norm_1", absolute},
    {"norm_2", product},
    {"norm_max", absolute},
    {"product", convert},
    {"root", root},
    {"scale", scale},
    {"scatter", scatter},
    {"scatter_in_order", copy},
    {"second", second},
    {"sum", convert},
};

stand_in_function *stand_in_for(const omk_kernel *kernel)
{
    for (size_t i = 0; kernel_is_built_in(kernel) && i < COUNT_OF(stand_ins); i++)
        if (strcmp(stand_ins[i].name, kernel->function.data) == 0)
            return stand_ins[i].function;
    return kernel->matrix ? stand_in_for_matrix : NULL;
}

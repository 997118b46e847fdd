/* Combines on the general programs. The points are cut into pieces of bounded size. The kernel stores each
 * point's term, a piece's terms are folded into running totals, and those reach the array at the end. All
 * sums are compensated, and the shapes alone decide their order. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "launch/general/pass.h"
#include "launch/scatter.h"

enum { TERMS_OF_A_PIECE = 1 << 20, CHUNK = 64 };

struct combine {
    int index; /* of its argument */
    const struct binding *binding;
    bool is_pair;
    unsigned folded; /* a bit for each point axis */
    int64_t components, results;
    /* A piece's terms, with a row for each step along the folded axes. The rows of its chunks follow. */
    omk_array *terms;
    /* A total for each result, in the array's C order; then for each what it has lost, or its pair's second.
     */
    omk_array *totals;
};

struct combining {
    const struct piece *all;
    int count;
    struct combine combines[OMK_MAX_ARGUMENTS];

    struct nest box;                   /* the extents of a piece that is not cut short */
    int64_t start[OMK_AXES_OF_A_NEST]; /* of the present one */
    struct piece piece;
};

static int64_t identity_value(enum fold fold, omk_type type, enum math_mode math)
{
    if (fold == FOLD_MIN_SKIP_NAN || fold == FOLD_MAX_SKIP_NAN)
        return value_of_real(NAN, type);
    if (fold != FOLD_MIN && fold != FOLD_MAX && fold != FOLD_LEAST_PAIR)
        return value_of_real(fold_with_nan(fold) == FOLD_PRODUCT || fold == FOLD_ALL, type);
    if (type_table[type].kind != KIND_FLOAT)
        return fold == FOLD_MAX ? type_minimum(type) : (int64_t)type_maximum(type);
    const double greatest = math != MATH_FAST ? INFINITY : type == OMK_F32 ? FLT_MAX : DBL_MAX;
    return value_of_real(fold == FOLD_MAX ? -greatest : greatest, type);
}

static int64_t identity_of(const struct call *call, const struct combine *combine)
{
    return identity_value(combine->binding->fold, combine->binding->fold_type, call->kernel->math);
}

static int64_t extra_identity_of(const struct combine *combine) { return combine->is_pair ? INT64_MAX : 0; }

static struct general_operand operand_at(const omk_array *array, int64_t at)
{
    struct general_operand operand = operand_of_elements(array);
    operand.words.origin.at += at;
    return operand;
}

static omk_status run_fold(omk_queue *queue, const struct nest *nest, enum fold fold, int64_t steps,
                           const struct general_operand *operands)
{
    return pass_run_builtin(queue, GENERAL_FOLD,
                            (struct pass){.nest = *nest,
                                          .operation = fold - FOLD_SUM,
                                          .step_limit = steps,
                                          .steps = smaller(steps, CHUNK),
                                          .operands = operands});
}

/* ---- One piece ---- */

/* Those among a combine's terms that are still to be folded. */
struct rows {
    int64_t at, count, length;
    enum fold fold;
};

/* The terms' operand has its steps among the points already. */
static void take_rows(const struct combine *combine, const struct rows *rows,
                      struct general_operand *operands)
{
    operands[OMK_STEPS_X].words.origin.at = rows->at;
    operands[OMK_STEPS_X].words.components[0].at = rows->length;
    operands[OMK_STEPS_Y] = operands[OMK_STEPS_X];
    operands[OMK_STEPS_Y].words.origin.at += combine->is_pair;
}

/* Leaves a row for each chunk of rows. */
static omk_status fold_chunks(const struct call *call, const struct combine *combine, struct rows *rows)
{
    const int64_t width = 1 + combine->is_pair, end = rows->at + rows->count * rows->length;
    const struct nest nest = {2, {divide_up(rows->count, CHUNK), rows->length / width}};
    struct general_operand operands[OMK_FOLD_OPERANDS], chunks = operand_at(combine->terms, end);
    take_steps(operands, CHUNK, 0);
    operands[OMK_STEPS_X] = operand_of_elements(combine->terms);
    operands[OMK_STEPS_X].words.points[1].at = width;
    take_rows(combine, rows, operands);
    operand_lay_out(&chunks, &nest, ~0U, width);
    operands[OMK_STEPS_TOTAL] = operand_written(operand_starting_as(chunks, identity_of(call, combine)));
    chunks.words.origin.at++;
    chunks.words.writes = combine->is_pair ? OMK_WRITES_ALWAYS : OMK_WRITES_NEVER;
    operands[OMK_FOLD_EXTRA] = operand_starting_as(chunks, extra_identity_of(combine));

    const omk_status status = run_fold(call->queue, &nest, rows->fold, rows->count, operands);
    *rows = (struct rows){end, nest.extents[0], rows->length, fold_of_partials(rows->fold)};
    return status;
}

/* Its nest is the piece's axes that are not folded, and the components. */
static omk_status fold_into_totals(const struct combining *self, const struct combine *combine,
                                   const struct rows *rows)
{
    const struct call *call = self->all->call;
    const int64_t width = 1 + combine->is_pair;
    struct general_operand operands[OMK_FOLD_OPERANDS],
        totals = operand_written(operand_at(combine->totals, 0));
    struct general_operand among_all = {0};
    operand_lay_out(&among_all, &self->all->nest, ~combine->folded, combine->components / width);
    struct nest nest = {0};
    bool is_first = true;
    for (int axis = 0; axis < call->rank; axis++) {
        is_first &= !(combine->folded >> axis & 1) || self->start[axis] == 0;
        operand_move(&totals, among_all.words.points[axis], self->start[axis]);
        if (!(combine->folded >> axis & 1) && self->piece.nest.extents[axis] > 1) {
            totals.words.points[nest.rank] = among_all.words.points[axis];
            nest.extents[nest.rank++] = self->piece.nest.extents[axis];
        }
    }
    if (combine->components > width) {
        totals.words.points[nest.rank].at = 1;
        nest.extents[nest.rank++] = combine->components;
    }

    take_steps(operands, rows->count, -1);
    operands[OMK_STEPS_X] = operand_of_elements(combine->terms);
    operand_lay_out(&operands[OMK_STEPS_X], &nest, ~0U, width);
    take_rows(combine, rows, operands);
    operands[OMK_STEPS_TOTAL] = is_first ? operand_starting_as(totals, identity_of(call, combine)) : totals;
    totals.words.origin.at += combine->results;
    operands[OMK_FOLD_EXTRA] = is_first ? operand_starting_as(totals, extra_identity_of(combine)) : totals;
    return run_fold(call->queue, &nest, rows->fold, rows->count, operands);
}

/* Points the combine's operand at its terms. */
static struct rows lay_out_terms(struct piece *piece, const struct combine *combine)
{
    const struct call *call = piece->call;
    const omk_parameter *parameter = &call->parameters[combine->index].public;
    const enum fold fold = combine->binding->fold;
    struct general_operand *operand = &piece->operands[combine->index];
    /* A local that started as NaN would fail every comparison that the function makes with it. */
    *operand = operand_written(
        operand_starting_as(operand_of_elements(combine->terms),
                            identity_value(fold_with_nan(fold), parameter->type, call->kernel->math)));
    operand->words.value_type = parameter->type;
    const struct layout dense = layout_dense(parameter->rank, parameter->shape);
    for (int axis = 0; axis < parameter->rank; axis++)
        operand->words.components[axis].at = dense.strides[axis];
    const int64_t length = operand_lay_out(operand, &piece->nest, ~combine->folded, combine->components);
    return (struct rows){0, operand_lay_out(operand, &piece->nest, combine->folded, length) / length, length,
                         fold};
}

static omk_status run_piece(struct combining *self)
{
    const struct call *call = self->all->call;
    struct piece *piece = &self->piece;
    for (int i = 0; i < call->count; i++)
        piece->operands[i] = self->all->operands[i];
    for (int axis = 0; axis < call->rank; axis++) {
        piece->nest.extents[axis] = smaller(self->box.extents[axis], call->shape[axis] - self->start[axis]);
        for (int i = 0; i < call->count; i++)
            operand_move(&piece->operands[i], piece->operands[i].words.points[axis], self->start[axis]);
    }
    struct rows rows[OMK_MAX_ARGUMENTS];
    const int count = self->count;
    for (int c = 0; c < count; c++)
        rows[c] = lay_out_terms(piece, &self->combines[c]);

    omk_status status = piece_run(piece);
    for (int c = 0; c < count && status == OMK_OK; c++) {
        while (status == OMK_OK && rows[c].count > CHUNK)
            status = fold_chunks(call, &self->combines[c], &rows[c]);
        if (status == OMK_OK)
            status = fold_into_totals(self, &self->combines[c], &rows[c]);
    }
    return status;
}

/* False after the last. */
static bool go_to_next_piece(struct combining *self)
{
    for (int axis = self->box.rank - 1; axis >= 0; axis--) {
        self->start[axis] += self->box.extents[axis];
        if (self->start[axis] < self->all->nest.extents[axis])
            return true;
        self->start[axis] = 0;
    }
    return false;
}

/* ---- From the totals to the array ---- */

static omk_status scatter_totals(omk_queue *queue, const struct combine *combine)
{
    omk_array *target = combine->binding->given, model = *combine->totals;
    model.layout = layout_dense(target->layout.rank, target->layout.shape);
    omk_array *values = array_from_model(&model);
    const omk_status status =
        values ? scatter_fold_by_lists(queue, fold_of_partials(combine->binding->fold), target, values)
               : error_draft_status();
    omk_release(values);
    return status;
}

/* The array of a pair receives just its second number. */
static omk_status deliver(const struct call *call, const struct combine *combine)
{
    const struct binding *binding = combine->binding;
    const omk_array *target = binding->given;
    if (!combine->is_pair && target->map && array_overlaps_itself(target))
        return scatter_totals(call->queue, combine);
    struct nest nest = {target->layout.rank - combine->is_pair, {0}};
    for (int axis = 0; axis < nest.rank; axis++)
        nest.extents[axis] = target->layout.shape[axis];
    struct general_operand totals = operand_at(combine->totals, combine->is_pair ? combine->results : 0);
    operand_lay_out(&totals, &nest, ~0U, 1);
    const struct general_operand out =
        operand_written(operand_of_array(target, nest.rank, nest.rank, binding->fold_type));
    if (!(binding->access & OMK_READ))
        return pass_compute(call->queue, &nest, OMK_DO_COPY, &out, &totals, NULL, NULL);

    struct general_operand operands[OMK_FOLD_OPERANDS] = {[OMK_STEPS_X] = totals, [OMK_STEPS_TOTAL] = out};
    take_steps(operands, 1, -1);
    return run_fold(call->queue, &nest, fold_of_partials(binding->fold), 1, operands);
}

/* ---- The whole ---- */

static void find_combines(struct combining *self)
{
    const struct call *call = self->all->call;
    int64_t components = 0;
    for (int i = 0; i < call->count; i++) {
        const struct binding *binding = &call->bindings[i];
        if (!binding->fold)
            continue;
        const bool is_pair = binding->fold == FOLD_LEAST_PAIR;
        self->combines[self->count++] =
            (struct combine){.index = i,
                             .binding = binding,
                             .is_pair = is_pair,
                             .folded = broadcast_axes(call, binding),
                             .components = call->parameters[i].components,
                             .results = array_count(binding->given) / (1 + is_pair)};
        components += call->parameters[i].components;
    }
    int64_t points = TERMS_OF_A_PIECE / larger(components, 1);
    self->box.rank = self->piece.nest.rank = call->rank;
    for (int axis = call->rank - 1; axis >= 0; axis--) {
        self->box.extents[axis] = smaller(call->shape[axis], points);
        points /= self->box.extents[axis];
    }
}

/* Over CHUNK rows leave fewer than two for each CHUNK, so the chunks of all rounds fit in twice that. */
static omk_status give_arrays(const struct combining *self, struct combine *combine)
{
    const omk_queue *queue = self->all->call->queue;
    const int64_t terms = shape_count(self->box.rank, self->box.extents) * combine->components;
    combine->terms = scratch_of(queue, combine->binding->fold_type, terms + terms / (CHUNK / 4));
    combine->totals =
        combine->terms ? scratch_of(queue, combine->binding->fold_type, 2 * combine->results) : NULL;
    return combine->totals ? OMK_OK : error_draft_status();
}

omk_status piece_run_and_fold(const struct piece *all)
{
    struct combining *self = calloc(1, sizeof *self);
    if (!self)
        return out_of_memory();
    self->all = all;
    self->piece.call = all->call;
    self->piece.program = all->program;
    find_combines(self);
    omk_status status = OMK_OK;
    for (int c = 0; c < self->count && status == OMK_OK; c++)
        status = give_arrays(self, &self->combines[c]);
    for (bool has_more = true; has_more && status == OMK_OK; has_more = go_to_next_piece(self))
        status = run_piece(self);
    for (int c = 0; c < self->count; c++) {
        status = status == OMK_OK ? deliver(all->call, &self->combines[c]) : status;
        omk_release(self->combines[c].terms);
        omk_release(self->combines[c].totals);
    }
    free(self);
    return status;
}

/* Cumulative sums on the general built-ins, with the same chunks as builtin/scan.c and so the same bits. */
#include "base/error.h"
#include "base/object.h"
#include "launch/general/pass.h"

struct scan_task {
    struct task task;
    int axis;
    omk_type type;
    int64_t chunk;
};

/* Its steps go along that axis of the nest, which then counts chunks. */
static struct general_operand with_steps_along(struct general_operand operand, int axis)
{
    operand.words.components[0] = operand.words.points[axis];
    operand.words.points[axis] = (struct omk_place){0};
    return operand;
}

struct lines {
    omk_queue *queue;
    struct nest nest;
    int axis;
    int64_t length, chunk;
};

/* y = before + the running sum of x within each chunk */
static omk_status run_chunks(const struct lines *lines, const struct general_operand *x,
                             const struct general_operand *before, const struct general_operand *y)
{
    struct general_operand operands[OMK_SCAN_OPERANDS] = {
        [OMK_STEPS_X] = *x, [OMK_STEPS_Y] = operand_written(*y), [OMK_STEPS_TOTAL] = *before};
    take_steps(operands, lines->chunk, lines->axis);
    struct pass pass = {.nest = lines->nest,
                        .step_limit = lines->length,
                        .steps = smaller(lines->chunk, lines->length),
                        .operands = operands};
    pass.nest.extents[lines->axis] = divide_up(lines->length, lines->chunk);
    return pass_run_builtin(lines->queue, GENERAL_SCAN, pass);
}

/* Fills `totals` with the sum of the chunks before each. All of a chunk's steps store to the next one's
 * place, and the last stands. */
static omk_status sum_earlier_chunks(const struct lines *lines, const struct general_operand *x,
                                     const struct general_operand *zero, const struct general_operand *totals)
{
    const int64_t chunks = divide_up(lines->length, lines->chunk);
    struct lines all_but_last = *lines, of_totals = *lines;
    all_but_last.length = (chunks - 1) * lines->chunk;
    of_totals.length = of_totals.chunk = chunks;
    struct nest firsts = lines->nest;
    firsts.extents[lines->axis] = 1;
    struct general_operand next = operand_written(*totals);
    omk_status status = pass_compute(lines->queue, &firsts, OMK_DO_COPY, &next, zero, NULL, NULL);
    operand_move(&next, next.words.points[lines->axis], 1);
    if (status == OMK_OK)
        status = run_chunks(&all_but_last, x, zero, &next);
    const struct general_operand line = with_steps_along(*totals, lines->axis);
    return status == OMK_OK ? run_chunks(&of_totals, &line, zero, &line) : status;
}

static omk_status run(const struct task *task, omk_queue *queue, omk_array *const *arrays)
{
    const struct scan_task *self = (const struct scan_task *)task;
    const struct layout *layout = &arrays[0]->layout;
    const int rank = layout->rank, axis = self->axis;
    struct lines lines = {queue, {rank, {0}}, axis, layout->shape[axis], self->chunk};
    for (int at = 0; at < rank; at++)
        lines.nest.extents[at] = at == axis ? divide_up(lines.length, lines.chunk) : layout->shape[at];
    const struct general_operand x = with_steps_along(operand_of_array(arrays[0], rank, rank, self->type),
                                                      axis),
                                 y = with_steps_along(operand_of_array(arrays[1], rank, rank, self->type),
                                                      axis),
                                 zero = operand_of_real(-0.0, self->type);
    if (lines.length <= lines.chunk)
        return run_chunks(&lines, &x, &zero, &y);

    omk_array *scratch = scratch_of(queue, self->type, shape_count(rank, lines.nest.extents));
    if (!scratch)
        return error_draft_status();
    struct general_operand totals = operand_of_elements(scratch);
    operand_lay_out(&totals, &lines.nest, ~0U, 1);
    omk_status status = sum_earlier_chunks(&lines, &x, &zero, &totals);
    if (status == OMK_OK)
        status = run_chunks(&lines, &x, &totals, &y);
    omk_release(scratch);
    return status;
}

omk_status general_scan(omk_queue *queue, omk_array *in, int axis, omk_type type, int64_t chunk,
                        omk_array *out)
{
    omk_status status = general_load_built_ins(queue->device);
    struct scan_task *task = status == OMK_OK ? object_new(sizeof *task, NULL) : NULL;
    if (!task)
        return error_draft_status();
    *task = (struct scan_task){{.name = "cumulative_sum", .run = run}, axis, type, chunk};
    status = submit_task(queue, &task->task, 2, (struct use[]){{in, OMK_READ}, {out, OMK_WRITE}});
    omk_release(task);
    return status;
}

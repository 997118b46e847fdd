/* Writes a pass's words, and gives it to the back end. */
#include "launch/general/pass.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runtime/trace.h"

static bool can_join(const struct omk_operand *operands, int count, int outer, int inner, int64_t extent)
{
    for (int i = 0; i < count; i++) {
        const struct omk_place *a = &operands[i].points[outer], *b = &operands[i].points[inner];
        if (a->at != b->at * extent || a->position != b->position * extent || a->entry != b->entry * extent)
            return false;
    }
    return true;
}

/* Each axis costs every point a division, so as few as possible are left. */
static void write_nest(const struct pass *pass, struct omk_head *head, struct omk_operand *operands)
{
    int last = -1;
    for (int axis = 0; axis < pass->nest.rank; axis++) {
        const int64_t extent = pass->nest.extents[axis];
        if (extent == 1)
            continue;
        if (last < 0 || !can_join(operands, pass->count, last, axis, extent))
            head->extents[++last] = 1;
        head->extents[last] *= extent;
        for (int i = 0; i < pass->count; i++)
            operands[i].points[last] = operands[i].points[axis];
    }
    head->rank = last + 1;
    head->items = shape_count(pass->nest.rank, pass->nest.extents);
}

static void write_range(const struct pass *pass, struct omk_head *head)
{
    head->rank = pass->nest.rank;
    head->items = 1;
    for (int axis = 0; axis < pass->nest.rank; axis++) {
        head->extents[axis] = pass->nest.extents[axis];
        head->items *= divide_up(head->extents[axis], pass->group->shape[axis]);
    }
}

static size_t aligned(size_t size) { return (size_t)round_up((int64_t)size, GENERAL_STRUCT_ALIGNMENT); }

static size_t size_before_structs(const struct pass *pass)
{
    return aligned(sizeof(struct omk_head) + (size_t)pass->count * sizeof(struct omk_operand));
}

/* The words start as zeros. */
static void write_words(const struct pass *pass, struct omk_head *head)
{
    struct omk_operand *operands = (struct omk_operand *)(head + 1);
    size_t at = size_before_structs(pass);
    for (int i = 0; i < pass->count; i++) {
        const struct general_operand *operand = &pass->operands[i];
        operands[i] = operand->words;
        if (!operand->bytes)
            continue;
        operands[i].number = (int64_t)at;
        memcpy((char *)head + at, operand->bytes, operand->size);
        at += aligned(operand->size);
    }
    head->operation = pass->operation;
    head->step_limit = pass->step_limit;
    if (pass->group)
        write_range(pass, head);
    else
        write_nest(pass, head, operands);
}

struct submission {
    void *program;
    bool in_order;
    struct dispatch dispatch;
};

static omk_status submit(omk_queue *queue, const void *context)
{
    const struct submission *submission = context;
    const struct dispatch *dispatch = &submission->dispatch;
    const omk_backend *backend = queue->device->backend;
    if (!submission->in_order)
        return backend->launch(queue->state, submission->program, dispatch);
    backend->host->function_of(submission->program)(dispatch->buffers, dispatch->words, 0, dispatch->items);
    return OMK_OK;
}

omk_status pass_run(omk_queue *queue, void *program, const struct pass *pass)
{
    void *buffers[MAX_BUFFERS];
    size_t size = size_before_structs(pass);
    int64_t bytes_of_a_step = 0;
    for (size_t i = 0; i < (size_t)pass->count; i++) {
        const struct general_operand *operand = &pass->operands[i];
        buffers[2 * i] = operand->elements;
        buffers[2 * i + 1] = operand->map;
        size += aligned(operand->size);
        bytes_of_a_step += operand->elements ? type_table[operand->words.element_type].size : 0;
    }
    struct omk_head *head = aligned_alloc(GENERAL_STRUCT_ALIGNMENT, size);
    if (!head)
        return out_of_memory();
    write_words(pass, memset(head, 0, size));

    const bool has_threads = pass->group && has_threads_as_lanes(&queue->device->info.target);
    const struct submission submission = {program,
                                          pass->in_order,
                                          {.buffer_count = 2 * pass->count,
                                           .buffers = buffers,
                                           .word_count = size / sizeof(int64_t),
                                           .words = (const int64_t *)head,
                                           .words_are_in_memory = true,
                                           .items = head->items,
                                           .lanes = 1,
                                           .group = has_threads ? pass->group->size : 0,
                                           .bytes = head->items * larger(pass->steps, 1) * bytes_of_a_step}};
    work_given++;
    const omk_status status =
        trace_is_on ? trace_work(queue, pass->name, submission.dispatch.bytes, submit, &submission)
                    : submit(queue, &submission);
    free(head);
    return status;
}

omk_status pass_run_builtin(omk_queue *queue, enum general_builtin builtin, struct pass pass)
{
    void *program = NULL;
    pass.name = general_builtin_name(builtin);
    pass.count = general_builtin_operands(builtin);
    const omk_status status = general_builtin_program(queue->device, builtin, &program);
    return status == OMK_OK ? pass_run(queue, program, &pass) : status;
}

omk_status pass_compute(omk_queue *queue, const struct nest *nest, int operation,
                        const struct general_operand *out, const struct general_operand *x,
                        const struct general_operand *y, const struct general_operand *z)
{
    const struct general_operand unused = {0};
    const struct general_operand operands[OMK_COMPUTE_OPERANDS] = {*out, *x, y ? *y : unused,
                                                                   z ? *z : unused};
    return pass_run_builtin(queue, GENERAL_COMPUTE,
                            (struct pass){.nest = *nest, .operation = operation, .operands = operands});
}

void take_steps(struct general_operand *operands, int64_t count, int axis)
{
    operands[OMK_STEPS_FIRST] = operands[OMK_STEPS_PICK] = operand_of_index(OMK_I64);
    operands[OMK_STEPS_PICK].words.components[0].at = 1;
    if (axis >= 0)
        operands[OMK_STEPS_FIRST].words.points[axis].at = count;
    operands[OMK_STEPS_END] = operands[OMK_STEPS_FIRST];
    operands[OMK_STEPS_END].words.origin.at = count;
}

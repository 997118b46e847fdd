#include "launcher.h"

#include "failure.h"
#include "footprint.h"
#include "sources.h"

#include <stdlib.h>

bool backup_make(struct backup *backup, omk_array *array)
{
    *backup = (struct backup){omk_retain(array), omk_array_like(array, NULL)};
    return backup_restore(&(struct backup){.array = backup->copy, .copy = array});
}

bool backup_restore(const struct backup *backup)
{
    omk_queue *queue = omk_default_queue(omk_array_device(backup->array));
    return (omk_copy(queue, backup->array, backup->copy) == OMK_OK && omk_finish(queue) == OMK_OK) ||
           FAIL_IN_LIBRARY();
}

void backup_release(struct backup *backup)
{
    omk_release(backup->array);
    omk_release(backup->copy);
}

static omk_status launch_on_operands(struct launcher *launcher)
{
    return omk_launch(launcher->queue, launcher->kernel, launcher->count, launcher->args);
}

static bool run(void *state, int64_t repeats)
{
    struct launcher *launcher = state;
    for (int64_t i = 0; i < repeats; i++)
        if (launcher->call(launcher) != OMK_OK)
            return FAIL_IN_LIBRARY();
    return omk_finish(launcher->queue) == OMK_OK || FAIL_IN_LIBRARY();
}

static bool restore(void *state) { return backup_restore(&((struct launcher *)state)->state); }

static void release(void *state)
{
    struct launcher *launcher = state;
    for (size_t i = 0; i < OMK_MAX_ARGUMENTS; i++)
        omk_release(launcher->views[i]);
    for (size_t i = 0; i < MAX_OPERANDS; i++)
        omk_release(launcher->arrays[i]);
    backup_release(&launcher->state);
    omk_release(launcher->kernel);
    free(launcher);
}

omk_array *launcher_array(const struct workload *workload, int index, omk_queue *queue, enum layout layout)
{
    const struct problem *problem = workload->problem;
    const struct operand *operand = &problem->operands[index];
    int64_t shape[OMK_MAX_RANK];
    int rank = workload_point_shape(workload, index, shape);
    for (size_t axis = 0; axis < COUNT(operand->shape) && operand->shape[axis]; axis++)
        shape[rank++] = operand->shape[axis];

    omk_device *device = omk_queue_device(queue);
    const omk_type type = operand_type(problem, index);
    const omk_buffer buffer = {
        .data = workload->dense.array[index], .memory = OMK_HOST, .ownership = OMK_BORROW};
    if (layout == LAYOUT_WRAPPED)
        return omk_array_wrap(device, &buffer, type, rank, shape, NULL);

    omk_array *array =
        omk_array_new(device, type, rank, shape, layout == LAYOUT_TILED && rank > 0 ? "layout=tiled" : NULL);
    if (operand->kind == OPERAND_OUTPUT ||
        omk_write(queue, array, buffer.data, workload_size(workload, index)) == OMK_OK)
        return array;
    omk_release(array);
    return NULL;
}

static omk_array *shifted_interior(omk_array *cube, int64_t size, const int shift[3])
{
    omk_array *view = omk_retain(cube);
    for (int axis = 0; axis < 3; axis++) {
        omk_array *narrower = omk_slice(view, axis, 1 + shift[axis], size - 1 + shift[axis], 1);
        omk_release(view);
        view = narrower;
    }
    return view;
}

/* A view that could not be made is NULL, which fails the launch with the first cause. */
static void add_stencil_views(struct launcher *launcher, omk_array *cube, int64_t size, size_t count)
{
    static const int shifts[7][3] = {{0, 0, 0}, {-1, 0, 0}, {1, 0, 0}, {0, -1, 0},
                                     {0, 1, 0}, {0, 0, -1}, {0, 0, 1}};
    for (size_t i = 0; i < count; i++, launcher->count++) {
        launcher->views[launcher->count] = shifted_interior(cube, size, shifts[i]);
        launcher->args[launcher->count] = omk_arg_array(launcher->views[launcher->count]);
    }
}

static bool add_indexed_view(struct launcher *launcher, const struct workload *workload, int index)
{
    const int32_t *map = workload->dense.array[index];
    int64_t *indices = malloc((size_t)workload->points * sizeof *indices);
    if (!indices)
        return FAIL("out of memory");
    for (int64_t i = 0; i < workload->points; i++)
        indices[i] = map[i];
    launcher->arrays[index] = omk_indexed(launcher->arrays[0], workload->points, 1, indices);
    free(indices);
    launcher->args[launcher->count++] = omk_arg_array(launcher->arrays[index]);
    return launcher->arrays[index] || FAIL_IN_LIBRARY();
}

static bool add_operand(struct launcher *launcher, const struct workload *workload, int index,
                        enum layout layout)
{
    const struct operand *operand = &workload->problem->operands[index];
    if (operand->kind == OPERAND_MAP)
        return add_indexed_view(launcher, workload, index);
    if (operand->kind == OPERAND_STRUCT) {
        launcher->args[launcher->count++] = omk_bytes(operand->bytes, operand->size);
        return true;
    }
    if (operand->kind == OPERAND_NUMBER) {
        const bool real = workload->problem->type == OMK_F64;
        launcher->args[launcher->count++] =
            real ? omk_real(operand->number) : omk_integer((int64_t)operand->number);
        return true;
    }

    omk_array *array = launcher->arrays[index] = launcher_array(workload, index, launcher->queue, layout);
    if (!array)
        return FAIL_IN_LIBRARY();
    if (workload->problem->stencil)
        add_stencil_views(launcher, array, workload->dense.size, operand->kind == OPERAND_INPUT ? 7 : 1);
    else
        launcher->args[launcher->count++] = omk_arg_array(array);
    return operand->kind != OPERAND_STATE || backup_make(&launcher->state, array);
}

static bool load_kernel(struct launcher *launcher, const struct problem *problem)
{
    if (problem->expression) {
        launcher->kernel = omk_kernel_from_expression(problem->parameters, problem->expression, NULL);
        return launcher->kernel || FAIL_IN_LIBRARY();
    }
    if (!problem->file)
        return true;
    char *source = source_with_headers(problem->file, PASTE_QUOTED);
    if (!source)
        return false;
    launcher->kernel = omk_kernel_from_source(source, problem->function, NULL);
    free(source);
    return launcher->kernel || FAIL_IN_LIBRARY();
}

bool launcher_read_outputs(const struct workload *workload, omk_queue *queue, omk_array *const *arrays)
{
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (workload->expected[i] &&
            omk_read(queue, arrays[i], workload->dense.array[i], workload_size(workload, i)) != OMK_OK)
            return FAIL_IN_LIBRARY();
    return true;
}

static size_t size_of_all(const struct workload *workload, bool outputs)
{
    size_t size = 0;
    for (int i = 0; i < MAX_OPERANDS; i++)
        if ((workload->problem->operands[i].kind == OPERAND_OUTPUT) == outputs)
            size += workload_size(workload, i);
    return size;
}

/* The first call shows what the library allocates and keeps. The second shows the host's memory, without that
 * of a compiler. */
static bool run_and_weigh(const struct workload *workload, struct contender *contender)
{
    struct footprint *footprint = &contender->footprint;
    footprint->input = size_of_all(workload, false);
    footprint->result = workload->problem->makes_result ? size_of_all(workload, true) : 0;
    return footprint_allocated(contender, &footprint->allocated) &&
           footprint_resident(contender, &footprint->resident);
}

static bool prepare(const struct workload *workload, omk_device *device, enum layout layout, bool own_call,
                    struct contender *contender)
{
    const struct problem *problem = workload->problem;
    struct launcher *launcher = calloc(1, sizeof *launcher);
    if (!launcher)
        return FAIL("out of memory");
    *contender = (struct contender){.run = run, .release = release, .state = launcher};
    launcher->problem = problem;
    launcher->call = own_call ? problem->call : launch_on_operands;
    launcher->queue = omk_default_queue(device);
    if (!load_kernel(launcher, problem))
        return false;

    workload_clear_outputs(workload);
    for (int i = 0; i < MAX_OPERANDS && problem->operands[i].kind != OPERAND_NONE; i++)
        if (!add_operand(launcher, workload, i, layout))
            return false;
    contender->restore = launcher->state.array ? restore : NULL;
    return (own_call && problem->frugal ? run_and_weigh(workload, contender) : run(launcher, 1)) &&
           (layout == LAYOUT_WRAPPED || launcher_read_outputs(workload, launcher->queue, launcher->arrays)) &&
           workload_agrees(workload, "omnikern");
}

bool launcher_prepare(const struct workload *workload, omk_device *device, enum layout layout,
                      struct contender *contender)
{
    return prepare(workload, device, layout, workload->problem->call != NULL, contender);
}

bool launcher_prepare_launch(const struct workload *workload, omk_device *device, enum layout layout,
                             struct contender *contender)
{
    return prepare(workload, device, layout, false, contender);
}

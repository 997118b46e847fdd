/* Checks each argument against its parameter, and broadcasts the point axes. */
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "launch/foreign.h"
#include "launch/group.h"

void draft_argument_failure(const struct call *call, int index, const char *format, ...)
{
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    error_write_draft(OMK_INVALID, "argument %d (%s) %s", kernel_position(call->kernel, index),
                      call->parameters[index].public.name, text_string(&message));
    text_free(&message);
}

omk_status check_device(const omk_queue *queue, const omk_array *array)
{
    const omk_device *ours = queue->device, *theirs = array->storage->device;
    if (ours == theirs)
        return OMK_OK;
    return failure(
        OMK_INVALID,
        "belongs to another device (%s:%d) than the queue (%s:%d); each omk_open gives a device of its own",
        theirs->named->name, theirs->info.ordinal, ours->named->name, ours->info.ordinal);
}

static omk_status bind_struct(struct call *call, int index)
{
    const omk_arg *arg = &call->args[index];
    const size_t size = call->parameters[index].public.size;
    if (arg->kind != ARGUMENT_BYTES)
        return argument_failure(call, index, "is a struct, and needs omk_bytes, got %s",
                                argument_description(arg));
    if (arg->payload[1] != size)
        return argument_failure(call, index, "needs a struct of %zu bytes, got %" PRIu64, size,
                                arg->payload[1]);
    return argument_pointer(arg) ? OMK_OK : argument_failure(call, index, "needs %zu bytes, got NULL", size);
}

static omk_status bind_number(struct call *call, int index)
{
    const omk_arg now = argument_now(&call->args[index]), *arg = &now;
    const omk_type type = call->parameters[index].public.type;
    if (argument_convert(arg, type, &call->bindings[index].number))
        return OMK_OK;
    if (arg->kind == ARGUMENT_REAL)
        return argument_failure(call, index, "is %s, and needs an integer, got a real number",
                                omk_type_name(type));
    const bool is_negative = arg->kind == ARGUMENT_INTEGER && (int64_t)arg->payload[0] < 0;
    return argument_failure(call, index, "is %s, and %s%" PRIu64 " is out of its range", omk_type_name(type),
                            is_negative ? "-" : "", is_negative ? -arg->payload[0] : arg->payload[0]);
}

static omk_status bind_whole(struct call *call, int index)
{
    const omk_parameter *parameter = &call->parameters[index].public;
    const omk_array *array = call->bindings[index].array;
    const struct layout *layout = &array->layout;
    if (array->type != parameter->type)
        return argument_failure(call, index, "is passed whole, and needs %s, got %s",
                                omk_type_name(parameter->type), omk_type_name(array->type));
    if (array_count(array) > 0 && !array_is_dense(array))
        return argument_failure(
            call, index, "is passed whole, and needs a dense array; copy this one to layout=dense first");

    /* A bare pointer takes any shape, and an open first extent any leading axes. */
    const int open = parameter->rank == 0 || parameter->shape[0]<0, fixed = parameter->rank> 0
                         ? parameter->rank - open
                         : 0;
    bool fits = open ? layout->rank >= fixed : layout->rank == fixed;
    for (int axis = 1; fits && axis <= fixed; axis++)
        fits = layout->shape[layout->rank - axis] == parameter->shape[parameter->rank - axis];
    if (fits)
        return OMK_OK;
    return argument_failure(call, index, "needs shape (%s%s, got %s", open ? "..., " : "",
                            shape_text(fixed, parameter->shape + open).text + 1,
                            shape_text(layout->rank, layout->shape).text);
}

static omk_status bind_components(struct call *call, int index)
{
    const struct parameter *parameter = &call->parameters[index];
    const omk_parameter *public = &parameter->public;
    struct binding *binding = &call->bindings[index];
    const struct layout *layout = &binding->array->layout;
    binding->point_rank = layout->rank - public->rank;
    if (binding->point_rank < 0 ||
        (public->rank > 0 && memcmp(layout->shape + binding->point_rank, public->shape,
                                    (size_t) public->rank * sizeof *public->shape) != 0))
        return argument_failure(call, index, "needs shape (..., %s, got %s",
                                shape_text(public->rank, public->shape).text + 1,
                                shape_text(layout->rank, layout->shape).text);

    const char *declared = omk_type_name(public->type), *given = omk_type_name(binding->array->type);
    if (is_read(parameter) && !binding->fold && !type_converts(binding->array->type, public->type))
        return argument_failure(call, index, "is read as %s, and an array of %s does not convert to that",
                                declared, given);
    const enum fold asked = (enum fold)(call->args[index].flags >> ARGUMENT_FOLD_SHIFT);
    if (is_written(parameter) && asked != FOLD_ANY && asked != FOLD_ALL &&
        !type_converts(public->type, binding->array->type))
        return argument_failure(call, index, "is written as %s, which does not convert to an array of %s",
                                declared, given);
    return OMK_OK;
}

static omk_status argument_failure_as(const struct call *call, int index, omk_status status)
{
    draft_argument_failure(call, index, "%s", error_draft());
    return failure(status, "%s", error_draft());
}

static omk_status bind_array(struct call *call, int index)
{
    const omk_parameter *parameter = &call->parameters[index].public;
    struct binding *binding = &call->bindings[index];
    binding->array = binding->given = array_current(argument_pointer(&call->args[index]));
    binding->access = parameter->access;
    if (call->args[index].flags & ARGUMENT_COMBINES && bind_combine(call, index) != OMK_OK)
        return OMK_INVALID;
    if (check_device(call->queue, binding->given) != OMK_OK ||
        array_use_on(call->queue, binding->given, binding->access) != OMK_OK)
        return argument_failure_as(call, index, error_draft_status());
    return parameter->role == OMK_WHOLE_ARRAY ? bind_whole(call, index) : bind_components(call, index);
}

static omk_status bind_argument(struct call *call, int index)
{
    const omk_arg *arg = &call->args[index];
    const struct parameter *parameter = &call->parameters[index];
    const omk_role role = parameter->public.role;
    if (arg->kind == ARGUMENT_FAILURE && is_failure_flag(parameter))
        return OMK_OK;
    if (role == OMK_STRUCT)
        return bind_struct(call, index);
    if (parameter->public.type == OMK_F64 && !call->target->fp64)
        return argument_failure(call, index,
                                "is double, and %s has no fp64; declare it as float or omk_real_t",
                                call->queue->device->info.name);
    if (arg->flags & ARGUMENT_IS_CONSTANT && !argument_is_number(arg))
        return argument_failure(call, index, "cannot be a constant: omk_constant needs a number, got %s",
                                argument_description(arg));

    if (arg->kind == ARGUMENT_ARRAY)
        return bind_array(call, index);
    const bool takes_number = role == OMK_PER_POINT && !is_written(parameter) && parameter->components == 1;
    if (!takes_number || !(argument_is_number(arg) || arg->kind == ARGUMENT_INDEX))
        return argument_failure(call, index, "is %s, and needs %s, got %s", parameter->public.declaration,
                                takes_number ? "a number or an array" : "an array",
                                argument_description(arg));
    return arg->kind == ARGUMENT_INDEX ? OMK_OK : bind_number(call, index);
}

static omk_status take_range(struct call *call)
{
    const omk_status status = range_read(call->range, &call->rank, call->shape);
    for (int i = 0; i < call->count && status == OMK_OK; i++) {
        const struct binding *binding = &call->bindings[i];
        const int lacking = call->rank - binding->point_rank;
        bool fits = lacking >= 0;
        for (int own = 0; fits && own < binding->point_rank; own++) {
            const int64_t extent = binding->array->layout.shape[own];
            fits = extent == 1 || extent == call->shape[lacking + own];
        }
        if (!fits)
            return argument_failure(call, i, "has points %s, which do not broadcast to the range %s",
                                    shape_text(binding->point_rank, binding->array->layout.shape).text,
                                    shape_text(call->rank, call->shape).text);
    }
    return status;
}

static omk_status broadcast(struct call *call)
{
    for (int i = 0; i < call->count; i++)
        call->rank = (int)larger(call->rank, call->bindings[i].point_rank);
    int set_by[OMK_MAX_RANK] = {0};
    for (int axis = 0; axis < call->rank; axis++)
        call->shape[axis] = 1;
    for (int i = 0; i < call->count; i++) {
        const struct binding *binding = &call->bindings[i];
        for (int own = 0; own < binding->point_rank; own++) {
            const int axis = own + call->rank - binding->point_rank;
            const int64_t extent = binding->array->layout.shape[own];
            const struct binding *other = &call->bindings[set_by[axis]];
            if (extent != 1 && call->shape[axis] != 1 && extent != call->shape[axis])
                return argument_failure(
                    call, i, "has points %s, which do not broadcast with the points %s of argument %d (%s)",
                    shape_text(binding->point_rank, binding->array->layout.shape).text,
                    shape_text(other->point_rank, other->array->layout.shape).text,
                    kernel_position(call->kernel, set_by[axis]), call->parameters[set_by[axis]].public.name);
            if (extent != 1) {
                call->shape[axis] = extent;
                set_by[axis] = i;
            }
        }
    }
    return OMK_OK;
}

static omk_status find_points(struct call *call)
{
    omk_status status = call->range ? take_range(call) : broadcast(call);
    if (status == OMK_OK)
        status = shape_check(call->rank, call->shape, 1);
    call->points = status == OMK_OK ? shape_count(call->rank, call->shape) : 0;
    return status;
}

static omk_status check_output(const struct call *call, int index)
{
    const struct binding *binding = &call->bindings[index];
    const int64_t *shape = binding->array->layout.shape;
    for (int axis = 0; axis < call->rank; axis++) {
        const int own = axis - (call->rank - binding->point_rank);
        if ((own < 0 ? 1 : shape[own]) != call->shape[axis])
            return argument_failure(
                call, index,
                "is written, so it cannot be broadcast without omk_combine: it needs points %s, got %s",
                shape_text(call->rank, call->shape).text, shape_text(binding->point_rank, shape).text);
    }
    return OMK_OK;
}

int64_t count_points(const struct call *call, unsigned axes)
{
    int64_t points = 1;
    for (int axis = 0; axis < call->rank; axis++)
        points *= axes >> axis & 1 ? call->shape[axis] : 1;
    return points;
}

static omk_status bind_index(struct call *call, int index)
{
    const int64_t axis = (int64_t)call->args[index].payload[0];
    if (axis < -call->rank || axis >= call->rank)
        return argument_failure(
            call, index, "asks for the index along axis %" PRId64 ", but the points have shape %s%s", axis,
            shape_text(call->rank, call->shape).text, call->rank == 0 ? "; omk_range can give them one" : "");
    struct binding *binding = &call->bindings[index];
    const unsigned flat_axes = (unsigned)call->args[index].payload[1];
    binding->index_axes = flat_axes ? flat_axes : 1U << (axis < 0 ? axis + call->rank : axis);
    const omk_type type = call->parameters[index].public.type;
    const omk_arg last = omk_integer(larger(count_points(call, binding->index_axes) - 1, 0));
    if (!argument_convert(&last, type, &binding->number))
        return argument_failure(call, index, "is %s, and index %" PRIu64 " is out of its range",
                                omk_type_name(type), last.payload[0]);
    return OMK_OK;
}

static omk_status wrong_count(const struct call *call, size_t count)
{
    struct text names = {0};
    for (int i = 0; i < call->count; i++)
        text_add_item(&names, ", ", call->parameters[i].public.name);
    const omk_status status = failure(OMK_INVALID, "needs %d argument%s (%s), got %zu", call->count,
                                      call->count == 1 ? "" : "s", text_string(&names), count);
    text_free(&names);
    return status;
}

omk_status bind_arguments(struct call *call, size_t count)
{
    if (count == OMK_MAX_ARGUMENTS + 1 && call->count == OMK_MAX_ARGUMENTS && call->args &&
        call->args[0].kind == ARGUMENT_RANGE)
        return range_failure_of_count();
    if (count != (size_t)call->count || (count > 0 && !call->args))
        return wrong_count(call, call->args ? count : 0);
    omk_status status = OMK_OK;
    for (int i = 0; i < call->count && status == OMK_OK; i++)
        status = bind_argument(call, i);
    if (status == OMK_OK)
        status = find_points(call);
    if (status == OMK_OK && call->kernel->foreign)
        return foreign_check(call);
    if (status == OMK_OK && call_group(call)->rank > 0)
        return check_group_launch(call);
    for (int i = 0; i < call->count && status == OMK_OK; i++)
        if (call->args[i].kind == ARGUMENT_INDEX)
            status = bind_index(call, i);
        else if (call->parameters[i].public.role == OMK_PER_POINT && is_written(&call->parameters[i]) &&
                 !call->bindings[i].fold)
            status = check_output(call, i);
    return status;
}

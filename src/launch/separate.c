/* Makes a launch act as if all inputs were read before any output is written: an input that an output could
 * overwrite gets a temporary, unless each point writes just what it has read. */
#include "base/error.h"
#include "launch/launch.h"

static bool is_whole(const struct call *call, int index)
{
    return call->parameters[index].public.role == OMK_WHOLE_ARRAY;
}

/* The loop knows tiles on point axes only. */
static bool has_tiled_components(const struct call *call, int index)
{
    return !is_whole(call, index) &&
           call->bindings[index].array->layout.tiling.axis >= call->bindings[index].point_rank;
}

static bool is_in_place(const struct call *call, int input, int output)
{
    const struct binding *a = &call->bindings[input], *b = &call->bindings[output];
    return !is_whole(call, input) && !call->kernel->matrix && a->point_rank == b->point_rank &&
           arrays_coincide(a->array, b->array);
}

/* A pair's two numbers may have one place. */
static bool has_duplicates(const struct binding *binding)
{
    omk_array array = *binding->array;
    if (binding->fold == FOLD_LEAST_PAIR)
        array.layout.shape[array.layout.rank - 1] = array.entries.shape[array.layout.rank - 1] = 1;
    return array_overlaps_itself(&array);
}

static omk_status check_duplicates(struct call *call, int output)
{
    struct binding *binding = &call->bindings[output];
    if (!has_duplicates(binding))
        return OMK_OK;
    if (!binding->array->map)
        return argument_failure(call, output, "is written, but its strides make its elements overlap");
    if (!binding->fold || !(binding->access & OMK_READ))
        return argument_failure(
            call, output, "is written, but its map has duplicates; only omk_combine can write to those");
    binding->is_staged |= !call->loop.variant.keeps_order;
    return OMK_OK;
}

/* A combine that meets another, or an input, is held back until the loop is over. */
static omk_status check_against(struct call *call, int output)
{
    struct binding *own = &call->bindings[output];
    for (int i = 0; i < call->count; i++) {
        struct binding *other = &call->bindings[i];
        if (i == output || !other->array || !arrays_overlap(own->array, other->array))
            continue;
        const bool written = is_written(&call->parameters[i]);
        if (own->fold && (other->fold || !written || is_whole(call, i)))
            own->is_staged = true;
        else if (is_whole(call, output) || (written && is_whole(call, i)))
            call->loop.variant.aliased |= !other->fold;
        else if (written)
            return argument_failure(call, i, "and argument %d (%s) are both written, and they overlap",
                                    kernel_position(call->kernel, output),
                                    call->parameters[output].public.name);
        else if (is_in_place(call, i, output) && !other->is_staged)
            call->loop.variant.forms[i].owner = (uint8_t)output;
        else
            other->is_staged = true;
    }
    return OMK_OK;
}

static omk_status give_temporary(struct call *call, struct binding *binding)
{
    const struct layout dense = layout_dense(binding->array->layout.rank, binding->array->layout.shape);
    binding->temporary = array_allocate(call->queue->device, binding->array->type, &dense, OMK_DEVICE, false);
    if (!binding->temporary)
        return error_draft_status();
    binding->array = binding->temporary;
    return OMK_OK;
}

omk_status separate_operands(struct call *call)
{
    omk_status status = OMK_OK;
    for (int i = 0; i < call->count; i++) {
        call->loop.variant.forms[i].owner = (uint8_t)i;
        call->bindings[i].is_staged |= call->bindings[i].array && has_tiled_components(call, i);
    }
    for (int i = 0; i < call->count && status == OMK_OK; i++)
        if (call->bindings[i].array && is_written(&call->parameters[i]) &&
            (status = check_duplicates(call, i)) == OMK_OK)
            status = check_against(call, i);
    return status;
}

omk_status give_temporaries(struct call *call)
{
    omk_status status = OMK_OK;
    for (int i = 0; i < call->count && status == OMK_OK; i++) {
        struct binding *binding = &call->bindings[i];
        if (binding->is_staged && !binding->is_total)
            status = binding->fold ? give_partials(call, i) : give_temporary(call, binding);
    }
    return status;
}

/* A launch on the kernel's general variant, or for one of the library's kernels, on its stand-in. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "launch/general/pass.h"
#include "launch/group.h"

static struct general_operand operand_of_parameter(const struct call *call, const struct nest *nest,
                                                   int index, omk_type type)
{
    const struct parameter *parameter = &call->parameters[index];
    const struct binding *binding = &call->bindings[index];
    const omk_arg *arg = &call->args[index];
    if (arg->kind == ARGUMENT_FAILURE)
        return (struct general_operand){.words = {.element_type = OMK_U32, .origin.at = binding->flag.index},
                                        .elements = binding->flag.buffer};
    if (parameter->public.role == OMK_STRUCT)
        return (struct general_operand){.bytes = argument_pointer(arg), .size = parameter->public.size};
    if (parameter->public.role == OMK_WHOLE_ARRAY)
        return operand_of_elements(binding->array);
    if (argument_is_number(arg))
        return operand_of_value(value_of_bytes(&binding->number, type), type);
    if (arg->kind == ARGUMENT_INDEX) {
        struct general_operand operand = operand_of_index(type);
        operand_lay_out(&operand, nest, binding->index_axes, 1);
        return operand;
    }

    struct general_operand operand = operand_of_array(binding->array, binding->point_rank, call->rank, type);
    if (!is_read(parameter))
        return operand_written(operand_starting_as(operand, 0));
    /* A round trip through a narrower type would change a value that the function left alone. */
    if (is_written(parameter))
        operand.words.writes = array_element_size(binding->array) > type_table[type].size ? OMK_WRITES_CHANGES
                                                                                          : OMK_WRITES_ALWAYS;
    return operand;
}

omk_status piece_run(const struct piece *piece)
{
    const struct call *call = piece->call;
    if (!piece->program)
        return stand_in_for(call->kernel)(piece);
    const struct group *group = call_group(call);
    const struct pass pass = {.name = call->kernel->function.data,
                              .nest = piece->nest,
                              .steps = group->size,
                              .group = group->rank > 0 ? group : NULL,
                              .in_order = call->loop.variant.in_order,
                              .count = call->count,
                              .operands = piece->operands};
    return pass_run(call->queue, piece->program, &pass);
}

omk_status general_launch(const struct call *call)
{
    struct general_variant variant = {NULL, call->parameters};
    omk_status status =
        stand_in_for(call->kernel) ? OMK_OK : general_variant_of(call->queue->device, call->kernel, &variant);
    if (status != OMK_OK)
        return status;
    struct piece *all = malloc(sizeof *all);
    if (!all)
        return out_of_memory();
    all->call = call;
    all->program = variant.program;
    all->nest.rank = call->rank;
    memcpy(all->nest.extents, call->shape, sizeof call->shape);
    bool combines = false;
    for (int i = 0; i < call->count; i++) {
        all->operands[i] = operand_of_parameter(call, &all->nest, i, variant.parameters[i].public.type);
        combines |= call->bindings[i].fold != FOLD_NONE;
    }
    status = combines ? piece_run_and_fold(all) : piece_run(all);
    free(all);
    return status;
}

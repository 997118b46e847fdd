/* Values for inputs that were given none. Reals are near 1, so that roots, logarithms and quotients are
 * finite. The last of a vector is larger, so that a gas's state has more energy than its motion takes.
 * Integers are 1 to 3, so that they can divide, count and index. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "call.h"
#include "messages.h"

enum { MAX_SEEDED_MEMBERS = 256 };

static bool seed_array(const struct call *call, const struct argument *argument, unsigned short state[3])
{
    const omk_parameter *parameter = argument->parameter;
    omk_array *array = argument->array;
    const size_t length =
        parameter->role == OMK_PER_POINT && parameter->rank == 1 ? (size_t)parameter->shape[0] : 0;
    const omk_type type = omk_array_type(array);
    const bool is_real = type == OMK_F32 || type == OMK_F64;
    const size_t count = (size_t)omk_array_count(array);
    void *data = allocated(calloc(count + 1, is_real ? sizeof(double) : 1));
    for (size_t i = 0; i < count; i++) {
        const double share = erand48(state);
        if (is_real)
            ((double *)data)[i] = 0.5 + share + (length >= 3 && i % length == length - 1 ? 8 : 0);
        else
            ((uint8_t *)data)[i] = (uint8_t)(type == OMK_BOOL ? 2 * share : 1 + 3 * share);
    }
    omk_array *values = omk_array_wrap(call->device, &(omk_buffer){data, OMK_HOST, .ownership = OMK_BORROW},
                                       is_real            ? OMK_F64
                                       : type == OMK_BOOL ? OMK_BOOL
                                                          : OMK_U8,
                                       omk_array_rank(array), omk_array_shape(array), NULL);
    const omk_status status = omk_copy(call->queue, array, values);
    omk_release(values);
    free(data);
    return library_check(status == OMK_OK, NULL);
}

/* Only the parser knows a struct's members, so the initializer grows for as long as it is accepted. */
static void seed_struct(const struct call *call, int index)
{
    static const char *const values[] = {"1.25", "1", "0"};
    const struct argument *argument = &call->arguments[index];
    char initializer[MAX_SEEDED_MEMBERS * sizeof "1.25," + sizeof "{}"] = "{";
    char *end = initializer + 1;
    for (size_t members = 0, choice = 0; members < MAX_SEEDED_MEMBERS && choice < COUNT_OF(values);) {
        const int length = sprintf(end, "%s,}", values[choice++]);
        if (omk_kernel_parse_struct(call->kernel, call->device, index, initializer, argument->bytes,
                                    argument->parameter->size) == OMK_OK) {
            end += length - 1;
            members++;
            choice = 0;
        }
    }
}

/* The ranges fit in the stand-in for a whole array, and are no multiples of a likely group. */
bool call_assume_points(struct call *call, int64_t count)
{
    static const int64_t ranges[][3] = {{1003}, {31, 33}, {9, 10, 11}};
    const int group_rank = omk_kernel_group(call->kernel, NULL);
    if (group_rank > 0 ? call->rank > 0 : !call_lacks_points(call))
        return false;
    call->rank = group_rank > 0 ? group_rank : 1;
    memcpy(call->shape, group_rank > 0 ? ranges[group_rank - 1] : &count, (size_t)call->rank * sizeof count);
    return true;
}

bool call_seed_stand_ins(struct call *call)
{
    unsigned short state[3] = {1, 2, 3};
    for (int i = 0; i < call->count; i++) {
        const struct argument *argument = &call->arguments[i];
        if (!argument_lacks_value(argument))
            continue;
        if (argument->parameter->role == OMK_STRUCT)
            seed_struct(call, i);
        else if (argument->array && !seed_array(call, argument, state))
            return false;
    }
    return true;
}

#include "outputs.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "messages.h"

static omk_status read_output(omk_queue *queue, omk_array *array, void **data)
{
    const size_t size = (size_t)omk_array_count(array) * omk_type_size(omk_array_type(array));
    *data = allocated(malloc(size + 1));
    return omk_read(queue, array, *data, size);
}

omk_status outputs_compute(const struct call *call, omk_device *device, struct outputs *outputs)
{
    omk_queue *queue = omk_default_queue(device);
    omk_array *copies[OMK_MAX_ARGUMENTS] = {NULL};
    omk_arg args[OMK_MAX_ARGUMENTS];
    call_collect(call, args);
    omk_status status = OMK_OK;
    for (int i = 0; i < call->count && status == OMK_OK; i++) {
        omk_array *array = call->arguments[i].array;
        if (!array)
            continue;
        copies[i] = omk_array_new(device, omk_array_type(array), omk_array_rank(array),
                                  omk_array_shape(array), layout_for(call->arguments[i].parameter));
        args[i] = omk_arg_array(copies[i]);
        status = omk_copy(queue, copies[i], array);
    }
    if (status == OMK_OK)
        status = omk_launch(queue, call->kernel, call_add_range(call, args), args);
    if (status == OMK_OK)
        status = omk_finish(queue);
    for (int i = 0; i < call->count; i++) {
        if (status == OMK_OK && (call->arguments[i].parameter->access & OMK_WRITE))
            status = read_output(queue, copies[i], &outputs->data[i]);
        omk_release(copies[i]);
    }
    return status;
}

void outputs_free(struct outputs *outputs)
{
    for (int i = 0; i < OMK_MAX_ARGUMENTS; i++)
        free(outputs->data[i]);
}

/* A long double holds every 64-bit integer. */
static long double value_at(omk_type type, const void *data, int64_t index)
{
#define LOAD(type, c_type) \
    case type:             \
        return ((const c_type *)data)[index]
    switch (type) {
        LOAD(OMK_BOOL, bool);
        LOAD(OMK_I8, int8_t);
        LOAD(OMK_U8, uint8_t);
        LOAD(OMK_I16, int16_t);
        LOAD(OMK_U16, uint16_t);
        LOAD(OMK_I32, int32_t);
        LOAD(OMK_U32, uint32_t);
        LOAD(OMK_I64, int64_t);
        LOAD(OMK_U64, uint64_t);
        LOAD(OMK_F32, float);
        LOAD(OMK_F64, double);
    }
    return NAN;
}

static double share_of(long double actual, long double expected, long double scale)
{
    if (actual == expected || (isnan(actual) && isnan(expected)))
        return 0;
    return isfinite(actual) && isfinite(expected) && scale > 0 ? (double)(fabsl(actual - expected) / scale)
                                                               : INFINITY;
}

static char *describe(const struct argument *argument, int64_t position, const void *actual,
                      const void *expected)
{
    const omk_type type = argument->parameter->type;
    const int rank = omk_array_rank(argument->array), digits = type == OMK_F32   ? 9
                                                               : type == OMK_F64 ? 17
                                                                                 : 20;
    int64_t indices[OMK_MAX_RANK], rest = position;
    for (int axis = rank - 1; axis >= 0; axis--) {
        indices[axis] = rest % omk_array_shape(argument->array)[axis];
        rest /= omk_array_shape(argument->array)[axis];
    }
    return new_string("%s%s is %.*Lg, and %.*Lg on serial", argument->parameter->name,
                      rank > 0 ? shape_string("", rank, indices).text : "", digits,
                      value_at(type, actual, position), digits, value_at(type, expected, position));
}

static void compare(const struct argument *argument, const void *actual, const void *expected,
                    struct difference *largest)
{
    const omk_type type = argument->parameter->type;
    const int64_t count = omk_array_count(argument->array);
    long double scale = 0;
    for (int64_t i = 0; i < count && (type == OMK_F32 || type == OMK_F64); i++)
        if (isfinite(value_at(type, expected, i)))
            scale = fmaxl(scale, fabsl(value_at(type, expected, i)));
    int64_t worst = -1;
    for (int64_t i = 0; i < count; i++) {
        const double share = share_of(value_at(type, actual, i), value_at(type, expected, i), scale);
        if (share > largest->share) {
            largest->share = share;
            worst = i;
        }
    }
    if (worst < 0)
        return;
    free(largest->description);
    largest->description = describe(argument, worst, actual, expected);
}

struct difference outputs_largest_difference(const struct call *call, const struct outputs *actual,
                                             const struct outputs *expected)
{
    struct difference largest = {0};
    for (int i = 0; i < call->count; i++)
        if (expected->data[i])
            compare(&call->arguments[i], actual->data[i], expected->data[i], &largest);
    return largest;
}

int64_t outputs_count_not_finite(const struct call *call, const struct outputs *outputs, int index)
{
    const struct argument *argument = &call->arguments[index];
    const int64_t count = outputs->data[index] ? omk_array_count(argument->array) : 0;
    int64_t found = 0;
    for (int64_t i = 0; i < count; i++)
        found += !isfinite(value_at(argument->parameter->type, outputs->data[index], i));
    return found;
}

/* Launches that make their own outputs. */
#include "array/result.h"
#include "base/error.h"
#include "launch/instance.h"
#include "launch/launch.h"

static omk_status check_count(const struct signature *signature, size_t count, size_t result_count)
{
    const size_t needed = (size_t)signature->parameter_count;
    if (result_count <= needed && count == needed - result_count)
        return OMK_OK;
    struct text names = {0};
    for (size_t i = 0; i < needed; i++)
        text_add_item(&names, ", ", signature->parameters[i].public.name);
    const omk_status status =
        failure(OMK_INVALID, "needs %zu in all of arguments and results (%s), got %zu and %zu", needed,
                text_string(&names), count, result_count);
    text_free(&names);
    return status;
}

static omk_status check_is_result(const omk_parameter *parameter, size_t index)
{
    if (parameter->role == OMK_PER_POINT && parameter->access == OMK_WRITE)
        return OMK_OK;
    const char *cause =
        !(parameter->access & OMK_WRITE) ? "it is an input; put the outputs last"
        : parameter->role != OMK_PER_POINT
            ? "its shape does not follow from the points; give an array to omk_launch"
            : "it is read as well as written; mark it OMK_OUT, or give an array to omk_launch";
    return failure(OMK_INVALID, "cannot make argument %zu (%s): %s", index + 1, parameter->declaration,
                   cause);
}

static omk_status check_signature(const omk_queue *queue, omk_kernel *kernel, size_t count,
                                  size_t result_count)
{
    struct reading *reading;
    omk_status status = kernel_reading(kernel, queue->device->real, &reading);
    if (status == OMK_OK)
        status = check_count(reading->signature, count, result_count);
    for (size_t i = count; i < count + result_count && status == OMK_OK; i++)
        status = check_is_result(&reading->signature->parameters[i].public, i);
    return status;
}

/* An array that is combined into is no operand: a total that the host reads should not move the result. */
static size_t find_origins(const struct call *call, struct origin *origins)
{
    size_t count = 0;
    for (int i = 0; i < call->count; i++) {
        const struct binding *binding = &call->bindings[i];
        if (binding->given && !(call->args[i].flags & ARGUMENT_COMBINES))
            origins[count++] = origin_of(binding->given, binding->point_rank, call->rank, 0);
    }
    return count;
}

static omk_status make_result(const struct call *call, int index, omk_array **array)
{
    const omk_parameter *parameter = &call->parameters[index].public;
    struct result result = {
        .type = parameter->type, .rank = call->rank + parameter->rank, .point_rank = call->rank};
    if (result.rank > OMK_MAX_RANK)
        return argument_failure(call, index, "would have rank %d for points %s, and the limit is %d",
                                result.rank, shape_text(call->rank, call->shape).text, OMK_MAX_RANK);
    for (int axis = 0; axis < result.rank; axis++)
        result.shape[axis] = axis < call->rank ? call->shape[axis] : parameter->shape[axis - call->rank];
    struct origin origins[OMK_MAX_ARGUMENTS];
    *array = array_result(call->queue->device, &result, find_origins(call, origins), origins);
    return *array ? OMK_OK : error_draft_status();
}

/* What it has made stays in `results`, also on failure. */
static omk_status make_results(omk_queue *queue, omk_kernel *kernel, size_t count, const omk_arg *args,
                               size_t result_count, omk_array **results)
{
    const size_t given = count - (range_among(count, args) != NULL);
    omk_status status = check_signature(queue, kernel, given, result_count);
    if (status != OMK_OK)
        return status;
    struct call *call = call_bind_inputs(queue, kernel, count, args);
    if (!call)
        return error_draft_status();
    for (size_t i = 0; i < result_count && status == OMK_OK; i++)
        status = make_result(call, (int)(given + i), &results[i]);
    call_free(call);
    return status;
}

static omk_status make_results_of_instance(omk_queue *queue, omk_kernel *kernel, size_t count,
                                           const omk_arg *args, size_t result_count, omk_array **results)
{
    struct instance instance;
    const omk_status status = instantiate(queue, kernel, count, args, result_count, &instance);
    return status == OMK_OK
               ? make_results(queue, instance.kernel, instance.count, instance.args, result_count, results)
               : status;
}

static omk_status apply(omk_queue *queue, omk_kernel *kernel, size_t count, const omk_arg *args,
                        size_t result_count, omk_array **results)
{
    if (result_count == 0 || result_count > OMK_MAX_ARGUMENTS)
        return failure(OMK_INVALID, "needs from 1 to %d results, got %zu", OMK_MAX_ARGUMENTS, result_count);
    if (range_among(count, args) && count + result_count > OMK_MAX_ARGUMENTS)
        return range_failure_of_count();
    if (!results || (count > 0 && !args))
        return failure(OMK_INVALID, "needs a list of %s, got NULL", results ? "arguments" : "results");
    const omk_status status = (kernel_has_instances(kernel) ? make_results_of_instance : make_results)(
        queue, kernel, count, args, result_count, results);
    if (status != OMK_OK)
        return status;
    omk_arg all[OMK_MAX_ARGUMENTS];
    const omk_arg *range = range_among(count, args);
    const size_t given = count - (range != NULL);
    for (size_t i = 0; i < given + result_count; i++)
        all[i] = i < given ? args[i] : omk_arg_array(results[i - given]);
    if (range)
        all[given + result_count] = *range;
    return launch(queue, kernel, count + result_count, all);
}

static omk_status apply_as(const char *call, omk_queue *queue, omk_kernel *kernel, size_t count,
                           const omk_arg *args, size_t result_count, omk_array **results)
{
    const size_t places = results && result_count <= OMK_MAX_ARGUMENTS ? result_count : 0;
    for (size_t i = 0; i < places; i++)
        results[i] = NULL;
    if (has_null_handle(queue, kernel, count, args))
        return report_null(call);
    omk_arg room[OMK_MAX_ARGUMENTS];
    const omk_status status =
        apply(queue, kernel, count, range_put_last(count, args, room), result_count, results);
    for (size_t i = 0; i < places && status != OMK_OK; i++) {
        omk_release(results[i]);
        results[i] = NULL;
    }
    return report(kernel->function.data, status);
}

omk_status omk_apply_many(omk_queue *queue, omk_kernel *kernel, size_t count, const omk_arg *args,
                          size_t result_count, omk_array **results)
{
    return apply_as(__func__, queue, kernel, count, args, result_count, results);
}

omk_array *omk_apply(omk_queue *queue, omk_kernel *kernel, size_t count, const omk_arg *args)
{
    omk_array *result;
    apply_as(__func__, queue, kernel, count, args, 1, &result);
    return result;
}

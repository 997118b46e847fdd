/* The user's own functions as work on a queue. */
#include <stdlib.h>

#include "base/error.h"
#include "base/object.h"
#include "graph/graph.h"

struct callback {
    struct task task;
    omk_callback *function;
    void *user;
};

static omk_status run_callback(const struct task *task, omk_queue *queue, omk_array *const *arrays)
{
    (void)queue, (void)arrays;
    const struct callback *callback = (const struct callback *)task;
    const uint64_t errors = error_count();
    const omk_status status = callback->function(callback->user);
    if (status == OMK_OK)
        return status;
    return error_count() != errors ? failure(status, "a callback failed: %s", omk_last_error())
                                   : failure(status, "a callback failed with status %d", (int)status);
}

static omk_status list_uses(size_t count, const omk_arg *arrays, struct use *uses)
{
    for (size_t i = 0; i < count; i++) {
        if (arrays[i].kind != ARGUMENT_ARRAY || arrays[i].flags != 0)
            return failure(OMK_INVALID, "lists the arrays that the callback uses, and item %zu is no array",
                           i + 1);
        omk_array *array = argument_pointer(&arrays[i]);
        uses[i] = (struct use){array, callback_access(array_current(array))};
    }
    return OMK_OK;
}

static omk_status call(omk_queue *queue, omk_callback *function, void *user, size_t count,
                       const omk_arg *arrays)
{
    if (!function || (count > 0 && !arrays))
        return failure(OMK_INVALID, "needs %s, got NULL", function ? "a list of arrays" : "a function");
    struct callback *callback = object_new(sizeof *callback, NULL);
    struct use *uses = calloc(count + 1, sizeof *uses);
    omk_status status = callback && uses ? list_uses(count, arrays, uses) : out_of_memory();
    if (status == OMK_OK) {
        *callback = (struct callback){{"callback", run_callback, true}, function, user};
        status = submit_task(queue, &callback->task, count, uses);
    }
    omk_release(callback);
    free(uses);
    return status;
}

omk_status omk_call(omk_queue *queue, omk_callback *callback, void *user, size_t count, const omk_arg *arrays)
{
    bool has_null = !queue;
    for (size_t i = 0; arrays && i < count; i++)
        has_null |= arrays[i].kind == ARGUMENT_ARRAY && !argument_pointer(&arrays[i]);
    return has_null ? report_null(__func__) : report(__func__, call(queue, callback, user, count, arrays));
}

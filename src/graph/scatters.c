/* A combine into a view with duplicates stores its values, and then folds them. A graph records the two steps
 * apart, with a temporary between them, so that each can be merged or tiled with its neighbours. */
#include <string.h>

#include "base/error.h"
#include "graph/graph.h"
#include "launch/scatter.h"

/* It has a value for each of the view's elements, of their own type. */
static bool is_plain_scatter(const struct call *call, int index)
{
    const struct binding *binding = &call->bindings[index];
    const omk_array *given = argument_pointer(&call->args[index]);
    return !given->selection && given->map && !(call->args[index].flags & ARGUMENT_IN_ORDER) &&
           binding->fold_type == given->type && binding->fold != FOLD_LEAST_PAIR &&
           array_count(given) == call->points * call->parameters[index].components &&
           array_overlaps_itself(given);
}

static bool has_tiled_rows(const struct call *call)
{
    for (int i = 0; i < call->count; i++) {
        const struct binding *binding = &call->bindings[i];
        if (binding->given && binding->point_rank == call->rank && binding->given->layout.tiling.axis == 0)
            return true;
    }
    return false;
}

/* Combines may overlap, and then their order matters. So all are taken apart, or none. */
struct scatters find_scatters(const struct call *call)
{
    struct scatters found = {.has_tiled_rows = has_tiled_rows(call)};
    for (int i = 0; i < call->count; i++) {
        if (!call->bindings[i].fold)
            continue;
        if (!is_plain_scatter(call, i))
            return (struct scatters){0};
        found.folds[found.count++] = call->bindings[i].fold;
    }
    return found;
}

static omk_array *make_values(const omk_array *target, bool prefers_tiles)
{
    omk_device *device = target->storage->device;
    const bool is_tiled = prefers_tiles && scatter_takes_any_layout(target, target->type);
    return array_new(device, target->type, target->layout.rank, target->layout.shape,
                     is_tiled ? "layout=tiled,temporary" : "temporary");
}

omk_status record_scatters(omk_queue *queue, omk_kernel *kernel, size_t count, const omk_arg *args,
                           const struct scatters *scatters)
{
    omk_arg stores[OMK_MAX_ARGUMENTS];
    omk_array *targets[OMK_MAX_ARGUMENTS], *values[OMK_MAX_ARGUMENTS];
    omk_status status = OMK_OK;
    int made = 0;
    memcpy(stores, args, count * sizeof *args);
    for (size_t i = 0; i < count && status == OMK_OK; i++) {
        if (!(args[i].flags & ARGUMENT_COMBINES))
            continue;
        targets[made] = argument_pointer(&args[i]);
        values[made] = make_values(targets[made], scatters->has_tiled_rows);
        status = values[made] ? OMK_OK : error_draft_status();
        stores[i] = argument_fold(scatters->folds[made], values[made], true);
        made++;
    }
    if (status == OMK_OK)
        status = launch(queue, kernel, count, stores);
    for (int i = 0; i < made; i++) {
        if (status == OMK_OK)
            status = scatter_fold(queue, fold_of_partials(scatters->folds[i]), targets[i], values[i]);
        omk_release(values[i]);
    }
    return status;
}

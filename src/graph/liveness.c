/* Which values are needed, and when. The history lists the touches of each storage in order. A question looks
 * only so far along it, which keeps planning linear, and beyond that takes the safe answer. */
#include <stdlib.h>

#include "base/error.h"
#include "graph/schedule.h"

enum { HORIZON = 96, MAX_PARTS = 16 };

struct moment {
    const struct storage *storage;
    int job;
    struct touch *touch;
};

/* A job reads before it writes. */
static int compare_moments(const void *first, const void *second)
{
    const struct moment *a = first, *b = second;
    if (a->storage != b->storage)
        return (uintptr_t)a->storage < (uintptr_t)b->storage ? -1 : 1;
    return a->job != b->job ? a->job - b->job
                            : (a->touch->access == OMK_WRITE) - (b->touch->access == OMK_WRITE);
}

omk_status write_history(struct planner *planner)
{
    const struct schedule *schedule = planner->schedule;
    size_t room = 1;
    for (int j = 0; j < schedule->jobs.count; j++)
        room += (size_t)schedule->jobs.items[j].touches.count;
    free(planner->history);
    planner->history_length = 0;
    if (!(planner->history = malloc(room * sizeof *planner->history)))
        return out_of_memory();
    for (int j = 0; j < schedule->jobs.count; j++)
        for (int i = 0; i < schedule->jobs.items[j].touches.count; i++) {
            struct touch *touch = &schedule->jobs.items[j].touches.items[i];
            if (touch->array)
                planner->history[planner->history_length++] =
                    (struct moment){touch->array->storage, j, touch};
        }
    qsort(planner->history, (size_t)planner->history_length, sizeof *planner->history, compare_moments);
    const struct storage *discarded = NULL;
    for (int at = planner->history_length - 1; at >= 0; at--) {
        const struct moment *moment = &planner->history[at];
        if (schedule->jobs.items[moment->job].kind == NODE_DISCARD)
            discarded = moment->storage;
        moment->touch->place = at;
        moment->touch->is_short_lived = moment->storage->is_temporary || moment->storage == discarded;
    }
    return OMK_OK;
}

/* Views that together may hold all of one array. */
struct cover {
    const omk_array *whole, *parts[MAX_PARTS];
    int count;
    int64_t elements;
};

/* An argmin's view repeats each element along an axis that does not move. */
static int64_t count_elements(const omk_array *view)
{
    const struct layout *layout = &view->layout;
    int64_t count = 1;
    for (int axis = 0; axis < layout->rank; axis++) {
        const bool moves = layout->strides[axis] != 0 || axis == layout->tiling.axis ||
                           (view->map && view->entries.strides[axis] != 0);
        count *= moves ? layout->shape[axis] : smaller(layout->shape[axis], 1);
    }
    return count;
}

/* True once all of the whole is covered. */
static bool add_to_cover(struct cover *cover, const omk_array *view)
{
    if (array_contains(view, cover->whole))
        return true;
    if (cover->count == MAX_PARTS || !array_contains(cover->whole, view) || array_overlaps_itself(view))
        return false;
    for (int i = 0; i < cover->count; i++)
        if (arrays_overlap(cover->parts[i], view))
            return false;
    cover->parts[cover->count++] = view;
    cover->elements += count_elements(view);
    return cover->elements == count_elements(cover->whole);
}

static bool is_within_a_part(const struct cover *cover, const omk_array *view)
{
    for (int i = 0; i < cover->count; i++)
        if (array_contains(cover->parts[i], view))
            return true;
    return false;
}

static const struct moment *moment_at(const struct planner *planner, const struct touch *touch, int at)
{
    const bool is_there =
        at >= 0 && at < planner->history_length && planner->history[at].storage == touch->array->storage;
    return is_there ? &planner->history[at] : NULL;
}

/* Memory whose address is known elsewhere may be read under another name. */
bool is_needed_after(const struct planner *planner, const struct touch *touch, int job)
{
    const struct storage *storage = touch->array->storage;
    struct cover cover = {.whole = touch->array};
    if (storage->is_known)
        return true;
    for (int at = touch->place + 1; at < touch->place + HORIZON; at++) {
        const struct moment *moment = moment_at(planner, touch, at);
        if (!moment)
            return !storage->is_temporary;
        const omk_array *view = moment->touch->array;
        if (moment->job <= job || planner->schedule->jobs.items[moment->job].is_dead ||
            !arrays_overlap(touch->array, view))
            continue;
        if (moment->touch->access & OMK_READ && !is_within_a_part(&cover, view))
            return true;
        if (moment->touch->access == OMK_WRITE && add_to_cover(&cover, view))
            return false;
    }
    return true;
}

bool is_produced_since(const struct planner *planner, const struct touch *touch, int first)
{
    struct cover cover = {.whole = touch->array};
    const int own = planner->history[touch->place].job;
    for (int at = touch->place - 1; at > touch->place - HORIZON; at--) {
        const struct moment *moment = moment_at(planner, touch, at);
        if (!moment || moment->job < first)
            break;
        if (moment->job < own && moment->touch->access == OMK_WRITE &&
            add_to_cover(&cover, moment->touch->array))
            return true;
    }
    return false;
}

/* A kernel that writes no array is there for some other effect, such as printing. One that can fail must say
 * whether it did. */
static bool is_useless(const struct planner *planner, int index)
{
    const struct job *job = &planner->schedule->jobs.items[index];
    if (job->kind != NODE_LAUNCH || job->is_opaque || job->can_fail)
        return false;
    bool writes = false;
    for (int i = 0; i < job->touches.count; i++) {
        const struct touch *touch = &job->touches.items[i];
        if (touch->array && touch->access & OMK_WRITE && is_needed_after(planner, touch, index))
            return false;
        writes |= touch->array && touch->access & OMK_WRITE;
    }
    return writes;
}

omk_status drop_dead_jobs(struct planner *planner)
{
    struct schedule *schedule = planner->schedule;
    omk_status status = write_history(planner);
    for (int j = schedule->jobs.count - 1; j >= 0 && status == OMK_OK; j--)
        schedule->jobs.items[j].is_dead = is_useless(planner, j);
    int kept = 0;
    for (int j = 0; j < schedule->jobs.count; j++) {
        struct job *job = &schedule->jobs.items[j];
        int *dropped = job->is_dead && status == OMK_OK ? list_add(&schedule->dropped) : NULL;
        status = job->is_dead && !dropped ? OMK_NO_MEMORY : status;
        if (dropped) {
            *dropped = job->nodes.items[0];
            job_free(job);
        } else {
            schedule->jobs.items[kept++] = *job;
        }
    }
    schedule->jobs.count = kept;
    return status;
}

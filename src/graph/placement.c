/* Where the arrays of a batch with tiles lie: in each thread's scratch space, or in memory that is
 * prefetched. */
#include <stdlib.h>

#include "base/error.h"
#include "graph/replay.h"

enum { LINE = 64, PAGE = 4096 };

struct tile_request request_for_tiles(const struct unit *unit, const struct job *job)
{
    struct tile_request request = {.streams = unit->streams};
    for (int i = 0; i < job->touches.count; i++) {
        const struct touch *touch = &job->touches.items[i];
        request.cached |= (uint64_t)!touch->is_streamed << i;
        request.fetched |= (uint64_t)(touch->is_fetched || touch->is_scratch) << i;
    }
    return request;
}

/* In bytes, from the start of a line of the storage. */
struct extent {
    const struct storage *storage;
    int64_t low, high, advance;
};

static struct extent extent_of(const omk_graph *graph, const struct unit *unit, const struct job *job,
                               const struct touch *touch)
{
    const omk_array *array = touch_array(graph, touch);
    const int64_t size = array_element_size(array);
    struct span span = {0};
    int64_t advance = 0;
    tile_span(job, touch, array, unit->rows, &span, &advance);
    return (struct extent){array->storage, span.low * size / LINE * LINE,
                           round_up((span.high + 1) * size, LINE), advance * size};
}

/* ---- Scratch ---- */

typedef LIST_OF(struct extent) extents;

/* One for each storage, in the order of their first use. */
static omk_status list_scratch(const struct replay *replay, const struct unit *unit, extents *slots)
{
    for (int j = unit->first; j < unit->first + unit->count; j++) {
        const struct job *job = &replay->schedule->jobs.items[j];
        for (int i = 0; i < job->touches.count; i++) {
            if (!job->touches.items[i].is_scratch)
                continue;
            const struct extent own = extent_of(replay->graph, unit, job, &job->touches.items[i]);
            int at = 0;
            while (at < slots->count && slots->items[at].storage != own.storage)
                at++;
            struct extent *slot = at < slots->count ? &slots->items[at] : list_add(slots);
            if (!slot)
                return OMK_NO_MEMORY;
            *slot = !slot->storage ? own
                                   : (struct extent){own.storage, smaller(slot->low, own.low),
                                                     larger(slot->high, own.high), own.advance};
        }
    }
    return OMK_OK;
}

static omk_status make_room(omk_graph *graph, int64_t bytes)
{
    const size_t size = (size_t)round_up(bytes, PAGE);
    if (size <= graph->scratch_size)
        return OMK_OK;
    unsigned char *scratch = aligned_alloc(PAGE, size * (size_t)graph->device->info.threads);
    if (!scratch)
        return out_of_memory();
    free(graph->scratch);
    graph->scratch = scratch;
    graph->scratch_size = size;
    return OMK_OK;
}

/* Slots are an odd number of lines long, which keeps them out of each other's cache sets. */
static omk_status add_shift(omk_graph *graph, const extents *slots, const struct storage *storage, int buffer,
                            struct action *action)
{
    int64_t start = 0;
    for (const struct extent *slot = slots->items; slot < slots->items + slots->count; slot++) {
        const int64_t end = start + ((slot->high - slot->low) | LINE);
        if (slot->storage == storage) {
            struct shift *shift = list_add(&action->shifts);
            if (shift)
                *shift = (struct shift){buffer, start - slot->low, slot->advance};
            return shift ? make_room(graph, end) : OMK_NO_MEMORY;
        }
        start = end;
    }
    return OMK_OK;
}

omk_status place_in_scratch(const struct replay *replay, const struct unit *unit, const struct call *call,
                            struct action *action)
{
    extents slots = {0};
    omk_status status = list_scratch(replay, unit, &slots);
    for (int i = 0, buffer = 0; i < call->count && slots.count > 0 && status == OMK_OK; i++)
        if (has_buffer(&call->loop.variant.forms[i], i))
            status = add_shift(replay->graph, &slots, call->bindings[i].array->storage, buffer++, action);
    for (int i = 0; i < call->count; i++)
        if (action->job->touches.items[i].is_scratch && has_buffer(&call->loop.variant.forms[i], i))
            action->scratch_bytes =
                smaller(action->scratch_bytes + (int64_t)array_size(call->bindings[i].array), call->bytes);
    free(slots.items);
    return status;
}

/* ---- Prefetching ---- */

static omk_status add_stretch(struct batch *batch, const struct extent *extent)
{
    const char *start = (const char *)extent->storage->allocation.address + extent->low;
    const char *end = start + (extent->high - extent->low);
    for (struct stretch *known = batch->stretches.items;
         known < batch->stretches.items + batch->stretches.count; known++) {
        const char *known_end = known->start + known->lines * LINE;
        if (known->advance == extent->advance && (uintptr_t)start <= (uintptr_t)known_end &&
            (uintptr_t)known->start <= (uintptr_t)end) {
            known->start = (uintptr_t)start < (uintptr_t)known->start ? start : known->start;
            known->lines =
                (int64_t)(((uintptr_t)end > (uintptr_t)known_end ? (uintptr_t)end : (uintptr_t)known_end) -
                          (uintptr_t)known->start) /
                LINE;
            return OMK_OK;
        }
    }
    struct stretch *stretch = list_add(&batch->stretches);
    if (stretch)
        *stretch = (struct stretch){start, (extent->high - extent->low) / LINE, extent->advance};
    return stretch ? OMK_OK : OMK_NO_MEMORY;
}

/* Each action asks for its share of the next tile as it works, so that the memory is never idle. The bytes
 * that it touches stand for the time that it takes. */
omk_status plan_fetching(struct replay *replay, struct batch *batch)
{
    struct action *actions = &replay->actions.items[batch->first];
    omk_status status = OMK_OK;
    int64_t lines = 0, bytes = 1;
    for (int a = 0; a < batch->count; a++) {
        const struct job *job = actions[a].job;
        bytes += actions[a].dispatch->bytes;
        for (int i = 0; i < job->touches.count && status == OMK_OK; i++)
            if (job->touches.items[i].is_fetched)
                status = add_stretch(batch, (struct extent[]){extent_of(replay->graph, batch->unit, job,
                                                                        &job->touches.items[i])});
    }
    for (int s = 0; s < batch->stretches.count; s++)
        lines += batch->stretches.items[s].lines;
    for (int a = 0; a < batch->count && lines > 0; a++)
        actions[a].fetched_lines =
            1 + (int64_t)((double)lines * (double)actions[a].dispatch->bytes / (double)bytes);
    return status;
}

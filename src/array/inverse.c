#include "array/inverse.h"

#include <stdlib.h>
#include <string.h>

#include "array/footprint.h"
#include "base/log.h"
#include "base/object.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

/* Each source, and the offset of its target. */
struct links {
    int64_t *offsets, *sources;
};

static bool links_open(struct links *links, int64_t count)
{
    *links = (struct links){integers_new(count), integers_new(count + 1)};
    return links->offsets && links->sources;
}

static void links_close(struct links *links)
{
    free(links->offsets);
    free(links->sources);
}

/* Here both layouts have the sources' shape. */
static struct footprint sources_of(const omk_array *view, unsigned kept)
{
    struct footprint sources = {view->map->facts, view->entries, view->layout, .size = 1};
    sources.pattern.offset = 0;
    for (int axis = 0; axis < view->layout.rank; axis++) {
        if (!(kept >> axis & 1))
            continue;
        sources.entries.shape[axis] = sources.pattern.shape[axis] = 1;
        if (axis == sources.pattern.tiling.axis)
            sources.pattern.tiling = (struct tiling){.axis = -1};
    }
    return sources;
}

static void list_links(const struct footprint *sources, int64_t lowest, struct links *links, int64_t count)
{
    footprint_list(sources, 0, count, links->offsets);
    layout_list(&sources->pattern, 0, count, links->sources);
    for (int64_t i = 0; i < count; i++) {
        links->offsets[i] += links->sources[i] - lowest;
        links->sources[i] = i;
    }
}

/* A radix sort by offset, which leaves equal ones in their order. */
static void sort_links(struct links *links, struct links *spare, int64_t count, int64_t highest)
{
    for (int shift = 0; shift < 64 && highest >> shift != 0; shift += DIGIT_BITS) {
        const struct links from = *links, to = *spare;
        int64_t places[DIGITS + 1] = {0};
        for (int64_t i = 0; i < count; i++)
            places[(from.offsets[i] >> shift) % DIGITS + 1]++;
        for (int digit = 1; digit < DIGITS; digit++)
            places[digit] += places[digit - 1];
        for (int64_t i = 0; i < count; i++) {
            const int64_t place = places[(from.offsets[i] >> shift) % DIGITS]++;
            to.offsets[place] = from.offsets[i];
            to.sources[place] = from.sources[i];
        }
        *links = to;
        *spare = from;
    }
}

/* Moves the distinct offsets to the front, notes where the list of each starts, and gives their count. */
static int64_t find_lists(int64_t *offsets, int64_t count, int64_t *starts, int64_t *longest)
{
    int64_t lists = 0;
    for (int64_t i = 0; i < count; i++) {
        if (i == 0 || offsets[i] != offsets[lists - 1]) {
            offsets[lists] = offsets[i];
            starts[lists++] = i;
        }
        *longest = larger(*longest, i + 1 - starts[lists - 1]);
    }
    starts[lists] = count;
    return lists;
}

static bool upload_lists(struct inverse *inverse, const omk_array *view, struct links *links, int64_t *starts,
                         int64_t count)
{
    const int64_t lists = find_lists(links->offsets, count, starts, &inverse->longest);
    const omk_type type = count <= INT32_MAX ? OMK_I32 : OMK_I64;
    int64_t *targets = integers_new(lists);
    if (!targets)
        return false;
    memcpy(targets, links->offsets, (size_t)lists * sizeof *targets);
    inverse->targets = map_new(view, targets, lists, true);
    if (inverse->targets)
        inverse->starts = upload_integers(view->storage->device, type, starts, lists + 1);
    if (inverse->starts)
        inverse->sources = upload_integers(view->storage->device, type, links->sources, count);
    return inverse->sources;
}

static void destroy_inverse(void *object)
{
    struct inverse *inverse = object;
    omk_release(inverse->targets);
    omk_release(inverse->starts);
    omk_release(inverse->sources);
}

static struct inverse *inverse_new(const omk_array *view, const struct footprint *sources)
{
    const int64_t count = shape_count(sources->entries.rank, sources->entries.shape);
    const struct span span = footprint_span(sources);
    struct inverse *inverse = object_new(sizeof *inverse, destroy_inverse);
    struct links links = {0}, spare = {0};
    bool made = inverse && links_open(&links, count) && links_open(&spare, count);
    log_message(OMK_LOG_DEBUG, "inverting an indexed view");
    if (made) {
        inverse->lowest = span.low;
        list_links(sources, span.low, &links, count);
        sort_links(&links, &spare, count, span.high - span.low);
        made = upload_lists(inverse, view, &links, spare.sources, count);
    }
    links_close(&links);
    links_close(&spare);
    return made ? inverse : (omk_release(inverse), NULL);
}

/* Moves the map's inverse for that geometry to the front, and gives it. If it has none, `made` (unless that
 * is NULL) displaces the oldest. */
static struct inverse *recall(struct map_facts *facts, const struct digest *geometry, struct inverse *made)
{
    struct inverse **kept = facts->inverses, *displaced = NULL;
    pthread_mutex_lock(&facts->lock);
    int at = 0;
    while (at < KEPT_INVERSES && !(kept[at] && strcmp(kept[at]->geometry.hex, geometry->hex) == 0))
        at++;
    if (at == KEPT_INVERSES && made) {
        displaced = kept[--at];
        kept[at] = omk_retain(made);
    }
    struct inverse *found = at < KEPT_INVERSES ? omk_retain(kept[at]) : NULL;
    if (found) {
        memmove(kept + 1, kept, (size_t)at * sizeof(struct inverse *));
        kept[0] = found;
    }
    pthread_mutex_unlock(&facts->lock);
    omk_release(displaced);
    return found;
}

struct inverse *inverse_of(const omk_array *view, unsigned kept)
{
    const struct footprint sources = sources_of(view, kept);
    const struct digest geometry = footprints_digest(&sources, 1);
    struct inverse *found = recall(view->map->facts, &geometry, NULL);
    struct inverse *made = found ? NULL : inverse_new(view, &sources);
    if (made) {
        made->geometry = geometry;
        found = recall(view->map->facts, &geometry, made);
        omk_release(made);
    }
    return found;
}

omk_array inverse_targets(const struct inverse *inverse, const omk_array *view, unsigned kept)
{
    const struct layout *old = &view->layout;
    struct layout layout = {1, .shape = {inverse->targets->facts->count}, .tiling.axis = -1};
    for (int axis = 0; axis < old->rank; axis++) {
        if (!(kept >> axis & 1))
            continue;
        if (axis == old->tiling.axis) {
            layout.tiling = old->tiling;
            layout.tiling.axis = layout.rank;
        }
        layout.shape[layout.rank] = old->shape[axis];
        layout.strides[layout.rank++] = old->strides[axis];
    }
    omk_array model = *view;
    model.map = inverse->targets;
    model.entries = (struct layout){layout.rank, .strides = {1}, .tiling.axis = -1};
    memcpy(model.entries.shape, layout.shape, sizeof layout.shape);
    model.layout = layout;
    model.layout.offset = old->offset + inverse->lowest;
    return model;
}

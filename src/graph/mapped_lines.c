/* Which cache lines each tile meets through indexed views. No processor can foresee those, and a kernel that
 * asks for them entry by entry would ask for most of them many times. */
#include <stdlib.h>

#include "array/footprint.h"
#include "base/error.h"
#include "graph/replay.h"

enum { LINE = 64, RECENT_BITS = 13 };

struct lister {
    struct batch *batch;
    int64_t tile;
    struct recent {
        uintptr_t line;
        int64_t tile;
    } recent[1 << RECENT_BITS];
};

/* A line that this tile or the one before has met is in the cache. One that is forgotten only comes twice. */
static omk_status note(struct lister *lister, const omk_array *array, int64_t offset)
{
    const uintptr_t line =
        ((uintptr_t)array->storage->allocation.address + (uintptr_t)(offset * array_element_size(array))) /
        LINE;
    struct recent *recent = &lister->recent[scramble(line) >> (64 - RECENT_BITS)];
    const bool is_cached = recent->line == line && recent->tile + 1 >= lister->tile;
    *recent = (struct recent){line, lister->tile};
    if (is_cached)
        return OMK_OK;
    uintptr_t *address = list_add(&lister->batch->mapped_lines);
    if (address)
        *address = line * LINE;
    return address ? OMK_OK : OMK_NO_MEMORY;
}

/* Where the elements of the first tile lie, and their entries. Those of a later tile lie evenly further on.
 */
struct first_tile {
    int64_t count, *entries, *offsets;
};

static bool list_first_tile(const omk_array *view, int64_t rows, struct first_tile *first)
{
    first->count = smaller(rows, view->layout.shape[0]) * (array_count(view) / view->layout.shape[0]);
    first->entries = integers_new(2 * first->count);
    if (!first->entries)
        return false;
    first->offsets = first->entries + first->count;
    layout_list(&view->entries, 0, first->count, first->entries);
    layout_list(&view->layout, 0, first->count, first->offsets);
    return true;
}

/* The tile's part of the view, and of its map. */
static omk_status note_view(struct lister *lister, const omk_array *view, const struct first_tile *first)
{
    const int64_t row = lister->tile * lister->batch->unit->rows;
    const int64_t count = smaller(first->count, array_count(view) - lister->tile * first->count);
    const int64_t shift = layout_axis_offset(&view->layout, 0, row) - layout_axis_offset(&view->layout, 0, 0);
    omk_status status = OMK_OK;
    for (int64_t i = 0; i < count && status == OMK_OK; i++) {
        const int64_t entry = first->entries[i] + row * view->entries.strides[0];
        status = note(lister, view->map->table, entry);
        if (status == OMK_OK)
            status = note(lister, view, first->offsets[i] + shift + view->map->facts->offsets[entry]);
    }
    return status;
}

omk_status list_mapped_lines(struct batch *batch, int count, const omk_array *const *views)
{
    struct lister *lister = calloc(1, sizeof *lister);
    struct first_tile *firsts = calloc((size_t)count, sizeof *firsts);
    batch->mapped_starts = calloc((size_t)batch->tiles + 1, sizeof *batch->mapped_starts);
    omk_status status = lister && firsts && batch->mapped_starts ? OMK_OK : out_of_memory();
    for (int i = 0; i < count && status == OMK_OK; i++)
        status = list_first_tile(views[i], batch->unit->rows, &firsts[i]) ? OMK_OK : OMK_NO_MEMORY;
    for (int64_t tile = 0; tile < batch->tiles && status == OMK_OK; tile++) {
        lister->batch = batch;
        lister->tile = tile;
        for (int i = 0; i < count && status == OMK_OK; i++)
            status = note_view(lister, views[i], &firsts[i]);
        batch->mapped_starts[tile + 1] = batch->mapped_lines.count;
    }
    for (int i = 0; firsts && i < count; i++)
        free(firsts[i].entries);
    free(firsts);
    free(lister);
    return status;
}

/* Footprints are compared by marking each unit of one and looking for those of the other or, where entries
 * are few and patterns large, by an equation for each pair of entries. */
#include "array/footprint.h"

#include <stdlib.h>

#include "array/equation.h"

enum { BATCH = 256, LARGEST_SIZE = 8, MARKS_PER_EQUATION = 32 };

static int64_t count_of(const struct layout *layout) { return shape_count(layout->rank, layout->shape); }

static int64_t count_units(const struct footprint *footprint)
{
    return count_of(&footprint->entries) * count_of(&footprint->pattern) * footprint->size;
}

struct footprint footprint_of(const omk_array *array)
{
    struct footprint footprint = {NULL, layout_dense(0, NULL), array->layout, .size = 1};
    if (!array->map)
        return footprint;
    footprint.map = array->map->facts;
    footprint.entries = array->entries;
    for (int axis = 0; axis < array->layout.rank; axis++)
        (is_entry_axis(array, axis) ? &footprint.pattern : &footprint.entries)->shape[axis] = 1;
    return footprint;
}

struct span footprint_span(const struct footprint *footprint)
{
    const struct span pattern = layout_span(&footprint->pattern);
    const struct span map = footprint->map ? footprint->map->span : (struct span){0, 0};
    return (struct span){footprint->origin + (pattern.low + map.low) * footprint->size,
                         footprint->origin + (pattern.high + map.high + 1) * footprint->size - 1};
}

void footprint_list(const struct footprint *footprint, int64_t first, int64_t count, int64_t *offsets)
{
    layout_list(&footprint->entries, first, count, offsets);
    for (int64_t i = 0; footprint->map && i < count; i++)
        offsets[i] = footprint->map->offsets[offsets[i]];
}

static int64_t *describe_layout(int64_t *out, const struct layout *layout, int64_t offset)
{
    const struct tiling *tiling = &layout->tiling;
    const int64_t head[] = {layout->rank,  offset,       tiling->axis,  tiling->width,
                            tiling->first, tiling->step, tiling->stride};
    for (size_t i = 0; i < COUNT_OF(head); i++)
        *out++ = head[i];
    for (int axis = 0; axis < layout->rank; axis++) {
        *out++ = layout->shape[axis];
        *out++ = layout->strides[axis];
    }
    return out;
}

static int64_t start_of(const struct footprint *footprint)
{
    return footprint->origin + footprint->pattern.offset * footprint->size;
}

struct digest footprints_digest(const struct footprint *footprints, int count)
{
    int64_t numbers[2 * (2 + 2 * (7 + 2 * OMK_MAX_RANK))], *out = numbers;
    for (const struct footprint *footprint = footprints; footprint < footprints + count; footprint++) {
        *out++ = footprint->map ? (int64_t)footprint->map->identity : 0;
        *out++ = footprint->size;
        out = describe_layout(out, &footprint->entries, footprint->entries.offset);
        out = describe_layout(out, &footprint->pattern, start_of(footprint) - start_of(footprints));
    }
    return sha256(numbers, (size_t)(out - numbers) * sizeof *numbers);
}

/* ---- Marking ---- */

/* A bit for each unit of a span. Where few will be set, only the words that have some are kept, in a hash
 * table. */
struct marks {
    struct span span;
    uint64_t *words;
    uint64_t *keys; /* NULL, or for each slot 1 more than its word's number, or 0 */
    int slot_bits;
};

static bool marks_open(struct marks *marks, struct span span, int64_t most)
{
    const int64_t word_count = (span.high - span.low) / 64 + 1;
    const bool hashed = word_count / 8 > most;
    const int slot_bits = 65 - __builtin_clzll((uint64_t)most);
    const size_t slots = hashed ? (size_t)1 << slot_bits : (size_t)word_count;
    uint64_t *words = calloc(hashed ? 2 * slots : slots, sizeof *words);
    *marks = (struct marks){span, words, hashed && words ? words + slots : NULL, slot_bits};
    return words;
}

static uint64_t find_slot(const struct marks *marks, uint64_t word, bool claims)
{
    uint64_t slot = scramble(word) >> (64 - marks->slot_bits);
    while (marks->keys[slot] != 0 && marks->keys[slot] != word + 1)
        slot = (slot + 1) & ((UINT64_C(1) << marks->slot_bits) - 1);
    if (claims)
        marks->keys[slot] = word + 1;
    return slot;
}

enum action { MARK = 1, LOOK = 2 };

/* Acts on each sum of a start and a unit. Gives whether one had been marked. */
static bool visit_batch(struct marks marks, enum action action, const int64_t *starts, int64_t start_count,
                        const int64_t *units, int64_t unit_count)
{
    uint64_t found = 0;
    for (int64_t i = 0; i < start_count; i++)
        for (int64_t j = 0; j < unit_count; j++) {
            const uint64_t at = (uint64_t)(starts[i] + units[j] - marks.span.low);
            if (at > (uint64_t)(marks.span.high - marks.span.low))
                continue;
            const uint64_t bit = UINT64_C(1) << at % 64;
            uint64_t *word = &marks.words[marks.keys ? find_slot(&marks, at / 64, action & MARK) : at / 64];
            found |= *word & bit;
            if (action & MARK)
                *word |= bit;
        }
    return found;
}

static bool visit(const struct marks *marks, enum action action, const struct footprint *footprint)
{
    const int64_t entries = count_of(&footprint->entries), components = count_of(&footprint->pattern);
    const int64_t size = footprint->size;
    int64_t starts[BATCH], units[BATCH * LARGEST_SIZE];
    for (int64_t component = 0; component < components; component += BATCH) {
        const int64_t width = smaller(components - component, BATCH);
        layout_list(&footprint->pattern, component, width, starts);
        for (int64_t i = 0; i < width; i++)
            for (int64_t unit = 0; unit < size; unit++)
                units[i * size + unit] = footprint->origin + starts[i] * size + unit;

        for (int64_t entry = 0; entry < entries; entry += BATCH) {
            const int64_t count = smaller(entries - entry, BATCH);
            footprint_list(footprint, entry, count, starts);
            for (int64_t i = 0; i < count; i++)
                starts[i] *= size;
            if (visit_batch(*marks, action, starts, count, units, width * size) && action & LOOK)
                return true;
        }
    }
    return false;
}

enum answer footprint_meets_itself(const struct footprint *footprint)
{
    const struct span span = footprint_span(footprint);
    struct marks marks;
    if (count_units(footprint) > span.high - span.low + 1)
        return ANSWER_YES;
    if (!marks_open(&marks, span, count_units(footprint)))
        return ANSWER_UNKNOWN;
    const bool found = visit(&marks, MARK | LOOK, footprint);
    free(marks.words);
    return found ? ANSWER_YES : ANSWER_NO;
}

static enum answer meet_by_marking(const struct footprint *small, const struct footprint *large)
{
    const struct span a = footprint_span(small), b = footprint_span(large);
    const struct span common = {larger(a.low, b.low), smaller(a.high, b.high)};
    struct marks marks;
    if (common.low > common.high)
        return ANSWER_NO;
    if (!marks_open(&marks, common, count_units(small)))
        return ANSWER_UNKNOWN;
    visit(&marks, MARK, small);
    const bool found = visit(&marks, LOOK, large);
    free(marks.words);
    return found ? ANSWER_YES : ANSWER_NO;
}

/* ---- Solving ---- */

static bool first_entries_meet(const struct footprint *a, int64_t count_a, const struct footprint *b,
                               int64_t count_b)
{
    for (int64_t i = 0; i < count_a; i++)
        for (int64_t j = 0; j < count_b; j++) {
            int64_t offset_a = 0, offset_b = 0;
            footprint_list(a, i, 1, &offset_a);
            footprint_list(b, j, 1, &offset_b);
            const int64_t distance = b->origin + offset_b * b->size - (a->origin + offset_a * a->size);
            if (layouts_meet(&a->pattern, a->size, &b->pattern, b->size, distance))
                return true;
        }
    return false;
}

enum answer footprints_meet(const struct footprint *a, const struct footprint *b)
{
    const int64_t count_a = count_of(&a->entries), count_b = count_of(&b->entries);
    const int64_t sets = count_sets(&a->pattern) * count_sets(&b->pattern);
    if (count_a <= (count_units(a) + count_units(b)) / MARKS_PER_EQUATION / sets / count_b)
        return first_entries_meet(a, count_a, b, count_b) ? ANSWER_YES : ANSWER_NO;
    /* This settles a view against its parent, or against itself. */
    if (first_entries_meet(a, 1, b, 1))
        return ANSWER_YES;
    return count_units(a) < count_units(b) ? meet_by_marking(a, b) : meet_by_marking(b, a);
}

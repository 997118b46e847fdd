/* Whether arrays share an element. Quick answers come first, and those that cost a pass over a map are kept.
 */
#include <string.h>

#include "array/equation.h"
#include "array/footprint.h"
#include "base/log.h"

/* ---- Kept answers ---- */

enum { BUCKET_BITS = 10, WAYS = 4 };

/* A question is known by the digest of its geometry, so it keeps nothing alive, and views that are made anew
 * or belong to another member of a bank find it too. In a bucket the latest comes first. */
static struct kept {
    struct digest question;
    enum answer answer;
} kept[1 << BUCKET_BITS][WAYS];
static pthread_mutex_t kept_lock = PTHREAD_MUTEX_INITIALIZER;

/* Puts the question first in its bucket, with the answer if that is known. Gives what is now kept for it. */
static enum answer exchange(const struct digest *question, enum answer answer)
{
    uint64_t number;
    memcpy(&number, question->hex, sizeof number);
    struct kept *bucket = kept[scramble(number) >> (64 - BUCKET_BITS)];
    pthread_mutex_lock(&kept_lock);
    for (int way = 0; way < WAYS; way++) {
        const bool found = memcmp(&bucket[way].question, question, sizeof *question) == 0;
        if (!found && way < WAYS - 1)
            continue;
        answer = found && answer == ANSWER_UNKNOWN ? bucket[way].answer : answer;
        memmove(bucket + 1, bucket, (size_t)way * sizeof *bucket);
        bucket[0] = (struct kept){*question, answer};
        break;
    }
    pthread_mutex_unlock(&kept_lock);
    return answer;
}

/* Whether one footprint meets itself, or two meet. */
static bool ask(const struct footprint *footprints, int count)
{
    const struct digest question = footprints_digest(footprints, count);
    enum answer answer = exchange(&question, ANSWER_UNKNOWN);
    if (answer == ANSWER_UNKNOWN) {
        log_message(OMK_LOG_DEBUG, "searching an indexed view for overlap");
        answer = exchange(&question, count == 1 ? footprint_meets_itself(footprints)
                                                : footprints_meet(&footprints[0], &footprints[1]));
    }
    return answer != ANSWER_NO;
}

/* ---- Questions ---- */

/* Separate wraps may cover the same memory, so storages are compared by the vendor's buffer, or by address.
 */
static bool find_distance(const struct storage *a, const struct storage *b, int64_t *bytes)
{
    const struct allocation *first = &a->allocation, *second = &b->allocation;
    const bool is_one_buffer = first == second || (first->native && first->native == second->native);
    const int64_t distance = (int64_t)((uintptr_t)second->address - (uintptr_t)first->address);
    *bytes = is_one_buffer ? 0 : distance;
    return is_one_buffer || (first->address && second->address && -(int64_t)second->size < distance &&
                             distance < (int64_t)first->size);
}

bool storages_overlap(const struct storage *a, const struct storage *b)
{
    return find_distance(a, b, &(int64_t){0});
}

/* An axis that repeats its elements adds nothing to compare. */
static struct footprint place_footprint(const omk_array *array, int64_t size, int64_t origin)
{
    struct footprint footprint = footprint_of(array);
    struct layout *pattern = &footprint.pattern;
    footprint.size = size;
    footprint.origin = origin;
    for (int axis = 0; axis < pattern->rank; axis++)
        if (pattern->strides[axis] == 0 && axis != pattern->tiling.axis)
            pattern->shape[axis] = 1;
    return footprint;
}

bool arrays_overlap(const omk_array *a, const omk_array *b)
{
    int64_t distance;
    if (!find_distance(a->storage, b->storage, &distance) || array_count(a) == 0 || array_count(b) == 0)
        return false;
    /* Elements are aligned to their sizes, so the smaller size is a unit for everything. */
    const int64_t unit = smaller(array_element_size(a), array_element_size(b));
    const int64_t size_a = array_element_size(a) / unit, size_b = array_element_size(b) / unit;
    if (!a->map && !b->map)
        return layouts_meet(&a->layout, size_a, &b->layout, size_b, distance / unit);

    const struct footprint pair[] = {place_footprint(a, size_a, 0),
                                     place_footprint(b, size_b, distance / unit)};
    const struct span span_a = footprint_span(&pair[0]), span_b = footprint_span(&pair[1]);
    return span_a.low <= span_b.high && span_b.low <= span_a.high && ask(pair, 2);
}

bool array_overlaps_itself(const omk_array *array)
{
    if (array_count(array) == 0)
        return false;
    if (!array->map)
        return array->storage->wrapped && layout_meets_itself(&array->layout);

    const struct map_facts *facts = array->map->facts;
    struct footprint footprint = footprint_of(array);
    if (facts->keeps_apart) {
        if (!facts->has_duplicates ||
            shape_count(footprint.entries.rank, footprint.entries.shape) == facts->count)
            return facts->has_duplicates;
        footprint.pattern = layout_dense(0, NULL);
    }
    return ask(&footprint, 1);
}

bool arrays_coincide(const omk_array *a, const omk_array *b)
{
    int64_t distance;
    if (a->type != b->type || !a->map != !b->map || !find_distance(a->storage, b->storage, &distance))
        return false;
    struct layout moved = b->layout;
    moved.offset += distance / array_element_size(b);
    return layouts_are_equal(&a->layout, &moved) &&
           (!a->map || (layouts_are_equal(&a->entries, &b->entries) &&
                        map_holds(a->map, b->map->facts->offsets, b->map->facts->count)));
}

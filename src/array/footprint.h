/* The memory that an array covers: one pattern of components, repeated at the offset of each entry. */
#ifndef ARRAY_FOOTPRINT_H
#define ARRAY_FOOTPRINT_H

#include "array/map.h"
#include "base/sha256.h"

struct footprint {
    const struct map_facts *map; /* NULL for one entry, at offset 0 */
    struct layout entries, pattern;
    int64_t size, origin; /* an element's size, and where the storage starts, in a unit that two share */
};

/* Spreads a number's low bits over the high ones: it is 2^64 over the golden ratio. */
static inline uint64_t scramble(uint64_t number) { return number * UINT64_C(0x9e3779b97f4a7c15); }

/* Of an array that is not empty, with its elements as the unit. Both layouts keep all the array's axes, and
 * have extent 1 for those of the other. */
struct footprint footprint_of(const omk_array *array);
/* Bounds that hold all its units. */
struct span footprint_span(const struct footprint *footprint);
/* The offsets of `count` entries, from number `first` in C order on. */
void footprint_list(const struct footprint *footprint, int64_t first, int64_t count, int64_t *offsets);
/* Stands for the geometry of one footprint or two. It stays the same if all are moved alike. */
struct digest footprints_digest(const struct footprint *footprints, int count);

/* These take time in proportion to the elements, at worst. The answer is unknown if memory ran out. */
enum answer { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES };
enum answer footprints_meet(const struct footprint *a, const struct footprint *b);
enum answer footprint_meets_itself(const struct footprint *footprint);

#endif

/* The inverse of an indexed view: for each distinct target, the places in the view that lead to it. */
#ifndef ARRAY_INVERSE_H
#define ARRAY_INVERSE_H

#include "array/array.h"
#include "base/sha256.h"

/* It is counted, and keeps no array of the user's alive. */
struct inverse {
    struct digest geometry;
    struct map *targets; /* in memory order, from `lowest` */
    int64_t lowest;
    /* Target t has sources[starts[t]] to before sources[starts[t + 1]], rising. The two have one type. */
    omk_array *starts, *sources;
    int64_t longest; /* of those lists */
};

/* Sources are numbered in C order over all of the view's axes but those in `kept`, which has a bit for each.
 * Those must be no entry axes, and none unless the map keeps its entries apart. The view is not empty.
 *
 * A map remembers its latest inverses, and making one blocks. NULL, with a draft, on failure. */
struct inverse *inverse_of(const omk_array *view, unsigned kept);
/* A view of the targets, with the kept axes after theirs. It is a model, and holds nothing. */
omk_array inverse_targets(const struct inverse *inverse, const omk_array *view, unsigned kept);

#endif

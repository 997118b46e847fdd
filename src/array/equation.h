/* Whether layouts share an element, at a cost that does not grow with their extents. None may be empty. The
 * answers are exact, except that a search which would take long answers true. */
#ifndef ARRAY_EQUATION_H
#define ARRAY_EQUATION_H

#include "array/layout.h"

/* The elements' sizes, and the distance from the start of a's storage to that of b's, are in one unit. */
bool layouts_meet(const struct layout *a, int64_t size_a, const struct layout *b, int64_t size_b,
                  int64_t distance);
bool layout_meets_itself(const struct layout *layout);
/* layouts_meet solves an equation for each pair of the two layouts' sets. */
int64_t count_sets(const struct layout *layout);

#endif

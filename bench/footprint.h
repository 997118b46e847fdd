/* Two measures of the memory that one run of a contender takes. See struct footprint. */
#ifndef BENCH_FOOTPRINT_H
#define BENCH_FOOTPRINT_H

#include "timing.h"

bool footprint_allocated(const struct contender *contender, size_t *bytes);
bool footprint_resident(const struct contender *contender, int64_t *bytes);

#endif

/* What reductions and cumulative sums have in common: their types, and what they ask of `out`. Failures
 * are drafted. */
#ifndef BUILTIN_TOTALS_H
#define BUILTIN_TOTALS_H

#include "array/array.h"

/* NumPy's type for a sum or a product of such elements. */
omk_type total_type(omk_type type);
/* The type in which a result is worked out: that of `out` if it is wider and of the same kind. */
omk_type working_type(omk_type result, const omk_array *out);

/* `out` is no bank. Its shape is left to the caller. */
omk_status check_out(const omk_queue *queue, omk_type result, const omk_array *out);
bool has_shape(const omk_array *array, int rank, const int64_t *shape);

/* A dense array for the call's own use, whose elements are not initialised. */
omk_array *temporary_like(const omk_array *model, omk_type type);

#endif

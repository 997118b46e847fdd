/* Folding values into an indexed view that has duplicates. */
#ifndef LAUNCH_SCATTER_H
#define LAUNCH_SCATTER_H

#include "base/fold.h"

/* Folds each value into its element of `target`, on top of what that holds, in the view's C order. `values`
 * is dense, with the same shape and a type that converts. Neither is a bank, and the fold is one of
 * omk_combine's. It drafts its failure. */
omk_status scatter_fold(omk_queue *queue, enum fold fold, omk_array *target, omk_array *values);
/* The same with no combine of its own, whatever the device. */
omk_status scatter_fold_by_lists(omk_queue *queue, enum fold fold, omk_array *target, omk_array *values);
/* Whether values of that type need not be dense. The target is not empty. */
bool scatter_takes_any_layout(const omk_array *target, omk_type type);

#endif

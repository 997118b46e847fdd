/* Folding values into an indexed view that has duplicates. */
#ifndef LAUNCH_SCATTER_H
#define LAUNCH_SCATTER_H

#include "base/fold.h"

/* Folds each value into its element of `target`, on top of what that holds, in an order that the view alone
 * decides. `values` is dense, with the same shape and a type that converts. Neither is a bank, and the fold
 * is one of omk_combine's. It drafts its failure. */
omk_status scatter_fold(omk_queue *queue, enum fold fold, omk_array *target, omk_array *values);

#endif

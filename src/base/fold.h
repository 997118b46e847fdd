/* The ways in which a launch folds what its points write into an array. */
#ifndef BASE_FOLD_H
#define BASE_FOLD_H

#include "base/common.h"

/* All but the first and the last are omk_combine's, in the same order. */
enum fold {
    FOLD_NONE,
    FOLD_SUM,
    FOLD_PRODUCT,
    FOLD_MIN,
    FOLD_MAX,
    FOLD_ANY,
    FOLD_ALL,
    FOLD_SUM_SKIP_NAN,
    FOLD_PRODUCT_SKIP_NAN,
    FOLD_MIN_SKIP_NAN,
    FOLD_MAX_SKIP_NAN,
    /* For a parameter int64_t pair[2]: the pair with the least pair[0], and of those the least pair[1]. It
       always replaces, and the array's last axis has stride 0, so that it receives just pair[1]. */
    FOLD_LEAST_PAIR
};

/* Partial results are folded in this way. A NaN in one is no input's, so a sum must not skip it. */
static inline enum fold fold_of_partials(enum fold fold)
{
    return fold == FOLD_SUM_SKIP_NAN ? FOLD_SUM : fold == FOLD_PRODUCT_SKIP_NAN ? FOLD_PRODUCT : fold;
}

#endif

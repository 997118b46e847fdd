/* What tells one reduction from another: the term that each point gives, and how the terms are folded. The
 * kernels are borrowed. NULL comes with a draft. */
#ifndef BUILTIN_TERMS_H
#define BUILTIN_TERMS_H

#include "base/fold.h"
#include "base/target.h"

enum result_rule { GIVES_ELEMENT, GIVES_TOTAL, GIVES_REAL, GIVES_TRUTH, GIVES_INDEX };

struct operation {
    const char *name; /* of its kernel too */
    /* C, of the elements x and y. For FOLD_LEAST_PAIR it is the pair's key instead, of an int64_t `order`
     * that sorts as the elements do. */
    const char *term;
    enum fold fold;
    enum fold over_nothing; /* whose identity is the result of no terms; FOLD_NONE if there is none */
    enum result_rule gives;
    bool is_binary, takes_root, skips_nan;
};

const struct operation *find_operation(omk_reduction reduction);
/* For the operands' common type. */
const struct operation *dot_operation(omk_type element);
/* NumPy's, but float32 where that would be float64 and the device has no fp64. */
omk_type result_type(const struct operation *operation, omk_type element, const struct target *target);

/* Its arguments are the operands, and a result of that type. */
omk_kernel *term_kernel(const struct operation *operation, omk_type element, omk_type result);
/* Its arguments are an element, its index and a pair. For an element that is alone they are just the element
 * and the result. */
omk_kernel *place_kernel(const struct operation *operation, omk_type element, bool is_alone);
/* Takes a square root in place. */
omk_kernel *root_kernel(omk_type type);

#endif

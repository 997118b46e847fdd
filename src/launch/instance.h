/* An expression has no types until it has arguments. It then runs as an ordinary kernel, its instance. */
#ifndef LAUNCH_INSTANCE_H
#define LAUNCH_INSTANCE_H

#include "launch/kernel.h"

struct instance {
    omk_kernel *kernel; /* borrowed from the user's kernel */
    size_t count;
    omk_arg args[OMK_MAX_ARGUMENTS];
};

/* Makes a new kernel an expression. It drafts its failure. */
omk_status expression_kernel_set_up(omk_kernel *kernel, const char *parameters, const char *text);
/* The parameters' names and accesses, with the outputs last. */
const struct signature *expression_kernel_signature(const struct expression_kernel *self);
struct expression_text {
    const char *parameters, *body;
};
struct expression_text expression_kernel_text(const struct expression_kernel *self);
void expression_kernel_free(struct expression_kernel *self);

/* Finds or makes the instance of an expression or a QFunction, and gives its arguments. Outputs come last
 * in both lists, and the last `missing` of them are in neither. It drafts its failure. */
omk_status instantiate(const omk_queue *queue, omk_kernel *kernel, size_t count, const omk_arg *args,
                       size_t missing, struct instance *instance);

/* Another instance of the same kernel, whose general variant gives this one's results from this one's
 * arguments. There are up to TWINS, of which any may be NULL. It is borrowed, and may overwrite the draft. */
enum { TWINS = 2 };
omk_kernel *instance_twin(const omk_kernel *instance, const struct target *target, int number);

#endif

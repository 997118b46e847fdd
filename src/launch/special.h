/* A kernel's special sources. Each is a kernel of its own, with the same parameters, that takes its place on
 * one back end. It has its owner's identity, so plans and programs are found as they would be without it. */
#ifndef LAUNCH_SPECIAL_H
#define LAUNCH_SPECIAL_H

#include "launch/kernel.h"

/* Reads those that the options name, for a kernel that was read from that request. It drafts its failure. */
omk_status specials_read(omk_kernel *kernel, const struct source_request *request,
                         const struct options *options);

/* The back end's word in the option special; NULL if that dialect can have no special source. */
const char *special_backend(enum dialect dialect);
/* Takes over a kernel, or NULL for the failure to make one, as the special source for that dialect. */
omk_status special_adopt(omk_kernel *kernel, enum dialect dialect, omk_kernel *special);

/* The kernel whose source runs on that target. It is borrowed. */
static inline omk_kernel *kernel_for_target(omk_kernel *kernel, const struct target *target)
{
    return kernel->specials[target->dialect] ? kernel->specials[target->dialect] : kernel;
}

#endif

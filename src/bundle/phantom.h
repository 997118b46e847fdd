/* A phantom is a device that has a target and nothing else. It allocates nothing and runs nothing, and its
 * programs go to a collector. So the launch path and the planner themselves decide what a bundle holds. */
#ifndef BUNDLE_PHANTOM_H
#define BUNDLE_PHANTOM_H

#include "runtime/collector.h"

/* Both give NULL, with a draft, on failure. The first is for a target such as "cuda:sm_90", and the second
 * for just the kind of device that a spec opens. */
omk_device *phantom_for_target(const char *name, struct collector *collector);
omk_device *phantom_for_device(const char *spec, struct collector *collector);

/* Sets what omk_real_t is. */
void phantom_set_real(omk_device *phantom, omk_type real);

/* Replaces each program's source with its code, on all processors. An optional program that does not compile
 * is left empty. */
omk_status compile_collected(struct collector *collector);

#endif

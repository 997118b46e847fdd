/* Launches of work-group kernels. */
#ifndef LAUNCH_GROUP_H
#define LAUNCH_GROUP_H

#include "launch/launch.h"

/* Its rank is 0 unless the kernel has groups. The functions below are for one that has. */
static inline const struct group *call_group(const struct call *call) { return &call->loop.signature->group; }

/* Once the arguments are bound: checks the range, and the target's limits. */
omk_status check_group_launch(const struct call *call);
/* Makes the loop's nest. */
void arrange_groups(struct call *call);
/* Whether a device may count them in 32 bits, and needs no loop over them. */
bool groups_are_few(const struct call *call);

#endif

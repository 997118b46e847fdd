/* The options of omk_kernel_ceed_ptx. */
#ifndef LAUNCH_CEED_PTX_H
#define LAUNCH_CEED_PTX_H

#include "base/options.h"

extern const struct option ceed_options[];

#endif

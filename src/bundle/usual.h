/* The programs that a bundle has for a kernel without being told how it is launched. */
#ifndef BUNDLE_USUAL_H
#define BUNDLE_USUAL_H

#include "launch/launch.h"

/* Gives a phantom's collector the kernel's general programs, and its variants for tiled and dense arrays with
 * nothing baked, for each precision that it may see. It drafts its failure. */
omk_status collect_usual_programs(omk_device *phantom, omk_kernel *kernel);

#endif

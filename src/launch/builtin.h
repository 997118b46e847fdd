/* The library's own kernels. They last as long as the process; their programs go with each device. */
#ifndef LAUNCH_BUILTIN_H
#define LAUNCH_BUILTIN_H

#include "base/common.h"

/* The kernel for that function of the source that the format gives, which comes after <stdint.h>, <stdbool.h>
 * and <math.h>. It is borrowed, and the same for the same text. NULL, with a draft, on failure. */
omk_kernel *builtin_kernel(const char *function, const char *format, ...) PRINTF_LIKE(2, 3);

#endif

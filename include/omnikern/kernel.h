/* What a kernel file may include. Under an ordinary compiler the marks vanish, so a kernel stays a C
 * function that its author can call, debug and test without omnikern. */
#ifndef OMNIKERN_KERNEL_H
#define OMNIKERN_KERNEL_H

/* The function writes all of this parameter and never reads its old value. */
#define OMK_OUT

/* This parameter is a whole dense array, which the function indexes itself. */
#define OMK_WHOLE

/* float on a device opened with precision=single. */
typedef double omk_real_t;

/* The device's alignment in bytes, and its tile width in points. They cannot be used in a kernel's signature.
 */
#define OMK_ALIGNMENT 64
#define OMK_TILE_WIDTH 16

#if defined(__GNUC__) && !defined(__cplusplus)
#include "atomic.h"
#endif
#ifndef __cplusplus
#include "group.h"
#endif

#endif

/* One kernel whose point function calls those of several others, in order. */
#ifndef GRAPH_MERGE_H
#define GRAPH_MERGE_H

#include "launch/kernel.h"

enum { MAX_MERGED_CALLS = 32, MAX_WIRES = 256 };

/* What a parameter of a call is connected to. */
struct wire {
    /* A shared wire is a point's components of one array, which several parameters with the same extents may
     * use. It holds them as the array's `type`, and each call sees and leaves just what a launch of its own
     * would, with the same conversions. Any other wire serves one parameter, and is passed on as that is
     * declared. */
    bool is_shared;
    omk_type type;
    /* Of the merged kernel to a shared wire: OMK_READ if a call needs the array's old values, and OMK_WRITE
     * if the last ones must be stored. With neither the wire is a local, and no parameter. */
    unsigned access;
};

struct wired_call {
    omk_kernel *kernel;             /* no expression, and no operator's */
    short wires[OMK_MAX_ARGUMENTS]; /* for each parameter, and the result */
};

/* Its parameters are the wires that are not locals, in order; there are at most OMK_MAX_ARGUMENTS. It has no
 * return value, its name is such as "flux+update", and its signature has been read for `real`. NULL, with the
 * reason as a draft, where the sources cannot share one program. */
omk_kernel *merge_kernels(size_t call_count, const struct wired_call *calls, size_t wire_count,
                          const struct wire *wires, omk_type real, enum math_mode math);

#endif

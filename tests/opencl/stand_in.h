/* A layer that the OpenCL loader puts in front of the real driver. It makes devices that are opened from then
 * on look like others, fails calls on demand, and counts. The kernels still run on the real device. */
#ifndef OPENCL_STAND_IN_H
#define OPENCL_STAND_IN_H

#include <stdbool.h>
#include <stdint.h>

enum stand_in_type { REAL_TYPE = 0, GPU_TYPE = 4, ACCELERATOR_TYPE = 8 };

extern struct stand_in {
    enum stand_in_type type;
    const char *name, *version;         /* NULL for the real ones */
    uint64_t memory;                    /* bytes; 0 for the real figure */
    uint64_t group_limit, local_memory; /* work-items and bytes; likewise */
    bool lacks_fp64, lacks_compiler;
    /* It has no shared virtual memory, and keeps its own copy of a buffer over host memory. */
    bool is_discrete;
    /* If positive, each call that can fail takes 1 from it, and the one that reaches 0 fails. */
    int calls_until_failure;
} stand_in;

extern struct stand_in_counts {
    _Atomic int objects; /* made, less released */
    _Atomic int builds_from_source, arguments_set;
    _Atomic int64_t bytes; /* in buffers that the driver has not yet destroyed */
} stand_in_counts;

#endif

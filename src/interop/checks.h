/* What the calls that lend an array have in common. Failures are drafted. */
#ifndef INTEROP_CHECKS_H
#define INTEROP_CHECKS_H

#include "base/error.h"
#include "launch/launch.h"

/* Completes a draft that starts with a verb, as those of the caller's mistakes do here. */
static inline omk_status about_the_array(omk_status status)
{
    return status == OMK_INVALID ? failure(status, "the array %s", error_draft()) : status;
}

static inline omk_status check_access(omk_access access)
{
    return access >= OMK_READ && access <= OMK_READ_WRITE
               ? OMK_OK
               : failure(OMK_INVALID, "the access must be OMK_READ, OMK_WRITE or OMK_READ_WRITE, got %d",
                         (int)access);
}

/* The array is on the queue's device, and strides can say where its elements are. */
static inline omk_status check_strided(const omk_queue *queue, const omk_array *array)
{
    if (queue_refuse_recording(queue) != OMK_OK)
        return OMK_INVALID;
    if (array->map || array->layout.tiling.axis >= 0)
        return failure(OMK_INVALID,
                       "the array is %s, which strides cannot describe; omk_convert with layout=dense makes "
                       "a copy that they can",
                       array->map ? "indexed" : "tiled");
    return about_the_array(check_device(queue, array));
}

#endif

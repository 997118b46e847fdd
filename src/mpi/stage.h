/* An array's way to and from a dense buffer that MPI can use. */
#ifndef MPI_STAGE_H
#define MPI_STAGE_H

#include "ranks.h"

/* In the order of the option `buffers`. */
enum buffers { BUFFERS_PINNED, BUFFERS_DEVICE };

struct stage {
    omk_array *array;
    /* Scattered accesses across a GPU's bus are slow, so a view is packed here and copied from here. NULL if
     * the array is dense, or the buffer is in the device's memory. */
    omk_array *packed;
    omk_array *buffer;
    void *data; /* the buffer's */
    int count;
    omk_type type;
};

/* `stage` starts zeroed, and needs stage_free even after a failure. */
omk_status stage_make(struct stage *stage, omk_device *device, omk_array *array, omk_access access,
                      enum buffers buffers);
void stage_free(struct stage *stage);

/* Both only give work to the queue. */
omk_status stage_pack(omk_queue *queue, const struct stage *stage);
omk_status stage_unpack(omk_queue *queue, const struct stage *stage);

MPI_Datatype datatype_of(omk_type type);

#endif

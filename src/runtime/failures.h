/* How a kernel fails while it runs. Each queue has flags in its device's memory, one for each way to fail. A
 * point stores its code in one, and whatever next waits for the queue looks at them. A queue that has never
 * been given such a kernel has none, and pays nothing. */
#ifndef RUNTIME_FAILURES_H
#define RUNTIME_FAILURES_H

#include "runtime/device.h"

struct flag {
    void *buffer;  /* of uint32_t */
    int64_t index; /* there */
};

/* NULL, with a draft, on failure. The queue has finished when they are freed. */
struct failures *failures_new(void);
void failures_free(omk_device *device, struct failures *failures);

/* The flag whose code is reported after that text, as in "f failed with the code 3". It drafts its failure.
 */
omk_status queue_find_flag(const omk_queue *queue, const char *text, struct flag *flag);
/* Blocks if the queue has flags. Drafts OMK_KERNEL for those that are set, and clears them. */
omk_status queue_take_failures(omk_queue *queue);

#endif

/* Freed device buffers, kept for the next array of their size. A new buffer costs a wait for the driver, or
 * on a processor a fault for each page.
 *
 * Only a device with one queue does this. That queue runs in order, so a buffer can be given out at once,
 * with its last owner's work still pending. A queue that is opened later starts behind that work. */
#include "backend/cpu/cpu.h"
#include "backend/opencl/opencl.h"

enum { MAX_KEPT = 64 };

static bool has_one_queue(const struct opencl_device *device)
{
    return device->queues && !device->queues->next;
}

/* Cuts off the oldest, from where the list goes past a limit. */
static struct opencl_buffer *cut(struct opencl_device *device, uint64_t limit)
{
    struct opencl_buffer **link = &device->kept;
    for (int count = 0; *link && count < MAX_KEPT && (*link)->size <= limit; count++) {
        limit -= (*link)->size;
        link = &(*link)->next;
    }
    struct opencl_buffer *rest = *link;
    *link = NULL;
    return rest;
}

static void free_all(struct opencl_buffer *buffer)
{
    for (struct opencl_buffer *next; buffer; buffer = next) {
        next = buffer->next;
        opencl_buffer_free(buffer);
    }
}

bool opencl_keep(struct opencl_buffer *buffer)
{
    struct opencl_device *device = buffer->device;
    const uint64_t limit = device->memory / POOL_SHARE;
    pthread_mutex_lock(&device->lock);
    const bool keeps = has_one_queue(device) && buffer->size <= limit;
    if (keeps) {
        buffer->next = device->kept;
        device->kept = buffer;
    }
    struct opencl_buffer *excess = cut(device, limit);
    pthread_mutex_unlock(&device->lock);
    free_all(excess);
    return keeps;
}

struct opencl_buffer *opencl_reuse(struct opencl_device *device, size_t size)
{
    pthread_mutex_lock(&device->lock);
    struct opencl_buffer **link = &device->kept;
    while (*link && (*link)->size != size)
        link = &(*link)->next;
    struct opencl_buffer *buffer = has_one_queue(device) ? *link : NULL;
    if (buffer) {
        *link = buffer->next;
        device->has_reused = true;
    }
    pthread_mutex_unlock(&device->lock);
    return buffer;
}

bool opencl_empty_pool(struct opencl_device *device)
{
    pthread_mutex_lock(&device->lock);
    struct opencl_buffer *all = cut(device, 0);
    pthread_mutex_unlock(&device->lock);
    const bool had_some = all;
    free_all(all);
    return had_some;
}

omk_status opencl_follow_reuse(const struct opencl_device *device, cl_command_queue commands)
{
    omk_status status = OMK_OK;
    for (struct opencl_queue *queue = device->queues; queue && device->has_reused && status == OMK_OK;
         queue = queue->next)
        status = opencl_precede(queue, commands);
    return status;
}

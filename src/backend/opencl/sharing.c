/* Buffers that both the host and the device use. A driver may keep its own copy of one, which agrees with the
 * host's only while the buffer is mapped, and no command may use it then. So such a buffer is mapped, and the
 * host's, until a command needs it. It is then lent to the device until a queue that borrowed is waited for.
 *
 * Twins are buffers that overlap on the host, and have a copy each on the device. They are lent for one
 * command at a time, and only the bytes that it changed come back. */
#include <stdlib.h>
#include <string.h>

#include "backend/opencl/opencl.h"
#include "base/error.h"

/* Those of all devices. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct opencl_buffer *shared;

static bool overlaps(const struct opencl_buffer *buffer, const void *address, size_t size)
{
    const uintptr_t start = (uintptr_t)buffer->address, other = (uintptr_t)address;
    return start < other + size && other < start + buffer->size;
}

bool opencl_owns(const void *pointer)
{
    bool found = false;
    pthread_mutex_lock(&list_lock);
    for (const struct opencl_buffer *buffer = shared; buffer && !found; buffer = buffer->next)
        found = buffer->backing != BACKING_CALLERS && overlaps(buffer, pointer, 1);
    pthread_mutex_unlock(&list_lock);
    return found;
}

/* A buffer is lent as a whole. */
bool opencl_is_coherent(const struct allocation *allocation)
{
    const struct opencl_buffer *buffer = allocation->handle;
    return buffer->is_coherent || buffer->device->works_in_host_memory;
}

/* ---- These need the device's lock ---- */

static cl_int map(const struct opencl_buffer *buffer)
{
    cl_int error = CL_SUCCESS;
    cl.EnqueueMapBuffer(buffer->device->errands, buffer->memory, true, CL_MAP_READ | CL_MAP_WRITE, 0,
                        buffer->size, NO_EVENTS, &error);
    return error;
}

static cl_int take_back(struct opencl_buffer *buffer)
{
    if (!buffer->as_lent)
        return map(buffer);
    unsigned char *host = buffer->address, *others = buffer->as_lent + buffer->size;
    memcpy(others, host, buffer->size);
    const cl_int error = map(buffer);
    if (error != CL_SUCCESS)
        return error;
    for (size_t i = 0; i < buffer->size; i++)
        if (host[i] == buffer->as_lent[i] && host[i] != others[i])
            host[i] = others[i];
    free(buffer->as_lent);
    buffer->as_lent = NULL;
    return CL_SUCCESS;
}

static cl_int lend(struct opencl_buffer *buffer)
{
    struct opencl_device *device = buffer->device;
    if (buffer->is_lent || buffer->is_coherent)
        return CL_SUCCESS;
    if (buffer->is_twin && !buffer->as_lent && !(buffer->as_lent = malloc(2 * buffer->size)))
        return CL_OUT_OF_HOST_MEMORY;
    if (buffer->as_lent)
        memcpy(buffer->as_lent, buffer->address, buffer->size);
    const cl_int error =
        cl.EnqueueUnmapMemObject(device->errands, buffer->memory, buffer->address, NO_EVENTS);
    if (error != CL_SUCCESS)
        return error;
    buffer->is_lent = true;
    buffer->next_lent = device->lent;
    device->lent = buffer;
    return cl.Finish(device->errands);
}

static cl_int finish_borrowers(const struct opencl_device *device)
{
    cl_int error = CL_SUCCESS;
    for (const struct opencl_queue *queue = device->queues; queue; queue = queue->next) {
        const cl_int own = queue->borrows ? cl.Finish(queue->commands) : CL_SUCCESS;
        error = own != CL_SUCCESS ? own : error;
    }
    return error;
}

/* A buffer that cannot be mapped stays lent, and the next finish tries again. */
static cl_int reclaim(struct opencl_device *device)
{
    cl_int error = finish_borrowers(device);
    for (struct opencl_buffer **link = &device->lent, *buffer; (buffer = *link);) {
        const cl_int own = take_back(buffer);
        buffer->is_lent = own != CL_SUCCESS;
        if (buffer->is_lent) {
            error = own;
            link = &buffer->next_lent;
        } else {
            *link = buffer->next_lent;
        }
    }
    /* The marks go last, since a finish that finds none does not wait for the lock. */
    for (struct opencl_queue *queue = device->queues; queue && !device->lent; queue = queue->next)
        queue->borrows = false;
    return error;
}

/* ---- These take it ---- */

omk_status opencl_reclaim(struct opencl_device *device)
{
    pthread_mutex_lock(&device->lock);
    const cl_int error = reclaim(device);
    pthread_mutex_unlock(&device->lock);
    return opencl_status(error, "give the host its memory back");
}

void opencl_inherit_loans(struct opencl_queue *queue)
{
    pthread_mutex_lock(&queue->device->lock);
    if (queue->device->lent)
        queue->borrows = true;
    pthread_mutex_unlock(&queue->device->lock);
}

static bool has_address(const struct opencl_buffer *buffer) { return buffer && buffer->address; }

/* The lock is held until the command is queued, or another thread's finish could take the buffers back. */
omk_status opencl_with_buffers(struct opencl_queue *queue, int count, void *const *buffers,
                               omk_status (*enqueue)(const void *context), const void *context)
{
    int first = 0;
    while (first < count && !has_address(buffers[first]))
        first++;
    if (first == count)
        return enqueue(context);

    cl_int error = CL_SUCCESS;
    pthread_mutex_lock(&queue->device->lock);
    for (int i = first; i < count && error == CL_SUCCESS; i++)
        if (has_address(buffers[i]) && ((const struct opencl_buffer *)buffers[i])->is_twin)
            error = reclaim(queue->device);
    queue->borrows = true;
    for (int i = first; i < count && error == CL_SUCCESS; i++)
        if (has_address(buffers[i]))
            error = lend(buffers[i]);
    const omk_status status =
        error == CL_SUCCESS ? enqueue(context) : opencl_status(error, "give the device the host's memory");
    pthread_mutex_unlock(&queue->device->lock);
    return status;
}

static omk_status enqueue_nothing(const void *context)
{
    (void)context;
    return OMK_OK;
}

omk_status opencl_native_memory(void *queue, const struct allocation *allocation, void **memory)
{
    *memory = allocation->native;
    return opencl_with_buffers(queue, 1, &allocation->handle, enqueue_nothing, NULL);
}

/* ---- Entering and leaving ---- */

static void enter(struct opencl_buffer *buffer)
{
    pthread_mutex_lock(&list_lock);
    for (struct opencl_buffer *other = shared; other && !buffer->device->works_in_host_memory;
         other = other->next)
        if (other->device == buffer->device && other->backing != BACKING_SVM &&
            overlaps(other, buffer->address, buffer->size))
            other->is_twin = buffer->is_twin = true;
    buffer->next = shared;
    buffer->link = &shared;
    if (shared)
        shared->link = &buffer->next;
    shared = buffer;
    pthread_mutex_unlock(&list_lock);
}

static void leave(struct opencl_buffer *buffer)
{
    pthread_mutex_lock(&list_lock);
    *buffer->link = buffer->next;
    if (buffer->next)
        buffer->next->link = buffer->link;
    pthread_mutex_unlock(&list_lock);
}

omk_status opencl_share(struct opencl_buffer *buffer)
{
    const omk_status status = buffer->is_coherent ? OMK_OK : opencl_status(map(buffer), "map a buffer");
    if (status == OMK_OK)
        enter(buffer);
    return status;
}

/* A driver may keep a buffer that is mapped for ever, so it is lent one last time. */
void opencl_unshare(struct opencl_buffer *buffer)
{
    struct opencl_device *device = buffer->device;
    pthread_mutex_lock(&device->lock);
    (void)finish_borrowers(device);
    buffer->is_twin = false;
    (void)lend(buffer);
    struct opencl_buffer **link = &device->lent;
    while (*link && *link != buffer)
        link = &(*link)->next_lent;
    if (*link)
        *link = buffer->next_lent;
    pthread_mutex_unlock(&device->lock);
    leave(buffer);
    free(buffer->as_lent);
}

/* Streams, copies and events. */
#include <stdlib.h>

#include "backend/gpu/gpu.h"
#include "base/error.h"

/* A stream does not wait for the null stream, on which other libraries in the process may be working. */
omk_status gpu_queue_open(void *device, void **opened)
{
    struct gpu *gpu = device;
    struct gpu_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return out_of_memory();
    const omk_status status =
        context_do(&gpu->context, "create a stream", stream_create, &queue->stream, GPU_STREAM_NON_BLOCKING);
    if (status != OMK_OK) {
        free(queue);
        return status;
    }
    queue->gpu = gpu;
    pthread_mutex_lock(&gpu->lock);
    queue->next = gpu->queues;
    gpu->queues = queue;
    pthread_mutex_unlock(&gpu->lock);
    *opened = queue;
    return OMK_OK;
}

void gpu_queue_close(void *state)
{
    struct gpu_queue *queue = state;
    struct gpu *gpu = queue->gpu;
    queue_drain(queue);
    pthread_mutex_lock(&gpu->lock);
    struct gpu_queue **link = &gpu->queues;
    while (*link != queue)
        link = &(*link)->next;
    *link = queue->next;
    pthread_mutex_unlock(&gpu->lock);
    context_clean_up(&gpu->context, stream_destroy, queue->stream);
    free(queue);
}

omk_status gpu_finish(void *state)
{
    struct gpu_queue *queue = state;
    const int result = queue_drain(queue);
    if (queue->gpu->pool.is_overfull)
        pool_trim(queue->gpu);
    return driver_check(queue->gpu->context.driver, result, "finish the queue's work");
}

/* ---- Copies ---- */

static char *address_of(struct place place)
{
    return place.allocation ? (char *)place.allocation->address + place.offset : place.host;
}

/* The driver tells from the addresses where each side lies. */
static int submit_copy(struct gpu_queue *queue, char *to, const char *from, size_t size)
{
    const struct context *context = &queue->gpu->context;
    const enum vendor vendor = context->driver->vendor;
    int result = GPU_SUCCESS;
    for (size_t part; size > 0 && result == GPU_SUCCESS; to += part, from += part, size -= part) {
        part = bytes_before_edge(vendor, to, bytes_before_edge(vendor, from, size));
        result = vendor == VENDOR_CUDA
                     ? context_call(context, cuda_copy, to, from, part, queue->stream)
                     : context_call(context, hip_copy, to, from, part, GPU_HIP_COPY_INFERRED, queue->stream);
    }
    queue->submitted++;
    return result;
}

omk_status gpu_copy(void *state, struct place to, struct place from, size_t size)
{
    struct gpu_queue *queue = state;
    registrations_hold();
    const int result = submit_copy(queue, address_of(to), address_of(from), size);
    /* Even after a failure, since the first parts may be under way. */
    const int waited = to.allocation && from.allocation ? GPU_SUCCESS : queue_drain(queue);
    registrations_let_go();
    return driver_check(queue->gpu->context.driver, result != GPU_SUCCESS ? result : waited, "copy");
}

/* Without this the driver copies through the host, so a refusal only costs time. */
static void try_direct_access(const struct gpu *gpu, const struct gpu *peer)
{
    const struct context *context = &gpu->context;
    int can = 0;
    if (context->device == peer->context.device ||
        context->driver->api.can_access_peer(&can, context->device, peer->context.device) != GPU_SUCCESS ||
        !can)
        return;
    if (context->driver->vendor == VENDOR_CUDA)
        context_call(context, cuda_enable_peer, peer->context.handle, 0);
    else
        context_call(context, hip_enable_peer, peer->context.device, 0);
}

omk_status gpu_copy_peer(void *queue, void *to_device, struct place to, void *from_device, struct place from,
                         size_t size)
{
    const struct gpu *own = ((struct gpu_queue *)queue)->gpu;
    try_direct_access(own, own == to_device ? from_device : to_device);
    return gpu_copy(queue, to, from, size);
}

/* ---- Events ---- */

omk_status gpu_mark(void *state, void **marked)
{
    const struct gpu_queue *queue = state;
    const struct context *context = &queue->gpu->context;
    void *event = NULL;
    omk_status status = context_do(context, "create an event", event_create, &event, 0);
    if (status != OMK_OK)
        return status;
    status = context_do(context, "record an event", event_record, event, queue->stream);
    if (status == OMK_OK)
        *marked = event;
    else
        gpu_event_free(queue->gpu, event);
    return status;
}

omk_status gpu_await(void *state, void *event)
{
    const struct gpu_queue *queue = state;
    return context_do(&queue->gpu->context, "make the queue wait", stream_await, queue->stream, event, 0);
}

omk_status gpu_event_wait(void *device, void *event)
{
    return context_do(&((struct gpu *)device)->context, "wait for the event", event_wait, event);
}

omk_status gpu_elapsed(void *device, void *start, void *end, double *seconds)
{
    float milliseconds = 0;
    const omk_status status = context_do(&((struct gpu *)device)->context, "time the events", event_elapsed,
                                         &milliseconds, start, end);
    if (status == OMK_OK)
        *seconds = milliseconds / 1e3;
    return status;
}

void gpu_event_free(void *device, void *event)
{
    context_clean_up(&((struct gpu *)device)->context, event_destroy, event);
}

/* ---- Other libraries ---- */

omk_native_queue gpu_native_queue(void *state)
{
    struct gpu_queue *queue = state;
    queue->is_shared = true;
    return (omk_native_queue){queue->stream, queue->gpu->context.handle};
}

omk_status gpu_precede(void *state, void *stream)
{
    struct gpu *gpu = ((struct gpu_queue *)state)->gpu;
    void *event = NULL;
    omk_status status = gpu_mark(state, &event);
    if (status != OMK_OK)
        return status;
    status = context_do(&gpu->context, "make the consumer's stream wait", stream_await, stream, event, 0);
    gpu_event_free(gpu, event);
    return status;
}

omk_status gpu_native_memory(void *state, const struct allocation *allocation, void **memory)
{
    (void)state;
    *memory = allocation->handle;
    return OMK_OK;
}

/* Queues, the copies that they make, and events. */
#include <stdlib.h>

#include "backend/opencl/opencl.h"
#include "base/error.h"

omk_status opencl_queue_open(void *state, void **opened)
{
    struct opencl_device *device = state;
    struct opencl_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return out_of_memory();
    cl_int error = CL_SUCCESS;
    queue->device = device;
    queue->commands = cl.CreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &error);
    if (error != CL_SUCCESS) {
        free(queue);
        return opencl_status(error, "make a queue");
    }
    pthread_mutex_lock(&device->lock);
    const omk_status status = opencl_follow_reuse(device, queue->commands);
    if (status == OMK_OK) {
        queue->next = device->queues;
        *opened = device->queues = queue;
    }
    pthread_mutex_unlock(&device->lock);
    if (status != OMK_OK) {
        cl.ReleaseCommandQueue(queue->commands);
        free(queue);
    }
    return status;
}

void opencl_queue_close(void *state)
{
    struct opencl_queue *queue = state;
    (void)opencl_finish(queue);
    pthread_mutex_lock(&queue->device->lock);
    struct opencl_queue **link = &queue->device->queues;
    while (*link != queue)
        link = &(*link)->next;
    *link = queue->next;
    pthread_mutex_unlock(&queue->device->lock);
    cl.ReleaseCommandQueue(queue->commands);
    free(queue);
}

omk_status opencl_finish(void *state)
{
    struct opencl_queue *queue = state;
    const cl_int error = cl.Finish(queue->commands);
    const omk_status status = queue->borrows ? opencl_reclaim(queue->device) : OMK_OK;
    return error == CL_SUCCESS ? status : opencl_status(error, "finish the queue's work");
}

void opencl_drain(struct opencl_device *device)
{
    pthread_mutex_lock(&device->lock);
    for (const struct opencl_queue *queue = device->queues; queue; queue = queue->next)
        cl.Finish(queue->commands);
    pthread_mutex_unlock(&device->lock);
}

struct copy {
    cl_command_queue commands;
    const struct opencl_buffer *to_buffer, *from_buffer;
    struct place to, from;
    size_t size;
};

static omk_status enqueue_copy(const void *context)
{
    const struct copy *copy = context;
    if (copy->to_buffer && copy->from_buffer)
        return opencl_status(cl.EnqueueCopyBuffer(copy->commands, copy->from_buffer->memory,
                                                  copy->to_buffer->memory, copy->from.offset, copy->to.offset,
                                                  copy->size, NO_EVENTS),
                             "copy on the device");
    if (copy->to_buffer)
        return opencl_status(cl.EnqueueWriteBuffer(copy->commands, copy->to_buffer->memory, true,
                                                   copy->to.offset, copy->size, copy->from.host, NO_EVENTS),
                             "copy to the device");
    return opencl_status(cl.EnqueueReadBuffer(copy->commands, copy->from_buffer->memory, true,
                                              copy->from.offset, copy->size, copy->to.host, NO_EVENTS),
                         "copy from the device");
}

omk_status opencl_copy(void *state, struct place to, struct place from, size_t size)
{
    struct opencl_queue *queue = state;
    void *const buffers[] = {to.allocation ? to.allocation->handle : NULL,
                             from.allocation ? from.allocation->handle : NULL};
    const struct copy copy = {queue->commands, buffers[0], buffers[1], to, from, size};
    const omk_status status = opencl_with_buffers(queue, COUNT_OF(buffers), buffers, enqueue_copy, &copy);
    /* A caller who has waited for the queue may well look at the memory that it shares. */
    const bool has_waited = !to.allocation || !from.allocation;
    return status == OMK_OK && has_waited && queue->borrows ? opencl_finish(queue) : status;
}

/* Another queue may wait for an event only once its own has been flushed. */
omk_status opencl_mark(void *state, void **event)
{
    const struct opencl_queue *queue = state;
    cl_event marker = NULL;
    cl_int error = cl.EnqueueMarkerWithWaitList(queue->commands, 0, NULL, &marker);
    if (error == CL_SUCCESS && (error = cl.Flush(queue->commands)) != CL_SUCCESS)
        cl.ReleaseEvent(marker);
    if (error == CL_SUCCESS)
        *event = marker;
    return opencl_status(error, "make an event");
}

omk_status opencl_await(void *state, void *event)
{
    struct opencl_queue *queue = state;
    opencl_inherit_loans(queue);
    return opencl_status(cl.EnqueueBarrierWithWaitList(queue->commands, 1, &(cl_event){event}, NULL),
                         "order the queue after the event");
}

omk_status opencl_event_wait(void *device, void *event)
{
    const omk_status status = opencl_status(cl.WaitForEvents(1, &(cl_event){event}), "wait for the event");
    return status == OMK_OK ? opencl_reclaim(device) : status;
}

omk_status opencl_elapsed(void *device, void *start, void *end, double *seconds)
{
    (void)device;
    cl_ulong from = 0, to = 0;
    cl_int error = cl.GetEventProfilingInfo(start, CL_PROFILING_COMMAND_END, sizeof from, &from, NULL);
    if (error == CL_SUCCESS)
        error = cl.GetEventProfilingInfo(end, CL_PROFILING_COMMAND_END, sizeof to, &to, NULL);
    if (error == CL_SUCCESS)
        *seconds = 1e-9 * (double)(int64_t)(to - from);
    return opencl_status(error, "read an event's time");
}

void opencl_event_free(void *device, void *event)
{
    (void)device;
    cl.ReleaseEvent(event);
}

omk_native_queue opencl_native_queue(void *state)
{
    const struct opencl_queue *queue = state;
    return (omk_native_queue){queue->commands, queue->device->context};
}

omk_status opencl_precede(void *state, void *commands)
{
    void *event = NULL;
    const omk_status status = opencl_mark(state, &event);
    if (status != OMK_OK)
        return status;
    const cl_int error = cl.EnqueueBarrierWithWaitList(commands, 1, &(cl_event){event}, NULL);
    cl.ReleaseEvent(event);
    return opencl_status(error, "make the consumer's queue wait");
}

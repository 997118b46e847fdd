/* Knowing when queued work is done. A fence has an event on each queue that was busy. */
#include <stdlib.h>

#include "backend/gpu/gpu.h"

struct fence {
    struct fence *next;
    void *event;
};

static bool is_busy(const struct gpu_queue *queue)
{
    return queue->is_shared || queue->submitted != queue->finished;
}

/* Work is counted once the stream has it, so all that was counted before the wait is done after it. */
int queue_drain(struct gpu_queue *queue)
{
    const unsigned long long submitted = queue->submitted;
    const int result = context_call(&queue->gpu->context, stream_finish, queue->stream);
    /* The caller may free what the work uses whatever it hears, so one failure must not leave work behind. */
    if (result == GPU_SUCCESS ||
        context_call(&queue->gpu->context, stream_finish, queue->stream) == GPU_SUCCESS)
        queue->finished = submitted;
    return result;
}

void gpu_drain(struct gpu *gpu)
{
    pthread_mutex_lock(&gpu->lock);
    for (struct gpu_queue *queue = gpu->queues; queue; queue = queue->next)
        if (is_busy(queue))
            queue_drain(queue);
    pthread_mutex_unlock(&gpu->lock);
}

static bool extend(struct fence **fence, const struct gpu_queue *queue)
{
    const struct context *context = &queue->gpu->context;
    struct fence *link = calloc(1, sizeof *link);
    if (!link || context_call(context, event_create, &link->event, GPU_EVENT_UNTIMED) != GPU_SUCCESS) {
        free(link);
        return false;
    }
    if (context_call(context, event_record, link->event, queue->stream) != GPU_SUCCESS) {
        fence_free(queue->gpu, link);
        return false;
    }
    link->next = *fence;
    *fence = link;
    return true;
}

/* A queue that cannot have an event is waited for at once. */
struct fence *fence_new(struct gpu *gpu)
{
    struct fence *fence = NULL;
    pthread_mutex_lock(&gpu->lock);
    for (struct gpu_queue *queue = gpu->queues; queue; queue = queue->next)
        if (is_busy(queue) && !extend(&fence, queue))
            queue_drain(queue);
    pthread_mutex_unlock(&gpu->lock);
    return fence;
}

bool fence_has_passed(const struct gpu *gpu, const struct fence *fence)
{
    while (fence && context_call(&gpu->context, event_query, fence->event) == GPU_SUCCESS)
        fence = fence->next;
    return !fence;
}

void fence_wait(struct gpu *gpu, const struct fence *fence)
{
    while (fence && context_call(&gpu->context, event_wait, fence->event) == GPU_SUCCESS)
        fence = fence->next;
    if (fence)
        gpu_drain(gpu);
}

void fence_free(const struct gpu *gpu, struct fence *fence)
{
    for (struct fence *next; fence; fence = next) {
        next = fence->next;
        context_clean_up(&gpu->context, event_destroy, fence->event);
        free(fence);
    }
}

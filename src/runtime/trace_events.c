/* Timing work that runs later. An event goes before and after it, and their times are read once the host has
 * waited for the queue anyway, so the device never stands idle for the trace. */
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/trace_parts.h"

/* With this many under way the host waits for the oldest, as a driver with a full queue would make it. */
enum { MAX_TIMINGS = 1024 };
/* Above any thread's id. */
enum { FIRST_QUEUE_TRACK = 1 << 30 };

struct timing {
    struct sample sample;
    void *start, *end;
};

struct queue_clock {
    struct queue_clock *next;
    omk_device *device;
    struct track track;

    pthread_mutex_t lock;
    void *last; /* the end of the latest work that was recorded, or NULL */
    int64_t last_time;
    size_t oldest, count;
    struct timing timings[MAX_TIMINGS];
};

/* It comes before a clock's own lock. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct queue_clock *clocks;

/* NULL without memory. */
static struct queue_clock *clock_of(omk_queue *queue)
{
    if (queue->clock)
        return queue->clock;
    const omk_device *device = queue->device;
    pthread_mutex_lock(&list_lock);
    struct queue_clock *clock = queue->clock ? NULL : calloc(1, sizeof *clock);
    if (clock) {
        clock->next = clocks;
        clock->device = queue->device;
        clock->track.id = FIRST_QUEUE_TRACK + (int64_t)(queue->identity % FIRST_QUEUE_TRACK);
        snprintf(clock->track.name, sizeof clock->track.name, "%s:%d %s", device->named->name,
                 device->info.ordinal, queue == device->default_queue ? "default queue" : "queue");
        pthread_mutex_init(&clock->lock, NULL);
        queue->clock = clocks = clock;
    }
    pthread_mutex_unlock(&list_lock);
    return queue->clock;
}

static void free_event(const omk_device *device, void *event)
{
    if (event)
        device->backend->event_free(device->state, event);
}

static bool read_elapsed(const omk_device *device, void *start, void *end, int64_t *nanoseconds)
{
    double seconds = 0;
    const bool is_known = device->backend->elapsed(device->state, start, end, &seconds) == OMK_OK;
    *nanoseconds = llround(1e9 * seconds);
    return is_known;
}

/* The device's clock places work after the work before it. Nothing starts before it was given, which ties
 * that clock to the host's. Work that has other work inside it ends after that, and so has a negative gap. */
static void place(struct queue_clock *clock, struct timing *timing)
{
    struct sample *sample = &timing->sample;
    int64_t gap;
    if (clock->last && read_elapsed(clock->device, clock->last, timing->start, &gap))
        sample->start = gap < 0 ? clock->last_time + gap : larger(sample->start, clock->last_time + gap);
    clock->last_time = sample->start + sample->duration;
    void *const earlier = clock->last;
    clock->last = timing->end;
    timing->end = earlier;
}

/* A wait may be the one call that hears of a fault, so that is kept for the user's next. */
static void collect_oldest(struct queue_clock *clock)
{
    omk_device *device = clock->device;
    struct timing *timing = &clock->timings[clock->oldest];
    clock->oldest = (clock->oldest + 1) % MAX_TIMINGS;
    clock->count--;
    const omk_status status = device->backend->event_wait(device->state, timing->end);
    device_keep_fault(device, status);
    if (status == OMK_OK && read_elapsed(device, timing->start, timing->end, &timing->sample.duration)) {
        place(clock, timing);
        totals_add(device, &timing->sample);
        trace_file_add(&clock->track, &timing->sample);
    }
    free_event(device, timing->start);
    free_event(device, timing->end);
}

static void collect(struct queue_clock *clock)
{
    pthread_mutex_lock(&clock->lock);
    while (clock->count > 0)
        collect_oldest(clock);
    pthread_mutex_unlock(&clock->lock);
}

static void keep(struct queue_clock *clock, const struct timing *timing)
{
    pthread_mutex_lock(&clock->lock);
    if (clock->count == MAX_TIMINGS)
        collect_oldest(clock);
    clock->timings[(clock->oldest + clock->count++) % MAX_TIMINGS] = *timing;
    pthread_mutex_unlock(&clock->lock);
}

/* Work that cannot be timed is still done. */
omk_status events_time(omk_queue *queue, const struct sample *sample,
                       omk_status (*work)(omk_queue *queue, const void *context), const void *context)
{
    const omk_backend *backend = queue->device->backend;
    struct queue_clock *clock = clock_of(queue);
    struct timing timing = {.sample = *sample};
    if (!clock || backend->mark(queue->state, &timing.start) != OMK_OK)
        return work(queue, context);
    const omk_status status = work(queue, context);
    if (status == OMK_OK && backend->mark(queue->state, &timing.end) == OMK_OK)
        keep(clock, &timing);
    else
        free_event(queue->device, timing.start);
    return status;
}

void trace_collect(omk_queue *queue)
{
    if (queue->clock)
        collect(queue->clock);
}

void events_collect_all(void)
{
    pthread_mutex_lock(&list_lock);
    for (struct queue_clock *clock = clocks; clock; clock = clock->next)
        collect(clock);
    pthread_mutex_unlock(&list_lock);
}

void trace_close_queue(omk_queue *queue)
{
    if (!queue->clock)
        return;
    collect(queue->clock);
    struct queue_clock *clock = atomic_exchange(&queue->clock, NULL), **link = &clocks;
    pthread_mutex_lock(&list_lock);
    while (*link != clock)
        link = &(*link)->next;
    *link = clock->next;
    pthread_mutex_unlock(&list_lock);
    free_event(clock->device, clock->last);
    pthread_mutex_destroy(&clock->lock);
    free(clock);
}

/* A child may not touch its parent's events, even to free them. */
void events_fork(enum fork_step step)
{
    for (struct queue_clock *clock = step == IN_CHILD ? clocks : NULL; clock; clock = clock->next) {
        pthread_mutex_init(&clock->lock, NULL);
        clock->count = 0;
        clock->last = NULL;
    }
    (step == BEFORE_FORK ? pthread_mutex_lock : pthread_mutex_unlock)(&list_lock);
}

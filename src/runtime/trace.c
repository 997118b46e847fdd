#include "runtime/trace.h"

#include <time.h>

_Atomic bool trace_is_on;

int64_t trace_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

omk_status trace_work(omk_queue *queue, const char *name, int64_t bytes,
                      omk_status (*work)(omk_queue *queue, const void *context), const void *context)
{
    (void)name, (void)bytes;
    return work(queue, context);
}

void trace_span(const char *name, int64_t start, int64_t end) { (void)name, (void)start, (void)end; }

void trace_count(const omk_device *device, const char *name, int64_t duration, int64_t bytes)
{
    (void)device, (void)name, (void)duration, (void)bytes;
}

/* The cuda and hip back ends, which differ only in their tables of symbols and in a few calls. */
#ifndef BACKEND_GPU_GPU_H
#define BACKEND_GPU_GPU_H

#include <pthread.h>
#include <stdatomic.h>

#include "backend/backend.h"
#include "backend/gpu/driver.h"

struct gpu_queue {
    struct gpu *gpu;
    void *stream;
    struct gpu_queue *next;
    atomic_ullong submitted, finished; /* counts of work; they are equal when none can be pending */
    atomic_bool is_shared;             /* others put work on it, which is not counted */
};

/* Memory that was freed, and is kept for the next allocation of its size and kind. */
struct pool {
    pthread_mutex_t lock;
    struct block *blocks; /* the oldest first */
    size_t count, size;
    atomic_bool is_overfull;
    struct gpu *next; /* among all that have a pool */
};

struct gpu {
    struct context context;
    int ordinal;
    size_t memory;
    int cache_preference;
    struct target target;
    void *zeroing_stream;
    struct pool pool;

    pthread_mutex_t lock; /* guards the list; it may be taken with the pool's lock held */
    struct gpu_queue *queues;
};

/* Where the contract in backend.h describes a function, it is not repeated here. */

/* queue.c */
omk_status gpu_queue_open(void *device, void **opened);
void gpu_queue_close(void *state);
omk_status gpu_finish(void *state);
omk_status gpu_copy(void *state, struct place to, struct place from, size_t size);
omk_status gpu_copy_peer(void *queue, void *to_device, struct place to, void *from_device, struct place from,
                         size_t size);
omk_status gpu_mark(void *state, void **marked);
omk_status gpu_await(void *state, void *event);
omk_status gpu_event_wait(void *device, void *event);
omk_status gpu_elapsed(void *device, void *start, void *end, double *seconds);
void gpu_event_free(void *device, void *event);
omk_native_queue gpu_native_queue(void *state);
omk_status gpu_precede(void *state, void *stream);
omk_status gpu_native_memory(void *state, const struct allocation *allocation, void **memory);

/* fence.c: the work that a device's queues held at some moment. NULL stands for none. */
struct fence;
struct fence *fence_new(struct gpu *gpu);
bool fence_has_passed(const struct gpu *gpu, const struct fence *fence);
void fence_wait(struct gpu *gpu, const struct fence *fence);
void fence_free(const struct gpu *gpu, struct fence *fence);
/* Waits for all queues. A fault stays with the driver, which reports it again to the next caller. */
void gpu_drain(struct gpu *gpu);
/* The same for one queue, with the driver's result. */
int queue_drain(struct gpu_queue *queue);

/* pool.c */
void pool_open(struct gpu *gpu);
void pool_close(struct gpu *gpu);
omk_status gpu_allocate(void *device, struct allocation *allocation, bool zero);
void gpu_free(void *device, const struct allocation *allocation);
/* Gives back what the pool holds beyond its limits, as far as no work can be using it. */
void pool_trim(struct gpu *gpu);
/* Empties the pools of all that have this GPU open, after the work that may use them. */
void pool_relieve(const struct gpu *gpu);
/* Sets `result` by context_call. A function that finds no memory gets a second try after pool_relieve. */
#define call_with_relief(result, gpu, ...)                         \
    do {                                                           \
        (result) = context_call(&(gpu)->context, __VA_ARGS__);     \
        if ((result) == GPU_OUT_OF_MEMORY) {                       \
            pool_relieve(gpu);                                     \
            (result) = context_call(&(gpu)->context, __VA_ARGS__); \
        }                                                          \
    } while (0)

/* adopt.c */
omk_status gpu_adopt(void *device, struct allocation *allocation);
void gpu_disown(void *device, const struct allocation *allocation);
bool gpu_owns(enum vendor vendor, const void *pointer);
/* Between these two, no host memory is registered or unregistered. */
void registrations_hold(void);
void registrations_let_go(void);
/* How many of these bytes come before the next edge of a registration, which no single copy may cross. */
size_t bytes_before_edge(enum vendor vendor, const void *address, size_t size);

/* program.c */
omk_status gpu_load(void *device, const void *code, size_t size, void **loaded);
omk_status gpu_load_foreign(void *device, const struct foreign_code *code, void **loaded);
void gpu_unload(void *device, void *program);
omk_status gpu_launch(void *state, void *program, const struct dispatch *dispatch);
/* A dispatch as the driver takes it. The arguments point into the dispatch's buffers, and the last to `last`.
 */
struct kernel_call {
    void *function;
    unsigned grid[GRID_RANK], block[GRID_RANK], shared_bytes;
    void *arguments[MAX_BUFFERS + 1];
};
void kernel_call_prepare(struct kernel_call *call, const void *loaded, const struct dispatch *dispatch,
                         const void *last);

/* sequence.c */
omk_status gpu_sequence_new(void *device, size_t count, const struct sequence_step *steps, void **made);
omk_status gpu_sequence_change(void *state, size_t index, const struct sequence_step *step);
omk_status gpu_sequence_run(void *queue_state, void *state);
void gpu_sequence_free(void *state);

#endif

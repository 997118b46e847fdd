/* The contract between the core and a back end, which knows only memory, compiling and launching.
 *
 * The core validates, so a back end gets no empty copy, launch or allocation, and no range out of bounds. A
 * function that fails drafts its message with `failure` and leaves nothing to free. Any thread may call any
 * function at any time, also for one queue. The core closes a device only after all that was made on it. */
#ifndef BACKEND_BACKEND_H
#define BACKEND_BACKEND_H

#include "base/options.h"
#include "base/target.h"

struct device_info {
    char name[128];
    int ordinal;
    int threads;    /* that can run at once */
    int64_t memory; /* bytes */
    /* A launch that moves more bytes than this has nothing to gain from the processor's caches. */
    int64_t stream_threshold;
    struct target target;
    /* A back end that only chooses among others names the one that it opened, which then gets all calls. */
    const struct omk_backend *delegate;
};

struct allocation {
    void *handle;  /* what a launch is given */
    void *address; /* the raw pointer, which the host may be unable to follow; NULL if there is none */
    void *native;  /* the vendor's own buffer, where that is no pointer; else NULL */
    size_t size;
    omk_memory memory;
    bool was_exported; /* so work on queues that are not ours may still use it when it is freed */
};

/* One side of a copy: bytes into an allocation, or host memory if that is NULL. */
struct place {
    const struct allocation *allocation;
    size_t offset;
    void *host;
};

struct compilation {
    const char *source; /* for a device, it includes no file */
    enum math_mode math;
    struct text *report; /* if not NULL, gets lines on what the compiler made of it */
    /* If not NULL, set when the compiler found headers of the user's that the source does not hold. */
    bool *read_more;
};

/* A launch of a program's function ENTRY_NAME.
 *
 * On the host it is `void (void *const *buffers, const void *words, int64_t begin, int64_t end)`, and runs
 * that range of items. On a device it takes each buffer and then the words: as one struct by value if
 * words_go_by_value, else as a pointer to device memory. It wants a thread for each lane of each item; the
 * dialect's prelude says how they are numbered, and whether fewer will do. */
struct dispatch {
    int buffer_count;
    void *const *buffers;  /* handles of allocations; NULL for an empty array */
    const int64_t *counts; /* for each buffer, the elements of the view that is used */
    size_t word_count;
    const int64_t *words;     /* aligned to 64 bytes; both lists may change once the call returns */
    bool words_are_in_memory; /* even if they would fit among the arguments */
    int64_t items;
    int lanes;     /* of an item; on a device 1 or the tile width */
    int group;     /* if not 0, an item is instead a group of just this many threads, with barriers */
    int64_t bytes; /* about how many it reads and writes */

    /* The shape of the points. Code for DIALECT_CHECK names them by their places in C order. */
    int rank;
    const int64_t *shape;
};

/* Code from another compiler. The words of its dispatch are the grid, in blocks from x to z, and then each
 * parameter's bytes. Nothing else of that dispatch counts. */
enum { GRID_RANK = 3 };
struct foreign_code {
    const void *bytes; /* they say where they end */
    const char *entry;
    unsigned block[GRID_RANK], shared_bytes;
    int parameter_count;
    size_t places[OMK_MAX_ARGUMENTS]; /* the word at which each parameter starts */
};

static inline bool words_go_by_value(const struct target *target, const struct dispatch *dispatch)
{
    return !dispatch->words_are_in_memory && words_fit(target, dispatch->buffer_count, dispatch->word_count);
}

/* One launch of a sequence. It comes after the steps before the last one that `waits`, counting itself, and
 * may run beside the others. */
struct sequence_step {
    void *program;
    const struct dispatch *dispatch;
    bool waits;
};

/* What a back end whose programs run on the host lets the core do by itself. */
typedef void range_function(void *const *buffers, const void *words, int64_t begin, int64_t end);
struct host_access {
    range_function *(*function_of)(void *program);
    /* Calls `body` on each thread of one parallel region, where it may call `barrier`. */
    void (*run_team)(void *device, void (*body)(void *context, int thread, int threads), void *context);
    void (*barrier)(void);
};

struct omk_backend {
    const char *name, *alias;
    const struct option *options; /* they include device-id */
    /* The options with which "auto" tries it before it settles for openmp, or NULL. */
    const char *automatic;
    /* Optional: false spares "auto" the cost of trying. */
    bool (*may_have_gpu)(void);

    /* With no device it gives 0, and drafts why and how to get one. */
    int (*count)(void);
    /* Optional, where ordinals do not reach all devices: appends a spec and a newline for each. */
    void (*list)(struct text *specs);
    /* Fills `info`, which starts zeroed. A missing compiler is no failure until something is compiled. */
    omk_status (*open)(const struct options *options, struct device_info *info, void **device);
    void (*close)(void *device);

    /* Memory is aligned as the target says, and any queue may use it at once. `allocation` arrives with its
     * size and kind. Work that is still queued may use what is freed. */
    omk_status (*allocate)(void *device, struct allocation *allocation, bool zero);
    void (*free)(void *device, const struct allocation *allocation);
    /* Makes the caller's memory at `address` usable in place; after a finish the caller sees what was
     * written. `disown` undoes it, after all queues have finished. Without these two the address is the
     * handle. */
    omk_status (*adopt)(void *device, struct allocation *allocation);
    void (*disown)(void *device, const struct allocation *allocation);
    /* The places do not overlap. With host memory on one side it blocks until that may be used again. */
    omk_status (*copy)(void *queue, struct place to, struct place from, size_t size);

    /* Appends the code. A fault in the source is OMK_COMPILE, with the compiler's messages. */
    omk_status (*compile)(const struct target *target, const struct compilation *compilation,
                          struct text *code);
    /* Work that is still queued may use a program that is unloaded. */
    omk_status (*load)(void *device, const void *code, size_t size, void **program);
    void (*unload)(void *device, void *program);
    omk_status (*launch)(void *queue, void *program, const struct dispatch *dispatch);

    /* Optional, for back ends whose work is asynchronous. Without them the device is its own queue. */
    omk_status (*queue_open)(void *device, void **queue);
    void (*queue_close)(void *queue); /* finishes it first */
    omk_status (*finish)(void *queue);

    /* Optional, all or none. Without them the core finishes the queue and reads the host's clock. An event
     * may outlive its queue, and be freed while work still waits for it. */
    omk_status (*mark)(void *queue, void **event);
    omk_status (*await)(void *queue, void *event); /* one device's */
    omk_status (*event_wait)(void *device, void *event);
    omk_status (*elapsed)(void *device, void *start, void *end, double *seconds); /* both have happened */
    void (*event_free)(void *device, void *event);

    /* Optional, all or none: launches that are replayed with one call. A sequence copies its steps, whose
     * programs and buffers outlive it. `sequence_new` may give OMK_UNAVAILABLE, and the core then launches
     * them one by one. A change gives one step new words of the same count, for later runs only. The core
     * makes one call at a time for a sequence, and may free it while a run is still queued. */
    omk_status (*sequence_new)(void *device, size_t count, const struct sequence_step *steps,
                               void **sequence);
    omk_status (*sequence_change)(void *sequence, size_t index, const struct sequence_step *step);
    omk_status (*sequence_run)(void *queue, void *sequence);
    void (*sequence_free)(void *sequence);
    const struct host_access *host; /* optional */
    const struct blas_calls *blas;  /* optional; see blas.h */

    /* Optional: `load` for foreign code. */
    omk_status (*load_foreign)(void *device, const struct foreign_code *code, void **program);
    /* Optional: a copy between two devices of this back end. The queue is on one, and the other is idle. */
    omk_status (*copy_peer)(void *queue, void *to_device, struct place to, void *from_device,
                            struct place from, size_t size);
    /* Optional: the memory kind of a result. `kinds` has a bit for each omk_memory among the operands, and
     * `usual` is the core's choice: their one kind, or unified if they differ, with host memory left out. */
    omk_memory (*result_memory)(void *device, unsigned kinds, omk_memory usual);
    /* Optional: whether the pointer is into this back end's memory. It loads no driver. */
    bool (*owns)(const void *pointer);

    /* Optional, both or none: the vendor's own queue, on which others may put work from then on; and making
     * the later work of someone else's wait for all that the queue has been given. */
    omk_native_queue (*native_queue)(void *queue);
    omk_status (*precede)(void *queue, void *native_queue);
    /* Optional: readies memory for others' work on the native queue, and gives what they know it by. Without
     * it that is the address. */
    omk_status (*native_memory)(void *queue, const struct allocation *allocation, void **memory);
    /* Optional, for native buffers that are no pointers: `adopt` for the one that arrives as the handle. */
    omk_status (*adopt_native)(void *device, struct allocation *allocation);
    /* Optional: false if the host may not use a part of this memory, which it can follow, while work uses
     * another part. */
    bool (*is_coherent)(const struct allocation *allocation);

    /* Optional: a target for `compile` where there is no device. The architecture may be empty. */
    omk_status (*target_open)(const char *architecture, struct target *target);
    void (*target_close)(struct target *target);
    /* Optional: how well a bundle's code for the target of that name and those needs runs on a device of this
     * target. More is better. With 0 it may not be loaded, and `objection`, unless that is NULL, may get the
     * reason. Without this function, code suits only a target of the same identity. */
    int (*suits)(const struct target *own, const char *name, const char *needs, struct text *objection);
};

extern const struct omk_backend serial_backend, openmp_backend, cuda_backend, hip_backend, opencl_backend,
    check_backend, mic_backend;

#endif

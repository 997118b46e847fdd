/* The parts of the OpenCL back end. Those named as members of struct omk_backend keep that contract. */
#ifndef BACKEND_OPENCL_OPENCL_H
#define BACKEND_OPENCL_OPENCL_H

#include <pthread.h>

#include "backend/backend.h"
#include "backend/opencl/api.h"
#include "backend/selection.h"

/* ---- discover.c: which devices there are ---- */

enum { MAX_OPENCL_DEVICES = 64 };

/* In the order of the option device-type, with one more that only mic asks for. */
enum opencl_kind { KIND_ALL, KIND_CPU, KIND_GPU, KIND_ACCELERATOR, KIND_XEON_PHI };

struct opencl_found {
    int count;
    struct opencl_identity {
        cl_platform_id platform;
        cl_device_id id;
        int platform_number, ordinal; /* the ordinal is among all of the platform's devices */
    } devices[MAX_OPENCL_DEVICES];
    struct candidate candidates[MAX_OPENCL_DEVICES];
};

/* `platform` is a number, a name or "any". Finding no device is a failure, which names those there are. */
omk_status opencl_find(const char *platform, enum opencl_kind kind, struct opencl_found *found);
bool opencl_is_kind(cl_device_id id, enum opencl_kind kind);

/* What a device does not answer is 0, or empty. */
uint64_t opencl_number(cl_device_id id, cl_uint what);
void opencl_add_text(cl_device_id id, cl_uint what, struct text *text);
bool opencl_has_extension(cl_device_id id, const char *name);

/* ---- opencl.c: a device ---- */

struct opencl_device {
    cl_device_id id;
    cl_context context;
    cl_command_queue errands; /* for short work of our own, which is waited for at once */
    struct target target;
    struct text identity;
    int units;
    size_t widest_group; /* work-items along dimension 0 */
    cl_ulong svm;        /* its capabilities */
    bool is_host;        /* it is the host's own processor */
    bool works_in_host_memory;
    uint64_t memory, largest_buffer;
    _Atomic uint64_t allocated, released; /* bytes; queued work may still hold the latter */

    pthread_mutex_t lock;              /* for the rest, and for whether buffers are lent */
    struct opencl_buffer *lent, *kept; /* of the latter, the latest come first */
    bool has_reused;
    struct opencl_queue *queues;
};

/* Opens the one that the option device-id picks; with no options, the first. */
omk_status opencl_open_among(const struct opencl_found *found, const struct options *options,
                             struct device_info *info, void **device);
void opencl_close(void *state);
/* Sets what follows from the kind of device. */
void opencl_shape_target(bool is_processor, bool fp64, struct target *target);

/* ---- queue.c ---- */

struct opencl_queue {
    struct opencl_device *device;
    cl_command_queue commands;
    _Atomic bool borrows; /* its work may use buffers that are lent */
    struct opencl_queue *next;
};

omk_status opencl_queue_open(void *state, void **opened);
void opencl_queue_close(void *state);
omk_status opencl_finish(void *state);
/* Waits for all queues, and reports nothing. */
void opencl_drain(struct opencl_device *device);
omk_status opencl_copy(void *state, struct place to, struct place from, size_t size);
omk_status opencl_mark(void *state, void **event);
omk_status opencl_await(void *state, void *event);
omk_status opencl_event_wait(void *device, void *event);
omk_status opencl_elapsed(void *device, void *start, void *end, double *seconds);
void opencl_event_free(void *device, void *event);
omk_native_queue opencl_native_queue(void *state);
omk_status opencl_precede(void *state, void *commands);

/* ---- memory.c ---- */

/* An allocation's handle. */
struct opencl_buffer {
    cl_mem memory;
    uint64_t identity; /* never 0, and never given twice, unlike an address */
    struct opencl_device *device;
    size_t size;
    bool is_foreign; /* the caller made it, and releases it */

    /* The rest is for memory that the host can reach. */
    void *address;
    enum { BACKING_CALLERS, BACKING_HEAP, BACKING_SVM } backing;
    bool is_shared;   /* sharing.c knows it */
    bool is_coherent; /* it needs no mapping */
    bool is_lent;     /* to the device; else it is mapped, and the host's */
    _Atomic bool is_twin;
    unsigned char *as_lent; /* a twin's bytes when it was lent, and room for as many again */
    struct opencl_buffer *next, **link, *next_lent;
};

omk_status opencl_allocate(void *device, struct allocation *allocation, bool zero);
omk_status opencl_adopt(void *device, struct allocation *allocation);
omk_status opencl_adopt_native(void *state, struct allocation *allocation);
void opencl_free(void *device, const struct allocation *allocation);
void opencl_buffer_free(struct opencl_buffer *buffer);

/* ---- pool.c: freed device buffers ---- */

/* False if the buffer is still the caller's to free. */
bool opencl_keep(struct opencl_buffer *buffer);
/* NULL if there is none to be had. */
struct opencl_buffer *opencl_reuse(struct opencl_device *device, size_t size);
/* False if it was empty already. */
bool opencl_empty_pool(struct opencl_device *device);
/* Puts a new queue, which is not yet listed, behind the work on reused buffers. It needs the device's lock.
 */
omk_status opencl_follow_reuse(const struct opencl_device *device, cl_command_queue commands);

/* ---- sharing.c: buffers that both the host and the device use ---- */

/* Enters a new buffer that has an address, as the host's. */
omk_status opencl_share(struct opencl_buffer *buffer);
/* Waits until no work uses it. */
void opencl_unshare(struct opencl_buffer *buffer);
bool opencl_owns(const void *pointer);
bool opencl_is_coherent(const struct allocation *allocation);
omk_status opencl_native_memory(void *queue, const struct allocation *allocation, void **memory);

/* Calls `enqueue` with these buffers, of which any may be NULL, in the device's hands. */
omk_status opencl_with_buffers(struct opencl_queue *queue, int count, void *const *buffers,
                               omk_status (*enqueue)(const void *context), const void *context);
/* For a queue that waits for another's work: a finish of it must show the host that work too. */
void opencl_inherit_loans(struct opencl_queue *queue);
/* Finishes the queues that borrow, and gives the host all that was lent. */
omk_status opencl_reclaim(struct opencl_device *device);

/* ---- compiler.c ---- */

omk_status opencl_compile(const struct target *target, const struct compilation *compilation,
                          struct text *code);
omk_status opencl_target_open(const char *architecture, struct target *target);
void opencl_target_close(struct target *target);

/* ---- program.c ---- */

omk_status opencl_program_load(void *state, const void *code, size_t size, void **loaded);
void opencl_program_unload(void *device, void *state);
omk_status opencl_launch(void *queue, void *program, const struct dispatch *dispatch);

/* presence.c */
bool opencl_may_have_gpu(void);

#endif

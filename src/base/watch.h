/* What code for DIALECT_CHECK says about itself, and tells the back end as it runs. The back end includes
 * this file, and the generator prints it. */
#ifndef OMK_WATCH_H
#define OMK_WATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum omk_watched_kind {
    OMK_WATCHED_VALUE, /* the same for all points, and on the stack */
    OMK_WATCHED_LOCAL, /* one point's components */
    OMK_WATCHED_WHOLE,
    OMK_WATCHED_SHARED /* a group's local memory */
};

enum omk_watched_access { OMK_READS, OMK_WRITES, OMK_UPDATES /* atomically */, OMK_ACCESS_KINDS };

struct omk_watched_operand {
    const char *name;
    enum omk_watched_kind kind;
    bool is_read, is_written, by_value;
    int buffer;             /* that holds its elements, or -1 */
    int size, element_size; /* bytes of its declared type, and of its array's */
    int rank;               /* the rest describe a local */
    const int64_t *shape;
    int64_t components;
};

/* A point's calls come in this order. An access is announced before it is made, and a bad one never returns.
 * A `caller` is a return address in the code. For a work-group kernel, read group for point.
 */
struct omk_watcher {
    void (*point_starts)(struct omk_watcher *self, int64_t item);
    void *(*local)(struct omk_watcher *self, int operand);
    /* Where each component lies in its array, in C order; for a whole array, its first element. */
    void (*element)(struct omk_watcher *self, int operand, const void *address);
    void (*call_starts)(struct omk_watcher *self);
    void (*access)(struct omk_watcher *self, const void *address, size_t size, enum omk_watched_access kind,
                   const void *caller);
    void (*call_returned)(struct omk_watcher *self);
    /* A combine has no call of `element`. This comes instead, before each store to its array. */
    void (*folds)(struct omk_watcher *self, int operand, const void *address, bool replaces);
    /* During the call of a work-group kernel. Items are numbered in C order. */
    void (*item_starts)(struct omk_watcher *self, int item, const void *caller);
    void (*item_ends)(struct omk_watcher *self);
    void (*group_waits)(struct omk_watcher *self, const void *caller);
};

/* The code exports one of these by this name. */
#define OMK_WATCHED_NAME "omk_watched"
struct omk_watched_kernel {
    const char *name;
    bool only_copies; /* so it may carry unwritten values along */
    int operand_count;
    const struct omk_watched_operand *operands;
    const char *image_begin;      /* of the loaded code, which holds the kernel's tables */
    struct omk_watcher **watcher; /* to be set for a run */
    int group_rank;               /* 0 unless it is a work-group kernel */
    int64_t group_shape[3];
};

#endif

/* Dense copies on the host of some of a storage's views. They are kept between mappings, so that one which is
 * still current need not be transferred again. The caller guards a list. */
#ifndef ARRAY_HOST_COPY_H
#define ARRAY_HOST_COPY_H

#include "array/array.h"

struct host_copy {
    struct host_copy *next; /* the most recently used come first */
    omk_array view;         /* no handle: it retains its map, but not the storage that holds this list */
    void *data;
    size_t size;
    int users;
    bool is_current;
};

/* The view's copy, with one more user; a new one is not current. NULL, with a draft, on failure. */
struct host_copy *host_copy_acquire(struct host_copy **list, const omk_array *view);
/* Takes a user away, and frees the unused copies that are past the limits. */
void host_copy_let_go(struct host_copy **list, struct host_copy *copy);

/* Notes a write to the array. */
void host_copies_outdate(struct host_copy *list, const omk_array *array);
void host_copies_free(struct host_copy **list);

#endif

#include "base/object.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/error.h"

struct header {
    alignas(max_align_t) atomic_size_t count;
    void (*destroy)(void *object);
    void *owner;
};

static struct header *header_of(void *object) { return (struct header *)object - 1; }

void *object_new(size_t size, void (*destroy)(void *object))
{
    struct header *header = calloc(1, sizeof *header + size);
    if (!header) {
        (void)out_of_memory();
        return NULL;
    }
    atomic_init(&header->count, 1);
    header->destroy = destroy;
    header->owner = header + 1;
    return header + 1;
}

void object_make_part_of(void *part, void *owner) { header_of(part)->owner = owner; }

void object_destroy(void *object)
{
    if (!object)
        return;
    struct header *header = header_of(object);
    if (header->destroy)
        header->destroy(object);
    free(header);
}

uint64_t object_new_identity(void)
{
    static atomic_uint_least64_t last;
    return atomic_fetch_add_explicit(&last, 1, memory_order_relaxed) + 1;
}

void *omk_retain(void *object)
{
    if (object)
        atomic_fetch_add_explicit(&header_of(header_of(object)->owner)->count, 1, memory_order_relaxed);
    return object;
}

bool object_retain_if_alive(void *object)
{
    atomic_size_t *count = &header_of(header_of(object)->owner)->count;
    size_t seen = atomic_load(count);
    while (seen > 0 && !atomic_compare_exchange_weak(count, &seen, seen + 1))
        continue;
    return seen > 0;
}

void omk_release(void *object)
{
    if (!object)
        return;
    void *owner = header_of(object)->owner;
    if (atomic_fetch_sub_explicit(&header_of(owner)->count, 1, memory_order_acq_rel) == 1)
        object_destroy(owner);
}

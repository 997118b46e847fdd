/* Read-only copies with equal contents share their storage. The table keeps nothing alive: a storage leaves
 * it when it is destroyed. A hash only finds a candidate, whose bytes are then compared. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/object.h"
#include "interop/wrap.h"
#include "launch/transfer.h"

enum { BUCKETS = 1024 };

struct constant {
    struct constant *next;
    uint64_t hash;
    omk_array model; /* no handle, and it retains nothing */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct constant *buckets[BUCKETS];

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint64_t hash_of(const char *bytes, size_t size)
{
    uint64_t hash = size, word;
    size_t at = 0;
    for (; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        hash = mix(hash, word);
    }
    for (; at < size; at++)
        hash = mix(hash, (unsigned char)bytes[at]);
    return hash;
}

static void leave(void *user)
{
    struct constant *constant = user;
    pthread_mutex_lock(&lock);
    struct constant **link = &buckets[constant->hash % BUCKETS];
    while (*link != constant)
        link = &(*link)->next;
    *link = constant->next;
    pthread_mutex_unlock(&lock);
    free(constant);
}

/* Without the memory for an entry the array is merely not shared. */
static void enter(const omk_array *array, uint64_t hash)
{
    struct constant *constant = malloc(sizeof *constant);
    if (!constant)
        return;
    array->storage->release = leave;
    array->storage->user = constant;
    pthread_mutex_lock(&lock);
    *constant = (struct constant){buckets[hash % BUCKETS], hash, *array};
    buckets[hash % BUCKETS] = constant;
    pthread_mutex_unlock(&lock);
}

static bool are_alike(const omk_array *a, const omk_array *b)
{
    return a->storage->device == b->storage->device && a->type == b->type &&
           a->storage->allocation.memory == b->storage->allocation.memory &&
           layouts_are_equal(&a->layout, &b->layout);
}

/* A new array on the storage of a constant that is like this one and has that hash, or NULL. */
static omk_array *find_candidate(const omk_array *array, uint64_t hash)
{
    pthread_mutex_lock(&lock);
    const struct constant *constant = buckets[hash % BUCKETS];
    while (constant && !(constant->hash == hash && are_alike(&constant->model, array) &&
                         object_retain_if_alive(constant->model.storage)))
        constant = constant->next;
    pthread_mutex_unlock(&lock);
    if (!constant)
        return NULL;
    omk_array *candidate = array_from_model(&constant->model);
    omk_release(constant->model.storage);
    return candidate;
}

/* The elements in C order, for the caller to free. */
static omk_status download(omk_array *array, void **bytes)
{
    const struct layout dense = layout_dense(array->layout.rank, array->layout.shape);
    *bytes = malloc(array_size(array));
    return *bytes ? array_transfer(array->storage->device->default_queue, TO_HOST, array, *bytes, &dense)
                  : out_of_memory();
}

/* A new handle: on an equal constant's storage, or else on the array's own. */
static omk_array *choose(omk_array *array, const void *bytes)
{
    const uint64_t hash = hash_of(bytes, array_size(array));
    omk_array *candidate = find_candidate(array, hash), *chosen = NULL;
    void *theirs = NULL;
    if (!candidate || download(candidate, &theirs) == OMK_OK)
        chosen = omk_retain(candidate && memcmp(theirs, bytes, array_size(array)) == 0 ? candidate : array);
    if (chosen == array)
        enter(array, hash);
    omk_release(candidate);
    free(theirs);
    return chosen;
}

omk_array *share_constant(omk_array *array, const void *bytes)
{
    if (array_count(array) == 0)
        return array;
    omk_array *chosen = NULL;
    void *downloaded = NULL;
    if (bytes || download(array, &downloaded) == OMK_OK)
        chosen = choose(array, bytes ? bytes : downloaded);
    free(downloaded);
    omk_release(array);
    return chosen;
}

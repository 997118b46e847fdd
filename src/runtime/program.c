#include "runtime/program.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/log.h"
#include "runtime/cache.h"

struct entry {
    struct entry *next;
    omk_device *device;
    uint64_t owner;
    void *program;
    size_t size;
    unsigned char bytes[];
};

/* Entries are unloaded with the lock held, so their device cannot close meanwhile. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *buckets[256];

static _Thread_local const omk_device *sharing_device;

static struct entry **bucket_of(uint64_t owner) { return &buckets[owner % COUNT_OF(buckets)]; }

static void *find(const struct program_key *key)
{
    for (const struct entry *entry = *bucket_of(key->owner); entry; entry = entry->next)
        if (entry->owner == key->owner && entry->device == key->device && entry->size == key->size &&
            memcmp(entry->bytes, key->bytes, key->size) == 0)
            return entry->program;
    return NULL;
}

void *program_find_loaded(const struct program_key *key)
{
    pthread_mutex_lock(&lock);
    void *program = find(key);
    pthread_mutex_unlock(&lock);
    return program;
}

/* Threads do not wait for each other's compiler, so another may have come first. Its program then stands. */
static omk_status keep(const struct program_key *key, void *loaded, void **program)
{
    pthread_mutex_lock(&lock);
    *program = find(key);
    struct entry *entry = *program ? NULL : malloc(sizeof *entry + key->size);
    if (entry) {
        *entry = (struct entry){*bucket_of(key->owner), key->device, key->owner, loaded, key->size};
        memcpy(entry->bytes, key->bytes, key->size);
        *bucket_of(key->owner) = entry;
        *program = loaded;
    } else {
        key->device->backend->unload(key->device->state, loaded);
    }
    pthread_mutex_unlock(&lock);
    return *program ? OMK_OK : out_of_memory();
}

bool device_shares_compiling(const omk_device *device) { return device == sharing_device; }

omk_status program_build(const struct program_key *key, const struct compilation *compilation,
                         const char *label, void **program)
{
    const omk_backend *backend = key->device->backend;
    const struct target *target = &key->device->info.target;
    struct cache_key cache_key;
    omk_status status = cache_key_of(target, compilation, &cache_key);
    if (status != OMK_OK)
        return status;

    struct text code = {0};
    void *loaded = NULL;
    if (cache_read(&cache_key, &code) &&
        backend->load(key->device->state, code.data, code.length, &loaded) == OMK_OK) {
        log_message(OMK_LOG_INFO, "cached %s for %s", label, target->name);
    } else {
        text_free(&code);
        bool read_more = false;
        status = backend->compile(
            target, &(struct compilation){compilation->source, compilation->math, NULL, &read_more}, &code);
        if (status == OMK_OK)
            status = text_status(&code);
        if (status == OMK_OK)
            status = backend->load(key->device->state, code.data, code.length, &loaded);
        if (status == OMK_OK) {
            log_message(OMK_LOG_INFO, "compiled %s for %s", label, target->name);
            if (read_more)
                log_message(OMK_LOG_WARNING,
                            "%s is not kept in the cache, since only the compiler finds some of its headers; "
                            "name their folders with the option include",
                            label);
            else
                cache_write(&cache_key, target->name, label, &code);
        }
    }
    text_free(&code);
    return status == OMK_OK ? keep(key, loaded, program) : status;
}

static void forget(struct entry **link, uint64_t owner, const omk_device *device)
{
    for (struct entry *entry; (entry = *link);) {
        if (entry->owner == owner || entry->device == device) {
            *link = entry->next;
            entry->device->backend->unload(entry->device->state, entry->program);
            free(entry);
        } else {
            link = &entry->next;
        }
    }
}

void programs_forget_owner(uint64_t owner)
{
    pthread_mutex_lock(&lock);
    forget(bucket_of(owner), owner, NULL);
    pthread_mutex_unlock(&lock);
}

void programs_forget_device(const omk_device *device)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < COUNT_OF(buckets); i++)
        forget(&buckets[i], 0, device);
    pthread_mutex_unlock(&lock);
}

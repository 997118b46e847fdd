/* Host memory. Large blocks come straight from the system: they are zero without being touched, so each page
 * lands beside the thread that first uses it. Those first touches cost more than a simple kernel does, so
 * freed blocks are kept for the next arrays of their size. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "backend/cpu/cpu.h"
#include "base/error.h"
#include "base/number.h"
#include "base/object.h"

enum { LINE = 64, PAGE = 4096, HUGE_PAGE = 2 << 20, MAPPED_FROM = 2 * HUGE_PAGE, MAX_KEPT = 64 };

/* ---- Mappings ---- */

/* Arrays that start at the same place in a huge page compete for the same cache sets, and loads from one wait
 * for stores to another. So each starts an odd number of lines after the one before. */
static size_t next_stagger(void)
{
    static atomic_size_t count;
    return atomic_fetch_add_explicit(&count, 1, memory_order_relaxed) % 32 * (2 * PAGE + 19 * LINE);
}

static size_t mapped_size(size_t stagger, size_t size)
{
    return (size_t)round_up((int64_t)(stagger + size), HUGE_PAGE);
}

static void *map_huge(size_t size)
{
    const size_t stagger = next_stagger(), length = mapped_size(stagger, size);
    char *mapping =
        mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    const size_t before = -(uintptr_t)mapping % HUGE_PAGE;
    if (before > 0)
        munmap(mapping, before);
    munmap(mapping + before + length, HUGE_PAGE - before);
    /* The part of a last huge page that the array does not reach would be wasted. */
    madvise(mapping + before, (stagger + size) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return mapping + before + stagger;
}

struct mapping {
    char *start;
    size_t length;
};

static struct mapping mapping_of(void *data, size_t size)
{
    const size_t stagger = (uintptr_t)data % HUGE_PAGE;
    return (struct mapping){(char *)data - stagger, mapped_size(stagger, size)};
}

static void unmap(struct mapping mapping) { munmap(mapping.start, mapping.length); }

/* Dropped pages come back as zeros. Locked ones cannot be dropped. */
static void clear(void *data, size_t size)
{
    const struct mapping mapping = mapping_of(data, size);
    if (madvise(mapping.start, mapping.length, MADV_DONTNEED) != 0)
        memset(data, 0, size);
}

/* ---- Kept blocks. All pools share one list, so that any failure to allocate can empty them all. ---- */

struct memory_pool {
    size_t limit, size;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the list and every pool */
static int kept_count;
static struct block {
    struct memory_pool *pool;
    void *data;
    struct mapping mapping;
    bool is_offered; /* the system may take its pages */
} kept[MAX_KEPT];    /* the oldest first */

static struct block take(int at)
{
    const struct block block = kept[at];
    block.pool->size -= block.mapping.length;
    memmove(&kept[at], &kept[at + 1], (size_t)(--kept_count - at) * sizeof *kept);
    return block;
}

/* Unmaps the pool's oldest blocks until it is within its limit. */
static void trim(const struct memory_pool *pool)
{
    for (int at = 0; at < kept_count && pool->size > pool->limit;)
        if (kept[at].pool == pool)
            unmap(take(at).mapping);
        else
            at++;
}

/* A system that overcommits refuses no mapping, and kills the process later. So before the process grows, the
 * pages of what is kept become the system's to take when it runs short. */
static void offer_all(void)
{
    for (int at = 0; at < kept_count; at++) {
        if (!kept[at].is_offered)
            madvise(kept[at].mapping.start, kept[at].mapping.length, MADV_FREE);
        kept[at].is_offered = true;
    }
}

/* The newest block that fits, since some of it may still be in a cache; or NULL. */
static void *reuse(const struct memory_pool *pool, size_t size)
{
    void *data = NULL;
    pthread_mutex_lock(&lock);
    for (int at = kept_count - 1; at >= 0 && !data; at--)
        if (kept[at].pool == pool && mapping_of(kept[at].data, size).length == kept[at].mapping.length)
            data = take(at).data;
    if (!data)
        offer_all();
    pthread_mutex_unlock(&lock);
    return data;
}

static bool keep(struct memory_pool *pool, void *data, struct mapping mapping)
{
    pthread_mutex_lock(&lock);
    const bool fits = mapping.length <= pool->limit;
    if (fits) {
        if (kept_count == MAX_KEPT)
            unmap(take(0).mapping);
        kept[kept_count++] = (struct block){pool, data, mapping, false};
        pool->size += mapping.length;
        trim(pool);
    }
    pthread_mutex_unlock(&lock);
    return fits;
}

static void empty_all(void)
{
    pthread_mutex_lock(&lock);
    while (kept_count > 0)
        unmap(take(kept_count - 1).mapping);
    pthread_mutex_unlock(&lock);
}

struct memory_pool *memory_pool_open(int64_t limit)
{
    struct memory_pool *pool = object_new(sizeof *pool, NULL);
    if (pool)
        pool->limit = (size_t)limit;
    return pool;
}

void memory_pool_close(struct memory_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&lock);
    pool->limit = 0;
    trim(pool);
    pthread_mutex_unlock(&lock);
    omk_release(pool);
}

/* ---- Allocating and freeing ---- */

static void *allocate_small(size_t size, bool zero)
{
    void *data = aligned_alloc(LINE, (size_t)round_up((int64_t)size, LINE));
    return data && zero ? memset(data, 0, size) : data;
}

static void *allocate_large(const struct memory_pool *pool, size_t size, bool zero)
{
    void *data = reuse(pool, size);
    if (data && zero)
        clear(data, size);
    return data ? data : map_huge(size);
}

static void *allocate(const struct memory_pool *pool, size_t size, bool zero)
{
    return size < MAPPED_FROM ? allocate_small(size, zero) : allocate_large(pool, size, zero);
}

omk_status memory_allocate(struct memory_pool *pool, struct allocation *allocation, bool zero)
{
    const size_t size = allocation->size;
    void *data = allocate(pool, size, zero);
    if (!data) {
        empty_all();
        data = allocate(pool, size, zero);
    }
    if (!data)
        return failure(OMK_NO_MEMORY, "out of memory: cannot allocate %s", number_size_text(size).text);
    allocation->handle = allocation->address = data;
    return OMK_OK;
}

void memory_free(struct memory_pool *pool, const struct allocation *allocation)
{
    if (allocation->size < MAPPED_FROM) {
        free(allocation->handle);
        return;
    }
    const struct mapping mapping = mapping_of(allocation->handle, allocation->size);
    if (!pool || !keep(pool, allocation->handle, mapping))
        unmap(mapping);
}

/* The address of device memory is a range of pages that cannot be touched, and its bytes lie elsewhere. So a
 * host that follows a device pointer faults, as it would with a GPU. */
#include <stdlib.h>
#include <sys/mman.h>

#include "backend/check/check.h"
#include "base/error.h"

/* The blocks of all devices that have memory of their own. A listed block has a reference. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block *listed;

static struct block *find(const void *pointer)
{
    struct block *block = listed;
    while (block && (uintptr_t)pointer - (uintptr_t)block->address >= block->span.size)
        block = block->next;
    return block;
}

static void add_to_list(struct block *block)
{
    pthread_mutex_lock(&lock);
    block->next = listed;
    if (listed)
        listed->previous = block;
    listed = block;
    pthread_mutex_unlock(&lock);
}

static void remove_from_list(const struct block *block)
{
    *(block->previous ? &block->previous->next : &listed) = block->next;
    if (block->next)
        block->next->previous = block->previous;
}

static omk_status map(struct block *block, size_t size, omk_memory memory)
{
    const omk_status status = span_map(size, &block->span);
    if (status != OMK_OK)
        return status;
    block->address = memory == OMK_DEVICE ? mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                          : block->span.data;
    if (block->address != MAP_FAILED)
        return OMK_OK;
    span_unmap(block->span);
    return out_of_memory();
}

omk_status block_allocate(struct allocation *allocation, bool zero)
{
    struct block *block = calloc(1, sizeof *block);
    const omk_status status = block ? map(block, allocation->size, allocation->memory) : out_of_memory();
    if (status != OMK_OK) {
        free(block);
        return status;
    }
    if (!zero)
        span_poison(block->span);
    block->references = 1;
    block->is_mapped = true;
    add_to_list(block);
    allocation->handle = block;
    allocation->address = block->address;
    return OMK_OK;
}

omk_status block_adopt(struct allocation *allocation)
{
    struct block *block = calloc(1, sizeof *block);
    if (!block)
        return out_of_memory();
    pthread_mutex_lock(&lock);
    struct block *parent = block->parent = block_retain(find(allocation->address));
    pthread_mutex_unlock(&lock);
    block->references = 1;

    const size_t offset = parent ? (size_t)((char *)allocation->address - parent->address) : 0;
    omk_status status = OMK_OK;
    if (!parent && allocation->memory == OMK_DEVICE)
        status =
            failure(OMK_INVALID, "the buffer is not in the device's memory; for the host's, say OMK_HOST");
    else if (parent && parent->address != (char *)parent->span.data && allocation->memory != OMK_DEVICE)
        status = failure(OMK_INVALID, "the host cannot follow this pointer, so its kind must be OMK_DEVICE");
    else if (parent && allocation->size > parent->span.size - offset)
        status = failure(OMK_INVALID, "the array needs %zu bytes, and its allocation has only %zu from there",
                         allocation->size, parent->span.size - offset);
    if (status != OMK_OK) {
        block_release(parent);
        free(block);
        return status;
    }
    block->span = parent ? span_part(parent->span, offset, allocation->size)
                         : (struct span){allocation->address, NULL, allocation->size};
    allocation->handle = block;
    return OMK_OK;
}

struct block *block_retain(struct block *block)
{
    if (block)
        block->references++;
    return block;
}

void block_release(struct block *block)
{
    if (!block)
        return;
    pthread_mutex_lock(&lock);
    const bool was_last = --block->references == 0;
    if (was_last && block->is_mapped)
        remove_from_list(block);
    pthread_mutex_unlock(&lock);
    if (!was_last)
        return;
    if (block->is_mapped && block->address != (char *)block->span.data)
        munmap(block->address, block->span.size);
    if (block->is_mapped)
        span_unmap(block->span);
    block_release(block->parent);
    free(block);
}

bool blocks_contain(const void *pointer)
{
    pthread_mutex_lock(&lock);
    const bool found = find(pointer) != NULL;
    pthread_mutex_unlock(&lock);
    return found;
}

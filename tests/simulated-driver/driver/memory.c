/* Allocations. Each lies between two guard pages, as close to the second as its alignment allows, and starts
 * as all ones: NaN, or -1. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core.h"

enum { ALIGNMENT = 256 };

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static void protect(const struct memory *memory, int protection)
{
    if (mprotect(memory->mapping + page_size(), memory->mapped - 2 * page_size(), protection) != 0)
        give_up("cannot protect memory");
}

void memory_open(const struct memory *memory)
{
    if (memory->kind == ON_DEVICE)
        protect(memory, PROT_READ | PROT_WRITE);
}

/* The margins between an allocation and its guard pages hold a signalling NaN, which any arithmetic changes.
 */
static char margin_byte(const char *address)
{
    return (char)(UINT64_C(0xfff5a5a5ffa5a5a5) >> 8 * ((uintptr_t)address % 8));
}

static void fill_margin(char *from, const char *to)
{
    for (; from < to; from++)
        *from = margin_byte(from);
}

static bool is_margin(const char *from, const char *to)
{
    for (const char *at = from; at < to && at < from + 8; at++)
        if (*at != margin_byte(at))
            return false;
    return to - from <= 8 || memcmp(from, from + 8, to - from - 8) == 0;
}

bool memory_close(const struct memory *memory)
{
    if (memory->kind == REGISTERED_HOST)
        return true;
    const bool is_intact =
        is_margin(memory->mapping + page_size(), memory->start) &&
        is_margin(memory->start + memory->size, memory->mapping + memory->mapped - page_size());
    if (memory->kind == ON_DEVICE)
        protect(memory, PROT_NONE);
    return is_intact;
}

static size_t charge(enum memory_kind kind, size_t size)
{
    return kind == ON_DEVICE ? (size_t)round_up((int64_t)size, ALIGNMENT) : 0;
}

enum outcome memory_allocate(void **address, size_t size, enum memory_kind kind)
{
    int device;
    const enum outcome outcome = context_check(&device);
    if (outcome != SUCCESS)
        return outcome;
    if (size == 0)
        return mistake(BAD_VALUE, "the size is 0");
    if (size > settings.memory || census.used[device] + charge(kind, size) > settings.memory)
        return EXHAUSTED;

    const size_t usable = (size_t)round_up((int64_t)size, (int64_t)page_size());
    const size_t mapped = usable + 2 * page_size();
    char *mapping = mmap(NULL, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return EXHAUSTED;
    char *start = mapping + page_size() + usable - round_up((int64_t)size, ALIGNMENT);
    struct memory *memory = object_add(MEMORY, device, sizeof *memory);
    *memory = (struct memory){memory->object, kind, start, mapping, size, mapped};
    protect(memory, PROT_READ | PROT_WRITE);
    fill_margin(mapping + page_size(), start);
    memset(start, POISON, size);
    fill_margin(start + size, mapping + page_size() + usable);
    memory_close(memory);
    census.used[device] += charge(kind, size);
    *address = start;
    return SUCCESS;
}

struct memory *memory_meeting(const void *address, size_t size)
{
    const uintptr_t start = (uintptr_t)address;
    for (struct object *object = objects[MEMORY]; object; object = object->next) {
        struct memory *memory = (struct memory *)object;
        if (start - (uintptr_t)memory->start < memory->size || (uintptr_t)memory->start - start < size)
            return memory;
    }
    return NULL;
}

struct memory *memory_at(const void *address) { return memory_meeting(address, 1); }

enum outcome memory_owner(int *device, const void *address)
{
    const struct memory *memory = memory_at(address);
    return memory ? answer(device, memory->object.device, 0) : UNSUITABLE;
}

static bool is_writable(const void *address)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    uintptr_t start, end;
    char permissions[5];
    bool writable = true;
    while (maps && fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %4s%*[^\n]", &start, &end, permissions) == 3)
        if ((uintptr_t)address - start < end - start)
            writable = permissions[1] == 'w';
    if (maps)
        fclose(maps);
    return writable;
}

enum outcome memory_register(void *address, size_t size, bool read_only)
{
    int device;
    const enum outcome outcome = context_check(&device);
    if (outcome != SUCCESS)
        return outcome;
    if (!address || size == 0)
        return mistake(BAD_VALUE, "the range is empty");
    if (memory_meeting(address, size))
        return REGISTERED;
    if (!read_only && !is_writable(address))
        return UNSUITABLE;
    struct memory *memory = object_add(MEMORY, device, sizeof *memory);
    *memory = (struct memory){memory->object, REGISTERED_HOST, address, NULL, size, 0};
    return SUCCESS;
}

/* It waits for nothing, so work that is queued and uses this memory will fault. */
enum outcome memory_free(void *address, unsigned kinds)
{
    int device;
    const enum outcome outcome = context_check(&device);
    if (!address || (outcome != SUCCESS && outcome != ILLEGAL_ADDRESS))
        return outcome;
    struct memory *memory = memory_at(address);
    if (!memory || memory->start != address || !(kinds >> memory->kind & 1))
        return mistake(BAD_VALUE, "%p does not start an allocation of the kind that this frees", address);
    if (memory->mapping)
        munmap(memory->mapping, memory->mapped);
    census.used[memory->object.device] -= charge(memory->kind, memory->size);
    object_remove(MEMORY, memory);
    return outcome;
}

enum outcome memory_left(size_t *free, size_t *total)
{
    int device;
    const enum outcome outcome = context_check(&device);
    if (outcome == SUCCESS) {
        *free = census.used[device] < settings.memory ? settings.memory - census.used[device] : 0;
        *total = settings.memory;
    }
    return outcome;
}

enum outcome memory_alias(void **on_device, void *on_host)
{
    int device;
    const enum outcome outcome = context_check(&device);
    if (outcome != SUCCESS)
        return outcome;
    const struct memory *memory = memory_at(on_host);
    if (!memory || memory->kind == ON_DEVICE)
        return UNSUITABLE;
    *on_device = on_host;
    return SUCCESS;
}

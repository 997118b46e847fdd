/* What a compiled kernel takes of a GPU, in the same words for both vendors. */
#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "backend/gpu/compiler.h"

/* The largest number that comes right before `words`, or -1. There is one for each function not inlined. */
static long largest_before(const char *log, const char *words)
{
    long largest = -1;
    for (const char *found = log; (found = strstr(found, words)); found++) {
        const char *number = found;
        while (number > log && isdigit((unsigned char)number[-1]))
            number--;
        if (number < found)
            largest = larger(largest, strtol(number, NULL, 10));
    }
    return largest;
}

static void describe_shared_memory(long bytes, struct text *report)
{
    if (bytes > 0)
        text_printf(report, "shared memory: %ld bytes\n", bytes);
}

void describe_cuda_resources(const char *log, struct text *report)
{
    const long registers = largest_before(log, " registers");
    if (registers < 0) {
        text_add(report, "resources: unknown, since the driver compiles this PTX when it loads it\n");
        return;
    }
    const long stores = largest_before(log, " bytes spill stores"),
               loads = largest_before(log, " bytes spill loads");
    text_printf(report, "registers: %ld\n", registers);
    if (stores > 0 || loads > 0)
        text_printf(report, "spills: %ld bytes stored, %ld bytes loaded\n", stores, loads);
    else
        text_add(report, "spills: none\n");
    text_printf(report, "stack: %ld bytes\n",
                larger(largest_before(log, " bytes stack frame"),
                       largest_before(log, " bytes cumulative stack size")));
    describe_shared_memory(largest_before(log, " bytes smem"), report);
}

struct bytes {
    const unsigned char *start;
    size_t size;
};

/* An AMD code object is an ELF file, whose note describes its one kernel in MessagePack. */
static struct bytes find_note(const struct text *code)
{
    Elf64_Ehdr file = {0};
    if (code->length >= sizeof file && memcmp(code->data, ELFMAG, SELFMAG) == 0)
        memcpy(&file, code->data, sizeof file);
    for (size_t i = 0; i < file.e_phnum; i++) {
        Elf64_Phdr segment;
        const size_t at = file.e_phoff + i * sizeof segment;
        if (at > code->length - sizeof segment)
            break;
        memcpy(&segment, code->data + at, sizeof segment);
        if (segment.p_type == PT_NOTE && segment.p_offset <= code->length &&
            segment.p_filesz <= code->length - segment.p_offset)
            return (struct bytes){(const unsigned char *)code->data + segment.p_offset, segment.p_filesz};
    }
    return (struct bytes){(const unsigned char *)"", 0};
}

/* The unsigned number that follows a key, or -1. */
static long value_of(struct bytes note, const char *key)
{
    enum { LAST_SMALL = 0x7f, UINT8 = 0xcc, UINT32 = 0xce };
    const unsigned char *at = memmem(note.start, note.size, key, strlen(key)), *end = note.start + note.size;
    if (!at || (at += strlen(key)) == end)
        return -1;
    if (*at <= LAST_SMALL)
        return *at;
    const int width = *at >= UINT8 && *at <= UINT32 ? 1 << (*at - UINT8) : 0;
    if (width == 0 || end - at <= width)
        return -1;
    long value = 0;
    for (int i = 1; i <= width; i++)
        value = value << 8 | at[i];
    return value;
}

void describe_hip_resources(const struct text *code, struct text *report)
{
    const struct bytes note = find_note(code);
    const long registers = value_of(note, ".vgpr_count");
    if (registers < 0) {
        text_add(report, "resources: unknown, since the code object does not state them\n");
        return;
    }
    const long vector_spills = value_of(note, ".vgpr_spill_count"),
               scalar_spills = value_of(note, ".sgpr_spill_count");
    text_printf(report, "registers: %ld vector, %ld scalar\n", registers, value_of(note, ".sgpr_count"));
    if (vector_spills > 0 || scalar_spills > 0)
        text_printf(report, "spills: %ld vector registers, %ld scalar registers\n", vector_spills,
                    scalar_spills);
    else
        text_add(report, "spills: none\n");
    text_printf(report, "stack: %ld bytes\n", value_of(note, ".private_segment_fixed_size"));
    describe_shared_memory(value_of(note, ".group_segment_fixed_size"), report);
}

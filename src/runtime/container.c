#include "runtime/container.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sha256.h"

#define MAGIC "omnikern bundle "

/* The header's second line and the rows are hexadecimal fields, with a blank or a newline after each. */
enum {
    NUMBER = 16 + 1,
    DIGEST = 32 + 1,
    CHECK = 16 + 1,
    FIRST_LINE = sizeof MAGIC "1\n" - 1,
    HEADER = FIRST_LINE + 2 * NUMBER + CHECK,
    ROW = 3 * NUMBER + 2 * DIGEST + CHECK,
    MAX_ENTRY = 1 << 30
};

struct row {
    char key[DIGEST], sum[DIGEST];
    uint64_t offset, size;
};

static void set_digest(char field[DIGEST], const void *bytes, size_t size)
{
    snprintf(field, DIGEST, "%.*s", DIGEST - 1, sha256(bytes, size).hex);
}

void container_entry_free(struct container_entry *entry)
{
    text_free(&entry->name);
    text_free(&entry->label);
    text_free(&entry->content);
}

/* ---- Reading ---- */

static omk_status damaged(const struct container *container, const char *part)
{
    return failure(OMK_IO, "%s is damaged: %s does not match its checksum; copy or compile it again",
                   container->name, part);
}

/* The range lies within the container's size. */
static omk_status fetch(const struct container *container, uint64_t offset, size_t size, char *bytes)
{
    if (container->bytes) {
        memcpy(bytes, container->bytes + offset, size);
        return OMK_OK;
    }
    for (size_t done = 0; done < size;) {
        const ssize_t count = pread(container->descriptor, bytes + done, size - done, (off_t)(offset + done));
        if (count == 0 || (count < 0 && errno != EINTR))
            return failure(OMK_IO, "cannot read %s: %s", container->name,
                           count < 0 ? strerror(errno) : "it was cut short while it was open");
        done += count > 0 ? (size_t)count : 0;
    }
    return OMK_OK;
}

static bool ends_in_its_check(const char *line, size_t size)
{
    return memcmp(line + size - CHECK, sha256(line, size - CHECK).hex, CHECK - 1) == 0 &&
           line[size - 1] == '\n';
}

static uint64_t number_at(const char *field) { return strtoull(field, NULL, 16); }

static omk_status check_first_line(const struct container *container, const char *header)
{
    if (container->size == 0)
        return failure(OMK_INVALID, "%s is empty, and a bundle is needed; 'omnikern compile' makes one",
                       container->name);
    if (strncmp(header, MAGIC, (size_t)smaller((int64_t)container->size, sizeof MAGIC - 1)) != 0)
        return failure(OMK_INVALID, "%s is not a bundle, which starts with \"" MAGIC "\"", container->name);
    const long version = strtol(header + strlen(MAGIC), NULL, 10);
    if (version > CONTAINER_VERSION)
        return failure(OMK_UNAVAILABLE,
                       "%s is a bundle of format %ld, and omnikern " OMK_VERSION
                       " reads up to format %d; it needs a newer omnikern",
                       container->name, version, CONTAINER_VERSION);
    if (container->size < HEADER)
        return failure(OMK_IO, "%s is truncated: it has %" PRIu64 " bytes, and a header needs %d",
                       container->name, container->size, HEADER);
    return OMK_OK;
}

omk_status container_open(struct container *container)
{
    char header[HEADER + 1] = "";
    omk_status status = fetch(container, 0, (size_t)smaller((int64_t)container->size, HEADER), header);
    if (status != OMK_OK || (status = check_first_line(container, header)) != OMK_OK)
        return status;
    if (!ends_in_its_check(header, HEADER))
        return damaged(container, "its header");
    const uint64_t size = number_at(header + FIRST_LINE);
    container->count = number_at(header + FIRST_LINE + NUMBER);
    if (size != container->size)
        return failure(OMK_IO, "%s is %s: it has %" PRIu64 " bytes, and its header says %" PRIu64,
                       container->name, container->size < size ? "truncated" : "damaged", container->size,
                       size);
    if (container->count > (size - HEADER) / ROW)
        return failure(OMK_IO, "%s is damaged: its %" PRIu64 " bytes cannot hold %" PRIu64 " entries",
                       container->name, size, container->count);
    return OMK_OK;
}

static omk_status read_row(const struct container *container, uint64_t index, struct row *row)
{
    char line[ROW + 1] = "";
    const omk_status status = fetch(container, HEADER + index * ROW, ROW, line);
    if (status != OMK_OK)
        return status;
    if (!ends_in_its_check(line, ROW) || number_at(line) != index)
        return damaged(container, "its index");
    const char *key = line + NUMBER, *offset = key + DIGEST, *size = offset + NUMBER, *sum = size + NUMBER;
    *row = (struct row){.offset = number_at(offset), .size = number_at(size)};
    memcpy(row->key, key, DIGEST - 1);
    memcpy(row->sum, sum, DIGEST - 1);
    if (row->offset > container->size || row->size > container->size - row->offset || row->size > MAX_ENTRY)
        return failure(OMK_IO,
                       "%s is damaged: it has %" PRIu64 " bytes, and its index asks for %" PRIu64
                       " from byte %" PRIu64 " on",
                       container->name, container->size, row->size, row->offset);
    return OMK_OK;
}

static omk_status take_entry(const struct container *container, const struct row *row, struct bytes bytes,
                             struct container_entry *entry)
{
    char sum[DIGEST];
    set_digest(sum, bytes.data, bytes.size);
    struct fields fields = fields_of(bytes);
    struct text *const parts[] = {&entry->name, &entry->label, &entry->content};
    bool fits = true;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const struct bytes part = fields_string(&fields);
        text_truncate(parts[i], 0);
        text_append(parts[i], part.data, part.size);
        fits &= !parts[i]->failed;
    }
    if (fields.failed || strcmp(sum, row->sum) != 0)
        return damaged(container, "an entry");
    return fits ? OMK_OK : out_of_memory();
}

static omk_status read_entry(const struct container *container, const struct row *row,
                             struct container_entry *entry)
{
    char *bytes = malloc(row->size + 1);
    omk_status status = bytes ? fetch(container, row->offset, row->size, bytes) : out_of_memory();
    if (status == OMK_OK)
        status = take_entry(container, row, (struct bytes){bytes, row->size}, entry);
    free(bytes);
    return status;
}

omk_status container_read(const struct container *container, uint64_t index, struct container_entry *entry)
{
    struct row row;
    const omk_status status = read_row(container, index, &row);
    return status == OMK_OK ? read_entry(container, &row, entry) : status;
}

omk_status container_find(const struct container *container, const char *name, struct container_entry *entry)
{
    char key[DIGEST];
    set_digest(key, name, strlen(name));
    for (uint64_t first = 0, end = container->count; first < end;) {
        const uint64_t middle = first + (end - first) / 2;
        struct row row;
        const omk_status status = read_row(container, middle, &row);
        if (status != OMK_OK)
            return status;
        const int order = strcmp(key, row.key);
        if (order == 0)
            return read_entry(container, &row, entry);
        if (order < 0)
            end = middle;
        else
            first = middle + 1;
    }
    return OMK_UNAVAILABLE;
}

/* ---- Writing ---- */

struct placed {
    struct row row;
    const struct container_entry *entry;
};

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct placed *)a)->row.key, ((const struct placed *)b)->row.key);
}

static void end_with_check(struct text *out, size_t start)
{
    if (!out->failed)
        text_printf(out, "%.*s\n", CHECK - 1, sha256(out->data + start, out->length - start).hex);
}

static void place_entry(struct placed *placed, size_t body_start, struct text *body)
{
    const size_t start = body->length;
    fields_add_bytes(body, bytes_of_text(&placed->entry->name));
    fields_add_bytes(body, bytes_of_text(&placed->entry->label));
    fields_add_bytes(body, bytes_of_text(&placed->entry->content));
    text_add(body, "\n");
    placed->row.offset = body_start + start;
    placed->row.size = body->length - start;
    if (!body->failed)
        set_digest(placed->row.sum, body->data + start, placed->row.size);
}

static void add_row(size_t index, const struct row *row, struct text *out)
{
    const size_t start = out->length;
    text_printf(out, "%016zx %s %016" PRIx64 " %016" PRIx64 " %s ", index, row->key, row->offset, row->size,
                row->sum);
    end_with_check(out, start);
}

omk_status container_write(size_t count, const struct container_entry *const *entries, struct text *out)
{
    struct placed *placed = calloc(count + 1, sizeof *placed);
    if (!placed)
        return out_of_memory();
    for (size_t i = 0; i < count; i++) {
        placed[i].entry = entries[i];
        set_digest(placed[i].row.key, text_string(&entries[i]->name), entries[i]->name.length);
    }
    qsort(placed, count, sizeof *placed, compare_keys);

    const size_t body_start = HEADER + count * ROW;
    struct text body = {0};
    for (size_t i = 0; i < count; i++)
        place_entry(&placed[i], body_start, &body);
    text_printf(out, MAGIC "%d\n%016zx %016zx ", CONTAINER_VERSION, body_start + body.length, count);
    end_with_check(out, 0);
    for (size_t i = 0; i < count; i++)
        add_row(i, &placed[i].row, out);
    text_append(out, text_string(&body), body.length);
    out->failed |= body.failed;
    text_free(&body);
    free(placed);
    return text_status(out);
}

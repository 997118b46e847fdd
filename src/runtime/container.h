/* The file format of a bundle: named entries behind a sorted index, as docs/formats.md describes it. Each
 * part has a checksum of its own, so a reader checks just what it uses. Failures are drafted, and name the
 * file. */
#ifndef RUNTIME_CONTAINER_H
#define RUNTIME_CONTAINER_H

#include "base/fields.h"

enum { CONTAINER_VERSION = 1 };

struct container {
    const char *name; /* for messages */
    int descriptor;   /* it is read if there are no bytes */
    const char *bytes;
    uint64_t size;
    uint64_t count; /* of entries; container_open sets it */
};

/* Start from {0}. The label is for people. */
struct container_entry {
    struct text name, label, content;
};
void container_entry_free(struct container_entry *entry);

/* Checks the header. After that any thread may read. */
omk_status container_open(struct container *container);
omk_status container_read(const struct container *container, uint64_t index, struct container_entry *entry);
/* OMK_UNAVAILABLE, with no draft, if it has no entry of that name. */
omk_status container_find(const struct container *container, const char *name, struct container_entry *entry);

/* The names must differ. The bytes do not depend on the order of the entries. */
omk_status container_write(size_t count, const struct container_entry *const *entries, struct text *out);

#endif

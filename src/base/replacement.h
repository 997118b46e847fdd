/* Writing a file so that it appears whole or not at all. */
#ifndef BASE_REPLACEMENT_H
#define BASE_REPLACEMENT_H

#include <limits.h>

#include "base/common.h"

struct replacement {
    int descriptor;           /* where the contents go */
    const char *path;         /* as the caller gave it */
    char target[PATH_MAX];    /* the path after its symbolic links; empty for a stream */
    char temporary[PATH_MAX]; /* beside the target; empty while the new file has no name */
};

/* An existing file passes on its mode and, where allowed, its owner. A pipe, a device or an open descriptor
 * such as /dev/stdout is a stream: it is written directly, and never replaced. Call replacement_close
 * whatever the result. */
omk_status replacement_open(struct replacement *replacement, const char *path);
/* Puts the new file in the target's place. */
omk_status replacement_commit(struct replacement *replacement);
/* Discards whatever was not committed. */
void replacement_close(struct replacement *replacement);

/* All of those steps, for bytes that are at hand. */
omk_status file_replace(const char *path, const void *bytes, size_t size);

#endif

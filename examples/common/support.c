#include "support.h"

#include <err.h>
#include <stdlib.h>

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

static struct kept {
    void *handle;
    struct kept *earlier;
} * latest;

void *keep(void *handle)
{
    struct kept *kept = allocate(1, sizeof *kept);
    *kept = (struct kept){handle, latest};
    latest = kept;
    return handle;
}

void release_kept(void)
{
    for (struct kept *kept; (kept = latest); free(kept)) {
        omk_release(kept->handle);
        latest = kept->earlier;
    }
}

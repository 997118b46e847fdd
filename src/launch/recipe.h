/* A kernel as bundles and recordings hold it: the fields from which it can be made again, with its files
 * apart, since many kernels share them. docs/formats.md lists the fields. Failures are drafted. */
#ifndef LAUNCH_RECIPE_H
#define LAUNCH_RECIPE_H

#include "base/fields.h"
#include "base/sha256.h"
#include "launch/kernel.h"

/* Keeps files by the digests of their texts. */
struct file_store {
    omk_status (*put)(struct file_store *self, const char *path, const char *text);
    omk_status (*get)(struct file_store *self, struct bytes digest, struct text *text);
};
/* The name of a file's entry in a bundle. */
#define FILE_ENTRY "file %.*s"

omk_status recipe_write(const omk_kernel *kernel, struct file_store *store, struct text *out);
/* Files that exist come before those in the store. */
omk_kernel *recipe_make_kernel(struct bytes recipe, struct file_store *store);

/* The name of a bundle's entry for the kernel that would be made from these. */
struct digest recipe_key(const struct source_request *request, const char *function);
#define KERNEL_ENTRY "kernel %s"
/* source_read, with the files that are missing taken from the open bundles. */
omk_status source_read_with_bundles(const struct source_request *request, const char *function,
                                    struct source **source);

/* Whether its code depends on the device's precision. It must have a source. */
bool kernel_uses_real(const omk_kernel *kernel);
/* Of all that decides what the kernel computes, and of no path. It never changes between releases. */
struct digest kernel_digest(const omk_kernel *kernel, omk_type real);

#endif

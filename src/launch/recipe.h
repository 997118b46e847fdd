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
/* Calls `use` with the request that a recipe holds, which lasts only so long. */
typedef omk_status request_user(const struct source_request *request, void *context);
omk_status recipe_use_request(struct bytes fields, struct file_store *store, request_user *use,
                              void *context);

/* Of what a program gives to make the kernel, but for its folders. */
struct digest recipe_key(const struct source_request *request, const char *function);

/* Whether its code depends on the device's precision. It must have a source. */
bool kernel_uses_real(const omk_kernel *kernel);
/* Of all that decides what the kernel computes, and of no path. It never changes between releases. */
struct digest kernel_digest(const omk_kernel *kernel, omk_type real);

#endif

/* Kernels' sources from the open bundles. Kernels that have one recipe_key are namesakes: they may differ in
 * their include folders, or come from different projects. */
#ifndef LAUNCH_BUNDLED_SOURCE_H
#define LAUNCH_BUNDLED_SOURCE_H

#include "base/sha256.h"
#include "lang/source.h"

/* The name of a kernel's entry, in a bundle that has that many namesakes before it. */
struct kernel_entry_name {
    char text[96];
};
struct kernel_entry_name kernel_entry_name(struct digest key, int earlier);

bool have_same_folders(const struct source_request *a, const struct source_request *b);
/* Both are from source_origin. */
bool have_same_texts(const struct source_request *a, const struct source_request *b);

/* source_read, with the files that are missing taken from the open bundles. It fails if namesakes would give
 * different texts. */
omk_status source_read_with_bundles(const struct source_request *request, const char *function,
                                    struct source **source);

#endif

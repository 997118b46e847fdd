/* The recordings that a bundle is made from, and doing their work again on a phantom. Failures are drafted.
 */
#ifndef BUNDLE_RECORDINGS_H
#define BUNDLE_RECORDINGS_H

#include "graph/list.h"
#include "launch/launch.h"
#include "runtime/recording_file.h"

struct kept_record {
    struct record record;
    const char *path; /* of its recording */
    void *made;       /* counted: its kernel or its operator, once that is needed */
};

/* Start from {0}. */
struct recordings {
    LIST_OF(struct text) files;
    LIST_OF(struct kept_record *) records; /* each once, in the order in which they came */
    void *by_checksum;
};

/* recordings.c. The path must outlive them. */
omk_status recordings_add(struct recordings *recordings, const char *path);
void recordings_free(struct recordings *recordings);
/* These give NULL on failure. What they give is borrowed. */
struct kept_record *recordings_find(struct recordings *recordings, enum record_kind kind,
                                    struct bytes checksum);
omk_kernel *recorded_kernel(struct recordings *recordings, struct kept_record *kept);
omk_operator *recorded_operator(struct kept_record *kept);
/* Releases the kernels and the operators, and with them what they remember of their launches. */
void recordings_forget_made(struct recordings *recordings);

/* rehearsal.c. Work that no longer fits its kernels, or does not fit the target, is left out with a warning.
 */
omk_status rehearse_recordings(struct recordings *recordings, omk_device *phantom);

/* One record of work that is being done again. */
struct rehearsal {
    struct recordings *recordings;
    omk_device *device;
    struct fields fields;
    int tile_width; /* of the device that it was recorded on */
    bool has_structs;
    LIST_OF(struct recorded_storage) storages;
    LIST_OF(struct recorded_map) maps;
    LIST_OF(omk_array *) arrays; /* counted */
};

/* The figures count elements, and are those of the recording. */
struct recorded_storage {
    struct storage *storage;
    int64_t size, tile_stride;
};
struct recorded_map {
    const struct kept_record *record;
    int64_t offset, tile_stride; /* of its view, where those decide the offsets */
    struct map *map;
    int64_t lowest;
};

/* rehearsal_arrays.c: reads the fields after "array", and gives a borrowed array that lies on the phantom as
 * it would on a device of that target. NULL on failure. */
omk_array *take_array(struct rehearsal *rehearsal);
omk_type take_type(struct fields *fields);
#define malformed_record() failure(OMK_INVALID, "its fields are not as the format has them")

#endif

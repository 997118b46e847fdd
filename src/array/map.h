/* What the host knows of a map. Constructors draft their failures. */
#ifndef ARRAY_MAP_H
#define ARRAY_MAP_H

#include "array/array.h"

enum { KEPT_INVERSES = 8 };

struct map_facts {
    uint64_t identity;
    int64_t count, *offsets;
    struct span span;
    bool has_duplicates; /* among the offsets */
    /* In the views of this map, two elements are one only if their offsets and their other indices agree. It
     * is false only for some maps across parents that overlap, or of a parent whose strides do. */
    bool keeps_apart;

    int64_t common_step;
    double common_share, unit_share;

    pthread_mutex_t lock;
    struct inverse *inverses[KEPT_INVERSES]; /* counted; the latest used comes first */
};

/* A map for views like `view`. It takes over the offsets, which come from malloc, also on failure. Blocks. */
struct map *map_new(const omk_array *view, int64_t *offsets, int64_t count, bool keeps_apart);
/* The type of such a map's table. */
omk_type map_table_type(const omk_array *view);
bool map_holds(const struct map *map, const int64_t *offsets, int64_t count);

/* A dense array of rank 1, of int32 or int64, that any queue may use. Blocks. */
omk_array *upload_integers(omk_device *device, omk_type type, const int64_t *values, int64_t count);
/* From malloc, and not NULL for none. */
int64_t *integers_new(int64_t count);

/* Whether an axis picks among the map's offsets. The others are component axes, here. */
static inline bool is_entry_axis(const omk_array *array, int axis)
{
    return array->map && array->entries.strides[axis] != 0 && array->layout.shape[axis] > 1;
}

#endif

/* Where an array's elements lie. All figures count elements. */
#ifndef ARRAY_LAYOUT_H
#define ARRAY_LAYOUT_H

#include "base/common.h"

/* Index i of the tiled axis is position p = first + i * step, which lies at p / width * stride + p % width,
 * with the division rounded down. */
struct tiling {
    int axis; /* -1 if there is none */
    int width;
    int64_t first, step, stride; /* 0 <= first < width */
};

struct layout {
    int rank;
    int64_t offset;
    int64_t shape[OMK_MAX_RANK];
    int64_t strides[OMK_MAX_RANK]; /* 0 for the tiled axis */
    struct tiling tiling;
};

/* Past this many bytes a size "overflows". It leaves room for sums of a few offsets. */
#define MAX_ARRAY_BYTES (INT64_C(1) << 59)

/* Checks a shape that a user gave, for elements of that size. */
omk_status shape_check(int rank, const int64_t *shape, int element_size);
int64_t shape_count(int rank, const int64_t *shape);
/* Checks an axis that a user gave. A negative one counts from the last. */
omk_status shape_find_axis(int rank, const int64_t *shape, int64_t given, int *axis);
bool shapes_are_equal(int rank_a, const int64_t *a, int rank_b, const int64_t *b);

/* These take a checked shape. A plane starts at a multiple of `alignment`. */
struct layout layout_dense(int rank, const int64_t *shape);
struct layout layout_tiled(int rank, const int64_t *shape, int width);
struct layout layout_planar(int rank, const int64_t *shape, int alignment);

/* Where an index of the tiled axis lies, from the layout's offset. */
int64_t tiling_offset(const struct tiling *tiling, int64_t index);
/* The same for any axis. */
static inline int64_t layout_axis_offset(const struct layout *layout, int axis, int64_t index)
{
    return axis == layout->tiling.axis ? tiling_offset(&layout->tiling, index)
                                       : index * layout->strides[axis];
}
/* Where `count` elements lie, from number `first` in C order on. */
void layout_list(const struct layout *layout, int64_t first, int64_t count, int64_t *offsets);
/* Restores the rule for `first`, and makes the tiled axis an ordinary one if its elements are evenly spaced
 * whatever its extent. */
void layout_simplify(struct layout *layout);

/* Keeps `count` indices of an axis, from `start` on and `step` apart. */
void layout_keep(struct layout *layout, int axis, int64_t start, int64_t count, int64_t step);

/* The lowest and the highest element of a layout that is not empty. */
struct span {
    int64_t low, high;
};
struct span layout_span(const struct layout *layout);

bool layout_is_dense(const struct layout *layout);
bool tilings_are_equal(const struct tiling *a, const struct tiling *b);
bool layouts_are_equal(const struct layout *a, const struct layout *b);

/* False if the new shape, which has the same count, cannot be a view. */
bool layout_reshape(const struct layout *layout, int rank, const int64_t *shape, struct layout *result);

#endif

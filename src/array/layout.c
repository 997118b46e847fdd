#include "array/layout.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

omk_status shape_check(int rank, const int64_t *shape, int element_size)
{
    if (rank < 0 || rank > OMK_MAX_RANK)
        return failure(OMK_INVALID, "the rank must be from 0 to %d, got %d", OMK_MAX_RANK, rank);
    if (rank > 0 && !shape)
        return failure(OMK_INVALID, "rank %d needs a shape, got NULL", rank);
    /* An empty array's other extents must fit too, since strides are their products. */
    int64_t bytes = element_size;
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0)
            return failure(OMK_INVALID, "shape %s has a negative extent", shape_text(rank, shape).text);
        if (__builtin_mul_overflow(bytes, larger(shape[axis], 1), &bytes) || bytes > MAX_ARRAY_BYTES / 64)
            return failure(OMK_INVALID, "shape %s is too large: its size overflows",
                           shape_text(rank, shape).text);
    }
    return OMK_OK;
}

int64_t shape_count(int rank, const int64_t *shape)
{
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++)
        count *= shape[axis];
    return count;
}

bool shapes_are_equal(int rank_a, const int64_t *a, int rank_b, const int64_t *b)
{
    return rank_a == rank_b && memcmp(a, b, (size_t)rank_a * sizeof *a) == 0;
}

omk_status shape_find_axis(int rank, const int64_t *shape, int64_t given, int *axis)
{
    if (given < -rank || given >= rank)
        return failure(OMK_INVALID, "axis %" PRId64 " is out of range for shape %s", given,
                       shape_text(rank, shape).text);
    *axis = (int)(given < 0 ? given + rank : given);
    return OMK_OK;
}

static struct layout with_shape(int rank, const int64_t *shape)
{
    struct layout layout = {.rank = rank, .tiling.axis = -1};
    for (int axis = 0; axis < rank; axis++)
        layout.shape[axis] = shape[axis];
    return layout;
}

/* Puts the axes from `first` to before `end` in C order, and gives the size of them all. */
static int64_t nest_axes(struct layout *layout, int first, int end, int64_t stride)
{
    for (int axis = end - 1; axis >= first; axis--) {
        layout->strides[axis] = stride;
        stride *= larger(layout->shape[axis], 1);
    }
    return stride;
}

struct layout layout_dense(int rank, const int64_t *shape)
{
    struct layout layout = with_shape(rank, shape);
    nest_axes(&layout, 0, rank, 1);
    return layout;
}

struct layout layout_tiled(int rank, const int64_t *shape, int width)
{
    struct layout layout = with_shape(rank, shape);
    if (rank > 0)
        layout.tiling =
            (struct tiling){.width = width, .step = 1, .stride = nest_axes(&layout, 1, rank, width)};
    layout_simplify(&layout);
    return layout;
}

struct layout layout_planar(int rank, const int64_t *shape, int alignment)
{
    struct layout layout = with_shape(rank, shape);
    if (rank == 0)
        return layout;
    /* An odd number of lines keeps the planes out of each other's cache sets. Small planes are not worth it.
     */
    const int64_t plane = nest_axes(&layout, 0, rank - 1, 1), lines = divide_up(plane, alignment);
    layout.strides[rank - 1] = lines < 8 ? plane : (lines | 1) * alignment;
    return layout;
}

int64_t tiling_offset(const struct tiling *tiling, int64_t index)
{
    const int64_t position = tiling->first + index * tiling->step, lane = position & (tiling->width - 1);
    return (position - lane) / tiling->width * tiling->stride + lane;
}

void layout_list(const struct layout *layout, int64_t first, int64_t count, int64_t *offsets)
{
    int inner = layout->rank - 1;
    while (inner >= 0 && layout->shape[inner] == 1)
        inner--;
    const int64_t extent = inner < 0 ? 1 : layout->shape[inner];
    for (int64_t done = 0; done < count;) {
        int64_t row = layout->offset, rest = (first + done) / extent;
        for (int axis = layout->rank - 1; axis >= 0; axis--) {
            if (axis == inner)
                continue;
            row += layout_axis_offset(layout, axis, rest % layout->shape[axis]);
            rest /= layout->shape[axis];
        }
        for (int64_t index = (first + done) % extent; index < extent && done < count; index++)
            offsets[done++] = inner < 0 ? row : row + layout_axis_offset(layout, inner, index);
    }
}

void layout_simplify(struct layout *layout)
{
    struct tiling *tiling = &layout->tiling;
    if (tiling->axis < 0)
        return;
    const int64_t lane = tiling->first & (tiling->width - 1);
    layout->offset += tiling_offset(tiling, 0) - lane;
    tiling->first = lane;
    if (tiling->stride == tiling->width || tiling->step % tiling->width == 0) {
        layout->offset += lane;
        layout->strides[tiling->axis] = tiling_offset(tiling, 1) - lane;
        *tiling = (struct tiling){.axis = -1};
    }
}

void layout_keep(struct layout *layout, int axis, int64_t start, int64_t count, int64_t step)
{
    layout->shape[axis] = count;
    if (axis == layout->tiling.axis) {
        layout->tiling.first += start * layout->tiling.step;
        layout->tiling.step *= step;
        layout_simplify(layout);
    } else {
        layout->offset += start * layout->strides[axis];
        layout->strides[axis] *= step;
    }
}

struct span layout_span(const struct layout *layout)
{
    struct span span = {layout->offset, layout->offset};
    for (int axis = 0; axis < layout->rank; axis++) {
        const bool tiled = axis == layout->tiling.axis;
        const int64_t last = layout->shape[axis] - 1, start = tiled ? layout->tiling.first : 0;
        const int64_t end = tiled ? tiling_offset(&layout->tiling, last) : last * layout->strides[axis];
        span.low += smaller(start, end);
        span.high += larger(start, end);
    }
    return span;
}

bool layout_is_dense(const struct layout *layout)
{
    int64_t stride = 1;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        if (layout->shape[axis] != 1 && layout->strides[axis] != stride)
            return false;
        stride *= layout->shape[axis];
    }
    return layout->tiling.axis < 0;
}

bool tilings_are_equal(const struct tiling *a, const struct tiling *b)
{
    return a->axis == b->axis && a->width == b->width && a->first == b->first && a->step == b->step &&
           a->stride == b->stride;
}

bool layouts_are_equal(const struct layout *a, const struct layout *b)
{
    const size_t size = (size_t)a->rank * sizeof *a->shape;
    return a->rank == b->rank && a->offset == b->offset && memcmp(a->shape, b->shape, size) == 0 &&
           memcmp(a->strides, b->strides, size) == 0 && tilings_are_equal(&a->tiling, &b->tiling);
}

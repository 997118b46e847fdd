/* Slices, selections, permutations and reshapes. */
#include <inttypes.h>

#include "array/array.h"
#include "base/error.h"

static omk_status resolve_axis(const struct layout *layout, int64_t given, int *axis)
{
    if (given < -layout->rank || given >= layout->rank)
        return failure(OMK_INVALID, "axis %" PRId64 " is out of range for shape %s", given,
                       shape_text(layout->rank, layout->shape).text);
    *axis = (int)(given < 0 ? given + layout->rank : given);
    return OMK_OK;
}

static void keep_indices(struct layout *layout, int axis, int64_t start, int64_t count, int64_t step)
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

static int64_t resolve_bound(int64_t bound, int64_t extent, int64_t step)
{
    const int64_t lowest = step < 0 ? -1 : 0;
    return bound < 0 ? larger(bound + extent, lowest) : smaller(bound, extent + lowest);
}

static omk_status slice(struct layout *layout, int axis, int64_t start, int64_t stop, int64_t step)
{
    const omk_status status = resolve_axis(layout, axis, &axis);
    if (status != OMK_OK)
        return status;
    if (step == 0)
        return failure(OMK_INVALID, "the step must not be 0");
    const int64_t extent = layout->shape[axis];
    start = resolve_bound(start, extent, step);
    stop = stop == OMK_END && step < 0 ? -1 : resolve_bound(stop, extent, step);
    const int64_t distance = step > 0 ? stop - start : start - stop;
    const int64_t count = distance > 0 ? 1 + magnitude((distance - 1) / step) : 0;
    keep_indices(layout, axis, count > 0 ? start : 0, count, count > 1 ? step : 1);
    return OMK_OK;
}

static omk_status select_index(struct layout *layout, int axis, int64_t index)
{
    const omk_status status = resolve_axis(layout, axis, &axis);
    if (status != OMK_OK)
        return status;
    const int64_t extent = layout->shape[axis];
    if (index < -extent || index >= extent)
        return failure(OMK_INVALID, "index %" PRId64 " is out of range for axis %d of shape %s", index, axis,
                       shape_text(layout->rank, layout->shape).text);
    keep_indices(layout, axis, index < 0 ? index + extent : index, 1, 0);
    layout->rank--;
    layout->tiling.axis -= layout->tiling.axis > axis;
    for (; axis < layout->rank; axis++) {
        layout->shape[axis] = layout->shape[axis + 1];
        layout->strides[axis] = layout->strides[axis + 1];
    }
    return OMK_OK;
}

static omk_status permute(struct layout *layout, int rank, const int64_t *axes)
{
    const struct layout old = *layout;
    if (rank != old.rank || (rank > 0 && !axes))
        return failure(OMK_INVALID, "shape %s needs %d axes, got %d", shape_text(old.rank, old.shape).text,
                       old.rank, axes ? rank : 0);
    bool taken[OMK_MAX_RANK] = {false};
    for (int axis = 0, from; axis < rank; axis++) {
        const omk_status status = resolve_axis(&old, axes[axis], &from);
        if (status != OMK_OK)
            return status;
        if (taken[from])
            return failure(OMK_INVALID, "axis %d comes twice in %s", from, shape_text(rank, axes).text);
        taken[from] = true;
        layout->shape[axis] = old.shape[from];
        layout->strides[axis] = old.strides[from];
        if (from == old.tiling.axis)
            layout->tiling.axis = axis;
    }
    return OMK_OK;
}

static omk_status reshape(struct layout *layout, int rank, const int64_t *given)
{
    const struct layout old = *layout;
    int64_t shape[OMK_MAX_RANK];
    int open = -1;
    for (int axis = 0; given && axis < rank && axis < OMK_MAX_RANK; axis++) {
        if (given[axis] == -1 && open < 0)
            open = axis;
        shape[axis] = axis == open ? 1 : given[axis];
    }
    const omk_status status = shape_check(rank, given ? shape : NULL, 1);
    if (status != OMK_OK)
        return status;

    const int64_t count = shape_count(old.rank, old.shape), known = shape_count(rank, shape);
    if (open >= 0 && known > 0)
        shape[open] = count / known;
    if (shape_count(rank, shape) != count || (open >= 0 && known == 0))
        return failure(OMK_INVALID, "the %" PRId64 " elements of shape %s do not make shape %s", count,
                       shape_text(old.rank, old.shape).text, shape_text(rank, given).text);
    if (!layout_reshape(&old, rank, shape, layout))
        return failure(OMK_INVALID,
                       "shape %s cannot be a view of this array of shape %s; copy it to a dense array first",
                       shape_text(rank, shape).text, shape_text(old.rank, old.shape).text);
    return OMK_OK;
}

static omk_array *publish(const char *call, const omk_array *parent, const struct layout *layout,
                          omk_status status)
{
    omk_array view = *parent;
    view.layout = *layout;
    return report_object(call, status == OMK_OK ? array_from_model(&view) : NULL);
}

omk_array *omk_slice(omk_array *array, int axis, int64_t start, int64_t stop, int64_t step)
{
    if (!array)
        return report_null(__func__), NULL;
    struct layout layout = array->layout;
    return publish(__func__, array, &layout, slice(&layout, axis, start, stop, step));
}

omk_array *omk_select(omk_array *array, int axis, int64_t index)
{
    if (!array)
        return report_null(__func__), NULL;
    struct layout layout = array->layout;
    return publish(__func__, array, &layout, select_index(&layout, axis, index));
}

omk_array *omk_permute(omk_array *array, int rank, const int64_t *axes)
{
    if (!array)
        return report_null(__func__), NULL;
    struct layout layout = array->layout;
    return publish(__func__, array, &layout, permute(&layout, rank, axes));
}

omk_array *omk_reshape(omk_array *array, int rank, const int64_t *shape)
{
    if (!array)
        return report_null(__func__), NULL;
    struct layout layout = array->layout;
    return publish(__func__, array, &layout, reshape(&layout, rank, shape));
}

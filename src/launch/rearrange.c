/* A processor moves elements one at a time where two arrays lie along different axes. If a few adjacent
 * elements are a point's components instead, it reads whole cache lines and writes whole vectors. That costs
 * a program for each count, so only large arrays get it. */
#include "base/error.h"
#include "launch/builtin.h"
#include "launch/launch.h"
#include "launch/transfer.h"

enum { LARGE_BYTES = 1 << 20, LINE = 64, MOST_COMPONENTS = 16 };

/* The axis along which its elements are adjacent, or -1. */
static int find_adjacent_axis(const omk_array *array)
{
    int axis = array->layout.rank - 1;
    while (axis >= 0 && (array->layout.strides[axis] != 1 || array->layout.shape[axis] == 1))
        axis--;
    return axis;
}

static bool is_plain_along(const omk_array *array, int axis)
{
    return array->layout.tiling.axis != axis && (!array->map || array->entries.strides[axis] == 0);
}

static void split_layout(struct layout *layout, int axis, int64_t count)
{
    layout->shape[layout->rank] = count;
    layout->strides[layout->rank++] = layout->strides[axis];
    layout->shape[axis] /= count;
    layout->strides[axis] *= count;
}

/* Whole groups of `count` along the axis, as a new last axis; or with `is_rest` what those leave over. */
static omk_array *view_of_groups(const omk_array *array, int axis, int64_t count, bool is_rest)
{
    omk_array view = *array;
    const int64_t extent = array->layout.shape[axis];
    for (int side = 0; side <= (array->map != NULL); side++)
        if (is_rest)
            layout_keep(side ? &view.entries : &view.layout, axis, extent - extent % count, extent % count,
                        1);
        else
            split_layout(side ? &view.entries : &view.layout, axis, count);
    return array_from_model(&view);
}

static omk_status copy_groups(omk_queue *queue, const struct grouping *grouping, omk_array *to,
                              omk_array *from, bool is_rest)
{
    const char *type = type_table[to->type].c_name;
    const int count = (int)grouping->count;
    omk_array *target = view_of_groups(to, grouping->axis, count, is_rest);
    omk_array *source = target ? view_of_groups(from, grouping->axis, count, is_rest) : NULL;
    omk_kernel *kernel = builtin_kernel(
        "copy",
        "void copy(OMK_OUT %s to[%d], const %s from[%d]) { for (int i = 0; i < %d; i++) to[i] = from[i]; }",
        type, count, type, count, count);
    const omk_status status = !source || !kernel ? error_draft_status()
                              : is_rest          ? array_copy(queue, target, source)
                                                 : launch(queue, kernel, OMK_ARGS(target, source));
    omk_release(target);
    omk_release(source);
    return status;
}

/* A graph must see the copy over its own points, to merge it with its neighbours. */
bool find_grouping(const omk_queue *queue, const omk_array *to, const omk_array *from,
                   struct grouping *grouping)
{
    const struct layout *a = &to->layout, *b = &from->layout;
    if (queue->device->info.target.dialect != DIALECT_HOST || queue->recorder ||
        array_size(to) < LARGE_BYTES || array_element_size(to) < 4 || a->rank == OMK_MAX_RANK ||
        !shapes_are_equal(a->rank, a->shape, b->rank, b->shape) || arrays_overlap(to, from) ||
        array_overlaps_itself(to))
        return false;
    const int of_to = find_adjacent_axis(to), of_from = find_adjacent_axis(from);
    const bool to_is_short = of_to >= 0 && a->shape[of_to] <= MOST_COMPONENTS;
    const int axis = to_is_short ? of_to : of_from;
    if (axis < 0 || !is_plain_along(to, axis) || !is_plain_along(from, axis))
        return false;
    const bool is_short = a->shape[axis] <= MOST_COMPONENTS;
    *grouping = (struct grouping){axis, is_short ? a->shape[axis] : LINE / array_element_size(to)};
    return of_to != of_from || (is_short && (to->map || from->map));
}

omk_status copy_in_groups(omk_queue *queue, const struct grouping *grouping, omk_array *to, omk_array *from)
{
    const omk_status status = copy_groups(queue, grouping, to, from, false);
    const bool has_rest = to->layout.shape[grouping->axis] % grouping->count != 0;
    return status == OMK_OK && has_rest ? copy_groups(queue, grouping, to, from, true) : status;
}

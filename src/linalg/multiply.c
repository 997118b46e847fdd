/* omk_multiply: a launch on views whose multiplied axis comes last. */
#include <inttypes.h>

#include "array/bank.h"
#include "base/error.h"
#include "launch/launch.h"
#include "linalg/operator.h"

struct move {
    const omk_array *array;
    int axis;
};

static void move_axis_last(struct layout *layout, int axis)
{
    const struct layout old = *layout;
    for (int to = axis; to < old.rank; to++) {
        const int from = to + 1 < old.rank ? to + 1 : axis;
        layout->shape[to] = old.shape[from];
        layout->strides[to] = old.strides[from];
        if (from == old.tiling.axis)
            layout->tiling.axis = to;
    }
}

static omk_array *make_moved_view(const void *context, size_t member, const omk_array *previous)
{
    (void)previous;
    const struct move *move = context;
    omk_array view = *array_member(move->array, member);
    move_axis_last(&view.layout, move->axis);
    if (view.map)
        move_axis_last(&view.entries, move->axis);
    return array_from_model(&view);
}

static omk_status multiply(omk_queue *queue, omk_operator *matrix, int axis, double alpha, omk_array *in,
                           double beta, omk_array *out)
{
    if (shape_find_axis(in->layout.rank, in->layout.shape, axis, &axis) != OMK_OK)
        return OMK_INVALID;
    if (out->layout.rank != in->layout.rank)
        return failure(OMK_INVALID, "in and out need the same rank");
    omk_kernel *kernel = operator_kernel(matrix, out->type, beta != 0);
    omk_array *from = for_each_member(in->selection, make_moved_view, &(struct move){in, axis});
    omk_array *to = for_each_member(out->selection, make_moved_view, &(struct move){out, axis});
    const omk_status status =
        kernel && from && to ? launch(queue, kernel, OMK_ARGS(from, to, alpha, beta)) : error_draft_status();
    omk_release(from);
    omk_release(to);
    return status;
}

omk_status omk_multiply(omk_queue *queue, omk_operator *matrix, int axis, double alpha, omk_array *in,
                        double beta, omk_array *out)
{
    if (!queue || !matrix || !in || !out)
        return report_null(__func__);
    return report(__func__, multiply(queue, matrix, axis, alpha, in, beta, out));
}

/* omk_multiply: a launch on views whose multiplied axis comes last. */
#include <float.h>
#include <inttypes.h>

#include "array/bank.h"
#include "base/error.h"
#include "base/number.h"
#include "builtin/checks.h"
#include "launch/builtin.h"
#include "linalg/operator.h"

/* ---- Checks ---- */

static omk_status check_types(const struct product *product)
{
    const omk_type type = product->in->type;
    const double largest = product->matrix->entries->largest;
    if ((type != OMK_F32 && type != OMK_F64) || product->out->type != type)
        return failure(OMK_INVALID, "needs in and out to be both float32 or both float64, got %s and %s",
                       omk_type_name(type), omk_type_name(product->out->type));
    if (type == OMK_F32 && largest > FLT_MAX)
        return failure(OMK_INVALID, "the operator has a value of magnitude %s, which float32 cannot hold",
                       number_real_text(largest).text);
    return OMK_OK;
}

static omk_status check_shapes(const struct product *product, int axis)
{
    const struct entries *entries = product->matrix->entries;
    const struct layout *in = &product->in->layout, *out = &product->out->layout;
    struct layout needed = *in;
    needed.shape[axis] = entries->rows;
    if (in->shape[axis] != entries->columns)
        return failure(OMK_INVALID,
                       "an operator of %" PRId64 " x %" PRId64 " needs in to have extent %" PRId64
                       " on axis %d, got shape %s",
                       entries->rows, entries->columns, entries->columns, axis,
                       shape_text(in->rank, in->shape).text);
    if (!shapes_are_equal(needed.rank, needed.shape, out->rank, out->shape))
        return failure(OMK_INVALID,
                       "an operator of %" PRId64 " x %" PRId64
                       " along axis %d of shape %s needs out to have shape %s, got %s",
                       entries->rows, entries->columns, axis, shape_text(in->rank, in->shape).text,
                       shape_text(needed.rank, needed.shape).text, shape_text(out->rank, out->shape).text);
    return OMK_OK;
}

static omk_status check_arrays(const omk_queue *queue, const struct product *product)
{
    const omk_array *in = array_current(product->in), *out = array_current(product->out);
    if (arrays_overlap(in, out))
        return failure(OMK_INVALID, "out overlaps in; a multiply needs an output of its own");
    if (array_overlaps_itself(out))
        return failure(OMK_INVALID, "out has some elements more than once, so it cannot be written");
    const omk_status status = check_use(queue, "in", in, OMK_READ);
    return status == OMK_OK ? check_use(queue, "out", out, product->beta != 0 ? OMK_READ_WRITE : OMK_WRITE)
                            : status;
}

/* ---- Views ---- */

void move_axis_last(struct layout *layout, int axis)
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

struct move {
    const omk_array *array;
    int axis;
};

/* The same view gets the same identity each time, so that a repeated multiply finds its plan. No count of
 * objects reaches those bits. */
static omk_array *make_moved_view(const void *context, size_t member, const omk_array *previous)
{
    enum { AXIS_SHIFT = 58 };
    (void)previous;
    const struct move *move = context;
    const omk_array *parent = array_member(move->array, member);
    omk_array *view = array_from_model(parent);
    if (!view)
        return NULL;
    view->identity = parent->identity | (uint64_t)(move->axis + 1) << AXIS_SHIFT;
    move_axis_last(&view->layout, move->axis);
    if (view->map)
        move_axis_last(&view->entries, move->axis);
    return view;
}

static omk_array *moved_view(const omk_array *array, int axis)
{
    return for_each_member(array->selection, make_moved_view, &(struct move){array, axis});
}

/* ---- Work ---- */

static omk_status scale_output(omk_queue *queue, double beta, omk_array *out)
{
    if (beta == 1)
        return OMK_OK;
    const char *type = type_table[out->type].code_name;
    omk_kernel *kernel =
        builtin_kernel("scale", "void scale(%s%s *out, %s beta) { *out = %s; }", beta == 0 ? "OMK_OUT " : "",
                       type, type, beta == 0 ? "0" : "beta * *out");
    return kernel ? launch(queue, kernel, OMK_ARGS(out, beta)) : error_draft_status();
}

static omk_status apply(omk_queue *queue, const struct product *product)
{
    const struct method *method = choose_method(queue->device, product);
    if (!method)
        return error_draft_status();
    if (!method->matrix)
        return multiply_by_matmul(queue, product);
    omk_arg args[MULTIPLY_ARGUMENTS];
    omk_kernel *kernel = method_kernel(method, product, args);
    return launch(queue, kernel, MULTIPLY_ARGUMENTS, args);
}

omk_status operator_multiply(omk_queue *queue, struct product product, int given_axis)
{
    int axis;
    omk_status status = shape_find_axis(product.in->layout.rank, product.in->layout.shape, given_axis, &axis);
    if (status != OMK_OK || (status = check_shapes(&product, axis)) != OMK_OK ||
        (status = check_types(&product)) != OMK_OK || (status = check_arrays(queue, &product)) != OMK_OK ||
        array_count(product.out) == 0)
        return status;
    if (product.alpha == 0 || product.matrix->entries->nonzeros == 0)
        return scale_output(queue, product.beta, product.out);

    product.in = moved_view(product.in, axis);
    product.out = moved_view(product.out, axis);
    status = product.in && product.out ? apply(queue, &product) : error_draft_status();
    omk_release(product.in);
    omk_release(product.out);
    return status;
}

omk_status omk_multiply(omk_queue *queue, omk_operator *matrix, int axis, double alpha, omk_array *in,
                        double beta, omk_array *out)
{
    if (!queue || !matrix || !in || !out)
        return report_null(__func__);
    return report(__func__, operator_multiply(queue, (struct product){matrix, alpha, beta, in, out}, axis));
}

/* From arrays to strided batches of matrices, as few and as large as their strides allow. */
#include "linalg/matmul_product.h"

omk_type product_type(omk_array *const arrays[OPERANDS])
{
    for (int i = 0; i < OPERANDS; i++)
        if (arrays[i]->type == OMK_F64)
            return OMK_F64;
    return OMK_F32;
}

/* A vector is a row on the left and a column on the right, and the output lacks that axis too. */
static bool has_row_axis(omk_array *const arrays[OPERANDS], int operand)
{
    return operand == RIGHT || arrays[LEFT]->layout.rank > 1;
}

static bool has_column_axis(omk_array *const arrays[OPERANDS], int operand)
{
    return operand == LEFT || arrays[RIGHT]->layout.rank > 1;
}

int batch_rank(omk_array *const arrays[OPERANDS], int operand)
{
    return arrays[operand]->layout.rank - has_row_axis(arrays, operand) - has_column_axis(arrays, operand);
}

/* ---- One matrix ---- */

struct plane {
    int64_t rows, columns, row_stride, column_stride;
};

/* The stride of an extent of 1 means nothing, so it is given one that a BLAS accepts. */
static struct plane tidy(struct plane plane)
{
    if (plane.columns == 1)
        plane.column_stride = 1;
    if (plane.rows == 1)
        plane.row_stride = plane.column_stride == 1 ? plane.columns : 1;
    return plane;
}

static bool is_row_major(struct plane plane)
{
    return plane.column_stride == 1 && plane.row_stride >= plane.columns;
}

static struct plane transposed(struct plane plane)
{
    return tidy((struct plane){plane.columns, plane.rows, plane.column_stride, plane.row_stride});
}

static bool suits_blas(struct plane plane) { return is_row_major(plane) || is_row_major(transposed(plane)); }

static struct plane plane_of(omk_array *const arrays[OPERANDS], int operand)
{
    const struct layout *layout = &arrays[operand]->layout;
    struct plane plane = {1, 1, 0, 0};
    int axis = batch_rank(arrays, operand);
    if (has_row_axis(arrays, operand)) {
        plane.rows = layout->shape[axis];
        plane.row_stride = layout->strides[axis++];
    }
    if (has_column_axis(arrays, operand)) {
        plane.columns = layout->shape[axis];
        plane.column_stride = layout->strides[axis];
    }
    return tidy(plane);
}

/* A product reads its operands many times, which must not be across a bus. */
static bool is_far(const omk_array *array)
{
    const omk_memory memory = array->storage->allocation.memory;
    return array->storage->device->info.target.dialect != DIALECT_HOST &&
           (memory == OMK_PINNED || memory == OMK_HOST);
}

bool operand_is_ready(omk_array *const arrays[OPERANDS], int operand)
{
    const omk_array *array = arrays[operand];
    const struct layout *layout = &array->layout;
    for (int axis = 0; axis < layout->rank; axis++)
        if (layout->shape[axis] > 1 && layout->strides[axis] < 0)
            return false;
    return array->type == product_type(arrays) && !array->map && layout->tiling.axis < 0 && !is_far(array) &&
           suits_blas(plane_of(arrays, operand));
}

/* ---- The batch ---- */

struct batch_axis {
    int64_t extent, strides[OPERANDS];
};

struct arrangement {
    const omk_array *arrays[OPERANDS];
    struct plane planes[OPERANDS];
    int rank;
    struct batch_axis axes[OMK_MAX_RANK];
};

static struct batch_axis batch_axis_of(omk_array *const arrays[OPERANDS], int axis)
{
    struct batch_axis result = {.extent = arrays[OUTPUT]->layout.shape[axis]};
    for (int i = 0; i < OPERANDS; i++) {
        const int own = axis + batch_rank(arrays, i) - batch_rank(arrays, OUTPUT);
        result.strides[i] = own >= 0 && arrays[i]->layout.shape[own] > 1 ? arrays[i]->layout.strides[own] : 0;
    }
    return result;
}

static void add_axis(struct arrangement *arrangement, struct batch_axis axis)
{
    struct batch_axis *last = arrangement->rank > 0 ? &arrangement->axes[arrangement->rank - 1] : NULL;
    bool joins = last;
    for (int i = 0; i < OPERANDS && joins; i++)
        joins = last->strides[i] == axis.strides[i] * axis.extent;
    if (joins) {
        axis.extent *= last->extent;
        *last = axis;
    } else if (axis.extent > 1) {
        arrangement->axes[arrangement->rank++] = axis;
    }
}

/* The transpose of a * b is that of b times that of a. */
static void transpose(struct arrangement *arrangement)
{
    const struct arrangement old = *arrangement;
    static const int sources[OPERANDS] = {RIGHT, LEFT, OUTPUT};
    for (int i = 0; i < OPERANDS; i++) {
        arrangement->arrays[i] = old.arrays[sources[i]];
        arrangement->planes[i] = transposed(old.planes[sources[i]]);
        for (int axis = 0; axis < old.rank; axis++)
            arrangement->axes[axis].strides[i] = old.axes[axis].strides[sources[i]];
    }
}

/* False if the matrices along the axis do not make one taller matrix. */
static bool stack(struct plane *plane, int64_t extent, int64_t stride)
{
    if (plane->rows > 1 && stride != plane->rows * plane->row_stride)
        return false;
    plane->row_stride = plane->rows > 1 ? plane->row_stride : stride;
    plane->rows *= extent;
    return suits_blas(*plane);
}

/* Products that share their right side may be one product with more rows. */
static void stack_rows(struct arrangement *arrangement)
{
    for (int at = arrangement->rank - 1; at >= 0; at--) {
        const struct batch_axis *axis = &arrangement->axes[at];
        struct plane left = arrangement->planes[LEFT], output = arrangement->planes[OUTPUT];
        if (axis->strides[RIGHT] == 0 && stack(&left, axis->extent, axis->strides[LEFT]) &&
            stack(&output, axis->extent, axis->strides[OUTPUT])) {
            arrangement->planes[LEFT] = left;
            arrangement->planes[OUTPUT] = output;
            arrangement->axes[at] = arrangement->axes[--arrangement->rank];
        }
    }
}

static struct arrangement arrange(omk_array *const arrays[OPERANDS])
{
    struct arrangement arrangement = {0};
    for (int i = 0; i < OPERANDS; i++) {
        arrangement.arrays[i] = arrays[i];
        arrangement.planes[i] = plane_of(arrays, i);
    }
    for (int axis = 0; axis < batch_rank(arrays, OUTPUT); axis++)
        add_axis(&arrangement, batch_axis_of(arrays, axis));
    for (int side = 0; side < 2; side++) {
        stack_rows(&arrangement);
        transpose(&arrangement);
    }
    if (!is_row_major(arrangement.planes[OUTPUT]))
        transpose(&arrangement);
    return arrangement;
}

static struct batch_axis take_longest_axis(struct arrangement *arrangement)
{
    if (arrangement->rank == 0)
        return (struct batch_axis){.extent = 1};
    struct batch_axis *longest = arrangement->axes;
    for (int at = 1; at < arrangement->rank; at++)
        longest = arrangement->axes[at].extent > longest->extent ? &arrangement->axes[at] : longest;
    const struct batch_axis taken = *longest;
    *longest = arrangement->axes[--arrangement->rank];
    return taken;
}

static struct matrices matrices_at(const struct arrangement *arrangement, int operand, int64_t number,
                                   int64_t batch_stride)
{
    const omk_array *array = arrangement->arrays[operand];
    const struct plane *plane = &arrangement->planes[operand];
    int64_t offset = array->layout.offset;
    for (int at = 0; at < arrangement->rank; number /= arrangement->axes[at++].extent)
        offset += number % arrangement->axes[at].extent * arrangement->axes[at].strides[operand];
    return (struct matrices){array, offset, batch_stride, plane->row_stride, plane->column_stride};
}

omk_status for_each_product(omk_queue *queue, double alpha, double beta, omk_array *const arrays[OPERANDS],
                            product_function *take)
{
    struct arrangement arrangement = arrange(arrays);
    const struct batch_axis batch = take_longest_axis(&arrangement);
    struct product product = {.type = arrays[OUTPUT]->type,
                              .count = batch.extent,
                              .rows = arrangement.planes[OUTPUT].rows,
                              .columns = arrangement.planes[OUTPUT].columns,
                              .depth = arrangement.planes[LEFT].columns,
                              .alpha = alpha,
                              .beta = beta};
    const int64_t calls = array_count(arrays[OUTPUT]) / (product.count * product.rows * product.columns);
    omk_status status = OMK_OK;
    for (int64_t number = 0; number < calls && status == OMK_OK; number++) {
        for (int i = 0; i < OPERANDS; i++)
            product.operands[i] = matrices_at(&arrangement, i, number, batch.strides[i]);
        status = take(queue, &product);
    }
    return status;
}

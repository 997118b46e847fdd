/* Matrix products with no BLAS, as launches of built-in kernels. */
#include "base/error.h"
#include "launch/builtin.h"
#include "launch/general/pass.h"
#include "linalg/matmul_product.h"

extern const char prelude_matmul[];

/* What one point works out. */
struct patch {
    int rows, columns;
    int spacing; /* only one point in this many has a patch */
};

enum { FOR_THREADS, FOR_PROCESSORS, KINDS };

/* A processor's threads take points in blocks of 16, and a block of patches would be too much for one. */
static const struct patch patches[KINDS] = {[FOR_THREADS] = {8, 4, 1}, [FOR_PROCESSORS] = {72, 256, 16}};

static int kind_of(const struct target *target)
{
    const bool is_processor = runs_on_host(target) ? target->dialect == DIALECT_HOST : target->is_processor;
    return is_processor ? FOR_PROCESSORS : FOR_THREADS;
}

/* Printing the source would cost more than a small product does. */
static omk_kernel *find_kernel(omk_type type, int kind)
{
    static omk_kernel *_Atomic kernels[TYPE_COUNT][KINDS];
    const struct patch *patch = &patches[kind];
    if (!kernels[type][kind]) {
        omk_kernel *made = builtin_kernel(
            "matmul", "#define T %s\n#define ROWS %d\n#define COLUMNS %d\n#define SPACING %d\n%s",
            type_table[type].c_name, patch->rows, patch->columns, patch->spacing, prelude_matmul);
        if (made)
            kernels[type][kind] = made;
    }
    return kernels[type][kind];
}

static omk_array *line_view(const omk_array *array, int64_t offset, int64_t count, int64_t stride)
{
    omk_array view = *array;
    view.layout = layout_dense(1, &count);
    view.layout.offset = offset;
    view.layout.strides[0] = stride;
    return array_from_model(&view);
}

/* All from the first element to the last, which is dense and so can be passed whole. */
static omk_array *span_view(const struct product *product, int operand)
{
    const struct matrices *matrices = &product->operands[operand];
    const int64_t rows = operand == RIGHT ? product->depth : product->rows;
    const int64_t columns = operand == LEFT ? product->depth : product->columns;
    const int64_t last = (product->count - 1) * matrices->batch_stride + (rows - 1) * matrices->row_stride +
                         (columns - 1) * matrices->column_stride;
    return line_view(matrices->array, matrices->offset, last + 1, 1);
}

/* The nest is the batch, the rows and the columns. `summed` is the one of those along which the operand has
 * its steps instead, or -1. */
static struct general_operand general_operand_of(const struct matrices *matrices, int summed)
{
    const int64_t strides[] = {matrices->batch_stride, matrices->row_stride, matrices->column_stride};
    struct general_operand operand = operand_of_elements(matrices->array);
    operand.words.origin.at = matrices->offset;
    for (int axis = 0; axis < (int)COUNT_OF(strides); axis++)
        (axis == summed ? operand.words.components : &operand.words.points[axis])->at = strides[axis];
    return operand;
}

static omk_status multiply_generally(omk_queue *queue, const struct product *product)
{
    const omk_type type = product->type;
    const struct general_operand out = operand_written(general_operand_of(&product->operands[OUTPUT], -1));
    struct general_operand operands[OMK_PRODUCT_OPERANDS] = {
        [OMK_STEPS_X] = general_operand_of(&product->operands[LEFT], 2),
        [OMK_STEPS_Y] = general_operand_of(&product->operands[RIGHT], 1),
        [OMK_STEPS_TOTAL] = operand_of_real(0, type),
        [OMK_PRODUCT_ALPHA] = operand_of_real(product->alpha, type),
        [OMK_PRODUCT_BETA] = operand_of_real(product->beta, type),
        [OMK_PRODUCT_OUT] = product->beta != 0 ? out : operand_starting_as(out, value_of_real(-0.0, type))};
    take_steps(operands, product->depth, -1);
    return pass_run_builtin(queue, GENERAL_PRODUCT,
                            (struct pass){.nest = {3, {product->count, product->rows, product->columns}},
                                          .step_limit = product->depth,
                                          .steps = product->depth,
                                          .operands = operands});
}

#define STRIDES(matrices) (matrices)->batch_stride, (matrices)->row_stride, (matrices)->column_stride

omk_status kernel_multiply(omk_queue *queue, const struct product *product)
{
    const struct matrices *a = &product->operands[LEFT], *b = &product->operands[RIGHT],
                          *out = &product->operands[OUTPUT];
    const int kind = kind_of(&queue->device->info.target);
    const struct patch patch = patches[kind];
    const int64_t down = divide_up(product->rows, patch.rows),
                  across = divide_up(product->columns, patch.columns);
    omk_kernel *kernel = find_kernel(product->type, kind);
    /* The first view only gives the points their number. */
    omk_array *views[] = {line_view(a->array, a->offset, product->count * down * across * patch.spacing, 0),
                          span_view(product, LEFT), span_view(product, RIGHT), span_view(product, OUTPUT)};
    const omk_status status =
        kernel && views[0] && views[1] && views[2] && views[3]
            ? launch(queue, kernel,
                     OMK_ARGS(views[0], omk_index(0), down, across, product->rows, product->columns,
                              product->depth, product->alpha, product->beta, views[1], STRIDES(a), views[2],
                              STRIDES(b), views[3], out->batch_stride, out->row_stride))
            : error_draft_status();
    for (size_t i = 0; i < COUNT_OF(views); i++)
        omk_release(views[i]);
    return general_takes_over(queue->device, status) ? multiply_generally(queue, product) : status;
}

omk_status kernel_scale(omk_queue *queue, omk_type type, double beta, omk_array *out)
{
    if (beta == 1)
        return OMK_OK;
    const char *name = type_table[type].c_name;
    omk_kernel *kernel = builtin_kernel("scale", "void scale(%s%s *out, %s beta) { *out %s= beta; }",
                                        beta == 0 ? "OMK_OUT " : "", name, name, beta == 0 ? "" : "*");
    return kernel ? launch(queue, kernel, OMK_ARGS(out, beta == 0 ? 0.0 : beta)) : error_draft_status();
}

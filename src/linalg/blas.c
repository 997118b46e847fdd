/* A queue's BLAS: opened at its first product, and called in pieces that 32-bit integers can describe. */
#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>

#include "base/error.h"
#include "base/log.h"
#include "base/object.h"
#include "linalg/matmul.h"
#include "linalg/matmul_product.h"
#include "runtime/probe.h"

/* Libraries round extents up to their blocks, which must not overflow. */
enum { LARGEST_EXTENT = 1 << 30 };

struct queue_blas {
    const struct blas_calls *calls;
    void *state;         /* NULL if there is none */
    struct text absence; /* why */
};

/* ---- Opening ---- */

static void close_blas(void *object)
{
    struct queue_blas *blas = object;
    if (blas->state)
        blas->calls->close(blas->state);
    text_free(&blas->absence);
}

static bool option_is(const omk_device *device, const char *word)
{
    return strcasecmp(device->blas, word) == 0;
}

static int resource_for(const omk_device *device) { return resources_of(device->backend)->blas; }

static struct blas_request request_of(const omk_device *device)
{
    if (!option_is(device, "auto") && !option_is(device, "required") && !option_is(device, "none"))
        return (struct blas_request){device->blas, true};
    const struct blas_calls *calls = device->backend->blas;
    const char *named = calls && !option_is(device, "none") ? getenv(calls->variable) : NULL;
    if (named && *named && resource_permit(resource_for(device)) == OMK_OK)
        return (struct blas_request){named, true};
    const bool is_declared = !option_is(device, "none") && resource_is_declared(resource_for(device));
    return (struct blas_request){NULL, is_declared || option_is(device, "required")};
}

static omk_status open_state(omk_queue *queue, struct blas_request request, void **state)
{
    const omk_device *device = queue->device;
    const struct blas_calls *calls = device->backend->blas;
    if (!calls)
        return failure(OMK_UNAVAILABLE, "the %s back end has no BLAS", device->named->name);
    if (option_is(device, "none"))
        return failure(OMK_UNAVAILABLE, "the device was opened with blas=none");
    if (resource_permit(resource_for(device)) != OMK_OK)
        return failure(OMK_UNAVAILABLE, "no %s: %s", calls->name, error_draft());
    const omk_status status = calls->open(queue->state, &device->info, request, state);
    if (status != OMK_UNAVAILABLE)
        return status == OMK_OK ? status : failure(status, "%s: %s", calls->name, error_draft());
    if (request.library)
        return failure(status, "no %s at %s=%s: %s", calls->name,
                       request.library == device->blas ? "blas" : calls->variable, request.library,
                       error_draft());
    (void)failure(status, "no %s: %s; %s, or name its library in %s or in the device option blas",
                  calls->name, error_draft(), calls->remedy, calls->variable);
    return resource_was_missing(resource_for(device));
}

/* Of threads that race here, one's stays. */
omk_status blas_prepare(omk_queue *queue)
{
    if (queue->blas)
        return OMK_OK;
    struct queue_blas *blas = object_new(sizeof *blas, close_blas), *none = NULL;
    if (!blas)
        return error_draft_status();
    blas->calls = queue->device->backend->blas;
    const struct blas_request request = request_of(queue->device);
    omk_status status = open_state(queue, request, &blas->state);
    if (status == OMK_UNAVAILABLE && !request.is_required) {
        text_add(&blas->absence, error_draft());
        log_message(OMK_LOG_INFO, "matrix products use a generated kernel: %s", text_string(&blas->absence));
        status = OMK_OK;
    } else if (status == OMK_OK) {
        log_message(OMK_LOG_INFO, "matrix products use %s", blas->calls->name);
    }
    if (status != OMK_OK || !atomic_compare_exchange_strong(&queue->blas, &none, blas))
        omk_release(blas);
    return status;
}

omk_status matmul_require_blas(omk_queue *queue)
{
    const omk_status status = blas_prepare(queue);
    const struct queue_blas *blas = queue->blas;
    return status != OMK_OK || blas->state ? status
                                           : failure(OMK_UNAVAILABLE, "%s", text_string(&blas->absence));
}

bool blas_reaches(const omk_queue *queue, const omk_array *array)
{
    const struct queue_blas *blas = queue->blas;
    const int64_t count = (int64_t)array->storage->allocation.size / array_element_size(array);
    return blas->state && (blas->calls->reach == 0 || count <= blas->calls->reach);
}

/* ---- Calling ---- */

enum { BATCH, ROWS, COLUMNS, DEPTH, DIMENSIONS };

/* The dimensions of an operand's rows and columns. */
static const int dimensions[OPERANDS][2] = {{ROWS, DEPTH}, {DEPTH, COLUMNS}, {ROWS, COLUMNS}};

struct piece {
    int64_t starts[DIMENSIONS], extents[DIMENSIONS];
};

/* A column-major BLAS sees a row-major matrix as its transpose. The leading dimension of a single line may be
 * too large to pass, but then any that holds the line will do. */
static struct gemm_operand describe(const struct product *product, const struct piece *piece, int operand)
{
    const struct matrices *matrices = &product->operands[operand];
    const int rows = dimensions[operand][0], columns = dimensions[operand][1];
    const bool is_transposed = matrices->column_stride != 1;
    const int64_t lines = piece->extents[is_transposed ? columns : rows];
    const int64_t leading = lines == 1      ? piece->extents[is_transposed ? rows : columns]
                            : is_transposed ? matrices->column_stride
                                            : matrices->row_stride;
    return (struct gemm_operand){.allocation = &matrices->array->storage->allocation,
                                 .offset = matrices->offset + piece->starts[BATCH] * matrices->batch_stride +
                                           piece->starts[rows] * matrices->row_stride +
                                           piece->starts[columns] * matrices->column_stride,
                                 .batch_stride = matrices->batch_stride,
                                 .leading = (int)leading,
                                 .is_transposed = is_transposed};
}

static omk_status multiply_piece(const struct queue_blas *blas, const struct product *product,
                                 const struct piece *piece)
{
    const struct gemm gemm = {.type = product->type,
                              .count = (int)piece->extents[BATCH],
                              .m = (int)piece->extents[COLUMNS],
                              .n = (int)piece->extents[ROWS],
                              .k = (int)piece->extents[DEPTH],
                              .alpha = product->alpha,
                              .beta = piece->starts[DEPTH] == 0 ? product->beta : 1,
                              .a = describe(product, piece, RIGHT),
                              .b = describe(product, piece, LEFT),
                              .c = describe(product, piece, OUTPUT)};
    const omk_status status = blas->calls->gemm(blas->state, &gemm);
    return status == OMK_OK ? status : failure(status, "%s: %s", blas->calls->name, error_draft());
}

omk_status blas_multiply_within(omk_queue *queue, const struct product *product, int64_t most, int64_t widest)
{
    const int64_t extents[DIMENSIONS] = {product->count, product->rows, product->columns, product->depth};
    int64_t steps[DIMENSIONS] = {most, most, most, most};
    for (int i = 0; i < OPERANDS; i++) {
        if (product->operands[i].row_stride > widest)
            steps[dimensions[i][0]] = 1;
        if (product->operands[i].column_stride > widest)
            steps[dimensions[i][1]] = 1;
    }

    struct piece piece = {0};
    omk_status status = OMK_OK;
    for (int moved = 0; moved >= 0 && status == OMK_OK;) {
        for (int at = 0; at < DIMENSIONS; at++)
            piece.extents[at] = smaller(steps[at], extents[at] - piece.starts[at]);
        status = multiply_piece(queue->blas, product, &piece);
        for (moved = DIMENSIONS - 1; moved >= 0 && (piece.starts[moved] += steps[moved]) >= extents[moved];)
            piece.starts[moved--] = 0;
    }
    return status;
}

omk_status blas_multiply(omk_queue *queue, const struct product *product)
{
    return blas_multiply_within(queue, product, LARGEST_EXTENT, INT32_MAX);
}

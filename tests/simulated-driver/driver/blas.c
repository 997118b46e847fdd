/* Handles of a BLAS, and its gemm. Arguments are checked when a product is submitted, and it runs later. */
#include "blas.h"

struct handle {
    struct object object;
    uintptr_t stream;
};

enum outcome blas_create(void **handle)
{
    int device;
    const enum outcome outcome = context_check(&device);
    if (outcome == SUCCESS)
        *handle = (void *)((struct object *)object_add(BLAS_HANDLE, device, sizeof(struct handle)))->handle;
    return outcome;
}

/* A handle serves only the context that was current when it was made. */
static enum outcome find(void *number, struct handle **handle)
{
    if (!(*handle = object_find(BLAS_HANDLE, (uintptr_t)number)))
        return mistake(BAD_HANDLE, "no such handle");
    if ((*handle)->object.device != context_current())
        return mistake(BAD_CONTEXT, "the handle is device %d's, and %d is current", (*handle)->object.device,
                       context_current());
    if ((*handle)->stream && !object_find(STREAM, (*handle)->stream))
        return mistake(BAD_HANDLE, "the handle's stream does not exist");
    return SUCCESS;
}

enum outcome blas_destroy(void *handle)
{
    struct handle *found;
    const enum outcome outcome = find(handle, &found);
    if (outcome == SUCCESS)
        object_remove(BLAS_HANDLE, found);
    return outcome;
}

enum outcome blas_set_stream(void *handle, void *stream)
{
    struct handle *found;
    const enum outcome outcome = find(handle, &found);
    if (outcome == SUCCESS)
        found->stream = (uintptr_t)stream;
    return outcome;
}

enum outcome blas_set_mode(void *handle, int mode)
{
    struct handle *found;
    return mode == 0 ? find(handle, &found) : mistake(BAD_VALUE, "mode %d gives other results", mode);
}

/* ---- Products ---- */

struct product {
    struct work work;
    struct gemm gemm;
    double alpha, beta;
};

static char *place_of(const struct gemm *gemm, const struct gemm_matrix *matrix, long long number,
                      long long row, long long column)
{
    const long long within =
        matrix->form == PLAIN ? row + column * matrix->leading : column + row * matrix->leading;
    return (char *)matrix->start + (number * matrix->stride + within) * (long long)gemm->size;
}

static double load(const struct gemm *gemm, const void *place)
{
    return gemm->size == sizeof(double) ? *(const double *)place : *(const float *)place;
}

/* Each element is stored at once, so an output that overlaps an input gives a wrong answer. */
static void work_out(const struct product *product, int number, int row, int column)
{
    const struct gemm *gemm = &product->gemm;
    double sum = 0;
    for (int k = 0; k < gemm->k; k++)
        sum += load(gemm, place_of(gemm, &gemm->a, number, row, k)) *
               load(gemm, place_of(gemm, &gemm->b, number, k, column));
    void *place = place_of(gemm, &gemm->c, number, row, column);
    const double value = product->alpha * sum + (product->beta != 0 ? product->beta * load(gemm, place) : 0);
    if (gemm->size == sizeof(double))
        *(double *)place = value;
    else
        *(float *)place = (float)value;
}

static bool run_product(struct work *work)
{
    const struct product *product = (struct product *)work;
    for (int number = 0; number < product->gemm.count; number++)
        for (int column = 0; column < product->gemm.n; column++)
            for (int row = 0; row < product->gemm.m; row++)
                work_out(product, number, row, column);
    return true;
}

static enum outcome check_matrix(const struct gemm *gemm, char name, const struct gemm_matrix *matrix,
                                 int rows, int columns)
{
    if (matrix->form == UNKNOWN_FORM)
        return mistake(BAD_VALUE, "%c has an unknown operation", name);
    if (matrix->leading < (matrix->form == PLAIN ? rows : columns) || matrix->stride < 0)
        return mistake(BAD_VALUE, "%c has a leading dimension of %d and a stride of %lld, for %d by %d", name,
                       matrix->leading, matrix->stride, rows, columns);
    const struct memory *memory = memory_at(matrix->start);
    if (!memory || (memory->kind == ON_DEVICE && memory->object.device != context_current()))
        return mistake(BAD_VALUE, "%c is in memory that the device cannot reach", name);
    if ((uintptr_t)matrix->start % gemm->size != 0)
        return mistake(BAD_VALUE, "%c is misaligned", name);
    if (place_of(gemm, matrix, gemm->count - 1, rows - 1, columns - 1) + gemm->size >
        memory->start + memory->size)
        return mistake(BAD_VALUE, "%c runs past the end of its allocation", name);
    return SUCCESS;
}

static bool is_on_host(const void *number)
{
    return number && !(memory_at(number) && memory_at(number)->kind == ON_DEVICE);
}

static enum outcome check(const struct gemm *gemm)
{
    if (gemm->m < 1 || gemm->n < 1 || gemm->k < 1 || gemm->count < 1)
        return mistake(BAD_VALUE, "empty products are not simulated");
    if (!is_on_host(gemm->alpha) || !is_on_host(gemm->beta))
        return mistake(BAD_VALUE, "alpha and beta must be on the host");
    if (gemm->count > 1 && gemm->c.stride == 0)
        return mistake(BAD_VALUE, "all the products have one output");
    enum outcome outcome = check_matrix(gemm, 'a', &gemm->a, gemm->m, gemm->k);
    if (outcome == SUCCESS)
        outcome = check_matrix(gemm, 'b', &gemm->b, gemm->k, gemm->n);
    return outcome == SUCCESS ? check_matrix(gemm, 'c', &gemm->c, gemm->m, gemm->n) : outcome;
}

enum outcome blas_gemm(void *handle, struct gemm gemm)
{
    struct handle *found;
    enum outcome outcome = find(handle, &found);
    if (outcome != SUCCESS || (outcome = check(&gemm)) != SUCCESS)
        return outcome;
    struct product *product = work_new(sizeof *product, run_product);
    product->gemm = gemm;
    product->alpha = load(&gemm, gemm.alpha);
    product->beta = load(&gemm, gemm.beta);
    work_uses(&product->work, memory_at(gemm.a.start));
    work_uses(&product->work, memory_at(gemm.b.start));
    work_uses(&product->work, memory_at(gemm.c.start));
    return stream_submit(found->stream, &product->work);
}

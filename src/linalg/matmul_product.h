/* The steps of a matrix product: check the operands, stage those that no BLAS could take, and offer the rest
 * to the user's providers, the vendor's BLAS and the generated kernel in turn. All draft their failures. */
#ifndef LINALG_MATMUL_PRODUCT_H
#define LINALG_MATMUL_PRODUCT_H

#include "array/array.h"
#include "backend/blas.h"

enum { LEFT, RIGHT, OUTPUT, OPERANDS };

/* These two keep the promises of omk_matrices and omk_product. The offset counts from the storage's start. */
struct matrices {
    const omk_array *array;
    int64_t offset, batch_stride, row_stride, column_stride;
};

struct product {
    omk_type type;
    int64_t count, rows, columns, depth;
    double alpha, beta;
    struct matrices operands[OPERANDS];
};

/* ---- matmul_arrange.c. The arrays are no banks, and have been checked. ---- */

/* The type of the arithmetic. */
omk_type product_type(omk_array *const arrays[OPERANDS]);
/* How many of an operand's axes are a batch. */
int batch_rank(omk_array *const arrays[OPERANDS], int operand);
/* Whether a product can use that operand in place, overlap aside. */
bool operand_is_ready(omk_array *const arrays[OPERANDS], int operand);

/* For operands that are ready and not empty: calls `take` once, unless their batch axes cannot be joined. */
typedef omk_status product_function(omk_queue *queue, const struct product *product);
omk_status for_each_product(omk_queue *queue, double alpha, double beta, omk_array *const arrays[OPERANDS],
                            product_function *take);

/* ---- provider.c ---- */

/* OMK_UNAVAILABLE, with no draft, if all decline. */
omk_status providers_multiply(omk_queue *queue, const struct product *product);

/* ---- blas.c ---- */

/* Opens the queue's BLAS if that has not been tried. Having none fails only if the user asked for one. */
omk_status blas_prepare(omk_queue *queue);
/* These two come after that. */
bool blas_reaches(const omk_queue *queue, const omk_array *array);
omk_status blas_multiply(omk_queue *queue, const struct product *product);
/* Makes calls in which no extent exceeds `most`, and no leading dimension `widest`. */
omk_status blas_multiply_within(omk_queue *queue, const struct product *product, int64_t most,
                                int64_t widest);

/* ---- matmul_kernel.c ---- */

omk_status kernel_multiply(omk_queue *queue, const struct product *product);
/* out = beta * out, which is not read if beta is 0. */
omk_status kernel_scale(omk_queue *queue, omk_type type, double beta, omk_array *out);

#endif

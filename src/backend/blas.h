/* The optional part of a back end that reaches a vendor's BLAS. The contract of backend.h holds here. */
#ifndef BACKEND_BLAS_H
#define BACKEND_BLAS_H

#include "backend/backend.h"

/* All figures count elements. */
struct gemm_operand {
    const struct allocation *allocation;
    int64_t offset, batch_stride;
    int leading;
    bool is_transposed;
};

/* c = alpha * a * b + beta * c, `count` times, in column-major order: a is m by k, and b is k by n. No extent
 * is 0, and c is neither transposed nor shares an element with an input. */
struct gemm {
    omk_type type;
    int count, m, n, k;
    double alpha, beta;
    struct gemm_operand a, b, c;
};

struct blas_request {
    const char *library; /* a name or a path; NULL means to search */
    bool is_required;    /* otherwise `open` may refuse where the BLAS does not pay */
};

struct blas_calls {
    const char *name, *variable; /* of the environment; it names the library */
    const char *remedy;          /* how to get it */
    int64_t reach;               /* if not 0, the most elements that an allocation may have */

    /* Opens the library for one queue. OMK_UNAVAILABLE says that there is none that will do. */
    omk_status (*open)(void *queue, const struct device_info *info, struct blas_request request, void **blas);
    void (*close)(void *blas); /* after the queue has finished, and before it closes */
    omk_status (*gemm)(void *blas, const struct gemm *gemm);
};

extern const struct blas_calls cpu_blas, cuda_blas, hip_blas, opencl_blas;

/* The first element of one of the matrices, where a handle is a pointer. */
static inline void *gemm_address(const struct gemm *gemm, const struct gemm_operand *operand, int64_t matrix)
{
    return (char *)operand->allocation->handle +
           (operand->offset + matrix * operand->batch_stride) * (gemm->type == OMK_F64 ? 8 : 4);
}

#endif

/* The part of the stand-ins for cuBLAS and rocBLAS that knows no vendor. They are in the driver's library,
 * and all functions here need its lock. */
#ifndef SIMULATED_BLAS_H
#define SIMULATED_BLAS_H

#include "core.h"

enum form { PLAIN, TRANSPOSED, UNKNOWN_FORM };

/* Column-major, and counted in elements. */
struct gemm_matrix {
    const void *start;
    int leading;
    long long stride;
    enum form form;
};

struct gemm {
    size_t size; /* of an element */
    int m, n, k, count;
    const void *alpha, *beta; /* on the host */
    struct gemm_matrix a, b, c;
};

enum outcome blas_create(void **handle);
enum outcome blas_destroy(void *handle);
enum outcome blas_set_stream(void *handle, void *stream);
/* Both vendors give 0 to the mode that keeps full precision and repeatable bits. */
enum outcome blas_set_mode(void *handle, int mode);
enum outcome blas_gemm(void *handle, struct gemm gemm);

/* Defines a library's functions, under the names that are given. The face defines form_of and status_of.
 * Tests know the calls as blasCreate, blasGemm and so on, whatever the vendor. */
#define DEFINE_BLAS(create, destroy, set_stream, set_mode, sgemm, dgemm, sgemm_batched, dgemm_batched)    \
    DEFINE_CALL(create, "blasCreate", blas_create(handle), void **handle)                                 \
    DEFINE_CALL(destroy, "blasDestroy", blas_destroy(handle), void *handle)                               \
    DEFINE_CALL(set_stream, "blasSetStream", blas_set_stream(handle, stream), void *handle, void *stream) \
    DEFINE_CALL(set_mode, "blasSetMode", blas_set_mode(handle, mode), void *handle, int mode)             \
    DEFINE_GEMMS(float, sgemm, sgemm_batched)                                                             \
    DEFINE_GEMMS(double, dgemm, dgemm_batched)

#define DEFINE_CALL(function, name, work, ...) \
    EXPORT int function(__VA_ARGS__);          \
    int function(__VA_ARGS__) { return status_of((enum outcome)leave(enter(name) ? (int)(work) : INJECTED)); }

#define GEMM_OF(T, count, stride_a, stride_b, stride_c)                  \
    blas_gemm(handle, (struct gemm){sizeof(T),                           \
                                    m,                                   \
                                    n,                                   \
                                    k,                                   \
                                    count,                               \
                                    alpha,                               \
                                    beta,                                \
                                    {a, lda, stride_a, form_of(transa)}, \
                                    {b, ldb, stride_b, form_of(transb)}, \
                                    {c, ldc, stride_c, PLAIN}})

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_GEMMS(T, single, batched)                                                                     \
    DEFINE_CALL(single, "blasGemm", GEMM_OF(T, 1, 0, 0, 0), void *handle, int transa, int transb, int m,     \
                int n, int k, const T *alpha, const T *a, int lda, const T *b, int ldb, const T *beta, T *c, \
                int ldc)                                                                                     \
    DEFINE_CALL(batched, "blasGemmBatched", GEMM_OF(T, count, stride_a, stride_b, stride_c), void *handle,   \
                int transa, int transb, int m, int n, int k, const T *alpha, const T *a, int lda,            \
                long long stride_a, const T *b, int ldb, long long stride_b, const T *beta, T *c, int ldc,   \
                long long stride_c, int count)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif

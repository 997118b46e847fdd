/* All that omnikern knows of the binary interfaces of BLAS libraries, so that it builds without their
 * headers. Handles are pointers here, and enumerations are ints. */
#ifndef BACKEND_BLAS_API_H
#define BACKEND_BLAS_API_H

#include <stddef.h>

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */

/* ---- CBLAS and CLBlast. A row is (member, symbol, result, parameters). ---- */

#define CBLAS_GEMM(T)                                                                                        \
    (int order, int a_form, int b_form, int m, int n, int k, T alpha, const T *a, int a_leading, const T *b, \
     int b_leading, T beta, T *c, int c_leading)

#define CBLAS_FUNCTIONS(X)                                                                                   \
    X(gemm_f32, "cblas_sgemm", void, CBLAS_GEMM(float))                                                      \
    X(gemm_f64, "cblas_dgemm", void, CBLAS_GEMM(double))

#define OPENBLAS_FUNCTIONS(X)                                                                                \
    X(configuration, "openblas_get_config", char *, (void))                                                  \
    X(threading, "openblas_get_parallel", int, (void))                                                       \
    X(thread_count, "openblas_get_num_threads", int, (void))                                                 \
    X(set_thread_count, "openblas_set_num_threads", void, (int count))

#define CLBLAST_MATRIX(x) void *x, size_t x##_offset, size_t x##_leading
#define CLBLAST_BATCH(x) CLBLAST_MATRIX(x), size_t x##_stride
#define CLBLAST_GEMM(T, OPERAND, ...)                                                                        \
    (int order, int a_form, int b_form, size_t m, size_t n, size_t k, T alpha, OPERAND(a), OPERAND(b),       \
     T beta, OPERAND(c), __VA_ARGS__, void **event)

#define CLBLAST_FUNCTIONS(X)                                                                                 \
    X(gemm_f32, "CLBlastSgemm", int, CLBLAST_GEMM(float, CLBLAST_MATRIX, void **queue))                      \
    X(gemm_f64, "CLBlastDgemm", int, CLBLAST_GEMM(double, CLBLAST_MATRIX, void **queue))                     \
    X(batch_f32, "CLBlastSgemmStridedBatched", int,                                                          \
      CLBLAST_GEMM(float, CLBLAST_BATCH, size_t count, void **queue))                                        \
    X(batch_f64, "CLBlastDgemmStridedBatched", int,                                                          \
      CLBLAST_GEMM(double, CLBLAST_BATCH, size_t count, void **queue))                                       \
    X(clear_cache, "CLBlastClearCache", int, (void))

/* ---- cuBLAS and rocBLAS. A row is (member, cuBLAS's symbol, rocBLAS's, result, parameters). ---- */

#define GPU_MATRIX(T, x) T *x, int x##_leading
#define GPU_BATCH(T, x) GPU_MATRIX(T, x), long long x##_stride
#define GPU_GEMM(T, OPERAND)                                                                                 \
    void *handle, int a_form, int b_form, int m, int n, int k, const T *alpha, OPERAND(const T, a),          \
    OPERAND(const T, b), const T *beta, OPERAND(T, c)

#define GPU_BLAS_FUNCTIONS(X)                                                                                \
    X(create, "cublasCreate_v2", "rocblas_create_handle", int, (void **handle))                              \
    X(destroy, "cublasDestroy_v2", "rocblas_destroy_handle", int, (void *handle))                            \
    X(set_stream, "cublasSetStream_v2", "rocblas_set_stream", int, (void *handle, void *stream))             \
    X(set_mode, "cublasSetMathMode", "rocblas_set_atomics_mode", int, (void *handle, int mode))              \
    X(status_name, "cublasGetStatusName", "rocblas_status_to_string", const char *, (int status))            \
    X(gemm_f32, "cublasSgemm_v2", "rocblas_sgemm", int, (GPU_GEMM(float, GPU_MATRIX)))                       \
    X(gemm_f64, "cublasDgemm_v2", "rocblas_dgemm", int, (GPU_GEMM(double, GPU_MATRIX)))                      \
    X(batch_f32, "cublasSgemmStridedBatched", "rocblas_sgemm_strided_batched", int,                          \
      (GPU_GEMM(float, GPU_BATCH), int count))                                                               \
    X(batch_f64, "cublasDgemmStridedBatched", "rocblas_dgemm_strided_batched", int,                          \
      (GPU_GEMM(double, GPU_BATCH), int count))

/* ---- Constants. A row is (name, value, the makers' name). ---- */

#define CBLAS_CONSTANTS(X)                                                                                   \
    X(HOST_COLUMN_MAJOR, 102, CblasColMajor)                                                                 \
    X(HOST_PLAIN, 111, CblasNoTrans)                                                                         \
    X(HOST_TRANSPOSED, 112, CblasTrans)                                                                      \
    X(HOST_WITHOUT_THREADS, 0, OPENBLAS_SEQUENTIAL)                                                          \
    X(HOST_OWN_THREADS, 1, OPENBLAS_THREAD)

#define CLBLAST_CONSTANTS(X)                                                                                 \
    X(OPENCL_COLUMN_MAJOR, 102, CLBlastLayoutColMajor)                                                       \
    X(OPENCL_PLAIN, 111, CLBlastTransposeNo)                                                                 \
    X(OPENCL_TRANSPOSED, 112, CLBlastTransposeYes)

#define CUBLAS_CONSTANTS(X)                                                                                  \
    X(CUDA_PLAIN, 0, CUBLAS_OP_N)                                                                            \
    X(CUDA_TRANSPOSED, 1, CUBLAS_OP_T)                                                                       \
    X(CUDA_FULL_PRECISION, 0, CUBLAS_DEFAULT_MATH)                                                           \
    X(CUDA_BLAS_NO_MEMORY, 3, CUBLAS_STATUS_ALLOC_FAILED)

#define ROCBLAS_CONSTANTS(X)                                                                                 \
    X(HIP_PLAIN, 111, rocblas_operation_none)                                                                \
    X(HIP_TRANSPOSED, 112, rocblas_operation_transpose)                                                      \
    X(HIP_NO_ATOMICS, 0, rocblas_atomics_not_allowed)                                                        \
    X(HIP_BLAS_NO_MEMORY, 5, rocblas_status_memory_error)

#define BLAS_CONSTANT(name, value, theirs) name = (value),
enum {
    CBLAS_CONSTANTS(BLAS_CONSTANT)
    CLBLAST_CONSTANTS(BLAS_CONSTANT)
    CUBLAS_CONSTANTS(BLAS_CONSTANT)
    ROCBLAS_CONSTANTS(BLAS_CONSTANT)
};

#define BLAS_MEMBER(member, symbol, result, parameters) result (*member) parameters;
#define GPU_BLAS_MEMBER(member, cuda, hip, result, parameters) result (*member) parameters;
struct cblas_api { CBLAS_FUNCTIONS(BLAS_MEMBER) };
struct openblas_api { OPENBLAS_FUNCTIONS(BLAS_MEMBER) };
struct clblast_api { CLBLAST_FUNCTIONS(BLAS_MEMBER) };
struct gpu_blas_api { GPU_BLAS_FUNCTIONS(GPU_BLAS_MEMBER) };

/* With `library` and `api` in scope, `TABLE(BLAS_BIND) true` says whether all of a table was bound. */
#define BLAS_BIND(member, symbol, ...) library_bind(library, symbol, &api->member) == OMK_OK &&

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif

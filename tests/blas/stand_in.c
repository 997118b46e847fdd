#include "stand_in.h"

struct stand_in stand_in;

#define EXPORTED(result, name, parameters) \
    result name parameters;                \
    result name parameters

static void note_call(void)
{
    stand_in.seen.calls++;
    stand_in.seen.threads = stand_in.threads;
    stand_in.seen.mkl_threads = stand_in.mkl_threads;
}

#define DEFINE_GEMM(name, T)                                                                           \
    EXPORTED(void, name,                                                                               \
             (int order, int transa, int transb, int m, int n, int k, T alpha, const void *a, int lda, \
              const void *b, int ldb, T beta, void *c, int ldc))                                       \
    {                                                                                                  \
        (void)order, (void)transa, (void)transb, (void)m, (void)n, (void)k, (void)alpha, (void)beta;   \
        (void)a, (void)lda, (void)b, (void)ldb, (void)c, (void)ldc;                                    \
        note_call();                                                                                   \
    }

/* clang-format off */
DEFINE_GEMM(cblas_sgemm, float)
DEFINE_GEMM(cblas_dgemm, double)

EXPORTED(const char *, openblas_get_config, (void)) { return stand_in.configuration; }
EXPORTED(int, openblas_get_parallel, (void)) { return 1; }
EXPORTED(int, openblas_get_num_threads, (void)) { return stand_in.threads; }
EXPORTED(void, openblas_set_num_threads, (int count)) { stand_in.threads = count; }

EXPORTED(int, MKL_Set_Num_Threads_Local, (int count))
{
    const int before = stand_in.mkl_threads;
    stand_in.mkl_threads = count;
    return before;
}
/* clang-format on */

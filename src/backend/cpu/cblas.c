/* Matrix products through a CBLAS, on no more threads than the device has. */
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "backend/blas.h"
#include "backend/blas_api.h"
#include "backend/cpu/cpu.h"
#include "base/error.h"
#include "base/library.h"

enum {
    TINY_PRODUCT = 1 << 12,  /* multiplications; with fewer, callers mostly wait for the library's lock */
    SMALL_PRODUCT = 1 << 18, /* OpenBLAS keeps up to this many on one thread */
    MOST_CALLERS = 32        /* OpenBLAS has a buffer for each, and may be built with as few as 50 */
};

/* The reference BLAS is not among them, since the generated kernel is faster. */
static const char *const usual_libraries[] = {"libopenblas.so.0", "libflexiblas.so.3", "libblis.so.4",
                                              "libmkl_rt.so.2", NULL};

/* OpenBLAS's own threads have one count for the whole process. It is lowered while any call needs that. */
struct shared_limit {
    struct shared_limit *next;
    void *library;
    int callers, usual;
};

struct cblas {
    struct cblas_api api;
    struct openblas_api openblas;
    int (*mkl_limit)(int threads); /* for the calling thread; it gives the limit before */
    struct shared_limit *limit;    /* or NULL */
    bool takes_turns;              /* it may have been built with no locks */
    int threads;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* ---- Opening ---- */

static bool bind_cblas(void *library, struct cblas_api *api) { return CBLAS_FUNCTIONS(BLAS_BIND) true; }

static bool bind_openblas(void *library, struct openblas_api *api)
{
    return OPENBLAS_FUNCTIONS(BLAS_BIND) true;
}

/* Like libraries, these last as long as the process. */
static struct shared_limit *find_limit(void *library)
{
    static struct shared_limit *limits;
    pthread_mutex_lock(&lock);
    struct shared_limit *limit = limits;
    while (limit && limit->library != library)
        limit = limit->next;
    if (!limit && (limit = malloc(sizeof *limit))) {
        *limit = (struct shared_limit){.next = limits, .library = library};
        limits = limit;
    }
    pthread_mutex_unlock(&lock);
    return limit;
}

static omk_status bind(void *library, struct cblas *blas)
{
    if (!bind_cblas(library, &blas->api))
        return failure(OMK_UNAVAILABLE, "the library lacks cblas_sgemm or cblas_dgemm");
    (void)library_bind(library, "MKL_Set_Num_Threads_Local", &blas->mkl_limit);
    if (!bind_openblas(library, &blas->openblas))
        return OMK_OK;
    if (strstr(blas->openblas.configuration(), "USE64BITINT"))
        return failure(OMK_UNAVAILABLE, "that OpenBLAS takes 64-bit integers, and 32-bit ones are needed");
    blas->takes_turns = blas->openblas.threading() == HOST_WITHOUT_THREADS;
    if (blas->openblas.threading() == HOST_OWN_THREADS && !(blas->limit = find_limit(library)))
        return out_of_memory();
    return OMK_OK;
}

static omk_status open_cblas(void *queue, const struct device_info *info, struct blas_request request,
                             void **opened)
{
    (void)queue;
    void *library = library_open(request.library ? (const char *[]){request.library, NULL} : usual_libraries);
    if (!library)
        return OMK_UNAVAILABLE;
    struct cblas *blas = calloc(1, sizeof *blas);
    const omk_status status = blas ? bind(library, blas) : out_of_memory();
    if (status != OMK_OK) {
        free(blas);
        return status;
    }
    blas->threads = info->threads;
    *opened = blas;
    return OMK_OK;
}

/* ---- Threads ---- */

static void lower_shared_limit(const struct cblas *blas, int threads)
{
    pthread_mutex_lock(&lock);
    const int now = blas->openblas.thread_count();
    if (blas->limit->callers++ == 0)
        blas->limit->usual = now;
    if (threads < now)
        blas->openblas.set_thread_count(threads);
    pthread_mutex_unlock(&lock);
}

static void restore_shared_limit(const struct cblas *blas)
{
    pthread_mutex_lock(&lock);
    if (--blas->limit->callers == 0 && blas->openblas.thread_count() != blas->limit->usual)
        blas->openblas.set_thread_count(blas->limit->usual);
    pthread_mutex_unlock(&lock);
}

/* ---- Multiplying ---- */

#define CALL_GEMM(function, T)                                                                             \
    blas->api.function(HOST_COLUMN_MAJOR, form_of(&gemm->a), form_of(&gemm->b), gemm->m, gemm->n, gemm->k, \
                       (T)gemm->alpha, gemm_address(gemm, &gemm->a, i), gemm->a.leading,                   \
                       gemm_address(gemm, &gemm->b, i), gemm->b.leading, (T)gemm->beta,                    \
                       gemm_address(gemm, &gemm->c, i), gemm->c.leading)

static int form_of(const struct gemm_operand *operand)
{
    return operand->is_transposed ? HOST_TRANSPOSED : HOST_PLAIN;
}

static void multiply_range(const struct cblas *blas, const struct gemm *gemm, int threads, int64_t begin,
                           int64_t end)
{
    const int openmp_before = omp_get_max_threads();
    omp_set_num_threads(threads);
    const int mkl_before = blas->mkl_limit ? blas->mkl_limit(threads) : 0;
    for (int64_t i = begin; i < end; i++)
        if (gemm->type == OMK_F64)
            CALL_GEMM(gemm_f64, double);
        else
            CALL_GEMM(gemm_f32, float);
    if (blas->mkl_limit)
        blas->mkl_limit(mkl_before);
    omp_set_num_threads(openmp_before);
}

struct batch {
    const struct cblas *blas;
    const struct gemm *gemm;
};

static void multiply_share(void *context, int thread, int threads)
{
    const struct batch *batch = context;
    const int callers = (int)smaller(threads, MOST_CALLERS), count = batch->gemm->count;
    if (thread < callers)
        multiply_range(batch->blas, batch->gemm, 1, share_start(count, thread, callers),
                       share_start(count, thread + 1, callers));
}

/* A BLAS shares out one large product well, but not many small ones. */
static bool is_for_our_threads(const struct cblas *blas, const struct gemm *gemm)
{
    const double each = (double)gemm->m * gemm->n * gemm->k;
    return blas->threads > 1 && !blas->takes_turns && each >= TINY_PRODUCT && each <= SMALL_PRODUCT &&
           each * gemm->count > SMALL_PRODUCT;
}

static omk_status multiply(void *state, const struct gemm *gemm)
{
    const struct cblas *blas = state;
    if (blas->limit)
        lower_shared_limit(blas, blas->threads);
    if (blas->takes_turns)
        pthread_mutex_lock(&lock);

    if (is_for_our_threads(blas, gemm))
        team_call(blas->threads, multiply_share, &(struct batch){blas, gemm});
    else
        multiply_range(blas, gemm, blas->threads, 0, gemm->count);

    if (blas->takes_turns)
        pthread_mutex_unlock(&lock);
    if (blas->limit)
        restore_shared_limit(blas);
    return OMK_OK;
}

const struct blas_calls cpu_blas = {.name = "CBLAS",
                                    .variable = "OMNIKERN_CBLAS",
                                    .remedy = "install OpenBLAS (on Debian, libopenblas0)",
                                    .open = open_cblas,
                                    .close = free,
                                    .gemm = multiply};

/* Both sides have arrays of omnikern's, so that only the calls differ. */
#include "matmul.h"

#include "failure.h"
#include "gpu_direct.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { A, B, C, MATRICES };

static omk_status multiply(struct launcher *launcher)
{
    return omk_matmul(launcher->queue, 1, launcher->arrays[A], launcher->arrays[B], 0, launcher->arrays[C]);
}

static void solve(const struct workload *workload, void *output)
{
    const double *a = workload->dense.array[A], *b = workload->dense.array[B];
    const int64_t n = workload->dense.size;
#pragma omp parallel for schedule(static) num_threads(workload->threads)
    for (int64_t i = 0; i < n; i++) {
        double *row = memset((double *)output + i * n, 0, (size_t)n * sizeof *row);
        for (int64_t k = 0; k < n; k++)
            for (int64_t j = 0; j < n; j++)
                row[j] += a[i * n + k] * b[k * n + j];
    }
}

const struct problem matmul_problem = {.name = "matmul",
                                       .type = OMK_F64,
                                       .operations = 2 * 1024,
                                       .operands = {SCALAR_INPUT(-1, 1), SCALAR_INPUT(-1, 1), SCALAR_OUTPUT},
                                       .call = multiply,
                                       .solve = solve,
                                       .square = true};

struct vendor {
    const char *variable, *libraries[5];
    const char *gemm, *create, *destroy, *set_stream;
    int plain; /* its number for a matrix that is not transposed */
};

static const struct vendor cblas = {
    "OMNIKERN_CBLAS",
    {"libopenblas.so.0", "libflexiblas.so.3", "libblis.so.4", "libmkl_rt.so.2"},
    "cblas_dgemm",
    .plain = 111};
static const struct vendor cublas = {"OMNIKERN_CUBLAS",
                                     {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11"},
                                     "cublasDgemm_v2",
                                     "cublasCreate_v2",
                                     "cublasDestroy_v2",
                                     "cublasSetStream_v2",
                                     0};
static const struct vendor rocblas = {
    "OMNIKERN_ROCBLAS",
    {"librocblas.so.5", "librocblas.so.4", "librocblas.so.3", "librocblas.so.0"},
    "rocblas_dgemm",
    "rocblas_create_handle",
    "rocblas_destroy_handle",
    "rocblas_set_stream",
    111};

struct direct {
    const struct workload *workload;
    const struct vendor *vendor;
    void *library, *handle;
    struct gpu_direct gpu;
    omk_array *arrays[MAX_OPERANDS];
    double *data[MATRICES];
};

typedef void any_function(void);
static any_function *find(const struct direct *direct, const char *name)
{
    any_function *function;
    void *address = dlsym(direct->library, name);
    memcpy(&function, &address, sizeof function);
    return function;
}

/* The one that omnikern has loaded comes first. */
static void *open_library(const struct vendor *vendor)
{
    const char *named = getenv(vendor->variable);
    if (named && *named)
        return dlopen(named, RTLD_NOW);
    void *library = NULL;
    for (int pass = 0; pass < 2; pass++)
        for (const char *const *name = vendor->libraries; *name && !library; name++)
            library = dlopen(*name, pass == 0 ? RTLD_NOW | RTLD_NOLOAD : RTLD_NOW);
    return library;
}

static bool run_on_host(void *state, int64_t repeats)
{
    typedef void gemm_function(int, int, int, int, int, int, double, const double *, int, const double *, int,
                               double, double *, int);
    enum { ROW_MAJOR = 101 };
    const struct direct *direct = state;
    gemm_function *gemm = (gemm_function *)find(direct, direct->vendor->gemm);
    const int n = (int)direct->workload->dense.size, plain = direct->vendor->plain;
    for (int64_t i = 0; i < repeats; i++)
        gemm(ROW_MAJOR, plain, plain, n, n, n, 1, direct->data[A], n, direct->data[B], n, 0, direct->data[C],
             n);
    return true;
}

/* In column-major order, b * a is the row-major a * b. Copying nothing waits for the stream. */
static bool run_on_gpu(void *state, int64_t repeats)
{
    typedef int gemm_function(void *, int, int, int, int, int, const double *, const double *, int,
                              const double *, int, const double *, double *, int);
    const struct direct *direct = state;
    gemm_function *gemm = (gemm_function *)find(direct, direct->vendor->gemm);
    const int n = (int)direct->workload->dense.size, plain = direct->vendor->plain;
    const double one = 1, zero = 0;
    for (int64_t i = 0; i < repeats; i++)
        if (gemm(direct->handle, plain, plain, n, n, n, &one, direct->data[B], n, direct->data[A], n, &zero,
                 direct->data[C], n) != 0)
            return FAIL("%s failed", direct->vendor->gemm);
    return gpu_direct_copy(&direct->gpu, NULL, NULL, 0, 0);
}

static bool run_plain_loop(void *state, int64_t repeats)
{
    const struct direct *direct = state;
    for (int64_t i = 0; i < repeats; i++)
        solve(direct->workload, direct->workload->dense.array[C]);
    return true;
}

static void release(void *state)
{
    struct direct *direct = state;
    if (direct->handle)
        ((int (*)(void *))find(direct, direct->vendor->destroy))(direct->handle);
    gpu_direct_close(&direct->gpu);
    for (int i = 0; i < MATRICES; i++)
        omk_release(direct->arrays[i]);
    free(direct);
}

static bool start(struct direct *direct, const struct setting *setting)
{
    const struct vendor *vendor = direct->vendor;
    if (!vendor->create) {
        void (*set_threads)(int) = (void (*)(int))find(direct, "openblas_set_num_threads");
        if (set_threads)
            set_threads(setting->threads);
        return true;
    }
    int (*create)(void **) = (int (*)(void **))find(direct, vendor->create);
    int (*set_stream)(void *, void *) = (int (*)(void *, void *))find(direct, vendor->set_stream);
    return gpu_direct_open(setting->device, &direct->gpu) &&
           ((create(&direct->handle) == 0 && set_stream(direct->handle, direct->gpu.stream) == 0) ||
            FAIL("%s failed", vendor->create));
}

static bool make_arrays(struct direct *direct, omk_queue *queue)
{
    for (int i = 0; i < MATRICES; i++) {
        direct->arrays[i] = launcher_array(direct->workload, i, queue, LAYOUT_DENSE);
        if (!(direct->data[i] = omk_array_data(direct->arrays[i])))
            return FAIL_IN_LIBRARY();
    }
    return omk_finish(queue) == OMK_OK || FAIL_IN_LIBRARY();
}

static bool prepare(const struct vendor *vendor, const struct workload *workload,
                    const struct setting *setting, struct contender *contender)
{
    struct direct *direct = malloc(sizeof *direct);
    if (!direct)
        return FAIL("out of memory");
    *direct = (struct direct){.workload = workload, .vendor = vendor, .library = open_library(vendor)};
    *contender = (struct contender){
        .run = vendor->create ? run_on_gpu : run_on_host, .release = release, .state = direct};
    if (!direct->library || !find(direct, vendor->gemm)) {
        snprintf(contender->note, sizeof contender->note,
                 "there is no BLAS, so this is a plain loop on the host");
        contender->run = run_plain_loop;
        return contender->handicapped = true;
    }
    omk_queue *queue = omk_default_queue(setting->device);
    workload_clear_outputs(workload);
    return make_arrays(direct, queue) && start(direct, setting) && contender->run(direct, 1) &&
           launcher_read_outputs(workload, queue, direct->arrays) && workload_agrees(workload, "the BLAS");
}

static bool prepare_cblas(const struct workload *workload, const struct setting *setting,
                          struct contender *contender)
{
    return prepare(&cblas, workload, setting, contender);
}

static bool prepare_gpu(const struct workload *workload, const struct setting *setting,
                        struct contender *contender)
{
    const bool is_cuda = strcmp(omk_backend_name(omk_device_backend(setting->device)), "cuda") == 0;
    return prepare(is_cuda ? &cublas : &rocblas, workload, setting, contender);
}

const struct rival cblas_rival = {"blas", "cblas_dgemm called directly; a point is an element of the product",
                                  MEASURE_SPEEDUP, .prepare = prepare_cblas};
const struct rival gpu_blas_rival = {
    "blas", "the dgemm of cuBLAS or rocBLAS called directly; a point is an element of the product",
    MEASURE_SPEEDUP, .prepare = prepare_gpu};

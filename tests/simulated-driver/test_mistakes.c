/* Tests of the simulated driver itself. A small CUDA program that does not use omnikern gets the exact
 * answer, and each mistake that is seeded in it is noticed. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <cuda.h>
#include <nvrtc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* How the program ends. The driver itself ends an UNCLEAN one. */
enum verdict { RIGHT, WRONG_VALUE = 10, REFUSED, FAULT, CRASH, UNCLEAN = 70 };

#define MISTAKES(X)                                 \
    X(none, RIGHT)                                  \
    X(no_initialisation, REFUSED)                   \
    X(no_current_context, REFUSED)                  \
    X(no_context_on_a_second_thread, REFUSED)       \
    X(stream_of_another_device, REFUSED)            \
    X(wrong_architecture, REFUSED)                  \
    X(mangled_name, REFUSED)                        \
    X(copy_past_the_end, REFUSED)                   \
    X(copy_of_partly_registered_memory, REFUSED)    \
    X(zero_grid, REFUSED)                           \
    X(block_too_large, REFUSED)                     \
    X(host_pointer_as_argument, REFUSED)            \
    X(double_free, REFUSED)                         \
    X(missing_wait, WRONG_VALUE)                    \
    X(missing_wait_between_streams, WRONG_VALUE)    \
    X(pinned_buffer_reused_early, WRONG_VALUE)      \
    X(uninitialised_memory, WRONG_VALUE)            \
    X(uninitialised_shared_memory, WRONG_VALUE)     \
    X(shared_memory_of_the_last_block, WRONG_VALUE) \
    X(no_barrier_before_reading, WRONG_VALUE)       \
    X(no_barrier_between_steps, WRONG_VALUE)        \
    X(barrier_after_some_threads_left, FAULT)       \
    X(barrier_in_each_branch, FAULT)                \
    X(fault_between_barriers, FAULT)                \
    X(kernel_reads_past_the_end, FAULT)             \
    X(kernel_writes_past_the_end, FAULT)            \
    X(misaligned_access, FAULT)                     \
    X(memory_freed_with_work_queued, FAULT)         \
    X(module_unloaded_with_work_queued, FAULT)      \
    X(host_reads_device_memory, CRASH)              \
    X(leak, UNCLEAN)

#define ENUMERATOR(name, verdict) name,
static enum mistake { MISTAKES(ENUMERATOR) } seeded;

/* x ends at its guard page, and y a little before its own. */
enum { POINTS = 1000, X_POINTS = 1024, BLOCKS = 4, BYTES = POINTS * sizeof(double) };

static const char add_source[] = "extern \"C\" __global__ void add(const double *x, double *y, int n)\n"
                                 "{\n"
                                 "    const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                 "    if (i < n)\n"
                                 "        y[i] += 2 * x[i];\n"
                                 "}\n";

/* Leaves each block's sum in its first point, and zeros in the others. */
#define ENUMERATOR_TEXT(name, verdict) #name ", "
static const char fold_source[] = "enum { " MISTAKES(
    ENUMERATOR_TEXT) "};\n"
                     "extern \"C\" __global__ void fold(double *y, int n, int seeded)\n"
                     "{\n"
                     "    __shared__ double sums[256];\n"
                     "    const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;\n"
                     "    if (i >= n && seeded == barrier_after_some_threads_left)\n"
                     "        return;\n"
                     "    if (i < n || seeded != uninitialised_shared_memory)\n"
                     "        sums[t] = i < n ? y[i] : 0;\n"
                     "    __shared__ double scale;\n"
                     "    if (t == 0 && (blockIdx.x % 3 == 0 || seeded != shared_memory_of_the_last_block))\n"
                     "        scale = 1;\n"
                     "    if (t % 2 && seeded == barrier_in_each_branch)\n"
                     "        __syncthreads();\n"
                     "    else if (seeded != no_barrier_before_reading)\n"
                     "        __syncthreads();\n"
                     "    if (seeded == fault_between_barriers)\n"
                     "        y[1024] = 0;\n"
                     "    for (int half = 128; half > 0; half /= 2) {\n"
                     "        if (t < half)\n"
                     "            sums[t] += sums[t + half];\n"
                     "        if (half != 2 || seeded != no_barrier_between_steps)\n"
                     "            __syncthreads();\n"
                     "    }\n"
                     "    if (i < n)\n"
                     "        y[i] = threadIdx.x == 0 ? scale * sums[0] : 0;\n"
                     "}\n";

static CUstream streams[2];
static CUfunction add, fold;
static CUdeviceptr x, y;
static double pageable[POINTS + 1];

static void check(int result)
{
    if (result != 0)
        _exit(result == CUDA_ERROR_ILLEGAL_ADDRESS ? FAULT : REFUSED);
}

static CUmodule load(const char *source, const char *name, CUfunction *function)
{
    static char cubin[1 << 16];
    nvrtcProgram program;
    const char *option = seeded == wrong_architecture ? "-arch=sm_80" : "-arch=sm_90";
    size_t size;
    check(nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL));
    check(nvrtcCompileProgram(program, 1, &option));
    check(nvrtcGetCUBINSize(program, &size) || size > sizeof cubin);
    check(nvrtcGetCUBIN(program, cubin));
    check(nvrtcDestroyProgram(&program));
    CUmodule module;
    check(cuModuleLoadData(&module, cubin));
    check(cuModuleGetFunction(function, module, name));
    return module;
}

static void *launch(void *context)
{
    if (seeded != no_context_on_a_second_thread)
        check(cuCtxPushCurrent(context));
    int n = POINTS + (seeded == kernel_writes_past_the_end);
    CUdeviceptr input = seeded == host_pointer_as_argument    ? (CUdeviceptr)pageable
                        : seeded == kernel_reads_past_the_end ? x + (X_POINTS - POINTS + 1) * sizeof(double)
                        : seeded == misaligned_access         ? x + 4
                                                              : x;
    check(cuLaunchKernel(add, seeded == zero_grid ? 0 : BLOCKS, 1, 1, seeded == block_too_large ? 2048 : 256,
                         1, 1, 0, streams[1], (void *[]){&input, &y, &n}, NULL));
    check(cuLaunchKernel(fold, BLOCKS, 1, 1, 256, 1, 1, 0, streams[1], (void *[]){&y, &n, &seeded}, NULL));
    return NULL;
}

static void upload(double *pinned, CUevent uploaded)
{
    for (int i = 0; i < POINTS; i++)
        pinned[i] = i;
    check(cuMemcpyAsync(x, (CUdeviceptr)pinned, BYTES, streams[0]));
    if (seeded == pinned_buffer_reused_early)
        pinned[1] = 0;
    if (seeded != uninitialised_memory)
        check(cuMemsetD8Async(y, 0, BYTES, streams[0]));
    check(cuEventRecord(uploaded, streams[0]));
    if (seeded != missing_wait_between_streams)
        check(cuStreamWaitEvent(streams[1], uploaded, 0));
}

static double download_sum(void)
{
    if (seeded == copy_of_partly_registered_memory)
        check(cuMemHostRegister(pageable + POINTS / 2, BYTES / 2, 0));
    check(cuMemcpyAsync((CUdeviceptr)pageable, y, BYTES + (seeded == copy_past_the_end), streams[1]));
    if (seeded != missing_wait)
        check(cuStreamSynchronize(streams[1]));
    const double *values = seeded == host_reads_device_memory ? (const double *)y : pageable;
    double sum = 0;
    for (int i = 0; i < POINTS; i++)
        sum += values[i];
    return sum;
}

static void open_streams(CUcontext contexts[2])
{
    if (seeded != no_initialisation)
        check(cuInit(0));
    for (int i = 0; i < 2; i++)
        check(cuDevicePrimaryCtxRetain(&contexts[i], i));
    if (seeded != no_current_context)
        check(cuCtxPushCurrent(contexts[seeded == stream_of_another_device]));
    for (int i = 0; i < 2; i++)
        check(cuStreamCreate(&streams[i], CU_STREAM_NON_BLOCKING));
    check(cuCtxPushCurrent(contexts[0]));
}

static _Noreturn void run_program(void)
{
    CUcontext contexts[2];
    CUevent uploaded;
    void *pinned;
    pthread_t thread;
    open_streams(contexts);
    CUmodule module = load(add_source, seeded == mangled_name ? "_Z3addPKdPdi" : "add", &add);
    CUmodule fold_module = load(fold_source, "fold", &fold);
    check(cuEventCreate(&uploaded, 0));
    check(cuMemHostAlloc(&pinned, BYTES, 0));
    check(cuMemAlloc(&x, X_POINTS * sizeof(double)));
    check(cuMemAlloc(&y, BYTES));

    upload(pinned, uploaded);
    check(pthread_create(&thread, NULL, launch, contexts[0]) || pthread_join(thread, NULL));
    if (seeded == memory_freed_with_work_queued)
        check(cuMemFree(x));
    if (seeded == module_unloaded_with_work_queued)
        check(cuModuleUnload(module));
    if (download_sum() != POINTS * (POINTS - 1))
        _exit(WRONG_VALUE);

    check(cuMemFree(x));
    if (seeded != leak)
        check(cuMemFree(seeded == double_free ? x : y));
    check(cuMemFreeHost(pinned) || cuEventDestroy(uploaded) || cuModuleUnload(module) ||
          cuModuleUnload(fold_module));
    for (int i = 0; i < 2; i++)
        check(cuStreamDestroy(streams[i]) || cuDevicePrimaryCtxRelease(i));
    exit(RIGHT);
}

static void on_crash(int signal)
{
    (void)signal;
    _exit(CRASH);
}

static int verdict_with(enum mistake mistake)
{
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        seeded = mistake;
        signal(SIGSEGV, on_crash);
        run_program();
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

#define DEFINITION(name, verdict)                      \
    static void seeded_##name(void **state)            \
    {                                                  \
        (void)state;                                   \
        assert_int_equal(verdict_with(name), verdict); \
    }
MISTAKES(DEFINITION)

int main(void)
{
#define ENTRY(name, verdict) cmocka_unit_test(seeded_##name),
    const struct CMUnitTest tests[] = {MISTAKES(ENTRY)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

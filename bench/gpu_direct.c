#include "gpu_direct.h"

#include "failure.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CUDA, HIP };
enum { STREAM_NON_BLOCKING = 1, HIP_COPY_INFERRED = 4, NVRTC_INVALID_OPTION = 5 };

/* (member, CUDA's symbol, HIP's symbol, parameters). Each returns an int, which is 0 for success. */
#define DRIVER_FUNCTIONS(X)                                                                              \
    X(version, "cuDriverGetVersion", "hipDriverGetVersion", int *)                                       \
    X(device, "cuDeviceGet", "hipDeviceGet", int *, int)                                                 \
    X(retain, "cuDevicePrimaryCtxRetain", NULL, void **, int)                                            \
    X(release, "cuDevicePrimaryCtxRelease_v2", NULL, int)                                                \
    X(push, "cuCtxPushCurrent_v2", NULL, void *)                                                         \
    X(pop, "cuCtxPopCurrent_v2", NULL, void **)                                                          \
    X(select, NULL, "hipSetDevice", int)                                                                 \
    X(open_stream, "cuStreamCreate", "hipStreamCreateWithFlags", void **, unsigned)                      \
    X(close_stream, "cuStreamDestroy_v2", "hipStreamDestroy", void *)                                    \
    X(finish, "cuStreamSynchronize", "hipStreamSynchronize", void *)                                     \
    X(cuda_copy, "cuMemcpyAsync", NULL, void *, const void *, size_t, void *)                            \
    X(hip_copy, NULL, "hipMemcpyAsync", void *, const void *, size_t, int, void *)                       \
    X(load, "cuModuleLoadData", "hipModuleLoadData", void **, const void *)                              \
    X(unload, "cuModuleUnload", "hipModuleUnload", void *)                                               \
    X(function, "cuModuleGetFunction", "hipModuleGetFunction", void **, void *, const char *)            \
    X(launch, "cuLaunchKernel", "hipModuleLaunchKernel", void *, unsigned, unsigned, unsigned, unsigned, \
      unsigned, unsigned, unsigned, void *, void **, void **)

#define COMPILER_FUNCTIONS(X)                                                                        \
    X(compiler_version, "nvrtcVersion", "hiprtcVersion", int *, int *)                               \
    X(create, "nvrtcCreateProgram", "hiprtcCreateProgram", void **, const char *, const char *, int, \
      const char **, const char **)                                                                  \
    X(destroy, "nvrtcDestroyProgram", "hiprtcDestroyProgram", void **)                               \
    X(compile, "nvrtcCompileProgram", "hiprtcCompileProgram", void *, int, const char **)            \
    X(log_size, "nvrtcGetProgramLogSize", "hiprtcGetProgramLogSize", void *, size_t *)               \
    X(log, "nvrtcGetProgramLog", "hiprtcGetProgramLog", void *, char *)                              \
    X(code_size, "nvrtcGetCUBINSize", "hiprtcGetCodeSize", void *, size_t *)                         \
    X(code, "nvrtcGetCUBIN", "hiprtcGetCode", void *, char *)                                        \
    X(ptx_size, "nvrtcGetPTXSize", NULL, void *, size_t *)                                           \
    X(ptx, "nvrtcGetPTX", NULL, void *, char *)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration. */
#define MEMBER(member, cuda, hip, ...) int (*member)(__VA_ARGS__);
static struct {
    DRIVER_FUNCTIONS(MEMBER)
    COMPILER_FUNCTIONS(MEMBER)
} api;

struct symbol {
    const char *names[2];
    void *slot;
};
#define SYMBOL(member, cuda, hip, ...) {{cuda, hip}, &api.member},
static const struct symbol driver_symbols[] = {DRIVER_FUNCTIONS(SYMBOL)};
static const struct symbol compiler_symbols[] = {COMPILER_FUNCTIONS(SYMBOL)};

/* A library that was loaded by its path answers to its soname too. */
static const struct {
    const char *compiler, *drivers[5], *compilers[6];
} vendors[] = {
    [CUDA] = {"NVRTC",
              {"libcuda.so.1"},
              {"libnvrtc.so.14", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"}},
    [HIP] = {"hipRTC",
             {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"},
             {"libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5", "libhiprtc.so", "libamdhip64.so.5"}},
};

static int vendor, driver_version;
static char architecture[64], versions[128];

static bool succeeded(int error, const char *action)
{
    return error == 0 || FAIL("the baseline cannot %s: error %d", action, error);
}

/* Quietly false unless the library is loaded already, and has all the symbols. */
static bool bind_loaded(const char *name, const struct symbol *symbols, size_t count)
{
    void *library = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
    for (size_t i = 0; library && i < count; i++) {
        const char *symbol = symbols[i].names[vendor];
        void *address = symbol ? dlsym(library, symbol) : NULL;
        if (symbol && !address)
            return false;
        memcpy(symbols[i].slot, &address, sizeof address);
    }
    return library;
}

static bool bind_driver(void)
{
    for (const char *const *name = vendors[vendor].drivers; *name; name++)
        if (bind_loaded(*name, driver_symbols, COUNT(driver_symbols)))
            return succeeded(api.version(&driver_version), "read the driver's version");
    return FAIL("the baseline cannot find %s among the loaded libraries", vendors[vendor].drivers[0]);
}

/* Takes the one that omnikern compiles for, from a line such as "variant: cuda:sm_90, ...". */
static bool find_architecture(omk_device *device)
{
    omk_array *x = omk_array_new(device, OMK_F64, OMK_SHAPE(1), NULL);
    omk_kernel *kernel = omk_kernel_from_source("void f(double *x) { *x = 0; }", "f", NULL);
    char *text = omk_explain(omk_default_queue(device), kernel, OMK_ARGS(x), NULL);
    const char *line = text ? strstr(text, "variant: ") : NULL;
    const bool found = (line && sscanf(line, "variant: %*[a-z]:%63[^,]", architecture) == 1) ||
                       FAIL("cannot tell the device's architecture: %s", text ? text : omk_last_error());
    omk_release(text);
    omk_release(kernel);
    omk_release(x);
    return found;
}

static bool enter_context(struct gpu_direct *direct)
{
    if (vendor == HIP)
        return succeeded(api.select(direct->device), "select the device");
    void *context;
    if (!succeeded(api.retain(&context, direct->device), "get the primary context"))
        return false;
    if (succeeded(api.push(context), "enter the primary context"))
        direct->context = context;
    else
        api.release(direct->device);
    return direct->context;
}

bool gpu_direct_open(omk_device *device, struct gpu_direct *direct)
{
    static int known[2] = {-1, -1}; /* the vendor and ordinal that `api` and `architecture` are for */
    const int ordinal = omk_device_ordinal(device);
    vendor = omk_device_backend(device) == omk_backend_named("cuda") ? CUDA : HIP;
    if ((known[0] != vendor || known[1] != ordinal) && !(bind_driver() && find_architecture(device)))
        return false;
    known[0] = vendor;
    known[1] = ordinal;
    return succeeded(api.device(&direct->device, ordinal), "find the device") && enter_context(direct) &&
           succeeded(api.open_stream(&direct->stream, STREAM_NON_BLOCKING), "make a stream");
}

void gpu_direct_close(struct gpu_direct *direct)
{
    if (direct->stream) {
        api.finish(direct->stream);
        api.close_stream(direct->stream);
    }
    if (direct->module)
        api.unload(direct->module);
    if (direct->context) {
        api.pop(&direct->context);
        api.release(direct->device);
    }
    *direct = (struct gpu_direct){0};
}

/* One of a program's outputs, to be freed; or NULL. */
static char *fetch(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *))
{
    size_t size = 0;
    char *bytes = get_size(program, &size) == 0 && size > 0 ? calloc(size + 1, 1) : NULL;
    if (bytes && get(program, bytes) == 0)
        return bytes;
    free(bytes);
    return NULL;
}

/* The code is the caller's to free. Leaves it to the caller to complain of an option that NVRTC refuses. */
static int compile(const char *source, const char *target, bool has_cache, char **code)
{
    char flag[96];
    snprintf(flag, sizeof flag, vendor == CUDA ? "--gpu-architecture=%s" : "--offload-arch=%s", target);
    const char *flags[] = {flag, vendor == CUDA ? "--device-as-default-execution-space" : "-O3",
                           "--no-cache"};
    void *program = NULL;
    int error = api.create(&program, source, "baseline", 0, NULL, NULL);
    if (error)
        return error;
    error = api.compile(program, vendor == CUDA && has_cache ? 3 : 2, flags);
    if (error == 0) {
        *code = strstr(target, "compute_") ? fetch(program, api.ptx_size, api.ptx)
                                           : fetch(program, api.code_size, api.code);
    } else if (vendor == HIP || error != NVRTC_INVALID_OPTION) {
        char *log = fetch(program, api.log_size, api.log);
        bench_complain("%s gives error %d for the baseline\n%s", vendors[vendor].compiler, error,
                       log ? log : "");
        free(log);
    }
    api.destroy(&program);
    return error;
}

/* omnikern may have loaded compilers that it then passed over, so each gets a try. */
static char *compile_with_any(const char *source, const char *target)
{
    char *code = NULL;
    for (const char *const *name = vendors[vendor].compilers; *name && !code; name++) {
        int major = 0, minor = 0;
        if (!bind_loaded(*name, compiler_symbols, COUNT(compiler_symbols)) ||
            api.compiler_version(&major, &minor) != 0 || (vendor == CUDA && major > driver_version / 1000))
            continue;
        if (compile(source, target, 100 * major + minor >= 1209, &code) == 0)
            snprintf(versions, sizeof versions, "%s, driver %d, %s %d.%d", target, driver_version,
                     vendors[vendor].compiler, major, minor);
    }
    return code;
}

bool gpu_direct_build(struct gpu_direct *direct, const char *source, const char *function)
{
    char *code = compile_with_any(source, architecture);
    /* For a GPU that is newer than NVRTC: the latest PTX that every NVRTC since 11.2 can write. */
    if (!code && vendor == CUDA)
        code = compile_with_any(source, "compute_80");
    if (!code)
        return FAIL("no %s compiles the baseline for %s", vendors[vendor].compiler, architecture);
    const bool loaded = succeeded(api.load(&direct->module, code), "load its kernel");
    free(code);
    return loaded && succeeded(api.function(&direct->function, direct->module, function), "find its kernel");
}

const char *gpu_direct_versions(void) { return versions; }

bool gpu_direct_launch(const struct gpu_direct *direct, unsigned blocks, unsigned block_threads,
                       void **arguments, int64_t repeats)
{
    int error = 0;
    for (int64_t i = 0; i < repeats && error == 0; i++)
        error = api.launch(direct->function, blocks, 1, 1, block_threads, 1, 1, 0, direct->stream, arguments,
                           NULL);
    return succeeded(error, "launch") && succeeded(api.finish(direct->stream), "finish");
}

bool gpu_direct_copy(const struct gpu_direct *direct, void *to, const void *from, size_t size,
                     int64_t repeats)
{
    int error = 0;
    for (int64_t i = 0; i < repeats && error == 0; i++)
        error = vendor == CUDA ? api.cuda_copy(to, from, size, direct->stream)
                               : api.hip_copy(to, from, size, HIP_COPY_INFERRED, direct->stream);
    return succeeded(error, "copy") && succeeded(api.finish(direct->stream), "finish");
}

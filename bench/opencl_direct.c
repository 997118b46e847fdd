#include "opencl_direct.h"

#include "failure.h"

#include <dlfcn.h>
#include <string.h>

enum {
    MAX_LISTED = 64,
    PREFERRED_VECTOR_WIDTH_DOUBLE = 0x100B,
    DEVICE_NAME = 0x102B,
    KERNEL_WORK_GROUP_SIZE = 0x11B0,
    READ_WRITE_COPY_HOST_PTR = 1 | 32
};

/* Every handle is a plain pointer here, and no command has events. */
#define EVENTS unsigned, const void *, void *
#define FUNCTIONS(X)                                                                                       \
    X(int, GetPlatformIDs, unsigned, void **, unsigned *)                                                  \
    X(int, GetDeviceIDs, void *, uint64_t, unsigned, void **, unsigned *)                                  \
    X(int, GetDeviceInfo, void *, unsigned, size_t, void *, size_t *)                                      \
    X(void *, CreateContext, const void *, unsigned, void *const *, void *, void *, int *)                 \
    X(void *, CreateCommandQueue, void *, void *, uint64_t, int *)                                         \
    X(void *, CreateBuffer, void *, uint64_t, size_t, void *, int *)                                       \
    X(void *, CreateProgramWithSource, void *, unsigned, const char **, const size_t *, int *)             \
    X(int, BuildProgram, void *, unsigned, void *const *, const char *, void *, void *)                    \
    X(void *, CreateKernel, void *, const char *, int *)                                                   \
    X(int, GetKernelWorkGroupInfo, void *, void *, unsigned, size_t, void *, size_t *)                     \
    X(int, SetKernelArg, void *, unsigned, size_t, const void *)                                           \
    X(int, EnqueueNDRangeKernel, void *, void *, unsigned, const size_t *, const size_t *, const size_t *, \
      EVENTS)                                                                                              \
    X(int, EnqueueReadBuffer, void *, void *, unsigned, size_t, size_t, void *, EVENTS)                    \
    X(int, EnqueueCopyBuffer, void *, void *, void *, size_t, size_t, size_t, EVENTS)                      \
    X(int, Finish, void *)                                                                                 \
    X(int, ReleaseMemObject, void *)                                                                       \
    X(int, ReleaseKernel, void *)                                                                          \
    X(int, ReleaseProgram, void *)                                                                         \
    X(int, ReleaseCommandQueue, void *)                                                                    \
    X(int, ReleaseContext, void *)

#define MEMBER(result, name, ...) result (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */
static struct {
    FUNCTIONS(MEMBER)
} cl;

static bool load(void)
{
#define SYMBOL(result, name, ...) {"cl" #name, &cl.name},
    static const struct {
        const char *name;
        void *slot;
    } symbols[] = {FUNCTIONS(SYMBOL)};
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW);
    for (size_t i = 0; i < COUNT(symbols); i++) {
        void *address = library ? dlsym(library, symbols[i].name) : NULL;
        if (!address)
            return FAIL("cannot find %s in libOpenCL.so.1", symbols[i].name);
        memcpy(symbols[i].slot, &address, sizeof address);
    }
    return true;
}

static bool succeeded(int error, const char *action)
{
    return error == 0 || FAIL("the baseline cannot %s: OpenCL error %d", action, error);
}

static void *device_named(const char *wanted)
{
    void *platforms[MAX_LISTED] = {0};
    cl.GetPlatformIDs(MAX_LISTED - 1, platforms, NULL);
    for (void **platform = platforms; *platform; platform++) {
        void *devices[MAX_LISTED] = {0};
        cl.GetDeviceIDs(*platform, UINT32_MAX, MAX_LISTED - 1, devices, NULL);
        for (void **device = devices; *device; device++) {
            char name[512] = "";
            cl.GetDeviceInfo(*device, DEVICE_NAME, sizeof name - 1, name, NULL);
            if (strstr(name, wanted))
                return *device;
        }
    }
    return NULL;
}

bool direct_open(const omk_device *device, struct direct *direct)
{
    if (!load())
        return false;
    if (!(direct->device = device_named(omk_device_name(device))))
        return FAIL("OpenCL has no device named %s", omk_device_name(device));
    int error = 0;
    direct->context = cl.CreateContext(NULL, 1, &direct->device, NULL, NULL, &error);
    if (error == 0)
        direct->queue = cl.CreateCommandQueue(direct->context, direct->device, 0, &error);
    return succeeded(error, "open the device");
}

void direct_close(struct direct *direct)
{
    if (direct->queue)
        cl.ReleaseCommandQueue(direct->queue);
    if (direct->context)
        cl.ReleaseContext(direct->context);
}

int direct_vector_width(const struct direct *direct)
{
    int width = 1;
    cl.GetDeviceInfo(direct->device, PREFERRED_VECTOR_WIDTH_DOUBLE, sizeof width, &width, NULL);
    return width > 1 ? width : 1;
}

void *direct_kernel(const struct direct *direct, const char *source, const char *options)
{
    int error = 0;
    void *program = cl.CreateProgramWithSource(direct->context, 1, &source, NULL, &error), *kernel = NULL;
    if (error == 0)
        error = cl.BuildProgram(program, 1, &direct->device, options, NULL, NULL);
    if (error == 0)
        kernel = cl.CreateKernel(program, "loop", &error);
    if (program)
        cl.ReleaseProgram(program);
    return succeeded(error, "build its kernel") ? kernel : NULL;
}

void *direct_buffer(const struct direct *direct, void *contents, size_t size)
{
    int error = 0;
    void *buffer = cl.CreateBuffer(direct->context, READ_WRITE_COPY_HOST_PTR, size, contents, &error);
    return succeeded(error, "make a buffer") ? buffer : NULL;
}

void direct_release_kernel(void *kernel)
{
    if (kernel)
        cl.ReleaseKernel(kernel);
}

void direct_release_buffer(void *buffer)
{
    if (buffer)
        cl.ReleaseMemObject(buffer);
}

size_t direct_largest_group(const struct direct *direct, void *kernel)
{
    size_t size = 1;
    cl.GetKernelWorkGroupInfo(kernel, direct->device, KERNEL_WORK_GROUP_SIZE, sizeof size, &size, NULL);
    return size;
}

bool direct_read(const struct direct *direct, void *buffer, void *contents, size_t size)
{
    return succeeded(cl.EnqueueReadBuffer(direct->queue, buffer, true, 0, size, contents, 0, NULL, NULL),
                     "read");
}

bool direct_copy(const struct direct *direct, void *to, void *from, size_t size, int64_t repeats)
{
    int error = 0;
    for (int64_t i = 0; i < repeats && error == 0; i++)
        error = cl.EnqueueCopyBuffer(direct->queue, from, to, 0, 0, size, 0, NULL, NULL);
    return succeeded(error, "copy") && succeeded(cl.Finish(direct->queue), "finish");
}

bool direct_run(const struct direct *direct, const struct direct_launch *launch, int64_t repeats)
{
    const size_t range[] = {launch->range, launch->range}, group[] = {launch->group, launch->group};
    int error = 0;
    for (int64_t i = 0; i < repeats && error == 0; i++) {
        for (unsigned k = 0; k < launch->count && error == 0; k++)
            error = cl.SetKernelArg(launch->kernel, k, launch->arguments[k].size, launch->arguments[k].value);
        if (error == 0)
            error = cl.EnqueueNDRangeKernel(direct->queue, launch->kernel, launch->is_square ? 2 : 1, NULL,
                                            range, group, 0, NULL, NULL);
    }
    return succeeded(error, "launch") && succeeded(cl.Finish(direct->queue), "finish");
}

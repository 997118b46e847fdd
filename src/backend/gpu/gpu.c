/* Choosing and opening a GPU. */
#include "backend/gpu/gpu.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/blas.h"
#include "backend/gpu/compiler.h"
#include "backend/selection.h"
#include "base/error.h"

enum { FEWEST_REGISTERS = 16, MOST_REGISTERS = 255 };

static const struct option option_table[] = {
    DEVICE_ID_OPTION,
    {"cache-config", OPTION_CHOICE, "prefer-shared|prefer-l1|equal|none", "none",
     "how kernels would have on-chip memory divided; AMD's GPUs have no such choice"},
    {"max-registers", OPTION_INTEGER, "N", NULL,
     "the most registers that a thread may have, from 16 to 255; what does not fit is spilled"},
    {0},
};

static const int cache_preferences[] = {GPU_CUDA_PREFER_SHARED, GPU_CUDA_PREFER_L1, GPU_CUDA_PREFER_EQUAL,
                                        GPU_CUDA_PREFER_NONE};

static const struct {
    const char *default_architecture;
    int processors, processor_threads, cache_size; /* attributes */
} vendors[] = {
    [VENDOR_CUDA] = {"sm_90", GPU_CUDA_PROCESSORS, GPU_CUDA_PROCESSOR_THREADS, GPU_CUDA_CACHE_SIZE},
    [VENDOR_HIP] = {"gfx90a", GPU_HIP_PROCESSORS, GPU_HIP_PROCESSOR_THREADS, GPU_HIP_CACHE_SIZE},
};

struct opening {
    const struct driver *driver;
    const struct options *options;
    struct candidate *candidates;
    struct device_info *info;
    struct gpu *gpu;
};

static void close_device(void *device)
{
    struct gpu *gpu = device;
    pool_close(gpu);
    if (gpu->zeroing_stream)
        context_clean_up(&gpu->context, stream_destroy, gpu->zeroing_stream);
    gpu_target_close(&gpu->target);
    context_close(&gpu->context);
    pthread_mutex_destroy(&gpu->lock);
    free(gpu);
}

/* Once `result` is a failure it stays, and nothing more is asked. */
static int attribute(const struct context *context, int which, int *result)
{
    int value = 0;
    if (*result == GPU_SUCCESS)
        *result = context->driver->api.device_attribute(&value, which, context->device);
    return value;
}

/* The name lies only in a struct whose layout differs between versions of HIP. It is the one string there
 * that starts with "gfx", apart perhaps from the device's own name, which comes first. */
static int read_hip_architecture(const struct context *context, char architecture[MAX_ARCHITECTURE])
{
    enum { NAME_SIZE = 256 };
    _Alignas(16) char properties[8192] = {0};
    const int result = context->driver->api.hip_device_properties(properties, context->device);
    for (const char *at = properties + NAME_SIZE; at < properties + sizeof properties / 2; at++)
        if (strncmp(at, "gfx", 3) == 0 && isdigit((unsigned char)at[3])) {
            snprintf(architecture, MAX_ARCHITECTURE, "%.*s", MAX_ARCHITECTURE - 1, at);
            break;
        }
    return result;
}

static omk_status describe(struct gpu *gpu, struct device_info *info, struct compiler_request *request)
{
    const struct context *context = &gpu->context;
    const enum vendor vendor = context->driver->vendor;
    int result = context->driver->api.device_memory(&gpu->memory, context->device);
    info->memory = (int64_t)gpu->memory;
    info->threads = attribute(context, vendors[vendor].processors, &result);
    info->threads *= attribute(context, vendors[vendor].processor_threads, &result);
    info->stream_threshold = attribute(context, vendors[vendor].cache_size, &result);
    if (vendor == VENDOR_CUDA) {
        const int major = attribute(context, GPU_CUDA_MAJOR, &result);
        snprintf(request->architecture, sizeof request->architecture, "sm_%d%d", major,
                 attribute(context, GPU_CUDA_MINOR, &result));
    } else if (result == GPU_SUCCESS) {
        result = read_hip_architecture(context, request->architecture);
    }
    return driver_check(context->driver, result, "ask the device about itself");
}

static omk_status set_up(struct gpu *gpu, const struct opening *opening)
{
    const struct driver *driver = opening->driver;
    struct compiler_request request = {
        .vendor = driver->vendor,
        .driver_version = driver->version,
        .max_registers = (int)larger(options_number(opening->options, "max-registers"), 0),
    };
    omk_status status =
        driver_check(driver, driver->api.device_get(&gpu->context.device, gpu->ordinal), "find the device");
    if (status == OMK_OK)
        status = context_open(&gpu->context);
    /* HIP takes hold of a device only here. */
    if (status == OMK_OK)
        status = context_do(&gpu->context, "create a stream", stream_create, &gpu->zeroing_stream,
                            GPU_STREAM_NON_BLOCKING);
    if (status == OMK_OK)
        status = describe(gpu, opening->info, &request);
    return status == OMK_OK ? gpu_target_open(&request, &gpu->target) : status;
}

static omk_status open_ordinal(int ordinal, void *context)
{
    struct opening *opening = context;
    struct gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu)
        return out_of_memory();
    gpu->context.driver = opening->driver;
    gpu->ordinal = ordinal;
    gpu->cache_preference = cache_preferences[options_number(opening->options, "cache-config")];
    pthread_mutex_init(&gpu->lock, NULL);
    pool_open(gpu);

    const char *name = opening->candidates[ordinal].name;
    const omk_status status = set_up(gpu, opening);
    if (status != OMK_OK) {
        close_device(gpu);
        return failure(status == OMK_NO_MEMORY ? status : OMK_UNAVAILABLE, "device %d (%s): %s", ordinal,
                       name, error_draft());
    }
    snprintf(opening->info->name, sizeof opening->info->name, "%s", name);
    opening->info->ordinal = ordinal;
    opening->info->target = gpu->target;
    opening->gpu = gpu;
    return OMK_OK;
}

/* One broken GPU must not keep the others from opening. */
static void identify(const struct driver_api *api, int ordinal, struct candidate *candidate)
{
    int device = 0;
    const bool exists = api->device_get(&device, ordinal) == GPU_SUCCESS;
    if (!exists || api->device_name(candidate->name, sizeof candidate->name - 1, device) != GPU_SUCCESS ||
        !*candidate->name)
        snprintf(candidate->name, sizeof candidate->name, "unnamed GPU");
    candidate->has_uuid = exists && api->device_uuid(candidate->uuid, device) == GPU_SUCCESS;
}

static omk_status open_device(enum vendor vendor, const struct options *options, struct device_info *info,
                              void **device)
{
    const int64_t registers = options_number(options, "max-registers");
    if (registers >= 0 && (registers < FEWEST_REGISTERS || registers > MOST_REGISTERS))
        return failure(OMK_INVALID, "option max-registers needs a number from %d to %d, got %d",
                       FEWEST_REGISTERS, MOST_REGISTERS, (int)registers);
    const struct driver *driver = driver_get(vendor);
    if (!driver)
        return OMK_UNAVAILABLE;
    struct opening opening = {driver, options, calloc(driver->device_count, sizeof(struct candidate)), info,
                              NULL};
    if (!opening.candidates)
        return out_of_memory();
    for (int i = 0; i < driver->device_count; i++)
        identify(&driver->api, i, &opening.candidates[i]);
    const omk_status status =
        select_device(options, driver->device_count, opening.candidates, open_ordinal, &opening);
    free(opening.candidates);
    *device = opening.gpu;
    return status;
}

static int count_devices(enum vendor vendor)
{
    const struct driver *driver = driver_get(vendor);
    return driver ? driver->device_count : 0;
}

static omk_status open_target(enum vendor vendor, const char *architecture, struct target *target)
{
    struct compiler_request request = {.vendor = vendor};
    snprintf(request.architecture, sizeof request.architecture, "%s",
             *architecture ? architecture : vendors[vendor].default_architecture);
    for (char *letter = request.architecture; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return gpu_target_open(&request, target);
}

#define DEFINE_BACKEND(prefix, vendor)                                                                      \
    static int prefix##_count(void) { return count_devices(vendor); }                                       \
    static bool prefix##_owns(const void *pointer) { return gpu_owns(vendor, pointer); }                    \
    static omk_status prefix##_open(const struct options *options, struct device_info *info, void **device) \
    {                                                                                                       \
        return open_device(vendor, options, info, device);                                                  \
    }                                                                                                       \
    static omk_status prefix##_target_open(const char *architecture, struct target *target)                 \
    {                                                                                                       \
        return open_target(vendor, architecture, target);                                                   \
    }                                                                                                       \
    const struct omk_backend prefix##_backend = {.name = #prefix,                                           \
                                                 .options = option_table,                                   \
                                                 .automatic = "",                                           \
                                                 .count = prefix##_count,                                   \
                                                 .open = prefix##_open,                                     \
                                                 .close = close_device,                                     \
                                                 .allocate = gpu_allocate,                                  \
                                                 .free = gpu_free,                                          \
                                                 .adopt = gpu_adopt,                                        \
                                                 .disown = gpu_disown,                                      \
                                                 .copy = gpu_copy,                                          \
                                                 .compile = gpu_compile,                                    \
                                                 .load = gpu_load,                                          \
                                                 .load_foreign = gpu_load_foreign,                          \
                                                 .unload = gpu_unload,                                      \
                                                 .launch = gpu_launch,                                      \
                                                 .queue_open = gpu_queue_open,                              \
                                                 .queue_close = gpu_queue_close,                            \
                                                 .finish = gpu_finish,                                      \
                                                 .mark = gpu_mark,                                          \
                                                 .await = gpu_await,                                        \
                                                 .event_wait = gpu_event_wait,                              \
                                                 .elapsed = gpu_elapsed,                                    \
                                                 .event_free = gpu_event_free,                              \
                                                 .sequence_new = gpu_sequence_new,                          \
                                                 .sequence_change = gpu_sequence_change,                    \
                                                 .sequence_run = gpu_sequence_run,                          \
                                                 .sequence_free = gpu_sequence_free,                        \
                                                 .copy_peer = gpu_copy_peer,                                \
                                                 .native_queue = gpu_native_queue,                          \
                                                 .precede = gpu_precede,                                    \
                                                 .native_memory = gpu_native_memory,                        \
                                                 .owns = prefix##_owns,                                     \
                                                 .blas = &prefix##_blas,                                    \
                                                 .suits = gpu_suits,                                        \
                                                 .target_open = prefix##_target_open,                       \
                                                 .target_close = gpu_target_close}

DEFINE_BACKEND(cuda, VENDOR_CUDA);
DEFINE_BACKEND(hip, VENDOR_HIP);

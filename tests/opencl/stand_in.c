#include "stand_in.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <stdlib.h>
#include <string.h>

struct stand_in stand_in;
struct stand_in_counts stand_in_counts;

static cl_icd_dispatch real, ours;

static bool fails(void) { return stand_in.calls_until_failure > 0 && --stand_in.calls_until_failure == 0; }

static cl_int answer(const void *value, size_t size, size_t room, void *to, size_t *true_size)
{
    if (to && room < size)
        return CL_INVALID_VALUE;
    if (to)
        memcpy(to, value, size);
    if (true_size)
        *true_size = size;
    return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, cl_device_info what, size_t room, void *to, size_t *size)
{
    const char *text = what == CL_DEVICE_NAME      ? stand_in.name
                       : what == CL_DEVICE_VERSION ? stand_in.version
                                                   : NULL;
    const cl_ulong number = what == CL_DEVICE_TYPE                  ? stand_in.type
                            : what == CL_DEVICE_GLOBAL_MEM_SIZE     ? stand_in.memory
                            : what == CL_DEVICE_MAX_WORK_GROUP_SIZE ? stand_in.group_limit
                            : what == CL_DEVICE_LOCAL_MEM_SIZE      ? stand_in.local_memory
                                                                    : 0;
    if (text)
        return answer(text, strlen(text) + 1, room, to, size);
    if (number || (what == CL_DEVICE_DOUBLE_FP_CONFIG && stand_in.lacks_fp64) ||
        (what == CL_DEVICE_SVM_CAPABILITIES && stand_in.is_discrete))
        return answer(&number, sizeof number, room, to, size);
    if ((what == CL_DEVICE_HOST_UNIFIED_MEMORY && stand_in.is_discrete) ||
        (what == CL_DEVICE_COMPILER_AVAILABLE && stand_in.lacks_compiler))
        return answer(&(cl_bool){CL_FALSE}, sizeof(cl_bool), room, to, size);
    return real.clGetDeviceInfo(device, what, room, to, size);
}

/* ---- Calls that only fail and count ---- */

#define MAKER(type, name, parameters, ...)             \
    static type name##_in_layer parameters             \
    {                                                  \
        if (fails())                                   \
            return *error = CL_OUT_OF_RESOURCES, NULL; \
        type object = real.name(__VA_ARGS__, error);   \
        stand_in_counts.objects += object != NULL;     \
        return object;                                 \
    }
#define RELEASER(type, name)                   \
    static cl_int name##_in_layer(type object) \
    {                                          \
        stand_in_counts.objects--;             \
        return real.name(object);              \
    }
#define ACTION(name, effect, parameters, ...)                                            \
    static cl_int name##_in_layer parameters                                             \
    {                                                                                    \
        return fails() ? CL_OUT_OF_RESOURCES : ((void)(effect), real.name(__VA_ARGS__)); \
    }
#define EVENTS cl_uint count, const cl_event *awaited, cl_event *event
#define PASS_EVENTS count, awaited, event

/* clang-format off */
MAKER(cl_context, clCreateContext,
      (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
       void (*notify)(const char *, const void *, size_t, void *), void *user, cl_int *error),
      properties, count, devices, notify, user)
MAKER(cl_command_queue, clCreateCommandQueue,
      (cl_context context, cl_device_id device, cl_command_queue_properties properties, cl_int *error),
      context, device, properties)
MAKER(cl_mem, clCreateBuffer, (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error),
      context, flags, size, host)
MAKER(cl_program, clCreateProgramWithSource,
      (cl_context context, cl_uint count, const char **texts, const size_t *lengths, cl_int *error),
      context, ((void)stand_in_counts.builds_from_source++, count), texts, lengths)
MAKER(cl_program, clCreateProgramWithBinary,
      (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *sizes,
       const unsigned char **binaries, cl_int *statuses, cl_int *error),
      context, count, devices, sizes, binaries, statuses)
MAKER(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *error), program, name)
RELEASER(cl_context, clReleaseContext)
RELEASER(cl_command_queue, clReleaseCommandQueue)
RELEASER(cl_mem, clReleaseMemObject)
RELEASER(cl_program, clReleaseProgram)
RELEASER(cl_kernel, clReleaseKernel)
RELEASER(cl_event, clReleaseEvent)
ACTION(clSetKernelArg, stand_in_counts.arguments_set++,
       (cl_kernel kernel, cl_uint index, size_t size, const void *value), kernel, index, size, value)
ACTION(clEnqueueMarkerWithWaitList, stand_in_counts.objects++, (cl_command_queue queue, EVENTS), queue, PASS_EVENTS)
ACTION(clEnqueueBarrierWithWaitList, 0, (cl_command_queue queue, EVENTS), queue, PASS_EVENTS)
ACTION(clFlush, 0, (cl_command_queue queue), queue)
ACTION(clEnqueueNDRangeKernel, 0,
       (cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset, const size_t *range,
        const size_t *group, EVENTS),
       queue, kernel, rank, offset, range, group, PASS_EVENTS)
ACTION(clEnqueueFillBuffer, 0,
       (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t width, size_t at, size_t size, EVENTS),
       queue, buffer, pattern, width, at, size, PASS_EVENTS)
ACTION(clEnqueueReadBuffer, 0,
       (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t at, size_t size, void *host, EVENTS),
       queue, buffer, blocks, at, size, host, PASS_EVENTS)
/* clang-format on */

/* ---- A device with memory of its own. Host and device agree only at a map or an unmap. ---- */

static struct copy {
    cl_mem buffer;
    void *host;
    size_t size;
} copies[64];

static struct copy *copy_of(cl_mem buffer)
{
    for (size_t i = 0; i < sizeof copies / sizeof *copies; i++)
        if (copies[i].buffer == buffer)
            return &copies[i];
    return NULL;
}

static void count_out(cl_mem buffer, void *size)
{
    (void)buffer;
    stand_in_counts.bytes -= (intptr_t)size;
}

static cl_mem count_in(cl_mem buffer, size_t size)
{
    if (buffer && real.clSetMemObjectDestructorCallback(buffer, count_out, (void *)size) == CL_SUCCESS)
        stand_in_counts.bytes += (int64_t)size;
    return buffer;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error)
{
    if (!stand_in.is_discrete || !(flags & CL_MEM_USE_HOST_PTR))
        return count_in(clCreateBuffer_in_layer(context, flags, size, host, error), size);
    struct copy *copy = copy_of(NULL);
    if (!copy)
        abort();
    *copy = (struct copy){clCreateBuffer_in_layer(context, flags ^ CL_MEM_USE_HOST_PTR ^ CL_MEM_COPY_HOST_PTR,
                                                  size, host, error),
                          host, size};
    return copy->buffer;
}

static cl_int release_buffer(cl_mem buffer)
{
    struct copy *copy = copy_of(buffer);
    if (copy)
        copy->buffer = NULL;
    return clReleaseMemObject_in_layer(buffer);
}

static void *map(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t at,
                 size_t size, EVENTS, cl_int *error)
{
    const struct copy *copy = copy_of(buffer);
    if (!copy)
        return real.clEnqueueMapBuffer(queue, buffer, blocks, flags, at, size, PASS_EVENTS, error);
    *error =
        clEnqueueReadBuffer_in_layer(queue, buffer, blocks, at, size, (char *)copy->host + at, PASS_EVENTS);
    return (char *)copy->host + at;
}

static cl_int unmap(cl_command_queue queue, cl_mem buffer, void *host, EVENTS)
{
    const struct copy *copy = copy_of(buffer);
    if (!copy)
        return real.clEnqueueUnmapMemObject(queue, buffer, host, PASS_EVENTS);
    return fails() ? CL_OUT_OF_RESOURCES
                   : real.clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, copy->size, host, PASS_EVENTS);
}

/* ---- What the loader calls ---- */

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return param_name == CL_LAYER_API_VERSION
               ? answer(&version, sizeof version, param_value_size, param_value, param_value_size_ret)
               : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                   const cl_icd_dispatch **layer_dispatch_ret)
{
#define IN_LAYER(name) .name = name##_in_layer
    const size_t given = num_entries * sizeof(void *);
    memcpy(&real, target_dispatch, given < sizeof real ? given : sizeof real);
    ours = (cl_icd_dispatch){
        .clGetDeviceInfo = device_info,
        .clCreateBuffer = create_buffer,
        .clReleaseMemObject = release_buffer,
        .clEnqueueMapBuffer = map,
        .clEnqueueUnmapMemObject = unmap,
        IN_LAYER(clCreateContext),
        IN_LAYER(clCreateCommandQueue),
        IN_LAYER(clCreateProgramWithSource),
        IN_LAYER(clCreateProgramWithBinary),
        IN_LAYER(clCreateKernel),
        IN_LAYER(clReleaseContext),
        IN_LAYER(clReleaseCommandQueue),
        IN_LAYER(clReleaseProgram),
        IN_LAYER(clReleaseKernel),
        IN_LAYER(clReleaseEvent),
        IN_LAYER(clSetKernelArg),
        IN_LAYER(clEnqueueMarkerWithWaitList),
        IN_LAYER(clEnqueueBarrierWithWaitList),
        IN_LAYER(clFlush),
        IN_LAYER(clEnqueueNDRangeKernel),
        IN_LAYER(clEnqueueFillBuffer),
        IN_LAYER(clEnqueueReadBuffer),
    };
    *num_entries_ret = sizeof ours / sizeof(void *);
    *layer_dispatch_ret = &ours;
    return CL_SUCCESS;
}

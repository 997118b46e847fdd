#include "stage.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

MPI_Datatype datatype_of(omk_type type)
{
    const MPI_Datatype datatypes[] = {
        [OMK_BOOL] = MPI_C_BOOL,  [OMK_I8] = MPI_INT8_T,   [OMK_U8] = MPI_UINT8_T,   [OMK_I16] = MPI_INT16_T,
        [OMK_U16] = MPI_UINT16_T, [OMK_I32] = MPI_INT32_T, [OMK_U32] = MPI_UINT32_T, [OMK_I64] = MPI_INT64_T,
        [OMK_U64] = MPI_UINT64_T, [OMK_F32] = MPI_FLOAT,   [OMK_F64] = MPI_DOUBLE,
    };
    return datatypes[type];
}

static omk_status check_array(const omk_device *device, const omk_array *array, omk_access access)
{
    if (omk_array_device(array) != device)
        return fail(OMK_INVALID, "the array belongs to another device");
    if (access & OMK_WRITE && omk_array_is_read_only(array))
        return fail(OMK_INVALID, "the array is read-only");
    if (omk_array_count(array) > INT_MAX)
        return fail(OMK_INVALID, "MPI takes at most %d elements at once, got %" PRId64 "; give it in slices",
                    INT_MAX, omk_array_count(array));
    return OMK_OK;
}

/* A write to an indexed view with duplicates would fail only after the messages, and on this rank alone. To
 * ask for a launch's source checks it, and compiles nothing. */
static omk_status check_distinct(omk_array *array)
{
    omk_kernel *kernel = omk_kernel_from_expression("x", "x", NULL);
    char *source =
        omk_explain(omk_default_queue(omk_array_device(array)), kernel, OMK_ARGS(array, array), "source");
    const omk_status status = source ? OMK_OK : omk_last_status();
    omk_release(source);
    omk_release(kernel);
    if (status != OMK_OK && strstr(omk_last_error(), "duplicates"))
        return fail(status, "the indexed view has duplicates, so it cannot be written");
    return status;
}

static bool has_layout(const omk_array *array, const char *layout)
{
    return strcmp(omk_array_layout(array), layout) == 0;
}

static omk_status make_buffer(struct stage *stage, const char *options)
{
    stage->buffer =
        omk_array_new(omk_array_device(stage->array), stage->type, OMK_SHAPE(stage->count), options);
    if (!stage->buffer)
        return omk_last_status();
    stage->data = omk_array_data(stage->buffer);
    return OMK_OK;
}

static bool is_host_memory(const void *data)
{
    return data && omk_pointer_backend(data) == omk_backend_named("openmp");
}

omk_status stage_make(struct stage *stage, omk_device *device, omk_array *array, omk_access access,
                      enum buffers buffers)
{
    omk_status status = check_array(device, array, access);
    if (status == OMK_OK && access & OMK_WRITE && has_layout(array, "indexed"))
        status = check_distinct(array);
    if (status != OMK_OK)
        return status;
    stage->array = omk_retain(array);
    stage->count = (int)omk_array_count(array);
    stage->type = omk_array_type(array);
    status = make_buffer(stage, "memory=device,init=none");
    if (status != OMK_OK || stage->count == 0 || is_host_memory(stage->data))
        return status;
    if (buffers == BUFFERS_DEVICE)
        return stage->data
                   ? OMK_OK
                   : fail(OMK_UNAVAILABLE, "buffers=device needs pointers to device memory, and %s has none",
                          omk_backend_name(omk_device_backend(device)));

    if (has_layout(array, "dense"))
        omk_release(stage->buffer);
    else
        stage->packed = stage->buffer;
    return make_buffer(stage, "memory=pinned,init=none");
}

void stage_free(struct stage *stage)
{
    omk_release(stage->array);
    omk_release(stage->packed);
    omk_release(stage->buffer);
}

omk_status stage_pack(omk_queue *queue, const struct stage *stage)
{
    const omk_status status = omk_pack(queue, stage->packed ? stage->packed : stage->buffer, stage->array);
    return status == OMK_OK && stage->packed ? omk_copy(queue, stage->buffer, stage->packed) : status;
}

omk_status stage_unpack(omk_queue *queue, const struct stage *stage)
{
    const omk_status status = stage->packed ? omk_copy(queue, stage->packed, stage->buffer) : OMK_OK;
    return status == OMK_OK ? omk_unpack(queue, stage->array, stage->packed ? stage->packed : stage->buffer)
                            : status;
}

/* Tensors on any device, read and made through DLPack's own header. */
#include <dlpack/dlpack.h>

#include "support.h"

static void count_call(void *calls) { ++*(int *)calls; }
static void count_deletion(DLManagedTensorVersioned *tensor) { count_call(tensor->manager_ctx); }
static void count_legacy_deletion(DLManagedTensor *tensor) { count_call(tensor->manager_ctx); }

/* Its members that are no pointers, after it has been deleted. */
static DLManagedTensorVersioned look_at(omk_array *array)
{
    DLManagedTensorVersioned *tensor = omk_to_dlpack(queue, array, NULL);
    assert_non_null(tensor);
    const DLManagedTensorVersioned copy = *tensor;
    tensor->deleter(tensor);
    return copy;
}

/* It holds 1, 2, 3, 4 on the host, and counts its deletions in its context. */
static DLManagedTensorVersioned host_tensor(void)
{
    static int64_t shape[] = {2, 2};
    const DLTensor tensor = {.data = values_of(counting(OMK_SHAPE(5), NULL)),
                             .device = {kDLCPU, 0},
                             .ndim = 2,
                             .dtype = {kDLFloat, 64, 1},
                             .shape = shape,
                             .byte_offset = sizeof(double)};
    return (DLManagedTensorVersioned){
        {1, DLPACK_MINOR_VERSION}, zeroed(1, sizeof(int)), count_deletion, 0, tensor};
}

TEST(an_export_names_the_device_of_each_memory_kind)
{
    static const struct {
        const char *backend;
        DLDeviceType types[4];
    } expected[] = {{"openmp", {kDLCPU, kDLCPU, kDLCPU, kDLCPU}},
                    {"check", {kDLExtDev, kDLCPU, kDLCPU, kDLCPU}},
                    {"opencl", {kDLOpenCL, kDLCPU, kDLCPU, kDLCPU}},
                    {"cuda", {kDLCUDA, kDLCUDAManaged, kDLCUDAHost, kDLCPU}},
                    {"hip", {kDLROCM, kDLROCM, kDLROCMHost, kDLCPU}}};
    int row = 0;
    while (row < COUNT_OF(expected) - 1 &&
           omk_device_backend(device) != omk_backend_named(expected[row].backend))
        row++;
    const omk_buffer buffer = {zeroed(2, sizeof(double)), OMK_HOST, .ownership = OMK_BORROW};
    omk_array *arrays[] = {zeros(OMK_SHAPE(2), NULL), zeros(OMK_SHAPE(2), "memory=unified"),
                           zeros(OMK_SHAPE(2), "memory=pinned"),
                           keep(omk_array_wrap(device, &buffer, OMK_F64, OMK_SHAPE(2), NULL))};
    for (int kind = 0; kind < COUNT_OF(arrays); kind++) {
        const DLDevice found = look_at(arrays[kind]).dl_tensor.device;
        const bool is_numbered = found.device_type == expected[row].types[OMK_DEVICE];
        assert_int_equal(found.device_type, expected[row].types[kind]);
        assert_int_equal(found.device_id, is_numbered ? omk_device_ordinal(device) : 0);
    }
}

TEST(every_type_goes_out_and_comes_back)
{
    static const DLDataType expected[TYPE_COUNT] = {{kDLBool, 8, 1},   {kDLInt, 8, 1},   {kDLUInt, 8, 1},
                                                    {kDLInt, 16, 1},   {kDLUInt, 16, 1}, {kDLInt, 32, 1},
                                                    {kDLUInt, 32, 1},  {kDLInt, 64, 1},  {kDLUInt, 64, 1},
                                                    {kDLFloat, 32, 1}, {kDLFloat, 64, 1}};
    for (omk_type type = OMK_BOOL; type <= OMK_F64; type++) {
        DLManagedTensor *tensor = omk_to_dlpack_legacy(queue, slice(VECTOR(type, 0, 1, 0), 0, 1, 3, 1), NULL);
        assert_memory_equal(&tensor->dl_tensor.dtype, &expected[type], sizeof *expected);
        omk_array *back = keep(omk_from_dlpack_legacy(device, tensor));
        assert_int_equal(omk_array_type(back), type);
        assert_holds(back, 1, 0);
    }
}

TEST(an_export_describes_a_view_and_outlives_it)
{
    omk_array *x = omk_array_new(device, OMK_F64, OMK_SHAPE(2, 6), NULL), *view = omk_slice(x, 1, 4, 0, -2);
    write_values(x, values_of(counting(OMK_SHAPE(12), NULL)));
    omk_native_array start;
    assert_ok(omk_array_native(queue, x, OMK_READ, &start));
    DLManagedTensorVersioned *managed = omk_to_dlpack(queue, view, NULL);
    omk_release(view);
    omk_release(x);

    const DLTensor *tensor = &managed->dl_tensor;
    assert_true(managed->version.major == 1 && managed->flags == 0 && tensor->ndim == 2);
    assert_memory_equal(tensor->shape, ((const int64_t[]){2, 2}), 16);
    assert_memory_equal(tensor->strides, ((const int64_t[]){6, -2}), 16);
    assert_int_equal(tensor->byte_offset, tensor->device.device_type == kDLOpenCL ? 32 : 0);
    assert_int_equal((uintptr_t)tensor->data + tensor->byte_offset, (uintptr_t)start.data + 32);
    assert_holds(keep(omk_from_dlpack(device, managed)), 4, 2, 10, 8);
}

TEST(empty_arrays_single_elements_and_banks_are_exchanged)
{
    omk_array *empty = zeros(OMK_SHAPE(3, 0), NULL), *one = array_of(OMK_F64, 0, NULL, NULL, VALUES(7));
    assert_null(look_at(empty).dl_tensor.data);
    assert_int_equal(omk_array_shape(keep(omk_from_dlpack(device, omk_to_dlpack(queue, empty, NULL))))[0], 3);
    omk_array *bank = keep(omk_bank_new(2, (omk_array *[]){zeros(0, NULL, NULL), one}));
    assert_ok(omk_bank_select(bank, 1));
    DLManagedTensorVersioned *tensor = omk_to_dlpack(queue, bank, NULL);
    assert_ok(omk_bank_select(bank, 0));
    assert_holds(keep(omk_from_dlpack(device, tensor)), 7);
}

TEST(read_only_goes_both_ways_except_in_the_legacy_form)
{
    omk_array *frozen = keep(omk_read_only(VECTOR(OMK_F64, 1)));
    assert_int_equal(look_at(frozen).flags, DLPACK_FLAG_BITMASK_READ_ONLY);
    assert_true(omk_array_is_read_only(keep(omk_from_dlpack(device, omk_to_dlpack(queue, frozen, NULL)))));
    assert_null(omk_to_dlpack_legacy(queue, frozen, NULL));
    assert_contains(omk_last_error(), "omk_to_dlpack_legacy: the array is read-only");
}

TEST(an_export_is_ordered_before_the_consumers_queue)
{
    omk_queue *consumer = keep(omk_queue_new(device, NULL));
    omk_native_queue native;
    assert_ok(omk_queue_native(consumer, &native));
    omk_array *x = zeros(OMK_SHAPE(2), NULL);
    assert_ok(omk_copy(queue, x, VECTOR(OMK_F64, 5, 6)));
    double seen[2];
    assert_ok(
        omk_read(consumer, keep(omk_from_dlpack(device, omk_to_dlpack(queue, x, native.queue))), seen, 16));
    assert_memory_equal(seen, VALUES(5, 6), sizeof seen);
}

TEST(a_mapping_sees_what_the_consumer_wrote)
{
    omk_array *x = VECTOR(OMK_F64, 1), *twin = keep(omk_from_dlpack(device, omk_to_dlpack(queue, x, NULL)));
    for (int value = 2; value < 5; value++) {
        write_values(twin, VALUES(value));
        const double *data = omk_map(queue, x, OMK_READ);
        assert_true(data && *data == value);
        assert_ok(omk_unmap(queue, x));
    }
}

TEST(what_cannot_be_exported_is_refused_with_advice)
{
    const omk_buffer buffer = {zeroed(2, sizeof(double)), OMK_HOST, .ownership = OMK_BORROW};
    omk_array *x = keep(omk_array_wrap(device, &buffer, OMK_F64, OMK_SHAPE(2), NULL));
    assert_null(omk_to_dlpack(queue, zeros(OMK_SHAPE(70, 3), TILED), NULL));
    assert_contains(omk_last_error(), "omk_to_dlpack: the array is tiled");
    assert_null(omk_to_dlpack(queue, keep(omk_indexed(x, 1, 1, (const int64_t[]){1})), NULL));
    assert_contains(omk_last_error(), "omk_convert");
    assert_non_null(omk_map(queue, x, OMK_READ));
    assert_null(omk_to_dlpack(queue, x, NULL));
    assert_contains(omk_last_error(), "mapped");
    assert_ok(omk_unmap(queue, x));

    DLManagedTensorVersioned *tensor = omk_to_dlpack(queue, x, NULL);
    assert_fails(omk_array_take(x, NULL), OMK_INVALID, "deleter");
    tensor->deleter(tensor);
    assert_ok(omk_array_take(x, NULL));
    assert_null(omk_to_dlpack(queue, x, NULL));
    assert_contains(omk_last_error(), "omk_array_take");
}

TEST(an_import_deletes_its_tensor_once_after_its_last_view)
{
    DLManagedTensorVersioned versioned = host_tensor();
    DLManagedTensor legacy = {versioned.dl_tensor, versioned.manager_ctx, count_legacy_deletion};
    const int *calls = versioned.manager_ctx;
    for (int round = 0; round < 4; round++) {
        omk_array *x =
            round % 2 ? omk_from_dlpack_legacy(device, &legacy) : omk_from_dlpack(device, &versioned);
        omk_array *row = omk_select(x, 0, 1);
        assert_int_equal(omk_array_memory(x), OMK_HOST);
        assert_fails(omk_array_take(x, NULL), OMK_INVALID, "OMK_BORROW");
        omk_release(x);
        assert_holds(row, 3, 4);
        assert_int_equal(*calls, round < 2 ? round : 2);
        omk_release(row);
        assert_int_equal(*calls, round < 2 ? round + 1 : 2);
        if (round == 1)
            versioned.deleter = NULL, legacy.deleter = NULL;
    }
}

#define assert_refused_with(change, ...)                                                                 \
    do {                                                                                                 \
        DLManagedTensorVersioned managed = host_tensor();                                                \
        managed.change;                                                                                  \
        assert_not_made(omk_from_dlpack(device, &managed), OMK_INVALID, "omk_from_dlpack", __VA_ARGS__); \
        assert_int_equal(*(int *)managed.manager_ctx, 0);                                                \
    } while (0)

TEST(a_tensor_that_is_refused_stays_the_callers)
{
    assert_refused_with(version.major = 2, "1.x", "version 2.");
    assert_refused_with(dl_tensor.dtype.lanes = 4, "4 lanes");
    assert_refused_with(dl_tensor.dtype.bits = 16, "16 bits", "float32");
    assert_refused_with(dl_tensor.dtype.code = kDLComplex, "code 5");
    assert_refused_with(dl_tensor.device.device_type = kDLMetal, "device type 8", "omk_copy");
    assert_refused_with(dl_tensor.ndim = 13, "13");
    assert_refused_with(dl_tensor.ndim = -1, "-1");
    assert_refused_with(dl_tensor.shape = NULL, "NULL");
    assert_refused_with(dl_tensor.data = NULL, "NULL");
    assert_refused_with(dl_tensor.byte_offset = 3, "offset");
    assert_null(omk_from_dlpack(device, NULL));
}

TEST(a_tensor_of_another_device_is_refused)
{
    if (omk_device_ordinal(device) == 0)
        return;
    DLManagedTensorVersioned *tensor = omk_to_dlpack(queue, VECTOR(OMK_F64, 1), NULL);
    omk_device *first = keep(omk_open(omk_backend_name(omk_device_backend(device))));
    assert_not_made(omk_from_dlpack(first, tensor), OMK_INVALID, "device 1, not 0");
    assert_not_made(omk_from_dlpack(keep(omk_open("serial")), tensor), OMK_INVALID, "serial cannot reach");
    tensor->deleter(tensor);
}

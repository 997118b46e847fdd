/* How omnikern uses the vendor's BLAS. */
#include "simulator.h"

static omk_array *square_on(omk_device *own)
{
    omk_array *array = omk_array_new(own, OMK_F64, OMK_SHAPE(2, 2), NULL);
    assert_ok(omk_write(omk_default_queue(own), array, VALUES(1, 2, 3, 4), 4 * sizeof(double)));
    return array;
}

static void assert_is_squared(omk_queue *own, omk_array *array)
{
    double values[4];
    assert_ok(omk_read(own, array, values, sizeof values));
    assert_memory_equal(values, VALUES(7, 10, 15, 22), sizeof values);
}

TEST(each_queue_has_a_blas_handle_in_its_devices_context_and_frees_it)
{
    const struct census before = simulator()->census();
    omk_device *second = open_device("1");
    omk_queue *queues[] = {omk_default_queue(second), omk_queue_new(second, NULL)};
    omk_array *a = square_on(second), *out = omk_array_like(a, NULL);
    const int products = simulator()->calls("blasGemm");
    for (int i = 0; i < 4; i++) {
        assert_ok(omk_matmul(queues[i % 2], 1, a, a, 0, out));
        assert_true(simulator()->census().pending > 0);
        assert_is_squared(queues[i % 2], out);
    }
    assert_int_equal(simulator()->calls("blasGemm"), products + 4);
    assert_int_equal(simulator()->census().live[BLAS_HANDLE], before.live[BLAS_HANDLE] + 2);
    omk_release(queues[1]);
    assert_int_equal(simulator()->census().live[BLAS_HANDLE], before.live[BLAS_HANDLE] + 1);
    omk_release(a);
    omk_release(out);
    omk_release(second);
    assert_no_leak(before);
}

TEST(an_operand_of_the_blas_may_be_released_while_the_product_is_queued)
{
    use_device_with("blas=required");
    omk_array *a = square_on(device), *out = keep(omk_matmul_new(queue, a, a));
    omk_release(a);
    keep(omk_array_new(device, OMK_F64, OMK_SHAPE(2, 2), NULL));
    assert_is_squared(queue, out);
}

TEST(a_batch_is_one_call_of_the_blas)
{
    const int batches = simulator()->calls("blasGemmBatched");
    omk_array *a = counting(OMK_SHAPE(3, 2, 1, 1), NULL);
    assert_holds(keep(omk_matmul_new(queue, a, a)), 0, 1, 4, 9, 16, 25);
    assert_int_equal(simulator()->calls("blasGemmBatched"), batches + 1);
}

TEST(a_failure_of_the_blas_is_reported_by_its_name_and_the_next_product_works)
{
    static const char *const calls[] = {"blasCreate", "blasSetStream", "blasSetMode", "blasGemm"};
    for (int i = 0; i < COUNT_OF(calls); i++) {
        use_device_with("blas=required");
        omk_array *a = keep(square_on(device));
        simulator()->fail_call(calls[i], 1);
        assert_not_made(omk_matmul_new(queue, a, a), i < 3 ? OMK_UNAVAILABLE : OMK_DRIVER,
                        BY_VENDOR("cuBLAS", "rocBLAS"),
                        BY_VENDOR("CUBLAS_STATUS_EXECUTION_FAILED", "rocblas_status_internal_error"));
        simulator()->fail_call(NULL, 0);
        assert_is_squared(queue, keep(omk_matmul_new(queue, a, a)));
    }
}

TEST(a_blas_that_does_not_start_leaves_the_product_to_the_generated_kernel)
{
    use_device_with("blas=auto");
    omk_array *a = keep(square_on(device));
    const int products = simulator()->calls("blasGemm");
    simulator()->fail_call("blasCreate", 1);
    assert_is_squared(queue, keep(omk_matmul_new(queue, a, a)));
    simulator()->fail_call(NULL, 0);
    assert_int_equal(simulator()->calls("blasGemm"), products);
}

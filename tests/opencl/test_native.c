/* Another library's commands and buffers, on the back end's context and queues. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include "pretend.h"

/* The back end has loaded the library, and it stays loaded. */
static void *find_function(const char *name)
{
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD);
    assert_non_null(library);
    void *function = dlsym(library, name);
    dlclose(library);
    return function;
}
#define CALL(name, ...) (__extension__(__typeof__(&(name))) find_function(#name))(__VA_ARGS__)

static omk_native_queue native_queue(void)
{
    omk_native_queue native;
    assert_ok(omk_queue_native(queue, &native));
    return native;
}

static void release_buffer(void *buffer) { CALL(clReleaseMemObject, buffer); }

static void assert_commands_run_in_order(void)
{
    use_stand_in();
    omk_kernel *doubling = kernel_of(DOUBLING);
    for (int unified = 0; unified < 2; unified++) {
        omk_array *x = counting(OMK_SHAPE(4), unified ? "memory=unified" : NULL),
                  *middle = slice(x, 0, 1, 3, 1);
        omk_native_array native;
        const double seven = 7;
        assert_ok(omk_finish(queue));
        assert_ok(omk_array_native(queue, middle, OMK_WRITE, &native));
        assert_int_equal(CALL(clEnqueueFillBuffer, native_queue().queue, native.data, &seven, sizeof seven,
                              native.offset, 2 * sizeof seven, 0, NULL, NULL),
                         CL_SUCCESS);
        LAUNCH(doubling, x);
        assert_holds(x, 0, 14, 14, 6);
    }
}

TEST_AS(native_commands_run_in_order_with_launches, AS_IT_IS) { assert_commands_run_in_order(); }
TEST_AS(native_commands_run_in_order_with_separate_copies, DISCRETE_GPU) { assert_commands_run_in_order(); }

TEST_AS(native_buffer_of_the_callers_is_checked_and_used_in_place, AS_IT_IS)
{
    const omk_native_queue native = native_queue();
    double values[] = {1, 2, 3, 4};
    cl_mem memory = CALL(clCreateBuffer, native.context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                         sizeof values, values, NULL);
    omk_buffer buffer = {memory, OMK_DEVICE, OMK_OWN, NULL, NULL, memory};
    assert_not_made(omk_array_wrap_native(device, &buffer, 0, OMK_F64, OMK_SHAPE(4), NULL), OMK_INVALID,
                    "release function");
    buffer.release = release_buffer;
    assert_not_made(omk_array_wrap_native(device, &buffer, 8, OMK_F64, OMK_SHAPE(4), NULL), OMK_INVALID,
                    "40 bytes", "only 32");
    assert_not_made(
        omk_array_wrap_native(keep(omk_open(device_spec)), &buffer, 0, OMK_F64, OMK_SHAPE(4), NULL),
        OMK_INVALID, "context");
    buffer.strides = (const int64_t[]){-1};
    assert_not_made(omk_array_wrap_native(device, &buffer, 8, OMK_F64, OMK_SHAPE(3), NULL), OMK_INVALID,
                    "16 bytes back");

    LAUNCH(kernel_of(DOUBLING),
           (omk_array *)keep(omk_array_wrap_native(device, &buffer, 16, OMK_F64, OMK_SHAPE(2), NULL)));
    CALL(clEnqueueReadBuffer, native.queue, memory, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    assert_memory_equal(values, VALUES(1, 4, 6, 4), sizeof values);
}

/* The launch takes the whole buffer from the host, so the mapping cannot be in place. */
TEST_AS(map_of_a_part_survives_a_launch_on_the_rest_with_separate_copies, DISCRETE_GPU)
{
    use_stand_in();
    omk_array *x = counting(OMK_SHAPE(4), "memory=unified"), *low = slice(x, 0, 0, 2, 1);
    double *data = omk_map(queue, low, OMK_READ_WRITE);
    assert_non_null(data);
    LAUNCH(kernel_of(DOUBLING), slice(x, 0, 2, 4, 1));
    data[1] = 9;
    assert_ok(omk_unmap(queue, low));
    assert_holds(x, 0, 9, 4, 6);
}

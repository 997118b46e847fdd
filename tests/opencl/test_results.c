/* Results and built-in operations on devices that lack something. */
#include "pretend.h"

static omk_memory kind_of_sum(const char *left, const char *right)
{
    omk_kernel *add = kernel_of("double f(double a, double b) { return a + b; }");
    omk_array *a = counting(OMK_SHAPE(2), left), *b = counting(OMK_SHAPE(2), right);
    omk_array *sum = keep(omk_apply(queue, add, OMK_ARGS(a, b)));
    assert_holds(sum, 0, 2);
    return omk_array_memory(sum);
}

TEST_AS(mixed_kinds_give_unified_memory_where_there_is_some, AS_IT_IS)
{
    use_stand_in();
    assert_int_equal(kind_of_sum("memory=device", "memory=pinned"), OMK_UNIFIED);
}

TEST_AS(mixed_kinds_give_device_memory_where_nothing_is_unified, DISCRETE_GPU)
{
    use_stand_in();
    assert_int_equal(kind_of_sum("memory=device", "memory=pinned"), OMK_DEVICE);
    assert_int_equal(kind_of_sum("memory=unified", "memory=device"), OMK_DEVICE);
    assert_int_equal(kind_of_sum("memory=unified", "memory=unified"), OMK_UNIFIED);
}

TEST_AS(built_in_operations_on_floats_need_no_fp64, .lacks_fp64 = true)
{
    enum { POINTS = 70001 };
    use_stand_in();
    assert_each(keep(omk_linspace(queue, OMK_F32, -0.3, 0.9, POINTS, NULL)), i,
                (float)((double)i * ((0.9 - -0.3) / (POINTS - 1)) - 0.3));
    assert_holds(keep(omk_linspace(queue, OMK_I8, -2, 1, 5, NULL)), -2, -2, -1, 0, 1);

    omk_array *x = keep(omk_arange(queue, OMK_F32, OMK_ARGS(0.5, 2, 0.5), NULL));
    assert_ok(omk_axpby(queue, x, OMK_ARGS(0.5, x, 100, x)));
    assert_holds(keep(omk_convert(queue, x, "type=int8")), 50, 100, 127);
    assert_not_made(omk_convert(queue, x, "type=float64"), OMK_UNAVAILABLE, "fp64");
}

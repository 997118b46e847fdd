/* Each fold of a scatter, and the types in which it works. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "launch/scatter.h"

enum { TARGETS = 4, VALUES = 7 };

static const char *spec;

/* Nothing lands on the last target. */
static void scatter(enum fold fold, omk_type target_type, void *targets, omk_type value_type,
                    const void *values)
{
    omk_device *device = omk_open(spec);
    omk_buffer buffer = {.data = targets, .memory = OMK_HOST, .ownership = OMK_BORROW};
    omk_array *parent = omk_array_wrap(device, &buffer, target_type, OMK_SHAPE(TARGETS), NULL);
    omk_array *view = omk_indexed(parent, VALUES, 1, (int64_t[]){0, 1, 2, 0, 1, 2, 0});
    buffer.data = (void *)values;
    omk_array *given = omk_array_wrap(device, &buffer, value_type, OMK_SHAPE(VALUES), NULL);
    assert_int_equal(scatter_fold(omk_default_queue(device), fold, view, given), OMK_OK);
    omk_release(given);
    omk_release(view);
    omk_release(parent);
    omk_release(device);
}

static void each_fold_meets_nan_first_and_last(void **state)
{
    (void)state;
    static const double values[VALUES] = {3, NAN, 4, -1, 7, NAN, 5};
    static const double expected[][TARGETS] = {
        [FOLD_SUM] = {9, NAN, NAN, 2},       [FOLD_PRODUCT] = {-30, NAN, NAN, 2},
        [FOLD_MIN] = {-1, NAN, NAN, 2},      [FOLD_MAX] = {5, NAN, NAN, 2},
        [FOLD_ANY] = {1, 1, 1, 2},           [FOLD_ALL] = {1, 1, 1, 2},
        [FOLD_SUM_SKIP_NAN] = {9, 9, 6, 2},  [FOLD_PRODUCT_SKIP_NAN] = {-30, 14, 8, 2},
        [FOLD_MIN_SKIP_NAN] = {-1, 2, 2, 2}, [FOLD_MAX_SKIP_NAN] = {5, 7, 4, 2},
    };
    for (enum fold fold = FOLD_SUM; fold <= FOLD_MAX_SKIP_NAN; fold++) {
        double targets[TARGETS] = {2, 2, 2, 2};
        scatter(fold, OMK_F64, targets, OMK_F64, values);
        for (int i = 0; i < TARGETS; i++)
            assert_true(isnan(expected[fold][i]) ? isnan(targets[i]) : targets[i] == expected[fold][i]);
    }
}

static void a_value_is_true_even_if_the_target_would_narrow_it_to_zero(void **state)
{
    (void)state;
    int8_t targets[TARGETS] = {1, 1, 0, 1};
    scatter(FOLD_ALL, OMK_I8, targets, OMK_I32, (int32_t[]){256, 1, 1, 512, 0, 1, -256});
    assert_memory_equal(targets, ((int8_t[]){1, 0, 0, 1}), sizeof targets);
}

static void sums_are_as_wide_as_the_wider_side(void **state)
{
    (void)state;
    int64_t counts[TARGETS] = {0};
    scatter(FOLD_SUM, OMK_I64, counts, OMK_I8, (int8_t[]){127, -128, 1, 127, -128, -1, 127});
    assert_memory_equal(counts, ((int64_t[]){381, -256, 0, 0}), sizeof counts);

    float sums[TARGETS] = {0};
    scatter(FOLD_SUM, OMK_F32, sums, OMK_F64, (double[]){1e10, 1e300, 0, 1, -1e300, 0, -1e10});
    assert_true(sums[0] == 1 && sums[1] == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fold_meets_nan_first_and_last),
        cmocka_unit_test(a_value_is_true_even_if_the_target_would_narrow_it_to_zero),
        cmocka_unit_test(sums_are_as_wide_as_the_wider_side),
    };
    spec = "serial"; /* it takes the values in order */
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    spec = "openmp,threads=2";
    return failures + cmocka_run_group_tests(tests, NULL, NULL);
}

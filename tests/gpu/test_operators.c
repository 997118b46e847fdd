/* test_gpu_operators cuda|hip: what the vendor's compiler makes of multiplies. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "linalg/operator.h"

static bool is_cuda;

static long figure(const char *report, const char *name)
{
    const char *line = strstr(report, name);
    assert_non_null(line);
    return strtol(line + strlen(name), NULL, 10);
}

/* It frees the values. */
static void expect_no_spills(int64_t rows, int64_t columns, double *values, enum provider provider)
{
    omk_device *device = omk_open("serial");
    struct product product = {omk_operator_new(rows, columns, values, NULL), 2, 3,
                              omk_array_new(device, OMK_F64, OMK_SHAPE(100, 5, columns), "layout=tiled"),
                              omk_array_new(device, OMK_F64, OMK_SHAPE(100, 5, rows), "layout=tiled")};
    const struct target target = {.dialect = is_cuda ? DIALECT_CUDA : DIALECT_HIP};
    struct method *method = method_new(product.matrix->entries, provider, &target, OMK_F64);
    assert_non_null(method);
    omk_arg args[MULTIPLY_ARGUMENTS];
    omk_kernel *kernel = method_kernel(method, &product, args);
    char *report = omk_explain(omk_default_queue(device), kernel, MULTIPLY_ARGUMENTS, args,
                               is_cuda ? "target=cuda:sm_90" : "target=hip:gfx90a");
    assert_non_null(report);
    assert_int_equal(figure(report, "spills:"), 0);
    assert_int_equal(figure(report, "stack:"), 0);
    void *const handles[] = {report, method, product.matrix, product.in, product.out, device};
    for (size_t at = 0; at < COUNT_OF(handles); at++)
        omk_release(handles[at]);
    free(values);
}

/* Its 125 sums, or its 375 inputs, would not fit a thread's registers. */
static void a_divergence_on_a_large_element_spills_nothing(void **state)
{
    (void)state;
    double *values = calloc((size_t)125 * 375, sizeof *values);
    assert_non_null(values);
    for (int row = 0; row < 125; row++)
        for (int axis = 0, stride = 1; axis < 3; axis++, stride *= 5)
            for (int own = row / stride % 5, other = 0; other < 5; other++)
                values[row * 375 + axis * 125 + row + (other - own) * stride] = 1 / (1.5 + own * 5 + other);
    expect_no_spills(125, 375, values, PROVIDER_SPARSE);
}

static void a_loop_over_a_dense_table_spills_nothing(void **state)
{
    (void)state;
    double *values = calloc((size_t)35 * 105, sizeof *values);
    assert_non_null(values);
    for (int at = 0; at < 35 * 105; at++)
        values[at] = 1 / (1.5 + at);
    expect_no_spills(35, 105, values, PROVIDER_DENSE);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_divergence_on_a_large_element_spills_nothing),
                                       cmocka_unit_test(a_loop_over_a_dense_table_spills_nothing)};
    is_cuda = count == 2 && strcmp(words[1], "cuda") == 0;
    return cmocka_run_group_tests(tests, NULL, NULL);
}

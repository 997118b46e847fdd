/* Version 1 of the general programs' calling convention, from both sides. All numbers here are those of
 * docs/formats.md, and none comes from the library's headers. Bundles depend on them, so they must not
 * change. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "launch/general/pass.h"
#include "runtime/program.h"

enum { HEAD = 16, OPERAND = 83, MOST_OPERANDS = 9 };
enum { ITEMS, RANK, EXTENTS, OPERATION = 14, LIMIT };
enum {
    READS,
    WRITES,
    ELEMENT,
    VALUE,
    NUMBER,
    MAP,
    SHIFT,
    STRIDE,
    AT,
    POSITION,
    POINTS = 11,
    COMPONENTS = 47
};
enum { INT16 = 3, INT32 = 5, INT64 = 7, FLOAT32 = 9, FLOAT64 = 10 };

static omk_device *device;
static _Alignas(64) int64_t words[1024];
static void *buffers[2 * MOST_OPERANDS];

static int start_words(void **state)
{
    (void)state;
    memset(words, 0, sizeof words);
    memset(buffers, 0, sizeof buffers);
    words[ITEMS] = 1;
    words[LIMIT] = INT64_MAX;
    return 0;
}

static int64_t *operand(size_t number) { return words + HEAD + OPERAND * number; }

static int64_t *give_array(size_t number, void *elements, int element_type, int value_type, int writes)
{
    buffers[2 * number] = elements;
    return memcpy(operand(number), (int64_t[]){2, writes, element_type, value_type}, 4 * sizeof *words);
}

static void give_real(size_t number, double value)
{
    operand(number)[VALUE] = FLOAT64;
    memcpy(&operand(number)[NUMBER], &value, sizeof value);
}

static void run(void *program)
{
    device->backend->host->function_of(program)(buffers, words, 0, words[ITEMS]);
}

static void run_builtin(const char *name)
{
    enum general_builtin builtin = 0;
    while (strcmp(general_builtin_name(builtin), name) != 0)
        assert_true(++builtin < GENERAL_BUILTIN_COUNT);
    void *program = NULL;
    assert_int_equal(general_builtin_program(device, builtin, &program), OMK_OK);
    run(program);
}

/* Steps 1 to 3 take x[2], x[0] and x[3]. */
static void give_steps(double *x, double *y, int writes)
{
    static int32_t picks[] = {9, 2, 0, 3, 9};
    operand(0)[NUMBER] = 1;
    operand(1)[NUMBER] = 5;
    words[LIMIT] = 4;
    give_array(2, picks, INT32, INT64, 0)[COMPONENTS] = 1;
    give_array(3, x, FLOAT64, FLOAT64, 0)[COMPONENTS] = 1;
    give_array(4, y, FLOAT64, FLOAT64, writes)[COMPONENTS] = 1;
}

#define assert_elements(array, ...) \
    assert_memory_equal(array, ((__typeof__(array)){__VA_ARGS__}), sizeof(array))

static const char source[] = "struct line { double slope, offset; };\n"
                             "double f(const double u[2], int n, struct line l, OMK_WHOLE const float *t)\n"
                             "{ return l.slope * u[0] + u[1] + l.offset * n + t[n]; }";

static void todays_variant_takes_words_of_version_1(void **state)
{
    (void)state;
    omk_kernel *kernel = omk_kernel_from_source(source, "f", NULL);
    struct general_variant variant;
    assert_int_equal(general_variant_of(device, kernel, &variant), OMK_OK);
    memcpy(words, (int64_t[]){3, 2, 1, 3}, 4 * sizeof *words);

    /* Tiles of two points with two components, from the second point on. */
    int16_t u[] = {-1, 1, -1, 10, 2, 3, 20, 30};
    memcpy(give_array(0, u, INT16, FLOAT64, 0) + SHIFT, (int64_t[]){1, 4, 0, 1}, 4 * sizeof *words);
    operand(0)[POINTS + 3 + 1] = 1;
    operand(0)[COMPONENTS] = 2;
    memcpy(operand(1), (int64_t[]){1, 0, INT64, INT32}, 4 * sizeof *words);
    operand(1)[POINTS + 3] = 1;
    operand(2)[NUMBER] = 512 * sizeof *words;
    memcpy(words + 512, (double[]){100, 1000}, 2 * sizeof(double));
    float table[] = {-1, 0.5F, 0.25F, 0.125F}, result[4] = {0};
    give_array(3, table, FLOAT32, FLOAT32, 0)[AT] = 1;
    give_array(4, result, FLOAT32, FLOAT64, 1)[MAP] = 4;
    operand(4)[POINTS + 3 + 2] = 1;
    buffers[9] = (int32_t[]){3, 0, 1};

    run(variant.program);
    assert_elements(result, 1220.25F, 2330.125F, 0, 110.5F);
    omk_release(kernel);
}

/* The same kernel as a program of version 1, for dense arrays of doubles. */
static const char old_program[] =
    "#define OPERAND(n) (words + 16 + 83 * (n))\n"
    "#define AT(n) (OPERAND(n)[8] + item * OPERAND(n)[11])\n"
    "__attribute__((visibility(\"default\"), used))\n"
    "void omk_entry(void *const *buffers, const long *words, long begin, long end)\n"
    "{\n"
    "    const double *u = buffers[0], *l = (const double *)((const char *)words + OPERAND(2)[4]);\n"
    "    for (long item = begin; item < end && item < words[0] && words[1] == 1; item++)\n"
    "        if (OPERAND(0)[0] == 2 && OPERAND(0)[2] == 10 && OPERAND(1)[0] == 0 && OPERAND(4)[1] == 1)\n"
    "            ((double *)buffers[8])[AT(4)] = l[0] * u[AT(0)] + u[AT(0) + OPERAND(0)[47]] +\n"
    "                l[1] * OPERAND(1)[4] + ((float *)buffers[6])[OPERAND(3)[8] + OPERAND(1)[4]] + 0.25;\n"
    "}\n";

static omk_array *wrapped(void *data, omk_type type, int rank, const int64_t *shape)
{
    return omk_array_wrap(device, &(omk_buffer){data, OMK_HOST, .ownership = OMK_BORROW}, type, rank, shape,
                          NULL);
}

static void todays_library_launches_a_program_of_version_1(void **state)
{
    (void)state;
    omk_kernel *kernel = omk_kernel_from_source(source, "f", NULL);
    const struct program_key key = {device, kernel->identity, &(enum general_builtin){0},
                                    sizeof(enum general_builtin)};
    assert_int_equal(
        program_build(&key, &(struct compilation){.source = old_program}, "old", &(void *){NULL}), OMK_OK);
    double u[] = {1, 10, 2, 20}, line[] = {100, 1000}, result[2];
    float table[] = {0, 0, 0.5F};
    omk_array *arrays[] = {wrapped(u, OMK_F64, OMK_SHAPE(2, 2)), wrapped(table, OMK_F32, OMK_SHAPE(3)),
                           wrapped(result, OMK_F64, OMK_SHAPE(2))};
    assert_int_equal(omk_launch(omk_default_queue(device), kernel,
                                OMK_ARGS(arrays[0], 2, omk_bytes(line, sizeof line), arrays[1], arrays[2])),
                     OMK_OK);
    assert_elements(result, 2110.75, 2220.75);
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        omk_release(arrays[i]);
    omk_release(kernel);
}

static void compute_has_the_operations_of_version_1(void **state)
{
    (void)state;
    static const struct {
        double x, result;
    } cases[] = {{-2.5, -2.5}, {-2.5, -7}, {-2.5, 2.5}, {6.25, 2.5}, {-2.5, -3}};
    double result;
    give_array(0, &result, FLOAT64, FLOAT64, 1);
    give_real(2, 4);
    give_real(3, 3);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        words[OPERATION] = (int64_t)i;
        give_real(1, cases[i].x);
        run_builtin("compute");
        assert_true(result == cases[i].result);
    }

    static const int64_t wholes[2][2] = {{INT64_C(0x4000000000000001), 7}, {1, 7}};
    int64_t whole;
    give_array(0, &whole, INT64, INT64, 1);
    operand(2)[NUMBER] = 1;
    operand(3)[NUMBER] = 7;
    for (int i = 0; i < 4; i++) {
        words[OPERATION] = 5 + i / 2;
        give_real(1, i % 2 ? NAN : 2);
        run_builtin("compute");
        assert_int_equal(whole, wholes[i / 2][i % 2]);
    }
}

static void fold_has_the_operations_of_version_1(void **state)
{
    (void)state;
    static const double expected[] = {14, -150, -1, 5, 5, -1, 15, 150, 2, 5};
    double x[] = {5, 100, 2, -1}, total;
    give_steps(x, NULL, 0);
    give_array(5, &total, FLOAT64, FLOAT64, 1);
    for (int operation = 0; operation < 10; operation++) {
        words[OPERATION] = operation;
        x[3] = operation < 6 ? -1 : NAN;
        total = operation % 6 == 0 ? 8 : operation % 6 == 1 ? 15 : 3;
        run_builtin("fold");
        assert_true(total == expected[operation]);
    }
}

static void scan_takes_steps_of_version_1(void **state)
{
    (void)state;
    double x[] = {5, 100, 2, -1}, y[5] = {0};
    give_steps(x, y, 1);
    give_real(5, 10);
    run_builtin("scan");
    assert_elements(y, 0, 12, 17, 16, 0);
}

static void product_takes_steps_of_version_1(void **state)
{
    (void)state;
    double x[] = {5, 100, 2, -1}, y[] = {NAN, 1, 10, 100}, out = 7;
    give_steps(x, y, 0);
    give_real(5, 50);
    give_real(6, 3);
    give_real(7, 1000);
    give_array(8, &out, FLOAT64, FLOAT64, 1);
    run_builtin("product");
    assert_true(out == 3 * (50 + 2 + 50 - 100) + 7000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(todays_variant_takes_words_of_version_1, start_words),
        cmocka_unit_test(todays_library_launches_a_program_of_version_1),
        cmocka_unit_test_setup(compute_has_the_operations_of_version_1, start_words),
        cmocka_unit_test_setup(fold_has_the_operations_of_version_1, start_words),
        cmocka_unit_test_setup(scan_takes_steps_of_version_1, start_words),
        cmocka_unit_test_setup(product_takes_steps_of_version_1, start_words),
    };
    device = omk_open("serial,specialise=off");
    const int failures = device ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    omk_release(device);
    return failures;
}

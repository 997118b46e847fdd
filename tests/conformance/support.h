/* What the conformance tests share. The helpers fail the running test rather than return an error, and what
 * they return lasts until that test ends. Only the test's own thread may call them. */
#ifndef CONFORMANCE_SUPPORT_H
#define CONFORMANCE_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <omnikern.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define HERE __FILE__, __LINE__
#define PRINTF_LIKE(format, first) __attribute__((__format__(__printf__, format, first)))

/* ---- The running test (harness.c) ---- */

/* Defines a test and adds it to the program: TEST(name) { ... } */
#define TEST(name)                                                                       \
    static void name(void);                                                              \
    __attribute__((constructor)) static void add_##name(void) { add_test(#name, name); } \
    static void name(void)
void add_test(const char *name, void (*body)(void));
_Noreturn void fail_at(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);

/* The device under test, and its default queue. */
extern const char *device_spec;
extern omk_device *device;
extern omk_queue *queue;
/* Opens the device again with more options, and uses that one for the rest of the test. */
void use_device_with(const char *options);

/* False with specialise=off, where all work runs on the general programs. */
bool runs_specialised_code(void);

/* Running totals: variants compiled or loaded from the disk cache, and temporary copies made by launches. */
int variant_count(void);
int temporary_count(void);
/* Those of the transfers that mappings made, to the host and from it. */
int download_count(void);
int upload_count(void);
/* Those of the plans made for graphs, and of the allocations of arrays' memory. */
int plan_count(void);
int allocation_count(void);

/* Takes over a handle, which must not be NULL. */
#define keep(handle) keep_at(HERE, handle)
void *keep_at(const char *file, int line, void *handle);
void *zeroed(int64_t count, size_t size);
const char *formatted(const char *format, ...) PRINTF_LIKE(1, 2);
/* Writes a file, and the folders that lead to it, under a temporary folder. Gives its path. */
const char *write_file(const char *name, const char *text);
const char *temporary_folder(void);
/* Frees now what the end of the test would. */
void free_everything(void);

/* Each test starts from the same seed. */
void random_seed(uint64_t seed);
int64_t random_below(int64_t limit);
double random_between(double low, double high);

/* ---- Outcomes (harness.c) ---- */

#define assert_ok(status) assert_ok_at(HERE, status)
void assert_ok_at(const char *file, int line, omk_status status);

/* The call failed with `expected`, and its message has each of the strings that follow. */
#define assert_fails(status, expected, ...) \
    assert_fails_at(HERE, status, expected, (const char *[]){__VA_ARGS__, NULL})
#define assert_not_made(handle, expected, ...) assert_fails(status_of(handle), expected, __VA_ARGS__)
void assert_fails_at(const char *file, int line, omk_status status, omk_status expected,
                     const char *const *facts);
omk_status status_of(void *handle);

#define assert_contains(text, part) assert_contains_at(HERE, text, part)
void assert_contains_at(const char *file, int line, const char *text, const char *part);

/* ---- Kernels, arrays and their values (values.c) ---- */

#define TRY_LAUNCH(kernel, ...) omk_launch(queue, kernel, OMK_ARGS(__VA_ARGS__))
#define LAUNCH(kernel, ...) assert_ok(TRY_LAUNCH(kernel, __VA_ARGS__))

/* The function `f` of a source, after the usual includes. */
omk_kernel *kernel_of(const char *source);
omk_kernel *kernel_with(const char *options, const char *source);

enum { TYPE_COUNT = OMK_F64 + 1, LAYOUT_COUNT = 3 };
extern const char *const c_types[TYPE_COUNT];
extern const char *const layouts[LAYOUT_COUNT];
#define TILED "layout=tiled"
#define PLANAR "layout=planar"

/* NumPy's same_kind rule. */
bool converts(omk_type from, omk_type to);
/* Elements of host memory. A store converts as C does; integers wrap around. */
long double load_element(omk_type type, const void *data, int64_t index);
void store_element(omk_type type, void *data, int64_t index, long double value);

#define VALUES(...) ((const double[]){__VA_ARGS__})
double *random_values(int64_t count, double low, double high);
/* `values` are in C order; NULL leaves the array zeroed. */
omk_array *array_of(omk_type type, int rank, const int64_t *shape, const char *options, const double *values);
omk_array *zeros(int rank, const int64_t *shape, const char *options);
/* Holds 0, 1, 2, ... in C order. */
omk_array *counting(int rank, const int64_t *shape, const char *options);
#define VECTOR(type, ...) array_of(type, OMK_SHAPE(OMK_COUNT(__VA_ARGS__)), NULL, VALUES(__VA_ARGS__))
omk_array *slice(omk_array *array, int axis, int64_t start, int64_t stop, int64_t step);

void write_values(omk_array *array, const double *values);
double *values_of(omk_array *array);
void *bytes_of(omk_array *array);

/* The tolerance is a share of the largest expected value. NaN equals NaN. */
#define assert_close(array, expected, tolerance) assert_close_at(HERE, array, expected, tolerance)
#define assert_values(array, expected) assert_close(array, expected, 0)
void assert_close_at(const char *file, int line, omk_array *array, const double *expected, double tolerance);
#define assert_holds(array, ...) assert_holds_at(HERE, array, OMK_COUNT(__VA_ARGS__), VALUES(__VA_ARGS__))
void assert_holds_at(const char *file, int line, omk_array *array, int count, const double *expected);

/* Element `i`, in C order, equals the expression. */
#define assert_each(array, i, expression)                                 \
    do {                                                                  \
        omk_array *const each_array = (array);                            \
        const int64_t each_count = omk_array_count(each_array);           \
        double *const each_expected = zeroed(each_count, sizeof(double)); \
        for (int64_t i = 0; (i) < each_count; (i)++) {                    \
            const __typeof__(expression) each_value = (expression);       \
            each_expected[i] = (double)each_value;                        \
        }                                                                 \
        assert_values(each_array, each_expected);                         \
    } while (0)

#endif

/* Numbers and structs that are compiled into the code. */
#include "support.h"

#include <math.h>
#include <string.h>

enum { POINTS = 40 };

/* Declares a type here and gives its text for kernels. */
#define SHARED_TYPE(name, ...) \
    __VA_ARGS__                \
    static const char name[] = #__VA_ARGS__;

/* clang-format off */
SHARED_TYPE(context_type,
    enum law { LINEAR, SQUARE };
    struct context { int8_t shift; double time; enum law law; struct { int16_t n; float w[2]; } wall; };)
/* clang-format on */

static omk_kernel *context_kernel(void)
{
    return kernel_of(formatted("%s\n#define TEN 10\n"
                               "double f(const struct context *c, double x)\n"
                               "{ return (c->law == SQUARE ? x * x : x) + c->shift + c->time +\n"
                               "         c->wall.n * c->wall.w[1] - c->wall.w[0]; }",
                               context_type));
}

/* The struct is spoilt as soon as the launch returns, which must not matter. */
static void launch_with_context(omk_kernel *kernel, const struct context *context)
{
    omk_array *y = zeros(OMK_SHAPE(POINTS), NULL);
    struct context *copy = memcpy(zeroed(1, sizeof *copy), context, sizeof *copy);
    LAUNCH(kernel, omk_bytes(copy, sizeof *copy), counting(OMK_SHAPE(POINTS), NULL), y);
    memset(copy, 0x7f, sizeof *copy);
    const double rest = context->shift + context->time + context->wall.n * (double)context->wall.w[1];
    assert_each(y, i, (double)(context->law == SQUARE ? i * i : i) + rest - context->wall.w[0]);
}

TEST(a_struct_that_carries_the_time_stops_compiling)
{
    omk_kernel *kernel = context_kernel();
    struct context context = {-3, 0, SQUARE, {2, {0.5F, 8}}};
    const int before = variant_count();
    for (int step = 0; step < 50; step++) {
        context.time = 0.25 * step;
        launch_with_context(kernel, &context);
    }
    assert_in_range(variant_count() - before, 1, 5);

    /* A member that has been constant so far may still change, and old values may come back. */
    context.law = LINEAR;
    launch_with_context(kernel, &context);
    for (int step = 0; step < 20; step++) {
        context.wall.w[1] = (float)step;
        context.law = step % 2 ? LINEAR : SQUARE;
        context.time = 0.25 * (step % 3);
        launch_with_context(kernel, &context);
    }
    launch_with_context(kernel, &(struct context){-3, 0, SQUARE, {2, {0.5F, 8}}});
    assert_in_range(variant_count() - before, 1, 8);
}

TEST(padding_in_a_struct_is_ignored)
{
    omk_kernel *kernel = context_kernel();
    const int before = variant_count();
    for (int filler = 0; filler < 8; filler++) {
        struct context context;
        memset(&context, 31 * filler, sizeof context);
        context.shift = -3;
        context.time = 0;
        context.law = SQUARE;
        context.wall.n = 2;
        context.wall.w[0] = 0.5F;
        context.wall.w[1] = 8;
        launch_with_context(kernel, &context);
    }
    assert_in_range(variant_count() - before, 0, 1);
}

TEST(an_initializer_gives_the_struct_that_c_would)
{
    omk_kernel *kernel = context_kernel();
    struct context context;
    assert_ok(omk_kernel_parse_struct(
        kernel, device, 0, "{-TEN, 1.0 / 4, .wall = {3, {1, 2}}, .law = SQUARE}", &context, sizeof context));
    assert_true(context.shift == -10 && context.time == 0.25 && context.law == SQUARE);
    assert_true(context.wall.n == 3 && context.wall.w[0] == 1 && context.wall.w[1] == 2);

    assert_fails(omk_kernel_parse_struct(kernel, device, 0, "{1, .speed = 2}", &context, sizeof context),
                 OMK_INVALID, "speed");
    assert_int_equal(context.shift, -10);
}

TEST(a_struct_needs_bytes_of_its_own_size)
{
    omk_kernel *kernel = context_kernel();
    const struct context context = {0};
    omk_array *y = VECTOR(OMK_F64, 5);
    assert_fails(TRY_LAUNCH(kernel, omk_bytes(&context, 24), 1.0, y), OMK_INVALID, "(c)", "24",
                 formatted("%zu", sizeof context));
    assert_fails(TRY_LAUNCH(kernel, omk_bytes(NULL, sizeof context), 1.0, y), OMK_INVALID, "(c)");
    assert_fails(TRY_LAUNCH(kernel, 1.0, 1.0, y), OMK_INVALID, "(c)");
    assert_fails(TRY_LAUNCH(kernel, omk_bytes(&context, sizeof context), omk_bytes(&context, 8), y),
                 OMK_INVALID, "(x)");
    assert_holds(y, 5);
}

TEST(a_helper_takes_a_matrix_from_a_local_or_from_a_struct)
{
    omk_kernel *kernel =
        kernel_of("struct s { double m[2][2]; };\n"
                  "static double det(double a[2][2]) { return a[0][0] * a[1][1] - a[0][1] * a[1][0]; }\n"
                  "void f(struct s s, OMK_OUT double y[2])\n"
                  "{ double m[2][2] = {{1, 2}, {3, 4}}; y[0] = det(m); y[1] = det(s.m); }");
    const double matrix[] = {1, 2, 3, 4};
    omk_array *y = zeros(OMK_SHAPE(2), NULL);
    LAUNCH(kernel, omk_bytes(matrix, sizeof matrix), y);
    assert_holds(y, -2, -2);
}

TEST(two_structs_are_baked_apart_and_zeros_keep_their_signs)
{
    omk_kernel *kernel =
        kernel_of("typedef struct { double v; } s;\n"
                  "double f(s a, const s *b) { return copysign(1, a.v) + copysign(2, b->v); }");
    omk_array *y = VECTOR(OMK_F64, 0);
    const double signed_zeros[] = {0.0, -0.0};
    for (int i = 0; i < 6; i++) {
        const int a = i % 2, b = i % 3 == 1;
        LAUNCH(kernel, omk_bytes(&signed_zeros[a], 8), omk_bytes(&signed_zeros[b], 8), y);
        assert_holds(y, (a ? -1 : 1) + (b ? -2 : 2));
    }
}

TEST(each_constant_is_compiled_once_and_plain_numbers_never)
{
    omk_kernel *kernel = kernel_of("double f(int32_t n, double a, double x) { return n * x + a; }");
    omk_array *x = counting(OMK_SHAPE(POINTS), NULL), *y = zeros(OMK_SHAPE(POINTS), NULL);
    const int before = variant_count();
    for (int step = 0; step < 20; step++) {
        const int n = 2 + step % 2;
        LAUNCH(kernel, omk_constant(n), step + 0.5, x, y);
        assert_each(y, i, (double)(n * i + step) + 0.5);
    }
    assert_int_equal(variant_count() - before, runs_specialised_code() ? 2 : 1);
    assert_fails(TRY_LAUNCH(kernel, 1, 1.0, omk_constant(x), y), OMK_INVALID, "(x)");
}

TEST(constants_keep_every_bit)
{
    omk_kernel *kernel =
        kernel_of("void f(double a, double b, double c, double d, float e, OMK_OUT double y[5])\n"
                  "{ y[0] = a; y[1] = b; y[2] = c; y[3] = d; y[4] = e; }");
    omk_array *y = zeros(OMK_SHAPE(5), NULL);
    LAUNCH(kernel, omk_constant(0.1), omk_constant(-0.0), omk_constant(-INFINITY), omk_constant(NAN),
           omk_constant(0.1), y);
    assert_holds(y, 0.1, 0, -INFINITY, NAN, 0.1F);
    assert_true(signbit(values_of(y)[1]));
}

/* PTX for libCEED, launched as libCEED launches it, but with fewer threads than points. */
#include "simulator.h"

#include <string.h>

enum { Q = 75 };

struct fields {
    void *inputs[16], *outputs[16];
};

static const char description[] = "struct fields { const void *inputs[16]; void *outputs[16]; };\n"
                                  "double *ctx, int32_t Q, struct fields fields";

static void launch_ptx(const char *ptx, const char *entry, omk_array *context, struct fields fields)
{
    omk_kernel *kernel = keep(omk_kernel_from_module_bytes(ptx, strlen(ptx), entry, description, "block=16"));
    LAUNCH(kernel, omk_range(OMK_SHAPE(32)), context, Q, omk_bytes(&fields, sizeof fields));
}

CUDA_TEST(a_qfunction_becomes_ptx_for_libceed)
{
    const char *path = write_file(
        "scale.h", "#include <ceed.h>\n"
                   "struct context { CeedScalar factor, seen; };\n"
                   "CEED_QFUNCTION(scale)(void *ctx, const CeedInt Q, const CeedScalar *const *in,\n"
                   "                      CeedScalar *const *out)\n"
                   "{\n"
                   "    struct context *context = (struct context *)ctx;\n"
                   "    context->seen = 1;\n"
                   "    for (CeedInt i = 0; i < Q; i++) {\n"
                   "        out[0][i] = context->factor * in[0][i] * in[1][i + 2 * Q];\n"
                   "        out[0][i + Q] = in[1][i] - in[1][i + Q];\n"
                   "    }\n"
                   "    return context->factor < 0;\n"
                   "}\n");
    omk_kernel *kernel = keep(omk_kernel_from_qfunction(path, "scale", OMK_SHAPE(1, 3), OMK_SHAPE(2), NULL));
    const char *ptx = keep(omk_kernel_ceed_ptx(kernel, "target=cuda:sm_80,max-registers=64"));
    assert_contains(ptx, ".target sm_80");
    assert_contains(ptx, ".maxnreg 64");

    omk_array *weights = counting(OMK_SHAPE(Q), NULL), *u = counting(OMK_SHAPE(3, Q), NULL);
    omk_array *v = zeros(OMK_SHAPE(2, Q), NULL), *context = VECTOR(OMK_F64, -2, 0);
    launch_ptx(ptx, "scale", context,
               (struct fields){{omk_array_data(weights), omk_array_data(u)}, {omk_array_data(v)}});
    assert_each(v, i, i < Q ? -2 * i * (i + 2 * (int64_t)Q) : -Q);
    assert_holds(context, -2, 1);
}

CUDA_TEST(a_point_function_becomes_ptx_for_libceed)
{
    omk_kernel *kernel = kernel_of("struct line { double a, b; };\n"
                                   "omk_real_t f(OMK_OUT omk_real_t t[2][2], const omk_real_t m[2][2],\n"
                                   "             struct line line, double x)\n"
                                   "{\n"
                                   "    for (int i = 0; i < 4; i++) t[i / 2][i % 2] = m[i % 2][i / 2];\n"
                                   "    return line.a * x + line.b;\n"
                                   "}\n");
    const char *ptx = keep(omk_kernel_ceed_ptx(kernel, "entry=transpose,precision=single"));
    assert_null(strstr(ptx, ".maxnreg"));

    const double *counts = values_of(counting(OMK_SHAPE(4, Q), NULL));
    omk_array *m = array_of(OMK_F32, OMK_SHAPE(4, Q), NULL, counts),
              *x = array_of(OMK_F32, OMK_SHAPE(Q), NULL, counts);
    omk_array *t = array_of(OMK_F32, OMK_SHAPE(4, Q), NULL, NULL),
              *y = array_of(OMK_F32, OMK_SHAPE(Q), NULL, NULL);
    launch_ptx(
        ptx, "transpose", VECTOR(OMK_F64, 3, 0.5),
        (struct fields){{omk_array_data(m), omk_array_data(x)}, {omk_array_data(t), omk_array_data(y)}});
    assert_each(t, i, i / Q == 1 ? i + Q : i / Q == 2 ? i - Q : i);
    assert_each(y, i, 3 * (double)i + 0.5);
}

CUDA_TEST(what_libceed_cannot_launch_is_refused)
{
    omk_kernel *kernel = twice();
    const char *const options[] = {"target=hip:gfx90a", "max-registers=8", "entry=a b", "precision=half"};
    for (int i = 0; i < COUNT_OF(options); i++)
        assert_not_made(omk_kernel_ceed_ptx(kernel, options[i]), OMK_INVALID, "option");

    const char *many = "double a";
    for (int i = 0; i < 16; i++)
        many = formatted("%s, double x%d", many, i);
    assert_not_made(omk_kernel_ceed_ptx(kernel_of(formatted("void f(%s) {}", many)), NULL), OMK_INVALID,
                    "16 inputs", "parameter 17 (x15)");
    assert_not_made(
        omk_kernel_ceed_ptx(kernel_of("struct s { int i; }; void f(struct s a, struct s b) {}"), NULL),
        OMK_INVALID, "1 context", "(b)");
    assert_not_made(omk_kernel_ceed_ptx(keep(omk_kernel_from_expression("x", "x", NULL)), NULL), OMK_INVALID,
                    "an expression");
    assert_not_made(omk_kernel_ceed_ptx(kernel_of("double f(double x) { return x + absent; }"), NULL),
                    OMK_COMPILE, "absent");

    assert_ok(omk_resource_remove("cuda-compile"));
    char *ptx = omk_kernel_ceed_ptx(kernel, NULL);
    assert_ok(omk_resource_reset());
    assert_not_made(ptx, OMK_UNAVAILABLE, "cuda-compile was removed");
}

/* Special sources. These give other values than the portable one does, to show which ran. */
#include "support.h"

#include <string.h>

#define HEAD "struct line { double a, b; };\n"
#define PARAMETERS "(struct line line, const double x[2], OMK_OUT double *y)"

static const char portable[] = HEAD "void f" PARAMETERS " { *y = line.a * x[0] + line.b * x[1]; }\n"
                                    "#ifdef OMK_SPECIAL_HIP\n"
                                    "void on_hip" PARAMETERS " { double z; f(line, x, &z); *y = z + 300; }\n"
                                    "#endif\n";

static const char *special_file(const char *name, const char *function, const char *body)
{
    return write_file(name, formatted(HEAD "void %s" PARAMETERS "\n{\n%s\n}\n", function, body));
}

static omk_kernel *with_specials(void)
{
    const char *sum = "*y = line.a * x[0] + line.b * x[1] + STEP";
    return kernel_with(
        formatted(
            "define=STEP=100,special='cpu:%s',special='cuda:%s:g',special=hip:on_hip,special='opencl:%s'",
            special_file("a folder: with signs/cpu.c", "f", formatted("%s;", sum)),
            special_file("cuda.c", "g", formatted("%s * 2;", sum)),
            special_file("opencl.c", "f", "*y = dot((double2)(line.a, line.b), vload2(0, x)) + 400;")),
        portable);
}

static int mark_of_device(void)
{
    static const struct {
        const char *backend;
        int mark;
    } marks[] = {{"serial", 100}, {"openmp", 100}, {"cuda", 200}, {"hip", 300}, {"opencl", 400}};
    for (int i = 0; i < COUNT_OF(marks); i++)
        if (strcmp(omk_backend_name(omk_device_backend(device)), marks[i].backend) == 0)
            return marks[i].mark;
    return 0;
}

TEST(a_special_source_runs_alone_and_merged)
{
    const double line[] = {2, 3};
    omk_kernel *kernel = with_specials();
    omk_array *x = counting(OMK_SHAPE(70, 2), NULL), *y = zeros(OMK_SHAPE(70), NULL);
    const int variants = variant_count();
    for (int i = 0; i < 2; i++)
        LAUNCH(kernel, omk_bytes(line, sizeof line), x, y);
    assert_each(y, i, 10 * i + 3 + mark_of_device());
    assert_int_equal(variant_count(), variants + 1);

    assert_ok(omk_graph_begin(queue));
    LAUNCH(kernel, omk_bytes(line, sizeof line), x, y);
    LAUNCH(kernel_of("void f(double *y) { *y = -*y; }"), y);
    omk_graph *graph = keep(omk_graph_end(queue, NULL));
    assert_ok(omk_graph_run(queue, graph));
    assert_each(y, i, -(10 * i + 3 + mark_of_device()));
    assert_contains(keep(omk_graph_describe(graph, NULL)), "merged");
}

static omk_kernel *with_special(const char *source)
{
    return omk_kernel_from_source(portable, "f", formatted("special=cuda:%s", write_file("other.c", source)));
}

TEST(a_special_source_needs_the_same_parameters)
{
    static const char *const others[][2] = {
        {HEAD "void f(struct line l, const double x[2]) {}", "takes 2 arguments, and the portable f takes 3"},
        {HEAD "void f(struct line l, const double x[3], OMK_OUT double *y) {}", "const double x[3], and the"},
        {HEAD "void f(struct line l, const float x[2], OMK_OUT double *y) {}", "parameter 2"},
        {HEAD "void f(struct line l, const double x[2], double *y) {}", "parameter 3"},
        {HEAD "void f(struct line l, OMK_WHOLE const double x[2], OMK_OUT double *y) {}", "parameter 2"},
        {HEAD "void f(struct line l, const omk_real_t x[2], OMK_OUT double *y) {}",
         "where omk_real_t is float"},
        {"struct line { double b, a; };\nvoid f" PARAMETERS "{}", "whose members differ"},
    };
    for (int i = 0; i < COUNT_OF(others); i++)
        assert_not_made(with_special(others[i][0]), OMK_COMPILE, "special source for cuda", "other.c:2",
                        others[i][1]);
    assert_not_made(with_special("void g(void) {}"), OMK_INVALID, "special source for cuda");

    const char *const wrong[] = {"cuda", "cuda:", "metal:f", "check:f", "hip:on_hip,special=HIP:f"};
    for (int i = 0; i < COUNT_OF(wrong); i++)
        assert_not_made(omk_kernel_from_source(portable, "f", formatted("special=%s", wrong[i])), OMK_INVALID,
                        "option special");
    assert_not_made(omk_kernel_from_source(portable, "f", "special=cuda:absent.c"), OMK_IO, "absent.c");
    assert_not_made(omk_kernel_from_expression("x", "x", "special=cuda:f"), OMK_INVALID, "special");
}

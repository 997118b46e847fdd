/* Modules that NVRTC made without omnikern, as kernels. */
#include "simulator.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define AXPY "int n, double a, const double *x, double *y"
#define STAMP "struct line { double slope; short start; };\n struct line line, char rows, float out[][5][7]"

static const char source[] =
    "extern \"C\" __global__ void axpy(" AXPY ")\n"
    "{\n"
    "    const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < n) y[i] += a * x[i];\n"
    "}\n"
    "struct line { double slope; short start; };\n"
    "extern \"C\" __global__ void stamp(line line, char planes, float *out)\n"
    "{\n"
    "    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
    "    const int z = blockIdx.z * blockDim.z + threadIdx.z;\n"
    "    if (x < 7 && y < 5 && z < planes)\n"
    "        out[(z * 5 + y) * 7 + x] = line.start + line.slope * ((z * 5 + y) * 7 + x) + blockDim.x;\n"
    "}\n";

struct module {
    char *bytes;
    size_t size;
};

static void (*nvrtc(const char *name))(void)
{
    void *address = dlsym(dlopen("libnvrtc.so.13", RTLD_NOW | RTLD_NOLOAD), name);
    void (*function)(void);
    assert_non_null(address);
    memcpy(&function, &address, sizeof function);
    return function;
}
#define NVRTC(name, parameters, ...) assert_int_equal(((int(*) parameters)nvrtc(name))(__VA_ARGS__), 0)

static struct module compile(const char *architecture)
{
    const char *kind = strstr(architecture, "sm_") ? "CUBIN" : "PTX";
    const char *flag = formatted("--gpu-architecture=%s", architecture);
    struct module module = {0};
    void *program = NULL;
    NVRTC("nvrtcCreateProgram", (void **, const char *, const char *, int, void *, void *), &program, source,
          "other.cu", 0, NULL, NULL);
    NVRTC("nvrtcCompileProgram", (void *, int, const char **), program, 1, &flag);
    NVRTC(formatted("nvrtcGet%sSize", kind), (void *, size_t *), program, &module.size);
    module.bytes = zeroed((int64_t)module.size, 1);
    NVRTC(formatted("nvrtcGet%s", kind), (void *, char *), program, module.bytes);
    NVRTC("nvrtcDestroyProgram", (void **), &program);
    return module;
}

static omk_kernel *from(struct module module, const char *entry, const char *parameters, const char *options)
{
    return omk_kernel_from_module_bytes(module.bytes, module.size, entry, parameters, options);
}

static const char *const architectures[] = {"compute_80", "sm_90"};

TEST(a_module_runs_only_on_cuda)
{
    const char *path = write_file("k.ptx", ".version 7.0\n.visible .entry k()\n{\nret;\n}\n");
    omk_kernel *kernel = keep(omk_kernel_from_module(path, "k", "", NULL));
    omk_device *other = keep(is_cuda() ? omk_open("serial") : open_device("0"));
    assert_fails(omk_launch(omk_default_queue(other), kernel, OMK_ARGS(omk_range(OMK_SHAPE(1)))), OMK_INVALID,
                 "k.ptx:k is code for CUDA", is_cuda() ? "got serial" : "got hip");
}

CUDA_TEST(a_module_runs_on_views_with_no_compiler)
{
    const struct module modules[] = {compile(architectures[0]), compile(architectures[1])};
    assert_ok(omk_resource_remove("cuda-compile"));
    use_device_with("max-registers=64");
    for (int m = 0; m < COUNT_OF(modules); m++) {
        omk_kernel *axpy = keep(from(modules[m], "axpy", AXPY, "block=96"));
        omk_array *x = counting(OMK_SHAPE(1000), NULL), *y = counting(OMK_SHAPE(1000), NULL);
        omk_array *from_x = slice(x, 0, 3, 903, 1), *to_y = slice(y, 0, 50, 950, 1);
        const int loads = simulator()->calls("cuModuleLoadData");
        for (int a = 1; a <= 3; a++)
            LAUNCH(axpy, omk_range(OMK_SHAPE(900)), 900, a, from_x, to_y);
        LAUNCH(axpy, omk_range(OMK_SHAPE(0)), 900, omk_constant(9.0), from_x, to_y);
        assert_each(y, i, i < 50 || i >= 950 ? i : i + 6 * (i - 47));
        assert_int_equal(simulator()->calls("cuModuleLoadData"), loads + 1);
    }
    assert_ok(omk_resource_reset());
}

CUDA_TEST(a_module_takes_structs_and_three_axes)
{
    for (int m = 0; m < COUNT_OF(architectures); m++) {
        omk_kernel *stamp = keep(from(compile(architectures[m]), "stamp", STAMP, "block=2x2x4,shared=1K"));
        omk_array *out = array_of(OMK_F32, OMK_SHAPE(3, 5, 7), NULL, NULL);
        for (short start = 0; start < 7; start++) {
            const struct {
                double slope;
                short start;
            } line = {0.5, start};
            const omk_arg args[] = {omk_range(OMK_SHAPE(3, 5, 7)), omk_bytes(&line, sizeof line), OMK_ARG(3),
                                    OMK_ARG(out)};
            assert_ok(omk_launch(queue, stamp, 4, args));
            assert_each(out, i, start + 0.5 * (double)i + 4);
            assert_contains(keep(omk_explain(queue, stamp, 4, args, NULL)), "2 x 3 x 2 blocks of 4 x 2 x 2");
        }
    }
}

CUDA_TEST(a_module_joins_a_native_graph)
{
    omk_kernel *axpy = keep(from(compile("compute_80"), "axpy", AXPY, NULL));
    omk_array *x = counting(OMK_SHAPE(700), NULL), *y = zeros(OMK_SHAPE(700), NULL);
    omk_array *sum = zeros(OMK_SHAPE(700), NULL);
    double a = 0;
    assert_ok(omk_graph_begin(queue));
    LAUNCH(twice(), x, y);
    LAUNCH(axpy, omk_range(OMK_SHAPE(700)), 700, omk_variable(&a), x, y);
    LAUNCH(axpy, omk_range(OMK_SHAPE(700)), 700, 1, y, sum);
    omk_graph *graph = keep(omk_graph_end(queue, NULL));
    const int launches = simulator()->calls("cuLaunchKernel");
    for (int run = 1; run <= 2; run++) {
        a = 10 * run;
        assert_ok(omk_graph_run(queue, graph));
    }
    assert_int_equal(simulator()->calls("cuLaunchKernel"), launches);
    assert_each(sum, i, (12 + 22) * i);
}

CUDA_TEST(a_module_is_read_as_an_editor_saves_it)
{
    const struct module module = compile("compute_80");
    char *saved = zeroed(2 * (int64_t)module.size + 4, 1), *end = saved + sprintf(saved, "\xef\xbb\xbf");
    for (const char *at = module.bytes; *at; at++)
        end += sprintf(end, "%s%c", *at == '\n' ? "\r" : "", *at);
    omk_kernel *axpy = keep(omk_kernel_from_module(write_file("my kernels.ptx", saved), "axpy", AXPY, NULL));
    omk_array *x = VECTOR(OMK_F64, 1, 2, 3);
    LAUNCH(axpy, omk_range(OMK_SHAPE(3)), 3, 2, x, x);
    assert_holds(x, 3, 6, 9);
}

CUDA_TEST(a_description_must_agree_with_its_module)
{
    for (int m = 0; m < COUNT_OF(architectures); m++) {
        const struct module module = compile(architectures[m]);
        assert_not_made(from(module, "saxpy", AXPY, NULL), OMK_INVALID, "no entry 'saxpy'", "stamp", " axpy");
        assert_not_made(from(module, "axpy", "int n, double a, double *y", NULL), OMK_INVALID,
                        "has 4 parameters, and the description has 3");
        assert_not_made(from(module, "axpy", "long n, double a, const double *x, double *y", NULL),
                        OMK_INVALID, "parameter 1 (n) has 8 bytes, and the module's has 4");
        assert_not_made(from(module, "axpy", "int n, real a, const double *x, double *y", NULL), OMK_COMPILE,
                        "real");
        for (size_t size = 0; size < module.size; size += module.size / 7)
            assert_not_made(from((struct module){module.bytes, size}, "none", AXPY, NULL), OMK_INVALID,
                            "<module>");
        assert_not_made(from((struct module){module.bytes, module.size - 40}, "axpy", AXPY, NULL),
                        OMK_INVALID, "cut short");
    }
    const struct module module = compile("compute_80");
    assert_not_made(from(module, "axpy", "float n, double a, const double *x, double *y", NULL), OMK_INVALID,
                    "parameter 1 (n) is a real number, and the module's is .u32");
    const char *const blocks[] = {"0", "-8", "2048", "64x32", "128x1x1", "8x", "1x1x1x1", "many"};
    for (int i = 0; i < COUNT_OF(blocks); i++)
        assert_not_made(from(module, "axpy", AXPY, formatted("block=%s", blocks[i])), OMK_INVALID,
                        "option block");
    assert_not_made(from(module, "axpy", AXPY, "shared=49K"), OMK_INVALID, "option shared");
    assert_not_made(from(module, NULL, AXPY, NULL), OMK_INVALID, "NULL");
    assert_not_made(omk_kernel_from_module(write_file("other.cu", source), "axpy", AXPY, NULL), OMK_INVALID,
                    "other.cu is neither PTX");
    assert_not_made(omk_kernel_from_module("/proc/self/exe", "axpy", AXPY, NULL), OMK_INVALID,
                    "no 64-bit cubin");
    assert_not_made(omk_kernel_from_module("absent.ptx", "axpy", AXPY, NULL), OMK_IO, "absent.ptx");
}

CUDA_TEST(arguments_must_agree_with_a_description)
{
    omk_kernel *axpy = keep(from(compile("compute_80"), "axpy", AXPY, NULL));
    omk_array *x = VECTOR(OMK_F64, 1, 2, 3, 4), *y = VECTOR(OMK_F64, 0, 0, 0, 0);
    const omk_arg range = omk_range(OMK_SHAPE(4));
    assert_fails(TRY_LAUNCH(axpy, 4, 2, x, y), OMK_INVALID, "axpy: needs omk_range");
    assert_fails(TRY_LAUNCH(axpy, range, 4, x, y), OMK_INVALID, "needs 4 arguments (n, a, x, y), got 3");
    assert_fails(TRY_LAUNCH(axpy, range, 4.5, 2, x, y), OMK_INVALID, "(n)", "needs an integer");
    assert_fails(TRY_LAUNCH(axpy, range, 4, x, x, y), OMK_INVALID, "(a)", "needs a number");
    assert_fails(TRY_LAUNCH(axpy, range, omk_index(0), 2, x, y), OMK_INVALID, "(n)", "needs a number");
    assert_fails(TRY_LAUNCH(axpy, range, 4, 2, VECTOR(OMK_F32, 1, 2, 3, 4), y), OMK_INVALID, "(x)",
                 "float32");
    assert_fails(TRY_LAUNCH(axpy, range, 2, 2, slice(x, 0, 0, 4, 2), y), OMK_INVALID, "(x)", "dense");
    assert_fails(TRY_LAUNCH(axpy, range, 4, 2, x, (omk_array *)keep(omk_read_only(y))), OMK_INVALID, "(y)",
                 "read-only");
    assert_fails(TRY_LAUNCH(axpy, omk_range(OMK_SHAPE(65536, 1)), 4, 2, x, y), OMK_INVALID,
                 "65536 blocks along y");
    assert_holds(y, 0, 0, 0, 0);

    omk_kernel *newer = keep(from(compile("sm_100"), "axpy", AXPY, NULL));
    assert_fails(TRY_LAUNCH(newer, range, 4, 2, x, y), OMK_DRIVER, "<module>:axpy", "cuda:sm_90");
}

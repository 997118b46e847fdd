/* The face of hipRTC, and the reading of what it emits. */
#pragma GCC visibility push(default)
#include <hip/hiprtc.h>
#pragma GCC visibility pop
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"

extern const char shim_hip[];

#define TRIPLE "amdgcn-amd-amdhsa--"
#define API(work) (hiprtcResult) CALL(work, HIPRTC_ERROR_INTERNAL_ERROR)

hiprtcResult hiprtcVersion(int *major, int *minor) { return API(REAL(hiprtcVersion, major, minor)); }

const char *hiprtcGetErrorString(hiprtcResult result)
{
    return ((__typeof__(&hiprtcGetErrorString))real_function(__func__))(result);
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram *prog, const char *src, const char *name, int numHeaders,
                                 const char **headers, const char **includeNames)
{
    (void)headers;
    (void)includeNames;
    return API(program_create((uintptr_t *)prog, src, name, numHeaders));
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *prog)
{
    return (hiprtcResult)RELEASE(program_destroy((uintptr_t *)prog), HIPRTC_ERROR_INTERNAL_ERROR);
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram prog, int numOptions, const char **options)
{
    return API(program_compile((uintptr_t)prog, numOptions, options));
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram prog, char *log)
{
    return API(program_output((uintptr_t)prog, LOG, log));
}
hiprtcResult hiprtcGetCode(hiprtcProgram prog, char *code)
{
    return API(program_output((uintptr_t)prog, BINARY, code));
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram prog, size_t *logSizeRet)
{
    return API(program_output_size((uintptr_t)prog, LOG, logSizeRet));
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram prog, size_t *codeSizeRet)
{
    return API(program_output_size((uintptr_t)prog, BINARY, codeSizeRet));
}

static int compile(struct program *program, int option_count, const char *const *options)
{
    hiprtcProgram real;
    int result = REAL(hiprtcCreateProgram, &real, program->source.data, program->name.data, 0, NULL, NULL);
    if (result != HIPRTC_SUCCESS)
        return result;
    result = REAL(hiprtcCompileProgram, real, option_count, (const char **)options);
    FETCH(hiprtcGetProgramLog, real, &program->outputs[LOG]);
    if (result == HIPRTC_SUCCESS)
        FETCH(hiprtcGetCode, real, &program->outputs[BINARY]);
    REAL(hiprtcDestroyProgram, &real);
    return result;
}

/* A code object describes itself in a note, as MessagePack. These are the forms that the compiler writes. */
struct value {
    enum { NUMBER, STRING, LIST, MAP } form;
    uint64_t number; /* or how many bytes, elements or pairs follow */
    const char *string;
};

static struct value read_value(const unsigned char **at)
{
    static const struct {
        unsigned char first, last, bytes;
        int form;
    } forms[] = {{0x00, 0x7f, 0, NUMBER}, {0x80, 0x8f, 0, MAP},    {0x90, 0x9f, 0, LIST},
                 {0xa0, 0xbf, 0, STRING}, {0xc2, 0xc3, 0, NUMBER}, {0xcc, 0xcc, 1, NUMBER},
                 {0xcd, 0xcd, 2, NUMBER}, {0xce, 0xce, 4, NUMBER}, {0xd9, 0xd9, 1, STRING},
                 {0xda, 0xda, 2, STRING}, {0xdc, 0xdc, 2, LIST},   {0xde, 0xde, 2, MAP}};
    const unsigned char tag = *(*at)++;
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (tag >= forms[i].first && tag <= forms[i].last) {
            struct value value = {forms[i].form, tag - forms[i].first, NULL};
            for (int byte = 0; byte < forms[i].bytes; byte++)
                value.number = value.number << 8 | *(*at)++;
            value.string = (const char *)*at;
            *at += value.form == STRING ? value.number : 0;
            return value;
        }
    give_up("cannot read MessagePack's form %#x", tag);
}

static bool is(struct value value, const char *string)
{
    return value.form == STRING && value.number == strlen(string) &&
           memcmp(value.string, string, value.number) == 0;
}

/* Reads the value of a key, at a depth that counts the maps around it. Keys come in alphabetical order, so an
 * argument's kind follows its size. */
static void read_metadata(struct image *image, const unsigned char **at, struct value key, int depth)
{
    const struct value value = read_value(at);
    if (value.form == MAP && is(key, "amdhsa.kernels"))
        image_add_kernel(image);
    for (uint64_t i = 0; value.form >= LIST && i < value.number; i++)
        read_metadata(image, at, value.form == MAP ? read_value(at) : key, depth + (value.form == MAP));

    if (is(key, "amdhsa.target"))
        snprintf(image->target, sizeof image->target, "%.*s", (int)value.number - (int)strlen(TRIPLE),
                 value.string + strlen(TRIPLE));
    if (depth < 2)
        return;
    struct kernel *kernel = &image->kernels[image->kernel_count - 1];
    if (is(key, ".size"))
        kernel_add_parameter(kernel, (int)value.number);
    else if (is(key, ".value_kind") && strncmp(value.string, "hidden_", strlen("hidden_")) == 0)
        kernel->parameter_count--;
    else if (is(key, ".name") && depth == 2)
        snprintf(kernel->name, sizeof kernel->name, "%.*s", (int)value.number, value.string);
    else if (is(key, ".vgpr_count"))
        kernel->registers = (int)value.number;
    else if (is(key, ".max_flat_workgroup_size"))
        kernel->max_threads = (int)value.number;
}

/* Code runs on its own processor alone, and only if each feature that it names is in the same state there. */
static bool is_compatible(const char *target, const char *device)
{
    const size_t length = strcspn(target, ":");
    if (length != strcspn(device, ":") || strncmp(target, device, length) != 0)
        return false;
    for (const char *feature = target; (feature = strchr(feature, ':')); feature++)
        if (!memmem(device, strlen(device), feature, 1 + strcspn(feature + 1, ":")))
            return false;
    return true;
}

static enum outcome read_image(struct image *image)
{
    size_t size;
    const unsigned char *note = image_section(image, ".note", &size);
    if (!note)
        give_up("the code object has no metadata");
    note += sizeof(Elf64_Nhdr) + round_up(sizeof "AMDGPU", 4);
    read_metadata(image, &note, (struct value){NUMBER, 0, NULL}, 0);
    return is_compatible(image->target, settings.architecture) ? SUCCESS : NO_BINARY;
}

const struct face face = {
    .architecture = "gfx90a:sramecc+:xnack-",
    .visible = "HIP_VISIBLE_DEVICES",
    .compiler = REAL_COMPILER,
    .shim = shim_hip,
    .version = 60032830,
    .has_fragile_graphs = true,
    .compile = compile,
    .read_image = read_image,
};

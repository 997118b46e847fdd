/* omnikern compile */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "call.h"
#include "messages.h"

struct order {
    const struct request *request;
    char *kernel_options;
    size_t count;
    omk_kernel **kernels;
    struct words targets;
};

static int add_kernel(struct order *order, omk_kernel *kernel)
{
    order->kernels[order->count++] = kernel;
    return library_check(kernel != NULL, NULL) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int add_function(struct order *order, const char *word, const struct fields *fields)
{
    const char *function = function_in(word);
    if (!function)
        return wrong_usage(order->request->command, "expected FILE:FUNCTION, got '%s'", word);
    char *file = allocated(strndup(word, (size_t)(function - 1 - word)));
    const int status = add_kernel(order, kernel_of_file(file, function, fields, order->kernel_options));
    free(file);
    return status;
}

/* Cuts the word off at its last colon, and reads the sizes after that. */
static bool cut_sizes(char *word, struct sizes *sizes)
{
    char *colon = strrchr(word, ':');
    if (colon)
        *colon = '\0';
    return colon && parse_list(colon[1] ? colon + 1 : NULL, MAX_FIELDS, &sizes->count, sizes->items);
}

static int add_qfunction(struct order *order, const char *word)
{
    struct fields fields = {0};
    char *rest = new_string("%s", word);
    const int status = cut_sizes(rest, &fields.outputs) && cut_sizes(rest, &fields.inputs)
                           ? add_function(order, rest, &fields)
                           : wrong_usage(order->request->command,
                                         "--qfunction needs such as mass.h:apply:1,3:1, got '%s'", word);
    free(rest);
    return status;
}

static int add_expression(struct order *order, const char *word)
{
    const char *colon = strchr(word, ':'), *math = request_option(order->request, OPTION_MATH);
    if (!colon)
        return wrong_usage(order->request->command, "--expression needs such as 'x, y: sin(x)*y', got '%s'",
                           word);
    char *names = allocated(strndup(word, (size_t)(colon - word)));
    char *options = new_string("math=%s", math ? math : "default");
    const int status =
        add_kernel(order, omk_kernel_from_expression(names, colon + 1 + strspn(colon + 1, " "), options));
    free(options);
    free(names);
    return status;
}

/* So several may follow one --target. A file of such a name is given as ./cuda. */
static bool is_target(const char *word)
{
    static const char *const kinds[] = {"cpu", "cuda", "hip", "opencl"};
    const size_t length = strcspn(word, ":");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (length == strlen(kinds[i]) && strncmp(word, kinds[i], length) == 0)
            return true;
    return false;
}

static int add_kernels(struct order *order)
{
    const struct request *request = order->request;
    const struct words *operands = &request->operands, *qfunctions = &request->options[OPTION_QFUNCTION],
                       *expressions = &request->options[OPTION_EXPRESSION];
    order->kernels =
        allocated(calloc((size_t)operands->count + (size_t)qfunctions->count + (size_t)expressions->count + 1,
                         sizeof(omk_kernel *)));
    struct fields fields;
    int status = request_fields(request, &fields);
    for (int i = 0; i < operands->count && status == EXIT_SUCCESS; i++)
        if (is_target(operands->items[i]))
            words_add(&order->targets, operands->items[i]);
        else
            status = add_function(order, operands->items[i], &fields);
    for (int i = 0; i < qfunctions->count && status == EXIT_SUCCESS; i++)
        status = add_qfunction(order, qfunctions->items[i]);
    for (int i = 0; i < expressions->count && status == EXIT_SUCCESS; i++)
        status = add_expression(order, expressions->items[i]);
    if (status == EXIT_SUCCESS && order->count == 0 && request->options[OPTION_RECORDING].count == 0)
        return wrong_usage(request->command,
                           "expected FILE:FUNCTION, --qfunction, --expression or --recording");
    return status;
}

static int write_bundle(const struct order *order)
{
    const struct request *request = order->request;
    const struct option_list lists[] = {{"target", &request->options[OPTION_TARGETS]},
                                        {"target", &order->targets},
                                        {"recording", &request->options[OPTION_RECORDING]},
                                        {"depfile", &request->options[OPTION_DEPFILE]}};
    char *options = new_options(COUNT_OF(lists), lists);
    const omk_status status =
        omk_bundle_compile(request_option(request, OPTION_BUNDLE), order->count, order->kernels, options);
    free(options);
    return library_check(status == OMK_OK, NULL) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int write_ceed_ptx(const struct order *order)
{
    const struct request *request = order->request;
    if (order->count != 1 || request->options[OPTION_TARGETS].count + order->targets.count > 1 ||
        request_option(request, OPTION_RECORDING) || request_option(request, OPTION_DEPFILE))
        return wrong_usage(
            request->command,
            "--abi=ceed takes one function, at most one target, and no --recording or --depfile");
    const struct option_list lists[] = {{"target", &request->options[OPTION_TARGETS]},
                                        {"target", &order->targets},
                                        {"entry", &request->options[OPTION_ENTRY]},
                                        {"max-registers", &request->options[OPTION_MAX_REGISTERS]},
                                        {"precision", &request->options[OPTION_PRECISION]}};
    char *options = new_options(COUNT_OF(lists), lists);
    const omk_status status =
        omk_kernel_save_ceed_ptx(order->kernels[0], request_option(request, OPTION_BUNDLE), options);
    free(options);
    return library_check(status == OMK_OK, NULL) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int compile(const struct request *request)
{
    const char *abi = request_option(request, OPTION_ABI);
    const bool is_for_ceed = abi && strcasecmp(abi, "ceed") == 0;
    if (request->options[OPTION_BUNDLE].count != 1)
        return wrong_usage(request->command, "expected one -o %s", is_for_ceed ? "FILE.ptx" : "BUNDLE");
    if (!is_for_ceed &&
        (request_option(request, OPTION_ENTRY) || request_option(request, OPTION_MAX_REGISTERS) ||
         request_option(request, OPTION_PRECISION)))
        return wrong_usage(request->command, "--entry, --max-registers and --precision need --abi=ceed");
    if (!is_for_ceed && request->options[OPTION_TARGETS].count == 0)
        return wrong_usage(request->command, "expected --target TARGET, such as cpu:native or cuda:sm_90");
    /* It may name the bundle that is about to be made, whose old files are not to stand in for any. */
    unsetenv("OMNIKERN_BUNDLE");
    struct order order = {.request = request, .kernel_options = new_kernel_options(request)};
    int status = add_kernels(&order);
    if (status == EXIT_SUCCESS)
        status = is_for_ceed ? write_ceed_ptx(&order) : write_bundle(&order);
    for (size_t i = 0; i < order.count; i++)
        omk_release(order.kernels[i]);
    free(order.kernels);
    free(order.targets.items);
    free(order.kernel_options);
    return status;
}

const struct command compile_command = {
    .name = "compile",
    .summary = "compile kernels into a bundle, for machines with no compiler",
    .syntax = "FILE:FUNCTION... --target TARGET... [OPTION]... -o BUNDLE",
    .help = "Makes a bundle with which any launch of these kernels runs with no compiler and no source.\n"
            "No device is needed. A program opens it with omk_bundle_open or OMNIKERN_BUNDLE, and must\n"
            "name each kernel by the same path, function, defines and math.\n\n"
            "Targets are cpu:native, cpu:x86-64 and cpu:x86-64-v2 to v4; cuda:sm_90 for a cubin, and\n"
            "cuda:compute_90 for PTX, which newer GPUs run too; hip:gfx90a; and opencl.\n\n"
            "For full speed, run the program once with OMNIKERN_RECORD=FILE, on any device, and give\n"
            "that file as --recording. The bundle then has every variant that the run would use.\n\n"
            "With --abi=ceed the file is instead one function as PTX, with the entry that libCEED's CUDA\n"
            "back ends launch. Its target is cuda:compute_75 unless another is given.\n",
    .options = ACCEPTS(OPTION_TARGETS) | ACCEPTS(OPTION_DEFINE) | ACCEPTS(OPTION_INCLUDE) |
               ACCEPTS(OPTION_MATH) | ACCEPTS(OPTION_SPECIAL) | QFUNCTION_OPTIONS |
               ACCEPTS(OPTION_QFUNCTION) | ACCEPTS(OPTION_EXPRESSION) | ACCEPTS(OPTION_RECORDING) |
               ACCEPTS(OPTION_DEPFILE) | ACCEPTS(OPTION_BUNDLE) | ACCEPTS(OPTION_ABI) |
               ACCEPTS(OPTION_ENTRY) | ACCEPTS(OPTION_MAX_REGISTERS) | ACCEPTS(OPTION_PRECISION),
    .run = compile,
};

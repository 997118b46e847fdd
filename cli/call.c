#include "call.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "messages.h"
#include "value.h"

static size_t name_length(const char *word) { return strcspn(word, "="); }

static int check_pairs(const struct command *command, const char **words, int count, const char *form)
{
    for (int i = 0; i < count; i++) {
        const size_t length = name_length(words[i]);
        if (length == 0 || words[i][length] != '=' || words[i][length + 1] == '\0')
            return wrong_usage(command, "expected %s, got '%s'", form, words[i]);
        for (int earlier = 0; earlier < i; earlier++)
            if (strncmp(words[earlier], words[i], length + 1) == 0)
                return wrong_usage(command, "%.*s is given twice: '%s' and '%s'%s", (int)length, words[i],
                                   words[earlier], words[i],
                                   strstr(form, "VALUE") ? " (a braced value needs quotes in a shell)" : "");
    }
    return EXIT_SUCCESS;
}

/* A function's name has no colon, so the path may. */
const char *function_in(const char *word)
{
    const char *colon = strrchr(word, ':');
    return colon && colon != word && colon[1] != '\0' && !strchr(colon, '/') ? colon + 1 : NULL;
}

static int split_kernel_name(struct call *call, const struct request *request)
{
    if (request->operands.count == 0)
        return wrong_usage(request->command, "expected FILE:FUNCTION");
    const char *word = request->operands.items[0], *function = function_in(word);
    if (!function)
        return wrong_usage(request->command, "expected FILE:FUNCTION, got '%s'", word);
    call->file = allocated(strndup(word, (size_t)(function - 1 - word)));
    call->function = function;
    return EXIT_SUCCESS;
}

static int check_expression(struct call *call, const struct request *request)
{
    call->function = "the expression";
    if (request->operands.count == 0)
        return wrong_usage(request->command, "expected an EXPRESSION");
    for (int i = 1; i < request->operands.count; i++) {
        const char *word = request->operands.items[i];
        if (strcspn(word, "=, \t\r\n") != name_length(word) || !strchr(word, '='))
            return wrong_usage(request->command,
                               "expected NAME=VALUE, got '%s' (an expression needs quotes in a shell)", word);
    }
    return EXIT_SUCCESS;
}

bool parse_list(const char *text, int limit, int *count, int64_t *numbers)
{
    for (const char *at = text; at;) {
        char *end;
        errno = 0;
        const int64_t number = strtoll(at, &end, 10);
        if (end == at || errno != 0 || number < 0 || (*end != ',' && *end != '\0') || *count == limit)
            return false;
        numbers[(*count)++] = number;
        at = *end == ',' ? end + 1 : NULL;
    }
    return true;
}

static int parse_points(struct call *call, const struct request *request)
{
    const char *text = request_option(request, OPTION_POINTS);
    return parse_list(text, OMK_MAX_RANK, &call->rank, call->shape)
               ? EXIT_SUCCESS
               : wrong_usage(request->command, "--points needs up to %d extents, such as 64,64, got '%s'",
                             OMK_MAX_RANK, text);
}

static int parse_sizes(const struct request *request, enum option_id id, const char *name,
                       struct sizes *sizes)
{
    const char *text = request_option(request, id);
    return parse_list(text, MAX_FIELDS, &sizes->count, sizes->items)
               ? EXIT_SUCCESS
               : wrong_usage(request->command, "--%s needs up to %d sizes, such as 5,15, got '%s'", name,
                             MAX_FIELDS, text);
}

int request_fields(const struct request *request, struct fields *fields)
{
    *fields = (struct fields){0};
    const int status = parse_sizes(request, OPTION_INPUTS, "inputs", &fields->inputs);
    return status == EXIT_SUCCESS ? parse_sizes(request, OPTION_OUTPUTS, "outputs", &fields->outputs)
                                  : status;
}

omk_kernel *kernel_of_file(const char *file, const char *function, const struct fields *fields,
                           const char *options)
{
    const struct sizes *inputs = &fields->inputs, *outputs = &fields->outputs;
    return inputs->count + outputs->count == 0
               ? omk_kernel_from_file(file, function, options)
               : omk_kernel_from_qfunction(file, function, inputs->count, inputs->items, outputs->count,
                                           outputs->items, options);
}

static int check_usage(struct call *call, const struct request *request)
{
    const struct words *operands = &request->operands, *outputs = &request->options[OPTION_OUTPUT];
    int status = (request->command->takes_expression ? check_expression : split_kernel_name)(call, request);
    if (status == EXIT_SUCCESS)
        status = check_pairs(request->command, operands->items + 1, operands->count - 1, "NAME=VALUE");
    if (status == EXIT_SUCCESS)
        status = check_pairs(request->command, outputs->items, outputs->count, "-o NAME=FILE.npy");
    if (status == EXIT_SUCCESS)
        status = request_fields(request, &call->fields);
    return status == EXIT_SUCCESS ? parse_points(call, request) : status;
}

char *new_kernel_options(const struct request *request)
{
    const struct option_list lists[] = {{"define", &request->options[OPTION_DEFINE]},
                                        {"include", &request->options[OPTION_INCLUDE]},
                                        {"special", &request->options[OPTION_SPECIAL]},
                                        {"math", &request->options[OPTION_MATH]}};
    return new_options(COUNT_OF(lists), lists);
}

/* Its names are those of the NAME=VALUE words. */
static omk_kernel *new_expression(const struct words *operands, const char *options)
{
    char *names = new_string("%s", "");
    for (int i = 1; i < operands->count; i++) {
        char *longer = new_string("%s%s%.*s", names, i > 1 ? ", " : "", (int)name_length(operands->items[i]),
                                  operands->items[i]);
        free(names);
        names = longer;
    }
    omk_kernel *kernel = omk_kernel_from_expression(names, operands->items[0], options);
    free(names);
    return kernel;
}

static bool open_kernel(struct call *call, const struct request *request, const char *spec)
{
    call->device = request_open(request, spec);
    if (!library_check(call->device != NULL, NULL))
        return false;
    call->queue = omk_default_queue(call->device);

    char *options = new_kernel_options(request);
    call->kernel = call->file ? kernel_of_file(call->file, call->function, &call->fields, options)
                              : new_expression(&request->operands, options);
    free(options);
    if (!library_check(call->kernel != NULL, NULL))
        return false;

    call->count = omk_kernel_parameter_count(call->kernel);
    for (int i = 0; i < call->count; i++) {
        call->arguments[i].parameter = omk_kernel_parameter(call->kernel, call->device, i);
        if (!library_check(call->arguments[i].parameter != NULL, NULL))
            return false;
    }
    return true;
}

bool argument_needs_value(const struct argument *argument)
{
    const omk_parameter *parameter = argument->parameter;
    const bool open_shape =
        parameter->role == OMK_WHOLE_ARRAY && (parameter->rank == 0 || parameter->shape[0] < 0);
    return (parameter->access & OMK_READ) || open_shape;
}

bool argument_lacks_value(const struct argument *argument)
{
    return !argument->value && argument_needs_value(argument);
}

bool call_lacks_points(const struct call *call)
{
    for (int i = 0; i < call->count; i++)
        if (call->arguments[i].parameter->role == OMK_PER_POINT && argument_lacks_value(&call->arguments[i]))
            return call->rank == 0;
    return false;
}

char *call_explain(const struct call *call, const char *target, bool source)
{
    omk_arg args[OMK_MAX_ARGUMENTS];
    call_collect(call, args);
    char *options =
        new_string("%s%s%s", source ? "source," : "", target ? "target=" : "", target ? target : "");
    char *text = omk_explain(call->queue, call->kernel, call_add_range(call, args), args, options);
    free(options);
    return text;
}

void call_list_parameters(const struct call *call)
{
    static const char *const uses[] = {
        [OMK_READ] = "input", [OMK_WRITE] = "output", [OMK_READ_WRITE] = "input and output"};
    fprintf(stderr, "The parameters of %s are:%s\n", call->function, call->count == 0 ? " none" : "");
    for (int i = 0; i < call->count; i++) {
        const omk_parameter *parameter = call->arguments[i].parameter;
        fprintf(stderr, "  %-12s %-17s %s\n", parameter->name, uses[parameter->access],
                parameter->declaration);
    }
}

struct argument *call_find(struct call *call, const char *word, omk_access access)
{
    const size_t length = name_length(word);
    struct argument *found = NULL;
    for (int i = 0; i < call->count; i++) {
        const omk_parameter *parameter = call->arguments[i].parameter;
        if (strlen(parameter->name) == length && strncmp(parameter->name, word, length) == 0 &&
            (!found || (parameter->access & access)))
            found = &call->arguments[i];
    }
    if (!found) {
        complain("%s has no parameter '%.*s'", call->function, (int)length, word);
        call_list_parameters(call);
    }
    return found;
}

static bool assign_value(struct call *call, const char *word)
{
    struct argument *argument = call_find(call, word, OMK_READ);
    if (!argument)
        return false;
    const char *name = argument->parameter->name;
    if (!argument_needs_value(argument))
        return fail("%s is an output, so it takes no value; -o %s=FILE.npy saves it", name, name);
    argument->value = word + name_length(word) + 1;
    return true;
}

/* A QFunction's context is an array, unless it is of one struct type and is not given as a file. */
static void describe_context(struct call *call)
{
    static const int64_t stand_in_shape[] = {256};
    struct argument *argument = &call->arguments[0];
    const bool is_file = argument->value && value_kind(argument->value) == VALUE_FILE;
    if (call->fields.inputs.count + call->fields.outputs.count == 0 ||
        argument->parameter->role != OMK_STRUCT || (argument->parameter->size > 0 && !is_file))
        return;
    call->context = *argument->parameter;
    call->context.role = OMK_WHOLE_ARRAY;
    call->context.rank = 1;
    call->context.shape = stand_in_shape;
    argument->parameter = &call->context;
}

int call_open(struct call *call, const struct request *request, const char *spec)
{
    *call = (struct call){.config = request_option(request, OPTION_CONFIG)};
    const int status = check_usage(call, request);
    if (status != EXIT_SUCCESS)
        return status;

    bool succeeded = open_kernel(call, request, spec);
    for (int i = 1; i < request->operands.count && succeeded; i++)
        succeeded = assign_value(call, request->operands.items[i]);
    if (succeeded)
        describe_context(call);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

void call_close(struct call *call)
{
    for (int i = 0; i < call->count; i++) {
        omk_release(call->arguments[i].array);
        free(call->arguments[i].bytes);
    }
    omk_release(call->kernel);
    omk_release(call->device);
    free(call->file);
}

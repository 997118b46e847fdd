/* omnikern explain */
#include <stdio.h>
#include <stdlib.h>

#include "call.h"
#include "messages.h"

/* Enough for full tiles, and few enough to stay in the cache. */
enum { STAND_IN_POINTS = 4096 };

static void note_stand_in(FILE *stream, const omk_parameter *parameter)
{
    const char *name = parameter->name;
    if (parameter->role == OMK_STRUCT)
        fprintf(
            stream,
            "note: %s stands in as a zeroed struct. Its values are compiled in and may remove branches, so "
            "give %s='{...}'\n",
            name, name);
    else if (parameter->role == OMK_PER_POINT && parameter->rank == 0 && parameter->access == OMK_READ)
        fprintf(stream, "note: %s stands in as an array; if it is the same for all points, give %s=NUMBER\n",
                name, name);
}

static bool explain_call(struct call *call, const char *target, bool source)
{
    if (!call_read_values(call))
        return false;
    const bool assumes_points = call_assume_points(call, STAND_IN_POINTS);
    if (!call_complete(call))
        return false;

    if (!print_library_text(call_explain(call, target, source)))
        return false;

    FILE *notes = source ? stderr : stdout;
    if (assumes_points && omk_kernel_group(call->kernel, NULL) > 0)
        fprintf(notes, "note: this is for the range %s; --points sets another\n",
                shape_string("", call->rank, call->shape).text);
    else if (assumes_points)
        fprintf(notes, "note: this is for %d points; --points or a .npy input sets another shape\n",
                STAND_IN_POINTS);
    for (int i = 0; i < call->count; i++)
        if (argument_lacks_value(&call->arguments[i]) &&
            (call->arguments[i].array || call->arguments[i].bytes))
            note_stand_in(notes, call->arguments[i].parameter);
    return true;
}

static int explain(const struct request *request)
{
    struct call call;
    const bool source = request_option(request, OPTION_SOURCE) != NULL;
    const char *spec = request_option(request, OPTION_DEVICE),
               *target = request_option(request, OPTION_TARGET);
    if (spec && target)
        return wrong_usage(request->command, "give --device or --target, not both");
    /* A target needs no device, but the arrays that describe the call do. */
    const int status = call_open(&call, request, target ? "serial" : spec);
    const bool failed = status == EXIT_SUCCESS && !explain_call(&call, target, source);
    call_close(&call);
    return failed ? EXIT_FAILURE : status;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "show how a function is understood, and whether it vectorises",
    .syntax = "FILE:FUNCTION [OPTION]... [NAME=VALUE]...",
    .help = "Prints the signature as omnikern understood it, the variant that 'run' would choose, and\n"
            "whether the compiler vectorised the loop; if it did not, the line that stopped it.\n"
            "For a GPU it prints registers, spills and stack use; with --target, no GPU is needed.\n"
            "The function is compiled, but never called.\n\n"
            "Values are as for 'run'. An input with no value gets a stand-in: an array with an element\n"
            "for each point, or a zeroed struct.\n",
    .options = CALL_OPTIONS | QFUNCTION_OPTIONS | ACCEPTS(OPTION_TARGET) | ACCEPTS(OPTION_SOURCE),
    .run = explain,
};

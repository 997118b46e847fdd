/* omnikern check */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "inventory.h"
#include "messages.h"
#include "outputs.h"

/* Several tiles of any width, and a part of one. */
enum { STAND_IN_POINTS = 1003, SUBJECT_WIDTH = 10, RESULT_WIDTH = 9 };

static const char *usual_targets[] = {"cuda:sm_90", "hip:gfx90a", "opencl"};

struct table {
    const struct request *request;
    const struct call *call;
    int width; /* of the first column */
    double tolerance;
    struct outputs expected;
    bool has_expected, failed;
};

static void print_row(const struct table *table, const char *subject, const char *result, const char *detail)
{
    printf("%-*s  %-*s  ", table->width, subject, RESULT_WIDTH, result);
    print_hanging(table->width + RESULT_WIDTH + 4, detail);
    fflush(stdout);
}

/* For the library's latest failure. What was asked for by name may not be absent. */
static void print_failure(struct table *table, const char *subject, bool may_be_absent)
{
    const bool is_absent = may_be_absent && omk_last_status() == OMK_UNAVAILABLE;
    table->failed |= !is_absent;
    print_row(table, subject, is_absent ? "absent" : "FAILED", library_error());
}

/* Does a step in a process of its own, which gives back only whether it failed. A function or a driver may
 * crash, and toolchains that are built on one LLVM abort when they meet in a process. */
static void isolate(struct table *table, void (*step)(struct table *table, const char *subject),
                    const char *subject)
{
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        step(table, subject);
        /* Exit handlers are the parent's, and an OpenMP runtime has dropped its state in the fork. */
        _exit(flush_output() && !table->failed ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        print_row(table, subject, "FAILED", strerror(errno));
    else if (WIFSIGNALED(status))
        print_row(table, subject, "CRASHED", strsignal(WTERMSIG(status)));
    table->failed |= status != 0;
}

static void compile_for(struct table *table, const char *target)
{
    char *text = call_explain(table->call, target, false);
    /* What the compiler made of it follows the line about the points. */
    const char *points = text ? strstr(text, "\npoints: ") : NULL,
               *report = points ? strchr(points + 1, '\n') : NULL;
    if (text)
        print_row(table, target, "compiles", report ? report + 1 : "");
    else
        print_failure(table, target, table->request->options[OPTION_TARGET].count == 0);
    omk_release(text);
}

static bool compute(const struct table *table, const char *spec, struct outputs *outputs)
{
    const bool is_single = omk_device_property(table->call->device, "precision") == 32;
    char *full_spec = new_string("%s,precision=%s", spec, is_single ? "single" : "double");
    omk_device *device = request_open(table->request, full_spec);
    const bool succeeded = device && outputs_compute(table->call, device, outputs) == OMK_OK;
    omk_release(device);
    free(full_spec);
    return succeeded;
}

static void print_comparison(struct table *table, const char *spec, const struct outputs *outputs)
{
    const struct difference difference = outputs_largest_difference(table->call, outputs, &table->expected);
    const bool agrees = difference.share <= table->tolerance;
    char *share = new_string("within %.1e of the largest value", difference.share);
    print_row(table, spec, agrees ? "agrees" : "DIFFERS",
              !difference.description ? "exactly"
              : agrees                ? share
                                      : difference.description);
    table->failed |= !agrees;
    free(share);
    free(difference.description);
}

/* A function that strays out of bounds could give any answer on the other devices, or hang one. */
static void run_references(struct table *table, const char *checker)
{
    struct outputs checked = {0};
    char *roomy = new_string("%s,memory=1T", checker);
    const bool is_clean = compute(table, roomy, &checked);
    free(roomy);
    if (!is_clean)
        print_failure(table, checker, false);
    table->has_expected = is_clean && compute(table, "serial", &table->expected);
    if (table->has_expected) {
        print_row(table, "serial:0", "runs", "the others are compared with it");
        print_comparison(table, checker, &checked);
    } else if (is_clean) {
        print_failure(table, "serial:0", false);
    } else {
        print_row(table, "serial:0", "not run", "after that failure");
    }
    outputs_free(&checked);
}

static void run_on(struct table *table, const char *spec)
{
    struct outputs outputs = {0};
    if (!table->has_expected)
        print_row(table, spec, "not run", "after that failure");
    else if (compute(table, spec, &outputs))
        print_comparison(table, spec, &outputs);
    else
        print_failure(table, spec, table->request->options[OPTION_DEVICE].count == 0);
    outputs_free(&outputs);
}

static void print_notes(const struct table *table)
{
    const struct call *call = table->call;
    const char *lead = "\nnote: seeded values stand in for ";
    for (int i = 0; i < call->count; i++)
        if (argument_lacks_value(&call->arguments[i])) {
            printf("%s%s", lead, call->arguments[i].parameter->name);
            lead = ", ";
        }
    if (*lead == ',')
        puts("; give NAME=VALUE for any that the function cannot take");
    for (int i = 0; i < call->count && table->has_expected; i++) {
        const int64_t count = outputs_count_not_finite(call, &table->expected, i);
        if (count > 0)
            printf("note: %" PRId64 " of the %" PRId64 " values of %s are not finite, so they show little\n",
                   count, omk_array_count(call->arguments[i].array), call->arguments[i].parameter->name);
    }
}

static void run_backend(struct table *table, const char *name)
{
    struct inventory inventory = {0};
    inventory_add(&inventory, omk_backend_named(name));
    for (int i = 0; i < inventory.count; i++)
        if (inventory.items[i].absence)
            print_row(table, name, "absent", inventory.items[i].absence);
        else
            run_on(table, inventory.items[i].spec);
    inventory_free(&inventory);
}

static void run_everywhere(struct table *table, const char *checker)
{
    const struct words *specs = &table->request->options[OPTION_DEVICE];
    run_references(table, checker);
    for (int i = 0; i < specs->count; i++)
        isolate(table, run_on, specs->items[i]);
    for (int i = 0; specs->count == 0 && omk_backend_at(i); i++) {
        const char *name = omk_backend_name(omk_backend_at(i));
        if (strcmp(name, "serial") != 0 && strcmp(name, "check") != 0)
            isolate(table, run_backend, name);
    }
    print_notes(table);
    outputs_free(&table->expected);
}

static int widest(const struct words *words, int width)
{
    for (int i = 0; i < words->count; i++)
        if ((int)strlen(words->items[i]) > width)
            width = (int)strlen(words->items[i]);
    return width;
}

static double usual_tolerance(const struct call *call)
{
    bool is_single = omk_device_property(call->device, "precision") == 32;
    for (int i = 0; i < call->count; i++)
        is_single |=
            call->arguments[i].parameter->role != OMK_STRUCT && call->arguments[i].parameter->type == OMK_F32;
    return is_single ? 1e-4 : 1e-10;
}

static bool check_call(struct call *call, const struct request *request, double tolerance)
{
    if (!call_read_values(call))
        return false;
    call_assume_points(call, STAND_IN_POINTS);
    if (!call_complete(call) || !call_seed_stand_ins(call))
        return false;

    const struct words *specs = &request->options[OPTION_DEVICE], *named = &request->options[OPTION_TARGET];
    const struct words targets =
        named->count > 0 ? *named : (struct words){COUNT_OF(usual_targets), usual_targets};
    struct table table = {request, call, widest(specs, widest(&targets, SUBJECT_WIDTH)),
                          .tolerance = tolerance >= 0 ? tolerance : usual_tolerance(call)};
    printf("%-*s  result\n", table.width, "target");
    for (int i = 0; i < targets.count; i++)
        isolate(&table, compile_for, targets.items[i]);
    printf("\n%-*s  result\n", table.width, "device");
    isolate(&table, run_everywhere, "check:0");
    return !table.failed || (flush_output() && fail("%s did not pass", call->function));
}

static int check(const struct request *request)
{
    const char *given = request_option(request, OPTION_TOLERANCE);
    char *end = NULL;
    const double tolerance = given ? strtod(given, &end) : -1;
    if (given && (*end != '\0' || !(tolerance >= 0)))
        return wrong_usage(request->command, "--tolerance needs a number, 0 or more, got '%s'", given);

    /* If it were ignored, the exit status of each step would be lost. */
    signal(SIGCHLD, SIG_DFL);
    const char *precision = request_option(request, OPTION_PRECISION);
    char *spec = precision ? new_string("serial,precision=%s", precision) : new_string("serial");
    struct call call;
    int status = call_open(&call, request, spec);
    if (status == EXIT_SUCCESS && !check_call(&call, request, tolerance))
        status = EXIT_FAILURE;
    call_close(&call);
    free(spec);
    return status;
}

const struct command check_command = {
    .name = "check",
    .summary = "compile a function for every toolchain, run it on every device, and compare",
    .syntax = "FILE:FUNCTION [OPTION]... [NAME=VALUE]...",
    .help =
        "Compiles the function for each GPU toolchain that is present. Then runs it on the checking device,\n"
        "which reports accesses out of bounds, reads of unwritten memory and unwritten outputs, and on\n"
        "every other device, and compares their outputs with those of serial. The exit status is 1 if\n"
        "anything fails or differs; what is absent is no failure.\n\n"
        "Values are as for 'run', and an input with none gets seeded ones. --device and --target may\n"
        "repeat, and replace the usual lists.\n",
    .options = CALL_OPTIONS | QFUNCTION_OPTIONS | ACCEPTS(OPTION_TARGET) | ACCEPTS(OPTION_PRECISION) |
               ACCEPTS(OPTION_TOLERANCE),
    .run = check,
};

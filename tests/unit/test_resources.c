/* Resources and dispatch, through the public calls. Definitions last, so each test has names of its own. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <omnikern.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define assert_ok(status) assert_int_equal(status, OMK_OK)
#define assert_fails(status, expected, ...) \
    check_failure(status, expected, (const char *[]){__VA_ARGS__, NULL})
#define TABLE(...)                                                                                   \
    sizeof((omk_implementation[]){__VA_ARGS__}) / sizeof(omk_implementation), (omk_implementation[]) \
    {                                                                                                \
        __VA_ARGS__                                                                                  \
    }
#define CHOICE(resource, ...) omk_dispatch("solve", TABLE(__VA_ARGS__), resource, NULL)

static void check_failure(omk_status status, omk_status expected, const char *const *facts)
{
    assert_int_equal(status, expected);
    for (; *facts; facts++)
        if (!strstr(omk_last_error(), *facts))
            fail_msg("'%s' lacks '%s'", omk_last_error(), *facts);
}

static omk_status status_of_choice(int index) { return index < 0 ? omk_last_status() : OMK_OK; }
static omk_status status_of(void *handle)
{
    omk_release(handle);
    return handle ? OMK_OK : omk_last_status();
}

static void assert_text(char *text, const char *expected)
{
    assert_non_null(text);
    assert_string_equal(text, expected);
    omk_release(text);
}

static omk_status start_with(const char *changes)
{
    setenv("OMNIKERN_RESOURCES", changes, 1);
    return omk_resource_reset();
}

static int start_clean(void **state)
{
    (void)state;
    return (int)start_with("");
}

struct witness {
    bool answer;
    _Atomic int calls;
};

static bool ask_witness(char *reason, size_t size, void *user)
{
    struct witness *witness = user;
    witness->calls++;
    snprintf(reason, size, "the slot is %s", witness->answer ? "100%s full" : "empty");
    return witness->answer;
}

/* ---- Implication ---- */

static void the_built_in_ones_imply_just_these(void **state)
{
    (void)state;
    char pairs[1024] = "";
    int count = 0;
    for (; count < 14; count++)
        for (int k = 0; k < 14; k++)
            if (omk_resource_implies(omk_resource_at(count), omk_resource_at(k)))
                snprintf(pairs + strlen(pairs), sizeof pairs - strlen(pairs), "%s>%s ",
                         omk_resource_at(count), omk_resource_at(k));
    assert_string_equal(pairs, "cpu-threads>cpu1 blas>cpu1 cuda-dev>cuda-run cuda-dev>cuda-compile "
                               "cuda-blas>cuda-run hip-dev>hip-run hip-dev>hip-compile hip-blas>hip-run ");
    assert_null(omk_resource_at(-1));
    assert_null(omk_resource_at(1000));
}

static void declaring_spreads_down_and_removing_up(void **state)
{
    (void)state;
    assert_ok(omk_resource_define("cluster", "CUDA-dev, cpu1", NULL, NULL, NULL));
    assert_ok(omk_resource_add("cluster"));
    assert_true(omk_resource_have("cuda-run") && omk_resource_have("cuda-compile"));
    assert_text(omk_resource_reason("cuda-run"), "declared by the program");

    assert_ok(omk_resource_remove("cuda-compile"));
    assert_false(omk_resource_have("cuda-dev") || omk_resource_have("cluster"));
    assert_true(omk_resource_have("cuda-run"));
    assert_fails(omk_resource_require("cluster"), OMK_UNAVAILABLE, "needs cuda-compile",
                 "removed by the program");

    assert_ok(omk_resource_add("cuda-dev"));
    assert_true(omk_resource_have("cuda-compile"));
    assert_false(omk_resource_have("cluster"));
}

static void a_cycle_is_refused_and_changes_nothing(void **state)
{
    (void)state;
    assert_fails(omk_resource_define("self", "cpu1,self", NULL, NULL, NULL), OMK_INVALID, "cycle");
    assert_fails(omk_resource_add("self"), OMK_INVALID, "unknown resource 'self'");
    assert_ok(omk_resource_define("a", NULL, NULL, NULL, NULL));
    assert_ok(omk_resource_define("b", "a", NULL, NULL, NULL));
    assert_ok(omk_resource_define("c", "b", NULL, NULL, NULL));
    assert_fails(omk_resource_imply("a", "opencl,c"), OMK_INVALID, "a cannot imply c", "cycle");
    assert_false(omk_resource_implies("a", "opencl"));
    assert_ok(omk_resource_imply("a", "cpu-threads"));
    assert_true(omk_resource_implies("c", "cpu1"));
    assert_fails(omk_resource_imply("cpu1", "mic"), OMK_INVALID, "built in");
}

/* ---- Definitions ---- */

static void a_probe_runs_once_and_only_when_needed(void **state)
{
    (void)state;
    static struct witness slot = {.answer = false}, card = {.answer = true};
    assert_ok(omk_resource_define("slot", NULL, ask_witness, &slot, NULL));
    assert_ok(omk_resource_define("card", "slot", ask_witness, &card, NULL));
    assert_int_equal(slot.calls, 0);
    assert_false(omk_resource_have("card"));
    assert_text(omk_resource_reason("card"), "it needs slot: the slot is empty");
    assert_true(slot.calls == 1 && card.calls == 0);

    slot.answer = true;
    assert_ok(omk_resource_reset());
    assert_text(omk_resource_reason("card"), "the slot is 100%s full");
    assert_ok(omk_resource_require("card"));
}

static void a_false_declaration_fails_at_first_use(void **state)
{
    (void)state;
    static struct witness witness = {.answer = false};
    assert_ok(omk_resource_define("wish", NULL, ask_witness, &witness, NULL));
    assert_ok(omk_resource_add("wish"));
    assert_true(omk_resource_have("wish"));
    assert_int_equal(witness.calls, 0);
    assert_fails(omk_resource_require("wish"), OMK_UNAVAILABLE, "wish was declared by the program",
                 "is empty");
    assert_fails(status_of_choice(CHOICE(NULL, {"plain", NULL}, {"fast", "wish"})), OMK_UNAVAILABLE,
                 "wish was declared");
}

static bool ask_about_itself(char *reason, size_t size, void *user)
{
    snprintf(reason, size, "%s", omk_open("no such thing") ? "" : "no device");
    return omk_resource_have(user);
}

static void a_probe_may_call_the_library(void **state)
{
    (void)state;
    assert_ok(omk_resource_define("mirror", NULL, ask_about_itself, "mirror", NULL));
    omk_on_error(omk_exit_on_error, NULL);
    assert_false(omk_resource_have("mirror") || omk_resource_have("never-defined"));
    omk_on_error(NULL, NULL);
}

static void settings_keep_their_keys(void **state)
{
    (void)state;
    assert_ok(omk_resource_define("board", NULL, NULL, NULL, "lanes=2, image='a,b.bit', lanes=4"));
    assert_text(omk_resource_setting("board", "lanes"), "4");
    assert_fails(omk_resource_set("board", "lanes=9,clock=1"), OMK_INVALID, "'clock'", "lanes, image");
    assert_text(omk_resource_setting("board", "lanes"), "4");
    assert_ok(omk_resource_set("board", "LANES=8"));
    assert_text(omk_resource_setting("board", "lanes"), "8");
    assert_text(omk_resource_setting("board", "image"), "a,b.bit");
    assert_fails(status_of(omk_resource_setting("cpu1", "lanes")), OMK_INVALID, "cpu1", "'lanes'");
}

static void bad_definitions_are_refused(void **state)
{
    (void)state;
    char too_long[65] = "";
    memset(too_long, 'x', 64);
    const char *names[] = {"", "-x", "two words", "a|b", "a,b", "caf\xc3\xa9", too_long, NULL};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_fails(omk_resource_define(names[i], NULL, NULL, NULL, NULL), OMK_INVALID, "name");
    assert_fails(omk_resource_define("BLAS", NULL, NULL, NULL, NULL), OMK_INVALID, "defined already");
    assert_fails(omk_resource_define("typo", "cuda-rnu", NULL, NULL, NULL), OMK_INVALID, "'cuda-rnu'",
                 "cuda-run");
    assert_fails(omk_resource_define("typo", NULL, NULL, NULL, "lanes"), OMK_INVALID, "needs a value");
    assert_fails(omk_resource_remove("typo"), OMK_INVALID, "unknown resource");
    assert_fails(omk_resource_add(NULL), OMK_INVALID, "NULL");
}

/* ---- The environment ---- */

static void the_environment_comes_before_the_program(void **state)
{
    (void)state;
    assert_ok(start_with(" +hip-dev, -hip-compile ,+my-fpga,,\r\n"));
    assert_true(omk_resource_have("hip-run") && omk_resource_have("my-fpga"));
    assert_text(omk_resource_reason("hip-compile"),
                "the resource hip-compile was removed by OMNIKERN_RESOURCES");
    assert_ok(omk_resource_define("my-fpga", "mic", NULL, NULL, NULL));
    assert_text(omk_resource_reason("mic"), "declared by OMNIKERN_RESOURCES");
    assert_ok(omk_resource_add("hip-compile"));
    assert_true(omk_resource_have("hip-compile"));
}

static void nothing_opens_with_a_mistake_in_the_environment(void **state)
{
    (void)state;
    const char *misspelt[] = {"-cpu-compil", "-cpu_compile", "-cpu-compiler", "-cpu-comiple"};
    for (size_t i = 0; i < sizeof misspelt / sizeof *misspelt; i++)
        assert_fails(start_with(misspelt[i]), OMK_INVALID, "did you mean cpu-compile?");
    assert_fails(start_with("-blas;-mic"), OMK_INVALID, "'blas;-mic'");
    assert_fails(status_of(omk_open("serial")), OMK_INVALID, "OMNIKERN_RESOURCES");
    assert_false(omk_resource_have("cpu1"));
}

/* ---- Dispatch ---- */

static void the_most_specific_one_wins(void **state)
{
    (void)state;
    assert_ok(omk_resource_define("run", NULL, NULL, NULL, NULL));
    assert_ok(omk_resource_define("dev", "run", NULL, NULL, NULL));
    assert_ok(omk_resource_define("other", NULL, NULL, NULL, NULL));
    const omk_implementation all[] = {{"any", "other|run"}, {"jit", "dev"}, {"plain", NULL}, {"aot", "run"}};
    const char *matched = "";
    assert_int_equal(omk_dispatch("solve", 4, all, NULL, &matched), 2);
    assert_null(matched);
    assert_ok(omk_resource_add("other"));
    assert_int_equal(omk_dispatch("solve", 4, all, NULL, &matched), 0);
    assert_string_equal(matched, "other");
    assert_ok(omk_resource_add("run"));
    assert_int_equal(omk_dispatch("solve", 4, all, NULL, NULL), 3);
    assert_ok(omk_resource_add("dev"));
    assert_int_equal(omk_dispatch("solve", 4, all, NULL, NULL), 1);
    assert_int_equal(omk_dispatch("solve", 4, all, "run", NULL), 3);
    assert_int_equal(omk_dispatch("solve", 1, all, "dev", &matched), 0);
    assert_string_equal(matched, "run");

    assert_fails(status_of_choice(CHOICE(NULL, {"left", "dev"}, {"plain", NULL}, {"right", "other"})),
                 OMK_INVALID, "solve: left (which needs dev) and right (which needs other) both fit");
    assert_fails(status_of_choice(CHOICE("run", {"left", "run"}, {"right", "run"})), OMK_INVALID, "left",
                 "right");
}

static void with_no_fit_each_need_is_listed(void **state)
{
    (void)state;
    assert_ok(start_with("-cuda-run,-hip-run,-opencl"));
    assert_fails(status_of_choice(CHOICE(NULL, {"warps", "cuda-dev|hip-run"}, {"groups", "opencl"})),
                 OMK_UNAVAILABLE, "\n  warps needs cuda-dev (the resource cuda-dev needs cuda-run",
                 ") or hip-run (", "\n  groups needs opencl (");
    assert_fails(status_of_choice(CHOICE("cpu1", {"team", "cpu-threads"})), OMK_UNAVAILABLE,
                 "team needs cpu-threads (cpu1 does not imply it)");
    assert_fails(status_of_choice(CHOICE("opencl", {"plain", NULL})), OMK_UNAVAILABLE, "opencl was removed");
    assert_fails(status_of_choice(CHOICE("cuda", {"plain", NULL})), OMK_INVALID, "unknown resource 'cuda'");
    assert_fails(status_of_choice(CHOICE(NULL, {"typo", "cpu1|cpu2"})), OMK_INVALID, "typo", "'cpu2'");
    assert_fails(status_of_choice(CHOICE(NULL, {NULL, "cpu1"})), OMK_INVALID, "needs a name");
    assert_fails(status_of_choice(omk_dispatch("solve", 1, NULL, NULL, NULL)), OMK_INVALID, "got 0");
}

static int choice_on(const char *spec, size_t count, const omk_implementation *all)
{
    omk_device *device = omk_open(spec);
    const int index = omk_dispatch_for_device("solve", count, all, device, NULL);
    omk_release(device);
    return index;
}

static void a_device_has_only_its_own_resources(void **state)
{
    (void)state;
    assert_ok(start_with("+cuda-run,+loose,+wide"));
    assert_ok(omk_resource_define("wide", "cpu-threads", NULL, NULL, NULL));
    const omk_implementation all[] = {
        {"gpu", "cuda-run"}, {"free", "loose"}, {"loop", "cpu1"}, {"team", "cpu-threads"}, {"simd", "wide"}};
    assert_int_equal(choice_on("serial", 5, all), 2);
    assert_int_equal(choice_on("check", 5, all), 2);
    assert_int_equal(choice_on("openmp,threads=1", 5, all), 2);
    assert_int_equal(choice_on("openmp,threads=2", 4, all), 3);
    assert_int_equal(choice_on("openmp,threads=2", 5, all), 4);
    assert_fails(status_of_choice(choice_on("serial", 2, all)), OMK_UNAVAILABLE, "the device serial",
                 "gpu needs cuda-run");
}

/* ---- Obedience ---- */

static void without_threads_auto_is_serial(void **state)
{
    (void)state;
    unsetenv("OMNIKERN_DEVICE");
    assert_ok(start_with("-cpu-threads,-cuda-run,-hip-run,-opencl"));
    omk_device *device = omk_open("auto");
    assert_string_equal(omk_backend_name(omk_device_backend(device)), "serial");
    omk_release(device);
    assert_fails(status_of(omk_open("openmp")), OMK_UNAVAILABLE, "cpu-threads was removed");
    assert_int_equal(omk_device_count(omk_backend_named("opencl")), 0);
    assert_ok(omk_resource_remove("cpu1"));
    assert_fails(status_of(omk_open("auto")), OMK_UNAVAILABLE, "cpu1 was removed");
}

static void an_open_device_follows_its_compile_resource(void **state)
{
    (void)state;
    omk_device *device = omk_open("serial");
    omk_array *x = omk_array_new(device, OMK_F64, OMK_SHAPE(3), NULL);
    omk_kernel *kernel = omk_kernel_from_source("void f(double *x) { *x = 2; }", "f", NULL);
    assert_ok(omk_resource_remove("cpu-compile"));
    assert_fails(status_of(omk_explain(omk_default_queue(device), kernel, OMK_ARGS(x), NULL)),
                 OMK_UNAVAILABLE, "cpu-compile was removed by the program");
    assert_ok(omk_resource_add("cpu-compile"));
    assert_ok(status_of(omk_explain(omk_default_queue(device), kernel, OMK_ARGS(x), NULL)));
    omk_release(kernel);
    omk_release(x);
    omk_release(device);
}

/* ---- Threads and limits ---- */

static void *define_many(void *prefix)
{
    static struct witness witness = {.answer = true};
    char name[32];
    for (int i = 0;; i++) {
        snprintf(name, sizeof name, "%s%d", (const char *)prefix, i);
        if (omk_resource_define(name, "cpu1", ask_witness, &witness, "n=1") != OMK_OK)
            return strstr(omk_last_error(), "256 resources") ? prefix : NULL;
        if (omk_resource_set(name, "n=2") != OMK_OK || !omk_resource_have(name))
            return NULL;
    }
}

static void threads_define_resources_up_to_the_limit(void **state)
{
    (void)state;
    pthread_t thread;
    void *outcome = NULL;
    assert_int_equal(pthread_create(&thread, NULL, define_many, "first"), 0);
    const void *own = define_many("second");
    pthread_join(thread, &outcome);
    assert_true(own && outcome);
    assert_true(omk_resource_at(255) && !omk_resource_at(256));
}

#define CLEAN(test) cmocka_unit_test_setup(test, start_clean)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLEAN(the_built_in_ones_imply_just_these),
        CLEAN(declaring_spreads_down_and_removing_up),
        CLEAN(a_cycle_is_refused_and_changes_nothing),
        CLEAN(a_probe_runs_once_and_only_when_needed),
        CLEAN(a_false_declaration_fails_at_first_use),
        CLEAN(a_probe_may_call_the_library),
        CLEAN(settings_keep_their_keys),
        CLEAN(bad_definitions_are_refused),
        CLEAN(the_environment_comes_before_the_program),
        CLEAN(nothing_opens_with_a_mistake_in_the_environment),
        CLEAN(the_most_specific_one_wins),
        CLEAN(with_no_fit_each_need_is_listed),
        CLEAN(a_device_has_only_its_own_resources),
        CLEAN(without_threads_auto_is_serial),
        CLEAN(an_open_device_follows_its_compile_resource),
        CLEAN(threads_define_resources_up_to_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The bench's results and its checks. Nothing here depends on speed. */
#include "bench.h"
#include "host.h"
#include "operations.h"
#include "random.h"
#include "timing.h"
#include "workload.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define BENCH(...) bench_main(1 + OMK_COUNT(__VA_ARGS__), (char *[]){"bench", __VA_ARGS__, NULL})

static void every_row_agrees(void **state)
{
    (void)state;
    assert_int_equal(BENCH("--quick", "--device", "openmp,threads=2"), 0);
}

static void wrong_usage_gives_status_2(void **state)
{
    (void)state;
    assert_int_equal(BENCH("--fast"), 2);
    assert_int_equal(BENCH("--only"), 2);
    assert_int_equal(BENCH("--pairs", "0"), 2);
    assert_int_equal(BENCH("--pairs=3x"), 2);
    assert_int_equal(BENCH("--device=serial", "--only", "no such row"), 2);
}

static void rows_are_chosen_by_patterns(void **state)
{
    (void)state;
    assert_int_equal(BENCH("--quick", "--device=serial", "--only", "no such row,hash*plain"), 0);
    assert_int_equal(BENCH("--quick", "--device=serial", "--only", "no such row,plain*hash"), 2);
}

static void a_missing_device_or_compiler_gives_status_1(void **state)
{
    (void)state;
    assert_int_equal(BENCH("--quick", "--device", "abacus"), 1);
    assert_int_equal(BENCH("--quick", "--device", "serial,cc='/no/such, compiler'"), 1);
}

static void wrong_results_are_caught(void **state)
{
    (void)state;
    struct toolchain *toolchain = toolchain_new("serial");
    struct workload workload;
    assert_non_null(toolchain);
    assert_true(workload_init(&workload, &euler_problem, 100, 3, toolchain));
    assert_true(workload_solve(&workload));
    assert_false(workload_agrees(&workload, "a loop that writes nothing"));

    host_run(workload.plain, &workload.dense, GRANULE, 1);
    assert_true(workload_agrees(&workload, "the same loop on one thread"));
    double *last = (double *)workload.dense.array[2] + 1499;
    *last += 1e-10;
    assert_false(workload_agrees(&workload, "a small error"));
    *last = NAN;
    assert_false(workload_agrees(&workload, "a NaN"));
    workload_free(&workload);
    toolchain_free(toolchain);
}

static void maps_name_each_row_once_in_runs(void **state)
{
    (void)state;
    enum { ENTRIES = 1003 };
    int32_t left[ENTRIES], right[ENTRIES], *maps[] = {left, right};
    int uses[2 * ENTRIES] = {0}, runs = 0, unaligned = 0;
    assert_true(random_runs(maps, 2, ENTRIES, 8, 32));
    for (int side = 0; side < 2; side++)
        for (int i = 0, start = 0; i < ENTRIES; i++) {
            const int32_t *map = maps[side];
            assert_in_range(map[i], 0, 2 * ENTRIES - 1);
            assert_int_equal(uses[map[i]]++, 0);
            if (i + 1 < ENTRIES && map[i + 1] == map[i] + 1)
                continue;
            assert_true(i + 1 - start >= 8);
            unaligned += map[start] % 8 != 0;
            start = i + 1;
            runs++;
        }
    assert_in_range(runs, 2 * ENTRIES / 24, 2 * ENTRIES / 16); /* they are 20 long on average */
    assert_true(unaligned > runs / 2);
}

/* The footprint is read from the library's log, and must not come out as nothing if that changes. */
static void the_footprint_of_an_expression_is_its_result(void **state)
{
    (void)state;
    omk_device *device = omk_open("serial");
    struct workload workload;
    struct contender contender = {0};
    assert_true(workload_init(&workload, &apply_problem, 1000, 1, NULL) && workload_solve(&workload));
    assert_true(launcher_prepare(&workload, device, LAYOUT_DENSE, &contender));
    assert_int_equal(contender.footprint.input, 16000);
    assert_in_range(contender.footprint.allocated, 8000, 8100);
    contender_release(&contender);
    workload_free(&workload);
    omk_release(device);
}

static bool make_fresh(void *fresh) { return *(bool *)fresh = true; }

static bool spoil(void *fresh, int64_t repeats)
{
    assert_true(*(bool *)fresh && repeats == 1);
    *(bool *)fresh = false;
    return true;
}

static void spoilt_input_is_restored_before_every_repeat(void **state)
{
    (void)state;
    bool fresh = false;
    const struct contender contender = {.run = spoil, .restore = make_fresh, .state = &fresh};
    struct duel duel;
    assert_true(time_pairs(&contender, &contender, (struct effort){3, 1e-5}, &duel));
}

/* Notes which side ran, each time that it changes. */
static char turns[64];

static bool take_turn(void *state, int64_t repeats)
{
    (void)repeats;
    const size_t count = strlen(turns);
    if (count == 0 || turns[count - 1] != *(char *)state)
        turns[count] = *(char *)state;
    return true;
}

static void pairs_alternate_their_order(void **state)
{
    (void)state;
    const struct contender a = {.run = take_turn, .state = "a"}, b = {.run = take_turn, .state = "b"};
    struct duel duel;
    assert_true(time_pairs(&a, &b, (struct effort){.pairs = 4}, &duel));
    assert_string_equal(turns, "abababa"); /* ab to warm up, then ab ba ab ba */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_agrees),
        cmocka_unit_test(wrong_usage_gives_status_2),
        cmocka_unit_test(rows_are_chosen_by_patterns),
        cmocka_unit_test(a_missing_device_or_compiler_gives_status_1),
        cmocka_unit_test(wrong_results_are_caught),
        cmocka_unit_test(maps_name_each_row_once_in_runs),
        cmocka_unit_test(the_footprint_of_an_expression_is_its_result),
        cmocka_unit_test(spoilt_input_is_restored_before_every_repeat),
        cmocka_unit_test(pairs_alternate_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

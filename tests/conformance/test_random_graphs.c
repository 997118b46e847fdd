/* Random graphs give the same bits planned, with fuse=off and launched one by one.
 *
 * Launched one by one, a temporary starts as NaN and a discard writes NaN, which every step passes on. So the
 * values that a graph need not compute are known, and all others are compared. Compiling takes most of the
 * time, so several graphs share their steps, and differ in sizes, maps, values and selections.
 * RANDOM_GRAPHS=FIRST,COUNT,STEP chooses other graphs than the suite's. */
#include "random_graph.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The first runs keep their selections, since a small plan starts its threads only once it has been timed. */
enum { GRAPHS_ALIKE = 8, RUNS = 10, STEADY_RUNS = 6 };

/* Between them these reach every feat below, with few kernels to compile. */
static const long suite_scripts[] = {108, 1035, 4228};

static const char *const mode_names[] = {"one by one", "fuse=off", "planned"};

/* What plans say of themselves, and whether only the processor's back ends do that. */
static const struct {
    const char *words;
    bool needs_host;
} feats[] = {{"merged,", false},        {"unneeded stores dropped", false},
             {"dropped, since", false}, {"barrier", false},
             {"tiles of", true},        {"in scratch", true}};

struct tally {
    int plans_with[COUNT_OF(feats)];
    int64_t compared, left_out;
};

/* From a few points to several tiles for each thread. */
static int64_t draw_half(int number)
{
    static const int64_t least[GRAPHS_ALIKE] = {2, 5, 16, 30, 64, 200, 500, 1500};
    const int64_t half = least[number % GRAPHS_ALIKE];
    return random_below(4) == 0 ? half : half + random_below(half);
}

static void record_steps(struct world *world, int first, int end)
{
    for (int i = first; i < end; i++)
        take_step(world, i);
}

/* Some of its steps come from another graph. */
static omk_graph *record(struct world *world, const char *options)
{
    const struct script *script = world->script;
    assert_ok(omk_graph_begin(queue));
    record_steps(world, script->nested_first, script->nested_end);
    omk_graph *nested = keep(omk_graph_end(queue, "fuse=off"));
    assert_ok(omk_graph_begin(queue));
    record_steps(world, 0, script->nested_first);
    assert_ok(omk_graph_run(queue, nested));
    record_steps(world, script->nested_end, script->count);
    return keep(omk_graph_end(queue, options));
}

static void compare(int number, const struct world *worlds, omk_graph *const *graphs, struct tally *tally)
{
    for (int i = 0; i < LASTING_COUNT; i++) {
        const int64_t count = omk_array_count(lasting_array(&worlds[ONE_BY_ONE], i));
        const uint64_t *expected = bytes_of(lasting_array(&worlds[ONE_BY_ONE], i));
        for (int mode = UNFUSED; mode < MODE_COUNT; mode++) {
            const uint64_t *bits = bytes_of(lasting_array(&worlds[mode], i));
            for (int64_t at = 0; at < count; at++) {
                const bool is_known = !isnan(load_element(OMK_F64, expected, at));
                if (is_known && bits[at] != expected[at])
                    fail_at(HERE,
                            "graph %d, %s: element %" PRId64
                            " of lasting array %d is %.17Lg, not %.17Lg\n%s\n%s",
                            number, mode_names[mode], at, i, load_element(OMK_F64, bits, at),
                            load_element(OMK_F64, expected, at), describe_world(&worlds[mode]),
                            (char *)keep(omk_graph_describe(graphs[mode], NULL)));
                tally->compared += is_known;
                tally->left_out += !is_known;
            }
        }
    }
}

static void count_feats(omk_graph *graph, struct tally *tally)
{
    const char *plan = keep(omk_graph_describe(graph, NULL));
    for (int i = 0; i < COUNT_OF(feats); i++)
        tally->plans_with[i] += strstr(plan, feats[i].words) != NULL;
}

/* Runs come in pairs, with nothing between them but changes of variables and selections. */
static void try_graph(int number, const struct tools *tools, struct tally *tally)
{
    struct script script;
    struct world worlds[MODE_COUNT];
    const uint64_t seed = (uint64_t)number << 32;
    draw_script(number / GRAPHS_ALIKE, &script);
    for (int mode = 0; mode < MODE_COUNT; mode++) {
        random_seed(seed);
        make_world(&worlds[mode], mode, &script, tools, draw_half(number));
    }
    omk_graph *graphs[MODE_COUNT] = {NULL, record(&worlds[UNFUSED], "fuse=off"),
                                     record(&worlds[PLANNED], NULL)};
    for (int run = 0; run < RUNS; run++) {
        for (int mode = 0; mode < MODE_COUNT; mode++) {
            random_seed(seed + 1 + (uint64_t)run);
            if (run % 2 == 0)
                renew_values(&worlds[mode]);
            prepare_run(&worlds[mode], run >= STEADY_RUNS);
            if (mode == ONE_BY_ONE)
                record_steps(&worlds[mode], 0, script.count);
            else
                assert_ok(omk_graph_run(queue, graphs[mode]));
        }
        if (run % 2 == 1)
            compare(number, worlds, graphs, tally);
        count_feats(graphs[PLANNED], tally);
    }
}

struct choice {
    long first, count, step;
};

static struct choice read_choice(char *text)
{
    long numbers[] = {0, 1, 1};
    for (int i = 0; i < COUNT_OF(numbers) && *text; i++) {
        numbers[i] = strtol(text, &text, 10);
        text += *text == ',';
    }
    if (*text || numbers[0] < 0 || numbers[1] < 1 || numbers[2] < 1)
        fail_at(HERE, "RANDOM_GRAPHS needs FIRST[,COUNT[,STEP]]");
    return (struct choice){numbers[0], numbers[1], numbers[2]};
}

/* Graphs with the same steps share their kernels. */
static void try_graphs(struct choice choice, struct tally *tally)
{
    const long end = choice.first + choice.count * choice.step;
    for (long number = choice.first; number < end; free_everything()) {
        const struct tools tools = make_tools();
        for (const long script = number / GRAPHS_ALIKE; number < end && number / GRAPHS_ALIKE == script;
             number += choice.step)
            try_graph((int)number, &tools, tally);
    }
}

TEST(random_graphs_give_the_same_bits_planned_unfused_and_launched)
{
    char *chosen = getenv("RANDOM_GRAPHS");
    struct tally tally = {0};
    if (chosen) {
        try_graphs(read_choice(chosen), &tally);
        print_message("%" PRId64 " values compared, and %" PRId64 " left out\n", tally.compared,
                      tally.left_out);
        for (int i = 0; i < COUNT_OF(feats); i++)
            print_message("%d plans had '%s'\n", tally.plans_with[i], feats[i].words);
        return;
    }
    for (int i = 0; i < COUNT_OF(suite_scripts); i++)
        try_graphs((struct choice){suite_scripts[i] * GRAPHS_ALIKE, GRAPHS_ALIKE, 1}, &tally);
    const char *backend = omk_backend_name(omk_device_backend(device));
    const bool is_host = strcmp(backend, "serial") == 0 || strcmp(backend, "openmp") == 0;
    for (int i = 0; i < COUNT_OF(feats) && runs_specialised_code(); i++)
        if (tally.plans_with[i] == 0 && (is_host || !feats[i].needs_host))
            fail_at(HERE, "no plan had '%s'", feats[i].words);
    assert_true(tally.compared > 4 * tally.left_out);
}

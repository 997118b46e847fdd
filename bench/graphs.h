/* Graphs: what fusing and replaying gain, and how the time to plan grows. */
#ifndef BENCH_GRAPHS_H
#define BENCH_GRAPHS_H

#include "suite.h"

extern const struct problem chain_problem, element_problem, tiny_problems[2], planning_problems[3];
extern const struct rival unfused_rival, launches_rival, short_graphs_rival;

/* launcher_prepare, for a problem that has a recipe. */
bool graph_prepare(const struct workload *workload, omk_device *device, enum layout layout,
                   struct contender *contender);

/* clang-format off */
#define PLANNING_CASES(name, index) \
    {"plan_" name "/1k", &planning_problems[index], 1000, .rows = {{LAYOUT_DENSE, &short_graphs_rival, 0, 0}}}, \
    {"plan_" name "/10k", &planning_problems[index], 10000, .rows = {{LAYOUT_DENSE, &short_graphs_rival, 0, 0}}}

/* Only a CPU has tiles, and with them a target for the elements. */
#define GRAPH_CASES(element_must, element_aim) \
    {"graph_chain/16M", &chain_problem, 16 << 20, .rows = {{LAYOUT_DENSE, &unfused_rival, 3, 4.5}}}, \
    {"graph_elements/20k", &element_problem, 20000, .rows = {{LAYOUT_TILED, &unfused_rival, element_must, element_aim}}}, \
    {"graph_merged/20", &tiny_problems[0], 8, .rows = {{LAYOUT_DENSE, &launches_rival, 2, 5}}}, \
    {"graph_apart/20", &tiny_problems[1], 8, .rows = {{LAYOUT_DENSE, &launches_rival, 2, 5}}}, \
    PLANNING_CASES("chain", 0), PLANNING_CASES("slices", 1), PLANNING_CASES("solver", 2)
/* clang-format on */

#endif

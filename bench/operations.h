/* Expressions, reductions, copies and indexed views: their problems, and the cases that every suite has. */
#ifndef BENCH_OPERATIONS_H
#define BENCH_OPERATIONS_H

#include "suite.h"

extern const struct problem apply_problem, sum_problem, max_problem, argmin_problem, dot_problem,
    dot_and_read_problem, square_sum_problems[2], state_sum_problems[2], cumulative_sum_problem, copy_problem,
    transpose_problem, wave_speed_problem, rusanov_runs_problem, rusanov_random_problem, scatter_add_problem;

/* These two are omnikern itself, doing less. */
extern const struct rival launch_rival, trip_rival;

/* For a workload of sum_problem. */
bool partial_sums_agree(const struct workload *workload, const double *sums, size_t count);

/* clang-format off */
#define ON_OWN_DENSE(rival, must, aim) {LAYOUT_DENSE, rival, must, aim}
#define ON_BOTH_LAYOUTS(rival, must, aim) {LAYOUT_TILED, rival, must, aim}, ON_OWN_DENSE(rival, must, aim)
#define OF_READ(read) ON_OWN_DENSE(read, 0.85, 0.97)

/* The arguments are a suite's rivals. A face of rusanov has two of the points that the name counts. */
#define OPERATION_CASES(read, copy, indexed) \
    {"apply/32M", &apply_problem, 32 << 20, .rows = {ON_OWN_DENSE(&launch_rival, 0.9, 1.0)}}, \
    {"sum/32M", &sum_problem, 32 << 20, .rows = {OF_READ(read)}}, \
    {"max/32M", &max_problem, 32 << 20, .rows = {OF_READ(read)}}, \
    {"dot/32M", &dot_problem, 32 << 20, .rows = {OF_READ(read)}}, \
    {"sum_axis0/4096x4096", &square_sum_problems[0], 4096, .rows = {OF_READ(read)}}, \
    {"sum_axis1/4096x4096", &square_sum_problems[1], 4096, .rows = {OF_READ(read)}}, \
    {"transpose/4096x4096", &transpose_problem, 4096, .rows = {ON_OWN_DENSE(copy, 0.5, 0.8)}}, \
    {"rusanov_runs/1M", &rusanov_runs_problem, 1 << 19, .rows = {ON_BOTH_LAYOUTS(indexed, 1.5, 2.5)}}, \
    {"rusanov_random/1M", &rusanov_random_problem, 1 << 19, .rows = {ON_OWN_DENSE(indexed, 0.95, 1.3)}}, \
    {"argmin/32M", &argmin_problem, 32 << 20, .rows = {ON_OWN_DENSE(read, 0, 0)}}, \
    {"cumulative_sum/32M", &cumulative_sum_problem, 32 << 20, .rows = {ON_OWN_DENSE(copy, 0, 0)}}, \
    {"sum_axis0/4Mx5", &state_sum_problems[0], 4 << 20, .rows = {ON_BOTH_LAYOUTS(read, 0, 0)}}, \
    {"sum_axis1/4Mx5", &state_sum_problems[1], 4 << 20, .rows = {ON_BOTH_LAYOUTS(read, 0, 0)}}, \
    {"cfl/4M", &wave_speed_problem, 4 << 20, .rows = {{LAYOUT_TILED, read, 0, 0}}}, \
    {"scatter_add/8M", &scatter_add_problem, 8 << 20, .rows = {ON_OWN_DENSE(read, 0, 0)}}, \
    {"dot_and_read/1000", &dot_and_read_problem, 1000, .rows = {ON_OWN_DENSE(&trip_rival, 0, 0)}}
/* clang-format on */

#endif

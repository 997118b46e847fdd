#include "operations.h"

#include "failure.h"

#include <stdio.h>
#include <string.h>

/* ---- What omnikern is asked ---- */

/* As a loop would that is done with each result before it makes the next. */
static omk_status apply(struct launcher *launcher)
{
    omk_release(launcher->arrays[2]);
    launcher->arrays[2] = omk_apply(launcher->queue, launcher->kernel, 2, launcher->args);
    return launcher->arrays[2] ? OMK_OK : omk_last_status();
}

static omk_status reduce(struct launcher *launcher)
{
    const struct problem *problem = launcher->problem;
    return omk_reduce_into(launcher->queue, problem->reduction, launcher->arrays[0], OMK_AXES(problem->axis),
                           launcher->arrays[1]);
}

static omk_status dot(struct launcher *launcher)
{
    omk_array *const *arrays = launcher->arrays;
    return omk_dot_into(launcher->queue, arrays[0], arrays[1], OMK_ALL_AXES, arrays[2]);
}

static omk_status dot_and_read(struct launcher *launcher)
{
    double result;
    const omk_status status = dot(launcher);
    return status == OMK_OK ? omk_read(launcher->queue, launcher->arrays[2], &result, sizeof result) : status;
}

static omk_status cumulative_sum(struct launcher *launcher)
{
    return omk_cumulative_sum_into(launcher->queue, launcher->arrays[0], 0, launcher->arrays[1]);
}

static omk_status transpose(struct launcher *launcher)
{
    omk_array *view = omk_permute(launcher->arrays[0], OMK_AXES(1, 0));
    const omk_status status = omk_copy(launcher->queue, launcher->arrays[1], view);
    omk_release(view);
    return status;
}

static omk_status find_fastest_wave(struct launcher *launcher)
{
    const omk_arg *args = launcher->args, fastest = omk_combine(OMK_MAX, launcher->arrays[2]);
    return omk_launch(launcher->queue, launcher->kernel, OMK_ARGS(args[0], args[1], fastest));
}

static omk_status launch_through_maps(struct launcher *launcher)
{
    return omk_launch(launcher->queue, launcher->kernel, launcher->count - 1, launcher->args + 1);
}

static omk_status scatter_add(struct launcher *launcher)
{
    const omk_arg targets = omk_combine(OMK_SUM, launcher->arrays[1]);
    return omk_launch(launcher->queue, launcher->kernel, OMK_ARGS(launcher->args[2], targets));
}

/* ---- What it should answer ---- */

/* Kahan's summation: a plain sum of 32M numbers may be too rough to check against. */
struct sum {
    double value, lost;
};

static double add(struct sum *sum, double term)
{
    const double corrected = term - sum->lost, next = sum->value + corrected;
    sum->lost = (next - sum->value) - corrected;
    return sum->value = next;
}

static double sum_of(const double *terms, int64_t count, int64_t stride)
{
    struct sum sum = {0};
    for (int64_t i = 0; i < count; i++)
        add(&sum, terms[i * stride]);
    return sum.value;
}

static void solve_apply(const struct workload *workload, void *output)
{
    const double *a = workload->dense.array[0], *b = workload->dense.array[1];
    for (int64_t i = 0; i < workload->points; i++)
        ((double *)output)[i] = a[i] + 3 * b[i];
}

/* A vector is a table of one column. */
static void solve_sum(const struct workload *workload, void *output)
{
    const double *table = workload->dense.array[0];
    const int64_t rows = workload->dense.size;
    const int64_t columns = (int64_t)(workload_size(workload, 0) / sizeof *table) / rows;
    const bool down = workload->problem->axis == 0;
    for (int64_t i = 0; i < (down ? columns : rows); i++)
        ((double *)output)[i] =
            down ? sum_of(table + i, rows, columns) : sum_of(table + i * columns, columns, 1);
}

static int64_t place_of_largest(const struct workload *workload, double sign)
{
    const double *x = workload->dense.array[0];
    int64_t place = 0;
    for (int64_t i = 1; i < workload->points; i++)
        if (sign * x[i] > sign * x[place])
            place = i;
    return place;
}

static void solve_max(const struct workload *workload, void *output)
{
    *(double *)output = ((const double *)workload->dense.array[0])[place_of_largest(workload, 1)];
}

static void solve_argmin(const struct workload *workload, void *output)
{
    *(int64_t *)output = place_of_largest(workload, -1);
}

static void solve_dot(const struct workload *workload, void *output)
{
    const double *a = workload->dense.array[0], *b = workload->dense.array[1];
    struct sum sum = {0};
    for (int64_t i = 0; i < workload->points; i++)
        add(&sum, a[i] * b[i]);
    *(double *)output = sum.value;
}

static void solve_cumulative_sum(const struct workload *workload, void *output)
{
    const double *x = workload->dense.array[0];
    struct sum sum = {0};
    for (int64_t i = 0; i < workload->points; i++)
        ((double *)output)[i] = add(&sum, x[i]);
}

static void solve_copy(const struct workload *workload, void *output)
{
    memcpy(output, workload->dense.array[0], workload_size(workload, 0));
}

static void solve_transpose(const struct workload *workload, void *output)
{
    const double *from = workload->dense.array[0];
    const int64_t size = workload->dense.size;
    for (int64_t row = 0; row < size; row++)
        for (int64_t column = 0; column < size; column++)
            ((double *)output)[row * size + column] = from[column * size + row];
}

bool partial_sums_agree(const struct workload *workload, const double *sums, size_t count)
{
    *(double *)workload->dense.array[1] = sum_of(sums, (int64_t)count, 1);
    return workload_agrees(workload, "the hand-written read");
}

/* ---- The problems ---- */

/* clang-format off */
#define VALUES SCALAR_INPUT(1, 2)
#define FIVE_VALUES INPUT(5, 0, {1, 2})
#define RESULT(how_many, components) {.kind = OPERAND_OUTPUT, .extent = (how_many), .shape = {components}}
#define ONE_RESULT RESULT(ONLY_ONE, 0)
#define MAP {.kind = OPERAND_MAP}
#define BUILT_IN(title, our_call, solution) \
    .name = (title), .type = OMK_F64, .call = (our_call), .solve = (solution)
#define SUM(summed_axis, input, output) \
    BUILT_IN("sum", reduce, solve_sum), .frugal = true, .reduction = OMK_SUM, .axis = (summed_axis), \
    .operands = {input, output}
#define RUSANOV(shortest, longest) { \
    "rusanov", "euler.c", "rusanov", OMK_F64, .call = launch_through_maps, \
    .shortest_run = (shortest), .longest_run = (longest), \
    .operands = {{.kind = OPERAND_STATE, .extent = TWO_FOR_EACH_POINT, .shape = {5}, .values = {SUBSONIC_VALUES}}, \
                 MAP, MAP, INPUT(3, 0, {-1, 1}), NUMBER(1.4)}}

const struct problem apply_problem = {
    BUILT_IN("apply", apply, solve_apply), .frugal = true, .makes_result = true,
    .parameters = "a, b", .expression = "a + 3*b", .operands = {VALUES, VALUES, SCALAR_OUTPUT}};

const struct problem sum_problem = {SUM(0, VALUES, ONE_RESULT)};

const struct problem square_sum_problems[2] = {
    {SUM(0, VALUES, RESULT(EACH_ROW, 0)), .square = true}, {SUM(1, VALUES, RESULT(EACH_ROW, 0)), .square = true}};

const struct problem state_sum_problems[2] = {
    {SUM(0, FIVE_VALUES, RESULT(ONLY_ONE, 5))}, {SUM(1, FIVE_VALUES, SCALAR_OUTPUT)}};

const struct problem max_problem = {
    BUILT_IN("max", reduce, solve_max), .frugal = true, .reduction = OMK_MAX, .operands = {VALUES, ONE_RESULT}};

const struct problem argmin_problem = {
    BUILT_IN("argmin", reduce, solve_argmin), .frugal = true, .reduction = OMK_ARGMIN,
    .operands = {VALUES, {.kind = OPERAND_OUTPUT, .extent = ONLY_ONE, .is_place = true}}};

const struct problem dot_problem = {
    BUILT_IN("dot", dot, solve_dot), .frugal = true, .operands = {VALUES, VALUES, ONE_RESULT}};

const struct problem dot_and_read_problem = {
    BUILT_IN("dot", dot_and_read, solve_dot), .operands = {VALUES, VALUES, ONE_RESULT}};

const struct problem cumulative_sum_problem = {
    BUILT_IN("cumulative_sum", cumulative_sum, solve_cumulative_sum), .frugal = true,
    .operands = {VALUES, SCALAR_OUTPUT}};

const struct problem copy_problem = {BUILT_IN("copy", NULL, solve_copy), .operands = {VALUES, SCALAR_OUTPUT}};

const struct problem transpose_problem = {
    BUILT_IN("transpose", transpose, solve_transpose), .square = true, .operands = {VALUES, SCALAR_OUTPUT}};

const struct problem wave_speed_problem = {
    "wave_speed", "wave_speed.c", "wave_speed", OMK_F64, .call = find_fastest_wave, .serial = true, .frugal = true,
    .operands = {SUBSONIC_STATE, NUMBER(1.4), ONE_RESULT}};

const struct problem rusanov_runs_problem = RUSANOV(8, 32), rusanov_random_problem = RUSANOV(1, 1);

const struct problem scatter_add_problem = {
    "scatter_add", "deposit.c", "deposit", OMK_F64, .call = scatter_add, .serial = true,
    .operands = {RESULT(ONE_FOR_EIGHT_POINTS, 0), MAP, VALUES}};
/* clang-format on */

/* ---- omnikern as its own baseline ---- */

static bool prepare_launch(const struct workload *workload, const struct setting *setting,
                           struct contender *contender)
{
    return launcher_prepare_launch(workload, setting->device, LAYOUT_DENSE, contender);
}

const struct rival launch_rival = {"launch", "the same expression, launched into an array that exists",
                                   MEASURE_SPEEDUP, .prepare = prepare_launch};

static bool run_trips(void *state, int64_t repeats)
{
    omk_queue *queue = omk_default_queue(omk_array_device(state));
    for (int64_t i = 0; i < repeats; i++) {
        double result;
        if (omk_fill(queue, state, omk_real((double)i + 1)) != OMK_OK ||
            omk_read(queue, state, &result, sizeof result) != OMK_OK)
            return FAIL_IN_LIBRARY();
        if (result != (double)i + 1)
            return FAIL("an element that was set to %g reads as %g", (double)i + 1, result);
    }
    return true;
}

static bool prepare_trip(const struct workload *workload, const struct setting *setting,
                         struct contender *contender)
{
    (void)workload;
    omk_array *element = omk_array_new(setting->device, OMK_F64, 0, NULL, NULL);
    *contender = (struct contender){.run = run_trips, .release = omk_release, .state = element};
    snprintf(contender->note, sizeof contender->note,
             "times are for a whole call and the read of its result");
    return element || FAIL_IN_LIBRARY();
}

const struct rival trip_rival = {"trip",
                                 "omk_fill of one element, then omk_read; the time as a multiple of theirs",
                                 MEASURE_COST, .prepare = prepare_trip};

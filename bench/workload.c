#include "workload.h"

#include "failure.h"
#include "host.h"
#include "random.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_COMPONENTS = 512,
    /* Arrays that start at the same place in a page would fight over cache sets. */
    STAGGER = 7 * 64
};

static const double tolerance = 1e-12;

static double element(const void *array, omk_type type, int64_t index)
{
    if (type == OMK_I64)
        return (double)((const int64_t *)array)[index];
    return type == OMK_F64 ? ((const double *)array)[index] : ((const uint32_t *)array)[index];
}

static void fill_input(const struct workload *workload, int index)
{
    const struct operand *operand = &workload->problem->operands[index];
    const int64_t components = operand_components(operand);
    int64_t last = COUNT(operand->values) - 1;
    while (last > 0 && operand->values[last].low == operand->values[last].high)
        last--;

    void *array = workload->dense.array[index];
    const bool real = workload->problem->type == OMK_F64;
    const int64_t rows = workload_rows(workload, index);
#pragma omp parallel for schedule(static) num_threads(workload->threads)
    for (int64_t point = 0; point < rows; point++)
        for (int64_t c = 0; c < components; c++) {
            const int64_t at = point * components + c;
            const struct interval range = operand->values[c < last ? c : last];
            const double value =
                range.low + (range.high - range.low) * random_uniform(1 + at * MAX_OPERANDS + index);
            if (real)
                ((double *)array)[at] = value;
            else
                ((uint32_t *)array)[at] = (uint32_t)value;
        }
}

static bool add_operand(struct workload *workload, int index)
{
    const struct operand *operand = &workload->problem->operands[index];
    workload->dense.number[index] = operand->number;
    if (operand->kind == OPERAND_STRUCT)
        workload->dense.bytes = operand->bytes;
    if (operand_components(operand) == 0)
        return true;
    if (operand_components(operand) > MAX_COMPONENTS)
        return FAIL("%s: an operand has more than %d components", workload->problem->name, MAX_COMPONENTS);

    const size_t offset = (size_t)index * STAGGER;
    workload->memory[index] = host_allocate(offset + workload_size(workload, index));
    if (!workload->memory[index])
        return false;
    workload->dense.array[index] = (char *)workload->memory[index] + offset;
    if (operand->kind == OPERAND_INPUT || operand->kind == OPERAND_STATE)
        fill_input(workload, index);
    if (operand->kind != OPERAND_STATE)
        return true;
    workload->initial[index] = host_allocate(workload_size(workload, index));
    if (workload->initial[index])
        memcpy(workload->initial[index], workload->dense.array[index], workload_size(workload, index));
    return workload->initial[index];
}

static bool fill_maps(const struct workload *workload)
{
    const struct problem *problem = workload->problem;
    int32_t *maps[MAX_OPERANDS];
    int count = 0;
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (problem->operands[i].kind == OPERAND_MAP)
            maps[count++] = workload->dense.array[i];
    if (problem->longest_run > 0)
        return random_runs(maps, count, workload->points, problem->shortest_run, problem->longest_run);
    for (int i = 0; i < count; i++)
        random_entries(maps[i], workload->points, workload_rows(workload, 0));
    return true;
}

static bool is_written(const struct operand *operand)
{
    return operand->kind == OPERAND_OUTPUT || operand->kind == OPERAND_STATE;
}

/* Gives the memory what a written operand holds before a run. */
static void reset(const struct workload *workload, int index, void *memory)
{
    host_clear(memory, workload_size(workload, index), workload->threads);
    if (workload->initial[index])
        memcpy(memory, workload->initial[index], workload_size(workload, index));
}

bool workload_init(struct workload *workload, const struct problem *problem, int64_t size, int threads,
                   struct toolchain *toolchain)
{
    const int64_t stored_points = problem->stencil  ? size * size * size
                                  : problem->square ? size * size
                                                    : size;
    *workload = (struct workload){
        .problem = problem,
        .toolchain = toolchain,
        .threads = threads,
        .stored_points = stored_points,
        .points = problem->stencil ? (size - 2) * (size - 2) * (size - 2) : stored_points,
        .granule = problem->stencil  ? 1
                   : problem->serial ? size
                                     : GRANULE,
        .dense.size = size,
    };
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (!add_operand(workload, i))
            return false;
    workload_clear_outputs(workload);
    return fill_maps(workload);
}

bool workload_solve(struct workload *workload)
{
    const struct problem *problem = workload->problem;
    struct call call = workload->dense;
    void *output = NULL;
    for (int i = 0; i < MAX_OPERANDS; i++) {
        if (!is_written(&problem->operands[i]))
            continue;
        output = call.array[i] = workload->expected[i] = host_allocate(workload_size(workload, i));
        if (!output)
            return false;
        reset(workload, i, output);
    }
    if (problem->solve) {
        problem->solve(workload, output);
        return true;
    }

    char file[64];
    snprintf(file, sizeof file, "plain_%s.c", problem->name);
    const struct baseline *plain = toolchain_load(workload->toolchain, file, "", TUNING_PLAIN);
    if (!plain)
        return false;
    workload->plain = plain->loop;
    host_run(plain->loop, &call, workload->granule, workload->threads);
    return true;
}

void workload_free(struct workload *workload)
{
    for (int i = 0; i < MAX_OPERANDS; i++) {
        free(workload->memory[i]);
        free(workload->expected[i]);
        free(workload->initial[i]);
    }
    *workload = (struct workload){0};
}

int workload_point_shape(const struct workload *workload, int operand, int64_t shape[OMK_MAX_RANK])
{
    const struct problem *problem = workload->problem;
    const int64_t size = workload->dense.size;
    const struct {
        int rank;
        int64_t extent;
    } forms[] = {[EACH_POINT] = {problem->stencil ? 3 : 1 + problem->square, size},
                 [TWO_FOR_EACH_POINT] = {1, 2 * size},
                 [ONE_FOR_EIGHT_POINTS] = {1, (size + 7) / 8},
                 [EACH_ROW] = {1, size},
                 [ONLY_ONE] = {0, 1}},
      form = forms[problem->operands[operand].extent];
    for (int axis = 0; axis < form.rank; axis++)
        shape[axis] = form.extent;
    return form.rank;
}

int64_t workload_rows(const struct workload *workload, int operand)
{
    int64_t shape[OMK_MAX_RANK], rows = 1;
    for (int axis = workload_point_shape(workload, operand, shape); axis-- > 0;)
        rows *= shape[axis];
    return rows;
}

size_t workload_size(const struct workload *workload, int operand)
{
    const struct problem *problem = workload->problem;
    return workload_rows(workload, operand) * operand_components(&problem->operands[operand]) *
           omk_type_size(operand_type(problem, operand));
}

int64_t workload_bytes_per_point(const struct workload *workload)
{
    size_t total = 0;
    for (int i = 0; i < MAX_OPERANDS; i++)
        total += workload_size(workload, i) * (workload->initial[i] ? 2 : 1);
    return (int64_t)total / workload->stored_points;
}

void workload_clear_outputs(const struct workload *workload)
{
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (is_written(&workload->problem->operands[i]))
            reset(workload, i, workload->dense.array[i]);
}

static bool output_agrees(const struct workload *workload, int index, const char *who)
{
    const omk_type type = operand_type(workload->problem, index);
    const int64_t components = operand_components(&workload->problem->operands[index]);
    const int64_t count = workload_rows(workload, index) * components;
    const void *expected = workload->expected[index], *actual = workload->dense.array[index];

    double allowed[MAX_COMPONENTS] = {0};
    for (int64_t at = 0; type == OMK_F64 && at < count; at += components)
        for (int64_t c = 0; c < components; c++) {
            const double error = tolerance * fabs(element(expected, type, at + c));
            allowed[c] = error > allowed[c] ? error : allowed[c];
        }

    for (int64_t at = 0; at < count; at += components)
        for (int64_t c = 0; c < components; c++) {
            const double wanted = element(expected, type, at + c), got = element(actual, type, at + c);
            if (!isfinite(wanted) || !(fabs(got - wanted) <= allowed[c]))
                return FAIL("%s: %s gives %.17g and the plain loop %.17g (operand %d, point %" PRId64
                            ", component %" PRId64 ")",
                            workload->problem->name, who, got, wanted, index, at / components, c);
        }
    return true;
}

bool workload_agrees(const struct workload *workload, const char *who)
{
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (workload->expected[i] && !output_agrees(workload, i, who))
            return false;
    return true;
}

/* The cases for an OpenCL device, against kernels written by hand and launched through OpenCL itself. */
#include "failure.h"
#include "opencl_dense.h"
#include "opencl_direct.h"
#include "operations.h"
#include "sources.h"
#include "suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Planes are padded for the widest vector in the largest group, and then staggered over the cache's sets. */
enum { MAX_WIDTH = 16, MAX_GROUP = 256, STAGGER = 3 * MAX_WIDTH };

struct by_hand {
    struct direct direct;
    void *buffers[MAX_OPERANDS], *kernels[2];
    int64_t pitch, vector_pitch; /* in elements, and in the vectors of the kernel in use */
    struct direct_argument arguments[MAX_OPERANDS + 1];
    struct direct_launch launch;
};

static bool run(void *state, int64_t repeats)
{
    const struct by_hand *hand = state;
    return direct_run(&hand->direct, &hand->launch, repeats);
}

static void release(void *state)
{
    struct by_hand *hand = state;
    for (size_t i = 0; i < COUNT(hand->buffers); i++)
        direct_release_buffer(hand->buffers[i]);
    for (size_t i = 0; i < COUNT(hand->kernels); i++)
        direct_release_kernel(hand->kernels[i]);
    direct_close(&hand->direct);
    free(hand);
}

/* Makes an operand's buffer from its dense array, or if it has one, reads that back. */
static bool move_planes(struct by_hand *hand, const struct workload *workload, int index)
{
    const int64_t components = operand_components(&workload->problem->operands[index]);
    const size_t size = (size_t)(components * hand->pitch) * sizeof(double);
    const bool reads = hand->buffers[index];
    double *planes = malloc(size), *dense = workload->dense.array[index];
    if (!planes)
        return FAIL("out of memory");
    bool moved = !reads || direct_read(&hand->direct, hand->buffers[index], planes, size);
    for (int64_t point = 0; moved && point < (reads ? workload->points : hand->pitch); point++)
        for (int64_t c = 0, first = point % workload->points * components; c < components; c++)
            if (reads)
                dense[first + c] = planes[c * hand->pitch + point];
            else
                planes[c * hand->pitch + point] = dense[first + c];
    if (!reads)
        moved = (hand->buffers[index] = direct_buffer(&hand->direct, planes, size)) != NULL;
    free(planes);
    return moved;
}

static bool add_arguments(struct by_hand *hand, const struct workload *workload)
{
    const int64_t granule = (int64_t)MAX_WIDTH * MAX_GROUP;
    const struct operand *operands = workload->problem->operands;
    hand->pitch = (workload->points + granule - 1) / granule * granule + STAGGER;
    int count = 0;
    for (; count < MAX_OPERANDS && operands[count].kind != OPERAND_NONE; count++) {
        const struct operand *operand = &operands[count];
        if (operand->kind == OPERAND_STRUCT)
            hand->arguments[count] = (struct direct_argument){operand->size, operand->bytes};
        else if (operand->kind == OPERAND_NUMBER)
            hand->arguments[count] = (struct direct_argument){sizeof operand->number, &operand->number};
        else if (move_planes(hand, workload, count))
            hand->arguments[count] = (struct direct_argument){sizeof(void *), &hand->buffers[count]};
        else
            return false;
    }
    hand->arguments[count] = (struct direct_argument){sizeof hand->vector_pitch, &hand->vector_pitch};
    hand->launch = (struct direct_launch){.arguments = hand->arguments, .count = (unsigned)count + 1};
    return true;
}

struct style {
    void *kernel;
    int width;
    size_t group;
};

static void use_style(struct by_hand *hand, int64_t points, struct style style)
{
    const size_t vectors = (size_t)(points + style.width - 1) / style.width;
    hand->vector_pitch = hand->pitch / style.width;
    hand->launch.kernel = style.kernel;
    hand->launch.group = style.group < vectors ? style.group : vectors;
    hand->launch.range = (vectors + hand->launch.group - 1) / hand->launch.group * hand->launch.group;
}

static void *build(const struct by_hand *hand, const struct problem *problem, int width)
{
    char file[64], options[64];
    snprintf(file, sizeof file, "opencl_%s.c", problem->name);
    snprintf(options, sizeof options, "-cl-std=CL1.2 -w -DWIDTH=%d", width);
    char *source = source_with_headers(file, PASTE_ALL);
    void *kernel = source ? direct_kernel(&hand->direct, source, options) : NULL;
    free(source);
    return kernel;
}

/* Keeps the fastest of scalars and the device's own vectors, in groups of two sizes. A quick run tries one.
 */
static bool tune(struct contender *contender, const struct workload *workload, const struct setting *setting)
{
    struct by_hand *hand = contender->state;
    const int widths[] = {direct_vector_width(&hand->direct), 1};
    struct style best = {0};
    double least = INFINITY;
    for (int i = 0; i < (widths[0] > 1 && !setting->quick ? 2 : 1); i++) {
        if (!(hand->kernels[i] = build(hand, workload->problem, widths[i])))
            return false;
        const size_t limit = direct_largest_group(&hand->direct, hand->kernels[i]);
        for (size_t group = setting->quick ? MAX_GROUP : MAX_GROUP / 4; group <= MAX_GROUP; group *= 4) {
            const struct style style = {hand->kernels[i], widths[i], group < limit ? group : limit};
            double seconds;
            use_style(hand, workload->points, style);
            if (!time_best(contender, setting->effort, &seconds))
                return false;
            best = seconds < least ? style : best;
            least = fmin(least, seconds);
        }
    }
    if (!best.kernel)
        return FAIL("the baseline could not be timed");
    use_style(hand, workload->points, best);
    snprintf(contender->note, sizeof contender->note, "the baseline has vectors of %d, in groups of %zu",
             best.width, hand->launch.group);
    return true;
}

static bool prepare_unchecked(const struct workload *workload, const struct setting *setting,
                              struct contender *contender)
{
    struct by_hand *hand = calloc(1, sizeof *hand);
    if (!hand)
        return FAIL("out of memory");
    *contender = (struct contender){.run = run, .release = release, .state = hand};
    workload_clear_outputs(workload);
    return direct_open(setting->device, &hand->direct) && add_arguments(hand, workload) &&
           tune(contender, workload, setting);
}

static bool prepare(const struct workload *workload, const struct setting *setting,
                    struct contender *contender)
{
    bool ready = prepare_unchecked(workload, setting, contender) && run(contender->state, 1);
    for (int i = 0; i < MAX_OPERANDS && ready; i++)
        ready = !workload->expected[i] || move_planes(contender->state, workload, i);
    return ready && workload_agrees(workload, "the hand-written OpenCL kernel");
}

static bool measure_ceilings(const struct setting *setting, struct ceilings *ceilings)
{
    return measure_triad(setting, 16 << 20, prepare_unchecked, ceilings);
}

static const struct rival opencl_rival = {
    "opencl", "written by hand in OpenCL C for a structure of arrays, with its vectors and groups tuned",
    MEASURE_SPEEDUP, .prepare = prepare};
static const struct rival calls_rival = {
    "calls", "clSetKernelArg for each argument, then clEnqueueNDRangeKernel; the times are for a launch",
    MEASURE_COST, .prepare = prepare};

/* clang-format off */
#define OVER_OPENCL {LAYOUT_TILED, &opencl_rival, 0.9, 1.2}

static const struct bench_case cases[] = {
    {"navier_stokes/4M", &navier_stokes_problem, 4 << 20, .rows = {OVER_OPENCL}},
    {"euler/4M", &euler_problem, 4 << 20, .rows = {OVER_OPENCL}},
    {"triad/4M", &triad_problem, 4 << 20, .rows = {OVER_OPENCL}},
    {"launch/8", &blend_problem, 8, .rows = {{LAYOUT_TILED, &calls_rival, 1.3, 1.05}}},

    OPERATION_CASES(&opencl_read_rival, &opencl_copy_rival, &opencl_indexed_rival),
};
/* clang-format on */

const struct suite opencl_suite = {{"opencl"}, cases, COUNT(cases), measure_ceilings};

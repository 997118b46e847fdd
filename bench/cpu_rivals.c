#include "cpu_rivals.h"

#include "failure.h"
#include "host.h"
#include "operations.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A compiled loop with its arguments. */
struct job {
    loop_function *loop;
    struct call call;
    int64_t granule;
    int threads;
    double *planes; /* the expert's arrays */
    struct backup state;
};

static bool run_job(void *state, int64_t repeats)
{
    const struct job *job = state;
    for (int64_t i = 0; i < repeats; i++)
        host_run(job->loop, &job->call, job->granule, job->threads);
    return true;
}

static void release_job(void *state)
{
    struct job *job = state;
    backup_release(&job->state);
    free(job->planes);
    free(job);
}

/* A job on the workload's dense arrays, owned by the contender. */
static struct job *new_job(const struct workload *workload, loop_function *function,
                           struct contender *contender)
{
    struct job *job = malloc(sizeof *job);
    if (!job) {
        bench_complain("out of memory");
        return NULL;
    }
    *job = (struct job){function, workload->dense, workload->granule, .threads = workload->threads};
    *contender = (struct contender){.run = run_job, .release = release_job, .state = job};
    return job;
}

/* ---- The plain loop ---- */

static bool restore_job(void *state) { return backup_restore(&((struct job *)state)->state); }

/* omnikern restores the states of both sides, so both find the caches alike. */
static bool prepare_plain(const struct workload *workload, const struct setting *setting,
                          struct contender *contender)
{
    struct job *job = new_job(workload, workload->plain, contender);
    if (!job || !workload->initial[0])
        return job;
    workload_clear_outputs(workload);
    omk_array *states = launcher_array(workload, 0, omk_default_queue(setting->device), LAYOUT_WRAPPED);
    const bool saved = backup_make(&job->state, states);
    omk_release(states);
    contender->restore = restore_job;
    return saved && run_job(job, 1) && restore_job(job) && run_job(job, 1) &&
           workload_agrees(workload, "the plain loop on restored states");
}

const struct rival plain_rival = {"plain",
                                  "the same function in an OpenMP loop over dense arrays, -O3 -march=native",
                                  MEASURE_SPEEDUP, .prepare = prepare_plain};
const struct rival serial_rival = {"serial", "the plain loop on one thread, where threads would race",
                                   MEASURE_SPEEDUP, .prepare = prepare_plain};

/* ---- The expert's loop ---- */

/* One block holds all planes, an odd number of cache lines apart so that they fall in different sets. */
static bool make_planes(const struct workload *workload, struct job *job)
{
    enum { LINE = 8, PAGE = 512 }; /* in doubles */
    const int64_t pitch = (workload->stored_points + PAGE - 1) / PAGE * PAGE + (int64_t)3 * LINE;
    job->call.pitch = pitch;
    job->planes = host_allocate(pitch * workload_bytes_per_point(workload));
    if (!job->planes)
        return false;

    double *plane = job->planes;
    for (int i = 0; i < MAX_OPERANDS; i++) {
        job->call.array[i] = plane;
        for (int64_t c = 0; c < operand_components(&workload->problem->operands[i]); c++, plane += pitch)
            host_clear(plane, pitch * sizeof *plane, job->threads);
    }
    return true;
}

/* Copies the inputs into their planes, or the outputs out of theirs. */
static void transpose(const struct workload *workload, const struct job *job, bool inputs)
{
    const int64_t pitch = job->call.pitch;
    for (int i = 0; i < MAX_OPERANDS; i++) {
        const struct operand *operand = &workload->problem->operands[i];
        if (operand->kind != (inputs ? OPERAND_INPUT : OPERAND_OUTPUT))
            continue;
        const int64_t components = operand_components(operand);
        double *dense = workload->dense.array[i], *planes = job->call.array[i];
#pragma omp parallel for schedule(static) num_threads(job->threads)
        for (int64_t point = 0; point < workload->stored_points; point++)
            for (int64_t c = 0; c < components; c++)
                if (inputs)
                    planes[c * pitch + point] = dense[point * components + c];
                else
                    dense[point * components + c] = planes[c * pitch + point];
    }
}

static bool prepare_expert(const struct workload *workload, const struct setting *setting,
                           struct contender *contender)
{
    char file[64];
    snprintf(file, sizeof file, "expert_%s.c", workload->problem->name);
    const struct baseline *expert = toolchain_load(setting->toolchain, file, "", TUNING_EXPERT);
    struct job *job = expert ? new_job(workload, expert->loop, contender) : NULL;
    if (!job || !make_planes(workload, job))
        return false;
    contender->handicapped = !expert->vectorised;
    if (contender->handicapped)
        snprintf(contender->note, sizeof contender->note,
                 "this compiler did not vectorise the expert's loop");

    transpose(workload, job, true);
    run_job(job, 1);
    transpose(workload, job, false);
    return workload_agrees(workload, "the expert's loop");
}

const struct rival expert_rival = {
    "expert", "a hand-written structure of arrays, omp simd, -ffast-math, full vector width", MEASURE_SPEEDUP,
    .prepare = prepare_expert};

/* ---- Bare streaming loops ---- */

static const struct baseline *load_stream(const struct problem *problem, struct toolchain *toolchain)
{
    char counts[2][MAX_OPERANDS * 4] = {""};
    for (int writes = 0; writes < 2; writes++)
        for (int i = 0, length = 0; i < MAX_OPERANDS; i++) {
            const struct operand *operand = &problem->operands[i];
            const int count =
                (operand->kind == OPERAND_OUTPUT) == writes ? (int)operand_components(operand) : 0;
            length += snprintf(counts[writes] + length, sizeof counts[writes] - length, "%d,", count);
        }
    char preamble[128];
    snprintf(preamble, sizeof preamble, "#define READS %s\n#define WRITES %s\n", counts[0], counts[1]);
    return toolchain_load(toolchain, "stream.c", preamble, TUNING_WIDE);
}

/* A streaming loop has no result to compare, but it must write everything. It writes sums of inputs. */
static bool writes_every_output(const struct workload *workload, struct job *job)
{
    workload_clear_outputs(workload);
    run_job(job, 1);
    for (int i = 0; i < MAX_OPERANDS; i++) {
        const double *output = workload->dense.array[i];
        const bool written = workload->problem->operands[i].kind == OPERAND_OUTPUT;
        const size_t count = written ? workload_size(workload, i) / sizeof *output : 0;
        for (size_t at = 0; at < count; at++)
            if (output[at] == 0)
                return FAIL("%s: the streaming loop skipped element %zu", workload->problem->name, at);
    }
    return true;
}

/* Leaves the contender set to the fastest variant. */
static bool find_best_stream(const struct workload *workload, const struct setting *setting,
                             struct contender *contender, double *best_seconds)
{
    const struct baseline *stream = load_stream(workload->problem, setting->toolchain);
    struct job *job = stream ? new_job(workload, stream->loop, contender) : NULL;
    if (!job || !time_variants(contender, setting->effort, &job->call.variant, STREAM_VARIANTS, best_seconds))
        return false;
    const struct stream_style style = stream_style_of(job->call.variant);
    snprintf(contender->note, sizeof contender->note, "best stream: %s stores, prefetch %d lines ahead, %s",
             style.non_temporal ? "non-temporal" : "ordinary", style.prefetch_lines,
             style.places == 1 ? "one place" : "two places");
    return writes_every_output(workload, job);
}

static bool prepare_stream(const struct workload *workload, const struct setting *setting,
                           struct contender *contender)
{
    double seconds;
    return find_best_stream(workload, setting, contender, &seconds);
}

const struct rival stream_rival = {
    "stream", "the best of twelve bare loops with the same reads and writes; the share of its bandwidth",
    MEASURE_SHARE, .prepare = prepare_stream};

/* ---- The fastest read and the fastest copy ---- */

static bool prepare_read(const struct workload *workload, const struct setting *setting,
                         struct contender *contender)
{
    const struct baseline *read = toolchain_load(setting->toolchain, "read.c", "", TUNING_WIDE);
    struct job *job = read ? new_job(workload, read->loop, contender) : NULL;
    if (!job)
        return false;
    for (job->call.variant = 0; job->call.variant < READ_VARIANTS; job->call.variant++) {
        workload_clear_outputs(workload);
        if (!run_job(job, 1) || !workload_agrees(workload, "a read loop"))
            return false;
    }

    double seconds;
    if (!time_variants(contender, setting->effort, &job->call.variant, READ_VARIANTS, &seconds))
        return false;
    const struct stream_style style = read_style_of(job->call.variant);
    snprintf(contender->note, sizeof contender->note,
             "best read: %.1f GB/s, %d at once, prefetch %d lines ahead",
             1e-9 * (double)workload_size(workload, 0) / seconds, style.places, style.prefetch_lines);
    return true;
}

const struct rival cpu_read_rival = {
    "read", "the best of twelve bare loops that add up as many bytes; the share of its bandwidth",
    MEASURE_SHARE, prepare_read, &sum_problem};

static void copy_with_memcpy(const struct call *call, int64_t begin, int64_t end)
{
    memcpy((double *)call->array[1] + begin, (double *)call->array[0] + begin,
           (end - begin) * sizeof(double));
}

static bool prepare_copy(const struct workload *workload, const struct setting *setting,
                         struct contender *contender)
{
    double stream_seconds, memcpy_seconds;
    if (!find_best_stream(workload, setting, contender, &stream_seconds))
        return false;
    struct job *job = contender->state;
    loop_function *stream = job->loop;
    job->loop = copy_with_memcpy;
    if (!time_best(contender, setting->effort, &memcpy_seconds) || !workload_agrees(workload, "memcpy"))
        return false;
    if (stream_seconds < memcpy_seconds)
        job->loop = stream;
    else
        snprintf(contender->note, sizeof contender->note, "best copy: memcpy on each thread");
    return true;
}

const struct rival cpu_copy_rival = {
    "copy", "the best of memcpy and twelve streaming loops, on as many bytes; the share of its bandwidth",
    MEASURE_SHARE, prepare_copy, &copy_problem};

/* ---- An empty parallel region ---- */

static bool run_regions(void *state, int64_t repeats)
{
    (void)state;
    for (int64_t i = 0; i < repeats; i++) {
#pragma omp parallel num_threads(2)
        __asm__ volatile(""); /* or the compiler removes the region */
    }
    return true;
}

static bool prepare_region(const struct workload *workload, const struct setting *setting,
                           struct contender *contender)
{
    (void)workload, (void)setting;
    *contender = (struct contender){.run = run_regions};
    snprintf(contender->note, sizeof contender->note, "times are for a whole launch%s",
             getenv("OMP_WAIT_POLICY") ? "; OMP_WAIT_POLICY is set, and changes the region's" : "");
    return true;
}

const struct rival region_rival = {
    "region", "an empty OpenMP region of two threads; a launch's time as a fraction of it", MEASURE_COST,
    .prepare = prepare_region};

/* ---- Ceilings ---- */

static bool measure_bandwidth(const struct setting *setting, double *bytes_per_second)
{
    const int64_t size = size_to_run(&triad_problem, 32 << 20, setting);
    struct workload workload;
    struct contender stream = {0};
    double seconds;
    const bool measured =
        workload_init(&workload, &triad_problem, size, setting->threads, setting->toolchain) &&
        find_best_stream(&workload, setting, &stream, &seconds);
    if (measured)
        *bytes_per_second = (double)(size * workload_bytes_per_point(&workload)) / seconds;
    contender_release(&stream);
    workload_free(&workload);
    return measured;
}

static bool measure_arithmetic(const struct setting *setting, double *operations_per_second)
{
    const struct baseline *peak = toolchain_load(setting->toolchain, "peak.c", "", TUNING_WIDE);
    if (!peak)
        return false;
    const int64_t size = (int64_t)setting->threads << (setting->quick ? 10 : 16);
    struct job job = {peak->loop, {.number = {0.999, 0.001}, .size = size}, 1, .threads = setting->threads};
    double seconds;
    if (!time_best(&(struct contender){.run = run_job, .state = &job}, setting->effort, &seconds))
        return false;
    *operations_per_second = (double)size * PEAK_OPERATIONS / seconds;
    return true;
}

bool cpu_measure_ceilings(const struct setting *setting, struct ceilings *ceilings)
{
    return measure_bandwidth(setting, &ceilings->bytes) && measure_arithmetic(setting, &ceilings->operations);
}

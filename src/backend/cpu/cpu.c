/* The serial and openmp back ends. Work runs in the call that gives it. */
#include "backend/cpu/cpu.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/blas.h"
#include "backend/selection.h"
#include "base/error.h"

enum { TILE_WIDTH = 16, ALIGNMENT = 64, MAX_THREADS = 4096 };

struct cpu {
    int threads;
    void *compiler;
    struct memory_pool *pool;
};

struct program {
    struct module module;
    struct cost cost;
};

/* The serial back end has all but the first. */
static const struct option option_table[] = {
    {"threads", OPTION_INTEGER, "N", NULL,
     "threads for large launches; by default OMP_NUM_THREADS, else one for each processor that the process "
     "may use"},
    DEVICE_ID_OPTION,
    {"cc", OPTION_TEXT, "COMPILER", NULL,
     "gcc or clang, by name or path; by default OMNIKERN_CC, else the first of cc, gcc and clang"},
    {"cflags", OPTION_TEXT, "FLAGS", NULL, "more flags for the compiler, separated by blanks"},
    {"vector-math", OPTION_CHOICE, "auto|libmvec|sleef|none", "auto", "the library of SIMD math functions"},
    {"stream-threshold", OPTION_SIZE, "SIZE", NULL,
     "launches that move more bytes use streaming stores and prefetch; by default the size of the caches"},
    {"pool-size", OPTION_SIZE, "SIZE", NULL,
     "the most freed memory that is kept for new arrays; by default an eighth of the machine's"},
    {0},
};

static int count_devices(void) { return 1; }

static omk_status choose_threads(const struct options *options, const struct host *host, int *threads)
{
    const int64_t asked = options_find(options, "threads") ? options_number(options, "threads") : 1;
    if (asked == 0 || asked > MAX_THREADS)
        return failure(OMK_INVALID, "option threads needs a number from 1 to %d, got %d", MAX_THREADS,
                       (int)asked);
    *threads = asked > 0 ? (int)asked : omp_get_max_threads();
    if (asked < 0 && !getenv("OMP_NUM_THREADS"))
        *threads = (int)smaller(*threads, host->processors);
    return OMK_OK;
}

static omk_status open_device(const struct options *options, struct device_info *info, void **device)
{
    struct host host;
    host_describe(&host);
    omk_status status = select_only_device(options, host.name);
    if (status == OMK_OK)
        status = choose_threads(options, &host, &info->threads);
    if (status == OMK_OK)
        status = compiler_open(options, &host, &info->target);
    if (status != OMK_OK)
        return status;
    const int64_t pool_size = options_number(options, "pool-size");
    struct memory_pool *pool = memory_pool_open(pool_size >= 0 ? pool_size : host.memory / POOL_SHARE);
    struct cpu *cpu = pool ? malloc(sizeof *cpu) : NULL;
    if (!cpu) {
        memory_pool_close(pool);
        compiler_close(info->target.state);
        return out_of_memory();
    }
    *cpu = (struct cpu){info->threads, info->target.state, pool};
    *device = cpu;

    snprintf(info->name, sizeof info->name, "%s", host.name);
    info->memory = host.memory;
    info->stream_threshold = options_number(options, "stream-threshold");
    if (info->stream_threshold < 0)
        info->stream_threshold = host.last_cache;
    info->target.tile_width = TILE_WIDTH;
    info->target.alignment = ALIGNMENT;
    return OMK_OK;
}

static void close_device(void *device)
{
    struct cpu *cpu = device;
    compiler_close(cpu->compiler);
    memory_pool_close(cpu->pool);
    free(cpu);
}

static omk_status allocate(void *device, struct allocation *allocation, bool zero)
{
    return memory_allocate(((struct cpu *)device)->pool, allocation, zero);
}

static void free_allocation(void *device, const struct allocation *allocation)
{
    memory_free(((struct cpu *)device)->pool, allocation);
}

static void *address_of(struct place place)
{
    return place.allocation ? (char *)place.allocation->handle + place.offset : place.host;
}

static omk_status copy(void *device, struct place to, struct place from, size_t size)
{
    team_copy(((struct cpu *)device)->threads, address_of(to), address_of(from), size);
    return OMK_OK;
}

static omk_status load(void *device, const void *code, size_t size, void **loaded)
{
    (void)device;
    struct program *program = calloc(1, sizeof *program);
    const omk_status status = program ? module_load(code, size, &program->module) : out_of_memory();
    if (status == OMK_OK)
        *loaded = program;
    else
        free(program);
    return status;
}

static void unload(void *device, void *program)
{
    (void)device;
    module_unload(&((struct program *)program)->module);
    free(program);
}

static omk_status launch(void *device, void *loaded, const struct dispatch *dispatch)
{
    struct program *program = loaded;
    team_run(((struct cpu *)device)->threads, (range_function *)program->module.entry, &program->cost,
             dispatch);
    return OMK_OK;
}

static range_function *function_of(void *program)
{
    return (range_function *)((struct program *)program)->module.entry;
}

static void run_team(void *device, void (*body)(void *context, int thread, int threads), void *context)
{
    team_call(((struct cpu *)device)->threads, body, context);
}

static const struct host_access host_access = {function_of, run_team, team_barrier};

static omk_status open_target(const char *architecture, struct target *target)
{
    const struct cpu_level *level = cpu_level_named(architecture);
    const omk_status status =
        level ? compiler_open_for(level, &(struct options){.tables = {option_table}}, target) : OMK_INVALID;
    target->tile_width = TILE_WIDTH;
    target->alignment = ALIGNMENT;
    return status;
}

static void close_target(struct target *target) { compiler_close(target->state); }

#define CPU_FUNCTIONS                                                                               \
    .count = count_devices, .open = open_device, .close = close_device, .allocate = allocate,       \
    .free = free_allocation, .copy = copy, .compile = compiler_run, .load = load, .unload = unload, \
    .launch = launch, .host = &host_access, .blas = &cpu_blas, .target_open = open_target,          \
    .target_close = close_target, .suits = compiler_suits

const struct omk_backend serial_backend = {.name = "serial", .options = option_table + 1, CPU_FUNCTIONS};
const struct omk_backend openmp_backend = {
    .name = "openmp", .alias = "cpu", .options = option_table, CPU_FUNCTIONS};

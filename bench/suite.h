/* What is compared on one kind of device. To add a kind, define a suite and list it in bench.c. */
#ifndef BENCH_SUITE_H
#define BENCH_SUITE_H

#include "launcher.h"

/* Where and how hard to measure. */
struct setting {
    omk_device *device;
    struct toolchain *toolchain;
    int threads; /* for loops on the host */
    struct effort effort;
    bool quick; /* small sizes */
};

/* How a row's ratio and targets read. */
enum measure {
    MEASURE_SPEEDUP, /* their time over ours */
    MEASURE_SHARE,   /* the same, as a percentage */
    MEASURE_COST     /* our time over theirs, for a whole launch: less is better */
};

typedef bool prepare_function(const struct workload *workload, const struct setting *setting,
                              struct contender *contender);

/* A kind of baseline. */
struct rival {
    const char *name, *description;
    enum measure measure;
    /* Sets the baseline up and checks its results. The contender is released even after a failure. */
    prepare_function *prepare;
    /* Unless this is NULL, the baseline is given this problem, at a size with as many bytes as the case's. */
    const struct problem *stand_in;
};

/* Named CASE/LAYOUT/RIVAL. */
struct row {
    enum layout layout;
    const struct rival *rival;
    double must, aim; /* 0 where there is no target */
};

enum { MAX_ROWS = 4 };

struct bench_case {
    const char *name;
    const struct problem *problem;
    int64_t size;              /* the extent of each point axis */
    struct row rows[MAX_ROWS]; /* neighbours with one layout share omnikern's arrays */
    bool one_thread;
};

/* What the machine can do, per second. */
struct ceilings {
    double bytes, operations;
    const char *subject; /* what has them, if not the host's threads */
};

struct suite {
    const char *backends[4];
    const struct bench_case *cases;
    size_t case_count;
    bool (*measure_ceilings)(const struct setting *setting, struct ceilings *ceilings);
};

extern const struct suite cpu_suite, opencl_suite, gpu_suite;

/* The ceilings of a device that tells no peak of arithmetic: those of the triad that `prepare` sets up. */
bool measure_triad(const struct setting *setting, int64_t size, prepare_function *prepare,
                   struct ceilings *ceilings);

/* The size to run at: a quick setting caps it, at a whole number of granules. */
static inline int64_t size_to_run(const struct problem *problem, int64_t size, const struct setting *setting)
{
    const int64_t cap = problem->quick_size ? problem->quick_size
                        : problem->stencil  ? 37
                        : problem->square   ? 148
                                            : 2501 * GRANULE;
    return setting->quick && size > cap ? cap : size;
}

#endif

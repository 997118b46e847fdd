/* A problem at one size: its data in dense host arrays, and the results that everyone must reproduce. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "problems.h"
#include "toolchain.h"

struct workload {
    const struct problem *problem;
    struct toolchain *toolchain; /* borrowed */
    int threads;
    int64_t stored_points, points; /* they differ by a stencil's border */
    int64_t granule;               /* for host_run */
    struct call dense;             /* the user's own arrays */
    loop_function *plain;
    void *expected[MAX_OPERANDS]; /* each output, as the plain loop computes it */
    void *initial[MAX_OPERANDS];  /* each state, before anything has run */
    void *memory[MAX_OPERANDS];
};

/* Makes the inputs, which are the same in every run. */
bool workload_init(struct workload *workload, const struct problem *problem, int64_t size, int threads,
                   struct toolchain *toolchain);
/* Compiles the plain loop and runs it, to fill `expected`. */
bool workload_solve(struct workload *workload);
/* Accepts a zeroed or half-built workload. */
void workload_free(struct workload *workload);

/* Gives the extents of an array operand's point axes, and returns how many there are. */
int workload_point_shape(const struct workload *workload, int operand, int64_t shape[OMK_MAX_RANK]);
/* Their product. */
int64_t workload_rows(const struct workload *workload, int operand);
/* The size of an operand's dense array; 0 if it has none. */
size_t workload_size(const struct workload *workload, int operand);
/* What a point must read and write. A stencil's neighbours count as cached. */
int64_t workload_bytes_per_point(const struct workload *workload);

/* To check a contender: clear the dense outputs, which also restores the states, have it put its results
 * there, and compare. Integers must be equal, and reals within 1e-12 of their component's largest value.
 * `who` is for the message. */
void workload_clear_outputs(const struct workload *workload);
bool workload_agrees(const struct workload *workload, const char *who);

#endif

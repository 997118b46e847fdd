/* The cases for a CPU, with their targets. The targets are for a processor with AVX-512. */
#include "cpu_rivals.h"
#include "failure.h"
#include "graphs.h"
#include "matmul.h"
#include "operations.h"

/* clang-format off */
#define OVER_PLAIN(must, aim) {LAYOUT_TILED, &plain_rival, must, aim}
#define OVER_EXPERT {LAYOUT_TILED, &expert_rival, 0.95, 1.3}
#define OF_STREAM {LAYOUT_TILED, &stream_rival, 0.85, 0.97}
#define ON_DENSE(aim) {LAYOUT_WRAPPED, &plain_rival, 0.95, aim}

static const struct bench_case cases[] = {
    {"navier_stokes/2k", &navier_stokes_problem, 2048, .rows = {OVER_PLAIN(4.5, 7), OVER_EXPERT, ON_DENSE(2)}},
    {"navier_stokes/4M", &navier_stokes_problem, 4 << 20, .rows = {OVER_PLAIN(2.5, 4), OVER_EXPERT, ON_DENSE(2)}},
    {"euler/2k", &euler_problem, 2048, .rows = {OVER_PLAIN(2.5, 4), OVER_EXPERT, ON_DENSE(2)}},
    {"euler/4M", &euler_problem, 4 << 20, .rows = {OVER_PLAIN(0, 0), OF_STREAM, OVER_EXPERT, ON_DENSE(2)}},
    {"black_scholes/1M", &black_scholes_problem, 1 << 20, .rows = {OVER_PLAIN(3, 5), OVER_EXPERT, ON_DENSE(2)}},
    {"triad/32M", &triad_problem, 32 << 20, .rows = {OVER_PLAIN(0, 0), OF_STREAM, OVER_EXPERT, ON_DENSE(2)}},
    {"stencil/256", &stencil_problem, 256, .rows = {ON_DENSE(1.3)}},
    {"launch/8", &blend_problem, 8, .rows = {{LAYOUT_TILED, &region_rival, 0.5, 0.1}}},

    OPERATION_CASES(&cpu_read_rival, &cpu_copy_rival, &plain_rival),
    {"rusanov_runs/4k", &rusanov_runs_problem, 2048, .rows = {OVER_PLAIN(0, 0), ON_OWN_DENSE(&plain_rival, 0, 0)}},
    {"scatter_add/1M", &scatter_add_problem, 1 << 20, .rows = {ON_OWN_DENSE(&serial_rival, 0, 0)}},
    MATMUL_CASE(&cblas_rival),
    GRAPH_CASES(1.8, 2.5),

    {"hllc/2000", &hllc_problem, 2000, .one_thread = true, .rows = {OVER_PLAIN(0, 0)}},
    {"tensor/2000", &tensor_problem, 2000, .one_thread = true, .rows = {OVER_PLAIN(2.5, 0)}},
    {"reactions/2000", &reactions_problem, 2000, .one_thread = true, .rows = {OVER_PLAIN(2.5, 0)}},
    {"newton/2000", &newton_problem, 2000, .one_thread = true, .rows = {OVER_PLAIN(0, 0)}},
    {"newton_fixed/2000", &newton_fixed_problem, 2000, .one_thread = true, .rows = {OVER_PLAIN(0, 0)}},
    {"hash/2000", &hash_problem, 2000, .one_thread = true, .rows = {OVER_PLAIN(0, 0)}},
};
/* clang-format on */

const struct suite cpu_suite = {{"serial", "openmp"}, cases, COUNT(cases), cpu_measure_ceilings};

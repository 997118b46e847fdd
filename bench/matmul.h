/* omk_matmul against the BLAS called directly. */
#ifndef BENCH_MATMUL_H
#define BENCH_MATMUL_H

#include "suite.h"

extern const struct problem matmul_problem;
extern const struct rival cblas_rival, gpu_blas_rival;

/* clang-format off */
#define MATMUL_CASE(rival) {"matmul/1024", &matmul_problem, 1024, .rows = {{LAYOUT_DENSE, rival, 0.97, 1.0}}}
/* clang-format on */

#endif

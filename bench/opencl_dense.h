/* The OpenCL baselines that work on dense buffers. */
#ifndef BENCH_OPENCL_DENSE_H
#define BENCH_OPENCL_DENSE_H

#include "suite.h"

extern const struct rival opencl_read_rival, opencl_copy_rival, opencl_indexed_rival;

#endif

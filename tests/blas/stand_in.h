/* A CBLAS that multiplies nothing, but passes for OpenBLAS and MKL and notes how it is called. */
#ifndef BLAS_STAND_IN_H
#define BLAS_STAND_IN_H

struct stand_in {
    const char *configuration;
    int threads, mkl_threads;
    struct {
        int calls, threads, mkl_threads;
    } seen;
};

#endif

/* The timed loops of operators.py, which compiles this file. Each gives the seconds of one repeat, or -1. */
#include <omp.h>
#include <stdint.h>

typedef void execute_function(const void *handle, const double *in, double *out);
typedef int multiply_function(void *queue, void *matrix, int axis, double alpha, void *in, double beta,
                              void *out);
typedef int copy_function(void *queue, void *to, void *from);
typedef int finish_function(void *queue);

/* As PyFR drives libxsmm: a static loop over blocks, each of which is a dense matrix of its own. */
double time_blocks(execute_function *execute, const void *handle, const double *in, int64_t in_size,
                   double *out, int64_t out_size, int64_t blocks, int threads, int repeats)
{
    const double start = omp_get_wtime();
    for (int repeat = 0; repeat < repeats; repeat++) {
#pragma omp parallel for schedule(static) num_threads(threads) if (threads > 1)
        for (int64_t block = 0; block < blocks; block++)
            execute(handle, in + block * in_size, out + block * out_size);
    }
    return (omp_get_wtime() - start) / repeats;
}

double time_multiply(multiply_function *multiply, finish_function *finish, void *queue, void *matrix,
                     void *in, double beta, void *out, int repeats)
{
    int failed = 0;
    const double start = omp_get_wtime();
    for (int repeat = 0; repeat < repeats; repeat++)
        failed |= multiply(queue, matrix, 1, 1, in, beta, out);
    return failed || finish(queue) ? -1 : (omp_get_wtime() - start) / repeats;
}

double time_copy(copy_function *copy, finish_function *finish, void *queue, void *to, void *from, int repeats)
{
    int failed = 0;
    const double start = omp_get_wtime();
    for (int repeat = 0; repeat < repeats; repeat++)
        failed |= copy(queue, to, from);
    return failed || finish(queue) ? -1 : (omp_get_wtime() - start) / repeats;
}

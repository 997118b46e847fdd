/* The functions of libxsmm 2 that PyFR's own OpenMP back end calls, as plain loops in double precision. With
 * them that back end can be the tests' reference where libxsmm is not installed. */
#include <stdlib.h>
#include <string.h>

struct product {
    int rows, width, columns, in_pitch, out_pitch;
    double alpha, beta, matrix[];
};

void libxsmm_init(void);
void libxsmm_finalize(void);
unsigned long long libxsmm_timer_tick(void);
struct product *libxsmm_fsspmdm_create(int type, int rows, int width, int columns, int pitch, int in_pitch,
                                       int out_pitch, const double *alpha, const double *beta,
                                       const double *matrix, int streams, void *timer);
void libxsmm_fsspmdm_execute(const struct product *product, const double *in, double *out);
void libxsmm_fsspmdm_destroy(struct product *product);

void libxsmm_init(void) {}
void libxsmm_finalize(void) {}
unsigned long long libxsmm_timer_tick(void) { return 0; }

struct product *libxsmm_fsspmdm_create(int type, int rows, int width, int columns, int pitch, int in_pitch,
                                       int out_pitch, const double *alpha, const double *beta,
                                       const double *matrix, int streams, void *timer)
{
    (void)streams, (void)timer;
    const size_t size = sizeof(double) * (size_t)rows * (size_t)columns;
    struct product *product = type == 0 && pitch == columns ? malloc(sizeof *product + size) : NULL;
    if (product) {
        *product = (struct product){rows, width, columns, in_pitch, out_pitch, *alpha, *beta};
        memcpy(product->matrix, matrix, size);
    }
    return product;
}

void libxsmm_fsspmdm_execute(const struct product *product, const double *in, double *out)
{
    for (int row = 0; row < product->rows; row++)
        for (int lane = 0; lane < product->width; lane++) {
            double sum = 0;
            for (int column = 0; column < product->columns; column++)
                sum +=
                    product->matrix[row * product->columns + column] * in[column * product->in_pitch + lane];
            const int at = row * product->out_pitch + lane;
            out[at] = product->alpha * sum + (product->beta != 0 ? product->beta * out[at] : 0);
        }
}

void libxsmm_fsspmdm_destroy(struct product *product) { free(product); }

/* Tensor contractions by libxsmm 2. They stand in for the xsmm back ends in a libCEED that lacks those. */
#ifndef BENCH_XSMM_H
#define BENCH_XSMM_H

void xsmm_open(const char *path);

/* out[a][j][c] = the sum over b of matrix[j][b] * in[a][b][c], with libCEED's arguments. */
int xsmm_contract(void *unused, int a_count, int b_count, int c_count, int j_count, const double *matrix,
                  int transposes, int adds, const double *in, double *out);

#endif

/* The Poisson operator in libCEED 0.11 or 0.12, which is opened at run time. Its failures end the program. */
#ifndef BENCH_CEED_H
#define BENCH_CEED_H

#include "baselines/baseline.h"
#include "space.h"

/* `diffuse` is the loop of baselines/ceed_diffuse.c. */
void ceed_open(const char *path, loop_function *diffuse);

/* The space's mesh, with the geometry that libCEED's own basis and gallery work out from its nodes. */
struct ceed_mesh {
    const struct space *space;
    int32_t *element_nodes;
    double *metric;
};
struct ceed_mesh ceed_mesh_new(const struct space *space);
void ceed_mesh_free(struct ceed_mesh *mesh);

/* A back end is such as "avx/blocked". With "+libxsmm" after that, xsmm.c does its tensor contractions. */
struct ceed_operator;
struct ceed_operator *ceed_operator_new(const char *backend, const struct ceed_mesh *mesh, double *in,
                                        double *out);
void ceed_operator_apply(const struct ceed_operator *op);
void ceed_operator_free(struct ceed_operator *op);

#endif

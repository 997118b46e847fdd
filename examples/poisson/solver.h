/* Solves -div grad u = f in the unit cube, with u = 0 on its boundary, and never forms a matrix. */
#ifndef SOLVER_H
#define SOLVER_H

#include "space.h"

struct solver {
    struct space space;
    omk_kernel *diffuse;
    omk_array *metric, *volume, *exact; /* fields */
    omk_array *solution, *residual, *direction;
    omk_array *norm;      /* the residual's, squared */
    omk_graph *iteration; /* of conjugate gradients */
};

/* It starts from u = 0. Free its space at the end. */
struct solver solver_new(omk_device *device, int order, int size);

/* Records out = A in, for the stiffness matrix A of all nodes. */
void record_operator(const struct solver *solver, omk_array *in, omk_array *out);

/* Iterates until the residual has shrunk by that factor, and gives the number of iterations. */
int solve(const struct solver *solver, double tolerance);
/* The L2 norm of the difference from the exact solution. */
double solution_error(const struct solver *solver);

#endif

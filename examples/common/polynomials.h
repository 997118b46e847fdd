/* Polynomials on the line from -1 to 1. */
#ifndef POLYNOMIALS_H
#define POLYNOMIALS_H

/* The n points of Gauss's rule, in rising order, and their weights. */
void gauss_rule(int n, double *points, double *weights);
/* The n points of Lobatto's rule, which include both ends. */
void lobatto_points(int n, double *points);

/* The polynomial that is 1 at node j and 0 at the others, at x. It also gives its slope. */
double lagrange(int n, const double *nodes, int j, double x, double *slope);

#endif

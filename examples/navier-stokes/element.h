/* The reference element: the cube from -1 to 1, with n Gauss-Legendre points along each axis, x fastest. */
#ifndef ELEMENT_H
#define ELEMENT_H

#include <omnikern.h>

enum { MAX_ORDER = 6, MAX_LINE = MAX_ORDER + 1 };

/* The operators act on values at the n^3 points, on vectors there (three values a point), or on values at
 * three faces (n^2 for each axis): the low ones, at -1, or the high ones. */
struct element {
    int n;
    double node[MAX_LINE], weight[MAX_LINE];
    omk_operator *to_low, *to_high;         /* points to faces */
    omk_operator *gradient, *gradient_high; /* the corrected gradient is the sum of these two */
    omk_operator *divergence, *divergence_low, *divergence_high; /* and the divergence, of these three */
    omk_operator *mean;                                          /* points to one value */
};

/* Its operators are kept until release_kept. */
struct element element_new(int order);

#endif

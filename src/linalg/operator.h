/* Operators: constant matrices, and the kernels that apply them. */
#ifndef LINALG_OPERATOR_H
#define LINALG_OPERATOR_H

#include "codegen/matrix.h"
#include "launch/kernel.h"

struct omk_operator {
    struct matrix *matrix;
    omk_kernel *_Atomic kernels[2][2]; /* by whether the type is float32, and whether beta is used */
};

/* Borrowed. It takes (in, out, alpha, beta). NULL, with a draft, on failure. */
omk_kernel *operator_kernel(omk_operator *self, omk_type type, bool reads_output);

#endif

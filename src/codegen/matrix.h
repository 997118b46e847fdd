/* A constant matrix, as the generators see it. */
#ifndef CODEGEN_MATRIX_H
#define CODEGEN_MATRIX_H

#include "base/text.h"

struct matrix {
    int64_t rows, columns;
    double values[]; /* in C order */
};

#endif

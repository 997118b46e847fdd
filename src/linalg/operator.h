/* Operators: constant matrices, and the ways in which they are applied. Failures are drafted. */
#ifndef LINALG_OPERATOR_H
#define LINALG_OPERATOR_H

#include "launch/launch.h"

/* In the order in which they are tried, which is also that of the option's values. */
enum provider { PROVIDER_AUTO, PROVIDER_GATHER, PROVIDER_SPARSE, PROVIDER_DENSE, PROVIDER_BLAS };

/* How an operator is applied to one type on one kind of target. It is counted. */
struct method {
    enum provider provider;
    struct matrix *matrix;  /* NULL for PROVIDER_BLAS */
    omk_kernel *kernels[2]; /* for beta = 0, and for any other */
};

struct omk_operator {
    struct entries *entries;
    enum provider provider;
    /* By dialect, by whether the target is a processor, and by whether the type is float32. */
    struct method *_Atomic methods[DIALECT_OPENCL + 1][2][2];
    /* For PROVIDER_BLAS. The list only grows, and at its head, so a reader needs no lock. */
    struct transpose {
        struct transpose *next;
        omk_array *array;
    } * _Atomic transposes;
};

/* out = alpha * A * in + beta * out, along the last axis of both. They may be banks. */
struct product {
    omk_operator *matrix;
    double alpha, beta;
    omk_array *in, *out;
};

/* operator.c */
omk_operator *operator_new(int64_t rows, int64_t columns, const double *values, const char *options);

/* multiply.c. Here the product's arrays are multiplied along the axis that is given. */
omk_status operator_multiply(omk_queue *queue, struct product product, int axis);
void move_axis_last(struct layout *layout, int axis);

/* method.c */
const char *provider_name(enum provider provider);
/* What that provider does on such a target. NULL, with OMK_UNAVAILABLE and the reason, if it declines. */
struct method *method_new(struct entries *entries, enum provider provider, const struct target *target,
                          omk_type type);
/* The kernel of a method that has a matrix, and its arguments. */
enum { MULTIPLY_ARGUMENTS = MULTIPLY_BETA + 1 };
omk_kernel *method_kernel(const struct method *method, const struct product *product, omk_arg *args);

/* choice.c: borrowed, and chosen at the first call. It reads and writes neither array. */
const struct method *choose_method(omk_device *device, const struct product *product);

/* trial.c: which of two methods with matrices is faster, as timed now or at any time before. `faster`
 * arrives as the best guess. A bundle that has made the choice stands for the trial, in an entry of this
 * name. */
#define CHOICE_ENTRY "choice %.*s"
omk_status find_faster(omk_device *device, const struct product *product, struct method *const *pair,
                       int *faster);

/* multiply_blas.c */
omk_status multiply_by_matmul(omk_queue *queue, const struct product *product);

extern const struct option operator_options[];

#endif

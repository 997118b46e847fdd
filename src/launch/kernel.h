/* Kernels, and what they remember of the structs that they were given. */
#ifndef LAUNCH_KERNEL_H
#define LAUNCH_KERNEL_H

#include <pthread.h>
#include <string.h>

#include "base/options.h"
#include "codegen/loop.h"

struct history;

enum { DIALECT_COUNT = DIALECT_OPENCL + 1 };

struct omk_kernel {
    uint64_t identity;
    struct text function, label; /* the label is "file:function" */
    struct text convention;      /* of an instance; see convention.h */
    struct source *source;
    enum math_mode math;
    bool runs_in_order; /* on the host its points see each other's writes, so one thread takes them all */
    struct expression_kernel *expression; /* or NULL; see instance.h */
    struct qfunction *qfunction;          /* or NULL; see qfunction.h */
    struct matrix *matrix;   /* counted; NULL unless it multiplies by one, and then has code of its own */
    struct foreign *foreign; /* NULL unless another compiler made its code; see foreign.h */
    omk_kernel *specials[DIALECT_COUNT];           /* owned, or NULL; see special.h */
    struct general_tables *_Atomic general_tables; /* the matrix, for the general built-ins */
    omk_kernel *owner;                             /* of an instance; it is not retained */
    int hidden_count, hidden_end; /* of the run of an instance's parameters that the user did not give */

    /* One reading for each meaning of omk_real_t, made when first needed. */
    pthread_mutex_t lock;
    struct reading {
        struct signature *signature;
        struct history *histories[OMK_MAX_ARGUMENTS];
    } readings[2];
};

/* Where a parameter's argument comes in the user's call, from 1. */
static inline int kernel_position(const omk_kernel *kernel, int index)
{
    return index + 1 - (index >= kernel->hidden_end ? kernel->hidden_count : 0);
}

static inline bool kernel_has_instances(const omk_kernel *kernel)
{
    return kernel->expression || kernel->qfunction;
}

static inline bool kernel_is_built_in(const omk_kernel *kernel)
{
    return strncmp(text_string(&kernel->label), "<built-in>:", strlen("<built-in>:")) == 0;
}

extern const struct option kernel_options[];

/* From `text`, or from the file if that is NULL. It drafts its failure. */
omk_kernel *kernel_new(const char *path, const char *text, const char *function, const char *options);
omk_kernel *kernel_of_request(const struct source_request *request, const char *function,
                              const char *options);
omk_kernel *expression_kernel_new(const char *parameters, const char *expression, const char *options);
/* The same, with a source and no reading yet. The options add their defines and folders to the request. */
omk_kernel *kernel_with_source(const struct source_request *request, const char *function,
                               const char *options);
omk_status kernel_reading(omk_kernel *kernel, omk_type real, struct reading **reading);

/* bake.c: sets `mask` to 0xff for each byte of a struct that is to be compiled into the code, else 0. Hold
 * the kernel's lock. A history starts as NULL and is given to free; it changes only with `remember`. */
omk_status choose_baked_members(const struct parameter *parameter, const unsigned char *bytes,
                                struct history **slot, bool remember, unsigned char *mask);
/* Marks all members that can be baked. */
void mark_members(const struct parameter *parameter, unsigned char *mask);
bool equal_under_mask(const unsigned char *a, const unsigned char *b, const unsigned char *mask, size_t size);

#endif

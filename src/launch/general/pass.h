/* A pass is one run of a general program: a nest of points, and the operands that move through it. Functions
 * draft their failures. */
#ifndef LAUNCH_GENERAL_PASS_H
#define LAUNCH_GENERAL_PASS_H

#include "codegen/general.h"
#include "launch/general/general.h"

struct nest {
    int rank;
    int64_t extents[OMK_AXES_OF_A_NEST];
};

struct general_operand {
    struct omk_operand words;
    void *elements, *map; /* handles, or NULL */
    const void *bytes;    /* of a struct */
    size_t size;
};

/* ---- operand.c ---- */

int64_t value_of_real(double real, omk_type type);
/* From an element of that type. */
int64_t value_of_bytes(const void *bytes, omk_type type);

struct general_operand operand_of_value(int64_t value, omk_type type);
static inline struct general_operand operand_of_real(double real, omk_type type)
{
    return operand_of_value(value_of_real(real, type), type);
}
/* Its value is 0 until it is given an origin or steps. */
struct general_operand operand_of_index(omk_type type);
/* It reads a dense array's first element, likewise. */
struct general_operand operand_of_elements(const omk_array *array);
/* It reads values of that type. The first `point_rank` axes are broadcast to a nest of rank `rank`. */
struct general_operand operand_of_array(const omk_array *array, int point_rank, int rank, omk_type type);

/* The same, which is written too. */
struct general_operand operand_written(struct general_operand operand);
/* The same, which reads that value in place of its elements. */
struct general_operand operand_starting_as(struct general_operand operand, int64_t value);
void operand_move(struct general_operand *operand, struct omk_place step, int64_t count);
/* Gives it the strides of C order over the axes that have a bit, times `unit`. Gives their product. */
int64_t operand_lay_out(struct general_operand *operand, const struct nest *nest, unsigned axes,
                        int64_t unit);

/* Dense, and not initialised. */
omk_array *scratch_of(const omk_queue *queue, omk_type type, int64_t count);

/* ---- pass.c ---- */

struct pass {
    const char *name; /* for the trace */
    struct nest nest;
    int64_t operation, step_limit;
    int64_t steps;             /* about how many an item takes */
    const struct group *group; /* of a work-group kernel, whose nest is its range; else NULL */
    bool in_order;             /* on the host, one thread takes all items */
    int count;
    const struct general_operand *operands;
};
/* There is at least one point. */
omk_status pass_run(omk_queue *queue, void *program, const struct pass *pass);
/* It needs no name and no count. */
omk_status pass_run_builtin(omk_queue *queue, enum general_builtin builtin, struct pass pass);

/* out = operation(x, y, z). Those that it does not use may be NULL. */
omk_status pass_compute(omk_queue *queue, const struct nest *nest, int operation,
                        const struct general_operand *out, const struct general_operand *x,
                        const struct general_operand *y, const struct general_operand *z);

/* Sets the first three operands of a built-in that takes steps. Its items take them from 0 on; or if `axis`
 * is not negative, each index of that takes the next `count`. */
void take_steps(struct general_operand *operands, int64_t count, int axis);

/* ---- program.c ---- */

/* The program may be that of an instance's twin, whose parameters then have other types. */
struct general_variant {
    void *program;
    const struct parameter *parameters;
};
omk_status general_variant_of(omk_device *device, omk_kernel *kernel, struct general_variant *variant);
omk_status general_builtin_program(omk_device *device, enum general_builtin builtin, void **program);

/* ---- The steps of general_launch ---- */

/* A box of a call's points, with an operand for each parameter. */
struct piece {
    const struct call *call;
    void *program; /* NULL if the kernel has a stand-in */
    struct nest nest;
    struct general_operand operands[OMK_MAX_ARGUMENTS];
};

/* launch.c: calls the kernel's function at each point. */
omk_status piece_run(const struct piece *piece);
/* combine.c: the same for all the points of a call that has combines. */
omk_status piece_run_and_fold(const struct piece *all);

/* stand_ins.c: what does a library kernel's work by general built-ins, or NULL. */
typedef omk_status stand_in_function(const struct piece *piece);
stand_in_function *stand_in_for(const omk_kernel *kernel);
/* multiply.c */
stand_in_function stand_in_for_matrix;

#endif

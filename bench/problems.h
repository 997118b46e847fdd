/* What is computed: a kernel and its data, at any size and on any device. */
#ifndef BENCH_PROBLEMS_H
#define BENCH_PROBLEMS_H

#include "baselines/baseline.h"

#include <omnikern.h>

struct interval {
    double low, high;
};

struct operand {
    enum {
        OPERAND_NONE,
        OPERAND_INPUT,
        OPERAND_OUTPUT,
        OPERAND_STATE, /* an input that is overwritten, and so must be restored before each run */
        OPERAND_MAP,   /* for each point, a row of operand 0 */
        OPERAND_NUMBER,
        OPERAND_STRUCT
    } kind;
    enum { EACH_POINT, TWO_FOR_EACH_POINT, ONE_FOR_EIGHT_POINTS, EACH_ROW, ONLY_ONE } extent;
    bool is_place;    /* it holds 64-bit indices, whatever the problem's type */
    int64_t shape[2]; /* the component axes; 0 where there is none */
    /* An input is random within these, one for each component; the last serves all further components. */
    struct interval values[5];
    double number;
    const void *bytes;
    size_t size;
};

struct launcher;
struct recipe;
struct workload;

struct problem {
    const char *name; /* its baselines are plain_NAME.c and expert_NAME.c */
    const char *file, *function;
    omk_type type; /* of every array and number: OMK_F64 or OMK_U32 */
    /* For one point, as the source is written, leaving out arithmetic on constants alone. An addition,
     * multiplication, division or math function is one. 0 if they are integer or depend on the data. */
    int operations;
    /* The arrays are cubes. The kernel runs on their interior, and gets seven shifted views of each input. */
    bool stencil;
    struct operand operands[MAX_OPERANDS];

    /* The rest is for problems that are more than a launch of a function on the operands. */
    const char *parameters, *expression; /* in place of a file and a function */
    omk_status (*call)(struct launcher *launcher);
    /* Works out the one output, in place of plain_NAME.c. */
    void (*solve)(const struct workload *workload, void *output);
    const struct recipe *recipe; /* of a graph, in place of a call */
    int quick_size;              /* for a quick run, where the usual one is too large */
    int most_pairs;              /* if not 0, since a repeat is slow */
    omk_reduction reduction;
    int axis;
    bool square;       /* there are two point axes */
    bool serial;       /* threads cannot share the plain loop */
    bool frugal;       /* beside its result, a call must take less than 1% of the memory of its inputs */
    bool makes_result; /* the call allocates it */
    /* If there are runs, the maps name each row once between them. If not, their entries are independent. */
    int shortest_run, longest_run;
};

/* clang-format off */
#define INPUT(rows, columns, ...) {.kind = OPERAND_INPUT, .shape = {rows, columns}, .values = {__VA_ARGS__}}
#define OUTPUT(rows, columns) {.kind = OPERAND_OUTPUT, .shape = {rows, columns}}
#define SCALAR_INPUT(low, high) INPUT(0, 0, {low, high})
#define SCALAR_OUTPUT OUTPUT(0, 0)
#define NUMBER(value) {.kind = OPERAND_NUMBER, .number = (value)}
#define STRUCT(value) {.kind = OPERAND_STRUCT, .bytes = &(value), .size = sizeof(value)}

#define SUBSONIC_VALUES {0.8, 1.2}, {-0.5, 0.5}, {-0.5, 0.5}, {-0.5, 0.5}, {2.5, 3.5}
#define SUBSONIC_STATE INPUT(5, 0, SUBSONIC_VALUES)
/* clang-format on */

extern const struct problem navier_stokes_problem, euler_problem, black_scholes_problem, triad_problem,
    stencil_problem, blend_problem, hllc_problem, tensor_problem, reactions_problem, newton_problem,
    newton_fixed_problem, hash_problem;

/* The elements that a point has in this operand; 0 if it is not an array. */
int64_t operand_components(const struct operand *operand);
omk_type operand_type(const struct problem *problem, int index);

#endif

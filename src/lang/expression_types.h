/* The types that NumPy 2 gives an expression for some inputs, and what that leaves for a device to do.
 *
 * A node is weak if it is a number, or an operator on weak nodes alone. The host works those out. The device
 * gets them in the types that their consumers work in: literals in its code, and the others as arguments. */
#ifndef LANG_EXPRESSION_TYPES_H
#define LANG_EXPRESSION_TYPES_H

#include "lang/expression.h"

/* What is given for a parameter. The first kinds are the omk_types of arrays. */
enum { INPUT_NUMBER = TYPE_COUNT, INPUT_UNUSED };
struct inputs {
    uint8_t kinds[OMK_MAX_ARGUMENTS];
    struct weak numbers[OMK_MAX_ARGUMENTS]; /* set only for an INPUT_NUMBER */
};

/* An operand, as a value of some type. */
struct use {
    struct weak value; /* of a literal */
    enum { USE_LITERAL, USE_ARGUMENT, USE_STEP } source;
    int index;          /* of the argument or the step */
    omk_type own, type; /* what it has, and what it is converted to */
};

/* There is one for each node. */
struct typed_step {
    struct weak value; /* of a weak node */
    wide low, high;    /* the typing holds while its kind stays the same, and its integer within these */
    bool is_weak;

    omk_type type, work;
    const char *code; /* NULL unless the device works it out */
    struct use uses[MAX_OPERANDS];
    int known_order; /* of a comparison that a number out of range decides: 1 if the left is greater, else -1
                      */
};

/* An input of the device's function. Each parameter has one in its own place, and more may follow. */
struct typed_argument {
    enum { HOLDS_NOTHING, HOLDS_INPUT, HOLDS_NUMBER } holds;
    omk_type type;
    int node; /* whose value a number is */
};

struct typing {
    struct arena arena;
    const struct expression *expression;
    uint8_t kinds[OMK_MAX_ARGUMENTS];
    struct typed_step *steps;
    struct use outputs[OMK_MAX_ARGUMENTS];
    int argument_count; /* with the outputs, at most OMK_MAX_ARGUMENTS */
    struct typed_argument arguments[OMK_MAX_ARGUMENTS];
    struct {
        int *items;
        size_t count;
    } varying;        /* the weak nodes that are no literals */
    int first_double; /* the first node that needs fp64, or -1 */
};

/* Start from {0}, and free the arena whatever the outcome. What NumPy refuses is OMK_INVALID. */
omk_status typing_make(struct typing *typing, const struct expression *expression,
                       const struct inputs *inputs);

/* Whether the typing serves these inputs too. If so, `numbers` has the value of each argument that holds one.
 * It allocates nothing. */
bool typing_serves(const struct typing *typing, const struct inputs *inputs, struct weak *numbers);

/* Drafts a message about a node, and gives `status`. */
omk_status typing_failure(const struct typing *typing, omk_status status, int node, const char *format, ...)
    PRINTF_LIKE(4, 5);

#endif

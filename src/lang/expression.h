/* An expression in Python's syntax, as a list of nodes. It has no types yet: see expression_types.h. */
#ifndef LANG_EXPRESSION_H
#define LANG_EXPRESSION_H

#include "lang/arena.h"
#include "lang/weak.h"

enum {
    MAX_EXPRESSION_LENGTH = 16384, /* bytes, of the text and of the list of names, each */
    MAX_EXPRESSION_DEPTH = 200,    /* of operands that are begun and not yet ended */
    MAX_EXPRESSION_NODES = 1024,
    MAX_NAME_LENGTH = 64,
    MAX_OPERANDS = 3
};

/* How the types of an operation's operands give the type that it works in, and that of its result. */
enum rule {
    RULE_COMMON,  /* their common type */
    RULE_REAL,    /* the least floating-point type that holds each */
    RULE_DIVIDE,  /* their common type, but float64 for integers */
    RULE_TEST,    /* their common type, and a bool result */
    RULE_LOGICAL, /* bool */
    RULE_COMPARE,
    RULE_POWER,
    RULE_WHERE,
    RULE_CLIP,
    RULE_CAST
};

/* From the loosest. */
enum precedence {
    BINDS_COMPARISON = 1,
    BINDS_OR,
    BINDS_XOR,
    BINDS_AND,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_UNARY,
    BINDS_POWER
};

struct operation {
    const char *names; /* as a function, with blanks between them */
    int arity;
    enum rule rule;
    /* C for each kind of type, or NULL if it takes none of that kind: see codegen/prelude/expression.h. */
    const char *code[KIND_FLOAT + 1];
    omk_type type; /* what bools become first; for a cast, what anything becomes */

    const char *symbol; /* as an operator, or NULL */
    enum precedence precedence;
    enum weak_operator weak;
};

/* expression_operations.c. Both give NULL if there is none. */
const struct operation *operation_named(const char *name, size_t length);
const struct operation *operation_with_symbol(const char *symbol, size_t length, int arity);

struct node {
    struct weak value;                 /* of a literal */
    const struct operation *operation; /* NULL for a literal or a parameter */
    bool is_call;                      /* written as a function, so never weak */
    int operands[MAX_OPERANDS];        /* earlier nodes */
    uint64_t parameters;               /* a bit for each that it depends on */
    int start, length;                 /* of its name, symbol or digits, where it first comes in the text */
};

static inline bool node_is_literal(const struct node *node) { return !node->operation && !node->parameters; }
/* The first parameter that it depends on, which is the parameter itself if it is one. */
static inline int node_parameter(const struct node *node) { return __builtin_ctzll(node->parameters); }

/* Equal parts are one node, and operators on literals alone have been worked out. */
struct expression {
    struct arena arena;
    const char *text;
    int parameter_count, output_count; /* together at most OMK_MAX_ARGUMENTS */
    const char *names[OMK_MAX_ARGUMENTS];
    int outputs[OMK_MAX_ARGUMENTS];
    uint64_t used; /* a bit for each parameter that the text names */
    struct {
        struct node *items;
        size_t count;
    } nodes;
};

/* Start from {0}, and free the arena whatever the outcome. A fault in either text is OMK_COMPILE. */
omk_status expression_parse(struct expression *expression, const char *parameters, const char *text);

/* expression_lexer.c: drafts "column 7: ", the message, and then that line of the text above a caret. */
void expression_draft_failure(omk_status status, const char *text, int at, const char *format,
                              va_list arguments) PRINTF_LIKE(4, 0);

#endif

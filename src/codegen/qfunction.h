/* A QFunction as a point function, which calls it with Q = 1. */
#ifndef CODEGEN_QFUNCTION_H
#define CODEGEN_QFUNCTION_H

#include "lang/qfunction.h"

/* The point function's name, from the QFunction's. */
#define POINT_FUNCTION "%s_at_a_point"

/* Of a context that is copied for each point, in bytes. */
enum { MAX_COPIED_CONTEXT = 4096 };

enum context_kind {
    CONTEXT_NONE,
    CONTEXT_IGNORED, /* it is given, but never used */
    CONTEXT_STRUCT,  /* bytes of the type that the function converts the pointer to */
    CONTEXT_WORDS,   /* other bytes */
    CONTEXT_ARRAY
};

struct context_form {
    enum context_kind kind;
    omk_type type; /* of an array */
    size_t size;   /* in bytes, of words or an array */
};

struct field_sizes {
    int counts[2]; /* of the inputs, and of the outputs */
    int64_t sizes[2][MAX_FIELDS];
};

static inline bool is_passed(struct context_form context) { return context.kind >= CONTEXT_STRUCT; }

/* Bytes cannot take a write, so the function gets a copy, and a point that changes it fails. */
static inline bool is_guarded(const struct qfunction_facts *facts, struct context_form context)
{
    return facts->context.write.file && (context.kind == CONTEXT_STRUCT || context.kind == CONTEXT_WORDS);
}

/* Appends the point function to the QFunction's text. Its parameters are a failure flag if it can fail,
 * another if its context is guarded, the context if that is passed, the inputs, and the outputs. */
void print_qfunction(const char *function, const struct qfunction_facts *facts,
                     const struct field_sizes *fields, struct context_form context, struct text *out);

#endif

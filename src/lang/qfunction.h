/* What the tokens of a QFunction, and of the helpers that it calls, say about how to launch it. Where they
 * leave a doubt, the answer is the one that is safe. */
#ifndef LANG_QFUNCTION_H
#define LANG_QFUNCTION_H

#include "lang/arena.h"
#include "lang/source.h"

enum { MAX_FIELDS = 16 }; /* of the inputs, and of the outputs */

struct location {
    const char *file; /* NULL for none */
    int line;
};

struct context_use {
    bool is_used;
    bool is_tested;         /* against NULL */
    struct location write;  /* the first that may be one */
    struct location update; /* a write to what is also read, so that one point sees another's */

    /* If the pointer is converted to just one type. */
    const char *spelling;   /* of a struct that has a name and no flexible array; else NULL */
    size_t size, alignment; /* or 0; the size is without a flexible array */
    omk_type element;       /* if it is a number; else OMK_U8 */
};

struct qfunction_facts {
    struct location definition;
    bool can_fail;
    struct context_use context;
    /* Of the inputs and of the outputs: how many it takes whatever its context says, and where the last. */
    int field_counts[2];
    struct location last_fields[2];
};

/* The facts borrow from the source and the arena. Failures are as signature_read's. */
omk_status qfunction_read(const struct source *source, const char *function, omk_type real,
                          struct arena *arena, struct qfunction_facts *facts);

/* Appends source_text so that it can be read again with more after it, and with libCEED's marks on functions
 * spelled out, since the rewrites for devices do not expand macros. */
omk_status qfunction_add_text(const struct source *source, struct text *out);

#endif

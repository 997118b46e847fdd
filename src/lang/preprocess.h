/* One pass over a source that yields two things: its text for a real compiler, and its tokens for us. */
#ifndef LANG_PREPROCESS_H
#define LANG_PREPROCESS_H

#include "lang/dictionary.h"

/* A conditional that the reader evaluated. After the text, `marker` is 1 if the compiler chose as the reader
 * did, and otherwise 0. */
struct decision {
    const char *marker;
    const char *file;
    int line;
    size_t start, end; /* offsets of its #if and its #endif in the text */
};

struct preprocessed {
    const char *path, *text;
    struct source_request origin;
    struct tokens tokens;     /* finished; their offsets are into `text` */
    struct dictionary macros; /* as they are at the end */
    struct name_set macro_names;
    struct {
        struct decision *items;
        size_t count;
    } decisions;
};

/* `result` starts from {0}. */
void preprocess(struct arena *arena, const struct source_request *request, struct preprocessed *result);

#endif

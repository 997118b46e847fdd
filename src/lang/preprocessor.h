/* The state of `preprocess`, shared by its three parts: inputs, conditionals and the other directives. */
#ifndef LANG_PREPROCESSOR_H
#define LANG_PREPROCESSOR_H

#include "lang/bounds.h"
#include "lang/include.h"
#include "lang/macro.h"
#include "lang/preprocess.h"

/* A file that is being read, and copied to the text. */
struct input {
    struct source_file *file;
    const char *path;
    struct lexer lexer;
    const char *copied; /* the text has everything before this */
    int outer_conditionals;
    bool is_skipped;
};

/* A region is a stretch of text that a compiler takes or skips as a whole. Each branch of a conditional is a
 * new one, except for an include guard, which only ever skips what the compiler has already seen. */
struct conditional {
    const char *file;
    int line;
    int region;
    ptrdiff_t decision; /* its index, or -1 */
    size_t insertions;  /* the count when it began */
    bool is_active, is_settled, has_else;
};

struct preprocessor {
    struct arena *arena;
    struct preprocessed *result;
    struct includer includer;
    struct expansion expansion;
    struct text *text;
    size_t size;                    /* towards MAX_SOURCE_SIZE */
    size_t insertions;              /* how often lines were added to the user's */
    struct dictionary undefined;    /* every name that an #undef has named, in any branch */
    struct dictionary saved_macros; /* by #pragma push_macro */
    struct tokens directive;        /* the current one, from its # */
    int input_count, conditional_count, region_count, packing_count;
    struct input inputs[1 + MAX_INCLUDE_DEPTH];
    struct conditional conditionals[MAX_NESTING];
    uint8_t packing, packings[MAX_NESTING];
};

static inline struct input *current_input(struct preprocessor *preprocessor)
{
    return &preprocessor->inputs[preprocessor->input_count - 1];
}

/* input.c */

/* Starts on a file, unless the compiler is sure to have seen it and would skip it. */
void input_push(struct preprocessor *preprocessor, struct source_file *file, const char *path);
void input_pop(struct preprocessor *preprocessor);
/* Whether the reader takes the text at this point. */
bool input_is_active(struct preprocessor *preprocessor);
/* Where a place in the current input that is not copied yet will lie in the text. */
uint32_t input_text_offset(struct preprocessor *preprocessor, const char *place);
void input_copy_up_to(struct preprocessor *preprocessor, const char *place);
/* Leaves the current directive out of the text. Add what replaces it, then call input_restore_line. */
void input_drop_directive(struct preprocessor *preprocessor);
/* Adds the #line that puts the compiler where the lexer is, which is at the start of a line. */
void input_restore_line(struct preprocessor *preprocessor);

/* conditional.c */

/* Handles the current directive, or gives false if it is not part of a conditional. */
bool conditional_directive(struct preprocessor *preprocessor);
/* Ends the text by defining as 0 each marker that the compiler did not come across. */
void conditional_default_markers(struct preprocessor *preprocessor);

static inline int current_region(const struct preprocessor *preprocessor)
{
    const int count = preprocessor->conditional_count;
    return count > 0 ? preprocessor->conditionals[count - 1].region : 0;
}

#endif

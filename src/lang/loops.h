/* Loops that may end before their count is reached, such as an iteration to convergence. */
#ifndef LANG_LOOPS_H
#define LANG_LOOPS_H

#include "lang/lexer.h"

/* Appends `text` with `mark` in front of each such loop, where a pragma may stand. It goes by tokens, so it
 * is a hint: a loop that a macro makes is not seen. */
omk_status mark_open_loops(const char *text, const char *mark, struct text *out);

/* The token after a statement. For a `do` that is its `while`. */
const struct token *end_of_statement(const struct token *token);
/* The first return, goto or break that leaves a loop with this body, or NULL. It too is a hint. */
const struct token *find_exit(const struct token *token, const struct token *end);

#endif

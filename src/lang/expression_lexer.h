/* The words of an expression, and of its list of names. For use inside an arena's job. */
#ifndef LANG_EXPRESSION_LEXER_H
#define LANG_EXPRESSION_LEXER_H

#include "lang/expression.h"

enum lexeme_kind { LEXEME_END, LEXEME_NAME, LEXEME_NUMBER, LEXEME_SYMBOL };

struct lexeme {
    struct weak value; /* of a number */
    enum lexeme_kind kind;
    int start, length;
};

struct scanner {
    struct arena *arena;
    const char *text;   /* the arena's copy, without a byte-order mark */
    struct lexeme next; /* not yet taken */
};

struct scanner scanner_start(struct arena *arena, const char *text);
struct lexeme scanner_take(struct scanner *scanner);
bool scanner_spells(const struct scanner *scanner, const struct lexeme *lexeme, const char *spelling);
/* Takes the next word if it is that one. */
bool scanner_accept(struct scanner *scanner, const char *spelling);
_Noreturn void scanner_fail(const struct scanner *scanner, int at, const char *format, ...) PRINTF_LIKE(3, 4);

#endif

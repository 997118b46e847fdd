/* Python's numbers, which NumPy calls weak: they have a kind, and take their type from what they meet. */
#ifndef LANG_WEAK_H
#define LANG_WEAK_H

#include "base/type.h"

__extension__ typedef __int128 wide;
#define WIDE_MAX ((((wide)1 << 126) - 1) * 2 + 1)

enum weak_kind { WEAK_BOOL, WEAK_INTEGER, WEAK_REAL };

struct weak {
    wide integer; /* from -WIDE_MAX to WIDE_MAX; 0 for a real */
    double real;  /* 0 for the others */
    enum weak_kind kind;
};

static inline struct weak weak_bool(bool value) { return (struct weak){value, 0, WEAK_BOOL}; }
static inline struct weak weak_integer(wide value) { return (struct weak){value, 0, WEAK_INTEGER}; }
static inline struct weak weak_real(double value) { return (struct weak){0, value, WEAK_REAL}; }

enum weak_operator {
    WEAK_ADD,
    WEAK_SUBTRACT,
    WEAK_MULTIPLY,
    WEAK_DIVIDE,
    WEAK_FLOOR_DIVIDE,
    WEAK_REMAINDER,
    WEAK_POWER,
    WEAK_NEGATIVE,
    WEAK_POSITIVE,
    /* These take no reals. */
    WEAK_INVERT,
    WEAK_SHIFT_LEFT,
    WEAK_SHIFT_RIGHT,
    WEAK_AND,
    WEAK_OR,
    WEAK_XOR,
    /* These compare. */
    WEAK_LESS,
    WEAK_LESS_EQUAL,
    WEAK_GREATER,
    WEAK_GREATER_EQUAL,
    WEAK_EQUAL,
    WEAK_NOT_EQUAL
};

/* Python's result, or NumPy's where Python would raise for the values, as for a division by zero. A unary
 * operator is given its operand twice. Gives NULL, or why there is no result, as words that follow the
 * operator's symbol. */
const char *weak_apply(enum weak_operator what, const struct weak *a, const struct weak *b,
                       struct weak *result);

/* Gives the value the type's kind: a real is truncated for an integer. False if it is out of range. */
bool weak_convert(const struct weak *value, omk_type type, struct weak *converted);

struct weak_text {
    char text[48];
};
/* As Python writes it, but a bool as 0 or 1. */
struct weak_text weak_text(const struct weak *value);

#endif

/* A constant matrix, cut up for the generators.
 *
 * A panel is a few rows whose sums are kept in registers together. Each of its steps loads one column of the
 * input and adds it to the rows that use it. Panels that can run the same code, with their places and numbers
 * from tables, are a family.
 *
 * However a matrix is cut, a row's sum takes its columns in rising order, with a fused multiply-add for each.
 * It starts from 0, or from the output if alpha and beta are both 1. */
#ifndef CODEGEN_MATRIX_H
#define CODEGEN_MATRIX_H

#include "base/number.h"
#include "base/text.h"

enum { MAX_PANEL_HEIGHT = 32 };

/* The parameters of a kernel that multiplies. Alpha is baked only if it is 1, and beta if it is 0 or both
 * are 1. */
enum { MULTIPLY_IN, MULTIPLY_OUT, MULTIPLY_ALPHA, MULTIPLY_BETA };

/* In a graph's tiles, a multiply's last buffer is followed by one of these: cache lines that it prefetches as
 * it works. Some are listed, and the others follow each other. */
struct cache_lines {
    const uintptr_t *listed;
    int64_t listed_count;
    uintptr_t first;
    int64_t count;
};

/* It is counted. */
struct entries {
    int64_t rows, columns, nonzeros;
    double largest;       /* magnitude */
    bool selects;         /* each row has a single 1 */
    const char *provider; /* the option's value, for a recording */
    double values[];      /* in C order */
};

static inline double entry_at(const struct entries *entries, int64_t row, int64_t column)
{
    return entries->values[row * entries->columns + column];
}

enum panel_code {
    PANELS_APART,  /* unrolled, and each is a family of its own */
    PANELS_SHARED, /* unrolled once for all that have the same pattern */
    PANELS_ALIKE,  /* a loop over steps; the rows of a panel have the same columns */
    PANELS_PADDED  /* a loop over steps, which multiplies by the zeros among a panel's columns too */
};

static inline bool is_looped(enum panel_code code) { return code >= PANELS_ALIKE; }

struct cut {
    enum panel_code code;
    int height;    /* of a panel, at most */
    bool in_order; /* panels take rows as they come, and do not look for those that share columns */
};

struct panel {
    int height, steps;
    int32_t rows[MAX_PANEL_HEIGHT];
    int32_t *columns; /* of each step */
};

struct family {
    const struct panel *panels;
    int first, count; /* among the matrix's panels */
};

/* It is counted. */
struct matrix {
    struct entries *entries;
    enum panel_code code;
    bool copies; /* a row is moved, not multiplied by its 1 */
    int panel_count, family_count;
    struct panel *panels;
    struct family *families;

    int64_t terms, printed_terms; /* multiply-adds: for a point, and in the code */
    int64_t cost;                 /* of a point on a processor, in the time of one of those */
};

/* panels.c. The entries are not empty. NULL, with a draft, on failure. */
struct matrix *matrix_new(struct entries *entries, struct cut cut);

/* matrix_source.c: the function `multiply`, which defines the result in plain C. */
void print_multiply_function(const struct matrix *matrix, omk_type type, bool reads_output, struct text *out);
/* A constant of that type, with all its bits. */
struct number_text exact_number(double value, omk_type type);

#endif

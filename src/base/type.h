/* The element types. */
#ifndef BASE_TYPE_H
#define BASE_TYPE_H

#include "base/common.h"

/* In NumPy's order: a value converts to its own kind or a later one. */
enum type_kind { KIND_BOOL, KIND_UNSIGNED, KIND_SIGNED, KIND_FLOAT };

struct type_info {
    const char *name;      /* NumPy's */
    const char *c_name;    /* in a user's kernel */
    const char *code_name; /* in generated code; every prelude defines it */
    int size;
    enum type_kind kind;
};

enum { TYPE_COUNT = OMK_F64 + 1 };
extern const struct type_info type_table[TYPE_COUNT];

static inline bool type_is_valid(omk_type type) { return (unsigned)type < TYPE_COUNT; }

/* NumPy's same_kind rule. */
static inline bool type_converts(omk_type from, omk_type to)
{
    return type_table[from].kind <= type_table[to].kind;
}

/* NumPy's promote_types. */
omk_type type_promote(omk_type a, omk_type b);

/* The range of a type that is not floating point. */
int64_t type_minimum(omk_type type);
uint64_t type_maximum(omk_type type);

#endif

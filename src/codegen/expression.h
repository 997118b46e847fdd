/* A typed expression as the source of an ordinary kernel. Nothing of the user's text is in it. */
#ifndef CODEGEN_EXPRESSION_H
#define CODEGEN_EXPRESSION_H

#include "lang/expression_types.h"

/* The kernel's function. It takes the typing's arguments, and then its outputs. */
#define EXPRESSION_FUNCTION "expression"

omk_status print_expression(const struct typing *typing, struct text *source);

#endif

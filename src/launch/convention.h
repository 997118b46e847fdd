/* What an instance computes and how it is called, in the user's terms and not in those of the C that is
 * written for it. Bundles name its general variant by these fields, so they never change; docs/formats.md
 * lists them. */
#ifndef LAUNCH_CONVENTION_H
#define LAUNCH_CONVENTION_H

#include "codegen/qfunction.h"
#include "lang/expression_types.h"

void write_expression_convention(const struct typing *typing, struct text *out);

/* The word "qfunction", and its fields' sizes. */
void write_field_sizes(const struct field_sizes *sizes, struct text *out);
void write_qfunction_convention(const struct qfunction_facts *facts, const struct field_sizes *sizes,
                                struct context_form context, struct text *out);

#endif

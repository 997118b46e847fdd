/* General programs: one for each kernel, and a few built-in ones. Between them they can do any launch, since
 * all but the kernel's function is decided at run time. How they are called is a stable format, which
 * docs/formats.md defines. */
#ifndef CODEGEN_GENERAL_H
#define CODEGEN_GENERAL_H

#include "codegen/loop.h"

typedef int64_t omk_i64;
#include "codegen/prelude/general_words.h"

enum { GENERAL_VERSION = 1, GENERAL_STRUCT_ALIGNMENT = 64 };

enum general_builtin { GENERAL_COMPUTE, GENERAL_FOLD, GENERAL_SCAN, GENERAL_PRODUCT, GENERAL_BUILTIN_COUNT };
const char *general_builtin_name(enum general_builtin builtin);
int general_builtin_operands(enum general_builtin builtin);
/* One program serves both precisions. */
#define GENERAL_BUILTIN_MATH MATH_EXACT

/* Both append a whole program. Of the generation's loop, only the signature is used. */
omk_status generate_general(const struct generation *generation, struct text *out);
omk_status generate_general_builtin(enum general_builtin builtin, const struct target *target,
                                    struct text *out);

#endif

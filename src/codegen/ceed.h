/* A point function behind the entry that libCEED's CUDA back ends launch for a QFunction. */
#ifndef CODEGEN_CEED_H
#define CODEGEN_CEED_H

#include "codegen/loop.h"

struct ceed_entry {
    const char *name;
    int max_registers; /* 0 for no limit */
};

/* Of the generation's loop, only the signature is read. A parameter that is a struct or a whole array is the
 * context; the others are the fields, in order. A function that does not fit that is OMK_INVALID. */
omk_status generate_ceed_entry(const struct generation *generation, struct ceed_entry entry,
                               struct text *out);

#endif

/* What a PTX file or a cubin says of an entry's parameters. */
#ifndef LANG_MODULE_H
#define LANG_MODULE_H

#include "base/text.h"

struct module_entry {
    int count; /* may be more than are listed */
    struct module_parameter {
        size_t size;
        char kind; /* as PTX has it: 'f' for a real, 's' or 'u' for an integer or a pointer, 'b' for any */
    } parameters[OMK_MAX_ARGUMENTS];
};

/* Readies the bytes for a driver, which is not told their size, and finds the entry. Whatever is wrong with
 * them is OMK_INVALID, with a draft that goes after the module's name. */
omk_status module_read(struct text *bytes, const char *name, struct module_entry *entry);

#endif

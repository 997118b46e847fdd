/* Memory and handles. A failure ends the program, as omnikern's must too: use omk_exit_on_error. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <omnikern.h>

/* Zeroed memory, to give to free. */
void *allocate(size_t count, size_t size);

/* Returns the handle, which release_kept will release. */
void *keep(void *handle);
void release_kept(void);

#endif

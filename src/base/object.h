/* Counted handles. The count lies in front of the object, so strings can be handles too. */
#ifndef BASE_OBJECT_H
#define BASE_OBJECT_H

#include "base/common.h"

/* Zeroed, with a count of one; NULL with a drafted failure. `destroy` (or NULL) frees what the object
 * holds, and must accept a half-built one. */
void *object_new(size_t size, void (*destroy)(void *object));

/* Makes `part` live exactly as long as `owner`: retaining or releasing it now counts for the owner, whose
 * destructor must call object_destroy on it. */
void object_make_part_of(void *part, void *owner);
void object_destroy(void *object);

/* For a table that keeps nothing alive, and whose lock keeps the object's destructor from returning: retains
 * it unless that has begun. */
bool object_retain_if_alive(void *object);

/* Never 0 and never given twice, so unlike an address it can stand for an object that may be gone. */
uint64_t object_new_identity(void);

#endif

/* What a storage has lent: mappings to the host, exports to other libraries, and at last perhaps all of it
 * back to its owner. array_use_guarded is here too. As with array_use, the draft of an OMK_INVALID starts
 * with a verb. */
#ifndef ARRAY_LOANS_H
#define ARRAY_LOANS_H

#include "array/array.h"

enum direction { TO_ARRAY, TO_HOST };

/* Moves the elements between an array and dense memory, and blocks. That takes launches, which are above this
 * layer. */
typedef omk_status transfer_function(omk_queue *queue, enum direction direction, omk_array *array,
                                     void *host);

/* Maps `array`, which is the handle or a member of it. Without `transfer` the memory is lent in place. */
omk_status loans_map(omk_queue *queue, const omk_array *handle, omk_array *array, omk_access access,
                     transfer_function *transfer, void **data);
/* Ends the handle's latest mapping, unless its transfer fails. */
omk_status loans_unmap(omk_queue *queue, const omk_array *handle);
/* Ends all mappings of a handle that is being destroyed. */
void loans_abandon(const omk_array *handle);

omk_status loans_begin_export(const omk_array *array);
void loans_end_export(const omk_array *array);

/* Finishes the device's work and lets go of wrapped memory, which nothing may use from then on. */
omk_status loans_give_back(struct storage *storage);

void loans_free(struct loans *loans);

#endif

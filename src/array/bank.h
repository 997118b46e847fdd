/* How a view of any kind is made from arrays that may be banks. */
#ifndef ARRAY_BANK_H
#define ARRAY_BANK_H

#include "array/array.h"

/* An array that is no bank stands for itself in every member's place. */
static inline omk_array *array_member(const omk_array *array, size_t member)
{
    return array->selection ? array->members[member] : (omk_array *)array;
}

/* Makes one member's view, or drafts a failure. `previous` is what it made last, and NULL for member 0. */
typedef omk_array *member_function(const void *context, size_t member, const omk_array *previous);
/* A bank of those views with that selection. With no selection it is just member 0's view. */
omk_array *for_each_member(struct selection *selection, member_function *make, const void *context);

/* Checks a list that a public function was given, and publishes its failure. */
enum { MAX_LISTED_ARRAYS = 65536 };
omk_status check_array_list(const char *call, const char *noun, size_t count, omk_array *const *arrays);

/* For work that will run later: a bank again, if the array was derived from a member of one, and else itself.
 * It is the caller's. */
omk_array *array_with_its_bank(omk_array *array);

#endif

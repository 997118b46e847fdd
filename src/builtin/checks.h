/* What every built-in operation checks of its arrays. */
#ifndef BUILTIN_CHECKS_H
#define BUILTIN_CHECKS_H

#include "base/error.h"
#include "launch/launch.h"

/* The array, which is no bank, is on the queue's device and allows that access. A failure's draft starts with
 * `name`. */
static inline omk_status check_use(const omk_queue *queue, const char *name, const omk_array *array,
                                   omk_access access)
{
    if (check_device(queue, array) == OMK_OK && array_use_on(queue, array, access) == OMK_OK)
        return OMK_OK;
    return failure(error_draft_status(), "%s %s", name, error_draft());
}

/* Whether a graph may later run this work with other members of banks, which overlap otherwise. */
static inline bool may_select_otherwise(const omk_queue *queue, const omk_array *a, const omk_array *b)
{
    return queue->recorder && (a->bank || b->bank);
}

#endif

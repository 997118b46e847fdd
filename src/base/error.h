/* Failures. Inner code drafts a message with `failure` and returns the status. Only a public function
 * publishes the draft, so a failure that the library recovers from never reaches the user. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/common.h"

/* Drafts a message and gives `status`. The arguments may include error_draft(), to add context. It is a
 * macro so that static analysis sees the value. */
#define failure(status, ...) (error_write_draft(status, __VA_ARGS__), (omk_status)(status))
#define out_of_memory() failure(OMK_NO_MEMORY, "out of memory")

void error_write_draft(omk_status status, const char *format, ...) PRINTF_LIKE(2, 3);
const char *error_draft(void);
omk_status error_draft_status(void);

/* Unless `status` is OMK_OK, publishes the draft as "context: draft" and calls the user's handler. The
 * context may be NULL. Hold no lock: the handler may not return. */
omk_status report(const char *context, omk_status status);

/* How many public calls have failed on this thread. */
uint64_t error_count(void);

/* The same for a constructor, which failed if `object` is NULL. */
void *report_object(const char *context, void *object);

/* For a NULL handle: the status of the failure that caused it, or a new failure if there was none. */
omk_status report_null(const char *context);

/* For a public function that only looks at a handle: `value`, or a failure and `fallback` for a NULL handle.
 */
#define or_else(handle, value, fallback) ((handle) ? (value) : (report_null(__func__), (fallback)))
#define or_null(handle, value) ((handle) ? (value) : (report_null(__func__), NULL))

#endif

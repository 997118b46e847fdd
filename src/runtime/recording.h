/* The recording that OMNIKERN_RECORD asks for. Records are appended as they come, so a run that is killed
 * leaves a good file, and several processes can share one. */
#ifndef RUNTIME_RECORDING_H
#define RUNTIME_RECORDING_H

#include "runtime/recording_file.h"

/* It is set before the first device opens, and never changes. */
extern bool recording_is_on;
/* Opens the file, once. Each call gives the outcome. */
omk_status recording_open_from_environment(void);

/* Appends a record, unless the file has it, and gives whether it did. A failure is a warning, and ends the
 * recording. */
bool recording_add(enum record_kind kind, struct bytes body, struct digest *digest);

/* A table for those who make records, by keys of their own. A key that was never set has a zeroed note. */
struct recording_note {
    struct digest digest;
    int count;
};
struct recording_note recording_get_note(const char *key);
void recording_set_note(const char *key, struct recording_note note);

#endif

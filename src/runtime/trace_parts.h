/* What lies behind trace.h: the file, the totals, and the events that time a queue's work. */
#ifndef RUNTIME_TRACE_PARTS_H
#define RUNTIME_TRACE_PARTS_H

#include <sys/types.h>

#include "base/text.h"
#include "runtime/trace.h"

enum { TRACE_NAME_SIZE = 200 }; /* longer names are cut */

struct sample {
    char name[TRACE_NAME_SIZE];
    int64_t start, duration, bytes;
    uint64_t profile; /* the number of the profile that was running when the work was given, or 0 */
};

/* Each part has a function for pthread_atfork's handlers. A child starts with nothing recorded. */
enum fork_step { BEFORE_FORK, IN_PARENT, IN_CHILD };

/* ---- trace_file.c ---- */

/* A row of the timeline. Start from {0}. */
struct track {
    int64_t id;
    pid_t named_in; /* the process whose file has the track's name */
    char name[64];
};

/* Starts the trace that the pattern names. Without this call, the others do nothing. */
void trace_file_open(const char *pattern);
void trace_file_add(struct track *track, const struct sample *sample);
/* Appends the file's path, and is false if this process has not made one. */
bool trace_file_path(struct text *path);
/* Logs why the file could not be written, once. Hold no lock. */
void trace_file_report(void);
void trace_file_fork(enum fork_step step);

/* ---- trace_totals.c ---- */

enum ledger { LEDGER_PROCESS, LEDGER_PROFILE, LEDGER_COUNT };

void totals_add(const omk_device *device, const struct sample *sample);
/* Empties LEDGER_PROFILE, and gives the number that a sample needs to count in it from now on. */
uint64_t totals_start_profile(void);
/* Measures the bandwidths that are missing, and appends the summary. */
void totals_print(enum ledger ledger, struct text *out);
/* Measures its bandwidth if a summary would need that, and forgets its address. */
void totals_close_device(omk_device *device);
void totals_fork(enum fork_step step);

/* ---- trace_events.c, for back ends that have events ---- */

/* `sample` lacks its duration, and starts at the present time. */
omk_status events_time(omk_queue *queue, const struct sample *sample,
                       omk_status (*work)(omk_queue *queue, const void *context), const void *context);
/* Waits for all work that is being timed, and records it. */
void events_collect_all(void);
void events_fork(enum fork_step step);

/* ---- bandwidth.c ---- */

struct bandwidth {
    double bytes_per_second; /* read and written; 0 if it could not be measured */
    size_t size;             /* of the copy */
};
/* It uses the default queue, but does not retain the device. */
struct bandwidth bandwidth_measure(omk_device *device);

#endif

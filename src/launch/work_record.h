/* Writes a launch or a graph down for the recording, in terms that hold for any target and any release.
 * Nothing here fails: what cannot be written is left out, with a warning. */
#ifndef LAUNCH_WORK_RECORD_H
#define LAUNCH_WORK_RECORD_H

#include "launch/launch.h"
#include "runtime/recording.h"

/* The most offsets of a map, or values of an operator, that a recording takes. */
enum { MAX_RECORDED_NUMBERS = 1 << 28 };

/* By enum fold. */
extern const char *const fold_words[FOLD_LEAST_PAIR + 1];

struct work_record;
/* Calls the functions below for each step. It may be called twice. */
typedef void steps_function(struct work_record *record, const void *context);
void record_work(omk_queue *queue, steps_function *write_steps, const void *context);

void record_graph_start(struct work_record *record, bool fuses);
void record_launch(struct work_record *record, omk_kernel *kernel, size_t count, const omk_arg *args);
/* With no task it is a discard. */
void record_task(struct work_record *record, const struct task *task, size_t count, const omk_arg *arrays,
                 const omk_access *accesses);

/* `launch`, and then its record, unless it is a part of another. */
typedef omk_status launch_function(omk_queue *queue, omk_kernel *kernel, size_t count, const omk_arg *args);
omk_status launch_and_record(launch_function *run, omk_queue *queue, omk_kernel *kernel, size_t count,
                             const omk_arg *args);

#endif

/* Work on a queue that is no launch, such as a call of a vendor's library. */
#ifndef LAUNCH_TASK_H
#define LAUNCH_TASK_H

#include "base/common.h"

/* The first member of a counted object, which a graph keeps for as long as it needs it. */
struct task {
    const char *name;
    /* `arrays` are those that it was submitted with, but for the present members of banks, and have been
     * announced with array_use. The queue is not recording. It drafts its failure. */
    omk_status (*run)(const struct task *task, omk_queue *queue, omk_array *const *arrays);
    bool is_host_work; /* it needs earlier work on its arrays to be done, and not only to be queued */
};

struct use {
    omk_array *array;
    omk_access access; /* OMK_WRITE promises that every element is written */
};

/* Checks the arrays' device and access, and runs or records the task. It drafts its failure. */
omk_status submit_task(omk_queue *queue, struct task *task, size_t count, const struct use *uses);

/* For a graph, which has done the checking and the waiting. */
omk_status run_task(omk_queue *queue, const struct task *task, omk_array *const *arrays);

#endif

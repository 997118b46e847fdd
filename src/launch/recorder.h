/* What takes a queue's work in place of its device, while a graph is recorded or made ready to run. */
#ifndef LAUNCH_RECORDER_H
#define LAUNCH_RECORDER_H

#include "launch/task.h"

struct call;

/* Each drafts its failure. */
struct recorder {
    /* Takes a launch as it was called. If this is NULL the launch is prepared, with all the launches that its
     * temporaries need, and `take_call` gets each in place of a run. */
    omk_status (*take_launch)(struct recorder *self, omk_kernel *kernel, size_t count, const omk_arg *args);
    omk_status (*take_call)(struct recorder *self, const struct call *call);
    omk_status (*take_task)(struct recorder *self, struct task *task, size_t count, const struct use *uses);
};

#endif

/* omnikern's side of a row, on any device. */
#ifndef BENCH_LAUNCHER_H
#define BENCH_LAUNCHER_H

#include "timing.h"
#include "workload.h"

enum layout {
    LAYOUT_TILED,  /* omnikern's arrays, with layout=tiled */
    LAYOUT_DENSE,  /* omnikern's arrays, with layout=dense */
    LAYOUT_WRAPPED /* the very buffers that the plain loop uses */
};

/* An array, and a copy of the values that it had. Start from zero. */
struct backup {
    omk_array *array, *copy;
};

bool backup_make(struct backup *backup, omk_array *array);
/* Returns when the array has those values again. */
bool backup_restore(const struct backup *backup);
void backup_release(struct backup *backup);

struct launcher {
    const struct problem *problem;
    omk_status (*call)(struct launcher *launcher);
    omk_queue *queue;
    omk_kernel *kernel;
    omk_array *arrays[MAX_OPERANDS]; /* for a map, the indexed view of operand 0 */
    omk_array *views[OMK_MAX_ARGUMENTS];
    omk_arg args[OMK_MAX_ARGUMENTS]; /* the operands, in order */
    size_t count;
    struct backup state;
};

/* Makes the arrays, makes the problem's call, and checks the results. Release the contender even after a
 * failure. */
bool launcher_prepare(const struct workload *workload, omk_device *device, enum layout layout,
                      struct contender *contender);
/* The same for a launch on the operands in order, whatever the problem's call. */
bool launcher_prepare_launch(const struct workload *workload, omk_device *device, enum layout layout,
                             struct contender *contender);

/* An operand's array, with its values unless it is an output. NULL if the library failed. */
omk_array *launcher_array(const struct workload *workload, int index, omk_queue *queue, enum layout layout);
/* Reads the outputs among one array per operand into the workload's dense arrays. */
bool launcher_read_outputs(const struct workload *workload, omk_queue *queue, omk_array *const *arrays);

#endif

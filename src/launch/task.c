#include "launch/task.h"

#include <stdlib.h>

#include "base/error.h"
#include "launch/launch.h"
#include "launch/recorder.h"

static omk_status check_use(const omk_queue *queue, const omk_array *array, omk_access access, size_t index)
{
    if (check_device(queue, array) == OMK_OK && array_use_on(queue, array, access) == OMK_OK)
        return OMK_OK;
    return failure(error_draft_status(), "array %zu %s", index + 1, error_draft());
}

omk_status submit_task(omk_queue *queue, struct task *task, size_t count, const struct use *uses)
{
    omk_array **arrays = malloc((count + 1) * sizeof(omk_array *));
    omk_status status = arrays ? OMK_OK : out_of_memory();
    for (size_t i = 0; i < count && status == OMK_OK; i++)
        status = check_use(queue, arrays[i] = array_current(uses[i].array), uses[i].access, i);
    if (status == OMK_OK && queue->recorder)
        status = queue->recorder->take_task(queue->recorder, task, count, uses);
    else if (status == OMK_OK && (!task->is_host_work || (status = queue_finish(queue)) == OMK_OK))
        status = task->run(task, queue, arrays);
    free(arrays);
    return status;
}

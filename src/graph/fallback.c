/* Where nothing can be compiled, a job whose programs are missing is planned again in a plainer way: a merged
 * kernel as its parts, a job in tiles by itself, and at last as an ordinary launch in each run. That finds
 * whatever code there is, down to the general programs. */
#include "base/error.h"
#include "graph/replay.h"
#include "launch/general/general.h"

static struct node *first_node(const omk_graph *graph, const struct job *job)
{
    return &graph->nodes.items[job->nodes.items[0]];
}

enum fallback job_fallback(const omk_graph *graph, const struct job *job)
{
    const struct node *node = first_node(graph, job);
    return job->kernel == node->now.kernel ? node->fallback : FALLBACK_NONE;
}

static omk_status fall_back(omk_graph *graph, const struct unit *unit, const struct job *job)
{
    struct node *node = first_node(graph, job);
    if (job->kernel != node->now.kernel) {
        (void)failure(OMK_UNAVAILABLE, "it has no specialised program");
        give_up_merged_kernel(graph, job->kernel);
    } else if (unit->rows > 0) {
        node->fallback = FALLBACK_UNTILED;
    } else {
        const omk_status status = general_load(graph->device, job->kernel);
        if (status != OMK_OK)
            return failure(status, "%s: %s", job->kernel->function.data, error_draft());
        node->fallback = FALLBACK_LAUNCHED;
    }
    return OMK_OK;
}

omk_status fall_back_where_missing(const struct replay *replay, bool *needs_new_schedule)
{
    omk_status status = OMK_OK;
    bool is_complete = true;
    for (int b = 0; b < replay->batches.count; b++) {
        const struct batch *batch = &replay->batches.items[b];
        for (int a = batch->first; a < batch->first + batch->count && status == OMK_OK; a++) {
            const struct action *action = &replay->actions.items[a];
            is_complete &= action->program != NULL;
            status = action->program ? OMK_OK : fall_back(replay->graph, batch->unit, action->job);
        }
    }
    *needs_new_schedule = status == OMK_OK && !is_complete;
    return *needs_new_schedule ? OMK_UNAVAILABLE : status;
}

/* A callback may have selected other members of the banks since the run began. */
omk_status launch_segment(omk_queue *queue, const omk_graph *graph, const struct segment *segment)
{
    const struct job *job = segment->job;
    omk_arg args[OMK_MAX_ARGUMENTS];
    job_arguments(graph, job, args);
    for (int i = 0; i < job->touches.count; i++)
        if (segment->arrays[i])
            args[i].payload[0] = (uintptr_t)segment->arrays[i];
    const omk_status status = launch(queue, job->kernel, (size_t)job->touches.count, args);
    return status == OMK_OK ? status : failure(status, "%s: %s", job->kernel->function.data, error_draft());
}

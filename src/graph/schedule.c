/* Runs the planner's passes, and places the barriers. */
#include "graph/schedule.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/log.h"

/* Looking further back than this for a dependence would cost more than waiting does. */
enum { LONGEST_PHASE = 64 };

static bool depends_on(const struct schedule *schedule, const struct unit *unit, int first_job)
{
    if (unit->first - first_job > LONGEST_PHASE)
        return true;
    for (int own = unit->first; own < unit->first + unit->count; own++)
        for (int earlier = unit->first - 1; earlier >= first_job; earlier--)
            if (schedule->jobs.items[earlier].kind != NODE_DISCARD &&
                jobs_conflict(&schedule->jobs.items[earlier], &schedule->jobs.items[own]))
                return true;
    return false;
}

/* Work from before the graph may still be using any array. */
static bool callback_waits(const omk_graph *graph, const struct schedule *schedule, const struct unit *unit,
                           int since)
{
    const struct job *job = &schedule->jobs.items[unit->first];
    if (job->touches.count == 0 || since < 0 || unit->first - since > LONGEST_PHASE)
        return job->touches.count > 0;
    for (int earlier = since; earlier < unit->first; earlier++)
        if (!job_is_callback(graph, &schedule->jobs.items[earlier]) &&
            jobs_conflict(&schedule->jobs.items[earlier], job))
            return true;
    return false;
}

static void place_barriers(const omk_graph *graph, struct schedule *schedule)
{
    int phase = 0, last_wait = -1;
    for (int u = 0; u < schedule->units.count; u++) {
        struct unit *unit = &schedule->units.items[u];
        const struct job *job = &schedule->jobs.items[unit->first];
        if (job_is_callback(graph, job)) {
            unit->waits = !graph->fuses || callback_waits(graph, schedule, unit, last_wait);
            last_wait = unit->waits ? unit->first : last_wait;
        } else if (job->kind == NODE_LAUNCH) {
            unit->waits = unit->first > phase && (!graph->fuses || depends_on(schedule, unit, phase));
        }
        phase = job->kind == NODE_TASK ? unit->first + 1 : unit->waits ? unit->first : phase;
    }
}

static omk_status plan(struct planner *planner)
{
    const omk_graph *graph = planner->graph;
    omk_status status = OMK_OK;
    for (int n = 0; n < graph->nodes.count && status == OMK_OK; n++) {
        struct job *job = list_add(&planner->schedule->jobs);
        status = job ? job_of_node(planner, n, job) : OMK_NO_MEMORY;
    }
    if (status == OMK_OK && graph->fuses)
        status = drop_dead_jobs(planner);
    if (status == OMK_OK && graph->fuses)
        status = merge_jobs(planner);
    if (status == OMK_OK)
        status = graph->fuses && graph->device->backend->host ? gather_tiles(planner)
                                                              : form_clusters(planner, NULL, 0);
    if (status == OMK_OK)
        place_barriers(graph, planner->schedule);
    return status;
}

omk_status schedule_new(omk_graph *graph, omk_queue *queue, struct schedule **schedule)
{
    struct planner planner = {.graph = graph, .schedule = calloc(1, sizeof **schedule)};
    if (!planner.schedule)
        return out_of_memory();
    log_message(OMK_LOG_DEBUG, "planning a graph of %d nodes", graph->nodes.count);
    queue_make_stand_in(&planner.trial, queue, &planner.recorder);
    const omk_status status = plan(&planner);
    free(planner.history);
    if (status == OMK_OK)
        *schedule = planner.schedule;
    else
        schedule_free(planner.schedule);
    return status;
}

void schedule_free(struct schedule *schedule)
{
    for (int j = 0; j < schedule->jobs.count; j++)
        job_free(&schedule->jobs.items[j]);
    free(schedule->jobs.items);
    free(schedule->units.items);
    free(schedule->dropped.items);
    text_free(&schedule->pattern);
    free(schedule);
}

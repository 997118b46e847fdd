/* Brings jobs together that can run as one. A job looks back over a few clusters, as far as the first that it
 * depends on, and never past a callback: work that was put after one is often meant to overlap what that
 * began. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "graph/schedule.h"

enum { LOOK_BACK = 6 };

struct cluster {
    int count;
    const struct job *jobs[MAX_CLUSTER];
};

static bool must_follow(const omk_graph *graph, const struct cluster *cluster, const struct job *job)
{
    for (int i = 0; i < cluster->count; i++)
        if (job_is_callback(graph, cluster->jobs[i]) || jobs_conflict(cluster->jobs[i], job))
            return true;
    return false;
}

/* A job that starts a short-lived array belongs with its readers, which are still to come, unless it uses up
 * one of the cluster's. */
static bool gains_by_moving(const struct cluster *cluster, const struct job *job)
{
    bool starts_one = false;
    for (int i = 0; i < job->touches.count; i++) {
        const struct job one = {.touches = {&job->touches.items[i], 1}};
        for (int c = 0; c < cluster->count && one.touches.items->is_short_lived; c++)
            if (one.touches.items->access & OMK_READ && jobs_conflict(cluster->jobs[c], &one))
                return true;
        starts_one |= one.touches.items->is_short_lived && one.touches.items->access == OMK_WRITE;
    }
    return !starts_one;
}

/* The cluster that it depends on is best, since that has its data in the cache. */
static struct cluster *choose_cluster(const struct planner *planner, struct cluster *clusters, int count,
                                      objection_function *object, const struct job *job, const char **reason)
{
    struct cluster *chosen = NULL;
    for (int at = count - 1; at >= 0 && at >= count - LOOK_BACK && job->kind == NODE_LAUNCH; at--) {
        struct cluster *cluster = &clusters[at];
        const bool is_last_chance = must_follow(planner->graph, cluster, job);
        const char *objection = cluster->jobs[0]->kind != NODE_LAUNCH ? "what comes before it is no kernel"
                                : cluster->count == MAX_CLUSTER
                                    ? "the group before it is full"
                                    : object(planner, cluster->jobs, cluster->count, job);
        if (!objection && (!chosen || is_last_chance) && (at == count - 1 || gains_by_moving(cluster, job)))
            chosen = cluster;
        if (at == count - 1)
            *reason = objection;
        if (is_last_chance)
            break;
    }
    *reason = chosen ? NULL : *reason;
    return chosen;
}

static omk_status take_order(struct schedule *schedule, const struct cluster *clusters, int count,
                             struct job *ordered)
{
    int length = 0;
    schedule->units.count = 0;
    for (int c = 0; c < count; c++) {
        struct unit *unit = list_add(&schedule->units);
        if (!unit)
            return OMK_NO_MEMORY;
        *unit = (struct unit){.first = length, .count = clusters[c].count};
        for (int i = 0; i < clusters[c].count; i++)
            ordered[length++] = *clusters[c].jobs[i];
    }
    for (int j = 0; j < length; j++)
        schedule->jobs.items[j] = ordered[j];
    return OMK_OK;
}

omk_status form_clusters(struct planner *planner, objection_function *object, size_t offset_of_reason)
{
    struct schedule *schedule = planner->schedule;
    struct cluster *clusters = malloc(((size_t)schedule->jobs.count + 1) * sizeof *clusters);
    struct job *ordered = malloc(((size_t)schedule->jobs.count + 1) * sizeof *ordered);
    int count = 0;
    for (int j = 0; clusters && j < schedule->jobs.count; j++) {
        struct job *job = &schedule->jobs.items[j];
        const char *reason = NULL;
        struct cluster *cluster =
            object ? choose_cluster(planner, clusters, count, object, job, &reason) : NULL;
        if (object)
            memcpy((char *)job + offset_of_reason, &reason, sizeof reason);
        if (!cluster)
            (cluster = &clusters[count++])->count = 0;
        cluster->jobs[cluster->count++] = job;
    }
    const omk_status status =
        clusters && ordered ? take_order(schedule, clusters, count, ordered) : out_of_memory();
    free(clusters);
    free(ordered);
    return status;
}

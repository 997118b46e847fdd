/* Makes a schedule ready to run. Each job is launched on a stand-in for the queue, which keeps the
 * dispatches. */
#include "graph/replay.h"

#include <stdlib.h>

#include "base/error.h"

/* With fewer for each thread, they are better left in the cache of the thread that had them last. */
enum { MANY_TILES = 16 };

struct binder {
    struct recorder recorder;
    omk_queue queue;
    struct replay *replay;
    struct builds builds;
    const struct unit *unit;
    const struct job *job;
    const omk_arg *args; /* the job's own */
    int first_action;    /* of the unit */
    omk_kernel *refused; /* by the compiler */
    bool needs_new_schedule;
};

static bool has_variables(const omk_graph *graph, const struct job *job)
{
    for (int i = 0; i < job->nodes.count; i++)
        if (graph->nodes.items[job->nodes.items[i]].has_variables)
            return true;
    return false;
}

static omk_status keep_what_it_uses(struct replay *replay, const struct call *call, bool varies)
{
    for (int i = 0; i < call->count; i++) {
        omk_array **kept = call->bindings[i].array ? list_add(&replay->kept) : NULL;
        if (kept)
            *kept = omk_retain(call->bindings[i].array);
        else if (call->bindings[i].array)
            return OMK_NO_MEMORY;
    }
    int *varying = varies ? list_add(&replay->varying) : NULL;
    if (varying)
        *varying = replay->actions.count - 1;
    return varying || !varies ? OMK_OK : OMK_NO_MEMORY;
}

static omk_status take_call(struct recorder *self, const struct call *call)
{
    struct binder *binder = (struct binder *)self;
    struct replay *replay = binder->replay;
    const struct unit *unit = binder->unit;
    const bool is_first = replay->actions.count == binder->first_action;
    struct action *action = list_add(&replay->actions);
    if (!action || !(action->plan = plan_new(call, NULL)))
        return OMK_NO_MEMORY;
    action->job = binder->job;
    action->dispatch = plan_dispatch(action->plan);
    action->waits = is_first ? unit->waits : unit->rows == 0;
    action->tile_items = unit->rows > 0 ? call_items_in_rows(call, unit->rows) : 0;

    omk_status status = keep_what_it_uses(
        replay, call, call->args == binder->args && has_variables(replay->graph, binder->job));
    if (status == OMK_OK && unit->rows > 0)
        status = place_in_scratch(replay, unit, call, action);
    if (status == OMK_OK &&
        (status = builds_add(&binder->builds, call, &action->program, &action->build)) == OMK_COMPILE)
        binder->refused = call->kernel;
    return status;
}

/* ---- Jobs and units ---- */

static omk_status add_uses(struct replay *replay, const struct job *job)
{
    for (int i = 0; i < job->touches.count; i++) {
        const struct touch *touch = &job->touches.items[i];
        omk_array *array = touch_array(replay->graph, touch);
        if (!array || touch->is_scratch)
            continue;
        struct use *use = list_add(&replay->uses);
        if (!use)
            return OMK_NO_MEMORY;
        *use = (struct use){array, touch->access};
        if (storage_provide(array->storage) != OMK_OK)
            return failure(error_draft_status(), "an array %s", error_draft());
    }
    return OMK_OK;
}

static omk_status bind_job(struct binder *binder, const struct job *job)
{
    omk_arg args[OMK_MAX_ARGUMENTS];
    job_arguments(binder->replay->graph, job, args);
    const struct tile_request request = request_for_tiles(binder->unit, job);
    binder->job = job;
    binder->args = args;
    binder->recorder.tiles = binder->unit->rows > 0 ? &request : NULL;
    omk_status status = add_uses(binder->replay, job);
    if (status == OMK_OK)
        status = launch(&binder->queue, job->kernel, (size_t)job->touches.count, args);
    binder->args = NULL;
    binder->recorder.tiles = NULL;
    return status == OMK_OK ? status : failure(status, "%s: %s", job->kernel->function.data, error_draft());
}

static struct segment *open_segment(struct replay *replay)
{
    struct segment *last =
        replay->segments.count > 0 ? &replay->segments.items[replay->segments.count - 1] : NULL;
    if (last && !last->job)
        return last;
    struct segment *segment = list_add(&replay->segments);
    if (segment)
        *segment = (struct segment){.first = replay->batches.count, .first_action = replay->actions.count};
    return segment;
}

/* A unit with no points has no action to carry its barrier, so it has a batch all the same. */
static omk_status bind_launches(struct binder *binder, const struct unit *unit)
{
    struct replay *replay = binder->replay;
    const struct job *jobs = &replay->schedule->jobs.items[unit->first];
    struct segment *segment = open_segment(replay);
    struct batch *batch = segment ? list_add(&replay->batches) : NULL;
    if (!batch)
        return OMK_NO_MEMORY;
    *batch = (struct batch){.unit = unit,
                            .first = replay->actions.count,
                            .tiles = unit->rows > 0 ? divide_up(jobs->shape[0], unit->rows) : 0};
    binder->unit = unit;
    binder->first_action = batch->first;
    omk_status status = OMK_OK;
    for (int j = 0; j < unit->count && status == OMK_OK; j++)
        status = bind_job(binder, &jobs[j]);
    batch->count = replay->actions.count - batch->first;
    segment->count++;
    segment->action_count += batch->count;
    const int threads = replay->graph->device->info.threads;
    if (status == OMK_OK && threads > 1 && batch->tiles >= (int64_t)MANY_TILES * threads &&
        !(batch->claims = calloc((size_t)batch->tiles + 1, sizeof *batch->claims)))
        status = out_of_memory();
    return status == OMK_OK && unit->rows > 0 ? plan_fetching(replay, batch) : status;
}

static omk_status bind_alone(struct replay *replay, const struct unit *unit)
{
    const struct job *job = &replay->schedule->jobs.items[unit->first];
    struct segment *segment = list_add(&replay->segments);
    if (!segment)
        return OMK_NO_MEMORY;
    segment->job = job;
    segment->task = replay->graph->nodes.items[job->nodes.items[0]].task;
    segment->waits = unit->waits;
    if (!(segment->arrays = malloc(((size_t)job->touches.count + 1) * sizeof(omk_array *))))
        return out_of_memory();
    for (int i = 0; i < job->touches.count; i++)
        segment->arrays[i] = touch_array(replay->graph, &job->touches.items[i]);
    return add_uses(replay, job);
}

/* ---- Segments ---- */

/* The barrier of a batch with no actions goes to the next action. */
static void settle_barriers(struct replay *replay, struct segment *segment)
{
    bool owes = false;
    for (int b = segment->first; b < segment->first + segment->count; b++) {
        const struct batch *batch = &replay->batches.items[b];
        if (batch->count > 0)
            replay->actions.items[batch->first].waits |= owes;
        owes = batch->count == 0 && (owes || batch->unit->waits);
    }
}

static omk_status make_sequence(const struct replay *replay, struct segment *segment)
{
    const omk_device *device = replay->graph->device;
    if (!replay->graph->fuses || !device->backend->sequence_new || segment->action_count < 2)
        return OMK_OK;
    struct sequence_step *steps = malloc((size_t)segment->action_count * sizeof *steps);
    if (!steps)
        return out_of_memory();
    for (int i = 0; i < segment->action_count; i++) {
        const struct action *action = &replay->actions.items[segment->first_action + i];
        steps[i] = (struct sequence_step){action->program, action->dispatch, action->waits};
    }
    void *sequence = NULL;
    const omk_status status =
        device->backend->sequence_new(device->state, (size_t)segment->action_count, steps, &sequence);
    segment->sequence = status == OMK_OK ? sequence : NULL;
    free(steps);
    return status == OMK_UNAVAILABLE ? OMK_OK : status;
}

static omk_status build_programs(struct binder *binder)
{
    const omk_status status = builds_run(&binder->builds, &binder->refused);
    if (status != OMK_OK)
        return status;
    for (int a = 0; a < binder->replay->actions.count; a++) {
        struct action *action = &binder->replay->actions.items[a];
        if (!action->program && action->build >= 0)
            action->program = binder->builds.list.items[action->build].program;
    }
    return fall_back_where_missing(binder->replay, &binder->needs_new_schedule);
}

static omk_status finish_segment(struct replay *replay, struct segment *segment)
{
    const struct host_access *host = replay->graph->device->backend->host;
    settle_barriers(replay, segment);
    for (int a = segment->first_action; a < segment->first_action + segment->action_count; a++) {
        struct action *action = &replay->actions.items[a];
        action->function = host ? host->function_of(action->program) : NULL;
        plan_set_program(action->plan, action->program);
        segment->bytes += action->dispatch->bytes;
        segment->barriers += action->waits;
    }
    return make_sequence(replay, segment);
}

static omk_status bind(struct binder *binder)
{
    struct replay *replay = binder->replay;
    omk_status status = OMK_OK;
    for (int u = 0; u < replay->schedule->units.count && status == OMK_OK; u++) {
        const struct unit *unit = &replay->schedule->units.items[u];
        const struct job *job = &replay->schedule->jobs.items[unit->first];
        if (job->kind == NODE_TASK || job_fallback(replay->graph, job) == FALLBACK_LAUNCHED)
            status = bind_alone(replay, unit);
        else if (job->kind == NODE_LAUNCH)
            status = bind_launches(binder, unit);
        if (replay->segments.count > 0)
            replay->segments.items[replay->segments.count - 1].end_of_uses = replay->uses.count;
    }
    if (status == OMK_OK)
        status = build_programs(binder);
    for (int s = 0; s < replay->segments.count && status == OMK_OK; s++)
        status = finish_segment(replay, &replay->segments.items[s]);
    return status;
}

omk_status replay_new(omk_graph *graph, omk_queue *queue, const struct schedule *schedule,
                      struct replay **replay, bool *needs_new_schedule)
{
    struct binder binder = {.recorder.take_call = take_call, .replay = calloc(1, sizeof **replay)};
    if (!binder.replay)
        return out_of_memory();
    *binder.replay = (struct replay){.graph = graph, .schedule = schedule};
    queue_make_stand_in(&binder.queue, queue, &binder.recorder);
    const omk_status status = bind(&binder);
    builds_free(&binder.builds);
    /* Kernels that the compiler refuses together may still compile apart. */
    *needs_new_schedule =
        binder.needs_new_schedule || (status == OMK_COMPILE && give_up_merged_kernel(graph, binder.refused));
    if (status == OMK_OK)
        *replay = binder.replay;
    else
        replay_free(binder.replay);
    return status;
}

void replay_free(struct replay *replay)
{
    for (int s = 0; s < replay->segments.count; s++) {
        if (replay->segments.items[s].sequence)
            replay->graph->device->backend->sequence_free(replay->segments.items[s].sequence);
        free(replay->segments.items[s].arrays);
    }
    for (int a = 0; a < replay->actions.count; a++) {
        free(replay->actions.items[a].plan);
        free(replay->actions.items[a].shifts.items);
    }
    for (int b = 0; b < replay->batches.count; b++) {
        free(replay->batches.items[b].stretches.items);
        free(replay->batches.items[b].mapped_lines.items);
        free(replay->batches.items[b].mapped_starts);
        free(replay->batches.items[b].claims);
    }
    for (int i = 0; i < replay->kept.count; i++)
        omk_release(replay->kept.items[i]);
    free(replay->segments.items);
    free(replay->actions.items);
    free(replay->batches.items);
    free(replay->varying.items);
    free(replay->uses.items);
    free(replay->kept.items);
    text_free(&replay->key);
    free(replay);
}

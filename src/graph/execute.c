/* Runs a segment on the host. Thread t always starts on the t-th share of the items or the tiles, so it meets
 * the memory that it touched first. */
#include <stdatomic.h>
#include <string.h>

#include "graph/replay.h"
#include "runtime/trace.h"

enum {
    LINE = 64,
    LINES_AT_ONCE = 16, /* more prefetches than this in a row would wait for each other */
    TRIAL_RUNS = 3,
    LARGE_BYTES = 1 << 20,
    TEAM_COST = 2000, /* nanoseconds */
    BARRIER_COST = 600
};

struct execution {
    struct replay *replay;
    const struct segment *segment;
    bool traces;
};

struct worker {
    struct replay *replay;
    int thread, threads;
    unsigned run;
    bool times;
};

/* ---- Tiles ---- */

/* The lines of a tile that are still to be asked for. */
struct fetcher {
    const struct stretch *stretch, *end;
    int64_t tile, line;
};

/* They go to the second cache, since a tile does not fit in the first. The address may lie past the array. */
static void fetch(struct fetcher *fetcher, int64_t lines)
{
    while (lines > 0 && fetcher->stretch != fetcher->end) {
        const struct stretch *stretch = fetcher->stretch;
        const uintptr_t start = (uintptr_t)stretch->start + (uintptr_t)(fetcher->tile * stretch->advance);
        const int64_t stop = smaller(fetcher->line + lines, stretch->lines);
        lines -= stop - fetcher->line;
        for (int64_t line = fetcher->line; line < stop; line++)
            __builtin_prefetch((const void *)(start + (uintptr_t)line * LINE), 0, 2);
        fetcher->line = stop == stretch->lines ? 0 : stop;
        fetcher->stretch += stop == stretch->lines;
    }
}

static void run_on_tile(const struct action *action, unsigned char *scratch, int64_t tile,
                        struct fetcher *fetcher)
{
    const struct dispatch *dispatch = action->dispatch;
    void *buffers[MAX_BUFFERS];
    for (int i = 0; i < dispatch->buffer_count; i++)
        buffers[i] = dispatch->buffers[i];
    for (int i = 0; i < action->shifts.count; i++) {
        const struct shift *shift = &action->shifts.items[i];
        buffers[shift->buffer] =
            (void *)((uintptr_t)scratch + (uintptr_t)(shift->offset - tile * shift->advance));
    }
    const int64_t begin = tile * action->tile_items,
                  end = smaller(begin + action->tile_items, dispatch->items);
    const int64_t wanted =
        fetcher->stretch == fetcher->end ? 1 : larger(action->fetched_lines / LINES_AT_ONCE, 1);
    /* A multiply is fastest with all of a tile's blocks at once. */
    const int64_t items =
        action->job->kernel->matrix ? action->tile_items : divide_up(action->tile_items, wanted);
    const int64_t lines = divide_up(action->fetched_lines * items, action->tile_items);
    for (int64_t item = begin; item < end; item += items) {
        fetch(fetcher, lines);
        action->function(buffers, dispatch->words, item, smaller(item + items, end));
    }
}

static bool claim(const struct worker *worker, const struct batch *batch, int64_t tile)
{
    return !batch->claims ||
           atomic_exchange_explicit(&batch->claims[tile], worker->run, memory_order_relaxed) != worker->run;
}

/* Goes from `first` by `step` to before `end`, or until it meets the thread that comes the other way. */
static void run_tiles(const struct worker *worker, const struct batch *batch, int64_t first, int64_t end,
                      int step)
{
    const omk_graph *graph = worker->replay->graph;
    struct action *actions = &worker->replay->actions.items[batch->first];
    unsigned char *scratch =
        graph->scratch ? graph->scratch + (size_t)worker->thread * graph->scratch_size : NULL;
    const struct stretch *stretches = batch->stretches.items;
    for (int64_t tile = first; tile != end && claim(worker, batch, tile); tile += step) {
        const bool has_next = stretches && tile + step != end;
        struct fetcher fetcher = {stretches, has_next ? stretches + batch->stretches.count : stretches,
                                  tile + step, 0};
        for (int a = 0; a < batch->count; a++) {
            const int64_t start = worker->times ? trace_clock() : 0;
            run_on_tile(&actions[a], scratch, tile, &fetcher);
            if (worker->times)
                actions[a].duration += trace_clock() - start;
        }
    }
}

/* Cores differ in speed, so a thread that is done helps its neighbour, from the far end of that one's share.
 */
static void run_batch(const struct worker *worker, const struct batch *batch)
{
    const int threads = worker->threads, own = worker->thread, next = (own + 1) % threads;
    run_tiles(worker, batch, share_start(batch->tiles, own, threads),
              share_start(batch->tiles, own + 1, threads), 1);
    if (batch->claims && next != own)
        run_tiles(worker, batch, share_start(batch->tiles, next + 1, threads) - 1,
                  share_start(batch->tiles, next, threads) - 1, -1);
    /* It orders the streaming stores. */
    if (batch->unit->streams)
        atomic_thread_fence(memory_order_seq_cst);
}

/* ---- Segments ---- */

static void run_share(const struct worker *worker, struct action *action)
{
    const struct dispatch *dispatch = action->dispatch;
    const int64_t start = worker->times ? trace_clock() : 0;
    const int64_t begin =
        worker->threads == 1 ? 0 : share_start(dispatch->items, worker->thread, worker->threads);
    const int64_t end = worker->threads == 1
                            ? dispatch->items
                            : share_start(dispatch->items, worker->thread + 1, worker->threads);
    if (begin < end)
        action->function(dispatch->buffers, dispatch->words, begin, end);
    if (worker->times)
        action->duration += trace_clock() - start;
}

static void trace_actions(const struct action *actions, int count, int64_t start)
{
    struct text name = {0};
    for (int a = 0; a < count; a++)
        text_add_item(&name, ", ", plan_name(actions[a].plan));
    trace_span(text_string(&name), start, trace_clock());
    text_free(&name);
}

static void work(void *context, int thread, int threads)
{
    const struct execution *execution = context;
    struct replay *replay = execution->replay;
    const struct worker worker = {replay, thread, threads, execution->segment->run,
                                  execution->traces && thread == 0};
    const struct batch *batch = &replay->batches.items[execution->segment->first];
    for (const struct batch *end = batch + execution->segment->count; batch < end; batch++)
        for (int a = batch->first; a<batch->first + batch->count; a += batch->tiles> 0 ? batch->count : 1) {
            struct action *action = &replay->actions.items[a];
            if (action->waits && threads > 1)
                replay->graph->device->backend->host->barrier();
            const int64_t start = execution->traces ? trace_clock() : 0;
            if (batch->tiles > 0)
                run_batch(&worker, batch);
            else
                run_share(&worker, action);
            if (execution->traces)
                trace_actions(action, batch->tiles > 0 ? batch->count : 1, start);
        }
}

static bool team_pays(const struct segment *segment, int threads)
{
    const int64_t saved = segment->serial_time - segment->serial_time / threads;
    return segment->bytes / (segment->barriers + 1) >= LARGE_BYTES ||
           (segment->trials >= TRIAL_RUNS && saved > TEAM_COST + (int64_t)segment->barriers * BARRIER_COST);
}

static void count_for_profile(struct replay *replay, const struct segment *segment)
{
    for (int a = segment->first_action; a < segment->first_action + segment->action_count; a++) {
        struct action *action = &replay->actions.items[a];
        trace_count(replay->graph->device, plan_name(action->plan), action->duration,
                    action->dispatch->bytes - action->scratch_bytes);
        action->duration = 0;
    }
}

/* With little data, the first runs show on one thread whether a team would pay. */
void execute_on_host(struct replay *replay, struct segment *segment)
{
    const omk_device *device = replay->graph->device;
    segment->run++;
    struct execution execution = {replay, segment, trace_is_on};
    if (device->info.threads > 1 && team_pays(segment, device->info.threads)) {
        device->backend->host->run_team(device->state, work, &execution);
    } else if (segment->trials < TRIAL_RUNS) {
        const int64_t start = trace_clock();
        work(&execution, 0, 1);
        const int64_t time = trace_clock() - start;
        segment->serial_time = segment->trials++ == 0 ? time : smaller(segment->serial_time, time);
    } else {
        work(&execution, 0, 1);
    }
    if (execution.traces)
        count_for_profile(replay, segment);
}

/* A schedule made ready to run: each launch with its program, its buffers and its words. */
#ifndef GRAPH_REPLAY_H
#define GRAPH_REPLAY_H

#include "graph/schedule.h"

/* A buffer that lies in the thread's scratch space, where each tile meets the same bytes. */
struct shift {
    int buffer;
    int64_t offset,
        advance; /* bytes from that space to the buffer for tile 0, and back from there for each tile */
};

/* One dispatch. A job has several if it needs temporaries or partial results. */
struct action {
    const struct job *job;
    struct plan *plan;
    const struct dispatch *dispatch;
    void *program;
    range_function *function; /* on the host */
    int build;                /* while its program is missing; -1 if it cannot be built */
    bool waits;
    bool has_changed; /* since its sequence saw it */
    int64_t duration; /* on thread 0, for the profile */

    int64_t tile_items;
    int64_t scratch_bytes; /* of its dispatch's */
    int64_t least_time;    /* on a tile, in nanoseconds; 0 until one was timed */
    double fetch_share;    /* of the next tile's lines that the actions before it have left */
    LIST_OF(struct shift) shifts;
};

/* The memory that tile 0 will need, and how far on that of the next tile is. */
struct stretch {
    int64_t start; /* an address */
    int64_t lines, advance;
};

/* A unit's actions. */
struct batch {
    const struct unit *unit;
    int first, count;
    int64_t tiles;
    _Atomic unsigned
        *claims; /* for each tile, the last run that took it; NULL if threads keep to their shares */
    LIST_OF(struct stretch) stretches;
    LIST_OF(uintptr_t) mapped_lines;
    int *mapped_starts; /* where each tile's begin among those, and then their count; NULL for no list */
};

/* A job that runs by itself, such as a task; or all launches between two of those. */
struct segment {
    int first, count;      /* batches */
    const struct job *job; /* that runs by itself, or NULL */
    const struct task *task;
    omk_array **arrays;
    bool waits;

    int end_of_uses;
    int first_action, action_count;
    void *sequence;
    int64_t bytes;
    int barriers, trials;
    unsigned run;        /* counts them */
    int64_t serial_time; /* nanoseconds, the least that was seen */
};

struct replay {
    struct text key;
    omk_graph *graph;
    const struct schedule *schedule;
    LIST_OF(struct action) actions;
    LIST_OF(struct batch) batches;
    LIST_OF(struct segment) segments;
    LIST_OF(int) varying;      /* actions */
    LIST_OF(struct use) uses;  /* to announce before each run */
    LIST_OF(omk_array *) kept; /* all that its actions use */
};

/* replay.c. After some failures the graph has learnt from them, and needs a new schedule. */
omk_status replay_new(omk_graph *graph, omk_queue *queue, const struct schedule *schedule,
                      struct replay **replay, bool *needs_new_schedule);
void replay_free(struct replay *replay);

/* placement.c: the scratch space and the prefetching of a batch that has tiles. */
struct tile_request request_for_tiles(const struct unit *unit, const struct job *job);
omk_status place_in_scratch(const struct replay *replay, const struct unit *unit, const struct call *call,
                            struct action *action);
omk_status plan_fetching(struct replay *replay, struct batch *batch);

/* mapped_lines.c. The views are indexed, and have the batch's rows. */
omk_status list_mapped_lines(struct batch *batch, int count, const omk_array *const *views);

/* builds.c: programs that are compiled together. */
struct builds {
    LIST_OF(struct build) list;
};
/* Gives the call's program, or else NULL and its place in the list. What general programs must do in its
 * place is no failure of either function, and stays NULL. */
omk_status builds_add(struct builds *builds, const struct call *call, void **program, int *place);
omk_status builds_run(struct builds *builds, omk_kernel **refused);
void builds_free(struct builds *builds);

/* fallback.c */
/* Fails if any action has no program. */
omk_status fall_back_where_missing(const struct replay *replay, bool *needs_new_schedule);
omk_status launch_segment(omk_queue *queue, const omk_graph *graph, const struct segment *segment);

/* execute.c: runs a segment on the host, in at most one parallel region. */
void execute_on_host(struct replay *replay, struct segment *segment);

#endif

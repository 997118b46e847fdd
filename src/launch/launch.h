/* The steps of a launch: bind the arguments, separate what overlaps, arrange the loop, find its program, run.
 * A launch that repeats an earlier one skips to the end through a plan. All of these draft their failures. */
#ifndef LAUNCH_LAUNCH_H
#define LAUNCH_LAUNCH_H

#include "array/array.h"
#include "launch/argument.h"
#include "launch/kernel.h"
#include "launch/range.h"
#include "launch/recorder.h"
#include "runtime/failures.h"

struct binding {
    omk_array *given;     /* the argument's array or its selected member, or NULL */
    omk_array *array;     /* that the loop uses, or NULL */
    omk_array *temporary; /* owned; stands in for the argument's array */
    int point_rank;       /* how many of the array's axes are point axes */
    omk_access access;    /* to the given array */
    unsigned index_axes;  /* a bit for each that an index counts along */

    enum fold fold;
    omk_type fold_type;
    bool is_total;
    bool is_staged; /* it must go through a temporary */

    uint64_t number;     /* as its parameter's type, in the first bytes */
    unsigned char *mask; /* owned; see struct operand */
    struct flag flag;    /* of a failure */
};

struct call {
    omk_queue *queue;
    omk_kernel *kernel;
    const omk_arg *args;
    const struct target *target;
    struct reading *reading;
    const struct parameter *parameters;
    int count;
    const omk_arg *range; /* the argument after those, or NULL */

    int rank; /* of the points */
    int64_t shape[OMK_MAX_RANK], points;
    struct binding bindings[OMK_MAX_ARGUMENTS];

    bool has_totals;
    unsigned folded_axes; /* a bit for each */
    int64_t chunks;       /* 0 until they are settled */

    const struct tile_request *tiles; /* or NULL */
    int64_t row_length; /* with tiles: how much of the nest's first axis one row is, in points */

    struct loop loop;
    int64_t bytes;
};

/* launch.c */
omk_status launch(omk_queue *queue, omk_kernel *kernel, size_t count, const omk_arg *args);
bool has_null_handle(const omk_queue *queue, const omk_kernel *kernel, size_t count, const omk_arg *args);
/* Binds the first `count` arguments alone, which gives the points' shape and each array's point rank. */
struct call *call_bind_inputs(omk_queue *queue, omk_kernel *kernel, size_t count, const omk_arg *args);
/* Checks all the arguments, and finds which need temporaries, but makes none. */
struct call *call_survey(omk_queue *queue, omk_kernel *kernel, size_t count, const omk_arg *args);
/* All up to the loop. With a target, the call is only to be explained, and nothing is remembered of it. */
struct call *call_prepare(omk_queue *queue, omk_kernel *kernel, size_t count, const omk_arg *args,
                          const struct target *target);
void call_free(struct call *call);

/* The steps, in bind.c, separate.c, arrange.c and program.c. */
omk_status bind_arguments(struct call *call, size_t count);
omk_status separate_operands(struct call *call);
omk_status give_temporaries(struct call *call);
void arrange_loop(struct call *call);
omk_status find_program(const struct call *call, void **program);

/* bundled.c: may make an arranged call's variant a plainer one. */
omk_status prefer_bundled_variant(struct call *call);

/* For a loop that was arranged for tiles: they must have a multiple of this many rows, and with 0 there can
 * be none. Then, how many items that many rows are. */
int64_t call_granule(const struct call *call);
int64_t call_items_in_rows(const struct call *call, int64_t rows);

/* combine.c, in the order of their calls. */
omk_status bind_combine(struct call *call, int index);
unsigned broadcast_axes(const struct call *call, const struct binding *binding); /* a bit for each */
void choose_folded_axes(struct call *call);
omk_status give_partials(struct call *call, int index);
omk_status stage_totals(struct call *call);
omk_status fold_partials(const struct call *call, int index);
/* What a launch over no points does to a combine. */
omk_status fold_nothing(const struct call *call, int index);
/* Partial results have the points' rank. Of the folded axes this one counts the chunks, and the others are 1.
 */
static inline int chunk_axis(const struct call *call) { return __builtin_ctz(call->folded_axes); }

/* Over the point axes that have a bit. */
int64_t count_points(const struct call *call, unsigned axes);

/* Drafts "argument 2 (u) ", and then the message. */
#define argument_failure(call, index, ...) (draft_argument_failure(call, index, __VA_ARGS__), OMK_INVALID)
void draft_argument_failure(const struct call *call, int index, const char *format, ...) PRINTF_LIKE(3, 4);
omk_status check_device(const omk_queue *queue, const omk_array *array);

/* program.c: find_program in steps, of which the last may run on another thread. Start from {0}. */
struct build {
    omk_kernel *kernel;
    omk_device *device;
    struct text key, source;
    void *program; /* NULL until it is loaded */
};
omk_status build_look_up(const struct call *call, struct build *build);
/* Sets the program if an open bundle has it. Only a damaged bundle is a failure. */
omk_status build_from_bundles(const struct call *call, struct build *build);
omk_status build_run(struct build *build); /* once it has its source */
void build_free(struct build *build);
omk_status call_source(const struct call *call, struct text *source);
/* Rewrites a compiler's messages in the user's own terms. */
void tidy_messages(const char *messages, struct text *out);
/* The same for the draft of an OMK_COMPILE. */
omk_status explain_refusal(void);
/* Whether that launch would be left to the general programs. It costs nothing where there is a compiler. */
bool launch_lacks_program(omk_queue *queue, omk_kernel *kernel, size_t count, const omk_arg *args);

/* plan.c: each thread's recent launches, ready to run again. */
struct plan;
/* NULL if there is none. It has taken the arguments' values. */
struct plan *plan_find(const omk_queue *queue, const omk_kernel *kernel, size_t count, const omk_arg *args);
struct plan *plan_new(const struct call *call, void *program);
const char *plan_name(const struct plan *plan);
void plan_set_program(struct plan *plan, void *program);
const struct dispatch *plan_dispatch(const struct plan *plan);
/* Takes new numbers and structs, and sets *changed if any differs. False if its program does not suit them.
 */
bool plan_take_values(struct plan *plan, const omk_arg *args, bool *changed);
omk_status plan_run(omk_queue *queue, const struct plan *plan);
/* Keeps it for plan_find if it can serve again, and otherwise frees it. */
void plan_retire(struct plan *plan, const struct call *call);

extern const struct option explain_options[];

/* transfer.c */
omk_status array_copy(omk_queue *queue, omk_array *to, omk_array *from);

#endif

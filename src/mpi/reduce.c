/* Reductions across ranks. */
#include <inttypes.h>

#include "stage.h"

/* ---- Folding ---- */

/* MPI's own operations say nothing of NaN or of overflow, and take no truth value of a float. Integers are
 * summed and multiplied as `wide`, so they wrap. */
#define DEFINE_FOLD(name, type, wide)                                                        \
    static void name(omk_reduction reduction, const void *from, void *into, int count)       \
    {                                                                                        \
        for (int i = 0; i < count; i++) {                                                    \
            const type a = ((const type *)from)[i], b = ((const type *)into)[i];             \
            const bool is_nan = __builtin_isnan((double)a);                                  \
            ((type *)into)[i] = reduction == OMK_SUM       ? (type)((wide)a + (wide)b)       \
                                : reduction == OMK_PRODUCT ? (type)((wide)a * (wide)b)       \
                                : reduction == OMK_MIN     ? (type)(is_nan || a < b ? a : b) \
                                : reduction == OMK_MAX     ? (type)(is_nan || a > b ? a : b) \
                                : reduction == OMK_ANY     ? (type)(a != 0 || b != 0)        \
                                                           : (type)(a != 0 && b != 0);           \
        }                                                                                    \
    }
DEFINE_FOLD(fold_i8, int8_t, uint64_t)
DEFINE_FOLD(fold_u8, uint8_t, uint64_t)
DEFINE_FOLD(fold_i16, int16_t, uint64_t)
DEFINE_FOLD(fold_u16, uint16_t, uint64_t)
DEFINE_FOLD(fold_i32, int32_t, uint64_t)
DEFINE_FOLD(fold_u32, uint32_t, uint64_t)
DEFINE_FOLD(fold_i64, int64_t, uint64_t)
DEFINE_FOLD(fold_u64, uint64_t, uint64_t)
DEFINE_FOLD(fold_f32, float, float)
DEFINE_FOLD(fold_f64, double, double)

static void fold_bool(omk_reduction reduction, const void *from, void *into, int count)
{
    fold_u8(reduction == OMK_SUM ? OMK_ANY : reduction, from, into, count);
}

static void (*const folds[])(omk_reduction reduction, const void *from, void *into, int count) = {
    [OMK_BOOL] = fold_bool, [OMK_I8] = fold_i8,   [OMK_U8] = fold_u8,   [OMK_I16] = fold_i16,
    [OMK_U16] = fold_u16,   [OMK_I32] = fold_i32, [OMK_U32] = fold_u32, [OMK_I64] = fold_i64,
    [OMK_U64] = fold_u64,   [OMK_F32] = fold_f32, [OMK_F64] = fold_f64,
};

static omk_type type_of(MPI_Datatype datatype)
{
    int type = OMK_F64;
    while (type > OMK_BOOL && datatype_of((omk_type)type) != datatype)
        type--;
    return (omk_type)type;
}

#define DEFINE_OPERATION(name, reduction)                                        \
    static void name(void *from, void *into, int *count, MPI_Datatype *datatype) \
    {                                                                            \
        folds[type_of(*datatype)](reduction, from, into, *count);                \
    }
DEFINE_OPERATION(take_sum, OMK_SUM)
DEFINE_OPERATION(take_product, OMK_PRODUCT)
DEFINE_OPERATION(take_min, OMK_MIN)
DEFINE_OPERATION(take_max, OMK_MAX)
DEFINE_OPERATION(take_any, OMK_ANY)
DEFINE_OPERATION(take_all, OMK_ALL)

static const struct {
    const char *name;
    MPI_User_function *function;
} operations[] = {
    [OMK_SUM] = {"OMK_SUM", take_sum}, [OMK_PRODUCT] = {"OMK_PRODUCT", take_product},
    [OMK_MIN] = {"OMK_MIN", take_min}, [OMK_MAX] = {"OMK_MAX", take_max},
    [OMK_ANY] = {"OMK_ANY", take_any}, [OMK_ALL] = {"OMK_ALL", take_all},
};

/* ---- Communicating ---- */

struct job {
    struct ranks ranks;
    omk_reduction reduction;
    struct stage stage;
};

/* Collective. A rank that has failed gives no job. One MPI_Allreduce finds the greatest and the least of what
 * the ranks asked for. */
static omk_status confirm(const struct ranks *ranks, const struct job *job, omk_status status)
{
    enum { FIELD = 256 };
    const int64_t asked =
        job ? ((int64_t)job->stage.count * FIELD + job->stage.type) * FIELD + job->reduction : -1;
    int64_t greatest[] = {asked, -asked};
    if (call_mpi(MPI_Allreduce, MPI_IN_PLACE, greatest, 2, MPI_INT64_T, MPI_MAX, ranks->communicator) !=
        OMK_OK)
        return OMK_DRIVER;
    const int64_t a = -greatest[1], b = greatest[0];
    if (a < 0)
        return ranks_agree(ranks, status);
    if (a == b)
        return OMK_OK;
    return fail(OMK_INVALID,
                "ranks must agree, but one asks for %s over %" PRId64
                " of %s, and another for %s over %" PRId64 " of %s",
                operations[a % FIELD].name, a / FIELD / FIELD, omk_type_name((omk_type)(a / FIELD % FIELD)),
                operations[b % FIELD].name, b / FIELD / FIELD, omk_type_name((omk_type)(b / FIELD % FIELD)));
}

/* MPI_Allreduce does not promise that all ranks get the same bits, so rank 0 gets them and passes them on. */
static omk_status combine(const struct job *job)
{
    const struct stage *stage = &job->stage;
    MPI_Comm communicator = job->ranks.communicator;
    MPI_Datatype type = datatype_of(stage->type);
    /* A lone rank's values meet no others, and still become truth values. */
    if (job->reduction == OMK_ANY || job->reduction == OMK_ALL)
        folds[stage->type](job->reduction, stage->data, stage->data, stage->count);
    MPI_Op operation;
    omk_status status = call_mpi(MPI_Op_create, operations[job->reduction].function, true, &operation);
    if (status != OMK_OK)
        return status;
    const bool is_root = job->ranks.own == 0;
    status = call_mpi(MPI_Reduce, is_root ? MPI_IN_PLACE : stage->data, is_root ? stage->data : NULL,
                      stage->count, type, operation, 0, communicator);
    MPI_Op_free(&operation);
    return status == OMK_OK ? call_mpi(MPI_Bcast, stage->data, stage->count, type, 0, communicator) : status;
}

static omk_status communicate(void *user)
{
    const struct job *job = user;
    omk_status status = check_may_wait();
    if (status == OMK_OK)
        status = confirm(&job->ranks, job, OMK_OK);
    return status == OMK_OK && job->stage.count > 0 ? combine(job) : status;
}

static omk_status on_reduce(void *job) { return run_recorded("omk_mpi_reduce", communicate, job); }

/* ---- The queue's steps ---- */

static void destroy_job(void *job) { stage_free(&((struct job *)job)->stage); }

static omk_status pack(omk_queue *queue, struct job *job, omk_array *array)
{
    if (!queue || !array)
        return fail_null(NULL);
    if ((size_t)job->reduction >= sizeof operations / sizeof *operations)
        return fail(OMK_INVALID, "needs OMK_SUM, OMK_PRODUCT, OMK_MIN, OMK_MAX, OMK_ANY or OMK_ALL, got %d",
                    (int)job->reduction);
    const omk_status status =
        stage_make(&job->stage, omk_queue_device(queue), array, OMK_READ_WRITE, BUFFERS_PINNED);
    return status == OMK_OK ? stage_pack(queue, &job->stage) : status;
}

static omk_status record(omk_queue *queue, struct job *job)
{
    const omk_status status = omk_graph_keep(queue, job);
    return status == OMK_OK ? omk_call(queue, on_reduce, job, OMK_ARGS(job->stage.buffer)) : status;
}

static omk_status reduce(omk_queue *queue, const struct ranks *ranks, omk_reduction reduction,
                         omk_array *array)
{
    const bool runs_now = !queue || !omk_queue_is_recording(queue);
    if (runs_now && check_may_wait() != OMK_OK)
        return OMK_INVALID;
    struct job *job = omk_object_new(sizeof *job, destroy_job);
    if (job)
        *job = (struct job){.ranks = *ranks, .reduction = reduction};
    omk_status status = job ? pack(queue, job, array) : OMK_NO_MEMORY;
    if (status == OMK_OK)
        status = runs_now ? omk_finish(queue) : record(queue, job);
    if (runs_now)
        status = status == OMK_OK ? communicate(job) : confirm(ranks, NULL, status);
    if (status == OMK_OK)
        status = stage_unpack(queue, &job->stage);
    omk_release(job);
    return status;
}

omk_status omk_mpi_reduce(omk_queue *queue, MPI_Comm communicator, omk_reduction reduction, omk_array *array)
{
    omk_enter();
    struct ranks ranks;
    const omk_status status = ranks_borrow(communicator, &ranks);
    return omk_leave(__func__, status == OMK_OK ? reduce(queue, &ranks, reduction, array) : status);
}

/* An exchange: packs, a callback that starts persistent requests, one that waits for them, and unpacks. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "messages.h"

struct omk_exchange {
    omk_device *device;
    struct ranks ranks;
    struct messages receives, sends;

    /* One of each for each message, with the receives first. */
    MPI_Request *requests;
    omk_arg *buffers;
    int count;

    pthread_mutex_t lock; /* is held to use the requests or change the flag */
    atomic_bool is_started;
};

/* ---- Making one ---- */

static void destroy_exchange(void *object)
{
    omk_exchange *exchange = object;
    if (mpi_is_running()) {
        if (exchange->is_started)
            MPI_Waitall(exchange->count, exchange->requests, MPI_STATUSES_IGNORE);
        for (int i = 0; i < exchange->count; i++)
            MPI_Request_free(&exchange->requests[i]);
    }
    ranks_free(&exchange->ranks);
    messages_free(&exchange->receives);
    messages_free(&exchange->sends);
    free(exchange->requests);
    free(exchange->buffers);
    omk_release(exchange->device);
    pthread_mutex_destroy(&exchange->lock);
}

static omk_status add_requests(omk_exchange *exchange, const struct messages *messages, enum side side)
{
    MPI_Comm communicator = exchange->ranks.communicator;
    for (int i = 0; i < messages->count; i++) {
        const struct stage *stage = &messages->items[i].stage;
        const int rank = messages->items[i].rank;
        MPI_Datatype type = datatype_of(stage->type);
        MPI_Request *request = &exchange->requests[exchange->count];
        const omk_status status =
            side == SENDS
                ? call_mpi(MPI_Send_init, stage->data, stage->count, type, rank, 0, communicator, request)
                : call_mpi(MPI_Recv_init, stage->data, stage->count, type, rank, 0, communicator, request);
        if (status != OMK_OK)
            return status;
        exchange->buffers[exchange->count++] = omk_arg_array(stage->buffer);
    }
    return OMK_OK;
}

static omk_status make_requests(omk_exchange *exchange)
{
    const size_t room = (size_t)exchange->receives.count + (size_t)exchange->sends.count + 1;
    exchange->requests = malloc(room * sizeof(MPI_Request));
    exchange->buffers = malloc(room * sizeof *exchange->buffers);
    if (!exchange->requests || !exchange->buffers)
        return out_of_memory();
    const omk_status status = add_requests(exchange, &exchange->receives, RECEIVES);
    return status == OMK_OK ? add_requests(exchange, &exchange->sends, SENDS) : status;
}

/* All that a rank can do by itself. */
static omk_status prepare(omk_exchange *exchange, size_t count, const omk_neighbour *neighbours,
                          const char *options)
{
    omk_choice choice = {"buffers", "pinned|device", BUFFERS_PINNED};
    omk_status status = exchange->device ? omk_options_choose(options, 1, &choice) : fail_null(NULL);
    const enum buffers buffers = (enum buffers)choice.chosen;
    if (status == OMK_OK)
        status = messages_list(&exchange->sends, SENDS, exchange->device, &exchange->ranks, count, neighbours,
                               buffers);
    if (status == OMK_OK)
        status = messages_list(&exchange->receives, RECEIVES, exchange->device, &exchange->ranks, count,
                               neighbours, buffers);
    return status == OMK_OK ? make_requests(exchange) : status;
}

omk_exchange *omk_exchange_new(omk_device *device, MPI_Comm communicator, size_t count,
                               const omk_neighbour *neighbours, const char *options)
{
    omk_enter();
    struct ranks ranks = {0};
    omk_status status = ranks_duplicate(communicator, &ranks);
    omk_exchange *exchange = status == OMK_OK ? omk_object_new(sizeof *exchange, destroy_exchange) : NULL;
    if (exchange) {
        *exchange = (omk_exchange){.device = omk_retain(device), .ranks = ranks};
        pthread_mutex_init(&exchange->lock, NULL);
    }
    if (status == OMK_OK)
        status =
            ranks_agree(&ranks, exchange ? prepare(exchange, count, neighbours, options) : OMK_NO_MEMORY);
    if (status == OMK_OK)
        status = messages_compare(&ranks, &exchange->sends, &exchange->receives);
    if (!exchange)
        ranks_free(&ranks);
    if (status != OMK_OK)
        omk_release(exchange);
    return omk_leave(__func__, status) == OMK_OK ? exchange : NULL;
}

/* ---- The host's steps ---- */

static omk_status check_may_start(const omk_exchange *exchange)
{
    return exchange->is_started ? fail(OMK_INVALID, "the exchange has been started, and needs a finish first")
                                : check_may_wait();
}

static omk_status start_requests(void *user)
{
    omk_exchange *exchange = user;
    pthread_mutex_lock(&exchange->lock);
    omk_status status = check_may_start(exchange);
    if (status == OMK_OK)
        exchange->is_started = true;
    /* MPI_Startall may take them in any order, and it is their order that pairs them. */
    for (int i = 0; i < exchange->count && status == OMK_OK; i++)
        status = call_mpi(MPI_Start, &exchange->requests[i]);
    pthread_mutex_unlock(&exchange->lock);
    return status;
}

static omk_status wait_for_requests(void *user)
{
    omk_exchange *exchange = user;
    pthread_mutex_lock(&exchange->lock);
    omk_status status =
        exchange->is_started ? check_may_wait() : fail(OMK_INVALID, "the exchange has not been started");
    if (status == OMK_OK) {
        status = call_mpi(MPI_Waitall, exchange->count, exchange->requests, MPI_STATUSES_IGNORE);
        exchange->is_started = false;
    }
    pthread_mutex_unlock(&exchange->lock);
    return status;
}

static omk_status on_start(void *user) { return run_recorded("omk_exchange_start", start_requests, user); }
static omk_status on_finish(void *user)
{
    return run_recorded("omk_exchange_finish", wait_for_requests, user);
}

/* ---- The queue's steps ---- */

/* Both callbacks list every buffer. So a start comes after the packs and after the last round's unpacks, and
 * a finish comes before the unpacks and before the next round's packs. */
static omk_status record(omk_queue *queue, omk_callback *callback, omk_exchange *exchange)
{
    const omk_status status = omk_graph_keep(queue, exchange);
    return status == OMK_OK ? omk_call(queue, callback, exchange, (size_t)exchange->count, exchange->buffers)
                            : status;
}

static omk_status check_queue(omk_queue *queue, const omk_exchange *exchange)
{
    return omk_queue_device(queue) == exchange->device
               ? OMK_OK
               : fail(OMK_INVALID, "the queue belongs to another device than the exchange");
}

static omk_status start(omk_queue *queue, omk_exchange *exchange)
{
    const bool runs_now = !omk_queue_is_recording(queue);
    omk_status status = check_queue(queue, exchange);
    /* A pack would change the messages that are on their way. */
    if (status == OMK_OK && runs_now)
        status = check_may_start(exchange);
    for (int i = 0; i < exchange->sends.count && status == OMK_OK; i++)
        status = stage_pack(queue, &exchange->sends.items[i].stage);
    if (status == OMK_OK)
        status = runs_now ? omk_finish(queue) : record(queue, on_start, exchange);
    return status == OMK_OK && runs_now ? start_requests(exchange) : status;
}

/* No work has touched the buffers since the start, so this does not wait for the queue. */
static omk_status finish(omk_queue *queue, omk_exchange *exchange)
{
    omk_status status = check_queue(queue, exchange);
    if (status == OMK_OK)
        status =
            omk_queue_is_recording(queue) ? record(queue, on_finish, exchange) : wait_for_requests(exchange);
    for (int i = 0; i < exchange->receives.count && status == OMK_OK; i++)
        status = stage_unpack(queue, &exchange->receives.items[i].stage);
    return status;
}

omk_status omk_exchange_start(omk_queue *queue, omk_exchange *exchange)
{
    if (!queue || !exchange)
        return fail_null(__func__);
    omk_enter();
    return omk_leave(__func__, start(queue, exchange));
}

omk_status omk_exchange_finish(omk_queue *queue, omk_exchange *exchange)
{
    if (!queue || !exchange)
        return fail_null(__func__);
    omk_enter();
    return omk_leave(__func__, finish(queue, exchange));
}

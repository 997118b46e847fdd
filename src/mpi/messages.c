#include "messages.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_NEIGHBOURS = 1 << 20 };

static int order_of(int64_t a, int64_t b) { return (a > b) - (a < b); }

static int compare_messages(const void *first, const void *second)
{
    const struct message *a = first, *b = second;
    return a->rank != b->rank ? order_of(a->rank, b->rank)
           : a->tag != b->tag ? order_of(a->tag, b->tag)
                              : order_of((int64_t)a->entry, (int64_t)b->entry);
}

omk_status messages_list(struct messages *messages, enum side side, omk_device *device,
                         const struct ranks *ranks, size_t count, const omk_neighbour *neighbours,
                         enum buffers buffers)
{
    if (count > MAX_NEIGHBOURS)
        return fail(OMK_INVALID, "takes at most %d neighbours, got %zu", MAX_NEIGHBOURS, count);
    if (count > 0 && !neighbours)
        return fail(OMK_INVALID, "needs %zu neighbours, got NULL", count);
    messages->items = calloc(count + 1, sizeof *messages->items);
    if (!messages->items)
        return out_of_memory();

    for (size_t i = 0; i < count; i++) {
        const omk_neighbour *neighbour = &neighbours[i];
        if (neighbour->rank == MPI_PROC_NULL)
            continue;
        if (neighbour->rank < 0 || neighbour->rank >= ranks->count)
            return fail(OMK_INVALID, "neighbour %zu needs a rank from 0 to %d, got %d", i + 1,
                        ranks->count - 1, neighbour->rank);
        omk_array *array = side == SENDS ? neighbour->send : neighbour->receive;
        if (!array || omk_array_count(array) == 0)
            continue;
        struct message *message = &messages->items[messages->count++];
        *message = (struct message){.rank = neighbour->rank,
                                    .tag = side == SENDS ? neighbour->send_tag : neighbour->receive_tag,
                                    .entry = i};
        const omk_status status =
            stage_make(&message->stage, device, array, side == SENDS ? OMK_READ : OMK_WRITE, buffers);
        if (status != OMK_OK)
            return fail(status, "the %s of neighbour %zu: %s", side == SENDS ? "send" : "receive", i + 1,
                        omk_last_error());
    }
    qsort(messages->items, (size_t)messages->count, sizeof *messages->items, compare_messages);
    return OMK_OK;
}

void messages_free(struct messages *messages)
{
    for (int i = 0; i < messages->count; i++)
        stage_free(&messages->items[i].stage);
    free(messages->items);
}

/* ---- Telling each rank what it will be sent ---- */

struct notice {
    int sender, tag, type, count;
};
enum { NOTICE_INTS = sizeof(struct notice) / sizeof(int) };

/* One side of an MPI_Alltoallv of notices. Counts and starts are in ints, and have an entry for each rank. */
struct mail {
    int *counts, *starts;
    struct notice *notices;
    int total;
};

static omk_status mail_open(struct mail *mail, const struct ranks *ranks)
{
    mail->counts = calloc((size_t)ranks->count, sizeof *mail->counts);
    mail->starts = calloc((size_t)ranks->count, sizeof *mail->starts);
    return mail->counts && mail->starts ? OMK_OK : out_of_memory();
}

static omk_status mail_make_room(struct mail *mail, const struct ranks *ranks)
{
    int ints = 0;
    for (int rank = 0; rank < ranks->count; rank++) {
        if (mail->counts[rank] > INT_MAX - ints)
            return fail(OMK_INVALID, "is sent more than %d messages", INT_MAX / NOTICE_INTS);
        mail->starts[rank] = ints;
        ints += mail->counts[rank];
    }
    mail->total = ints / NOTICE_INTS;
    mail->notices = calloc((size_t)mail->total + 1, sizeof *mail->notices);
    return mail->notices ? OMK_OK : out_of_memory();
}

static void mail_free(struct mail *mail)
{
    free(mail->counts);
    free(mail->starts);
    free(mail->notices);
}

static omk_status write_notices(struct mail *mail, const struct ranks *ranks, const struct messages *sends)
{
    if (mail_open(mail, ranks) != OMK_OK)
        return OMK_NO_MEMORY;
    for (int i = 0; i < sends->count; i++)
        mail->counts[sends->items[i].rank] += NOTICE_INTS;
    const omk_status status = mail_make_room(mail, ranks);
    for (int i = 0; i < sends->count && status == OMK_OK; i++) {
        const struct message *send = &sends->items[i];
        mail->notices[i] = (struct notice){ranks->own, send->tag, (int)send->stage.type, send->stage.count};
    }
    return status;
}

static omk_status deliver(const struct ranks *ranks, const struct mail *out, struct mail *in)
{
    omk_status status =
        call_mpi(MPI_Alltoall, out->counts, 1, MPI_INT, in->counts, 1, MPI_INT, ranks->communicator);
    if (status == OMK_OK)
        status = ranks_agree(ranks, mail_make_room(in, ranks));
    if (status != OMK_OK)
        return status;
    return call_mpi(MPI_Alltoallv, out->notices, out->counts, out->starts, MPI_INT, in->notices, in->counts,
                    in->starts, MPI_INT, ranks->communicator);
}

static omk_status refuse_unwanted(const struct notice *sent)
{
    return fail(OMK_INVALID, "rank %d sends %d of %s with tag %d, but no neighbour here receives them",
                sent->sender, sent->count, omk_type_name((omk_type)sent->type), sent->tag);
}

/* `sent` is NULL past the last notice. */
static omk_status check_pair(const struct notice *sent, const struct message *receive)
{
    const int order = !sent                           ? 1
                      : sent->sender != receive->rank ? order_of(sent->sender, receive->rank)
                                                      : order_of(sent->tag, receive->tag);
    if (order < 0)
        return refuse_unwanted(sent);
    const struct stage *stage = &receive->stage;
    if (order == 0 && sent->count == stage->count && sent->type == (int)stage->type)
        return OMK_OK;
    char what[64] = "no such message";
    if (order == 0)
        snprintf(what, sizeof what, "%d of %s", sent->count, omk_type_name((omk_type)sent->type));
    return fail(OMK_INVALID, "neighbour %zu receives %d of %s with tag %d, but rank %d sends %s",
                receive->entry + 1, stage->count, omk_type_name(stage->type), receive->tag, receive->rank,
                what);
}

static omk_status check_notices(const struct mail *in, const struct messages *receives)
{
    for (int i = 0; i < receives->count; i++)
        if (check_pair(i < in->total ? &in->notices[i] : NULL, &receives->items[i]) != OMK_OK)
            return OMK_INVALID;
    return in->total > receives->count ? refuse_unwanted(&in->notices[receives->count]) : OMK_OK;
}

omk_status messages_compare(const struct ranks *ranks, const struct messages *sends,
                            const struct messages *receives)
{
    struct mail out = {0}, in = {0};
    omk_status status = write_notices(&out, ranks, sends);
    status = ranks_agree(ranks, status == OMK_OK ? mail_open(&in, ranks) : status);
    if (status == OMK_OK)
        status = deliver(ranks, &out, &in);
    if (status == OMK_OK)
        status = ranks_agree(ranks, check_notices(&in, receives));
    mail_free(&out);
    mail_free(&in);
    return status;
}

/* The collective build goes in rounds. In each, every rank posts the key of the code that it needs, or none
 * if it has reached the end. The first rank ever to post a key owns it, and compiles it; owners of different
 * keys do so at the same time. An outcome is broadcast once, when some other rank first posts its key, and
 * all keep it until the end. The build is over after a round in which nobody posts. */
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ranks.h"

struct key {
    char text[OMK_KEY_SIZE];
};

struct code {
    struct key key;
    int owner;
    bool is_shared;
    struct code *next_to_share;
    void *outcome; /* NULL until it is compiled or received, and if the owner had no memory for it */
    int size;
};

struct build {
    omk_device *device;
    struct ranks ranks;
    struct key *posted; /* by each rank, in this round */
    void *codes;        /* a search tree of all that were ever posted */
    omk_status status;  /* after a failed round there are no more, and each rank compiles for itself */
    char failure[256];
};

static _Thread_local struct build build;

static int compare_keys(const void *a, const void *b) { return memcmp(a, b, sizeof(struct key)); }

static struct code *find_code(const struct key *key)
{
    struct code *const *node = tfind(key, &build.codes, compare_keys);
    return node ? *node : NULL;
}

static struct code *add_code(const struct key *key, int owner)
{
    struct code *code = malloc(sizeof *code);
    if (code)
        *code = (struct code){.key = *key, .owner = owner};
    if (code && tsearch(code, &build.codes, compare_keys))
        return code;
    free(code);
    return NULL;
}

static void free_code(void *code)
{
    free(((struct code *)code)->outcome);
    free(code);
}

/* Every rank makes the same list, of the codes that this round must broadcast. */
static omk_status read_posts(bool *any, struct code **to_share)
{
    for (int rank = 0; rank < build.ranks.count; rank++) {
        const struct key *key = &build.posted[rank];
        if (!*key->text)
            continue;
        *any = true;
        struct code *code = find_code(key);
        if (!code && !(code = add_code(key, rank)))
            return out_of_memory();
        if (code->owner != rank && !code->is_shared) {
            code->is_shared = true;
            code->next_to_share = *to_share;
            *to_share = code;
        }
    }
    return OMK_OK;
}

static void compile_if_owned(struct code *code, omk_compilation *compilation)
{
    if (!code || code->owner != build.ranks.own)
        return;
    size_t size = 0;
    const void *outcome = omk_compile_here(compilation, &size);
    code->outcome = outcome && size <= INT_MAX ? malloc(size) : NULL;
    if (code->outcome) {
        memcpy(code->outcome, outcome, size);
        code->size = (int)size;
    }
}

static omk_status share(struct code *code)
{
    MPI_Comm communicator = build.ranks.communicator;
    int size = code->size;
    omk_status status = call_mpi(MPI_Bcast, &size, 1, MPI_INT, code->owner, communicator);
    if (status != OMK_OK || size == 0)
        return status;
    if (code->owner != build.ranks.own)
        code->outcome = malloc((size_t)size);
    status = ranks_agree(&build.ranks, code->outcome ? OMK_OK : out_of_memory());
    if (status == OMK_OK)
        status = call_mpi(MPI_Bcast, code->outcome, size, MPI_BYTE, code->owner, communicator);
    code->size = status == OMK_OK ? size : 0;
    return status;
}

/* Gives whether there will be another. */
static bool join_round(const struct key *key, omk_compilation *compilation)
{
    if (build.status != OMK_OK)
        return false;
    bool any = false;
    struct code *to_share = NULL;
    omk_status status = call_mpi(MPI_Allgather, key, sizeof *key, MPI_BYTE, build.posted, sizeof *key,
                                 MPI_BYTE, build.ranks.communicator);
    if (status == OMK_OK)
        status = ranks_agree(&build.ranks, read_posts(&any, &to_share));
    if (status == OMK_OK)
        compile_if_owned(find_code(key), compilation);
    for (; to_share && status == OMK_OK; to_share = to_share->next_to_share)
        status = share(to_share);
    if (status != OMK_OK)
        snprintf(build.failure, sizeof build.failure, "%s", omk_last_error());
    build.status = status;
    return any && status == OMK_OK;
}

static const void *obtain(const char *text, omk_compilation *compilation, size_t *size, void *user)
{
    (void)user;
    struct key key = {""};
    snprintf(key.text, sizeof key.text, "%s", text);
    const struct code *code = find_code(&key);
    if (mpi_is_running() && (!code || (code->owner != build.ranks.own && !code->is_shared))) {
        omk_enter();
        join_round(&key, compilation);
        omk_leave(NULL, OMK_OK);
        code = find_code(&key);
    }
    *size = code ? (size_t)code->size : 0;
    return *size > 0 ? code->outcome : NULL;
}

static omk_status attach(omk_device *device)
{
    if (!device)
        return fail_null(NULL);
    build.posted = calloc((size_t)build.ranks.count, sizeof *build.posted);
    const omk_status status = build.posted ? omk_on_compile(device, obtain, NULL) : out_of_memory();
    if (status == OMK_OK)
        build.device = omk_retain(device);
    return status;
}

static void clear_build(void)
{
    if (build.device)
        omk_on_compile(build.device, NULL, NULL);
    omk_release(build.device);
    ranks_free(&build.ranks);
    tdestroy(build.codes, free_code);
    free(build.posted);
    build = (struct build){0};
    forbid_waiting(false);
}

static omk_status begin(omk_device *device, MPI_Comm communicator)
{
    if (build.device)
        return fail(OMK_INVALID, "this thread is in a collective build already");
    omk_status status = ranks_duplicate(communicator, &build.ranks);
    if (status == OMK_OK)
        status = ranks_agree(&build.ranks, attach(device));
    if (status == OMK_OK)
        forbid_waiting(true);
    else
        clear_build();
    return status;
}

static omk_status end(const omk_device *device)
{
    if (device != build.device)
        return fail(OMK_INVALID, "this thread has begun no collective build on that device");
    forbid_waiting(false);
    omk_status status = check_may_wait();
    while (status == OMK_OK && join_round(&(struct key){""}, NULL))
        continue;
    if (status == OMK_OK && build.status != OMK_OK)
        status = fail(build.status, "the ranks stopped sharing code: %s", build.failure);
    clear_build();
    return status;
}

omk_status omk_mpi_build_begin(omk_device *device, MPI_Comm communicator)
{
    omk_enter();
    return omk_leave(__func__, begin(device, communicator));
}

omk_status omk_mpi_build_end(omk_device *device)
{
    if (!device)
        return fail_null(__func__);
    omk_enter();
    return omk_leave(__func__, end(device));
}

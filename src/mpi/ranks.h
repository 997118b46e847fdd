/* What the parts of the library share: checking MPI's calls, and failing on all ranks at once. Functions here
 * fail with omk_fail, and are called between omk_enter and omk_leave. */
#ifndef MPI_RANKS_H
#define MPI_RANKS_H

#include <omnikern/extend.h>
#include <omnikern/mpi.h>

/* The status is spelt out so that static analysis sees it. */
#define fail(status, ...) (omk_fail(status, __VA_ARGS__), (omk_status)(status))
#define out_of_memory() fail(OMK_NO_MEMORY, "out of memory")

/* For a NULL handle: the status of the failure that caused it, or a new failure if there was none. `name` is
 * NULL inside omk_enter. */
omk_status fail_null(const char *name);

/* Runs a step as a graph's callback, and puts the name of the call that recorded it before its message. The
 * error handler hears of that from the graph's run alone. */
omk_status run_recorded(const char *name, omk_callback *step, void *user);

/* Calls an MPI function, and gives a status. */
#define call_mpi(function, ...) status_of_mpi(#function, function(__VA_ARGS__))
omk_status status_of_mpi(const char *function, int code);

bool mpi_is_running(void);
/* Fails unless this thread may wait for other ranks now. */
omk_status check_may_wait(void);
/* Waiting is refused while the thread is in a collective build. */
void forbid_waiting(bool forbidden);

struct ranks {
    MPI_Comm communicator;
    int own, count;
    bool is_duplicate;
};

omk_status ranks_borrow(MPI_Comm communicator, struct ranks *ranks);
/* Collective. Messages on a duplicate cannot meet the user's, and its errors are returned. */
omk_status ranks_duplicate(MPI_Comm communicator, struct ranks *ranks);
void ranks_free(struct ranks *ranks);

/* Collective. If any rank gives a failure, all fail with the status and the message of the first. */
omk_status agree_on_outcome(const struct ranks *ranks, omk_status status);
static inline omk_status ranks_agree(const struct ranks *ranks, omk_status status)
{
    const omk_status agreed = agree_on_outcome(ranks, status);
    return agreed == OMK_OK ? status : agreed;
}

#endif

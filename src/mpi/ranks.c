#include "ranks.h"

#include <stdio.h>

static _Thread_local bool waiting_is_forbidden;

omk_status fail_null(const char *name)
{
    if (omk_last_status() != OMK_OK)
        return omk_last_status();
    return fail(OMK_INVALID, "%s%sneeds a handle, got NULL", name ? name : "", name ? ": " : "");
}

omk_status run_recorded(const char *name, omk_callback *step, void *user)
{
    omk_enter();
    const omk_status status = step(user);
    if (status != OMK_OK)
        omk_fail(status, "%s: %s", name, omk_last_error());
    omk_leave(name, OMK_OK);
    return status;
}

omk_status status_of_mpi(const char *function, int code)
{
    if (code == MPI_SUCCESS)
        return OMK_OK;
    char cause[MPI_MAX_ERROR_STRING] = "no reason given";
    int length;
    MPI_Error_string(code, cause, &length);
    return fail(OMK_DRIVER, "%s failed: %s", function, cause);
}

bool mpi_is_running(void)
{
    int has_begun = 0, has_ended = 0;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    return has_begun && !has_ended;
}

static omk_status check_running(void)
{
    return mpi_is_running() ? OMK_OK : fail(OMK_INVALID, "must be called between MPI_Init and MPI_Finalize");
}

void forbid_waiting(bool forbidden) { waiting_is_forbidden = forbidden; }

omk_status check_may_wait(void)
{
    if (waiting_is_forbidden)
        return fail(OMK_INVALID, "cannot wait for other ranks during a collective build, where they may be "
                                 "waiting for code; call omk_mpi_build_end first");
    return check_running();
}

omk_status ranks_borrow(MPI_Comm communicator, struct ranks *ranks)
{
    if (check_running() != OMK_OK)
        return OMK_INVALID;
    if (communicator == MPI_COMM_NULL)
        return fail(OMK_INVALID, "needs a communicator, got MPI_COMM_NULL");
    *ranks = (struct ranks){.communicator = communicator};
    int joins_two_groups = 0;
    omk_status status = call_mpi(MPI_Comm_test_inter, communicator, &joins_two_groups);
    if (joins_two_groups)
        return fail(OMK_INVALID, "needs an intracommunicator, got an intercommunicator");
    if (status == OMK_OK)
        status = call_mpi(MPI_Comm_rank, communicator, &ranks->own);
    return status == OMK_OK ? call_mpi(MPI_Comm_size, communicator, &ranks->count) : status;
}

omk_status ranks_duplicate(MPI_Comm communicator, struct ranks *ranks)
{
    omk_status status = check_may_wait();
    if (status == OMK_OK)
        status = ranks_borrow(communicator, ranks);
    if (status == OMK_OK)
        status = call_mpi(MPI_Comm_dup, communicator, &ranks->communicator);
    ranks->is_duplicate = status == OMK_OK;
    return status == OMK_OK ? call_mpi(MPI_Comm_set_errhandler, ranks->communicator, MPI_ERRORS_RETURN)
                            : status;
}

void ranks_free(struct ranks *ranks)
{
    if (ranks->is_duplicate && mpi_is_running())
        MPI_Comm_free(&ranks->communicator);
    ranks->is_duplicate = false;
}

omk_status agree_on_outcome(const struct ranks *ranks, omk_status status)
{
    struct {
        omk_status status;
        char message[4096];
    } outcome = {status, ""};
    if (status != OMK_OK)
        snprintf(outcome.message, sizeof outcome.message, "%s", omk_last_error());

    int first = status == OMK_OK ? ranks->count : ranks->own;
    status = call_mpi(MPI_Allreduce, MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, ranks->communicator);
    if (status != OMK_OK || first == ranks->count)
        return status;
    status = call_mpi(MPI_Bcast, &outcome, sizeof outcome, MPI_BYTE, first, ranks->communicator);
    return status == OMK_OK ? fail(outcome.status, "on rank %d: %s", first, outcome.message) : status;
}

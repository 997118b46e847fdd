/* Opening a device by a rank's place on its node. */
#include <stdio.h>
#include <stdlib.h>

#include "ranks.h"

static omk_status find_local_rank(const struct ranks *ranks, int *local_rank)
{
    MPI_Comm node;
    omk_status status =
        call_mpi(MPI_Comm_split_type, ranks->communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    if (status != OMK_OK)
        return status;
    status = call_mpi(MPI_Comm_rank, node, local_rank);
    MPI_Comm_free(&node);
    return status;
}

static omk_status open_here(const struct ranks *ranks, const char *spec, omk_device **device)
{
    int local_rank;
    const omk_status status = find_local_rank(ranks, &local_rank);
    if (status != OMK_OK)
        return status;
    char *whole;
    if (asprintf(&whole, "%s,local-rank=%d", spec ? spec : "auto", local_rank) < 0)
        return out_of_memory();
    *device = omk_open(whole);
    free(whole);
    return *device ? OMK_OK : omk_last_status();
}

omk_device *omk_mpi_open(MPI_Comm communicator, const char *spec)
{
    omk_enter();
    struct ranks ranks;
    omk_device *device = NULL;
    omk_status status = check_may_wait();
    if (status == OMK_OK)
        status = ranks_borrow(communicator, &ranks);
    if (status == OMK_OK)
        status = ranks_agree(&ranks, open_here(&ranks, spec, &device));
    if (status != OMK_OK)
        omk_release(device);
    return omk_leave(__func__, status) == OMK_OK ? device : NULL;
}

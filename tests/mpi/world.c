#include "world.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int rank, ranks, last, left, right;

int sum_over_ranks(int value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, WORLD);
    return value;
}

bool is_device(const char *backend) { return omk_device_backend(device) == omk_backend_named(backend); }

omk_exchange *ring_of(omk_array *send, omk_array *receive, const char *options)
{
    return omk_exchange_new(device, WORLD,
                            NEIGHBOURS({.rank = right, .send = send}, {.rank = left, .receive = receive}),
                            options);
}

void run_exchange(omk_exchange *exchange)
{
    assert_ok(omk_exchange_start(queue, exchange));
    assert_ok(omk_exchange_finish(queue, exchange));
}

omk_graph *end_graph(void) { return keep(omk_graph_end(queue, NULL)); }

static bool is_refused_outside_mpi(omk_status status)
{
    const bool refused =
        status == OMK_INVALID && strstr(omk_last_error(), "between MPI_Init and MPI_Finalize");
    if (!refused)
        fprintf(stderr, "expected a refusal outside MPI, got status %d: %s\n", (int)status, omk_last_error());
    return refused;
}

/* An exchange that is used, and then released, after the end of MPI. */
static bool finalize_beside_an_exchange(void)
{
    device = omk_open("serial");
    queue = omk_default_queue(device);
    omk_array *values = omk_array_new(device, OMK_F64, OMK_SHAPE(3), NULL);
    omk_exchange *exchange = ring_of(values, values, NULL);
    const bool was_clean = live_requests == 2 && live_communicators == 1;
    if (!was_clean)
        fprintf(stderr, "%d requests and %d communicators leaked\n", live_requests - 2,
                live_communicators - 1);
    MPI_Finalize();
    const bool refused = is_refused_outside_mpi(omk_exchange_start(queue, exchange)) &&
                         is_refused_outside_mpi(omk_mpi_reduce(queue, WORLD, OMK_SUM, values));
    omk_release(exchange);
    omk_release(values);
    omk_release(device);
    return was_clean && refused;
}

int __real_main(int count, char **arguments);
int __wrap_main(int count, char **arguments);

int __wrap_main(int count, char **arguments)
{
    if (!is_refused_outside_mpi(status_of(omk_mpi_open(WORLD, "serial"))))
        return 1;
    /* A rank that left a test early would keep the others waiting. */
    setenv("CMOCKA_TEST_ABORT", "1", true);
    int provided;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    last = ranks - 1, left = (rank + last) % ranks, right = (rank + 1) % ranks;
    if (rank > 0 && !freopen("/dev/null", "w", stdout))
        return 1;
    const int failed = __real_main(count, arguments);
    return !finalize_beside_an_exchange() || failed;
}

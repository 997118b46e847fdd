/* What the tests on several ranks share. They run in the conformance harness, each on every rank. */
#ifndef TESTS_MPI_WORLD_H
#define TESTS_MPI_WORLD_H

#include <omnikern/extend.h>
#include <omnikern/mpi.h>

#include "support.h"

#define WORLD MPI_COMM_WORLD

/* This rank, their number, the last, and this one's neighbours on a ring. */
extern int rank, ranks, last, left, right;

int sum_over_ranks(int value);
bool is_device(const char *backend);

#define NEIGHBOURS(...) \
    sizeof((omk_neighbour[]){__VA_ARGS__}) / sizeof(omk_neighbour), ((omk_neighbour[]){__VA_ARGS__})

/* Sends to the right and receives from the left. */
omk_exchange *ring_of(omk_array *send, omk_array *receive, const char *options);
void run_exchange(omk_exchange *exchange);
omk_graph *end_graph(void);

/* MPI, as the library sees it, is mock.c. That refuses memory which the host cannot read, unless this is set.
 */
extern bool mpi_takes_device_pointers;
/* The persistent requests and communicators that exist, and the requests that ever had a device pointer. */
extern int live_requests, live_communicators, device_requests;

#endif

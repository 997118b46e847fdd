/* The messages of an exchange, and the check that ranks agree about them. */
#ifndef MPI_MESSAGES_H
#define MPI_MESSAGES_H

#include "stage.h"

struct message {
    int rank, tag;
    size_t entry; /* its neighbour's place in the user's list */
    struct stage stage;
};

/* Sorted by rank, tag and entry. Once ranks agree, the messages between two of them are in the same order at
 * both ends, and that order alone pairs them. */
struct messages {
    struct message *items;
    int count;
};

enum side { RECEIVES, SENDS };

/* `messages` starts zeroed, and needs messages_free even after a failure. */
omk_status messages_list(struct messages *messages, enum side side, omk_device *device,
                         const struct ranks *ranks, size_t count, const omk_neighbour *neighbours,
                         enum buffers buffers);
void messages_free(struct messages *messages);

/* Collective: fails on all ranks unless each one's receives are just what the others send it. */
omk_status messages_compare(const struct ranks *ranks, const struct messages *sends,
                            const struct messages *receives);

#endif

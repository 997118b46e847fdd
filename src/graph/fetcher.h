/* While a tile is worked on, the lines of the next are asked for. Processors drop such requests if they come
 * faster than the memory answers, so they are spread evenly over the tile's time. */
#ifndef GRAPH_FETCHER_H
#define GRAPH_FETCHER_H

#include "graph/replay.h"

/* The lines that are still to be asked for: the listed ones, and then those of the stretches. {0} has none.
 */
struct fetcher {
    const uintptr_t *listed;
    int64_t listed_count;
    const struct stretch *stretch;
    int64_t tile, line;
    int64_t left; /* of both kinds */
};

struct fetcher fetcher_for(const struct batch *batch, int64_t tile);
/* Takes that many, or fewer where a stretch ends. */
struct cache_lines take_lines(struct fetcher *fetcher, int64_t count);
/* Takes that many, and prefetches them. */
void fetch_lines(struct fetcher *fetcher, int64_t count);

/* Sets each action's share from the times that were seen, or until there are some, from its bytes. */
void share_out_fetching(struct action *actions, int count);

#endif

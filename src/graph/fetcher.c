#include "graph/fetcher.h"

enum { LINE = 64 };

struct fetcher fetcher_for(const struct batch *batch, int64_t tile)
{
    struct fetcher fetcher = {.stretch = batch->stretches.items, .tile = tile};
    if (batch->mapped_starts) {
        fetcher.listed = batch->mapped_lines.items + batch->mapped_starts[tile];
        fetcher.left = fetcher.listed_count = batch->mapped_starts[tile + 1] - batch->mapped_starts[tile];
    }
    for (int s = 0; s < batch->stretches.count; s++)
        fetcher.left += batch->stretches.items[s].lines;
    return fetcher;
}

/* The address is made as an integer, since it may lie past the array. */
struct cache_lines take_lines(struct fetcher *fetcher, int64_t count)
{
    count = smaller(count, fetcher->left);
    struct cache_lines lines = {.listed = fetcher->listed,
                                .listed_count = smaller(count, fetcher->listed_count)};
    if (lines.listed_count > 0) {
        fetcher->listed += lines.listed_count;
        fetcher->listed_count -= lines.listed_count;
    }
    if (count > lines.listed_count) {
        const struct stretch *stretch = fetcher->stretch;
        lines.first =
            (uintptr_t)stretch->start + (uintptr_t)(fetcher->tile * stretch->advance + fetcher->line * LINE);
        lines.count = smaller(count - lines.listed_count, stretch->lines - fetcher->line);
        fetcher->line += lines.count;
        if (fetcher->line == stretch->lines) {
            fetcher->line = 0;
            fetcher->stretch++;
        }
    }
    fetcher->left -= lines.listed_count + lines.count;
    return lines;
}

/* They go to the second cache, since a tile does not fit in the first. */
void fetch_lines(struct fetcher *fetcher, int64_t count)
{
    while (count > 0 && fetcher->left > 0) {
        const struct cache_lines lines = take_lines(fetcher, count);
        for (int64_t i = 0; i < lines.listed_count; i++)
            __builtin_prefetch((const void *)lines.listed[i], 0, 2);
        for (int64_t i = 0; i < lines.count; i++)
            __builtin_prefetch((const void *)(lines.first + (uintptr_t)i * LINE), 0, 2);
        count -= lines.listed_count + lines.count;
    }
}

void share_out_fetching(struct action *actions, int count)
{
    double rest = 0;
    for (int a = count - 1; a >= 0; a--) {
        const int64_t time = actions[a].least_time > 0 ? actions[a].least_time : actions[a].dispatch->bytes;
        const double weight = (double)larger(time, 1);
        rest += weight;
        actions[a].fetch_share = weight / rest;
    }
}

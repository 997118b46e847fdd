#include "random.h"

#include "failure.h"

#include <stdlib.h>

/* Far from the counters that fill the arrays. */
static const uint64_t first_counter = (uint64_t)1 << 48;

static int64_t random_below(int64_t limit, uint64_t *counter)
{
    return (int64_t)(random_uniform((*counter)++) * (double)limit);
}

void random_entries(int32_t *map, int64_t entries, int64_t rows)
{
    uint64_t counter = first_counter;
    for (int64_t i = 0; i < entries; i++)
        map[i] = (int32_t)random_below(rows, &counter);
}

struct run {
    int32_t *entries;
    int64_t length;
};

/* It never leaves too little for a last run. */
static int64_t next_length(int64_t left, int shortest, int longest, uint64_t *counter)
{
    if (left <= longest)
        return left;
    const int64_t most = left - shortest < longest ? left - shortest : longest;
    return shortest + random_below(most - shortest + 1, counter);
}

bool random_runs(int32_t *const *maps, int count, int64_t entries, int shortest, int longest)
{
    struct run *runs = calloc((size_t)(count * (entries / shortest) + count + 1), sizeof *runs);
    if (!runs)
        return FAIL("out of memory");

    /* Each new run changes places with a random one, which shuffles them all. */
    uint64_t counter = first_counter;
    int64_t run_count = 0;
    for (int map = 0; map < count; map++)
        for (int64_t at = 0, length; at < entries; at += length) {
            length = next_length(entries - at, shortest, longest, &counter);
            const int64_t place = random_below(run_count + 1, &counter);
            runs[run_count++] = runs[place];
            runs[place] = (struct run){maps[map] + at, length};
        }

    int32_t row = 0;
    for (int64_t run = 0; run < run_count; run++)
        for (int64_t i = 0; i < runs[run].length; i++)
            runs[run].entries[i] = row++;
    free(runs);
    return true;
}

/* Random numbers and maps that are the same in every run. */
#ifndef BENCH_RANDOM_H
#define BENCH_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

/* A number from 0 to 1 that depends only on the counter (SplitMix64). */
static inline double random_uniform(uint64_t counter)
{
    uint64_t x = counter * 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return (double)(int64_t)((x ^ x >> 31) >> 11) * 0x1p-53;
}

/* Each entry is any of the rows. */
void random_entries(int32_t *map, int64_t entries, int64_t rows);

/* Cuts each map into runs of random lengths, and lays all the runs end to end in a random order, so that the
 * maps name each of count * entries rows once. `longest` must be at least 2 * shortest - 1. */
bool random_runs(int32_t *const *maps, int count, int64_t entries, int shortest, int longest);

#endif

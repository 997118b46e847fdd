#include "timing.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void contender_release(struct contender *contender)
{
    if (contender->release)
        contender->release(contender->state);
    *contender = (struct contender){0};
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The seconds that this process's threads have spent waiting for a processor; 0 where the system does not
 * say. */
static double time_kept_waiting(void)
{
    glob_t threads = {0};
    double nanoseconds = 0;
    const bool listed = glob("/proc/self/task/*/schedstat", GLOB_NOSORT, NULL, &threads) == 0;
    for (size_t i = 0; listed && i < threads.gl_pathc; i++) {
        FILE *file = fopen(threads.gl_pathv[i], "r");
        char line[96];
        if (file && fgets(line, sizeof line, file))
            nanoseconds += (double)strtoull(line + strcspn(line, " "), NULL, 10);
        if (file)
            fclose(file);
    }
    globfree(&threads);
    return 1e-9 * nanoseconds;
}

static bool sample_with_restores(const struct contender *contender, int64_t repeats, double *seconds)
{
    *seconds = 0;
    for (int64_t i = 0; i < repeats; i++) {
        if (!contender->restore(contender->state))
            return false;
        const double start = now();
        if (!contender->run(contender->state, 1))
            return false;
        *seconds += (now() - start) / (double)repeats;
    }
    return true;
}

/* Short work first runs untimed, to win back the caches and wake the threads. */
static bool sample(const struct contender *contender, int64_t repeats, double *seconds)
{
    if (contender->restore)
        return sample_with_restores(contender, repeats, seconds);
    if (repeats > 1 && !contender->run(contender->state, 1 + repeats / 16))
        return false;
    const double start = now();
    const bool ran = contender->run(contender->state, repeats);
    *seconds = (now() - start) / (double)repeats;
    return ran;
}

/* Finds how many repeats fill a sample. It trusts the shortest time seen, since noise only adds. */
static bool warm_up(const struct contender *contender, double sample_seconds, int64_t *repeats)
{
    double shortest = INFINITY;
    *repeats = 1;
    for (int round = 0; round < 2 || (double)*repeats * shortest < sample_seconds / 8; round++) {
        if (round >= 2)
            *repeats *= 4;
        double seconds;
        if (!sample(contender, *repeats, &seconds))
            return false;
        if (seconds > 0)
            shortest = fmin(shortest, seconds);
    }
    *repeats = 1 + (int64_t)(sample_seconds / shortest);
    return true;
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Sorts the values. */
static double quantile(double *values, int count, double fraction)
{
    qsort(values, count, sizeof *values, ascending);
    const double position = fraction * (count - 1);
    const int below = (int)position, above = below + 1 < count ? below + 1 : below;
    return values[below] + (position - below) * (values[above] - values[below]);
}

bool time_pairs(const struct contender *ours, const struct contender *theirs, struct effort effort,
                struct duel *duel)
{
    const struct contender *sides[2] = {ours, theirs};
    int64_t repeats[2];
    for (int side = 0; side < 2; side++)
        if (!warm_up(sides[side], effort.sample_seconds, &repeats[side]))
            return false;

    double seconds[2][MAX_PAIRS] = {{0}}, speedups[MAX_PAIRS] = {0};
    const double start = now(), waited = time_kept_waiting();
    for (int pair = 0; pair < effort.pairs; pair++) {
        for (int turn = 0; turn < 2; turn++) {
            const int side = (pair + turn) % 2;
            if (!sample(sides[side], repeats[side], &seconds[side][pair]))
                return false;
            seconds[side][pair] *= sides[side]->parts > 0 ? (double)sides[side]->parts : 1;
        }
        speedups[pair] = seconds[1][pair] / seconds[0][pair];
    }

    /* Medians shrug off less than this. */
    duel->disturbed = time_kept_waiting() - waited > 0.1 * (now() - start);
    duel->our_seconds = quantile(seconds[0], effort.pairs, 0.5);
    duel->their_seconds = quantile(seconds[1], effort.pairs, 0.5);
    for (int q = 0; q < 3; q++)
        duel->speedup[q] = quantile(speedups, effort.pairs, 0.25 * (q + 1));
    return true;
}

bool time_best(const struct contender *contender, struct effort effort, double *seconds)
{
    *seconds = INFINITY;
    int64_t repeats = 1;
    for (int round = 0; round < 3; round++) {
        double taken;
        if (!sample(contender, repeats, &taken))
            return false;
        *seconds = fmin(*seconds, taken);
        repeats = 1 + (int64_t)(effort.sample_seconds / fmax(*seconds, 1e-9));
    }
    return true;
}

/* Each variant has two turns, well apart, so that one slow spell of the machine cannot rule out the best. */
bool time_variants(const struct contender *contender, struct effort effort, int *variant, int count,
                   double *seconds)
{
    int best = 0;
    *seconds = INFINITY;
    for (int turn = 0; turn < (count > 1 ? 2 * count : 1); turn++) {
        double taken;
        *variant = turn % count;
        if (!time_best(contender, effort, &taken))
            return false;
        best = taken < *seconds ? *variant : best;
        *seconds = fmin(*seconds, taken);
    }
    *variant = best;
    return true;
}

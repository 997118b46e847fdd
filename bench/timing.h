/* Times things that can be repeated. It knows nothing of kernels or devices. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The memory of one run, in bytes. */
struct footprint {
    size_t input, result; /* the result is 0 if it is there already; the input, if nothing was measured */
    size_t allocated;     /* the sum of the allocations in the library's log */
    int64_t resident;     /* the rise of the process's resident peak; -1 where the system does not say */
};

struct contender {
    /* Does its work that many times, and returns when all of it is done. */
    bool (*run)(void *state, int64_t repeats);
    /* Unless this is NULL, the work spoils its input. Each repeat then follows this, and is timed alone. */
    bool (*restore)(void *state);
    void (*release)(void *state);
    void *state;
    char note[96];    /* what a reader should know about its figures, or empty */
    bool handicapped; /* it is slower than its description promises, so beating it proves nothing */
    int64_t parts;    /* if not 0, a repeat does only one of this many equal parts of the work */
    struct footprint footprint;
};

/* Accepts a zeroed contender. */
void contender_release(struct contender *contender);

enum { MAX_PAIRS = 1000 };

struct effort {
    int pairs;
    double sample_seconds; /* a sample repeats the work until it takes about this long */
};

struct duel {
    double our_seconds, their_seconds; /* medians, for one repeat */
    double speedup[3];                 /* the quartiles of their time over ours, pair by pair */
    bool disturbed;                    /* other processes kept taking the processors */
};

/* Warms both up, then takes samples in pairs whose order alternates. */
bool time_pairs(const struct contender *ours, const struct contender *theirs, struct effort effort,
                struct duel *duel);

/* The time of one repeat in the fastest of three samples. */
bool time_best(const struct contender *contender, struct effort effort, double *seconds);
/* The same for the fastest of the contender's variants, which *variant chooses, and is left choosing. */
bool time_variants(const struct contender *contender, struct effort effort, int *variant, int count,
                   double *seconds);

#endif

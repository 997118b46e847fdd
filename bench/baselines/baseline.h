/* What the bench and its baselines share. A baseline is one C file, compiled when the bench runs, that
 * defines `loop`; the bench gives each thread a range.
 *
 *   plain_*   the kernel's own function in a loop over dense arrays, as its author would write it
 *   expert_*  the same mathematics, written by hand for a structure of arrays */
#ifndef BASELINE_H
#define BASELINE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_OPERANDS = 8,
    GRANULE = 16 /* a range of points starts at a multiple of this, and so on a cache line */
};

/* Operands are numbered as in their problem. All are run-time values, as in a real program. */
struct call {
    void *array[MAX_OPERANDS];
    double number[MAX_OPERANDS];
    const void *bytes; /* the struct, if there is one */
    int64_t size;      /* the extent of each point axis */
    int64_t pitch;     /* in a structure of arrays, the elements from one component's plane to the next */
    int variant;       /* for stream.c and read.c */
};

/* The range is along the first point axis. */
typedef void loop_function(const struct call *call, int64_t begin, int64_t end);
__attribute__((visibility("default"))) loop_function loop;

/* stream.c has a variant for each choice of store, prefetch distance and number of places to work at. */
enum { STREAM_VARIANTS = 2 * 3 * 2 };

struct stream_style {
    bool non_temporal;
    int prefetch_lines, places;
};

static inline struct stream_style stream_style_of(int variant)
{
    static const int distances[3] = {0, 16, 64};
    return (struct stream_style){variant % 2 == 1, distances[variant / 2 % 3], 1 + variant / 6};
}

/* read.c has one for each prefetch distance with one, two, four and eight places. */
enum { READ_VARIANTS = 3 * 4 };

static inline struct stream_style read_style_of(int variant)
{
    return (struct stream_style){false, stream_style_of(variant % 3 * 2).prefetch_lines, 1 << variant / 3};
}

/* Of peak.c, for each index of its range. */
enum { PEAK_OPERATIONS = 2 * 12 * 8 * 16 };

#endif

/* The baselines that run on the host's processor. */
#ifndef BENCH_CPU_RIVALS_H
#define BENCH_CPU_RIVALS_H

#include "suite.h"

extern const struct rival plain_rival, expert_rival, stream_rival, region_rival, serial_rival, cpu_read_rival,
    cpu_copy_rival;

/* Bandwidth is that of the best streaming triad, and arithmetic that of multiply-adds on doubles. */
bool cpu_measure_ceilings(const struct setting *setting, struct ceilings *ceilings);

#endif

/* Prints the table on standard output, a row at a time. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "suite.h"

enum { ROW_NAME_SIZE = 64, MAX_RIVALS = 24 };

/* Start from zero. */
struct report {
    struct ceilings ceilings; /* for the rows that follow */
    bool judging;
    int rows, failures, disturbed, musts, musts_met, aims, aims_met;
    const struct rival *rivals[MAX_RIVALS]; /* those seen, for the legend */
};

void row_name(const struct bench_case *bench_case, const struct row *row, char name[ROW_NAME_SIZE]);

void report_title(const struct setting *setting);
/* Begins a table of rows that share a setting. */
void report_section(struct report *report, const struct setting *setting, struct ceilings ceilings);
void report_row(struct report *report, const char *name, const struct row *row,
                const struct workload *workload, const struct duel *duel, const struct contender *theirs);
/* Follows the row of an operation that must take little memory. */
void report_footprint(struct report *report, const struct footprint *footprint);
void report_failure(struct report *report, const char *name);
void report_summary(const struct report *report, const struct setting *setting);

#endif

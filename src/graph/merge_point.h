/* The point function of a merged kernel. */
#ifndef GRAPH_MERGE_POINT_H
#define GRAPH_MERGE_POINT_H

#include "graph/merge.h"

/* With a source's number: what its names start with. */
#define SOURCE_PREFIX "omk_source%d_"
/* With a call's number, and then a parameter's: that parameter's type, as its own source has it. */
#define CALL_TYPE "omk_call%d_type"

struct merger {
    int call_count, wire_count;
    const struct wired_call *calls;
    const struct wire *wires;
    const struct signature *signatures[MAX_MERGED_CALLS];
    int sources[MAX_MERGED_CALLS]; /* for each call, the first whose source has the same text */
};

/* It fails if the wiring is past a limit, or breaks a rule of merge.h. */
omk_status print_merged_function(const struct merger *merger, const char *function, struct text *out);

#endif

/* Finding out which resources are there. Failures are drafted. */
#ifndef RUNTIME_PROBE_H
#define RUNTIME_PROBE_H

#include "base/resource.h"
#include "runtime/device.h"

/* Each may be NO_RESOURCE. */
struct backend_resources {
    const omk_backend *backend;
    int run, compile, both, blas;
};
const struct backend_resources *resources_of(const omk_backend *backend);

/* OMK_OK if it is there. Either way the draft then says why. With `doubts`, declared resources are probed
 * too. */
omk_status resource_check(int resource, bool doubts);
void probes_forget(void);

#endif

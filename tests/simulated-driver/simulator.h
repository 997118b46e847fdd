/* What the tests of omnikern on a simulated driver share. Their device is the first of `cuda` or `hip`. */
#ifndef SIMULATED_SIMULATOR_H
#define SIMULATED_SIMULATOR_H

#include <stdlib.h>
#include <string.h>

#include "driver/controls.h"
#include "support.h"

const struct controls *simulator(void);
bool is_cuda(void);
#define BY_VENDOR(cuda, hip) (is_cuda() ? (cuda) : (hip))

/* A test of what only CUDA has. The run for HIP leaves it out. */
#define CUDA_TEST(name)                                       \
    static void name(void);                                   \
    __attribute__((constructor)) static void add_##name(void) \
    {                                                         \
        const char *backend = getenv("BACKEND");              \
        if (!backend || strcmp(backend, "cuda") == 0)         \
            add_test(#name, name);                            \
    }                                                         \
    static void name(void)

/* The back end's device with that device-id, which options may follow. The caller releases it. */
omk_device *open_device(const char *id);

/* y = 2 x, for doubles. One kernel serves most tests, since each costs two compilations. */
omk_kernel *twice(void);

/* No object of the driver's has been made or destroyed since `before`, or they cancel out. */
void assert_no_leak(struct census before);

#endif

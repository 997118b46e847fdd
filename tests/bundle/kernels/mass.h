#include <ceed.h>

struct density {
    CeedScalar value;
};

CEED_QFUNCTION(mass)(void *ctx, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out)
{
    const struct density *density = ctx;
    for (CeedInt i = 0; i < Q; i++)
        out[0][i] = density->value * (in[0][i] + in[0][Q + i]);
    return 0;
}

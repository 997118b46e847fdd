#include <ceed/types.h>

typedef struct {
    CeedScalar factor;
    CeedInt limit;
} Scaling;

CEED_QFUNCTION(weigh)(void *ctx, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out)
{
    const Scaling *scaling = ctx;
    for (CeedInt i = 0; i < Q; i++) {
        if (in[1][i] > scaling->limit)
            return 7;
        out[0][i] = scaling->factor * (in[0][i] + in[0][i + Q]) * in[1][i];
    }
    return 0;
}

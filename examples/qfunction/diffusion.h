/* Nonlinear diffusion, with a conductivity of k (1 + beta u^2), as it is written for libCEED. */
#ifndef DIFFUSION_H
#define DIFFUSION_H

#include <ceed.h>

typedef struct Material_ *Material;
struct Material_ {
    CeedScalar k, beta;
};

CEED_QFUNCTION(diffusion)(void *ctx, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out)
{
    const CeedScalar *u = in[0];
    const CeedScalar(*gradient)[CEED_Q_VLA] = (const CeedScalar(*)[CEED_Q_VLA])in[1];
    CeedScalar(*flux)[CEED_Q_VLA] = (CeedScalar(*)[CEED_Q_VLA])out[0];
    Material material = (Material)ctx;

    CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++)
    {
        const CeedScalar conductivity = material->k * (1 + material->beta * u[i] * u[i]);
        for (CeedInt j = 0; j < 3; j++)
            flux[j][i] = -conductivity * gradient[j][i];
    }
    return 0;
}

#endif

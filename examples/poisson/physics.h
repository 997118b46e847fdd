/* The physics, as QFunctions: libCEED could run this file too. The exact solution is
 * u = sin(pi x) sin(pi y) sin(pi z), so the source is 3 pi^2 u. */
#include <ceed.h>
#include <math.h>

/* A symmetric matrix has 6 components: its diagonal, and then the entries (1, 2), (0, 2) and (0, 1). */
CEED_QFUNCTION_HELPER int symmetric(int row, int column) { return row == column ? row : 6 - row - column; }

/* In: x, y and z; the gradient of each along the element's axes; the point's weight.
 * Out: the metric that `diffuse` needs; the point's volume; the exact solution; source times volume. */
CEED_QFUNCTION(prepare)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out)
{
    const CeedScalar pi = 3.14159265358979323846;
    const CeedScalar *x = in[0], *y = in[1], *z = in[2], *weight = in[6];
    CeedScalar *metric = out[0], *volume = out[1], *exact = out[2], *load = out[3];

    CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++)
    {
        CeedScalar adjugate[3][3], determinant = 0;
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++) {
                const CeedScalar *a = in[3 + (k + 1) % 3], *b = in[3 + (k + 2) % 3];
                const CeedInt next = (j + 1) % 3 * Q + i, last = (j + 2) % 3 * Q + i;
                adjugate[j][k] = a[next] * b[last] - a[last] * b[next];
            }
        for (int j = 0; j < 3; j++)
            determinant += in[3][j * Q + i] * adjugate[j][0];
        for (int j = 0; j < 3; j++)
            for (int k = j; k < 3; k++) {
                const CeedScalar *a = adjugate[j], *b = adjugate[k];
                metric[symmetric(j, k) * Q + i] =
                    weight[i] / determinant * (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]);
            }
        volume[i] = weight[i] * determinant;
        exact[i] = sin(pi * x[i]) * sin(pi * y[i]) * sin(pi * z[i]);
        load[i] = 3 * pi * pi * exact[i] * volume[i];
    }
    return 0;
}

/* In: the gradient of u along the element's axes; the metric. Out: their product. */
CEED_QFUNCTION(diffuse)(void *ctx, const CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out)
{
    const CeedScalar *slopes = in[0], *metric = in[1];
    CeedScalar *flux = out[0];

    CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++)
    {
        const CeedScalar slope[3] = {slopes[i], slopes[Q + i], slopes[2 * Q + i]};
        for (int j = 0; j < 3; j++)
            flux[j * Q + i] = metric[symmetric(j, 0) * Q + i] * slope[0] +
                              metric[symmetric(j, 1) * Q + i] * slope[1] +
                              metric[symmetric(j, 2) * Q + i] * slope[2];
    }
    return 0;
}

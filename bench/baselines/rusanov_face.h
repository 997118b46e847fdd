/* One face of the indexed GPU kernels: the sample's own function, on dense arrays. GLOBAL is their address
 * space. */
#include "euler.c" /* NOLINT(bugprone-suspicious-include) */

static inline void face(GLOBAL double *left, GLOBAL double *right, GLOBAL const double *normal, double gamma)
{
    double l[5], r[5], n[3];
    for (int v = 0; v < 5; v++) {
        l[v] = left[v];
        r[v] = right[v];
    }
    for (int d = 0; d < 3; d++)
        n[d] = normal[d];
    rusanov(l, r, n, gamma);
    for (int v = 0; v < 5; v++) {
        left[v] = l[v];
        right[v] = r[v];
    }
}

/* The physics of diffusion.h as a point function: a scalar or a small tensor for each field, and no loop. */
#include <omnikern/kernel.h>

struct material {
    double k, beta;
};

void diffusion(const struct material *material, double u, const double gradient[3], OMK_OUT double flux[3])
{
    const double conductivity = material->k * (1 + material->beta * u * u);
    for (int j = 0; j < 3; j++)
        flux[j] = -conductivity * gradient[j];
}

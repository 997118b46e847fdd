#include "cuda_tiles.cuh"

#define GLOBAL
namespace sample {
#pragma clang force_cuda_host_device begin
#include "rusanov_face.h"
#pragma clang force_cuda_host_device end
} // namespace sample

KERNEL rusanov(double *__restrict__ u, const int *__restrict__ left, const int *__restrict__ right,
               const double *__restrict__ normals, double gamma, unsigned faces)
{
    const unsigned i = THIS_POINT;
    if (i < faces)
        sample::face(u + 5 * left[i], u + 5 * right[i], normals + 3 * i, gamma);
}

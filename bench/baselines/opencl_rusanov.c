#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define GLOBAL __global
#include "rusanov_face.h"

__kernel void loop(__global double *restrict u, __global const int *restrict left,
                   __global const int *restrict right, __global const double *restrict normals, double gamma,
                   long faces, long each, double floor)
{
    const int i = get_global_id(0);
    if (i < faces)
        face(u + 5 * left[i], u + 5 * right[i], normals + 3 * i, gamma);
}

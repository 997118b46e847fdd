/* A bare read of an even number of doubles. In each round a thread has four coalesced loads of 16 bytes in
 * flight. It stores its sum only if that exceeds `floor`, so a timed run writes nothing. */
#include "cuda_tiles.cuh"

struct alignas(16) pair {
    double x, y;
};

KERNEL sweep(const pair *__restrict__ pairs, double *__restrict__ sums, double floor, unsigned count,
             unsigned rounds)
{
    unsigned at = blockIdx.x * blockDim.x * 4 * rounds + threadIdx.x;
    double sum = 0;
#pragma unroll 1
    for (unsigned round = 0; round < rounds; round++, at += 4 * blockDim.x) {
        pair loaded[4] = {};
#pragma unroll
        for (unsigned k = 0; k < 4; k++)
            if (at + k * blockDim.x < count / 2)
                loaded[k] = pairs[at + k * blockDim.x];
#pragma unroll
        for (unsigned k = 0; k < 4; k++)
            sum += loaded[k].x + loaded[k].y;
    }
    if (sum > floor)
        sums[THIS_POINT] = sum;
}

/* What only NVRTC knows without being told. */
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __assertfail(...) __builtin_trap()

/* The mask must name just the threads that the warp has. */
template <class T> static T __shfl_up_sync(unsigned mask, T value, unsigned distance)
{
    const unsigned left = blockDim.x - threadIdx.x / 32 * 32;
    if (mask != (left < 32 ? (1U << left) - 1 : ~0U))
        __builtin_trap();
    return __simulated_shuffle_up(value, distance, 32);
}

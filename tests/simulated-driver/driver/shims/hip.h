/* What only hipRTC knows without being told. */
#define __HIPCC_RTC__ 1
#define __HIP_DEVICE_COMPILE__ 1

#define __shfl_up __simulated_shuffle_up

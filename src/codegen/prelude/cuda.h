/* The dialect of NVRTC, which takes a function without marks for a device function. */

/* No launch bounds: they would override the option max-registers. */
#define OMK_ENTRY extern "C" __global__
/* They save a work-group kernel registers, and a large group might not start without them. A program that is
 * loaded must allow a whole warp. */
#if defined(OMK_WORK_GROUPS) && (OMK_THREADS > 256 || !defined(OMK_MAX_REGISTERS))
#define OMK_GROUP_ENTRY OMK_ENTRY __launch_bounds__((OMK_THREADS + 31) / 32 * 32)
#else
#define OMK_GROUP_ENTRY OMK_ENTRY
#endif
/* Among the first `members` threads of a warp. */
#define OMK_SHUFFLE_UP(members, value, distance) __shfl_up_sync(~0U >> (32 - (members)), value, distance)
#define OMK_DEVICE_CODE_BEGIN
#define OMK_DEVICE_CODE_END

/* Threads then share the argument, even where its address reaches a function that is not inlined. */
#if defined(__grid_constant__) && __CUDA_ARCH__ >= 700
#define OMK_BY_VALUE const __grid_constant__
#else
#define OMK_BY_VALUE const
#endif

#ifdef __EDG__
#define OMK_OFFSET(type, member) ((unsigned long)__INTADDR__(&((type *)0)->member))
#else
#define OMK_OFFSET __builtin_offsetof
#endif
#define OMK_MEMCPY ::memcpy
#define OMK_MEMSET ::memset
#define OMK_ASSERTION_FAILED(condition, file, line) __assertfail(condition, file, line, "", 1)
#define OMK_INFINITY (1.0F / 0.0F)
#define OMK_NAN (0.0F / 0.0F)

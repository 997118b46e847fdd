/* What CPUs change in omnikern/group.h. */

/* Unrolled first, a short loop over items would not be vectorised. */
#undef OMK_ALONG
#define OMK_ALONG(axis, i) OMK_VECTORISE for (int i = 0; i < omk_group_extent(axis); i++)

#define OMK_LOCAL_MEMORY _Alignas(64)

/* For omnikern/atomic.h. Local memory lies in this thread's stack frame. The compiler knows its size, and
 * seldom that of a whole array, so for those the test costs nothing. */
#ifdef __has_builtin
#if __has_builtin(__builtin_dynamic_object_size)
#define OMK_IS_OWN(p)                                     \
    (__builtin_dynamic_object_size(p, 0) != (size_t)-1 && \
     (uintptr_t)__builtin_frame_address(0) - (uintptr_t)(p) < 1 << 19)
#endif
#endif

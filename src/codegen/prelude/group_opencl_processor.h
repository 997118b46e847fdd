/* What a processor under OpenCL changes in omnikern/group.h. One work-item takes the whole group, as a thread
 * of a CPU back end does, so local memory is private. */

/* The user's `for` is a macro that unrolls, which a loop over items must escape. */
#undef OMK_ALONG
#define OMK_ALONG(axis, i)   \
    for (int i = -1; i < 0;) \
    _Pragma("clang loop unroll(disable)") while (++i < omk_group_extent(axis))

#define OMK_LOCAL_MEMORY __attribute__((__aligned__(64)))

OMK_DEFINE_COLLECTIVE(OMK_OVERLOAD, int, omk_collect)
OMK_DEFINE_COLLECTIVE(OMK_OVERLOAD, uint, omk_collect)
OMK_DEFINE_COLLECTIVE(OMK_OVERLOAD, long, omk_collect)
OMK_DEFINE_COLLECTIVE(OMK_OVERLOAD, ulong, omk_collect)
OMK_DEFINE_COLLECTIVE(OMK_OVERLOAD, float, omk_collect)
#if OMK_FP64
OMK_DEFINE_COLLECTIVE(OMK_OVERLOAD, double, omk_collect)
#endif
#define OMK_COLLECT(kind, values) omk_collect(kind, values, OMK_ITEMS_FROM(0))

/* What a processor under OpenCL changes in omnikern/group.h. One work-item takes the whole group, as a thread
 * of a CPU back end does, so local memory is private. */

/* In a point function, `for` is a macro that unrolls in full. Loops here are often as long as the group, and
 * hold loops over it, so that would take minutes to compile. */
#ifdef OMK_WORK_GROUPS
#undef for
#endif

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

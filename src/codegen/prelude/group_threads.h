/* What a GPU changes in omnikern/group.h. An item is a thread, so a loop over items has one turn and a
 * variable for each item is a register. Every thread runs the code for the whole group. */

#undef OMK_ALONG
#define OMK_ALONG(axis, i)                                                                 \
    for (int i = omk_thread_along(OMK_ITEMS_FROM(axis), OMK_ITEMS_FROM((axis) + 1), axis), \
             omk_once##axis = 1;                                                           \
         omk_once##axis; omk_once##axis = 0)
OMK_INLINE int omk_thread_along(unsigned span, unsigned stride, int axis)
{
    const unsigned thread = (unsigned)OMK_THREAD;
    return (int)((axis == 0 ? thread : thread % span) / stride);
}

#undef OMK_PER_ITEM
#define OMK_PER_ITEM(type)  \
    struct {                \
        type omk_values[1]; \
    }
#undef omk_own
#define omk_own(name) ((name).omk_values[0 * sizeof omk_item])

#undef OMK_LOCAL
#define OMK_LOCAL OMK_IN_SHARED
#define OMK_LOCAL_MEMORY OMK_SHARED
#undef omk_barrier
#define omk_barrier() OMK_FULL_BARRIER

/* ---- Sums, minima, maxima and scans ----
 *
 * Each team of OMK_TEAM threads scans its own values, and leaves their total in `exchange`. Every thread then
 * goes through those totals. */

struct omk_threads_place {
    struct omk_group_place place;
    OMK_IN_SHARED omk_i64 *exchange;
};

#ifdef __OPENCL_C_VERSION__
/* There are no shuffles, so a team's first thread scans for it, after the totals. */
#define OMK_SCAN_TEAM(T)                                             \
    OMK_IN_SHARED T *const all = totals + teams;                     \
    all[thread] = through;                                           \
    OMK_BARRIER;                                                     \
    for (int i = thread + 1; lane == 0 && i < thread + members; i++) \
        all[i] = OMK_JOIN(kind, all[i - 1], all[i]);                 \
    OMK_BARRIER;                                                     \
    through = all[thread];                                           \
    before = all[thread - (lane > 0)];
#else
#define OMK_SCAN_TEAM(T)                                                       \
    OMK_UNROLLED for (int distance = 1; distance < OMK_TEAM; distance *= 2)    \
    {                                                                          \
        const T other = OMK_SHUFFLE_UP(members, through, distance);            \
        through = lane >= distance ? OMK_JOIN(kind, other, through) : through; \
    }                                                                          \
    if (kind == OMK_ITEMS_EXCLUSIVE)                                           \
        before = OMK_SHUFFLE_UP(members, through, 1);
#endif

#define OMK_DEFINE_THREADS_COLLECTIVE(T)                                                              \
    OMK_OVERLOAD T omk_collect(enum omk_collective kind, T *value, int count, const void *place)      \
    {                                                                                                 \
        OMK_IN_SHARED T *const totals =                                                               \
            (OMK_IN_SHARED T *)((const struct omk_threads_place *)place)->exchange;                   \
        const int thread = (int)OMK_THREAD, team = thread / OMK_TEAM, lane = thread % OMK_TEAM;       \
        const int teams = (count + OMK_TEAM - 1) / OMK_TEAM;                                          \
        const int members = count % OMK_TEAM != 0 && team == teams - 1 ? count % OMK_TEAM : OMK_TEAM; \
        T through = *value, before = 0;                                                               \
        OMK_SCAN_TEAM(T)                                                                              \
        if (lane == members - 1)                                                                      \
            totals[team] = through;                                                                   \
        OMK_FULL_BARRIER;                                                                             \
        T total = totals[0], earlier = 0;                                                             \
        for (int i = 1; i < teams; i++) {                                                             \
            earlier = i == team ? total : earlier;                                                    \
            total = OMK_JOIN(kind, total, totals[i]);                                                 \
        }                                                                                             \
        OMK_BARRIER;                                                                                  \
        if (kind == OMK_ITEMS_INCLUSIVE)                                                              \
            *value = team > 0 ? earlier + through : through;                                          \
        if (kind == OMK_ITEMS_EXCLUSIVE)                                                              \
            *value = lane > 0 ? earlier + before : earlier;                                           \
        return total;                                                                                 \
    }

#ifdef OMK_TEAM
OMK_DEFINE_THREADS_COLLECTIVE(int)
OMK_DEFINE_THREADS_COLLECTIVE(unsigned)
OMK_DEFINE_THREADS_COLLECTIVE(long)
OMK_DEFINE_THREADS_COLLECTIVE(unsigned long)
OMK_DEFINE_THREADS_COLLECTIVE(float)
#if OMK_FP64
OMK_DEFINE_THREADS_COLLECTIVE(double)
#endif
#ifndef __OPENCL_C_VERSION__
OMK_DEFINE_THREADS_COLLECTIVE(long long)
OMK_DEFINE_THREADS_COLLECTIVE(unsigned long long)
#endif
#endif
#define OMK_COLLECT(kind, values) omk_collect(kind, values, OMK_ITEMS_FROM(0), omk_group)

/* Work-group kernels. Part of omnikern/kernel.h.
 *
 * The function handles one group of items, which share local memory. A launch gives it omk_range, in items.
 *
 *     void reverse(OMK_GROUP(64), OMK_WHOLE double *x, OMK_LOCAL double copy[64])
 *     {
 *         OMK_EACH_ITEM(i) copy[i] = x[omk_global_index(0)];
 *         omk_barrier();
 *         OMK_EACH_ITEM(i) x[omk_global_index(0)] = copy[63 - i];
 *     }
 *
 * Declarations
 *     OMK_GROUP(a, b, c)         the first parameter: the group's one to three extents. Its name is omk_group
 *     OMK_LOCAL T name[N]        the last parameters: local memory, which starts with no values
 *     OMK_PER_ITEM(T) name       a variable with a value for each item, which lasts across barriers
 * Anywhere
 *     omk_group_index(axis), omk_group_extent(axis), omk_range_extent(axis)
 *     omk_in_range(i, j, k)      whether the item with these local indices lies in the range
 * For the whole group. This code may read whole arrays and local memory, and writes neither
 *     OMK_EACH_ITEM(i, j, k) statement       for all items, also beyond the range; names their local indices
 *     omk_barrier()                          later code sees what all items have written
 *     omk_group_sum(name), omk_group_min(name), omk_group_max(name)
 *     omk_group_inclusive_scan(name), omk_group_exclusive_scan(name)        in place; they give the sum
 * For an item. This code assigns to no ordinary variable from outside it, and `continue` ends it
 *     omk_global_index(axis), omk_own(name)
 *
 * These are their definitions where items take turns: on CPUs, and without omnikern. */
#ifndef OMNIKERN_GROUP_H
#define OMNIKERN_GROUP_H

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression,misc-redundant-expression) */
#ifdef OMNIKERN
typedef omk_index omk_position;
#else
#include <stdint.h>
typedef int64_t omk_position, omk_i64;
#define OMK_INLINE static inline

/* The first argument of an ordinary call: reverse(OMK_GROUP_AT(.index = {2}, .range = {640}), x, copy). */
#define OMK_GROUP_AT(...) ((void *)&(struct omk_group_place){__VA_ARGS__})
#endif

struct omk_group_place {
    omk_position index[3], range[3];
    int is_whole; /* all its items are known to lie in the range */
};

/* ---- The group ---- */

/* The parameter points to the group's place, and its type carries the extents. */
#define OMK_GROUP_1(a) OMK_GROUP_3(a, 1, 1)
#define OMK_GROUP_2(a, b) OMK_GROUP_3(a, b, 1)
#define OMK_GROUP_3(a, b, c) char(*const omk_group)[a][b][c]
#define OMK_PLACE ((const struct omk_group_place *)(const void *)omk_group)
#define OMK_ITEMS_FROM(axis)                  \
    (int)((axis) == 0   ? sizeof *omk_group   \
          : (axis) == 1 ? sizeof **omk_group  \
          : (axis) == 2 ? sizeof ***omk_group \
                        : 1)

/* A kernel's macros may have the members' names, so only functions use those. */
OMK_INLINE omk_position omk_index_of(const struct omk_group_place *place, int axis)
{
    return place->index[axis];
}
OMK_INLINE omk_position omk_range_of(const struct omk_group_place *place, int axis)
{
    return place->range[axis];
}
OMK_INLINE int omk_reaches(const struct omk_group_place *place, int axis, int extent, int at)
{
    const omk_position position = place->index[axis] * extent + at;
    return (place->is_whole && at >= 0 && at < extent) || (position >= 0 && position < place->range[axis]);
}

#define omk_group_extent(axis) (OMK_ITEMS_FROM(axis) / OMK_ITEMS_FROM((axis) + 1))
#define omk_group_index(axis) ((omk_i64)omk_index_of(OMK_PLACE, axis))
#define omk_range_extent(axis) ((omk_i64)omk_range_of(OMK_PLACE, axis))

#define OMK_REACHES(axis, at) omk_reaches(OMK_PLACE, axis, omk_group_extent(axis), at)
#define omk_in_range_1(i) OMK_REACHES(0, i)
#define omk_in_range_2(i, j) (omk_in_range_1(i) && OMK_REACHES(1, j))
#define omk_in_range_3(i, j, k) (omk_in_range_2(i, j) && OMK_REACHES(2, k))

#define OMK_LOCAL
#define omk_barrier() ((void)0)

/* ---- Items ---- */

struct omk_item {
    int omk_at[3], omk_turns;
};

/* The last loop has one turn, and declares omk_item. It does not compile if an axis has no index. */
#define OMK_EACH_ITEM_1(i) OMK_ALONG(0, i) OMK_ITEM(1, i, 0, 0)
#define OMK_EACH_ITEM_2(i, j) OMK_ALONG(0, i) OMK_ALONG(1, j) OMK_ITEM(2, i, j, 0)
#define OMK_EACH_ITEM_3(i, j, k) OMK_ALONG(0, i) OMK_ALONG(1, j) OMK_ALONG(2, k) OMK_ITEM(3, i, j, k)
#define OMK_ALONG(axis, i) for (int i = 0; i < omk_group_extent(axis); i++)
#define OMK_ITEM(rank, i, j, k)                                                                         \
    for (struct omk_item omk_item = {{i, j, k}, (int)sizeof(char[OMK_ITEMS_FROM(rank) == 1 ? 1 : -1])}; \
         OMK_ITEM_RUNS; omk_item.omk_turns = 0)
#define OMK_ITEM_RUNS omk_item.omk_turns
#define OMK_ITEM_NUMBER \
    (omk_item.omk_at[0] * OMK_ITEMS_FROM(1) + omk_item.omk_at[1] * OMK_ITEMS_FROM(2) + omk_item.omk_at[2])

#define omk_global_index(axis) \
    ((omk_i64)(omk_index_of(OMK_PLACE, axis) * omk_group_extent(axis) + omk_item.omk_at[axis]))

#define OMK_PER_ITEM(type)                  \
    struct {                                \
        type omk_values[sizeof *omk_group]; \
    }
#define omk_own(name) ((name).omk_values[OMK_ITEM_NUMBER])

/* Some OpenCL drivers refuse variadic macros, so there omnikern writes the number itself. */
#ifndef __OPENCL_C_VERSION__
#define OMK_FOURTH(a, b, c, fourth, ...) fourth
#define OMK_BY_RANK(name, ...) OMK_FOURTH(__VA_ARGS__, name##_3, name##_2, name##_1, 0)(__VA_ARGS__)
#define OMK_GROUP(...) OMK_BY_RANK(OMK_GROUP, __VA_ARGS__)
#define OMK_EACH_ITEM(...) OMK_BY_RANK(OMK_EACH_ITEM, __VA_ARGS__)
#define omk_in_range(...) OMK_BY_RANK(omk_in_range, __VA_ARGS__)
#endif

/* ---- Sums, minima, maxima and scans ---- */

enum omk_collective { OMK_ITEMS_SUM, OMK_ITEMS_MIN, OMK_ITEMS_MAX, OMK_ITEMS_INCLUSIVE, OMK_ITEMS_EXCLUSIVE };
enum { OMK_MAX_GROUP_SIZE = 1024 };

#define omk_group_sum(name) OMK_COLLECT(OMK_ITEMS_SUM, (name).omk_values)
#define omk_group_min(name) OMK_COLLECT(OMK_ITEMS_MIN, (name).omk_values)
#define omk_group_max(name) OMK_COLLECT(OMK_ITEMS_MAX, (name).omk_values)
#define omk_group_inclusive_scan(name) OMK_COLLECT(OMK_ITEMS_INCLUSIVE, (name).omk_values)
#define omk_group_exclusive_scan(name) OMK_COLLECT(OMK_ITEMS_EXCLUSIVE, (name).omk_values)

/* NaN propagates. */
#define OMK_JOIN(kind, a, b)                                                \
    ((kind) == OMK_ITEMS_MIN   ? ((((a) < (b)) | ((a) != (a))) ? (a) : (b)) \
     : (kind) == OMK_ITEMS_MAX ? ((((a) > (b)) | ((a) != (a))) ? (a) : (b)) \
                               : (a) + (b))

/* A scan goes in order. The others fold one half into the other, which is accurate and vectorises. */
#define OMK_DEFINE_COLLECTIVE(marks, T, name)                                   \
    marks T name(enum omk_collective kind, T *values, int count)                \
    {                                                                           \
        T sum = 0, rest[OMK_MAX_GROUP_SIZE];                                    \
        if (kind >= OMK_ITEMS_INCLUSIVE) {                                      \
            for (int i = 0; i < count; i++) {                                   \
                const T before = sum;                                           \
                sum = i == 0 ? values[i] : sum + values[i];                     \
                values[i] = kind == OMK_ITEMS_INCLUSIVE ? sum : before;         \
            }                                                                   \
            return sum;                                                         \
        }                                                                       \
        for (int i = 0; i < count; i++)                                         \
            rest[i] = values[i];                                                \
        for (; count > 1; count -= count / 2)                                   \
            for (int i = 0; i < count / 2; i++)                                 \
                rest[i] = OMK_JOIN(kind, rest[i], rest[i + count - count / 2]); \
        return rest[0];                                                         \
    }

#ifndef OMK_ON_DEVICE
OMK_DEFINE_COLLECTIVE(OMK_INLINE, int, omk_collect_i)
OMK_DEFINE_COLLECTIVE(OMK_INLINE, unsigned, omk_collect_u)
OMK_DEFINE_COLLECTIVE(OMK_INLINE, long, omk_collect_l)
OMK_DEFINE_COLLECTIVE(OMK_INLINE, unsigned long, omk_collect_ul)
OMK_DEFINE_COLLECTIVE(OMK_INLINE, long long, omk_collect_ll)
OMK_DEFINE_COLLECTIVE(OMK_INLINE, unsigned long long, omk_collect_ull)
OMK_DEFINE_COLLECTIVE(OMK_INLINE, float, omk_collect_f)
OMK_DEFINE_COLLECTIVE(OMK_INLINE, double, omk_collect_d)

/* clang-format off */
#define OMK_COLLECT_OR(other, values)                                                                        \
    _Generic(*(values), int: omk_collect_i, unsigned: omk_collect_u, long: omk_collect_l,                    \
             unsigned long: omk_collect_ul, long long: omk_collect_ll, unsigned long long: omk_collect_ull,  \
             float: omk_collect_f, double: omk_collect_d, default: other)
#define OMK_COLLECT(kind, values)                                                                            \
    ((void)sizeof(struct {                                                                                   \
         _Static_assert(_Generic(OMK_COLLECT_OR(0, values), int: 0, default: 1),                             \
                        "group sums, bounds and scans need an integer of 32 or 64 bits, a float or a double"); \
         char omk_unused;                                                                                    \
     }), omk_barrier(), OMK_COLLECT_OR(omk_collect_i, values)(kind, values, OMK_ITEMS_FROM(0)))
/* clang-format on */
#endif
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression,misc-redundant-expression) */

#endif

/* Atomic operations for kernels. Part of omnikern/kernel.h.
 *
 * `p` points into an OMK_WHOLE array or into local memory, at an integer of 32 or 64 bits, a float or a
 * double. Each gives the value that was there before. None orders any other access to memory.
 *
 *     omk_atomic_add(p, value)        integers wrap around
 *     omk_atomic_min(p, value)        NaN propagates, as in a reduction
 *     omk_atomic_max(p, value)
 *     omk_atomic_exchange(p, value)
 *     omk_atomic_compare_exchange(p, expected, value)   stores if *p has the bits of `expected`
 *
 * These are their definitions for gcc and clang, both on a CPU back end and without omnikern. */
#ifndef OMNIKERN_ATOMIC_H
#define OMNIKERN_ATOMIC_H

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-non-const-parameter) */
#ifndef OMK_ATOMIC_FUNCTION
#define OMK_ATOMIC_FUNCTION static inline __attribute__((__always_inline__, __unused__))
#endif

/* Each operation asks this once. Memory that is known to be one thread's own needs no atomic instruction. */
#ifndef OMK_IS_OWN
#define OMK_IS_OWN(p) 0
#endif
#define OMK_UPDATE_IF_OWN(T, next) \
    if (OMK_IS_OWN(p)) {           \
        const T old = *p;          \
        *p = next;                 \
        return old;                \
    }

#define OMK_DEFINE_ATOMIC_UPDATE(T, name, next)                                                     \
    OMK_ATOMIC_FUNCTION T name(T *p, T value)                                                       \
    {                                                                                               \
        OMK_UPDATE_IF_OWN(T, next)                                                                  \
        T old;                                                                                      \
        __atomic_load(p, &old, __ATOMIC_RELAXED);                                                   \
        for (;;) {                                                                                  \
            T wanted = next;                                                                        \
            if (wanted == old && old != 0)                                                          \
                return old;                                                                         \
            if (__atomic_compare_exchange(p, &old, &wanted, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) \
                return old;                                                                         \
        }                                                                                           \
    }

#define OMK_DEFINE_ATOMICS(T, suffix, is_nan)                                                   \
    OMK_DEFINE_ATOMIC_UPDATE(T, omk_atomic_min_##suffix, value < old || (is_nan) ? value : old) \
    OMK_DEFINE_ATOMIC_UPDATE(T, omk_atomic_max_##suffix, value > old || (is_nan) ? value : old) \
    OMK_ATOMIC_FUNCTION T omk_atomic_exchange_##suffix(T *p, T value)                           \
    {                                                                                           \
        OMK_UPDATE_IF_OWN(T, value)                                                             \
        T old;                                                                                  \
        __atomic_exchange(p, &value, &old, __ATOMIC_RELAXED);                                   \
        return old;                                                                             \
    }                                                                                           \
    OMK_ATOMIC_FUNCTION T omk_atomic_compare_exchange_##suffix(T *p, T expected, T value)       \
    {                                                                                           \
        OMK_UPDATE_IF_OWN(T, __builtin_memcmp(&old, &expected, sizeof old) == 0 ? value : old)  \
        __atomic_compare_exchange(p, &expected, &value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
        return expected;                                                                        \
    }

#define OMK_DEFINE_INTEGER_ATOMICS(T, suffix)                                          \
    OMK_DEFINE_ATOMICS(T, suffix, 0)                                                   \
    OMK_ATOMIC_FUNCTION T omk_atomic_add_##suffix(T *p, T value)                       \
    {                                                                                  \
        OMK_UPDATE_IF_OWN(T, (T)((unsigned long long)old + (unsigned long long)value)) \
        return __atomic_fetch_add(p, value, __ATOMIC_RELAXED);                         \
    }

#define OMK_DEFINE_REAL_ATOMICS(T, suffix)                \
    OMK_DEFINE_ATOMICS(T, suffix, __builtin_isnan(value)) \
    OMK_DEFINE_ATOMIC_UPDATE(T, omk_atomic_add_##suffix, old + value)

OMK_DEFINE_INTEGER_ATOMICS(int, i)
OMK_DEFINE_INTEGER_ATOMICS(unsigned, u)
OMK_DEFINE_INTEGER_ATOMICS(long, l)
OMK_DEFINE_INTEGER_ATOMICS(unsigned long, ul)
OMK_DEFINE_INTEGER_ATOMICS(long long, ll)
OMK_DEFINE_INTEGER_ATOMICS(unsigned long long, ull)
OMK_DEFINE_REAL_ATOMICS(float, f)
OMK_DEFINE_REAL_ATOMICS(double, d)

/* clang-format off */
#define OMK_ATOMIC_OR(other, name, p)                                                                  \
    _Generic((p), int *: name##_i, unsigned *: name##_u, long *: name##_l, unsigned long *: name##_ul, \
             long long *: name##_ll, unsigned long long *: name##_ull, float *: name##_f,              \
             double *: name##_d, default: other)
#define OMK_ATOMIC(name, p)                                                                            \
    ((void)sizeof(struct {                                                                             \
         _Static_assert(_Generic(OMK_ATOMIC_OR(0, name, p), int: 0, default: 1),                       \
                        "atomics need a writable integer of 32 or 64 bits, a float or a double");      \
         char omk_unused;                                                                              \
     }), OMK_ATOMIC_OR(name##_i, name, p))
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses,readability-non-const-parameter) */

#define omk_atomic_add(p, value) OMK_ATOMIC(omk_atomic_add, p)(p, value)
#define omk_atomic_min(p, value) OMK_ATOMIC(omk_atomic_min, p)(p, value)
#define omk_atomic_max(p, value) OMK_ATOMIC(omk_atomic_max, p)(p, value)
#define omk_atomic_exchange(p, value) OMK_ATOMIC(omk_atomic_exchange, p)(p, value)
#define omk_atomic_compare_exchange(p, expected, value) \
    OMK_ATOMIC(omk_atomic_compare_exchange, p)(p, expected, value)

#endif

/* omnikern/atomic.h for OpenCL C 1.2, which has atomics for integers alone, and for 64 bits as an extension.
 */

/* In a function of `p` and `value`. Where `next` changes nothing, as with most minima, it only loads. */
#define OMK_ATOMIC_UPDATE(space, T, Bits, prefix, next)                 \
    for (Bits seen = *(volatile space Bits *)p;;) {                     \
        const T old = as_##T(seen);                                     \
        const Bits expected = seen, wanted = as_##Bits((T)(next));      \
        if (wanted != expected)                                         \
            seen = prefix##_cmpxchg((space Bits *)p, expected, wanted); \
        if (seen == expected)                                           \
            return old;                                                 \
    }

#define OMK_DEFINE_EXCHANGES(space, T, Bits, prefix)                                             \
    OMK_OVERLOAD T omk_atomic_exchange(space T *p, T value)                                      \
    {                                                                                            \
        return as_##T(prefix##_xchg((space Bits *)p, as_##Bits(value)));                         \
    }                                                                                            \
    OMK_OVERLOAD T omk_atomic_compare_exchange(space T *p, T expected, T value)                  \
    {                                                                                            \
        return as_##T(prefix##_cmpxchg((space Bits *)p, as_##Bits(expected), as_##Bits(value))); \
    }

#define OMK_DEFINE_BOUNDS(space, T, Bits, prefix)                                              \
    OMK_OVERLOAD T omk_atomic_min(space T *p, T value)                                         \
    {                                                                                          \
        OMK_ATOMIC_UPDATE(space, T, Bits, prefix, value < old || value != value ? value : old) \
    }                                                                                          \
    OMK_OVERLOAD T omk_atomic_max(space T *p, T value)                                         \
    {                                                                                          \
        OMK_ATOMIC_UPDATE(space, T, Bits, prefix, value > old || value != value ? value : old) \
    }

#define OMK_DEFINE_NARROW_ATOMICS(space, T)                                             \
    OMK_DEFINE_EXCHANGES(space, T, uint, atomic)                                        \
    OMK_OVERLOAD T omk_atomic_add(space T *p, T value) { return atomic_add(p, value); } \
    OMK_OVERLOAD T omk_atomic_min(space T *p, T value) { return atomic_min(p, value); } \
    OMK_OVERLOAD T omk_atomic_max(space T *p, T value) { return atomic_max(p, value); }

#define OMK_DEFINE_WIDE_ATOMICS(space, T)       \
    OMK_DEFINE_EXCHANGES(space, T, ulong, atom) \
    OMK_DEFINE_BOUNDS(space, T, ulong, atom)    \
    OMK_OVERLOAD T omk_atomic_add(space T *p, T value) { return atom_add(p, value); }

#define OMK_DEFINE_REAL_ATOMICS(space, T, Bits, prefix)        \
    OMK_DEFINE_EXCHANGES(space, T, Bits, prefix)               \
    OMK_DEFINE_BOUNDS(space, T, Bits, prefix)                  \
    OMK_OVERLOAD T omk_atomic_add(space T *p, T value)         \
    {                                                          \
        OMK_ATOMIC_UPDATE(space, T, Bits, prefix, old + value) \
    }

#define OMK_REFUSED(message) __attribute__((__overloadable__, __unavailable__(message)))
#define OMK_REFUSE_ATOMICS(space, T, message)                 \
    OMK_REFUSED(message) T omk_atomic_add(space T *, T);      \
    OMK_REFUSED(message) T omk_atomic_min(space T *, T);      \
    OMK_REFUSED(message) T omk_atomic_max(space T *, T);      \
    OMK_REFUSED(message) T omk_atomic_exchange(space T *, T); \
    OMK_REFUSED(message) T omk_atomic_compare_exchange(space T *, T, T);
#define OMK_TOO_NARROW "atomics need an integer of 32 or 64 bits, a float or a double"

#define OMK_DEFINE_SHORT_ATOMICS(space)               \
    OMK_REFUSE_ATOMICS(space, char, OMK_TOO_NARROW)   \
    OMK_REFUSE_ATOMICS(space, uchar, OMK_TOO_NARROW)  \
    OMK_REFUSE_ATOMICS(space, short, OMK_TOO_NARROW)  \
    OMK_REFUSE_ATOMICS(space, ushort, OMK_TOO_NARROW) \
    OMK_DEFINE_NARROW_ATOMICS(space, int)             \
    OMK_DEFINE_NARROW_ATOMICS(space, uint)            \
    OMK_DEFINE_REAL_ATOMICS(space, float, uint, atomic)
OMK_DEFINE_SHORT_ATOMICS(__global)
#if defined(OMK_LOCAL) && !OMK_PROCESSOR
OMK_DEFINE_SHORT_ATOMICS(__local)
#endif

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#else
#undef OMK_DEFINE_WIDE_ATOMICS
#undef OMK_DEFINE_REAL_ATOMICS
#define OMK_DEFINE_WIDE_ATOMICS(space, T) \
    OMK_REFUSE_ATOMICS(space, T, "this device has no atomics of 64 bits")
#define OMK_DEFINE_REAL_ATOMICS(space, T, Bits, prefix) OMK_DEFINE_WIDE_ATOMICS(space, T)
#endif

#if OMK_FP64
#define OMK_DEFINE_DOUBLE_ATOMICS(space) OMK_DEFINE_REAL_ATOMICS(space, double, ulong, atom)
#else
#define OMK_DEFINE_DOUBLE_ATOMICS(space)
#endif
#define OMK_DEFINE_LONG_ATOMICS(space)   \
    OMK_DEFINE_WIDE_ATOMICS(space, long) \
    OMK_DEFINE_WIDE_ATOMICS(space, ulong) OMK_DEFINE_DOUBLE_ATOMICS(space)
OMK_DEFINE_LONG_ATOMICS(__global)
#if defined(OMK_LOCAL) && !OMK_PROCESSOR
OMK_DEFINE_LONG_ATOMICS(__local)
#endif

/* On a processor, local memory is one work-item's own. Integers are summed as `Sum`, which wraps around. */
#if defined(OMK_LOCAL) && OMK_PROCESSOR
#define OMK_DEFINE_OWN_UPDATE(T, name, parameters, next) \
    OMK_OVERLOAD T name parameters                       \
    {                                                    \
        const T old = *p;                                \
        *p = next;                                       \
        return old;                                      \
    }
#define OMK_DEFINE_OWN_ATOMICS(T, Sum, Bits)                                                                \
    OMK_DEFINE_OWN_UPDATE(T, omk_atomic_add, (T * p, T value), (T)((Sum)old + (Sum)value))                  \
    OMK_DEFINE_OWN_UPDATE(T, omk_atomic_min, (T * p, T value), value < old || value != value ? value : old) \
    OMK_DEFINE_OWN_UPDATE(T, omk_atomic_max, (T * p, T value), value > old || value != value ? value : old) \
    OMK_DEFINE_OWN_UPDATE(T, omk_atomic_exchange, (T * p, T value), value)                                  \
    OMK_DEFINE_OWN_UPDATE(T, omk_atomic_compare_exchange, (T * p, T expected, T value),                     \
                          as_##Bits(old) == as_##Bits(expected) ? value : old)
OMK_DEFINE_OWN_ATOMICS(int, uint, uint)
OMK_DEFINE_OWN_ATOMICS(uint, uint, uint)
OMK_DEFINE_OWN_ATOMICS(long, ulong, ulong)
OMK_DEFINE_OWN_ATOMICS(ulong, ulong, ulong)
OMK_DEFINE_OWN_ATOMICS(float, float, uint)
#if OMK_FP64
OMK_DEFINE_OWN_ATOMICS(double, double, ulong)
#endif
#endif

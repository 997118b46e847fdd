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
    OMK_OVERLOAD T omk_atomic_min(space T *p, T value){OMK_ATOMIC_UPDATE(                      \
        space, T, Bits, prefix, value < old || value != value ? value : old)} OMK_OVERLOAD T   \
    omk_atomic_max(space T *p, T value)                                                        \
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

OMK_REFUSE_ATOMICS(__global, char, OMK_TOO_NARROW)
OMK_REFUSE_ATOMICS(__global, uchar, OMK_TOO_NARROW)
OMK_REFUSE_ATOMICS(__global, short, OMK_TOO_NARROW)
OMK_REFUSE_ATOMICS(__global, ushort, OMK_TOO_NARROW)
OMK_DEFINE_NARROW_ATOMICS(__global, int)
OMK_DEFINE_NARROW_ATOMICS(__global, uint)
OMK_DEFINE_REAL_ATOMICS(__global, float, uint, atomic)

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#else
#undef OMK_DEFINE_WIDE_ATOMICS
#undef OMK_DEFINE_REAL_ATOMICS
#define OMK_DEFINE_WIDE_ATOMICS(space, T) \
    OMK_REFUSE_ATOMICS(space, T, "this device has no atomics of 64 bits")
#define OMK_DEFINE_REAL_ATOMICS(space, T, Bits, prefix) OMK_DEFINE_WIDE_ATOMICS(space, T)
#endif

OMK_DEFINE_WIDE_ATOMICS(__global, long)
OMK_DEFINE_WIDE_ATOMICS(__global, ulong)
#if OMK_FP64
OMK_DEFINE_REAL_ATOMICS(__global, double, ulong, atom)
#endif

/* What CUDA and HIP share. Both are C++, so the user's C lies in a namespace, where our declarations of the C
 * library hide the vendor's. */

typedef signed char omk_i8;
typedef unsigned char omk_u8;
typedef short omk_i16;
typedef unsigned short omk_u16;
typedef int omk_i32;
typedef unsigned omk_u32;
typedef long omk_i64;
typedef unsigned long omk_u64;
#if OMK_NARROW
typedef omk_i32 omk_index;
typedef omk_u32 omk_count;
#else
typedef omk_i64 omk_index;
typedef omk_u64 omk_count;
#endif

#define OMK_OUT
#define OMK_WHOLE
#define OMK_RESTRICT __restrict__
#define OMK_INLINE static __device__ __forceinline__
#define OMK_OVERLOAD OMK_INLINE
#define OMK_ROLLED _Pragma("unroll 1")
#define OMK_UNROLLED _Pragma("unroll")
#define OMK_UNROLLED_A_LITTLE _Pragma("unroll 4")

/* clang-format off */
#define OMK_USER_BEGIN OMK_DEVICE_CODE_BEGIN namespace user {
#define OMK_USER_END } using namespace user; OMK_DEVICE_CODE_END
/* clang-format on */

/* ---- Threads ---- */

/* The grid has one axis, and a block holds whole items. */
OMK_INLINE omk_index omk_lane() { return (omk_index)(threadIdx.x % OMK_BLOCK); }
OMK_INLINE omk_index omk_first_item()
{
    return (omk_index)(((omk_count)blockIdx.x * blockDim.x + threadIdx.x) / OMK_BLOCK);
}
OMK_INLINE omk_index omk_item_step() { return (omk_index)((omk_count)gridDim.x * blockDim.x / OMK_BLOCK); }
#define OMK_LANE omk_lane()

/* A grid has all the threads that 32-bit indices can ask for, and a loop would cost registers. */
#if OMK_NARROW
#define OMK_EACH_LOOP_ITEM(item, count) if (const omk_index item = omk_first_item(); item < (count))
#else
#define OMK_EACH_LOOP_ITEM(item, count) \
    for (omk_index item = omk_first_item(); item < (count); item += omk_item_step())
#endif

/* Where an item is a group of OMK_THREADS threads. */
#define OMK_GROUP_NUMBER ((omk_index)blockIdx.x)
#define OMK_EACH_GROUP(item, count) \
    for (omk_index item = OMK_GROUP_NUMBER; item < (count); item += (omk_index)gridDim.x)
#define OMK_THREAD ((omk_index)threadIdx.x)
#define OMK_SHARED __shared__
#define OMK_IN_SHARED
#define OMK_BARRIER __syncthreads()
#define OMK_FULL_BARRIER OMK_BARRIER /* it orders the accesses to whole arrays too */

/* ---- Assertions about the user's types ---- */

template <class A, class B> constexpr bool omk_is_same = false;
template <class A> constexpr bool omk_is_same<A, A> = true;

/* The kinds are bool, unsigned, signed and floating point. */
template <class T> constexpr int omk_kind_of()
{
    if constexpr (omk_is_same<const volatile T, const volatile bool>)
        return 0;
    else if constexpr (omk_is_same<const volatile T, const volatile float> ||
                       omk_is_same<const volatile T, const volatile double>)
        return 3;
    else if constexpr (__is_enum(T))
        return omk_kind_of<__underlying_type(T)>();
    else
        return (T)-1 > (T)0 ? 1 : 2;
}

#define OMK_ASSERT static_assert
#define OMK_IS_KIND(type, kind) (omk_kind_of<type>() == (kind))
#define OMK_HAS_TYPE(function, result, parameters) (omk_is_same<decltype(function), result parameters>)

/* ---- Values ---- */

#define OMK_TABLE alignas(8) static const
/* As bytes, since C++ wants a value for a member that is const. */
#define OMK_UNSET(type, name) alignas(type) omk_u8 name[sizeof(type)]

OMK_INLINE void omk_copy_bytes(void *to, const void *from, omk_u64 size) { OMK_MEMCPY(to, from, size); }
#define OMK_COPY_BYTES(to, offset, from, size) \
    omk_copy_bytes((char *)(to) + (offset), (const char *)(from) + (offset), size)

template <class To, class From> OMK_INLINE To omk_bits_as(From from)
{
    To to;
    omk_copy_bytes(&to, &from, sizeof to);
    return to;
}
OMK_INLINE omk_u32 omk_bits_of_float(float x) { return omk_bits_as<omk_u32>(x); }

/* ---- The C library, apart from math ---- */

#define restrict __restrict__

#undef NULL
#define NULL nullptr
#undef offsetof
#define offsetof(type, member) OMK_OFFSET(type, member)

OMK_INLINE void omk_assertion_failed(const char *condition, const char *file, int line)
{
    OMK_ASSERTION_FAILED(condition, file, line);
}
/* The user defines NDEBUG after this point, if at all. Until then it is spelled as itself. */
#define OMK_QUOTE(...) #__VA_ARGS__
#define OMK_SPELLING(...) OMK_QUOTE(__VA_ARGS__)
#undef assert
#define assert(...)                                  \
    (OMK_SPELLING(NDEBUG)[0] != 'N' || (__VA_ARGS__) \
         ? (void)0                                   \
         : omk_assertion_failed(#__VA_ARGS__, __FILE__, __LINE__))

namespace user
{
typedef omk_i8 int8_t, int_least8_t, int_fast8_t;
typedef omk_u8 uint8_t, uint_least8_t, uint_fast8_t;
typedef omk_i16 int16_t, int_least16_t;
typedef omk_u16 uint16_t, uint_least16_t;
typedef omk_i32 int32_t, int_least32_t;
typedef omk_u32 uint32_t, uint_least32_t;
typedef omk_i64 int64_t, int_least64_t, int_fast16_t, int_fast32_t, int_fast64_t, intmax_t, intptr_t,
    ptrdiff_t, ssize_t;
typedef omk_u64 uint64_t, uint_least64_t, uint_fast16_t, uint_fast32_t, uint_fast64_t, uintmax_t, uintptr_t,
    size_t;
typedef float float_t;
typedef double double_t;

OMK_INLINE void *memcpy(void *to, const void *from, size_t size) { return OMK_MEMCPY(to, from, size); }
OMK_INLINE void *memset(void *to, int byte, size_t size) { return OMK_MEMSET(to, byte, size); }

OMK_INLINE void *memmove(void *to, const void *from, size_t size)
{
    for (size_t step = 0; step < size; step++) {
        const size_t at = to < from ? step : size - 1 - step;
        ((omk_u8 *)to)[at] = ((const omk_u8 *)from)[at];
    }
    return to;
}

OMK_INLINE int memcmp(const void *a, const void *b, size_t size)
{
    int difference = 0;
    for (size_t at = 0; at < size && difference == 0; at++)
        difference = ((const omk_u8 *)a)[at] - ((const omk_u8 *)b)[at];
    return difference;
}
} // namespace user

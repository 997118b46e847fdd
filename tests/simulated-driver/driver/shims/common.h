/* What both vendors' compilers know without being told, as C++ for the host. It includes nothing, so that it
 * compiles in milliseconds. */
#define __device__
#define __host__
#define __global__
#define __constant__
#define __shared__ static __attribute__((__used__, __section__("simulated_shared")))
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __maxnreg__(count)

typedef unsigned long size_t;
struct __simulated_index {
    unsigned x, y, z;
};
static __simulated_index threadIdx, blockIdx, blockDim, gridDim;

extern "C" {
int printf(const char *, ...);
void *memcpy(void *, const void *, size_t);
void *memset(void *, int, size_t);
}

#define SIMULATED_VISIBLE __attribute__((__visibility__("default")))
extern "C" {
/* The linker defines these if there is any shared memory. */
extern char __start_simulated_shared[] __attribute__((__weak__, __visibility__("hidden")));
extern char __stop_simulated_shared[] __attribute__((__weak__, __visibility__("hidden")));
SIMULATED_VISIBLE char *simulated_shared_bounds[2] = {__start_simulated_shared, __stop_simulated_shared};
/* Being inline, it exists only in a library that has a barrier. The driver sets it. */
SIMULATED_VISIBLE inline void (*simulated_barrier)(int);
}

inline void __simulated_wait(int barrier)
{
    const __simulated_index thread = threadIdx;
    simulated_barrier(barrier);
    threadIdx = thread;
}
#define __syncthreads() __simulated_wait(__COUNTER__ + 1)

/* It waits for the whole block, so all its threads must shuffle together. */
static unsigned long long __simulated_lanes[1024];
template <class T> static T __simulated_shuffle_up(T value, unsigned distance, unsigned width)
{
    __builtin_memcpy(&__simulated_lanes[threadIdx.x], &value, sizeof value);
    __syncthreads();
    if (threadIdx.x % width >= distance)
        __builtin_memcpy(&value, &__simulated_lanes[threadIdx.x - distance], sizeof value);
    __syncthreads();
    return value;
}

/* Threads take turns, and only at barriers. These are the overloads that both vendors have. */
#define SIMULATED_ATOMIC(T, name, next) \
    inline T name(T *address, T value)  \
    {                                   \
        const T old = *address;         \
        *address = next;                \
        return old;                     \
    }
#define SIMULATED_INTEGER_ATOMICS(T)                                         \
    SIMULATED_ATOMIC(T, atomicAdd, (T)((unsigned long long)old + value))     \
    SIMULATED_ATOMIC(T, atomicMin, value < old ? value : old)                \
    SIMULATED_ATOMIC(T, atomicMax, value > old ? value : old)                \
    SIMULATED_ATOMIC(T, atomicExch, value)                                   \
    inline T atomicCAS(T *address, T expected, T value)                      \
    {                                                                        \
        return *address == expected ? atomicExch(address, value) : *address; \
    }
SIMULATED_INTEGER_ATOMICS(int)
SIMULATED_INTEGER_ATOMICS(unsigned)
SIMULATED_INTEGER_ATOMICS(unsigned long long)
SIMULATED_ATOMIC(float, atomicAdd, old + value)
SIMULATED_ATOMIC(double, atomicAdd, old + value)

#define SIMULATED_MATH(result, name, parameters, arguments) \
    extern "C" result(double) name parameters(double);      \
    extern "C" result(float) name##f parameters(float);     \
    inline result(float) name parameters(float) { return name##f arguments; }
#define SIMULATED_REAL(T) T
#define SIMULATED_INT(T) int
#define SIMULATED_LONG(T) long
#define SIMULATED_LONG_LONG(T) long long
#define SIMULATED_X(T) (T x)
#define SIMULATED_XY(T) (T x, T y)
#define SIMULATED_XYZ(T) (T x, T y, T z)
#define SIMULATED_XN(T) (T x, int y)
#define SIMULATED_XPN(T) (T x, int *y)
#define SIMULATED_XP(T) (T x, T * y)
#define SIMULATED_XYPN(T) (T x, T y, int *z)
#define SIMULATED_1(name) SIMULATED_MATH(SIMULATED_REAL, name, SIMULATED_X, (x))
#define SIMULATED_2(name) SIMULATED_MATH(SIMULATED_REAL, name, SIMULATED_XY, (x, y))

/* clang-format off */
SIMULATED_1(acos) SIMULATED_1(acosh) SIMULATED_1(asin) SIMULATED_1(asinh) SIMULATED_1(atan) SIMULATED_1(atanh)
SIMULATED_1(cbrt) SIMULATED_1(ceil) SIMULATED_1(cos) SIMULATED_1(cosh) SIMULATED_1(erf) SIMULATED_1(erfc)
SIMULATED_1(exp) SIMULATED_1(exp10) SIMULATED_1(exp2) SIMULATED_1(expm1) SIMULATED_1(fabs) SIMULATED_1(floor)
SIMULATED_1(j0) SIMULATED_1(j1) SIMULATED_1(lgamma) SIMULATED_1(log) SIMULATED_1(log10) SIMULATED_1(log1p)
SIMULATED_1(log2) SIMULATED_1(logb) SIMULATED_1(nearbyint) SIMULATED_1(rint) SIMULATED_1(round)
SIMULATED_1(sin) SIMULATED_1(sinh) SIMULATED_1(sqrt) SIMULATED_1(tan) SIMULATED_1(tanh) SIMULATED_1(tgamma)
SIMULATED_1(trunc) SIMULATED_1(y0) SIMULATED_1(y1)
SIMULATED_2(atan2) SIMULATED_2(copysign) SIMULATED_2(fdim) SIMULATED_2(fmax) SIMULATED_2(fmin)
SIMULATED_2(fmod) SIMULATED_2(hypot) SIMULATED_2(nextafter) SIMULATED_2(pow) SIMULATED_2(remainder)
SIMULATED_MATH(SIMULATED_REAL, fma, SIMULATED_XYZ, (x, y, z))
SIMULATED_MATH(SIMULATED_REAL, ldexp, SIMULATED_XN, (x, y))
SIMULATED_MATH(SIMULATED_REAL, scalbn, SIMULATED_XN, (x, y))
SIMULATED_MATH(SIMULATED_REAL, frexp, SIMULATED_XPN, (x, y))
SIMULATED_MATH(SIMULATED_REAL, modf, SIMULATED_XP, (x, y))
SIMULATED_MATH(SIMULATED_REAL, remquo, SIMULATED_XYPN, (x, y, z))
SIMULATED_MATH(SIMULATED_INT, ilogb, SIMULATED_X, (x))
SIMULATED_MATH(SIMULATED_LONG, lrint, SIMULATED_X, (x))
SIMULATED_MATH(SIMULATED_LONG, lround, SIMULATED_X, (x))
SIMULATED_MATH(SIMULATED_LONG_LONG, llrint, SIMULATED_X, (x))
SIMULATED_MATH(SIMULATED_LONG_LONG, llround, SIMULATED_X, (x))
    /* clang-format on */

    /* The argument is reduced exactly, to [-1/2, 1/2]. */
    inline double sinpi(double x)
{
    const double turn = remainder(x, 2.0), half = fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn;
    return half == 0 ? copysign(0.0, x) : (double)__builtin_sinl(3.14159265358979323846264L * half);
}
inline double cospi(double x)
{
    return (double)__builtin_sinl(3.14159265358979323846264L * (0.5L - fabs(remainder(x, 2.0))));
}
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float sinpif(float x) { return (float)sinpi(x); }
inline float cospif(float x) { return (float)cospi(x); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
extern "C" void sincos(double, double *, double *);
extern "C" void sincosf(float, float *, float *);

/* SIMULATED_KERNEL(name, 0, 1, ...) follows the source, with a number for each of the kernel's parameters. */
template <class T> constexpr bool __simulated_is_pointer = false;
template <class T> constexpr bool __simulated_is_pointer<T *> = true;

template <class... P> inline void __simulated_describe(void (*)(P...), int *sizes, bool *is_pointer)
{
    ((*sizes++ = sizeof(P), *is_pointer++ = __simulated_is_pointer<P>), ...);
}

/* Blocks and threads are numbered with x fastest. */
__attribute__((__always_inline__)) inline __simulated_index __simulated_place(unsigned number,
                                                                              __simulated_index shape)
{
    if (number < shape.x)
        return {number, 0, 0};
    return {number % shape.x, number / shape.x % shape.y, number / shape.x / shape.y};
}

template <int... I, class... P>
__attribute__((__always_inline__)) inline void __simulated_call(void (*kernel)(P...), void **arguments,
                                                                unsigned block, unsigned thread)
{
    blockIdx = __simulated_place(block, gridDim);
    threadIdx = __simulated_place(thread, blockDim);
    kernel(*(P *)arguments[I]...);
}

inline void __simulated_set_shape(const unsigned *shape)
{
    gridDim = {shape[0], shape[1], shape[2]};
    blockDim = {shape[3], shape[4], shape[5]};
}

template <int... I, class... P>
__attribute__((__always_inline__)) inline void __simulated_run(void (*kernel)(P...), const unsigned *shape,
                                                               void **arguments, bool backwards)
{
    __simulated_set_shape(shape);
    const unsigned blocks = shape[0] * shape[1] * shape[2], threads = shape[3] * shape[4] * shape[5];
    for (unsigned block = 0; block < blocks; block++)
        for (unsigned thread = 0; thread < threads; thread++)
            __simulated_call<I...>(kernel, arguments, backwards ? blocks - 1 - block : block,
                                   backwards ? threads - 1 - thread : thread);
}

#define SIMULATED_EXPORT extern "C" SIMULATED_VISIBLE void
#define SIMULATED_KERNEL(name, ...)                                                                         \
    SIMULATED_EXPORT simulated_describe_##name(int *__sizes, bool *__is_pointer)                            \
    {                                                                                                       \
        __simulated_describe(name, __sizes, __is_pointer);                                                  \
    }                                                                                                       \
    SIMULATED_EXPORT simulated_run_##name(const unsigned *__shape, void **__arguments, bool __back)         \
    {                                                                                                       \
        __simulated_run<__VA_ARGS__>(name, __shape, __arguments, __back);                                   \
    }                                                                                                       \
    SIMULATED_EXPORT simulated_thread_##name(const unsigned *__shape, void **__arguments, unsigned __block, \
                                             unsigned __index)                                              \
    {                                                                                                       \
        __simulated_set_shape(__shape);                                                                     \
        __simulated_call<__VA_ARGS__>(name, __arguments, __block, __index);                                 \
    }

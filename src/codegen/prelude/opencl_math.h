/* The math functions of OpenCL C under the rules of <tgmath.h>: an integer counts as a double, and arguments
 * of mixed types are promoted. Some drivers define the built-in names as macros, so all are wrapped first and
 * then defined anew. */

/* clang-format off */
#define OMK_EACH_BUILT_IN(ONE, TWO, T) \
    ONE(T, acos) ONE(T, acosh) ONE(T, asin) ONE(T, asinh) ONE(T, atan) ONE(T, atanh) ONE(T, cbrt) \
    ONE(T, cos) ONE(T, cosh) ONE(T, erf) ONE(T, erfc) ONE(T, exp10) ONE(T, exp2) ONE(T, expm1) \
    ONE(T, lgamma) ONE(T, log10) ONE(T, log1p) ONE(T, log2) ONE(T, logb) ONE(T, round) ONE(T, sin) \
    ONE(T, sinh) ONE(T, tan) ONE(T, tanh) TWO(T, atan2) TWO(T, fdim) TWO(T, fmod) TWO(T, hypot) \
    TWO(T, nextafter) TWO(T, remainder)
#define OMK_EACH_INSTRUCTION(ONE, TWO, T) \
    ONE(T, ceil) ONE(T, fabs) ONE(T, floor) ONE(T, rint) ONE(T, sqrt) ONE(T, trunc) TWO(T, copysign) \
    TWO(T, fmax) TWO(T, fmin)
/* clang-format on */
#define OMK_WRAP_1(T, name) \
    OMK_OVERLOAD T omk_##name(T x) { return name(x); }
#define OMK_WRAP_2(T, name) \
    OMK_OVERLOAD T omk_##name(T x, T y) { return name(x, y); }

#if OMK_HAS_ELEMENTARY
/* The compiler makes code for a processor itself. A call of the driver's library would keep the loop over
 * lanes from being vectorised, so the commonest functions are instructions, or are written out with no
 * branch. */
#define OMK_NATIVE(T, name, builtin, arguments) \
    (sizeof(T) == 4 ? (T)builtin##f arguments : (T)builtin arguments)
#define OMK_OWN(name, arguments) omk_own_##name arguments
#define OMK_OWN_POW(x, y) (OMK_KNOWN(y) && omk_fabs(y) < 2 ? omk_small_power(x, y) : omk_own_pow(x, y))
#else
#define OMK_NATIVE(T, name, builtin, arguments) name arguments
#define OMK_OWN(name, arguments) name arguments
#define OMK_OWN_POW pow
#endif
#define OMK_WRAP_NATIVE_1(T, name) \
    OMK_OVERLOAD T omk_##name(T x) { return OMK_NATIVE(T, name, __builtin_##name, (x)); }
#define OMK_WRAP_NATIVE_2(T, name) \
    OMK_OVERLOAD T omk_##name(T x, T y) { return OMK_NATIVE(T, name, __builtin_##name, (x, y)); }

#if defined(__OPTIMIZE__) && !OMK_MATH_EXACT
#define OMK_KNOWN(x) __builtin_constant_p(x)
#else
#define OMK_KNOWN(x) 0
#endif

/* Some drivers give a zero of sinpi, cospi or tgamma the wrong sign. */
#define OMK_DEFINE_MATH(T)                                                                         \
    OMK_EACH_BUILT_IN(OMK_WRAP_1, OMK_WRAP_2, T)                                                   \
    OMK_EACH_INSTRUCTION(OMK_WRAP_NATIVE_1, OMK_WRAP_NATIVE_2, T)                                  \
    OMK_OVERLOAD T omk_exp(T x) { return OMK_OWN(exp, (x)); }                                      \
    OMK_OVERLOAD T omk_log(T x) { return OMK_OWN(log, (x)); }                                      \
    OMK_OVERLOAD T omk_pow(T x, T y)                                                               \
    {                                                                                              \
        if (OMK_KNOWN(y)) {                                                                        \
            OMK_RETURN_SIMPLE_POWER(x, y, omk_fabs, omk_sqrt);                                     \
        }                                                                                          \
        return OMK_OWN_POW(x, y);                                                                  \
    }                                                                                              \
    OMK_OVERLOAD T omk_sinpi(T x) { return omk_rint(x) == x ? 0 * x : sinpi(x); }                  \
    OMK_OVERLOAD T omk_cospi(T x) { return cospi(x) + 0; }                                         \
    OMK_OVERLOAD T omk_tgamma(T x)                                                                 \
    {                                                                                              \
        const T value = tgamma(x);                                                                 \
        return value == 0 ? omk_copysign(value, sinpi(x)) : value;                                 \
    }                                                                                              \
    OMK_OVERLOAD T omk_rsqrt(T x) { return OMK_PROCESSOR ? 1 / omk_sqrt(x) : rsqrt(x); }           \
    OMK_OVERLOAD T omk_fma(T x, T y, T z) { return OMK_NATIVE(T, fma, __builtin_fma, (x, y, z)); } \
    OMK_OVERLOAD T omk_frexp(T x, int *exponent) { return frexp(x, exponent); }                    \
    OMK_OVERLOAD T omk_ldexp(T x, int exponent) { return ldexp(x, exponent); }                     \
    OMK_OVERLOAD T omk_modf(T x, T *whole) { return modf(x, whole); }                              \
    OMK_OVERLOAD T omk_remquo(T x, T y, int *quotient) { return remquo(x, y, quotient); }          \
    OMK_OVERLOAD T omk_abs(T x) { return omk_fabs(x); }                                            \
    OMK_OVERLOAD int omk_ilogb(T x) { return ilogb(x); }                                           \
    OMK_OVERLOAD int omk_isfinite(T x) { return omk_fabs(x) < INFINITY; }                          \
    OMK_OVERLOAD int omk_isinf(T x) { return omk_fabs(x) == INFINITY; }                            \
    OMK_OVERLOAD int omk_isnan(T x) { return x != x; }                                             \
    OMK_OVERLOAD int omk_isnormal(T x) { return isnormal(x); }                                     \
    OMK_OVERLOAD int omk_signbit(T x) { return signbit(x); }                                       \
    OMK_OVERLOAD int omk_fpclassify(T x)                                                           \
    {                                                                                              \
        return isnan(x)      ? FP_NAN                                                              \
               : isinf(x)    ? FP_INFINITE                                                         \
               : isnormal(x) ? FP_NORMAL                                                           \
               : x == 0      ? FP_ZERO                                                             \
                             : FP_SUBNORMAL;                                                            \
    }
OMK_DEFINE_MATH(float)

#if OMK_FP64
OMK_DEFINE_MATH(double)

/* A float that meets a double is promoted. */
#define OMK_MIXED(name)                                                        \
    OMK_OVERLOAD double name(float x, double y) { return name((double)x, y); } \
    OMK_OVERLOAD double name(double x, float y) { return name(x, (double)y); }
#define OMK_MIXED_FMA(X, Y, Z) \
    OMK_OVERLOAD double omk_fma(X x, Y y, Z z) { return omk_fma((double)x, (double)y, (double)z); }
/* clang-format off */
OMK_MIXED(omk_atan2) OMK_MIXED(omk_copysign) OMK_MIXED(omk_fdim) OMK_MIXED(omk_fmax) OMK_MIXED(omk_fmin)
OMK_MIXED(omk_fmod) OMK_MIXED(omk_hypot) OMK_MIXED(omk_nextafter) OMK_MIXED(omk_pow) OMK_MIXED(omk_remainder)
OMK_MIXED_FMA(float, float, double) OMK_MIXED_FMA(float, double, float) OMK_MIXED_FMA(double, float, float)
OMK_MIXED_FMA(float, double, double) OMK_MIXED_FMA(double, float, double) OMK_MIXED_FMA(double, double, float)
OMK_OVERLOAD double omk_remquo(float x, double y, int *n) { return omk_remquo((double)x, y, n); }
OMK_OVERLOAD double omk_remquo(double x, float y, int *n) { return omk_remquo(x, (double)y, n); }
OMK_OVERLOAD double omk_as_real(double x) { return x; }
/* clang-format on */
#endif

/* The built-in one is unsigned. */
OMK_OVERLOAD int omk_abs(int x) { return x < 0 ? -x : x; }
OMK_OVERLOAD long omk_abs(long x) { return x < 0 ? -x : x; }
OMK_OVERLOAD int omk_abs(unsigned x) { return omk_abs((int)x); }
OMK_OVERLOAD long omk_abs(unsigned long x) { return omk_abs((long)x); }

/* Overloads choose the type, since a macro that named its argument twice would double the text with each
 * nested call. With no fp64, the back end makes every floating constant a float. */
OMK_OVERLOAD float omk_as_real(float x) { return x; }
OMK_OVERLOAD omk_widest omk_as_real(int x) { return x; }
OMK_OVERLOAD omk_widest omk_as_real(uint x) { return x; }
OMK_OVERLOAD omk_widest omk_as_real(long x) { return x; }
OMK_OVERLOAD omk_widest omk_as_real(ulong x) { return x; }
#define OMK_REAL(x) omk_as_real(+(x))
#define OMK_CALL_1(name, x) omk_##name(OMK_REAL(x))
#define OMK_CALL_2(name, x, y) omk_##name(OMK_REAL(x), OMK_REAL(y))

/* ---- The names. A plain one takes its type from its arguments. ---- */

#define acos(x) OMK_CALL_1(acos, x)
#define acosf(x) omk_acos((float)(x))
#define acosh(x) OMK_CALL_1(acosh, x)
#define acoshf(x) omk_acosh((float)(x))
#define asin(x) OMK_CALL_1(asin, x)
#define asinf(x) omk_asin((float)(x))
#define asinh(x) OMK_CALL_1(asinh, x)
#define asinhf(x) omk_asinh((float)(x))
#define atan(x) OMK_CALL_1(atan, x)
#define atanf(x) omk_atan((float)(x))
#define atanh(x) OMK_CALL_1(atanh, x)
#define atanhf(x) omk_atanh((float)(x))
#define cbrt(x) OMK_CALL_1(cbrt, x)
#define cbrtf(x) omk_cbrt((float)(x))
#define ceil(x) OMK_CALL_1(ceil, x)
#define ceilf(x) omk_ceil((float)(x))
#define cos(x) OMK_CALL_1(cos, x)
#define cosf(x) omk_cos((float)(x))
#define cosh(x) OMK_CALL_1(cosh, x)
#define coshf(x) omk_cosh((float)(x))
#define cospi(x) OMK_CALL_1(cospi, x)
#define cospif(x) omk_cospi((float)(x))
#define erf(x) OMK_CALL_1(erf, x)
#define erff(x) omk_erf((float)(x))
#define erfc(x) OMK_CALL_1(erfc, x)
#define erfcf(x) omk_erfc((float)(x))
#define exp(x) OMK_CALL_1(exp, x)
#define expf(x) omk_exp((float)(x))
#define exp10(x) OMK_CALL_1(exp10, x)
#define exp10f(x) omk_exp10((float)(x))
#define exp2(x) OMK_CALL_1(exp2, x)
#define exp2f(x) omk_exp2((float)(x))
#define expm1(x) OMK_CALL_1(expm1, x)
#define expm1f(x) omk_expm1((float)(x))
#define fabs(x) OMK_CALL_1(fabs, x)
#define fabsf(x) omk_fabs((float)(x))
#define floor(x) OMK_CALL_1(floor, x)
#define floorf(x) omk_floor((float)(x))
#define lgamma(x) OMK_CALL_1(lgamma, x)
#define lgammaf(x) omk_lgamma((float)(x))
#define log(x) OMK_CALL_1(log, x)
#define logf(x) omk_log((float)(x))
#define log10(x) OMK_CALL_1(log10, x)
#define log10f(x) omk_log10((float)(x))
#define log1p(x) OMK_CALL_1(log1p, x)
#define log1pf(x) omk_log1p((float)(x))
#define log2(x) OMK_CALL_1(log2, x)
#define log2f(x) omk_log2((float)(x))
#define logb(x) OMK_CALL_1(logb, x)
#define logbf(x) omk_logb((float)(x))
#define rint(x) OMK_CALL_1(rint, x)
#define rintf(x) omk_rint((float)(x))
#define round(x) OMK_CALL_1(round, x)
#define roundf(x) omk_round((float)(x))
#define rsqrt(x) OMK_CALL_1(rsqrt, x)
#define rsqrtf(x) omk_rsqrt((float)(x))
#define sin(x) OMK_CALL_1(sin, x)
#define sinf(x) omk_sin((float)(x))
#define sinh(x) OMK_CALL_1(sinh, x)
#define sinhf(x) omk_sinh((float)(x))
#define sinpi(x) OMK_CALL_1(sinpi, x)
#define sinpif(x) omk_sinpi((float)(x))
#define sqrt(x) OMK_CALL_1(sqrt, x)
#define sqrtf(x) omk_sqrt((float)(x))
#define tan(x) OMK_CALL_1(tan, x)
#define tanf(x) omk_tan((float)(x))
#define tanh(x) OMK_CALL_1(tanh, x)
#define tanhf(x) omk_tanh((float)(x))
#define tgamma(x) OMK_CALL_1(tgamma, x)
#define tgammaf(x) omk_tgamma((float)(x))
#define trunc(x) OMK_CALL_1(trunc, x)
#define truncf(x) omk_trunc((float)(x))
#define atan2(x, y) OMK_CALL_2(atan2, x, y)
#define atan2f(x, y) omk_atan2((float)(x), (float)(y))
#define copysign(x, y) OMK_CALL_2(copysign, x, y)
#define copysignf(x, y) omk_copysign((float)(x), (float)(y))
#define fdim(x, y) OMK_CALL_2(fdim, x, y)
#define fdimf(x, y) omk_fdim((float)(x), (float)(y))
#define fmax(x, y) OMK_CALL_2(fmax, x, y)
#define fmaxf(x, y) omk_fmax((float)(x), (float)(y))
#define fmin(x, y) OMK_CALL_2(fmin, x, y)
#define fminf(x, y) omk_fmin((float)(x), (float)(y))
#define fmod(x, y) OMK_CALL_2(fmod, x, y)
#define fmodf(x, y) omk_fmod((float)(x), (float)(y))
#define hypot(x, y) OMK_CALL_2(hypot, x, y)
#define hypotf(x, y) omk_hypot((float)(x), (float)(y))
#define nextafter(x, y) OMK_CALL_2(nextafter, x, y)
#define nextafterf(x, y) omk_nextafter((float)(x), (float)(y))
#define remainder(x, y) OMK_CALL_2(remainder, x, y)
#define remainderf(x, y) omk_remainder((float)(x), (float)(y))
#define pow(x, y) OMK_CALL_2(pow, x, y)
#define powf(x, y) omk_pow((float)(x), (float)(y))
#define fma(x, y, z) omk_fma(OMK_REAL(x), OMK_REAL(y), OMK_REAL(z))
#define fmaf(x, y, z) omk_fma((float)(x), (float)(y), (float)(z))
#define frexp(x, n) omk_frexp(OMK_REAL(x), n)
#define frexpf(x, n) omk_frexp((float)(x), n)
#define ldexp(x, n) omk_ldexp(OMK_REAL(x), n)
#define ldexpf(x, n) omk_ldexp((float)(x), n)
#define scalbn(x, n) omk_ldexp(OMK_REAL(x), n)
#define scalbnf(x, n) omk_ldexp((float)(x), n)
#define modf(x, whole) omk_modf((__typeof__(+*(whole)))(x), whole)
#define modff(x, whole) omk_modf((float)(x), whole)
#define remquo(x, y, n) omk_remquo(OMK_REAL(x), OMK_REAL(y), n)
#define remquof(x, y, n) omk_remquo((float)(x), (float)(y), n)
#define ilogb(x) OMK_CALL_1(ilogb, x)
#define ilogbf(x) omk_ilogb((float)(x))
#define nearbyint(x) OMK_CALL_1(rint, x)
#define nearbyintf(x) omk_rint((float)(x))
#define lrint(x) ((long)OMK_CALL_1(rint, x))
#define lrintf(x) ((long)omk_rint((float)(x)))
#define lround(x) ((long)OMK_CALL_1(round, x))
#define lroundf(x) ((long)omk_round((float)(x)))
#define llrint(x) ((long)OMK_CALL_1(rint, x))
#define llrintf(x) ((long)omk_rint((float)(x)))
#define llround(x) ((long)OMK_CALL_1(round, x))
#define llroundf(x) ((long)omk_round((float)(x)))
#define abs(x) omk_abs(+(x))
#define labs(x) omk_abs((long)(x))
#define llabs(x) omk_abs((long)(x))
#define isfinite(x) OMK_CALL_1(isfinite, x)
#define isinf(x) OMK_CALL_1(isinf, x)
#define isnan(x) OMK_CALL_1(isnan, x)
#define isnormal(x) OMK_CALL_1(isnormal, x)
#define signbit(x) OMK_CALL_1(signbit, x)
#define fpclassify(x) OMK_CALL_1(fpclassify, x)
#define isgreater(x, y) ((x) > (y))
#define isgreaterequal(x, y) ((x) >= (y))
#define isless(x, y) ((x) < (y))
#define islessequal(x, y) ((x) <= (y))
#define isunordered(x, y) (isnan(x) | isnan(y))

/* ---- Types, and the constants that differ from other GPUs': `long long` is not 64 bits here ---- */

typedef float float_t;
#define double_t double
#define LLONG_MAX LONG_MAX
#define ULLONG_MAX ULONG_MAX
#if !OMK_FP64
#define HUGE_VAL HUGE_VALF
#endif

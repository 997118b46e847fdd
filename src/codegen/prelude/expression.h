/* What the operations of expressions call. The results are NumPy's, and defined for all operands.
 *
 * This is a kernel's text, in portable C. Each paragraph defines one function, and is printed once for each
 * type that an expression needs it in, with these replaced. So is the code in lang/expression_operations.c.
 *
 *     T, R              the type that the operation works in, and that of its result
 *     name_T, name_T_R  the function of that name for those types
 *     U                 an unsigned type that holds T's bits and is not promoted to int
 *     BITS              T's width
 *     LOWEST, HIGHEST   R's range
 *     PI                as a T
 *     $1, $2, $3, $S    in the table only: the operands, and the operator's symbol */

static inline T minimum_T(T x, T y) { return (x < y) | (x != x) ? x : y; }

static inline T maximum_T(T x, T y) { return (x > y) | (x != x) ? x : y; }

static inline T sign_T(T x) { return x != x ? x : (T)(x > 0) - (T)(x < 0); }

static inline T heaviside_T(T x, T at_zero) { return x != x ? x : x == 0 ? at_zero : (T)(x > 0); }

static inline T radians_T(T x) { return x * (PI / 180); }

static inline T degrees_T(T x) { return x * (180 / PI); }

/* The difference of two equal infinities would be NaN. */
static inline T logaddexp_T(T x, T y)
{
    const T gap = x == y ? 0 : fabs(x - y);
    return maximum_T(x, y) + log1p(exp(-gap));
}

static inline T unsigned_quotient_T(T x, T y) { return y == 0 ? 0 : x / y; }

static inline T unsigned_remainder_T(T x, T y) { return y == 0 ? 0 : x % y; }

/* The lowest number over -1 would trap. */
static inline T truncated_remainder_T(T x, T y) { return y == 0 || y == -1 ? 0 : x % y; }

static inline T signed_quotient_T(T x, T y)
{
    if (y == 0 || y == -1)
        return (T)((U)x * (U)y);
    return x / y - ((x % y != 0) & ((x < 0) != (y < 0)));
}

static inline T signed_remainder_T(T x, T y)
{
    const T rest = truncated_remainder_T(x, y);
    return (rest != 0) & ((rest < 0) != (y < 0)) ? rest + y : rest;
}

/* floor(x / y) is one too high where the division rounds up to a whole number. */
static inline T real_quotient_T(T x, T y)
{
    const T rest = fmod(x, y), quotient = (x - rest) / y - (T)((rest != 0) & ((rest < 0) != (y < 0)));
    if (y == 0 || quotient == 0)
        return y == 0 ? x / y : copysign((T)0, x / y);
    return floor(quotient) + (T)(quotient - floor(quotient) > 0.5F);
}

static inline T real_remainder_T(T x, T y)
{
    const T rest = fmod(x, y);
    return rest == 0 ? copysign((T)0, y) : (rest < 0) != (y < 0) ? rest + y : rest;
}

/* The first four bits stand apart, so that a known exponent below 16 leaves no loop. */
static inline T unsigned_power_T(T x, T exponent)
{
    const U second = (U)x * (U)x, fourth = second * second, eighth = fourth * fourth;
    U power = (exponent & 1 ? (U)x : 1) * (exponent & 2 ? second : 1) * (exponent & 4 ? fourth : 1) *
              (exponent & 8 ? eighth : 1);
    /* Unrolled, these squares take gcc 13 exponential time. */
    OMK_ROLLED for (U left = (U)exponent >> 4, factor = eighth; left != 0; left >>= 1)
    {
        factor *= factor;
        power *= left & 1 ? factor : 1;
    }
    return (T)power;
}

/* A negative exponent gives the true power, truncated, and 0 for 0. */
static inline T signed_power_T(T x, T exponent)
{
    if (exponent < 0)
        return x == 1 || x == -1 ? (exponent & 1 ? x : 1) : 0;
    return unsigned_power_T(x, exponent);
}

/* For a single exponent of 0.5, NumPy takes the square root. */
static inline T power_of_number_T(T x, T exponent)
{
    const T power = pow(x, exponent);
    return (exponent == 0.5F) & ((x == 0) | (x == -INFINITY)) ? (x == 0 ? x : (T)NAN) : power;
}

/* A count that is negative, or past the width, shifts every bit out. */
static inline T left_shift_T(T x, T count) { return (U)count < BITS ? (T)((U)x << count) : 0; }

static inline T unsigned_right_shift_T(T x, T count) { return count < BITS ? x >> count : 0; }

static inline T signed_right_shift_T(T x, T count) { return x >> ((U)count < BITS ? count : BITS - 1); }

/* C leaves a value out of range undefined, and so does NumPy. Here it is the nearer end, and NaN is 0. */
static inline R truncate_T_R(T x)
{
    const R within = (R)((x > (T)LOWEST) & (x < (T)HIGHEST) ? x : 0);
    return x <= (T)LOWEST ? LOWEST : x >= (T)HIGHEST ? HIGHEST : within;
}

// The functions that equations may call, on vectors. The C library has them only for scalars.

#define BY_LANE(name, scalar)                                        \
    INLINE Real sf_##name(Real x) {                                  \
        for (int l = 0; l < LANES; ++l) x[l] = std::scalar(x[l]);    \
        return x;                                                    \
    }
BY_LANE(sqrt, sqrt)
BY_LANE(floor, floor)
BY_LANE(ceil, ceil)
BY_LANE(int, trunc)
BY_LANE(arcsin, asin)
BY_LANE(arccos, acos)
BY_LANE(arctan, atan)

constexpr int MANTISSA_BITS = SINGLE ? 23 : 52;
constexpr Whole EXPONENT_BIAS = SINGLE ? 127 : 1023;
// Adding this rounds to a whole number, which then stands in the low bits.
constexpr Scalar ROUNDER = 1.5 * (Whole(1) << MANTISSA_BITS);
// ln 2 and pi, each as a short part whose multiples are exact and a remainder.
constexpr Scalar LN2_HIGH = 0.693359375, LN2_LOW = -2.121944400546905827679e-4;
constexpr Scalar PI_HIGH = 3.140625, PI_LOW = 9.676535897932384626434e-4;

INLINE Real sf_truth(Mask holds) { return holds ? splat(1) : splat(0); }
INLINE Real sf_abs(Real x) { return x < 0 ? -x : x; }
INLINE Real sf_sign(Real x) { return x > 0 ? splat(1) : x < 0 ? splat(-1) : x; }
INLINE Real sf_clip(Real x, Real low, Real high) { return smaller(high, larger(low, x)); }

// As in Python. The fused product makes the remainder exact, and a quotient can only round up.
INLINE Real sf_mod(Real x, Real y) {
    const Real quotient = sf_floor(x / y);
    for (int l = 0; l < LANES; ++l) x[l] = std::fma(-quotient[l], y[l], x[l]);
    return x * sf_sign(y) < 0 ? x + y : x;
}

// A table, since GCC leaves a recursive function as a call in the middle of the kernel.
struct Factorials {
    double of[24] = {1};
    constexpr Factorials() { for (int n = 1; n < 24; ++n) of[n] = n * of[n - 1]; }
};
constexpr Factorials FACTORIALS;
INLINE double factorial(int n) { return FACTORIALS.of[n]; }

// The sum of coefficient(i) * x**i, in even and odd halves that can be computed side by side.
template <int TERMS, typename Coefficient>
INLINE Real polynomial(Real x, Coefficient coefficient) {
    static_assert(TERMS % 2 == 0, "");
    const Real square = x * x;
    Real sum = Scalar(coefficient(TERMS - 1)) * x + Scalar(coefficient(TERMS - 2));
    UNROLL for (int i = TERMS - 4; i >= 0; i -= 2)
        sum = sum * square + (Scalar(coefficient(i + 1)) * x + Scalar(coefficient(i)));
    return sum;
}

// exp(x) is scale * (1 + excess).
struct Exponential { Real scale, excess; };

INLINE Exponential exponential(Real x) {
    // At these bounds the scale is exactly 0 and infinity.
    x = sf_clip(x, splat(-EXPONENT_BIAS * M_LN2), splat((EXPONENT_BIAS + 1.25) * M_LN2));
    const Real rounded = x * Scalar(M_LOG2E) + (ROUNDER + EXPONENT_BIAS);
    const Real n = rounded - (ROUNDER + EXPONENT_BIAS);
    const Real r = x - n * LN2_HIGH - n * LN2_LOW;
    const Real tail = polynomial<SINGLE ? 6 : 12>(r, [](int i) { return 1 / factorial(i + 2); });
    return {(Real)((Mask)rounded << MANTISSA_BITS), r * r * tail + r};
}

INLINE Real sf_exp(Real x) {
    const Exponential e = exponential(x);
    return e.scale * (e.excess + 1);
}

INLINE Real sf_expm1(Real x) {
    const Exponential e = exponential(x);
    return e.scale == 1 ? e.excess : e.scale * (e.excess + 1) - 1;
}

INLINE Real sf_exprel(Real x) { return x == 0 ? splat(1) : sf_expm1(x) / x; }
INLINE Real sf_sinh(Real x) { return (sf_expm1(x) - sf_expm1(-x)) / 2; }
INLINE Real sf_cosh(Real x) { return (sf_exp(x) + sf_exp(-x)) / 2; }

INLINE Real sf_tanh(Real x) {
    const Real e = sf_expm1(smaller(splat(40), x + x));
    return e / (e + 2);
}

INLINE Real sf_log(Real x) {
    // x is 2**n * m with m near 1, and log(m) is 2 * atanh((m - 1) / (m + 1)).
    const Mask n = ((Mask)x - (Mask)splat(M_SQRT1_2)) >> MANTISSA_BITS;
    const Real m = (Real)((Mask)x - (n << MANTISSA_BITS));
    const Real s = (m - 1) / (m + 1), power = __builtin_convertvector(n, Real);
    const Real series = polynomial<SINGLE ? 6 : 12>(s * s, [](int i) { return 2. / (2 * i + 1); });
    const Real finite = power * LN2_HIGH + (s * series + power * LN2_LOW);
    return x > 0 ? (x < splat(INFINITY) ? finite : x) : x == 0 ? splat(-INFINITY) : splat(NAN);
}

INLINE Real sf_log10(Real x) { return sf_log(x) * Scalar(M_LOG10E); }

INLINE Real sf_log1p(Real x) {
    const Real sum = x + 1;
    return (sum == 1) | (x == splat(INFINITY)) ? x : sf_log(sum) * (x / (sum - 1));
}

INLINE Real sf_pow(Real x, Real y) {
    if (!any(x <= 0)) return sf_exp(y * sf_log(x));
    Real power = sf_exp(y * sf_log(x));
    for (int l = 0; l < LANES; ++l)
        if (x[l] <= 0) power[l] = std::pow(x[l], y[l]);
    return power;
}

// sin(x + pi * turn), for a turn of 0 or 1/2.
INLINE Real sine(Real x, Scalar turn) {
    const Real rounded = (x * Scalar(M_1_PI) + turn) + ROUNDER;
    const Real n = (rounded - ROUNDER) - turn, r = x - n * PI_HIGH - n * PI_LOW;
    const auto term = [](int i) { return (i % 2 ? -1 : 1) / factorial(2 * i + 1); };
    const Real value = r * polynomial<SINGLE ? 6 : 12>(r * r, term);
    return ((Mask)rounded & 1) != 0 ? -value : value;
}

INLINE Real sf_sin(Real x) { return sine(x, 0); }
INLINE Real sf_cos(Real x) { return sine(x, 0.5); }
INLINE Real sf_tan(Real x) { return sf_sin(x) / sf_cos(x); }

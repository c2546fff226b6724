// Samples side by side in vector lanes, in the vector extension of GCC and Clang.
// The generated file defines Scalar as float or double before it includes this.
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define INLINE static ALWAYS_INLINE
#define UNROLL _Pragma("GCC unroll 32")

#if defined(__AVX512F__)
constexpr int VECTOR_BYTES = 64;
#elif defined(__AVX__)
constexpr int VECTOR_BYTES = 32;
#else
constexpr int VECTOR_BYTES = 16;
#endif
constexpr bool SINGLE = sizeof(Scalar) == 4;
constexpr int LANES = VECTOR_BYTES / sizeof(Scalar);

typedef std::conditional<SINGLE, int32_t, int64_t>::type Whole;
typedef Scalar Real __attribute__((vector_size(VECTOR_BYTES)));
typedef Whole Mask __attribute__((vector_size(VECTOR_BYTES)));
typedef float Narrow __attribute__((vector_size(LANES * sizeof(float))));

INLINE Real splat(Scalar x) { return x - Real{}; }
INLINE Real smaller(Real a, Real b) { return a < b ? a : b; }
INLINE Real larger(Real a, Real b) { return a > b ? a : b; }

INLINE Real lane_numbers() {
    Real numbers;
    UNROLL for (int l = 0; l < LANES; ++l) numbers[l] = l;
    return numbers;
}

INLINE Real load(const float* from) {
    Narrow narrow;
    std::memcpy(&narrow, from, sizeof narrow);
    return __builtin_convertvector(narrow, Real);
}

INLINE void store(float* to, Real x) {
    const Narrow narrow = __builtin_convertvector(x, Narrow);
    std::memcpy(to, &narrow, sizeof narrow);
}

// Each lane's entry, modulo TABLE, in a table that fills two registers.
constexpr int TABLE = 2 * LANES;
INLINE Real look_up(const Scalar* table, Mask index) {
    Real halves[2];
#if defined(__clang__)
    for (int l = 0; l < LANES; ++l) halves[0][l] = table[index[l] & (TABLE - 1)];
    return halves[0];
#else
    std::memcpy(&halves[0], table, sizeof(Real));
    std::memcpy(&halves[1], table + LANES, sizeof(Real));
    return __builtin_shuffle(halves[0], halves[1], index);
#endif
}

INLINE bool any(Mask mask) {
#if defined(__AVX512F__)
    typedef int Words __attribute__((vector_size(64)));
    return __builtin_ia32_cmpd512_mask((Words)mask, Words{}, 4 /* not equal */, -1) != 0;
#elif defined(__AVX__)
    typedef float Signs __attribute__((vector_size(32)));
    return __builtin_ia32_movmskps256((Signs)mask) != 0;
#else
    uint64_t halves[2];
    std::memcpy(halves, &mask, sizeof halves);
    return (halves[0] | halves[1]) != 0;
#endif
}

// Write the lanes of `from` whose `values` are below `limit` end to end, and return their number.
// `to` must have room for all lanes.
template <typename Vector, typename Item>
INLINE int keep_below(Mask values, Whole limit, Vector from, Item* to) {
#if defined(__AVX512F__)
    typedef int Words __attribute__((vector_size(64)));
    const Words words = (Words)values;
    // In double precision a lane is two words, and both take its test.
    const unsigned short kept = SINGLE ? __builtin_ia32_cmpd512_mask(words, Words{} + int(limit), 1 /* less */, -1)
                                       : __builtin_ia32_cmpd512_mask((Words)(values < limit), Words{}, 4 /* not equal */, -1);
    const Words packed = __builtin_ia32_compresssi512_mask((Words)from, (Words)from, kept);
    std::memcpy(to, &packed, sizeof packed);
    return __builtin_popcount(kept) / (SINGLE ? 1 : 2);
#else
    int count = 0;
    UNROLL for (int l = 0; l < LANES; ++l) to[count] = from[l], count += values[l] < limit;
    return count;
#endif
}

// Decaying variables become subnormal, which some x86 processors compute a hundred times slower.
// This flushes them to zero in one thread for one scope; the Python process is left as it was.
struct FlushSubnormals {
#if defined(__SSE__)
    const unsigned before = __builtin_ia32_stmxcsr();
    FlushSubnormals() { __builtin_ia32_ldmxcsr(before | 0x8000); }
    ~FlushSubnormals() { __builtin_ia32_ldmxcsr(before); }
#endif
};

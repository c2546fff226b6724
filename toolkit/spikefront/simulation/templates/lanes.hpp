// Samples side by side in vector lanes, in the vector extension of GCC and Clang.
// The generated file defines Scalar as float or double before it includes this.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define INLINE static ALWAYS_INLINE
#define INLINED __attribute__((always_inline))  // for a lambda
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

// The second if either is NaN. GCC makes a slow comparison and blend of these beside a constant.
#if defined(__AVX__) && !defined(__clang__)
#define EXTREME(name, instruction, test)                                                   \
    INLINE Real name(Real a, Real b) {                                                     \
        if (SINGLE) asm(instruction "ps %2, %1, %0" : "=v"(a) : "v"(a), "vm"(b));          \
        else asm(instruction "pd %2, %1, %0" : "=v"(a) : "v"(a), "vm"(b));                 \
        return a;                                                                          \
    }
#else
#define EXTREME(name, instruction, test) INLINE Real name(Real a, Real b) { return a test b ? a : b; }
#endif
EXTREME(smaller, "vmin", <)
EXTREME(larger, "vmax", >)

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

// Each lane's entry, modulo TABLE, in a table as long as one instruction can take.
constexpr int TABLE = VECTOR_BYTES == 32 && SINGLE ? LANES : 2 * LANES;
INLINE Real look_up(const Scalar* table, Mask index) {
    Real low, high;
    std::memcpy(&low, table, sizeof low);
    std::memcpy(&high, table + TABLE - LANES, sizeof high);
#if !defined(__clang__)
    return TABLE == LANES ? __builtin_shuffle(low, index) : __builtin_shuffle(low, high, index);
#elif defined(__AVX512F__)
    return SINGLE ? (Real)__builtin_ia32_vpermi2varps512(low, index, high)
                  : (Real)__builtin_ia32_vpermi2varpd512(low, index, high);
#else
#if defined(__AVX2__)
    if (SINGLE) return (Real)__builtin_ia32_permvarsf256(low, index);
#endif
    for (int l = 0; l < LANES; ++l) low[l] = table[index[l] & (TABLE - 1)];
    return low;
#endif
}

// Each lane's entry in a table of any length, which has room for a multiple of TABLE.
INLINE Real look_up(const Scalar* table, int64_t length, Mask index) {
    Real own = look_up(table, index);
    if (length > LANES / 2 * TABLE) for (int l = 0; l < LANES; ++l) own[l] = table[index[l]];
    else for (int page = TABLE; page < length; page += TABLE) own = index >= page ? look_up(table + page, index) : own;
    return own;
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

#if defined(__AVX2__) && !defined(__AVX512F__)
// For each byte, the places of its set bits.
struct SetBits {
    alignas(32) int32_t of[256][8] = {};
    constexpr SetBits() {
        for (int byte = 0; byte < 256; ++byte)
            for (int bit = 0, count = 0; bit < 8; ++bit)
                if (byte >> bit & 1) of[byte][count++] = bit;
    }
};
constexpr SetBits SET_BITS;
#endif

// Write the lanes of `from` whose `values` are below `limit` end to end, and return their number.
// `to` must have room for all lanes. In double precision a lane is two words, and both take its test.
template <typename Vector, typename Item>
INLINE int keep_below(Mask values, Whole limit, Vector from, Item* to) {
    typedef int Words __attribute__((vector_size(VECTOR_BYTES)));
#if defined(__AVX512F__)
    const unsigned short kept = SINGLE ? __builtin_ia32_cmpd512_mask((Words)values, Words{} + int(limit), 1 /* less */, -1)
                                       : __builtin_ia32_cmpd512_mask((Words)(values < limit), Words{}, 4 /* not equal */, -1);
    const Words packed = __builtin_ia32_compresssi512_mask((Words)from, (Words)values, kept);
#elif defined(__AVX2__)
    typedef float Signs __attribute__((vector_size(32)));
    const int kept = __builtin_ia32_movmskps256((Signs)(values < limit));
    const Words packed = __builtin_ia32_permvarsi256((Words)from, *(const Words*)SET_BITS.of[kept]);
#endif
#if defined(__AVX2__)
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

// What tells one sample's neuron from another's: gains, a set of parameter values, and noise.
//
// The generated file defines SETS and NOISY.

// Mirrors chips_struct in native.py.
struct Chips {
    int64_t n_samples;      // without those that fill up the last block
    const float* gain;      // (draws, samples)
    int64_t gain_stride;
    const int64_t* draw;    // the row of `gain` of each terminal
    const int32_t* choice;  // (draws, samples), numbers of sets
    int64_t choice_stride;
    const int64_t *neuron_draw, *neuron_starts;  // the row of `choice` of each neuron of each network
    int64_t n_sets;
    uint64_t seed;
    const uint64_t* stream;  // of each sample; null for its index
};

typedef uint32_t Words __attribute__((vector_size(LANES * sizeof(uint32_t))));
typedef int32_t Signed __attribute__((vector_size(LANES * sizeof(int32_t))));

// ---- Sets of parameter values ----

// The set of each sample from `at`.
INLINE Mask sets_of(const Chips& chips, int64_t network, int64_t neuron, int64_t at) {
    const int32_t* row = chips.choice + chips.neuron_draw[chips.neuron_starts[network] + neuron] * chips.choice_stride;
    Words set = {};
    if (at + LANES <= chips.n_samples) std::memcpy(&set, row + at, sizeof set);
    else for (int l = 0; at + l < chips.n_samples; ++l) set[l] = row[at + l];
    return __builtin_convertvector(set < uint32_t(chips.n_sets) ? set : Words{}, Mask);
}

// A row of a table from by_set in native.py, with each lane's own value.
INLINE Real of_sets(const Scalar* table, int64_t row, Mask set, int64_t n_sets) {
    if (!SETS) return splat(table[row]);
    return look_up(table + row * ((n_sets + 31) / 32 * 32), n_sets, set);
}

// ---- Noise ----
//
// A draw is a hash of a lane's key, the step and the draw's number. There is no state to advance,
// so it depends on nothing else. It is made in single precision, and is the same in every kernel.

struct Noise {
    Words low, high;

    // The key for the inputs and the synapse of a terminal, by its number within its network.
    template <typename Number>
    ALWAYS_INLINE Noise of(Number terminal) const {
        return {low + (terminal + 1u) * 0x7feb352du, high ^ (terminal + 1u) * 0x846ca68bu};
    }
    ALWAYS_INLINE Noise of_lane(int lane) const { return {Words{} + low[lane], Words{} + high[lane]}; }
};

// The finaliser of SplitMix64.
INLINE uint64_t mixed(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27) * 0x94d049bb133111ebu;
    return x ^ x >> 31;
}

// The keys of one neuron, by its number within its network, for the samples from `at`.
INLINE Noise noise_of(const Chips& chips, int64_t neuron, int64_t at) {
    Noise noise = {};
    const uint64_t own = mixed(mixed(chips.seed) + (neuron + 1) * 0x9e3779b97f4a7c15u);
    for (int l = 0; NOISY && l < LANES && at + l < chips.n_samples; ++l) {
        const uint64_t key = mixed(own + mixed(chips.stream ? chips.stream[at + l] : at + l));
        noise.low[l] = key, noise.high[l] = key >> 32;
    }
    return noise;
}

// The three rounds of Wellons's triple32, with half of the key before the first and half after.
INLINE Words random_bits(const Noise& noise, Real n, uint32_t draw) {
    Words x = (Words)__builtin_convertvector(n, Signed) + noise.low;
    x = (x ^ x >> 17) * 0xed5ad4bbu + (noise.high + draw * 0x9e3779b9u);
    x = (x ^ x >> 11) * 0xac4c1b51u;
    x = (x ^ x >> 15) * 0x31848babu;
    return x ^ x >> 14;
}

INLINE Real sf_rand(const Noise& noise, Real n, uint32_t draw) {
    const Narrow whole = __builtin_convertvector((Signed)(random_bits(noise, n, draw) >> 9), Narrow);
    return __builtin_convertvector(whole * 0x1p-23f + 0x1p-24f, Real);
}

// By Estrin's scheme: a short chain of operations, since a compiler may not interleave several.
template <int TERMS>
INLINE Narrow series(Narrow x, const float (&coefficients)[TERMS]) {
    Narrow sums[TERMS];
    UNROLL for (int i = 0; i < TERMS; ++i) sums[i] = coefficients[i] - Narrow{};
    UNROLL for (int level = 0; 1 << level < TERMS; ++level, x *= x)
        UNROLL for (int i = 0; i + (1 << level) < TERMS; i += 2 << level) sums[i] += sums[i + (1 << level)] * x;
    return sums[0];
}

// The normal quantile of a uniform x between -1 and 1, within 1e-4 and out to 5.4 deviations. It is
// x times a smooth function of log2(1 - x * x). Both series are least-squares fits.
INLINE Real sf_randn(const Noise& noise, Real n, uint32_t draw) {
    static constexpr float LOG2[] = {1.439093e-05f, 1.4415921f, -0.70725343f, 0.41156148f, -0.18983245f, 0.043928628f};
    static constexpr float RATIO[] = {1.2533534f, 0.22707379f, 0.0083472282f, -0.0013344288f, -3.2708416e-06f,
                                      1.2696371e-05f, -1.194402e-06f, 5.3032006e-08f, -1.1954293e-09f, 1.1007527e-11f};
    const Narrow x = __builtin_convertvector((Signed)random_bits(noise, n, draw) >> 8, Narrow) * 0x1p-23f + 0x1p-24f;
    const Signed bits = (Signed)((1 - x) * (1 + x));
    const Narrow fraction = (Narrow)((bits & 0x7fffff) | 0x3f800000) - 1;
    const Narrow depth = __builtin_convertvector(127 - (bits >> 23), Narrow) - series(fraction, LOG2);
    return __builtin_convertvector(x * series(depth, RATIO), Real);
}

// What the two ways of finding a neuron's first spike share. Both take a block of samples side by
// side. All that a lane does follows from its own inputs, so its result does not depend on its
// neighbours or on the threads.

// Independent chains of arithmetic keep the processor busy, as far as its registers hold them.
constexpr int VECTORS = VECTOR_BYTES == 64 ? 6 : VECTOR_BYTES == 32 ? 3 : 4;
constexpr int BLOCK = VECTORS * LANES, TASK_SAMPLES = 960;
#define EACH_VECTOR UNROLL for (int v = 0; v < VECTORS; ++v)
#define EACH_VARIABLE UNROLL for (int i = 0; i < N_STATE; ++i)

// What is the same in all lanes, unless it VARIES.
template <bool VARIES>
struct ByLane {
    Real vectors[VARIES ? VECTORS : 1];

    ALWAYS_INLINE const Real& operator[](int v) const { return vectors[VARIES ? v : 0]; }

    template <typename OfVector>
    ALWAYS_INLINE void set(OfVector of_vector) {
        EACH_VECTOR if (VARIES || !v) vectors[v] = of_vector(v);
    }
};

// One neuron in the samples of a block.
struct Block {
    Mask set[VECTORS];     // if SETS
    Noise noise[VECTORS];  // if NOISY
    int64_t at, n_sets, n_used;
};

// The constants of the statements, for each vector of a block.
struct Constants {
    Real of_vector[SETS ? VECTORS : 1][N_CONSTANTS];

    ALWAYS_INLINE const Real* operator[](int v) const { return of_vector[SETS ? v : 0]; }

    void read(const Scalar* table, const Block& block) {
        for (int v = 0; v < (SETS ? VECTORS : 1); ++v)
            for (int i = 0; i < N_CONSTANTS; ++i) of_vector[v][i] = of_sets(table, i, block.set[v], block.n_sets);
    }
};

// One terminal: its source's spikes in the present task, and its delay in steps.
struct Terminal {
    const float* spikes;
    Scalar delay, weight;
    uint32_t number;     // within its network
    const float* gains;  // in the present block, if GAINS

    Real spike(const Block& block, int vector) const { return load(spikes + block.at + vector * LANES); }
    Real gain(int vector) const { return GAINS ? load(gains + vector * LANES) : splat(1); }
};

typedef std::make_unsigned<Whole>::type Natural;
typedef Natural Bits __attribute__((vector_size(VECTOR_BYTES)));

// Of step numbers, compared by their bits: what is negative, and so past, comes after infinity.
INLINE Real earlier(Real a, Real b) { return (Real)((Bits)a < (Bits)b ? (Bits)a : (Bits)b); }

INLINE Real earliest(const Real* steps) {
    Real least = steps[0];
    EACH_VECTOR if (v) least = earlier(least, steps[v]);
    return least;
}

// One time step of a neuron that fires again and again, for some vectors of samples.
//
// It runs as in Brian2: integrate, threshold, presynaptic spikes, reset. A lane reads nothing of its
// neighbours, so results do not depend on them or on the threads.
//
// The generated file defines N_STATE, N_CONSTANTS, integrate, fires, fire, receive and reset.

constexpr int BLOCK = SINGLE ? 32 : 4 * LANES;  // samples in a task
constexpr int MOST_VECTORS = BLOCK / LANES;  // independent chains of arithmetic keep the processor busy
#define EACH_VECTOR UNROLL for (int v = 0; v < VECTORS; ++v)
#define EACH_VARIABLE UNROLL for (int i = 0; i < N_STATE; ++i)

// No branch on a spike: with many lanes, the processor could not predict it.
template <typename Change>
INLINE void where(Mask mask, Real* x, Change change) {
    Real after[N_STATE];
    EACH_VARIABLE after[i] = x[i];
    change(after);
    EACH_VARIABLE x[i] = mask ? after[i] : x[i];
}

// One neuron in each sample of a block, with the constants and the noise that it has there.
class Cells {
    const Chips& chips;
    const Scalar *constants, *initial;
    Real table[SETS ? MOST_VECTORS : 1][N_CONSTANTS];
    Mask set[MOST_VECTORS] = {};

    void read_constants(int v) {
        for (int i = 0; i < N_CONSTANTS; ++i) table[v][i] = of_sets(constants, i, set[v], chips.n_sets);
    }

  public:
    Noise noise[MOST_VECTORS] = {};

    Cells(const Chips& chips, const Scalar* constants, const Scalar* initial)
        : chips(chips), constants(constants), initial(initial) { read_constants(0); }

    ALWAYS_INLINE const Real* k(int v) const { return table[SETS ? v : 0]; }

    // Become `neuron`, counted from the first that is no input, for the samples from `at`.
    void take_up(int64_t neuron, int64_t at) {
        for (int v = 0; v < MOST_VECTORS; ++v) {
            if (SETS) set[v] = sets_of(chips, 0, neuron, at + v * LANES), read_constants(v);
            if (NOISY) noise[v] = noise_of(chips, neuron, at + v * LANES);
        }
    }

    template <int VECTORS>
    ALWAYS_INLINE void start(Real (*x)[N_STATE]) const {
        EACH_VECTOR EACH_VARIABLE x[v][i] = of_sets(initial, i, set[v], chips.n_sets);
    }

    // look() sees the state as the threshold does, and may clear `fired`. deliver() adds the inputs.
    template <int VECTORS, typename Look, typename Deliver>
    ALWAYS_INLINE void advance(Real (*x)[N_STATE], Real n, Mask* fired, Look look, Deliver deliver) const {
        EACH_VECTOR {
            integrate(x[v], k(v), noise[v], n);
            fired[v] = fires(x[v], k(v), noise[v], n);
        }
        look();
        EACH_VECTOR where(fired[v], x[v], [&](Real* y) INLINED { fire(y, k(v), noise[v], n); });
        deliver();
        EACH_VECTOR where(fired[v], x[v], [&](Real* y) INLINED { reset(y, k(v), noise[v], n); });
    }
};

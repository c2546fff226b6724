// What the two ways of finding a neuron's first spike share. Both take a block of samples side by
// side. All that a lane does follows from its own inputs, so its result does not depend on its
// neighbours or on the threads.

// Independent chains of arithmetic keep the processor busy, as far as its registers hold them.
constexpr int VECTORS = VECTOR_BYTES == 64 ? 6 : 4;
constexpr int BLOCK = VECTORS * LANES;
#define EACH_VECTOR UNROLL for (int v = 0; v < VECTORS; ++v)

// One terminal: its source's spikes in the present block, and its delay in steps.
struct Terminal {
    const float* spikes;
    Scalar delay, weight;

    Real arrival(int vector) const { return load(spikes + vector * LANES) + delay; }
};

// Of step numbers, which are never negative, and so are ordered as their bits are.
INLINE Real earlier(Real a, Real b) { return (Real)((Mask)a < (Mask)b ? (Mask)a : (Mask)b); }

INLINE Real earliest(const Real* steps) {
    Real least = steps[0];
    EACH_VECTOR if (v) least = earlier(least, steps[v]);
    return least;
}

// The inputs that reach a block of samples within one window of steps, counted from each lane's clock.

// A linear neuron skips most steps, and its windows are too short for sums to pay.
constexpr bool SUMMED = (ADDITIVE && !LINEAR) || SPLIT, OWN_WEIGHTS = GAINS || (SPLIT && SETS);
constexpr int WINDOW = SUMMED && N_CHANNELS == 1 ? 64 : LINEAR ? 16 : 32;

struct Arrival {
    Real step[VECTORS];
    ByLane<OWN_WEIGHTS> weight;  // if SPLIT, the amount for one channel
    int channel = 0;
    uint32_t terminal[NOISY];
};

// For a neuron to which inputs only add: the sum of the weights in each step, in the order of the
// terminals. An input then costs one addition, and not a test in each step of its window.
class SummedInbox {
    // Inputs that follow each other in `places` share a weight, in groups of this many.
    static constexpr int GROUP = OWN_WEIGHTS ? 1 : LANES / 2, ROW = N_CHANNELS * BLOCK;

    Real sums[WINDOW + 1][N_CHANNELS][VECTORS] = {};  // each set to zero again as it is delivered; the last fills up groups
    std::vector<Whole> places;  // in `sums`
    std::vector<Scalar> weights;

  public:
    // Take what is due from `now`, and return whether there is any.
    ALWAYS_INLINE bool fill(const Arrival* all, int count, const Real* now) {
        const size_t most = size_t(count) * BLOCK + LANES;
        if (places.size() < most) places.resize(most), weights.resize(most);
        Whole* const place = places.data();
        Scalar* const weight = weights.data();
        const Real lane = lane_numbers();
        const Mask spare = __builtin_convertvector(lane, Mask) + WINDOW * ROW;
        size_t n_due = 0;
        for (int c = 0; c < count; ++c) {
            Real wait[VECTORS];
            EACH_VECTOR wait[v] = earlier(all[c].step[v] - now[v], splat(WINDOW));
            if (!any(earliest(wait) < WINDOW)) continue;
            if (!OWN_WEIGHTS) UNROLL for (int i = 0; i < BLOCK / GROUP; i += LANES) std::memcpy(weight + n_due / GROUP + i, &all[c].weight[0], sizeof(Real));
            EACH_VECTOR {
                const Mask at = __builtin_convertvector(wait[v] * ROW + (lane + Scalar(v * LANES + (SPLIT ? all[c].channel * BLOCK : 0))), Mask);
                if (OWN_WEIGHTS) keep_below(at, WINDOW * ROW, all[c].weight[v], weight + n_due);
                n_due += keep_below(at, WINDOW * ROW, at, place + n_due);
            }
            std::memcpy(place + n_due, &spare, GROUP * sizeof(Whole));
            n_due += -n_due % GROUP;
        }
        for (size_t group = 0; group < n_due / GROUP; ++group) {
            const Scalar own = weight[group];
            UNROLL for (int i = 0; i < GROUP; ++i) reinterpret_cast<Scalar*>(sums)[place[group * GROUP + i]] += own;
        }
        return n_due;
    }

    // Give the state `x` the inputs of `step`, which `s` holds in each lane.
    ALWAYS_INLINE void deliver(int step, Real s, Real (*x)[N_STATE], const Constants& k, const Noise* noise, const Real* now) {
        UNROLL for (int c = 0; c < N_CHANNELS; ++c) EACH_VECTOR {
            if (SPLIT) x[v][CHANNELS[c]] += sums[step][c][v];
            else receive(x[v], k[v], noise[v], now[v] + s, sums[step][c][v]);
            sums[step][c][v] = Real{};
        }
    }

    // Forget the inputs from `step` on.
    ALWAYS_INLINE void drop(int step) {
        for (; step < WINDOW; ++step)
            for (auto& channel : sums[step]) EACH_VECTOR channel[v] = Real{};
    }
};

// For any other neuron: each terminal that is due, to be tried in each step.
class ListedInbox {
    std::vector<Arrival> due;
    const Arrival* end = nullptr;

  public:
    ALWAYS_INLINE bool fill(const Arrival* all, int count, const Real* now) {
        if (due.size() <= size_t(count)) due.resize(count + 1);
        Arrival* next = due.data();
        for (int c = 0; c < count; ++c) {
            EACH_VECTOR next->step[v] = all[c].step[v] - now[v];
            next->weight = all[c].weight;
            if (NOISY) *next->terminal = *all[c].terminal;
            next += any(earlier(earliest(next->step), splat(WINDOW)) < WINDOW);
        }
        end = next;
        return end != due.data();
    }

    ALWAYS_INLINE void deliver(int, Real s, Real (*x)[N_STATE], const Constants& k, const Noise* noise, const Real* now) const {
        for (const Arrival* input = due.data(); input != end; ++input) EACH_VECTOR {
            if (COSTLY_INPUT && !any(input->step[v] == s)) continue;
            Real after[N_STATE];
            EACH_VARIABLE after[i] = x[v][i];
            receive(after, k[v], noise[v].of(NOISY ? *input->terminal : 0), now[v] + s, input->weight[v]);
            EACH_VARIABLE x[v][i] = input->step[v] == s ? after[i] : x[v][i];
        }
    }

    void drop(int) {}
};

typedef std::conditional<SUMMED, SummedInbox, ListedInbox>::type Inbox;

// Plain terminals, with every input and neuron held as a row of values: one for each step and lane.
// A terminal is then one multiply-add over a shifted row, whether it carries spikes or graded values.
#include <algorithm>

// Mirrors Drive in drive.py.
struct Drive {
    int64_t n_samples, n_steps, n_columns;
    const int32_t* lengths;
    const float* values;
    const int64_t* starts;
    const int32_t *event_input, *event_step;
    const int64_t* event_starts;  // or null
    int64_t merged;
};

// Vectors that are summed in registers at once. As many zeros lie between two rows.
constexpr int TILE = VECTOR_BYTES == 64 ? 16 : 8;
#define EACH_OF_TILE UNROLL for (int j = 0; j < TILE; ++j)

// A terminal as one of its ends sees it: the row of the other end, and how many vectors later it acts.
struct Tap {
    const Real* row;
    int32_t shift, terminal;
    Scalar weight;
};

// Rows of `width` vectors with zeros around them.
class Rows {
    std::vector<Real> values;
    int64_t width = 0, n_rows = 0;

  public:
    void shape(int64_t count, int64_t new_width) {
        if (count <= n_rows && new_width == width) return;
        n_rows = count, width = new_width;
        values.resize(std::max<size_t>(values.size(), TILE + count * (width + TILE)));
        for (int64_t row = 0; row <= count; ++row) std::fill_n((*this)[row] - TILE, TILE, Real{});
    }
    size_t size() const { return values.size() * sizeof(Real); }
    Real* operator[](int64_t row) { return &values[0] + TILE + row * (width + TILE); }
};

// Set `to` to the sum of the taps' rows, each moved by its shift and multiplied by weight(tap, v).
template <typename Weight>
INLINE void mix(Real* to, int64_t width, const Tap* taps, const Tap* end, Weight weight) {
    for (int64_t at = 0; at < width; at += TILE) {
        Real sum[TILE] = {};
        for (const Tap* tap = taps; tap < end; ++tap) {
            const Real* from = tap->row + std::clamp<int64_t>(at - tap->shift, -TILE, width);
            EACH_OF_TILE sum[j] += weight(*tap, j % MOST_VECTORS) * from[j];
        }
        EACH_OF_TILE to[at + j] = sum[j];
    }
}

// The terminals of each neuron, by a counting sort.
struct Taps {
    std::vector<Tap> taps;
    std::vector<int32_t> first;

    template <typename Make>
    void group(const Population& p, const int32_t* owner, int64_t n_owners, Make make) {
        const int64_t n_terminals = p.starts[1];
        first.assign(n_owners + 2, 0);
        taps.resize(n_terminals);
        for (int64_t t = 0; t < n_terminals; ++t) ++first[owner[t] + 2];
        for (int64_t i = 0; i < n_owners; ++i) first[i + 2] += first[i + 1];
        for (int64_t i = 0; i < n_terminals; ++i) {
            const int32_t t = p.order ? p.order[i] : i;
            taps[first[owner[t] + 1]++] = make(t);
        }
    }
    Tap* begin(int64_t owner) { return taps.data() + first[owner]; }
    Tap* end(int64_t owner) { return taps.data() + first[owner + 1]; }
};

constexpr size_t MOST_KEPT = 1 << 27;  // bytes

// Kept for the thread's next call: fresh pages would cost more than a small batch does. It stands
// outside any function, whose statics the loader would share between the kernels of all models.
static thread_local struct DenseMemory {
    Rows activity, sums;
    Taps into;
    std::vector<int32_t> row_of;  // what no terminal reads is written to row 0
} dense_memory;

struct Lanes { Real of[MOST_VECTORS]; };

// One network on one block of samples. Neurons are numbered as in the network, after its inputs.
class Dense {
  protected:
    static constexpr int VECTORS = MOST_VECTORS;
    DenseMemory& memory = dense_memory;
    const Drive& drive;
    const Population& p;
    Cells cells;
    const int64_t n_terminals = p.starts[1], n_all = p.n_inputs + p.n_hidden[0] + p.n_outputs;
    const int64_t row_width = in_tiles(drive.n_steps);
    int64_t first_sample = 0, n_steps = 0, width = 0;  // of the present block
    Real length[VECTORS];
    std::vector<Lanes> weights;  // of each terminal, if they differ between samples

    // With `keep_sums`, each neuron has a row of its own for its summed inputs.
    Dense(const Drive& drive, const Population& p, const Cells& cells, bool keep_sums)
        : drive(drive), p(p), cells(cells) {
        auto& row_of = memory.row_of;
        row_of.assign(n_all, 0);
        for (int64_t t = 0; t < n_terminals; ++t) row_of[p.source[t]] = 1;
        int32_t n_rows = 1;
        for (int64_t i = 0; i < n_all; ++i) row_of[i] = row_of[i] ? n_rows++ : 0;
        memory.activity.shape(n_rows, row_width);
        memory.sums.shape(keep_sums ? n_all - p.n_inputs : 1, row_width);
        memory.into.group(p, p.target, n_all, [&](int32_t t) {
            return Tap{activity(p.source[t]), p.delay[t] * VECTORS, t, Scalar(p.weight[t])};
        });
    }

    ~Dense() {
        if (memory.activity.size() + memory.sums.size() > MOST_KEPT) memory = {};
    }

    static int64_t in_tiles(int64_t n_steps) { return (n_steps * VECTORS + TILE - 1) / TILE * TILE; }
    Real* activity(int64_t neuron) { return memory.activity[memory.row_of[neuron]]; }
    bool is_input(const Tap& tap) const { return p.source[tap.terminal] < p.n_inputs; }
    Real weight(const Tap& tap, int v) const { return weights.empty() ? splat(tap.weight) : weights[tap.terminal].of[v]; }
    Noise key(const Tap& tap, int v) const { return cells.noise[v].of(uint32_t(tap.terminal)); }

    // Take up the samples from `at`, and return their number.
    int read(int64_t at) {
        const int n_lanes = std::min<int64_t>(BLOCK, drive.n_samples - at);
        first_sample = at;
        n_steps = *std::max_element(drive.lengths + at, drive.lengths + at + n_lanes), width = in_tiles(n_steps);
        for (int lane = 0; lane < BLOCK; ++lane)
            length[lane / LANES][lane % LANES] = lane < n_lanes ? drive.lengths[at + lane] : 0;
        const int64_t first_column = p.n_inputs - drive.n_columns;
        for (int64_t input = 0; input < p.n_inputs; ++input) {
            if (!memory.row_of[input]) continue;
            std::fill_n(activity(input), width + VECTORS, Real{});
            for (int lane = 0; input >= first_column && lane < n_lanes; ++lane) {
                const float* from = drive.values + drive.starts[at + lane] * drive.n_columns + input - first_column;
                Scalar* to = reinterpret_cast<Scalar*>(activity(input)) + lane;
                for (int32_t left = drive.lengths[at + lane]; left; --left, to += BLOCK, from += drive.n_columns) *to = *from;
            }
        }
        for (int lane = 0; drive.event_starts && lane < n_lanes; ++lane)
            for (int64_t e = drive.event_starts[at + lane]; e < drive.event_starts[at + lane + 1]; ++e) {
                const uint32_t input = drive.event_input[e], step = drive.event_step[e];
                if (input >= first_column || step >= uint32_t(drive.lengths[at + lane])) continue;
                Scalar& count = reinterpret_cast<Scalar*>(activity(input))[int64_t(step) * BLOCK + lane];
                count = drive.merged ? 1 : count + 1;
            }
        return n_lanes;
    }

    void sum_inputs(int64_t neuron, Real* sum) {
        const Tap *first = memory.into.begin(neuron), *end = memory.into.end(neuron);
        Watch::of_this_thread->count(n_steps * (1 + end - first));
        if (!ADDITIVE) return;
        if (weights.empty()) mix(sum, width, first, end, [](const Tap& tap, int) { return splat(tap.weight); });
        else mix(sum, width, first, end, [&](const Tap& tap, int v) { return weights[tap.terminal].of[v]; });
    }

    // What one terminal does to a neuron whose inputs do not just add.
    ALWAYS_INLINE void take(Real* x, int v, Real n, const Tap& tap, Real value) {
        const bool from_input = is_input(tap);
        Real after[N_STATE];
        EACH_VARIABLE after[i] = x[i];
        receive(after, cells.k(v), key(tap, v), n, from_input ? weight(tap, v) * value : weight(tap, v));
        EACH_VARIABLE {
            const Real taken = from_input || !SMOOTH ? after[i] : x[i] + value * (after[i] - x[i]);
            x[i] = value != 0 ? taken : x[i];
        }
    }

    // Give a neuron the inputs of the step at vector `at`. before(i) is called ahead of its i-th tap.
    template <typename Before>
    ALWAYS_INLINE void deliver(const Tap* first, const Tap* end, const Real* sum, int64_t at, Real n,
                               Real (*x)[N_STATE], Before before) {
        if (ADDITIVE) {
            before(0);
            EACH_VECTOR receive(x[v], cells.k(v), cells.noise[v], n, sum[at + v]);
        } else for (const Tap* tap = first; tap < end; ++tap) {
            before(tap - first);
            if (tap->shift <= at)
                EACH_VECTOR take(x[v], v, n, *tap, tap->row[at - tap->shift + v]);
        }
    }

    // Run a neuron from start to end, after sum_inputs. Each step calls start(at, x), and then
    // look(at, n, x, fired) as the threshold sees it. Return 0, or NaN where the state is not finite.
    template <typename Start, typename Look>
    ALWAYS_INLINE Lanes run(int64_t neuron, const Real* sum, Start start, Look look) {
        const Tap *first = memory.into.begin(neuron), *end = memory.into.end(neuron);
        Real x[VECTORS][N_STATE], n = {};
        Lanes zero = {};
        cells.take_up(neuron - p.n_inputs, first_sample);
        cells.start<VECTORS>(x);
        for (int64_t at = 0, stop = n_steps * VECTORS; at < stop; at += VECTORS, n += 1) {
            Mask fired[VECTORS];
            start(at, x);
            cells.advance<VECTORS>(x, n, fired, [&]() INLINED { look(at, n, x, fired); },
                                   [&]() INLINED { deliver(first, end, sum, at, n, x, [](int) {}); });
        }
        EACH_VECTOR EACH_VARIABLE zero.of[v] += x[v][i] * 0;
        return zero;
    }
};

// How the margin by which a neuron passes its threshold depends on each of its inputs.
//
// A neuron is run again up to its spike, and its state kept. Then g, the derivative of the margin by
// the state, is carried back. With f the change of the state in a step, g . f stays the same between
// inputs, and its jump at an input is what the margin gains if that input comes a step sooner.
#include <algorithm>

constexpr int VECTORS = 3, BLOCK = VECTORS * LANES;
#define EACH_VECTOR UNROLL for (int v = 0; v < VECTORS; ++v)
#define EACH_VARIABLE UNROLL for (int i = 0; i < N_STATE; ++i)
#define EACH_MARGIN UNROLL for (int j = 0; j < N_MARGINS; ++j)

// Mirrors Adjoint.run in adjoint.py. Tables have a column for each sample.
struct Job {
    const Scalar* constants;  // and then the first state
    double faint;             // the weight at which one of 0 is differentiated: it may lie on a kink
    int64_t n_samples;
    int64_t n_real;                // Terminals from this one on are only tried: they change no state.
    const int64_t *first, *order;  // Neuron i has the terminals order[first[i]] up to order[first[i + 1]].
    const float *arrival, *weight, *spikes;
    float *height, *rise, *drift;  // all 0 at first
};

struct State { Real x[N_STATE]; };

INLINE void take(Mask where, const State& from, State& to) { EACH_VARIABLE to.x[i] = where ? from.x[i] : to.x[i]; }

class Worker {
    // A terminal in one vector of samples: the state that it meets, and g just after it.
    struct Input {
        Real step, weight;
        State met, g;
        int vector;
        bool real;
    };

    const Job& job;
    Real k[N_CONSTANTS];
    std::vector<State> alone;  // without any input, after each step
    std::vector<State> tape;   // (steps from `start`, VECTORS), after the inputs of each step
    std::vector<Input> inputs;
    std::vector<std::vector<Input*>> due;  // in each step
    std::vector<int64_t> samples;
    int start, stop;
    Real end[VECTORS];                    // the step of the spike
    Real held[VECTORS][N_MARGINS + 1];    // the margins in the step before it
    Real by[VECTORS][N_MARGINS + 1];      // how far each margin counts
    Real drift[VECTORS];

  public:
    explicit Worker(const Job& job) : job(job), alone(1) {
        for (int i = 0; i < N_CONSTANTS; ++i) k[i] = splat(job.constants[i]);
        EACH_VARIABLE alone[0].x[i] = splat(job.constants[N_CONSTANTS + i]);
        integrate(alone[0].x, k, Real{});
    }

    // The lanes of a block share a clock, so samples that fire at about the same time go together.
    void operator()(int64_t neuron) {
        const float* const spikes = job.spikes + neuron * job.n_samples;
        samples.clear();
        for (int64_t s = 0; s < job.n_samples; ++s)
            if (spikes[s] > 0 && spikes[s] < INFINITY) samples.push_back(int64_t(spikes[s]) << 32 | s);
        std::sort(samples.begin(), samples.end());
        for (size_t at = 0; at < samples.size(); at += BLOCK) {
            int32_t sample[BLOCK];
            for (size_t l = 0; l < BLOCK; ++l) sample[l] = int32_t(samples[std::min(at + l, samples.size() - 1)]);
            read(neuron, sample);
            Watch::of_this_thread->count(stop - start + inputs.size());
            forwards();
            backwards();
            write(neuron, sample);
        }
    }

  private:
    Real gathered(const float* table, int64_t row, const int32_t* sample) const {
        Real values;
        UNROLL for (int l = 0; l < LANES; ++l) values[l] = table[row * job.n_samples + sample[l]];
        return values;
    }

    void scatter(Real values, float* table, int64_t row, const int32_t* sample) const {
        values = values * 0 == 0 ? values : Real{};  // What has overflowed tells nothing.
        UNROLL for (int l = 0; l < LANES; ++l) table[row * job.n_samples + sample[l]] = values[l];
    }

    void read(int64_t neuron, const int32_t* sample) {
        EACH_VECTOR end[v] = gathered(job.spikes, neuron, sample + v * LANES);
        start = end[0][0] - 1, stop = end[VECTORS - 1][LANES - 1];
        if (due.size() < size_t(stop)) due.resize(stop);
        inputs.resize((job.first[neuron + 1] - job.first[neuron]) * VECTORS);
        Input* input = inputs.data();
        for (int64_t place = job.first[neuron]; place < job.first[neuron + 1]; ++place) {
            const int64_t terminal = job.order[place];
            for (int v = 0; v < VECTORS; ++v, ++input) {
                input->vector = v, input->real = terminal < job.n_real;
                input->step = gathered(job.arrival, terminal, sample + v * LANES);
                input->weight = input->real ? gathered(job.weight, terminal, sample + v * LANES) : Real{};
                for (int l = 0; l < LANES; ++l) {
                    if (!(input->step[l] < end[v][l])) continue;
                    const int step = input->step[l];
                    if (due[step].empty() || due[step].back() != input) due[step].push_back(input);
                    start = std::min(start, step);
                }
            }
        }
        while (alone.size() <= size_t(start)) {
            alone.push_back(alone.back());
            integrate(alone.back().x, k, splat(alone.size() - 1));
        }
        if (tape.size() < size_t(stop - start) * VECTORS) tape.resize(size_t(stop - start) * VECTORS);
    }

    // The spikes may be those of a neuron with noise or other parameters. If this one fires sooner,
    // that counts. If later, it is taken where it stands by then.
    void forwards() {
        State now[VECTORS];
        EACH_VECTOR now[v] = alone[start];
        Real n = splat(start);
        for (int step = start; step < stop; ++step, n += 1) {
            State* const kept = &tape[size_t(step - start) * VECTORS];
            EACH_VECTOR kept[v] = now[v];
            if (N_MARGINS > 1) EACH_VECTOR {
                Real m[N_MARGINS + 1];
                margins(now[v].x, k, n, m);
                EACH_MARGIN held[v][j] = n < end[v] ? m[j] : held[v][j];
            }
            for (Input* input : due[step]) {
                State after = kept[input->vector];
                const Mask here = input->step == n;
                take(here, after, input->met);
                if (!input->real) continue;
                receive(after.x, k, n, input->weight);
                take(here, after, kept[input->vector]);
            }
            EACH_VECTOR {
                now[v] = kept[v];
                integrate(now[v].x, k, n + 1);
                end[v] = fires(now[v].x, k, n + 1) ? smaller(end[v], n + 1) : end[v];
            }
        }
    }

    // Return g after the inputs of the last step. The threshold was passed within the next, so this
    // is the mean for its two ends. Of several comparisons, those count that changed in that step.
    State seed(int v) {
        State last, g, later;
        for (int l = 0; l < LANES; ++l) EACH_VARIABLE last.x[i][l] = tape[size_t(end[v][l] - 1 - start) * VECTORS + v].x[i][l];
        State next = last;
        integrate(next.x, k, end[v]);
        Real m[N_MARGINS + 1];
        margins(next.x, k, end[v], m);
        EACH_MARGIN by[v][j] = N_MARGINS > 1 ? sf_truth(m[j] > 0) - sf_truth(held[v][j] > 0) : splat(1);
        margins_back(last.x, k, end[v] - 1, by[v], g.x);
        margins_back(next.x, k, end[v], by[v], later.x);
        integrate_back(last.x, k, end[v], later.x);
        EACH_VARIABLE g.x[i] = (g.x[i] + later.x[i]) / 2;
        drift[v] = margin(v, next, end[v]) - margin(v, next, end[v] - 1);
        return g;
    }

    void backwards() {
        State seeds[VECTORS], g[VECTORS] = {};
        for (int v = 0; v < VECTORS; ++v) seeds[v] = seed(v);
        Real n = splat(stop - 1);
        for (int step = stop - 1; step >= start; --step, n -= 1) {
            const State* const kept = &tape[size_t(step - start) * VECTORS];
            EACH_VECTOR {
                if (CLOCKED) drift[v] += n + 1 < end[v] ? flow(g[v], kept[v], n + 1) - flow(g[v], kept[v], n) : Real{};
                integrate_back(kept[v].x, k, n + 1, g[v].x);
                take(n + 1 == end[v], seeds[v], g[v]);
            }
            for (; !due[step].empty(); due[step].pop_back()) {
                Input& input = *due[step].back();
                State before = g[input.vector];
                const Mask here = input.step == n;
                take(here, before, input.g);
                if (!input.real) continue;
                Real by_w;
                receive_back(input.met.x, k, n, input.weight, before.x, by_w);
                take(here, before, g[input.vector]);
            }
        }
        EACH_VECTOR drift[v] += flow(g[v], alone[start], splat(start + 1));
    }

    void write(int64_t neuron, const int32_t* sample) const {
        EACH_VECTOR scatter(drift[v], job.drift, neuron, sample + v * LANES);
        for (size_t place = 0; place < inputs.size(); ++place) {
            const Input& input = inputs[place];
            const int64_t terminal = job.order[job.first[neuron] + place / VECTORS], v = input.vector;
            const Real n = input.step;
            const Mask in_time = n < end[v];
            State after = input.met, before = input.g;
            Real height;
            receive_back(input.met.x, k, n, input.weight == 0 ? splat(job.faint) : input.weight, before.x, height);
            scatter(in_time ? height : Real{}, job.height, terminal, sample + v * LANES);
            if (!input.real) continue;
            receive(after.x, k, n, input.weight);
            Real rise = flow(input.g, after, n + 1) - flow(before, input.met, n + 1);
            // An input that moves the margin at once is itself a part of the last step's rise.
            rise += n + 1 == end[v] ? margin(v, after, n) - margin(v, input.met, n) : Real{};
            scatter(in_time ? rise : Real{}, job.rise, terminal, sample + v * LANES);
        }
    }

    // g . f
    ALWAYS_INLINE Real flow(const State& g, const State& from, Real n) const {
        State to = from;
        integrate(to.x, k, n);
        Real sum = {};
        EACH_VARIABLE sum += g.x[i] * (to.x[i] - from.x[i]);
        return sum;
    }

    ALWAYS_INLINE Real margin(int v, const State& state, Real n) const {
        Real m[N_MARGINS + 1], sum = {};
        margins(state.x, k, n, m);
        EACH_MARGIN sum += by[v][j] * m[j];
        return sum;
    }
};

extern "C" void adjoint(const Job* job, int64_t n_neurons) { share_out<Worker>(*job, n_neurons, 1); }

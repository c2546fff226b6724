// The first spike of any neuron, by running its statements step by step.
//
// Each lane has its own clock. It starts at its first input, from the state that the neuron has by
// then without any, and advances a window of steps at a time. Unless lanes are ALIKE, it starts at 0.
//
// The generated file defines N_STATE, N_CONSTANTS, LINEAR, ALIKE, ADDITIVE, integrate, fires and receive.

constexpr int LONGEST_WINDOW = 4 * WINDOW, STRETCH = 16;  // A window ends early, after a stretch, once all lanes are done.

// Mirrors model in compiled.py.
struct Model {
    int64_t n_steps;
    const Scalar* constants;  // and then the first state
    // Without input: the state after each step, and the step of the first spike (see run_alone).
    const Scalar* alone;
    int64_t n_alone;
    double alone_spike;
    // Of a linear model: the matrices for 1, 2, 4... steps, and for each stretch of the future the
    // least and greatest effect of each variable on the quantity that fires it at `level`.
    const Scalar *powers, *bounds;
    int64_t n_powers, n_bounds;
    double level;
    double weight_factor;
};

class Stepper {
    const Model& model;
    Constants k;
    std::vector<Arrival> arrivals, parts;
    Inbox inbox;
    Watch& watch = *Watch::of_this_thread;

  public:
    explicit Stepper(const Model& model) : model(model) {
        if (!SETS) k.read(model.constants, Block{});
    }

    // A lane's clock is the step whose inputs it takes next, or infinity once it is done.
    void run(const Terminal* terminals, int count, const Block& block, Real* __restrict spike, Real* __restrict diverged) {
        if (arrivals.size() < size_t(count)) arrivals.resize(count);
        for (int c = 0; c < count; ++c) {
            EACH_VECTOR arrivals[c].step[v] = terminals[c].spike(block, v) + terminals[c].delay;
            arrivals[c].weight.set([&](int v) { return terminals[c].weight * terminals[c].gain(v); });
            if (NOISY) *arrivals[c].terminal = terminals[c].number;
        }
        if (SETS) k.read(model.constants, block);
        const Noise* const noise = block.noise;
        const Real never = splat(INFINITY), end = splat(model.n_steps);
        const Real alone_spike = splat(model.alone_spike);
        const Arrival* all = arrivals.data();
        Real now[VECTORS], x[VECTORS][N_STATE];
        EACH_VECTOR now[v] = end;
        for (int c = 0; c < count; ++c) EACH_VECTOR now[v] = smaller(all[c].step[v], now[v]);
        if (SPLIT) split(count), all = parts.data(), count = parts.size();
        if (ALIKE) EACH_VECTOR {
            start(x[v], now[v]);
            const Mask early = alone_spike <= now[v];
            spike[v] = early ? alone_spike : never;
            now[v] = early ? never : now[v];
        }
        else EACH_VECTOR {
            EACH_VARIABLE x[v][i] = of_sets(model.constants, N_CONSTANTS + i, block.set[v], block.n_sets);
            integrate(x[v], k[v], noise[v], Real{});
            spike[v] = fires(x[v], k[v], noise[v], Real{}) ? Real{} : never;
            now[v] = (spike[v] == never) & (lane_numbers() < Scalar(block.n_used - v * LANES)) ? Real{} : never;
        }
        for (int window = WINDOW / 2; any(earliest(now) < end - 1);) {
            watch.count(WINDOW * (SUMMED ? 1 : count / 4 + 1) + count);
            const bool due = inbox.fill(all, count, now);
            // Windows grow while no input is due. Not for a linear neuron: when it skips, and so how
            // it rounds, must not depend on its neighbours.
            if (LINEAR || due) window = WINDOW;
            else {
                Real soonest = never;
                for (int c = 0; c < count; ++c) EACH_VECTOR soonest = earlier(soonest, all[c].step[v] - now[v]);
                const Real idle = earlier(soonest, end - earliest(now));
                window = 2 * window < LONGEST_WINDOW ? 2 * window : LONGEST_WINDOW;
                while (window > WINDOW && any(idle < Scalar(window))) window /= 2;
                count = any(soonest < never) ? count : 0;
            }
            Real fired[VECTORS];
            EACH_VECTOR fired[v] = never;
            Real s = {};
            const auto advance = [&]() INLINED {
                s += 1;
                EACH_VECTOR {
                    integrate(x[v], k[v], noise[v], now[v] + s);
                    fired[v] = fires(x[v], k[v], noise[v], now[v] + s) ? earlier(fired[v], s) : fired[v];
                }
            };
            const auto unfinished = [&]() INLINED {
                Real waiting[VECTORS];
                EACH_VECTOR waiting[v] = fired[v] < never ? never : now[v];
                return any(earliest(waiting) + s < end - 1);
            };
            int step = 0;
            do {
                for (int i = 0; !due && i < STRETCH; ++i) advance();
                for (int i = 0; due && i < STRETCH; ++i) inbox.deliver(step + i, s, x, k, noise, now), advance();
            } while ((step += STRETCH) < window && unfinished());
            if (due) inbox.drop(step);
            EACH_VECTOR {
                const Real at = now[v] + fired[v];
                spike[v] = at < end ? at : spike[v];
                now[v] = fired[v] < never ? never : now[v] + Scalar(window);
                Real zero = {};  // NaN unless every variable is finite
                EACH_VARIABLE zero += x[v][i] * 0;
                diverged[v] = now[v] < never ? diverged[v] + zero : diverged[v];
                now[v] = now[v] < end - 1 ? now[v] : never;
            }
            if (LINEAR) skip_silence(all, count, x, now);
        }
    }

  private:
    // Make `parts`: an arrival for each channel that a terminal adds to.
    void split(int count) {
        parts.clear();
        for (int c = 0; c < count; ++c) {
            Real amounts[VECTORS][N_STATE] = {};
            EACH_VECTOR if (OWN_WEIGHTS || !v) receive(amounts[v], k[v], Noise{}, Real{}, arrivals[c].weight[v]);
            UNROLL for (int channel = 0; channel < N_CHANNELS; ++channel) {
                Mask adds = {};
                EACH_VECTOR adds |= amounts[v][CHANNELS[channel]] != 0;
                if (!any(adds)) continue;
                Arrival& part = parts.emplace_back(arrivals[c]);
                part.channel = channel;
                part.weight.set([&](int v) { return amounts[v][CHANNELS[channel]]; });
            }
        }
    }

    inline void start(Real* x, Real now) const {
        EACH_VARIABLE x[i] = splat(model.alone[i]);
        if (LINEAR || model.n_alone == 1) return;
        const Mask step = __builtin_convertvector(smaller(now, splat(model.n_alone - 1)), Mask);
        Scalar values[N_STATE][LANES];
        for (int l = 0; l < LANES; ++l) EACH_VARIABLE values[i][l] = model.alone[step[l] * N_STATE + i];
        EACH_VARIABLE std::memcpy(&x[i], values[i], sizeof(Real));
    }

    // Move each lane that provably cannot fire without more input straight to its next input.
    inline void skip_silence(const Arrival* all, int count, Real (*x)[N_STATE], Real* now) const {
        const Real never = splat(INFINITY), end = splat(model.n_steps), level = splat(model.level);
        Real peak[VECTORS], next[VECTORS], gap[VECTORS];
        EACH_VECTOR peak[v] = now[v] < never ? splat(0) : never;
        for (int b = 0; b < model.n_bounds; ++b) {
            const Scalar* bound = model.bounds + b * 2 * N_STATE;
            EACH_VECTOR {
                Real most = {};
                EACH_VARIABLE most += x[v][i] * (x[v][i] < 0 ? splat(bound[i]) : splat(bound[N_STATE + i]));
                peak[v] = larger(most, peak[v]);
            }
            if (!any(earliest(peak) < level)) return;
        }
        EACH_VECTOR next[v] = never;
        for (int c = 0; c < count; ++c)
            EACH_VECTOR next[v] = all[c].step[v] >= now[v] ? smaller(next[v], all[c].step[v]) : next[v];
        Real longest = {};
        EACH_VECTOR {
            next[v] = peak[v] < level ? next[v] : now[v];
            gap[v] = next[v] < end ? next[v] - now[v] : splat(0);
            now[v] = next[v] < end ? next[v] : never;
            longest = larger(longest, gap[v]);
        }
        for (int b = model.n_powers - 1; b >= 0; --b) {
            const Real steps = splat(1 << b);
            if (!any(longest >= steps)) continue;
            const Scalar* matrix = model.powers + b * N_STATE * N_STATE;
            EACH_VECTOR {
                Real after[N_STATE] = {};
                EACH_VARIABLE for (int j = 0; j < N_STATE; ++j) after[i] += matrix[i * N_STATE + j] * x[v][j];
                EACH_VARIABLE x[v][i] = gap[v] >= steps ? after[i] : x[v][i];
                gap[v] = gap[v] >= steps ? gap[v] - steps : gap[v];
            }
        }
    }
};

// Write the state after each step without input, and return the step of the first spike.
extern "C" double run_alone(const Model* model, Scalar* states) {
    Real k[N_CONSTANTS], x[N_STATE];
    for (int i = 0; i < N_CONSTANTS; ++i) k[i] = splat(model->constants[i]);
    EACH_VARIABLE x[i] = splat(model->constants[N_CONSTANTS + i]);
    for (int64_t step = 0; ALIKE && step < model->n_steps; ++step) {
        integrate(x, k, Noise{}, splat(step));
        EACH_VARIABLE states[step * N_STATE + i] = x[i][0];
        if (any(fires(x, k, Noise{}, splat(step)))) return step;
    }
    return INFINITY;
}

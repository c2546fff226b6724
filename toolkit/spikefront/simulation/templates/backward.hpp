// The gradient of a loss on spike counts, backwards through time, by weights and delays.
//
// Outputs do not fire here: each adds up its sources' mean activity, and the loss is the cross-entropy
// of these sums. A spike's slope is that of a sigmoid of the threshold's margin; the choice to reset has
// none. A delay's is the central difference over the steps before and after.
//
// The generated file defines margin, and each *_back, which carries the derivatives g of the state
// from after its statements to before them.

// Mirrors the struct in gradients.py.
struct Lesson {
    const Scalar *constants, *initial;
    const float* wanted;  // (samples, outputs): each sample's class shares times its weight
    double gain;          // from sums to logits
    double sharpness;     // of the sigmoid, for a margin that is -1 at rest
    double most_growth;   // of a variable's derivative in one step, by way of itself
    int64_t delays;       // whether their slopes are needed
    Scalar* logits;       // (samples, outputs)
    Scalar* rates;        // (tasks, hidden neurons): spikes a step, summed over samples
    Scalar* slopes;       // (tasks, 2, terminals): by weight, and by delay in steps
};

struct LessonJob {
    const Lesson& lesson;
    const Drive& drive;
    const Population& population;
    const Chips& chips;
};

INLINE Scalar total(Real x) {
    Scalar sum = 0;
    typedef Scalar Half __attribute__((vector_size(VECTOR_BYTES / 2)));
    Half halves[2];
    std::memcpy(halves, &x, sizeof x);
    halves[0] += halves[1];
    UNROLL for (int l = 0; l < LANES / 2; ++l) sum += halves[0][l];
    return sum;
}

struct State { Real of[MOST_VECTORS][N_STATE]; };

static thread_local struct LearnerMemory {
    Taps from;
    Rows blame;  // two for the present neuron, then for each what its targets passed back tap by tap
    std::vector<Lanes> mean, by_mean;
    std::vector<State> tape, before_tap;
} learner_memory;

class Learner : protected Dense {
    LearnerMemory& scratch = learner_memory;
    const int64_t first_output = p.n_inputs + p.n_hidden[0];
    const Scalar sharpness;
    Scalar *by_weight = nullptr, *by_delay = nullptr;

  public:
    explicit Learner(const LessonJob& job)
        : Dense(job.drive, job.population, Cells(job.chips, job.lesson.constants, job.lesson.initial), true),
          sharpness(job.lesson.sharpness), lesson(job.lesson) {
        scratch.mean.resize(n_all), scratch.by_mean.resize(n_all);
        scratch.tape.resize(drive.n_steps);
        scratch.before_tap.resize(ADDITIVE ? 1 : n_terminals);
        scratch.blame.shape(ADDITIVE ? 2 : 2 + p.n_hidden[0], row_width);
        // Terminals onto outputs go to an owner of their own, which nothing asks for.
        std::vector<int32_t> owner(p.source, p.source + n_terminals);
        for (int64_t t = 0; t < n_terminals; ++t) if (p.target[t] >= first_output) owner[t] = n_all - 1;
        scratch.from.group(p, owner.data(), n_all, [&](int32_t t) {
            return Tap{sums(p.target[t]), -p.delay[t] * VECTORS, t, Scalar(p.weight[t])};
        });
    }

    void operator()(int64_t task) { learn(task, lesson.slopes + task * 2 * n_terminals); }

  protected:
    const Lesson& lesson;

    void set_weights(const Scalar* weight) {
        for (Taps* taps : {&memory.into, &scratch.from})
            for (Tap& tap : taps->taps) tap.weight = weight[tap.terminal];
    }

    void learn(int64_t task, Scalar* slopes) {
        const int n_lanes = read(task * BLOCK);
        for (int64_t neuron = p.n_inputs; neuron < first_output; ++neuron)
            lesson.rates[task * p.n_hidden[0] + neuron - p.n_inputs] = forward(neuron);
        read_out(task * BLOCK, n_lanes);
        by_weight = slopes, by_delay = by_weight + n_terminals;
        std::fill_n(by_weight, 2 * n_terminals, 0);
        blame_outputs(task * BLOCK, n_lanes);
        for (int64_t neuron = first_output - 1; neuron >= p.n_inputs; --neuron) {
            backward(neuron);
            if (ADDITIVE) lesson.delays ? blame_taps<true>(neuron) : blame_taps<false>(neuron);
        }
    }

  private:
    Real* sums(int64_t neuron) { return memory.sums[neuron - p.n_inputs]; }
    Real* passed_back(int64_t neuron) { return scratch.blame[2 + neuron - p.n_inputs]; }
    Real share(int v) const { return length[v] > 0 ? 1 / length[v] : Real{}; }

    // Return the neuron's spikes a step, summed over samples.
    Scalar forward(int64_t neuron) {
        sum_inputs(neuron, sums(neuron));
        Real* const out = activity(neuron);
        Real count[VECTORS] = {}, rate = {};
        const Lanes zero = run(neuron, sums(neuron), [](int64_t, auto) {}, [&](int64_t at, Real n, auto x, const Mask* fired) INLINED {
            EACH_VECTOR {
                Real spike = sf_truth(fired[v]);
                if (SMOOTH) {
                    const Real m = sharpness * margin(x[v], cells.k(v), cells.noise[v], n);
                    spike = (1 + m / (1 + sf_abs(m))) / 2;
                }
                out[at + v] = spike;
                count[v] += n < length[v] ? spike : Real{};
            }
        });
        EACH_VECTOR rate += scratch.mean[neuron].of[v] = (count[v] + zero.of[v]) * share(v);
        std::fill_n(out + n_steps * VECTORS, VECTORS, Real{});
        if (!ADDITIVE) std::fill_n(passed_back(neuron), width, Real{});
        return total(rate);
    }

    void average(int64_t input) {
        const Real* row = activity(input);
        Real sum[VECTORS] = {}, n = {};
        for (int64_t step = 0; step < n_steps; ++step, n += 1, row += VECTORS)
            EACH_VECTOR sum[v] += n < length[v] ? row[v] : Real{};
        EACH_VECTOR scratch.mean[input].of[v] = sum[v] * share(v);
    }

    void read_out(int64_t at, int n_lanes) {
        std::vector<bool> averaged(p.n_inputs);
        for (int64_t output = first_output; output < n_all; ++output) {
            Real logit[VECTORS] = {};
            for (const Tap* tap = memory.into.begin(output); tap < memory.into.end(output); ++tap) {
                const int32_t source = p.source[tap->terminal];
                if (source < p.n_inputs && !averaged[source]) average(source), averaged[source] = true;
                EACH_VECTOR logit[v] += Scalar(lesson.gain * tap->weight) * scratch.mean[source].of[v];
            }
            EACH_VECTOR scratch.mean[output].of[v] = logit[v];
            for (int lane = 0; lane < n_lanes; ++lane)
                lesson.logits[(at + lane) * p.n_outputs + output - first_output] = logit[lane / LANES][lane % LANES];
        }
    }

    void blame_outputs(int64_t at, int n_lanes) {
        Lanes *const logits = &scratch.mean[first_output], *const by_logit = &scratch.by_mean[first_output];
        std::fill(scratch.by_mean.begin(), scratch.by_mean.end(), Lanes{});
        for (int lane = 0; lane < n_lanes; ++lane)
            for (int64_t c = 0; c < p.n_outputs; ++c)
                by_logit[c].of[lane / LANES][lane % LANES] = lesson.wanted[(at + lane) * p.n_outputs + c];
        EACH_VECTOR {
            Real top = logits[0].of[v], sum = {}, weight = {};
            for (int64_t c = 0; c < p.n_outputs; ++c) top = larger(top, logits[c].of[v]), weight += by_logit[c].of[v];
            for (int64_t c = 0; c < p.n_outputs; ++c) sum += logits[c].of[v] = sf_exp(logits[c].of[v] - top);
            for (int64_t c = 0; c < p.n_outputs; ++c)
                by_logit[c].of[v] = (weight * logits[c].of[v] / sum - by_logit[c].of[v]) * Scalar(lesson.gain);
        }
        for (int64_t c = 0; c < p.n_outputs; ++c)
            for (const Tap* tap = memory.into.begin(first_output + c); tap < memory.into.end(first_output + c); ++tap) {
                const int32_t source = p.source[tap->terminal];
                Real sum = {};
                EACH_VECTOR {
                    sum += by_logit[c].of[v] * scratch.mean[source].of[v];
                    scratch.by_mean[source].of[v] += tap->weight * by_logit[c].of[v];
                }
                by_weight[tap->terminal] = total(sum);
            }
    }

    // Put the derivatives by a neuron's summed inputs in the place of these sums. Its states are run
    // again, which is quicker than to keep those of all neurons.
    void backward(int64_t neuron) {
        Real *const by_spike = scratch.blame[0], *const sum = sums(neuron);
        if (ADDITIVE) mix(by_spike, width, scratch.from.begin(neuron), scratch.from.end(neuron), [](const Tap& tap, int) { return splat(tap.weight); });
        else std::copy_n(passed_back(neuron), width, by_spike);
        State *const tape = scratch.tape.data(), *const before_tap = scratch.before_tap.data();
        Real x[VECTORS][N_STATE], g[VECTORS][N_STATE] = {}, by_count[VECTORS];
        run(neuron, sum, [&](int64_t at, auto now) INLINED { EACH_VECTOR EACH_VARIABLE tape[at / VECTORS].of[v][i] = now[v][i]; },
            [](int64_t, Real, auto, const Mask*) {});
        EACH_VECTOR by_count[v] = scratch.by_mean[neuron].of[v] * share(v);
        const Tap *first = memory.into.begin(neuron), *end = memory.into.end(neuron);
        const Real most_growth = splat(lesson.most_growth);
        Real n = splat(n_steps - 1);
        for (int64_t step = n_steps - 1; step >= 0; --step, n -= 1) {
            const int64_t at = step * VECTORS;
            State seen, heard, received;
            Mask fired[VECTORS];
            const auto keep = [&](State& to) INLINED { EACH_VECTOR EACH_VARIABLE to.of[v][i] = x[v][i]; };
            EACH_VECTOR EACH_VARIABLE x[v][i] = tape[step].of[v][i];
            cells.advance<VECTORS>(x, n, fired, [&]() INLINED { keep(seen); }, [&]() INLINED {
                deliver(first, end, sum, at, n, x, [&](int tap) INLINED { keep(ADDITIVE ? heard : before_tap[tap]); });
                keep(received);
            });
            EACH_VECTOR where(fired[v], g[v], [&](Real* h) INLINED { reset_back(received.of[v], cells.k(v), cells.noise[v], n, h); });
            if (ADDITIVE) EACH_VECTOR receive_back(heard.of[v], cells.k(v), cells.noise[v], n, g[v], sum[at + v], sum[at + v]);
            else for (const Tap* tap = end - 1; tap >= first; --tap)
                if (tap->shift <= at + VECTORS) take_back(*tap, at, n, before_tap[tap - first], g);
            EACH_VECTOR {
                const Real spread = 1 + sharpness * sf_abs(margin(seen.of[v], cells.k(v), cells.noise[v], n));
                const Real by_output = by_spike[at + v] + (n < length[v] ? by_count[v] : Real{});
                Real growth[N_STATE], excess[N_STATE];
                margin_back(seen.of[v], cells.k(v), cells.noise[v], n, g[v], by_output * (sharpness / 2) / (spread * spread));
                // The upstroke of a spike would multiply a derivative many times over.
                own_growth(tape[step].of[v], cells.k(v), cells.noise[v], n, growth);
                EACH_VARIABLE excess[i] = (growth[i] - sf_clip(growth[i], -most_growth, most_growth)) * g[v][i];
                integrate_back(tape[step].of[v], cells.k(v), cells.noise[v], n, g[v]);
                EACH_VARIABLE g[v][i] -= excess[i];
            }
        }
        std::fill(sum + n_steps * VECTORS, sum + width + TILE, Real{});
    }

    // Undo `take` for one tap. Where no spike came, ask what one would have done.
    ALWAYS_INLINE void take_back(const Tap& tap, int64_t at, Real n, const State& before, Real (*g)[N_STATE]) {
        const bool from_input = is_input(tap);
        const Real* const row = tap.row + at - tap.shift;
        Real weight_sum = {}, delay_sum = {};
        EACH_VECTOR {
            const Real w = from_input ? tap.weight * row[v] : splat(tap.weight);
            const auto worth = [&](Real value) INLINED {
                Real after[N_STATE], sum = {};
                EACH_VARIABLE after[i] = before.of[v][i];
                take(after, v, n, tap, value);
                EACH_VARIABLE sum += g[v][i] * (after[i] - before.of[v][i]);
                return sum;
            };
            Real h[N_STATE], by_w;
            EACH_VARIABLE h[i] = g[v][i];
            receive_back(before.of[v], cells.k(v), key(tap, v), n, h, w, by_w);
            weight_sum += by_w * row[v];
            const Real earlier = at > tap.shift ? row[v - VECTORS] : Real{}, later = row[v + VECTORS];
            if (from_input) {
                delay_sum += worth(earlier) - worth(later);
            } else {
                const Real by_spike = worth(splat(1));
                passed_back(p.source[tap.terminal])[at - tap.shift + v] += by_spike;
                delay_sum += by_spike * (earlier - later);
            }
            EACH_VARIABLE g[v][i] += (from_input ? sf_truth(row[v] != 0) : row[v]) * (h[i] - g[v][i]);
        }
        by_weight[tap.terminal] += total(weight_sum);
        by_delay[tap.terminal] += total(delay_sum) / 2;
    }

    template <bool DELAYS>
    void blame_taps(int64_t neuron) {
        const Real* const by_sum = sums(neuron);
        Real* const change = scratch.blame[1];
        const int64_t end = n_steps * VECTORS;
        for (int64_t at = 0; DELAYS && at < end; ++at) change[at] = by_sum[at + VECTORS] - by_sum[at - VECTORS];
        for (const Tap* tap = memory.into.begin(neuron); tap < memory.into.end(neuron); ++tap) {
            const Real* const row = tap->row - tap->shift;
            Real weight_sum[2][VECTORS] = {}, delay_sum[2][VECTORS] = {};
            const auto add = [&](int64_t at, int half) INLINED {
                EACH_VECTOR weight_sum[half][v] += by_sum[at + v] * row[at + v];
                if (DELAYS) EACH_VECTOR delay_sum[half][v] += change[at + v] * row[at + v];
            };
            int64_t at = tap->shift;
            for (; at + VECTORS < end; at += 2 * VECTORS) add(at, 0), add(at + VECTORS, 1);
            if (at < end) add(at, 0);
            Real weight = {}, delay = {};
            EACH_VECTOR weight += weight_sum[0][v] + weight_sum[1][v], delay += delay_sum[0][v] + delay_sum[1][v];
            by_weight[tap->terminal] = total(weight);
            if (DELAYS) by_delay[tap->terminal] = total(delay) * tap->weight / 2;
        }
    }
};

extern "C" void learn(const Lesson* lesson, const Drive* drive, const Population* population, const Chips* chips, int64_t n_threads) {
    share_out<Learner>(LessonJob{*lesson, *drive, *population, *chips}, (drive->n_samples + BLOCK - 1) / BLOCK, n_threads);
}

extern "C" int64_t samples_in_a_task() { return BLOCK; }

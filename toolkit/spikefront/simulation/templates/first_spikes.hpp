// The first spikes of a population: network by network, block by block, neuron by neuron.

struct FirstSpikes {
    const Model& model;
    const Jumps& jumps;  // with no digits if the model must be stepped
    const Chips& chips;
    const Population& population;
    const float* inputs;  // (inputs, samples), the samples a multiple of BLOCK
    float* spikes;        // (neurons, samples); NaN where the state diverged
    int64_t n_samples, n_chunks;
    const int64_t* hidden_starts;  // each network's first row of `spikes`; null if only outputs are kept
};

class FirstSpikeWorker {
    const FirstSpikes& job;
    const Population& p;
    Stepper stepper;
    Jumper jumper;
    Lags lags;
    Wiring wiring;
    Watch& watch = *Watch::of_this_thread;
    std::vector<char> needed;
    std::vector<Terminal> terminals;
    std::vector<float> hidden_spikes, last_gains;
    bool jumps;    // whether the present neuron does
    bool stepped;  // in the present task; only then can a state have diverged

  public:
    explicit FirstSpikeWorker(const FirstSpikes& job)
        : job(job), p(job.population), stepper(job.model), jumper(job.jumps, job.model.n_steps) {}

    void operator()(int64_t task) {
        const int64_t network = task / job.n_chunks, begin = task % job.n_chunks * TASK_SAMPLES;
        const int64_t n_samples = std::min<int64_t>((job.chips.n_samples - begin + BLOCK - 1) / BLOCK * BLOCK, TASK_SAMPLES);
        const int first_kept = job.hidden_starts ? 0 : p.n_hidden[network];
        const int64_t first_row = job.hidden_starts ? job.hidden_starts[network] : network * p.n_outputs;
        wiring.read(p, network);
        mark_needed(p.n_hidden[network]);
        if (hidden_spikes.size() < size_t(first_kept * n_samples)) hidden_spikes.resize(first_kept * n_samples);
        const auto spikes_of = [&](int64_t neuron) {
            return neuron < first_kept ? &hidden_spikes[neuron * n_samples]
                                       : job.spikes + (first_row + neuron - first_kept) * job.n_samples + begin;
        };
        Real diverged[TASK_SAMPLES / LANES];  // 0 or NaN
        stepped = false;
        for (int neuron = 0; neuron < wiring.n_neurons; ++neuron) {
            terminals.clear();
            for (int64_t i = wiring.first[neuron]; i < wiring.first[neuron + 1]; ++i) {
                const int64_t terminal = wiring.terminals[i], source = p.source[terminal];
                const float* spikes = source < p.n_inputs ? job.inputs + source * job.n_samples + begin
                                                          : spikes_of(source - p.n_inputs);
                const float* gains = GAINS ? job.chips.gain + job.chips.draw[terminal] * job.chips.gain_stride + begin : nullptr;
                add({spikes, Scalar(p.delay[terminal]), Scalar(p.weight[terminal] * job.model.weight_factor),
                     uint32_t(terminal - p.starts[network]), gains});
            }
            jumps = JUMPS && jumper.takes(terminals.data(), terminals.size());
            if ((GAINS || SETS || !jumps) && !stepped) std::memset(diverged, 0, n_samples * sizeof(Scalar)), stepped = true;
            if (!needed[neuron]) std::fill_n(spikes_of(neuron), n_samples, INFINITY);
            else if (!run_by_lag(n_samples, spikes_of(neuron)))
                run(network, neuron, begin, n_samples, spikes_of(neuron), diverged);
        }
        for (int output = p.n_hidden[network]; stepped && output < wiring.n_neurons; ++output)
            for (int64_t at = 0; at < n_samples; at += LANES)
                store(spikes_of(output) + at, load(spikes_of(output) + at) + diverged[at / LANES]);
    }

  private:
    // A neuron is simulated if it may fire, and leads to an output or to a neuron that is simulated.
    void mark_needed(int n_hidden) {
        needed.assign(wiring.n_neurons, false);
        for (int neuron = wiring.n_neurons - 1; neuron >= 0; --neuron) {
            if (neuron < n_hidden && !needed[neuron]) continue;
            const int64_t* own = wiring.terminals.data() + wiring.first[neuron];
            const int64_t count = wiring.first[neuron + 1] - wiring.first[neuron];
            needed[neuron] = !(LINEAR && !GAINS && jumper.too_weak(p.weight, own, count));
            for (int64_t i = 0; i < count && (needed[neuron] || job.hidden_starts); ++i)
                if (p.source[own[i]] >= p.n_inputs) needed[p.source[own[i]] - p.n_inputs] = true;
        }
    }

    // If inputs only add, terminals of a connection that have the same delay act as one.
    void add(const Terminal& terminal) {
        const int count = terminals.size(), n_looks = ADDITIVE && !GAINS ? std::min(count, 16) : 0;
        for (int c = count - 1; c >= count - n_looks && terminals[c].spikes == terminal.spikes; --c)
            if (terminals[c].delay == terminal.delay) return void(terminals[c].weight += terminal.weight);
        terminals.push_back(terminal);
    }

    // Return false, with nothing done, unless that saves work and no state diverges.
    bool run_by_lag(int64_t n_samples, float* spikes) {
        const bool rests = job.model.n_alone == 1 && job.model.alone_spike == INFINITY;
        if (!SHIFTS || !rests || !lags.replace(terminals, n_samples)) return false;
        float of_case[TASK_SAMPLES];
        Real diverged[TASK_SAMPLES / LANES];
        std::fill_n(diverged, lags.n_cases / LANES, Real{});
        run(0, 0, 0, lags.n_cases, of_case, diverged);
        lags.restore(terminals);
        if (std::any_of(diverged, diverged + lags.n_cases / LANES, [](Real x) { return any(x != 0); })) return false;
        lags.spread(of_case, spikes, n_samples, job.model.n_steps);
        return true;
    }

    void run(int64_t network, int neuron, int64_t begin, int64_t n_samples, float* spikes, Real* diverged) {
        const int64_t n_left = job.chips.n_samples - begin;
        const int count = terminals.size();
        watch.count((count + 1) * (n_samples / BLOCK));
        for (int64_t at = 0; at < n_samples; at += BLOCK) {
            Real spike[VECTORS];
            if (GAINS && at < n_left && n_left < at + BLOCK) fill_up_gains(n_left - at);
            Block block;
            block.at = at, block.n_sets = job.chips.n_sets, block.n_used = n_left - at;
            for (int v = 0; (SETS || NOISY) && v < VECTORS; ++v) {
                if (SETS) block.set[v] = sets_of(job.chips, network, neuron, begin + at + v * LANES);
                block.noise[v] = noise_of(job.chips, neuron, begin + at + v * LANES);
            }
            if (!JUMPS || !jumps || !jumper.run(terminals.data(), block, spike))
                stepper.run(terminals.data(), count, block, spike, diverged + at / LANES);
            EACH_VECTOR store(spikes + at + v * LANES, spike[v]);
            if (GAINS) for (Terminal& terminal : terminals) terminal.gains += BLOCK;
        }
    }

    // The table of gains ends within the last block.
    void fill_up_gains(int n_used) {
        last_gains.assign(terminals.size() * BLOCK, 0);
        float* to = last_gains.data();
        for (Terminal& terminal : terminals) {
            std::memcpy(to, terminal.gains, n_used * sizeof(float));
            terminal.gains = to, to += BLOCK;
        }
    }
};

extern "C" int64_t table_size() { return TABLE; }

extern "C" void first_spikes(const Model* model, const Jumps* jumps, const Chips* chips, const Population* population,
                             const float* inputs, float* spikes, int64_t n_samples,
                             const int64_t* hidden_starts, int64_t n_threads) {
    const int64_t n_chunks = (n_samples + TASK_SAMPLES - 1) / TASK_SAMPLES;
    const FirstSpikes job{*model, *jumps, *chips, *population, inputs, spikes, n_samples, n_chunks, hidden_starts};
    share_out<FirstSpikeWorker>(job, population->n_networks * n_chunks, n_threads);
}

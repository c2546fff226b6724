// Whole spike trains from input spikes: one neuron at a time, for a block of samples side by side.
//
// After a step's presynaptic spikes, synapses answer the neuron's spike and then its teacher's.

struct TrainJob {
    const Trains& trains;
    const Population& population;
    const Chips& chips;
    Spikes& spikes;
};

INLINE uint32_t lanes_of(Mask mask) {
#if defined(__AVX512F__)
    typedef long long Words __attribute__((vector_size(64)));
    return __builtin_ia32_cmpq512_mask((Words)mask, Words{}, 4 /* not equal */, -1);
#elif defined(__AVX__)
    return __builtin_ia32_movmskpd256((Real)mask);
#else
    return (mask[0] & 1) | (mask[1] & 2);
#endif
}

class TrainWorker {
    const Trains& job;
    const Population& p;
    Spikes& kept;
    Cells cells;
    Real state[MOST_VECTORS][N_STATE];  // of the present neuron
    Wiring wiring;
    Synapses synapses;
    std::vector<std::vector<int32_t>> spikes;  // (neurons, BLOCK)
    // The summed input of each step of a window. Each is set to zero again as it is read.
    Real* const sums = zeroed_sums();
    uint32_t taught[WINDOW];  // the lanes whose teacher fires
    struct { int32_t step; uint32_t lanes; } firing[WINDOW];
    std::vector<char> listed;  // whether a neuron's spikes are needed, or only their number

    // Kept for the thread's next call: fresh pages would cost more than a small batch does.
    static Real* zeroed_sums() {
        static thread_local const std::unique_ptr<Real[]> kept{new Real[WINDOW * MOST_VECTORS]()};
        return kept.get();
    }

  public:
    explicit TrainWorker(const TrainJob& all)
        : job(all.trains), p(all.population), kept(all.spikes), cells(all.chips, job.constants, job.initial),
          synapses(job, p, cells.k(0), cells.noise) {
        wiring.read(p, 0);
        spikes.resize(size_t(wiring.n_neurons) * BLOCK);
        listed.assign(wiring.n_neurons, job.keep_spikes);
        for (const int64_t terminal : wiring.terminals)
            if (p.source[terminal] >= p.n_inputs) listed[p.source[terminal] - p.n_inputs] = true;
    }

    ~TrainWorker() {
        if (std::uncaught_exceptions()) std::fill_n(sums, WINDOW * MOST_VECTORS, Real{});
    }

    void operator()(int64_t task) {
        const int64_t at = task * BLOCK;
        const int n_lanes = std::min<int64_t>(BLOCK, job.n_samples - at);
        const auto train = [&](int64_t source, int lane) -> Cursor {
            if (source < p.n_inputs) {
                const int32_t* from = job.inputs + ((at + lane) * p.n_inputs + source) * job.input_length;
                return {from, from + job.input_length};
            }
            const auto& own = spikes[(source - p.n_inputs) * BLOCK + lane];
            return {own.data(), own.data() + own.size()};
        };
        for (int neuron = 0; neuron < wiring.n_neurons; ++neuron) {
            cells.take_up(neuron, at);
            const int64_t begin = wiring.first[neuron];
            synapses.open(wiring.terminals.data() + begin, wiring.first[neuron + 1] - begin, at, n_lanes, train);
            if (n_lanes <= LANES) run<1, true>(neuron, at, n_lanes);
            else if (LISTENS && n_lanes <= 2 * LANES) run<2, true>(neuron, at, n_lanes);
            else if (LISTENS || listed[neuron]) run<MOST_VECTORS, true>(neuron, at, n_lanes);
            else run<MOST_VECTORS, false>(neuron, at, n_lanes);
            synapses.close(at);
        }
        for (int lane = 0; job.keep_spikes && lane < n_lanes; ++lane)
            for (int neuron = 0; neuron < wiring.n_neurons; ++neuron) {
                const auto& own = spikes[size_t(neuron) * BLOCK + lane];
                kept[task].insert(kept[task].end(), own.begin(), own.end());
            }
    }

  private:
    template <int VECTORS, bool LISTED>
    void run(int neuron, int64_t at, int n_lanes) {
        std::vector<int32_t>* const own = &spikes[size_t(neuron) * BLOCK];
        Cursor teacher[BLOCK];
        for (int lane = 0; lane < n_lanes; ++lane) {
            own[lane].clear();
            if (neuron < p.n_hidden[0]) continue;
            teacher[lane].next = job.teacher + ((at + lane) * p.n_outputs + neuron - p.n_hidden[0]) * job.teacher_length;
            teacher[lane].end = teacher[lane].next + job.teacher_length;
        }
        Real lane_number[VECTORS];
        Mask able[VECTORS], n_spikes[VECTORS] = {};
        cells.start<VECTORS>(state);
        EACH_VECTOR {
            lane_number[v] = lane_numbers() + Scalar(v * LANES);
            able[v] = ~Mask{};
        }
        Scalar* const traces = VECTORS == 1 && job.traces ? job.traces + neuron * job.n_steps * N_STATE : nullptr;
        const bool once = job.once;
        const uint32_t in_use = (uint64_t(1) << n_lanes) - 1;
        for (int64_t begin = 0; begin < job.n_steps; begin += WINDOW) {
            const int64_t end = std::min(begin + WINDOW, job.n_steps);
            synapses.prepare(begin, end, reinterpret_cast<Scalar*>(sums), VECTORS * LANES);
            if (LISTENS) std::fill_n(taught, end - begin, 0);
            for (int lane = 0; lane < n_lanes; ++lane)
                for (int64_t step; (step = teacher[lane].step(0)) < end; ++teacher[lane].next)
                    taught[step - begin] |= 1u << lane;
            // A copy that lives across no call stays in registers.
            Real x[VECTORS][N_STATE], n = splat(begin);
            EACH_VECTOR EACH_VARIABLE x[v][i] = state[v][i];
            Real* sum = sums;
            int n_firing = 0;
            for (int64_t step = begin; step < end; ++step, n += 1, sum += VECTORS) {
                Mask fired[VECTORS];
                uint32_t lanes = 0;
                const auto look = [&]() INLINED {
                    if (VECTORS == 1) fired[0] &= able[0];
                    if (VECTORS == 1 && once) able[0] &= ~fired[0];
                    EACH_VECTOR n_spikes[v] = fired[v] ? n_spikes[v] + 1 : n_spikes[v];
                    if (LISTED) EACH_VECTOR lanes |= lanes_of(fired[v]) << (v * LANES);
                    lanes &= in_use;
                    if (traces) EACH_VARIABLE traces[step * N_STATE + i] = x[0][i][0];
                };
                const auto take = [&](int lane, Scalar w, const Noise& key) INLINED {
                    if (ADDITIVE) sum[lane / LANES] += lane_number[0] == splat(lane % LANES) ? splat(w) : Real{};
                    else EACH_VECTOR where(lane_number[v] == splat(lane), x[v], [&](Real* y) { receive(y, cells.k(v), key, n, splat(w)); });
                };
                cells.advance<VECTORS>(x, n, fired, look, [&]() INLINED {
                    if (LISTENS && synapses.waiting(step - begin)) synapses.arrive(step - begin, n, take);
                    if (ADDITIVE) EACH_VECTOR {
                        receive(x[v], cells.k(v), cells.noise[v], n, sum[v]);
                        sum[v] = Real{};
                    }
                });
                if (LISTED) firing[n_firing] = {int32_t(step), lanes}, n_firing += lanes != 0;
                if (!LISTENS) continue;
                for (; lanes; lanes &= lanes - 1) synapses.answer<false>(__builtin_ctz(lanes), n);
                for (lanes = taught[step - begin]; lanes; lanes &= lanes - 1)
                    synapses.answer<true>(__builtin_ctz(lanes), n);
            }
            EACH_VECTOR EACH_VARIABLE state[v][i] = x[v][i];
            for (int i = 0; i < n_firing; i += !(firing[i].lanes &= firing[i].lanes - 1))
                own[__builtin_ctz(firing[i].lanes)].push_back(firing[i].step);
        }
        Real zero[VECTORS] = {};  // NaN unless every variable is finite
        EACH_VECTOR EACH_VARIABLE zero[v] += state[v][i] * 0;
        for (int lane = 0; lane < n_lanes; ++lane) {
            // A neuron that has had its one spike may do as it likes.
            const bool diverged = zero[lane / LANES][lane % LANES] != 0 && !(once && own[lane].size());
            if (diverged) own[lane].clear();
            job.counts[(at + lane) * wiring.n_neurons + neuron] = diverged ? -1 : n_spikes[lane / LANES][lane % LANES];
        }
    }
};

// Return the spikes, which must then be given to collect_spikes.
extern "C" Spikes* spike_trains(const Trains* trains, const Population* population, const Chips* chips, int64_t n_threads) {
    return gather<TrainWorker, TrainJob>(n_threads, *trains, *population, *chips);
}

// Whole spike trains of a network whose inputs are a Drive, in the place of TrainWorker.

struct DrivenJob {
    const Trains& trains;
    const Population& population;
    const Chips& chips;
    const Drive& drive;
    Spikes& spikes;
};

class DrivenWorker : Dense {
    const Trains& job;
    Spikes& kept;
    std::vector<int32_t> spikes[BLOCK];

  public:
    explicit DrivenWorker(const DrivenJob& all)
        : Dense(all.drive, all.population, Cells(all.chips, all.trains.constants, all.trains.initial), false),
          job(all.trains), kept(all.spikes) {}

    void operator()(int64_t task) {
        const int64_t first = task * BLOCK, n_neurons = n_all - p.n_inputs;
        const int n_lanes = read(first);
        weights.resize(n_terminals);
        for (int64_t t = 0; t < n_terminals; ++t)
            for (int lane = 0; lane < n_lanes; ++lane)
                weights[t].of[lane / LANES][lane % LANES] = job.fields[(first + lane) * job.sample_stride + t];
        for (int64_t neuron = 0; neuron < n_neurons; ++neuron) {
            Real *const out = activity(p.n_inputs + neuron), count[VECTORS] = {};
            Scalar* const traces = job.traces ? job.traces + neuron * job.n_steps * N_STATE : nullptr;
            sum_inputs(p.n_inputs + neuron, memory.sums[0]);
            const Lanes zero = run(p.n_inputs + neuron, memory.sums[0], [](int64_t, auto) {},
                                   [&](int64_t at, Real n, auto x, const Mask* fired) INLINED {
                EACH_VECTOR count[v] += out[at + v] = sf_truth(fired[v] & (n < length[v]));
                if (traces) EACH_VARIABLE traces[at / VECTORS * N_STATE + i] = x[0][i][0];
            });
            for (int lane = 0; lane < n_lanes; ++lane) {
                const int v = lane / LANES, l = lane % LANES;
                const bool diverged = zero.of[v][l] != 0;
                job.counts[(first + lane) * n_neurons + neuron] = diverged ? -1 : count[v][l];
                for (int64_t step = 0; job.keep_spikes && !diverged && step < n_steps; ++step)
                    if (out[step * VECTORS + v][l]) spikes[lane].push_back(step);
            }
        }
        for (auto& own : spikes) kept[task].insert(kept[task].end(), own.begin(), own.end()), own.clear();
    }
};

// Return the spikes, which must then be given to collect_spikes.
extern "C" Spikes* spike_trains(const Trains* trains, const Population* population, const Chips* chips, const Drive* drive, int64_t n_threads) {
    return gather<DrivenWorker, DrivenJob>(n_threads, *trains, *population, *chips, *drive);
}

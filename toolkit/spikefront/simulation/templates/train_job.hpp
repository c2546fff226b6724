// What a run of whole spike trains is given, and how its spikes are handed back.
#include <algorithm>

// Mirrors the struct in compiled_trains.py. A step of n_steps or more is no spike.
struct Trains {
    int64_t n_steps, n_samples;
    const Scalar *constants, *initial;  // by set
    const int32_t *chain;  // of each terminal
    const int32_t* inputs;   // (samples, inputs, input_length), rising
    const int32_t* teacher;  // (samples, outputs, teacher_length), rising
    int64_t input_length, teacher_length;
    const Scalar* fields;    // (samples, terminals, n_fields); sample_stride is 0 if all share one
    int64_t n_fields, sample_stride;
    int32_t* counts;         // (samples, neurons)
    Scalar* final_fields;    // (samples, terminals, n_fields), or null
    Scalar* traces;          // (neurons, steps, N_STATE) of one sample, or null
    int64_t once, keep_spikes;  // `once` too is for one sample
};

// The spikes of each block of samples, end to end in the order of `counts`.
typedef std::vector<std::vector<int32_t>> Spikes;

// Run a Worker on each block of the Job that these parts make. Return null if that was interrupted.
template <typename Worker, typename Job, typename... Parts>
static Spikes* gather(int64_t n_threads, const Trains& trains, const Parts&... parts) {
    const int64_t n_tasks = (trains.n_samples + BLOCK - 1) / BLOCK;
    Spikes* spikes = new Spikes(n_tasks);
    if (share_out<Worker>(Job{trains, parts..., *spikes}, n_tasks, n_threads)) return spikes;
    delete spikes;
    return nullptr;
}

// Copy the spikes end to end into `to`, unless that is null, and free them.
extern "C" void collect_spikes(Spikes* spikes, int32_t* to) {
    if (to) for (const auto& block : *spikes) to = std::copy(block.begin(), block.end(), to);
    delete spikes;
}

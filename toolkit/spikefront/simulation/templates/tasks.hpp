// A population of networks, and threads that share out work on it.
#include <atomic>
#include <pthread.h>
#include <vector>

// Mirrors population_struct in native.py. Spike times are step numbers; infinity is silence.
struct Population {
    int64_t n_networks, n_inputs, n_outputs;
    const int32_t* n_hidden;
    const int64_t *starts, *neuron_starts;
    const int32_t *source, *target;
    const double* weight;
    const float* delay;
};

// The rows of one network, grouped by their target. Neuron 0 is the first that is no input.
struct Wiring {
    int n_neurons = 0;
    std::vector<int64_t> first, rows;
    std::vector<char> reaches_output;

    void read(const Population& p, int64_t network) {
        const int64_t begin = p.starts[network], end = p.starts[network + 1];
        n_neurons = p.n_hidden[network] + p.n_outputs;
        first.assign(n_neurons + 2, 0);
        rows.resize(end - begin);
        for (int64_t row = begin; row < end; ++row) ++first[p.target[row] - p.n_inputs + 2];
        for (int neuron = 0; neuron < n_neurons; ++neuron) first[neuron + 2] += first[neuron + 1];
        for (int64_t row = begin; row < end; ++row)
            rows[first[p.target[row] - p.n_inputs + 1]++] = row;
        reaches_output.assign(n_neurons, 0);
        for (int neuron = n_neurons - 1; neuron >= 0; --neuron) {
            if (neuron >= p.n_hidden[network]) reaches_output[neuron] = 1;
            if (!reaches_output[neuron]) continue;
            for (int64_t i = first[neuron]; i < first[neuron + 1]; ++i)
                if (p.source[rows[i]] >= p.n_inputs) reaches_output[p.source[rows[i]] - p.n_inputs] = 1;
        }
    }
};

// Run Worker(job)(task) for each task. Threads end with the call, so the process may fork later.
template <typename Worker, typename Job>
static void share_out(const Job& job, int64_t n_tasks, int64_t n_threads) {
    struct Queue {
        const Job& job;
        const int64_t n_tasks;
        std::atomic<int64_t> next;
    } queue{job, n_tasks, {0}};
    const auto work = +[](void* address) -> void* {
        Queue& queue = *static_cast<Queue*>(address);
        [[maybe_unused]] const FlushSubnormals flush;
        Worker worker(queue.job);
        for (int64_t task; (task = queue.next++) < queue.n_tasks;) worker(task);
        return nullptr;
    };
    std::vector<pthread_t> threads;
    pthread_t thread;
    for (int64_t i = 1; i < n_threads && i < n_tasks; ++i)
        if (pthread_create(&thread, nullptr, work, &queue) == 0) threads.push_back(thread);
    work(&queue);
    for (pthread_t started : threads) pthread_join(started, nullptr);
}

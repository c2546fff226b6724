// A population of networks, and threads that share out work on it.
#include <atomic>
#include <pthread.h>
#include <sched.h>
#include <vector>

// Mirrors population_struct in native.py. Spike times are step numbers; infinity is silence.
struct Population {
    int64_t n_networks, n_inputs, n_outputs;
    const int32_t* n_hidden;
    const int64_t* starts;
    const int32_t *source, *target;
    const double* weight;
    const int32_t* delay;
    const int64_t* order;  // in which the terminals deliver; null if that does not matter
};

// The terminals of one network, grouped by their target. Neuron 0 is the first that is no input.
struct Wiring {
    int n_neurons = 0;
    std::vector<int64_t> first, terminals;

    void read(const Population& p, int64_t network) {
        const int64_t begin = p.starts[network], end = p.starts[network + 1];
        n_neurons = p.n_hidden[network] + p.n_outputs;
        first.assign(n_neurons + 2, 0);
        terminals.resize(end - begin);
        for (int64_t terminal = begin; terminal < end; ++terminal) ++first[p.target[terminal] - p.n_inputs + 2];
        for (int neuron = 0; neuron < n_neurons; ++neuron) first[neuron + 2] += first[neuron + 1];
        for (int64_t i = begin; i < end; ++i) {
            const int64_t terminal = p.order ? p.order[i] : i;
            terminals[first[p.target[terminal] - p.n_inputs + 1]++] = terminal;
        }
    }
};

// Run Worker(job)(task) for each task. Threads end with the call, so the process may fork later.
template <typename Worker, typename Job>
static void share_out(const Job& job, int64_t n_tasks, int64_t n_threads) {
    struct Queue {
        const Job& job;
        const int64_t n_tasks;
        std::atomic<int64_t> next, n_done;
    } queue{job, n_tasks, {0}, {0}};
    const auto work = +[](void* address) -> void* {
        Queue& queue = *static_cast<Queue*>(address);
        {
            [[maybe_unused]] const FlushSubnormals flush;
            Worker worker(queue.job);
            for (int64_t task; (task = queue.next++) < queue.n_tasks;) worker(task);
        }
        ++queue.n_done;
        return nullptr;
    };
    int64_t n_started = 1;
    pthread_t thread;
    for (int64_t i = 1; i < n_threads && i < n_tasks; ++i)
        if (pthread_create(&thread, nullptr, work, &queue) == 0) pthread_detach(thread), ++n_started;
    work(&queue);
    // The others are within one task of the end, and waking from a join would take longer than that.
    while (queue.n_done < n_started) sched_yield();
}

// A population of networks, and threads that share out work on it.
#include <atomic>
#include <chrono>
#include <dlfcn.h>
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

namespace {

struct Interrupted {};

// Lets Python answer signals while a kernel runs. If a handler raises, as that of Ctrl-C does, the
// work ends in all threads and the call returns with the exception set.
class Watch {
    typedef std::chrono::steady_clock Clock;
    static constexpr int64_t WORK_BETWEEN_LOOKS = 1 << 16;

    template <typename Function>
    static Function* python(const char* name) { return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name)); }
    static inline const auto save_thread = python<void*()>("PyEval_SaveThread");
    static inline const auto restore_thread = python<void(void*)>("PyEval_RestoreThread");
    static inline const auto check_signals = python<int()>("PyErr_CheckSignals");

    std::atomic<bool>& stopped;
    void* const caller;  // the state of the Python thread; null in the kernel's own threads
    Clock::time_point last_look = Clock::now();
    int64_t work = 0;

  public:
    static inline thread_local Watch* of_this_thread = nullptr;

    // The thread that was called from Python lets the others run until its watch ends.
    Watch(std::atomic<bool>& stopped, bool called)
        : stopped(stopped), caller(called ? save_thread() : nullptr) {
        of_this_thread = this;
    }

    void end() {
        if (caller) restore_thread(caller);
    }

    // Count work, in about the steps or inputs of a block. This may throw Interrupted.
    ALWAYS_INLINE void count(int64_t amount) {
        if (__builtin_expect((work += amount) > WORK_BETWEEN_LOOKS, 0)) look_or_throw();
    }

    void look() {
        if (!caller || stopped || Clock::now() - last_look < std::chrono::milliseconds(100)) return;
        end();
        stopped = check_signals() != 0;
        save_thread();
        last_look = Clock::now(), of_this_thread = this;  // A handler may have run a kernel.
    }

  private:
    __attribute__((noinline, cold)) void look_or_throw() {
        work = 0;
        look();
        if (stopped) throw Interrupted{};
    }
};

}  // namespace

// Run Worker(job)(task) for each task, and return whether that was not interrupted. A long task
// counts its work on Watch::of_this_thread. Threads end with the call, so the process may fork later.
template <typename Worker, typename Job>
static bool share_out(const Job& job, int64_t n_tasks, int64_t n_threads) {
    struct Queue {
        const Job& job;
        const int64_t n_tasks;
        std::atomic<int64_t> next, n_done;
        std::atomic<bool> stopped;

        void work(Watch& watch) {
            try {
                [[maybe_unused]] const FlushSubnormals flush;
                Worker worker(job);
                for (int64_t task; !stopped && (task = next++) < n_tasks; watch.look()) worker(task);
            } catch (const Interrupted&) {}
            ++n_done;
        }
    } queue{job, n_tasks, {0}, {0}, {false}};
    const auto help = +[](void* address) -> void* {
        Queue& queue = *static_cast<Queue*>(address);
        Watch watch(queue.stopped, false);
        queue.work(watch);
        return nullptr;
    };
    Watch watch(queue.stopped, true);
    int64_t n_started = 1;
    pthread_t thread;
    for (int64_t i = 1; i < n_threads && i < n_tasks; ++i)
        if (pthread_create(&thread, nullptr, help, &queue) == 0) pthread_detach(thread), ++n_started;
    queue.work(watch);
    // The others are within one task of the end, and waking from a join would take longer than that.
    while (queue.n_done < n_started) watch.look(), sched_yield();
    watch.end();
    return !queue.stopped;
}

// The synapses onto one neuron, for a block of samples, a window of steps at a time.
//
// A synapse that hears only its own input is run ahead of the neuron, spike by spike with the
// samples in lanes, and its efficacies are summed for each step. One that also hears the neuron or
// its teacher waits in a list of events for each step. When the neuron fires, its synapses are the
// lanes.
//
// The generated file defines ADDITIVE, LISTENS, N_CHAINS and each_chain.
#include <algorithm>
#include <exception>
#include <memory>

constexpr int WINDOW = 2048;
typedef int32_t Steps __attribute__((vector_size(LANES * sizeof(int32_t))));
#define EACH_LANE UNROLL for (int l = 0; l < LANES; ++l)
#define EACH_FIELD(count) UNROLL for (int f = 0; f < count; ++f)

// The spikes of a train that are still to come.
struct Cursor {
    const int32_t *next = nullptr, *end = nullptr;
    int64_t step(int64_t delay) const { return next < end ? *next + delay : INT32_MAX; }
};

class Synapses {
    struct Event { int32_t next, slot, lane; };

    const Trains& job;
    const Population& p;
    const Real* const k;
    const Noise* const noise;  // of the neuron, for each vector of the block
    Watch& watch = *Watch::of_this_thread;
    int n_lanes = 0, n_slots = 0;
    // Each chain's synapses take the slots from first[chain], and are padded to whole vectors.
    int first[N_CHAINS + 1], count[N_CHAINS];
    std::vector<int64_t> terminal_of;
    std::vector<Scalar> table;    // (lanes, fields and the step of the last event, slots)
    std::vector<Cursor> cursors;  // (slots, lanes)
    std::vector<Event> events;
    int32_t heads[WINDOW];
    const std::unique_ptr<Steps[]> steps{new Steps[WINDOW + 1]};
    const std::unique_ptr<Real[]> efficacies{new Real[WINDOW]};

    Scalar* held(int lane, int slot) { return &table[lane * (job.n_fields + 1) * n_slots + slot]; }
    int64_t last_event() const { return job.n_fields * n_slots; }

    template <typename Function>
    void each_synapse(Function function) {
        for (int c = 0; c < N_CHAINS; ++c)
            for (int slot = first[c]; slot < first[c] + count[c]; ++slot) function(slot, terminal_of[slot]);
    }

  public:
    Synapses(const Trains& job, const Population& p, const Real* k, const Noise* noise)
        : job(job), p(p), k(k), noise(noise) {}

    // Take up `terminals` for the samples from `at`. train(source, lane) gives a neuron's spikes.
    template <typename Train>
    void open(const int64_t* terminals, int n_terminals, int64_t at, int lanes, Train train) {
        n_lanes = lanes;
        terminal_of.clear();
        for (int c = 0; c < N_CHAINS; ++c) {
            first[c] = terminal_of.size();
            for (int i = 0; i < n_terminals; ++i)
                if (job.chain[terminals[i]] == c) terminal_of.push_back(terminals[i]);
            count[c] = terminal_of.size() - first[c];
            terminal_of.resize((terminal_of.size() + LANES - 1) / LANES * LANES);
        }
        first[N_CHAINS] = n_slots = terminal_of.size();
        table.assign(n_lanes * (job.n_fields + 1) * n_slots, 0);
        cursors.resize(size_t(n_slots) * n_lanes);
        each_synapse([&](int slot, int64_t terminal) {
            for (int lane = 0; lane < n_lanes; ++lane) {
                const Scalar* from = job.fields + (at + lane) * job.sample_stride + terminal * job.n_fields;
                for (int64_t f = 0; f < job.n_fields; ++f) held(lane, slot)[f * n_slots] = from[f];
                cursors[size_t(slot) * n_lanes + lane] = train(p.source[terminal], lane);
            }
        });
    }

    void close(int64_t at) {
        if (job.final_fields) each_synapse([&](int slot, int64_t terminal) {
            for (int lane = 0; lane < n_lanes; ++lane) {
                Scalar* to = job.final_fields + ((at + lane) * p.starts[1] + terminal) * job.n_fields;
                for (int64_t f = 0; f < job.n_fields; ++f) to[f] = held(lane, slot)[f * n_slots];
            }
        });
    }

    // Make ready the steps from `begin` to `end`. `sums` is (steps, width). Lists grow at their
    // front, so chains and slots are taken from the last.
    ALWAYS_INLINE void prepare(int64_t begin, int64_t end, Scalar* sums, int width) {
        watch.count(end - begin + int64_t(n_slots) * n_lanes);
        events.clear();
        if (LISTENS) std::fill_n(heads, end - begin, -1);
        each_chain([&](auto chain, int c) {
            typedef decltype(chain) Chain;
            for (int slot = first[c] + count[c] - 1; slot >= first[c]; --slot) {
                if (!ADDITIVE || c != N_CHAINS - 1) watch.count(n_lanes);
                if (ADDITIVE && c == N_CHAINS - 1)
                    add_plain(slot, begin, end, sums, width);
                else if (ADDITIVE && !Chain::POST && !Chain::TEACHER)
                    for (int lane = 0; lane < n_lanes; lane += LANES)
                        run_ahead<Chain>(slot, lane, begin, end, sums, width);
                else
                    list(slot, begin, end);
            }
        });
    }

    bool waiting(int64_t offset) const { return heads[offset] >= 0; }

    // Run the listed spikes of one step, and pass each to deliver(lane, efficacy, noise).
    template <typename Deliver>
    inline void arrive(int64_t offset, Real n, Deliver deliver) {
        for (int e = heads[offset]; e >= 0; e = events[e].next) {
            const Event event = events[e];
            watch.count(1);
            each_chain([&](auto chain, int c) __attribute__((always_inline)) {
                typedef decltype(chain) Chain;
                if (ADDITIVE && !Chain::POST && !Chain::TEACHER) return;
                if (event.slot < first[c] || event.slot >= first[c + 1]) return;
                Scalar* const own = held(event.lane, event.slot);
                Real s[Chain::N_FIELDS];
                EACH_FIELD(Chain::N_FIELDS) s[f] = splat(own[size_t(f) * n_slots]);
                const Noise key = noise_in(event.lane).of(uint32_t(terminal_of[event.slot]));
                const Real efficacy = Chain::on_pre(s, k, key, n, splat(own[last_event()]));
                EACH_FIELD(Chain::N_WRITTEN) own[size_t(f) * n_slots] = s[f][0];
                own[last_event()] = n[0];
                deliver(event.lane, efficacy[0], key);
            });
        }
    }

    // Tell all synapses of one sample that the neuron, or its teacher, has fired.
    template <bool TEACHER>
    inline void answer(int lane, Real n) {
        watch.count(n_slots / LANES);
        each_chain([&](auto chain, int c) __attribute__((always_inline)) {
            typedef decltype(chain) Chain;
            if (!(TEACHER ? Chain::TEACHER : Chain::POST)) return;
            for (int slot = first[c]; slot < first[c + 1]; slot += LANES) {
                Scalar* const own = held(lane, slot);
                Real s[Chain::N_FIELDS], last;
                EACH_FIELD(Chain::N_FIELDS) std::memcpy(&s[f], own + size_t(f) * n_slots, sizeof(Real));
                std::memcpy(&last, own + last_event(), sizeof last);
                Words terminals = {};
                if (NOISY) EACH_LANE terminals[l] = terminal_of[slot + l];
                const Noise key = noise_in(lane).of(terminals);
                TEACHER ? Chain::on_teacher(s, k, key, n, last) : Chain::on_post(s, k, key, n, last);
                EACH_FIELD(Chain::N_WRITTEN) std::memcpy(own + size_t(f) * n_slots, &s[f], sizeof(Real));
                std::memcpy(own + last_event(), &n, sizeof n);
            }
        });
    }

  private:
    void list(int slot, int64_t begin, int64_t end) {
        const int64_t delay = delay_of(slot);
        for (int lane = 0; lane < n_lanes; ++lane) {
            Cursor& cursor = cursors[size_t(slot) * n_lanes + lane];
            for (int64_t step; (step = cursor.step(delay)) < end; ++cursor.next) {
                events.push_back({heads[step - begin], slot, lane});
                heads[step - begin] = events.size() - 1;
            }
        }
    }

    // The last chain has no models.
    void add_plain(int slot, int64_t begin, int64_t end, Scalar* sums, int width) {
        const int64_t delay = delay_of(slot);
        for (int lane = 0; lane < n_lanes; ++lane) {
            Cursor cursor = cursors[size_t(slot) * n_lanes + lane];
            const Scalar weight = *held(lane, slot);
            for (int64_t step; (step = cursor.step(delay)) < end; ++cursor.next)
                sums[(step - begin) * width + lane] += weight;
            cursors[size_t(slot) * n_lanes + lane] = cursor;
        }
    }

    template <typename Chain>
    void run_ahead(int slot, int lane, int64_t begin, int64_t end, Scalar* sums, int width) {
        const int64_t delay = delay_of(slot);
        const int used = std::min(LANES, n_lanes - lane);
        Cursor* const cursor = &cursors[size_t(slot) * n_lanes + lane];
        // Three passes whose lengths no lane decides alone, so that branches can be predicted.
        static const int32_t none = INT32_MAX;
        const int32_t* spikes[LANES];
        int64_t length[LANES];
        EACH_LANE {
            spikes[l] = l < used ? cursor[l].next : &none;
            length[l] = l < used ? cursor[l].end - cursor[l].next : 0;
        }
        int most = 0;
        for (;; ++most) {
            int32_t earliest = none;
            EACH_LANE {
                const int32_t* spike = most < length[l] ? spikes[l] + most : &none;
                asm("" : "+r"(spike));  // keeps the choice from becoming a branch
                steps[most][l] = *spike;
                earliest = std::min(earliest, *spike);
            }
            if (earliest + delay >= end) break;
        }
        if (!most) return;
        Real s[Chain::N_FIELDS] = {}, last = {}, n_due = {};
        for (int l = 0; l < used; ++l) {
            EACH_FIELD(Chain::N_FIELDS) s[f][l] = held(lane + l, slot)[size_t(f) * n_slots];
            last[l] = held(lane + l, slot)[last_event()];
        }
        for (int i = 0; i < most; ++i) {
            const Real step = __builtin_convertvector(steps[i], Real) + Scalar(delay);
            const Mask due = step < Scalar(end);
            const Real n = due ? step : last;
            Real after[Chain::N_FIELDS];
            EACH_FIELD(Chain::N_FIELDS) after[f] = s[f];
            const Real efficacy = Chain::on_pre(after, k, noise[lane / LANES].of(uint32_t(terminal_of[slot])), n, last);
            EACH_FIELD(Chain::N_WRITTEN) s[f] = due ? after[f] : s[f];
            efficacies[i] = due ? efficacy : Real{};
            steps[i] = __builtin_convertvector(due ? (step - Scalar(begin)) * Scalar(width) : Real{}, Steps);
            n_due = due ? n_due + 1 : n_due;
            last = n;
        }
        for (int i = 0; i < most; ++i) EACH_LANE sums[steps[i][l] + lane + l] += efficacies[i][l];
        for (int l = 0; l < used; ++l) {
            cursor[l].next += int(n_due[l]);
            EACH_FIELD(Chain::N_WRITTEN) held(lane + l, slot)[size_t(f) * n_slots] = s[f][l];
            held(lane + l, slot)[last_event()] = last[l];
        }
    }

    Noise noise_in(int lane) const { return noise[lane / LANES].of_lane(lane % LANES); }
    int64_t delay_of(int slot) const { return p.delay[terminal_of[slot]]; }
};

// A resting neuron with one or two sources answers alike wherever they fire with the same lag. So it
// is simulated once for each lag, and a sample's spike is that of its lag, shifted in time.

class Lags {
    const float *one, *other;
    Scalar origin, least, most;  // the first step of any source, and the lags of the first and last case
    std::vector<float> own[2];

  public:
    int64_t n_cases;  // whole blocks

    // Make the terminals read the cases in the place of the samples, if those are fewer.
    bool replace(std::vector<Terminal>& terminals, int64_t n_samples) {
        if (terminals.empty() || n_samples <= BLOCK) return false;
        one = other = terminals[0].spikes;
        for (const Terminal& terminal : terminals) {
            if (other == one) other = terminal.spikes;
            if (terminal.spikes != one && terminal.spikes != other) return false;
        }
        Real first = splat(INFINITY), low = first, high = -first;
        Mask alone[2] = {};
        for (int64_t at = 0; at < n_samples; at += LANES) {
            const Real a = load(one + at), b = load(other + at), lag = a - b, finite = lag + lag * 0;  // or NaN
            first = earlier(first, earlier(a, b));
            low = smaller(finite, low), high = larger(finite, high);
            alone[0] |= lag == -INFINITY, alone[1] |= lag == INFINITY;
        }
        origin = least = INFINITY, most = -INFINITY;
        for (int l = 0; l < LANES; ++l)
            origin = std::min(origin, first[l]), least = std::min(least, low[l]), most = std::max(most, high[l]);
        if (least > most) least = most = 0;
        // The first and the last case stand for one source alone.
        least -= 1, most += 1;
        if (most - least >= n_samples - BLOCK) return false;
        const int last = most - least;
        n_cases = (last / BLOCK + 1) * BLOCK;
        for (int source = 0; source < 2; ++source) {
            own[source].assign(n_cases, INFINITY);
            for (int i = 1; i < last; ++i) own[source][i] = origin + std::max<Scalar>(source ? -least - i : least + i, 0);
            if (any(alone[source])) own[source][source ? last : 0] = origin;
        }
        for (Terminal& terminal : terminals) terminal.spikes = own[terminal.spikes != one].data();
        return true;
    }

    void restore(std::vector<Terminal>& terminals) const {
        for (Terminal& terminal : terminals) terminal.spikes = terminal.spikes == own[0].data() ? one : other;
    }

    // Give each sample the spike of its case.
    void spread(const float* of_case, float* spikes, int64_t n_samples, Scalar n_steps) const {
        Scalar table[TASK_SAMPLES];
        for (int i = 0; i < n_cases; i += LANES) {
            const Real since = load(of_case + i) - origin;
            std::memcpy(table + i, &since, sizeof since);
        }
        for (int64_t at = 0; at < n_samples; at += LANES) {
            const Real a = load(one + at), b = load(other + at);
            const Mask place = __builtin_convertvector(smaller(larger(a - b, splat(least)), splat(most)) - least, Mask);
            const Real spike = look_up(table, most - least + 1, place) + earlier(a, b);
            store(spikes + at, spike < n_steps ? spike : splat(INFINITY));
        }
    }
};

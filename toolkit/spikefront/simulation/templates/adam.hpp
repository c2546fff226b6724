// A step of Adam for each block of samples. The gradient passes through a chip's rounding as if there
// were none. Delays take effect in the next call, when they have been made whole steps.

// Mirrors Adam in gradients.py. Arrays of (2, terminals) are for weights and for delays.
struct Adam {
    Scalar *values, *mean, *square;  // (2, terminals)
    const Scalar* rates;             // (2, terminals)
    const Scalar *decays, *signs;    // (terminals); a sign of 0 is free
    Scalar* ages;                    // (terminals)
    double unit, longest_delay, top_level;
    int64_t whole;
    const Scalar* schedule;  // (blocks), the share of the rates
    const Scalar* gains;     // (blocks, terminals), or null
};

struct DescentJob {
    LessonJob lesson;
    const Adam& adam;
};

class Descent : Learner {
    const Adam adam;
    const int64_t n_blocks;
    std::vector<Scalar> held;

  public:
    explicit Descent(const DescentJob& job)
        : Learner(job.lesson), adam(job.adam), n_blocks((drive.n_samples + BLOCK - 1) / BLOCK), held(n_terminals) {}

    void operator()(int64_t) {
        for (int64_t block = 0; block < n_blocks; ++block) {
            hold(block);
            learn(block, lesson.slopes);
            bool finite = true;
            for (int64_t i = 0; i < 2 * n_terminals; ++i) finite &= std::abs(lesson.slopes[i]) < Scalar(1e15);
            if (finite) step(adam.schedule[block]), confine();
            // A neuron diverged. Weaker inputs may mend that.
            else for (int64_t t = 0; t < n_terminals; ++t) adam.values[t] *= Scalar(0.99);
        }
    }

  private:
    // Give the terminals their weights as this block's chip holds them, on the grid of Constraints.
    void hold(int64_t block) {
        Scalar largest = 0;
        for (int64_t t = 0; adam.top_level && t < n_terminals; ++t) largest = std::max(largest, std::abs(adam.values[t]));
        Scalar grid = largest ? largest / adam.top_level : 0, unit = adam.unit;
        if (adam.whole) grid = std::exp2(std::ceil(std::log2(std::max<Scalar>(1, grid * std::abs(unit))))) / unit;
        for (int64_t t = 0; t < n_terminals; ++t) {
            held[t] = unit * (grid ? std::rint(adam.values[t] / grid) * grid : adam.values[t]);
            if (adam.gains) held[t] *= adam.gains[block * n_terminals + t];
        }
        set_weights(held.data());
    }

    void step(Scalar share) {
        for (int64_t t = 0; t < n_terminals; ++t) {
            lesson.slopes[t] *= Scalar(adam.unit), adam.ages[t] += 1;
            adam.values[t] -= share * adam.decays[t] * adam.values[t];
        }
        for (int64_t row = 0; row <= lesson.delays; ++row)
            for (int64_t t = 0, i = row * n_terminals; t < n_terminals; ++t, ++i) {
                const Scalar slope = lesson.slopes[i], newest = std::max(Scalar(0.01), 1 / adam.ages[t]);
                const Scalar mean = adam.mean[i] += Scalar(0.1) * (slope - adam.mean[i]);
                const Scalar square = adam.square[i] += newest * (slope * slope - adam.square[i]);
                adam.values[i] -= share * adam.rates[i] * mean / (std::sqrt(square) + Scalar(1e-8));
            }
    }

    void confine() {
        Scalar *const weight = adam.values, *const delay = weight + n_terminals, power = 0;
        for (int64_t t = 0; t < n_terminals; ++t) {
            delay[t] = std::clamp<Scalar>(delay[t], 0, adam.longest_delay);
            if (adam.signs[t]) weight[t] = adam.signs[t] * std::max(weight[t] * adam.signs[t], Scalar(1e-4));
        }
        if (!adam.top_level) return;
        // One large weight would leave the others no levels.
        for (int64_t t = 0; t < n_terminals; ++t) power += weight[t] * weight[t] / n_terminals;
        const Scalar bound = (1.5 + 0.5 * std::log2(adam.top_level + 1)) * std::sqrt(power);
        for (int64_t t = 0; t < n_terminals; ++t) weight[t] = std::clamp(weight[t], -bound, bound);
    }
};

extern "C" void descend(const Lesson* lesson, const Drive* drive, const Population* population, const Chips* chips, const Adam* adam) {
    share_out<Descent>(DescentJob{LessonJob{*lesson, *drive, *population, *chips}, *adam}, 1, 1);
}

// The first spike of a linear neuron with two real modes, by jumping from one input to the next.
//
// Such a neuron is p' = a p + u, u' = b u, where p is the quantity that fires it and inputs add to
// u. Between inputs p turns at most once, so its value and slope at the far end show whether it can
// have crossed the level, and bisection shows where.

// Mirrors jumps in shortcuts.py. A leap of n steps is p = pp * p + pu * u, u = uu * u.
struct Jumps {
    const Scalar* digits;    // pp, pu and uu for each value of each digit of n, in base TABLE
    const Scalar* numbers;   // by set: those named below, then pp, pu and uu for n = 1, 2, 4...
    int64_t n_digits, rise;  // two or more, and binary with SETS; the steps for which p rises from 0
    double gain;             // GAIN, or 1 with SETS

    enum {
        LEVEL,
        GAIN,   // An input adds its weight times the gain to u.
        LEAK,   // 1 - a: p rises while u > leak * p.
        REACH,  // the most that a u of 1 adds to p
        HALVINGS
    };
};

class Jumper {
    // A key is an arrival's step and then its terminal, so no two are equal.
    typedef Bits Keys;
    static constexpr int INDEX_BITS = 6, DIGIT_BITS = __builtin_ctz(TABLE);
    // Picking each next input costs as much as there are inputs; past this many, stepping wins.
    static constexpr int MOST_TERMINALS = 1 << INDEX_BITS;

    static constexpr Scalar LARGEST_KICK = 1e25;  // Only stepping notices a state that overflows.

    static constexpr bool OWN_KICKS = GAINS || SETS;

    const Jumps jumps;
    const Whole last_step;
    ByLane<SETS> level, leak, reach;
    ByLane<SETS> halvings[SETS ? 3 * 22 : 1];  // enough for the most steps that are allowed
    int count = 0;
    Scalar kicks[MOST_TERMINALS] = {};

  public:
    Jumper(const Jumps& jumps, int64_t n_steps) : jumps(jumps), last_step(n_steps - 1) {
        if (!SETS && jumps.n_digits) read(Block{});
    }

    // Whether inputs fall short of the level even if all that excite peak together.
    bool too_weak(const double* weights, const int64_t* terminals, int64_t n_terminals) const {
        if (!jumps.n_digits) return false;
        double most = 0, all = 0;
        for (int64_t i = 0; i < n_terminals; ++i) {
            const double kick = weights[terminals[i]] * jumps.gain;
            most += kick > 0 ? kick : 0, all += std::abs(kick);
        }
        return most * reach[0][0] < level[0][0] && all < LARGEST_KICK;
    }

    // Take on a neuron for the next runs, unless stepping suits it better.
    bool takes(const Terminal* terminals, int n_terminals) {
        if (!jumps.n_digits || n_terminals > MOST_TERMINALS) return false;
        for (count = 0; count < n_terminals; ++count) {
            kicks[count] = terminals[count].weight * jumps.gain;
            if (!(std::abs(kicks[count]) < LARGEST_KICK)) return false;
        }
        return true;
    }

    // Return false, with nothing done, if a gain makes a kick too large.
    bool run(const Terminal* terminals, const Block& block, Real* __restrict spike) {
        Real own_kicks[OWN_KICKS ? MOST_TERMINALS : 1][VECTORS];
        if (SETS) read(block);
        if (OWN_KICKS) {  // too_weak and takes, lane by lane
            Real most[VECTORS] = {}, all = {};
            EACH_VECTOR {
                const Real gain = SETS ? of_sets(jumps.numbers, Jumps::GAIN, block.set[v], block.n_sets) : splat(1);
                for (int c = 0; c < count; ++c) {
                    const Real kick = own_kicks[c][v] = kicks[c] * gain * terminals[c].gain(v);
                    most[v] += larger(kick, Real{}), all += larger(kick, -kick);
                }
            }
            if (any(~(all < LARGEST_KICK))) return false;
            Real excess = splat(-1);
            EACH_VECTOR excess = larger(excess, most[v] * reach[v] - level[v]);
            if (!any(excess >= 0)) {
                EACH_VECTOR spike[v] = splat(INFINITY);
                return true;
            }
        }
        Keys keys[MOST_TERMINALS][VECTORS], key[VECTORS], next[VECTORS], end[VECTORS];
        EACH_VECTOR key[v] = next[v] = end[v] = Keys{} + (Natural(last_step) << INDEX_BITS);
        for (int c = 0; c < count; ++c) EACH_VECTOR {
            const Real step = earlier(terminals[c].arrival(v), splat(last_step));
            keys[c][v] = (Keys)__builtin_convertvector(step, Mask) << INDEX_BITS | c;
            key[v] = keys[c][v] < key[v] ? keys[c][v] : key[v];
        }
        const auto kicks_of = [&](const Keys* input, Real* kick) __attribute__((always_inline)) {
            if (!OWN_KICKS) return look_up_kicks(input, kick);
            EACH_VECTOR kick[v] = Real{};
            for (int c = 0; c < count; ++c) EACH_VECTOR kick[v] = keys[c][v] == input[v] ? own_kicks[c][v] : kick[v];
        };
        // Each lane holds its state just after the input `key`, and stays there if it fires before
        // the next one or has no more.
        Real p[VECTORS] = {}, u[VECTORS];
        kicks_of(key, u);
        for (int taken = 1; taken < count; ++taken) {
            // Unsigned differences wrap round for the keys that have been taken.
            Keys after[VECTORS];
            EACH_VECTOR after[v] = key[v] + 1, next[v] = end[v] - after[v];
            for (int c = 0; c < count; ++c) EACH_VECTOR {
                const Keys ahead = keys[c][v] - after[v];
                next[v] = ahead < next[v] ? ahead : next[v];
            }
            Real p_then[VECTORS], u_then[VECTORS], kick[VECTORS];
            Mask length[VECTORS], moves[VECTORS];
            EACH_VECTOR {
                next[v] += after[v];
                length[v] = step_of(next[v]) - step_of(key[v]);
                p_then[v] = p[v], u_then[v] = u[v];
            }
            const auto leap = [&](int digit) __attribute__((always_inline)) {
                const Scalar* table = jumps.digits + digit * 3 * TABLE;
                EACH_VECTOR {
                    const Mask n = length[v] >> digit * DIGIT_BITS;
                    p_then[v] = look_up(table, n) * p_then[v] + look_up(table + TABLE, n) * u_then[v];
                    u_then[v] *= look_up(table + 2 * TABLE, n);
                }
            };
            if (SETS) leap_by_halvings(length, p_then, u_then);
            else {
                leap(0), leap(1);
                for (int digit = 2; digit < jumps.n_digits; ++digit) leap(digit);
            }
            Real peak = {};  // of lanes that would move on, and turned on the way
            EACH_VECTOR {
                moves[v] = ((Mask)next[v] < (Mask)end[v]) & (p_then[v] < level[v]);
                const Real bound = larger(p[v], Real{}) + reach[v] * u[v] - (SETS ? level[v] : Real{});
                peak = moves[v] & (u_then[v] <= leak[v] * p_then[v]) ? larger(bound, peak) : peak;
            }
            if (__builtin_expect(any(SETS ? peak > 0 : peak >= level[0]), 0)) {
                bisect(p, u, key, next, spike);
                EACH_VECTOR {
                    const Mask fired = spike[v] <= __builtin_convertvector(step_of(next[v]), Real);
                    end[v] = fired ? next[v] : end[v];
                    moves[v] &= ~fired;
                }
            }
            kicks_of(next, kick);
            EACH_VECTOR {
                p[v] = moves[v] ? p_then[v] : p[v];
                u[v] = moves[v] ? u_then[v] + kick[v] : u[v];
                key[v] = moves[v] ? next[v] : key[v];
                next[v] = moves[v] ? end[v] : next[v];
            }
            EACH_VECTOR if (v) moves[0] |= moves[v];
            if (!any(moves[0])) break;
        }
        bisect(p, u, key, next, spike);
        return true;
    }

  private:
    static inline Mask step_of(Keys key) { return (Mask)(key >> INDEX_BITS); }

    void read(const Block& block) {
        const auto fill = [&](ByLane<SETS>& own, int row) __attribute__((always_inline)) {
            own.set([&](int v) { return of_sets(jumps.numbers, row, block.set[v], block.n_sets); });
        };
        fill(level, Jumps::LEVEL), fill(leak, Jumps::LEAK), fill(reach, Jumps::REACH);
        for (int i = 0; SETS && i < 3 * jumps.n_digits; ++i) fill(halvings[i], Jumps::HALVINGS + i);
    }

    struct Leap { Real pp, pu, uu; };

    ALWAYS_INLINE Leap halving(int bit, int v) const {
        if (SETS) return {halvings[3 * bit][v], halvings[3 * bit + 1][v], halvings[3 * bit + 2][v]};
        const Scalar* leap = jumps.numbers + Jumps::HALVINGS + 3 * bit;
        return {splat(leap[0]), splat(leap[1]), splat(leap[2])};
    }

    // Lanes with their own parameters cannot share a table of digits.
    ALWAYS_INLINE void leap_by_halvings(const Mask* length, Real* p, Real* u) const {
        for (int bit = 0; bit < jumps.n_digits; ++bit) EACH_VECTOR {
            const Leap leap = halving(bit, v);
            const Mask goes = (length[v] & 1 << bit) != 0;
            p[v] = goes ? leap.pp * p[v] + leap.pu * u[v] : p[v];
            u[v] = goes ? leap.uu * u[v] : u[v];
        }
    }

    ALWAYS_INLINE void look_up_kicks(const Keys* key, Real* kick) const {
        EACH_VECTOR kick[v] = look_up(kicks, (Mask)key[v]);
        for (int page = TABLE; page < count; page += TABLE) EACH_VECTOR
            kick[v] = (key[v] & (MOST_TERMINALS - 1)) >= page ? look_up(kicks + page, (Mask)key[v]) : kick[v];
    }

    // Go as far as p rises below the level. If it is to fire, it does so one step later.
    ALWAYS_INLINE void bisect(const Real* p_from, const Real* u_from, const Keys* key,
                                                      const Keys* next, Real* spike) const {
        Real p[VECTORS], u[VECTORS];
        Mask step[VECTORS], longest = {};
        EACH_VECTOR {
            p[v] = p_from[v], u[v] = u_from[v], step[v] = step_of(key[v]);
            // From 0 or above, p has turned by the time that it would have from 0.
            const Mask length = step_of(next[v]) - step[v], rise = Mask{} + Whole(jumps.rise);
            const Mask needed = (p[v] >= 0) & (length > rise) ? rise : length;
            longest |= u[v] > 0 ? needed : Mask{};
        }
        Whole bits = 0;
        for (int l = 0; l < LANES; ++l) bits |= longest[l];
        for (int bit = bits ? 63 - __builtin_clzll(bits) : -1; bit >= 0; --bit) {
            EACH_VECTOR {
                const Leap leap = halving(bit, v);
                const Real p_then = leap.pp * p[v] + leap.pu * u[v], u_then = leap.uu * u[v];
                const Mask goes = ((Mask)(p_then - level[v]) & (Mask)(leak[v] * p_then - u_then)) < 0;  // both
                p[v] = goes ? p_then : p[v];
                u[v] = goes ? u_then : u[v];
                step[v] = goes ? step[v] + (1 << bit) : step[v];
            }
        }
        EACH_VECTOR {
            const Mask fires = (halving(0, v).pp * p[v] + u[v] >= level[v]) & (step[v] < last_step);
            spike[v] = fires ? __builtin_convertvector(step[v] + 1, Real) : splat(INFINITY);
        }
    }
};

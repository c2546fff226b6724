// The first spike of a linear neuron with two real modes, by jumping from one input to the next.
//
// Such a neuron is p' = a p + (1 - a) u, u' = b u, where p is the quantity that fires it and inputs
// add to u. So p rises while it is below u. Between inputs it turns at most once: its value and slope
// at the far end show whether it can have crossed the level, and bisection shows where.

// Mirrors jumps in shortcuts.py. A leap of n steps is p = pp * p + pu * u, u = uu * u.
struct Jumps {
    const Scalar* digits;    // pp, pu and uu for each value of each digit of n, in base TABLE
    const Scalar* numbers;   // by set: those named below, then pp, pu and uu for n = 1, 2, 4...
    int64_t n_digits, rise;  // two or more, and binary with SETS; the steps for which p rises from 0
    double gain;             // GAIN, or 1 with SETS

    enum {
        LEVEL,
        GAIN,   // An input adds its weight times the gain to u.
        REACH,  // the most that a slope u - p of 1 adds to p
        HALVINGS
    };
};

class Jumper {
    // A key is an arrival's step and then its terminal: the bits of ORIGIN + step + terminal / 64.
    typedef Bits Keys;
    static constexpr int INDEX_BITS = 6, MOST_TERMINALS = 1 << INDEX_BITS, DIGIT_BITS = __builtin_ctz(TABLE);
    static constexpr Scalar ORIGIN = Whole(1) << (MANTISSA_BITS - INDEX_BITS);

    static constexpr Scalar LARGEST_KICK = 1e25;  // Only stepping notices a state that overflows.

    static constexpr bool OWN_KICKS = GAINS || SETS;

    const Jumps jumps;
    const Whole last_step;
    const int usual_bits = 64 - __builtin_clzll(jumps.rise | 1);
    ByLane<SETS> level, reach;
    ByLane<SETS> halvings[SETS ? 3 * 22 : 1];  // enough for the most steps that are allowed
    int count = 0;
    Scalar slope = 0;  // If a is b, pu is n * slope * pp.
    Scalar kicks[MOST_TERMINALS] = {}, offsets[MOST_TERMINALS];

  public:
    Jumper(const Jumps& jumps, int64_t n_steps) : jumps(jumps), last_step(n_steps - 1) {
        if (!SETS && jumps.n_digits) read(Block{});
        if (TWIN_MODES) slope = halving(0, 0).pu[0] / halving(0, 0).pp[0];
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
        if (!jumps.n_digits || n_terminals > MOST_TERMINALS || last_step >= ORIGIN) return false;
        for (count = 0; count < n_terminals; ++count) {
            kicks[count] = terminals[count].weight * jumps.gain;
            offsets[count] = ORIGIN + terminals[count].delay + Scalar(count) / MOST_TERMINALS;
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
        Keys keys[MOST_TERMINALS][VECTORS];
        EACH_VECTOR keys[0][v] = ~Keys{};
        for (int c = 0; c < count; ++c) EACH_VECTOR keys[c][v] = (Keys)(terminals[c].spike(block, v) + offsets[c]);
        sort(keys, count);
        const auto kicks_of = [&](const Keys* key, Real* kick) INLINED {
            EACH_VECTOR kick[v] = look_up(kicks, (Mask)key[v]);
            for (int c = 0; OWN_KICKS && c < count; ++c)
                EACH_VECTOR kick[v] = (key[v] & (MOST_TERMINALS - 1)) == c ? own_kicks[c][v] : kick[v];
            for (int page = TABLE; !OWN_KICKS && page < count; page += TABLE)
                EACH_VECTOR kick[v] = (key[v] & (MOST_TERMINALS - 1)) >= page ? look_up(kicks + page, (Mask)key[v]) : kick[v];
        };
        // Each lane holds its state just after an input at `step`. If it fires before the next one,
        // it stays there, and that one is its `end`.
        const Mask last = counted(last_step);
        Real p[VECTORS] = {}, u[VECTORS];
        Mask step[VECTORS], end[VECTORS];
        kicks_of(keys[0], u);
        EACH_VECTOR end[v] = last, step[v] = least(step_of(keys[0][v]), last);
        for (int taken = 1; taken < count; ++taken) {
            Real kick[VECTORS];
            Mask soonest = last, shortfall = {};  // negative if a lane stays although it ends below the level
            kicks_of(keys[taken], kick);
            EACH_VECTOR {
                const Mask next = least(step_of(keys[taken][v]), end[v]);
                Real p_then = p[v], u_then = u[v];
                leap(next - step[v], p_then, u_then, v);
                // Either p is still rising below the level, or its slope is too weak to take it there.
                const Real above = (Real)((Mask)p[v] > 0 ? (Mask)p[v] : Mask{});
                const Mask moves = (p_then < smaller(u_then, level[v])) | (above + reach[v] * (u[v] - above) < level[v]);
                p[v] = moves ? p_then : p[v];
                u[v] = moves ? u_then + kick[v] : u[v];
                step[v] = moves ? next : step[v];
                end[v] = moves ? end[v] : next;
                soonest = moves ? least(soonest, next) : soonest;
                shortfall |= moves ? Mask{} : (Mask)(p_then - level[v]);
            }
            if (__builtin_expect(any(shortfall < 0), 0)) {
                // It has turned on the way. If it fired there, it is left a step before its spike.
                bisect(p, u, step, end, spike);
                EACH_VECTOR {
                    Real p_then = p[v], u_then = u[v];
                    leap(end[v] - step[v], p_then, u_then, v);
                    const Mask doubted = (step[v] < least(step_of(keys[taken][v]), end[v])) & (p_then < level[v]);
                    const Mask fired = doubted & (spike[v] <= plain(end[v])), moves = doubted & ~fired;
                    p[v] = fired ? splat(LARGEST_KICK) : moves ? p_then : p[v];
                    u[v] = fired ? p[v] : moves ? u_then + kick[v] : u[v];
                    step[v] = fired ? step_of((Keys)(spike[v] + (ORIGIN - 1))) : moves ? end[v] : step[v];
                    end[v] = fired ? step[v] : moves ? last : end[v];
                }
            } else if (!any(soonest < last)) break;
        }
        bisect(p, u, step, end, spike);
        return true;
    }

  private:
    // Steps are counted as keys hold them, from the bits of ORIGIN.
    INLINE Mask step_of(Keys key) { return (Mask)(key >> INDEX_BITS); }
    INLINE Mask counted(Whole step) { return step_of((Keys)splat(ORIGIN)) + step; }
    INLINE Real plain(Mask step) { return (Real)((Keys)step << INDEX_BITS) - ORIGIN; }
    INLINE Mask least(Mask a, Mask b) { return a < b ? a : b; }

    void read(const Block& block) {
        const auto fill = [&](ByLane<SETS>& own, int row) INLINED {
            own.set([&](int v) { return of_sets(jumps.numbers, row, block.set[v], block.n_sets); });
        };
        fill(level, Jumps::LEVEL), fill(reach, Jumps::REACH);
        for (int i = 0; SETS && i < 3 * jumps.n_digits; ++i) fill(halvings[i], Jumps::HALVINGS + i);
    }

    struct Leap { Real pp, pu, uu; };

    ALWAYS_INLINE Leap halving(int bit, int v) const {
        if (SETS) return {halvings[3 * bit][v], halvings[3 * bit + 1][v], halvings[3 * bit + 2][v]};
        const Scalar* leap = jumps.numbers + Jumps::HALVINGS + 3 * bit;
        return {splat(leap[0]), splat(leap[1]), splat(leap[2])};
    }

    ALWAYS_INLINE void leap(Mask length, Real& p, Real& u, int v) const {
        Real decay = splat(1);
        const auto by_digit = [&](int digit) INLINED {
            const Scalar* table = jumps.digits + digit * 3 * TABLE;
            const Mask n = length >> digit * DIGIT_BITS;
            if (TWIN_MODES) decay *= look_up(table, n);
            else p = look_up(table, n) * p + look_up(table + TABLE, n) * u, u *= look_up(table + 2 * TABLE, n);
        };
        if (!SETS) by_digit(0), by_digit(1);
        for (int digit = 2; !SETS && __builtin_expect(digit < jumps.n_digits, TABLE < 32); ++digit) by_digit(digit);
        if (TWIN_MODES) p = decay * (p + __builtin_convertvector(length, Real) * (slope * u)), u *= decay;
        // Lanes with their own parameters cannot share a table of digits.
        for (int bit = 0; SETS && bit < jumps.n_digits; ++bit) {
            const Leap leap = halving(bit, v);
            const Mask goes = (length & 1 << bit) != 0;
            p = goes ? leap.pp * p + leap.pu * u : p;
            u = goes ? leap.uu * u : u;
        }
    }

    // Go as far as p rises below the level. If it is to fire, it does so one step later.
    ALWAYS_INLINE void bisect(const Real* p_from, const Real* u_from, const Mask* from, const Mask* to, Real* spike) const {
        Real p[VECTORS], u[VECTORS];
        Mask step[VECTORS], longest = {};
        EACH_VECTOR {
            p[v] = p_from[v], u[v] = u_from[v], step[v] = from[v];
            // From 0 or above, p has turned by the time that it would have from 0.
            longest |= ((Mask)p[v] & ~(Mask)u[v]) < 0 ? to[v] - from[v] : Mask{};
        }
        int n_bits = usual_bits;
        while (any(longest >> n_bits != 0)) ++n_bits;
        for (int bit = n_bits - 1; bit >= 0; --bit) EACH_VECTOR {
            const Leap leap = halving(bit, v);
            const Real p_then = leap.pp * p[v] + leap.pu * u[v], u_then = leap.uu * u[v];
            const Mask goes = p_then < smaller(u_then, level[v]);
            p[v] = goes ? p_then : p[v];
            u[v] = goes ? u_then : u[v];
            step[v] = goes ? step[v] + (1 << bit) : step[v];
        }
        EACH_VECTOR {
            const Leap leap = halving(0, v);
            const Mask fires = (leap.pp * p[v] + leap.pu * u[v] >= level[v]) & (step[v] < counted(last_step));
            spike[v] = fires ? plain(step[v]) + 1 : splat(INFINITY);
        }
    }
};

// Sorts the keys of each lane, with Batcher's odd-even merges: fixed comparisons and no branch.
#include <utility>

// The comparisons that sort N keys, of which each run of SORTED is in order already.
template <int N, int SORTED>
struct Comparisons {
    int count = 0, low[N * N] = {}, high[N * N] = {};

    constexpr Comparisons() {
        for (int run = SORTED; run < N; run *= 2)
            for (int apart = run; apart; apart /= 2)
                for (int from = apart % run; from + apart < N; from += 2 * apart)
                    for (int i = from; i < from + apart && i + apart < N; ++i)
                        if (i / (2 * run) == (i + apart) / (2 * run)) low[count] = i, high[count++] = i + apart;
    }
};

template <int N, int SORTED = 1>
static void sort_in_registers(Bits (*keys)[VECTORS]) {
    static constexpr Comparisons<N, SORTED> pairs;
    _Pragma("GCC unroll 1") for (int v = 0; v < VECTORS; ++v) {
        Bits own[N];
        UNROLL for (int c = 0; c < N; ++c) own[c] = keys[c][v];
        _Pragma("GCC unroll 64") for (int i = 0; i < pairs.count; ++i) {
            const Bits a = own[pairs.low[i]], b = own[pairs.high[i]];
            own[pairs.low[i]] = a < b ? a : b, own[pairs.high[i]] = a < b ? b : a;
        }
        UNROLL for (int c = 0; c < N; ++c) keys[c][v] = own[c];
    }
}

constexpr int FEW_KEYS = 12, RUN = 8;

template <int... N>
INLINE void sort_few(Bits (*keys)[VECTORS], int count, std::integer_sequence<int, N...>) {
    static constexpr decltype(&sort_in_registers<1>) of_count[] = {sort_in_registers<N + 1>...};
    if (count > 1) of_count[count - 1](keys);
}

// `keys` must have room for a multiple of RUN.
INLINE void sort(Bits (*keys)[VECTORS], int count) {
    if (count <= FEW_KEYS) return sort_few(keys, count, std::make_integer_sequence<int, FEW_KEYS>{});
    for (int c = count; c % RUN; ++c) EACH_VECTOR keys[c][v] = ~Bits{};
    for (int first = 0; first < count; first += RUN) {
        sort_in_registers<RUN>(keys + first);
        for (int run = first; run; run -= RUN) sort_in_registers<2 * RUN, RUN>(keys + run - RUN);
    }
}

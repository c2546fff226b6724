"""Time Simulator.first_spikes beside stock Brian2 and a plain Numba loop, one core each.

A call simulates 100 random networks on 525 samples, for 50 ms in steps of 0.1 ms. Our time is the
median of the whole public call, on new networks and inputs each time. It is taken for g++ and
clang, with this processor's vectors and, if those are AVX-512, with AVX2. Brian2's is that of its
simulation loop alone, compiled for this processor: the best of three, unless it takes seconds.

Brian2 first has a trial on Cython and as C++ standalone, each in double and in single precision.
Single counts only where 99.9% of its spikes are those of double, as ours must be. The fastest way
is then timed, and the next if it came near. Trials and compiled code stay in the cache, and
--prepare makes them without timing anything. With noise, single always counts, and spikes are
compared in distribution.

Times are CPU times, except for those of threads and of first use. Peak memory is an upper
bound for a whole process. Needs the extra "benchmark".
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from common import Claim, Experiment, Floats, formatted, numba_loop, options, positive
from common.batched_brian2 import BatchedBrian2, Timed, agreement
from common.machine import compilers, hardware, peak_mb
from common.stock import KEPT_SPIKES, PRECISIONS
from joblib.externals.loky import ProcessPoolExecutor
from scipy import stats
from tqdm import tqdm

import spikefront as sf

OWN_NEURONS = [
    str(Path(__file__).parent / "common" / f"{name}.toml")
    for name in ("own_neuron", "noisy_lif", "noisy_izhikevich")
]
CONDUCTANCES = str(Path(__file__).parent / "neurons" / "conductances.toml")
NEURONS = ["srm_alpha", "lif", "izhikevich", "adex", CONDUCTANCES, *OWN_NEURONS]
#: Connections a network, and terminals a connection.
SHAPES = {"dense": (97, 1), "sparse": (10, 1), "terminals": (20, 8)}
TARGETS = ["cython", "cpp_standalone"]
#: The times Brian2 that the alpha neuron is to reach, and any nonlinear or noisy one.
ALPHA_GOALS, STEPPED_GOAL = {"dense": 150, "sparse": 200, "terminals": 100}, 40
#: Brian2's second way is timed too if its trial took at most this many times the fastest.
NEAR = 1.3
#: A loop that takes longer than this is timed only once.
LONG_S = 1.5

#: Calls a function with arguments, in some process.
Caller = Callable[..., Any]


@dataclass(frozen=True)
class Case:
    neuron: str
    shape: str
    quick: bool
    n_samples: int = 525

    def draw(self, simulator: sf.Simulator, seed: int) -> tuple[list[sf.Network], Floats]:
        n_networks, n_samples = (4, 10) if self.quick else (100, self.n_samples)
        # Its last digits differ between compilers, which must all get the same networks.
        rng, weight = np.random.default_rng(seed), float(f"{simulator.response.firing_weight:.3g}")
        networks = sf.random_networks(n_networks, weight, rng, *SHAPES[self.shape])
        return networks, rng.uniform(0, 6, (n_samples, networks[0].n_inputs))

    def median_ms(
        self, call: Callable[..., Any], repeats: int, clock: Callable[[], float] = time.process_time
    ) -> float:
        simulator, seconds = sf.Simulator(self.neuron), []
        for arguments in [self.draw(simulator, seed) for seed in range(repeats + 1)]:
            began = clock()
            call(*arguments)
            seconds.append(clock() - began)
        return 1e3 * float(np.median(seconds[1:]))  # The first call compiles.

    def ours(self, repeats: int) -> tuple[float, Floats]:
        """Return our time in ms, and our spikes on the work that Brian2 gets."""
        simulator = sf.Simulator(self.neuron)
        if not simulator.is_compiled:
            raise sf.SpikefrontError(f"{self.neuron} does not run on the compiled backend here.")
        spikes_ms = simulator.first_spikes(*self.draw(simulator, seed=0))
        return self.median_ms(simulator.first_spikes, repeats), spikes_ms

    def two_threads(self, repeats: int) -> float:
        """Return how many times as fast two threads are as one."""
        calls = (sf.Simulator(self.neuron, n_threads=n).first_spikes for n in (1, 2))
        one_ms, two_ms = (self.median_ms(call, repeats, time.perf_counter) for call in calls)
        return one_ms / two_ms


def time_brian2(
    case: Case, baselines: dict[str, Caller], repeats: int
) -> tuple[dict[str, Any], list[Floats]]:
    """Return Brian2's least time that keeps its spikes, and each target's in double precision.

    With no `repeats`, the time is that of the trial.
    """
    simulator = sf.Simulator(case.neuron)
    neuron, work = simulator.neuron, case.draw(simulator, seed=0)

    def run(target: str, precision: str, repeats: int) -> Timed:
        baseline = BatchedBrian2(neuron, simulator.clock, target, precision)
        name = f"{neuron.name}-{case.shape}-{precision}{'-quick' * case.quick}"
        folder = sf.cache_folder() / "benchmark" / name
        return Timed(*baselines[target](baseline.run, *work, repeats, folder))

    def trial(*way: str) -> Timed:
        given = neuron.code.equations, neuron.parameters, [one.to_dict() for one in work[0]]
        key = joblib.hash([repr(given), work[1], way, hardware().to_csv()])
        path = sf.cache_folder() / "benchmark" / f"trial-{key}.npz"
        if case.quick or not path.exists():
            path.parent.mkdir(exist_ok=True)
            spikes_ms, loop_s = run(way[0], way[1], 1)
            np.savez(path, spikes_ms=spikes_ms, loop_s=loop_s)
        with np.load(path) as stored:
            return Timed(stored["spikes_ms"], float(stored["loop_s"]))

    trials = {way: trial(*way) for way in product(baselines, PRECISIONS)}
    if not trials:
        return {"brian2_ms": np.nan}, []
    exact = {target: trials[target, "double"].spikes_ms for target in baselines}
    seconds = {
        way: one.loop_s
        for way, one in trials.items()
        if neuron.is_noisy or agreement(one.spikes_ms, exact[way[0]]) >= KEPT_SPIKES
    }
    if repeats:
        two = sorted(seconds, key=seconds.__getitem__)[:2]
        near = [way for way in two if seconds[way] <= NEAR * seconds[two[0]]]
        seconds = {way: run(*way, repeats if seconds[way] < LONG_S else 1).loop_s for way in near}
    target, precision = min(seconds, key=seconds.__getitem__)
    best = {"brian2_ms": 1e3 * seconds[target, precision], "target": target, "precision": precision}
    return best, list(exact.values())


def likeness(ours_ms: Floats, theirs_ms: Floats) -> float:
    """Return the p-value that two sets of spike times, with their silences, are drawn alike."""
    times = (np.nan_to_num(one.ravel().round(6), nan=np.inf) for one in (ours_ms, theirs_ms))
    return float(stats.ks_2samp(*times).pvalue)


def compare(
    case: Case, repeats: int, baselines: dict[str, Caller], builds: dict[str, Caller]
) -> dict[str, Any]:
    """Return a row of the table. The first of our `builds` is the one that the targets are for."""
    simulator = sf.Simulator(case.neuron)
    brian2, expected = time_brian2(case, baselines, 0 if case.quick else 3)
    ours = {name: call(case.ours, repeats) for name, call in builds.items()}
    ours_ms, spikes_ms = next(iter(ours.values()))
    check = likeness if simulator.neuron.is_noisy else agreement
    checked = [check(own, theirs) for (_, own), theirs in product(ours.values(), expected)]
    row = {
        "neuron": simulator.neuron.name,
        "stepped": simulator.linear is None or simulator.neuron.is_noisy,
        "shape": case.shape,
        "ours_ms": ours_ms,
        **brian2,
        "times_brian2": brian2["brian2_ms"] / ours_ms,
        **{f"times {name}": brian2["brian2_ms"] / own_ms for name, (own_ms, _) in ours.items()},
        check.__name__: min(checked, default=np.nan),
    }
    slower = [ms / ours[gcc][0] for name, (ms, _) in ours.items() if (gcc := as_gcc(name)) in ours]
    row["clang_against_gcc"] = max(slower, default=np.nan)
    if case.shape == "dense":
        row["two_threads"] = case.two_threads(repeats)
        tenfold = replace(case, n_samples=10 * case.n_samples)
        row["two_threads_tenfold"] = tenfold.two_threads(min(repeats, 5))
    if case.neuron == "srm_alpha":
        loop = partial(numba_loop.first_spikes, simulator)
        row["numba_ms"] = case.median_ms(loop, repeats)
        row["numba_agreement"] = agreement(spikes_ms, loop(*case.draw(simulator, seed=0)))
    return row


def as_gcc(build: str) -> str | None:
    """Return the name of the g++ build that matches one by clang."""
    return build.replace("clang", "g++") if "clang" in build else None


def first_use(neuron: str, shapes: list[str], quick: bool) -> dict[str, Any]:
    """Return the time to check a model and to compile it, and this process's peak memory."""
    began = time.perf_counter()
    simulator = sf.Simulator(neuron)
    checked = time.perf_counter()
    simulator.response  # noqa: B018 (the first simulation compiles)
    compiled = time.perf_counter()
    for shape in shapes:
        simulator.first_spikes(*Case(neuron, shape, quick).draw(simulator, seed=0))
    return {
        "neuron": simulator.neuron.name,
        "check_s": checked - began,
        "compile_s": compiled - checked,
        "peak_mb": peak_mb(),
    }


def here(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


def in_process_of(pool: Any) -> Callable[..., Any]:
    return lambda *call: pool.submit(*call).result()


def from_cold(*call: Any) -> Any:
    """Call a function in a new process that has an empty cache."""
    with (
        tempfile.TemporaryDirectory() as cache,
        ProcessPoolExecutor(1, env={"SPIKEFRONT_CACHE": cache}) as pool,
    ):
        return in_process_of(pool)(*call)


def for_the_manual(table: pd.DataFrame, builds: list[str]) -> pd.DataFrame:
    columns = {
        "neuron": ("neuron", "`{}`"),
        "shape": ("networks", "{}"),
        "ours_ms": ("ours (ms)", "{:.3g}"),
        "brian2_ms": ("Brian2 (ms)", "{:,.0f}"),
        "precision": ("its precision", "{}"),
        "times_brian2": ("times Brian2", "**{:.0f}**"),
        **{f"times {name}": (name, "{:.0f}") for name in builds[1:]},
        "numba_ms": ("Numba (ms)", "{:.0f}"),
        "two_threads": ("two threads against one", "{:.1f}"),
        "two_threads_tenfold": ("the same on 5,250 samples", "{:.1f}"),
    }
    return formatted(table, columns)


def claims(table: pd.DataFrame, first: pd.DataFrame) -> Iterator[Claim]:
    def bound(
        claim: str, rows: pd.DataFrame, column: str, goal: float, side: str = "more"
    ) -> Iterator[Claim]:
        if column in rows and len(rows := rows.dropna(subset=column)):
            rows = rows.sort_values(column, ascending=side == "more")
            worst, best = rows.iloc[0], rows.iloc[-1]
            measured = f"{worst[column]:.5g} ({worst['neuron']}, {worst['shape']})"
            measured += f" to {best[column]:.5g}"
            holds = worst[column] >= goal if side == "more" else worst[column] <= goal
            yield Claim(claim, f"target: {goal:g} or {side}", measured, holds)

    for shape, rows in table.groupby("shape", sort=False):
        for kind, own, goal in (
            ("the alpha neuron", rows[rows["neuron"] == "srm_alpha"], ALPHA_GOALS[str(shape)]),
            ("nonlinear and noisy neurons", rows[rows["stepped"]], STEPPED_GOAL),
        ):
            yield from bound(f"Times Brian2 for {kind}, {shape}", own, "times_brian2", goal)
    yield from bound("Time with clang against g++", table, "clang_against_gcc", 1.3, "less")
    yield from bound("Share of spikes on Brian2's step", table, "agreement", KEPT_SPIKES)
    yield from bound("p-value that noisy spikes scatter as in Brian2", table, "likeness", 0.001)
    yield from bound("Two threads against one, dense", table, "two_threads", 1.7)
    yield from bound("The same on ten times the samples", table, "two_threads_tenfold", 1.7)
    if len(first):
        peak = first["peak_mb"].max()
        yield Claim(
            "Peak memory of a process", "target: under 500 MB", f"{peak:.0f} MB", peak < 500
        )


def main(experiment: Experiment) -> None:
    args, quick = experiment.args, experiment.quick
    neurons = args.neuron or (["srm_alpha", *OWN_NEURONS[:2]] if quick else NEURONS)
    shapes = args.shapes or (["dense"] if quick else list(SHAPES))
    experiment.table("hardware", hardware(), show=True)

    # This comes first, as a child's peak memory starts at its parent's.
    call = here if quick else from_cold
    cold = [] if args.no_cold or args.prepare else neurons
    first = pd.DataFrame([call(first_use, neuron, shapes, quick) for neuron in cold])
    experiment.table("first_use", first, show=bool(cold))

    cases = [Case(neuron, shape, quick) for neuron in neurons for shape in shapes]
    with ExitStack() as stack:

        def process(**env: str) -> Caller:
            return in_process_of(stack.enter_context(ProcessPoolExecutor(1, env=env)))

        targets = ([] if quick else TARGETS) if args.brian2 is None else args.brian2
        baselines = {target: process() for target in targets}
        if quick and not baselines:
            baselines["numpy"] = here
        builds: dict[str, Caller] = {"default": here}
        if not quick:
            builds = {name: process(CXX=command) for name, command in compilers().items()}
        rows = []
        for case in tqdm(cases, disable=None, leave=False):
            if args.prepare:
                time_brian2(case, baselines, repeats=0)
                for call in builds.values():
                    call(case.ours, 1)
            else:
                rows.append(compare(case, 1 if quick else args.repeats, baselines, builds))
    if rows:
        table = pd.DataFrame(rows)
        experiment.table("simulator", table, show=True)
        experiment.markdown("simulator", for_the_manual(table, list(builds)))
        experiment.claims(claims(table, first))


if __name__ == "__main__":
    parser = options(__doc__, neuron=None, jobs=False)
    parser.add_argument("--neuron", nargs="+", help="names or model files (all, and a user's own)")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, help="kinds of network (all)")
    parser.add_argument("--brian2", nargs="*", choices=TARGETS, help="Brian2's targets (both)")
    parser.add_argument("--repeats", type=positive, default=21, help="our calls (%(default)s)")
    parser.add_argument("--no-cold", action="store_true", help="skip compile time and memory")
    parser.add_argument("--prepare", action="store_true", help="only fill the cache")
    with Experiment(parser.parse_args()) as experiment:
        main(experiment)

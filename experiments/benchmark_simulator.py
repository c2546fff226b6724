"""Time Simulator.first_spikes beside stock Brian2 and a plain Numba loop, one core each.

A call simulates 100 random networks on 525 samples, for 50 ms in steps of 0.1 ms. Our time is the
median of the whole public call, on new networks and inputs each time. Brian2's is that of its
simulation loop alone. It runs once on Cython and once as C++ standalone, each in double and in
single precision. Single counts only where 99.9% of its spikes are those of double, as ours must be.
The fastest then runs twice more, and its best time counts. Brian2's compiled code stays in the
cache, so a second run builds nothing.

Times are CPU times, except for those of threads and of first use. Peak memory is an upper
bound for a whole process. Needs the extra "benchmark".
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Claim, Experiment, Floats, formatted, numba_loop, options, positive
from common.batched_brian2 import BatchedBrian2, Timed, agreement
from common.machine import hardware, peak_mb
from common.stock import KEPT_SPIKES, PRECISIONS
from joblib.externals.loky import ProcessPoolExecutor
from tqdm import tqdm

import spikefront as sf

OWN_NEURON = str(Path(__file__).parent / "common" / "own_neuron.toml")
NEURONS = ["srm_alpha", "lif", "izhikevich", "adex", OWN_NEURON]
#: Connections a network, and terminals a connection.
SHAPES = {"dense": (97, 1), "sparse": (10, 1), "terminals": (20, 8)}
TARGETS = ["cython", "cpp_standalone"]


@dataclass(frozen=True)
class Case:
    neuron: str
    shape: str
    quick: bool
    n_samples: int = 525

    def draw(self, simulator: sf.Simulator, seed: int) -> tuple[list[sf.Network], Floats]:
        n_networks, n_samples = (4, 10) if self.quick else (100, self.n_samples)
        rng, weight = np.random.default_rng(seed), simulator.response.firing_weight
        networks = sf.random_networks(n_networks, weight, rng, *SHAPES[self.shape])
        return networks, rng.uniform(0, 6, (n_samples, networks[0].n_inputs))

    def median_ms(
        self, call: Callable[..., Any], repeats: int, clock: Callable[[], float] = time.process_time
    ) -> float:
        simulator, seconds = sf.Simulator(self.neuron), []
        for seed in range(repeats + 1):
            arguments = self.draw(simulator, seed)
            began = clock()
            call(*arguments)
            seconds.append(clock() - began)
        return 1e3 * float(np.median(seconds[1:]))  # The first call compiles.

    def two_threads(self, repeats: int) -> float:
        """Return how many times as fast two threads are as one."""
        calls = (sf.Simulator(self.neuron, n_threads=n).first_spikes for n in (1, 2))
        one_ms, two_ms = (self.median_ms(call, repeats, time.perf_counter) for call in calls)
        return one_ms / two_ms


def time_brian2(
    case: Case, baselines: dict[str, Callable[..., Any]], spikes_ms: Floats
) -> dict[str, Any]:
    """Return each time of Brian2, the least that keeps its spikes, and our agreement with it."""
    simulator = sf.Simulator(case.neuron)
    work, name = case.draw(simulator, seed=0), f"{simulator.neuron.name}-{case.shape}"

    def run(target: str, precision: str, repeats: int = 1) -> Timed:
        baseline = BatchedBrian2(simulator.neuron, simulator.clock, target, precision)
        folder = sf.cache_folder() / "benchmark" / f"{name}-{precision}{'-quick' * case.quick}"
        return Timed(*baselines[target](baseline.run, *work, repeats, folder))

    runs = {way: run(*way) for way in product(baselines, PRECISIONS)}
    if not runs:
        return {"brian2_ms": np.nan, "agreement": np.nan}
    kept = {way: agreement(runs[way].spikes_ms, runs[way[0], "double"].spikes_ms) for way in runs}
    best = min((way for way in runs if kept[way] >= KEPT_SPIKES), key=lambda way: runs[way].loop_s)
    again = runs[best] if case.quick else run(*best, repeats=2)
    return {
        **{f"{target}_{precision}_ms": 1e3 * r.loop_s for (target, precision), r in runs.items()},
        "single_agreement": min(kept.values()),
        "brian2_ms": 1e3 * min(runs[best].loop_s, again.loop_s),
        "target": best[0],
        "precision": best[1],
        "agreement": min(agreement(spikes_ms, runs[t, "double"].spikes_ms) for t in baselines),
    }


def compare(case: Case, repeats: int, baselines: dict[str, Callable[..., Any]]) -> dict[str, Any]:
    """Return a row of the table. `baselines` says how to call a function for each Brian2 target."""
    simulator = sf.Simulator(case.neuron)
    if not simulator.is_compiled:
        raise sf.SpikefrontError(f"{case.neuron} does not run on the compiled backend here.")
    networks, input_ms = case.draw(simulator, seed=0)
    spikes_ms, name = simulator.first_spikes(networks, input_ms), simulator.neuron.name
    brian2 = time_brian2(case, baselines, spikes_ms)
    ours_ms = case.median_ms(simulator.first_spikes, repeats)
    row = {
        "neuron": name,
        "linear": simulator.linear is not None,
        "shape": case.shape,
        "connections": np.mean([network.n_connections for network in networks]),
        "ours_ms": ours_ms,
        **brian2,
        "times_brian2": brian2["brian2_ms"] / ours_ms,
        "two_threads": case.two_threads(repeats),
        "two_threads_tenfold": replace(case, n_samples=10 * case.n_samples).two_threads(repeats),
    }
    if case.neuron == "srm_alpha":
        loop = partial(numba_loop.first_spikes, simulator)
        row["numba_ms"] = case.median_ms(loop, repeats)
        row["numba_agreement"] = agreement(spikes_ms, loop(networks, input_ms))
    return row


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


def for_the_manual(table: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "neuron": ("neuron", "`{}`"),
        "shape": ("networks", "{}"),
        "ours_ms": ("ours (ms)", "{:.3g}"),
        "brian2_ms": ("Brian2 (ms)", "{:,.0f}"),
        "precision": ("its precision", "{}"),
        "times_brian2": ("times Brian2", "**{:.0f}**"),
        "numba_ms": ("Numba (ms)", "{:.0f}"),
        "two_threads": ("two threads against one", "{:.1f}"),
        "two_threads_tenfold": ("the same on 5,250 samples", "{:.1f}"),
    }
    return formatted(table, columns)


def claims(table: pd.DataFrame, first: pd.DataFrame) -> Iterator[Claim]:
    def at_least(claim: str, rows: pd.DataFrame, column: str, goal: float) -> Iterator[Claim]:
        if len(rows := rows.dropna(subset=column)):
            worst = rows.sort_values(column).iloc[0]
            measured = f"{worst[column]:.5g} ({worst['neuron']}, {worst['shape']})"
            measured += f" to {rows[column].max():.5g}"
            yield Claim(claim, f"target: {goal:g} or more", measured, worst[column] >= goal)

    for shape, rows in table.groupby("shape", sort=False):
        for kind, own, goal in (
            ("the alpha neuron", rows[rows["neuron"] == "srm_alpha"], 100),
            ("nonlinear neurons", rows[~rows["linear"]], 25),
        ):
            yield from at_least(f"Times Brian2 for {kind}, {shape}", own, "times_brian2", goal)
    yield from at_least("Share of spikes on Brian2's step", table, "agreement", KEPT_SPIKES)
    dense = table[table["shape"] == "dense"]
    yield from at_least("Two threads against one, dense", dense, "two_threads", 1.7)
    yield from at_least("The same on ten times the samples", dense, "two_threads_tenfold", 1.7)
    if len(first):
        peak = first["peak_mb"].max()
        yield Claim(
            "Peak memory of a process", "target: under 500 MB", f"{peak:.0f} MB", peak < 500
        )


def main(experiment: Experiment) -> None:
    args, quick = experiment.args, experiment.quick
    neurons = args.neuron or (["srm_alpha", OWN_NEURON] if quick else NEURONS)
    shapes = args.shapes or (["dense"] if quick else list(SHAPES))
    experiment.table("hardware", hardware(), show=True)

    # This comes first, as a child's peak memory starts at its parent's.
    call = here if quick else from_cold
    cold = [] if args.no_cold else neurons
    first = pd.DataFrame([call(first_use, neuron, shapes, quick) for neuron in cold])
    experiment.table("first_use", first, show=bool(cold))

    cases = [Case(neuron, shape, quick) for neuron in neurons for shape in shapes]
    with ProcessPoolExecutor(1) as cython, ProcessPoolExecutor(1) as standalone:
        pools = dict(zip(TARGETS, (cython, standalone), strict=True))
        targets = ([] if quick else TARGETS) if args.brian2 is None else args.brian2
        baselines = {target: in_process_of(pools[target]) for target in targets}
        if quick and not baselines:
            baselines["numpy"] = here
        repeats = 1 if quick else args.repeats
        table = pd.DataFrame(
            [compare(case, repeats, baselines) for case in tqdm(cases, disable=None, leave=False)]
        )
    experiment.table("simulator", table, show=True)
    experiment.markdown("simulator", for_the_manual(table))
    for linear, times in table.groupby("linear")["times_brian2"]:
        kind = "linear" if linear else "nonlinear"
        print(f"All rows of {kind} neurons: {times.min():.0f} to {times.max():.0f} times Brian2.")
    experiment.claims(claims(table, first))


if __name__ == "__main__":
    parser = options(__doc__, neuron=None, jobs=False)
    parser.add_argument("--neuron", nargs="+", help="names or model files (all, and a user's own)")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, help="kinds of network (all)")
    parser.add_argument("--brian2", nargs="*", choices=TARGETS, help="Brian2's targets (both)")
    parser.add_argument("--repeats", type=positive, default=21, help="our calls (%(default)s)")
    parser.add_argument("--no-cold", action="store_true", help="skip compile time and memory")
    with Experiment(parser.parse_args()) as experiment:
        main(experiment)

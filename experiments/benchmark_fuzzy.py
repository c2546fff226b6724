"""Time a fuzzy network's training and prediction beside stock Brian2 standalone, one core each.

The work is one fold of 5-fold cross-validation. Every simulation that it asks for is recorded.
Brian2 then runs the middle-sized call of each stage, and its time is scaled to the stage's samples.
Only Brian2's simulation loop counts, and all times are CPU times. Each stage takes the faster of
double and single precision, unless single changes more than 0.1% of its spike counts. Brian2's
projects stay in the cache, so a second run builds nothing. There are three baselines:

one by one     the whole network on one sample after another, as such networks are usually written
batched        the whole network, with the samples of a batch side by side
same calls     also our shortcut: during learning, the rules' spikes are replayed and not simulated
"""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Claim, Experiment, formatted, options, positive
from common.fuzzy import TABLES, folds
from common.fuzzy_brian2 import Replayed, replay
from common.machine import hardware
from common.stock import KEPT_SPIKES, PRECISIONS
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

import spikefront as sf
from spikefront.coding import regular_trains
from spikefront.fuzzy import Design
from spikefront.simulation import TrainJob

GOAL = 10
#: Our time and Brian2's, as columns and in words.
PAIRS = [
    ("whole", "one_by_one", "all of `fit` and `predict`", "one sample after another"),
    ("whole", "batched", "all of `fit` and `predict`", "a batch of samples in one network"),
    ("simulator", "same_calls", "the simulator alone", "batched, and replaying the rules' spikes"),
]


class Recorder(sf.Simulator):
    """A simulator that keeps each job that it runs, with its CPU time."""

    def __init__(self, design: Design):
        super().__init__(design.neuron, design.duration_ms, design.dt_ms)
        self.calls: list[tuple[TrainJob, float]] = []

    def run_trains(self, job: TrainJob) -> Any:
        began = time.process_time()
        result = super().run_trains(job)
        self.calls.append((job, time.process_time() - began))
        return result


class Work:
    """Training and prediction on one fold."""

    def __init__(self, name: str, quick: bool):
        self.training, self.test = next(folds(name, repeats=1))
        settings: dict[str, Any] = {"duration_ms": 50} if quick else {}
        self.design = Design(**settings)
        self.recorder = recorder = Recorder(self.design)

        class Recorded(Design):
            def simulator(self, *_: Any, **__: Any) -> sf.Simulator:
                return recorder

        self.recorded = Recorded(**settings)

    def whole_s(self) -> float:
        """Return the time of ``fit`` and ``predict``."""
        began = time.process_time()
        sf.FuzzySpikingClassifier(design=self.design).fit(*self.training).predict(self.test[0])
        return time.process_time() - began

    def calls(self) -> list[tuple[TrainJob, float]]:
        """Return the simulations that this work needs, with their times."""
        self.recorder.calls = []
        fitted: Any = (
            sf.FuzzySpikingClassifier(design=self.recorded).fit(*self.training).classifier_
        )
        trains = regular_trains(fitted.coding.apply(self.test[0]), self.design.duration_ms)
        self.recorder.spike_trains(fitted.network, trains, fitted.wired().pathways)
        return self.recorder.calls


def stage_of(job: TrainJob) -> str:
    if job.circuit.network.n_hidden:
        return "whole network"
    if job.fields is None:
        return "rules"
    return "outputs, learning" if job.keep_fields else "outputs, frozen"


def spelled_out(job: TrainJob, n_samples: int | None = None) -> TrainJob:
    """Return a job, or its first samples, with the synapses of each sample."""
    inputs, fields = (
        job.inputs[:n_samples],
        job.circuit.fields if job.fields is None else job.fields,
    )
    fields = np.broadcast_to(fields[:n_samples], (len(inputs), *fields.shape[1:]))
    circuit = replace(job.circuit, prepared={})  # What our kernel has prepared cannot be pickled.
    return job._replace(circuit=circuit, inputs=inputs, fields=fields, keep_fields=True)


def time_brian2(
    jobs: list[TrainJob], simulator: sf.Simulator, folder: Path | None, repeats: int
) -> tuple[Replayed, list[str], list[float]]:
    """Return the replay in double precision, and each job's faster precision and its time."""
    runs = {}
    for precision in PRECISIONS:
        arguments = simulator.neuron, simulator.clock, jobs, precision
        if folder:
            with ProcessPoolExecutor(1) as pool:
                runs[precision] = pool.submit(
                    replay, *arguments, folder / precision, repeats
                ).result()
        else:
            runs[precision] = replay(*arguments, None, repeats)
    double, single = runs["double"], runs["single"]
    kept = [
        np.mean(a == b) >= KEPT_SPIKES for a, b in zip(single.counts, double.counts, strict=True)
    ]
    faster = np.less(single.loops_s, double.loops_s) & kept
    precisions = np.where(faster, "single", "double").tolist()
    return double, precisions, np.where(faster, single.loops_s, double.loops_s).tolist()


def compare(name: str, repeats: int, quick: bool, standalone: bool) -> dict[str, Any]:
    work = Work(name, quick)
    with threadpool_limits(1):  # The first run compiles, and measures the design's weights.
        whole_s = np.median([work.whole_s() for _ in range(repeats + 1)][1:])
        runs = [work.calls() for _ in range(repeats + 1)][1:]
    simulator_s = np.median([sum(seconds for _, seconds in calls) for calls in runs])
    stages: dict[str, list[TrainJob]] = {}
    for job, _ in runs[0]:
        stages.setdefault(stage_of(job), []).append(job)
    typical = {
        stage: spelled_out(sorted(jobs, key=lambda job: len(job.inputs))[len(jobs) // 2])
        for stage, jobs in stages.items()
    }
    typical["alone"] = spelled_out(typical["whole network"], 1)
    simulator, folder = work.design.simulator(), f"fuzzy-{name}{'-quick' * quick}"
    project = sf.cache_folder() / "benchmark" / folder if standalone else None
    stock, precisions, loops_s = time_brian2(
        [*typical.values()], simulator, project, 1 if quick else 5
    )
    each_s = {s: t / len(typical[s].inputs) for s, t in zip(typical, loops_s, strict=True)}
    samples = {stage: sum(len(job.inputs) for job in jobs) for stage, jobs in stages.items()}
    same_s = sum(each_s[stage] * count for stage, count in samples.items())
    # A whole network runs the rules in each presentation, and needs no separate pass for them.
    learning = sum(count for stage, count in samples.items() if stage.startswith("outputs"))
    ours = [simulator.run_trains(job) for job in typical.values()]
    pairs = list(zip(ours, stock.counts, stock.weights, strict=True))
    return {
        "table": name,
        "presentations": learning + samples["whole network"],
        "ours_whole_ms": 1e3 * whole_s,
        "ours_simulator_ms": 1e3 * simulator_s,
        "one_by_one_ms": 1e3 * each_s["alone"] * (learning + samples["whole network"]),
        "batched_ms": 1e3 * (same_s + each_s["rules"] * (learning - samples["rules"])),
        "same_calls_ms": 1e3 * same_s,
        "equal_counts": np.hstack([(own.counts == c).ravel() for own, c, _ in pairs]).mean(),
        "weight_difference": max(np.abs(own.fields[..., 0] - w).max() for own, _, w in pairs),
        "single_stages": "; ".join(
            s for s, p in zip(typical, precisions, strict=True) if p == "single"
        ),
        "brian2_build_s": stock.build_s,
    }


def first_use(quick: bool) -> float:
    """Return how much longer the first training takes: it checks the models and compiles."""
    work, marks = Work("iris", quick), [time.perf_counter()]
    for _ in range(2):
        work.whole_s()
        marks.append(time.perf_counter())
    return float(-np.diff(marks, 2)[0])


def for_the_manual(table: pd.DataFrame) -> pd.DataFrame:
    rows = pd.DataFrame(
        (row["table"], *words, row[f"ours_{ours}_ms"], row[f"{theirs}_ms"])
        for _, row in table.iterrows()
        for ours, theirs, *words in PAIRS
    ).set_axis(["table", "ours", "Brian2", "ours (ms)", "Brian2 (ms)"], axis=1)
    rows["times Brian2"] = rows["Brian2 (ms)"] / rows["ours (ms)"]
    styles = ["{}", "{}", "{}", "{:.0f}", "{:,.0f}", "**{:.1f}**"]
    return formatted(rows, {n: (n, style) for n, style in zip(rows.columns, styles, strict=True)})


def claims(table: pd.DataFrame) -> Iterator[Claim]:
    for ours, theirs, what, how in PAIRS:
        words = f"Ours ({what}) is at least {GOAL} times as fast as Brian2's loop ({how})"
        times = table[f"{theirs}_ms"] / table[f"ours_{ours}_ms"]
        measured = ", ".join(f"{n} {t:.1f}" for n, t in zip(table["table"], times, strict=True))
        yield Claim(words, f"target: {GOAL} times or more", measured, times.min() >= GOAL)
    equal, apart = table["equal_counts"].min(), table["weight_difference"].max()
    yield Claim(
        "Both give the same spike counts and weights",
        "target: 99.9% of counts",
        f"{equal:.3%} of counts; weights within {apart:.1g}",
        equal >= KEPT_SPIKES and apart < 1e-6,
    )


def main(experiment: Experiment) -> None:
    args, quick = experiment.args, experiment.quick
    experiment.table("hardware", hardware(), show=True)
    names, repeats = (["iris"], 1) if quick else (args.tables, args.repeats)
    table = pd.DataFrame(
        [compare(name, repeats, quick, args.standalone or not quick) for name in names]
    )
    if not quick:
        with (
            tempfile.TemporaryDirectory() as cache,
            ProcessPoolExecutor(1, env={"SPIKEFRONT_CACHE": cache}) as pool,
        ):
            table["ours_first_use_s"] = pool.submit(first_use, quick).result()
    experiment.table("fuzzy", table, show=True)
    experiment.markdown("fuzzy", for_the_manual(table))
    experiment.claims(claims(table))


if __name__ == "__main__":
    parser = options(__doc__, neuron=None, jobs=False)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=["iris", "cancer"])
    parser.add_argument("--repeats", type=positive, default=11, help="our runs (%(default)s)")
    parser.add_argument("--standalone", action="store_true", help="compile Brian2 in a quick run")
    with Experiment(parser.parse_args()) as experiment:
        main(experiment)

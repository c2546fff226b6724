"""Time a fuzzy network's training and prediction beside stock Brian2 standalone, one core each.

The work is one fold of 5-fold cross-validation. Every simulation that it asks for is recorded.
Brian2 then runs the middle-sized call of each stage, and its time is scaled to the stage's samples.
Only Brian2's simulation loop counts, and all times are CPU times. There are three baselines:

one by one     the whole network on one sample after another, as such networks are usually written
batched        the whole network, with the samples of a batch side by side
same calls     also our shortcut: during learning, the rules' spikes are replayed and not simulated
"""

import tempfile
import time
from collections.abc import Iterator
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
from common import Claim, Experiment, options, positive
from common.fuzzy import TABLES, folds
from common.fuzzy_brian2 import replay
from common.machine import hardware
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

import spikefront as sf
from spikefront.files import cache_folder
from spikefront.fuzzy import Design
from spikefront.simulation.trains import TrainJob

GOAL = 10


class Work:
    """Training and prediction on one fold, with the simulations that they ask for."""

    def __init__(self, name: str, quick: bool):
        self.training, self.test = next(folds(name, repeats=1))
        self.design = Design(duration_ms=50) if quick else Design()

    def run(self) -> tuple[float, float, dict[str, list[TrainJob]]]:
        """Return the whole time, the time in the simulator, and the jobs of each stage."""
        stages: dict[str, list[TrainJob]] = {}
        run_trains, seconds = sf.Simulator.run_trains, []

        def recorded(simulator: sf.Simulator, job: TrainJob) -> Any:
            began = time.process_time()
            result = run_trains(simulator, job)
            seconds.append(time.process_time() - began)
            stages.setdefault(stage_of(job), []).append(job)
            return result

        with mock.patch.object(sf.Simulator, "run_trains", recorded):
            began = time.process_time()
            sf.FuzzySpikingClassifier(design=self.design).fit(*self.training).predict(self.test[0])
            return time.process_time() - began, sum(seconds), stages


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
    return job._replace(inputs=inputs, fields=fields, keep_fields=True)


def compare(name: str, repeats: int, quick: bool) -> dict[str, Any]:
    work = Work(name, quick)
    with threadpool_limits(1):
        runs = [work.run() for _ in range(repeats + 1)][1:]  # The first compiles.
    whole_s, simulator_s = np.median([run[:2] for run in runs], axis=0)
    stages, simulator = runs[0][2], work.design.simulator()
    typical = {
        stage: spelled_out(sorted(jobs, key=lambda job: len(job.inputs))[len(jobs) // 2])
        for stage, jobs in stages.items()
    }
    typical["alone"] = spelled_out(typical["whole network"], 1)
    arguments = simulator.neuron, simulator.clock, list(typical.values())
    if quick:
        stock = replay(*arguments, None, 1)
    else:
        with ProcessPoolExecutor(1) as pool:
            folder = cache_folder() / "benchmark" / f"fuzzy-{name}"
            stock = pool.submit(replay, *arguments, folder, 5).result()
    each_s = {s: t / len(typical[s].inputs) for s, t in zip(typical, stock.loops_s, strict=True)}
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
        "brian2_build_s": stock.build_s,
    }


def first_use(quick: bool) -> float:
    """Return how much longer the first training takes: it checks the models and compiles."""
    work, marks = Work("iris", quick), [time.perf_counter()]
    for _ in range(2):
        work.run()
        marks.append(time.perf_counter())
    return float(-np.diff(marks, 2)[0])


def claims(table: pd.DataFrame) -> Iterator[Claim]:
    for ours, theirs, words in (
        ("whole", "one_by_one", "All of fit and predict against Brian2's loop, one by one"),
        ("whole", "batched", "All of fit and predict against Brian2's loop, batched"),
        ("simulator", "same_calls", "Our simulator against Brian2's loop, on the same calls"),
    ):
        times = table[f"{theirs}_ms"] / table[f"ours_{ours}_ms"]
        measured = ", ".join(f"{n} {t:.1f}" for n, t in zip(table["table"], times, strict=True))
        yield Claim(words, f"target: {GOAL} times or more", measured, times.min() >= GOAL)
    equal, apart = table["equal_counts"].min(), table["weight_difference"].max()
    yield Claim(
        "Both give the same spike counts and weights",
        "target: 99.9% of counts",
        f"{equal:.3%} of counts; weights within {apart:.1g}",
        equal >= 0.999 and apart < 1e-6,
    )


def main(experiment: Experiment) -> None:
    args, quick = experiment.args, experiment.quick
    experiment.table("hardware", hardware(), show=True)
    names, repeats = (["iris"], 1) if quick else (args.tables, args.repeats)
    table = pd.DataFrame([compare(name, repeats, quick) for name in names])
    if not quick:
        with (
            tempfile.TemporaryDirectory() as cache,
            ProcessPoolExecutor(1, env={"SPIKEFRONT_CACHE": cache}) as pool,
        ):
            table["ours_first_use_s"] = pool.submit(first_use, quick).result()
    experiment.table("fuzzy", table, show=True)
    experiment.claims(claims(table))


if __name__ == "__main__":
    parser = options(__doc__, neuron=None, jobs=False)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=["iris", "cancer"])
    parser.add_argument("--repeats", type=positive, default=11, help="our runs (%(default)s)")
    with Experiment(parser.parse_args()) as experiment:
        main(experiment)

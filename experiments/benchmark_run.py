"""Time one whole run of the preset jin2007 beside the same algorithm in plain DEAP and Brian2.

Our time is that of spikefront.evolve on the cancer table, with a warm kernel cache. The baseline is
timed on a sample of generations, evenly spread, and scaled to the whole run: each starts from our
run's population at that point. It builds one batched Brian2 network a generation on the Cython
target, with a warm cache; C++ standalone would compile anew for each. CPU times, one core each.
"""

import random
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from common import Claim, Experiment, options, positive
from common.batched_brian2 import BatchedBrian2
from common.machine import hardware
from common.plain_deap import Individual, PlainDeap, survivors

import spikefront as sf
from spikefront.coding import Coding


def sample_baseline(
    X: Any, y: Any, method: sf.Jin2007, target: str, n_samples: int
) -> Iterator[dict[str, float]]:
    """Yield the baseline's times in the middle of each of `n_samples` equal parts of the run."""
    search, simulator = method.start(X, y), sf.Simulator(method.neuron)
    brian2 = BatchedBrian2(simulator.neuron, simulator.clock, target)
    input_ms = Coding.of(search.task.coding).apply(search.training.samples)
    baseline = PlainDeap(brian2, method, input_ms, search.training.labels)
    random.seed(0)
    for part in range(n_samples):
        while search.generation < int((part + 0.5) * method.generations / n_samples):
            search.step()
        parents = [Individual(map(int, search.encode(x.genome))) for x in search.loop.population]
        baseline.evaluate(parents)  # Not timed, so this is also where Brian2 compiles.
        parents = survivors(parents, len(parents))

        baseline.loop_s, began = 0.0, time.process_time()
        children, _ = baseline.generation(parents)
        seconds = time.process_time() - began

        ours = search.evaluate([search.decode("".join(map(str, child))) for child in children])
        theirs = np.array([child.fitness.values for child in children])
        empty = np.isnan(ours[:, 1]) & np.isinf(theirs[:, 1])
        yield {
            "generation": search.generation + 1,
            "seconds": seconds,
            "brian2_loop_s": baseline.loop_s,
            "same_objectives": (np.isclose(ours, theirs).all(axis=1) | empty).mean(),
        }


def main(experiment: Experiment) -> None:
    data, method = sf.load_dataset("cancer"), sf.Jin2007(neuron=experiment.args.neuron)
    X, y, target, n_samples = data.X_train, data.y_train, "cython", experiment.args.samples
    if experiment.quick:
        method = method.replace(population_size=10, generations=2)
        X, y, target, n_samples = X[:20], y[:20], "numpy", 1
    experiment.table("hardware", hardware(), show=True)

    sf.evolve(X, y, method.replace(generations=0))  # Imports and compiles.
    began = time.process_time()
    sf.evolve(X, y, method)
    ours_s = time.process_time() - began

    samples = pd.DataFrame(sample_baseline(X, y, method, target, n_samples))
    experiment.table("generations", samples, show=True)
    theirs_s, loop_s = samples[["seconds", "brian2_loop_s"]].mean() * method.generations
    times = {"ours_s": ours_s, "baseline_s": theirs_s, "of_which_brian2_loop_s": loop_s}
    experiment.table("run", pd.DataFrame([times]), show=True)
    same = samples["same_objectives"].mean()
    experiment.claims(
        [
            Claim(
                "A whole run is at least 25 times faster than plain DEAP on batched Brian2",
                "target: 25 or more",
                f"{theirs_s / ours_s:.1f}: {ours_s:.2f} s against {theirs_s:.1f} s, "
                f"scaled from {n_samples} of {method.generations} generations",
                theirs_s / ours_s >= 25,
            ),
            Claim(
                "Both give the same objectives to at least 99% of the baseline's children",
                "target: 99% or more",
                f"{same:.1%}",
                same >= 0.99,
            ),
        ]
    )


if __name__ == "__main__":
    parser = options(__doc__, jobs=False)
    parser.add_argument(
        "--samples", type=positive, default=15, help="baseline generations to time (%(default)s)"
    )
    with Experiment(parser.parse_args()) as experiment:
        main(experiment)

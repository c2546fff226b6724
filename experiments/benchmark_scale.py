"""The time of each feature and the memory that it adds, at a large size and at a tenth of it.

Each case runs in a process of its own, on one core, with a warm kernel cache unless it says
otherwise. Tables are random, with ten informative features. Searches run a fixed few generations,
so that the two sizes do the same amount of searching.

Added memory is the peak during the work, less what the process held before it: the table, and the
libraries that a small run of the case loaded. Times of cases are CPU times. Needs Linux with glibc.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Claim, Experiment, formatted, options
from common.machine import added_mb, hardware, peak_mb
from joblib.externals.loky import ProcessPoolExecutor

import spikefront as sf
from spikefront.data import Dataset
from spikefront.report import write_report

Work = Callable[[], Any]
#: Less added memory than this counts as this much: it is within the allocator's own noise.
LEAST_MB = 1.0


def table(n_rows: int, n_features: int = 20, n_classes: int = 3) -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(n_rows, n_features)), np.arange(n_rows) % n_classes
    X[:, :10] += 1.5 * rng.normal(size=(n_classes, 10))[y]
    return X, y


def fit(n_rows: int = 5000, n_features: int = 20, n_classes: int = 3, **settings: Any) -> Work:
    model = sf.ParetoSpikingClassifier(**{"generations": 3, **settings})
    return partial(model.fit, *table(n_rows, n_features, n_classes))


def fit_fuzzy(n_rows: int) -> Work:
    return partial(sf.FuzzySpikingClassifier().fit, *table(n_rows))


def series(n_samples: int = 200, n_steps: int = 60) -> tuple[Any, Any]:
    rng, y = np.random.default_rng(0), np.arange(n_samples) % 3
    phase = np.linspace(0, 6, n_steps) * (1 + y[:, None]) + rng.uniform(0, 6, (n_samples, 1))
    return rng.normal(np.sin(phase)[:, None], 1, (n_samples, 2, n_steps)), y


def events(n_channels: int) -> tuple[Any, Any]:
    """Each channel fires ten times in each of 500 samples, near a time that the class decides."""
    rng, y = np.random.default_rng(0), np.arange(500) % 10
    sample, channel, _ = np.indices((500, n_channels, 10)).reshape(3, -1)
    time_ms = rng.normal(rng.uniform(100, 900, (10, n_channels))[y[sample], channel], 50)
    return sf.Events(sample, channel, time_ms.clip(0)), y


def fit_signals(X: Any, y: Any) -> Work:
    return partial(sf.SignalSpikingClassifier(generations=2, effort=0.05).fit, X, y)


def predict_signals(n_samples: int) -> Work:
    return partial(fit_signals(*series())().predict, series(n_samples)[0])


def predict(make: Callable[[int], Work], n_rows: int) -> Work:
    return partial(make(500)().predict, table(n_rows)[0])


def report(n_rows: int) -> Work:
    X, y = table(n_rows, n_classes=10)
    rows, labels = pd.DataFrame(X).add_prefix("x"), pd.Series(y, name="label")
    front = sf.evolve(rows, labels, sf.SparseSearch(generations=3)).scored(rows, labels)
    data = Dataset("random", rows, rows, labels, labels, ())

    def write() -> None:
        with tempfile.TemporaryDirectory() as folder:
            write_report(Path(folder, "report.html"), front, data, "")

    return write


def simulate(n_networks: int = 100, duration_ms: float = 50) -> Work:
    simulator, rng = sf.Simulator("izhikevich", duration_ms), np.random.default_rng(0)
    networks = sf.random_networks(n_networks, simulator.response.firing_weight, rng)
    return partial(simulator.first_spikes, networks, rng.uniform(0, duration_ms / 8, (525, 10)))


def simulate_large(n_hidden: int) -> Work:
    """Each neuron hears ten of those before it, and the output hears all."""
    simulator, rng = sf.Simulator("srm_alpha"), np.random.default_rng(0)
    hidden = np.arange(10, 10 + n_hidden)
    source = [*rng.integers(hidden.repeat(10)), *hidden]
    target = [*hidden.repeat(10), *[10 + n_hidden] * n_hidden]
    weight = rng.uniform(-1, 2, len(source)) * simulator.response.firing_weight
    network = sf.Network(10, n_hidden, 1, source, target, weight, rng.uniform(0, 3, len(source)))
    return partial(simulator.first_spikes, [network], rng.uniform(0, 6, (5250, 10)))


def spike_trains(duration_ms: float) -> Work:
    simulator, rng = sf.Simulator("lif", duration_ms), np.random.default_rng(0)
    (network,) = sf.random_networks(1, simulator.response.firing_weight / 4, rng)
    input_ms = rng.uniform(0, duration_ms, (100, 10, int(duration_ms / 50) + 1))
    simulator.spike_trains(network, input_ms[:1])  # loads the kernel
    return partial(simulator.spike_trains, network, input_ms)


#: Each case: what makes its work from a size, and its large size.
CASES: dict[str, tuple[Callable[[int], Work], int]] = {
    "fit: rows": (lambda n: fit(n_rows=n), 100_000),
    "fit: features": (lambda n: fit(n_features=n), 1000),
    "fit: classes": (lambda n: fit(n_classes=max(2, n)), 20),
    "fit: rows, with 1,000 features and 20 classes": (lambda n: fit(n, 1000, 20), 100_000),
    "fit: population": (lambda n: fit(500, population_size=n, generations=1), 1000),
    "fit the preset: population": (
        lambda n: fit(525, 10, 2, preset="jin2007", population_size=n, generations=30),
        1000,
    ),
    "predict: rows": (partial(predict, fit), 1_000_000),
    "fuzzy fit: rows": (fit_fuzzy, 20_000),
    "fuzzy predict: rows": (partial(predict, fit_fuzzy), 100_000),
    "signal fit: series": (lambda n: fit_signals(*series(n)), 100_000),
    "signal fit: steps": (lambda n: fit_signals(*series(n_steps=n)), 10_000),
    "signal fit: channels of events": (lambda n: fit_signals(*events(n)), 700),
    "signal predict: series": (predict_signals, 100_000),
    "report: rows": (report, 100_000),
    "first spikes: networks": (simulate, 1000),
    "first spikes: neurons": (simulate_large, 1000),
    "first spikes: ms": (lambda n: simulate(duration_ms=n), 5000),
    "spike trains: ms": (spike_trains, 5000),
}

#: The headings and formats of the manual's tables.
COLUMNS = {
    "case": ("case: what grows", "{}"),
    "command": ("command", "{}"),
    "size": ("size", "{:,}"),
    "seconds": ("seconds", "{:.2g}"),
    "added_mb": ("added MB", "{:,.1f}"),
    "tenth_seconds": ("seconds at a tenth", "{:.2g}"),
    "tenth_added_mb": ("added MB at a tenth", "{:,.1f}"),
}


def measure(name: str, size: int, small: int) -> dict[str, float]:
    """Return a case's time and added memory, after a `small` run; and its process's peak."""
    make = CASES[name][0]
    make(small)()
    work, seconds = make(size), []

    def timed() -> None:
        began = time.process_time()
        work()
        seconds.append(time.process_time() - began)

    return {"added_mb": added_mb(timed), "seconds": seconds[0], "peak_mb": peak_mb()}


def leak_mb(n_fits: int) -> float:
    """Return the growth of peak memory over as many fits again as have been made."""
    peaks = []
    for _ in range(2):
        for seed in range(n_fits):
            fit(300, generations=0, random_state=seed)()
        peaks.append(peak_mb())
    return peaks[1] - peaks[0]


def alone(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, env={"OPENBLAS_NUM_THREADS": "1"}) as pool:
        return pool.submit(function, *arguments).result()


def command(arguments: str, folder: Path, cache: dict[str, str]) -> dict[str, float]:
    began = time.perf_counter()
    line = [sys.executable, "-m", "spikefront", *arguments.split()]
    subprocess.run(line, cwd=folder, env=os.environ | cache, check=True, capture_output=True)
    return {"seconds": time.perf_counter() - began, "peak_mb": peak_mb(resource.RUSAGE_CHILDREN)}


def commands(folder: Path) -> Iterator[dict[str, Any]]:
    X, y = table(1_000_000)
    rows = pd.DataFrame(X.round(4)).add_prefix("x").assign(label=y)
    for name, n_rows in {"one": 1, "train": 500, "million": len(rows)}.items():
        rows[:n_rows].to_csv(folder / f"{name}.csv", index=False)
    cache = {"SPIKEFRONT_CACHE": str(folder / "cache")}
    for case, arguments in {
        "--help": "--help",
        "evolve cancer --preset jin2007, cold cache": "evolve cancer --preset jin2007 --out a",
        "evolve cancer --preset jin2007, warm cache": "evolve cancer --preset jin2007 --out b",
        "evolve, 500 rows": "evolve train.csv --out c",
        "fuzzy, 500 rows, first use": "fuzzy train.csv --out d",
        "predict one row": "predict c one.csv",
        "predict a million rows": "predict c million.csv",
        "export --to c": "export c --to c",
    }.items():
        yield {"command": case, **alone(command, arguments, folder, cache)}


def main(experiment: Experiment) -> None:
    quick, run = experiment.quick, (lambda f, *a: f(*a)) if experiment.quick else alone
    experiment.table("hardware", hardware(), show=True)
    rows = []
    for name in ["first spikes: networks"] if quick else experiment.args.only or CASES:
        size = 20 if quick else CASES[name][1]
        tenth, whole = (run(measure, name, n, max(1, size // 100)) for n in (size // 10, size))
        tenth = {f"tenth_{key}": value for key, value in tenth.items()}
        rows.append({"case": name, "size": size, **whole, **tenth})
    scale = pd.DataFrame(rows).set_index("case", drop=False)
    experiment.table("scale", scale)
    experiment.markdown("scale", formatted(scale, COLUMNS))
    growth = scale["seconds"] / scale["tenth_seconds"]
    swelling = scale["added_mb"] / scale["tenth_added_mb"].clip(lower=LEAST_MB)
    claims = [
        Claim(
            f"At ten times the size, {what} grows at most tenfold",
            "target",
            f"at most {ratio.max():.1f} times ({ratio.idxmax()})",
            ratio.max() <= 10,
        )
        for what, ratio in (("time", growth), ("the memory that the work adds", swelling))
    ]
    if not quick and not experiment.args.only:
        with tempfile.TemporaryDirectory() as folder:
            timed = pd.DataFrame(commands(Path(folder)))
        experiment.table("commands", timed)
        experiment.markdown(
            "commands", formatted(timed, COLUMNS | {"peak_mb": ("peak MB", "{:,.0f}")})
        )
        leaked, peak = alone(leak_mb, 8), scale["peak_mb"]["predict: rows"]
        claims += [
            Claim(
                "Predicting a million rows peaks under 1 GB in all",
                "target",
                f"{peak:.0f} MB",
                peak < 1000,
            ),
            Claim("Eight more fits add under 10 MB", "target", f"{leaked:.1f} MB", leaked < 10),
        ]
    experiment.claims(claims)


if __name__ == "__main__":
    parser = options(__doc__, neuron=None, jobs=False)
    parser.add_argument("--only", nargs="+", choices=CASES, metavar="CASE", help="some cases")
    with Experiment(parser.parse_args()) as experiment:
        main(experiment)

"""Accuracy on signals and events beside aeon's MiniRocket and a snnTorch network, and speed.

--data is a folder of NAME.npz files with a training and a test part, or of NAME_TRAIN.ts and
NAME_TEST.ts. The set "timing" is generated. The parts:

  fronts      the default search with lif, for each seed
  neurons     the same with izhikevich and adex, on the sets of --few
  minirocket  for each seed; this and the next two need the extra "rivals"
  snntorch    the snnTorch network, for one seed
  step        a training step beside snnTorch's on the same neurons and delays

Accuracies are those of the network with the lowest loss among those within a size. The seeds of a
set share one race, so only the first one's time is that of a whole front. Each fit is kept in
OUT/fits, and is not made again.
"""

import json
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Claim, Experiment, formatted, options, positive
from common.machine import hardware, peak_mb
from threadpoolctl import threadpool_limits

import spikefront as sf

RIVALS = ["minirocket", "snntorch"]
PARTS = ["fronts", "neurons", *RIVALS, "step"]
SIZES = [62, 125, 250, 500, 1000]
FEW = ["gunpoint", "vowels", "epilepsy"]
NEURONS = ["izhikevich", "adex"]
#: A set, a size and the accuracy wanted there.
TARGETS = [
    ("mnist1d", 1000, 0.94),
    ("mnist1d", 500, 0.91),
    ("spoken_digits", 500, 0.97),
    ("cortex", 500, 0.75),
]
QUICK = {"max_terminals": 62, "generations": 0, "effort": 0.01}


def timing(n_samples: int, seed: int) -> tuple[sf.Events, Any]:
    """Return 10 patterns of 40 spikes on 20 channels, at any time among 60 other spikes.

    Each spike is jittered by 4 ms or lost. All channels fire equally often in all classes.
    """
    rng, labels = np.random.default_rng(seed), np.arange(n_samples) % 10
    pattern = np.random.default_rng(2007).uniform(0, 150, (10, 20, 2))[labels]
    pattern = rng.normal(pattern + rng.uniform(10, 300, (n_samples, 1, 1)), 4).clip(0)
    time_ms = np.dstack([pattern, rng.uniform(0, 470, (n_samples, 20, 3))])
    sample, channel, _ = kept = np.nonzero(np.less(rng.random(time_ms.shape), 0.85))
    return sf.Events(sample, channel, time_ms[kept]), labels


@cache
def split(source: Path | str) -> tuple[Any, Any, Any, Any]:
    """Return the training samples and labels, and then the test samples and labels."""
    if isinstance(source, str):
        return *timing(400, 0), *timing(1000, 1)
    test = source.with_name(source.name.replace("_TRAIN", "_TEST"))
    data = sf.load_dataset(source, test=None if test == source else test)
    return data.X_train, np.asarray(data.y_train), data.X_test, np.asarray(data.y_test)


def fronts(source: Path | str, **settings: Any) -> Callable[[int], dict[str, float]]:
    X, y, X_test, y_test = split(source)
    method = sf.SignalSearch(**settings)
    start = cache(partial(method.start, X, y))

    def fit(seed: int) -> dict[str, float]:
        method.replace(**QUICK).start(*sf.make_gestures(8)).step()  # compiles the kernels
        began = time.process_time()
        search = start().anew(seed)
        while not search.done:
            search.step()
        front, seconds = search.front(), time.process_time() - began
        table = front.table
        result = {"seconds": seconds, "peak_mb": peak_mb()}
        for size in SIZES:
            if len(within := table["search_loss"][table["terminals"] <= size]):
                found = front.classifiers[within.index[int(within.argmin())]]
                result[str(size)] = float((found.predict(X_test) == y_test).mean())
        return result

    return fit


def rival(name: str, source: Path | str, seed: int) -> dict[str, float]:
    from common import signal_rivals

    fit = signal_rivals.minirocket if name == "minirocket" else signal_rivals.convolutions
    return fit(*split(source), seed)


def runs(experiment: Experiment, sources: dict[str, Path | str]) -> Iterator[dict[str, Any]]:
    """Yield each fit that is kept, after making those of the parts that were asked for."""
    args, quick = experiment.args, experiment.quick
    (folder := experiment.out / ("quick-fits" if quick else "fits")).mkdir(exist_ok=True)
    methods = {"lif": "fronts", **dict.fromkeys(NEURONS, "neurons")}
    for method, part in (methods | {name: name for name in RIVALS}).items():
        for name, source in sources.items():
            if part in RIVALS:
                fit: Callable[[int], dict[str, float]] = partial(rival, method, source)
            else:
                fit = fronts(source, neuron=method, **(QUICK if quick else {}))
            wanted = part in args.parts and (part != "neurons" or name in args.few)
            for seed in range(1 if quick or method == "snntorch" else args.seeds):
                if not (path := folder / f"{name}-{method}-{seed}.json").exists() and wanted:
                    path.write_text(json.dumps(fit(seed)))
                if path.exists():
                    found = json.loads(path.read_text())
                    yield {"set": name, "method": method, "seed": seed, **found}


def claims(every: pd.DataFrame, n_samples: dict[str, int]) -> Iterator[Claim]:
    means = {
        name: own.groupby("set").mean(numeric_only=True) for name, own in every.groupby("method")
    }
    if (ours := means.get("lif")) is None:
        return
    for name, size, least in TARGETS:
        if name in ours.index:
            found, claim = ours[str(size)][name], f"{name}: {least:.0%} with {size} terminals"
            yield Claim(claim, "target", f"{found:.1%}", found >= least)
    others = ours.index.difference([*FEW, "timing", *(name for name, _, _ in TARGETS)])
    for names in (FEW, ["timing"], list(others)) if "minirocket" in means else ():
        if len(gaps := (ours["250"] - means["minirocket"]["accuracy"]).reindex(names).dropna()):
            claim = f"{', '.join(gaps.index)}: within 2 points of MiniRocket with 250 terminals"
            yield Claim(claim, "target", f"{100 * gaps.mean():+.1f} points", gaps.mean() >= -0.02)
    for neuron in (one for one in NEURONS if one in means):
        gaps = (means[neuron]["250"] - ours["250"]).dropna()
        claim = f"{neuron} is within 3 points of lif with 250 terminals on {', '.join(gaps.index)}"
        yield Claim(claim, "target", f"{100 * gaps.mean():+.1f} points", gaps.mean() >= -0.03)
    first = every.query("method == 'lif' and seed == 0").set_index("set")
    few = [name for name in first.index if n_samples[name] < 1000]
    for what, names, most in ("under 1,000 samples", few, 30), ("mnist1d", ["mnist1d"], 180):
        if len(seconds := first["seconds"].reindex(names).dropna()):
            measured = f"at most {seconds.max():.0f} s ({seconds.idxmax()})"
            yield Claim(f"A front for {what}: {most} s", "target", measured, seconds.max() < most)
    peak = first["peak_mb"].max()
    yield Claim("A front takes under 1 GB", "target", f"at most {peak:.0f} MB", peak < 1000)


def step() -> Iterator[Claim]:
    from common.signal_rivals import training_steps

    ours, theirs, same = training_steps()
    yield Claim(
        "A training step is 30 times as fast as snnTorch's, and 99% of logits are the same",
        "target",
        f"{1e3 * ours:.2f} against {1e3 * theirs:.0f} ms: {theirs / ours:.0f} times; {same:.1%}",
        theirs >= 30 * ours and same >= 0.99,
    )


def main(experiment: Experiment) -> None:
    args, sources = experiment.args, dict[str, Path | str]()
    for path in sorted(
        [*args.data.glob("*.npz"), *args.data.glob("*_TRAIN.ts")] if args.data else []
    ):
        sources[path.stem.removesuffix("_TRAIN")] = path
    sources["timing"] = "timing"
    sources = {name: own for name, own in sources.items() if name in (args.only or sources)}
    if experiment.quick:
        args.parts = [part for part in args.parts if part == "fronts"]
    experiment.table("hardware", hardware(), show=True)
    found: list[Claim] = []
    with threadpool_limits(1):
        if {"fronts", "neurons", *RIVALS}.intersection(args.parts):
            experiment.table("runs", every := pd.DataFrame(runs(experiment, sources)))
            means = every.groupby(["set", "method"]).mean().reset_index()
            columns = {name: (name, "{}") for name in ("set", "method")}
            columns |= {name: (name, "{:.1%}") for name in [*map(str, SIZES), "accuracy"]}
            experiment.markdown("accuracy", formatted(means, columns))
            found += claims(every, {name: len(split(own)[1]) for name, own in sources.items()})
        found += step() if "step" in args.parts else ()
    experiment.claims(found)


if __name__ == "__main__":
    parser = options(__doc__, neuron=None, jobs=False)
    parser.add_argument("--data", type=Path, help="the folder of the sets in files")
    parser.add_argument("--only", nargs="+", metavar="SET", help="some sets")
    parser.add_argument("--few", nargs="+", default=FEW, metavar="SET", help="(%(default)s)")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="(all)")
    parser.add_argument("--seeds", type=positive, default=5, help="seeds from 0 (%(default)s)")
    with Experiment(parser.parse_args()) as experiment:
        main(experiment)

"""Test error within the limits of a chip, beside a small MLP that is treated the same way.

--tables is a folder with NAME-train.csv and NAME-test.csv, each with its label last. Errors are
means over seeds and, where chips differ, over chips that no training has seen. The MLP has 16
hidden units, and is trained through the same rounding and mismatch. It has no delays, and no limit
on its fan-in. Each fit is kept in OUT/fits, and is not made again.
"""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Claim, Experiment, options, positive
from common.fits import BUILT_IN, compile_kernel, split
from common.machine import hardware
from common.peers import mlp_on_chips
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import spikefront as sf
from spikefront.runs import run_jobs

CHIPS = {
    "free": sf.Hardware(),
    "mismatch": sf.Hardware(weight_bits=4, weight_mismatch=0.1),
    "short": sf.Hardware(weight_bits=4, max_delay_steps=15),
    "all": sf.Hardware(weight_bits=4, max_delay_steps=31, max_fan_in=16, weight_mismatch=0.1),
}
#: No choice in the search within limits was tried on these.
UNSEEN = ["cancer1", "glass1", "heart1", "thyroid1", "iris"]
TABLES = {
    **dict.fromkeys(["digits", "yinyang"], ("free", "mismatch", "short")),
    **dict.fromkeys(["wine", "breast_cancer"], ("free", "mismatch")),
    **dict.fromkeys(UNSEEN, ("free", "all")),
}
MOST = {"digits": 250, "yinyang": 60}


def fit(task: tuple[str, str, int, Path | None, dict[str, Any], Path]) -> dict[str, Any]:
    table, chip, seed, folder, settings, fits = task
    if (path := fits / f"{table}-{chip}-{seed}.json").exists():
        return dict(json.loads(path.read_text()))
    X, X_test, y, y_test = split(table, seed, folder)
    compile_kernel(settings["neuron"])
    model = sf.ParetoSpikingClassifier(
        **settings, hardware=CHIPS[chip], max_connections=MOST.get(table), random_state=seed
    )
    with threadpool_limits(1):
        start = time.process_time()
        model.fit(X, y)
        seconds, scaler = time.process_time() - start, StandardScaler().fit(X)
        rows = scaler.transform(X), y, scaler.transform(X_test)
        answers, size = mlp_on_chips(*rows, seed, CHIPS[chip])
    curves = model.classifier_.tolerance(X_test, y_test, seed)
    error = curves.set_index(["perturbation", "level"])["error"]
    result = {
        "table": table,
        "chip": chip,
        "seed": seed,
        "error": error.get(("hardware", 1), error["none", 0]),
        "connections": model.network_.n_connections,
        "seconds": seconds,
        "8 bits": error["bits", 8],
        "4 bits": error["bits", 4],
        "10% mismatch": error["mismatch", 0.1],
        "mlp": float((answers != y_test).mean()),
        "mlp weights": size,
    }
    path.write_text(json.dumps(result))
    return result


def claims(means: pd.DataFrame) -> Iterator[Claim]:
    error, free = means["error"], means.xs("free", level="chip")
    for table, chip, most in (
        ("digits", "mismatch", 0.05),
        ("yinyang", "mismatch", 0.06),
        ("digits", "short", 0.06),
        ("yinyang", "short", 0.06),
    ):
        if (table, chip) in error:
            claim = f"{table}, {CHIPS[chip]}: at most {most:.0%} with {MOST[table]} connections"
            yield Claim(claim, "target", f"{error[table, chip]:.2%}", error[table, chip] <= most)
    for tables, chip, most in (
        (["wine"], "mismatch", 0.02),
        (["breast_cancer"], "mismatch", 0.02),
        (UNSEEN, "all", 0.03),
    ):
        if tables := [table for table in tables if table in free.index]:
            cost = np.mean([error[table, chip] - error[table, "free"] for table in tables])
            claim = f"{', '.join(tables)}, {CHIPS[chip]}: within {100 * most:g} points of no limits"
            yield Claim(claim, "target", f"{100 * cost:+.2f} points", cost <= most)
    cost = free["8 bits"] - free["error"]
    yield Claim(
        "Without limits, rounding to 8 bits costs at most half a point on each table",
        "target",
        f"{100 * cost.min():+.2f} to {100 * cost.max():+.2f} points",
        cost.max() <= 0.005,
    )
    ratio = means["seconds"].drop("free", level="chip").div(free["seconds"], level="table")
    yield Claim(
        "A fit takes at most three times as long as one without limits, on each table",
        "target",
        f"{ratio.min():.1f} to {ratio.max():.1f} times",
        ratio.max() <= 3,
    )


def main(experiment: Experiment) -> None:
    args, settings = experiment.args, {"neuron": experiment.args.neuron}
    names, seeds = [name for name in TABLES if args.tables or name in BUILT_IN], range(args.seeds)
    if experiment.quick:
        names, seeds = ["iris"], range(1)
        settings |= {"generations": 0, "population_size": 4}
    (fits := experiment.out / ("quick-fits" if experiment.quick else "fits")).mkdir(exist_ok=True)
    tasks = [
        (name, chip, seed, args.tables, settings, fits)
        for seed in seeds
        for name in names
        for chip in TABLES[name]
    ]
    runs = pd.DataFrame(run_jobs(fit, tasks, jobs=args.jobs, progress="Fitting"))
    means = runs.groupby(["table", "chip"], sort=False).mean()
    experiment.table("hardware", hardware(), show=True)
    experiment.table("runs", runs)
    shown = means.assign(
        ours=[f"{e:.1%} / {n:.0f}" for e, n in means[["error", "connections"]].to_numpy()],
        MLP=[f"{e:.1%} / {n:,.0f}" for e, n in means[["mlp", "mlp weights"]].to_numpy()],
    )
    experiment.markdown("errors", shown[["ours", "MLP"]].reset_index())
    afterwards = means.xs("free", level="chip")[["error", "8 bits", "4 bits", "10% mismatch"]]
    experiment.markdown("afterwards", afterwards.map("{:.1%}".format).reset_index())
    experiment.claims(claims(means))


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--tables", type=Path, help="the folder of the tables in files")
    parser.add_argument("--seeds", type=positive, default=5, help="seeds from 0 (%(default)s)")
    with Experiment(parser.parse_args()) as experiment:
        main(experiment)

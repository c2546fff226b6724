"""The time of a default fit on one core and on two, and whether both give the same front.

Each case runs in a process of its own, after a small fit has loaded the libraries and the kernel.
The time on two cores includes the start of any helper process. Times are by the clock, so the
machine must be idle.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
from common import Claim, Experiment, formatted, options
from common.machine import hardware
from loky import ProcessPoolExecutor
from sklearn.base import clone
from sklearn.datasets import make_classification

import spikefront as sf

TARGET = 1.6
CHIP = sf.Hardware(weight_bits=4, weight_mismatch=0.1)


def table(n_rows: int) -> Any:
    return make_classification(n_rows, 16, n_informative=8, n_classes=4, random_state=0)


#: Each case: its estimator, what makes its data from a size, and that size.
CASES: dict[str, tuple[Callable[[], Any], Callable[[int], Any], int]] = {
    "a table of 4,000 rows": (sf.ParetoSpikingClassifier, table, 4000),
    "a table of 1,000 rows, with made-up ones": (sf.ParetoSpikingClassifier, table, 1000),
    "4,000 rows, 4 bits, 10% mismatch": (
        partial(sf.ParetoSpikingClassifier, hardware=CHIP),
        table,
        4000,
    ),
    "400 gestures": (sf.SignalSpikingClassifier, sf.make_gestures, 400),
}
COLUMNS = {
    "case": ("fit", "{}"),
    "one": ("one core (s)", "{:.1f}"),
    "two": ("two cores (s)", "{:.1f}"),
    "gain": ("gain", "{:.2f}"),
}


def timed(case: str, quick: bool) -> dict[str, Any]:
    make, data, size = CASES[case]
    model, short = make(), {"generations": 0, "population_size": 2, "effort": 0.02}
    brief = clone(model).set_params(**{k: v for k, v in short.items() if k in model.get_params()})
    brief.fit(*data(80))
    seconds, fronts, samples = [], [], data(80 if quick else size)
    for n_jobs in (1, 2):
        began = time.perf_counter()
        fronts.append(
            clone(brief if quick else model).set_params(n_jobs=n_jobs).fit(*samples).front_
        )
        seconds.append(time.perf_counter() - began)
    one, two = seconds
    return {
        "case": case,
        "one": one,
        "two": two,
        "gain": one / two,
        "same": fronts[0].equals(fronts[1]),
    }


def main(experiment: Experiment) -> None:
    rows = []
    for case in list(CASES)[: 1 if experiment.quick else None]:
        with ProcessPoolExecutor(1) as process:
            rows.append(process.submit(timed, case, experiment.quick).result())
    times = pd.DataFrame(rows)
    experiment.table("hardware", hardware(), show=True)
    experiment.table("times", times)
    experiment.markdown("cores", formatted(times, COLUMNS))
    gains = (
        Claim(
            f"{case}: {TARGET} times as fast on two cores", "target", f"{gain:.2f}", gain >= TARGET
        )
        for case, gain in zip(times["case"], times["gain"], strict=True)
    )
    same = f"{times['same'].sum()} of {len(times)}"
    experiment.claims(
        [*gains, Claim("The fronts are the same", "target", same, all(times["same"]))]
    )


if __name__ == "__main__":
    with Experiment(options(__doc__, neuron=None, jobs=False).parse_args()) as experiment:
        main(experiment)

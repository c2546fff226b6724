"""The default search with many neurons, on the first 1,000 training rows of Yin-Yang.

Without --data, it draws two classes that a circle divides. Fits are kept, so a run can be resumed.
"""

import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common.experiment import Claim, Experiment, formatted, options, positive
from common.fits import Fit, kept, split

import spikefront as sf

FOLDER = Path(__file__).with_name("neurons")
FILES = {path.stem: path for path in sorted(FOLDER.glob("*.toml"))}
NEURONS = ["srm_alpha", "izhikevich", "adex", "loihi_lif", *FILES]
COLUMNS = {
    "neuron": ("neuron", "`{}`"),
    "error": ("test error", "{:.1%}"),
    "size": ("connections", "{:.0f}"),
    "seconds": ("CPU s", "{:.0f}"),
}


def fit(name: str, rows: list[Any], **settings: Any) -> Fit:
    (X, X_test, y, y_test), began = rows, time.process_time()
    model = sf.ParetoSpikingClassifier(FILES.get(name, name), **settings).fit(X[:1000], y[:1000])
    seconds, error = time.process_time() - began, 1 - model.score(X_test, y_test)
    return {"error": error, "size": model.network_.n_connections, "seconds": seconds}


def main() -> None:
    parser = options(__doc__, neuron=None, jobs=False)
    parser.add_argument("--data", type=Path, help="the folder of yinyang-train.csv and -test.csv")
    parser.add_argument("--seeds", type=positive, default=1, help="for each neuron (%(default)s)")
    parser.add_argument("--neurons", nargs="+", choices=NEURONS, default=NEURONS, metavar="NAME")
    with Experiment(args := parser.parse_args()) as experiment:
        names, settings = list(dict.fromkeys([NEURONS[0], *args.neurons])), dict[str, Any]()
        if experiment.quick:
            names, settings = names[:2], {"generations": 0, "population_size": 4, "augment": False}
        if args.data:
            rows = split("yinyang", 0, args.data)
        else:
            points = np.random.default_rng(0).normal(size=(2, 100 if args.quick else 1000, 2))
            rows = [*points, *(np.linalg.norm(points, axis=2) > 1.2)]
        fits = []
        for seed in range(args.seeds):
            for name in names:
                make = partial(fit, name, rows, random_state=seed, **settings)
                one = kept(args.out / f"{name}-{seed}.json", make, data=str(args.data), **settings)
                fits.append({**one, "neuron": name, "seed": seed})
        table = pd.DataFrame(fits)[["seed", *COLUMNS]]
        means = table.groupby("neuron", sort=False, as_index=False).mean()
        experiment.table("fits", table)
        experiment.markdown("neurons", formatted(means, COLUMNS))
        behind = 100 * (means["error"] - means["error"][0]).round(9)
        experiment.claims(
            Claim(f"{name} is within 2 points of {names[0]}", "a target", f"{gap:+.1f}", gap <= 2)
            for name, gap in zip(names[1:], behind[1:], strict=True)
        )


if __name__ == "__main__":
    main()

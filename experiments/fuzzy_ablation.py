"""What clustering, tuning and Hebbian learning each add to a fuzzy network: take each out in turn.

The folds are those of fuzzy_tables.py; digits has one repeat. Silence counts as an error.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from common import Claim, Experiment, options, positive
from common.fuzzy import TABLES, Table, folds

import spikefront as sf
from spikefront.fuzzy import Clustering, ModifiedHebbian
from spikefront.runs import run_jobs

WHOLE, UNTAUGHT, BY_HAND = "all three", "no learning", "weights set by class"
VARIANTS: dict[str, dict[str, Any]] = {
    WHOLE: {},
    "no clustering": {"rules_per_class": 1},
    "no tuning": {"clustering": Clustering(freedom=None)},
    UNTAUGHT: {"learning": ModifiedHebbian(updates=0)},
    "no rescue": {"learning": ModifiedHebbian(rescue=None)},
}
#: The weight of a rule on its own class where it is set, and not learned.
SET_WEIGHT = 0.7


def set_by_class(fitted: Any, training: Table) -> Any:
    """Return a classifier in which each rule excites only the class whose cluster it is."""
    labels = pd.Index(fitted.classes).get_indexer(pd.Index(training[1]))
    rates = fitted.coding.apply(training[0])
    # Which class a rule belongs to depends only on the sizes of the classes.
    own = Clustering().fit(rates, labels, np.random.default_rng(0)).clusters.classes
    shares = 1 / np.bincount(own)
    outputs = SET_WEIGHT * fitted.gain * np.diag(shares / shares.max())[own]
    weight = np.append(fitted.network.weight[: -outputs.size], outputs)
    return fitted.replace(network=fitted.network.replace(weight=weight))


def one_fold(task: tuple[str, int, Table, Table, str]) -> dict[str, Any]:
    name, fold, training, test, neuron = task
    fitted = {
        variant: sf.FuzzySpikingClassifier(neuron, random_state=fold, **own)
        .fit(*training)
        .classifier_
        for variant, own in VARIANTS.items()
    }
    fitted[BY_HAND] = set_by_class(fitted[UNTAUGHT], training)
    accuracies = {variant: 1 - one.measure(*test)["error"] for variant, one in fitted.items()}
    commonest = (test[1] == training[1].mode()[0]).mean()
    return {"table": name, "fold": fold, **accuracies, "commonest class": commonest}


def claims(means: pd.DataFrame) -> Iterator[Claim]:
    def listed(gains: pd.Series[float]) -> str:
        return ", ".join(f"{name} {100 * gain:+.1f}" for name, gain in gains.items())

    above = means[UNTAUGHT] - means["commonest class"]
    claim = "Without learning, no table is more than a point above its commonest class"
    yield Claim(claim, "target", listed(above), above.max() <= 0.01)
    gain = means[WHOLE] - means[BY_HAND]
    claim = "On no table are learned weights more than a point behind those set by class"
    yield Claim(claim, "target", listed(gain), gain.min() >= -0.01)
    for part in ("clustering", "tuning"):
        gain = means[WHOLE] - means[f"no {part}"]
        claim = f"In the mean over the tables, {part} adds at least a point"
        yield Claim(claim, "target", listed(gain), gain.mean() >= 0.01)


def main(experiment: Experiment) -> None:
    args, quick = experiment.args, experiment.quick
    tasks = [
        (name, fold, *rows, args.neuron)
        for name in (["wine"] if quick else args.tables)
        for fold, rows in enumerate(
            islice(folds(name, 1 if name == "digits" else args.repeats), 1 if quick else None)
        )
    ]
    rows = pd.DataFrame(run_jobs(one_fold, tasks, args.jobs, progress="folds"))
    means = rows.drop(columns="fold").groupby("table", sort=False).mean()
    experiment.table("folds", rows)
    experiment.markdown("ablation", means.map("{:.1%}".format).reset_index())
    experiment.claims(claims(means))


if __name__ == "__main__":
    parser = options(__doc__, neuron="lif")
    parser.add_argument("--tables", nargs="+", default=[*TABLES, "digits"], help="names or files")
    parser.add_argument("--repeats", type=positive, default=5, help="of 5 folds (%(default)s)")
    with Experiment(parser.parse_args()) as experiment:
        main(experiment)

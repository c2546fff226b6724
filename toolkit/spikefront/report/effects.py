"""What each feature does to the decisions: it is set to a value, and the rows are decided again.

Weights cannot tell this. An input of a category fires late where the category holds, so a
negative weight from it to an output can favour that output's class.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront.arrays import Floats
from spikefront.classifier import Classifier
from spikefront.coding.columns import typed
from spikefront.coding.readouts import lowest
from spikefront.coding.schemes import MOST_CATEGORIES
from spikefront.evolution import Front
from spikefront.hardware import Chips
from spikefront.network import Population
from spikefront.plots.style import number

_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
#: A category with fewer rows could be a name, and is not tried.
_COMMON_ROWS = 5
_MOST_SHOWN_VALUES = 8
#: The fewest and the most rows that are decided again.
_ROWS = (30, 200)
#: The input spikes that are simulated for the chosen network, and for all others together.
_SPIKES = 4_000_000
#: A class is favoured by a value that gives it this share of the rows more.
_NOTABLE = 0.02


@dataclass(frozen=True)
class Outcome:
    """The decisions when a feature has one value in every row."""

    value: str
    #: The share of the rows that each class gets. A last one is silence that counts as an error.
    shares: Floats
    #: The class that gains the most rows, if any gains notably, and the share that it gains.
    favoured: int | None
    gain: float


@dataclass(frozen=True)
class Effect:
    """The outcomes of one feature's values."""

    feature: str
    #: The share of the decisions that change, as a mean over the values.
    changed: float
    outcomes: list[Outcome]


@dataclass(frozen=True)
class Effects:
    """The effects of a network's features, the strongest first."""

    n_rows: int
    #: The `Outcome.shares` of the rows as they are.
    shares: Floats
    features: list[Effect]


class Trials:
    """Training rows, and the values that each feature is set to in them."""

    def __init__(self, front: Front, table: pd.DataFrame, labels: NDArray[np.intp]):
        read = front.features[front.features < table.shape[1]]
        self._names, self._n_networks = table.columns, len(front)
        used = typed(table.iloc[:, read])
        self._values = {place: _values(used[self._names[place]]) for place in read.tolist()}
        self._n_values = max(map(len, self._values.values()), default=0)
        # The classes take turns, so that a rare one is among the first rows too.
        order = np.random.default_rng(0).permutation(len(labels))
        turn = pd.Series(order).groupby(labels[order]).cumcount()
        rows = table.iloc[order[np.argsort(turn, kind="stable")[: _ROWS[1]]]]
        # Row n of these has every feature at its value number n.
        values = {self._names[n]: pd.Series(own.values()) for n, own in self._values.items()}
        self._rows = pd.concat([pd.DataFrame(values), rows], ignore_index=True)[table.columns]

    def effects(self, classifier: Classifier, is_chosen: bool) -> Effects | None:
        """Try each value of each feature that a network reads, if it reads any column."""
        features, n_classes = classifier.coding.features, len(classifier.classes)
        own = {n: list(values) for n, values in self._values.items() if n in features and values}
        if not own:
            return None
        trials = [(feature, value) for feature in own for value in range(len(own[feature]))]
        spikes = len(trials) * classifier.coding.most_spikes(classifier.clock)
        n_rows = int(np.clip(_SPIKES // (spikes * (1 if is_chosen else self._n_networks)), *_ROWS))
        given, *tried = self._decided(classifier, trials, n_rows)
        plain, *each = (
            np.bincount(one, minlength=n_classes + 1) / len(one) for one in (given, *tried)
        )
        results, found = zip(each, tried, strict=True), []
        for feature, values in own.items():
            outcomes, changed = [], []
            for value, (shares, decided) in zip(values, results, strict=False):
                best = int(np.argmax(gains := shares - plain))
                favoured = best if gains[best] >= _NOTABLE else None
                outcomes.append(Outcome(value, shares, favoured, gains[best]))
                changed.append(np.mean(decided != given))
            telling = sorted(np.argsort(changed, kind="stable")[-_MOST_SHOWN_VALUES:])
            shown = [outcomes[place] for place in telling]
            found.append(Effect(str(self._names[feature]), float(np.mean(changed)), shown))
        return Effects(len(given), plain, sorted(found, key=lambda effect: -effect.changed))

    def _decided(
        self, classifier: Classifier, trials: list[tuple[int, int]], n_rows: int
    ) -> list[NDArray[np.intp]]:
        """Return the classes of the rows as they are, and then in each trial.

        An input reads one feature, so encoded rows can be mixed, and nothing is encoded twice.
        """
        task, readout = classifier.task(self._rows[: self._n_values + n_rows]), classifier.readout
        values, rows = np.split(task.inputs.T if readout.ONCE else task.inputs, [self._n_values])
        blocks = np.repeat(rows[None], 1 + len(trials), axis=0)
        for block, (feature, value) in zip(blocks[1:], trials, strict=True):
            block[:, task.features == feature] = values[value, task.features == feature]
        mixed = np.concatenate(blocks)
        task = replace(task, inputs=np.ascontiguousarray(mixed.T if readout.ONCE else mixed))
        if (stream := task.chips.tables.stream) is not None:
            # A row keeps its noise, so that only the value can change its class.
            stream = np.tile(stream[self._n_values :], len(blocks))
            task = replace(task, chips=Chips(replace(task.chips.tables, stream=stream)))
        spikes = task.spikes(Population.of([classifier.network]), [classifier.pathways])
        label, _, silent = lowest(readout.cost(spikes)[0], readout.priority)
        label[silent & readout.SILENCE_IS_ERROR] = len(classifier.classes)
        return list(label.reshape(len(blocks), -1))


def _values(column: pd.Series[Any]) -> dict[str, Any]:
    """Return the values to try, by their words: common categories, or rounded quantiles."""
    values: dict[str, Any] = {}
    if column.dtype == "category":
        counts = column.value_counts()[:MOST_CATEGORIES]
        values = {str(name): name for name in counts.index[counts >= _COMMON_ROWS]}
    elif column.dtype.kind == "b":
        values = {"false": False, "true": True}
    elif len(distinct := np.unique(known := column.dropna().to_numpy(float))) > 1:
        levels = np.quantile(known, _QUANTILES, method="nearest")
        if not np.ptp(levels):
            levels = np.quantile(distinct, _QUANTILES, method="nearest")
        decimals = 1 - int(np.floor(np.log10(np.ptp(levels))))
        rounded = [round(level, decimals) for level in levels.tolist()]
        values = {number(level + 0.0, digits=12): level for level in rounded}
    return values | ({"(missing)": np.nan} if column.isna().sum() >= _COMMON_ROWS else {})

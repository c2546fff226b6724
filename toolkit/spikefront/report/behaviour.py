"""What each network does with the data, at a cost that does not grow with the table."""

import base64
from typing import Any

import numpy as np
import pandas as pd

from spikefront.classifier import Classifier
from spikefront.coding import as_table
from spikefront.coding.labels import class_numbers
from spikefront.data import Dataset
from spikefront.evolution import Front
from spikefront.network import Floats
from spikefront.plots.activity import Activity, activities
from spikefront.plots.confusion import confusion
from spikefront.plots.style import number

#: Rows times networks in the confusion matrices of one part of the data.
_DECISIONS = 100_000
_FEWEST_ROWS = 1000
_MOST_SAMPLED_CLASSES = 12
#: The points of all potentials on a page, and the fewest and most of one.
_POINTS = 600_000
_POINTS_OF_ONE = (60, 2000)


class Behaviour:
    """The rows on which the networks of one front are shown."""

    def __init__(self, front: Front, dataset: Dataset):
        first, self._n_networks = front.classifiers[0], len(front)
        self._parts = {
            name: (as_table(X, first.coding.columns), class_numbers(y, first.classes, len(X)))
            for name, X, y in (
                ("training", dataset.X_train, dataset.y_train),
                ("test", dataset.X_test, dataset.y_test),
            )
            if len(X)
        }
        most, rng = max(_FEWEST_ROWS, _DECISIONS // len(front)), np.random.default_rng(0)
        self._drawn = {}
        for name, (table, labels) in self._parts.items():
            rows = np.sort(rng.choice(len(table), min(most, len(table)), replace=False))
            self._drawn[name] = table.iloc[rows], labels[rows]
        counts = np.bincount(self._parts["training"][1] + 1)[1:]
        commonest = np.argsort(-counts, kind="stable")[:_MOST_SAMPLED_CLASSES]
        #: The classes of which a row is shown.
        self.sampled: list[int] = sorted(commonest[counts[commonest] > 0].tolist())
        self._origins, tables = [], []
        for label in self.sampled:
            # The first row, whatever the networks make of it, so that no success is picked out.
            name = [name for name, (_, labels) in self._parts.items() if label in labels][-1]
            table, labels = self._parts[name]
            self._origins.append(name)
            tables.append(table.iloc[[int(np.argmax(labels == label))]])
        self._rows = pd.concat(tables, ignore_index=True)

    def confusions(self, classifier: Classifier, whole: bool) -> list[dict[str, Any]]:
        """Return a matrix for each part of the data, which is a random draw unless `whole`."""
        found, n = [], len(classifier.classes)
        for name, (table, labels) in (self._parts if whole else self._drawn).items():
            decisions, total = classifier.decide(table), len(self._parts[name][1])
            matrix = confusion(classifier, decisions, labels)
            wrong = len(table) - np.trace(matrix.counts[:n, :n])
            drawn = "" if total == len(table) else f", drawn at random from {total:,}"
            rules = (("tied", decisions.tied.sum()), ("silent", decisions.silent.sum()))
            found.append(
                {
                    "title": f"{wrong:,} wrong of {len(table):,} {name} rows{drawn}"
                    + "".join(f" · {count:,} {what}" for what, count in rules if count),
                    "rows": matrix.true[n:],
                    "columns": matrix.predicted[n:],
                    "cells": np.column_stack(
                        [np.argwhere(matrix.counts), matrix.counts[matrix.counts > 0]]
                    ).tolist(),
                }
            )
        return found

    def samples(self, classifier: Classifier, neurons: list[int]) -> list[dict[str, Any]]:
        """Return the spikes and potentials of `neurons` for a row of each sampled class."""
        decisions, found = classifier.decide(self._rows), []
        for place, activity in enumerate(activities(classifier, self._rows)):
            true, given = self.sampled[place], decisions.label[place]
            verdict = f"The first {self._origins[place]} row of “{classifier.classes[true]}” is "
            answer = classifier.classes[given]
            verdict += "classified correctly" if given == true else f"taken for “{answer}”"
            if decisions.silent[place]:
                verdict += ", because no output fires"
                verdict += "; that counts as an error" * classifier.silence_is_error
            verdict += ", by the rule for ties." if decisions.tied[place] else "."
            share = _POINTS // (self._n_networks * len(self.sampled) * len(activity.values))
            drawn = _activity(activity, neurons, int(np.clip(share, *_POINTS_OF_ONE)))
            found.append({"verdict": verdict, **drawn})
        return found


def _activity(activity: Activity, neurons: list[int], most_points: int) -> dict[str, Any]:
    time, n_inputs = activity.time_ms, len(activity.spikes_ms) - len(activity.values)
    stride = -(-len(time) // most_points)
    potentials: list[dict[str, Any] | None] = [None] * len(activity.spikes_ms)
    ranges = []
    for potential in dict.fromkeys(activity.potentials):
        (own,) = np.nonzero([other == potential for other in activity.potentials])
        values, level = activity.values[own], potential.threshold
        known = np.append(values[np.isfinite(values)], [] if level is None else level)
        low, span = known.min(), np.ptp(known) or 1.0
        ranges.append(f"{potential.title} from {number(low)} to {number(low + span)}")
        for place, levels in zip(own, _bytes((values - low) / span, stride), strict=True):
            threshold = None if level is None else round((level - low) / span, 3)
            potentials[n_inputs + place] = {"levels": levels, "threshold": threshold}
    return {
        "once": activity.once,
        "end_ms": float(time[-1]),
        "step_ms": float(time[min(stride, len(time) - 1)]),
        "key": f"Bars are spikes, and dashed lines thresholds. Curves show {'; '.join(ranges)}.",
        "spikes": [[round(t, 4) for t in activity.spikes_ms[n].tolist()] for n in neurons],
        "potentials": [potentials[neuron] for neuron in neurons],
    }


def _bytes(shares: Floats, stride: int) -> list[str]:
    """Encode rows of values from 0 to 1 as the page reads them, with the peak of each stride."""
    starts = np.arange(-(stride // 2), shares.shape[1], stride).clip(0)
    peaks = np.fmax.reduceat(shares, starts, axis=1)
    levels = np.where(np.isfinite(peaks), 1.5 + 254 * peaks, 0).astype(np.uint8)
    return [base64.b64encode(row.tobytes().rstrip(b"\0")).decode() for row in levels]

"""What each network does with the data, at a cost that does not grow with the table."""

import base64
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from spikefront.arrays import Floats
from spikefront.classifier import Classifier
from spikefront.coding.labels import class_numbers
from spikefront.data import Dataset
from spikefront.evolution import Front
from spikefront.plots.activity import Activity, activities
from spikefront.plots.confusion import Confusion, confusion
from spikefront.plots.layout import targets
from spikefront.plots.style import number
from spikefront.report.effects import Trials
from spikefront.report.typical import typical_rows

#: Rows times networks in the confusion matrices of one part of the data.
_DECISIONS = 100_000
_FEWEST_ROWS = 1000
_MOST_SAMPLED_CLASSES = 12
#: In a network with more neurons, those that fire last show only their spikes.
_MOST_POTENTIALS = 40
#: The points of all potentials on a page, and the fewest and most of one.
_POINTS = 600_000
_POINTS_OF_ONE = (60, 2000)


class Behaviour:
    """The rows on which the networks of one front are shown."""

    def __init__(self, front: Front, dataset: Dataset):
        first, self._n_networks = front.classifiers[0], len(front)
        self._parts = {
            name: (first.coding.samples(X), class_numbers(y, first.classes, len(X)))
            for name, X, y in (
                ("training", dataset.X_train, dataset.y_train),
                ("test", dataset.X_test, dataset.y_test),
            )
            if len(X)
        }
        most, rng = max(_FEWEST_ROWS, _DECISIONS // len(front)), np.random.default_rng(0)
        self._drawn = {}
        for name, (samples, labels) in self._parts.items():
            rows = np.sort(rng.choice(len(samples), min(most, len(samples)), replace=False))
            self._drawn[name] = samples.take(rows), labels[rows]
        training, labels = self._parts["training"]
        table = first.coding.table(training)
        self.trials = Trials(front, table, labels)
        counts = np.bincount(labels + 1)[1:]
        #: The error of always giving the commonest class, on the last part of the data.
        self.guessing = np.mean([*self._parts.values()][-1][1] != counts.argmax())
        commonest = np.argsort(-counts, kind="stable")[:_MOST_SAMPLED_CLASSES]
        wanted = sorted(commonest[counts[commonest] > 0].tolist())
        #: For each class that has one, a made-up row and whether it comes from that class's own.
        self.typical = typical_rows(front, table, labels, wanted)
        self._rows = pd.DataFrame([row for row, _ in self.typical.values()], columns=table.columns)

    def confusions(self, classifier: Classifier, whole: bool) -> Iterator[tuple[str, Confusion]]:
        """Yield a title and a matrix for each part of the data: a random draw, unless `whole`."""
        for name, (samples, labels) in (self._parts if whole else self._drawn).items():
            decisions, total = classifier.decide(samples), len(self._parts[name][1])
            wrong = classifier.readout.wrong(decisions, labels).sum()
            title = f"{wrong:,} wrong of {len(samples):,} {name} rows"
            title += f", drawn at random from {total:,}" * (total > len(samples))
            for what, count in (("tied", decisions.tied.sum()), ("silent", decisions.silent.sum())):
                title += f" · {count:,} {what}" * bool(count)
            yield title, confusion(classifier, decisions, labels)

    def samples(self, classifier: Classifier, neurons: list[int]) -> Iterator[dict[str, Any]]:
        """Yield the spikes and potentials of `neurons` for each typical row."""
        classes, n_outputs = [*map(str, classifier.classes)], classifier.network.n_outputs
        points = _POINTS // (self._n_networks * max(1, len(self.typical)))
        each = activities(classifier, self._rows), *classifier.decide(self._rows)
        for (true, (_, is_own)), shown, given, tied, silent in zip(
            self.typical.items(), *each, strict=True
        ):
            verdict = (
                f"A made-up row that is typical of “{classes[true]}” is "
                if is_own
                else f"“{classes[true]}” has too few different rows to show their average. A row "
                "made up from the chosen network's answers is "
            )
            verdict += "classified correctly" if given == true else f"taken for “{classes[given]}”"
            if silent:
                verdict += ", because no output fires"
                verdict += "; that counts as an error." if classifier.silence_is_error else "."
            else:
                verdict += ", by the rule for ties. " if tied else ". "
                verdict += classifier.readout.account(classes, shown.spikes_ms[-n_outputs:], given)
            marked = [(shown.time.place(ms), name) for name, ms in targets(classifier, 14)]
            yield {"verdict": verdict, "targets": marked, **_lanes(shown, neurons, points)}


def _lanes(shown: Activity, neurons: list[int], points: int) -> dict[str, Any]:
    """Return the spikes of `neurons`, and their potentials in about this many points in all."""
    time, n_inputs = shown.time_ms, len(shown.spikes_ms) - len(shown.values)
    first_spikes = [train[0] if len(train) else np.inf for train in shown.spikes_ms[n_inputs:]]
    traced = np.argsort(first_spikes, kind="stable")[:_MOST_POTENTIALS]
    stride = -(-len(time) // int(np.clip(points // len(traced), *_POINTS_OF_ONE)))
    values, level = shown.values[traced], shown.potential.threshold
    known = np.append(values[np.isfinite(values)], [] if level is None else level)
    low, high = known.min(), known.max()
    if level is not None and level > (rest := values[0, 0]):
        # Deep inhibition would flatten all that happens between rest and threshold.
        low = max(low, rest - (level - rest))
    span = high - low or 1.0
    encoded = dict(zip(traced + n_inputs, _bytes((values - low) / span, stride), strict=True))
    return {
        "ends_ms": shown.time.ends,
        "ticks": shown.time.ticks(most=6),
        "step_ms": float(time[min(stride, len(time) - 1)]),
        "key": "Bars are spikes"
        + ", and dashed horizontal lines thresholds" * (level is not None)
        + f". Curves show {shown.potential.title} from {number(low)} to {number(high)}"
        + (", and are cut off below that." if low > known.min() else "."),
        "threshold": None if level is None else round(1 + 254 * (level - low) / span),
        "spikes": [[round(t, 4) for t in shown.spikes_ms[n].tolist()] for n in neurons],
        "potentials": [encoded.get(neuron) for neuron in neurons],
    }


def _bytes(shares: Floats, stride: int) -> list[str]:
    """Encode lines of values from 0 to 1 as the page reads them, with the peak of each stride."""
    starts = np.arange(-(stride // 2), shares.shape[1], stride).clip(0)
    peaks = np.fmax.reduceat(shares, starts, axis=1)
    levels = np.where(np.isfinite(peaks), 1.5 + 254 * peaks.clip(0), 0).astype(np.uint8)
    return [base64.b64encode(line.tobytes().rstrip(b"\0")).decode() for line in levels]

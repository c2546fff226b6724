"""What each network does with the data, at a cost that does not grow with the table."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from spikefront.classifier import Classifier
from spikefront.coding.labels import class_numbers
from spikefront.data import Dataset
from spikefront.evolution import Front
from spikefront.plots.activity import activities
from spikefront.plots.confusion import Confusion, confusion
from spikefront.report.effects import Trials
from spikefront.report.lanes import lanes

#: Rows times networks in the confusion matrices of one part of the data.
_DECISIONS = 100_000
_FEWEST_ROWS = 1000
_MOST_SAMPLED_CLASSES = 12
#: The points of all curves on a page.
_POINTS = 600_000


class Behaviour:
    """The samples on which the networks of one front are shown."""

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
        self.trials = Trials(front, first.coding.table(training), labels)
        counts = np.bincount(labels + 1)[1:]
        #: The error of always giving the commonest class, on the last part of the data.
        self.guessing = np.mean([*self._parts.values()][-1][1] != counts.argmax())
        commonest = np.argsort(-counts, kind="stable")[:_MOST_SAMPLED_CLASSES]
        wanted = sorted(commonest[counts[commonest] > 0].tolist())
        #: `typical` has each class with a made-up sample, and whether that comes from its own.
        self._made_up, self.typical = front.chosen.coding.typical(
            training, labels, wanted, front.features, lambda X: front.chosen.decide(X).label
        )

    def confusions(self, classifier: Classifier, whole: bool) -> Iterator[tuple[str, Confusion]]:
        """Yield a title and a matrix for each part of the data: a random draw, unless `whole`."""
        for name, (samples, labels) in (self._parts if whole else self._drawn).items():
            decisions, total = classifier.decide(samples), len(self._parts[name][1])
            wrong = classifier.readout.wrong(decisions, labels).sum()
            title = f"{wrong:,} wrong of {len(samples):,} {name} {classifier.coding.SAMPLE}s"
            title += f", drawn at random from {total:,}" * (total > len(samples))
            for what, count in (("tied", decisions.tied.sum()), ("silent", decisions.silent.sum())):
                title += f" · {count:,} {what}" * bool(count)
            yield title, confusion(classifier, decisions, labels)

    def samples(self, classifier: Classifier, neurons: list[int]) -> Iterator[dict[str, Any]]:
        """Yield the verdict on each typical sample, and its course through `neurons`."""
        if not self.typical:
            return
        classes, noun = [*map(str, classifier.classes)], classifier.coding.SAMPLE
        points = _POINTS // (self._n_networks * len(self.typical))
        each = activities(classifier, self._made_up), *classifier.decide(self._made_up)
        for (true, is_own), shown, given, tied, silent in zip(
            self.typical.items(), *each, strict=True
        ):
            verdict = (
                f"A made-up {noun} that is typical of “{classes[true]}” is "
                if is_own
                else f"“{classes[true]}” has too few different {noun}s to show their average. A "
                f"{noun} made up from the chosen network's answers is "
            )
            verdict += "classified correctly" if given == true else f"taken for “{classes[given]}”"
            if silent:
                verdict += ", because no output fires"
                verdict += "; that counts as an error." if classifier.silence_is_error else "."
            else:
                verdict += ", by the rule for ties. " if tied else ". "
                outputs = [*shown.spikes_ms.values(), *shown.evidence]
                outputs = outputs[-classifier.network.n_outputs :]
                verdict += classifier.readout.account(classes, outputs, given)
            yield {"verdict": verdict, **lanes(classifier, shown, neurons, points)}

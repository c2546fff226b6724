"""The rows that the default search trains on, and how far its probabilities can be believed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from spikefront.arrays import Floats
from spikefront.classifier import FirstSpikeClassifier, Task, TrainingSet
from spikefront.coding.readouts import FAR, softmin
from spikefront.evolution.committee import Committee, mixed, shares
from spikefront.evolution.made_up_rows import filled, rows_lacking, rows_wanted
from spikefront.evolution.sparse.genome import GraphGenome
from spikefront.network import Population

#: The most rows, and rows times features, that the search trains on.
_MOST_ROWS, _MOST_CELLS = 20_000, 5_000_000
#: A lead of so many standard errors decides the trial of made-up rows.
_CLEAR_LEAD = 1.0
#: The factors at which the temperature is tried.
_SOFTER = np.geomspace(0.5, 32, 25)
#: The part of a label for which held-out probabilities stand in, and the most rows without them.
_HELD_SHARE, _MOST_JUDGED = 0.75, 3000


@dataclass(frozen=True)
class Rows:
    """Real rows, and those that a search trains on. Every seed gets the same, so losses compare."""

    real: TrainingSet
    class_weights: Floats
    small: bool
    committee: Committee | None
    #: Whether made-up rows are added.
    made_up: bool = False
    #: For the committee's rows, the probabilities from what did not see them.
    held_out: Floats | None = None

    @classmethod
    def of(cls, training: TrainingSet, class_weights: Floats, augment: bool) -> Self:
        """Thin a large table, and fit the committee to a small one."""
        n_features, rng = training.samples.shape[1], np.random.default_rng(0)
        real = training.thinned(min(_MOST_ROWS, _MOST_CELLS // n_features), rng)
        small = len(training) < rows_wanted(n_features)
        committee = Committee(real, rng) if augment and small and rows_lacking(real) else None
        return cls(real, class_weights, small, committee)

    def decided(self, genome_for: Callable[[TrainingSet, bool], GraphGenome]) -> Self:
        """Use made-up rows, unless networks grown without them beat the models that label them."""
        if (committee := self.committee) is None:
            return self
        rows, folds = committee.rows, committee.folds
        costs, done = np.zeros_like(committee.held_out), np.zeros(len(rows), bool)
        ours, lead = committee.held_out, 0.0
        for fold in np.unique(folds[folds >= 0]):
            genome = genome_for(rows.take(np.flatnonzero(folds != fold)), False)
            rng, task, held = np.random.default_rng(fold), genome.landscape.task, folds == fold
            best = genome.lineage(rng).best()
            unseen = Task.of(task.simulator, task.coding, task.readout, rows.samples[held])
            found = task.readout.probabilities(unseen.spikes(Population.of([best.network])))
            costs[held], done = np.log(np.nan_to_num(found[0].T) + 1e-4), done | held
            ours = mixed(costs[..., None], shares(costs[done, :, None], rows.labels[done]))
            gain = np.log((committee.held_out + 1e-3) / (ours + 1e-3))[done, rows.labels[done]]
            if (lead := gain.sum() / np.sqrt(len(gain) * gain.var() + 1e-30)) > _CLEAR_LEAD:
                break
        if lead > -_CLEAR_LEAD:
            return replace(self, made_up=True, held_out=committee.held_out)
        return replace(self, held_out=np.where(done[:, None], ours, committee.held_out))

    @property
    def searched(self) -> TrainingSet:
        """The rows of the search, with the weights of their classes."""
        rows = filled(self.real, self.class_weights, self.committee) if self.made_up else self.real
        return rows.weighted(self.class_weights)

    @property
    def held_out_error(self) -> float:
        """The weighted error of the held-out probabilities; 0 if there are none."""
        if self.committee is None or self.held_out is None:
            return 0.0
        rows = self.committee.rows.weighted(self.class_weights)
        wrong = (self.held_out * self.class_weights).argmax(axis=1) != rows.labels
        return float(np.average(wrong, weights=rows.weights))

    def calibrated(self, **parts: Any) -> FirstSpikeClassifier:
        """Make a classifier whose probabilities suit rows that it has not seen.

        Its own rows would make it too sure. So, where they are known, held-out probabilities stand
        in for part of each row's label.
        """
        rows = self.committee.rows if self.committee else self.real
        truth = np.eye(len(rows.classes))[rows.labels]
        if self.held_out is None:
            some = np.arange(0, len(rows), -(-len(rows) // _MOST_JUDGED))
            rows, truth = rows.take(some), truth[some]
        else:
            truth += _HELD_SHARE * (self.held_out - truth)
        found = FirstSpikeClassifier(**parts, doubt=2 / (len(self.real) + 20))
        spikes = found.task(rows.samples).spikes(Population.of([found.network]))
        cost = np.minimum(found.readout.cost(spikes)[0], FAR) / _SOFTER[:, None, None]
        believed = softmin(cost) * (1 - found.doubt) + found.doubt / len(rows.classes)
        losses = -np.tensordot(np.log(believed), (truth * self.class_weights).T * rows.weights)
        temperature_ms = parts["readout"].temperature_ms * _SOFTER[losses.argmin()]
        return found.replace(readout=found.readout.replace(temperature_ms=temperature_ms))

"""Choose a recipe by short trainings, each judged on training samples that it did not see."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from spikefront.arrays import Floats
from spikefront.classifier import TrainingSet
from spikefront.classifier.training import place_in_class
from spikefront.coding.readouts import credit, cross_entropy, softmin
from spikefront.signals.genome import WIDE
from spikefront.signals.recipe import Recipe, Setup
from spikefront.signals.threads import side_by_side
from spikefront.signals.trainer import Trainer
from spikefront.signals.variants import MOST_AT_ONCE
from spikefront.signals.wide import wide_network

#: For each field of a recipe in turn, ways to go from its first value. One ends where it fails.
Ways = Mapping[str, list[tuple[float, ...]]]
VARIETIES: Ways = {"blend": [(0.3, 0.0)], "warp": [(0.02,), (0.2,)]}
CLOCKS: Ways = {"frames": [(128, 256), (32,)], "step": [(0.25,)]}
#: The folds, and the samples from which half of them are enough to judge by.
_FOLDS, _MANY = 4, 300
#: A change must save this share of the loss, and this amount, over the root of the samples judged.
_MARGIN, _LEAST_GAIN = 0.7, 0.14
#: Smoothed labels make a network too modest, so a recipe is judged at its best of these.
_CONFIDENCES = np.array([0.5, 0.7, 1.0, 1.4, 2.0, 2.8])


def race(setup: Setup, first: Recipe, ways: Ways, n_batches: int, n_threads: int) -> Recipe:
    """Change one field at a time, and keep the changes that lower the held-out loss."""
    if not (folds := _folds(setup.training)):
        return first

    def judged(recipe: Recipe) -> tuple[float, Recipe]:
        trainers = setup.trainers(recipe, [kept for kept, _ in folds])
        jobs = list(zip(trainers, (held for _, held in folds), strict=True))
        # All recipes get the same random numbers.
        work, rng = partial(_losses, n_batches), np.random.default_rng(2)
        losses = np.mean(side_by_side(work, jobs, rng, n_threads), axis=0)
        return losses.min(), recipe.replace(confidence=_CONFIDENCES[losses.argmin()].item())

    (least, best), n_judged = judged(first), sum(len(held) for _, held in folds)
    for name, own_ways in ways.items():
        start = best
        for way in own_ways:
            for value in way:
                if _same(setup, tried := best.replace(**{name: value}), best):
                    break
                loss, tried = judged(tried)
                if least - loss < (_MARGIN * least + _LEAST_GAIN) / n_judged**0.5:
                    break
                least, best = loss, tried
            if best != start:
                break
    return best


def _folds(training: TrainingSet) -> list[tuple[TrainingSet, TrainingSet]]:
    """Return pairs of samples to train on and to judge by. The first of a class is never judged."""
    place = place_in_class(training.labels, rng := np.random.default_rng(1))
    fold = np.where(place > 0, (place + training.labels) % _FOLDS, -1)
    held = np.unique(fold[fold >= 0])[: _FOLDS if len(training) < _MANY else _FOLDS // 2]
    return [
        (
            training.take(np.flatnonzero(fold != one)),
            training.take(rng.permutation(np.flatnonzero(fold == one))[:MOST_AT_ONCE]),
        )
        for one in held
    ]


def _losses(n_batches: int, job: tuple[Trainer, TrainingSet], rng: np.random.Generator) -> Floats:
    """Train a wide network, and return its held-out loss at each confidence."""
    trainer, held = job
    network = trainer.trained(wide_network(trainer, WIDE, rng), n_batches, rng)
    logits = trainer.run(network, trainer.coding.drive(held.samples), rng).logits
    chances = softmin(-_CONFIDENCES[:, None, None] * np.nan_to_num(logits).T)
    losses = cross_entropy(credit(chances, held.labels))
    return np.asarray(np.average(losses, 1, held.weights + 1e-12))


def _same(setup: Setup, one: Recipe, other: Recipe) -> bool:
    """Whether two recipes come to the same, as more frames than readings do."""
    made = [(setup.coding(r), setup.pace(r), r.warp, r.blend) for r in (one, other)]
    return made[0] == made[1]

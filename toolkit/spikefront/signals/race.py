"""Choose a recipe by short trainings, each judged on training samples that it did not see."""

import numpy as np

from spikefront.classifier.training import place_in_class
from spikefront.coding.readouts import credit, cross_entropy, softmin
from spikefront.signals.genome import WIDE, side_by_side
from spikefront.signals.recipe import Recipe, Setup
from spikefront.signals.wide import wide_network

#: For each field of a recipe in turn, ways to go from its first value. One ends where it fails.
_WAYS = {
    "blend": [(0.0,), (0.9,)],
    "warp": [(0.02,), (0.2,)],
    "frames": [(128, 256), (32,)],
    "step": [(0.25,)],
}
#: The folds, and how many samples are enough to judge by.
_FOLDS, _ENOUGH = 4, 200
#: The share of the loss, and the amount, that a change must save.
_MARGIN, _LEAST_GAIN = 0.05, 0.01


def race(setup: Setup, n_batches: int, seed: int, n_threads: int) -> Recipe:
    """Change one field at a time, and keep the changes that lower the held-out loss."""
    training = setup.training
    place = place_in_class(training.labels, np.random.default_rng([seed, 0, 1]))
    # The first of each class is never held out.
    fold = np.where(place > 0, (place + training.labels) % _FOLDS, -1)
    folds = np.unique(fold[fold >= 0])[: -(-_ENOUGH * _FOLDS // len(training))].tolist()

    def loss(recipe: Recipe) -> float:
        def of_fold(held: int, rng: np.random.Generator) -> float:
            trainer = setup.trainer(recipe, training.take(np.flatnonzero(fold != held)))
            network = trainer.trained(wide_network(trainer, WIDE, rng), n_batches, rng)
            judged = training.take(np.flatnonzero(fold == held)[: 10 * _ENOUGH])
            drive = trainer.coding.drive(judged.samples)
            nothing = np.zeros((len(judged), len(judged.classes)), np.float32)
            logits = trainer.gradient(network, drive, nothing, trainer.gain).logits
            chances = softmin(-np.nan_to_num(logits).T[None])
            return float(cross_entropy(credit(chances, judged.labels))[0] @ judged.weights)

        # All recipes get the same random numbers.
        losses = side_by_side(of_fold, folds, np.random.default_rng([seed, 0, 2]), n_threads)
        return sum(losses) / (training.weights[np.isin(fold, folds)].sum() or 1)

    best = Recipe()
    if not folds:
        return best
    least = loss(best)
    for name, ways in _WAYS.items():
        start = best
        for way in ways:
            for value in way:
                tried = best.replace(**{name: value})
                if _same(setup, tried, best):
                    break
                found = loss(tried)
                if found > least * (1 - _MARGIN) - _LEAST_GAIN:
                    break
                best, least = tried, found
            if best != start:
                break
    return best


def _same(setup: Setup, one: Recipe, other: Recipe) -> bool:
    """Whether two recipes come to the same, as more frames than readings do."""
    made = [(setup.coding(r), setup.pace(r), r.warp, r.blend) for r in (one, other)]
    return made[0] == made[1]

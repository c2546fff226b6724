"""What is compared, and one fit of it on one fold."""

import pickle
import warnings
from dataclasses import dataclass
from typing import Any, Protocol

import joblib
import numpy as np
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from spikefront.arrays import Places
from spikefront.classifier.tolerance import tolerance
from spikefront.comparison.baselines import count_weights
from spikefront.comparison.folds import Fold
from spikefront.errors import SpikefrontError
from spikefront.estimators.base import FrontClassifier
from spikefront.evolution import Method, evolve
from spikefront.learning.layered import LayeredRule
from spikefront.records import Record

#: The result of a fit, as JSON: the ``table`` of its front, with at least ``test_error`` and the
#: sizes, and that front's ``objectives``. An estimator has one row and no objectives.
Fit = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Labelled:
    """All the samples, as checked, as given and as a `table` for baselines, with their labels."""

    samples: Any
    given: Any
    table: Any
    y: Any


class Contender(Protocol):
    """A method or an estimator."""

    def settings(self) -> Any:
        """Return JSON that differs whenever the fits would."""

    def fit(self, data: Labelled, fold: Fold, seed: int) -> Fit:
        """Train on one side of a fold, and measure on the other."""


def contender(name: str, given: Any) -> Contender:
    """Return what a user gave under this name as a contender."""
    if isinstance(given, FrontClassifier):
        return Spiking(given._settings())
    if isinstance(given, Method):
        return Spiking(given)
    if isinstance(given, LayeredRule):
        return Trained(given)
    if isinstance(given, type) or not all(hasattr(given, need) for need in ("fit", "get_params")):
        raise SpikefrontError(
            f"{name!r} must be a method such as SparseSearch(neuron='lif'), or a scikit-learn "
            f"classifier, not {given!r:.60}."
        )
    return Ordinary(given)


@dataclass(frozen=True)
class Spiking(Contender):
    """A search. With chips that differ, its test errors are those on chips that it has not seen."""

    method: Method

    def settings(self) -> Any:
        return _stored(self.method)

    def fit(self, data: Labelled, fold: Fold, seed: int) -> Fit:
        if getattr(self.method, "start_from", ()):
            doubt = "Its errors are too low if the networks that it starts from know these samples."
            warnings.warn(doubt, stacklevel=2)
        training, test = ((data.samples.take(side), data.y[side]) for side in fold)
        front = evolve(*training, self.method, seed).scored(*test)
        table = front.table
        if self.method.chip.varies:
            each = (tolerance(one, *test, seed, curves={}) for one in front.classifiers)
            on_chips = [own.set_index("perturbation")["error"]["hardware"] for own in each]
            table = table.assign(test_ideal_error=table["test_error"], test_error=on_chips)
        return {"table": table.to_dict("list"), "objectives": front.objectives}


@dataclass(frozen=True)
class Trained(Contender):
    """A learning rule, which trains one network of a given shape."""

    rule: LayeredRule

    def settings(self) -> Any:
        return [type(self.rule).__name__, _stored(self.rule)]

    def fit(self, data: Labelled, fold: Fold, seed: int) -> Fit:
        training, test = ((data.samples.take(side), data.y[side]) for side in fold)
        found = self.rule.fit(*training, seed)
        row = found.sizes() | {f"test_{name}": own for name, own in found.measure(*test).items()}
        return {"table": {name: [value] for name, value in row.items()}, "objectives": []}


@dataclass(frozen=True)
class Ordinary(Contender):
    """A scikit-learn classifier. A user's own gets the samples in the form in which they came."""

    estimator: Any
    is_baseline: bool = False

    def settings(self) -> Any:
        if self.is_baseline:
            return "baseline"
        try:
            return joblib.hash(clone(self.estimator), "sha1")
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise _unstorable() from error

    def fit(self, data: Labelled, fold: Fold, seed: int) -> Fit:
        model, X = clone(self.estimator), data.table if self.is_baseline else data.given
        seeded = [name for name in model.get_params() if name.split("__")[-1] == "random_state"]
        model.set_params(**dict.fromkeys(seeded, seed % 2**32))
        # Labels may be of any type and mix, of which scikit-learn takes only some.
        y = data.y.astype(str) if self.is_baseline else data.y
        with threadpool_limits(1):
            model.fit(_part(X, fold.train), y[fold.train])
            wrong = np.ravel(model.predict(_part(X, fold.test))) != y[fold.test]
        sizes = {size: [count_weights(model)] for size in ("connections", "terminals")}
        return {"table": {**sizes, "test_error": [float(wrong.mean())]}, "objectives": []}


def _part(X: Any, places: Places) -> Any:
    if isinstance(X, list | tuple):
        return [X[place] for place in places]
    return X.iloc[places] if hasattr(X, "iloc") else X[places]


def _stored(settings: Record) -> Any:
    try:
        return settings.to_dict()
    except ValueError as error:
        raise _unstorable() from error


def _unstorable() -> SpikefrontError:
    return SpikefrontError(
        "A folder cannot store settings that are Python functions, such as an own objective. Leave "
        "out `out`, and call `save` on the comparison."
    )

"""Repeated folds that keep the shares of the classes, and part no group."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import check_cv

from spikefront import limits
from spikefront.arrays import Bools, Places
from spikefront.errors import DataError, SpikefrontError, check_whole
from spikefront.intervals import Estimate, error_interval, independent, over_folds


class Fold(NamedTuple):
    """The places of the samples that one fit trains on, and of those that it is tested on."""

    train: Places
    test: Places


@dataclass(frozen=True, eq=False)
class Design:
    """The folds of a comparison, and what their sizes mean for its intervals."""

    folds: list[Fold]
    #: Trains on the samples of all folds and tests on those set apart, if there are any.
    final: Fold | None
    labels: Places
    groups: Places | None

    @property
    def splits(self) -> list[Fold]:
        """The folds, then the final one."""
        return [*self.folds, *filter(None, [self.final])]

    @cached_property
    def tested(self) -> Places:
        """The samples that some fold tests on."""
        return np.unique(np.concatenate([fold.test for fold in self.folds]))

    @property
    def n_groups(self) -> int:
        """The number of those samples' groups. A sample in none is its own."""
        return len(self.tested if self.groups is None else np.unique(self.groups[self.tested]))

    @property
    def guess_error(self) -> float:
        """The error of always naming the commonest class."""
        return float(1 - np.bincount(self.labels[self.tested]).max() / len(self.tested))

    def difference(self, errors: Any) -> Estimate:
        """Return the mean of a difference in error. It is never surer than to one sample."""
        return self.mean(errors, least_error=1 / len(self.tested))

    def error(self, errors: Any) -> Estimate:
        """Return the mean error. It is never surer than one test on all the samples would be."""
        found = self.mean(errors)
        low, high = error_interval(found.mean, len(self.tested))
        return found._replace(low=max(0, min(found.low, low)), high=min(1, max(found.high, high)))

    def final_error(self, error: float) -> tuple[float, float]:
        """Return the interval of an error on the samples that were set apart."""
        assert self.final is not None
        groups = None if self.groups is None else self.groups[self.final.test]
        return error_interval(error, independent(len(self.final.test), groups))

    def mean(self, values: Any, least_error: float = 0.0) -> Estimate:
        """Return the mean of a value of each fold."""
        n_train, n_test = (sum(map(len, side)) for side in zip(*self.folds, strict=True))
        return over_folds(values, n_test / n_train, self.n_groups, least_error)


def make_design(
    labels: Places, groups: Places | None, apart: Bools, folds: Any, repeats: int, seed: int
) -> Design:
    """Deal the samples that are not set `apart` into folds."""
    (inner,) = np.nonzero(~apart)
    own = None if groups is None else np.unique(groups[inner], return_inverse=True)[1]
    made = _folds(labels[inner], own, folds, repeats, seed)
    final = Fold(inner, np.flatnonzero(apart)) if apart.any() else None
    return Design([Fold(inner[train], inner[test]) for train, test in made], final, labels, groups)


def _folds(
    labels: Places, groups: Places | None, folds: Any, repeats: int, seed: int
) -> list[Fold]:
    """Return `folds` times `repeats` folds, or those of a scikit-learn splitter."""
    if hasattr(folds, "get_n_splits") or isinstance(folds, list):
        made = list(_split_by(check_cv(folds), labels, groups))
    else:
        check_whole("folds", folds, least=2)
        check_whole("repeats", repeats, least=1)
        limits.FOLDS.check(folds * repeats)
        count, unit = (len(labels), "samples") if groups is None else (groups.max() + 1, "groups")
        if count < folds:
            raise DataError(f"{count} {unit} are too few for {folds} folds. Ask for fewer --folds.")
        dealt = (
            _deal(labels, groups, folds, np.random.default_rng([seed, repeat]))
            for repeat in range(repeats)
        )
        made = [
            Fold(np.flatnonzero(place != fold), np.flatnonzero(place == fold))
            for place in dealt
            for fold in range(folds)
        ]
    if len(made) < 2:
        raise SpikefrontError("An interval needs at least two folds.")
    for train, test in made:
        if not np.ptp(labels[train]) or not np.isin(labels[test], labels[train]).any():
            raise DataError(
                "A fold would train on one class, or test only on classes that it has not seen. "
                f"Each class needs several {'samples' if groups is None else 'groups'}."
            )
    return made


def _split_by(splitter: Any, labels: Places, groups: Places | None) -> Iterator[Fold]:
    limits.FOLDS.check(splitter.get_n_splits(labels, labels, groups))
    for sides in splitter.split(labels, labels, groups):
        try:
            train, test = (np.arange(len(labels))[np.asarray(side)] for side in sides)
        except IndexError as error:
            raise DataError(f"A fold does not fit the {len(labels):,} samples: {error}.") from None
        if np.isin(test, train).any():
            raise DataError("A fold would test on samples that it trains on.")
        if groups is not None and np.isin(groups[test], groups[train]).any():
            raise DataError(
                "These folds part copies or groups of samples, so errors would be "
                "too low. Give a number of folds or a splitter for groups, or by_row=True."
            )
        yield Fold(train, test)


def _deal(labels: Places, groups: Places | None, n_folds: int, rng: np.random.Generator) -> Places:
    """Return each sample's fold.

    scikit-learn's splitters refuse small classes, and deal groups of unequal sizes alike in every
    repeat.
    """
    if groups is None:
        return np.argsort(np.lexsort((rng.permutation(len(labels)), labels))) % n_folds
    totals = np.bincount(labels)
    members = np.split(labels[np.argsort(groups)], np.cumsum(np.bincount(groups))[:-1])
    shares, sizes = np.zeros((len(totals), n_folds)), np.zeros(n_folds)
    places = np.empty(len(members), np.intp)
    # Each group goes to the fold that has least of its classes. Large ones go first, while the
    # others can still even the folds out.
    order = rng.permutation(len(members))
    large = np.bincount(groups)[order] > len(labels) / (2 * n_folds)
    for group in order[np.argsort(~large, kind="stable")]:
        own = members[group]
        places[group] = fold = np.lexsort((sizes, shares[own].sum(axis=0)))[0]
        np.add.at(shares[:, fold], own, 1 / totals[own])
        sizes[fold] += len(own)
    return places[groups]

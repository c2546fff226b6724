"""Rules from data: fuzzy c-means within each class."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pydantic
from numpy.typing import NDArray

from spikefront.arrays import Bools, Floats
from spikefront.fuzzy.design import RuleBase
from spikefront.fuzzy.tuning import Clusters, Tuning
from spikefront.records import Record

Freedom = Annotated[float, pydantic.Field(ge=0, le=10)]

#: About as many rows are used, and no class is thinned below the second number.
_MOST_ROWS, _SMALL_CLASS = 5000, 100
#: The share of rows that must lie within `Clustering.reach`.
_COVERED = 0.98


def thinned_classes(
    labels: NDArray[np.intp], most: int, rng: np.random.Generator
) -> list[NDArray[np.intp]]:
    """Return random rows of each class, about `most` in all. Small classes are kept whole."""
    classes, counts = np.unique(labels, return_counts=True)
    taken = np.maximum(_SMALL_CLASS, counts * most // len(labels))
    return [
        rng.permutation(np.flatnonzero(labels == label))[:count]
        for label, count in zip(classes, taken, strict=True)
    ]


RulesPerClass = Annotated[int, pydantic.Field(ge=1, le=100)]


class Clustering(Record):
    """How rules are found, and how wide their conditions are."""

    #: A class with few rows gets fewer: one for each `rows_per_rule`.
    rules_per_class: RulesPerClass = 2
    rows_per_rule: pydantic.PositiveInt = 10
    #: The exponent of fuzzy c-means. At the usual 2, centres merge when there are many features.
    fuzziness: Annotated[float, pydantic.Field(ge=1.05)] = 1.3
    #: How far a cluster's variance is drawn towards that of all clusters, from 0 to 1.
    pooling: Annotated[float, pydantic.Field(ge=0, le=1)] = 0.5
    #: The least deviation, as a share of a feature's range.
    least_deviation: pydantic.PositiveFloat = 0.05
    #: How far tuning is expected to move the log precision of a feature in all rules, that of one
    #: condition, and a centre (in deviations). None leaves the clusters as they are.
    freedom: tuple[Freedom, Freedom, Freedom] | None = (0.4, 0.5, 0.5)
    #: Nearly all rows lie within this many widths of some rule. A rule is silent from about 1.3.
    reach: pydantic.PositiveFloat = 1.1

    def fit(
        self, rates_hz: Floats, labels: NDArray[np.intp], rng: np.random.Generator
    ) -> Prototypes:
        """Cluster (samples, inputs) rates within each class."""
        groups = [rates_hz[rows] for rows in thinned_classes(labels, _MOST_ROWS, rng)]
        least = self.least_deviation * np.maximum(np.ptp(rates_hz, axis=0), 1e-9)
        scale = np.maximum(np.vstack([g - g.mean(axis=0) for g in groups]).std(axis=0), least)
        origin = rates_hz.mean(axis=0)
        groups = [(group - origin) / scale for group in groups]
        own = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        clusters = self._clusters(groups, least / scale, rng)
        return Prototypes(self, clusters, np.vstack(groups), own, origin, scale)

    def _clusters(self, groups: list[Floats], least: Floats, rng: np.random.Generator) -> Clusters:
        centres, variances, sizes, classes = [], [], [], []
        for label, rows in enumerate(groups):
            for membership in self._memberships(rows, rng):
                sizes.append(membership.sum())
                centres.append(membership @ rows / sizes[-1])
                variances.append(membership @ (rows - centres[-1]) ** 2 / sizes[-1])
                classes.append(label)
        pooled = np.average(variances, axis=0, weights=sizes)
        mixed = np.maximum(pooled + (1 - self.pooling) * (variances - pooled), least**2)
        # A typical row then lies at a squared distance of a half, however many features there are.
        return Clusters(np.array(centres), 1 / (2 * len(least) * mixed), np.array(classes))

    def _memberships(self, rows: Floats, rng: np.random.Generator) -> Floats:
        """Return the weight of each row in each cluster: (clusters, rows)."""
        from skfuzzy.cluster import cmeans  # Prediction need not wait for this import.

        count = int(np.clip(len(rows) // self.rows_per_rule, 1, self.rules_per_class))
        if count == 1:
            return np.ones((1, len(rows)))
        # Without a start, cmeans would draw from NumPy's global state.
        start = rng.dirichlet(np.full(count, 0.1), len(rows)).T
        tolerance = 1e-3 * np.sqrt(len(rows))
        membership = cmeans(rows.T, count, self.fuzziness, tolerance, 50, init=start)[1]
        return np.asarray(membership**self.fuzziness + 1e-12)


@dataclass(frozen=True, eq=False)
class Prototypes:
    """The clusters of a table, from which rule bases with any of the conditions are made."""

    settings: Clustering
    #: These two are standardised: a rate is ``origin_hz + scale_hz * value``.
    clusters: Clusters
    rows: Floats
    labels: NDArray[np.intp]
    origin_hz: Floats
    scale_hz: Floats

    def rules(self, kept: Bools | None = None) -> RuleBase:
        """Return a rule for each cluster that has a condition in `kept`, tuned for just those."""
        kept = np.ones(self.clusters.centres.shape, bool) if kept is None else kept
        used, share = kept.any(axis=1), kept.mean(axis=1, keepdims=True)
        # Fewer conditions must be narrower to set a rule apart as much.
        precisions = self.clusters.precisions * kept / np.sqrt(np.where(share > 0, share, 1))
        clusters = replace(self.clusters, precisions=precisions)
        if self.settings.freedom is not None:
            clusters = Tuning(clusters, self.rows, self.labels, self.settings.freedom).best()
        far = max(1.0, np.quantile(clusters.distances(self.rows)[used].min(axis=0), _COVERED))
        width = np.sqrt(far / np.where(kept, clusters.precisions, 1)) / self.settings.reach
        centre = self.origin_hz + self.scale_hz * clusters.centres
        return RuleBase(centre[used], (self.scale_hz * width)[used], kept[used])

"""Rules from data: fuzzy c-means within each class (Glackin et al., 2011)."""

from typing import Annotated

import numpy as np
import pydantic
from numpy.typing import NDArray

from spikefront.fuzzy.design import RuleBase
from spikefront.network import Floats
from spikefront.records import Record

#: Rows of a class that are clustered; more would hardly move the centres.
_MOST_ROWS = 5000


class Clustering(Record):
    """How rules are found, and how wide their conditions are."""

    #: A class with few rows gets fewer: one for each `rows_per_rule`.
    rules_per_class: Annotated[int, pydantic.Field(ge=1, le=100)] = 2
    rows_per_rule: pydantic.PositiveInt = 10
    #: The exponent of fuzzy c-means. At the usual 2, all centres merge when there are many features.
    fuzziness: Annotated[float, pydantic.Field(ge=1.05)] = 1.3
    #: How far a cluster's variance is drawn towards that of all clusters, from 0 to 1.
    pooling: Annotated[float, pydantic.Field(ge=0, le=1)] = 0.7
    #: The least deviation, as a share of the range of rates.
    least_deviation: pydantic.PositiveFloat = 0.05
    #: A width is this many deviations, times the root of the number of conditions in its rule.
    breadth: pydantic.PositiveFloat = 1.6
    relevance: float = 0.0

    def rules(
        self, rates_hz: Floats, labels: NDArray[np.intp], rng: np.random.Generator
    ) -> tuple[RuleBase, NDArray[np.intp]]:
        """Return rules for (samples, inputs) rates, and the class that each rule came from."""
        within = np.array([rates_hz[labels == k].mean(axis=0) for k in range(labels.max() + 1)])
        least = self.least_deviation * np.maximum(np.ptp(rates_hz, axis=0), 1e-9)
        scale = np.maximum((rates_hz - within[labels]).std(axis=0), least)
        rel = (within[labels].var(axis=0) / scale**2 + 0.02) ** self.relevance
        rel /= rel.mean()
        centres, variances, sizes, classes = [], [], [], []
        for label in range(len(within)):
            rows = rng.permutation(rates_hz[labels == label])[:_MOST_ROWS]
            for membership in self._memberships(rows / scale * rel**0.5, rng):
                centres.append(np.average(rows, axis=0, weights=membership))
                variances.append(np.average((rows - centres[-1]) ** 2, axis=0, weights=membership))
                sizes.append(membership.sum())
                classes.append(label)
        pooled = np.average(variances, axis=0, weights=sizes)
        variance = self.pooling * pooled + (1 - self.pooling) * np.array(variances)
        width = (
            self.breadth
            * np.sqrt(rates_hz.shape[1])
            * np.maximum(np.sqrt(variance), least)
            / rel**0.5
        )
        return RuleBase.of(centres, width), np.array(classes)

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

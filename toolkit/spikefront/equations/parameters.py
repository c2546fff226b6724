"""Other values for some of a model's parameters, and what follows from them."""

import graphlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spikefront.arrays import Floats
from spikefront.equations import syntax
from spikefront.equations.arithmetic import number_of
from spikefront.errors import SpikefrontError


class ParameterSets:
    """Sets of values for some parameters: for each name, its value in each set, in SI units.

    Examples
    --------
    >>> len(ParameterSets({"tau": [0.010, 0.011, 0.012], "theta": [9, 10, 11]}))
    3
    """

    def __init__(self, values: Mapping[str, ArrayLike]):
        self.values: dict[str, Floats] = {
            name: np.array(own, dtype=float) for name, own in sorted(values.items())
        }
        shapes = {own.shape for own in self.values.values()}
        if len(shapes) != 1 or len(shape := shapes.pop()) != 1 or not shape[0]:
            raise SpikefrontError("Give one or more parameters, each with a value for each set.")
        for name, own in self.values.items():
            if not np.isfinite(own).all():
                raise SpikefrontError(f"The values of {name} must be finite.")
            own.flags.writeable = False
        self._key = tuple((name, own.tobytes()) for name, own in self.values.items())

    def __len__(self) -> int:
        return len(next(iter(self.values.values())))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ParameterSets) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


def following(
    table: Mapping[str, str], known: Mapping[str, Any], changed: Mapping[str, Any]
) -> dict[str, Any]:
    """Return `changed`, with new values for the entries of `table` that depend on it."""
    trees = {name: syntax.parse_expression(text) for name, text in table.items()}
    needs, values = {name: syntax.names_in(tree) for name, tree in trees.items()}, dict(changed)
    for name in graphlib.TopologicalSorter(needs).static_order():
        if name not in values and not values.keys().isdisjoint(needs.get(name, ())):
            values[name] = number_of(trees[name], {**known, **values})
    return values

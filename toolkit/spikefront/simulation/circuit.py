"""A network with synapse models on its rows, in the form that both backends run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikefront import limits
from spikefront.arrays import Floats, Ints
from spikefront.equations import Synapse, syntax
from spikefront.equations.chain import Chain
from spikefront.errors import SpikefrontError, suggestion
from spikefront.network import Network

SynapseLike = Synapse | str | Path


class Pathway:
    """Synapse models for some rows of a network. Rows in no pathway deliver their plain weight.

    Parameters
    ----------
    models
        One or more `Synapse` models, built-in names or files. They act in this order.
    rows
        Row numbers, a mask or a slice. The default is all rows.
    values
        Parameters and first values of variables that differ between synapses, in SI units: one for
        each of `rows`, or (samples, rows). A name applies to each of the models that has it.

    Examples
    --------
    >>> Pathway(["tsodyks_markram", "receptive_field"], rows=[0, 1], values={"centre": [60, 100]})
    <Pathway tsodyks_markram, receptive_field>
    """

    def __init__(
        self,
        models: SynapseLike | Sequence[SynapseLike],
        rows: ArrayLike | slice = slice(None),
        values: Mapping[str, ArrayLike] = {},
    ):
        listed: Sequence[Any] = models if isinstance(models, list | tuple) else [models]
        limits.CHAINED_MODELS.check(len(listed))
        self.models = tuple(map(Synapse.load, listed))
        self.rows, self.values = rows, dict(values)
        self.chain = _chain(self.models, frozenset(values))

    def __repr__(self) -> str:
        return f"<Pathway {', '.join(model.name for model in self.models)}>"


@lru_cache(maxsize=64)
def _chain(models: tuple[Synapse, ...], given: frozenset[str]) -> Chain:
    parameters = {name for model in models for name in model.parameters}
    known = parameters.union(*(model.code.initial for model in models))
    for name in sorted(given - known):
        raise SpikefrontError(f"No model of the pathway has {name!r}. {suggestion(name, known)}")
    for model in models:
        for name, text in {**model.parameters, **model.initial}.items():
            needed = syntax.names_in(syntax.parse_expression(text)) & given
            if needed and name not in given:
                raise SpikefrontError(
                    f"{model.origin}: {name} follows from {min(needed)}, so give its values too."
                )
    return Chain(models, given & parameters)


@dataclass(frozen=True, eq=False)
class Circuit:
    """A network whose rows each have a chain of models."""

    network: Network
    #: One for each pathway, then the empty chain of plain rows.
    chains: tuple[Chain, ...]
    #: The rows of each chain.
    rows: tuple[NDArray[np.intp], ...]
    #: Each synapse's `Chain.fields` at the start, the weight first: (1 or samples, rows, fields).
    fields: Floats
    #: What a backend has worked out about the wiring, so that another run need not.
    prepared: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        network: Network,
        pathways: Sequence[Pathway] = (),
        weights: ArrayLike | None = None,
        n_samples: int = 1,
    ) -> "Circuit":
        """Check and join the arguments of `Simulator.spike_trains`."""
        limits.PATHWAYS.check(len(pathways))
        every = np.arange(len(network.source))
        rows = [_rows(every, pathway.rows) for pathway in pathways]
        uses = np.bincount(np.concatenate([every[:0], *rows]), minlength=len(every))
        if uses.max(initial=0) > 1:
            raise SpikefrontError(
                f"Row {uses.argmax()} is given models twice. List them all in one pathway."
            )
        chains = (*(pathway.chain for pathway in pathways), Chain())
        given: list[Any] = [weights, *(v for pathway in pathways for v in pathway.values.values())]
        shape = len(every), max(len(chain.fields) for chain in chains)
        limits.RESULT_VALUES.check(max(n_samples, 1) * shape[0] * shape[1])
        fields = np.zeros((n_samples if any(np.ndim(v) > 1 for v in given) else 1, *shape))
        _fill(fields, every, 0, network.weight if weights is None else weights, "weights")
        for pathway, own in zip(pathways, rows, strict=True):
            for place, (name, default) in list(enumerate(pathway.chain.fields.values()))[1:]:
                _fill(fields, own, place, pathway.values.get(name, default), name)
        return cls(network, chains, (*rows, every[uses == 0]), fields)

    @cached_property
    def chain_of_row(self) -> Ints:
        """The number of each row's chain."""
        numbers = np.empty(self.fields.shape[1], np.int32)
        for number, rows in enumerate(self.rows):
            numbers[rows] = number
        return numbers

    def state(self, fields: Floats) -> list[dict[str, Floats]]:
        """Return each pathway's variables in `fields`. A name that is met again gets a ``'``."""
        states: list[dict[str, Floats]] = []
        for chain, rows in zip(self.chains[:-1], self.rows, strict=False):
            states.append({})
            for place, (name, _) in enumerate(chain.variables.values(), start=1):
                while name in states[-1]:
                    name += "'"
                states[-1][name] = fields[:, rows, place]
        return states


def _rows(every: NDArray[np.intp], chosen: Any) -> NDArray[np.intp]:
    try:
        return every[chosen if isinstance(chosen, slice) else np.ravel(chosen).tolist()]
    except (IndexError, TypeError) as error:
        raise SpikefrontError(f"The rows of a pathway do not fit the network: {error}.") from None


def _fill(fields: Floats, rows: NDArray[np.intp], place: int, values: Any, name: str) -> None:
    try:
        fields[:, rows, place] = numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise SpikefrontError(
            f"{name} must be numbers: one, one for each of {len(rows)} rows, or (samples, rows)."
        ) from None
    if not np.isfinite(numbers).all():
        raise SpikefrontError(f"{name} must be finite.")

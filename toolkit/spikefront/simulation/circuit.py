"""A network with synapse models on its terminals, in the form that both backends run."""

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
from spikefront.network import Network, Population

SynapseLike = Synapse | str | Path


class Pathway:
    """Synapse models for some terminals of a network. The others deliver their plain weight.

    Parameters
    ----------
    models
        One or more `Synapse` models, built-in names or files. They act in this order.
    rows
        The terminals, as their numbers, a mask or a slice. The default is all.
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
    """A network whose terminals each have a chain of models."""

    network: Network
    #: One for each pathway, then the empty chain of plain terminals.
    chains: tuple[Chain, ...]
    #: The terminals of each chain.
    terminals: tuple[NDArray[np.intp], ...]
    #: Each synapse's `Chain.fields` at first, the weight first: (1 or samples, terminals, fields).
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
    ) -> Circuit:
        """Check and join the arguments of `Simulator.spike_trains`."""
        limits.PATHWAYS.check(len(pathways))
        every = np.arange(len(network.source))
        terminals = [_terminals(every, pathway.rows) for pathway in pathways]
        uses = np.bincount(np.concatenate([every[:0], *terminals]), minlength=len(every))
        if uses.max(initial=0) > 1:
            raise SpikefrontError(
                f"Terminal {uses.argmax()} is given models twice. List them all in one pathway."
            )
        chains = (*(pathway.chain for pathway in pathways), Chain())
        given: list[Any] = [weights, *(v for pathway in pathways for v in pathway.values.values())]
        shape = len(every), max(len(chain.fields) for chain in chains)
        limits.RESULT_VALUES.check(max(n_samples, 1) * shape[0] * shape[1])
        fields = np.zeros((n_samples if any(np.ndim(v) > 1 for v in given) else 1, *shape))
        _fill(fields, every, 0, network.weight if weights is None else weights, "weights")
        for pathway, own in zip(pathways, terminals, strict=True):
            for place, (name, default) in list(enumerate(pathway.chain.fields.values()))[1:]:
                _fill(fields, own, place, pathway.values.get(name, default), name)
        return cls(network, chains, (*terminals, every[uses == 0]), fields)

    @cached_property
    def population(self) -> Population:
        """The network, as a population of one."""
        return Population.of([self.network])

    @cached_property
    def is_noisy(self) -> bool:
        """Whether any synapse model holds noise."""
        return any(model.is_noisy for chain in self.chains for model in chain.models)

    @cached_property
    def chain_of_terminal(self) -> Ints:
        """The number of each terminal's chain."""
        numbers = np.empty(self.fields.shape[1], np.int32)
        for number, terminals in enumerate(self.terminals):
            numbers[terminals] = number
        return numbers

    def state(self, fields: Floats) -> list[dict[str, Floats]]:
        """Return each pathway's variables in `fields`. A name that is met again gets a ``'``."""
        states: list[dict[str, Floats]] = []
        for chain, terminals in zip(self.chains[:-1], self.terminals, strict=False):
            states.append({})
            for place, (name, _) in enumerate(chain.variables.values(), start=1):
                while name in states[-1]:
                    name += "'"
                states[-1][name] = fields[:, terminals, place]
        return states


def _terminals(every: NDArray[np.intp], chosen: Any) -> NDArray[np.intp]:
    try:
        return every[chosen if isinstance(chosen, slice) else np.ravel(chosen).tolist()]
    except (IndexError, TypeError) as error:
        raise SpikefrontError(f"The rows of a pathway do not fit the network: {error}.") from None


def _fill(fields: Floats, terminals: NDArray[np.intp], place: int, values: Any, name: str) -> None:
    try:
        fields[:, terminals, place] = numbers = np.asarray(values, dtype=float)
    except TypeError, ValueError:
        raise SpikefrontError(
            f"{name} must be numbers: one, one for each of {len(terminals)} terminals, or "
            "(samples, terminals)."
        ) from None
    if not np.isfinite(numbers).all():
        raise SpikefrontError(f"{name} must be finite.")

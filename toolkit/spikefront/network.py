"""Feed-forward networks as arrays of connections."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import length_hint
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikefront import limits
from spikefront.arrays import Bools, Floats, Ints
from spikefront.errors import SpikefrontError

_COUNTS = ("n_inputs", "n_hidden", "n_outputs")
_ARRAYS = ("source", "target", "weight", "delay_ms")
_TERMINAL = np.dtype(list(zip(_ARRAYS, ("i4", "i4", "f8", "f8"), strict=True)))
_LISTS = "source, target, weight and delay_ms must be lists of numbers, all of one length."


def refuse_quantities(*values: object) -> None:
    """Refuse Brian2 quantities, which NumPy would read in SI units: a time in seconds."""
    if any(hasattr(value, "in_best_unit") for value in values):
        raise SpikefrontError(
            "Give plain numbers, not Brian2 quantities: times in ms, and weights in the neuron's "
            "weight_unit."
        )


class Network:
    """A feed-forward network. Neurons are numbered: inputs, then hidden, then outputs.

    The four arrays list terminals, each from a lower number to a higher one. Terminals that share
    a source and a target make one connection. Sizes count only what lies on a path
    from an input to an output.

    Examples
    --------
    >>> net = Network(n_inputs=2, n_hidden=1, n_outputs=1, source=[0, 1, 2], target=[2, 2, 3],
    ...               weight=[8.0, 9.0, 25.0], delay_ms=[1.0, 3.0, 2.0])
    >>> net.n_connections, net.total_delay_ms
    (3, 6.0)
    """

    n_inputs: int
    n_hidden: int
    n_outputs: int
    source: Ints
    target: Ints
    weight: Floats
    delay_ms: Floats
    _packed: bytes
    _header: bytes

    def __init__(
        self,
        n_inputs: int,
        n_hidden: int,
        n_outputs: int,
        source: ArrayLike,
        target: ArrayLike,
        weight: ArrayLike,
        delay_ms: ArrayLike,
    ):
        counts = (n_inputs, n_hidden, n_outputs)
        whole = all(isinstance(count, int | np.integer) for count in counts)
        if not whole or n_inputs < 1 or n_hidden < 0 or n_outputs < 1:
            raise SpikefrontError(
                "A network needs whole numbers of neurons, with at least one input and one "
                f"output, not {counts}."
            )
        vars(self).update(zip(_COUNTS, map(int, counts), strict=True))
        limits.NEURONS.check(self.n_neurons)
        given = (source, target, weight, delay_ms)
        limits.TERMINALS.check(max(map(length_hint, given)))
        refuse_quantities(*given)
        try:
            arrays = [np.array(array, dtype=float) for array in given]
        except TypeError, ValueError, OverflowError:
            raise SpikefrontError(_LISTS) from None
        self._check(*arrays)
        table = np.empty(len(arrays[0]), _TERMINAL)
        for name, array in zip(_ARRAYS, arrays, strict=True):
            table[name] = array
        # Bytes never change, and are joined into a population several times faster than arrays.
        packed = table.tobytes()
        vars(self).update(
            {name: np.frombuffer(packed, _TERMINAL)[name] for name in _ARRAYS},
            _packed=packed,
            _header=np.array([*counts, len(table)], np.int64).tobytes(),
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A network does not change. Write network.replace({name}=...).")

    def __reduce__(self) -> tuple[Any, ...]:
        """Make a copy anew, so that its arrays are again read-only views of its bytes."""
        return Network, tuple(self._arguments().values())

    def _check(self, source: Floats, target: Floats, weight: Floats, delay_ms: Floats) -> None:
        if not source.shape == target.shape == weight.shape == delay_ms.shape == (source.size,):
            raise SpikefrontError(_LISTS)
        rules = {
            "must join whole neuron numbers": (source == source.round())
            & (target == target.round()),
            "must run from a lower number to a higher one": (source >= 0) & (source < target),
            f"must end at a hidden or output neuron, {self.n_inputs} to {self.n_neurons - 1}": (
                (target >= self.n_inputs) & (target < self.n_neurons)
            ),
            "needs a finite weight": np.isfinite(weight),
            "needs a finite delay of 0 or more": np.isfinite(delay_ms) & (delay_ms >= 0),
        }
        for rule, holds in rules.items():
            if not holds.all():
                at = holds.argmin()
                raise SpikefrontError(f"Terminal {at} ({source[at]:g} -> {target[at]:g}) {rule}.")

    @property
    def n_neurons(self) -> int:
        """The number of inputs, hidden neurons and outputs."""
        return self.n_inputs + self.n_hidden + self.n_outputs

    @cached_property
    def _live(self) -> Population:
        return Population.of([self]).pruned()

    @property
    def n_connections(self) -> int:
        """The number of connected pairs of neurons."""
        return int(self._live.n_connections[0])

    @property
    def n_terminals(self) -> int:
        """The number of terminals."""
        return len(self._live.source)

    @property
    def total_delay_ms(self) -> float:
        """The sum of the terminals' delays."""
        return float(self._live.total_delay_ms[0])

    def pruned(self) -> Network:
        """Return the part that lies on paths from an input to an output."""
        return self._live[0]

    def replace(self, **changes: Any) -> Network:
        """Return a copy with other arguments, as in ``net.replace(weight=2 * net.weight)``."""
        return Network(**{**self._arguments(), **changes})

    def to_dict(self) -> dict[str, Any]:
        """Return the arguments that make this network, as plain numbers and lists."""
        return {name: np.asarray(value).tolist() for name, value in self._arguments().items()}

    def _arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _COUNTS + _ARRAYS}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Network) or self._header != other._header:
            return False
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in _ARRAYS)

    def __hash__(self) -> int:
        return hash((self.n_neurons, float(self.weight.sum()), float(self.delay_ms.sum())))

    def __repr__(self) -> str:
        layers = f"{self.n_inputs}-{self.n_hidden}-{self.n_outputs}"
        return f"<Network {layers}, {self.n_connections} connections>"


@dataclass(frozen=True, eq=False)
class Population:
    """Networks with the same inputs and outputs, laid end to end in one set of arrays.

    This is the form in which searches make, measure and simulate many networks at once. It is not
    checked: make one from `Network` objects with `of`.
    """

    n_inputs: int
    n_outputs: int
    n_hidden: Ints
    #: Network ``i`` owns the terminals from ``starts[i]`` to ``starts[i + 1]``.
    starts: NDArray[np.int64]
    source: Ints
    target: Ints
    weight: Floats
    delay_ms: Floats

    @classmethod
    def of(cls, networks: Sequence[Network]) -> Self:
        """Join networks."""
        if isinstance(networks, Network):
            raise SpikefrontError("Give a list of networks, as in [network].")
        headers = b"".join([network._header for network in networks])
        n_inputs, n_hidden, n_outputs, n_terminals = (
            np.frombuffer(headers, np.int64).reshape(-1, 4).T
        )
        if len({*n_inputs.tolist()}) != 1 or len({*n_outputs.tolist()}) != 1:
            raise SpikefrontError(
                "Give one or more networks that agree in their numbers of inputs and outputs."
            )
        terminals = np.frombuffer(b"".join([network._packed for network in networks]), _TERMINAL)
        starts = np.zeros(len(n_terminals) + 1, np.int64)
        n_terminals.cumsum(out=starts[1:])
        arrays = (terminals[name].copy() for name in _ARRAYS)
        return cls(int(n_inputs[0]), int(n_outputs[0]), n_hidden.astype(np.int32), starts, *arrays)

    @classmethod
    def of_neurons(cls, weight: Floats, delay_ms: Floats) -> Self:
        """Return a lone neuron for each row of the two arrays, with an input of its own a value."""
        (count, fan_in), size = weight.shape, weight.size
        source, target = np.arange(size, dtype=np.int32), np.full(size, size, np.int32)
        starts, n_hidden = np.arange(count + 1) * fan_in, np.zeros(count, np.int32)
        return cls(size, 1, n_hidden, starts, source, target, weight.ravel(), delay_ms.ravel())

    def __len__(self) -> int:
        return len(self.n_hidden)

    def __getitem__(self, index: int) -> Network:
        index = range(len(self))[index]
        terminals = slice(self.starts[index], self.starts[index + 1])
        arrays = (getattr(self, name)[terminals] for name in _ARRAYS)
        return Network(self.n_inputs, self.n_hidden[index], self.n_outputs, *arrays)

    def __iter__(self) -> Iterator[Network]:
        return (self[index] for index in range(len(self)))

    def part(self, first: int, stop: int) -> Self:
        """Return the networks from `first` up to `stop`."""
        starts = self.starts[first : stop + 1]
        arrays = {name: getattr(self, name)[starts[0] : starts[-1]] for name in _ARRAYS}
        return replace(
            self, n_hidden=self.n_hidden[first:stop], starts=starts - starts[0], **arrays
        )

    @cached_property
    def owner(self) -> NDArray[np.intp]:
        """The network that each terminal belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @cached_property
    def neuron_starts(self) -> NDArray[np.int64]:
        """Like `starts`, for all hidden and output neurons numbered through."""
        return np.concatenate([[0], np.cumsum(self.n_hidden + self.n_outputs, dtype=np.int64)])

    @cached_property
    def output_neurons(self) -> NDArray[np.int64]:
        """The number of each output among all hidden and output neurons: (networks, outputs)."""
        return self.neuron_starts[1:, None] + np.arange(-self.n_outputs, 0)

    def through(self, neuron: Ints) -> NDArray[np.int64]:
        """Turn `source` or `target` into numbers among all neurons, with -1 for an input."""
        shifted = self.neuron_starts[self.owner] + neuron - self.n_inputs
        return np.where(neuron < self.n_inputs, -1, shifted)

    def delivery_order(self, delay_steps: NDArray[Any]) -> NDArray[np.intp]:
        """Return the terminals, network by network, in the order in which Brian2 serves one step.

        Inputs come before neurons, then what was sent earlier, then the lower source.
        """
        keys = self.source, -delay_steps, self.source >= self.n_inputs, self.owner
        return np.asarray(np.lexsort(keys))

    def total(self, per_terminal: ArrayLike) -> Floats:
        """Sum a value of each terminal over each network."""
        return np.bincount(self.owner, np.asarray(per_terminal), len(self)).astype(float)

    def count_distinct(
        self, key: NDArray[np.integer], terminals: Bools | None = None
    ) -> NDArray[np.intp]:
        """Count the different values of `key`, a number from 0 a terminal, in each network."""
        span = int(key.max(initial=0)) + 1
        keys = self.owner * span + key
        return np.bincount(
            np.unique(keys if terminals is None else keys[terminals]) // span, None, len(self)
        )

    @property
    def n_connections(self) -> NDArray[np.intp]:
        """The number of connected pairs in each network."""
        span = np.int64(self.target.max(initial=0) + 1)
        return self.count_distinct(self.source * span + self.target)

    @property
    def total_delay_ms(self) -> Floats:
        """The sum of the delays in each network."""
        return self.total(self.delay_ms)

    def live_terminals(self, from_input: bool = True) -> Bools:
        """Mark terminals that lead to an output and, if `from_input`, that an input leads to."""
        source, target = self.through(self.source), self.through(self.target)
        live = self._spread(self.output_neurons, target, source)
        return live & self._spread(np.array(-1), source, target) if from_input else live

    def _spread(self, seeds: NDArray[Any], tail: NDArray[Any], head: NDArray[Any]) -> Bools:
        reached = np.zeros(self.neuron_starts[-1] + 1, dtype=bool)  # The last is all the inputs.
        reached[seeds] = True
        waiting = np.arange(len(tail))
        while (ready := reached[tail[waiting]]).any():
            reached[head[waiting[ready]]] = True
            waiting = waiting[~ready]
        return np.asarray(reached.take(tail))

    def keeping(self, terminals: Bools) -> Self:
        """Return these networks with only the marked terminals and the hidden neurons in use."""
        source, target = self.through(self.source)[terminals], self.through(self.target)[terminals]
        kept = np.zeros(self.neuron_starts[-1] + 1, dtype=bool)
        kept[source] = kept[target] = kept[self.output_neurons] = True
        before = np.concatenate([[0], np.cumsum(kept[:-1])])
        shift = self.n_inputs - before[self.neuron_starts[self.owner[terminals]]]
        return replace(
            self,
            n_hidden=(np.diff(before[self.neuron_starts]) - self.n_outputs).astype(np.int32),
            starts=np.concatenate([[0], np.cumsum(terminals)])[self.starts],
            source=np.where(source < 0, self.source[terminals], before[source] + shift).astype(
                np.int32
            ),
            target=(before[target] + shift).astype(np.int32),
            weight=self.weight[terminals],
            delay_ms=self.delay_ms[terminals],
        )

    def pruned(self) -> Self:
        """Return the part of each network that lies on paths from an input to an output."""
        return self.keeping(self.live_terminals())

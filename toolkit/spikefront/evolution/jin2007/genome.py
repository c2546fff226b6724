"""The genome of Jin et al. (2007): two Gray-coded chromosomes, varied by DEAP's operators."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from deap import tools
from numpy.typing import NDArray

from spikefront.errors import SpikefrontError
from spikefront.evolution.genome import Expressed, Genome
from spikefront.network import Network, Population
from spikefront.seeded_deap import SeededDeap

CONNECTION_BITS = 4
WEIGHT_BITS = 10
CROSSOVER_PROBABILITY = 0.6


def gray_to_numbers(bits: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Decode Gray code along the last axis, most significant bit first."""
    numbers = np.zeros(bits.shape[:-1], np.int32)
    for place in range(bits.shape[-1]):
        numbers = 2 * numbers + ((numbers & 1) ^ bits[..., place])
    return numbers


def numbers_to_gray(numbers: NDArray[np.integer], n_bits: int) -> NDArray[np.uint8]:
    """Undo `gray_to_numbers`."""
    gray = numbers ^ (numbers >> 1)
    return ((gray[..., None] >> np.arange(n_bits)[::-1]) & 1).astype(np.uint8)


@dataclass(frozen=True)
class GrayGenome(Genome[bytes]):
    """Inputs, one hidden layer and one output. A genome is its two chromosomes, a byte a bit.

    A connection gene of 0 is no connection. Otherwise it is the delay in ms or, with
    `multiple_terminals`, the number of terminals, whose delays are 1 ms, 2 ms and so on.
    """

    n_inputs: int
    n_hidden: int
    weight_range: tuple[float, float]
    multiple_terminals: bool = False
    uniform_start: bool = False

    @property
    def n_genes(self) -> int:
        """The number of connections that a network can have."""
        return (self.n_inputs + 1) * self.n_hidden

    def initial(self, size: int, rng: np.random.Generator) -> list[bytes]:
        """Return random genomes, each with a density of connections of its own."""
        shape = (size, self.n_genes)
        if self.uniform_start:
            genes = rng.integers(2**CONNECTION_BITS, size=shape)
        else:
            connected = rng.random(shape) < rng.random((size, 1))
            genes = rng.integers(1, 2**CONNECTION_BITS, size=shape) * connected
        connections = numbers_to_gray(genes, CONNECTION_BITS).reshape(size, -1)
        weights = rng.integers(2, size=(size, self.n_genes * WEIGHT_BITS), dtype=np.uint8)
        return [row.tobytes() for row in np.hstack([connections, weights])]

    def vary(self, parents: list[bytes], rng: np.random.Generator) -> list[bytes]:
        """Return children by uniform crossover of pairs, each with one bit flipped on average."""
        children = np.frombuffer(bytearray().join(parents), np.uint8).reshape(len(parents), -1)
        seeded = SeededDeap(rng)
        for first, second in zip(children[::2], children[1::2], strict=False):
            if rng.random() < CROSSOVER_PROBABILITY:
                _cross(first, second, seeded)
        _flip(children.reshape(-1), 1 / children.shape[1], rng, seeded)
        return [child.tobytes() for child in children]

    def express(self, individuals: Sequence[bytes]) -> Expressed:
        size = len(individuals)
        bits = np.frombuffer(b"".join(individuals), np.uint8).reshape(size, -1)
        connections, weights = np.split(bits, [self.n_genes * CONNECTION_BITS], axis=1)
        genes = gray_to_numbers(connections.reshape(size, -1, CONNECTION_BITS))
        owner, gene = genes.nonzero()
        level = gray_to_numbers(weights.reshape(size, -1, WEIGHT_BITS)[owner, gene])
        weight = np.interp(level, (0, 2**WEIGHT_BITS - 1), self.weight_range)
        delay_ms: NDArray[np.integer] = genes[owner, gene]
        if self.multiple_terminals:
            pair, terminal = (np.arange(2**CONNECTION_BITS) < delay_ms[:, None]).nonzero()
            owner, gene, weight, delay_ms = owner[pair], gene[pair], weight[pair], terminal + 1
        source, hidden = np.divmod(gene, self.n_hidden)
        to_output = source == self.n_inputs
        population = Population(
            self.n_inputs,
            1,
            n_hidden=np.full(size, self.n_hidden, np.int32),
            starts=np.searchsorted(owner, np.arange(size + 1)),
            source=np.where(to_output, self.n_inputs + hidden, source).astype(np.int32),
            target=(self.n_inputs + np.where(to_output, self.n_hidden, hidden)).astype(np.int32),
            weight=weight,
            delay_ms=delay_ms.astype(float),
        )
        return Expressed(population.pruned())

    def adopt(self, network: Network) -> bytes:
        source, target = network.source - self.n_inputs, network.target - self.n_inputs
        to_output = target == network.n_hidden
        if network.n_hidden > self.n_hidden or (to_output != (source >= 0)).any():
            raise SpikefrontError(
                "The preset starts only from networks in which all paths lead through one of "
                f"{self.n_hidden} hidden neurons."
            )
        gene = np.where(to_output, self.n_inputs, network.source) * self.n_hidden
        gene += np.where(to_output, source, target)
        genes, levels = np.zeros((2, self.n_genes), np.int32)
        delays = np.rint(network.delay_ms).clip(1, 2**CONNECTION_BITS - 1).astype(np.int32)
        np.maximum.at(genes, gene, delays)
        levels[gene] = np.rint(
            np.interp(network.weight, self.weight_range, (0, 2**WEIGHT_BITS - 1))
        )
        bits = numbers_to_gray(genes, CONNECTION_BITS), numbers_to_gray(levels, WEIGHT_BITS)
        return b"".join(chromosome.tobytes() for chromosome in bits)

    def encode(self, genes: bytes) -> str:
        """Return genes as text of 0 and 1."""
        return genes.hex()[1::2]

    def decode(self, stored: str) -> bytes:
        """A checkpoint of an earlier release may know fewer inputs: new ones come last."""
        bits, parts = np.array(list(stored), np.uint8), []
        n_genes = len(bits) // (CONNECTION_BITS + WEIGHT_BITS)
        for chromosome in np.split(bits, [n_genes * CONNECTION_BITS]):
            old = chromosome.reshape(n_genes // self.n_hidden, -1)
            new = np.zeros((self.n_inputs + 1, old.shape[1]), np.uint8)
            new[: len(old) - 1], new[-1] = old[:-1][: len(new)], old[-1]
            parts.append(new.tobytes())
        return b"".join(parts)


def _flip(
    bits: NDArray[np.uint8], probability: float, rng: np.random.Generator, seeded: SeededDeap
) -> None:
    """Bit-flip mutation in place. DEAP draws for each bit, so it is shown a random few of them.

    The chance to be shown times the chance to be flipped is `probability`, for each bit alone.
    """
    shown = min(1.0, 4 * probability)
    places = rng.choice(len(bits), rng.binomial(len(bits), shown), replace=False)
    (bits[places],) = seeded(tools.mutFlipBit)(bytearray(bits[places]), indpb=probability / shown)


def _cross(first: NDArray[np.uint8], second: NDArray[np.uint8], seeded: SeededDeap) -> None:
    """Uniform crossover in place. Swapping equal bits changes nothing, so DEAP sees the others."""
    (differ,) = (first != second).nonzero()
    first[differ], second[differ] = seeded(tools.cxUniform)(
        bytearray(first[differ]), bytearray(second[differ]), indpb=0.5
    )

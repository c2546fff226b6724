"""From a table to a fuzzy classifier, and on to a front of smaller rule bases."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
import pydantic

from spikefront import limits
from spikefront.arrays import Floats, Ints
from spikefront.coding import fit_coding
from spikefront.coding.labels import by_frequency
from spikefront.coding.schemes import Curve
from spikefront.errors import DataError
from spikefront.evolution import Front, Method, Nsga2, Search
from spikefront.fuzzy.classifier import FuzzyClassifier, loss
from spikefront.fuzzy.clustering import Clustering
from spikefront.fuzzy.design import Design, RuleBase
from spikefront.fuzzy.genome import RuleGenome
from spikefront.fuzzy.hebbian import ModifiedHebbian
from spikefront.fuzzy.network import FuzzyNetwork, input_steps

#: Rows on which rule bases are compared.
_MOST_ROWS = 2048
#: The share of a feature's values at each end that is coded like the end of its range.
_TAIL = 0.01
#: Every rule's first weight on every class: enough to make the outputs fire, which STDP needs.
_FIRST_WEIGHT = 0.2


class FuzzyMethod(Method):
    """Rules from fuzzy c-means, output weights by Hebbian learning, then NSGA-II on the rules.

    With no generations, the front is the one rule base in which each rule reads each feature.
    """

    name: Literal["fuzzy"] = "fuzzy"
    population_size: Annotated[int, pydantic.Field(ge=1, le=limits.POPULATION.most)] = 24
    generations: pydantic.NonNegativeInt = 0
    design: Design = pydantic.Field(default_factory=Design)
    clustering: Clustering = pydantic.Field(default_factory=Clustering)
    learning: ModifiedHebbian = pydantic.Field(default_factory=ModifiedHebbian)
    #: A lead of this many spikes makes a class e times as probable.
    temperature: pydantic.PositiveFloat = 3.0
    #: What a condition must take off the summed loss of the training rows to be chosen.
    condition_cost: pydantic.NonNegativeFloat = 0.05

    def adjusted(self, neuron: Any = None, rules_per_class: int | None = None) -> Self:
        """Return a copy with the two nested settings that are changed most, if they are given."""
        design, clustering = self.design, self.clustering
        if neuron is not None:
            design = design.replace(neuron=neuron)
        if rules_per_class is not None:
            clustering = clustering.replace(rules_per_class=rules_per_class)
        return self.replace(design=design, clustering=clustering)

    def start(self, X: Any, y: Any, seed: int = 0, n_threads: int = 1) -> "FuzzySearch":
        return FuzzySearch(self, X, y, seed, n_threads)


class FuzzySearch(Search[Floats]):
    """The fuzzy method at work on one table. All rule bases share the learned output weights."""

    objectives = ("train_loss", "conditions")

    def __init__(self, method: FuzzyMethod, X: Any, y: Any, seed: int, n_threads: int):
        super().__init__(method, X, y)
        self.method, design, rng = method, method.design, np.random.default_rng(seed)
        self.coding = fit_coding(self.table, [_linear], design.input_hz, reference=False)
        if not self.coding.channels:
            raise DataError("Every column is constant or empty, so no rule can be made.")
        most_rules = len(self.classes) * method.clustering.rules_per_class
        limits.TERMINALS.check(most_rules * (len(self.coding.channels) + len(self.classes)))
        self._simulator = design.simulator(method.backend, n_threads)
        self._rates = self.coding.apply(self.table)
        self._rows = rng.permutation(len(self.labels))[:_MOST_ROWS]
        prototypes = method.clustering.fit(self._rates, self.labels, rng)
        self._genome = genome = RuleGenome(prototypes)
        #: The full rule base, and how its output weights were learned.
        self.rules = genome.full
        start = np.full((len(self.rules.kept), len(self.classes)), _FIRST_WEIGHT)
        self.learning = method.learning.train(
            design,
            self.rules,
            self._rates,
            self.labels,
            start,
            seed,
            self._simulator,
            balanced=True,
        )
        self.initial, self.vary = genome.initial, genome.vary
        self.encode, self.decode = genome.encode, genome.decode
        self.loop = Nsga2(self, method.population_size if method.generations else 1, seed)

    def evaluate(self, genomes: list[Floats]) -> Floats:
        """See `Problem.evaluate`."""
        scores = []
        for genome in genomes:
            wired = self._wired(self._genome.express(genome), genome)
            spikes = wired.scores(wired.run_steps(self._inputs))
            fit = loss(spikes, self.labels[self._rows], self.method.temperature)
            scores.append([fit, (genome > 0).sum()])
        return np.array(scores)

    def classifier(self, genome: Floats) -> FuzzyClassifier:
        rules, design = self._genome.express(genome), self.method.design
        # Only the inputs in use are kept, so that prediction codes no others.
        used = np.flatnonzero(rules.kept.any(axis=0))
        wired = self._wired(RuleBase(*(part[:, used] for part in vars(rules).values())), genome)
        centre_hz, width_hz, inhibition = wired.fields.tolist()
        return FuzzyClassifier(
            classes=self.classes,
            coding=self.coding.keeping(used),
            duration_ms=design.duration_ms,
            dt_ms=design.dt_ms,
            neuron=design.neuron,
            network=wired.network,
            synapses=design.synapses,
            centre_hz=centre_hz,
            width_hz=width_hz,
            inhibition=inhibition,
            gain=design.gain,
            tie_order=by_frequency(self.labels, np.ones(len(self.classes))),
            temperature=self.method.temperature,
        )

    def front(self) -> Front:
        front = super().front()
        cost = self.method.condition_cost / len(self._rows)
        front.table["criterion"] = front.table["train_loss"] + cost * front.table["conditions"]
        return front

    @cached_property
    def _inputs(self) -> Ints:
        return input_steps(self._simulator, self._rates[self._rows])

    def _wired(self, rules: RuleBase, genome: Floats) -> FuzzyNetwork:
        weights = self.learning.weights[(genome > 0).any(axis=1)]
        return self.method.design.wire(rules, weights, self._simulator)


def _linear(values: Floats) -> list[Curve]:
    """A straight line over all values but the outliers, which would squeeze the rest together."""
    ends = np.quantile(values, [_TAIL, 1 - _TAIL], method="nearest")
    knots = ends if ends[0] < ends[1] else np.array([values.min(), values.max()])
    return [("", knots.astype(np.float64), np.array([0.0, 1.0]))]

"""From a table to a fuzzy classifier, and on to a front of smaller rule bases."""

from functools import partial
from typing import Annotated, Any, Literal, Self

import numpy as np
import pydantic

from spikefront import limits
from spikefront.arrays import Floats
from spikefront.classifier import Task, TrainingSet
from spikefront.classifier.stored import StoredNeuron
from spikefront.coding import MostSpikes, RateCoding, fit_coding
from spikefront.coding.schemes import Curve
from spikefront.errors import DataError
from spikefront.evolution import Criterion, Method, Search
from spikefront.evolution.method import Generations, PopulationSize
from spikefront.fuzzy.classifier import FuzzyClassifier
from spikefront.fuzzy.clustering import Clustering, RulesPerClass
from spikefront.fuzzy.design import Design, RuleBase
from spikefront.fuzzy.genome import RuleGenome
from spikefront.fuzzy.hebbian import ModifiedHebbian
from spikefront.hardware import Constraints
from spikefront.network import Network
from spikefront.settings import setting

#: Rows on which rule bases are compared.
_MOST_ROWS = 2048
#: The share of a feature's values at each end that is coded like the end of its range.
_TAIL = 0.01
#: Every rule's first weight on every class: enough to make the outputs fire, which STDP needs.
_FIRST_WEIGHT = 0.2
#: Its wiring follows from its rules, and its learning knows nothing of chips that differ.
_NOT_OBEYED = (
    *("max_fan_in", "max_fan_out", "max_inputs"),
    *("weight_mismatch", "parameter_mismatch", "jitter"),
)


def _nested(what: str, record: type[pydantic.BaseModel]) -> Any:
    meaning = f"{what}: a {record.__name__}, with any of {', '.join(record.model_fields)}."
    return setting(meaning, "KEY=VALUE", default_factory=record, validate_default=True)


class FuzzyMethod(Method):
    """Rules from fuzzy c-means, output weights by Hebbian learning, then NSGA-II on the rules.

    With no generations, the front is the one rule base in which each rule reads each feature.
    """

    name: Literal["fuzzy"] = "fuzzy"
    #: These two are stored within `design` and `clustering`.
    neuron: Annotated[
        StoredNeuron | None,
        setting("In the place of the design's neuron, lif.", "NAME_OR_FILE", exclude=True),
    ] = None
    rules_per_class: Annotated[
        RulesPerClass | None, setting("The most rules for each class.", "N", exclude=True)
    ] = None
    population_size: PopulationSize = 24
    generations: Generations = 0
    design: Annotated[Design, _nested("The models and rates", Design)]
    clustering: Annotated[Clustering, _nested("How rules are found", Clustering)]
    learning: Annotated[ModifiedHebbian, _nested("How weights are learned", ModifiedHebbian)]
    temperature: Annotated[
        float, setting("A lead of so many spikes makes a class e times as probable.", "N", gt=0)
    ] = 3.0
    condition_cost: Annotated[
        float, setting("What a condition must take off the rows' summed loss.", "LOSS", ge=0)
    ] = 0.05

    @pydantic.field_validator("design", "clustering")
    @classmethod
    def _with_shortcut(cls, record: Any, known: pydantic.ValidationInfo) -> Any:
        name = "neuron" if known.field_name == "design" else "rules_per_class"
        return record.replace(**{name: known.data[name]}) if known.data.get(name) else record

    def adjusted(self, neuron: Any = None, rules_per_class: int | None = None) -> Self:
        """Return a copy with the two nested settings that are changed most, if they are given."""
        return self.replace(neuron=neuron, rules_per_class=rules_per_class)

    def search(self, training: TrainingSet, seed: int, n_threads: int) -> Search[Floats]:
        design, rng, n_classes = self.design, np.random.default_rng(seed), len(training.classes)
        chip = self.chip
        chip.refuse([*_NOT_OBEYED, *["dale"] * design.inhibitory], "The fuzzy classifier")
        chip.check(design.neuron, n_classes)
        design = design.replace(dt_ms=chip.step_ms(design.neuron, design.dt_ms, usual_ms=0.1))
        even = training.resampled()  # Neither clustering nor learning takes weights.
        coding = fit_coding(even.samples, [_linear], design.input_hz, reference=False)
        if not coding.channels:
            raise DataError("Every column is constant or empty, so no rule can be made.")
        most_rules = n_classes * self.clustering.rules_per_class
        limits.TERMINALS.check(most_rules * (len(coding.channels) + n_classes))
        simulator, rates = design.simulator(self.backend, n_threads), coding.apply(even.samples)

        def learn(rules: RuleBase) -> Floats:
            start = np.full((len(rules.kept), n_classes), _FIRST_WEIGHT)
            return self.learning.train(
                design, rules, rates, even.labels, start, seed, simulator, balanced=True
            ).weights

        rows = training.take(np.sort(rng.permutation(len(training))[:_MOST_ROWS]))
        readout = MostSpikes(priority=training.priority, temperature=self.temperature)
        return Search(
            training,
            Task.of(
                simulator, RateCoding.like(coding), readout, rows.samples, rows.labels, rows.weights
            ),
            RuleGenome(self.clustering.fit(rates, even.labels, rng), design, learn),
            ("loss", conditions),
            self.population_size if self.generations else 1,
            self.generations,
            seed,
            Constraints(simulator.clock, chip),
            criterion=Criterion(conditions, self.condition_cost / len(rows)),
            prefix="train",
            build=partial(FuzzyClassifier, gain=design.gain),
        )


def conditions(network: Network) -> int:
    """The size of a rule base."""
    return int((network.source < network.n_inputs).sum())


def _linear(values: Floats) -> list[Curve]:
    """A straight line over all values but the outliers, which would squeeze the rest together."""
    ends = np.quantile(values, [_TAIL, 1 - _TAIL], method="nearest")
    knots = ends if ends[0] < ends[1] else np.array([values.min(), values.max()])
    return [("", knots.astype(np.float64), np.array([0.0, 1.0]))]

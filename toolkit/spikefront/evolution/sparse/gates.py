"""The default search for a neuron that an input fires at once or never.

No weight moves such a spike a little, so a gradient cannot say which connections are worth having.
But the neuron makes good gates, whose wiring fixes their weights. Gradients then move the delays.
"""

import numpy as np

from spikefront.evolution.sparse import refinement
from spikefront.evolution.sparse.gate_rules import Rule, RuleEditor, network_of
from spikefront.evolution.sparse.genome import GraphGenome
from spikefront.evolution.sparse.landscape import Landscape, Point
from spikefront.evolution.sparse.lineage import Lineage
from spikefront.hardware import Constraints
from spikefront.network import Network

#: A child has one of these series of changes.
_CHANGES = [
    *2 * [["add a rule"], ["add an input"], ["remove an input"]],
    ["remove a rule"],
    ["remove an input", "add an input"],
    ["add an input", "remove an input"],
    ["remove a rule", "add a rule"],
    ["add a rule", "remove a rule"],
    ["jolt"],
]
_REFINING_STEPS, _MOST_FAILURES = 5, 4


class GateLineage(Lineage):
    """Networks of gates, each with a rule more than the last."""

    def best(self) -> Point:
        """Add rules for as long as they pay."""
        landscape, failures = self.landscape, 0
        outputs = landscape.task.readout.priority[: landscape.constraints.most]
        rules = [Rule(output, {0: 0}) for output in outputs]
        best = self._keep(_refined(rules, landscape))
        while failures < _MOST_FAILURES:
            rules = RuleEditor(best, self.rng).with_rule(self.price)
            grown = self._keep(_refined(rules, landscape))
            fits = len(grown.network.source) <= landscape.constraints.most
            pays = fits and self._cost(grown) < self._cost(best)
            best, failures = (grown, 0) if pays else (best, failures + 1)
        return best


class GateGenome(GraphGenome):
    """Makes and mutates networks of gates."""

    def lineage(self, rng: np.random.Generator) -> Lineage:
        return GateLineage(self.landscape, self.price, rng)

    def _child(self, within: Constraints, point: Point, rng: np.random.Generator) -> Network:
        for change in _CHANGES[rng.integers(len(_CHANGES))]:
            editor = RuleEditor(point, rng)
            match change:
                case "add a rule":
                    rules = editor.with_rule(self.price)
                case "add an input":
                    rules = editor.narrowed()
                case "jolt":
                    rules = editor.jolted()
                case _:
                    rules = editor.cut(whole=change == "remove a rule")
            point = _refined(rules, self.landscape)
        for _ in range(len(point.network.source) - within.most):
            if len(point.network.source) > within.most:
                point = _refined(RuleEditor(point, rng).cut(), self.landscape)
        return refinement.rounded(point).network


def _refined(rules: list[Rule], landscape: Landscape) -> Point:
    return refinement.refined(landscape.within(network_of(rules, landscape)), _REFINING_STEPS)

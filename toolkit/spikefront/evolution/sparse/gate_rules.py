"""A network of gates as a list of rules, and the changes to it that lower its loss most.

A hidden neuron fires with the last of its inputs, and an output with the first. So when each rule
fires is known without a simulation, and so is the loss after any change to one of them.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Steps
from spikefront.coding.readouts import credit, cross_entropy, softmin
from spikefront.evolution.sparse.landscape import Landscape, Point
from spikefront.network import Network

#: For each of some inputs, a number of steps.
Lags = dict[int, float]

_CANDIDATES = 48


class Rule(NamedTuple):
    """An output fires once each of some inputs has come, and its lag has passed since."""

    output: int
    lags: Lags


def rules_of(network: Network, dt_ms: float) -> list[Rule]:
    """Read a network as gates, whatever its weights. Only paths of one or two terminals count."""
    rules, first_output = [], network.n_inputs + network.n_hidden
    steps, outer = np.rint(network.delay_ms / dt_ms), network.source < network.n_inputs
    for last in np.flatnonzero(network.target >= first_output):
        own = np.flatnonzero(outer & (network.target == network.source[last]))
        lags = {int(network.source[one]): steps[one] + steps[last] + 1 for one in own}
        if lags := {int(network.source[last]): steps[last]} if outer[last] else lags:
            rules.append(Rule(int(network.target[last]) - first_output, lags))
    return rules


def network_of(rules: list[Rule], landscape: Landscape) -> Network:
    """Undo `rules_of`, with the shortest delays. A rule of one input needs no hidden neuron."""
    task, n_hidden = landscape.task, sum(len(rule.lags) > 1 for rule in rules)
    hidden = n_inputs = len(task.inputs)
    gates = landscape.gate_weights
    start, terminals = min(min(lags.values()) - (len(lags) > 1) for _, lags in rules), []
    for output, lags in rules:
        source, first = min(lags.items(), key=lambda item: item[1])
        if len(lags) > 1:
            weight = gates[: len(lags)][-1]
            terminals += [(one, hidden, weight, lag - first) for one, lag in lags.items()]
            source, first, hidden = hidden, first - 1, hidden + 1
        terminals.append((source, n_inputs + n_hidden + output, gates[0], first - start))
    sources, targets, weights, steps = np.transpose(terminals)
    delay_ms = (steps.round() * task.simulator.clock.dt_ms).round(12)
    return Network(
        n_inputs, n_hidden, len(task.readout.priority), sources, targets, weights, delay_ms
    )


class RuleEditor:
    """Rules on the samples of a landscape. Each change returns new rules, and leaves these."""

    def __init__(self, point: Point, rng: np.random.Generator):
        landscape = point.landscape
        self.task, self.rng = landscape.task, rng
        self.most_inputs = len(landscape.gate_weights[: landscape.constraints.hardware.max_fan_in])
        readout: Any = self.task.readout
        clock = self.task.simulator.clock
        self.rules = rules_of(point.network, clock.dt_ms) or [Rule(readout.priority[0], {0: 0})]
        self.window = landscape.window_ms / clock.dt_ms
        self.temperature = np.float32(readout.temperature_ms / clock.dt_ms)
        self.never = np.float32(2 * clock.n_steps)
        #: When each rule fires, and each output: (rules or outputs, samples).
        self.times = np.array([self._fired(rule.lags) for rule in self.rules])
        self.first = np.array([self._first(output) for output in range(point.network.n_outputs)])

    def with_rule(self, price: float) -> list[Rule]:
        """Add a rule that mends one wrong sample, with inputs for as long as each is worth it."""
        task, rng = self.task, self.rng
        right = credit(softmin(self.first[None] / self.temperature), task.labels)[0]
        need = (1 - right.astype(float)) * task.weights + 1e-12
        sample = rng.choice(len(need), p=need / need.sum())
        output, lags, lowest = int(task.labels[sample]), Lags(), np.inf
        rival, losses = self._against(output)
        for _ in range(self.most_inputs):
            lead = rng.uniform(0.02, 0.6, _CANDIDATES) ** 1.5 * self.window
            more, loss = self._with_input(lags, losses, np.full(_CANDIDATES, sample), rival, lead)
            if loss > lowest - price:
                break
            lags, lowest = more, loss
        return [*self.rules, Rule(output, lags)]

    def narrowed(self) -> list[Rule]:
        """Give a rule another input, which holds it back on a sample of another class."""
        place = int(self.rng.integers(len(self.rules)))
        output, lags = self.rules[place]
        rival, losses = self._against(output, place)
        wins = self.times[place] < np.minimum(self._first(output, place), rival + self.temperature)
        (wrong,) = (wins & (self.task.labels != output)).nonzero()
        if not len(wrong) or len(lags) >= self.most_inputs:
            return self.rules
        lead = self.rng.normal(-0.03, 0.05, _CANDIDATES) * self.window
        more, _ = self._with_input(lags, losses, self.rng.choice(wrong, _CANDIDATES), rival, lead)
        return self._replaced(place, more)

    def cut(self, whole: bool = False) -> list[Rule]:
        """Remove an input of a rule, or a `whole` rule, that is little missed."""
        harms, changes = [], []
        for place, (output, lags) in enumerate(self.rules):
            fewer = [{} if whole else {i: lags[i] for i in lags if i != gone} for gone in lags]
            fewer = fewer[:1] if whole else fewer
            times = [self._fired(one) if one else 0 * self.first[0] + self.never for one in fewer]
            before, *after = self._against(output, place)[1](np.array([self.times[place], *times]))
            harms += [max(loss - before, 0) + 1e-4 for loss in after]
            changes += [(place, one) for one in fewer]
        change = changes[np.argmin(harms * self.rng.lognormal(0, 1, len(harms)))]
        return self._replaced(*change) or self.rules

    def jolted(self) -> list[Rule]:
        """Move all lags a little."""
        size = self.rng.lognormal(-3, 0.7) * self.window
        return [
            Rule(output, {one: lag + round(self.rng.normal(0, size)) for one, lag in lags.items()})
            for output, lags in self.rules
        ]

    def _replaced(self, place: int, lags: Lags) -> list[Rule]:
        changed = [Rule(self.rules[place].output, lags)] if lags else []
        return [*self.rules[:place], *changed, *self.rules[place + 1 :]]

    def _fired(self, lags: Lags) -> Steps:
        arrival = self.task.inputs[list(lags)] + np.array([*lags.values()], np.float32)[:, None]
        return np.asarray(arrival.max(axis=0, initial=-self.never))

    def _first(self, output: int, without: int | None = None) -> Steps:
        own = [rule.output == output and place != without for place, rule in enumerate(self.rules)]
        return np.asarray(self.times[own].min(axis=0, initial=self.never))

    def _against(
        self, output: int, without: int | None = None
    ) -> tuple[Steps, Callable[[Steps], Steps]]:
        """Return when an output's first rival fires, and the losses for times of one more rule."""
        task, rest, others = self.task, self._first(output, without), self.first.copy()
        others[output] = np.inf
        rival = others.min(axis=0)
        odds = np.exp((rival - others) / self.temperature)
        total, theirs = odds.sum(axis=0), credit(odds[None], task.labels)[0]

        def losses(times: Steps) -> Steps:
            ours = np.exp(((rival - np.minimum(times, rest)) / self.temperature).clip(-30, 30))
            right = (ours * (task.labels == output) + theirs) / (ours + total)
            return np.asarray(cross_entropy(right) @ task.weights / len(task.weights))

        return rival, losses

    def _with_input(
        self,
        lags: Lags,
        losses: Callable[[Steps], Steps],
        samples: NDArray[np.integer],
        rival: Steps,
        lead: NDArray[np.floating],
    ) -> tuple[Lags, float]:
        """Add the best of some inputs, each timed to `lead` the `rival` on one of `samples`."""
        inputs = self.task.inputs
        source = self.rng.integers(len(inputs), size=len(samples))
        # A silent rival is led by any time, and a late one would push all delays up.
        goal = np.minimum(rival[samples], self.first[self.first < self.never].max(initial=0))
        lag = np.rint(goal - inputs[source, samples] - lead).astype(np.float32)
        found = losses(
            np.maximum(self._fired(lags), inputs[source] + lag.clip(-self.never)[:, None])
        )
        best = np.where(np.isfinite(lag), found, np.inf).argmin()
        one = int(source[best])
        return {**lags, one: max(lag[best], lags.get(one, -self.window))}, float(found[best])

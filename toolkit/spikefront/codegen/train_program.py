"""A neuron that fires again and again, and its synapses, as C statements."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spikefront.codegen.by_set import constant_of
from spikefront.codegen.lowering import Block, draws_in
from spikefront.codegen.values import Value, add_the_weight
from spikefront.equations.chain import EFFICACY, Chain
from spikefront.equations.neuron import Neuron
from spikefront.equations.parameters import ParameterSets

#: Brian2's ``lastspike`` of a neuron that has not fired, in seconds.
_LONG_AGO = -1e4
#: The margin of a condition that nothing smooth can change.
_FAR = 1e6


@dataclass(frozen=True)
class ChainProgram:
    """C statements on a synapse's fields ``s[i]`` and the step ``last`` of its last event."""

    n_fields: int
    #: How many fields, from the first, statements may change.
    n_written: int
    #: The lines for each event, none if it does nothing. Those of ``on_pre`` return the efficacy.
    events: dict[str, list[str]]


@dataclass(frozen=True)
class TrainProgram:
    """C statements like those of `Program`. The state ends with what refractoriness needs."""

    initial: list[float]
    constants: list[float]
    integrate: list[str]
    threshold: list[str]
    #: Returns how far the state is past the threshold, which at rest is -1.
    margin: list[str]
    #: What a spike does before that step's inputs arrive, and after.
    fire: list[str]
    reset: list[str]
    receive: list[str]
    #: Whether the inputs of one step act like one input with the sum of their weights.
    additive: bool
    chains: list[ChainProgram]
    #: The steps from a spike until the next can be, if the refractory period is a fixed time.
    pause: float | None

    @property
    def noisy(self) -> bool:
        """Whether the neuron or a synapse reads the key ``noise``."""
        events = (lines for chain in self.chains for lines in chain.events.values())
        return draws_in(self.integrate, self.threshold, self.reset, self.receive, *events)


def train_program(
    neuron: Neuron,
    chains: Sequence[Chain],
    dt_ms: float,
    sets: ParameterSets | None = None,
    margin: bool = False,
) -> TrainProgram:
    """Return the statements of a network with this neuron and these kinds of synapse."""
    lowering = _NeuronLowering(neuron, dt_ms, sets)
    receive, additive = lowering.receive()
    return TrainProgram(
        initial=list(map(constant_of, lowering.initial.values())),
        constants=lowering.slots,
        integrate=lowering.integrate(),
        threshold=lowering.threshold(),
        margin=lowering.margin() if margin else [],
        fire=lowering.fire(),
        reset=lowering.reset(),
        receive=receive,
        additive=additive,
        chains=[_chain_program(chain, lowering.slots, lowering.dt) for chain in chains],
        pause=lowering.pause if neuron.code.recovery else 1.0,
    )


class _NeuronLowering:
    """Follows Brian2's rules for refractoriness, in which ``lastspike`` is held as a step."""

    def __init__(self, neuron: Neuron, dt_ms: float, sets: ParameterSets | None = None):
        self.neuron, self.code, self.slots = neuron, neuron.code, list[float]()
        self.constants = neuron.constants(dt_ms, sets) | {"not_refractory": 1.0}
        self.dt = dt = self.constants["dt"]
        self.step = neuron.step(sets)
        self.initial, self.frozen = neuron.first_values(sets), self.code.frozen
        #: The length of a constant refractory period in steps, which saves work in each of them.
        self.pause: float | None = None
        if "lastspike" in self.code.recovery:
            period = self._block(slots=[]).value(f"timestep({self.code.refractory}, dt)")
            self.pause = None if period.terms else constant_of(np.maximum(period.constant, 1.0))
        if self.pause:
            self.initial["_ready_at"] = 0.0
        elif self.code.recovery:
            self.initial |= {"lastspike": _LONG_AGO / dt, "not_refractory": 1.0}

    def integrate(self) -> list[str]:
        block = self._block()
        block.run(self.code.opening, "opening")
        if not self.pause:
            block.run(self.code.recovery, "recovery")
        ready, before = self._ready(block), dict(block.values)
        # An exact solution holds int(not_refractory) in its exponents. Solved once for each of the
        # two values, these are constants.
        outcomes = []
        for value in (1.0, 0.0) if ready.terms else (1.0,):
            block.values = {**before, "not_refractory": Value(block, value)}
            block.run(self.step, "step")
            outcomes.append(block.values)
        free, held = outcomes[0], {**outcomes[-1], **{name: before[name] for name in self.frozen}}
        block.values = before | {
            name: _choose(ready, free[name], held[name]) for name in self.code.initial
        }
        return self._stored(block)

    def threshold(self) -> list[str]:
        block = self._block()
        condition, ready = block.value(self.code.threshold, "threshold"), self._ready(block)
        test = block.test(condition & ready if ready.terms else condition)
        return [*block.lines, f"return {test};"]

    def margin(self) -> list[str]:
        block, rest = self._block(), self._block(slots=[])
        rest.values |= {name: Value(rest, value) for name, value in self.initial.items()}
        rest.values["t"] = Value(rest)

        def of(node: ast.expr) -> Value:
            match node:
                case ast.BoolOp(operation, [first, *others]):
                    left = of(first)
                    for right in map(of, others):
                        wins = left > right if isinstance(operation, ast.Or) else left < right
                        left = (
                            _choose(wins, left, right)
                            if wins.terms
                            else (right, left)[bool(wins.constant)]
                        )
                    return left
                case ast.UnaryOp(ast.Not(), operand):
                    return -of(operand)
                case ast.Compare(high, [ast.Gt() | ast.GtE()], [low]) | ast.Compare(
                    low, [ast.Lt() | ast.LtE()], [high]
                ):
                    gap = ast.unparse(ast.BinOp(high, ast.Sub(), low))
                    at_rest = np.abs(rest.value(gap, "threshold").constant).mean()
                    return block.value(gap, "threshold").scaled(1 / (at_rest or 1))
            holds = block.value(ast.unparse(node), "threshold") != 0
            return holds.scaled(2 * _FAR) - Value(block, _FAR)

        gap = of(ast.parse(self.code.threshold, mode="eval").body)
        name = block.name(_choose(self._ready(block), gap, Value(block, -_FAR)))
        return [*block.lines, f"return {name};"]

    def fire(self) -> list[str]:
        block = self._block()
        block.values["_ready_at"] = Value(block, self.pause or 0.0, {"n": 1.0})
        block.values |= {"lastspike": block.values["t"], "not_refractory": Value(block)}
        return self._stored(block)

    def reset(self) -> list[str]:
        block = self._block()
        block.run(self.code.reset, "reset")
        return self._stored(block)

    def receive(self) -> tuple[list[str], bool]:
        block = self._block()
        before = dict(block.values)
        for place, statement in enumerate(self.code.on_input.splitlines()):
            earlier = dict(block.values)
            block.run(statement, "" if place else "on_input")
            for name in self.frozen:
                if block.values[name] is not earlier[name]:
                    ready = self._ready(block)
                    block.values[name] = _choose(ready, block.values[name], earlier[name])
        lines, block = self._stored(block), self._block(slots=[])
        block.run(self.code.on_input)
        changes = [block.values[name] - before[name] for name in self.code.initial]
        return lines, add_the_weight(changes)

    def _block(self, slots: list[float] | None = None) -> Block:
        block = Block(
            self.slots if slots is None else slots, self.constants, self.neuron.definitions
        )
        block.bind("t", "n", scale=self.dt)
        block.bind("w", "w", scale=self.code.weight_scale)
        for index, name in enumerate(self.initial):
            block.bind(name, f"x[{index}]", scale=self.dt if name == "lastspike" else 1.0)
        return block

    def _ready(self, block: Block) -> Value:
        if not self.pause:
            return block.values["not_refractory"] != 0
        return block.truth(f"n >= {block.name(block.values['_ready_at'])}")

    def _stored(self, block: Block) -> list[str]:
        values = dict(block.values)
        if "lastspike" in self.initial:
            values["lastspike"] = Value(block, 0.0, dict.fromkeys(values["lastspike"].terms, 1.0))
        block.store({f"x[{index}]": values[name] for index, name in enumerate(self.initial)})
        return block.lines


def _choose(condition: Value, yes: Value, no: Value) -> Value:
    same = yes.terms.keys() == no.terms.keys() and all(
        np.allclose(np.asarray(a), np.asarray(b), rtol=1e-15, atol=0)
        for a, b in [(yes.constant, no.constant), *((yes.terms[k], no.terms[k]) for k in no.terms)]
    )
    if same or not condition.terms:
        return yes
    block = condition.block
    return block.define(f"{block.test(condition)} ? {block.name(yes)} : {block.name(no)}")


def _chain_program(chain: Chain, slots: list[float], dt: float) -> ChainProgram:
    written = ["w", *chain.variables]

    def lowered(event: str, statements: str) -> list[str]:
        block = Block(slots, chain.constants, chain.definitions)
        block.bind("t", "n", scale=dt)
        for index, name in enumerate(chain.fields):
            block.bind(name, f"s[{index}]")
        block.values["dt"] = block.define("n - last").scaled(dt)
        block.run(chain.advance)
        block.values["dt"] = Value(block, dt)
        block.run(statements, event)
        result = block.define(block.name(block.values[EFFICACY])) if event == "on_pre" else None
        ending = [] if result is None else [f"return {block.name(result)};"]
        block.store({f"s[{index}]": block.values[name] for index, name in enumerate(written)})
        return [*block.lines, *ending]

    events = {key: lowered(key, text) if text else [] for key, text in chain.events.items()}
    return ChainProgram(len(chain.fields), len(written), events)

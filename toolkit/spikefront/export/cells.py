"""Which of the field's standard cells a neuron is, told from its equations alone."""

import ast
import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import sympy

from spikefront.codegen.train_program import train_program
from spikefront.equations import Neuron, syntax
from spikefront.equations.arithmetic import evaluate, number_of

#: A polynomial: the factor of each product of variables, whose names are sorted.
Terms = dict[tuple[str, ...], float]
_SYMBOLIC = {
    "abs": sympy.Abs,
    "sign": sympy.sign,
    "clip": lambda x, low, high: sympy.Min(sympy.Max(x, low), high),
    "int": lambda x: sympy.Integer(int(x)),
}


class NoStandardCell(Exception):
    """Says how a neuron differs from every standard cell."""


class Receptor(NamedTuple):
    """Where the weights of one sign arrive."""

    #: ``delta`` for a jump of the potential; else ``exp`` or ``alpha``, with this time constant.
    shape: str
    tau_ms: float
    #: What a weight of 1 stands for, at a capacitance of 1 nF: mV, or a peak in nA or uS.
    gain: float
    #: The reversal potential of a conductance.
    reversal: float | None = None


@dataclass(frozen=True)
class Cell:
    """An integrate-and-fire neuron at rest, in mV and ms. A potential with no unit counts as mV."""

    rest: float
    threshold: float
    #: For weights above 0, and below.
    receptors: tuple[Receptor, Receptor]
    #: None for an Izhikevich neuron, which has `izhikevich` in its place: a, b and d.
    tau_ms: float | None
    izhikevich: dict[str, float] = field(default_factory=dict)
    #: The potential after a spike, and the steps from a spike until the next can be.
    reset: float = math.nan
    pause: int = 1


def standard_cell(neuron: Neuron, dt_ms: float, once: bool) -> Cell:
    """Return the cell that `neuron` is. If it fires only `once`, what follows does not count."""
    model = _Model(neuron, dt_ms)
    v, slope = model.potential, dict(model.slopes[model.potential])
    receptors, parts = zip(*(model.receptor(sign) for sign in (1, -1)), strict=True)
    if len({(one.shape, one.reversal is None) for one in receptors}) > 1:
        raise NoStandardCell("its excitation and inhibition are of different kinds")
    own = {name for chain in parts for name in chain}
    slope = {names: factor for names, factor in slope.items() if not own & {*names}}
    others = sorted(model.slopes.keys() - own - {v})
    izhikevich, tau_ms, jumps = {}, None, {}
    if slope.keys() - {()} == {(v,)} and slope[v,] < 0 and not others:
        tau_ms = -1 / slope[v,]
    elif len(others) == 1 and receptors[0].shape == "delta":
        (u,), recovery = others, model.slopes[others[0]]
        usual = {(v, v): 0.04, (v,): 5, (): 140, (u,): -1}
        if (
            not _close(slope, usual)
            or recovery.keys() != {(u,), (v,)}
            or not _same(model.level, 30)
        ):
            raise NoStandardCell("its potential does not follow a standard equation")
        izhikevich = {"a": -recovery[u,], "b": -recovery[v,] / recovery[u,], "d": 0.0}
        jumps = {u: "d"}
    else:
        raise NoStandardCell("its potential does not follow a standard equation")
    model.check_rest(own)
    rest = model.initial[v]
    if once:
        return Cell(rest, model.level, receptors, tau_ms, izhikevich, reset=rest)
    after = model.after(neuron.code.reset)
    for name, terms in after.items():
        if name in jumps:
            izhikevich[jumps[name]] = terms.pop((), 0.0)
        if not (terms.keys() <= {()} if name == v else _close(terms, {(name,): 1})):
            raise NoStandardCell(f"its reset of {name} is not the standard one")
    if not (pause := int(train_program(neuron, [], dt_ms).pause or 0)):
        raise NoStandardCell("its refractory period is no fixed time")
    if pause > 1 and (izhikevich or neuron.code.frozen != [v]):
        raise NoStandardCell("its refractory period is not the standard one, which holds only v")
    return Cell(rest, model.level, receptors, tau_ms, izhikevich, after[v].get((), 0.0), pause)


class _Model:
    """A neuron's equations as polynomials, with potentials in mV and slopes for each ms."""

    def __init__(self, neuron: Neuron, dt_ms: float):
        self._neuron, self._constants = neuron, neuron.constants(dt_ms)
        lines = {line.name: line for line in neuron.definitions}
        self._lines, states = lines, list(neuron.code.initial)
        self._scale = {
            name: 1000 if ast.unparse(lines[name].unit) == "volt" else 1 for name in states
        }
        self._symbols = {name: sympy.Symbol(name) for name in [*states, "w"]}
        self._state = {name: self._symbols[name] / self._scale[name] for name in states}
        self.initial = {name: neuron.code.initial[name] * self._scale[name] for name in states}
        self.slopes = {
            name: self._terms(self._value(tree, self._state) * self._scale[name] / 1000)
            if tree
            else {}
            for name in states
            for tree in [lines[name].expression]
        }
        match ast.parse(neuron.code.threshold, mode="eval").body:
            case ast.Compare(high, [ast.Gt() | ast.GtE()], [low]) | ast.Compare(
                low, [ast.Lt() | ast.LtE()], [high]
            ):
                margin = self._terms(self._value(ast.BinOp(high, ast.Sub(), low), self._state))
            case _:
                margin = {}
        offset = margin.pop((), 0.0)
        if [(len(names), factor > 0) for names, factor in margin.items()] != [(1, True)]:
            raise NoStandardCell("its threshold is no fixed level of one variable")
        (((self.potential,), factor),) = margin.items()
        self.level = -offset / factor

    def receptor(self, sign: int) -> tuple[Receptor, list[str]]:
        """Return what a weight of this sign does, and the variables that carry it."""
        v, code = self.potential, self._neuron.code
        w = sympy.Symbol("size", positive=True)
        after = self.after(code.on_input, w=sign * w * code.weight_scale, size=w)
        changed = {name: terms for name, terms in after.items() if not _close(terms, {(name,): 1})}
        first, terms = next(iter(changed.items()), (v, {}))
        jump = sign * terms.pop(("w",), 0.0)
        if len(changed) != 1 or not _close(terms, {(first,): 1}):
            raise NoStandardCell("an input does not just add its weight to one variable")
        if first == v:
            return Receptor("delta", 0.0, jump), []
        chain = [
            first,
            *(n for n, own in self.slopes.items() if (first,) in own and n not in (first, v)),
        ]
        rate, last = self.slopes[first].get((first,), 0.0), chain[-1]
        feeding = self.slopes[last].get((first,), 0.0)
        expected: list[Terms] = [{(first,): rate}, {(last,): rate, (first,): feeding}]
        effects = {names: f for names, f in self.slopes[v].items() if {*chain} & {*names}}
        push, shunt = effects.pop((last,), 0.0), effects.pop(tuple(sorted([last, v])), 0.0)
        standard = all(map(_close, (self.slopes[name] for name in chain), expected, strict=False))
        if rate >= 0 or len(chain) > 2 or not standard or effects or not (push or shunt):
            raise NoStandardCell("its synapses are neither exponential nor alpha-shaped")
        shape, peak = ("exp", jump) if last == first else ("alpha", jump * feeding / -rate / math.e)
        if shunt and -shunt * peak * sign < 0:
            raise NoStandardCell("a weight makes a conductance negative")
        gain, reversal = (-shunt * peak, -push / shunt) if shunt else (push * peak, None)
        return Receptor(shape, -1 / rate, gain, reversal), chain

    def check_rest(self, synaptic: set[str]) -> None:
        """A delay of 0 is made up for by running a neuron late, which only one at rest allows."""
        for name, terms in self.slopes.items():
            parts = [
                f * math.prod(map(self.initial.__getitem__, names)) for names, f in terms.items()
            ]
            moves = abs(sum(parts)) > 1e-9 * sum(map(abs, parts))
            if moves or (name in synaptic and self.initial[name]):
                raise NoStandardCell("it does not start at rest")
        if self.initial[self.potential] >= self.level:
            raise NoStandardCell("it rests above its threshold")

    def after(self, statements: str, size: Any = 0, **given: Any) -> dict[str, Terms]:
        """Return each variable after some statements, in which `size` is the term ``w``."""
        values = self._state | given
        for statement in syntax.parse_statements(statements):
            name, tree = syntax.target_of(statement), statement.value
            if isinstance(statement, ast.AugAssign):
                tree = ast.BinOp(ast.Name(name), statement.op, tree)
            values[name] = self._value(tree, values)
        plain = {size: self._symbols["w"]} if size else {}
        return {n: self._terms((values[n] * s).subs(plain)) for n, s in self._scale.items()}

    def _value(self, tree: ast.expr, values: dict[str, Any]) -> Any:
        def special(node: ast.expr) -> Any:
            if syntax.names_in(node) <= self._constants.keys():
                number = float(number_of(node, self._constants))
                return sympy.Integer(number) if number.is_integer() else sympy.Float(number)
            if isinstance(node, ast.Name) and node.id in self._lines.keys() - values.keys():
                return self._value(self._lines[node.id].expression or node, values)
            if isinstance(node, ast.Compare):  # of the weight, whose sign is known
                holds = evaluate(
                    node, values, _SYMBOLIC, special=lambda n: None if n is node else special(n)
                )
                return sympy.Integer(bool(holds))
            return None

        try:
            return sympy.sympify(evaluate(tree, values, _SYMBOLIC, sympy.sympify, special))
        except KeyError, TypeError:
            raise NoStandardCell(f"it has the term {ast.unparse(tree)!r:.60}") from None

    def _terms(self, value: Any) -> Terms:
        if not value.is_polynomial(*self._symbols.values()) or value.has(sympy.oo, sympy.nan):
            raise NoStandardCell("its equations are no polynomials")
        return {
            tuple(sorted(np.repeat([*self._symbols], powers).tolist())): float(factor)
            for powers, factor in sympy.Poly(value, *self._symbols.values()).terms()
            if factor
        }


def _same(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-9)


def _close(terms: Terms, others: Terms) -> bool:
    return terms.keys() == others.keys() and all(_same(terms[key], others[key]) for key in terms)

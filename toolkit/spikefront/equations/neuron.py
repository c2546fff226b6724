"""Neuron models."""

import ast
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from spikefront.arrays import Floats
from spikefront.equations import linear, noise, syntax
from spikefront.equations.brian import brian2_session
from spikefront.equations.checking import Checker
from spikefront.equations.disk_cache import cached_on_disk
from spikefront.equations.integration import integration
from spikefront.equations.model import Model
from spikefront.equations.parameters import ParameterSets, following
from spikefront.equations.renaming import rename
from spikefront.errors import ModelError


@dataclass(frozen=True)
class NeuronCode:
    """A neuron in checked text that Brian2 may be given, with values in SI units."""

    equations: str
    on_input: str
    threshold: str
    reset: str
    refractory: str
    method: str
    #: The statements that open each step, for subexpressions that are constant over it.
    opening: str
    #: The statements of one time step: Brian2's, or else `matrix_step`.
    step: str
    #: For exact integration with constant rates: those, and a step that holds for any values.
    rates: dict[str, dict[str, str]]
    matrix_step: str
    #: The variables that stand still in a refractory period.
    frozen: list[str]
    #: Brian2's statement that sets ``not_refractory``; empty if the neuron always is.
    recovery: str
    #: The value of each parameter, and of each unit and constant that the text names.
    constants: dict[str, float]
    #: Each parameter as an expression of a number and base units.
    parameters: dict[str, str]
    #: The first value of each state variable.
    initial: dict[str, float]
    #: The value of a weight of 1, and its unit as equations write it.
    weight_scale: float
    weight_dimension: str
    #: The only time step for which the model is meant, if there is one.
    dt_ms: float | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Neuron(Model):
    """A neuron, written as Brian2 equations. The arguments are the keys of a model file.

    Parameters
    ----------
    equations
        Differential equations, subexpressions and variables, each with its unit.
    on_input
        What an arriving spike does. ``w`` is the connection's weight.
    threshold
        The condition under which the neuron fires.
    reset
        What follows a spike.
    method
        One of Brian2's integration methods. By default ``exact`` for linear equations, ``rk4`` if
        they change with time, and else ``euler``.
    refractory
        A time, or a condition under which the neuron stays refractory.
    weight_unit
        What a weight of 1 stands for, such as ``"mV"``.
    dt
        The time step, such as ``"1*ms"``, of a model that is meant for no other.
    parameters
        Constants, as numbers or as text with units.
    initial
        First values of variables. The default is 0.

    Examples
    --------
    >>> Neuron.load("srm_alpha").with_parameters(tau="7*ms").parameters["tau"]
    '7*ms'
    """

    KIND = "neuron"
    BEHAVIOUR = ("on_input", "threshold", "reset", "refractory")

    on_input: str
    threshold: str
    reset: str = ""
    method: str = ""
    refractory: str = ""
    weight_unit: str = "1"
    dt: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.code  # noqa: B018 (a wrong model is refused when it is made)

    @cached_property
    def code(self) -> NeuronCode:
        """The checked form of this model, from which both backends work."""
        return NeuronCode(**cached_on_disk(self.fingerprint, lambda: asdict(_translate(self))))

    @property
    def dt_ms(self) -> float | None:
        """The time step that the model states, or None if it runs at any."""
        return self.code.dt_ms

    def varied(self, sets: ParameterSets | None) -> dict[str, Floats]:
        """Return the values in `sets` of its parameters, and of those that follow from them."""
        for name in sets.values if sets else ():
            self._check_parameter(name)
        values = following(self.parameters, self.code.constants, sets.values) if sets else {}
        for key in ("weight_unit", "dt"):
            for name in values.keys() & set(syntax.NAME.findall(getattr(self, key))):
                raise ModelError(f"{self.origin}: {key} names {name}, which so cannot vary.")
        return values

    def first_values(self, sets: ParameterSets | None = None) -> dict[str, Any]:
        """Return each state variable's first value: an array, where it differs between `sets`."""
        initial, known = self.code.initial, self.code.constants | self.code.initial
        changed = following(self.initial, known, self.varied(sets)) if sets else {}
        return {name: changed.get(name, value) for name, value in initial.items()}

    def step(self, sets: ParameterSets | None = None) -> str:
        """Return the statements of one time step that hold for all of `sets`."""
        return self.code.matrix_step if sets and self.code.rates else self.code.step

    def constants(self, dt_ms: float, sets: ParameterSets | None = None) -> dict[str, Any]:
        """Like `first_values`, for ``dt`` and each constant that `code` and `step` name."""
        code, constants = self.code, {**self.code.constants, **self.varied(sets)}
        constants["dt"] = dt_ms * 0.001  # to the last bit as Brian2 has dt_ms * ms
        if code.rates and self.step(sets) == code.matrix_step:
            constants |= linear.step_constants(code.rates, code.frozen, constants)
        return constants

    def own_step(self, dt_ms: float, sets: ParameterSets | None = None) -> str:
        """Return the statements to give Brian2 in the place of ``code.method``, if it needs any.

        They name those `constants` that differ between `sets`.
        """
        constants = self.constants(dt_ms, sets)
        entries = constants.keys() - self.code.constants.keys() - {"dt"}
        fixed = (name for name in entries if not np.ndim(constants[name]))
        numbers = {name: f"({float(constants[name])!r})" for name in fixed}
        return rename(self.step(sets), numbers) if entries else ""

    def _keys_without_noise(self, uniform: float) -> dict[str, Any]:
        """The method stays, so that the steps are those around which the noisy ones scatter."""
        return super()._keys_without_noise(uniform) | {"method": self.code.method}

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in super().to_dict().items() if key != "dt" or value}

    @cached_property
    def inputs_commute(self) -> bool:
        """Whether inputs that arrive in one step have the same effect in any order."""
        statements = syntax.parse_statements(self.code.on_input)
        changed = {syntax.target_of(one) for one in statements} & self.code.initial.keys()
        changed |= {line.name for line in self.definitions if not line.is_state}
        return all(
            changed.isdisjoint(syntax.names_in(one.value))
            and (syntax.target_of(one) not in changed or syntax.only_adds(one))
            for one in statements
        )


def _translate(neuron: Neuron) -> NeuronCode:
    with brian2_session() as b2:
        flags = ("unless refractory", "constant", syntax.ONCE_A_STEP)
        checker = Checker(b2, neuron, flags, given={"w": "the connection's weight"})
        weight = checker.quantity("weight_unit", neuron.weight_unit)
        on_input = checker.statements("on_input", neuron.on_input, given=["w"])
        threshold = checker.expression("threshold", neuron.threshold)
        reset = checker.statements("reset", neuron.reset)
        refractory = neuron.refractory and checker.expression("refractory", neuron.refractory)
        with neuron.locating_errors("on_input"):
            if "w" not in syntax.NAME.findall(on_input):
                raise ModelError("it must use the connection's weight w, as in 'g += w'.")
        with neuron.locating_errors("weight_unit"):
            if not float(weight):
                raise ModelError('it must not be 0. Write a unit such as "mV", or 1.')
        dt_ms = _stated_step(checker, neuron.dt) if neuron.dt else None

        def group_with(**parts: Any) -> Any:
            method = "heun" if noise.is_in(checker.equations) else "euler"
            parts = {"method": method, "refractory": "0*second", **parts}
            namespace = checker.parameters
            return b2.NeuronGroup(1, checker.equations, dt=b2.ms, namespace=namespace, **parts)

        def try_out(*objects: Any) -> None:
            b2.Network(*objects).run(0 * b2.ms, namespace={})

        # One part at a time, so that a mistake is laid at the right key.
        white = any(map(syntax.WHITE_NOISE.fullmatch, syntax.NAME.findall(checker.equations)))
        hint = "White noise has a unit of its own, as in dv/dt = sigma * xi * tau**-0.5."
        with checker.asking_brian2("equations", hint if white else ""):
            try_out(group_with())
        with checker.asking_brian2("threshold", advice="Write a condition, as in 'v >= 1'."):
            try_out(group_with(threshold=threshold))
        with checker.asking_brian2("reset"):
            try_out(group_with(threshold="True", reset=reset or None))
        with checker.asking_brian2("refractory", advice='Write a time, as in "2*ms".'):
            try_out(timed := group_with(threshold="True", refractory=refractory or "0*second"))
        hint = 'Set weight_unit to the unit that w must have, as in weight_unit = "mV".'
        with checker.asking_brian2("on_input", hint):
            group, dimension = group_with(threshold="True"), checker.base_unit(weight)
            synapses = b2.Synapses(
                group, group, f"w : {dimension}", on_input, dt=b2.ms, namespace=checker.parameters
            )
            synapses.connect(i=0, j=0)
            try_out(group, synapses)
        flagged = [line.name for line in neuron.definitions if "unless refractory" in line.flags]
        frozen = flagged if refractory else []
        solved = integration(checker, neuron.method, frozen)
        recovery = timed.state_updater.abstract_code.splitlines()[0] if refractory else ""
        texts = [checker.equations, on_input, threshold, reset, refractory]
        tables = [*neuron.parameters.values(), *neuron.initial.values()]
        texts += [ast.unparse(syntax.parse_expression(text)) for text in tables]
        texts += [text for row in solved.rates.values() for text in row.values()]
        return NeuronCode(
            equations=checker.equations,
            on_input=on_input,
            threshold=threshold,
            reset=reset,
            refractory=refractory,
            method=solved.method,
            opening=opening.abstract_code if (opening := timed.subexpression_updater) else "",
            step=solved.step,
            rates=solved.rates,
            matrix_step=solved.matrix_step,
            frozen=frozen,
            recovery=recovery,
            constants=checker.constants_in(*texts, solved.step, solved.matrix_step, recovery),
            parameters={name: checker.written(value) for name, value in checker.parameters.items()},
            initial=checker.initial,
            weight_scale=float(weight),
            weight_dimension=dimension,
            dt_ms=dt_ms,
        )


def _stated_step(checker: Checker, text: str) -> float:
    step = checker.quantity("dt", text)
    with checker.model.locating_errors("dt"):
        if checker.base_unit(step) != "second" or float(step) <= 0:
            raise ModelError('it must be a time above 0. Write its unit, as in dt = "1*ms".')
    return float(f"{float(step) * 1000:.12g}")

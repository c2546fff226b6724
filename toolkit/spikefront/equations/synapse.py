"""Synapse models: short-term dynamics, receptive fields and plasticity."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib import import_module
from typing import Any, Self

from spikefront.equations import noise
from spikefront.equations.brian import brian2_session
from spikefront.equations.checking import Checker
from spikefront.equations.disk_cache import cached_on_disk
from spikefront.equations.model import Model, built_in_models, read_model_file
from spikefront.equations.patience import PATIENT, TooSlow, at_most
from spikefront.equations.renaming import rename, rename_definition
from spikefront.errors import ModelError, suggestion

#: What a synapse can answer, in the order in which it does so within a step.
EVENTS = ("on_pre", "on_post", "on_teacher")
_GIVEN = {"w": "the connection's weight", "efficacy": "the weight that a spike delivers"}


@dataclass(frozen=True)
class SynapseCode:
    """A synapse in checked text that Brian2 may be given, with values in SI units."""

    equations: str
    #: The statements for each of `EVENTS`.
    events: dict[str, str]
    #: Brian2's statements that take the equations over a time ``dt`` without events.
    advance: str
    #: The value of each parameter, and of each unit and constant that the text names.
    constants: dict[str, float]
    #: Each parameter as an expression of a number and base units, and that unit alone.
    parameters: dict[str, str]
    units: dict[str, str]
    #: The first value of each state variable.
    initial: dict[str, float]


@dataclass(frozen=True, kw_only=True, eq=False)
class Synapse(Model):
    """A synapse, written as event-driven Brian2 equations. The arguments are the keys of its file.

    Statements may change the weight ``w``, a plain number in the neuron's ``weight_unit``. A file
    may name a built-in model as ``based_on`` and hold only the keys and parameters that differ.

    Parameters
    ----------
    equations
        Linear ``(event-driven)`` differential equations, subexpressions and variables.
    on_pre
        What an arriving spike does. It starts with ``efficacy = w``, and the neuron then receives
        ``efficacy`` as its weight.
    on_post
        What a spike of the target neuron does.
    on_teacher
        What a spike in the target neuron's teacher train does.
    parameters
        Constants, as numbers or as text with units.
    initial
        First values of variables. The default is 0.

    Examples
    --------
    >>> Synapse.load("anti_stdp").parameters["polarity"]
    '-1'
    """

    KIND = "synapse"
    BEHAVIOUR = EVENTS

    equations: str = ""
    on_pre: str = ""
    on_post: str = ""
    on_teacher: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.code  # noqa: B018 (a wrong model is refused when it is made)

    @classmethod
    def from_dict(cls, keys: Mapping[str, Any], origin: str = "model") -> Self:
        own = dict(keys)
        if (name := own.pop("based_on", None)) is None:
            return super().from_dict(own, origin)
        # Only built-in names, so that a file from elsewhere cannot make us read another.
        if not isinstance(name, str) or name not in built_in_models():
            hint = suggestion(str(name), built_in_models())
            raise ModelError(f"{origin}: based_on: {name!r} is not a built-in model. {hint}")
        base = cls.from_dict(read_model_file(name), name).to_dict()
        for table in ("parameters", "initial"):
            if isinstance(own.get(table), Mapping):
                own[table] = {**base[table], **own[table]}
        return super().from_dict({**base, **own}, origin)

    @cached_property
    def code(self) -> SynapseCode:
        """The checked form of this model, from which both backends work."""
        return SynapseCode(**cached_on_disk(self.fingerprint, lambda: asdict(_translate(self))))


def _translate(synapse: Synapse) -> SynapseCode:
    with brian2_session() as b2:
        checker = Checker(b2, synapse, ("event-driven", "constant"), _GIVEN)
        with synapse.locating_errors("equations"):
            for definition in synapse.definitions:
                if noise.is_in(str(definition)):
                    raise ModelError(
                        f"{definition.name} holds noise. Draw a synapse's rand() or randn() in its "
                        "statements, as in 'efficacy *= int(rand() < 0.5)'."
                    )
                if definition.differential and "event-driven" not in definition.flags:
                    raise ModelError(
                        f"write (event-driven) after the unit of {definition.name}: a synapse is "
                        "computed only at its spikes."
                    )
        events = {}
        for key in EVENTS:
            given = list(_GIVEN) if key == "on_pre" else ["w"]
            events[key] = checker.statements(key, getattr(synapse, key), given, given)
        with synapse.locating_errors("on_pre"):
            if not any(events.values()):
                raise ModelError("it is empty. Say what a spike does, as in 'efficacy *= x'.")

        def try_out(equations: str, statements: str) -> Any:
            group = b2.NeuronGroup(1, "", threshold="True", dt=b2.ms)
            model = f"w : 1\nefficacy : 1\n{equations}"
            settings = {"method": "euler", "dt": b2.ms, "namespace": checker.parameters}
            made = b2.Synapses(group, group, model, statements or "w += 0", **settings)
            made.connect(i=0, j=0)
            b2.Network(group, made).run(0 * b2.ms, namespace={})
            return made

        # One part at a time, so that a mistake is laid at the right key.
        for key, statements in {"equations": "", **events}.items():
            if statements or key == "equations":
                with checker.asking_brian2(key):
                    try_out(checker.equations.replace("event-driven", "clock-driven"), statements)
        # Brian2's exact solver takes names such as trace and gamma for SymPy's functions.
        names = {line.name: f"{line.name}_sf" for line in synapse.definitions}
        lines = (str(rename_definition(line, names)) for line in synapse.definitions)
        with checker.asking_brian2("equations"):
            try:
                with at_most(PATIENT):
                    made = try_out("\n".join(lines), "")
            except TooSlow:
                raise ModelError(
                    "Brian2 takes too long to solve them. Let no two variables drive each other, "
                    "or write their rates as numbers."
                ) from None
            except b2.BrianObjectException:  # They have already passed all other checks.
                raise ModelError(
                    "they have no exact solution. Between spikes, a synapse's equations must be "
                    "linear, with constant coefficients. Put the rest in its statements."
                ) from None
            solve = import_module("brian2.stateupdaters.exact").linear
            advance = solve(made.event_driven, made.variables) if made.event_driven else ""
        advance = rename(advance, {new: old for old, new in names.items()})
        return SynapseCode(
            equations=checker.equations,
            events=events,
            advance=advance,
            constants=checker.constants_in(checker.equations, advance, *events.values()),
            parameters={name: checker.written(value) for name, value in checker.parameters.items()},
            units={name: checker.base_unit(value) for name, value in checker.parameters.items()},
            initial=checker.initial,
        )

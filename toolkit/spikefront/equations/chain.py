"""Synapse models that act one after another on a connection, joined into one model."""

from dataclasses import dataclass
from functools import cached_property

from spikefront.equations import syntax
from spikefront.equations.renaming import rename, rename_definition
from spikefront.equations.synapse import EVENTS, Synapse

#: What ``efficacy`` is called in joined statements, where it must not meet a neuron's names.
EFFICACY = "sf_efficacy"


@dataclass(frozen=True)
class Chain:
    """Models that share ``w`` and ``efficacy``. Their other names get the prefix of their place."""

    models: tuple[Synapse, ...] = ()
    #: The parameters that each synapse holds for itself.
    varied: frozenset[str] = frozenset()

    @cached_property
    def variables(self) -> dict[str, tuple[str, float]]:
        """Each state variable's own name and first value, by its joined name."""
        return {
            names[name]: (name, value)
            for model, names in self._parts
            for name, value in model.code.initial.items()
        }

    @cached_property
    def fields(self) -> dict[str, tuple[str, float]]:
        """Like `variables`, for all that a synapse holds: ``w``, those, and varied parameters."""
        varied = {
            names[name]: (name, model.code.constants[name])
            for model, names in self._parts
            for name in sorted(self.varied & model.parameters.keys())
        }
        return {"w": ("w", 0.0), **self.variables, **varied}

    @cached_property
    def definitions(self) -> list[syntax.Definition]:
        """The joined equations, in which `fields` are variables."""
        joined = syntax.parse_equations("w : 1")
        for model, names in self._parts:
            joined += [rename_definition(line, names) for line in model.definitions]
            for name in sorted(self.varied & model.parameters.keys()):
                joined += syntax.parse_equations(
                    f"{names[name]} : {model.code.units[name]} (constant)"
                )
        return joined

    @cached_property
    def events(self) -> dict[str, str]:
        """The joined statements for each event. Those of ``on_pre`` leave `EFFICACY` set."""
        joined = {key: [f"{EFFICACY} = w"] if key == "on_pre" else [] for key in EVENTS}
        for model, names in self._parts:
            for key, text in model.code.events.items():
                joined[key] += rename(text, names).splitlines()
        return {key: "\n".join(lines) for key, lines in joined.items()}

    @cached_property
    def advance(self) -> str:
        """The statements that take all equations over a time ``dt`` without events."""
        return "\n".join(rename(model.code.advance, names) for model, names in self._parts)

    @cached_property
    def constants(self) -> dict[str, float]:
        """The value of each parameter, unit and constant."""
        return {
            names.get(name, name): value
            for model, names in self._parts
            for name, value in model.code.constants.items()
        }

    @cached_property
    def parameters(self) -> dict[str, str]:
        """Each parameter that is not varied, as an expression of a number and base units."""
        return {
            names[name]: text
            for model, names in self._parts
            for name, text in model.code.parameters.items()
            if name not in self.varied
        }

    @cached_property
    def _parts(self) -> list[tuple[Synapse, dict[str, str]]]:
        parts = []
        for place, model in enumerate(self.models):
            own = {*model.parameters, *(definition.name for definition in model.definitions)}
            for text in model.code.events.values():
                own.update(map(syntax.target_of, syntax.parse_statements(text)))
            names = {name: f"sf{place}_{name}" for name in own - {"w"}}
            parts.append((model, {**names, "efficacy": EFFICACY}))
        return parts

"""The limits of a chip, and how far one chip differs from the next."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic

from spikefront.equations import Neuron, read_model_file
from spikefront.errors import FieldError, SpikefrontError, suggestion
from spikefront.records import Record, held_as
from spikefront.settings import setting

Share = Annotated[float, pydantic.Field(ge=0, le=1)]

#: The fields that are limits, as words with a place for the value.
_WORDS = {
    "weight_bits": "{}-bit weights",
    "dt_ms": "steps of {:g} ms",
    "max_delay_steps": "delays of at most {} steps",
    "max_fan_in": "a fan-in of {}",
    "max_fan_out": "a fan-out of {}",
    "max_inputs": "at most {} inputs",
    "max_outputs": "at most {} outputs",
    "dale": "Dale's law",
    "spike_inputs": "inputs that are spikes",
    "weight_mismatch": "{:.3g}% mismatch of weights",
    "parameter_mismatch": "mismatch of {}",
    "jitter": "{:.3g}% jitter",
}


class Hardware(Record):
    """What a chip allows. Every field is optional.

    Examples
    --------
    >>> print(Hardware(weight_bits=4, weight_mismatch=0.1))
    4-bit weights, 10% mismatch of weights
    >>> Hardware.load("loihi").max_delay_steps
    62
    """

    kind: Literal["hardware"] = "hardware"
    description: str = ""
    #: Where the figures come from.
    source: str = ""

    #: With a sign: 4 bits are -7 to 7, times one scale for the whole network.
    weight_bits: Annotated[int, pydantic.Field(ge=2, le=32)] | None = None
    #: A fixed tick. Without it, the method picks the step.
    dt_ms: pydantic.PositiveFloat | None = None
    max_delay_steps: pydantic.NonNegativeInt | None = None
    #: The most terminals that end at one neuron, and that begin at one neuron or input.
    max_fan_in: pydantic.PositiveInt | None = None
    max_fan_out: pydantic.PositiveInt | None = None
    max_inputs: pydantic.PositiveInt | None = None
    max_outputs: pydantic.PositiveInt | None = None
    #: Whether the weights from one neuron or input all have one sign.
    dale: bool = False
    #: Whether the chip takes only spikes, and no graded values. Those of a table always are.
    spike_inputs: bool = False
    #: Each weight is multiplied by N(1, this), drawn once for each chip.
    weight_mismatch: Share = 0.0
    #: The same for each neuron's own value of a parameter, by its name.
    parameter_mismatch: dict[str, Annotated[float, pydantic.Field(ge=0, le=0.3)]] = pydantic.Field(
        default_factory=dict
    )
    #: The deviation of each input spike, as a share of the input window.
    jitter: Share = 0.0

    @classmethod
    def load(cls, source: str | Path | Self | dict[str, Any]) -> Self:
        """Return the built-in profile of that name, or the one in that TOML file."""
        if isinstance(source, cls):
            return source
        if isinstance(source, dict):
            return cls(**source)
        if not isinstance(source, str | Path):
            raise SpikefrontError(f"give a name, a path or a Hardware, not {source!r:.60}.")
        keys = read_model_file(source)
        if keys.get("kind", "hardware") != "hardware":
            raise SpikefrontError(f"{source} is a {keys['kind']!s:.40}, and no hardware profile.")
        try:
            return cls(**keys)
        except FieldError as error:
            raise SpikefrontError(f"{source}: {error}") from None

    @property
    def limits(self) -> dict[str, Any]:
        """The fields that limit a network or make chips differ, without those left at rest."""
        values = {name: getattr(self, name) for name in _WORDS}
        return {k: v for k, v in values.items() if v or (k == "max_delay_steps" and v == 0)}

    @property
    def varies(self) -> bool:
        """Whether one chip differs from the next."""
        return bool(self.weight_mismatch or self.jitter or any(self.parameter_mismatch.values()))

    def step_ms(
        self, neuron: Neuron, asked_ms: float | None, usual_ms: float | None = None
    ) -> float | None:
        """Return the time step that the chip, the neuron or the user fixes, or else `usual_ms`."""
        asked_ms = None if asked_ms == usual_ms else asked_ms
        steps = {"The hardware": self.dt_ms, neuron.name: neuron.dt_ms, "dt_ms": asked_ms}
        (first, step), *others = [item for item in steps.items() if item[1]] or [("", usual_ms)]
        for name, other in others:
            if not math.isclose(step or 0, other or 0):
                raise SpikefrontError(
                    f"{first} needs steps of {step:g} ms, but {name} asks for {other:g} ms."
                )
        return step

    def check(self, neuron: Neuron, n_outputs: int) -> None:
        """Refuse a neuron or a number of outputs that this chip cannot have."""
        if n_outputs > (self.max_outputs or n_outputs):
            raise SpikefrontError(
                f"The hardware has max_outputs = {self.max_outputs}, but {n_outputs} classes "
                "need an output each."
            )
        for name in self.parameter_mismatch.keys() - neuron.parameters.keys():
            raise SpikefrontError(
                f"parameter_mismatch names {name!r}, which {neuron.name} does not have. "
                f"{suggestion(name, neuron.parameters)}"
            )

    def refuse(self, names: Iterable[str], who: str) -> None:
        """Refuse those of these limits that are set, on behalf of a method that cannot obey."""
        if refused := [name for name in names if name in self.limits]:
            raise SpikefrontError(
                f"{who} cannot obey {', '.join(refused)}. Take that out of the hardware, or use "
                "the default search."
            )

    def __str__(self) -> str:
        def words(name: str, value: Any) -> str:
            if isinstance(value, dict):
                value = " and ".join(f"{key} by {100 * share:.3g}%" for key, share in value.items())
            form = "no delays" if value == 0 else _WORDS[name]
            return form.format(100 * value if "%" in form else value)

        return ", ".join(words(*limit) for limit in self.limits.items()) or "no limits"

    def __hash__(self) -> int:
        return hash(str(self))


StoredHardware = Annotated[Hardware, held_as(Hardware.load, Hardware.to_dict)]
HardwareSetting = Annotated[
    StoredHardware | None,
    setting("The limits of a chip: a built-in name, a TOML file or a Hardware.", "NAME_OR_FILE"),
]

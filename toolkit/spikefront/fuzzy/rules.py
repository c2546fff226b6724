"""A fuzzy network read as IF-THEN rules, in the table's own names and units."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from spikefront.coding import Channel
from spikefront.coding.labels import Label


@dataclass(frozen=True)
class Condition:
    """A Gaussian membership function on one column, or on the 0 and 1 of one of its categories."""

    column: str
    category: str | None
    centre: float
    width: float
    #: The name of the input that it reads, and the range of that.
    input: str = field(default="", compare=False, repr=False)
    ends: tuple[float, float] = field(default=(0.0, 1.0), compare=False, repr=False)

    @classmethod
    def on(cls, channel: Channel, centre_hz: float, width_hz: float) -> Condition:
        """Return the condition that a receptive field puts on a linearly coded input."""
        (low, high), (slowest, fastest) = channel.knots, channel.values
        per_hz = (high - low) / (fastest - slowest)
        centre, width = low + (centre_hz - slowest) * per_hz, width_hz * per_hz
        return cls(str(channel.column), channel.category, centre, width, channel.name, (low, high))

    def __str__(self) -> str:
        if self.category is None:
            # The centre shows the digits that the width makes meaningful, even far from zero.
            decimals = 2 - int(np.floor(np.log10(self.width)))
            centre, width = (
                np.format_float_positional(round(value, decimals) + 0.0, trim="-")
                for value in (self.centre, self.width)
            )
            return f"{self.column} is about {centre} (± {width})"
        words = ("is not", "is seldom", "is at times", "is mostly", "is")
        word = words[int(np.searchsorted([0.05, 0.35, 0.65, 0.95], self.centre))]
        return f"{self.column} {word} {self.category or 'missing'}"


@dataclass(frozen=True)
class Rule:
    """One hidden neuron."""

    conditions: tuple[Condition, ...]
    #: "AND", or "OR" for a rule without inhibition.
    joint: str
    #: The weight on each class's output, from 0 to 1.
    weights: dict[Label, float]

    @property
    def conclusion(self) -> Label:
        """The class that this rule supports most."""
        return max(self.weights, key=self.weights.__getitem__)

    @property
    def support(self) -> str:
        """The weight on the conclusion, and on other classes, in words."""
        ranked = sorted(self.weights.items(), key=lambda item: -item[1])
        also = ", ".join(f"{label} {weight:.2f}" for label, weight in ranked[1:] if weight >= 0.005)
        return f"weight {ranked[0][1]:.2f}" + (also and f"; {also}")

    def __str__(self) -> str:
        conditions = f"\n{self.joint:>4} ".join(map(str, self.conditions))
        return f"  IF {conditions}\nTHEN {self.conclusion} ({self.support})"


class Rules(tuple[Rule, ...]):
    """The rules of a network, which print as text."""

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each condition, with its rule's number and conclusion."""
        return pd.DataFrame(
            {"rule": number, **vars(condition), "conclusion": rule.conclusion}
            for number, rule in enumerate(self, start=1)
            for condition in rule.conditions
        ).drop(columns=["input", "ends"], errors="ignore")

    def __repr__(self) -> str:
        return "\n\n".join(map(str, self))

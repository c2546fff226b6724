"""Frozen, checked records: settings, and the parts of stored files."""

from typing import Any, Self

import pydantic

from spikefront.errors import SpikefrontError, first_problem


class Record(pydantic.BaseModel):
    """Values that are checked against their annotations, never change, and convert to JSON."""

    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True
    )

    def __init__(self, **values: Any):
        try:
            super().__init__(**values)
        except pydantic.ValidationError as error:
            raise SpikefrontError(first_problem(error, type(self).model_fields)) from None

    def replace(self, **changes: Any) -> Self:
        """Return a checked copy with other values."""
        return type(self)(**{**dict(self), **changes})

    def to_dict(self) -> dict[str, Any]:
        """Return the values as plain JSON types."""
        return self.model_dump(mode="json")

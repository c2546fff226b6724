"""Frozen, checked records: settings, and the parts of stored files."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self

import pydantic
from pydantic_core import core_schema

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
            raise first_problem(error, type(self).model_fields) from None

    def replace(self, **changes: Any) -> Self:
        """Return a checked copy with other values."""
        return type(self)(**{**dict(self), **changes})

    def to_dict(self) -> dict[str, Any]:
        """Return the values as plain JSON types."""
        return self.model_dump(mode="json")


class Part(Record):
    """A record of which there are several kinds. A file names its class by `kind`.

    Loading imports nothing, so a user's own kind loads once its class has been defined.
    """

    _KINDS: ClassVar[dict[str, type[Part]]] = {}

    kind: str

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        kind = cls.model_fields["kind"].default
        if not issubclass(cls, cls._KINDS.get(kind, type(None))):  # unless it inherits its kind
            cls._KINDS[kind] = cls

    @classmethod
    def of(cls, stored: Any) -> Self:
        """Return the part whose `to_dict` gave `stored`; a part itself is returned as it is."""
        if isinstance(stored, cls):
            return stored
        kind = stored.get("kind") if isinstance(stored, dict) else type(stored).__name__
        if not issubclass(found := cls._KINDS.get(str(kind), Part), cls):
            raise SpikefrontError(
                f"{kind!r:.60} is no known kind of {cls.__name__.lower()}. If it is your own, "
                "import its class first."
            )
        return found(**stored)


def several(given: Any) -> Any:
    """Let one value stand for a list of one, and None for an empty one."""
    if given is None:
        return ()
    return given if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def held_as(read: Callable[[Any], Any], write: Callable[[Any], Any]) -> Any:
    """Return the annotation with which a record reads a field, and writes it as JSON."""
    writer = core_schema.plain_serializer_function_ser_schema(write, when_used="json")
    schema = core_schema.no_info_plain_validator_function(read, serialization=writer)
    return pydantic.GetPydanticSchema(lambda *_: schema)

"""Settings that are declared once, for the API, the manual, the stored run and the command line."""

import inspect
from collections.abc import Mapping
from typing import Any

import pydantic
from pydantic.fields import FieldInfo


def setting(
    meaning: str, metavar: str | None = None, option: str | None = None, **more: Any
) -> Any:
    """Return the annotation of a setting. `more` is for ``pydantic.Field``, such as ``ge=1``.

    On the command line, `metavar` stands for the value; a comma in it makes the value a list. The
    `option` is the name of the field unless it is given.
    """
    extra: dict[str, Any] = {"metavar": metavar, "option": option}
    return pydantic.Field(description=meaning, json_schema_extra=extra, **more)


def settings_of(*records: type[pydantic.BaseModel]) -> dict[str, FieldInfo]:
    """Return the fields that any of `records` declares as a `setting`, as the first does."""
    found: dict[str, FieldInfo] = {}
    for record in records:
        for name, field in record.model_fields.items():
            if field.description:
                found.setdefault(name, field)
    return found


def shared_default(name: str, *records: type[pydantic.BaseModel]) -> Any:
    """Return the default that all `records` give a setting, or None if it depends on the record."""
    first, *others = (getattr(record.model_fields.get(name), "default", None) for record in records)
    plain = isinstance(first, str | int | float)
    return first if plain and all(other == first for other in others) else None


def documented(docstring: str | None, meanings: Mapping[str, str | None]) -> str:
    """Return a docstring with a section of parameters before its examples."""
    text, heading, examples = inspect.cleandoc(docstring or "").partition("\n\nExamples\n")
    entries = "".join(f"\n{name}\n    {meaning}" for name, meaning in meanings.items())
    return f"{text}\n\nParameters\n----------{entries}{heading}{examples}"

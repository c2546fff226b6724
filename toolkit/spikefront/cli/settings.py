"""From the options that were given to the settings of a method."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from spikefront.coding import category_key
from spikefront.data import Dataset
from spikefront.errors import SpikefrontError, suggestion
from spikefront.evolution import Method

Kind = TypeVar("Kind", bound=Method)


def build_method(kind: type[Kind], given: Mapping[str, tuple[str, Any]], dataset: Dataset) -> Kind:
    """Return the method with the `given` options, as field -> (option, value)."""
    values = {field: value for field, (_, value) in given.items()}
    for field, (option, _) in given.items():
        if field not in kind.model_fields:
            raise SpikefrontError(f"{option} needs --preset jin2007.")
    if values.get("class_weight", "balanced") != "balanced":
        values["class_weight"] = _class_weights(values["class_weight"], dataset)
    with naming_options(given):
        return kind(**values)


@contextmanager
def naming_options(given: Mapping[str, tuple[str, Any]]) -> Iterator[None]:
    """Let a complaint about a field name the option that set it."""
    try:
        yield
    except SpikefrontError as error:
        field, _, problem = str(error).partition(": ")
        if (field := field.split(".")[0]) not in given:
            raise
        raise SpikefrontError(f"{given[field][0]}: {problem}") from None


def _class_weights(text: str, dataset: Dataset) -> dict[Any, float]:
    labels = dataset.y_train.unique().tolist()
    classes = {category_key(label): label for label in labels}
    weights = {}
    for pair in text.split(","):
        name, equals, number = pair.rpartition("=")
        try:
            weight = float(number if equals else "")
        except ValueError:
            raise SpikefrontError(
                f"--class-weight: write 'balanced' or pairs such as rare=5,common=1, not {pair!r}."
            ) from None
        if not math.isfinite(weight):
            raise SpikefrontError(f"--class-weight: give a finite weight, not {number!r}.")
        if category_key(name) not in classes:
            hint = suggestion(name, map(str, classes.values()))
            raise SpikefrontError(f"--class-weight: there is no class {name!r}. {hint}")
        weights[name if name in labels else classes[category_key(name)]] = weight
    return weights

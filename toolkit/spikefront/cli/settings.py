"""The options of a command, made from the settings that its methods declare, and back."""

import argparse
import math
import tomllib
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, Literal, get_args, get_origin

import pydantic
from pydantic.fields import FieldInfo

from spikefront.coding import category_key
from spikefront.data import Dataset
from spikefront.errors import FieldError, SpikefrontError, suggestion
from spikefront.evolution import Method
from spikefront.methods import check_method
from spikefront.settings import settings_of, shared_default


def add_settings(
    parser: argparse.ArgumentParser,
    methods: Mapping[str, type[Method]],
    repeatable: Collection[str] = (),
) -> None:
    """Add an option for each setting of the `methods`, under the titles of those that have it."""
    groups: dict[str, Any] = {}
    for name, field in settings_of(*methods.values()).items():
        having = {title: method for title, method in methods.items() if name in method.model_fields}
        title = "search" if len(having) == len(methods) else f"only for {' and '.join(having)}"
        if title not in groups:
            groups[title] = parser.add_argument_group(title)
        default = shared_default(name, *having.values())
        meaning = f"{field.description}{'' if default is None else f' Default: {default}.'}"
        groups[title].add_argument(
            _option(name, field),
            dest=name,
            default=argparse.SUPPRESS,  # so that the method's own holds
            help=meaning.replace("%", "%%") + " Repeatable." * (name in repeatable),
            **_form(field) | ({"action": "append"} if name in repeatable else {}),
        )
    parser.set_defaults(methods=methods)


def given_settings(args: argparse.Namespace, *kinds: type[Method]) -> dict[str, Any]:
    """Return the settings that were given as options, and refuse one that none of `kinds` has."""
    fields = settings_of(*args.methods.values())
    given = {name: value for name, value in vars(args).items() if name in fields}
    for name in [name for name in given if name not in settings_of(*kinds)]:
        having = (title for title, method in args.methods.items() if name in method.model_fields)
        raise SpikefrontError(f"{_option(name, fields[name])} needs {' or '.join(having)}.")
    return given


def check_samples(args: argparse.Namespace, kind: type[Method], dataset: Dataset) -> None:
    """Refuse a method that takes samples of another kind."""
    titles = {method: title for title, method in args.methods.items()}
    check_method(kind, dataset.X_train, titles[kind])


def build_method(kind: type[Method], settings: Mapping[str, Any], dataset: Dataset) -> Method:
    """Return the method with those of the `given_settings` that it has."""
    fields = settings_of(kind)
    given = {name: value for name, value in settings.items() if name in fields}
    if given.get("class_weight", "balanced") != "balanced":
        given["class_weight"] = _class_weights(given["class_weight"], dataset)
    try:
        return kind(**given)
    except FieldError as error:
        if (name := error.field.split(".")[0]) not in given:
            raise
        raise SpikefrontError(f"{_option(name, fields[name])}: {error.problem}") from None


def _option(name: str, field: Any) -> str:
    return str(field.json_schema_extra["option"] or f"--{name.replace('_', '-')}")


def _form(field: Any) -> dict[str, Any]:
    """Return how argparse reads a setting."""
    metavar = field.json_schema_extra["metavar"]
    if get_origin(field.annotation) is Literal:
        return {"choices": get_args(field.annotation)}
    if metavar is None:
        return {"action": argparse.BooleanOptionalAction}
    return {"metavar": metavar, "type": _reader(field, metavar)}


def _reader(field: FieldInfo, metavar: str) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        """Refuse a value of the wrong form. Whether it suits is for the method to say."""
        value = text.replace(",", " ").split() if "," in metavar else text
        try:
            if "=" in metavar:
                return tomllib.loads(f"record = {{{text}}}")["record"]
            if "NAME" not in metavar and metavar not in ("WEIGHTS", "FILE_OR_DIR"):
                kind: Any = Annotated[field.annotation, *field.metadata, None]
                return pydantic.TypeAdapter(kind).validate_python(value)
        except tomllib.TOMLDecodeError:
            raise argparse.ArgumentTypeError(f"give {metavar} as in TOML, not {text!r}") from None
        except pydantic.ValidationError as error:
            if (problem := error.errors()[0])["type"] not in ("less_than_equal", "greater_than"):
                reason = f"give {metavar}, not {text!r} ({problem['msg']})"
                raise argparse.ArgumentTypeError(reason) from None
        return value

    return read


def _class_weights(text: str, dataset: Dataset) -> dict[Any, float]:
    classes = {category_key(label): label for label in dataset.y_train.unique().tolist()}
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
        weights[classes[category_key(name)]] = weight
    return weights

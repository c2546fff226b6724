"""What all model files share: finding, reading and storing them."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cached_property
from importlib import resources
from importlib.resources.abc import Traversable
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar, NoReturn, Self

from spikefront import limits
from spikefront.equations import noise, syntax
from spikefront.errors import ModelError, suggestion

_TABLES = ("parameters", "initial")


def built_in_models() -> dict[str, Traversable]:
    """Return the files of the models that come with spikefront, by name."""
    files = sorted(resources.files("spikefront.models").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".toml"): file for file in files if file.name.endswith(".toml")}


def read_model_file(source: str | Path) -> dict[str, Any]:
    """Return the keys of a built-in model or of a TOML file, unchecked."""
    built_in = built_in_models()
    file = built_in.get(source, Path(source)) if isinstance(source, str) else source
    try:
        if not file.is_file():
            hint = suggestion(str(source), built_in)
            raise ModelError(f"{source} is neither a file nor a built-in model. {hint}")
        if isinstance(file, Path):
            limits.MODEL_BYTES.check(file.stat().st_size, source)
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ModelError(f"Cannot read {source!s:.200}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ModelError(f"{source} is not UTF-8 text. Save it as UTF-8.") from None
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ModelError(
            f"{source} is not valid TOML: {error}. "
            'Text and values with units go in quotes, as in tau = "11*ms".'
        ) from None


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """Brian2 equations with their parameters, checked when they are made."""

    #: The value of a file's ``kind`` key.
    KIND: ClassVar[str]
    #: The keys that hold statements or conditions.
    BEHAVIOUR: ClassVar[tuple[str, ...]]

    equations: str
    kind: str = ""
    description: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    initial: Mapping[str, Any] = field(default_factory=dict)
    #: The built-in name or the file that the model came from. It opens every error message.
    origin: str = "model"

    def __post_init__(self) -> None:
        with self.locating_errors("kind"):
            if self.kind not in ("", self.KIND):
                raise ModelError(f'it is {self.kind!r}, but kind = "{self.KIND}" is needed here.')
        object.__setattr__(self, "kind", self.KIND)
        for key in self.keys():
            with self.locating_errors(key):
                value = getattr(self, key)
                object.__setattr__(self, key, _table(value) if key in _TABLES else _text(value))
        limits.MODEL_BYTES.check(len(self.fingerprint), self.origin)
        limits.MODEL_VARIABLES.check(len(self.definitions), self.origin)

    @classmethod
    def keys(cls) -> list[str]:
        """Return the keys that a file of this kind may hold."""
        return [key.name for key in fields(cls) if key.name != "origin"]

    @classmethod
    def load(cls, source: str | Path | Self) -> Self:
        """Return the built-in model of that name, or the model in that TOML file."""
        if isinstance(source, cls):
            return source
        if not isinstance(source, str | Path):
            raise ModelError(f"A {cls.KIND} is a name, a path or a {cls.__name__}, not {source!r}.")
        return cls.from_dict(read_model_file(source), origin=str(source))

    @classmethod
    def from_dict(cls, keys: Mapping[str, Any], origin: str = "model") -> Self:
        """Return the model that has these keys."""
        if (kind := keys.get("kind", cls.KIND)) != cls.KIND:
            raise ModelError(f'{origin}: kind is {kind!r}, but kind = "{cls.KIND}" is needed here.')
        known = cls.keys()
        for key in keys:
            if key not in known:
                raise ModelError(f"{origin}: unknown key {key!r}. {suggestion(key, known)}")
        for needed in fields(cls):
            optional = (needed.default, needed.default_factory) != (MISSING, MISSING)
            if not optional and needed.name not in keys:
                raise ModelError(
                    f"{origin}: the key {needed.name!r} is missing. Write it above any [table]."
                )
        return cls(**keys, origin=origin)

    def to_dict(self) -> dict[str, Any]:
        """Return the keys of this model's file."""
        values = {key: getattr(self, key) for key in self.keys()}
        return values | {key: dict(values[key]) for key in _TABLES}

    def with_parameters(self, **values: Any) -> Self:
        """Return a copy with other values, as in ``model.with_parameters(tau="7*ms")``."""
        for name in values:
            self._check_parameter(name)
        return replace(self, parameters={**self.parameters, **values})

    def _check_parameter(self, name: str) -> None:
        if name not in self.parameters:
            raise ModelError(
                f"{self.origin} has no parameter {name!r}. {suggestion(name, self.parameters)}"
            )

    @cached_property
    def is_noisy(self) -> bool:
        """Whether the model holds ``xi``, ``rand()`` or ``randn()``."""
        return any(noise.is_in(getattr(self, key)) for key in ("equations", *self.BEHAVIOUR))

    def without_noise(self, uniform: float = 0.5) -> Self:
        """Return this model with 0 for ``xi`` and ``randn()``, and `uniform` for ``rand()``."""
        return replace(self, **self._keys_without_noise(uniform)) if self.is_noisy else self

    def _keys_without_noise(self, uniform: float) -> dict[str, Any]:
        keys = {key: noise.taken_out(getattr(self, key), uniform) for key in self.BEHAVIOUR}
        return keys | {"equations": noise.taken_out_of_equations(self.definitions, uniform)}

    @property
    def name(self) -> str:
        """The built-in name, or the file's name without its folder and ``.toml``."""
        return Path(self.origin).name.removesuffix(".toml")

    @cached_property
    def fingerprint(self) -> str:
        """Text that is equal for equal models."""
        return json.dumps(self.to_dict(), sort_keys=True)

    @cached_property
    def definitions(self) -> list[syntax.Definition]:
        """The checked lines of the equations."""
        with self.locating_errors("equations"):
            return syntax.parse_equations(self.equations)

    @contextmanager
    def locating_errors(self, key: str) -> Iterator[None]:
        """Open the message of a `ModelError` with this model's file and `key`."""
        try:
            yield
        except ModelError as error:
            raise ModelError(f"{self.origin}: {key}: {error}") from None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if hasattr(value, "in_best_unit"):  # a Brian2 quantity
        return str((1 * value).in_best_unit(precision=17, python_code=True))
    if isinstance(value, Real) and not isinstance(value, bool):
        return repr(value if isinstance(value, int) else float(value))
    raise ModelError(f"{value!r} must be a number, or text in quotes.")


def _table(values: object) -> dict[str, str]:
    if not isinstance(values, Mapping):
        raise ModelError('it must be a table of lines such as tau = "11*ms".')
    table = {}
    for name, value in values.items():
        try:
            table[str(name)] = _text(value)
        except ModelError as error:
            raise ModelError(f"{name} = {error}") from None
    return _FixedTable(table)


class _FixedTable(dict[str, str]):
    """A model is translated once, so a change to its tables would be stored but not simulated."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("A model cannot be changed. Make another with with_parameters(...).")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)

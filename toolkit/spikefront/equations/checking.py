"""Check a model's names and units with Brian2, and say what to write instead."""

import ast
import graphlib
import keyword
import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from spikefront.equations import noise, syntax
from spikefront.equations.arithmetic import evaluate, number_of
from spikefront.equations.model import Model
from spikefront.errors import ModelError, suggestion

_RESERVED = {
    *syntax.DRAWS,
    "t",
    "dt",
    "i",
    "j",
    "N",
    "mS",
    "delay",
    "lastspike",
    "lastupdate",
    "not_refractory",
}
#: What takes the place of Brian2's own variables, which a model cannot read.
_INSTEAD = {
    "lastspike": "Keep the time in a variable of your own, set at each spike: 't_spike = t'.",
    "lastupdate": "Keep the time in a variable of your own, set at each event: 't_last = t'.",
    "not_refractory": "Write (unless refractory) after the unit of what must stand still.",
    "xi": "White noise stands only in a neuron's differential equations. Elsewhere, write randn().",
    **{name: f"Write {name}()." for name in syntax.DRAWS},
}


class Checker:
    """Turns the text of one model into text and values that are safe to give to Brian2.

    Parameters
    ----------
    b2
        The module that `brian2_session` yields.
    model
        The model to check.
    flags
        The flags that its equations may carry.
    given
        Names that the simulator provides to some statements, each with what it stands for.
    """

    def __init__(self, b2: Any, model: Model, flags: Collection[str], given: Mapping[str, str]):
        self.b2, self.model = b2, model
        self._units = import_module("brian2.core.namespace").DEFAULT_UNITS
        self._constants = {**self._units, "pi": math.pi, "e": math.e, "inf": math.inf}
        with model.locating_errors("equations"):
            if model.KIND == "neuron" and not any(line.is_state for line in model.definitions):
                raise ModelError("there is no variable. Write one, as in 'dv/dt = -v / tau : 1'.")
        self._variables = [definition.name for definition in model.definitions]
        self.state = [definition.name for definition in model.definitions if definition.is_state]
        self._check_tables()
        for key, names in (("equations", self._variables), ("parameters", model.parameters)):
            with model.locating_errors(key):
                for name in names:
                    self._check_new_name(name, given)
        self.parameters = self._values("parameters", model.parameters, {})
        with model.locating_errors("equations"):
            for definition in model.definitions:
                self._check_definition(definition, flags)
        self.equations = "\n".join(map(str, model.definitions))
        with self.asking_brian2("equations"):
            self.dimensions = dict(b2.Equations(self.equations).dimensions)
        self.initial = self._initial()
        self._fixed = self._fixed_values()
        with model.locating_errors("equations"):
            for definition in model.definitions:
                self._check_fixed_parts(definition.expression)

    def quantity(self, key: str, text: str, known: Mapping[str, Any] | None = None) -> Any:
        """Return the value of an expression of numbers, units and parameters."""
        names = {**self._constants, **(self.parameters if known is None else known)}
        with self.asking_brian2(key):
            tree = syntax.parse_expression(text)
            if noise.is_in(text):
                raise ModelError("it cannot be drawn at random. Give neurons their own parameters.")
            self._check_known(tree, names)
            functions = {name: self.b2.DEFAULT_FUNCTIONS[name].pyfunc for name in syntax.FUNCTIONS}
            value = 1.0 * evaluate(tree, names, functions)
            if isinstance(value, complex) or not math.isfinite(float(value)):
                raise ModelError(f"{text!r} is not a finite number.")
        return value

    def expression(self, key: str, text: str, given: Collection[str] = ()) -> str:
        """Return an expression that names only what the model defines, and `given`."""
        with self.model.locating_errors(key):
            tree = syntax.parse_expression(text)
            self._check_known(tree, self._readable(given))
            self._check_fixed_parts(tree)
        return ast.unparse(tree)

    def statements(
        self, key: str, text: str, given: Collection[str] = (), writable: Collection[str] = ()
    ) -> str:
        """Return statements that read the model or `given`, and write its state or `writable`."""
        targets = {*self.state, *writable}
        with self.model.locating_errors(key):
            statements = syntax.parse_statements(text)
            for index, statement in enumerate(statements):
                self._check_known(statement.value, {*self._readable(given), *targets})
                self._check_fixed_parts(statement)
                assigns, name = isinstance(statement, ast.Assign), syntax.target_of(statement)
                read_later = any(name in syntax.names_in(s.value) for s in statements[index + 1 :])
                if assigns and read_later and name not in self._readable(given):
                    self._check_new_name(name, {})
                    targets.add(name)  # a temporary
                if name not in targets:
                    raise ModelError(
                        f"{name!r} is not a variable that can be set. {suggestion(name, targets)}"
                    )
        return "\n".join(map(ast.unparse, statements))

    def constants_in(self, *texts: str) -> dict[str, float]:
        """Return, in SI units, the parameters and each unit and constant that `texts` name."""
        named = set(syntax.NAME.findall(" ".join(texts))) & self._constants.keys()
        values = {**{name: self._constants[name] for name in sorted(named)}, **self.parameters}
        return {name: float(value) for name, value in values.items()}

    def base_unit(self, value: Any) -> str:
        """Return the unit of `value` as equations write it, such as ``volt`` or ``1``."""
        dimension = self.b2.get_dimensions(value)
        if dimension.is_dimensionless:
            return "1"
        # Brian2 offers units that it then refuses: mV/ms if it has met that, and amp/(metre**2).
        short = repr(self.b2.get_unit(dimension))
        plain = all(float(self._units.get(name, 0)) == 1 for name in syntax.NAME.findall(short))
        return short if plain and "(" not in short else repr(dimension)

    def written(self, value: Any) -> str:
        """Return `value` as an expression of a number and base units."""
        return f"{float(value)!r} * {self.base_unit(value)}".removesuffix(" * 1")

    @contextmanager
    def asking_brian2(self, key: str, hint: str = "", advice: str = "") -> Iterator[None]:
        """Report whatever Brian2 raises as a mistake in `key`.

        `hint` follows a wrong unit, and `advice` anything else.
        """
        with self.model.locating_errors(key):
            try:
                yield
            except ModelError:
                raise
            except Exception as error:  # Brian2 and SymPy raise many kinds for a wrong model.
                cause: BaseException = error
                while type(cause).__name__ in ("BrianObjectException", "EquationError") and (
                    cause.__cause__
                ):
                    cause = cause.__cause__
                words = " ".join(str(cause).split()).rstrip(".")
                if isinstance(cause, self.b2.DimensionMismatchError):
                    hint = hint or 'Give each number and parameter its unit, as in tau = "11*ms".'
                    raise ModelError(f"wrong unit. {words}. {hint}") from None
                if "evaluation of sympy expression" in words:
                    advice = "A condition is a number only inside int, as in g * int(v > 0)."
                raise ModelError(f"{words}. {advice}".strip()) from None

    def _readable(self, given: Collection[str]) -> set[str]:
        return {*self._constants, *self._variables, *self.model.parameters, *given, "t", "dt"}

    def _check_tables(self) -> None:
        """TOML silently puts a key that stands below ``[parameters]`` into that table."""
        keys = self.model.to_dict()
        tables = {key: keys.pop(key) for key in ("parameters", "initial")}
        texts = [text for key, text in keys.items() if key not in ("kind", "description")]
        texts += [text for table in tables.values() for text in table.values()]
        used = set(syntax.NAME.findall(syntax.without_comments("\n".join(texts)))) - {"dt"}
        for table, values in tables.items():
            with self.model.locating_errors(table):
                for name in sorted(values.keys() & set(self.model.keys()) - used - {*tables}):
                    raise ModelError(f"{name!r} is a key of the model. Write it above any [table].")

    def _check_new_name(self, name: str, given: Mapping[str, str]) -> None:
        if not syntax.NAME.fullmatch(name) or keyword.iskeyword(name):
            raise ModelError(f"{name!r} is not a valid name. Use letters, digits and _.")
        if name in given:
            raise ModelError(f"{name!r} is {given[name]}. Rename yours, to {name}_1 for one.")
        if name.startswith("sf_"):
            raise ModelError(f"{name!r} starts with sf_, as generated names do. Rename it.")
        taken = name in _RESERVED or name in self._constants or name in syntax.FUNCTIONS
        if taken or syntax.WHITE_NOISE.fullmatch(name) or name.endswith(("_pre", "_post")):
            raise ModelError(f"{name!r} has a meaning in Brian2. Rename it, to {name}_1 for one.")
        if self._variables.count(name) + (name in self.model.parameters) > 1:
            raise ModelError(f"{name!r} is defined twice.")

    def _check_definition(self, definition: syntax.Definition, flags: Collection[str]) -> None:
        if definition.expression is not None:
            white = filter(syntax.WHITE_NOISE.fullmatch, syntax.names_in(definition.expression))
            may_drift = definition.differential and self.model.KIND == "neuron"
            self._check_known(definition.expression, self._readable([*white] if may_drift else ()))
        for unit in syntax.names_in(definition.unit) - {"boolean", "integer"}:
            if unit not in self._units:
                raise ModelError(f"unknown unit {unit!r}. {suggestion(unit, self._units)}")
        if "(" in ast.unparse(definition.unit):
            raise ModelError(
                f"write the unit of {definition.name} without brackets, as in siemens/volt/second."
            )
        for flag in definition.flags:
            if flag not in flags:
                raise ModelError(f"the flag {flag!r} cannot be used. {suggestion(flag, flags)}")

    def _check_known(self, tree: ast.expr, known: Collection[str]) -> None:
        for name in sorted(syntax.names_in(tree).difference(known)):
            own = set(known).difference(self._units) | {"ms", "mV", "nA", "pA", "nS", "pF", "Hz"}
            advice = f"{suggestion(name, own)} A new constant goes under [parameters]."
            advice = _INSTEAD.get("xi" if syntax.WHITE_NOISE.fullmatch(name) else name, advice)
            raise ModelError(f"unknown name {name!r} in {ast.unparse(tree)!r}. {advice}")

    def _fixed_values(self) -> dict[str, float]:
        """Return the constants, the parameters, and the subexpressions of only those."""
        fixed = {name: float(value) for name, value in (self._constants | self.parameters).items()}
        formulas = [line for line in self.model.definitions if not line.is_state]
        for line in formulas * len(formulas):
            if line.expression and line.name not in fixed and _is_fixed(line.expression, fixed):
                fixed[line.name] = float(number_of(line.expression, fixed))
        return fixed

    def _check_fixed_parts(self, tree: ast.AST | None) -> None:
        """Refuse arithmetic that the parameters alone make undefined."""
        for node in reversed([*ast.walk(tree)] if tree else []):
            match node:
                case (
                    ast.BinOp(op=ast.Div() | ast.FloorDiv() | ast.Mod(), right=part)
                    | ast.AugAssign(op=ast.Div(), value=part)
                ) if _is_fixed(part, self._fixed) and number_of(part, self._fixed) == 0:
                    problem = f"divides by {ast.unparse(part)}, which is 0"
                case ast.BinOp(op=ast.Pow()) | ast.Call() if _is_fixed(
                    node, self._fixed
                ) and not math.isfinite(number_of(node, self._fixed)):
                    problem = "is not a finite number"
                case _:
                    continue
            raise ModelError(
                f"{ast.unparse(node)[:200]!r} {problem}. Change the parameters, or take it out."
            )

    def _values(self, key: str, table: Mapping[str, str], known: Mapping[str, Any]) -> Any:
        """Evaluate a table whose entries may name each other."""
        needs = {}
        for name, text in table.items():
            with self.model.locating_errors(f"{key}.{name}"):
                needs[name] = syntax.names_in(syntax.parse_expression(text)) & table.keys()
        with self.model.locating_errors(key):
            try:
                order = list(graphlib.TopologicalSorter(needs).static_order())
            except graphlib.CycleError as error:
                raise ModelError(f"{' needs '.join(error.args[1])}, in a circle.") from None
        values: dict[str, Any] = {}
        for name in order:
            values[name] = self.quantity(f"{key}.{name}", table[name], {**known, **values})
        return values

    def _initial(self) -> dict[str, float]:
        values = self._values("initial", self.model.initial, self.parameters)
        for name, value in values.items():
            with self.model.locating_errors(f"initial.{name}"):
                if name not in self.state:
                    raise ModelError(f"no such variable. {suggestion(name, self.state)}")
                if float(value) and self.b2.get_dimensions(value) is not self.dimensions[name]:
                    unit = self.base_unit(self.dimensions[name])
                    raise ModelError(f"wrong unit. {name} has the unit {unit}: write that.")
        return {name: float(values.get(name, 0.0)) for name in self.state}


def _is_fixed(tree: ast.expr, fixed: Mapping[str, float]) -> bool:
    return syntax.names_in(tree) <= fixed.keys() and not noise.is_in(ast.unparse(tree))

"""The part of Brian2's language that a model may use.

Brian2 hands its strings to SymPy's evaluator and copies them into generated code, so it must never
see a stranger's text. Everything here parses that text into a syntax tree of numbers, names,
arithmetic and known functions. Brian2 is given the tree, written out again.
"""

import ast
import math
import re
from dataclasses import dataclass

from spikefront.errors import ModelError, suggestion

_UNARY = "abs arccos arcsin arctan ceil cos cosh exp expm1 exprel floor int log log10 log1p sign"
#: Each known function, with its number of arguments.
FUNCTIONS = {
    **dict.fromkeys(f"{_UNARY} sin sinh sqrt tan tanh".split(), 1),
    "timestep": 2,
    "clip": 3,
}
#: The functions that draw a new number at each call, and the names of white noise.
DRAWS = ("rand", "randn")
WHITE_NOISE = re.compile(r"xi(?:_\w+)?")
#: The flag of a subexpression that is computed at the start of each step, and then stored.
ONCE_A_STEP = "constant over dt"
_ARGUMENTS = FUNCTIONS | dict.fromkeys(DRAWS, 0)
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)
_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_STRUCTURE = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.Call, ast.Name, ast.Constant)
_OPERATORS = (ast.UAdd, ast.USub, ast.Not, ast.And, ast.Or, ast.Load, *_ARITHMETIC, *_COMPARISONS)
#: Bounds on the size of an exponent. That of ``(T - 22) / 10`` is 230, and SymPy leaves it be.
_LARGEST_EXPONENT, _LARGEST_NAMED_EXPONENT = 200, 10_000
_DEEPEST = 60

NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_DEFINITION = re.compile(
    rf"""\s*(?: d\s*(?P<changing>{NAME.pattern})\s*/\s*dt | (?P<name>{NAME.pattern}) )
         \s*(?: =(?P<expression>[^:]+) )?
         :\s*(?P<unit>[^\n]+?)
         (?: (?<=[\w)])\s*\(\s*(?P<flags>[a-z][a-z_\s,-]+)\) )? [ \t]*(?:\n|\Z)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Definition:
    """One line of equations: a differential equation, a subexpression or a plain variable."""

    name: str
    differential: bool
    expression: ast.expr | None
    unit: ast.expr
    flags: tuple[str, ...]

    def __str__(self) -> str:
        left = f"d{self.name}/dt" if self.differential else self.name
        right = "" if self.expression is None else f" = {ast.unparse(self.expression)}"
        flags = f" ({', '.join(self.flags)})" if self.flags else ""
        return f"{left}{right} : {ast.unparse(self.unit)}{flags}"

    @property
    def is_state(self) -> bool:
        """Whether this is stored from step to step, which a plain subexpression is not."""
        return self.differential or self.expression is None or ONCE_A_STEP in self.flags


def parse_expression(text: str) -> ast.expr:
    """Return the checked syntax tree of one expression."""
    line = " ".join(without_comments(text).split())
    match _parse(line):
        case [ast.Expr(value)]:
            return _checked(value)
    raise ModelError(f"{line[:200]!r} is not one expression, such as 'v >= 1' or '2*ms'.")


def parse_statements(text: str) -> list[ast.Assign | ast.AugAssign]:
    """Return checked assignments, which are separated by new lines or semicolons."""
    lines = (line.strip() for line in without_comments(text).splitlines())
    statements: list[ast.Assign | ast.AugAssign] = []
    for statement in _parse("\n".join(lines)):
        match statement:
            case ast.Assign([ast.Name(name)]) | ast.AugAssign(
                ast.Name(name), ast.Add() | ast.Sub() | ast.Mult() | ast.Div()
            ) if NAME.fullmatch(name):
                _checked(statement.value)
                statements.append(statement)
            case _:
                raise ModelError(
                    f"{ast.unparse(statement)!r} is not an assignment such as 'g += w' or 'v = 0'."
                )
    return statements


def parse_equations(text: str) -> list[Definition]:
    """Return the checked definitions of Brian2 equations."""
    rest = without_comments(text).strip()
    definitions = []
    while rest:
        found = _DEFINITION.match(rest)
        expression = found and found["expression"]
        # A second "=" means that this line lost its unit and ran on into the next.
        if not found or re.search(r"(?<![<>=!])=(?!=)", expression or ""):
            raise ModelError(
                f"cannot read {rest.splitlines()[0]!r}. Write 'dx/dt = expression : unit', "
                "'x = expression : unit' or 'x : unit', with the unit 1 for a plain number."
            )
        if found["changing"] and not expression:
            raise ModelError(f"d{found['changing']}/dt needs '= expression' before its unit.")
        if ";" in found["unit"]:
            raise ModelError("write each equation on a line of its own, in triple quotes.")
        flags = found["flags"].split(",") if found["flags"] else ()
        definitions.append(
            Definition(
                name=found["changing"] or found["name"],
                differential=bool(found["changing"]),
                expression=parse_expression(expression) if expression else None,
                unit=parse_expression(found["unit"]),
                flags=tuple(" ".join(flag.split()) for flag in flags),
            )
        )
        rest = rest[found.end() :].strip()
    return definitions


def names_in(tree: ast.AST) -> set[str]:
    """Return the variables, parameters and units that `tree` names."""
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called}


def target_of(statement: ast.Assign | ast.AugAssign) -> str:
    """Return the name that `statement` sets."""
    if isinstance(statement, ast.Assign):
        return ast.unparse(statement.targets[0])
    return ast.unparse(statement.target)


def only_adds(statement: ast.Assign | ast.AugAssign) -> bool:
    """Whether `statement` is ``+=`` or ``-=``."""
    return isinstance(statement, ast.AugAssign) and isinstance(statement.op, ast.Add | ast.Sub)


def without_comments(text: str) -> str:
    """Return `text` with each line cut at its ``#``."""
    return "\n".join(line.partition("#")[0] for line in text.splitlines())


def _parse(text: str) -> list[ast.stmt]:
    try:
        return ast.parse(text).body
    except SyntaxError, ValueError, RecursionError, MemoryError:
        lacks_star = re.search(r"\b([\d.]+) *([A-Za-df-z]\w*)", text)
        hint = f" Write {lacks_star[1]}*{lacks_star[2]}." if lacks_star else ""
        if foreign := re.search(r"[^\x00-\x7f]", text):
            hint = f" Write {foreign[0]!r} in ASCII."
        elif text.count("(") != text.count(")"):
            hint = " Its brackets do not match."
        elif "&&" in text or "||" in text:
            hint = " Write 'and' and 'or'."
        elif re.search(r",\s*\w+\s*[-+*/]?=", text):
            hint = " Separate statements with ';'."
        raise ModelError(f"cannot read {text.strip()[:200]!r}.{hint}") from None


def _checked(tree: ast.expr) -> ast.expr:
    level: list[ast.AST] = [tree]
    for _ in range(_DEEPEST):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise ModelError(f"an expression is more than {_DEEPEST} operations deep. Split it up.")
    for node in ast.walk(tree):
        if problem := _problem(node):
            raise ModelError(f"in {ast.unparse(tree)[:200]!r}, {problem}")
        if isinstance(node, ast.Name) and node.id == "mS":  # Brian2 knows it only outside strings.
            node.id = "msiemens"
    try:
        _size(tree)
    except OverflowError:
        raise ModelError(f"a power in {ast.unparse(tree)[:200]!r} is too large.") from None
    return tree


def _problem(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Name("poisson")):
            return "poisson cannot be used. For a rare event, write int(rand() < rate * dt)."
        case ast.Name(name) if not NAME.fullmatch(name):
            return f"{name!r} must start with a letter and hold only ASCII letters, digits and _."
        case ast.Constant(value) if not (isinstance(value, int | float) and value < 1e300):
            return f"{value!r:.40} is not a finite number."
        case ast.Call(ast.Name("min" | "max" as name)):
            return (
                f"{name!r} is not a known function. Write clip(x, low, high); a bound may be inf."
            )
        case ast.Call(ast.Name(name)) if name not in _ARGUMENTS:
            hint = suggestion(name, _ARGUMENTS)
            return f"{name!r} is not a known function. {hint} A product is {name}*(...)."
        case ast.Call(ast.Name(name), arguments) if len(arguments) != _ARGUMENTS[name]:
            return f"{name} takes {_ARGUMENTS[name]} argument(s)."
        case ast.Call(ast.Attribute(attr=name)) if name in _ARGUMENTS:
            return f"a function has no prefix. Write {name}(...)."
        case ast.Call(function) if not isinstance(function, ast.Name):
            return "only known functions such as exp can be called. A product needs its *."
        case ast.Compare(ops=[_, _, *_]):
            return "comparisons cannot be chained. Write 'a < b and b < c'."
        case ast.BitAnd() | ast.BitOr() | ast.Invert():
            return "&, | and ~ cannot be used. Write 'and', 'or' and 'not'."
        case ast.IfExp():
            return "'if' cannot be used. Multiply by a condition, as in 'w * int(w > 0)'."
        case ast.BitXor():
            return "^ is not a power. Write **."
    if isinstance(node, _STRUCTURE + _OPERATORS):
        return None
    return "only numbers, names, arithmetic, comparisons and known functions are allowed."


def _size(node: ast.AST) -> float:
    """Bound the whole numbers that SymPy, which computes them exactly, could make of `node`."""
    match node:
        case ast.Constant(int() | float() as value):
            return max(float(value), 1.0)
        case ast.BinOp(base, ast.Pow(), exponent):
            most = _LARGEST_NAMED_EXPONENT if names_in(exponent) else _LARGEST_EXPONENT
            if (power := _size(exponent)) > most:
                raise OverflowError
            return math.pow(_size(base), power)
        case ast.BinOp(left, ast.Add() | ast.Sub(), right):
            return _size(left) + _size(right)
        case ast.Call(ast.Name("exp"), [power]) if "log(" in ast.unparse(power):
            if _size(power) > _LARGEST_EXPONENT**3:  # exp(n*log(x)) is x**n
                raise OverflowError
    return math.prod((_size(child) for child in ast.iter_child_nodes(node)), start=1.0)

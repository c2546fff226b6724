"""Differentiate generated C statements in reverse mode.

The statements are those that the kernels run, so a gradient needs no mathematics of any one model.
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence

#: The derivative of each function by each of its arguments ``{0}``..., given its result ``{y}``.
#: Rounding passes a gradient on as if it were not there, so that integer neurons train.
_SLOPES: dict[str, tuple[str, ...]] = {
    "sf_abs": ("sf_sign({0})",),
    "sf_arccos": ("(-1 / sf_sqrt(1 - {0} * {0}))",),
    "sf_arcsin": ("(1 / sf_sqrt(1 - {0} * {0}))",),
    "sf_arctan": ("(1 / (1 + {0} * {0}))",),
    "sf_ceil": ("1",),
    "sf_clip": (
        "sf_truth(({0} >= {1}) & ({0} <= {2}))",
        "sf_truth({0} < {1})",
        "sf_truth({0} > {2})",
    ),
    "sf_cos": ("(-sf_sin({0}))",),
    "sf_cosh": ("sf_sinh({0})",),
    "sf_exp": ("{y}",),
    "sf_expm1": ("({y} + 1)",),
    "sf_exprel": ("(sf_abs({0}) < Scalar(1e-3) ? ({0} * 2 + 3) / 6 : {y} + (1 - {y}) / {0})",),
    "sf_floor": ("1",),
    "sf_int": ("1",),
    "sf_log": ("(1 / {0})",),
    "sf_log10": ("(Scalar(M_LOG10E) / {0})",),
    "sf_log1p": ("(1 / (1 + {0}))",),
    "sf_mod": ("1", "(-sf_floor({0} / {1}))"),
    "sf_rand": (),
    "sf_randn": (),
    "sf_pow": (
        "({0} != 0 ? {1} * {y} / {0} : Real{{}})",
        "({0} > 0 ? {y} * sf_log({0}) : Real{{}})",
    ),
    "sf_sign": (),
    "sf_sin": ("sf_cos({0})",),
    "sf_sinh": ("sf_cosh({0})",),
    "sf_sqrt": ("({0} > 0 ? 1 / ({y} * 2) : Real{{}})",),
    "sf_tan": ("(1 + {y} * {y})",),
    "sf_tanh": ("(1 - {y} * {y})",),
    "sf_truth": (),
}
_DEFINITION = re.compile(r"const Real (\w+) = (.*);")
_ASSIGNMENT = re.compile(r"(\w+\[\d+\]) = (\w+);")
_RESULT = re.compile(r"return (.*);")
_CHOICE = re.compile(r"(.*) \? (\S+) : (\S+)")
_VARIABLE = re.compile(r"\w+(?:\[\d+\])?")
#: The key of a function's returned value among the seeds of `backward`.
RESULT = "return"


def backward(lines: Sequence[str], seeds: Mapping[str, str], into: Mapping[str, str]) -> list[str]:
    """Return statements that carry derivatives from the end of `lines` to their start.

    Parameters
    ----------
    lines
        The statements of a `Block`.
    seeds
        For variables as `lines` leave them, or for `RESULT`, the C that holds the derivative of a
        loss by them.
    into
        For variables as `lines` find them, the C variable that is to be given that derivative. It
        may be one of the seeds.

    Examples
    --------
    >>> lines = ["const Real a0 = x[0] * w;", "x[0] = a0;"]
    >>> backward(lines, seeds={"x[0]": "g"}, into={"w": "by_w"})[-2:]
    ['const Real d0 = d_a0 * x[0];', 'by_w = d0;']
    """
    definitions = {found[1]: found[2] for found in map(_DEFINITION.fullmatch, lines) if found}
    ends = {found[1]: found[2] for found in map(_ASSIGNMENT.fullmatch, lines) if found}
    ends.update((RESULT, found[1]) for found in map(_RESULT.fullmatch, lines) if found)
    varying = set(into)
    for name, code in definitions.items():
        if varying.intersection(_VARIABLE.findall(code)):
            varying.add(name)
    terms: dict[str, list[str]] = {name: [] for name in varying}
    for variable, seed in seeds.items():
        terms.get(ends.get(variable, variable), []).append(seed)
    result = [f"const Real {name} = {code};" for name, code in definitions.items()]
    for name, code in reversed(definitions.items()):
        if terms.get(name):
            result.append(f"const Real d_{name} = {' + '.join(terms[name])};")
            for operand, term in _shares(name, code):
                terms.get(operand, []).append(term)
    sums = [" + ".join(terms[variable]) or "Real{}" for variable in into]
    result += [f"const Real d{index} = {total};" for index, total in enumerate(sums)]
    return result + [f"{target} = d{index};" for index, target in enumerate(into.values())]


def _shares(name: str, code: str) -> Iterator[tuple[str, str]]:
    """Yield each operand of a definition, with its share of the derivative ``d_name``."""
    if choice := _CHOICE.fullmatch(code):
        test, yes, no = choice.groups()
        yield yes, f"({test} ? d_{name} : Real{{}})"
        yield no, f"({test} ? Real{{}} : d_{name})"
    else:
        yield from _through(ast.parse(code, mode="eval").body, f"d_{name}", name)


def _through(node: ast.expr, outer: str, name: str) -> Iterator[tuple[str, str]]:
    match node:
        case ast.BinOp(left, ast.Add(), right):
            yield from _through(left, outer, name)
            yield from _through(right, outer, name)
        case ast.BinOp(left, ast.Mult(), right):
            yield from _through(left, f"{outer} * {ast.unparse(right)}", name)
            yield from _through(right, f"{outer} * {ast.unparse(left)}", name)
        case ast.BinOp(left, ast.Div(), right):
            share = f"({outer} / {ast.unparse(right)})"
            yield from _through(left, share, name)
            yield from _through(right, f"-{share} * {name}", name)
        case ast.Call(ast.Name(function), arguments):
            operands = [ast.unparse(argument) for argument in arguments]
            for operand, slope in zip(operands, _SLOPES[function], strict=False):
                yield operand, f"{outer} * {slope.format(*operands, y=name)}"
        case _:
            yield ast.unparse(node), outer

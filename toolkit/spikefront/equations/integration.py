"""Choose a neuron's integration method, and have Brian2 write the statements of one step."""

import ast
import graphlib
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from spikefront.equations import syntax
from spikefront.equations.arithmetic import evaluate
from spikefront.equations.checking import Checker
from spikefront.equations.renaming import rename_definition
from spikefront.errors import ModelError, suggestion

_EXACT = ("exact", "linear")
_METHODS = (*_EXACT, "euler", "rk2", "rk4", "exponential_euler", "heun", "milstein")
#: SymPy needs minutes to solve larger systems, or more than two variables with feedback.
_MOST_EXACT, _MOST_EXACT_BY_DEFAULT = 6, 4


@dataclass(frozen=True)
class Integration:
    """A method, the equations to give Brian2 with it, and the statements of one step."""

    method: str
    equations: str
    step: str


def integration(checker: Checker, wanted: str) -> Integration:
    """Return the `wanted` integration. By default it is exact, or else rk4, or else Euler's."""
    with checker.asking_brian2("method"):
        if wanted not in ("", *_METHODS):
            raise ModelError(f"{wanted!r} is not a method. {suggestion(wanted, _METHODS)}")
        if not any(definition.differential for definition in checker.model.definitions):
            return Integration(wanted or "euler", checker.equations, "")
        if wanted:
            try:
                if wanted in _EXACT:
                    return _exact(checker, wanted, _MOST_EXACT)
                return _generated(checker, wanted, checker.equations)
            except _Unfit as error:
                raise ModelError(
                    f'{wanted!r} cannot solve these equations: {error}. Write "rk4".'
                ) from None
        try:
            return _exact(checker, "exact", _MOST_EXACT_BY_DEFAULT)
        except _Nonlinear:
            return _generated(checker, "euler", checker.equations)
        except _Unfit:  # The compiled backend folds the four stages of a linear system into one.
            return _generated(checker, "rk4", checker.equations)


class _Unfit(Exception):
    """A method cannot be used; the message says why."""


class _Nonlinear(_Unfit):
    """The equations are not linear."""


def _exact(checker: Checker, method: str, most: int) -> Integration:
    drivers = _drivers(checker)
    if len(drivers) > most:
        raise _Unfit(f"it is too slow for more than {most} of them")
    try:
        graphlib.TopologicalSorter(drivers).prepare()
    except graphlib.CycleError:
        if len(drivers) > 2:
            raise _Unfit("it is too slow where variables drive each other") from None
    # The solution divides by the difference of two time constants, unless they have one name.
    for equations in dict.fromkeys([checker.equations, _one_name_a_value(checker)]):
        made = _generated(checker, method, equations)
        if _is_sound(checker, made.step):
            return made
    raise _Unfit(
        "its solution is unsound, as happens with equal time constants, a neuron that rings or a "
        "variable named E"
    )


def _drivers(checker: Checker) -> dict[str, set[str]]:
    """Return the other variables that drive each variable of a linear system."""
    exact = import_module("brian2.stateupdaters.exact")
    try:
        names, matrix, _ = exact.get_linear_system(*_resolved(checker, checker.equations))
    except exact.UnsupportedEquationsException as error:
        raise _Nonlinear(_words(error)) from None
    return {
        name: {other for j, other in enumerate(names) if i != j and matrix[i, j] != 0}
        for i, name in enumerate(names)
    }


def _generated(checker: Checker, method: str, equations: str) -> Integration:
    updaters = import_module("brian2.stateupdaters.base")
    try:
        step = updaters.StateUpdateMethod.apply_stateupdater(*_resolved(checker, equations), method)
    except updaters.UnsupportedEquationsException as error:
        raise _Unfit(_words(error)) from None
    except (TypeError, ValueError):
        if method not in _EXACT:
            raise
        raise _Unfit("it mistakes a variable such as S, gamma or trace for a function") from None
    return Integration(method, equations, step)


def _resolved(checker: Checker, equations: str) -> tuple[Any, Any]:
    b2 = checker.b2
    group = b2.NeuronGroup(
        1, equations, "euler", refractory="0*second", dt=b2.ms, namespace=checker.parameters
    )
    b2.Network(group).run(0 * b2.ms, namespace={})  # Brian2 warns of a group that never ran.
    names = group.equations.names | group.equations.identifiers | {"dt"}
    return group.equations, group.resolve_all(names, {})


def _one_name_a_value(checker: Checker) -> str:
    """Return the equations with the first name of equal parameters in the place of the others."""
    first: dict[tuple[str, str], str] = {}
    names = {definition.name: definition.name for definition in checker.model.definitions}
    for name, value in sorted(checker.parameters.items()):
        names[name] = first.setdefault((f"{float(value):.12g}", checker.base_unit(value)), name)
    return "\n".join(str(rename_definition(line, names)) for line in checker.model.definitions)


def _is_sound(checker: Checker, step: str) -> bool:
    """Whether a very short step is finite and keeps nearly all of a change to each variable."""
    moving = [line.name for line in checker.model.definitions if line.differential]
    constants = {**checker.constants_in(checker.equations, step), "dt": 1e-10, "t": 0.0}
    first = {**constants, "not_refractory": 1.0, **checker.initial}
    # Rounded, so that time constants that differ only in their last bits are equal.
    values: dict[str, Any] = {name: np.float64(f"{value:.12g}") for name, value in first.items()}
    for name, change in zip(moving, np.eye(len(moving), len(moving) + 1), strict=True):
        values[name] = values[name] + change
    for statement in ast.parse(step).body:
        assert isinstance(statement, ast.Assign)
        value = evaluate(statement.value, values, checker.functions, np.float64)
        values[syntax.target_of(statement)] = value
    after = np.array([values[name] + np.zeros(len(moving) + 1) for name in moving])
    kept = after.diagonal() - after[:, -1]
    return bool(np.isfinite(after).all() and (np.abs(kept - 1) < 0.01).all())


def _words(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".")

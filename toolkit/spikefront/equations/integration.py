"""Choose a neuron's integration method, and have Brian2 write the statements of one step."""

import ast
import graphlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

import numpy as np

from spikefront.equations import linear, noise, syntax
from spikefront.equations.arithmetic import number_of
from spikefront.equations.checking import Checker
from spikefront.equations.patience import BRIEF, PATIENT, TooSlow, at_most
from spikefront.errors import ModelError, suggestion

_EXACT = ("exact", "linear")
_METHODS = (*_EXACT, "euler", "rk2", "rk4", "exponential_euler", "heun", "milstein")
#: SymPy needs minutes to solve larger systems, or more than two variables with feedback.
_MOST_SOLVED, _MOST_SOLVED_BY_DEFAULT = 6, 4


@dataclass(frozen=True)
class Integration:
    """A method and the statements of one step."""

    method: str
    step: str
    #: For an exact method with constant rates: those, and the statements of `linear`.
    rates: dict[str, dict[str, str]] = field(default_factory=dict)
    matrix_step: str = ""


def integration(checker: Checker, wanted: str, frozen: Collection[str]) -> Integration:
    """Return the `wanted` integration. By default it is exact, or else rk4, or else Euler's.

    `frozen` are the variables that stand still in a refractory period.
    """
    with checker.asking_brian2("method"):
        if wanted not in ("", *_METHODS):
            raise ModelError(f"{wanted!r} is not a method. {suggestion(wanted, _METHODS)}")
        if not any(definition.differential for definition in checker.model.definitions):
            return Integration(wanted or "euler", "")
        noisy = any(
            line.differential and noise.is_in(str(line)) for line in checker.model.definitions
        )
        if wanted:
            try:
                if wanted in _EXACT and noisy:
                    raise _Unfit("they hold noise")
                if wanted in _EXACT:
                    return _exact(checker, wanted, frozen, _MOST_SOLVED)
                return _generated(checker, wanted)
            except _Unfit as error:
                other = "heun" if noisy else "rk4"
                raise ModelError(
                    f'{wanted!r} cannot solve these equations: {error}. Write "{other}".'
                ) from None
        if noisy:  # As in Brian2, whose Euler method takes only noise of a fixed strength.
            with suppress(_Unfit):
                return _generated(checker, "euler")
            return _generated(checker, "heun")
        try:
            return _exact(checker, "exact", frozen, _MOST_SOLVED_BY_DEFAULT)
        except _Nonlinear:
            return _generated(checker, "euler")
        except _Unfit:  # The compiled backend folds the four stages of a linear system into one.
            return _generated(checker, "rk4")


class _Unfit(Exception):
    """A method cannot be used; the message says why."""


class _Nonlinear(_Unfit):
    """The equations are not linear."""


def _exact(checker: Checker, method: str, frozen: Collection[str], most: int) -> Integration:
    """Return Brian2's own solution where it is quick and sound, or else a matrix exponential."""
    slopes, rates = _linear_system(checker)
    if "t" in _names(slopes.values()):
        raise _Unfit("they change with t")
    try:
        graphlib.TopologicalSorter({i: row.keys() - {i} for i, row in rates.items()}).prepare()
        feeds_back = False
    except graphlib.CycleError:
        feeds_back = True
    if not _names(text for row in rates.values() for text in row.values()).isdisjoint(
        checker.state
    ):
        if len(rates) > (2 if feeds_back else most):
            raise _Unfit("it is too slow for so many whose rates are variables")
        return _solved(checker, method, PATIENT)
    step = linear.step_statements(slopes, rates, frozen)
    made = Integration(method, step)
    if not feeds_back and len(rates) <= _MOST_SOLVED_BY_DEFAULT:
        with suppress(_Unfit):
            made = _solved(checker, method, BRIEF)
    return replace(made, rates=rates, matrix_step=step)


def _linear_system(checker: Checker) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
    """Return each variable's slope, and its `linear.Rates`."""
    exact = import_module("brian2.stateupdaters.exact")
    written = import_module("brian2.parsing.sympytools").sympy_to_str
    equations, variables = _resolved(checker, refractory=False)
    try:
        with at_most(PATIENT):
            names, matrix, _ = exact.get_linear_system(equations, variables)
    except exact.UnsupportedEquationsException as error:
        raise _Nonlinear(_words(error)) from None
    except TooSlow:
        raise _Nonlinear("it takes too long to multiply them out") from None
    slopes = {name: one.code for name, one in equations.get_substituted_expressions(variables)}
    return slopes, {
        name: {other: written(matrix[i, j]) for j, other in enumerate(names) if matrix[i, j] != 0}
        for i, name in enumerate(names)
    }


def _solved(checker: Checker, method: str, n_calls: int) -> Integration:
    try:
        with at_most(n_calls):
            made = _generated(checker, method)
    except TooSlow:
        raise _Unfit("it takes too long") from None
    if not _is_sound(checker, made.step):
        raise _Unfit(
            "its solution is unsound, as happens with equal time constants, a rate of 0, a neuron "
            "that rings or a variable named E"
        )
    return made


def _generated(checker: Checker, method: str) -> Integration:
    updaters = import_module("brian2.stateupdaters.base")
    try:
        step = updaters.StateUpdateMethod.apply_stateupdater(*_resolved(checker), method)
    except updaters.UnsupportedEquationsException as error:
        raise _Unfit(_words(error)) from None
    except TypeError, ValueError:
        if method not in _EXACT:
            raise
        raise _Unfit("it mistakes a variable such as S, gamma or trace for a function") from None
    return Integration(method, step)


def _resolved(checker: Checker, refractory: str | bool = "0*second") -> tuple[Any, Any]:
    b2 = checker.b2
    group = b2.NeuronGroup(
        1,
        checker.equations,
        lambda *_, **__: "",
        refractory=refractory,
        dt=b2.ms,
        namespace=checker.parameters,
    )
    b2.Network(group).run(0 * b2.ms, namespace={})  # Brian2 warns of a group that never ran.
    names = group.equations.names | group.equations.identifiers | {"dt"}
    return group.equations, group.resolve_all(names, {})


def _names(texts: Iterable[str]) -> set[str]:
    return {name for text in texts for name in syntax.names_in(ast.parse(text))}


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
        values[syntax.target_of(statement)] = number_of(statement.value, values)
    after = np.array([values[name] + np.zeros(len(moving) + 1) for name in moving])
    kept = after.diagonal() - after[:, -1]
    return bool(np.isfinite(after).all() and (np.abs(kept - 1) < 0.01).all())


def _words(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".")

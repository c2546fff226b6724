"""Ordinary small classifiers as C, written as for a microcontroller, with ``int predict(row)``.

Cross-validation on the training rows picks the smallest of each that is as accurate as it gets.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from common import Floats
from common.peers import ITERATIONS

_HEAD = """#include <stdint.h>
#ifdef __AVR__
#define FLASH __flash
#else
#define FLASH
#endif
"""
_MLP = """
int predict(const {cell} *row) {{
    {small} x[{n_in}], hidden[{n_hidden}];
    {wide} most = 0;
    int label = 0;
    for (int i = 0; i < {n_in}; ++i) {{ {read} }}
    for (int j = 0; j < {n_hidden}; ++j) {{
        {wide} sum = bias0[j];
        for (int i = 0; i < {n_in}; ++i) sum += weight0[j][i] * x[i];
        {activate}
    }}
    for (int j = 0; j < {n_out}; ++j) {{
        {wide} sum = bias1[j];
        for (int i = 0; i < {n_hidden}; ++i) sum += weight1[j][i] * hidden[i];
        if (!j || sum > most) most = sum, label = j;
    }}
    return {result};
}}
"""


class Program(NamedTuple):
    """C, and what turns rows into the cells that it takes."""

    source: str
    cells: Callable[[Floats], Any]


def mlps(X: Floats, y: Any, sizes: list[int]) -> tuple[Program, Program]:
    """Return an MLP with one layer of ReLUs in ``float``, and the same rounded to 8 bits."""
    scaler = StandardScaler().fit(X)
    plain = MLPClassifier(alpha=0.1, learning_rate_init=0.01, max_iter=ITERATIONS, random_state=0)
    model = _smallest(plain, "hidden_layer_sizes", [(n,) for n in sizes], scaler.transform(X), y)
    (first, second), biases = (layer.T for layer in model.coefs_), model.intercepts_
    shape = {"n_in": X.shape[1], "n_hidden": len(first), "n_out": len(second)}
    shape["result"] = "most > 0" if len(second) == 1 else "label"
    folded = first / scaler.scale_
    real = _arrays(
        "float",
        weight0=folded,
        bias0=biases[0] - folded @ scaler.mean_,
        weight1=second,
        bias1=biases[1],
    ) + _MLP.format(
        cell="float",
        small="float",
        wide="float",
        read="x[i] = row[i];",
        activate="hidden[j] = sum > 0 ? sum : 0;",
        **shape,
    )
    # Each column's range spans the 8 bits, and each layer has one scale.
    low, span, shifts = X.min(axis=0), np.where(np.ptp(X, axis=0), np.ptp(X, axis=0), 1), _shifts(X)
    hidden = np.maximum(scaler.transform(X) @ first.T + biases[0], 0).max() / 255
    inner, outer = folded * span / 255, second * hidden
    units = [np.abs(layer).max() / 127 for layer in (inner, outer)]
    whole = (
        _arrays("int8_t", weight0=inner / units[0], weight1=outer / units[1])
        + _arrays(
            "int32_t",
            bias0=(biases[0] + folded @ (low - scaler.mean_)) / units[0],
            bias1=biases[1] / units[1],
            low=np.ldexp(low, shifts),
        )
        + _arrays("int16_t", gain=255 * 2**16 / np.ldexp(span, shifts))
        + _MLP.format(
            cell="int32_t",
            small="uint8_t",
            wide="int32_t",
            read=_byte("x[i]", "(row[i] - low[i]) * gain[i]"),
            activate=_byte("hidden[j]", f"sum * {round(2**16 * units[0] / hidden)}"),
            **shape,
        )
    )
    return Program(_HEAD + real, np.float32), Program(_HEAD + whole, _cells(shifts))


def tree(X: Floats, y: Any, leaves: list[int]) -> Program:
    """Return a decision tree as nested comparisons of whole numbers."""
    nodes = _smallest(DecisionTreeClassifier(random_state=0), "max_leaf_nodes", leaves, X, y).tree_
    shifts = _shifts(X)

    def code(node: int) -> str:
        if (column := nodes.feature[node]) < 0:
            return str(nodes.value[node].argmax())
        limit = int(np.floor(np.ldexp(nodes.threshold[node], shifts[column])))
        left, right = code(nodes.children_left[node]), code(nodes.children_right[node])
        return f"(row[{column}] <= {limit} ? {left} : {right})"

    return Program(
        f"{_HEAD}int predict(const int32_t *row) {{ return {code(0)}; }}", _cells(shifts)
    )


def _smallest(model: Any, setting: str, values: list[Any], X: Floats, y: Any) -> Any:
    """Fit with the first value that cross-validates within one point of the best."""

    def first(results: dict[str, Any]) -> int:
        return int(np.argmax((score := results["mean_test_score"]) >= score.max() - 0.01))

    return GridSearchCV(model, {setting: values}, cv=3, refit=first).fit(X, y).best_estimator_


def _shifts(X: Floats) -> Any:
    """Each column's range takes 13 bits."""
    return 13 - np.frexp(np.ptp(X, axis=0))[1]


def _cells(shifts: Any) -> Callable[[Floats], Any]:
    return lambda X: np.ldexp(X, shifts).round().astype(np.int32)


def _byte(name: str, product: str) -> str:
    return f"int32_t r = ({product} + 32768) >> 16; {name} = r < 0 ? 0 : r > 255 ? 255 : r;"


def _arrays(kind: str, **arrays: Floats) -> str:
    text = ""
    for name, array in arrays.items():
        values = (array if kind == "float" else np.rint(array).astype(int)).tolist()
        braced = str(values).replace("[", "{").replace("]", "}")
        shape = "".join(f"[{n}]" for n in array.shape)
        text += f"static const FLASH {kind} {name}{shape} = {braced};\n"
    return text

"""The classifier of a table as C in whole numbers, checked by running it."""

from typing import Any

import numpy as np
import pandas as pd

from spikefront import thread_warnings
from spikefront.arrays import Floats
from spikefront.codegen.program import first_spike_program
from spikefront.export.c_source import bodies_of, c_source, narrowest, size_of, text_tables
from spikefront.export.deployed import Deployed
from spikefront.export.integer.checking import IntegerC, accepted, as_cells, labels_of, not_linear
from spikefront.export.integer.curves import PRECISIONS, Curves
from spikefront.export.integer.linear import Strides, whole_weights
from spikefront.export.integer.whole import LIMIT, Exact, NotWhole, fixed_weights, whole_bodies

#: The most rows, and cells, on which a file is checked.
_MOST_ROWS, _MOST_CELLS = 20_000, 10_000_000
#: The coding is made coarser only to fit in so many bytes, and only while it agrees so well.
_SMALL_CODING, _GOOD_ENOUGH = 580, 0.998
#: With longer input windows, pieces of one byte would be too many.
_MOST_PACKED_STEPS = 2048


def integer_rows(deployed: Deployed, name: str | None) -> IntegerC:
    """Return the file of a classifier of rows."""
    classifier, n_steps = deployed.classifier, deployed.classifier.clock.n_steps
    fan_in = max(1, int(np.diff(deployed.first_terminals).max()))
    place_bits = (fan_in - 1).bit_length()
    values: dict[str, Any] = _neuron(deployed) | text_tables(deployed)
    values |= {"fan_in": fan_in, "place_bits": place_bits}
    values["arrival_type"] = narrowest([n_steps << place_bits])
    exact = "linear" not in values
    codings = [finest := Curves(deployed, *PRECISIONS[-1])]
    if not exact and finest.latest <= _MOST_PACKED_STEPS:
        codings[:0] = [Curves(deployed, *precision) for precision in PRECISIONS[:-1]]
    sizes = [size_of(curves.inputs) + size_of(curves.pieces) for curves in codings]
    # A coding that is far from small at its coarsest may as well be fine.
    most = _SMALL_CODING if sizes[0] <= 2 * _SMALL_CODING else 2 * sizes[0]
    first = max((i for i, size in enumerate(sizes[:-1]) if size <= most), default=0)
    rows, table = _spanning_rows(deployed)
    with thread_warnings.filtered("ignore", message="The column"):  # These rows are unlike any.
        wanted = classifier.decide(table).label
    for curves, size in zip(codings[first:], sizes[first:], strict=True):  # noqa: B007
        source = c_source(deployed, "integer/rows.j2", None, curves=curves, **values)
        labels, _ = labels_of(source, "label = predict(sample);", as_cells(rows, curves.shifts))
        if (agreement := float(np.mean(labels == wanted))) >= _GOOD_ENOUGH:
            break
    tables = [values["terminals"], {"first": deployed.first_terminals}]
    tables += [] if exact else [values["linear"].strides]
    arrays = [[n_steps] * classifier.network.n_neurons, [n_steps << place_bits] * fan_in]
    file = IntegerC(
        c_source(deployed, "integer/rows.j2", name, curves=curves, **values),
        curves.shifts,
        agreement,
        len(rows),
        size + sum(map(size_of, tables)),
        sum(size_of({"array": array}) for array in arrays),
    )
    return accepted(deployed, file, exact)


def _neuron(deployed: Deployed) -> dict[str, Any]:
    """Return the terminals, and the neuron's own statements if they are whole, or its strides."""
    classifier = deployed.classifier
    program = first_spike_program(classifier.neuron, classifier.dt_ms)
    source, target, delay = np.array([t[:3] for t in deployed.plain], int).reshape(-1, 3).T
    weight = np.array([terminal[3] for terminal in deployed.plain])
    try:
        weights, below = fixed_weights(weight, classifier.simulator().integer)
        w = Exact("w", min([0, *weights]), max([0, *weights]), below)
        return {
            "bodies": whole_bodies(bodies_of(program), program.constants, program.initial, w),
            "terminals": {"source": source.tolist(), "delay": delay.tolist(), "weight": weights},
            "dynamics": "integer/whole.j2",
            "is_whole": True,
            "initial": program.initial,
            "limit": LIMIT,
        }
    except NotWhole as reason:
        if program.linear is None or program.linear.gain is None:
            raise not_linear(deployed, reason) from None
    # These inputs act alike in any order. That in which they usually arrive is sorted soonest.
    usual = np.zeros(classifier.network.n_neurons) + classifier.clock.n_steps
    usual[: len(deployed.coding.channels)] = [one.missing for one in deployed.coding.channels]
    order = np.lexsort([usual[source] / classifier.dt_ms + delay, target])
    weights, unit = whole_weights(weight[order])
    most = [
        np.bincount(target, np.clip(signed, 0, None), 1)
        for signed in (weights, np.negative(weights))
    ]
    return {
        "linear": Strides(deployed, program.linear, unit, np.transpose(most)),
        "terminals": {
            "source": source[order].tolist(),
            "delay": delay[order].tolist(),
            "weight": weights,
        },
        "dynamics": "integer/linear.j2",
    }


def _spanning_rows(deployed: Deployed) -> tuple[Floats, pd.DataFrame]:
    """Return random rows, with codes for C and with texts for the toolkit. Some have gaps."""
    coding, rng = deployed.coding, np.random.default_rng(0)
    n_rows = min(_MOST_ROWS, max(1000, _MOST_CELLS // len(coding.columns)))
    rows, texts = np.zeros((n_rows, len(coding.columns))), {}
    for column in sorted({column for _, column, _, _ in deployed.table.inputs} - {-1}):
        own = [(one, code) for one, place, code, _ in deployed.table.inputs if place == column]
        if coding.columns[column] in coding.text_columns:
            codes = {one.category: code for one, code in own if one.category} | {"\0": -1}
            texts[coding.columns[column]] = words = rng.choice(np.array([*codes], object), n_rows)
            rows[:, column] = [codes[text] for text in words]
            continue
        drawn = [_spanning(np.array(one.knots), n_rows, rng) for one, _ in own]
        rows[:, column] = np.array(drawn)[rng.integers(len(own), size=n_rows), np.arange(n_rows)]
    gaps = rng.random(rows.shape) < 0.02
    rows[gaps] = np.nan
    table = pd.DataFrame(rows, columns=coding.columns)
    for name, words in texts.items():
        table[name] = pd.Series(words, dtype=object).mask(table[name].isna())
    return rows, table


def _spanning(knots: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Return values that fall equally often between any two neighbouring knots.

    Some lie outside, and some are round, as measured values are.
    """
    span = np.ptp(knots) or 1.0
    shares = [-0.03, *np.linspace(0, 1, len(knots)), 1.03]
    ends = [knots[0] - span / 4, *knots, knots[-1] + span / 4]
    values = np.interp(rng.uniform(-0.03, 1.03, count), shares, ends)
    digits = -int(np.floor(np.log10(span / 50)))
    kinds = [values, values, values.round(digits), rng.choice(knots, count)]
    return np.asarray(np.choose(rng.integers(len(kinds), size=count), kinds))

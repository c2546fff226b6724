"""The straight-line code of an expression computes what the expression says."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spikefront.codegen.lowering import Block

FUNCTIONS = {"exp": np.exp, "sin": np.sin, "abs": np.abs, "sqrt": np.sqrt, "floor": np.floor}
FUNCTIONS |= {"int": np.trunc, "clip": np.clip, "pow": np.power, "truth": float, "mod": np.mod}
FORMS = [
    *("({} + {})", "({} - {})", "({} * {})", "(-{})", "({})**2", "({})**3", "sin({})"),
    *("({} / (2 + abs({})))", "(3.0 + abs({}))**-2"),
    *("(1 + abs({}))**0.5", "(1 + abs({}))**sin({})"),
    *("2**sin({})", "exp(-abs({}))", "clip({}, -a, 1.5)", "(({} + 0.123) % 0.7)"),
    *("int({} > {} + 0.123)", "int({} <= 0.123 and not {} < -0.321)", "int({} >= 0.9 or {} < 0.1)"),
]
EXPRESSIONS = st.recursive(
    st.sampled_from(["v", "g", "v", "g", "a", "0", "1", "0.37"]),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=12,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(EXPRESSIONS, st.booleans())
def test_lowering_keeps_the_value(expression, expands):
    slots = []
    block = Block(slots, {"a": 1.7}, expands=expands)
    block.bind("v", "x[0]", offset=-0.65)
    block.bind("g", "x[1]", scale=3.0)
    result = block.name(block.value(expression))
    for x in np.random.default_rng(0).normal(size=(3, 2)):
        names = {"x": x, "k": slots, **{f"sf_{name}": f for name, f in FUNCTIONS.items()}}
        exec("\n".join(line.removeprefix("const Real ") for line in block.lines), names)
        own = {"v": x[0] - 0.65, "g": 3 * x[1], "a": 1.7, **FUNCTIONS, "int": int}
        assert eval(result, names) == pytest.approx(eval(expression, own), rel=1e-9, abs=1e-9)


def test_zero_over_zero_is_not_folded_to_zero():
    block = Block([], {"a": 0.003, "b": 0.003})
    block.bind("g", "x[0]")
    assert np.isnan(block.value("(a*g - b*g) / (a - b)").constant)

"""The vector functions against NumPy, in both precisions and at other vector widths."""

import ctypes

import numpy as np
import pytest
from scipy.special import exprel

from spikefront.equations.syntax import FUNCTIONS
from spikefront.simulation import build

UNARY = [name for name, count in FUNCTIONS.items() if count == 1]
CALLS = {name: f"sf_{name}(x)" for name in UNARY}
CALLS |= {"mod": "sf_mod(x, y)", "pow": "sf_pow(x, y)", "clip": "sf_clip(x, splat(-2), y)"}
EXPECTED = {
    "int": np.trunc,
    "exprel": lambda x: exprel(np.where(x < np.inf, x, np.nan)),
    "pow": np.power,
    "mod": np.mod,
}
EXPECTED["clip"] = lambda x, y: np.clip(x, -2, y)


def computed(scalar, x, y):
    """Return each of `CALLS`, as (functions, values)."""
    lines = "".join(
        f"r = {call}; std::memcpy(out + {row} * n + i, &r, sizeof r);\n"
        for row, call in enumerate(CALLS.values())
    )
    library = build.load_library(f"""typedef {scalar} Scalar;
        {build.render("lanes.hpp")}
        {build.render("functions.hpp")}
        extern "C" void apply(const Scalar* xs, const Scalar* ys, Scalar* out, int n) {{
            for (int i = 0; i < n; i += LANES) {{
                Real x, y, r;
                std::memcpy(&x, xs + i, sizeof x), std::memcpy(&y, ys + i, sizeof y);
                {lines}
            }}
        }}""")
    out = np.empty((len(CALLS), len(x)), x.dtype)
    library.apply(*(ctypes.c_void_p(array.ctypes.data) for array in (x, y, out)), len(x))
    return out


@pytest.mark.usefixtures("each_vector_width")
@pytest.mark.parametrize(("scalar", "dtype"), [("float", np.float32), ("double", np.float64)])
def test_each_function_matches_numpy(scalar, dtype):
    rng = np.random.default_rng(0)
    special = [0, 1, -1, 0.5, 2, -2, 1e3, -1e3, np.inf, -np.inf, np.nan, 1e-30, 85, -85, 1e-9, -3]
    small = rng.choice([-1, 1], 1024) * 10 ** rng.uniform(-12, 0, 1024)
    x = np.concatenate([special, small, rng.uniform(-3, 3, 2048), rng.uniform(-80, 80, 2048)])
    x = x.astype(dtype)
    y = np.where(rng.random(len(x)) < 0.3, 3, rng.uniform(-1.5, 2.5, len(x))).astype(dtype)
    for name, actual in zip(CALLS, computed(scalar, x, y), strict=True):
        arguments = [x.astype(float), y.astype(float)][: 1 if name in UNARY else 2]
        with np.errstate(all="ignore"):
            expected = (EXPECTED.get(name) or getattr(np, name))(*arguments).astype(dtype)
        # A power is as far out as the logarithm that it comes from, and a sine as its argument.
        eps = np.finfo(dtype).eps
        rtol, atol = eps * (100 if name == "pow" else 6), np.finfo(dtype).tiny
        if name in ("sin", "cos", "tan"):
            rtol, atol = eps * (300 if name == "tan" else 6), eps
        np.testing.assert_allclose(actual, expected, rtol, atol, err_msg=name)

"""Ways to turn one feature into the values of input neurons, fitted to training rows."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pydantic
from numpy.typing import NDArray

from spikefront.coding.channels import Channel, Coding
from spikefront.coding.columns import as_table, categories, is_text, numbers
from spikefront.errors import SpikefrontError, suggestion

Floats = NDArray[np.float64]
#: A suffix for the input's name, rising knots, and a level from 0 to 1 at each knot.
Curve = tuple[str, Floats, Floats]
#: Makes curves from a feature's known training values, of which at least two differ.
Scheme = Callable[[Floats], list[Curve]]


def _several(schemes: Any) -> Any:
    return [schemes] if isinstance(schemes, str) or callable(schemes) else schemes


#: A setting that holds names in `SCHEMES` or functions like them. A single one needs no brackets.
Schemes = Annotated[tuple[str | Scheme, ...], pydantic.BeforeValidator(_several)]

#: Only the commonest categories of a column get inputs; the rest count as "any other".
MOST_CATEGORIES = 64
#: Between knots that are closer, as p-values can be, the slope would overflow.
_LEAST_GAP = 1e-300
_QUANTILES = np.unique([*np.linspace(0, 1, 17), 1 / 64, 1 / 32, 31 / 32, 63 / 64])


def latency(values: Floats) -> list[Curve]:
    """A straight line from the smallest value, which fires first, to the largest."""
    return [("", np.array([values.min(), values.max()]), np.array([0.0, 1.0]))]


def quantile(values: Floats) -> list[Curve]:
    """Latency by rank, which spreads a skewed feature evenly."""
    ordered = np.sort(values)
    knots = np.unique(np.quantile(ordered, _QUANTILES, method="nearest"))
    if len(knots) < 3:
        return latency(values)
    rank = np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")
    return [(" (rank)", knots.astype(np.float64), (rank - rank[0]) / np.ptp(rank))]


def mirrored(scheme: Scheme) -> Scheme:
    """Return `scheme` turned round, so that what fired last fires first."""
    return lambda values: [(f"{name} (mirror)", x, 1 - y) for name, x, y in scheme(values)]


def population(n_fields: int = 4, overlap: float = 0.7) -> Scheme:
    """Return Gaussian receptive fields over the range: the nearer a centre, the earlier its spike.

    Their standard deviation is `overlap` times the distance between centres.
    """

    def fields(values: Floats) -> list[Curve]:
        if len(np.unique(values)) < 3:
            return latency(values)
        centres, spacing = np.linspace(values.min(), values.max(), n_fields, retstep=True)
        z = np.linspace(-3, 3, 25)
        return [
            (f" (near {centre:.3g})", centre + z * overlap * spacing, 1 - np.exp(-(z**2) / 2))
            for centre in centres
        ]

    return fields


SCHEMES: dict[str, Scheme] = {
    "latency": latency,
    "mirror": mirrored(latency),
    "quantile": quantile,
    "quantile_mirror": mirrored(quantile),
    "population": population(),
}


def fit_coding(
    X: Any,
    schemes: str | Scheme | Sequence[str | Scheme] = ("latency",),
    span: tuple[float, float] = (0.0, 6.0),
    reference: bool = True,
) -> Coding:
    """Learn a coding from training rows.

    Parameters
    ----------
    X
        The table. Each category of a text column is coded as a feature of 0 and 1.
    schemes
        Names in `SCHEMES`, or functions like them. Each adds inputs for each feature, unless
        another has made the same. A constant feature gets none.
    span
        The values for levels 0 and 1: times in ms, or rates in Hz.
    reference
        Whether input 0 is a reference, which fires at the start of the span.

    Examples
    --------
    >>> fit_coding([[0.0], [10.0]]).apply([[1.0], [99.0]]).round(1).tolist()
    [[0.0, 0.6], [0.0, 6.0]]
    """
    given = _several(schemes)
    if not given:
        raise SpikefrontError(f"Give at least one coding: {', '.join(SCHEMES)}.")
    for scheme in given:
        if isinstance(scheme, str) and scheme not in SCHEMES:
            raise SpikefrontError(f"Unknown coding {scheme!r}. {suggestion(scheme, SCHEMES)}")
    makers = [SCHEMES[scheme] if isinstance(scheme, str) else scheme for scheme in given]
    table = as_table(X)
    text = [name for name in table.columns if is_text(table[name])]
    channels = [Channel(name="reference", missing=span[0])] if reference else []
    for column in table.columns:
        for category, known in _features(table[column], column in text):
            name = column if category is None else f"{column} = {category}"
            channels += [
                Channel(
                    name=name + suffix,
                    column=column,
                    category=category,
                    knots=knots.tolist(),
                    values=values.tolist(),
                    missing=np.interp(np.median(known), knots, values),
                )
                for suffix, knots, values in _curves(known, makers, span)
            ]
    return Coding(columns=tuple(table.columns), text_columns=tuple(text), channels=tuple(channels))


def _curves(known: Floats, schemes: list[Scheme], span: tuple[float, float]) -> list[Curve]:
    """Return the different curves that `schemes` make of a feature, with values in `span`."""
    made: dict[tuple[float, ...], Curve] = {}
    for scheme in schemes if known.min() < known.max() else ():
        for suffix, knots, levels in _made_by(scheme, known):
            knots, distinct = np.unique(knots, return_index=True)
            apart = np.diff(knots, prepend=-np.inf) > _LEAST_GAP
            knots, values = knots[apart], span[0] + levels[distinct[apart]] * (span[1] - span[0])
            made.setdefault((*knots, *values), (suffix, knots, values))
    return list(made.values())


def _made_by(scheme: Scheme, known: Floats) -> list[Curve]:
    """Return the curves of a scheme that may be the user's own, checked."""
    made = scheme(known)
    try:
        curves = [(name, np.asarray(x, float), np.asarray(y, float)) for name, x, y in made]
        if all(x.shape == (len(y),) and (abs(y - 0.5) <= 0.5 + 1e-9).all() for _, x, y in curves):
            return curves
    except (TypeError, ValueError):
        pass
    raise SpikefrontError(
        f"The coding {getattr(scheme, '__name__', scheme)} must return a list of (suffix, knots, "
        "levels), with a level from 0 to 1 for each knot."
    )


def _features(column: "pd.Series[Any]", text: bool) -> Iterator[tuple[str | None, Floats]]:
    """Yield the known values of a numeric column, or of each category's 0 and 1."""
    if not text:
        values = numbers(column)
        if len(known := values[~np.isnan(values)]):
            yield None, known
        return
    places, keys = categories(column)
    places = places[places >= 0]
    if len(keys) > MOST_CATEGORIES and column.dtype != "category":
        is_number = pd.to_numeric(pd.Series(keys), errors="coerce").notna()
        if is_number.mean() > 0.9:
            example = next(
                (key for key, ok in zip(keys, is_number, strict=True) if not ok), keys[0]
            )
            warnings.warn(
                f"The column {column.name!r} holds text such as {example!r}, so its numbers count "
                "as categories. If they are amounts, convert it with pandas.to_numeric.",
                stacklevel=1,
            )
    commonest = np.argsort(-np.bincount(places), kind="stable")[:MOST_CATEGORIES]
    for place in np.sort(commonest):
        yield keys[place], (places == place).astype(float)

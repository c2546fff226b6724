"""Ways to turn one feature into the values of input neurons, fitted to training rows."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
import pydantic

from spikefront.arrays import Floats
from spikefront.coding.categories import MISSING, learn_categories, matched, spellings, synonyms
from spikefront.coding.channels import Channel, Coding
from spikefront.coding.columns import as_table, numbers, typed
from spikefront.coding.rounding import rounded
from spikefront.coding.summary import ColumnSummary
from spikefront.errors import SpikefrontError, suggestion
from spikefront.records import several

#: A suffix for the input's name, rising knots, and a level from 0 to 1 at each knot.
Curve = tuple[str, Floats, Floats]
#: Makes curves from a feature's known training values, rounded, of which at least two differ.
Scheme = Callable[[Floats], list[Curve]]


#: A setting that holds names in `SCHEMES` or functions like them. A single one needs no brackets.
Schemes = Annotated[tuple[str | Scheme, ...], pydantic.BeforeValidator(several)]

#: Only the commonest categories of a column get inputs; the rest count as "any other".
MOST_CATEGORIES = 64
#: A category with fewer rows is stored only while an input reads it.
_COMMON_ROWS = 5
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
        The table. Each category of a text column is coded as a feature of 0 and 1, and so are its
        missing values. Numbers are rounded first, so that the coding holds no exact one.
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
    given = several(schemes)
    if not given:
        raise SpikefrontError(f"Give at least one coding: {', '.join(SCHEMES)}.")
    for scheme in given:
        if isinstance(scheme, str) and scheme not in SCHEMES:
            raise SpikefrontError(f"Unknown coding {scheme!r}. {suggestion(scheme, SCHEMES)}")
    makers = [SCHEMES[scheme] if isinstance(scheme, str) else scheme for scheme in given]
    table = typed(as_table(X))
    text = tuple(str(name) for name, dtype in table.dtypes.items() if dtype == "category")
    features, summaries = [], {}
    for name, column in table.items():
        own, summary = _text_features(column) if name in text else _number_features(column)
        coded = [(one.is_late, _channels(one, makers, span)) for one in own]
        if any(channels for _, channels in coded):
            features += coded
            summaries[str(name)] = summary
    features.sort(key=lambda feature: feature[0])
    channels = [Channel(name="reference", missing=span[0])] if reference else []
    channels += [channel for _, own_channels in features for channel in own_channels]
    return Coding(
        columns=tuple(table.columns),
        text_columns=text,
        channels=tuple(channels),
        summaries=summaries,
    )


class _Feature(NamedTuple):
    """A column of numbers, or the 0 and 1 of one category."""

    column: str
    category: str | None
    known: Floats
    #: The value that a row without one is given.
    missing: float
    #: Its inputs follow all others, whose numbers then agree with checkpoints of version 1.
    is_late: bool = False


def _channels(feature: _Feature, schemes: list[Scheme], span: tuple[float, float]) -> list[Channel]:
    name = feature.column
    if feature.category is not None:
        name += " is missing" if feature.category == MISSING else f" = {feature.category}"
    return [
        Channel(
            name=name + suffix,
            column=feature.column,
            category=feature.category,
            knots=knots.tolist(),
            values=values.tolist(),
            missing=np.interp(feature.missing, knots, values),
        )
        for suffix, knots, values in _curves(feature.known, schemes, span)
    ]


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
    except TypeError, ValueError:
        pass
    raise SpikefrontError(
        f"The coding {getattr(scheme, '__name__', scheme)} must return a list of (suffix, knots, "
        "levels), with a level from 0 to 1 for each knot."
    )


def _number_features(column: pd.Series[Any]) -> tuple[Iterable[_Feature], ColumnSummary]:
    values = numbers(column)
    known = rounded(values[~np.isnan(values)])
    if not len(known):
        return [], ColumnSummary(unknown_share=1)
    summary = ColumnSummary(
        ends=(known.min(), known.max()), unknown_share=1 - len(known) / (len(column) + 1)
    )
    return [_Feature(str(column.name), None, known, float(np.median(known)))], summary


def _text_features(column: pd.Series[Any]) -> tuple[Iterable[_Feature], ColumnSummary]:
    counts = learn_categories(column)
    kept = _commonest(counts, str(column.name))
    # Without its entry, a category that has another's spelling would be read as that one.
    n_meanings = Counter(
        ["none", *(key for one in kept for key in {one.casefold(), *synonyms(one)})]
    )
    rare = [one for one in kept if counts[one] < _COMMON_ROWS and n_meanings[one.casefold()] == 1]
    n_common = sum(counts[one] for one in kept if one not in rare)
    summary = ColumnSummary(
        categories=tuple(kept), rare=tuple(rare), unknown_share=1 - n_common / (len(column) + 1)
    )
    places, found = matched(column, spellings(kept))

    def rows_of(category: str | None) -> Floats:
        return np.array([*(one == category for one in found), category is None], float)[places]

    def features() -> Iterator[_Feature]:
        gaps, keys = rows_of(None), set()
        for category in kept:
            known = rows_of(category)[gaps == 0]
            # With no gap to learn from, a missing value counts as the median, as among numbers.
            missing = 0.0 if gaps.any() else float(np.median(known))
            yield _Feature(str(column.name), category, known, missing, category.casefold() in keys)
            keys.add(category.casefold())
        if gaps.any():
            yield _Feature(str(column.name), MISSING, gaps, 1.0, is_late=True)

    return features(), summary


def _commonest(counts: Counter[str], column: str) -> list[str]:
    """Return the categories that get inputs, in the order of `counts`."""
    kept = dict(counts.most_common(MOST_CATEGORIES))
    if len(kept) < len(counts):
        warnings.warn(
            f"The column {column!r} has {len(counts):,} categories, but only the {len(kept)} "
            f"commonest get inputs. The others, in {1 - sum(kept.values()) / counts.total():.0%} "
            "of its rows, cannot be told apart. If they matter, group them, or turn them into "
            "numbers, as scikit-learn's TargetEncoder does.",
            stacklevel=1,
        )
    return [category for category in counts if category in kept]

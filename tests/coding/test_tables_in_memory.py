"""Types, spellings and gaps; what a coding gives away; and rows unlike those of training."""

import json
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spikefront.coding import SCHEMES, Channel, Coding, fit_coding
from spikefront.coding.labels import class_numbers, class_weights, number_classes
from spikefront.coding.rounding import rounded
from spikefront.errors import DataError

pytestmark = pytest.mark.filterwarnings("error")


def table(values, dtype=None):
    return pd.DataFrame({"a": pd.Series(values, dtype=dtype)})


def names(coding):
    return [channel.name for channel in coding.channels if channel.column]


FLAGS = [
    table([1.0, 0.0, np.nan]),
    table([True, False, None], object),
    table([True, 0, pd.NA], object),
    table([Decimal(1), Decimal(0), None]),
    table([True, False, None], "boolean"),
    table([1, 0, None], "Int64"),
    table(["True", "False", "None"]),
    table(["1.0", " 0", "<NA>"], "string"),
    table([b"1", b"0", b"nan"]),
    pl.DataFrame({"a": [True, False, None]}),
    pl.DataFrame({"a": [1, 0, None]}),
]
SOILS = [
    table(["clay", "lös", None]),
    table(["clay", "lös", "nan"]),
    table(["clay", "lös", " "]),
    table(["clay", "lös", pd.NA], "string"),
    table(["clay", "lös", None], "category"),
    table([b"clay", "lös".encode(), None]),
    np.array([(b"clay",), ("lös".encode(),), (b"",)], dtype=[("a", "S9")]),
    pl.DataFrame({"a": ["clay", "lös", None]}),
    pl.DataFrame({"a": ["clay", "lös", None]}, schema={"a": pl.Categorical}),
]


@pytest.mark.parametrize("tables", [FLAGS, SOILS], ids=["numbers", "categories"])
def test_a_value_means_the_same_in_any_type(tables):
    coding = fit_coding(tables[0])
    for other in tables:
        assert fit_coding(other) == coding
        np.testing.assert_array_equal(coding.apply(other), coding.apply(tables[0]))


@pytest.mark.parametrize("values", [[1, 0, None], [True, False, None], ["1.0", "0.0", None]])
def test_declared_categories_are_found_in_any_type(values):
    coding = fit_coding(table(values, "category"), reference=False)
    for other in FLAGS:
        assert coding.apply(other).tolist() == [[0, 6, 0], [6, 0, 0], [0, 0, 6]]


def test_codes_are_no_numbers_and_lazy_frames_are_no_tables():
    assert names(fit_coding(table(["007", "7"]))) == ["a = 007", "a = 7"]
    with pytest.raises(DataError, match="Collect"):
        fit_coding(FLAGS[-1].lazy())


def test_common_spellings_stay_apart_and_new_kinds_of_input_come_last():
    X = table(["AA"] * 60 + ["Aa"] * 30 + ["aa"] * 5 + ["aA", None]).assign(b=range(97))
    with pytest.warns(UserWarning, match="'a' has rare spellings.*reads 'aA' as 'AA'"):
        coding = fit_coding(X, reference=False)
    assert names(coding) == ["a = AA", "b", "a = Aa", "a = aa", "a is missing"]
    new = table(["AA", "Aa", " aa", "aA", None, "B"]).assign(b=0)
    assert coding.apply(new).argmax(axis=1).tolist() == [0, 2, 3, 0, 4, 0]
    assert coding.keeping([0]).apply(new).ravel().tolist() == [6, 0, 0, 6, 0, 0]


def test_categories_without_an_input_are_pointed_out():
    with pytest.warns(UserWarning, match="'a' has 500 categories, but only the 64 .* 87% of its"):
        fit_coding(table([f"c{n % 500}" for n in range(2000)]))


def test_a_coding_without_summaries_matches_as_version_1_did():
    line = {"column": "a", "knots": (0, 1), "values": (0, 1), "missing": 9}
    channels = [Channel(name=c, category=c, **line) for c in ("b'x'", "x", "true", "")]
    coding = Coding(columns=["a"], text_columns=["a"], channels=channels)
    coded = coding.apply(table([b"x", "X", "TRUE", " ", 1, "nan", None], object))
    assert coded.tolist() == [*np.eye(6, 4).tolist(), [9] * 4]


def test_labels_and_their_weights_are_found_in_any_type():
    assert number_classes([b"b", "a", "b"], 3)[0] == ("a", "b")
    assert number_classes(np.array([1, "1", "x"], dtype=object), 3)[0] == ("1", "x")
    assert class_numbers([1, 0], (False, True), 2).tolist() == [1, 0]
    assert class_numbers([True, False], ("0", "1"), 2).tolist() == [1, 0]
    assert class_numbers(["1.0", "A", "a"], ("1", "a"), 3).tolist() == [-1, -1, 1]
    weights = class_weights(np.array([0, 1]), (0, 1), {"0": 3, 1: 1, "absent": 9})
    assert weights.tolist() == [1.5, 0.5]


def features(n):
    rng = np.random.default_rng(0)
    return {
        "income": rng.lognormal(10.5, 0.6, n).round(2),
        "timestamp": 1.7e9 + rng.uniform(0, 86_400, n),
        "tiny": rng.normal(0, 1e-200, n),
        "huge": rng.normal(-5e200, 1e199, n),
        "p-value": 10 ** rng.uniform(-30, 0, n),
        "outlier": np.append(rng.normal(size=n - 1), 1.23456e9),
    }


@pytest.mark.parametrize("n", [45, 2001])
@pytest.mark.parametrize("name", list(features(1)))
def test_a_coding_holds_no_training_value_and_keeps_their_ranks(name, n):
    def own(values):
        return [(f" to {values.max()}", np.sort(values)[[0, n // 2, -1]], np.array([0, 0.5, 1]))]

    values = features(n)[name]
    stored = json.dumps(fit_coding(table(values), [*SCHEMES, own]).to_dict())
    assert not [value for value in values.tolist() if repr(value) in stored]
    assert not np.isin(rounded(values), values).any()
    coded = fit_coding(table(values), "quantile", (0, 1), reference=False).apply(table(values))
    assert np.abs(np.sort(coded[:, 0]) - np.linspace(0, 1, n)).mean() < 0.025


@pytest.mark.parametrize(
    "values", [[0, 1], range(1, 11), range(1990, 2025), [0] + [2020] * 99 + [2021, 9000]]
)
def test_flags_grades_and_years_are_not_rounded(values):
    many = np.tile(np.array(values, dtype=float), 7)
    np.testing.assert_array_equal(rounded(many), many)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=40, unique=True))
def test_rounding_keeps_the_sign_and_moves_a_value_by_a_hundredth_of_the_range_at_most(values):
    values = np.array(values)
    assert (np.abs(rounded(values) - values) <= 0.0101 * np.ptp(values) + 1e-307).all()
    assert (np.sign(rounded(values)) == np.sign(values))[np.abs(values) > 1e-300].all()


def rows(n, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "height": rng.normal(170, 10, n),
            "claims": rng.lognormal(0, 2, n) * (rng.random(n) < 0.2),
            "soil": rng.choice(["clay", "sand", "peat", None], n, p=[0.6, 0.3, 0.01, 0.09]),
            "name": [f"person {number}" for number in rng.integers(10**6, size=n)],
        }
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda X: X.assign(height=X["height"] * 1000), "'height' holds values such as .* far"),
        (lambda X: X.assign(height=X["height"] * 1000)[:1], "'height' .* far"),
        (lambda X: X.assign(height=X["height"] / 100), "'height' .* far"),
        (lambda X: X.assign(claims=X["claims"] * 1000), "'claims' .* far"),
        (lambda X: X.assign(height=None), "'height' has no values"),
        (lambda X: X.assign(soil="Ton"), "'soil' holds none of the categories .* 'Ton'"),
    ],
)
def test_a_column_that_is_unlike_training_is_named(change, words):
    coding, new = fit_coding(rows(60, 0)), change(rows(200, 1))
    for one in (coding, coding.replace(summaries={})):  # as version 1 stored it
        with pytest.warns(UserWarning, match=words) as caught:
            one.keeping(np.flatnonzero(one.features < 3)).checked(new)
        assert len(caught) == 1
    coding.keeping([0, -2]).checked(new)


def test_ordinary_rows_raise_no_alarm_in_any_number():
    coding, new = fit_coding(rows(60, 0)), rows(300, 1)
    for size in (1, 3, 12, 300):
        for first in range(0, 300, size):
            coding.checked(new[first : first + size])
    coding.keeping([names(coding).index("soil = clay") + 1]).checked(new.assign(soil="sand"))


def test_a_rare_category_is_stored_only_while_it_is_read():
    coding = fit_coding(rows(60, 0)).keeping([-2])
    assert coding.categories == {"name": (coding.channels[0].category,)}

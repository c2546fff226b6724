"""Features to spike times, labels to numbers, and spike times to classes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spikefront.coding import SCHEMES, Channel, Coding, FirstToFire, NearestTarget, fit_coding
from spikefront.coding.labels import class_numbers, class_weights, number_classes
from spikefront.coding.readouts import lowest
from spikefront.errors import DataError, SpikefrontError

SILENT = np.inf
VALUES = st.floats(-1e300, 1e300) | st.integers(0, 3) | st.just(np.nan)


def test_latency_and_its_mirror_are_learned_from_training_rows():
    coding = fit_coding([[10.0], [12.0], [20.0], [np.nan]], ["latency", "mirror"], (1, 6))
    times = coding.apply([[15], [-5], [99], [None]])
    np.testing.assert_allclose(times, [[1, 3.5, 3.5], [1, 1, 6], [1, 6, 1], [1, 2, 5]])


def test_quantiles_spread_a_skewed_feature_evenly():
    X = np.exp(np.linspace(0, 8, 401))[:, None]
    times = fit_coding(X, "quantile", (0, 1), reference=False).apply(X)
    np.testing.assert_allclose(times[:, 0], np.linspace(0, 1, 401), atol=0.01)


def test_receptive_fields_are_gaussians_round_even_centres():
    X = np.linspace(0, 3, 31)[:, None]
    times = fit_coding(X, "population", (0, 1), reference=False).apply(X)
    np.testing.assert_allclose(times, 1 - np.exp(-((X - np.arange(4)) ** 2) / 0.98), atol=0.012)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(VALUES, VALUES), min_size=1, max_size=12), VALUES)
@example([(0, 0), (1, 1e-313), (2, 2e-313), (3, 1)], 5e-314)
def test_an_input_stays_in_its_span_and_reads_only_its_own_column(rows, other):
    X = np.array(rows, dtype=float)
    coding = fit_coding(X, list(SCHEMES), (2, 5))
    before, X[:, 1] = coding.apply(X), other
    after = Coding(**coding.to_dict()).apply(X)
    assert ((after >= 2 - 1e-9) & (after <= 5 + 1e-9)).all()
    np.testing.assert_array_equal(after[:, coding.features < 1], before[:, coding.features < 1])


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_categories_ignore_case_and_spacing(dtype):
    X = pd.DataFrame({"colour": pd.Series(["Dark red", "dark  red", "blue", None], dtype=dtype)})
    with pytest.warns(UserWarning, match="reads 'dark red' as 'Dark red'"):
        coding = fit_coding(X[:3], reference=False)
    assert [channel.name for channel in coding.channels] == ["colour = blue", "colour = dark red"]
    new = pd.DataFrame({"Colour": [" BLUE", "new", None], "spare": 1})
    assert coding.apply(new).tolist() == [[6, 0], [0, 0], [0, 6]]
    assert coding.apply(new.iloc[2:]).tolist() == [[0, 6]]


def test_constant_and_empty_columns_get_no_input():
    X = pd.DataFrame({"a": 1.0, "b": np.nan, "c": "x", "d": [None, None]})
    assert [channel.name for channel in fit_coding(X, list(SCHEMES)).channels] == ["reference"]
    assert fit_coding(X, reference=False).apply(X).shape == (2, 0)


@pytest.mark.parametrize(
    ("X", "words"),
    [
        (pd.DataFrame({"a": [1]}), "'b' is missing"),
        (pd.DataFrame({"a": [1], "b": ["x"]}), "'b' must hold numbers"),
        (pd.DataFrame([[1, 2, 3]], columns=["a", "b", "b"]), "'b' stands twice"),
        ([[1, np.inf]], "'b' holds an infinite"),
        ([[1, 2, 3]], "3 columns, but 2"),
        ([1, 2], "rows and columns"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(X, words):
    with pytest.raises(DataError, match=words):
        fit_coding(pd.DataFrame({"a": [0, 1], "b": [0, 1]})).apply(X)


@pytest.mark.parametrize(
    "column",
    [
        pd.date_range("2020", periods=2),
        pd.date_range("2020", periods=2, tz="UTC").date,
        pd.to_timedelta([1, 2], unit="s"),
        [1j, 2],
        [[1], [2]],
    ],
    ids=["times", "dates", "durations", "complex", "lists"],
)
def test_columns_of_neither_real_numbers_nor_text_are_refused(column):
    with pytest.raises(DataError, match="The column 'a'"):
        fit_coding(pd.DataFrame({"a": column}))


@pytest.mark.filterwarnings("error", "ignore:.* has 101 categories")
def test_amounts_that_were_read_as_text_are_pointed_out():
    X = pd.DataFrame({"dose": [*np.arange(100) / 10, "?"]})
    with pytest.warns(UserWarning, match=r"'dose' holds text such as '\?'"):
        fit_coding(X)
    assert fit_coding(X.astype("category")).text_columns == ("dose",)


@pytest.mark.parametrize(
    "curves", [np.ones(3), [("", [0, 1], [0, 6])], [("", [0, 1], [0, np.nan])], [("", [0, 1], [0])]]
)
def test_a_wrong_coding_function_is_named(curves):
    def mine(values):
        return curves

    with pytest.raises(SpikefrontError, match="The coding mine must return"):
        fit_coding([[0], [1]], mine)


def test_a_category_needs_a_text_column():
    channel = Channel(name="a = x", column="a", category="x", knots=(0, 1), values=(0, 1))
    with pytest.raises(SpikefrontError, match="category"):
        Coding(columns=["a"], channels=[channel])


def test_labels_are_numbered_in_sorted_order_and_weighted_to_a_mean_of_one():
    classes, labels = number_classes(["b", "a", "b", "b"], 4)
    assert (classes, labels.tolist()) == (("a", "b"), [1, 0, 1, 1])
    assert class_numbers(["b", "new"], classes, 2).tolist() == [1, -1]
    np.testing.assert_allclose(class_weights(labels, classes, "balanced"), [2, 2 / 3])
    np.testing.assert_allclose(class_weights(labels, classes, {"a": 5}), [2.5, 0.5])
    for wrong in ({"c": 1}, {"a": -1}, {"a": 0, "b": 0}):
        with pytest.raises(DataError, match="weight"):
            class_weights(labels, classes, wrong)
    for y, words in (
        (["a", None], "Row 1"),
        (["a", "a"], "two classes"),
        (["a"], "each of 2"),
        (pd.date_range("2020", periods=2).date, "number or text"),
    ):
        with pytest.raises(DataError, match=words):
            number_classes(y, 2)


def test_the_first_output_wins_and_priority_settles_ties_and_silence():
    readout = FirstToFire(priority=(1, 2, 0), temperature_ms=1)
    steps = np.float32([[3, 4, SILENT], [3, 9, 3], [SILENT] * 3]).T
    decisions = lowest(readout.lateness(steps, 0.1), readout.priority)
    assert np.array(decisions).tolist() == [[0, 2, 1], [0, 1, 0], [0, 0, 1]]


def test_the_nearest_target_wins_and_the_later_one_takes_ties_and_silence():
    readout = NearestTarget(target_ms=(10.3, 16.1))
    steps = np.float32([[0, 131, 132, 133, SILENT]])
    decisions = lowest(readout.lateness(steps, 0.1), readout.priority)
    assert np.array(decisions).tolist() == [[0, 0, 1, 1, 1], [0, 0, 1, 0, 0], [0, 0, 0, 0, 1]]

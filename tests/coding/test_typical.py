"""The rows that a report shows are nobody's own."""

import numpy as np
import pandas as pd
import pytest

from spikefront.coding.typical import typical_rows


def shown(table, labels, decide=lambda rows: np.zeros(len(rows)), read=None):
    read = np.array(read or range(table.shape[1]))
    return typical_rows(table, np.array(labels), sorted(set(labels)), read, decide)


def test_a_row_is_the_middle_of_its_class_and_has_no_name():
    table = pd.DataFrame(
        {"size": [1, 2, 4, 9, 1000.0], "soil": list("aaabb"), "name": list("vwxyz")}
    )
    assert shown(table, [0] * 5) == {0: ({"size": 5, "soil": "a", "name": None}, True)}


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"size": [1, 2, 3, 4, 5, 21, 22, 23, 24, 25]}),
        pd.DataFrame({"size": [1, 2, 3, 4, 5] * 2}),
        pd.DataFrame({"a": list("xxxyz" * 2), "b": list("xyzxx" * 2)}),
    ],
    ids=["moved onto another", "the table's own middle", "categories"],
)
def test_a_middle_that_is_a_real_row_is_changed(table):
    rows = shown(table, [0] * 5 + [1] * 5)
    assert len(rows) == 2
    for row, _ in rows.values():
        assert row not in table.to_dict("records")


@pytest.mark.parametrize("own", [[50.0], [40.0, 60.0], [50.0] * 9])
def test_a_class_of_few_rows_gets_one_from_the_networks_answers_or_none(own):
    table, labels = pd.DataFrame({"size": [*range(20), *own]}), [0] * 20 + [1] * len(own)
    row, is_own = shown(table, labels, lambda rows: rows["size"].between(15, 30))[1]
    assert not is_own
    assert 15 < row["size"] < 30
    assert list(shown(table, labels)) == [0]


def test_rows_count_as_different_by_columns_that_no_network_reads():
    table = pd.DataFrame({"soil": list("aaaaabbbbb"), "depth": range(10)})
    rows = shown(table, [0] * 5 + [1] * 5, read=[0])
    assert rows == {0: ({"soil": "a"}, True), 1: ({"soil": "b"}, True)}

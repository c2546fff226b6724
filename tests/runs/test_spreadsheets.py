import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spikefront.coding import Decisions
from spikefront.runs import as_cell, prediction_lines, write_csv, write_predictions


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+1", "@SUM(A1)", " =1", "\tx", "\rx", "-inf"])
def test_a_formula_becomes_text(text):
    assert as_cell(text) == "'" + text


@pytest.mark.parametrize("value", [-1, -0.5, True, "-1", "+2.5", "-1e-3", "-", "+", "a=b", ""])
def test_numbers_and_plain_text_stay(value):
    assert as_cell(value) == value


def test_names_and_cells_of_a_table_are_guarded(tmp_path):
    table = pd.DataFrame({"=name": ["=cell", "-1"], "number": [-1, 2], "mixed": [-1, "@x"]})
    write_csv(tmp_path / "t.csv", table)
    assert (tmp_path / "t.csv").read_text() == "'=name,number,mixed\n'=cell,-1,-1\n-1,2,'@x\n"


def test_predictions_say_what_decided_them():
    decisions = Decisions(np.array([1, 0, 0]), np.array([0, 1, 0], bool), np.array([0, 0, 1], bool))
    write_predictions(text := io.StringIO(), (-1, "=b"), decisions)
    assert text.getvalue() == "prediction,decided_by\n'=b,spike\n-1,tie\n-1,silence\n"


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text('a1=+-@,"\r\n\t é'))
def test_any_label_is_read_back_as_one_cell(label):
    line = prediction_lines([label])[0][0]
    assert list(csv.reader(io.StringIO(line, newline=""))) == [[as_cell(label), "spike"]]
    assert not as_cell(label).lstrip().startswith(("=", "@"))

import subprocess
import sys

import numpy as np
import pytest

from spikefront.data import read_features
from spikefront.errors import DataError


def test_matches_names_and_ignores_other_columns(write):
    X = read_features(write("note,note, B ,a\nx,y,2,1\n"), ["a", "b"])
    assert X.to_dict("list") == {"a": [1.0], "b": [2.0]}


def test_booleans_are_numbers_for_a_network_that_learned_them_so(write):
    X = read_features(write("a,b\nTrue,FALSE\nFalse,\n,TRUE\n"), ["a", "b"])
    np.testing.assert_array_equal(X, [[1, 0], [0, np.nan], [np.nan, 1]])
    with pytest.raises(DataError, match="'True' is not a number"):
        read_features(write("a,b\n1,2\n3,True\n"), ["a", "b"])


def test_text_columns_stay_text(write):
    X = read_features(write("code,x\n007,1\n1.50,2\n"), ["code"], ["code"])
    assert X["code"].tolist() == ["007", "1.50"]


def test_keeps_rows_that_have_no_values(write):
    with pytest.warns(UserWarning, match=r"line 3 has no value .*\(2 such rows"):
        X = read_features(write("a,b\n1,2\n,\n3,4\n?,?\n,\n"), ["b"])
    np.testing.assert_array_equal(X["b"], [2, np.nan, 4, np.nan])


def test_one_column_is_not_cut_at_spaces(write):
    X = read_features(write("colour\ndark red\npale red\ndark red\n"), ["colour"], ["colour"])
    assert X["colour"].tolist() == ["dark red", "pale red", "dark red"]


def test_a_first_row_with_gaps_is_no_title(write):
    X = read_features(write("red,,,\nblue,1,2,3\nred,4,5,6\n"), list("abcd"), ["a"])
    assert X["a"].tolist() == ["red", "blue", "red"]


def test_a_first_row_with_words_is_not_lost_as_units(write):
    with pytest.raises(DataError, match="line 2, column 'a': 'unknown' is not a number"):
        read_features(write("a,b,c\nunknown,unknown,x\n1,2,x\n3,4,y\n5,6,y\n"), ["a"])
    with pytest.warns(UserWarning, match="skipped as titles or units: 2"):
        read_features(write("a,b\nunknown,unknown\n1,2\n3,4\n5,6\n"), ["a"])


@pytest.mark.parametrize("line", ["17,1.5,red,yes", "17,1.5,red", "1.5,red", "17,1.5,red,"])
def test_reads_one_row_with_no_header(write, line):
    X = read_features(write(line), ["column_2", "column_3"], ["column_3"])
    assert X.to_numpy().tolist() == [[1.5, "red"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("width,lenght\n1,2\n", "no column 'length'. Did you mean 'lenght'"),
        ("a,b\n1,2\n", "lacks the columns 'width', 'length'"),
        ("1,2,3\n", "no header and 3 columns"),
        ("width,length\n1,long\n", "line 2, column 'length': 'long' is not a number"),
    ],
)
def test_names_what_is_wrong(write, content, message):
    with pytest.raises(DataError, match=message):
        read_features(write(content), ["width", "length"])


@pytest.mark.filterwarnings("ignore:.*has no value")
def test_a_built_in_name_gives_every_row():
    assert read_features("cancer", ["bare_nuclei"]).shape == (699, 1)


def test_imports_nothing_heavy():
    code = "import sys, spikefront.data; print({'sklearn', 'brian2', 'openpyxl'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

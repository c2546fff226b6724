"""Where a file allows two readings, its data are kept, or the message names an option for each."""

import numpy as np
import pandas as pd
import pytest

from spikefront.data import load_dataset, read_features
from spikefront.errors import DataError, SpikefrontError

N = 60


def table(**columns):
    cells = {"x": np.random.default_rng(0).random(N), "y": ["a", "b"]} | columns
    order = [*(name for name in columns if name != "y"), "x", "y"]
    rows = zip(*(np.resize(cells[name], N) for name in order), strict=True)
    return "".join(",".join(map(str, row)) + "\n" for row in [order, *rows])


def whole(path, **options):
    data = load_dataset(path, **options)
    return pd.concat([data.X_train.assign(y=data.y_train), data.X_test.assign(y=data.y_test)])


@pytest.mark.parametrize("second", ['"big', 'big"', '"', "big"])
def test_a_stray_quotation_mark_swallows_no_rows(write, second):
    path = write(table(size=["small"] * 10 + ['"big'] + ["small"] * 20 + [second] + ["s"] * N))
    for read in (load_dataset, lambda path: read_features(path, ["x"])):
        with pytest.raises(DataError, match=r"line 12: .*--quote none.*--quote double"):
            read(path)
    assert len(whole(path, quote="none")) == len(read_features(path, ["x"], quote="none")) == N


def test_a_quoted_cell_may_span_lines(write):
    assert set(whole(write(table(note=['"wet,\ncold"', "dry"])))["note"]) == {"wet,\ncold", "dry"}
    path = write(table(note=['"a,b,\nc"', "dry"]))
    assert set(whole(path, quote="double")["note"]) == {"a,b,\nc", "dry"}


def test_apostrophes_are_text(write):
    words = ["5'", "3'", "'t Hooft", "it's"]
    assert set(whole(write(table(end=words)))["end"]) == set(words)


def test_categories_keep_their_case(write):
    assert set(whole(write(table(gene=["AA", "Aa", "aa"])))["gene"]) == {"AA", "Aa", "aa"}


def test_common_labels_that_differ_in_case(write):
    path = write(table(y=list("aAbB")))
    with pytest.raises(DataError, match=r"--label-case keep .* --label-case merge"):
        load_dataset(path)
    assert set(whole(path, label_case="keep")["y"]) == set("aAbB")
    assert set(whole(path, label_case="merge")["y"]) == set("ab")
    notes = load_dataset(write(table(y=[*"ab" * 29, "A", "b"]))).notes
    assert "Labels merged with a commoner spelling: 'A'. See --label-case." in notes


@pytest.mark.parametrize(
    ("cells", "na", "is_category"),
    [
        (["NA", "EU", "AS"], None, True),
        (["NA", "Europe", ""], None, True),
        (["NA", "clay", "sand"], None, False),
        (["NA", "clay", "sand"], "category", True),
        (["NA", "EU", "AS"], "missing", False),
    ],
)
def test_na_as_a_category(write, cells, na, is_category):
    test = write("region,x,y\nNA,1,a\n", "test.csv")
    data = load_dataset(write(table(region=cells)), test=test, na=na)
    for X in (data.X_train, data.X_test):
        assert X["region"].isna().iloc[0] != is_category


def test_na_as_a_class(write):
    path = write(table(y=["NA", "EU", "AS"]))
    with pytest.raises(DataError, match=r"--na category.*--na missing"):
        load_dataset(path)
    assert (len(whole(path, na="category")), len(whole(path, na="missing"))) == (60, 40)


@pytest.mark.parametrize("values", [np.arange(N), 100 + np.random.default_rng(0).permutation(N)])
def test_a_sweep_is_not_lost_as_row_numbers(write, values):
    path = write(table(temperature=values))
    with pytest.raises(DataError, match=r"--keep 'temperature'.*--drop"):
        load_dataset(path)
    assert sorted(whole(path, keep=["temperature"])["temperature"]) == sorted(values)


@pytest.mark.parametrize("name", ["NO", "num", "index"])
def test_a_quantity_may_be_named_like_a_counter(write, name):
    assert name in whole(write(table(**{name: np.random.default_rng(0).integers(9, 400, N)})))
    assert name not in whole(write(table(**{name: np.arange(N)})))


@pytest.mark.parametrize("day", ["45001", "45001.5", "20240131", "1706659200", "31 Jan 2024"])
def test_dates_are_left_out_however_they_are_written(write, day):
    notes = load_dataset(write(table(visit_date=[day, day.replace("1", "2")]))).notes
    assert "Left out 'visit_date': dates. Use --keep to keep it." in notes


def test_options_settle_marks_and_headers(write):
    path = write('x,z\n"1,200",1\n')
    assert read_features(path, ["x"], decimal="point")["x"].tolist() == [1200]
    assert read_features(path, ["x"], decimal="comma")["x"].tolist() == [1.2]
    path = write("5,3,0\n" + "1,2,0\n3,4,1\n" * 2)
    assert list(load_dataset(path, header=1).X_train) == ["5", "3"]
    assert len(whole(write("p,q\n" + "r,a\ns,b\n" * 2 + "t,q\n"), header=0)) == 6
    with pytest.raises(SpikefrontError, match="Did you mean 'encoding'"):
        load_dataset(path, encodign="utf-8")

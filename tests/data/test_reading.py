"""However a table was saved, it reads as the clean file does, or the message names the cause."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spikefront import limits
from spikefront.coding.columns import training_table
from spikefront.data import load_dataset, read_features
from spikefront.errors import DataError, LimitError

pytestmark = pytest.mark.filterwarnings("ignore:.*(is read|skipped as titles)")

HEADER = "length,mass,colour,kind\n"
BODY = "1.5,1200,red,a\n-2.25,30,grün,b\n3.5,,red,a\n4.75,2500.5,grün,b\n"
CLEAN = HEADER + BODY
EXPECTED = pd.DataFrame(
    {
        "length": [1.5, -2.25, 3.5, 4.75],
        "mass": [1200, 30, np.nan, 2500.5],
        "colour": pd.Series(["red", "grün", "red", "grün"], dtype=object),
    }
)
ARFF = """% Flowers
@RELATION flowers
@attribute 'length' numeric
@attribute mass real
@attribute colour string
@attribute kind {a,b}
@data
""" + BODY.replace(",,", ",?,")
KEEL = ARFF.replace("real", "real [0, 9]").replace("@data", "@inputs mass\n@outputs kind\n@data")
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
QUICK = settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",,", ",?,").replace(",", "   "),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200").replace("2500", "2.500"),
    "thousands spaces": GERMAN.replace("1200", "1\u00a0200"),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "currency": CLEAN.replace("1200", "$1200"),
    "minus sign": CLEAN.replace("-", "\u2212"),
    "separate accents": CLEAN.replace("ü", "u\u0308", 1),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Flowers, spring\n\n" + CLEAN,
    "padded title": "Flowers,,,\nExported,2024,,\n,,,\n" + CLEAN,
    "groups": "size,,other,\n" + CLEAN,
    "units": HEADER + "cm,g,,\n" + BODY,
    "one unit": HEADER + ",[g],,\n" + BODY,
    "ruled comments": "#\n# Flowers\n#\n" + CLEAN,
    "a comment as wide as the table": "# columns: a, b, c, d\n" + CLEAN,
    "single quotes": HEADER + BODY.replace("red", "'red'").replace("3.5,", "'3.5','?'"),
    "row names": HEADER + "".join(f'"{i}",{row}\n' for i, row in enumerate(BODY.split(), 1)),
    "arff": ARFF,
    "keel": KEEL.replace("?", "<null>").replace("\n", "\r\n"),
    "savetxt": "# " + CLEAN.replace(",,", ",nan,").replace(",", " "),
    "empty lines": CLEAN.replace("\n3.5", "\n\n  \n3.5") + ",,,\n,,,\n\n",
    "spaces": CLEAN.replace(",", " , "),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "trailing delimiters in data": HEADER + BODY.replace("\n", ",\n"),
    "one trailing delimiter": CLEAN.replace("red,a\n4", "red,a,\n4"),
    **{gap: CLEAN.replace(",,", f",{gap},") for gap in ("?", "NA", "N/a", "Null", "-", "#DIV/0!")},
}


def assert_reads_clean(path):
    dataset = load_dataset(path, test=path)
    for X in (dataset.X_train, dataset.X_test, read_features(path, list(EXPECTED), ["colour"])):
        pd.testing.assert_frame_equal(X.astype({"colour": object}).reset_index(drop=True), EXPECTED)
    assert dataset.y_train.tolist() == dataset.y_test.tolist() == list("abab")
    return dataset


@pytest.mark.parametrize("form", SAME)
def test_reads_as_the_clean_file(write, form):
    assert_reads_clean(write(SAME[form]))


@pytest.mark.parametrize("suffix", ["csv.gz", "csv.bz2", "csv.xz", "zip", "parquet"])
def test_reads_packed_files(tmp_path, suffix):
    frame, path = EXPECTED.assign(kind=list("abab")), tmp_path / f"table.{suffix}"
    (frame.to_parquet if suffix == "parquet" else frame.to_csv)(path, index=False)
    assert_reads_clean(path)
    path.write_bytes(path.read_bytes()[:20] + path.read_bytes()[-4:])
    with pytest.raises(DataError, match="is damaged"):
        load_dataset(path)


def test_an_old_workbook_keeps_its_hidden_sheets_and_its_complaints(tmp_path, capfd):
    book = xlwt.Workbook()
    for name, text in (("Old", CLEAN + BODY), ("Data", CLEAN)):
        sheet = book.add_sheet(name)
        sheet.visibility = int(name == "Old")
        for place, cell in np.ndenumerate(list(csv.reader(io.StringIO(text)))):
            sheet.write(*place, str(cell))
    book.save(path := tmp_path / "book.xls")
    path.write_bytes(path.read_bytes() + b"end")
    assert_reads_clean(path)
    assert capfd.readouterr() == ("", "")


def test_another_encoding_can_be_named(write):
    path = write(("身長,判定\n" + "1.5,陽性\n2.5,陰性\n" * 2).encode("shift_jis"))
    with pytest.raises(DataError, match=r"unknown encoding.*--encoding"):
        load_dataset(path)
    assert set(load_dataset(path, encoding="shift_jis").y_train) == {"陽性", "陰性"}


def test_reads_the_fullest_sheet_of_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About these data"])
    sheet = book.create_sheet("Data")
    for row in [["Flowers"], [], *csv.reader(io.StringIO(CLEAN))]:
        sheet.append([float(cell) if cell[-1:].isdigit() else cell or None for cell in row])
    book.save(tmp_path / "book.xlsx")
    assert "sheet 'Data'" in assert_reads_clean(tmp_path / "book.xlsx").notes[1]


@pytest.mark.filterwarnings("ignore:.*has no value")
def test_the_sheet_with_the_columns_wins_and_keeps_its_empty_rows(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"log": range(50)}).to_excel(book, sheet_name="Log", index=False)
        pd.DataFrame({"a": [1, None, 3, None]}).to_excel(book, sheet_name="New", index=False)
    with pytest.warns(UserWarning, match="sheet 'New' is read, and not 'Log'"):
        np.testing.assert_array_equal(read_features(path, ["a"])["a"], [1, np.nan, 3])


def test_says_when_letters_may_be_misread(write):
    assert "Windows-1252" in load_dataset(write(CLEAN.encode("cp1252"))).notes[1]
    assert "Windows-1252" not in str(load_dataset(write(CLEAN.replace("ü", "u"))).notes)


def test_valid_utf_8_is_never_taken_for_a_code_page(write):
    rows = "".join(f"\u22120.{i},{'EU' if i % 2 else 'AS'},yes\n" for i in range(11, 51))
    assert read_features(write("x,region,y\n" + rows), ["x"])["x"].iloc[0] == -0.11


def test_decimal_commas_may_begin_far_down(write):
    X = read_features(write("a;b\n" + "1;2\n" * 300 + "1,5;2\n1.500,25;2\n"), ["a"])
    assert X["a"].tolist()[-3:] == [1, 1.5, 1500.25]


def test_rising_whole_numbers_head_spectra(write):
    rows = "".join(f"{i}.5,0.25,3,{i % 2}\n" for i in range(10))
    assert list(load_dataset(write("400,410,420,y\n" + rows)).X_train) == ["400", "410", "420"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows of data"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text table"),
        (b"PK\x03\x04cut off", "is damaged or cannot be read"),
        ("-1 1:5.1 3:2\n+1 2:7e-3\n", "format LIBSVM"),
        ('{"x": 1, "y": "a"}\n{"x": 2, "y": "b"}\n', "format JSON"),
        (ARFF + "1,2,red,a,9\n", "cannot be read: Bad @DATA instance format in line 12"),
        (CLEAN.replace("3.5", "inf"), "line 4, column 'length': the value is infinite"),
        ("Title\n\n" + CLEAN.replace("3.5", "ca. 3"), "line 6, column 'length': 'ca. 3' is not"),
        (CLEAN.replace("1.5", "big"), "line 2, column 'length': 'big' is not"),
        (CLEAN.replace("mass", "length"), "columns 1, 2 are all named 'length'"),
        (CLEAN.replace("3.5,,", "3.5,"), "line 4: 3 cells where the table has 4 columns"),
        (CLEAN.replace("3.5", "3,5"), "line 4: 5 cells"),
        (CLEAN.replace("1.5", "1,5"), "line 2: 5 cells"),
        (CLEAN.replace("3.5,,", '3.5,,"'), "quotation mark"),
        ("x,y\n" + "".join(f"{i} kg,{i % 2}\n" for i in range(20)), "'0 kg' is not a number"),
        ("x,y\n" + "".join(f"{i}kg,{i % 2}\n" for i in range(20)), "'0kg' is not a number"),
        ("x,y\n" + "".join(f"{i}.5,a\n<0.1,b\n<0.1,b\n" for i in range(20)), "'<0.1' is not"),
        ("x;y\n2.010;a\n314;a\n5;b\n6;b\n", "'2.010' may mean 2010 or 2.010"),
        ('x,y\n"1,200",a\n"3,400",b\n5,a\n6,b\n', "'1,200' may mean 1200 or 1.200"),
    ],
)
def test_names_what_is_wrong(write, content, message):
    with pytest.raises(DataError, match=message):
        load_dataset(write(content))


def test_names_a_missing_file(tmp_path):
    with pytest.raises(DataError, match=r"no such file.*cancer"):
        load_dataset(tmp_path / "absent.csv")


@pytest.mark.parametrize("limit", ["TABLE_BYTES", "ROWS", "FEATURES", "CLASSES"])
def test_refuses_what_is_past_a_limit(write, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, limits.Limit(1, "things"))
    with pytest.raises(LimitError, match="things"):
        load_dataset(write(CLEAN))


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("400,410,class\n" + "1,2,0\n3,4,1\n" * 2, ["400", "410"]),
        ("0,1,2\n" + "1.5,2.5,0\n3.5,4.5,1\n" * 2, ["0", "1"]),
        ("cap,smell,edible\n" + "x,p,no\nb,a,yes\n" * 2, ["cap", "smell"]),
        ("x,p,no\nb,a,yes\n" * 2, ["column_1", "column_2"]),
        ("0,1,0\n1,0,1\n" * 2, ["column_1", "column_2"]),
    ],
)
def test_tells_a_header_from_data(write, content, columns):
    dataset = load_dataset(write(content))
    assert list(dataset.X_train) == columns
    assert len(dataset.X_train) + len(dataset.X_test) == 4


def test_grades_and_truth_values_are_categories(write):
    X = load_dataset(write("doors,new,y\n" + "2,TRUE,a\n4,FALSE,b\n5more,TRUE,a\n" * 4)).X_train
    assert set(X["doors"]) == {"2", "4", "5more"}
    assert set(X["new"]) == {"TRUE", "FALSE"}


def test_grades_stay_categories_where_training_has_only_numbers(write):
    path = write("doors,y\n" + "2,a\n4,b\n" * 4 + "5more,a\n")
    X = load_dataset(path, keep=["doors"]).X_train
    assert training_table(X[X["doors"] != "5more"])["doors"].dtype == "category"


@QUICK
@given(
    rows=st.lists(
        st.tuples(*[st.integers(-(10**7), 10**7).map(lambda n: n / 100)] * 2),
        min_size=1,
        max_size=8,
    ),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    header=st.booleans(),
)
def test_numbers_survive_any_dialect(write, rows, marks, encoding, header):
    frame = pd.DataFrame(rows, columns=["größe", "café"])
    text = frame.to_csv(index=False, header=header, sep=marks[0], decimal=marks[1])
    read = read_features(write(text.encode(encoding)), list(frame))
    np.testing.assert_allclose(read, frame, rtol=1e-14)


@settings(QUICK, max_examples=100)
@given(st.lists(st.sampled_from([*'12a.,,;"? \t\n\n', "inf", "1,2,a\n", "3,4,b\n"]), max_size=20))
@pytest.mark.filterwarnings("ignore:.*has no value")
def test_any_text_is_read_or_refused(write, pieces):
    path = write("".join(pieces))
    for read in (load_dataset, lambda path: read_features(path, ["column_1"])):
        try:
            read(path)
        except DataError as error:
            assert "table.csv" in str(error)  # noqa: PT017

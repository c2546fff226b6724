"""Test rows are unseen: no subject, and no copy of a row, is on both sides."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from spikefront.data import load_dataset
from spikefront.errors import DataError

PATIENT = np.arange(800) // 8


@pytest.fixture
def visits():
    """Eight like rows for each of 100 patients, whose labels have nothing to do with them."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 4))[PATIENT] + rng.normal(0, 0.01, (800, 4))
    return pd.DataFrame(X, columns=list("abcd")).assign(y=rng.integers(2, size=100)[PATIENT])


@pytest.fixture
def load(write):
    def load(frame, test=None, **options):
        test = None if test is None else write(test.to_csv(index=False), "test.csv")
        return load_dataset(write(frame.to_csv(index=False)), "y", test, **options)

    return load


def recall_by_heart(data):
    nearest = KNeighborsClassifier(1).fit(data.X_train, data.y_train)
    return nearest.score(data.X_test, data.y_test)


@pytest.mark.parametrize(
    ("name", "prefix", "options"),
    [
        ("patient_id", "", {}),
        ("Subject", "S", {}),
        ("subject#", "", {}),
        ("MouseID", "m", {}),
        ("recording id", "", {}),
        ("patient_id", "", {"drop": ["patient_id"]}),
        ("cage", "", {"group": "Cage"}),
    ],
)
def test_a_group_stays_on_one_side(load, visits, name, prefix, options):
    data = load(visits.assign(**{name: [f"{prefix}{i}" for i in PATIENT]}), **options)
    assert list(data.X_train) == list("abcd")
    assert data.groups_test.tolist() == PATIENT[data.X_test.index].tolist()
    assert not set(data.groups_train) & set(data.groups_test)
    assert abs(len(data.y_test) - 200) <= 8
    assert recall_by_heart(data) < 0.7
    assert f"Rows that share {name!r}" in data.held_out


def test_copies_stay_on_one_side_unless_told_otherwise(load, visits):
    copied = pd.concat([visits[::8]] * 4).assign(id=range(400))
    assert recall_by_heart(data := load(copied)) < 0.7
    assert data.held_out.startswith("Copied rows stay on one side")
    assert recall_by_heart(data := load(copied, by_row=True)) > 0.9
    assert (data.groups_train, data.groups_test, data.held_out) == (None, None, "")


def test_subjects_decide_where_trials_cross_them(load, visits):
    data = load(visits.assign(subject_id=PATIENT, trial_id=np.arange(800) % 8))
    assert data.groups_train.nunique() + data.groups_test.nunique() == 100


def test_columns_go_by_one_name_or_number_as_well_as_by_a_list(write, visits):
    path = write(visits.assign(ab=PATIENT % 3).to_csv(index=False))
    data = load_dataset(path, target=5, drop="ab")
    assert (list(data.X_train), data.y_train.name) == (list("abcd"), "y")
    assert list(load_dataset(path, "y", drop=[1, 6]).X_train) == list("bcd")


def test_a_group_is_not_silently_parted_by_row(load, visits):
    with pytest.raises(DataError, match=r"--by-row.*--group"):
        load(visits.assign(ward=PATIENT), group="ward", by_row=True)


def test_stops_where_groups_are_unclear_or_too_few(load, visits):
    with pytest.raises(DataError, match=r"too few groups.*--group.*--by-row"):
        load(visits.assign(patient_id=1))
    with pytest.raises(DataError, match=r"'animal' may name groups.*--keep.*--group"):
        load(visits.assign(animal=np.array(["cat", "dog", "eel", "fox"])[PATIENT % 4]))


def test_names_a_class_that_its_one_group_keeps_out_of_the_test(load, visits):
    data = load(visits.assign(patient_id=PATIENT, y=visits["y"].mask(PATIENT == 0, 2)))
    assert data.held_out.endswith("That leaves no test rows of 2.")


def test_warns_of_test_rows_that_training_has_seen(load, visits):
    with pytest.warns(UserWarning, match="^10 of 110 test rows repeat training rows, so"):
        load(visits[:700], visits[690:])
    visits["patient_id"] = PATIENT
    with pytest.warns(UserWarning, match=r"^4 of 100 test rows .* share their 'patient_id'"):
        data = load(visits[:700], visits[700:])
    assert set(data.groups_train) & set(data.groups_test) == {87}
    assert not load(visits[:704], visits[704:]).held_out


def test_files_that_each_count_from_one_share_no_group(load, visits):
    data = load(visits[:700].assign(Id=range(700)), visits[700:].assign(Id=range(100)))
    assert data.groups_test is None


def test_a_table_with_no_groups_keeps_the_split_of_stored_runs(load, visits):
    assert load(visits[::8], seed=3).y_test.index[:6].tolist() == [0, 1, 8, 9, 18, 21]
    assert load_dataset("iris").y_test.index[:6].tolist() == [0, 3, 13, 16, 18, 20]

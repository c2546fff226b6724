import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spikefront as sf
from spikefront import limits
from spikefront.data import load_dataset, read_samples
from spikefront.errors import DataError, LimitError
from spikefront.samples import as_rows, joined
from spikefront.signals import EventCoding, SeriesCoding

RNG = np.random.default_rng(0)
X = RNG.normal(size=(24, 2, 10)).cumsum(axis=2).round(3)
LENGTHS = RNG.integers(8, 11, 24)
RAGGED = [sample[:, :length] for sample, length in zip(X, LENGTHS, strict=True)]
Y = np.array(["walk", "run"] * 12)
SUBJECTS = np.repeat(["ann", "bo", "cy", "di", "ed", "flo"], 4)
LONG = pd.concat(
    pd.DataFrame({"sample": f"s{n}", "time": np.arange(len(x)) * 20, "x": x, "z": z, "class": Y[n]})
    for n, (x, z) in enumerate(RAGGED)
).reset_index(drop=True)
SPIKES = pd.DataFrame(
    {"sample": np.arange(120) // 5, "channel": RNG.integers(12, size=120)}
    | {"time_ms": RNG.integers(100, size=120) * 0.5, "class": Y.repeat(5)}
)
EVENTS = sf.Events(*(SPIKES[name] for name in ("sample", "channel", "time_ms")))
EVENT_ARRAYS = {name: SPIKES[name].to_numpy() for name in ("sample", "channel", "time_ms")}


def ts(samples=RAGGED, labels=Y, header="@univariate false\n@classLabel true walk run\n"):
    lines = (
        ":".join([*(",".join(map(str, channel)) for channel in sample), label])
        for sample, label in zip(samples, labels, strict=True)
    )
    return "# Steps\n@problemName Steps\n" + header + "@data\n" + "\n".join(lines) + "\n"


def npz(**arrays):
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


def whole(path, **options):
    data = load_dataset(path, hold_out=False, **options)
    return data.X_train, data.y_train.tolist()


def assert_series(signals, expected):
    assert len(signals) == len(expected)
    for place, sample in enumerate(expected):
        np.testing.assert_array_equal(signals.sample(place), np.atleast_2d(sample))


def listing(events):
    names = np.array(events.names)[events.channel]
    return sorted(zip(events.sample.tolist(), events.time_ms.tolist(), names, strict=True))


DATES = pd.Timestamp("2024-01-31 23:59:59.9") + pd.to_timedelta(LONG["time"], "ms")
TIDY = LONG.melt(["sample", "time", "class"], var_name="channel")
SERIES_FILES = {
    "a.ts": ts(),
    "windows.ts": "\ufeff" + ts().replace("@data", "\n@DATA").replace("\n", "\r\n"),
    "a.npz": npz(X=X, y=Y, length=LENGTHS),
    "numbered.npz": npz(x=X, labels=np.arange(24)[:, None] % 2, classes=Y[:2], length=LENGTHS),
    "long.csv": csv(LONG),
    "german.csv": "Messung 3\n" + csv(LONG, sep=";", decimal=","),
    "shuffled.csv": csv(LONG.sample(frac=1, random_state=0)),
    "index.csv": LONG[["class", "time", "sample", "x", "z"]].to_csv(),
    "before_onset.csv": csv(LONG.assign(time=LONG["time"] - 100)),
    "thirds.csv": csv(LONG.assign(time=(LONG["time"] / 600).round(2))),
    "dates.csv": csv(LONG.assign(time=DATES).rename(columns={"sample": "Trial ID"})),
    "day_first.csv": csv(LONG.assign(time=DATES.dt.strftime("%d.%m.%Y %H:%M:%S.%f"))),
    "one_day.csv": csv(
        LONG.assign(time=(DATES + pd.Timedelta("1h")).dt.strftime("%m/%d/%Y %H:%M:%S.%f"))
    ),
    "mac.ts": ts().replace("\n", "\r"),
    "clock.csv": csv(LONG.assign(time=(DATES + pd.Timedelta("1h")).dt.strftime("%H:%M:%S.%f"))),
    "labelled_once.csv": csv(LONG.assign(**{"class": LONG["class"].where(LONG["time"] == 0)})),
    "facts.csv": csv(LONG.assign(age=LONG["sample"].str[1:], step=LONG["time"] // 20)),
    "tidy.csv": csv(TIDY),
}


@pytest.mark.parametrize("name", SERIES_FILES)
def test_each_form_gives_the_same_series(write, name):
    signals, labels = whole(write(SERIES_FILES[name], name))
    assert_series(signals, RAGGED)
    assert labels == Y.tolist()
    assert signals.names == (("x", "z") if name.endswith(".csv") else ("0", "1"))


SECONDS = SPIKES.assign(time_ms=SPIKES["time_ms"] / 1024).rename(columns={"time_ms": "Time (s)"})


@pytest.mark.parametrize(
    ("name", "content", "scale"),
    [
        ("a.csv", csv(SPIKES), 1),
        ("a.csv", csv(SPIKES.sort_values("time_ms").rename(columns={"channel": "unit"})), 1),
        ("a.csv", csv(SECONDS), 1000 / 1024),
        ("a.npz", npz(y=Y, **EVENT_ARRAYS), 1),
    ],
    ids=["plain", "by time", "seconds", "npz"],
)
def test_each_form_gives_the_same_events(write, name, content, scale):
    events, labels = whole(write(content, name))
    assert listing(events) == [(n, time * scale, channel) for n, time, channel in listing(EVENTS)]
    assert (events.names, labels) == (EVENTS.names, Y.tolist())


def test_events_of_a_camera_have_the_channels_of_tonics_arrays(write):
    x, p = np.divmod(SPIKES["channel"], 2)
    rows = SPIKES.assign(x=x, y=x % 2, p=p).drop(columns="channel")
    arrays = rows.assign(t=1000 * rows["time_ms"]).groupby("sample")
    expected = sf.Events.of_tonic([own.to_records() for _, own in arrays])
    events = whole(write(csv(rows)), form="events")[0]
    assert (events.names, listing(events)) == (expected.names, listing(expected))


def test_a_sample_may_have_no_events(write):
    for path in (
        write(csv(SPIKES) + "24,,,run\n"),
        write(npz(y=[*Y, "run"], **EVENT_ARRAYS), "a.npz"),
    ):
        events, labels = whole(path)
        assert (len(events), labels[-1], listing(events)) == (25, "run", listing(EVENTS))


def test_the_archives_rows_are_series_and_other_tables_stay_tables(write):
    rows = pd.DataFrame(
        [dict(enumerate([n % 2 + 1, *sample[0]])) for n, sample in enumerate(RAGGED)]
    )
    train, test = (
        write(csv(part, sep="\t", header=False, na_rep="NaN"), f"Steps_{name}.tsv")
        for name, part in (("TRAIN", rows[:16]), ("TEST", rows[16:]))
    )
    data = load_dataset(train, test=test)
    assert_series(joined(data.X_train, data.X_test), [sample[0] for sample in RAGGED])
    assert data.y_test.tolist() == [1, 2] * 4
    assert load_dataset(train, target="1").X_train.shape == (12, 10)
    label_last = write(csv(rows.iloc[:, ::-1], sep="\t", header=False), "adult_train.tsv")
    assert load_dataset(label_last).X_train.shape == (18, 10)
    named = pd.DataFrame(X[:, 0]).add_prefix("t").assign(subject=SUBJECTS, activity=Y)
    data = load_dataset(write(csv(named)), form="wide", hold_out=False)
    assert_series(data.X_train, X[:, 0])
    assert data.groups_train.nunique() == 6


def test_a_table_with_such_names_stays_a_table(write):
    own_labels = LONG.assign(**{"class": np.where(LONG["time"] % 40, "up", "down")})
    for frame, options in (
        (own_labels, {}),
        (LONG[LONG["time"] < 60], {}),
        (LONG, {"form": "table"}),
    ):
        assert whole(write(csv(frame)), **options)[0].shape == (len(frame), 3)


def test_options_name_the_columns(write):
    trials = LONG["sample"].str[1:].astype(int)
    frame = LONG.assign(who=SUBJECTS[trials], sample=trials % 4).rename(columns={"time": "tick"})
    path = write(csv(frame))
    assert_series(whole(path, sample=["who", "sample"], time="tick")[0], RAGGED)
    assert whole(path, sample=["who", "sample"], time="tick", drop=["x"])[0].names == ("z",)
    with pytest.raises(DataError, match=r"another row for this time.*--sample"):
        whole(path, time="tick")
    path = write(csv(SPIKES.assign(amplitude=RNG.random(120))))
    assert listing(whole(path, form="events")[0]) == listing(EVENTS)


def test_missing_rows_and_cells_are_gaps(write):
    frame = LONG.drop(index=3)
    frame.loc[5, "z"] = np.nan
    expected = RAGGED[0].copy()
    expected[:, 3], expected[1, 5] = expected[:, 2], expected[1, 4]
    assert_series(whole(write(csv(frame)))[0][:1], [expected])
    gappy = ts().replace(f",{X[0, 1, 5]},", ",?,")
    assert whole(write(gappy, "a.ts"))[0].sample(0)[1, 5] == X[0, 1, 4]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.floats(1e-3, 1e3), st.floats(-1e3, 1e6), st.integers(0, 2**32))
def test_rate_start_jitter_and_order_change_nothing(tmp_path_factory, step, start, seed):
    rng = np.random.default_rng(seed)
    time = start + step * (LONG["time"] / 20 + rng.uniform(-0.1, 0.1, len(LONG)))
    path = tmp_path_factory.mktemp("long") / "a.csv"
    LONG.assign(time=time).sample(frac=1, random_state=rng).to_csv(path, index=False)
    assert_series(whole(path)[0], RAGGED)


def test_subjects_and_copies_stay_on_one_side(write):
    by_sample = SUBJECTS[LONG["sample"].str[1:].astype(int)]
    parts = {"X_train": X[::3], "X_test": np.delete(X, slice(None, None, 3), 0)}
    parts |= {"y_train": Y[::3], "y_test": np.delete(Y, slice(None, None, 3))}
    parts |= {"site_train": SUBJECTS[::3], "site_test": np.delete(SUBJECTS, slice(None, None, 3))}
    owners = dict(zip(X[:, 0, 0], SUBJECTS, strict=True))
    trials = LONG.assign(mouse=by_sample, sample=LONG["sample"].str[1:].astype(int) % 4)
    for path, options in (
        (write(csv(trials), "trials.csv"), {"sample": ["mouse", "sample"]}),
        (write(csv(LONG.assign(subject=by_sample))), {}),
        (write(csv(LONG.assign(site=by_sample)), "site.csv"), {"group": "site"}),
        (write(npz(**parts), "split.npz"), {"group": "site"}),
    ):
        data = load_dataset(path, **options)
        train, test = (
            {owners[first] for first in side.values[side.starts[:-1], 0]}
            for side in (data.X_train, data.X_test)
        )
        assert test
        assert (len(train | test), train & test) == (6, set())
    assert_series(load_dataset(path).X_test, parts["X_test"])
    twice = load_dataset(write(ts(RAGGED * 2, [*Y, *Y]), "a.ts"))
    assert as_rows(twice.X_train).merge(as_rows(twice.X_test)).empty
    with pytest.warns(UserWarning, match="24 of 24 test samples repeat"):
        load_dataset(write(csv(SPIKES)), test=write(npz(y=Y, **EVENT_ARRAYS), "a.npz"))


def test_a_test_file_is_matched_by_its_channels_names(write):
    first = LONG["sample"].str[1:].astype(int) < 16
    turned = LONG[~first][["class", "z", "x", "time", "sample"]].rename(columns=str.upper)
    data = load_dataset(write(csv(LONG[first])), test=write(csv(turned), "test.csv"))
    assert_series(data.X_test, RAGGED[16:])
    few = SPIKES[SPIKES["channel"] > 8].assign(time_ms=lambda rows: rows["time_ms"] + 0.25)
    data = load_dataset(write(csv(SPIKES)), test=write(csv(few), "test.csv"))
    assert {name for *_, name in listing(data.X_test)} == {"9", "10", "11"}


def test_samples_to_predict_need_no_labels(write):
    def read(signals, content, name):
        coding = SeriesCoding.fitted(signals, ["level"], pool=1, hold=1, tail=0)
        return read_samples(coding, write(content, name))

    named, plain, single = sf.Signals(X, ["x", "z"]), sf.Signals(X), sf.Signals(X[:, 0])
    found = read(named, csv(LONG[["z", "x", "time", "sample"]]), "a.csv")
    assert_series(found.samples, RAGGED)
    assert found.names == [f"s{n}" for n in range(24)]
    one = LONG[LONG["sample"] == "s3"]
    assert_series(read(named, csv(one[["time", "x", "z"]]), "a.csv").samples, RAGGED[3:4])
    assert_series(read(plain, csv(LONG), "a.csv").samples, RAGGED)
    assert_series(read(plain, npz(X_train=X[:9], X_test=X[9:]), "a.npz").samples, X[9:])
    bare = ts(header="@classLabel false\n").replace(":walk", "").replace(":run", "")
    assert_series(read(plain, bare, "a.ts").samples, RAGGED)
    for rows in (X[:, 0], np.c_[np.arange(24) % 2, X[:, 0]]):
        assert_series(read(single, csv(pd.DataFrame(rows), header=False), "a.csv").samples, X[:, 0])
    coding = EventCoding(channels=EVENTS.names, inputs=[], tail=0, step_ms=1, n_steps=5)
    found = read_samples(coding, write(csv(SPIKES.drop(columns="class"))))
    assert listing(found.samples) == listing(EVENTS)
    with pytest.raises(DataError, match="holds series of readings, but training was on events"):
        read_samples(coding, write(ts(), "a.ts"))
    with pytest.raises(DataError, match="holds signals, but training was on a table"):
        read_samples(sf.fit_coding(pd.DataFrame({"x": [1.0, 2.0]})), write(ts(), "a.ts"))


def changed(frame, row, column, value):
    frame = frame.astype({column: object})
    frame.loc[row, column] = value
    return csv(frame)


TURNED = RNG.normal(size=(24, 2, 40)).cumsum(axis=2).transpose(0, 2, 1)
MISTAKES = {
    "looks as if time ran along the channels.*--time-axis 1": npz(X=TURNED, y=Y),
    "holds Python objects": npz(X=np.array([X[0], X[1, 0]], object), y=Y[:2]),
    "has the arrays 'arr_0'. It needs X and y": npz(arr_0=X),
    "24 samples, but y has 23 labels": npz(X=X, y=Y[1:]),
    "25 samples, but y has 24.*from 0": npz(
        y=Y, **EVENT_ARRAYS | {"sample": SPIKES["sample"].to_numpy() + 1}
    ),
    "one label a sample": npz(X=X, y=np.eye(2)[np.arange(24) % 2]),
    "has no labels": npz(X=X),
    "train part: Sample 0 is empty": npz(X_train=X, y_train=Y, length_train=LENGTHS * 0),
    "test part of table.csv has 1 channel, but training had 2": npz(
        X_train=X, y_train=Y, X_test=X[:, :1], y_test=Y
    ),
    "damaged": npz(X=X, y=Y)[:-40],
    "line 29: it must end in a colon and a label": ts()[:-20],
    "line 7: 'rn' is not among the classes": ts().replace(":run", ":rn", 1),
    "line 8: 1 channel, where the file has 2": ts([*RAGGED[:2], X[2, :1], *RAGGED[3:]]),
    "line 6: 'abc' is not a number": ts().replace(f",{X[0, 1, 5]},", ",abc,"),
    "line 6: the sample is empty": ts([[["?"], ["?"]], *RAGGED[1:]]),
    "time stamps": ts(header="@timeStamps true\n"),
    "line 5, column 'class': it changes within a sample": changed(LONG, 3, "class", "run"),
    "line 5, column 'time': its sample has another row": changed(LONG, 3, "time", 40),
    "line 5, column 'time': the reading has no time": changed(LONG, 3, "time", None),
    "line 5, column 'time': it comes .* steps after": changed(LONG, 3, "time", 1e15),
    "line 7, column 'time': its day may be its month": csv(
        LONG.assign(time=(DATES + pd.Timedelta("24h")).dt.strftime("%d/%m/%Y %H:%M:%S.%f"))
    ),
    "line 5, column 'sample': the row names no sample": changed(LONG, 3, "sample", None),
    "line 5, column 'x': '3 mV' is not a number": changed(LONG, 3, "x", "3 mV"),
    "line 2, column 'x': its sample has no readings": changed(
        LONG.assign(z=LONG["z"].mask(LONG["sample"] == "s0")), LONG["sample"] == "s0", "x", None
    ),
    "line 5, column 'time_ms': the time is negative": changed(SPIKES, 3, "time_ms", -1),
    "line 5, column 'channel': the event has no channel": changed(SPIKES, 3, "channel", None),
    "each sample begins after the one before": csv(
        SPIKES.assign(time_ms=SPIKES["time_ms"] + 60 * SPIKES["sample"])
    ),
    "column 'mouse': it changes within a sample": csv(
        pd.concat([SPIKES.assign(mouse=1), SPIKES.assign(mouse=2)])
    ),
}


@pytest.mark.parametrize("told", MISTAKES)
def test_a_mistake_is_named(write, told):
    with pytest.raises(DataError, match=told):
        load_dataset(write(MISTAKES[told]))


def test_two_files_must_agree(write):
    for told, frame in {
        "40 apart, but those of table.csv 20": LONG.assign(time=2 * LONG["time"]),
        "lacks the channels 'z'": LONG.drop(columns="z"),
    }.items():
        with pytest.raises(DataError, match=told):
            load_dataset(write(csv(LONG)), test=write(csv(frame), "test.csv"))


def test_the_time_axis_can_be_named(write):
    path = write(npz(X=TURNED, y=Y), "a.npz")
    assert_series(whole(path, time_axis=1)[0], TURNED.transpose(0, 2, 1))
    assert_series(whole(path, time_axis=2)[0], TURNED)


def test_an_archive_is_measured_before_it_is_unpacked(write, monkeypatch):
    content = npz(X=np.zeros((24, 2, 10_000)), y=Y)
    monkeypatch.setattr(limits, "TABLE_BYTES", limits.Limit(10 * len(content), "bytes"))
    with pytest.raises(LimitError):
        load_dataset(write(content, "a.npz"))


def test_a_zip_made_by_macos_opens(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "Steps.ZIP", "w") as archive:
        archive.writestr("steps/", "")
        archive.writestr("steps/a.ts", ts())
        archive.writestr("steps/.DS_Store", b"\0\0")
        archive.writestr("__MACOSX/steps/._a.ts", b"\0\5")
    assert_series(whole(path)[0], RAGGED)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.ts", ts())
    with pytest.raises(DataError, match=r"must hold one file, but holds 'steps/a.ts', 'b.ts'"):
        whole(path)

"""Files that are made for signals: the ``.ts`` of the UCR and UEA archives, and NumPy's arrays."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spikefront.data.cells import is_gap, plain_number
from spikefront.data.names import name_key
from spikefront.errors import DataError, LimitError
from spikefront.signals import Events, Signals
from spikefront.words import counted, listed

TS = re.compile(
    r"(\s*[#%][^\r\n]*)*+\s*@(problemname|timestamps|missing|univariate|dimension|equal|class)",
    re.IGNORECASE,
)
#: The column that holds the labels of such a file.
LABEL = "class"

_EVENT_ARRAYS = ("sample", "channel", "time_ms")
_SYNONYMS = {"label": "y", "labels": "y", "lengths": "length"}
_PART = re.compile(r"(.+)_(train|test)|(train|test)_(.+)")


class Described(NamedTuple):
    """Samples, and what is known of each under the name of a column."""

    samples: Signals | Events
    columns: dict[str, Any]


def read_ts(name: str, text: str) -> Described:
    """Read a line for each sample: its channels and then its label, with colons between them."""
    lines = (
        (f"{name}, line {number}", line.strip())
        for number, line in enumerate(text.splitlines(), 1)
        if line.strip() and line.lstrip()[0] not in "#%"
    )
    header: dict[str, list[str]] = {}
    for where, line in lines:
        if not line.startswith("@"):
            raise DataError(f"{where}: the samples must come after a line @data.")
        key, *header[key.lower()] = line.split()
        if key.lower() == "@data":
            break

    def says(key: str) -> str:
        return "".join(header.get(key, [])[:1]).lower()

    if says("@timestamps") == "true":
        raise DataError(f"{name} has time stamps, which are not read. Save it as a long table.")
    has_labels = "true" in (says("@classlabel"), says("@targetlabel"))
    classes = header.get("@classlabel", [])[1:]
    known = set(map(_label_key, classes))
    n_channels = "1" if says("@univariate") == "true" else says("@dimensions") or says("@dimension")
    samples, labels = [], []
    for where, line in lines:
        channels = line.split(":")
        if has_labels:
            labels.append(label := channels.pop().strip())
            if not channels or "," in label:
                raise DataError(f"{where}: it must end in a colon and a label. Is it cut off?")
            if known and not is_gap(label) and _label_key(label) not in known:
                raise DataError(f"{where}: {label!r} is not among the classes, {listed(classes)}.")
        if (n_channels := n_channels or str(len(channels))) != str(len(channels)):
            has = counted(len(channels), "channel")
            raise DataError(f"{where}: {has}, where the file has {n_channels}.")
        readings = [_readings(where, channel) for channel in channels]
        if len(set(map(len, readings))) > 1:
            readings = list(np.transpose(list(zip_longest(*readings, fillvalue=np.nan))))
        if np.isnan(sample := np.array(readings)).all():
            raise DataError(f"{where}: the sample is empty.")
        samples.append(sample)
    if not samples:
        raise DataError(f"{name} has no samples after a line @data.")
    with naming(name):
        return Described(Signals(samples), {LABEL: labels} if has_labels else {})


def read_arrays(name: str, content: bytes, time_axis: int | None) -> list[Described]:
    """Return the samples of a ``.npz`` or ``.npy`` file: all of them, or for training and tests."""
    try:
        loaded = np.load(io.BytesIO(content), allow_pickle=False)
        arrays = {"X": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise DataError(
            f"{name} holds Python objects, whose loading could run code. Save numbers and text, "
            "as with y.astype(str), and fill up series of unequal length with NaN."
        ) from None
    parts: dict[str, dict[str, Any]] = {"": {}, "train": {}, "test": {}}
    for key, array in arrays.items():
        match = _PART.fullmatch(key := key.lower())
        key, part = (match[1] or match[4], match[2] or match[3]) if match else (key, "")
        parts[part][_SYNONYMS.get(key, key)] = array
    held = [part for part, own in parts.items() if "x" in own or own.keys() >= {*_EVENT_ARRAYS}]
    if not held or ("" in held and held[1:]):
        raise DataError(
            f"{name} has the arrays {listed(arrays)}. It needs X and y, or for events sample, "
            "channel, time_ms and y: either so, or each with _train and with _test."
        )
    found = []
    for part in held:
        with naming(f"{name}, {part} part" if part else name):
            found.append(_part(parts[part], parts[""], time_axis))
    return found


@contextmanager
def naming(where: str) -> Iterator[None]:
    """Open a complaint about samples with the place that they came from."""
    try:
        yield
    except (DataError, LimitError) as error:
        raise type(error)(f"{where}: {error}") from None


def _label_key(label: str) -> str | float:
    return float(number) if (number := plain_number(label, ".")) else name_key(label)


def _readings(where: str, channel: str) -> NDArray[np.float64]:
    try:
        return np.array(channel.split(","), float)
    except ValueError:
        cells = ["nan" if is_gap(cell) else cell for cell in channel.split(",")]
    try:
        return np.array(cells, float)
    except ValueError:
        word = next(cell for cell in cells if cell != "nan" and cell != plain_number(cell, "."))
        raise DataError(f"{where}: {word!r:.40} is not a number. Write ? for a gap.") from None


def _part(own: Mapping[str, Any], shared: Mapping[str, Any], time_axis: int | None) -> Described:
    y = own.get("y")
    if y is not None and (y := y[:, 0] if y.shape[1:] == (1,) else y).ndim != 1:
        raise DataError(f"y has the shape {y.shape}. Give one label a sample, as with y.argmax(1).")
    samples: Signals | Events
    if "x" in own:
        samples = _series(own["x"], own.get("length"), shared.get("channels"), time_axis)
    else:
        sample, channel, time_ms = (own[key] for key in _EVENT_ARRAYS)
        samples = Events(sample, channel, time_ms)
        if y is not None and len(y) > len(samples):
            if sample.min(initial=1) > 0 and len(y) - len(samples) > 1:
                raise DataError("sample must hold the place of each event's label in y, from 0.")
            samples = Events(sample, channel, time_ms, len(y))
    if y is not None and len(y) != len(samples):
        raise DataError(
            f"there are {len(samples):,} samples, but y has {len(y):,} labels. Samples lie along "
            "the first axis of X, and those of events are numbered from 0."
        )
    used = {"x", "y", "length", "classes", "channels", *(() if "x" in own else _EVENT_ARRAYS)}
    columns = {
        key: array.astype(str)
        for key, array in own.items()
        if key not in used and array.shape == (len(samples),)
    }
    if y is not None:
        classes = shared.get("classes", np.empty(0)).ravel()
        are_places = y.dtype.kind in "iu" and np.isin(y, np.arange(len(classes))).all()
        columns[LABEL] = (classes[y] if are_places else y).astype(str)
    return Described(samples, columns)


def _series(X: NDArray[Any], lengths: Any, names: Any, time_axis: int | None) -> Signals:
    if X.ndim == 3 and time_axis == 1:
        X = X.transpose(0, 2, 1)
    if lengths is not None and X.ndim in (2, 3):
        if lengths.shape != X.shape[:1] or not np.isin(lengths, range(X.shape[-1] + 1)).all():
            raise DataError(
                f"length must give each of {len(X):,} samples at most the {X.shape[-1]:,} steps "
                "of X. If time runs along the middle axis, use --time-axis 1."
            )
        X = [sample[..., : int(length)] for sample, length in zip(X, lengths, strict=True)]  # type: ignore[assignment]
    signals = Signals(X, names.astype(str).tolist() if np.ndim(names) == 1 else None)
    if not len(signals):
        raise DataError("X has no samples.")
    try:
        if time_axis is None:
            signals.check_axes()
    except DataError:
        raise DataError(
            f"X has {len(signals.names):,} channels of {signals.lengths.max():,} steps, and looks "
            "as if time ran along the channels. If so, use --time-axis 1, and else --time-axis 2."
        ) from None
    return signals

"""From signals and events to the inputs of a network, step by step and with no look ahead."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import pydantic
from numpy.typing import NDArray

from spikefront import limits
from spikefront.arrays import Bools, Floats, Singles
from spikefront.coding import Encoder
from spikefront.coding.encoder import Waveform, fingerprints
from spikefront.errors import DataError
from spikefront.signals.events import Events, as_samples
from spikefront.signals.peaks import Peak, peaks_of
from spikefront.signals.series import Signals
from spikefront.signals.typical import CANDIDATES, typical_events, typical_series
from spikefront.simulation.clock import Clock
from spikefront.simulation.drive import Drive, starts_of

#: The measures of a channel in a frame. Only one with a `Peak` has a size.
GRADED = ("level", "change", "size")
#: The spacing of the levels whose crossings make the spikes ``up`` and ``down``.
SPACING = 0.5
#: The other spikes: the measure of each, and the bounds between which it fires.
BANDS = {
    "high": (0, 0.7, np.inf),
    "above": (0, 0.0, np.inf),
    "low": (0, -np.inf, -0.7),
    "busy": (1, 0.0, np.inf),
    "large": (2, 0.5, np.inf),
    "small": (2, -np.inf, -0.5),
}
SPIKING = ("up", "down", *BANDS)
#: The measure that each kind of input reads.
_MEASURE = {"up": 0, "down": 0} | {kind: place for place, kind in enumerate(GRADED)}
_MEASURE |= {kind: band[0] for kind, band in BANDS.items()}
#: The input that is 1 in every step. Through a delay it tells the time.
BIAS = (-1, "bias")


class SignalEncoder(Encoder, ABC):
    """Gives each input a value in every step. A terminal delivers its weight times that value."""

    SAMPLE, FEATURE = "sample", "channel"

    #: The name of every channel in training.
    channels: tuple[str, ...]
    #: The place of each input's channel, and what the input tells of it. Biases come last.
    inputs: tuple[tuple[int, str], ...]
    #: The steps after a sample's end, with only the bias, in which its last readings take effect.
    tail: pydantic.NonNegativeInt

    @pydantic.model_validator(mode="after")
    def _check_inputs(self) -> Self:
        for channel, kind in self.inputs[: len(self.inputs) - self.inputs.count(BIAS)]:
            if kind not in self._kinds() or not 0 <= channel < len(self.channels):
                raise ValueError(f"it cannot have the input {(channel, kind)!r:.60} there")
        return self

    @property
    def names(self) -> list[str]:
        names, seen = [], Counter[str]()
        for channel, kind in self.inputs:
            name = kind if channel < 0 else f"{self.channels[channel]} ({kind})"
            seen[name] += 1
            names.append(name if seen[name] == 1 else f"{name} {seen[name]}")
        return names

    @property
    def features(self) -> NDArray[np.intp]:
        return np.array([channel for channel, _ in self.inputs], np.intp)

    @property
    def graded(self) -> bool:
        """Whether any input carries other values than numbers of spikes."""
        return not self.firing.all()

    @property
    def firing(self) -> Bools:
        return np.array([kind not in GRADED for _, kind in self.inputs], bool)

    @property
    def signs(self) -> NDArray[np.intp]:
        """Under Dale's law, the sign of each input's weights: that of a repeated input is -1."""
        return np.where([False, *(a == b for a, b in pairwise(self.inputs))], -1, 1)

    def keeping(self, inputs: Sequence[int] | NDArray[np.integer]) -> Self:
        return self.replace(inputs=[self.inputs[place] for place in inputs])

    @abstractmethod
    def drive(self, samples: Any) -> Drive:
        """Return the value of each input in each step."""

    def train_steps(self, samples: Any, clock: Clock) -> Drive:
        return self.drive(samples)

    def most_spikes(self, clock: Clock) -> int:
        return len(self.inputs) * clock.n_steps

    def spikes_ms(self, samples: Any, clock: Clock) -> Floats:
        """Graded inputs have no spikes. A time stands twice for two events in one step."""
        counts = (self.drive(samples).dense() * self.firing).transpose(0, 2, 1).astype(np.intp)
        totals = counts.sum(axis=2)
        times = np.full((*totals.shape, totals.max(initial=0)), np.nan)
        steps = np.indices(counts.shape)[2].ravel().repeat(counts.ravel())
        times[np.arange(times.shape[2]) < totals[..., None]] = steps * clock.dt_ms
        return times

    def fingerprints(self, samples: Any, clock: Clock) -> NDArray[np.uint64]:
        values = self.drive(samples).dense()
        places = np.nonzero(values)
        return fingerprints(len(values), *places, values[places])

    def single(self, sample: Any) -> Any:
        bare = isinstance(sample, np.ndarray | pd.DataFrame) and sample.ndim < 3
        return self.samples([sample] if bare else sample)

    def typical(
        self,
        samples: Any,
        labels: NDArray[np.intp],
        classes: Sequence[int],
        read: NDArray[np.intp],
        decide: Callable[[Any], NDArray[np.intp]],
    ) -> tuple[Any, dict[int, bool]]:
        rng = np.random.default_rng(0)
        places = (rng.permutation(np.flatnonzero(labels == one))[:CANDIDATES] for one in classes)
        made = [self._made_up(samples.take(own), read, rng) for own in places]
        found = {label: one for label, one in zip(classes, made, strict=True) if one is not None}
        return self._joined(list(found.values())) if found else (), dict.fromkeys(found, True)

    @abstractmethod
    def _made_up(self, own: Any, read: NDArray[np.intp], rng: np.random.Generator) -> Any: ...

    @abstractmethod
    def _joined(self, made_up: list[Any]) -> Any: ...

    @abstractmethod
    def _kinds(self) -> Sequence[str]: ...

    def _with_tail(self, steps: NDArray[Any]) -> NDArray[np.int32]:
        if len(steps):
            limits.SIGNAL_STEPS.check(steps.max() + self.tail, "The longest sample")
        return np.asarray(steps + self.tail, np.int32)


class SeriesCoding(SignalEncoder):
    """Readings are taken `pool` at a time as a frame, which lasts for `hold` steps.

    A channel has two measures in a frame: the mean of its readings, and the mean distance of each
    from the one before, which is 0 for the first. Each is standardised by `centre` and `scale`, and
    is 0 until the frame's readings are all known. Readings that fill no frame are left out.
    """

    WORDS = (
        "An input reads one channel in every step. “(level)” passes on its value and “(change)” "
        "how fast it moves, each against what is usual. “(up)” and “(down)” fire as it rises and "
        "falls, “(high)”, “(above)” and “(low)” while it is so, and “(busy)” while it moves fast. "
        "A channel whose samples differ vastly in size is read against its peak so far, which "
        "“(size)”, “(large)” and “(small)” tell. “bias” fires in every step."
    )

    kind: Literal["series"] = "series"
    #: Whether channels that come with names are found by them.
    named: bool = False
    pool: pydantic.PositiveInt
    hold: pydantic.PositiveInt
    #: For each channel: of its level, and of its change.
    centre: tuple[tuple[float, float], ...]
    scale: tuple[tuple[pydantic.PositiveFloat, pydantic.PositiveFloat], ...]
    #: The channels whose measures are divided by their peak before they are standardised.
    peaks: tuple[Peak, ...] = ()

    @pydantic.model_validator(mode="after")
    def _check_channels(self) -> Self:
        if not len(self.channels) == len(self.centre) == len(self.scale):
            raise ValueError("it needs a centre and a scale for each channel")
        sized = [peak.channel for peak in self.peaks]
        if sized != sorted(set(sized).intersection(range(len(self.channels)))):
            raise ValueError("its peaks must be those of its channels, in order")
        if {channel for channel, kind in self.inputs if _MEASURE.get(kind) == 2}.difference(sized):
            raise ValueError("only a channel with a peak has a size")
        return self

    @classmethod
    def fitted(cls, signals: Signals, kinds: Sequence[str], **fields: Any) -> Self:
        """Return the coding with these kinds of input for each channel, and a bias."""
        peaks, n_channels = peaks_of(signals), len(signals.names)
        raw = _measures(signals, fields["pool"], fields["pool"], peaks)[0]
        known = np.maximum((~np.isnan(raw)).sum(axis=0), 1)
        centre = np.nansum(raw, axis=0) / known
        spread = np.sqrt(np.nansum((raw - centre) ** 2, axis=0) / known)
        # What varies only by rounding is constant.
        width = np.fmax.reduce(raw, initial=-np.inf) - np.fmin.reduce(raw, initial=np.inf)
        pairs, sizes = slice(2 * n_channels), slice(2 * n_channels, None)
        usual = np.abs(centre)
        usual[pairs] = usual[pairs].reshape(-1, 2).sum(axis=1).repeat(2)
        varies = width > 4 * np.finfo(signals.values.dtype).eps * usual
        scale, columns = np.where(varies, spread, 1), _columns(n_channels, peaks)
        inputs = [
            (channel, kind)
            for channel, own in enumerate(columns)
            for kind in kinds
            if _MEASURE[kind] < len(own) and varies[own[_MEASURE[kind]]]
        ]
        if not inputs:
            raise DataError("No channel of X ever changes.")
        return cls(
            channels=signals.names,
            named=signals.named,
            inputs=(*inputs, BIAS),
            centre=tuple(map(tuple, centre[pairs].reshape(-1, 2))),
            scale=tuple(map(tuple, scale[pairs].reshape(-1, 2))),
            peaks=tuple(
                peak.replace(centre=middle, scale=unit)
                for peak, middle, unit in zip(peaks, centre[sizes], scale[sizes], strict=True)
            ),
            **fields,
        )

    def samples(self, X: Any) -> Signals:
        signals, wanted = as_samples(X), self.channels
        if isinstance(signals, Events):
            raise DataError("This network was trained on series of readings, not on events.")
        if self.named and signals.named and signals.names != wanted:
            for name in [name for name in wanted if name not in signals.names]:
                raise DataError(f"X has no channel {name!r}, only {signals.names!r:.100}.")
            return signals.with_channels([signals.names.index(name) for name in wanted])
        if len(signals.names) != len(wanted):
            hint = "Give (samples, channels, steps)."
            if (signals.lengths == len(wanted)).all():
                hint = "Swap the last two axes, as with X.transpose(0, 2, 1)."
            elif len(signals) == len(wanted) and len(signals.names) == 1:
                hint = "For a single sample, pass [X]."
            raise DataError(
                f"X has {len(signals.names)} channels, but the network was trained on "
                f"{len(wanted)}. {hint}"
            )
        return signals

    def measures(self, signals: Signals, stride: int) -> tuple[Singles, NDArray[np.int64]]:
        """Return the measures of every channel in frames `stride` apart, and `starts_of` them."""
        raw, starts = _measures(signals, self.pool, stride, self.peaks)
        raw -= np.append(self.centre, [peak.centre for peak in self.peaks])
        raw /= np.append(self.scale, [peak.scale for peak in self.peaks])
        return np.nan_to_num(raw.clip(-1e6, 1e6, raw), copy=False).astype(np.float32), starts

    def drive(self, samples: Signals) -> Drive:
        return self.drive_of(*self.measures(samples, self.pool))

    def drive_of(self, measures: Singles, starts: NDArray[np.int64]) -> Drive:
        """Return the drive of the `measures` of consecutive frames."""
        frames = np.diff(starts)
        lengths = self._with_tail(frames * self.hold)
        own = starts_of(lengths)
        # Each step reads its frame, or in the tail a last one that is empty.
        step = np.arange(own[-1]) - own[:-1].repeat(lengths)
        frame = step // self.hold + starts[:-1].repeat(lengths)
        frame[frame >= starts[1:].repeat(lengths)] = -1
        values = self._values(measures, starts).take(frame, axis=0)
        return Drive(len(self.inputs), lengths, values, own[:-1])

    def jittered(
        self, inputs: Drive, share: float, clock: Clock, rng: np.random.Generator
    ) -> Drive:
        """Each step takes its values from a step nearby."""
        lengths, starts = inputs.lengths, starts_of(inputs.lengths)
        step = np.arange(starts[-1]) - starts[:-1].repeat(lengths)
        moved = np.rint(rng.normal(step, share * clock.n_steps)).clip(
            0, lengths.repeat(lengths) - 1
        )
        values = inputs.values[inputs.starts.repeat(lengths) + moved.astype(np.intp)]
        return replace(inputs, values=values, starts=starts[:-1])

    def waveforms(self, sample: Signals, clock: Clock) -> list[Waveform]:
        step_ms, read = self.hold * clock.dt_ms / self.pool, np.unique(self.features)
        values = sample.sample(0).astype(float)
        return [Waveform(self.channels[n], step_ms, values[n]) for n in read[read >= 0]]

    def timing(self, clock: Clock) -> str:
        return f"A reading lasts {self.hold * clock.dt_ms / self.pool:.4g} ms of this time."

    def _made_up(self, own: Signals, read: NDArray[np.intp], rng: np.random.Generator) -> Any:
        for peak in self.peaks:  # Or the largest recording would show through the mean.
            own = peak.levelled(own)
        return typical_series(own, read, rng)

    def _joined(self, made_up: list[Any]) -> Signals:
        return Signals(made_up, self.channels)

    def _values(self, measures: Singles, starts: NDArray[np.int64]) -> Singles:
        kinds = [kind for channel, kind in self.inputs if channel >= 0]
        of = _columns(len(self.channels), self.peaks)
        columns = np.array([of[one][_MEASURE[kind]] for one, kind in self.inputs[: len(kinds)]])
        values = np.empty((len(measures) + 1, len(self.inputs)), np.float32)
        values[-1], values[:, len(kinds) :] = 0, 1
        in_order = np.array_equal(columns, np.arange(measures.shape[1]))
        values[:-1, : len(kinds)] = measures if in_order else measures[:, columns.astype(np.intp)]
        for kind in set(kinds).difference(GRADED):
            (places,) = np.nonzero(np.array(kinds) == kind)
            own = values[:-1, places]
            if kind in BANDS:
                values[:-1, places] = (own > BANDS[kind][1]) & (own < BANDS[kind][2])
            else:
                crossed = np.diff(np.floor(own / SPACING), axis=0, prepend=np.float32(0))
                crossed[starts[:-1][np.diff(starts) > 0]] = 0
                values[:-1, places] = crossed > 0 if kind == "up" else crossed < 0
        return values

    def _kinds(self) -> Sequence[str]:
        return (*GRADED, *SPIKING)


def _columns(n_channels: int, peaks: Sequence[Peak]) -> list[list[int]]:
    """Return the places of each channel's measures among all. Sizes come last."""
    columns = [[2 * channel, 2 * channel + 1] for channel in range(n_channels)]
    for place, peak in enumerate(peaks, 2 * n_channels):
        columns[peak.channel].append(place)
    return columns


def _measures(
    signals: Signals, pool: int, stride: int, peaks: Sequence[Peak]
) -> tuple[Floats, NDArray[np.int64]]:
    """Return (frames, measures), not yet standardised, and the `starts_of` the frames."""
    counts = np.maximum((signals.lengths - pool) // stride + 1, 0)
    starts, begins = starts_of(counts), signals.starts[:-1].repeat(counts)
    first = begins + (np.arange(starts[-1]) - starts[:-1].repeat(counts)) * stride
    sums = np.zeros((2, len(first), len(signals.names)))
    before = signals.values.take(np.maximum(first - 1, begins), axis=0)
    for offset in range(pool if len(first) else 0):
        now = signals.values.take(first + offset, axis=0)
        sums[0] += now
        sums[1] += np.abs(np.subtract(now, before, dtype=float))
        before = now
    raw = (np.moveaxis(sums, 0, 2) / pool).reshape(len(first), 2 * len(signals.names))
    sizes = [peak.divide(raw, starts) for peak in peaks]
    return np.column_stack([raw, *sizes]) if sizes else raw, starts


class EventCoding(SignalEncoder):
    """An input carries the number of its channel's events in each `step_ms` of the recording.

    A sample lasts for `n_steps`, or until its last event if that is later.
    """

    WORDS = "An input fires with the events of its channel, and “bias” in every step."

    kind: Literal["events"] = "events"
    step_ms: pydantic.PositiveFloat
    n_steps: pydantic.PositiveInt
    #: Whether the events of one step count as one spike.
    merged: bool = False

    def samples(self, X: Any) -> Events:
        events = as_samples(X)
        if not isinstance(events, Events):
            raise DataError("This network was trained on events. Give spikefront.Events.")
        # A channel may have been silent in training, but not most of them.
        new = ~np.isin(events.names, self.channels)
        if len(events.channel) > 10 and new[events.channel].mean() > 0.25:
            raise DataError(
                f"{new[events.channel].mean():.0%} of the events are on channels that training did "
                f"not have, such as {events.names[new.argmax()]!r}. It had {len(self.channels)}, "
                f"from {self.channels[0]!r} to {self.channels[-1]!r}."
            )
        return events

    def inputs_of(self, events: Events) -> NDArray[np.int32]:
        """Return the input of each event, or -1."""
        places = {self.channels[c]: place for place, (c, _) in enumerate(self.inputs) if c >= 0}
        return np.array([places.get(name, -1) for name in events.names], np.int32)[events.channel]

    def lengths(self, events: Events) -> NDArray[np.int32]:
        """Return the steps of each sample, with its tail."""
        return self._with_tail(
            np.maximum(np.floor(events.last_ms / self.step_ms) + 1, self.n_steps)
        )

    def drive(self, samples: Events) -> Drive:
        steps = np.floor(samples.time_ms / self.step_ms)
        return self.drive_of(self.lengths(samples), samples.starts, self.inputs_of(samples), steps)

    def drive_of(
        self,
        lengths: NDArray[np.int32],
        starts: NDArray[np.int64],
        inputs: NDArray[np.int32],
        steps: NDArray[Any],
    ) -> Drive:
        """Return the drive of events, from the input and the whole step of each."""
        bias = np.ones((lengths.max(initial=0), self.inputs.count(BIAS)), np.float32)
        events = inputs, steps.astype(np.int32), starts
        shared = np.zeros(len(lengths), np.int64)
        return Drive(len(self.inputs), lengths, bias, shared, *events, self.merged)

    def jittered(
        self, inputs: Drive, share: float, clock: Clock, rng: np.random.Generator
    ) -> Drive:
        assert inputs.event_step is not None
        steps = np.rint(rng.normal(inputs.event_step, share * self.n_steps))
        return replace(inputs, event_step=steps.clip(0).astype(np.int32))

    def timing(self, clock: Clock) -> str:
        return f"1 ms of this time is {self.step_ms / clock.dt_ms:.4g} ms of the recording."

    def _made_up(self, own: Events, read: NDArray[np.intp], rng: np.random.Generator) -> Any:
        (places,) = np.isin(own.names, np.array(self.channels)[read]).nonzero()
        found = typical_events(own, places, self.step_ms, self.n_steps, rng)
        return found and (np.array(own.names, object)[found[0]], found[1])

    def _joined(self, made_up: list[Any]) -> Events:
        sample = np.arange(len(made_up)).repeat([len(times) for _, times in made_up])
        channel, time_ms = map(np.concatenate, zip(*made_up, strict=True))
        return Events(sample, channel, time_ms, len(made_up))

    def _kinds(self) -> Sequence[str]:
        return ("events",)

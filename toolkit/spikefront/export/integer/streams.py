"""The classifier of a signal as C in whole numbers, checked by running it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from spikefront.arrays import Floats
from spikefront.codegen.program import first_spike_program
from spikefront.codegen.train_program import train_program
from spikefront.export.c_source import bodies_of, c_source, size_of
from spikefront.export.deployed import Deployed
from spikefront.export.integer.checking import IntegerC, accepted, as_cells, labels_of, not_linear
from spikefront.export.integer.linear import whole_weights
from spikefront.export.integer.spiking import Sums, linear_bodies
from spikefront.export.integer.whole import LIMIT, Exact, NotWhole, fixed_weights, whole_bodies
from spikefront.export.stream import MOST_STEPS, Rings
from spikefront.signals import EventCoding, Events, SeriesCoding

#: A standard deviation of a measure. A measure goes no further than `_WIDEST` of them.
_UNIT, _WIDEST = 2**16, 1024
#: A linear neuron's state has room for steady inputs of so many deviations, or events in a step.
_ROOM = 64
#: The most samples, and readings, on which a file is checked.
_MOST_SAMPLES, _MOST_CELLS = 2000, 10_000_000
_CALLER = """
static predict_stream stream;
predict_reset(&stream);
for (int at = 0; at < size; at += PREDICT_N_CHANNELS) predict_step(&stream, sample + at);
label = predict_end(&stream);
"""


class _Coded(NamedTuple):
    """An encoder in whole numbers, and random samples that span it."""

    shifts: list[int]
    measures: dict[str, list[int]]
    #: For C, as (samples, readings, channels), and for the toolkit.
    readings: Floats
    samples: Any


def integer_stream(deployed: Deployed, name: str | None) -> IntegerC:
    """Return the file of a classifier of signals."""
    classifier, rings = deployed.classifier, Rings(deployed)
    encoders: dict[str, Callable[..., _Coded]] = {"series": _series, "events": _events}
    coded = encoders[classifier.coding.kind](classifier.coding, deployed, rings)
    one = _UNIT if rings.graded else 1
    most_value = _UNIT * _WIDEST if rings.graded else 2**16 - 1
    values = _neuron(deployed, one, np.where(rings.valued, most_value, one))
    values |= {"one": one, "measure_unit": _UNIT, "most_measure": _UNIT * _WIDEST, "limit": LIMIT}
    values |= {"shifts": coded.shifts, "measures": coded.measures, **rings.values("int32_t")}
    source = c_source(deployed, "integer/stream.j2", None, **values)
    cells = as_cells(coded.readings, coded.shifts)
    labels, stream_bytes = labels_of(source, _CALLER, cells, "sizeof(predict_stream)")
    lists = values["weights"], rings.taps, rings.neuron_places, deployed.first_terminals
    tables = [rings.inputs, *({"values": own} for own in lists), *filter(None, [coded.measures])]
    file = IntegerC(
        c_source(deployed, "integer/stream.j2", name, **values),
        coded.shifts,
        float(np.mean(labels == classifier.decide(coded.samples).label)),
        len(labels),
        sum(map(size_of, tables)),
        stream_bytes,
    )
    return accepted(deployed, file, exact=values["is_whole"] and not rings.graded)


def _neuron(deployed: Deployed, one: int, most_values: Any) -> dict[str, Any]:
    """Return the weights and the neuron's functions, for terminals that carry at most these."""
    classifier, n_firing = deployed.classifier, len(deployed.firing)
    neuron, dt_ms = classifier.neuron, classifier.dt_ms
    program = train_program(neuron, [], dt_ms)
    _, target, _, weight = np.reshape(deployed.plain, (-1, 4)).T
    firing, summed = slice(n_firing), slice(n_firing, None)

    def most(weights: list[int], part: slice, values: Any) -> int:
        """Return the largest sum that one target can get in a step."""
        sizes = np.abs(weights) * values[part].astype(float)
        return int(np.bincount(target[part].astype(int), sizes, 1).max() * 1.001) + 1

    try:
        form = classifier.simulator().integer if (most_values[firing] == 1).all() else None
        weights, below = fixed_weights(weight[firing], form)
        largest = most(weights, firing, most_values)
        w = Exact("w", -largest, largest, below * one)
        bodies = whole_bodies(bodies_of(program), program.constants, program.initial, w)
        initial, is_whole = list(map(int, program.initial)), True
    except NotWhole as reason:
        linear = first_spike_program(neuron, dt_ms).linear
        if linear is None or linear.gain is None or not program.pause:
            raise not_linear(deployed, reason) from None
        weights, unit = whole_weights(weight[firing])
        usual = most(weights, firing, np.minimum(most_values, _ROOM * one))
        sums = Sums(unit / one, usual, most(weights, firing, most_values))
        bodies = linear_bodies(deployed, linear, int(program.pause), sums)
        initial, is_whole = [0] * (len(linear.step) + 1), False
    readout = whole_weights(weight[summed])[0]
    return {
        "weights": weights + readout,
        "bodies": bodies,
        "initial": initial,
        "is_whole": is_whole,
        "additive": program.additive,
        "most_steps": min(MOST_STEPS, 2**62 // most(readout, summed, most_values)),
    }


def _series(coding: SeriesCoding, deployed: Deployed, rings: Rings) -> _Coded:
    """The samples wander about as fast as those of training, at many sizes, and have gaps."""
    from scipy.signal import lfilter  # slow to import, and no other export needs it

    for channel in rings.peaks:
        raise deployed.refusal(
            f"the gain control of the channel {coding.channels[channel]!r}, whose samples differ "
            "vastly in size",
            "Export it to C with floating point, or train on samples of like size.",
        )
    centre, scale = np.array(coding.centre), np.array(coding.scale)
    spread = np.maximum(scale[:, 0], np.abs(centre[:, 1]))
    shifts = np.minimum(31 - np.frexp(np.abs(centre[:, 0]) + _WIDEST * spread)[1], 127)
    if shifts.min() < -128:
        raise deployed.refusal("readings as large as those of this signal")
    gain = (_UNIT / np.ldexp(scale, shifts[:, None]))[rings.channels].ravel()
    shift = (29 - np.frexp(gain)[1]).clip(0, 62)
    measures = {
        "centre": as_cells(centre, shifts[:, None])[rings.channels].ravel().tolist(),
        "gain": np.ldexp(gain, shift).round().clip(max=2**29).astype(int).tolist(),
        "shift": shift.tolist(),
    }
    frames = max(1, (deployed.classifier.clock.n_steps - coding.tail) // coding.hold)
    rng, shape = _samples(frames * coding.pool, len(centre))
    readings = rng.normal(size=shape)
    for channel in rings.channels:
        memory = np.clip(1 - 0.8 * (centre[channel, 1] / scale[channel, 0]) ** 2, 0, 1 - 1e-6)
        first = rng.normal(size=(len(readings), 1))
        own = [(1 - memory**2) ** 0.5], [1, -memory], readings[..., channel]
        readings[..., channel] = lfilter(*own, zi=first)[0]
    size = 2 ** rng.uniform(-1.5, 1.5, (shape[0], 1, shape[2]))
    readings = centre[:, 0] + scale[:, 0] * size * readings
    readings[:, :-1][rng.random(shape)[:, :-1] < 0.002] = np.nan
    # The toolkit gets the readings as they were rounded for C.
    readings = np.ldexp(np.ldexp(readings, shifts).round(), -shifts)
    return _Coded(shifts.tolist(), measures, readings, readings.transpose(0, 2, 1))


def _events(coding: EventCoding, deployed: Deployed, rings: Rings) -> _Coded:
    """Each sample has a rate of its own, and within it each channel."""
    rng, shape = _samples(coding.n_steps, len(coding.channels))
    rates = 10 ** rng.uniform(-2.5, -0.5, (shape[0], 1, 1))
    counts = rng.poisson(rates * rng.exponential(size=(shape[0], 1, shape[2])), shape)
    sample, step, channel = (one.repeat(counts[counts > 0]) for one in counts.nonzero())
    names = np.array(coding.channels, object)[channel]
    events = Events(sample, names, (step + 0.5) * coding.step_ms, shape[0])
    return _Coded([0] * shape[2], {}, counts.astype(float), events)


def _samples(length: int, n_channels: int) -> tuple[np.random.Generator, tuple[int, int, int]]:
    count = int(np.clip(_MOST_CELLS // (length * n_channels), 100, _MOST_SAMPLES))
    return np.random.default_rng(0), (count, length, n_channels)

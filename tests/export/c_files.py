"""Exported C, compiled strictly and called from Python."""

import ctypes
import os
import secrets
import subprocess

import numpy as np

from spikefront.export import to_c, to_integer_c

COMPILER = [os.environ.get("CC", "cc"), "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
#: Any overflow or access out of bounds ends the process.
TRAPS = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]
MISSING = -(2**31)


class Compiled:
    def __init__(self, classifier, folder, *flags, integer=False):
        self.coding, self.integer = classifier.coding, integer
        self.file = to_integer_c(classifier) if integer else None
        self.source, self.built = folder / "network.c", folder / f"{secrets.token_hex(4)}.so"
        self.source.write_text(self.file.source if integer else to_c(classifier), encoding="ascii")
        command = [*COMPILER, *TRAPS, *flags, "-O1", "-shared", "-fPIC", self.source]
        subprocess.run([*command, "-o", self.built, "-lm"], check=True)
        self.library = ctypes.CDLL(str(self.built))

    def strings(self, name, count):
        return [text.decode() for text in (ctypes.c_char_p * count).in_dll(self.library, name)]

    def category(self, column, text):
        function = self.library.predict_category
        function.restype = ctypes.c_int32 if self.integer else ctypes.c_double
        return function(column, text.encode() if isinstance(text, str) else None)

    def cells(self, values):
        """Return (rows, columns) as the manual says that the file takes them."""
        values = np.array(values, float, order="C")
        if not self.integer:
            return values
        shifts = (ctypes.c_int8 * values.shape[1]).in_dll(self.library, "predict_shifts")
        scaled = (values * 2.0 ** np.array(shifts)).round().clip(MISSING + 1, -MISSING - 1)
        cells = np.where(np.isnan(values), MISSING, scaled).astype(np.int32)
        assert (self.file.cells(values) == cells).all()
        return cells

    def rows(self, X):
        X = X[list(self.coding.columns)]
        rows = self.cells(X.assign(**dict.fromkeys(self.coding.text_columns, 0)))
        for name in self.coding.text_columns:
            place = self.coding.columns.index(name)
            rows[:, place] = [self.category(place, text) for text in X[name]]
        return rows

    def readings(self, samples):
        """Yield each sample as (readings, channels). Those of events are their counts in a step."""
        for place in range(len(samples)):
            if self.coding.kind == "series":
                yield self.cells(samples.sample(place).T)
                continue
            own = slice(*samples.starts[place : place + 2])
            steps = np.floor(samples.time_ms[own] / self.coding.step_ms).astype(int)
            counts = np.zeros((steps.max() + 1, len(samples.names)))
            np.add.at(counts, (steps, samples.channel[own]), 1)
            yield self.cells(counts)

    def stream(self, readings, stream=None):
        """Return the class after these readings, and the stream."""
        if stream is None:
            self.library.predict_reset(stream := ctypes.create_string_buffer(b"?" * 2**16))
        for reading in readings:
            self.library.predict_step(stream, reading.ctypes)
        return self.library.predict_class(stream), stream

    def labels(self, samples):
        return np.array([self.stream(readings)[0] for readings in self.readings(samples)])

    def decide(self, X):
        answers, reason = [], ctypes.c_int()
        for row in self.rows(X):
            label = self.library.predict_why(row.ctypes, ctypes.byref(reason))
            assert self.library.predict(row.ctypes) == label
            answers.append((label, reason.value))
        return answers


def expected(classifier, X):
    label, tied, silent = classifier.decide(X)
    return list(zip(label.tolist(), (tied + 2 * silent).tolist(), strict=True))

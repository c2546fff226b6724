"""Integer C on an emulated Cortex-M0 and Arduino Uno, beside MLPs and a decision tree.

It needs the ARM and AVR compilers, QEMU and simavr: see .ci/install_boards. Networks are searched
with 8-bit weights and delays of at most 63 steps, and kept in OUT/fits. --tables is a folder with
NAME-train.csv and NAME-test.csv, each with its label last. Every error is that of the test rows on
the emulated Cortex-M0. Flash and RAM are what `predict` adds to a program, with the routines that
it calls and its deepest stack.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Claim, Experiment, boards, options, small_c
from common.fits import BUILT_IN, split

import spikefront as sf
from spikefront.export import to_integer_c

CHIP = sf.Hardware(weight_bits=8, max_delay_steps=63)
TABLES = [*BUILT_IN, "cancer1", "glass1", "heart1", "thyroid1", "yinyang"]
SMALL, MOST = 25, {"digits": 250}
OURS = "spiking"
#: A sample of the gestures, which has 60 readings, as one row.
WHOLE_SIGNAL = """
int predict(const int32_t *readings) {
    static struct predict_stream stream;
    predict_reset(&stream);
    for (int i = 0; i < 60; ++i) predict_step(&stream, readings + i * PREDICT_N_CHANNELS);
    return predict_end(&stream);
}
"""


def kept(path: Path, model: Any, X: Any, y: Any) -> sf.Classifier:
    if not path.exists():
        model.fit(X, y).classifier_.save(path)
    return sf.load(path)


def measured(source: str, cells: Any, y: Any, wanted: Any = None) -> dict[str, Any]:
    m0, uno = boards.on_cortex_m0(source, cells), boards.on_uno(source, cells[:10])
    runs = uno.labels is not None and (uno.labels == m0.labels[:10]).all()
    return {
        "error": np.mean(m0.labels != y),
        "agreement": np.nan if wanted is None else np.mean(m0.labels == wanted),
        "flash": m0.flash,
        "ram": m0.ram,
        "instructions": m0.instructions.mean(),
        "most_instructions": m0.instructions.max(),
        "uno_flash": uno.flash,
        "uno_ram": uno.ram,
        "runs_on_uno": runs and uno.ram + cells[0].nbytes <= boards.UNO_RAM,
    }


def of_table(experiment: Experiment, table: str, fits: Path) -> Iterator[dict[str, Any]]:
    args, quick = experiment.args, experiment.quick
    X, X_test, y, y_test = split(table, 0, args.tables)
    settings = {"hardware": CHIP, "max_connections": MOST.get(table, SMALL), "random_state": 0}
    model = sf.ParetoSpikingClassifier(
        args.neuron, **settings | {"generations": 0} if quick else settings
    )
    classifier = kept(fits / f"{table}-{Path(args.neuron).stem}.json", model, X, y)
    file, size = to_integer_c(classifier), classifier.network.n_connections
    ours = measured(file.source, file.cells(X_test), y_test, classifier.predict(X_test))
    yield {"data": table, "model": OURS, "size": size, **ours}
    real, whole = small_c.mlps(X, y, [2] if quick else [2, 4, 8, 16, 32])
    tree = small_c.tree(X, y, [2**n for n in range(1, 9)])
    for name, program in {"float MLP": real, "8-bit MLP": whole, "tree": tree}.items():
        yield {
            "data": table,
            "model": name,
            **measured(program.source, program.cells(X_test), y_test),
        }


def of_gestures(experiment: Experiment, fits: Path) -> dict[str, Any]:
    (X, y), (X_test, y_test) = sf.make_gestures(200, 0), sf.make_gestures(400, 1)
    effort = {"generations": 0, "effort": 0.05} if experiment.quick else {}
    model = sf.SignalSpikingClassifier(max_terminals=100, hardware=CHIP, random_state=0, **effort)
    classifier = kept(fits / "gestures.json", model, X, y)
    file, labels = to_integer_c(classifier), np.searchsorted(np.array(classifier.classes), y_test)
    cells = file.cells(X_test.transpose(0, 2, 1)).reshape(len(X_test), -1)
    found = measured(file.source + WHOLE_SIGNAL, cells, labels, classifier.decide(X_test).label)
    return {"data": "gestures", "model": "stream", "size": len(classifier.network.weight), **found}


def claims(runs: pd.DataFrame) -> Iterator[Claim]:
    ours = runs[runs["size"].notna()]
    least, small = ours["agreement"].min(), ours[(ours["size"] <= SMALL) & (ours["model"] == OURS)]
    claim = "Each file gives the toolkit's class on at least 99% of the test samples"
    yield Claim(claim, "target", f"{least:.2%} or more", least >= 0.99)
    for column, most, what in (
        ("flash", 1500, "bytes of flash"),
        ("ram", 200, "bytes of RAM"),
        ("instructions", 10_000, "instructions a prediction, on average"),
        ("most_instructions", 10_000, "instructions for each test row"),
    ):
        values, claim = small[column], f"With up to {SMALL} connections: at most {most:,} {what}"
        found = f"{values.min():,.0f} to {values.max():,.0f}"
        yield Claim(claim, "target", found, values.max() <= most)
    found = f"up to {ours['uno_flash'].max():,} bytes of flash and {ours['uno_ram'].max():,} of RAM"
    yield Claim(
        "Each network fits an Uno, and runs there", "target", found, all(ours["runs_on_uno"])
    )


def main(experiment: Experiment) -> None:
    if lacking := boards.lacking():
        sys.exit(f"error: install {', '.join(lacking)}, as .ci/install_boards does.")
    tables = [name for name in TABLES if experiment.args.tables or name in BUILT_IN]
    (fits := experiment.out / ("quick-fits" if experiment.quick else "fits")).mkdir(exist_ok=True)
    rows = [
        r for t in tables[: 1 if experiment.quick else None] for r in of_table(experiment, t, fits)
    ]
    runs = pd.DataFrame([*rows, of_gestures(experiment, fits)])
    experiment.table("runs", runs, show=True)
    form = "{error:.1%} / {flash:,} / {ram:,} / {instructions:,.0f}"
    cells = runs.assign(cell=[form.format_map(run) for _, run in runs.iterrows()])[:-1]
    shown = cells.pivot_table("cell", "data", "model", "first", sort=False)
    experiment.markdown("boards", shown.reset_index())
    experiment.claims(claims(runs))


if __name__ == "__main__":
    parser = options(__doc__, jobs=False)
    parser.add_argument("--tables", type=Path, help="the folder of the tables in files")
    with Experiment(parser.parse_args()) as experiment:
        main(experiment)

import re
import subprocess
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from c_files import COMPILER, MISSING, Compiled, expected
from hypothesis import given, settings
from hypothesis import strategies as st

import spikefront as sf
from spikefront.coding import Channel, Coding
from spikefront.export import to_c, to_integer_c
from spikefront.export.deployed import Deployed
from spikefront.export.integer import linear
from spikefront.export.integer.curves import PRECISIONS, Curves

#: It rings, and has a variable that no input moves.
RINGS = sf.Neuron(
    equations="dv/dt = (u - v/8) / (2*ms) : 1\ndu/dt = -(v + u) / (4*ms) : 1\ndz/dt = -z/ms : 1",
    on_input="u += w",
    threshold="v > 1",
)
#: Whole numbers through every function that keeps them so.
COUNTS = sf.Neuron(
    equations="""dv/dt = (g - int(v/7) - int(v > 40) * (v % 3)) / ms : 1
    dg/dt = -ceil(g/5) / ms : 1""",
    on_input="g = clip(g + floor(9*w), -30, inf)",
    threshold="v >= 60 or abs(g) > 400",
    method="euler",
    dt="1*ms",
)


def share(answers, others):
    return np.mean([a[0] == b[0] for a, b in zip(answers, others, strict=True)])


@pytest.mark.parametrize(
    ("neuron", "one_output"), [("srm_alpha", False), ("lif", True), (RINGS, False)]
)
def test_a_linear_neuron_gives_the_toolkits_classes(
    awkward_table, random_classifier, tmp_path, neuron, one_output
):
    X, y = awkward_table
    classifier = random_classifier(X, y, 12 if one_output else 24, neuron, one_output)
    compiled, answers = Compiled(classifier, tmp_path, integer=True), expected(classifier, X)
    assert len({label for label, _ in answers}) > 1
    assert share(compiled.decide(X), answers) >= 0.99
    assert compiled.file.agreement >= 0.99
    code = re.sub(r'"[^"\n]*"|/\*.*?\*/', "", compiled.file.source, flags=re.DOTALL)
    assert not re.search(r"float|double|math\.h|\d\.\d", code)
    # The compiled file traps any overflow.
    ends = [MISSING, MISSING + 1, -1, 0, -MISSING - 1]
    for row in np.random.default_rng(0).choice(ends, (300, 4)).astype(np.int32):
        assert 0 <= compiled.library.predict(row.ctypes) < 3


@pytest.mark.parametrize("neuron", ["loihi_lif", COUNTS])
def test_an_integer_neuron_gives_every_decision(awkward_table, random_classifier, tmp_path, neuron):
    X, y = awkward_table
    classifier = random_classifier(X, y, 24, neuron)
    compiled, answers = Compiled(classifier, tmp_path, integer=True), expected(classifier, X)
    assert len({label for label, _ in answers}) > 1
    assert compiled.decide(X) == answers
    assert compiled.file.agreement == 1


def test_ties_silence_and_gaps(race, tmp_path):
    classifier, rows = race[0], race[1].drop(index=5)  # It lies exactly between two steps.
    compiled = Compiled(classifier, tmp_path, integer=True)
    assert compiled.decide(rows) == expected(classifier, rows)


def test_categories(genotypes, tmp_path):
    classifier, rows = genotypes
    assert Compiled(classifier, tmp_path, integer=True).decide(rows) == expected(classifier, rows)


@pytest.mark.parametrize("weights", [[], [2000, -2000, 20, 20], [-5, -5, -5, -5]])
def test_odd_weights(race, tmp_path, weights):
    ends = [[0, 1, 0, 1][: len(weights)], [2, 2, 2, 3][: len(weights)]]
    classifier = race[0].replace(network=sf.Network(2, 0, 2, *ends, weights, np.ones(len(weights))))
    compiled = Compiled(classifier, tmp_path, integer=True)
    assert compiled.decide(race[1][:5]) == expected(classifier, race[1][:5])


@settings(derandomize=True, max_examples=25, database=None, deadline=None)
@given(
    st.lists(st.tuples(st.floats(-7, 0), st.floats(0, 12)), min_size=2, max_size=12),
    st.sampled_from(PRECISIONS[:-2]),
)
def test_small_pieces_stay_within_their_slack(race, points, precision):
    """Knots may lie a thousand times closer in one place than in another."""
    knots, times = np.exp([p[0] for p in points]).cumsum(), np.sort([p[1] for p in points])
    channel = Channel(name="a", column="a", knots=knots.tolist(), values=times.tolist(), missing=0)
    coding = Coding(columns=("a", "b"), channels=[channel, channel.replace(name="b")])
    curves = Curves(Deployed(race[0].replace(coding=coding), "integer C"), *precision)
    runs = [(16 + byte % 16) * 2 ** (byte // 16) for byte in curves.pieces["run"]]
    x = np.cumsum([curves.inputs["origin"][0] << curves.origin_shift, *runs])
    y = np.cumsum([curves.inputs["start"][0], *curves.pieces["rise"]]) / 2**curves.fraction
    found = np.interp(knots * 2.0 ** curves.shifts[0], x, y) - 0.5
    assert np.abs(found - times / 0.1).max() <= precision[1] + 0.15


def test_a_file_that_disagrees_is_refused(race, monkeypatch):
    whole = linear.whole_weights
    monkeypatch.setattr(
        "spikefront.export.integer.rows.whole_weights", lambda w: ([2, 1], whole(w)[1])
    )
    with pytest.raises(sf.SpikefrontError, match=r"only \d+\.\d+% of 20,000 inputs"):
        to_integer_c(race[0])


@pytest.mark.parametrize(
    ("neuron", "reason"),
    [
        ("izhikevich", "'izhikevich'. It is no integer neuron, since a first value"),
        (sf.Neuron(equations="v : 1", on_input="v += sin(w)", threshold="v > 1"), "function sin"),
        (sf.Neuron(equations="v : 1", on_input="v += w*rand()", threshold="v > 1"), "has noise"),
    ],
)
def test_other_neurons_are_refused_with_the_reason(race, neuron, reason):
    with pytest.raises(sf.SpikefrontError, match=reason):
        to_integer_c(race[0].replace(neuron=neuron))


def test_named_networks_share_one_program(race, genotypes, tmp_path):
    files = {
        "one": to_c(race[0], "one"),
        "two": to_c(genotypes[0], "two_"),
        "three": to_integer_c(race[0], "three").source,
        "four": to_integer_c(genotypes[0], "four").source,
    }
    for name, source in files.items():
        (tmp_path / f"{name}.c").write_text(source)
    main = "".join(f'#include "{name}.c"\n' for name in files) + (
        "#include <stdio.h>\nint main(void) {\n"
        'double a[ONE_PREDICT_N_COLUMNS] = {1, 2}, b[] = {two_predict_category(0, "aa"), 0};\n'
        'int32_t c[] = {THREE_PREDICT_MISSING, 0}, d[] = {four_predict_category(0, "Aa"), 0};\n'
        'return printf("%s %s %s %s", one_predict_classes[one_predict(a)],\n'
        "two_predict_classes[two_predict(b)], three_predict_classes[three_predict(c)],\n"
        "four_predict_classes[four_predict(d)]) < 0; }\n"
    )
    # As one translation unit, and as five.
    for head, others in (("", []), ("#define PREDICT_DECLARATIONS\n", [f"{n}.c" for n in files])):
        (tmp_path / "main.c").write_text(head + main)
        subprocess.run([*COMPILER, "main.c", *others, "-lm"], cwd=tmp_path, check=True)
        assert subprocess.check_output(tmp_path / "a.out") == b"first aa second Aa"


@pytest.mark.parametrize("name", ["", "2nd", "a b", "a;b", "é", "_a"])
def test_a_name_that_c_cannot_take_is_refused(race, name):
    with pytest.raises(sf.SpikefrontError, match="cannot begin a name in C"):
        to_c(race[0], name)


@pytest.mark.parametrize("integer", [False, True])
def test_capitals_and_spaces_outside_ascii(genotypes, tmp_path, integer):
    X = pd.DataFrame({"kind": ["grün", "straße", "οδός", "мир да"] * 5, "spare": 0})
    coding = sf.fit_coding(X, "mirror", (0, 100), reference=False)
    read = [[c.category for c in coding.channels].index(one.casefold()) for one in X["kind"][:4]]
    classifier = genotypes[0].replace(coding=coding.keeping(read))
    rows = X[:5].assign(kind=["GRÜN", "STRASSE", "ΟΔΌΣ", "\u2003МИР\u00a0Да", "grun"])  # noqa: RUF001
    answers = Compiled(classifier, tmp_path, integer=integer).decide(rows)
    assert answers == expected(classifier, rows)
    assert [label for label, _ in answers] == [0, 1, 2, 3, 4]


@pytest.fixture
def boards(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "experiments")
    return import_module("common.boards")


@pytest.mark.boards
def test_the_emulator_counts_instructions(boards):
    source = 'int predict(const int *row) { __asm__(".rept %d\\nnop\\n.endr"); return *row; }'
    few, many = (boards.on_cortex_m0(source % n, np.int32([[7]])) for n in (1, 1001))
    assert (many.instructions - few.instructions).tolist() == [1000]
    assert (many.flash - few.flash, many.labels.tolist()) == (2000, [7])


@pytest.mark.boards
@pytest.mark.parametrize("neuron", ["srm_alpha", "loihi_lif"])
def test_boards_give_the_hosts_classes(awkward_table, random_classifier, tmp_path, boards, neuron):
    X, y = awkward_table
    compiled = Compiled(random_classifier(X, y, 24, neuron), tmp_path, integer=True)
    labels = [label for label, _ in compiled.decide(X)]
    for board in (boards.on_cortex_m0, boards.on_uno):
        assert board(compiled.file.source, compiled.rows(X)).labels.tolist() == labels

import ctypes
import shutil
import subprocess

import numpy as np
import pytest
from c_files import COMPILER, Compiled, expected
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import exprel

import spikefront as sf
from spikefront.equations import syntax
from spikefront.export import to_c
from spikefront.export.c import _FUNCTIONS
from spikefront.export.c_source import string

REASONS = ["spike", "tie", "silence"]


@pytest.mark.parametrize("one_output", [False, True])
@pytest.mark.parametrize("neuron", ["srm_alpha", "lif", "izhikevich", "adex"])
def test_gives_the_toolkits_decisions(
    awkward_table, random_classifier, tmp_path, neuron, one_output
):
    X, y = awkward_table
    classifier = random_classifier(X, y, 12 if one_output else 24, neuron, one_output)
    answers = expected(classifier, X)
    assert len({label for label, _ in answers}) > 1
    assert Compiled(classifier, tmp_path).decide(X) == answers
    single = Compiled(classifier, tmp_path, "-DPREDICT_SINGLE", "-Wdouble-promotion").decide(X)
    assert sum(a != b for a, b in zip(single, answers, strict=True)) <= 1


def test_ties_silence_gaps_and_rounding(race, tmp_path):
    classifier, rows = race
    answers = Compiled(classifier, tmp_path).decide(rows)
    assert answers == expected(classifier, rows)
    assert [classifier.classes[label] for label, _ in answers] == rows["prediction"].tolist()
    assert [REASONS[reason] for _, reason in answers] == rows["decided_by"].tolist()


def test_names_and_categories_stay_text(awkward_table, random_classifier, tmp_path):
    X, y = awkward_table
    compiled = Compiled(classifier := random_classifier(X, y), tmp_path)
    assert compiled.strings("predict_columns", 4) == list(X.columns)
    assert compiled.strings("predict_classes", 3) == list(classifier.classes)
    assert compiled.category(3, "\tDARK   Red ") == compiled.category(3, "dark red") >= 0
    for other in ("dark", "darkred", "dark red x", "blue"):
        assert compiled.category(3, other) == -1
    assert compiled.category(0, "dark red") == -1
    assert np.isnan([compiled.category(3, " "), compiled.category(3, None)]).all()
    unseen = X.assign(colour="blue")
    assert compiled.decide(unseen) == expected(classifier, unseen)


def test_case_gaps_and_synonyms_count_as_in_the_toolkit(genotypes, tmp_path):
    classifier, rows = genotypes
    assert classifier.predict(rows).tolist() == rows["prediction"].tolist()
    assert Compiled(classifier, tmp_path).decide(rows) == expected(classifier, rows)


@settings(derandomize=True, max_examples=100, database=None)
@given(st.text())
def test_a_literal_reads_back_and_cannot_end_early(text):
    inner = string(text)[1:-1]
    assert not set(inner) & set('"?*\n')
    assert inner.encode("ascii").decode("unicode_escape").encode("latin-1") == text.encode()


def test_every_function_of_equations_is_right(race, tmp_path):
    # Too slow to compile as a kernel for one test, so stock Brian2 gives the answer.
    unary = [name for name, count in syntax.FUNCTIONS.items() if count == 1]
    terms = " + ".join(f"{name}(u)" for name in unary)
    neuron = sf.Neuron(
        equations="dv/dt = g / ms : 1\ng : 1",
        on_input=f"u = clip(w, 0.3, 0.9); g += {terms} + u**u + (-u) % 0.25",
        threshold="v > 100 and t > 1*ms",
        method="euler",
    )
    network = race[0].network.replace(weight=[0.2, 0.7])
    classifier = race[0].replace(neuron=neuron, network=network)
    rows = race[1].iloc[[0] * 80].assign(a=0.0, b=np.arange(80) / 10)
    first, second = classifier.simulator("brian2").first_spikes([network], rows[["a", "b"]])[0].T
    answers = Compiled(classifier, tmp_path).decide(rows)
    assert answers == list(zip(second <= first, second == first, strict=True))
    assert set(answers) == {(0, 0), (1, 0), (1, 1)}
    library = Compiled(classifier, tmp_path).built.read_bytes()
    assert not any(name in library for name in (b"\0expm1", b"\0log1p"))  # avr-libc lacks them.
    if shutil.which("avr-gcc"):
        (tmp_path / "main.c").write_text("int main(void) { return 0; }")
        for flags in ([], ["-DPREDICT_SINGLE"]):
            command = ["avr-gcc", *COMPILER[1:], "-mmcu=atmega328p", "main.c", "network.c", "-lm"]
            subprocess.run(command + flags, cwd=tmp_path, check=True)


@pytest.mark.parametrize("x", [0.0, 1e-20, -3e-9, 0.4, -0.9, 30.0, 800.0, np.inf])
def test_the_functions_that_avr_lacks_keep_their_digits(x, small_functions):
    with np.errstate(over="ignore"):
        assert small_functions.expm1_(x) == pytest.approx(np.expm1(x), rel=1e-15, abs=0)
    assert small_functions.log1p_(x) == pytest.approx(np.log1p(x), rel=1e-15, abs=0)
    if x < np.inf:
        assert small_functions.exprel_(x) == pytest.approx(exprel(x), rel=1e-15)


@pytest.fixture(scope="module")
def small_functions(tmp_path_factory):
    names, built = ("expm1", "exprel", "log1p"), tmp_path_factory.mktemp("c") / "functions.so"
    source = "#include <math.h>\n#define MATH(name) name\ntypedef double Real;\n"
    source += "".join(f"Real {name}_(Real x) {{ {_FUNCTIONS[name][1]} }}\n" for name in names)
    command = [*COMPILER, "-shared", "-fPIC", "-x", "c", "-", "-o", built, "-lm"]
    subprocess.run(command, input=source.encode(), check=True)
    library = ctypes.CDLL(str(built))
    for function in (getattr(library, f"{name}_") for name in names):
        function.argtypes, function.restype = [ctypes.c_double], ctypes.c_double
    return library


def test_inputs_of_one_step_act_in_the_delivery_order(race, tmp_path):
    neuron = sf.Neuron(
        equations="dv/dt = g / ms : 1\ng : 1", on_input="g = clip(g + w, 0, inf)", threshold="v > 1"
    )
    # The inhibition is listed last, but comes from the lower source: it acts first, and is lost.
    network = sf.Network(2, 0, 2, [1, 0, 0], [2, 2, 3], [2.0, -2.0, 1.0], [0, 0, 0])
    classifier, rows = race[0].replace(neuron=neuron, network=network), race[1].iloc[:1]
    assert Compiled(classifier, tmp_path).decide(rows.assign(a=1.0, b=1.0)) == [(0, 0)]
    assert expected(classifier, rows.assign(a=1.0, b=1.0)) == [(0, 0)]


def test_noise_is_refused_by_name(race):
    neuron = sf.Neuron(equations="v : 1", on_input="v += w * rand()", threshold="v > 1")
    with pytest.raises(sf.SpikefrontError, match="has noise"):
        to_c(race[0].replace(neuron=neuron))


def test_failure_is_reported(race, tmp_path):
    neuron = sf.Neuron(equations="dv/dt = -v**2/ms : 1", on_input="v -= w", threshold="v > 1")
    compiled = Compiled(race[0].replace(neuron=neuron), tmp_path)
    rows = race[1].iloc[:3].assign(a=[1.0, np.inf, 100.0], b=100.0)
    assert [label for label, _ in compiled.decide(rows)] == [-1, -1, 1]


def test_a_network_with_no_terminals_compiles(race, tmp_path):
    classifier = race[0].replace(network=sf.Network(2, 0, 2, [], [], [], []))
    assert set(Compiled(classifier, tmp_path).decide(race[1])) == {(1, 2)}


def test_is_its_own_header_and_needs_no_heap_or_writable_data(race, tmp_path):
    (tmp_path / "network.c").write_text(to_c(race[0]))
    (tmp_path / "main.c").write_text(
        '#define PREDICT_DECLARATIONS\n#include "network.c"\n#include <stdio.h>\n'
        "int main(void) { double row[PREDICT_N_COLUMNS] = {1, 2};\n"
        "return puts(predict_classes[predict(row)]) < 0; }\n"
    )

    def run(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE).stdout

    run(*COMPILER, "main.c", "network.c", "-o", "main", "-lm")
    assert run(tmp_path / "main") == b"first\n"
    run(*COMPILER, "-c", "-fno-pic", "-Wvla", "-Wframe-larger-than=256", "network.c")
    symbols = run("nm", "network.o")
    assert b"predict" in symbols
    assert not any(mark in symbols.lower() for mark in (b"alloc", b" b ", b" d "))


def test_a_fuzzy_classifier_is_sent_to_brian2(awkward_fuzzy_front):
    with pytest.raises(sf.SpikefrontError, match="to brian2"):
        to_c(awkward_fuzzy_front.chosen)

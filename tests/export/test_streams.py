import re
import subprocess

import numpy as np
import pytest
from c_files import COMPILER, MISSING, Compiled

import spikefront as sf
from spikefront.export import to_c, to_integer_c

#: Its inputs jump a potential that is held after a spike, and its reset adds to an adaptation.
ADAPTS = sf.Neuron(
    equations="dv/dt = (-v - a) / (8*ms) : 1 (unless refractory)\nda/dt = -a / (20*ms) : 1",
    on_input="v += w",
    threshold="v > 1",
    reset="v = v/4 - 0.2; a += 0.3",
    refractory="3*ms",
)


@pytest.mark.parametrize(
    ("kind", "neuron"),
    [
        ("graded", "lif"),
        ("spiking", "lif"),
        ("events", "loihi_lif"),
        ("merged", "lif"),
        ("graded peaks", "lif"),
        ("spiking peaks", "lif"),
    ],
)
def test_a_stream_gives_the_toolkits_classes(signal_classifier, tmp_path, kind, neuron):
    classifier, samples = signal_classifier(kind, neuron)
    wanted = classifier.decide(samples).label
    assert Compiled(classifier, tmp_path).labels(samples).tolist() == wanted.tolist()
    single = Compiled(classifier, tmp_path, "-DPREDICT_SINGLE", "-Wdouble-promotion")
    assert np.mean(single.labels(samples) == wanted) >= 0.99


@pytest.mark.parametrize(
    ("kind", "neuron", "least"),
    [
        ("graded", "lif", 0.99),
        ("events", ADAPTS, 0.99),
        ("graded", "loihi_lif", 0.99),
        ("spiking", "loihi_lif", 1),
    ],
)
def test_an_integer_stream_gives_them_and_cannot_overflow(
    signal_classifier, tmp_path, kind, neuron, least
):
    classifier, samples = signal_classifier(kind, neuron)
    compiled = Compiled(classifier, tmp_path, integer=True)
    assert np.mean(compiled.labels(samples) == classifier.decide(samples).label) >= least
    assert compiled.file.agreement >= least
    code = re.sub(r'"[^"\n]*"|/\*.*?\*/', "", compiled.file.source, flags=re.DOTALL)
    assert not re.search(r"float|double|math\.h|\d\.\d", code)
    # The compiled file traps any overflow.
    ends = np.random.default_rng(0).choice([MISSING, MISSING + 1, 0, -MISSING - 1], (60, 3))
    for readings in (ends, ends.repeat(40, axis=0)):
        assert compiled.stream(readings.astype(np.int32))[0] >= 0


def test_the_present_class_is_that_of_the_readings_so_far(signal_classifier, tmp_path):
    classifier, samples = signal_classifier("graded")
    compiled, stream, found = Compiled(classifier, tmp_path), None, []
    signal = np.hstack([samples.sample(place) for place in range(5, 9)])
    for reading in compiled.cells(signal.T):
        label, stream = compiled.stream([reading], stream)
        found.append(label)
    wanted = classifier.decide([signal[:, : end + 1] for end in range(len(found))]).label
    assert found == wanted.tolist()
    assert len(set(found)) > 1
    assert compiled.library.predict_end(stream) == found[-1]
    assert compiled.stream(compiled.cells([[np.inf, 0, 0], [0, 0, 0]]))[0] == -1


def test_named_streams_share_one_program(signal_classifier, tmp_path):
    (tmp_path / "a.c").write_text(to_c(signal_classifier("merged")[0], "a"))
    file = to_integer_c(signal_classifier("graded")[0], "b")
    (tmp_path / "b.c").write_text(file.source)
    main = (
        '#include "a.c"\n#include "b.c"\n#include <stdio.h>\nint main(void) {\n'
        "struct a_predict_stream a; struct b_predict_stream b;\n"
        "a_predict_reset(&a), b_predict_reset(&b);\n"
        'printf("%d", (int)sizeof b); return a_predict_class(&a) < 0 || b_predict_end(&b) < 0; }\n'
    )
    for head, others in (("", []), ("#define PREDICT_DECLARATIONS\n", ["a.c", "b.c"])):
        (tmp_path / "main.c").write_text(head + main)
        subprocess.run([*COMPILER, "main.c", *others, "-lm"], cwd=tmp_path, check=True)
        assert int(subprocess.check_output(tmp_path / "a.out")) == file.ram_bytes


def test_a_network_with_no_neurons(signal_classifier, tmp_path):
    classifier, samples = signal_classifier("graded")
    network = sf.Network(5, 0, 3, [0, 2], [5, 6], [1.0, 1.0], [0, 0])
    classifier = classifier.replace(network=network)
    for integer in (False, True):
        found = Compiled(classifier, tmp_path, integer=integer).labels(samples)
        assert found.tolist() == classifier.decide(samples).label.tolist()


def test_equal_sums_tie_however_they_are_rounded(signal_classifier, tmp_path):
    classifier, samples = signal_classifier("graded")
    network = sf.Network(5, 0, 3, [4] * 4, [5, 5, 5, 6], [0.1, 0.2, -0.3, -0.1], np.zeros(4))
    classifier = classifier.replace(network=network)
    assert set(classifier.decide(samples).label) == {2}
    for integer in (False, True):
        assert set(Compiled(classifier, tmp_path, integer=integer).labels(samples)) == {2}


def test_gain_control_in_whole_numbers_is_refused(signal_classifier):
    with pytest.raises(sf.SpikefrontError, match="gain control of the channel 'größe'"):
        to_integer_c(signal_classifier("graded peaks")[0])


def test_a_reset_that_is_not_linear_is_refused(signal_classifier):
    neuron = ADAPTS.to_dict() | {"reset": "v = v*a"}
    with pytest.raises(sf.SpikefrontError, match="not linear after a spike"):
        to_integer_c(signal_classifier("events")[0].replace(neuron=neuron))

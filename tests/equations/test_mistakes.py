"""Wrong and hostile model files: each is refused with its file, its key and what to write."""

import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spikefront as sf
from spikefront.equations import syntax
from spikefront.equations.brian import brian2_session
from spikefront.errors import LimitError, ModelError

EQUATIONS = "dv/dt = (g - v) / tau : 1\ndg/dt = -g / (3*ms) : 1"
SOUND = {"equations": EQUATIONS, "on_input": "g += w", "threshold": "v >= 1"}


def driven_by(term):
    return EQUATIONS.replace("g - v", f"g - v + {term}")


@pytest.fixture
def refusal(tmp_path):
    """Write a sound file with one key changed, and return what loading it says after its name."""

    def refuse(key, value, **others):
        keys = {**SOUND, "parameters.tau": "8*ms", **others, key: value}
        path = tmp_path / "mine.toml"
        lines = (f"{name} = {json.dumps(v)}\n" for name, v in keys.items() if v is not None)
        path.write_text("".join(lines))
        with pytest.raises(ModelError) as caught:
            sf.Neuron.load(path)
        assert str(caught.value).startswith(f"{path}: ")
        return str(caught.value).removeprefix(f"{path}: ")

    return refuse


@pytest.mark.parametrize(
    ("key", "value", "advice"),
    [
        ("equations", "", "as in 'dv/dt"),
        ("equations", driven_by("gg"), "Did you mean 'g'"),
        ("equations", driven_by("v^2"), "Write **"),
        ("equations", driven_by("max(v, 0)"), "Write clip"),
        ("equations", driven_by("expo(v)"), "Did you mean 'exp'"),
        ("equations", driven_by("xi"), "sigma * xi * tau**-0.5"),
        ("equations", driven_by("poisson(2)"), "int(rand() < rate * dt)"),
        ("equations", driven_by("u") + "\nu = randn() : 1", "constant over dt"),
        ("threshold", "v > xi_2", "only in a neuron's differential equations"),
        ("initial.v", "rand()", "cannot be drawn at random"),
        ("equations", driven_by("1 \N{MINUS SIGN} g"), "in ASCII"),
        ("equations", EQUATIONS.replace("/ tau", ""), "its unit"),
        ("equations", EQUATIONS.replace(": 1", "", 1), "expression : unit"),
        ("equations", EQUATIONS.replace(": 1", ": mV", 1), "Use 'volt'"),
        ("equations", EQUATIONS.replace(": 1", ": volts", 1), "Did you mean 'volt'"),
        ("equations", EQUATIONS.replace("\n", "; "), "a line of its own"),
        ("equations", EQUATIONS + " (unless_refractory)", "Did you mean 'unless refractory'"),
        ("equations", EQUATIONS + "\ndw/dt = -w / tau : 1", "Rename yours"),
        ("equations", EQUATIONS + "\nsf_spent : 1", "Rename it"),
        ("equations", EQUATIONS + "\ng : 1", "defined twice"),
        ("equations", EQUATIONS + "\nq : amp/(volt*second)", "without brackets"),
        ("equations", driven_by("2(g - v)"), "needs its *"),
        ("equations", driven_by("g(1 - v)"), "g*(...)"),
        ("equations", driven_by("np.exp(v)"), "Write exp(...)"),
        ("equations", driven_by("(v"), "brackets do not match"),
        ("equations", driven_by("g * (v > 0.5)"), "only inside int"),
        ("threshold", "v > 1 && g > 0", "Write 'and'"),
        ("threshold", "v > 1 and t > lastspike + tau", "t_spike = t"),
        ("threshold", "v = 1", "such as 'v >= 1'"),
        ("threshold", "v", "Write a condition"),
        ("threshold", "v > 1*mV", "wrong unit"),
        ("threshold", "(v > 1) & (g > 0)", "Write 'and'"),
        ("threshold", "1 < v < 2", "a < b and b < c"),
        ("on_input", "g += 1", "as in 'g += w'"),
        ("on_input", "g_post += w", "Choose from: g, v"),
        ("on_input", "g += w if w > 0 else 0", "int(w > 0)"),
        ("on_input", "g += w * mV", "Set weight_unit"),
        ("reset", "v == 0", "'v = 0'"),
        ("reset", "v = 0, g = 0", "with ';'"),
        ("reset", "tau = 0*ms", "Choose from: g, v"),
        ("refractory", 2, '"2*ms"'),
        ("refractory", "2ms", "Write 2*ms"),
        ("method", "rk45", "Did you mean 'rk4'"),
        ("weight_unit", "mv", "Did you mean 'mV'"),
        ("weight_unit", 0, '"mV"'),
        ("parameters.tau", "8 ms", "Write 8*ms"),
        ("parameters.tau", "8*msec", "Did you mean 'ms'"),
        ("parameters.a", "(-1)**0.5", "not a finite number"),
        ("initial.x", 1, "Choose from: g, v"),
        ("initial.v", "1*mV", "has the unit 1"),
        ("kind", "synapse", 'kind = "neuron"'),
    ],
)
def test_a_mistake_is_named_with_its_key_and_a_remedy(refusal, key, value, advice):
    message = refusal(key, value)
    assert message.startswith(key)
    assert advice in message


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("treshold", "v > 1", "Did you mean 'threshold'"),
        ("threshold", None, "'threshold' is missing"),
        ("parameters.refractory", "2*ms", "above any [table]"),
        ("parameters.method", "rk4", "above any [table]"),
        ("initial.reset", "v = 0", "above any [table]"),
        ("parameters.tau", [8], "tau = [8] must be a number"),
        ("parameters.tau", "2*tau", "in a circle"),
        ("parameters.cm", 1, "Rename it"),
    ],
)
def test_a_wrong_or_misplaced_key_is_named(refusal, key, value, words):
    assert words in refusal(key, value)


@pytest.mark.parametrize("term", ["v**2", "t/tau"])
def test_exact_is_refused_where_there_is_no_such_solution(refusal, term):
    message = refusal("method", "exact", equations=driven_by(term))
    assert message.startswith("method: ")
    assert message.endswith('Write "rk4".')


@pytest.mark.parametrize(
    "text",
    [
        "exp(\"open('touched', 'w')\")",
        "open(1)",
        "__import__",
        "v.__class__",
        "(lambda: 1)()",
        "[v][0]",
        "f'{v}'",
        "(x := 1)",
        "exp(v, out=v)",
        "9**9**9",
        "(9**99)**99",
        "2**(v - v + 9**9)",
        "exp(9**99 * log(9))",
        "1e999",
        "1j",
        "-" * 100 + "1",
        "(" * 300 + "1" + ")" * 300,
        "1\0",
    ],
    ids=lambda text: repr(text[:20]),
)
def test_only_bounded_arithmetic_reaches_brian2(refusal, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    places = {
        "equations": driven_by(text),
        "threshold": f"v > {text}",
        "on_input": f"g += w * {text}",
        "reset": f"v = {text}",
        "refractory": text,
        "weight_unit": text,
        "parameters.a": text,
        "initial.v": text,
    }
    for key, value in places.items():
        assert refusal(key, value).startswith(key)
    assert refusal("equations", f"{EQUATIONS}\nx : volt * {text}").startswith("equations")
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"tau = 11*ms", "go in quotes"),
        (b"a = " + b"1" * 5000, "not valid TOML"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
        ("kind = 'neuron'".encode("utf-16"), "Save it as UTF-8"),
    ],
    ids=["unquoted", "long number", "deep", "UTF-16"],
)
def test_a_file_that_is_not_toml_is_named(tmp_path, content, words):
    (tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(ModelError, match=f"mine.toml.*{words}"):
        sf.Neuron.load(tmp_path / "mine.toml")


def test_missing_and_oversized_models_are_refused(tmp_path):
    with pytest.raises(ModelError, match="Did you mean 'izhikevich'"):
        sf.Neuron.load("izhikevic")
    with pytest.raises(ModelError, match="xxx"):
        sf.Neuron.load("x" * 5000)
    (tmp_path / "big.toml").write_text("#" * 30_000)
    with pytest.raises(LimitError, match=r"big\.toml"):
        sf.Neuron.load(tmp_path / "big.toml")
    with pytest.raises(LimitError, match="variables"):
        sf.Neuron(**SOUND | {"equations": "\n".join(f"x{n} : 1" for n in range(40))})


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("equations", driven_by("a*exp(v/a)"), "'v / a' divides by a, which is 0"),
        ("equations", driven_by("v/b") + "\nb = tau/ms - 8 : 1", "divides by b, which is 0"),
        ("equations", driven_by("v*a**-1"), "'a ** (-1)' is not a finite number"),
        ("threshold", "v > log(a)", "'log(a)' is not a finite number"),
        ("on_input", "g += w % (2*a)", "divides by 2 * a, which is 0"),
        ("reset", "v /= a", "divides by a, which is 0"),
    ],
)
def test_arithmetic_that_a_parameter_makes_undefined_is_named(refusal, key, value, words):
    assert words in refusal(key, value, **{"parameters.a": 0})


def test_what_fails_only_in_a_run_of_brian2_is_one_line():
    keys = SOUND | {"threshold": "v > 1 / (a*g)", "parameters": {"tau": "8*ms", "a": 0}}
    neuron = sf.Neuron(**keys)
    with pytest.raises(ModelError, match=r"^model: .*division by zero\.$"):
        sf.Simulator(neuron, 2, 0.5, "brian2").response  # noqa: B018


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(["", " ", "\t", "\n"]), min_size=15, max_size=15))
def test_equations_may_be_spaced_as_brian2_allows(gaps):
    words = [
        "d",
        "v",
        "/",
        "dt",
        "=",
        "-v/tau",
        ":",
        "volt",
        "(",
        "unless refractory",
        ")",
        "\nx",
        ":",
        "1",
        "",
    ]
    text = "".join(word + gap for word, gap in zip(words, gaps, strict=True))
    with brian2_session() as b2:
        ours = b2.Equations("\n".join(map(str, syntax.parse_equations(text))))
        assert str(ours).replace(" ", "") == str(b2.Equations(text)).replace(" ", "")


def test_a_model_cannot_be_changed_behind_its_translation():
    neuron = sf.Neuron.load("srm_alpha")
    with pytest.raises(TypeError, match="with_parameters"):
        neuron.parameters["tau"] = "7*ms"
    neuron.to_dict()["parameters"]["tau"] = "7*ms"
    assert pickle.loads(pickle.dumps(neuron)).parameters == {"tau": "11*ms", "theta": "10"}
    with pytest.raises(ModelError, match="Did you mean 'theta'"):
        neuron.with_parameters(thetta=5)

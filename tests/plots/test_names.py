from hypothesis import given, settings
from hypothesis import strategies as st

from spikefront.plots.names import short, shortened, width


def test_a_long_name_keeps_both_ends():
    assert short("a" * 50 + " (mirror)", 20) == "aaaaaaaaaa…(mirror)"


def test_names_keep_the_words_that_tell_them_apart():
    kinds = ("ductal", "lobular", "tubular")
    names = [f"Invasive {kind} carcinoma, not otherwise specified, grade 1" for kind in kinds]
    assert all(kind[:4] in name for kind, name in zip(kinds, shortened(names, 22), strict=True))


def test_a_japanese_letter_takes_the_room_of_two():
    assert short("浸潤性乳管癌の症例", 10) == "浸潤…症例"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("ab癌", max_size=40), unique=True, max_size=8), st.integers(8, 30))
def test_different_names_stay_different_and_fit(middles, most):
    shown = shortened([f"the same start {middle} the same end" for middle in middles], most)
    assert len(set(shown)) == len(middles)
    assert all(width(name.split(" #")[0]) <= most for name in shown)

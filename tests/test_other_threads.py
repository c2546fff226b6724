"""What a user's other threads see while spikefront works, and what they can do to it."""

import pickle
import random
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from deap import tools

import spikefront as sf
from spikefront import thread_warnings
from spikefront.equations.brian import brian2_session
from spikefront.seeded_deap import SeededDeap


def in_another_thread(function, *arguments):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("quiet", [lambda: thread_warnings.filtered("ignore"), brian2_session])
def test_a_filter_holds_in_its_own_thread_and_block(quiet):
    with quiet():
        warnings.warn("ours", stacklevel=1)
        with pytest.raises(UserWarning):
            in_another_thread(warnings.warn, "theirs")
        assert not pickle.loads(pickle.dumps(warnings.filters[0]))[1].match("theirs")
        in_another_thread(warnings.filterwarnings, "ignore", "set meanwhile")
    warnings.warn("set meanwhile", stacklevel=1)
    with pytest.raises(UserWarning):
        warnings.warn("ours", stacklevel=1)


def test_only_the_own_threads_warnings_are_redirected(recwarn):
    before, ours = (warnings.showwarning, list(warnings.filters)), []
    with thread_warnings.redirected(ours.append):
        warnings.warn("ours", stacklevel=1)
        in_another_thread(warnings.warn, "theirs")
    assert (ours, [str(one.message) for one in recwarn]) == (["ours"], ["theirs"])
    assert (warnings.showwarning, warnings.filters) == before


def test_no_module_changes_the_filters_of_the_whole_process():
    calls = ("catch_warnings(", "simplefilter(", "filterwarnings(")
    for path in Path(sf.__file__).parent.rglob("*.py"):
        assert not any(call in path.read_text(encoding="utf-8") for call in calls), path


def test_deap_keeps_its_generator_while_its_operators_draw_from_ours():
    seen = []

    def watch(frame, *_):
        seen.append((frame.f_code, tools.selection.random, random.random()))

    def tournament(select):
        return select(np.arange(50), 20, tournsize=2, fit_attr="real")

    select = SeededDeap(np.random.default_rng(0))(tools.selTournament)
    sys.setprofile(watch)
    try:
        chosen = tournament(select)
    finally:
        sys.setprofile(None)
    assert {tools.selTournament.__code__, tools.selRandom.__code__} <= {one[0] for one in seen}
    assert {one[1] for one in seen} == {random}
    random.seed(int(np.random.default_rng(0).integers(2**63)))
    assert chosen == tournament(tools.selTournament)

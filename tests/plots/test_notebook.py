import base64
import io
import re

import matplotlib.pyplot as plt
import pytest

import spikefront as sf


def parts(card):
    """Return a card's text and the size of its picture."""
    picture = base64.b64decode(re.search('base64,(.*?)"', card)[1])
    return " ".join(re.sub("<.*?>", " ", card).split()), plt.imread(io.BytesIO(picture)).shape[:2]


@pytest.fixture(scope="module")
def model():
    data = sf.load_dataset("iris")
    model = sf.ParetoSpikingClassifier(generations=3, population_size=12, random_state=0)
    return model.fit(data.X_train, data.y_train)


def test_results_are_a_small_table_and_a_picture(model, awkward_fuzzy_front):
    figures = plt.get_fignums()
    for result in (model, model.result_, model.classifier_, awkward_fuzzy_front.chosen):
        text, shape = parts(card := result._repr_html_())
        assert "connections" in text
        assert len(text) < 800
        assert len(repr(result)) < 200
        assert card.count("<img") == card.count("<table") == 1
        assert 200 < max(shape) <= 901
    assert plt.get_fignums() == figures


def test_an_estimator_marks_the_network_that_it_uses(model):
    smallest = model.select(max_connections=int(model.front_["connections"].min()))
    rows = smallest._repr_mimebundle_()["text/html"].split("<tbody>")[1].split("</tr>")
    assert ["chosen" in row for row in rows[:2]] == [True, False]


def test_an_unfitted_estimator_keeps_scikit_learns_diagram():
    assert "sk-estimator" in sf.ParetoSpikingClassifier()._repr_mimebundle_()["text/html"]

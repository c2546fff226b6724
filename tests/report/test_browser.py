import shutil

import pandas as pd
import pytest

pytestmark = pytest.mark.browser

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="run these with `tox -e browser`")
    with api.sync_playwright() as playwright:
        found = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=found, args=QUIET)


@pytest.fixture
def opened(browser):
    """Open reports offline, and fail on any error, dialogue or request for another file."""
    context, problems = browser.new_context(offline=True), []

    def open_report(path, width=1100):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        for event in ("pageerror", "console", "dialog"):
            page.on(event, problems.append)
        page.on("request", lambda sent: sent.url == path.as_uri() or problems.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield open_report
    context.close()
    assert problems == []


def connections(page):
    return page.locator("#diagram .edge").count()


def test_opens_on_the_chosen_network(run, opened):
    front, dataset, path = run
    page, row = opened(path), front.table.loc[front.choose()]
    assert connections(page) == row["connections"]
    assert f"{row['test_error']:.1%}" in page.inner_text("#measures")
    assert page.inner_text("h1") == dataset.name
    assert page.inner_text("#command") == "spikefront evolve '</pre><!--.csv'"
    assert "dv/dt = (exp(1)*g - v) / tau" in page.inner_text(".model")
    assert page.locator("#progress .series").count() == 2


def test_a_click_on_the_front_shows_that_network(run, opened):
    front, dataset, path = run
    page = opened(path)
    for row, classifier in enumerate(front.classifiers):
        box = page.locator('#front .series [href="#square"]').nth(row).bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        assert connections(page) == classifier.network.n_connections
        counts = pd.crosstab(dataset.y_test, classifier.predict(dataset.X_test))
        counts = counts.reindex(columns=classifier.classes, fill_value=0).to_numpy().ravel()
        shown = page.locator("#confusion table").last.locator("td").all_inner_texts()
        assert shown == [str(count or "·") for count in counts]
    page.locator("#front-rows tbody tr").first.click()
    assert connections(page) == 5


def test_works_by_keyboard_alone(run, opened):
    page = opened(run[2])
    page.keyboard.press("Tab")
    for key, size in (("Home", 5), ("ArrowLeft", 5), ("ArrowRight", 20), ("End", 60)):
        page.keyboard.press(key)
        assert connections(page) == size
    assert page.locator("#diagram .label").count() == 0  # too many to label at once
    for _ in range(5):  # the table, three controls, the diagram
        page.keyboard.press("Tab")
    page.keyboard.press("End")
    network = run[0].classifiers[2].network
    sources = set(network.source[network.target == network.n_neurons - 1])
    assert page.locator(".edge.lit").count() == page.locator(".label").count() == len(sources) > 0


def test_each_class_has_a_sample_and_names_stay_text(run, opened):
    front, _, path = run
    page, drawings = opened(path), set()
    page.select_option("#network", "2")
    for place, label in enumerate(front.chosen.classes):
        page.locator("#classes button").nth(place).click()
        assert f"“{label}”" in page.text_content("#verdict")
        drawings.add(page.inner_html("#activity"))
    assert len(drawings) == 3
    assert page.locator("#activity .potential").count() == front.classifiers[2].sizes()["neurons"]
    assert "</script><script>alert(1)</script>" in page.text_content("#diagram")
    assert page.locator("img, b").count() == 0
    assert "NaN" not in "".join(drawings) + page.inner_html("#diagram")


def test_fits_a_phone_and_follows_the_window(run, opened):
    page = opened(run[2], width=340)
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    assert page.locator("#front figure").bounding_box()["width"] < 340
    page.set_viewport_size({"width": 700, "height": 800})
    assert page.locator("#activity").bounding_box()["width"] > 600


def test_a_fuzzy_classifier_shows_its_rules_and_memberships(fuzzy_run, opened):
    front, _, path = fuzzy_run
    page, rules = opened(path, width=340), front.chosen.rules
    shown = page.locator("#rules li").all_text_contents()
    for rule, text in zip(rules, shown, strict=True):
        assert all(str(part) in text for part in (*rule.conditions, f"THEN {rule.conclusion}"))
    assert page.locator("#memberships use").count() == front.chosen.sizes()["conditions"]
    page.locator("#rules li").first.focus()
    page.keyboard.press("ArrowDown")
    assert page.locator("#memberships use:not(.dim)").count() == len(rules[1].conditions)
    assert page.locator(".model").count() == 3
    assert page.locator("#activity .potential").count() == len(rules) + 3
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 340

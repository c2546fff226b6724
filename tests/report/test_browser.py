"""The page as a reader meets it, on screen and on paper. Each test runs in both browsers."""

import base64
import json
import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage

webdriver = pytest.importorskip("selenium.webdriver", reason="run these with `tox -e browser`")
pdfium = pytest.importorskip("pypdfium2")
Keys, WebDriverWait = (
    webdriver.Keys,
    pytest.importorskip("selenium.webdriver.support.wait").WebDriverWait,
)

pytestmark = pytest.mark.browser

KINDS = ["run", "fuzzy_run", "target_run", "large_run", "signal_run"]


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = shutil.which("chromium") or "", True
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync disable-dev-shm-usage"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    for flag in (*flags.split(), "host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.enable_bidi = True
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))


class Page:
    """A browser, with short words for what the tests ask of it."""

    def __init__(self, driver):
        self.driver, self.problems = driver, []
        driver.script.add_javascript_error_handler(self.problems.append)
        driver.script.add_console_message_handler(self.problems.append)

    def open(self, path, width=1100, address=""):
        self.driver.get("about:blank")
        self.resize(width)
        self.driver.get(path.as_uri() + address)

    def resize(self, width):
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport={"width": width, "height": 800}
        )

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def each(self, selector, expression="e.textContent"):
        return self.value(f"[...document.querySelectorAll({selector!r})].map(e => {expression})")

    def count(self, selector):
        return len(self.each(selector, "0"))

    def text(self, selector):
        return " ".join(" ".join(self.each(selector, "e.innerText")).split())

    def point(self, selector, place=0):
        """Bring an element into view, and return actions that begin with a move to it."""
        element = self.driver.find_elements("css selector", selector)[place]
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return webdriver.ActionChains(self.driver, duration=0).move_to_element(element)

    def hover(self, selector):
        """Firefox delivers a move some frames after its driver has returned."""
        self.point(selector).perform()
        WebDriverWait(self.driver, 30, 0.05).until(lambda _: self.count(f"{selector}:hover"))

    def click(self, selector, place=0):
        self.point(selector, place).click().perform()

    def press(self, *keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def settle(self):
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def printed(self, style=""):
        self.value(f"document.querySelector('style').append({style!r})")
        return pdfium.PdfDocument(base64.b64decode(self.driver.print_page()))


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(start, marks=pytest.mark.xdist_group(start.__name__))
        for start in (chromium, firefox)
    ],
)
def browser(request):
    with request.param() as driver:
        yield Page(driver)


@pytest.fixture
def page(browser):
    """Fail on any error, dialogue or request for another file."""
    browser.problems.clear()
    yield browser
    assert browser.value("performance.getEntriesByType('resource').length") == 0
    assert browser.problems == []


def test_opens_on_the_chosen_network(run, page):
    front, dataset, path = run
    page.open(path)
    row = front.table.loc[front.choose()]
    assert page.count(".edge") == row["connections"]
    assert f"{row['test_error']:.1%}" in page.text("#measures")
    assert page.text("h1") == dataset.name
    assert "dv/dt = (exp(1)*g - v) / tau" in page.text(".model")
    assert page.count("#progress .series") == 2


def test_a_click_on_the_front_shows_that_network(run, page):
    front, dataset, path = run
    page.open(path)
    for row, classifier in enumerate(front.classifiers):
        page.click('#front .series [href="#square"]', row)
        assert page.count(".edge") == classifier.network.n_connections
        counts = pd.crosstab(dataset.y_test, classifier.predict(dataset.X_test))
        counts = counts.reindex(columns=classifier.classes, fill_value=0).to_numpy().ravel()
        assert page.each("#confusion > :last-child td", "e.innerText") == [
            str(count or "·") for count in counts
        ]
    page.click("#front-rows tbody tr")
    assert page.count(".edge") == 5


def test_works_by_keyboard_alone(run, page):
    page.open(run[2], address="#network=1")
    for key, size in ((Keys.LEFT, 5), (Keys.LEFT, 5), (Keys.RIGHT, 20), (Keys.RIGHT, 60)):
        page.press(key)
        assert page.count(".edge") == size
    assert page.count("#diagram .label") == 0  # too many to label at once
    for _ in range(15):
        if not page.count(".neuron:focus"):
            page.press(Keys.TAB)
    page.press(Keys.END)
    network = run[0].classifiers[2].network
    sources = set(network.source[network.target == network.n_neurons - 1])
    assert page.count(".edge.lit") == page.count(".label") == len(sources) > 0


def test_the_address_keeps_the_selection(run, fuzzy_run, page):
    front, _, path = run
    page.open(path)
    other = (front.choose() + 1) % 3
    page.click("#front-rows tbody tr", other)
    page.click("#classes button", 2)
    page.driver.get(fuzzy_run[2].as_uri())
    for come_back in (page.driver.back, page.driver.refresh):
        come_back()
        assert page.each("#network", "e.selectedIndex") == [other]
        assert page.count(".edge") == front.classifiers[other].network.n_connections
        assert f"networks/00{other}.json" in page.text("#selected")
        assert page.each("#classes button", "e.ariaPressed") == ["false", "false", "true"]
    page.open(path, address="#network=99&class=x")
    assert page.count(".edge") == 60


def test_each_class_has_a_sample_and_names_stay_text(run, page):
    front, _, path = run
    page.open(path, address="#network=2")
    drawings = set()
    for place, label in enumerate(front.chosen.classes):
        page.click("#classes button", place)
        assert f"“{label}”" in page.each(".selected .verdict")[0]
        assert page.each(".sample", "e.checkVisibility()") == [n == place for n in range(3)]
        drawings.update(page.each(".sample.selected", "e.innerHTML"))
    assert len(drawings) == 3
    assert page.count(".selected .potential") == front.classifiers[2].sizes()["neurons"]
    assert "</script><script>alert(1)</script>" in page.text("#diagram")
    assert page.count("img, b") == 0


def test_a_click_holds_a_neuron_while_the_page_scrolls(large_run, page):
    page.open(large_run[2])
    network = large_run[0].chosen.network

    def lit():
        return {tuple(map(int, one.split())) for one in page.each(".edge.lit", "e.dataset.ends")}

    last = network.n_neurons - 1
    page.click(f'.neuron[data-neuron="{last}"]')
    page.hover(".neuron.input")
    assert lit() == {(source, last) for source in network.source[network.target == last]}
    page.press(Keys.ESCAPE)
    page.hover(".names span")
    assert len({source for source, _ in lit()}) == 1


def test_connections_sort_by_each_column(run, page):
    page.open(run[2], address="#network=2")
    for column in (1, 2, 3, 0):
        for sign in (1, -1):
            page.click("#connections thead button", column)
            keys = page.each("#connections tbody tr", f"+e.dataset.order.split(' ')[{column}]")
            assert len(keys) == 60
            assert keys == sorted(keys, reverse=sign < 0)


def test_the_command_is_copied(run, page):
    page.open(run[2])
    page.click("#copy")
    assert page.text("#copy") == "Copied"
    page.value("document.body.appendChild(document.createElement('textarea')).focus()")
    page.driver.switch_to.active_element.send_keys(Keys.CONTROL, "v")
    assert page.each("textarea", "e.value.trim()") == ["spikefront evolve '</pre><!--.csv'"]


def test_a_fuzzy_classifier_shows_its_rules_and_memberships(fuzzy_run, page):
    front, _, path = fuzzy_run
    page.open(path)
    rules = front.chosen.rules
    for rule, text in zip(rules, page.each("#rules li"), strict=True):
        assert all(str(part) in text for part in (*rule.conditions, f"THEN {rule.conclusion}"))
    assert page.count("#memberships use") == front.chosen.sizes()["conditions"]
    page.click("#rules li")
    page.press(Keys.DOWN)
    assert page.count("#memberships use:not(.dim)") == len(rules[1].conditions)
    assert page.count(".model") == 3
    assert page.count("img") == 0


@pytest.mark.parametrize("kind", KINDS)
def test_a_phone_shows_every_output_and_says_where_to_scroll(kind, page, request):
    front, _, path = request.getfixturevalue(kind)
    page.open(path, width=390)
    page.settle()
    room = page.value("document.documentElement.clientWidth")
    assert page.value("document.documentElement.scrollWidth") == room <= 390
    assert page.count(".neuron.output") == front.chosen.network.n_outputs
    parts = ".neuron, .names span, .selected .lane > *"
    assert max(page.each(parts, "e.getBoundingClientRect().right")) <= room
    assert not any(page.each(".names span", "e.scrollWidth > e.clientWidth + 1"))
    names = page.each(".names span")
    assert len(set(names)) == len(names)
    hinted = "getComputedStyle(e.parentNode, '::after').content.includes('scroll')"
    assert page.each(".scroll", hinted) == page.each(".scroll", "e.scrollWidth > e.clientWidth + 1")
    assert not re.search("NaN|undefined|Infinity", page.each("main", "e.innerHTML")[0])


#: Gives what is to be counted on paper a colour of its own. Spikes of next lanes may touch.
INKED = """
.spikes { stroke: #f0f !important; stroke-width: 1px !important; }
.lane:nth-child(even) .spikes { stroke: #0f0 !important; }
.neuron.output { background: #0ff !important; }
"""


def blots(paper):
    """Count the spikes and the outputs that can be seen on paper."""
    spikes = outputs = 0
    for sheet in paper:
        red, green, blue = sheet.render(2.5, rev_byteorder=True).to_numpy().T[:3].astype(np.int16)
        odd, even = np.minimum(red, blue) - green > 90, green - np.maximum(red, blue) > 90
        spikes += ndimage.label(odd)[1] + ndimage.label(even)[1]
        outputs += ndimage.label(np.minimum(green, blue) - red > 200)[1]
    return spikes, outputs


@pytest.mark.parametrize("kind", KINDS)
def test_paper_has_every_rule_output_and_spike(kind, page, request):
    front, _, path = request.getfixturevalue(kind)
    last, classifier = len(front) - 1, front.classifiers[-1]
    page.open(path, address=f"#network={last}")
    samples = json.loads(page.each("#samples")[0])
    n_spikes = sum(len(train or ()) for one in samples for train in one["spikes"])
    assert n_spikes > len(samples) > 1
    rules, paper = page.each("#rules li"), page.printed(INKED)
    assert blots(paper) == (n_spikes, classifier.network.n_outputs)

    def plain(text):  # Other letters depend on the fonts at hand.
        return re.sub("[^A-Za-z0-9]", "", text)

    text = plain("".join(sheet.get_textpage().get_text_bounded() for sheet in paper))
    assert len(rules) == len(classifier.rules)
    wanted = [f"networks/{last:03}.json", *rules, *(one["verdict"] for one in samples)]
    wanted += page.each(".names span, #connections td, section:not([hidden]) #front-rows td")
    assert [part for part in wanted if plain(part) not in text] == []

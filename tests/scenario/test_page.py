"""The page, driven in Chromium. No test may cause a console message or a request."""

import re

import pytest

import reported
from browser import NoBrowser, requests_of, start_chromium
from reported import SPELLED
from support import compile_c, hotasm, missing, report

ENTER, ESCAPE, DOWN = "\ue007", "\ue00c", "\ue015"


class Page:
    """A page in the browser."""

    def __init__(self, driver, folder):
        self.driver, self.folder, self.opened = driver, folder, set()

    def open(self, *arguments):
        path = self.folder / f"page{len(self.opened)}.html"
        hotasm(*arguments, "-o", path)
        self.visit(path.as_uri())

    def visit(self, address):
        self.opened.add(address.partition("#")[0])
        self.driver.get("about:blank")
        self.driver.get(address)

    def run(self, script, *arguments):
        """Runs after the events that are pending, such as a change of address."""
        return self.driver.execute_async_script(
            "const done = arguments[arguments.length - 1];"
            f"requestAnimationFrame(() => setTimeout(() => done({script})))", *arguments)

    def texts(self, selector):
        return self.run("[...document.querySelectorAll(arguments[0])]"
                        ".map(found => found.textContent.replace(/ +/g, ' '))", selector)

    def text(self, selector):
        [only] = self.texts(selector)
        return only

    def find(self, selector, text=""):
        return self.run("[...document.querySelectorAll(arguments[0])]"
                        ".find(found => found.textContent.includes(arguments[1]))", selector, text)

    def click(self, selector, text=""):
        self.find(selector, text).click()

    def press(self, keys):
        from selenium.webdriver import ActionChains
        for key in keys:
            ActionChains(self.driver, duration=0).send_keys(key).perform()
            self.run("0")

    def type(self, selector, text):
        self.find(selector).send_keys(text)

    @property
    def place(self):
        """The function, and the chosen instruction."""
        return self.text("h2"), *self.texts(".slot.selected .text")


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    try:
        started = start_chromium(tmp_path_factory.mktemp("chromium"))
    except NoBrowser as lack:
        missing(str(lack))
    yield started
    started.quit()


@pytest.fixture
def page(driver, tmp_path):
    made = Page(driver, tmp_path)
    yield made
    assert driver.get_log("browser") == []
    assert {address.partition("#")[0] for address in requests_of(driver)} == made.opened


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    return reported.comparison(tmp_path_factory.mktemp("page") / reported.HOSTILE_FOLDER)


def test_follows_a_call_and_a_jump_and_goes_back(page, sides):
    page.open("show", sides[0])
    page.click("#functions a", "main")
    page.click(".sheet a.symbol", "checksum")
    assert page.text("h2") == "checksum"
    jump = page.find(".sheet a.label", "L00")
    jump.click()
    assert page.text(".selected .target") == "L00:"
    assert page.texts(".used") == ["L00:", "L00"]
    link, target = page.driver.current_url, page.place

    page.driver.back()
    assert re.fullmatch(r"j\w+ L00", page.place[1])
    page.driver.back()
    assert page.place[0] == "main" and page.place[1].startswith("call checksum")
    page.visit(link)
    assert page.place == target


def test_works_by_keyboard_alone(page, sides):
    page.open("show", sides[0])
    page.press("n")
    assert "344 of 600 samples in this function" in page.text("#details")
    hottest = page.place
    page.press("k" + DOWN)
    assert page.place == hottest
    page.press("/mai" + ENTER + ESCAPE + "fcall t" + ENTER + ESCAPE)
    assert page.place[0] == "main" and page.place[1].startswith("call tally")
    page.press(ENTER)
    assert page.text("h2") == "tally"
    page.press("u")
    assert page.texts(".used")
    page.press("?")
    assert "Follow the branch or call" in page.text("dialog[open]")
    page.press(ENTER)
    assert page.texts("dialog[open]") == []

    def background():
        return page.run("getComputedStyle(document.body).backgroundColor")
    light = background()
    page.press("t")
    assert background() != light


def test_searches_and_sorts_the_functions(page, sides):
    page.open("show", sides[0])
    assert page.texts("#functions a")[:3] == ["checksum", "tally", SPELLED]
    page.click("#functions button", "Total")
    assert page.texts("#functions a")[:2] == ["main", "checksum"]
    page.click("#functions button", "page-faults")
    assert page.texts("#functions a")[0] == "tally"
    page.type("#search", "CHECK")
    assert page.texts("#functions a") == ["checksum"]
    assert page.text("#count").startswith("1 of ")


def test_switches_denominators(page, sides):
    page.open("show", sides[0])
    assert "4.0% is outside the shown code (40 of 1,000 samples)" in page.text("#notes")
    for basis, whole in (("total", "1,000"), ("shown", "960"), ("function", "600")):
        page.click(f"#basis-{basis}")
        rows = report("show", sides[0], "--percent", basis)["functions"][0]["instructions"]
        assert page.texts(".is-row .cost:first-child") == [
            f"{row['percent'][0]:.1f}%" if row["samples"][0] else "" for row in rows]
        assert page.find(f".cost[title^='cpu-clock: 344 of {whole} samples']")
    assert page.texts(".headings .cost") == ["cpu-clock", "page-faults"]
    assert page.text(".is-total .cost:first-child") == "100.0%"
    assert page.text(".is-loop .cost:first-child") in page.texts(".block-total")


def test_highlights_every_width_of_a_register(page, sides):
    page.open("show", sides[0])
    page.click(".register", "eax")
    family = [name for name in page.texts(".register") if name in ("rax", "eax", "ax", "al")]
    assert page.texts(".used") == family and len(family) > 1


def test_hostile_text_stays_text(page, sides):
    page.open("show", sides[0])
    page.click("#functions a", "alert")
    assert page.text("h2") == SPELLED
    assert "<script>`|\\x1b[1m\\xfe" in page.text("h1")
    assert "<script>alert(1)</script> \\x1b\\xff" in "".join(page.texts(".source"))
    assert "<img src=x onerror=alert(1)>" in "".join(page.texts(".comment"))
    page.press("23")
    assert SPELLED in page.texts(".frame-name")
    assert page.texts("img, script:not([type])") == []


def test_graph_and_flame_graph_lead_to_code(page, sides):
    page.open("show", sides[0])
    page.click("#view-graph")
    assert page.texts(".edge.back") == [""]
    page.click(".box", "loop")
    assert page.text(".selected .target") == "L00:"
    page.click("#view-flame")
    whole, part = (page.find(".frame", name).rect["width"] for name in ("all", "tally"))
    assert part / whole == pytest.approx(0.28, abs=0.005)
    page.click(".frame", "tally")
    assert page.text("h2") == "tally"


def test_steps_through_changes(page, sides):
    page.open("diff", *sides)
    assert "slower" in page.text("h1")
    assert len(page.texts("#runs circle")) == 6
    stops = []
    for _ in range(20):
        page.press("n")
        if page.place in stops[-1:]:
            break
        assert page.find(".selected[data-change]")
        stops.append(page.place)
    assert stops[0][0] == "checksum" and stops[-1][0] == "tally"
    assert page.texts(".marked") == ["0x3", "0x5"]
    page.click("#previous")
    assert page.place == stops[-2]
    page.press("3")
    assert [text for text in page.texts(".frame.worse .frame-name")] == ["all", "main", "checksum"]


def test_noise_is_behind_a_switch(page, sides):
    page.open("diff", *sides, "--all", "-f", "main")
    assert page.texts("[data-change]") == []
    page.click("#switch-noise")
    assert any("counts" in text for text in page.texts("[data-change=address]"))


def test_three_inputs_stand_in_columns(page, sides):
    page.open("show", "--columns", sides[0], sides[1], sides[-1])
    assert [name.rpartition("/")[2] for name in page.texts(".side-name")] == [
        "old0.data", "old1.data", "new2.data"]
    assert page.texts("#functions [aria-current=true] td")[1:] == ["60.0%", "60.3%", "75.2%"]
    assert [any("div" in text for text in page.texts(f"[data-side='{side}'] .mnemonic"))
            for side in range(3)] == [False, False, True]


def test_long_functions_are_made_as_they_are_seen_and_fold_in_diffs(page, tmp_path):
    objects = [compile_c(tmp_path / f"{last}.o",
                         'asm(".globl long; .type long, @function; long: jz 1f\\n'
                         f'.rept 30000; add $1, %eax; .endr; 1: add ${last}, %ebx; ret\\n'
                         '.size long, . - long");', "-c") for last in (2, 3)]
    page.open("show", objects[0])
    assert len(page.texts(".is-row")) < 2000
    page.click(".sheet a.label")
    assert page.place == ("long", "add ebx, 0x2")
    assert page.run("document.querySelector('.slot.selected').getBoundingClientRect().top") < 800

    page.open("diff", *objects)
    assert len(page.texts(".is-row")) < 50
    page.click(".fold", "unchanged")
    assert page.texts(".fold") == [] and len(page.texts(".is-row")) > 50


def test_an_edited_address_and_a_page_without_code_are_harmless(page, sides):
    page.open("top", sides[0])
    assert "not in the page" in page.text("#stage")
    page.press("jnu2" + ENTER)
    page.open("show", sides[0])
    page.visit(page.driver.current_url.partition("#")[0] + "#function=99&side=7&row=9999&view=x")
    assert page.text("h2") == "checksum"
    page.press("ulk" + ENTER)

"""The page, driven in two browsers. No test may cause a console message or a request."""

import re

import pytest

import reported
from browser import NoBrowser, requests_of, resize, start_chromium, start_firefox
from reported import SPELLED
from sampled import Program
from support import ROOT, SANITIZED, compile_c, hotasm, missing, report

ENTER, ESCAPE, DOWN, CONTROL = "\ue007", "\ue00c", "\ue015", "\ue009"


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

    def chord(self, key):
        from selenium.webdriver import ActionChains
        ActionChains(self.driver).key_down(CONTROL).send_keys(key).key_up(CONTROL).perform()

    def drag(self, start, end):
        from selenium.webdriver import ActionChains
        (ActionChains(self.driver, duration=20).click_and_hold(start).move_by_offset(3, 3)
         .move_to_element(end).release().perform())

    def pasted(self):
        """The lines that the clipboard gives to a text box, each with single blanks."""
        box = self.run("document.querySelector('header')"
                       ".appendChild(document.createElement('textarea'))")
        box.click()
        self.chord("v")
        text = self.run("[arguments[0].value, arguments[0].remove()][0]", box)
        return [" ".join(line.split()) for line in text.splitlines()]

    def box(self, selector):
        return self.run("document.querySelector(arguments[0]).getBoundingClientRect().toJSON()",
                        selector)

    def scroll(self, selector, top):
        self.run("document.querySelector(arguments[0]).scrollTop = arguments[1]", selector, top)

    def scrolled(self, selector):
        return self.run("document.querySelector(arguments[0]).scrollTop", selector)

    @property
    def place(self):
        """The function, and the chosen instruction."""
        return self.text("h2"), *self.texts(".slot.selected .text")


# A sanitizer has nothing more to find with a second browser.
@pytest.fixture(scope="module", params=[start_chromium, start_firefox][:2 - SANITIZED],
                ids=lambda start: start.__name__[6:])
def driver(request, tmp_path_factory):
    try:
        started = request.param(tmp_path_factory.mktemp("browser"))
    except NoBrowser as lack:
        missing(str(lack))
    yield started
    started.quit()


@pytest.fixture
def page(driver, tmp_path):
    made = Page(driver, tmp_path)
    yield made
    resize(driver, 1280, 800)
    if driver.name != "firefox":  # whose driver keeps no logs
        assert driver.get_log("browser") == []
        assert {address.partition("#")[0] for address in requests_of(driver)} == made.opened


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    return reported.comparison(tmp_path_factory.mktemp("page") / reported.HOSTILE_FOLDER)


@pytest.fixture(scope="module")
def long_objects(tmp_path_factory):
    """A function of 30,003 instructions, of which the last but one differs."""
    folder = tmp_path_factory.mktemp("long")
    return [compile_c(folder / f"{last}.o",
                      'asm(".globl long; .type long, @function; long: jz 1f\\n'
                      f'.rept 30000; add $1, %eax; .endr; 1: add ${last}, %ebx; ret\\n'
                      '.size long, . - long");', "-c") for last in (2, 3)]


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
    page.press("/mai" + ENTER + "fcall t" + ENTER + ESCAPE)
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
    page.click(".frame-name", "tally")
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
    assert page.text("#details") == "There is no later change."
    page.click("#previous")
    assert page.place == stops[-2]
    page.press("3")
    assert [text for text in page.texts(".frame.worse .frame-name")] == ["all", "main", "checksum"]


def test_noise_is_behind_a_switch(page, sides):
    page.open("diff", *sides, "--all", "-f", "main")
    assert page.texts("[data-change]") == []
    assert "− removed" in page.text("#details") and "--strict" not in page.text("#notes")
    page.click("#switch-noise")
    assert any("counts" in text for text in page.texts("[data-change=address]"))


def test_three_inputs_stand_in_columns(page, sides):
    page.open("show", "--columns", sides[0], sides[1], sides[-1])
    assert [name.rpartition("/")[2] for name in page.texts(".side-name")] == [
        "old0.data", "old1.data", "new2.data"]
    assert page.texts("#functions [aria-current=true] td")[1:] == ["60.0%", "60.3%", "75.2%"]
    assert [any("div" in text for text in page.texts(f"[data-side='{side}'] .mnemonic"))
            for side in range(3)] == [False, False, True]


def test_long_functions_are_made_as_they_are_seen_and_fold_in_diffs(page, long_objects):
    page.open("show", long_objects[0])
    assert len(page.texts(".is-row")) < 2000
    page.click(".sheet a.label")
    assert page.place == ("long", "add ebx, 0x2")
    assert page.run("document.querySelector('.slot.selected').getBoundingClientRect().top") < 800

    page.open("diff", *long_objects)
    assert len(page.texts(".is-row")) < 50
    page.click(".fold", "unchanged")
    assert page.texts(".fold") == [] and len(page.texts(".is-row")) > 50
    page.click(".unfolded")
    assert len(page.texts(".fold")) == 1 and len(page.texts(".is-row")) < 50


def test_an_edited_address_and_a_page_without_code_are_harmless(page, sides):
    page.open("top", sides[0])
    assert "not in the page" in page.text("#stage")
    page.press("jnu2" + ENTER)
    page.open("show", sides[0])
    page.visit(page.driver.current_url.partition("#")[0] + "#function=99&side=7&row=9999&view=x")
    assert page.text("h2") == "checksum"
    page.press("ulk" + ENTER)


def rows_of(*arguments):
    """Each instruction of the first function, as a copy has it without its figures and label."""
    return [" ".join(row["text"].split())
            for row in report("show", *arguments)["functions"][0]["instructions"]]


def instructions(lines):
    return [re.sub(r"^([-+~>] )?([\d.]+( .?s|%) )*(L\d+: )?| ;.*", "", line) for line in lines]


def test_a_drag_within_one_side_copies_that_side_with_its_costs(page, sides):
    page.open("diff", *sides, "-f", "checksum")
    wanted = rows_of(sides[-1], "-f", "checksum")
    page.drag(page.find("[data-side='1'][data-row='0'] .cost"),
              page.find(f"[data-side='1'][data-row='{len(wanted) - 1}'] .text"))
    page.chord("c")
    lines = page.pasted()
    assert instructions(lines) == wanted
    costs = [cost for cost in page.texts(".is-row[data-side='1'] .cost") if cost]
    assert costs and re.findall(r"^[\d.]+ .?s", "\n".join(lines), re.M) == costs


def test_a_drag_over_both_sides_copies_a_signed_diff(page, sides):
    page.open("diff", *sides, "-f", "checksum")
    base, new = (rows_of(side, "-f", "checksum") for side in (sides[0], sides[-1]))
    page.drag(page.find("[data-side='0'][data-row='0'] .cost"),
              page.find(f"[data-side='1'][data-row='{len(new) - 1}'] .text"))
    page.chord("c")
    lines = page.pasted()
    assert instructions(line for line in lines if line[0] != "-") == new
    assert ([text.split()[0] for text in instructions(line for line in lines if line[0] != "+")]
            == [text.split()[0] for text in base])
    assert any(line[0] == "+" and "div" in line for line in lines)


def test_a_copy_has_the_rows_that_are_folded_or_not_drawn(page, long_objects):
    page.open("diff", *long_objects)
    page.press("y")
    lines = page.pasted()
    assert len(lines) == 30004 and lines[-3:-1] == ["- L00: add ebx, 0x2", "+ L00: add ebx, 0x3"]
    page.open("show", long_objects[0])
    page.chord("a")
    page.chord("c")
    assert len(page.pasted()) == 30003


def test_namesakes_are_linked_by_identity(page, tmp_path):
    text = ("__attribute__((noipa)) static int helper(int x) {{ return x ^ {0}; }}\n"
            "__attribute__((noipa)) int from_{1}(int x) {{ return helper(x + 1); }}\n")
    (tmp_path / "b.c").write_text(text.format(0x222, "b"))
    program = Program(tmp_path / "a", tmp_path / "b.c",
                      source=text.format(0x111, "a") + "int main(void) { return 0; }")
    profile = program.profile()
    for entry in report("show", program.path, "-f", "helper", "-f", "from_*")["functions"]:
        for _ in range(50):
            profile.sample(program.at("main") - program.symbols["main"] + int(entry["address"], 16))
    page.open("show", profile.write(tmp_path / "perf.data"))
    for caller, constant in ("a", "0x111"), ("b", "0x222"):
        page.click("#functions a", f"from_{caller}")
        page.click(".sheet a.symbol", "helper")
        assert page.text("h2") == f"helper [{caller}.c]" and constant in page.texts(".immediate")


def test_finds_on_both_sides_and_in_source_and_offsets(page, sides):
    page.open("diff", *sides, "-f", "tally")
    for wanted, side in (", 0x3", "0"), (", 0x5", "1"), ("+0x0", "0"):
        page.find("#find").clear()
        page.type("#find", wanted + ENTER)
        assert page.find(".slot.selected").get_attribute("data-side") == side
    assert page.find(".slot.selected").get_attribute("data-row") == "0"
    page.find("#find").clear()
    page.type("#find", "counts[" + ENTER)
    assert page.find("#find").get_attribute("aria-invalid") == "false"


@pytest.mark.parametrize("width", [390, 800])
def test_a_narrow_window_cuts_off_no_operand_and_follows_the_keys(page, sides, width):
    resize(page.driver, width, 700)
    page.open("diff", *sides, "--all", "-f", "main")
    assert page.run("[...document.querySelectorAll('.is-row .text')].filter(text => !text"
                    ".querySelector('.comment') && text.scrollWidth > text.clientWidth)") == []
    assert page.run("document.documentElement.scrollWidth <= innerWidth")
    assert page.run("(text => text.getBoundingClientRect().right <= text.closest('.paper')"
                    ".getBoundingClientRect().right + 1)"
                    "(document.querySelector('[data-side=\"1\"] .text'))")
    page.press("j" * 16)
    assert 0 <= page.box(".slot.selected")["top"] <= page.run("innerHeight") - 19


def test_a_diff_shows_the_side_whose_code_there_is(page, tmp_path):
    sides = reported.comparison(tmp_path)
    (tmp_path / "old").unlink()
    page.open("diff", *sides)
    assert page.texts(".is-row[data-side='1']") and not page.texts(".is-row[data-side='0']")


def test_enter_follows_the_branch_after_a_click_on_a_button(page, sides):
    page.open("show", sides[0])
    page.click("#functions a", "main")
    page.type("#find", "call tally" + ENTER)
    page.click("#switch-bytes")
    page.press(ENTER)
    assert page.text("h2") == "tally"
    assert page.find("#switch-bytes").get_attribute("aria-pressed") == "true"


def test_the_readers_place_is_kept(page, long_objects):
    page.open("diff", *long_objects)
    top = page.box("[data-change]")["top"]
    page.press("w")
    assert page.box("[data-change]")["top"] > top - 1 and page.box("[data-change]")["top"] < 780
    page.scroll(".sheet", 200_000)
    page.press("x2")
    page.driver.back()
    assert page.scrolled(".sheet") == 200_000
    page.press("j")
    assert page.scrolled(".sheet") == 200_000 and 0 < page.box(".slot.selected")["top"] < 800


def test_sorting_shows_the_top_and_zooming_keeps_the_middle(page, tmp_path):
    cases = "".join(f"if (x == {i * i}) g({i});" for i in range(30))
    others = "".join(f"int f{i}(int x) {{ return x * {i}; }}" for i in range(80))
    page.open("show", compile_c(tmp_path / "many.o", f"void g(int); void a(volatile int x) "
                                f"{{ {cases} }} {others}", "-c", "-O0"))
    page.click("#functions button", "Function")
    page.click("#functions button", "Function")
    assert page.texts("#functions a")[-1] == "a" and page.scrolled("nav .scroller") == 0
    page.press("2")
    page.scroll(".graphs .scroller", 2000)
    half = page.box(".graphs .scroller")["height"] / 2
    page.click("[aria-label='Zoom in']")
    assert page.scrolled(".graphs .scroller") + half == pytest.approx(1.25 * (2000 + half), abs=9)


def test_the_flame_graphs_zoom_is_in_the_link(page, sides):
    page.open("show", sides[0])
    page.press("3")
    page.click("[aria-label='Zoom to tally']")
    assert page.text(".zoomed .frame-name") == "tally"
    link = page.driver.current_url
    page.driver.back()
    assert page.text(".zoomed .frame-name") == "all"
    page.visit(link)
    assert page.text(".zoomed .frame-name") == "tally"
    page.press(ESCAPE)
    assert page.text(".zoomed .frame-name") == "all"


def test_shows_benchmarks_counts_and_inline_chains(page):
    page.open("show", ROOT / "tests" / "fixtures" / "version-2.hotasm", "-f", "main")
    assert page.texts(".benchmarks td") == ["2.50 ns", "lookup"]
    assert "16.8 M iterations" in page.text(".is-loop") and "16.8 M" in page.texts(".count")
    page.press("nc")
    assert "inlined next, prices.c:5" in page.text("#details") and page.texts(".count") == []


def test_shows_each_functions_threads(page, tmp_path):
    program = Program(tmp_path / "program")
    profile = program.profile()
    profile.fork(2, 1, 0)
    profile.exec(3, 0)
    for pid, count in (1, 300), (2, 100):
        for _ in range(count):
            profile.sample(program.at("add_up"), pid=pid)
    page.open("show", profile.write(tmp_path / "perf.data"))
    assert re.search(r"threads: .* (75|100)\.0%", page.text("#heading p"))

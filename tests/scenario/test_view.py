"""The terminal view, driven in tmux."""

import os
import re
import select
import signal

import pytest

import perf_file
import reported
from listing_samples import BENCHMARK
from sampled import Program
from support import ROOT, compile_c, function, refusal, report, tool
from terminal import Terminal
from test_counts import build as build_cause

CAPTURE = ROOT / "tests" / "fixtures" / "version-2.hotasm"


@pytest.fixture
def terminal(tmp_path):
    made = Terminal(tmp_path)
    yield made
    if made.is_open and "ended with" not in made.screen():
        made.press("q")
        made.shows("ended with 0, modes restored")
    made.close()


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    return reported.comparison(tmp_path_factory.mktemp("view") / reported.HOSTILE_FOLDER)


def cursor_on(terminal, pattern):
    """Waits until the one line in reverse video matches."""
    def test(screen):
        lines = [re.sub(r"\x1b\[[\d;]*m", "", line) for line in screen.splitlines()
                 if re.search(r"\x1b\[(\d+;)*7(;\d+)*m", line)]
        return len(lines) == 1 and re.search(pattern, lines[0])
    terminal.until(test, "-e", "-N")


def test_opens_on_the_table_and_code_at_its_hottest_row(terminal, sides):
    terminal.start("view", sides[0])
    screen = terminal.shows("checksum")
    assert re.search(r"60\.0%.*150 ms.*checksum", screen) and "1,000 samples" in screen
    terminal.press("Enter")
    cursor_on(terminal, r"57\.3% ███.*jne +L00")
    screen = terminal.screen()
    assert "loop of 8 instructions" in screen and "┌► L00:" in screen
    for row in function(report("show", sides[0]), "checksum")["instructions"]:
        assert " ".join(row["text"].split()) in " ".join(screen.split())
    terminal.press("n")
    cursor_on(terminal, r"28\.5%")
    terminal.press("p", "Enter")
    cursor_on(terminal, "L00: mov")
    terminal.press("BSpace")
    cursor_on(terminal, "jne")
    terminal.press("BSpace")
    terminal.shows("Function")


def test_searches_follows_calls_and_lists_callers(terminal, sides):
    terminal.start("view", sides[0])
    terminal.shows("checksum")
    terminal.press("/", "MAI", "Enter")
    assert "main" in terminal.lacks("checksum")
    terminal.press("Enter", "/", "call tally", "Enter", "Enter")
    terminal.shows("tally · 28.0%")
    terminal.press("<")
    assert re.search(r"70\.0 ms.*main", terminal.shows("Callers of tally"))
    terminal.press(">")
    assert re.search(r"150 ms.*checksum", terminal.shows("Callees of main"))


def test_follows_a_call_into_code_without_samples(terminal, tmp_path):
    program = reported.build(tmp_path, "program")
    terminal.start("view", reported.profile(tmp_path / "main.data", program, {"main": 70}, {}))
    assert "checksum" not in terminal.shows("main")
    terminal.press("Enter", "f", "call checksum", "Enter", "Enter")
    terminal.shows("checksum · no samples")


def test_switches_without_the_files(terminal, tmp_path):
    program = reported.build(tmp_path, "program")
    terminal.start("view", reported.profile(tmp_path / "perf.data", program))
    terminal.shows("checksum")
    (tmp_path / "perf.data").unlink()
    row = function(report("show", program), "checksum")["instructions"][-4]
    terminal.press("Enter")
    for key, text in (("s", "sum = sum * 33"), ("a", row["address"][2:]), ("b", row["bytes"]),
                      ("d", "34.4%"), ("d", "86.0 ms"), ("S", "%eax"), ("BSpace", "Function"),
                      ("e", "100.0% ████")):
        assert text not in terminal.screen()
        terminal.press(key)
        terminal.shows(text)
    cursor_on(terminal, r"100\.0%.*tally")


def test_highlights_a_register_in_every_width(terminal, sides):
    terminal.start("view", sides[0], "--color", "never")
    terminal.shows("checksum")
    terminal.press("Enter", "/", "movsxd", "Enter", "u")
    screen = terminal.shows("\x1b[7mesi", "-e")
    assert not re.search(r"\x1b\[(\d+;)*3\d[;m]", screen.replace("\x1b[39m", ""))


def test_a_diff_is_unified_or_side_by_side(terminal, sides):
    terminal.start("view", *sides, size=(120, 40))
    assert "new is 1.60× slower" in terminal.shows("checksum")
    terminal.press("j", "Enter", "g", "n")
    cursor_on(terminal, r"-.*add .*0x3")
    terminal.press("|")
    terminal.until(lambda screen: re.search(r"-.*add .*0x3.*\+.*add .*0x5", screen))
    terminal.press("n")
    terminal.shows("there is no later change")
    terminal.press("[")
    assert "~" in terminal.shows("checksum · 152 ms → 302 ms")
    terminal.press("x")
    assert "~" not in terminal.shows("[strict]")


def test_folds_and_unfolds(terminal, tmp_path):
    objects = [compile_c(tmp_path / f"{last}.o",
                         'asm(".globl long; .type long, @function; long: .rept 300; add $1, %eax;'
                         f'.endr; add ${last}, %ebx; ret; .size long, . - long");', "-c")
               for last in (2, 3)]
    terminal.start("view", objects[0], "--vs", objects[1])
    terminal.shows("long")
    terminal.press("Enter")
    assert "ebx, 0x3" in terminal.shows("folded")
    terminal.press("g", "Enter")
    terminal.shows("1/303")
    terminal.press("z")
    terminal.shows("folded")
    terminal.press("w")
    terminal.lacks("folded")


def test_copies_and_writes_a_selection_with_its_costs(terminal, sides, tmp_path):
    terminal.start("view", sides[0])
    terminal.shows("checksum")
    terminal.press("Enter", "v", "k", "y")
    terminal.shows("sent 2 rows")
    lines = [" ".join(line.split()) for line in terminal.clipboard().splitlines()]
    assert lines[0].startswith("checksum") and lines[2:] == ["28.5% cmp rdx, rdi", "57.3% jne L00"]
    terminal.press("W", "rows.md", "Enter")
    rows = function(report("show", sides[0]), "checksum")["instructions"]
    terminal.shows(f"wrote {len(rows)} rows")
    written = (tmp_path / "rows.md").read_text()
    html = tool("cmark-gfm", tmp_path / "rows.md")
    assert html.startswith("<pre>") and "57.3%" in html
    terminal.press("v", "W", "rows.md", "Enter")
    terminal.shows("File exists")
    assert (tmp_path / "rows.md").read_text() == written


def test_the_mouse_chooses_opens_and_scrolls(terminal, sides):
    terminal.start("view", sides[0])
    y = [i for i, line in enumerate(terminal.shows("tally").splitlines()) if "tally" in line]
    terminal.click(30, y[0])
    cursor_on(terminal, "tally")
    terminal.click(30, y[0])
    terminal.shows("tally · 28.0%")
    terminal.press("g")
    terminal.click(30, 5, button=65)
    terminal.shows("keys  4/")


def test_follows_a_resize_and_lists_its_keys(terminal, sides):
    terminal.start("view", sides[0], env="LINES=24 COLUMNS=80")
    terminal.shows("checksum")
    for width, height in (5, 2), (1, 1), (150, 50):
        terminal.tmux("resize-window", "-x", width, "-y", height)
        terminal.press("Enter", "|", "BSpace")
    terminal.until(lambda screen: screen.splitlines()[-1].startswith("? keys"))
    assert reported.SPELLED in terminal.screen()
    terminal.press("?")
    terminal.shows("Callers; callees")


@pytest.mark.parametrize("how", [{"env": "LC_ALL=C NO_COLOR=1"}, {"env": "LC_ALL=C TERM=vt100"}])
def test_works_in_ascii_without_colour(terminal, sides, how):
    terminal.start("view", *sides, **how)
    assert terminal.shows("checksum").isascii()
    terminal.press("Enter")
    screen = terminal.shows("###", "-e")
    assert screen.isascii() and not re.search(r"\x1b\[(\d+;)*3[0-8][;m]", screen)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT])
def test_a_signal_leaves_the_terminal_as_it_was(terminal, sides, number):
    terminal.start("view", sides[0], env="ulimit -c 0;")
    terminal.shows("checksum")
    assert terminal.state("alternate_on") == terminal.state("mouse_any_flag") == "1"
    os.kill(terminal.pid, number)
    terminal.shows(f"ended with {128 + number}, modes restored")
    assert terminal.state("alternate_on") == terminal.state("mouse_any_flag") == "0"
    assert terminal.state("cursor_flag") == "1"


def test_it_ends_with_its_terminal(terminal, sides):
    terminal.start("view", sides[0], env="trap '' HUP;")
    terminal.shows("checksum")
    process = os.pidfd_open(terminal.pid)
    terminal.tmux("kill-server")
    terminal.is_open = False
    assert select.select([process], [], [], 60)[0]
    os.close(process)


def test_without_a_terminal_it_names_the_other_commands(terminal, sides):
    assert "hotasm show" in refusal("view", sides[0])
    assert "needs a terminal" in refusal("run", "-i", "--", "true")
    terminal.start("view", sides[0], env="TERM=dumb")
    assert "hotasm show" in terminal.shows("ended with 2, modes restored")


def test_a_gate_sets_the_status(terminal, sides):
    terminal.start("diff", "-i", "--fail-on", "changed", *sides)
    terminal.shows("checksum")
    terminal.press("q")
    terminal.shows("ended with 1")


def test_benchmarks_threads_counts_and_inlined_frames(terminal):
    terminal.start("view", CAPTURE)
    assert re.search(r"2\.50 ns lookup", terminal.shows("Benchmark"))
    terminal.press("j", "Enter", "T")
    terminal.shows("[thread prices]")
    terminal.press("Enter")
    assert "16.8 M iterations" in terminal.shows("16.8 M │")
    terminal.press("c")
    terminal.lacks("16.8 M │")
    terminal.press("i", "g")
    assert "next ← prices.c:9" in terminal.shows("keys  1/").rpartition("? keys")[0]


@pytest.mark.sampling
def test_a_comparison_ends_in_the_view_with_its_cause(terminal, tmp_path):
    program = build_cause(tmp_path, "sum")
    terminal.start("compare", "-i", "--count", "--runs", "3", "-F", "20000", f"{program} 100",
                   f"{program} 300")
    terminal.shows("Why: same code, run 3.0× as often")


def test_the_longest_change_keeps_its_unit(terminal, tmp_path):
    program = reported.build(tmp_path, "program")
    sides = [[reported.profile(tmp_path / f"{side}{run}.data", program,
                               {"checksum": samples + 30 * run}, {}) for run in range(3)]
             for side, samples in (("old", 600), ("new", 900))]
    terminal.start("view", *sides[0], "--vs", *sides[1])
    assert re.search(r"\+\d\d\.\d ms ± \d\d\.\d ms ", terminal.shows("checksum"))


def test_shows_the_costs_of_the_event_that_ranks(terminal, tmp_path):
    program = Program(tmp_path / "app")
    profile = program.profile(events=((0, 9), (0, 0)),
                              fields=perf_file.USUAL | perf_file.IDENTIFIER)
    for event, count in enumerate((400, 700)):
        for _ in range(count):
            profile.sample(program.at("main"), event=event)
    terminal.start("view", "--event", "cycles", profile.write(tmp_path / "perf.data"))
    assert "700 samples" in terminal.shows("main")


def test_one_named_side_is_enough_for_a_diff(terminal, tmp_path):
    (tmp_path / "report.md").write_text(BENCHMARK)
    terminal.start("view", "report.md", "--new-job", "2")
    terminal.shows("Base")

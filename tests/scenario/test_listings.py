"""Text listings of each dialect, however they were saved or pasted, and patches of them."""

import difflib
import gzip
import json
import random
import re

import pytest

import listing_samples as samples
from listing_samples import EXPECTED, SAMPLES
from support import function, hotasm, refusal, report


def show(text, *options):
    data = text if isinstance(text, bytes) else text.encode()
    done = hotasm("show", "--all", "--source", "--format", "json", *options, "-", input=data,
                  text=False)
    return json.loads(done.stdout)


def rows(entry):
    return [row["text"] + (f" ; {row['comment']}" if "comment" in row else "")
            for row in entry["instructions"]]


def percents(entry, event=0):
    return [row.get("percent", [0] * 9)[event] or 0 for row in entry["instructions"]]


@pytest.mark.parametrize("name", SAMPLES)
def test_each_dialect_gives_its_rows(name):
    result = show(SAMPLES[name])
    assert {entry["name"]: rows(entry) for entry in result["functions"]} == EXPECTED[name]
    assert result["warnings"] == []


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def outside_strings(change):
    return each_line(lambda line: line if ".string" in line else change(line))


PROSE = "Here is what I get. Please add a test, or\ncall me if it is not clear:\n\n"
PAGE_END = "Sign in to leave a reply"

# In the order in which they can happen to one text.
PASTINGS = {
    "decimal commas": lambda text: re.sub(r"(?<![\w.])(\d+)\.(\d\d)(?=[% ,\n])", r"\1,\2", text),
    "lost indentation": each_line(str.strip),
    "collapsed spaces": outside_strings(lambda line: " ".join(line.split())),
    "tabs as spaces": each_line(str.expandtabs),
    "trailing spaces": each_line(lambda line: line + "  "),
    "double spacing": each_line(lambda line: line + "\n"),
    "line numbers": lambda text: "".join(
        f"{number:4} {line}\n" for number, line in enumerate(text.splitlines(), 98)),
    "colours": each_line(lambda line: re.sub(r"\w+", "\x1b[1;31m\\g<0>\x1b[m", line)),
    "indented": each_line(lambda line: "    " + line),
    "fenced": lambda text: f"```asm\n{text}```\n",
    "prose around": lambda text: f"{PROSE}{text}\nThanks, and let me know.\n",
    "quoted": each_line(lambda line: "> " + line),
    "quoted twice": each_line(lambda line: ">> " + line),
    "non-breaking spaces": lambda text: text.replace(" ", "\u00a0"),
}
ENDINGS = {
    "no last newline": str.rstrip,
    "fence stuck to the end": lambda text: text.rstrip() + "```",
    "prose stuck to the end": lambda text: text.rstrip() + PAGE_END,
    "prose after the end": lambda text: f"{text.rstrip()} {PAGE_END}",
}
SAVINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16 from PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def test_utf16_without_a_byte_order_mark_is_refused_for_that(tmp_path):
    path = tmp_path / "wide.txt"
    path.write_bytes(next(iter(SAMPLES.values())).encode("utf-16-le"))
    assert "without a byte order mark" in refusal("show", path)


@pytest.mark.parametrize("name", SAMPLES)
def test_no_way_of_saving_or_pasting_changes_the_result(name):
    wanted = show(SAMPLES[name])
    ways = {**PASTINGS, **ENDINGS, **SAVINGS}
    assert [way for way, change in ways.items() if show(change(SAMPLES[name])) != wanted] == []
    chance = random.Random(name)
    for _ in range(6):
        chosen = [way for way in PASTINGS if chance.random() < 0.3] + [chance.choice([*SAVINGS])]
        text = SAMPLES[name]
        for way in chosen:
            text = ways[way](text)
        assert show(text) == wanted, chosen


def test_perf_annotate_keeps_its_figures_and_invents_none():
    result = show(samples.PERF_STDIO2)
    [event], [entry] = result["events"], result["functions"]
    assert event["name"] == "cycles:u" and entry["object"] == "till"
    assert percents(entry) == [0.5, 0, 12.25, 80, 7, 0, 0.25, 0]
    assert "size" not in entry and "samples" not in entry
    assert "target" not in entry["instructions"][6]
    text = hotasm("show", "--source", "-", input=samples.PERF_STDIO2).stdout
    assert "4000 Hz" in text and "int carry;" in text and "loop, 99.25%" in text


def test_events_as_columns_and_as_repeated_sections():
    result = show(samples.PERF_STDIO)
    assert [event["name"] for event in result["events"]] == ["cycles", "branches"]
    assert percents(result["functions"][0], 1) == [10, 0, 90, 0, 0]
    again = samples.PERF_STDIO2.replace("cycles:u", "faults").replace("80.00", "79.00")
    [entry] = show(samples.PERF_STDIO2 + again)["functions"]
    assert (percents(entry, 0)[3], percents(entry, 1)[3]) == (80, 79)


def test_perfasm_gives_shares_of_the_whole_and_tells_columns_by_their_place():
    lone = samples.PERFASM.replace(" 20.50%   10.00%", "          10.00%")
    [entry] = show(lone, "--percent", "total")["functions"]
    assert entry["tier"] == "C2"
    assert (percents(entry, 0), percents(entry, 1)) == ([11, 40, 0, 0], [12, 30, 10, 0])
    for way in ("lost indentation", "indented"):
        assert show(PASTINGS[way](lone)) == show(lone)
    [warning] = show(PASTINGS["collapsed spaces"](lone))["warnings"]
    assert "line 9" in warning and "ambiguous" in warning


def test_a_benchmark_report_has_jobs_sizes_source_and_problems():
    result = show(samples.BENCHMARK)
    assert [(entry["job"][:10], entry["size"]) for entry in result["functions"]] == [
        (".NET 8.0.1", 18), (".NET 9.0.1", 20)]
    assert {(problem["function"], problem["reason"]) for problem in result["problems"]} == {
        ("Shop.Native.Beep(Int32)", "Extern method")}
    text = hotasm("show", "--source", "-", input=samples.BENCHMARK).stdout
    assert "return items.Sum();" in text and "^^^" not in text


@pytest.mark.parametrize("choice, sizes", [
    ([], (18, 20)), (["--base-job", "2", "--new-job", "1"], (20, 18)),
    (["--base-job", "9.0", "--new-job", "8.0"], (20, 18))])
def test_two_jobs_of_one_report_are_compared(choice, sizes):
    pair = function(report("diff", *choice, "-", input=samples.BENCHMARK), "Shop.Bench.Tally()")
    assert (pair["status"], pair["base"]["size"], pair["new"]["size"]) == ("changed", *sizes)


def test_an_alias_finds_its_function():
    assert [entry["name"] for entry in show(samples.ASSEMBLY, "-f", "count_up")["functions"]] == [
        "tally"]


def test_bytes_are_decoded_again_in_another_syntax_and_keep_their_names():
    [entry] = show(samples.OBJDUMP, "--syntax", "intel")["functions"]
    assert rows(entry) == ["mov rax, 0x1122334455667788", "call shop::round(double)", "jne L00",
                           "ret"]
    assert entry["size"] == 18


@pytest.mark.parametrize("complaint, tools", [
    ("'as' is not recognized as an internal or external command,\noperable program or batch file."
     "\n'objdump.exe' is not recognized as an internal or external command,\n",
     ["'as'", "'objdump.exe'"]),
    ("sh: 1: as: not found\nsh: 1: objdump: not found\n", ["'as'", "'objdump'"]),
    ("sh: otool: command not found\n", ["'otool'"]),
    ("", ["no assembly instructions"])])
def test_mono_without_instructions_says_why(complaint, tools):
    message = refusal("show", "-", input=samples.MONO_HEAD + complaint)
    assert all(tool in message for tool in tools)


def test_interleaved_methods_are_reported_and_not_misread():
    head, foot = "; Assembly listing for method {}\n", "; Total bytes of code {}\n"
    text = (head.format("A:One()") + "       push     rbx\n" + head.format("A:Two()") +
            "       ret\n" + foot.format(1) + "       pop      rbx\n" + foot.format(2) +
            samples.JIT_DISASM)
    result = show(text)
    assert "line 3" in result["warnings"][0] and "interleaved" in result["warnings"][0]
    assert [entry["name"] for entry in result["functions"] if entry.get("instructions")] == [
        "Shop.Till:Tally(int):double"]


def test_a_programs_own_output_is_not_code():
    noisy = samples.JIT_DISASM.replace("G_M4711_IG02:\n", "G_M4711_IG02:\nadd 3 items to cart\n")
    result = show("Starting..." + noisy)
    assert result["functions"] == show(samples.JIT_DISASM)["functions"]
    assert ["line 13" in warning for warning in result["warnings"]] == [True]


def test_a_label_that_stands_twice_is_called_ambiguous():
    result = show(samples.BARE + samples.BARE)
    assert "line 8" in result["warnings"][0] and "ambiguous" in result["warnings"][0]


@pytest.mark.parametrize("content, words", [
    (b"lalala\n", "no assembly instructions"),
    (PROSE.encode() * 3, "no assembly instructions"),
    (b"int main(void)\n{\n    int i;\n    return add(i, 1);\n}\n", "no assembly instructions"),
    (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "no kind of file")])
def test_what_is_no_listing_is_refused_with_what_was_expected(tmp_path, content, words):
    (tmp_path / "notes").write_bytes(content)
    message = refusal("show", tmp_path / "notes")
    assert all(part in message for part in ("notes", words, "perf.data", "ELF", "JitDisasm"))


def test_a_huge_line_is_refused():
    assert "line 2 is longer" in refusal("show", "-", input="ret\n" + "a" * 10_000_000)


def test_options_override_what_is_detected():
    text = "add r0, r1, r2\nbx lr\n"
    assert show(text)["functions"][0]["arch"] == "arm"
    assert show(text, "--arch", "thumb")["functions"][0]["arch"] == "thumb"
    marked = "; Total bytes of code 5\n" + samples.EXPLORER
    assert len(show(marked, "--dialect", "assembly")["functions"]) == 2
    assert "objdump" in refusal("show", "--dialect", "cobol", "-", input=text)


def patch_of(base, new, context=1000):
    return "".join(difflib.unified_diff(base.splitlines(True), new.splitlines(True), "a/code",
                                        "b/code", n=context))


@pytest.mark.parametrize("name, old, new", [
    ("PERF_STDIO2", "dec      rsi", "sub      rsi,0x1"), ("JIT_DISASM", "dec ", "inc "),
    ("OBJDUMP", "jne ", "je  "), ("ASSEMBLY", "decl", "incl"), ("BARE", "#8", "#16")])
def test_a_patch_compares_as_its_two_files_do(tmp_path, name, old, new):
    def pairs(*inputs, **options):
        return [(pair["name"], pair["status"], pair["rows"])
                for pair in report("diff", *inputs, **options)["functions"]]

    changed = SAMPLES[name].replace(old, new)
    (tmp_path / "base").write_text(SAMPLES[name])
    (tmp_path / "new").write_text(changed)
    wanted = pairs(tmp_path / "base", tmp_path / "new")
    assert [status for _, status, _ in wanted] == ["changed"]
    patch = patch_of(SAMPLES[name], changed)
    headless = patch.split("\n", 3)[3]
    for text in (patch, headless, PASTINGS["quoted"](f"{PROSE}```diff\n{headless}```\n")):
        assert pairs("-", input=text) == wanted


@pytest.mark.parametrize("name", ["JIT_DISASM", "JIT_DISASM_ARM64"])
def test_a_patch_that_only_adds_comments_is_equivalent(name):
    plain = re.sub(r" +(;|//) (data|box) for.*", "", SAMPLES[name])
    patch = patch_of(plain, SAMPLES[name], context=3)
    assert [pair["status"] for pair in report("diff", "--all", "-", input=patch)["functions"]] == [
        "equivalent"]
    assert "for Shop.Till:s_" in hotasm("diff", "--strict", "-", input=patch).stdout
    assert "this is a diff" in show(patch)["warnings"][0]


def test_folders_of_dasm_files_are_compared_by_each_metric(tmp_path):
    def method(size, prolog, score, count):
        return (f"; Assembly listing for method A:Run()\n; Total bytes of code {size}, prolog size "
                f"{prolog}, PerfScore {score}, instruction count {count} for method A:Run()\n")

    for side, text in (("base", method(100, 7, "20.50", 31)), ("new", method(90, 9, "41,00", 62))):
        (tmp_path / side).mkdir()
        (tmp_path / side / "a.dasm").write_text(text)
    for metric, change in (("size", "10.0%"), ("prolog", "28.6%"), ("perfscore", "100.0%"),
                           ("instructions", "+31")):
        assert change in hotasm("diff", "--metric", metric, tmp_path / "base",
                                tmp_path / "new").stdout


@pytest.mark.parametrize("name", SAMPLES)
def test_own_markdown_and_captures_read_back(tmp_path, name):
    def gist(result):
        return [(entry["name"], entry.get("tier"), entry.get("job"), entry.get("size"),
                 rows(entry), percents(entry)) for entry in result["functions"]]

    wanted = gist(show(SAMPLES[name]))
    markdown = hotasm("show", "--all", "--format", "markdown", "-", input=SAMPLES[name]).stdout
    assert gist(show(markdown)) == wanted
    hotasm("save", "-o", tmp_path / "saved", "-", input=SAMPLES[name])
    assert gist(show((tmp_path / "saved").read_bytes())) == wanted


def test_own_text_output_is_refused_with_a_remedy():
    text = hotasm("show", "-", input=samples.PERF_STDIO2).stdout
    assert "--format markdown" in refusal("show", "-", input=text)


def test_an_excerpt_without_a_footer_ends_at_prose():
    excerpt = samples.JIT_DISASM_ARM64.replace("; Total bytes of code 24\n", "")
    result = show(f"{excerpt}\nThe loop that I expected is this one.\n\n{samples.BARE}")
    assert [len(entry["instructions"]) for entry in result["functions"]] == [6, 5]


def test_newer_and_rarer_spellings_of_perf_annotate():
    capstone = """\
 Percent |\tSource code & Disassembly of till for cycles:P (9 samples, percent: local period)
         : 0     0x1140 <tally>:
  100,00 :   1140:        decl    %edi
    0,00 :   1142:        jne     0x1140
"""
    cycles = """\
Percent│ IPC Cycle
       │              0000000000001140 <tally>:
100.00 │2.00       0:   decl   %edi
       │2.00     1    ↑ jne    0
"""
    for text in (capstone, cycles):
        entry = function(show(text), "tally")
        assert (rows(entry), percents(entry)) == (["decl %edi", "jne L00"], [100, 0])


def test_a_raw_binary_has_code_in_its_made_up_data_section():
    raw = samples.OBJDUMP.replace("elf64-x86-64", "binary").replace(".text", ".data")
    assert len(function(show(raw), "tally")["instructions"]) == 4

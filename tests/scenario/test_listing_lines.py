"""Every line of a listing is accounted for: read, warned of, or refused by name."""

import random
import re

import pytest

import listing_samples as samples
from listing_samples import EXPECTED, SAMPLES
from support import PROGRAMS, function, hotasm, refusal, report, tool

HARMLESS = {"identical", "equivalent"}


def show(text):
    return report("show", "--all", "-", input=text)


def statuses(tmp_path, base, new):
    (tmp_path / "base").write_text(base)
    (tmp_path / "new").write_text(new)
    if hotasm("show", tmp_path / "new", status=None).returncode:
        return {"refused"}
    return {pair["status"] for pair in
            report("diff", "--all", tmp_path / "base", tmp_path / "new")["functions"]}


def instruction_lines(name):
    """The index of each row's line and the place of its mnemonic, in order."""
    lines, found = SAMPLES[name].splitlines(), []
    first = next((at for at, line in enumerate(lines) if "of the scheduler" in line), 0)
    for row in (row for rows in EXPECTED[name].values() for row in rows):
        pattern = re.compile(rf"(?<![\w.;*]){re.escape(row.split()[0])}(?=\s|$)")
        places = [(at, match.span()) for at, line in enumerate(lines)
                  if at >= first and "__" not in line and (match := pattern.search(line))]
        # How many steps an address takes depends on where things were loaded.
        if row.split()[0] not in ("nop", "align", "movk"):
            found += [place for place in places if place not in found][:1]
    return sorted(found)


def edits(line, span, chance):
    start, end = span
    others = ["ADDL", "NEGQ"] if line[start].isupper() else ["neg", "not"]
    yield ""
    yield line[:start] + chance.choice(others) + line[end:] + "\n"
    operands = re.split(r" ;|\t;| //| # | \(| <", line[end:])[0]
    if number := re.search(r"(?<=[$#])(0x)?\d", operands):
        at = end + number.end()
        yield line[:at] + str(chance.randrange(1, 10)) + line[at:] + "\n"


@pytest.mark.parametrize("name", sorted(set(SAMPLES) - {"MONO_ALLOCATOR"}))
def test_no_edit_of_one_instruction_is_harmless(tmp_path, name):
    chance, lines = random.Random(name), SAMPLES[name].splitlines(True)
    places = instruction_lines(name)
    assert len(places) >= 2
    missed = [edited or lines[index] for index, span in places
              for edited in edits(lines[index].rstrip("\n"), span, chance)
              if statuses(tmp_path, SAMPLES[name],
                          "".join([*lines[:index], edited, *lines[index + 1:]])) <= HARMLESS]
    assert missed == []


@pytest.mark.parametrize("stray", ["?? 12 %%", "this is not code at all"])
@pytest.mark.parametrize("name", sorted(set(SAMPLES) - {
    "MONO_ALLOCATOR", "JIT_DUMP", "PERF_STDIO2", "MSVC", "VISUAL_STUDIO"}))
def test_a_line_that_is_not_understood_is_named_and_leaves_doubt(tmp_path, name, stray):
    """Those left out have source text or a compiler's remarks between their rows."""
    lines = SAMPLES[name].splitlines(True)
    index = instruction_lines(name)[1 if name == "PERFASM" else -1][0]
    text = "".join([*lines[:index], f"       {stray}\n", *lines[index:]])
    result = show(text)
    if any(stray in row.get("source", {}).get("text", "") for entry in report(
            "show", "--all", "--source", "-", input=text)["functions"]
           for row in entry["instructions"]) and not result["warnings"]:
        assert any("source" in row for entry in report(
            "show", "--all", "--source", "-", input=SAMPLES[name])["functions"]
            for row in entry["instructions"])
        return
    assert [f"line {index + 1}:" in warning for warning in result["warnings"]] == [True]
    assert "unverified" in statuses(tmp_path, text, text)


def test_a_capture_keeps_the_doubt(tmp_path):
    (tmp_path / "text").write_text(samples.EXPLORER.replace("        dec", "  ??\n        dec"))
    hotasm("save", "-o", tmp_path / "capture", tmp_path / "text")
    hotasm("diff", "--fail-on", "changed", tmp_path / "capture", tmp_path / "capture", status=1)


@pytest.mark.parametrize("row",
                         ["incl visits", "pushl limit", "83C005 add eax, 5", "ff c0 inc eax"])
@pytest.mark.parametrize("place", range(3))
def test_bare_symbols_and_code_bytes(row, place):
    rows = ["movl %esp, %ebp", "popl %ebp"]
    rows.insert(place, row)
    result = show("note:\n" + "".join(f"\t{each}\n" for each in rows))
    assert len(function(result, "note")["instructions"]) == 3 and not result["warnings"]


@pytest.mark.parametrize("wrap", ["```\n{}```\nThen:\n", "#+begin_src\n{}#+end_src\n",
                                  "<pre>\n{}</pre>\n"])
def test_one_document_holds_every_dialect(wrap):
    names = ["PERF_TUI", "OBJDUMP", "JIT_DISASM", "LLDB", "EXPLORER", "V8", "GO_COMPILER", "MSVC"]
    result = show("".join(wrap.format(SAMPLES[name]) for name in names))
    assert sorted(len(entry["instructions"]) for entry in result["functions"]) == sorted(
        len(rows) for name in names for rows in EXPECTED[name].values())
    assert not result["warnings"]


def test_a_tools_first_line_starts_its_dialect():
    names = ["PERF_STDIO", "JIT_DISASM", "LLDB", "HOTSPOT", "V8"]
    result = show("\n".join(SAMPLES[name] for name in names))
    assert sorted(entry["name"] for entry in result["functions"]) == sorted(
        each for name in names for each in EXPECTED[name])


def test_perf_counts_need_no_header():
    [entry] = show("      0000000000001150 <tally>:\n   9   0:   add  (%rdi),%eax\n"
                   "            dec  %rsi\n  31      ↑ jne  0\n          ← ret\n")["functions"]
    assert [row["samples"][0] for row in entry["instructions"]] == [9, 0, 31, 0]


def test_a_relocation_is_no_instruction():
    [entry] = show("Percent│\n       │    0000000000000010 <tally>:\n 40.00 │      call   5\n"
                   "       │  11: R_X86_64_PLT32 puts-0x4\n 60.00 │      add    (%rax),%esi\n"
                   )["functions"]
    assert [row["text"] for row in entry["instructions"]] == ["call puts", "add (%rax),%esi"]


def test_pprofs_times_are_kept():
    result = show(samples.PPROF)
    assert [row["percent"][0] for row in result["functions"][0]["instructions"]][:2] == [
        pytest.approx(2.44, abs=0.01), pytest.approx(97.56, abs=0.01)]


def test_perfasms_tables_alone():
    result = show("....[Hottest Regions]....\n"
                  " 80.00%  c2, level 4  shop.Till::tally, version 5 (40 bytes)\n"
                  " 15.00%  libjvm.so  Heap::grow (9 bytes)\n....\n")
    assert "shop.Till::tally" in str(result) and "Heap::grow" in str(result)


@pytest.mark.parametrize("target, name", [
    ("powerpc64le-linux-gnu", "PowerPC"), ("powerpc-linux-gnu", "PowerPC"),
    ("mips-linux-gnu", "MIPS"), ("mips64el-linux-gnuabi64", "MIPS"), ("s390x-linux-gnu", "s390"),
    ("sparcv9", "SPARC"), ("wasm32", "WebAssembly"), ("avr", "AVR"), ("hexagon", ""), ("bpf", "")])
def test_another_instruction_set_is_refused_as_such(tmp_path, target, name):
    source = ("long g(long); long f(long *a, int n) "
              "{ long s = 0; while (n--) s += g(a[n]) * 3; return s; }")
    compiler = ["clang", f"--target={target}", "-O1", "-w", "-fintegrated-as", "-xc", "-"]
    message = refusal("show", "-", input=tool(*compiler, "-S", "-o-", input=source))
    assert "instruction set" in message and name in message
    tool(*compiler, "-c", "-o", tmp_path / "f.o", input=source)
    assert "instruction set" in refusal(
        "show", "-", input=tool("llvm-objdump", "-d", tmp_path / "f.o"))


def test_an_assemblers_listing_is_refused_by_name(tmp_path):
    text = tool("gcc", "-O2", "-c", "-Wa,-adhln", "-o", tmp_path / "o", PROGRAMS / "listed.c")
    assert "assembler's listing" in refusal("show", "-", input=text)


def test_two_columns_are_refused_by_name(tmp_path):
    (tmp_path / "a").write_text(samples.EXPLORER)
    (tmp_path / "b").write_text(samples.EXPLORER.replace("eax", "ecx"))
    assert "side by side" in refusal("show", "-", input=tool("pr", "-mt", "-w120", "a", "b",
                                                             cwd=tmp_path))

"""Copied stacks, branch records, perf script, callgrind and pprof, against the tools themselves."""

import collections
import gzip
import os
import random
import re

import pytest

import perf_file
from perf_file import BRANCHES, CALLCHAIN, USUAL, PerfFile
from support import PROGRAMS, compile_c, function, hotasm, refusal, report, tool

ANY_BRANCH, OPEN_CALLS = 1 << 3, 1 << 11


def build(folder, *flags):
    return compile_c(folder / "deep", PROGRAMS / "deep.c", "-fomit-frame-pointer", *flags)


def record(program, *options):
    tool("perf", "record", "-q", "-N", "-e", "cpu-clock", "-F", "999", *options,
         "-o", program.parent / "perf.data", program)
    return program.parent / "perf.data"


def stacks(*inputs):
    lines = hotasm("show", "--format", "folded", *inputs).stdout.splitlines()
    return {line.rpartition(" ")[0]: int(line.rpartition(" ")[2]) for line in lines}


def costs(*inputs, name="spin"):
    return {row["offset"]: row["samples"][0]
            for row in function(report("show", "--all", *inputs), name)["instructions"]}


@pytest.mark.sampling
@pytest.mark.parametrize("flags", [[], ["-O0"], ["-static"], ["-fuse-ld=lld"]])
def test_copied_stacks_are_unwound_as_perf_does(tmp_path, flags):
    profile = record(build(tmp_path, *flags), "--call-graph", "dwarf")
    own = {"main", "descend", "spin", "order", "on_signal"}
    wanted, found = collections.Counter(), collections.Counter()
    for sample in tool("perf", "script", "-i", profile, "--no-inline", "-Fip,sym").split("\n\n"):
        names = [line.split()[1] for line in reversed(sample.strip().splitlines())]
        wanted[tuple(name for name in names if name in own)] += names[-1:] == ["spin"]
    for stack, count in stacks(profile).items():
        if stack.endswith(";spin"):
            found[tuple(name for name in stack.split(";") if name in own)] += count
    assert ("main", *["descend"] * 4, "spin") in found and ("main", "on_signal", "spin") in found
    assert all(stack[0] == "main" for stack in found)
    assert sum(found.values()) == sum(wanted.values())
    assert {stack for stack in +wanted if stack[0] == "main"} <= set(found)
    assert stacks(profile) == stacks("--threads", "1", profile)


@pytest.mark.sampling
@pytest.mark.parametrize("flags", [[], ["-no-pie"], ["-fuse-ld=lld"]])
@pytest.mark.parametrize("options", [[], ["-g"], ["--call-graph", "dwarf"]])
def test_perf_script_gives_what_its_profile_does(tmp_path, flags, options):
    profile = record(build(tmp_path, "-g", *flags), *options)
    for shown in ([], ["--header", "--show-mmap-events", "--show-task-events", "-F+pid"]):
        text = tool("perf", "script", "-i", profile, *shown)
        (tmp_path / "script").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
        assert costs(tmp_path / "script") == costs(profile)
        assert report("top", "-", input=text)["events"][0]["samples"] == \
            report("top", profile)["events"][0]["samples"]
    if "dwarf" in options:
        assert any("main;descend;descend" in stack for stack in stacks(tmp_path / "script"))


@pytest.mark.sampling
def test_names_outlive_the_binary_and_another_build_lends_no_code(tmp_path):
    program = build(tmp_path)
    profile = record(program)
    (tmp_path / "script").write_text(tool("perf", "script", "-i", profile))
    wanted = function(report("top", profile), "spin")["samples"]
    for change, words in ((lambda: build(tmp_path, "-O0"), "newer than the profile"),
                          (lambda: os.utime(program, (0, 0)), "another build"),
                          (program.unlink, "binary missing")):
        change()
        result = report("show", tmp_path / "script")
        assert function(result, "spin")["samples"] == wanted
        assert not function(result, "spin").get("instructions") and words in str(result)
    assert "binary missing" in refusal("show", "-f", "descend", profile)


@pytest.mark.sampling
def test_a_pprof_profile_reads_back_as_it_was_written(tmp_path):
    profile = record(build(tmp_path), "--call-graph", "dwarf")
    hotasm("show", profile, "-o", tmp_path / "cpu.pb.gz")
    assert costs(tmp_path / "cpu.pb.gz") == costs(profile)
    assert stacks(tmp_path / "cpu.pb.gz") == stacks(profile)
    cut = gzip.decompress((tmp_path / "cpu.pb.gz").read_bytes())[:-3]
    assert b"cut off" in refusal("show", "-", input=cut, text=False)


def count(program, *options, name="counts"):
    tool("valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={program.parent / name}",
         *options, program, "1")
    return program.parent / name


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("counted"))


def test_callgrinds_counts_are_the_same_however_they_are_written(program):
    plain = count(program, "--dump-instr=yes", "--dump-line=no", "--compress-pos=no",
                  "--compress-strings=no", "--separate-recs=1", name="plain")
    wanted, is_own = collections.Counter(), False
    for line in re.sub(r"calls=.*\n.*\n", "", plain.read_text()).splitlines():
        is_own = line == "fn=spin" if line.startswith("fn=") else is_own
        if is_own and line.startswith("0x"):
            wanted[int(line.split()[0], 16)] += int(line.split()[1])
    packed = count(program, "--dump-instr=yes", "--collect-jumps=yes", "--branch-sim=yes",
                   "--combine-dumps=yes", "--dump-every-bb=3000000")
    for path in (plain, packed):
        result = report("show", "--all", path)
        entry = function(result, "spin")
        assert {int(row["address"], 16): row["executions"] for row in entry["instructions"]
                if row["executions"]} == wanted
        assert result["events"][0]["samples"] == sum(
            map(int, re.findall(r"^totals: (\d+)", path.read_text(), re.MULTILINE)))
        assert function(result, "descend")["calls"] == 4 and not result["warnings"]
        assert any("mispredicts" in row for row in entry["instructions"]) == (path == packed)


def test_callgrind_without_addresses_gives_functions_and_the_remedy(program):
    result = report("show", count(program, name="lines"))
    assert function(result, "spin")["samples"][0] > 8000000 and "--dump-instr=yes" in str(result)


def test_two_callgrind_files_get_the_full_diff(tmp_path, program):
    sides = [count(each, "--dump-instr=yes", name="side")
             for each in (program, build(tmp_path, "-O0"))]
    assert function(report("diff", *sides), "spin")["status"] == "changed"
    text = hotasm("diff", "--fail-on", "instructions", *sides, status=1).stdout
    assert re.match(r"new runs [\d.]+% more instructions\n", text) and "±" not in text
    assert "as many" in hotasm("diff", "--fail-on", "changed", sides[0], sides[0]).stdout
    hotasm("save", "-o", tmp_path / "capture", sides[0])
    hotasm("diff", "--fail-on", "instructions", sides[0], tmp_path / "capture")


BRANCHING = """__asm__(".globl main; .type main, @function; main: "
    "top: test $1, %edi; fork: jz even; inc %eax; even: dec %edi; back: jnz top; site: call leaf;"
    "ret; .size main, .-main; .type leaf, @function; leaf: ret; .size leaf, 1");"""


@pytest.fixture
def branching(tmp_path):
    path = compile_c(tmp_path / "app", BRANCHING, "-no-pie")
    return path, {line.split()[2]: int(line.split()[0], 16)
                  for line in tool("nm", "--defined-only", path).splitlines()}


def test_branch_records_give_counts_rates_and_cycles(tmp_path, branching):
    path, at = branching
    file, chance, seen = PerfFile(USUAL | BRANCHES, branch_kinds=ANY_BRANCH), random.Random(4), []
    file.map(path, 0x400000, 0x2000)
    for _ in range(200):
        ways = [chance.random() < 0.25 for _ in range(8)]
        trace = [(at["back"], at["top"], 2)]
        for is_taken in ways:
            trace += [(at["fork"], at["even"], 1 | 9 << 4)] * is_taken
            trace += [(at["back"], at["top"], 2 | 3 << 4)]
        seen += ways
        file.sample(at["top"], branches=trace[::-1])
    hotasm("save", "-o", tmp_path / "capture", file.write(tmp_path / "perf.data"))
    for source in ("perf.data", "capture"):
        entry = function(report("show", "--all", tmp_path / source), "main")
        test, fork, inc, _, back, call, _ = entry["instructions"]
        assert [row["executions"] for row in (test, fork, inc, back, call)] == [
            1600, 1600, 1600 - sum(seen), 1600, 0]
        assert (fork["taken"], fork["mispredicts"], back["taken"]) == (sum(seen), sum(seen), 1600)
        assert (fork["cycles_since_branch"], back["cycles_since_branch"]) == (9, 3)
        assert "iterations" not in entry["loops"][0]
    assert f"taken {sum(seen) / 16:.0f}%" in hotasm("show", tmp_path / "capture").stdout


def test_the_processors_list_of_calls_is_a_stack(tmp_path, branching):
    path, at = branching
    file = PerfFile(USUAL | CALLCHAIN | BRANCHES, branch_kinds=OPEN_CALLS)
    file.map(path, 0x400000, 0x2000)
    file.sample(at["leaf"], stack=[perf_file.IN_USER, at["leaf"], 0x1234],
                branches=[(at["site"], at["leaf"], 0)])
    assert stacks(file.write(tmp_path / "perf.data")) == {"main;leaf": 1}


def test_counters_fill_the_columns_of_counts(tmp_path, branching):
    path, at = branching
    file = PerfFile(USUAL | perf_file.ID, events=((0, 0), (0, 1), (0, 5)))
    file.map(path, 0x400000, 0x2000)
    for _ in range(100):
        for event, place, period in (0, "top", 500), (1, "top", 200), (2, "fork", 10):
            file.sample(at[place], event=event, period=period)
    fork = function(report("show", file.write(tmp_path / "perf.data")), "main")["instructions"][1]
    assert (fork["executions"], fork["mispredicts"]) == (10000, 1000)

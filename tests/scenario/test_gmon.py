"""gmon.out: real -pg programs against gprof, files written here, and --format gmon."""

import os
import random
import re
import struct

import pytest
from elf_support import BARE, code_sections, cross_compile, function_symbols
from support import PROGRAMS, compile_c, function, hotasm, need, refusal, report, tool

COUNTED = PROGRAMS / "counted.c"


def gprof(program, *profiles, command="gprof"):
    """Each function's own seconds and its calls, from the flat profile."""
    text = tool(command, "-b", program, *profiles).split("Call graph")[0]
    rows = re.findall(r"^ *[\d.]+ +[\d.]+ +([\d.]+) +(?:(\d+) +[\d.]+ +[\d.]+ +)?(\S+)$", text,
                      re.M)
    return {name: (float(seconds), int(calls or 0)) for seconds, calls, name in rows}


def assert_agrees(result, flat, names=("light", "heavy", "recurse")):
    for name in names:
        entry = function(result, name)
        assert entry["seconds"] == pytest.approx(flat[name][0], abs=0.007, rel=0.003), name
        assert entry.get("calls", 0) == flat[name][1], name


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_c(tmp_path_factory.mktemp("gmon") / "app", COUNTED, "-pg")


@pytest.mark.parametrize("arch, flags, runner", [
    ("x86_64", [], []), ("x86_64", ["-no-pie", "-O0"], []),
    ("aarch64", ["-static"], ["qemu-aarch64"]), ("x86", ["-static"], ["qemu-i386"])])
def test_real_programs_agree_with_gprof(tmp_path, arch, flags, runner):
    path = cross_compile(arch, tmp_path / "app", COUNTED, "-pg", *flags)
    tool(*runner, path, cwd=tmp_path)
    profile = tmp_path / "gmon.out"
    command = "aarch64-linux-gnu-gprof" if arch == "aarch64" else "gprof"
    flat = gprof(path, profile, command=command)
    result = report("show", "--all", profile, path)
    assert_agrees(result, flat)
    assert result["warnings"] == [] or all("samples" in text for text in result["warnings"])
    assert flat["light"][1] == 2 * flat["heavy"][1] > 0
    heavy = function(result, "heavy")
    assert sum(row["samples"][0] for row in heavy["instructions"]) == heavy["samples"][0]
    assert all(row["estimated"] for row in heavy["instructions"] if row["samples"][0])
    counts = [(row["target"], callee["calls"]) for row in function(result, "main")["instructions"]
              for callee in row.get("callees", []) if callee["name"] != "light"]
    assert counts == [("recurse", 1), ("heavy", flat["heavy"][1])]

    hotasm("show", "--format", "gmon", "-o", tmp_path / "again", profile, path)
    assert_agrees(result, gprof(path, tmp_path / "again", command=command), ["recurse"])
    assert_agrees(report("top", "--all", tmp_path / "again", path),
                  gprof(path, tmp_path / "again", command=command))


def test_files_of_several_processes_add_up(program, tmp_path):
    for _ in range(2):
        tool(program, env={**os.environ, "GMON_OUT_PREFIX": str(tmp_path / "part")})
    parts = sorted(tmp_path.iterdir())
    result = report("top", "--all", *parts, program)
    assert_agrees(result, gprof(program, *parts))
    assert function(result, "recurse")["calls"] == 2


class Gmon:
    """Writes records for a program's addresses, shifted by `bias`."""

    def __init__(self, path, order="<", pointer="Q", bias=0):
        self.order, self.pointer, self.bias = order, pointer, bias
        self.at = {name: address for name, (address, _) in function_symbols(path).items()}
        self.end = -(-max(address + size for _, address, _, size in code_sections(path)) // 4) * 4
        self.low = min(self.at.values()) // 0x10000 * 0x10000
        self.data = b"gmon" + self.pack("I12x", 1)

    def pack(self, layout, *values):
        return struct.pack(self.order + layout.replace("P", self.pointer), *values)

    def bins(self, counts):
        bins = [0] * ((self.end - self.low) // 4)
        for name, count in counts.items():
            bins[(self.at[name] + 4 - self.low) // 4] = count
        return bins

    def histogram(self, bins):
        self.data += self.pack(f"BPPII15sc{len(bins)}H", 0, self.low + self.bias,
                               self.end + self.bias, len(bins), 100, b"seconds", b"s", *bins)

    def arc(self, caller, callee, count):
        self.data += self.pack("BPPI", 1, self.at[caller] + self.bias,
                               self.at[callee] + 4 + self.bias, count)

    def usual(self, path):
        self.histogram(self.bins({"light": 100, "heavy": 300}))
        self.arc("main", "light", 70000)
        return self.write(path)

    def write(self, path):
        path.write_bytes(self.data)
        return path


def assert_usual(result):
    assert [(entry["name"], entry["seconds"], entry.get("calls"))
            for entry in result["functions"]] == [("heavy", 3, None), ("light", 1, 70000)]


def test_bins_that_straddle_functions_are_divided_as_gprof_does(program, tmp_path):
    gmon, chance = Gmon(program), random.Random(5)
    gmon.histogram([chance.randrange(1000) for _ in range((gmon.end - gmon.low) // 4 + 3)])
    gmon.arc("main", "light", 1)
    path = gmon.write(tmp_path / "gmon.out")
    result, flat = report("top", "--all", path, program), gprof(program, path)
    for name in ("light", "heavy", "main"):
        assert function(result, name)["seconds"] == pytest.approx(flat[name][0], rel=0.003)
    event = result["events"][0]
    assert event["samples"] == event["unattributed"] + sum(
        entry["samples"][0] for entry in result["functions"])


@pytest.mark.parametrize("target, order, pointer", [
    ("powerpc-linux", ">", "I"), ("aarch64_be-linux", ">", "Q"), ("i686-linux", "<", "I")])
def test_byte_orders_and_widths(tmp_path, target, order, pointer):
    source = COUNTED.read_text().replace("#include <time.h>", "").replace("clock()", "sink")
    path = compile_c(tmp_path / "app", source, f"--target={target}", "-DCLOCKS_PER_SEC=9",
                     "-static", *BARE, compiler=need("clang", "clang-19"))
    profile = Gmon(path, order, pointer).usual(tmp_path / "gmon.out")
    assert_usual(report("top", profile, path))
    assert report("top", profile)["events"][0]["samples"] == 400
    hotasm("show", "--format", "gmon", "-o", tmp_path / "again", profile, path)
    assert_usual(report("top", tmp_path / "again", path))


def test_run_time_addresses_of_old_glibc(program, tmp_path):
    profile = Gmon(program, bias=0x55d0c4a3e000).usual(tmp_path / "gmon.out")
    assert_usual(report("top", profile, program))


def test_the_bsd_form(program, tmp_path):
    gmon = Gmon(program)
    bins = gmon.bins({"light": 100, "heavy": 300})
    gmon.data = gmon.pack(f"PPIII12x{len(bins)}H", gmon.low, gmon.end, 40 + 2 * len(bins), 0x51879,
                          100, *bins) + gmon.pack("PPP", gmon.at["main"], gmon.at["light"], 70000)
    assert_usual(report("top", gmon.write(tmp_path / "gmon.out"), program))


@pytest.mark.parametrize("count", ["I", "Q"])
def test_block_records(program, tmp_path, count):
    gmon = Gmon(program)
    gmon.data += gmon.pack(f"B{count}PPPP", 2, 2, gmon.at["light"], 7, gmon.at["heavy"], 9)
    result = report("top", gmon.usual(tmp_path / "gmon.out"), program)
    assert_usual(result)
    assert [entry["samples"][1] for entry in result["functions"]] == [9, 7]


def test_without_its_executable_it_gives_totals_and_asks_for_it(program, tmp_path):
    profile = Gmon(program).usual(tmp_path / "gmon.out")
    result = report("show", profile, profile)
    assert result["events"][0]["samples"] == result["events"][0]["unattributed"] == 800
    assert ["give its executable" in problem["reason"] for problem in result["problems"]] == [True]


def test_another_executable_is_noticed(program, tmp_path):
    profile = Gmon(program).usual(tmp_path / "gmon.out")
    fixed = compile_c(tmp_path / "fixed", COUNTED, "-no-pie")
    assert "not written by" in refusal("top", profile, fixed)
    rebuilt = compile_c(tmp_path / "rebuilt", COUNTED, "-O0", "-pg")
    assert "rebuilt since" in hotasm("top", profile, rebuilt).stderr
    assert_usual(report("top", profile, fixed, rebuilt, program))


def test_cut_off_files(program, tmp_path):
    profile = Gmon(program).usual(tmp_path / "gmon.out")
    data = profile.read_bytes()
    profile.write_bytes(data[:-3])
    result = report("top", profile, program)
    assert function(result, "heavy")["seconds"] == 3 and "cut off" in result["warnings"][0]
    for size in (6, 20, 30):
        profile.write_bytes(data[:size])
        assert "cut off" in refusal("top", profile, program)


def test_diff(program, tmp_path):
    slower = Gmon(program)
    slower.histogram(slower.bins({"light": 100, "heavy": 900}))
    result = report("diff", Gmon(program).usual(tmp_path / "base"), program, "--vs",
                    slower.write(tmp_path / "new"), program)
    pair = function(result, "heavy")
    assert (pair["base"]["seconds"], pair["new"]["seconds"], pair["status"]) == (3, 9, "identical")


def test_counts_beyond_16_bits_are_written_in_full(program, tmp_path):
    gmon = Gmon(program)
    for _ in range(40):
        gmon.histogram(gmon.bins({"heavy": 60000}))
    profile = gmon.write(tmp_path / "many")
    hotasm("show", "--format", "gmon", "-o", tmp_path / "sum", profile, program)
    assert gprof(program, tmp_path / "sum")["heavy"] == (24000, 0)


@pytest.mark.sampling
def test_gprof_reads_a_recorded_profile(tmp_path):
    path = compile_c(tmp_path / "app", COUNTED)
    hotasm("record", "-e", "cpu-clock", "-o", tmp_path / "capture", "--", path)
    hotasm("show", "--format", "gmon", "-o", tmp_path / "gmon.out", tmp_path / "capture")
    result, flat = report("top", "--all", tmp_path / "capture"), gprof(path, tmp_path / "gmon.out")
    event = result["events"][0]
    for name in ("light", "heavy"):
        seconds = function(result, name)["samples"][0] * event["period"] / event["samples"] / 1e9
        assert flat[name][0] == pytest.approx(seconds, abs=0.007, rel=0.01)
    assert "needs a profile" in refusal("show", "--format", "gmon", "-o", tmp_path / "none", path)

"""--count and --estimate, against callgrind and llvm-mca."""

import json
import os
import platform
import re
import shutil
from collections import Counter

import pytest

from support import ROOT, SANITIZED, compile_c, function, hotasm, need, refusal, report, tool

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the programs are for x86")
CAUSES = ROOT / "bench" / "programs" / "causes.c"
ROUND = 1 << 16  # its iterations
DIVIDING = """
f:
.L2:
    movl (%rdi), %eax
    addl %edx, %eax
    xorl %edx, %edx
    divl %ecx
    addq $4, %rdi
    cmpq %rdi, %rsi
    jne .L2
    ret
"""


def build(folder, case, *flags):
    need("valgrind")
    return compile_c(folder / "".join([case, *flags]), CAUSES, "-g", f"-DCASE={case}", *flags)


def callgrind(folder, *command):
    """The executions of each address of work()."""
    tool("valgrind", "--tool=callgrind", "--dump-instr=yes", "--dump-line=no", "--compress-pos=no",
         "--compress-strings=no", f"--callgrind-out-file={folder}/out", *command)
    executions = Counter()
    for block in re.findall(r"^fn=work\n(.*?)\n\n", (folder / "out").read_text(), re.M | re.S):
        for address, count in re.findall(r"^(0x\w+) (\d+)", block, re.M):
            executions[int(address, 16)] += int(count)
    return executions


@pytest.mark.sampling
def test_counts_are_callgrinds_and_a_capture_keeps_them(tmp_path):
    command = [build(tmp_path, "choose"), "40", "random"]
    hotasm("record", "--count", "-o", tmp_path / "capture", "--", *command)
    work = function(report("show", tmp_path / "capture"), "work")
    rows = work["instructions"]
    assert {int(row["address"], 16): row["executions"] for row in rows if row["executions"]} == \
        callgrind(tmp_path, *command)
    loop, = work["loops"]
    assert loop["iterations"] == 40 * ROUND and 0 < loop["seconds_each"] < 1e-6
    branch = max(rows, key=lambda row: row["mispredicts"])
    assert 0.4 < branch["taken"] / branch["executions"] < 0.6
    assert branch["mispredicts"] > 0.3 * branch["executions"]


@pytest.mark.sampling
@pytest.mark.parametrize("case, flags, arguments, kind, words", [
    ("sum", [], "300", "more-work", "same code, run 3.0× as often"),
    ("choose", [], "100 random", "mispredicts", "in simulation"),
    ("gather", [], "100 far", "cache-misses", "misses the"),
    ("divide", ["-DNEW"], "100", "dependency", "div")])
def test_counts_tell_the_cause(tmp_path, case, flags, arguments, kind, words):
    need("llvm-mca")
    result = report("compare", "--count", "--runs", "3", "-F", "20000",
                    f"{build(tmp_path, case)} 100", f"{build(tmp_path, case, *flags)} {arguments}")
    cause = function(result, "work")["causes"][0]
    assert (cause["kind"], cause["measured"]) == (kind, True) and words in cause["text"]


def test_the_gate_on_instructions(tmp_path):
    program = build(tmp_path, "sum")
    for name, rounds in [("a", 50), ("b", 50), ("more", 51)]:
        hotasm("record", "--count", "-o", tmp_path / name, "--", program, rounds)
    hotasm("record", "-o", tmp_path / "none", "--", program, 50)

    def gate(other, threshold="", status=0):
        return hotasm("diff", f"--fail-on=instructions{threshold}", tmp_path / "a",
                      tmp_path / other, status=status).stderr
    gate("b")
    assert "instructions that ran grew" in gate("more", status=1)
    gate("more", "=5%")
    assert "--count" in gate("none", status=2)


SPIN = "for (volatile long i = 0; i < 3000000; i++) {}"


@pytest.mark.parametrize("body, words", [
    ('if (getenv("VALGRIND_LIB") || getenv("LD_PRELOAD")) return 3;', "ended with status 3"),
    ('if (getenv("LD_PRELOAD")) __asm__(".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0");', "AVX-512")])
def test_a_counted_run_that_fails_leaves_the_timed_report(tmp_path, body, words):
    need("valgrind")
    program = compile_c(tmp_path / "p", f"#include <stdlib.h>\nint main(void) {{ {SPIN} {body} }}")
    result = report("run", "--count", "--", program)
    assert any("no counts" in text and words in text for text in result["warnings"])
    assert "executions" not in function(result, "main")["instructions"][0]


def test_a_missing_valgrind_is_named(tmp_path):
    program = compile_c(tmp_path / "p", f"int main(void) {{ {SPIN} }}")
    result = report("run", "--count", "--", program, env={"PATH": str(tmp_path)})
    assert any("apt install valgrind" in text for text in result["warnings"])
    assert function(result, "main")["samples"][0]


@pytest.mark.sampling
@pytest.mark.skipif(SANITIZED, reason="Node cannot load a sanitized helper")
def test_jit_code_gets_no_counts():
    script = "let x = 0; for (let i = 0; i < 6e8; i++) x = (x * 31 + i) | 0"
    result = report("run", "--count", "--", need("node"), "-e", script)
    assert any("JIT code" in text for text in result["warnings"]) and result["functions"]


def test_an_estimate_is_llvm_mcas_and_marks_the_chain(tmp_path):
    program = shutil.which("llvm-mca-19") or need("llvm-mca")
    (tmp_path / "bin").mkdir()
    os.symlink(program, tmp_path / "bin" / "llvm-mca")
    (tmp_path / "f.s").write_text(".text\n.type f, @function" + DIVIDING + ".size f, .-f\n")
    tool("as", "-o", tmp_path / "f.o", tmp_path / "f.s")
    printed = tool(program, "-mcpu=znver3", "-iterations=200", input=DIVIDING.replace("ret", ""))
    cycles = int(re.search(r"Total Cycles: +(\d+)", printed)[1]) / 200
    for name in ("f.s", "f.o"):
        code = function(report("show", "--estimate", "--cpu", "znver3", tmp_path / name,
                               env={"PATH": str(tmp_path / "bin")}), "f")
        assert code["loops"][0]["estimate"] == \
            {"cycles": pytest.approx(cycles, rel=0.1), "cpu": "znver3", "bound": "dependency"}
        assert [row["mnemonic"][:3] for row in code["instructions"] if row.get("in_chain")] == \
            ["add", "div"]
    assert "nonesuch" in hotasm("show", "--estimate", "--cpu", "nonesuch", tmp_path / "f.o",
                                status=None).stderr
    assert "llvm" in hotasm("show", "--estimate", tmp_path / "f.o", status=None,
                            env={"PATH": str(tmp_path)}).stderr


@pytest.mark.parametrize("target", ["aarch64-linux-gnu", "riscv64-linux-gnu",
                                    "arm-linux-gnueabihf"])
def test_foreign_loops_get_estimates(tmp_path, target):
    need("llvm-mca")
    source = "int f(int *p, int n) { int h = 1; while (n--) h = h * *p++ + 3; return h; }"
    code = compile_c(tmp_path / "f.o", source, "-c", compiler=f"{target}-gcc")
    loop, = function(report("show", "--estimate", code), "f")["loops"]
    assert 2 <= loop["estimate"]["cycles"] < 20


def test_the_gate_needs_counts(tmp_path):
    code = compile_c(tmp_path / "f.o", "int f(void) { return 1; }", "-c")
    assert "--count" in refusal("diff", "--fail-on", "instructions", code, code)


def test_a_capture_of_version_2_opens_whole():
    path = ROOT / "tests" / "fixtures" / "version-2.hotasm"
    result = json.loads(hotasm("show", "--all", "--source", "--format", "json", path).stdout)
    assert result["benchmarks"] == [{"name": "lookup", "seconds": pytest.approx(2.5e-9)}]
    assert function(result, "price")["instructions"][0]["executions"] == 1 << 24
    main = function(result, "main")
    assert "main.cold" in main["aliases"]
    assert any(row["source"].get("inlined_at") for row in main["instructions"])
    assert function(report("top", "--by", "thread", path), "prices")["samples"][0] > 50
    assert report("diff", "--fail-on", "changed", path, path)["totals"]["identical"] >= 2

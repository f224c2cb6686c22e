"""Cost across inlining, own lines, and causes without counts, from samples that the test places."""

import platform
from pathlib import Path

import pytest

from sampled import Program
from support import ROOT, compile_c, function, hotasm, need, report, tool

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the rows are x86's")
CAUSES = ROOT / "bench" / "programs" / "causes.c"

HASHING = """
static inline __attribute__((always_inline)) unsigned step(unsigned h, unsigned x)
{ return (h * 31 + x) ^ h >> 3; }
static __attribute__((HOW)) inline unsigned digest(const unsigned *p, int n, unsigned m)
{
    unsigned h = 1;
    for (int i = 0; i < n; i++) h = step(h, p[i]) % m;
    return h;
}
__attribute__((noipa)) unsigned entry(const unsigned *p, int n)
{
    if (n < 0) return digest(p, -n, p[0]) + 1;
    return digest(p, n, 4096) + 2;
}
int main(int argc, char **argv) { return entry((unsigned *)argv, argc); }
"""


def loops_of(program, name):
    code = function(report("show", "-f", name, program.path), name)
    return [code["instructions"][loop["first"]:loop["last"] + 1] for loop in code["loops"]]


def has(rows, mnemonic):
    return any(row["mnemonic"] == mnemonic for row in rows)


def profiles(program, name, rows, samples, tag=""):
    """Three runs, in each of which a row has `samples(row)` samples."""
    paths = []
    for run in range(3):
        profile = program.profile()
        for row in rows:
            for _ in range(samples(row) + run):
                profile.sample(program.at(name, row["offset"]), period=10**5)
        paths.append(profile.write(Path(f"{program.path}{tag}.{run}.data")))
    return paths


@pytest.fixture(scope="module", params=["-g", "-g0"])
def inlining(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inlining")
    inlined = Program(folder / "inlined", "-DHOW=always_inline", request.param, source=HASHING)
    called = Program(folder / "called", "-DHOW=noipa", "-w", request.param, source=HASHING)
    masking, = [rows for rows in loops_of(inlined, "entry") if not has(rows, "div")]
    return (profiles(inlined, "entry", masking, lambda row: 30),
            profiles(called, "digest", loops_of(called, "digest")[0], lambda row: 90))


def test_a_callee_counts_with_its_caller_and_the_hot_loops_meet(inlining):
    inlined, called = inlining
    result = report("diff", *inlined, "--vs", *called)
    pair = function(result, "entry")
    assert "digest" not in [other["name"] for other in result["functions"]]
    assert pair["cost"] == pytest.approx(result["cost"]) and pair["verdict"] == "slower"
    assert any("digest is" in cause["text"] and "no longer inlined" in cause["text"]
               for cause in pair["causes"] if cause["kind"] == "callee")
    assert any(loop["cost"].get("base") and loop["cost"].get("new") for loop in pair["loops"])
    assert any(row["change"] == "added" and row["new"]["mnemonic"] == "div" for row in pair["rows"])


def test_inlining_is_no_slowdown_of_the_caller(inlining):
    inlined, called = inlining
    result = report("diff", "-f", "entry", "--fail-on", "slower", *called, "--vs", *inlined)
    assert result["verdict"] == "faster"


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_every_format_says_why(inlining, format):
    assert "inlined here" in hotasm("diff", "--format", format, *inlining[1], "--vs",
                                    *inlining[0]).stdout


@pytest.fixture(scope="module")
def hashing(tmp_path_factory):
    program = Program(tmp_path_factory.mktemp("own") / "p", "-DHOW=always_inline", source=HASHING)
    rows, = [rows for rows in loops_of(program, "entry") if not has(rows, "div")]
    return program, rows


def test_an_own_line_carries_what_was_inlined_into_it(hashing, tmp_path):
    program, rows = hashing
    profile = profiles(program, "entry", rows, lambda row: 40)[0]
    hotasm("save", "-o", tmp_path / "capture", profile)
    for path in (profile, tmp_path / "capture"):
        entry = function(report("show", "--source", path), "entry")
        assert [line["line"] for line in entry["lines"] if line["percent"][0] == 100] == [13]
        chains = [[(call["function"], call["line"]) for call in row["source"].get("inlined_at", [])]
                  for row in entry["instructions"] if row["samples"][0]]
        assert [("digest", 7), ("entry", 13)] in chains
    groups = {by: {row["name"]: row["samples"][0]
                   for row in report("top", "--by", by, profile)["functions"]}
              for by in ("line", "inlined", "object")}
    assert groups["line"] == {"p.c:13": 40 * len(rows)}
    assert groups["object"] == {"p": 40 * len(rows)}
    assert set(groups["inlined"]) == {"step", "digest"}


def causes(base, new, name):
    return function(report("diff", *base, "--vs", *new), name)["causes"]


def test_the_shape_of_the_samples_gives_a_likely_cause_or_none(tmp_path):
    program = Program(tmp_path / "p", "-DCASE=gather", source=CAUSES)
    rows, = loops_of(program, "work")
    load = max(i for i, row in enumerate(rows) if "[" in row["text"])
    base = profiles(program, "work", rows, lambda row: 100, "base")

    def of(samples):
        return [(cause["kind"], cause["measured"])
                for cause in causes(base, profiles(program, "work", rows, samples), "work")]
    assert of(lambda row: 400) == [("more-work", False)]
    assert of(lambda row: 3000 if row is rows[load + 1] else 100) == [("cache-misses", False)]
    assert of(lambda row: 900 if row is rows[-1] else 100) == []


def test_vectors_in_a_cold_loop_are_not_mentioned(tmp_path):
    source = """
    __attribute__((noipa)) unsigned f(unsigned *restrict to, unsigned *restrict from, int n) {
        unsigned h = 1;
        for (int i = 0; i < n; i++) to[i] = from[i] + 7;
        for (int i = 0; i < n; i++) h = (h * 33 + to[i]) % n;
        return h;
    }
    int main(void) { return 0; }"""
    sides = []
    for flag, samples in [("-O1", 50), ("-O3", 100)]:
        program = Program(tmp_path / flag[1:], flag, source=source)
        rows, = [rows for rows in loops_of(program, "f") if has(rows, "div")]
        sides.append(profiles(program, "f", rows, lambda row: samples))
    pair = function(report("diff", *sides[0], "--vs", *sides[1]), "f")
    assert "vector" not in pair["description"] + str(pair["causes"])
    assert "vectorised" in function(report("diff", tmp_path / "O1", tmp_path / "O3"),
                                    "f")["description"]


@pytest.mark.sampling
def test_a_change_in_a_library_is_told_by_the_call(tmp_path):
    source = """#include <math.h>
    volatile double x = 1.5, y = 2.5;
    __attribute__((noipa)) double square(void)
    { return VALUE + 1; }
    int main(void) { for (int i = 0; i < 6000000; i++) square(); }"""
    programs = [compile_c(tmp_path / name, source, "-g", "-fno-omit-frame-pointer",
                          f"-DVALUE={value}", "-lm")
                for name, value in [("old", "x * y"), ("new", "pow(x, y)")]]
    result = report("compare", "-g", "--runs", "5", *programs)
    assert any("under the call of pow in square, new.c:4" in cause["text"]
               for cause in function(result, "square")["causes"])


@pytest.mark.sampling
def test_inlining_is_followed_in_jit_code(tmp_path):
    (tmp_path / "Hash.java").write_text("""
    class Hash {
        static int digest(int[] data) {
            int h = 1;
            for (int x : data) h = (h * 31 + x) ^ h >>> 3;
            return h;
        }
        static int entry(int[] data) { return digest(data) + 1; }
        public static void main(String[] arguments) {
            int[] data = new int[200];
            for (int i = 0; i < 1500000; i++) data[i & 127] = entry(data);
        }
    }""")
    tool("javac", "Hash.java", cwd=tmp_path)
    java = f"{need('java')} -cp {tmp_path} -Xbatch -XX:-TieredCompilation " \
        "-XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Hash::entry"
    result = report("compare", "--runs", "2",
                    f"{java} -XX:CompileCommand=dontinline,Hash::digest Hash", f"{java} Hash")
    assert any("digest" in cause["text"] and "inlined here" in cause["text"]
               for pair in result["functions"] if "entry" in pair["name"]
               for cause in pair["causes"])

"""`hotasm diff` on real recordings: verdicts, costs of rows, rates, runs and gates."""

import pytest

from sampled import BASE, Program
from support import compile_c, function, hotasm, refusal, report

pytestmark = pytest.mark.sampling

PROGRAM = """
#include <stdlib.h>
#define APART __attribute__((noipa))
#define KEEP(x) __asm__ volatile("" : "+r"(x))
APART unsigned steady(unsigned x, long n) { while (n--) { x = x * x + 3; KEEP(x); } return x; }
APART unsigned counted(unsigned x, long n) { while (n--) { x = x * x + 5; KEEP(x); } return x; }
APART unsigned rare(unsigned x, long n) { while (n-- > 0) { x = x * x ^ 9; KEEP(x); } return x; }
APART unsigned edited(unsigned x, long n, unsigned m)
{
    while (n--) {
        x = x * 31 + 7;
#ifdef SLOW
        x = (x % m + 1000000007) % m;
#endif
        KEEP(x);
    }
    return x;
}
int main(int argc, char **argv)
{
    unsigned x = 1;
    for (int round = 0; round < 100; round++) {
        x = edited(steady(x, 150000), 150000, 1000 + argc);
        x = counted(x, 100000 * atol(argv[1]));
        if (argc > 2)
            x = rare(x, 150000);
    }
    return x == 12345 && argc == 9;
}
"""


@pytest.fixture(scope="module")
def captures(tmp_path_factory):
    """Four runs of each side. The new one divides, counts for longer and runs one more loop."""
    folder = tmp_path_factory.mktemp("costs")
    commands = {"old": [compile_c(folder / "old", PROGRAM), 1],
                "new": [compile_c(folder / "new", PROGRAM, "-DSLOW"), 5, "rare"]}
    for run in range(4):
        for side, command in commands.items():
            hotasm("record", "-e", "cpu-clock", "-o", folder / f"{side}{run}", "--", *command)
    hotasm("record", "-e", "cpu-clock", "-F", 997, "-o", folder / "slowly", "--", *commands["new"])
    return folder


def runs(folder, base="old", new="new"):
    return [*sorted(folder.glob(f"{base}?")), "--vs", *sorted(folder.glob(f"{new}?"))]


def test_the_verdict_and_what_explains_it(captures):
    result = report("diff", *runs(captures))
    assert (result["verdict"], result["runs"]) == ("slower", {"base": 4, "new": 4})
    assert 1 < result["ratio"]["low"] < result["ratio"]["value"]
    assert sum(result["per_run"]["new"]) / 4 == pytest.approx(result["cost"]["new"], rel=1e-4)
    assert [(function(result, name)["status"], function(result, name)["verdict"])
            for name in ("edited", "counted")] == [("changed", "slower"), ("identical", "slower")]
    assert function(result, "rare")["status"] == "identical"
    assert report("diff", *runs(captures, "new", "old"))["verdict"] == "faster"


def test_rows_blocks_and_loops_add_up_over_all_runs(captures):
    pair = function(report("diff", *runs(captures)), "edited")
    for side in ("base", "new"):
        assert sum(row[side]["samples"][0] for row in pair["rows"] if side in row) == \
            pair[side]["samples"][0]
        assert sum(block["cost"].get(side, 0) for block in pair["blocks"]) == \
            pytest.approx(pair["cost"][side], rel=1e-3)
        assert pair["loops"][0]["cost"][side] > 0.9 * pair["cost"][side]


def test_code_that_one_side_never_ran_says_so(captures):
    cause, = function(report("diff", *runs(captures)), "rare")["causes"]
    assert cause["kind"] == "more-work" and "newly called" in cause["text"]


def test_the_text_leads_with_the_verdict(captures):
    text = hotasm("diff", *runs(captures)).stdout
    assert "slower" in text.splitlines()[0] and "4 runs each" in text.splitlines()[0]
    assert "same code" in text and "not sampled in" not in text
    assert any("+" in line and "div" in line for line in text.splitlines())


def test_the_same_runs_are_no_change(captures):
    result = report("diff", "--fail-on", "changed", "--fail-on", "slower",
                    *runs(captures, "new", "new"))
    assert (result["verdict"], result["ratio"]["value"]) == ("no-change", 1)
    assert result["functions"] == []


def test_one_run_a_side_says_what_it_assumes(captures):
    assert "vary by 10%" in hotasm("diff", captures / "old0", captures / "new0").stdout


def test_sampling_rates_are_scaled(captures):
    result = report("diff", captures / "new0", captures / "slowly")
    assert 0.45 < result["ratio"]["value"] < 2.2


def test_shares_can_be_compared(captures):
    result = report("diff", "--per", "share", *runs(captures))
    assert result["unit"] == "percent" and function(result, "steady")["verdict"] == "faster"


def test_gates(captures):
    assert "slower" in hotasm("diff", "--fail-on", "slower=10%", *runs(captures), status=1).stderr
    hotasm("diff", "--fail-on", "slower=5000%", *runs(captures))
    hotasm("diff", "--fail-on", "slower", *runs(captures, "new", "old"))
    hotasm("diff", "--fail-on", "changed", "-f", "rare", *runs(captures))


def test_a_profile_against_a_binary_compares_the_code(captures):
    result = report("diff", captures / "old0", captures / "new")
    assert result["verdict"] == "unknown" and function(result, "edited")["status"] == "changed"
    assert "no samples" in result["warnings"][-1]


def test_other_events_are_refused(captures, tmp_path):
    done = hotasm("record", "-e", "page-faults", "--sampler", "perf", "-o", tmp_path / "faults",
                  "--", captures / "old", 1, status=None)
    if done.returncode:
        pytest.skip("perf events are forbidden here")
    assert "page-faults" in refusal("diff", captures / "old0", tmp_path / "faults")


def test_functions_of_one_name_in_two_libraries_stay_apart(tmp_path):
    loop = "unsigned {}(unsigned x) {{ for (int i = 0; i < 20000000; i++) x = {}; return x; }}\n"
    for name, step in (("one", "x * x + 3"), ("two", "x * x ^ i")):
        compile_c(tmp_path / f"{name}.so", "static " + loop.format("work", step) +
                  loop.format(f"idle_{name}", "x * x + 1") +
                  f"unsigned {name}(unsigned x) {{ return work(x) + 1; }}",
                  "-shared", "-fPIC", "-fno-inline")
    program = compile_c(
        tmp_path / "main", "unsigned one(), two(), idle_one(), idle_two();\n"
        "int main(int c) { return idle_one(c) + idle_two(c) + (c > 1 ? one(c) : two(c)) == 7; }",
        tmp_path / "one.so", tmp_path / "two.so")
    hotasm("record", "-o", tmp_path / "base", "--", program)
    hotasm("record", "-o", tmp_path / "new", "--", program, "other")
    result = report("diff", "-f", "work", tmp_path / "base", tmp_path / "new")
    assert sorted((pair["status"], pair["base"]["object"], pair["new"]["object"])
                  for pair in result["functions"]) == [("identical", "one.so", "one.so"),
                                                       ("identical", "two.so", "two.so")]


NAMESAKE = """
static __attribute__((noinline)) long step(long n) {
    volatile long sum = 0;
    for (long i = 0; i < n; i++) sum OPERATOR i;
    return sum;
}
long ENTRY(long n) { return step(n) + 1; }
"""


@pytest.mark.sampling
@pytest.mark.parametrize("keeps_binary", [True, False])
def test_static_functions_of_one_name_are_not_taken_for_each_other(tmp_path, keeps_binary):
    for name, operator in (("adding", "+="), ("mixing", "^= 3 *")):
        (tmp_path / f"{name}.c").write_text(
            NAMESAKE.replace("OPERATOR", operator).replace("ENTRY", name))
    program = compile_c(
        tmp_path / "p", "long adding(long), mixing(long);\n"
        "int main(int c, char **v) { return !(c > 1 ? mixing : adding)(50000000); }",
        tmp_path / "adding.c", tmp_path / "mixing.c")
    hotasm("record", "-o", tmp_path / "a", "--", program)
    hotasm("record", "-o", tmp_path / "b", "--", program, "mix")
    if not keeps_binary:
        program.unlink()
    assert "step [mixing.c]" in hotasm("top", tmp_path / "b").stdout
    pairs = report("diff", "--all", tmp_path / "a", tmp_path / "b")["functions"]
    assert [pair["status"] for pair in pairs if pair["name"] == "step"] == \
        ["identical" if keeps_binary else "not-sampled"] * 2


def test_a_library_that_one_side_happened_to_sample_is_not_sought_in_another(tmp_path):
    program, paths = Program(tmp_path / "app"), []
    for name, own in ("libone.so", "first"), ("libtwo.so", "second"):
        library = Program(tmp_path / name, source=f"""int {own}(int x) {{ return x + 1; }}
            int main(void) {{ return {len(own)}; }}""")
        profile = program.profile()
        profile.map(library.path, 2 * BASE, 0x10000, build_id=library.build_id)
        profile.sample(program.at("add_up"))
        profile.sample(BASE + library.at(own if paths else "main"))
        paths.append(profile.write(tmp_path / f"{own}.data"))
    pairs = report("diff", "--all", *paths)["functions"]
    assert {pair["name"]: pair["status"] for pair in pairs} == {
        "add_up": "identical", "main": "not-sampled", "second": "not-sampled"}


def test_captures_know_one_build_without_a_build_id(tmp_path):
    program = Program(tmp_path / "app", "-Wl,--build-id=none", source="""
        int sum(int x) { return x + 1; } int part(int) __asm__("sum.part.0");
        int part(int x) { return x * x; } int main(void) { return 0; }""")
    for name in "sum", "sum.part.0":
        profile = program.profile()
        profile.sample(program.at("main"))
        profile.sample(program.at(name))
        hotasm("save", "-o", tmp_path / name, profile.write(tmp_path / "perf.data"))
    pairs = report("diff", "--all", tmp_path / "sum", tmp_path / "sum.part.0")["functions"]
    assert {pair["status"] for pair in pairs} <= {"identical", "not-sampled"} and len(pairs) == 3

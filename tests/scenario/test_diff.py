"""`hotasm diff` on code without samples: pairing, noise, real changes, listings and gates."""

import pytest

from support import compile_c, function, hotasm, refusal, report, tool

NOISE = ("same", "address", "padding", "comment")

PROGRAM = """
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noipa))
#ifdef MOVED
int spare_data[777] = {1};
const char spare_text[] = "something that moves the constants";
APART int spare(int x) { __asm__(".fill 5000, 1, 0x90"); return spare_data[x] + spare_text[x]; }
#endif
int table[256] = {1};
#ifdef MOVED
int neighbour[8] = {1};
#endif
int other[64] = {2}, counter = 3;
struct point { int x, y; };
APART int first(int x) { return x * 7 + counter; }
APART int second(int x) { return x * 9 - other[x]; }
APART int sum(void) { int s = 0; for (int i = 0; i < 256; i++) s = s * 3 + table[i]; return s; }
APART int field(struct point *p) { return p->x + 1000; }
APART double scale(double x) { return x * 2.5; }
APART int choose(int x)
{
    switch (x) {
    case 0: return first(x) + 1;
    case 1: puts("one"); return 5;
    case 2: return rand() + 2;
    case 3: counter++; return 7;
    case 4: return second(x) + 3;
    }
    return 0;
}
int main(int argc, char **argv) { return choose(argc) + sum() + field(0) + (int)scale(argc); }
"""


def build(folder, name, source=PROGRAM, flags=""):
    return compile_c(folder / name, source, "-fno-toplevel-reorder", *flags.split())


def assemble(folder, name, **functions):
    """An object file of functions in Intel syntax."""
    source = folder / f"{name}.s"
    source.write_text(".intel_syntax noprefix\n" + "".join(
        f".type {label},@function\n{label}: {body}\n.size {label},.-{label}\n"
        for label, body in functions.items()))
    tool("gcc", "-c", "-o", folder / name, source)
    return folder / name


def differing(result):
    return {pair["name"]: pair["status"] for pair in result["functions"]
            if pair["status"] not in ("identical", "equivalent")}


def real_rows(pair):
    return [row for row in pair["rows"] if row["change"] not in NOISE]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("diff"), "program")


@pytest.mark.parametrize("flags", ["", "-no-pie -fno-pie", "-s", "-c", "-shared -fPIC"])
def test_moving_all_code_and_data_changes_no_function(tmp_path, flags):
    result = report("diff", "--all", build(tmp_path, "old", flags=flags),
                    build(tmp_path, "new", flags=flags + " -DMOVED"))
    assert list(differing(result).values()) == ["added"]
    assert result["verdict"] == "unknown"
    assert flags == "-c" or result["totals"]["equivalent"] >= 3


@pytest.mark.parametrize("old, new, name", [
    ("x * 7 +", "x * 11 +", "first"), ("+ 1000", "+ 1001", "field"), ("p->x", "p->y", "field"),
    ("x * 2.5", "x * 3.5", "scale"), ('"one"', '"two"', "choose"),
    ("return first(x)", "return second(x)", "choose"), ("other[x]", "table[x]", "second"),
    ("case 3: counter++; return 7;\n    case 4:", "case 4: counter++; return 7;\n    case 3:",
     "choose")])
def test_a_real_change_is_found_among_moved_code(tmp_path, program, old, new, name):
    edited = build(tmp_path, "edited", PROGRAM.replace(old, new), "-DMOVED")
    assert differing(report("diff", program, edited)) == {name: "changed", "spare": "added"}


def test_one_added_instruction_is_one_row(tmp_path):
    body = "xor eax,eax; 1: add eax,[rdi]; {} js 2f; inc eax; .p2align 4; 2: dec esi; jnz 1b; ret"
    old = assemble(tmp_path, "old", f=body.format(""))
    new = assemble(tmp_path, "new", f=body.format("imul eax,eax,3;"))
    pair = function(report("diff", old, new), "f")
    [row] = real_rows(pair)
    assert (row["change"], row["new"]["mnemonic"]) == ("added", "imul")
    for side, path in (("base", old), ("new", new)):
        assert [row[side] for row in pair["rows"] if side in row] == \
            function(report("show", path), "f")["instructions"]
    lines = hotasm("diff", old, new).stdout.splitlines()
    assert [line[0] for line in lines if line[:2] in ("+ ", "- ")] == ["+"]


def test_size_under_equal_text_and_code_under_equal_size(tmp_path):
    old = assemble(tmp_path, "old", wide="mov eax,[rdi+8]; ret", distant="1: dec edi; jnz 1b; ret",
                   level="add eax,1; ret")
    new = assemble(tmp_path, "new", wide="{disp32} mov eax,[rdi+8]; ret",
                   distant="1: dec edi; {disp32} jnz 1b; ret", level="sub eax,1; ret")
    result = report("diff", old, new)
    assert differing(result) == {"wide": "changed", "distant": "changed", "level": "changed"}
    assert [pair["name"] for pair in result["functions"]] == ["distant", "wide", "level"]


def test_renaming_and_reordering_are_one_finding_each(tmp_path):
    one, two = "mov eax,1; add eax,esi; ret", "mov eax,2; sub eax,esi; ret"
    old = assemble(tmp_path, "old", f="mov r10,rdi; add r10,1; mov rax,r10; ret",
                   g=f"test edi,edi; je 1f; {one}; 1: {two}")
    new = assemble(tmp_path, "new", f="mov r11,rdi; add r11,1; mov rax,r11; ret",
                   g=f"test edi,edi; jne 1f; {two}; 1: {one}")
    result = report("diff", old, new)
    assert differing(result) == {"f": "renamed", "g": "reordered"}
    assert function(result, "f")["renamings"] == [{"base": "r10", "new": "r11"}]
    assert {row["change"] for row in real_rows(function(result, "g"))} == {"moved"}
    text = hotasm("diff", old, new).stdout
    assert "r10 → r11" in text and "3 moved" in text and "inverted" in text
    assert "│" in hotasm("diff", "--side-by-side", old, new).stdout


def test_clones_and_renamed_functions_pair(tmp_path):
    long = "; ".join(f"imul eax,edi,{n}; xor eax,esi" for n in range(3, 15))
    old = assemble(tmp_path, "old", **{"f.isra.0": "add eax,1; ret", "before": long + "; ret",
                                       "gone": "lea eax,[rdi+1]; ret", "top": "call f.isra.0; ret"})
    new = assemble(tmp_path, "new", **{"f.isra.3": "add eax,2; ret", "after": long + "; cdq; ret",
                                       "fresh": "lea eax,[rdi+2]; ret",
                                       "top": "call f.isra.3; ret"})
    result = report("diff", "--all", old, new)
    assert differing(result) == {"f.isra.3": "changed", "after": "changed", "gone": "removed",
                                 "fresh": "added"}
    assert function(result, "after")["base"]["name"] == "before"


def test_two_functions_of_one_input(program):
    result = report("diff", program, "--base-function", "first", "--new-function", "second")
    [pair] = result["functions"]
    assert (pair["base"]["name"], pair["new"]["name"]) == ("first", "second")
    assert pair["status"] == "changed"
    assert "--base-function" in refusal("diff", program)


def test_a_vectorised_loop_is_compared_with_its_scalar_one(tmp_path):
    source = "void fill(int *t, int n, int k) { for (int i = 0; i < n; i++) t[i] += i * k; }"
    sides = (build(tmp_path, "old", source, "-c -fno-tree-vectorize"),
             build(tmp_path, "new", source, "-c -O3"))
    [pair] = report("diff", *sides)["functions"]
    assert [(loop["base"]["vector_bytes"], loop["new"]["vector_bytes"])
            for loop in pair["loops"] if "base" in loop and "new" in loop] == [(0, 16)]
    text = hotasm("diff", *sides).stdout
    assert "scalar → 128-bit vectors" in text and len(text.splitlines()) < len(pair["rows"])


def test_swapping_mirrors_and_threads_change_nothing(tmp_path, program):
    other = build(tmp_path, "other", flags="-O0 -DMOVED")
    forth, back = report("diff", program, other), report("diff", other, program)
    opposite = {"added": "removed", "removed": "added"}
    assert [(pair["name"], opposite.get(pair["status"], pair["status"]), len(pair["rows"]))
            for pair in forth["functions"]] == [
        (pair["name"], pair["status"], len(pair["rows"])) for pair in back["functions"]]
    assert forth["metric"]["regressed"] == back["metric"]["improved"] > 0
    assert len({hotasm("diff", "--threads", count, program, other).stdout for count in (1, 4)}) == 1
    assert report("diff", program, program)["functions"] == []


def test_source_lines_are_each_sides_own(tmp_path):
    old = build(tmp_path, "old", "int f(int x)\n{\n    return x * 70;\n}\n", "-c -g")
    new = build(tmp_path, "new", "\nint f(int x)\n{\n    return x * 90;\n}\n", "-c -g")
    text = hotasm("diff", "--source", old, new).stdout
    assert "- ; old.c:3  return x * 70;" in text and "+ ; new.c:4  return x * 90;" in text


@pytest.mark.parametrize("gate, forth, back", [
    ("changed", 1, 1), ("larger", 1, 0), ("larger=20%", 1, 0), ("larger=200%", 0, 0)])
def test_gates(tmp_path, gate, forth, back):
    old = assemble(tmp_path, "old", f="add eax,1; ret")
    new = assemble(tmp_path, "new", f="add eax,1; inc eax; ret")
    assert hotasm("diff", "--fail-on", gate, old, new, status=forth).stdout
    hotasm("diff", "--fail-on", gate, new, old, status=back)
    hotasm("diff", "--fail-on", gate, old, old)


def listing(folder, name, text):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(text)
    return folder / name


def test_sides_that_cannot_be_compared_are_refused(tmp_path):
    intel = listing(tmp_path, "intel", "mov eax, dword ptr [rdi]\nadd eax, esi\nret\n")
    att = listing(tmp_path, "att", "movl (%rdi), %eax\naddl %esi, %eax\nretq\n")
    arm = listing(tmp_path, "arm", "ldr w0, [x0]\nadd w0, w0, w1\nret\n")
    assert "syntax" in refusal("diff", intel, att)
    assert "architectures" in refusal("diff", intel, arm)


def dasm(name, body, size, score):
    return (f"; Assembly listing for method {name}\n; optimized code\n\nG_M1_IG01:\n{body}\n"
            f"; Total bytes of code {size}, prolog size 0, PerfScore {score}, instruction count 2, "
            f"allocated bytes for code {size} (MethodHash=1234abcd) for method {name}\n\n")


def test_added_comments_are_equivalent_and_strict_shows_them(tmp_path):
    body = "       mov      rcx, 0xD1FFAB1E{}\n       ret\n"
    old = listing(tmp_path, "old", dasm("P:F()", body.format(""), 11, 1))
    new = listing(tmp_path, "new", dasm("P:F()", body.format("      ; data for P:s_x"), 11, 1))
    third = listing(tmp_path, "third", dasm("P:F()", body.format("      ; data for P:s_y"), 11, 1))
    assert report("diff", "--fail-on", "changed", old, new)["functions"] == []
    [pair] = report("diff", "--strict", old, new)["functions"]
    assert (pair["status"], pair["rows"][0]["change"]) == ("equivalent", "comment")
    assert "; data for P:s_x" in hotasm("diff", "--strict", old, new).stdout
    assert list(differing(report("diff", new, third)).values()) == ["changed"]


def test_folders_of_sizes_rank_by_the_metric(tmp_path):
    for side, figures in (("old", [(10, 5), (100, 9), (30, 1)]),
                          ("new", [(50, 5.5), (90, 2), (30, 1)])):
        for name, (size, score) in zip("ABC", figures):
            listing(tmp_path, f"{side}/{name}.dasm", dasm(f"{name}:F()", "", size, score))
    by_size = report("diff", tmp_path / "old", tmp_path / "new")
    assert [pair["name"][0] for pair in by_size["functions"]] == ["A", "B"]
    assert by_size["metric"] == {"name": "size", "base": 140, "new": 170, "regressed": 1,
                                 "improved": 1, "unchanged": 1}
    by_score = report("diff", "--metric", "perfscore", tmp_path / "old", tmp_path / "new")
    assert [pair["name"][0] for pair in by_score["functions"]] == ["B", "A"]


def test_two_jobs_of_one_report(tmp_path):
    path = listing(tmp_path, "report.md", "".join(
        f"## .NET {job}.0.1 ({job}.0.1), X64 RyuJIT AVX2\n```assembly\n; Bench.Run()\n"
        f"       mov       eax,{job}\n       ret\n; Total bytes of code 6\n```\n\n"
        for job in (7, 8, 9)))

    def constants(*options):
        [row] = real_rows(report("diff", path, *options)["functions"][0])
        return row["base"]["text"][-1], row["new"]["text"][-1]

    assert constants() == ("7", "8")
    assert constants("--base-job", "3", "--new-job", "8.0") == ("9", "8")
    assert report("diff", path, path)["functions"] == []


def test_percentages_are_compared_without_a_verdict(tmp_path):
    def annotate(name, first, second):
        return listing(tmp_path, name, (
            " Percent |\tSource code & Disassembly of app for cycles (500 samples)\n"
            "         :\t0000000000001130 <f>:\n"
            f"   {first:.2f} :   1130:   add    %esi,%eax\n"
            f"   {second:.2f} :   1132:   imul   %eax,%eax\n    0.00 :   1135:   ret\n"))

    result = report("diff", annotate("old", 80, 20), annotate("new", 30, 70))
    assert (result["verdict"], result["unit"]) == ("unknown", "percent-of-function")
    assert result["functions"][0]["rows"][1]["cost"] == {"base": 20, "new": 70}


def test_a_function_that_only_got_a_new_name_is_listed(tmp_path):
    body = "lea eax,[rdi+rsi]; imul eax,edx; ret"
    sides = assemble(tmp_path, "old", before=body), assemble(tmp_path, "new", after=body)
    [pair] = report("diff", *sides)["functions"]
    assert (pair["base"]["name"], pair["name"], pair["status"]) == ("before", "after", "identical")


def test_one_function_that_grew_trips_the_gate_in_a_large_whole(tmp_path):
    rest = ".fill 1000,1,0x50; ret"
    sides = (assemble(tmp_path, "old", f="add eax,1; ret", g=rest),
             assemble(tmp_path, "new", f="add eax,1; inc eax; ret", g=rest))
    assert "f grew by 50.0%" in hotasm("diff", "--fail-on", "larger=10%", *sides, status=1).stderr
    hotasm("diff", "--fail-on", "larger=50%", *sides)


def test_a_jump_back_from_a_cold_part_moves_with_its_target(tmp_path):
    sides = (assemble(tmp_path, name, **{"f": f"js f.cold; {more} .Lback: inc eax; ret",
                                         "f.cold": "neg eax; jmp .Lback"})
             for name, more in (("old", ""), ("new", "cld;")))
    assert differing(report("diff", *sides)) == {"f": "changed"}


@pytest.mark.parametrize("flags", ["-dF", "-ds", "-dC", "-dCF", "-d -Mintel"])
def test_the_options_of_a_dump_change_nothing(tmp_path, flags):
    template = "_Z1fI1AIiEEvRT_"  # void f<A<int> >(A<int>&)
    code = assemble(tmp_path, "code", **{
        "main": f"mov rax,[rdi+rsi]; call {template}; ret",
        template: "1: dec edi; jnz 1b; .fill 600,1,0x50; ret"})
    sides = (listing(tmp_path, name, tool("objdump", *options.split(), code))
             for name, options in (("plain", "-d"), ("other", flags)))
    pairs = report("diff", "--all", *sides)["functions"]
    assert [pair["status"] for pair in pairs] == ["identical"] * 2


@pytest.mark.parametrize("old, new", [
    ("mov eax,[rip+v]", "mov eax,[rip+v+4]"),
    ("movabs rax,0x7f1234567890", "movabs rax,0x7f1234567990")])
def test_a_dump_of_an_object_file_hides_no_change(tmp_path, old, new):
    objects = assemble(tmp_path, "old.o", f=old), assemble(tmp_path, "new.o", f=new)
    sides = (listing(tmp_path, path.stem, tool("objdump", "-dr", path)) for path in objects)
    assert differing(report("diff", *sides)) == {"f": "changed"}


def test_a_compilers_constant_is_never_taken_for_an_address(tmp_path):
    sides = (build(tmp_path, name, f"long f(void) {{ return {value}; }}", "-S")
             for name, value in (("old", "0x7f1234567890"), ("new", "0x7f1234567990")))
    assert differing(report("diff", *sides)) == {"f": "changed"}


def test_a_linkers_mark_is_no_name_for_the_data_at_its_place(tmp_path):
    sides = (listing(tmp_path, name, "0000000000001000 <f>:\n"
                     f"    1000:\tcmpb   $0x0,0x2ff9(%rip)  # 4000 <{name}>\n    1007:\tret\n")
             for name in ("__TMC_END__", "completed.0"))
    assert differing(report("diff", *sides)) == {}

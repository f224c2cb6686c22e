"""The same objects, linked in another order, are no change."""

import random
import re
import shutil

import pytest

from support import compile_c, hotasm, need, report, tool

FILES, FUNCTIONS_IN_A_FILE = 20, 100

# Each takes its own name, two other functions and three numbers.
BODIES = [
    "switch (x) {{ case 0: return {f}(1) + {a}; case 1: return {g}(2); "
    "case 2: return {f}(x) * {b}; "
    "case 3: puts(\"case {c}\"); return 1; case 4: return {g}(7) - 1; }} return 0;",
    "switch (x) {{ case 0: return {a}; case 1: return {b}; case 2: return 7; case 3: return {c}; "
    "case 4: return 9; }} return -1;",
    "static const int t[] = {{{a}, {b}, {c}, 4, 5, 6, 7, 8}}; return t[x & 7] + {f}(x);",
    "static const char *const t[] = {{\"a{a}\", \"b{b}\", \"\", \"shared\"}}; "
    "return puts(t[x & 3]);",
    "static int (*const t[])(int) = {{{f}, {g}, {f}, {name}}}; return t[x & 3](x - {a});",
    "static int calls, last = {a}; calls += last; last = x; return calls;",
    "static int t[64]; int s = 0; for (int i = 0; i < 64; i++) s += t[i] += {f}(i); return s;",
    "return (int)(x * {a}.25 + {b}.5) + {g}(x);",
    "return printf(\"%d of {a}\\n\", x) + puts(\"shared\");",
    "counters[{c} % 16] += x; return total += {a};",
    "return x + 1;",
    "return {f}(x + 1);",
]


def source_of(file, chance):
    count = FILES * FUNCTIONS_IN_A_FILE
    lines = ["#include <stdio.h>", "extern int counters[16], total;",
             "int " + ", ".join(f"f{i}(int)" for i in range(count)) + ";"]
    for i in range(file * FUNCTIONS_IN_A_FILE, (file + 1) * FUNCTIONS_IN_A_FILE):
        numbers = (i, *chance.sample(range(count), 2))
        names = dict(zip(("name", "f", "g"), (f"f{k}" for k in numbers)))
        numbers = {letter: chance.randrange(1, 500) for letter in "abc"}
        lines.append(f"int f{i}(int x) {{ {chance.choice(BODIES).format(**names, **numbers)} }}")
    return "\n".join(lines)


@pytest.fixture(scope="module", params=["-fPIE", "-fno-pie"])
def objects(request, tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("relinking"), random.Random(1)
    sources = [source_of(file, chance) for file in range(FILES)]
    sources.append("int counters[16], total, f0(int); int main(int c) { return f0(c); }")
    return request.param, [
        compile_c(folder / f"{i}.o", source, "-c", "-w", "-fno-inline", request.param)
        for i, source in enumerate(sources)]


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_another_order_changes_no_function(tmp_path, objects, linker):
    need(f"ld.{linker}")
    flag, files = objects
    for name, order in (("one", files), ("two", random.Random(2).sample(files, len(files)))):
        tool("gcc", f"-fuse-ld={linker}", "-pie" if flag == "-fPIE" else "-no-pie", "-o",
             tmp_path / name, *order)
    hotasm("diff", "--fail-on", "changed", tmp_path / "one", tmp_path / "two")
    for name in ("one", "two"):
        tool("strip", shutil.copy(tmp_path / name, tmp_path / f"{name}.stripped"))
    totals = report("diff", tmp_path / "one.stripped", tmp_path / "two.stripped")["totals"]
    unchanged = totals["identical"] + totals["equivalent"]
    assert unchanged + totals["unverified"] == sum(totals.values()) > 2000, totals
    assert totals["unverified"] <= 0.005 * unchanged


@pytest.mark.parametrize("target, flags", [
    ("x86_64-linux-gnu", []), ("aarch64-linux-gnu", []), ("x86_64-linux-gnu", ["-s"]),
    ("aarch64-linux-gnu", ["-s"]), ("i686-linux-gnu", ["-s"]), ("arm-linux-gnueabihf", ["-s"])])
def test_the_c_library_in_another_order(tmp_path, target, flags):
    """It has thread-local variables, assembly, veneers, and text that looks like pointers."""
    compiler = need(f"{target}-gcc")
    source = """#include <locale.h>
    #include <stdio.h>
    #include <stdlib.h>
    int main(int count, char **words) {
        setlocale(LC_ALL, ""); return printf("%f", strtod(words[1], 0)) + !fopen("f", "r"); }"""
    one = compile_c(tmp_path / "one", source, "-static", *flags, compiler=compiler)
    two = tmp_path / "two"
    tool(compiler, "-O2", "-static", "-Wl,-u,fopen,-u,strtod,-u,setlocale", "-lc", f"{one}.c",
         *flags, "-o", two)
    functions = report("diff", "--all", one, two)["functions"]
    assert sum(entry["status"] == "equivalent" for entry in functions) > 200
    assert [entry["name"] for entry in functions
            if entry["status"] in ("changed", "added", "removed")] == []


def test_unoptimised_functions_may_lie_anywhere(tmp_path):
    """They are not aligned, and have a nop that aligns nothing."""
    source = "__asm__(\".text; .fill %d, 1, 0xc3\"); void f(int *p) { *p = 1; } int main() {}"
    programs = [compile_c(tmp_path / str(gap), source % gap, "-O0") for gap in range(1, 17)]
    assert "nop" in hotasm("show", "-f", "f", programs[0]).stdout
    for program in programs[1:]:
        hotasm("diff", "--fail-on", "changed", "-f", "f", programs[0], program)


ASSEMBLY = """__asm__(".text; .globl main; .type main, @function; main: mov $1, %%ecx;"
    "lea table-8(%%rip), %%rdx; 1: add (%%rdx,%%rcx,8), %%rax; inc %%ecx; cmp $3, %%ecx; jne 1b;"
    "ret; .size main, .-main; notice: .asciz \\"some words about the routines that stand here\\";"
    ".type %(next)s, @function; %(next)s: .fill 200, 1, 0xc3; .size %(next)s, 200;"
    ".section .rodata; .type v%(next)s, @object; v%(next)s: .quad 1, 2; .size v%(next)s, 16;"
    ".type table, @object; table: .quad 3, %(last)d; .size table, 16");"""


def test_neighbours_of_a_table_or_of_text_among_code_are_no_change(tmp_path):
    one, two, edited = (compile_c(tmp_path / f"{name}{last}", ASSEMBLY % dict(next=name, last=last))
                        for name, last in (("a", 4), ("b", 4), ("b", 5)))
    assert "data for table" in hotasm("show", "-f", "main", one).stdout
    hotasm("diff", "--fail-on", "changed", "-f", "main", "-f", "notice", one, two)
    hotasm("diff", "--fail-on", "changed", "-f", "main", one, edited, status=1)


@pytest.mark.parametrize("target", ["x86_64-linux-gnu", "i686-linux-gnu", "aarch64-linux-gnu",
                                    "arm-linux-gnueabihf", "riscv64-linux-gnu"])
def test_thread_local_variables_are_those_of_the_relocations(tmp_path, target):
    program = compile_c(tmp_path / "program", "int main(void) { return 0; }", "-static",
                        "-Wl,--emit-relocs,-u,strtod,-u,setlocale", compiler=need(f"{target}-gcc"))
    variables = {}  # by all their names
    for words in map(str.split, tool("readelf", "-sW", program).splitlines()):
        if words[3:4] == ["TLS"] and words[6] != "UND" and words[7][0] not in ".$":
            variables[words[7]] = words[1]
    used = [(int(words[0], 16), variables.get(words[4]))
            for words in map(str.split, tool("readelf", "-rW", program).splitlines())
            if len(words) > 4 and re.search("TLS|TPOFF|TPREL", words[2])]
    wanted, found, wrong = 0, 0, []
    for entry in report("show", "--all", program)["functions"]:
        rows = entry.get("instructions", [])
        names = {re.split("[+@]", row.get("comment", "").removeprefix("data for "))[0]
                 for row in rows}
        named = {variables[name] for name in names & variables.keys()}
        starts = {int(row["address"], 16) for row in rows}
        linked = {variable for place, variable in used if starts & set(range(place - 7, place + 1))}
        wanted, found = wanted + len(linked - {None}), found + len(linked & named)
        if named - linked and None not in linked:  # GCC reaches static ones from an anchor
            wrong.append(entry["name"])
    assert wrong == [] and wanted > 100 and found > 0.9 * wanted


def test_stripped_twins_pair_whatever_stands_before_their_letters(tmp_path):
    """Fortran passes one letter, which looks like a string only after a NUL."""
    def function(name, body):
        return f"{name}: .cfi_startproc; {body}; ret; .cfi_endproc\n"

    for name, order, before in (("one", range(20), 0), ("two", range(19, -1, -1), 0x81)):
        code = [function(f"f{i}", f"lea letter{i}(%rip), %rdi; call g{i}") for i in order]
        code += [function(f"g{i}", f"mov ${i}, %eax") for i in range(20)]
        constants = [f'.byte {before}; letter{i}: .asciz "N"; .balign 8\n' for i in order]
        (tmp_path / "a.s").write_text("".join(
            [".globl main;", function("main", "xor %eax, %eax"), *code, ".section .rodata\n",
             *constants]))
        tool("gcc", "-s", "-Wa,--noexecstack", "-o", tmp_path / name, tmp_path / "a.s")
    totals = report("diff", tmp_path / "one", tmp_path / "two")["totals"]
    assert (totals["changed"], totals["added"], totals["removed"]) == (0, 0, 0)


def test_an_arm_distance_that_waits_on_the_stack_is_no_change(tmp_path):
    source = """__asm__(".text; .thumb; .thumb_func; .type f, %%function; f: ldr r0, 2f;"
        "push {r0, r1}; pop {r2, r3}; 1: add r2, pc; ldr r0, [r2]; bx lr;"
        ".balign 4; 2: .word v - 1b - 4; .size f, .-f; .data; .fill %d; v: .word 1");
        int main(void) { return 0; }"""
    programs = [compile_c(tmp_path / str(gap), source % gap, compiler="arm-linux-gnueabihf-gcc")
                for gap in (4, 64)]
    assert [pair["status"] for pair in report("diff", "-f", "f", *programs)["functions"]] == [
        "unverified"]


@pytest.mark.parametrize("stem", ["sum__anon_%d", "camlShop__fun_%d", "shop__T%db"])
def test_functions_whose_numbers_have_shifted_pair_by_their_code(tmp_path, stem):
    def program(name, first):
        source = "".join(f"__attribute__((noipa)) int {stem % (first + i)}(int x) "
                         f"{{ return x * {3 + 2 * i} + {i}; }}" for i in range(3))
        calls = " + ".join(f"{stem % (first + i)}(x)" for i in range(3))
        return compile_c(tmp_path / name, source + f"int main(int x) {{ return {calls}; }}")
    hotasm("diff", "--fail-on", "changed", program("old", 7), program("new", 8))


def test_a_call_to_a_function_that_nim_renumbered_is_no_change(tmp_path):
    source = """const int TM__abc_%d[] = {3, 1, 4, 1};
    __attribute__((noipa)) int total__shop_%d(const int *t, int n) {
        int sum = 0; for (int i = 0; i < n; i++) sum += t[i] * t[i] ^ i; return sum; }
    int main(int n) { return total__shop_%d(TM__abc_%d, n) + 1; }"""
    programs = [compile_c(tmp_path / f"p{n}", source % (n, n, n, n)) for n in (7, 9)]
    hotasm("diff", "--fail-on", "changed", *programs)

"""One piece of code compares as unchanged, whichever tool wrote it down, and edits still show."""

import pytest

from support import compile_c, function, hotasm, need, report, tool

SOURCE = r"""
#include <stdio.h>
#include <string.h>
struct block { long words[40]; };
extern int counter, table[];
extern void (*hook)(const char *);
__attribute__((noinline)) static int l_twice(int x) { hook("main"); return x / 2 + table[x]; }
__attribute__((noinline)) static int L_add(int x) { hook(""); return x * 9 + l_twice(x); }
void clear(struct block *to, struct block *from) { *to = *from; memset(from, 0, sizeof *from); }
unsigned long halve(unsigned long x) { counter = 7; return (x >> 1) ^ 0x123456789abcdef; }
int flag(int x) { if (x & 0x8000) hook("high"); return fputs("text", stderr) + L_add(x); }
double scale(double x, int i) { return i ? 2.5 : x; }
int crash(void) { int *volatile unused, *none = 0; return none[2]; }
int pick(int x) {
    switch (x) {
    case 0: return L_add(3); case 1: return flag(2) + 1; case 2: return counter;
    case 3: return table[9] * 3; case 4: return l_twice(x) - 4; case 5: return 77; }
    return 0;
}
int sparse(int x, int y) {
    if (y != 2) return 0;
    switch (x) {
    case 0: return flag(1) + 2; case 1: return counter; case 4: return pick(2) * 5;
    case 5: return table[3]; case 9: return l_twice(4) + 1; default: __builtin_unreachable(); }
}
int main(int count, char **words) { return l_twice(count) + pick(count); }
"""
DUMPS = {"objdump": ["objdump", "-dr"], "objdump-intel": ["objdump", "-dr", "-Mintel"],
         "llvm": ["llvm-objdump", "-dr"], "llvm-intel": ["llvm-objdump", "-dr", "-Mintel"]}


def write_down(folder, form, compiler):
    built = compile_c(folder / "code.o", SOURCE, "-c", "-w", compiler=compiler)
    if form == "object":
        return built
    path = folder / form
    path.write_text(tool(need(compiler), "-O2", "-w", "-S", "-o", "-", "-xc", "-", input=SOURCE)
                    if form == "assembly" else tool(*DUMPS[form], built))
    return path


def changed(base, new):
    return [entry["name"] for entry in report("diff", "--all", base, new)["functions"]
            if entry["status"] not in ("identical", "equivalent", "unverified")]


def changed_by_row(folder, base, new, rest):
    """Of two listings of a function "f" that differ in their first row."""
    for name, row in ("base.s", base), ("new.s", new):
        (folder / name).write_text(f"f:\n\t{row}\n\t{rest}\n\tret\n")
    return changed(folder / "base.s", folder / "new.s")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("forms", [
    ("assembly", "objdump"), ("objdump", "llvm"), ("objdump-intel", "llvm-intel"),
    ("object", "assembly"), ("object", "objdump"), ("object", "llvm-intel")], ids=" ".join)
def test_two_forms_of_one_object(tmp_path, compiler, forms):
    paths = [write_down(tmp_path, form, compiler) for form in forms]
    assert changed(*paths) == []
    assert "not understood" not in hotasm("diff", *paths).stderr


@pytest.mark.parametrize("base, new, is_same", [
    ("shr %eax", "shrl $1, %eax", True), ("shr %eax", "shr $2, %eax", False),
    ("shr %eax", "shr %cl, %eax", False), ("sar eax", "sar eax, 1", True),
    ("rep stosq", "rep stos %rax, %es:(%rdi)", True), ("rep stosq", "rep stosl", False),
    ("rep stosq", "rep stos %eax, %es:(%rdi)", False),
    ("rep movsb", "rep movsb %fs:(%rsi), %es:(%rdi)", False),
    ("rep movsd", "rep movs dword ptr es:[rdi], dword ptr ds:[rsi]", True),
    ("testb $-128, %dh", "test $0x80, %dh", True),
    ("mov eax, [rdi+rsi*4]", "mov eax, dword ptr [rdi + 4*rsi]", True),
    ("mov eax, [rdi+rsi*4]", "mov eax, [rdi + 8*rsi]", False),
    ("mov eax, [rdi+rsi*2]", "mov eax, [rdi+rsi]", False),
    ("mov eax, [rdi]", "mov eax, edi", False),
    ("mov rax, [rdi]", "mov rax, rdi", False), ("mov eax, [8]", "mov eax, 8", False),
    ("mov rax, qword ptr fs:0x28", "mov rax, fs:[40]", True),
    ("mov rax, qword ptr fs:0x28", "mov rax, qword ptr ds:0x28", False),
    ("movzx eax, byte ptr [rdi]", "movzx eax, word ptr [rdi]", False),
    ("inc qword ptr [rdi]", "inc dword ptr [rdi]", False),
    ("shl byte ptr [rdi], cl", "shl qword ptr [rdi], cl", False),
    ("movl $1, (%rip)", "movl $2, (%rip)", False)])
def test_one_instruction(tmp_path, base, new, is_same):
    last = "add %rdx, %rcx" if "%" in base + new or "stos" in base else "add rcx, rdx"
    assert changed_by_row(tmp_path, base, new, last) == ([] if is_same else ["f"])


@pytest.mark.parametrize("base, new, is_same", [
    ("b.hs 1f", "b.cs 1f", True), ("b.lo 1f", "b.cs 1f", False),
    ("mov w0, #-3", "mov w0, #0xfffffffd", True), ("mov x0, #-3", "mov x0, #0xfffffffd", False)])
def test_one_instruction_of_aarch64(tmp_path, base, new, is_same):
    assert changed_by_row(tmp_path, base, new, "add x1, x1, x2\n1:") == ([] if is_same else ["f"])


PADDING = 'int first[9]; void early(int i) { first[i]++; hook("a text that comes first"); }\n'
DEFINITIONS = "int counter, table[16]; void (*hook)(const char *);"


@pytest.mark.parametrize("form", ["assembly", "objdump", "llvm-objdump"])
@pytest.mark.parametrize("target", ["x86_64-linux-gnu", "i686-linux-gnu", "aarch64-linux-gnu",
                                    "arm-linux-gnueabihf", "riscv64-linux-gnu"])
def test_listings_of_code_that_only_moved(tmp_path, target, form):
    source = SOURCE + DEFINITIONS + "int (*choose(void))(int) { return flag; }"
    padded = source.replace("void clear", PADDING + "void clear")
    for name, text in ("base", source), ("new", padded):
        built = compile_c(tmp_path / name, text, "-w", "-fno-section-anchors",
                          *["-S"] * (form == "assembly"), compiler=f"{target}-gcc")
        if form != "assembly":
            dumper = f"{target}-objdump" if form == "objdump" else need("llvm-objdump-19", form)
            built.write_text(tool(dumper, "-d", built))
    assert changed(tmp_path / "base", tmp_path / "new") == ["early"]


def test_the_gap_between_two_hunks_is_marked():
    hunk = "@@ -{0},2 +{0},2 @@\n \tmov %eax,%ebx\n-\tadd $1,%eax\n+\tadd $2,%eax\n"
    text = hotasm("diff", "-", input=hunk.format(5) + hunk.format(50)).stdout
    assert ["left out" in line for line in text.splitlines() if "mov " in line] == [False, True]


def test_special_registers_are_no_prose():
    text = tool(need("arm-linux-gnueabihf-gcc"), "-O2", "-S", "-o", "-", "-xc", "-",
                input="int less(double a, double b) { return a < b; }")
    rows = function(report("show", "--all", "-", input=text), "less")["instructions"]
    assert "vmrs" in [row["mnemonic"] for row in rows]


def test_a_string_is_not_the_table_before_it(tmp_path):
    """objdump calls it "table+0x200", by a distance that any earlier string changes."""
    for name, first in ("base", "one"), ("new", "a longer one than before"):
        source = f"""const char table[512] = {{1}}; int puts(const char *);
        int early(void) {{ return puts("{first}"); }} int late(void) {{ return puts("two"); }}
        int main(void) {{ return 0; }}"""
        built = compile_c(tmp_path / name, source, "-fno-toplevel-reorder")
        (tmp_path / f"{name}.txt").write_text(tool("objdump", "-d", built))
    assert "<table+0x" in (tmp_path / "base.txt").read_text()
    result = report("diff", tmp_path / "base.txt", tmp_path / "new.txt")
    assert function(result, "late")["status"] == "unverified"


def test_functions_with_names_like_private_labels(tmp_path):
    rows = function(report("show", "--all", write_down(tmp_path, "assembly", "gcc")),
                    "pick")["instructions"]
    assert {row.get("comment") for row in rows if "L_add" in row["text"]} == {None}


def test_a_null_pointer_in_an_object_is_no_function(tmp_path):
    rows = function(report("show", "--all", write_down(tmp_path, "object", "gcc")),
                    "crash")["instructions"]
    assert "0x8" in rows[0]["text"] and not rows[0].get("comment")


@pytest.mark.parametrize("flags", [["-c"], []], ids=" ".join)
def test_a_jump_table_goes_on_after_values_that_cannot_occur(tmp_path, flags):
    source = SOURCE + DEFINITIONS
    base, moved, edited = (
        compile_c(tmp_path / name, text, "-w", *flags, compiler="clang") for name, text in (
            ("base", source), ("moved", source.replace("int main(", PADDING + "int main(")),
            ("edited", source.replace("case 5: return table[3]", "case 7: return table[3]"))))
    assert "sparse" not in changed(base, moved)
    assert "sparse" in changed(base, edited)

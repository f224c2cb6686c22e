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
    ("shld %cl, %ebx, %esi", "shldl %ebx, %esi", True), ("fildq (%rax)", "fildll (%rax)", True),
    ("shld $1, %ebx, %esi", "shldl %ebx, %esi", False),
    ("xchg %esi, %ebx", "xchgl %ebx, %esi", True),
    ("adcl $-1, (%rax)", "adcl $0xffffffff, (%rax)", True),
    ("lock incl (%rax)", "lock\n\tincl (%rax)", True),
    ("incl (%rax)", "lock\n\tincl (%rax)", False),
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


# For each instruction set: rows that tell it, then pairs that are the same, and that differ.
ALIASES = {
    "aarch64": ("ldp x29, x30, [sp], #16\n1:", [
        ("b.hs 1f", "b.cs 1f"), ("mov w0, #-3", "mov w0, #0xfffffffd"),
        ("csel x0, x1, x2, lo", "csel x0, x1, x2, cc"), ("tbz w1, #6, 1f", "tbz x1, 6, 1f"),
        ("ldurb w1, [x0, #-8]", "ldrb w1, [x0, -8]"), ("mov w2, w3", "uxtw x2, w3"),
        ("fmov d2, #0.12500000", "fmov d2, 1.25e-1"), ("cneg x1, x2, ne", "csneg x1, x2, x2, eq"),
        ("add w1, w1, #0x10, lsl #12", "add w1, w1, 65536"), ("cmn w0, #4", "cmp w0, -4"),
        ("sshll v2.8h, v2.8b, #0", "sxtl v2.8h, v2.8b"), ("mov w0, v1.s[1]", "umov w0, v1.s[1]"),
        ("ld3 { v0.4s, v1.4s, v2.4s }, [x0]", "ld3 {v0.4s - v2.4s}, [x0]"),
    ], [
        ("b.lo 1f", "b.cs 1f"), ("mov x0, #-3", "mov x0, #0xfffffffd"),
        ("csel x0, x1, x2, lo", "csel x0, x1, x2, cs"), ("mov x2, x3", "uxtw x2, w3"),
        ("ldurb w1, [x0, #-8]", "ldrsb w1, [x0, -8]"), ("fmov d2, #0.125", "fmov d2, -1.25e-1"),
        ("cneg x1, x2, eq", "csneg x1, x2, x2, eq"), ("cneg x1, x2, ne", "csneg x1, x2, x3, eq"),
        ("add w1, w1, #0x10, lsl #12", "add w1, w1, 16"), ("cmp w0, #4", "cmp w0, -4"),
        ("ld1 {v0.4s, v1.4s}, [x0]", "ld1 {v0.4s - v2.4s}, [x0]"),
        ("ld1 {v0.s - v2.s}[1], [x0]", "ld1 {v0.s - v2.s}[2], [x0]"),
    ]),
    "arm": ("pop {r4, pc}\n1:", [
        ("add.w r2, r3, #0x10", "add r2, r3, #16"), ("adds r1, #40", "adds r1, r1, #40"),
        ("pop.w {r10, lr}", "ldmia.w sp!, {sl, lr}"), ("movlo r0, r12", "movcc r0, ip"),
        ("lsl.w r4, r1, #1", "mov.w r4, r1, lsl #1"), ("rsbs r0, r1, #0", "negs r0, r1"),
        ("ldrd r0, r1, [r3]", "ldrd r0, [r3]"), ("vpop {d8, d9, d10}", "vldm sp!, {d8-d10}"),
        ("vmov.f64 d7, #2.000000e+00", "vmov.f64 d7, #0"),
        ("vmov.f32 s0, #-1.0", "vmov.f32 s0, #240"),
        ("push {r4}", "str r4, [sp, #-4]!"), ("it hs", "it cs"), ("bl f2", "bl f2(PLT)"),
        ("mrc p15, #0, r2, c13, c0, #3", "mrc 15, 0, r2, cr13, cr0, {3}"),
    ], [
        ("adds r1, #40", "add r1, r1, #40"), ("subs r1, r2", "subs r1, r2, r1"),
        ("pop {r10, lr}", "ldmia sp, {sl, lr}"), ("movlo r0, r1", "movcs r0, r1"),
        ("lsls r4, r1, #1", "mov r4, r1, lsl #1"), ("lsr r4, r1, #1", "mov r4, r1, asr #1"),
        ("ldrd r0, r2, [r3]", "ldrd r0, [r3]"), ("vpop {d8, d10}", "vldm sp!, {d8-d10}"),
        ("vadd.f32 d0, d1, d2", "vadd.f64 d0, d1, d2"), ("push {r4}", "str r4, [sp, #-4]"),
        ("adcs r0, r1", "adchs r0, r1"),
        ("mrc p15, #0, r2, c13, c0, #3", "mrc 15, 0, r3, cr13, cr0, {3}"),
    ]),
    "riscv64": ("ld ra, 8(sp)\n1:", [
        ("beqz s8, 1f", "beq s8,zero,1f"), ("bltu a4, a5, 1f", "bgtu a5,a4,1f"),
        ("blez a4, 1f", "ble a4,zero,1f"), ("andi a5, a5, 255", "zext.b a5,a5"),
        ("lui a1, 0xc0000", "li a1,-1073741824"), ("not a1, s2", "xori a1,s2,-1"),
        ("flt.d a5, fa4, fa5", "fgt.d a5,fa5,fa4"), ("mv a0, s0", "mv x10, fp"),
    ], [
        ("bltu a0, a1, 1f", "bgtu a0,a1,1f"), ("bltz a4, 1f", "bgt a4,zero,1f"),
        ("andi a5, a5, 127", "zext.b a5,a5"), ("lui a1, 0xc0000", "li a1,3221225472"),
        ("not a1, s2", "xori a1,s2,1"), ("slt a0, a0, a1", "sgt a0,a0,a1"),
    ]),
}


@pytest.mark.parametrize("arch, base, new, is_same", [
    (arch, *pair, is_same) for arch, (_, same, other) in ALIASES.items()
    for is_same, pairs in ((True, same), (False, other)) for pair in pairs])
def test_one_instruction_of_other_sets(tmp_path, arch, base, new, is_same):
    assert changed_by_row(tmp_path, base, new, ALIASES[arch][0]) == ([] if is_same else ["f"])


def test_the_operand_that_is_marked_is_the_one_as_written(tmp_path):
    for name, number in ("base.s", 8), ("new.s", 16):
        (tmp_path / name).write_text(f"f:\n\tadds r1, #{number}\n\tpop {{r4, pc}}\n")
    rows = function(report("diff", tmp_path / "base.s", tmp_path / "new.s"), "f")["rows"]
    assert rows[0]["operands"] == [1]


@pytest.mark.parametrize("target", ["i686-linux-gnu", "aarch64-linux-gnu", "riscv64-linux-gnu"])
def test_an_object_and_its_two_disassemblies(tmp_path, target):
    source = SOURCE + """
    unsigned least(unsigned a, unsigned b, unsigned char *c) { return (a < b ? a : b) + c[-1] % 7; }
    long long wide(long long a, int n) { return __sync_fetch_and_add(&counter, 1) + (a << n); }"""
    paths = [compile_c(tmp_path / "code.o", source, "-c", "-w", compiler=f"{target}-gcc")]
    for dumper in f"{target}-objdump", need("llvm-objdump-19", "llvm-objdump"):
        paths.append(tmp_path / f"{len(paths)}.txt")
        paths[-1].write_text(tool(dumper, "-dr", paths[0]))
    assert changed(paths[0], paths[1]) == changed(paths[1], paths[2]) == []


def test_the_second_row_of_a_pair_has_the_name_of_its_first(tmp_path):
    built = compile_c(tmp_path / "code.o", SOURCE, "-c", "-w", compiler="riscv64-linux-gnu-gcc")
    text = tool("riscv64-linux-gnu-objdump", "-dr", built)
    rows = function(report("show", "--all", "-", input=text), "flag")["instructions"]
    comments = {row.get("comment") for row in rows}
    assert "code for fputs" in comments and not comments & {"data for fputs", "data for .L0"}


def test_a_callee_under_another_of_its_names(tmp_path):
    source = """__attribute__((noipa)) static int inner(int x) {{ return x * 3; }}
    int caller(int x) {{ return inner(x) + 1; }} {} int main(void) {{ return 0; }}"""
    base = compile_c(tmp_path / "base", source.format(""))
    alias = 'int outer(int) __attribute__((alias("inner")));'
    new = compile_c(tmp_path / "new", source.format(alias))
    assert "outer" in hotasm("show", "-f", "caller", new).stdout
    assert changed(base, new) == []


def test_functions_of_one_name_pair_by_their_code(tmp_path):
    bodies = ["x * x + x / 7 + (x >> 3)", "(x ^ 5) % 11 - 2"]
    for side, order in ("base", bodies), ("new", bodies[::-1]):
        parts = [compile_c(tmp_path / f"{side}{i}.o", "__attribute__((used)) static int "
                           f"same(int x) {{ return {body}; }}", "-c")
                 for i, body in enumerate(order)]
        compile_c(tmp_path / side, "int main(void) { return 0; }", *parts)
    (tmp_path / "new.txt").write_text(tool("objdump", "-d", tmp_path / "new"))
    assert "same" not in changed(tmp_path / "base", tmp_path / "new.txt")


PADDING = 'int first[9]; void early(int i) { first[i]++; hook("a text that comes first"); }\n'
DEFINITIONS = "int counter, table[16]; void (*hook)(const char *);"


@pytest.mark.parametrize("form", ["assembly", "objdump", "llvm-objdump"])
@pytest.mark.parametrize("target", ["x86_64-linux-gnu", "i686-linux-gnu", "aarch64-linux-gnu",
                                    "arm-linux-gnueabihf", "riscv64-linux-gnu"])
def test_listings_of_code_that_only_moved(tmp_path, target, form):
    source = SOURCE + DEFINITIONS + "int (*choose(void))(int) { return flag; }"
    padded = source.replace("void clear", PADDING + "void clear")
    for name, text in ("base", source), ("new", padded):
        built = compile_c(tmp_path / name, text, "-w", "-fsection-anchors",
                          *["-S"] * (form == "assembly"), compiler=f"{target}-gcc")
        if form != "assembly":
            dumper = f"{target}-objdump" if form == "objdump" else need("llvm-objdump-19", form)
            built.write_text(tool(dumper, "-d", built))
    assert changed(tmp_path / "base", tmp_path / "new") == ["early"]


ANCHORED = """static long first, last; static short between[%d]; struct { int one, two; } named;
void use(void *); void keep(void) { use(&first); use(between); use(&last); }
int sum(struct { int one, two; } *given) { return (first ^ between[1]) * last + given->%s; }
void set(void) { named.%s = 1; } int main(void) { return 0; }
__attribute__((noipa)) void use(void *unused) {}"""


@pytest.mark.parametrize("form", ["assembly", "object", "program"])
@pytest.mark.parametrize("target", ["aarch64-linux-gnu", "arm-linux-gnueabihf"])
def test_distances_from_an_anchor_in_listings(tmp_path, target, form):
    flags = {"assembly": ["-S"], "object": ["-c"], "program": []}[form]
    for name, parts in (("base", (8, "one", "one")), ("moved", (16, "one", "one")),
                        ("edited", (16, "two", "two"))):
        built = compile_c(tmp_path / name, ANCHORED % parts, "-w",
                          "-fsection-anchors", *flags, compiler=f"{target}-gcc")
        if form != "assembly":
            built.write_text(tool(f"{target}-objdump", "-dr", built))
    for other, status in ("moved", "unverified"), ("edited", "changed"):
        result = report("diff", "--all", tmp_path / "base", tmp_path / other)
        assert function(result, "sum")["status"] == status
    assert function(result, "set")["status"] in ("changed", "unverified")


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

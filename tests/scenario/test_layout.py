"""Code stays the same when only the places of its data and functions move, and not otherwise."""

import json
import re

import pytest

from elf_support import comments_of, status_of
from support import compile_c, hotasm, report, tool

X86, ARM, AARCH64 = "gcc", "arm-linux-gnueabihf-gcc", "aarch64-linux-gnu-gcc"
RISCV, I686 = "riscv64-linux-gnu-gcc", "i686-linux-gnu-gcc"
FIXED = ["-fno-pie", "-no-pie"]
UNCHANGED = ("identical", "equivalent")
PADDING = """
char more_zeros[1000], more_data[200] = {1};
const char more_constants[300] = {1};
int more_code(int i) { return more_zeros[i] * more_data[i] + more_constants[i]; }
"""


def build_both(folder, sources, *flags, compiler=X86):
    return [compile_c(folder / side, source, "-w", *flags, compiler=compiler)
            for side, source in zip(("old", "new"), sources)]


ANCHORED = """
%s
struct step { short cost, limit; int next; };
static const struct step steps[] = {{1, 2, 3}, {4, %d, 6}, {7, 8, 9}};
static const struct step others[] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
const void *keep(int i) { return i ? steps : others; }
int limit(int i) { return %s[i].%s; }
int main(void) { return 0; }
"""
EARLIER = "static const int first[] = {9, 8, 7, 6}; int pick(int i) { return first[i]; }"


@pytest.mark.parametrize("flags", [["-c"], ["-c", "-fno-pie"], [], FIXED], ids=" ".join)
@pytest.mark.parametrize("compiler", [ARM, AARCH64])
@pytest.mark.parametrize("edit, is_same", [
    ((5, "steps", "limit"), True), ((50, "steps", "limit"), False),
    ((5, "others", "limit"), False), ((5, "steps", "cost"), False)])
def test_another_variable_at_the_anchor(tmp_path, compiler, flags, edit, is_same):
    sources = ANCHORED % ("", 5, "steps", "limit"), ANCHORED % (EARLIER, *edit)
    programs = build_both(tmp_path, sources, "-fno-ipa-icf", *flags, compiler=compiler)
    # AArch64 leaves the anchor in x1, which could hold half of a result.
    same = (*UNCHANGED, "unverified") if compiler == AARCH64 else UNCHANGED
    assert status_of("limit", *programs) in (same if is_same else ["changed"])


FAR = """static char %s path[1500], name[1500], tail[1500];
void use(char *, char *, int);
void keep(int i) { use(path, tail, i); }
int check(void) { use(name, path, 0); return name[%d] + tail[0] + name[1]; }"""


@pytest.mark.parametrize("flags", [["-c"], ["-c", "-fno-pie"]], ids=" ".join)
@pytest.mark.parametrize("index", [0, 2])
def test_an_anchor_in_the_middle_of_a_variable(tmp_path, flags, index):
    """RISC-V's second anchor is 2048 bytes into the file's variables."""
    sources = FAR % ("", 0), FAR % ("first[40] __attribute__((used)),", index)
    programs = build_both(tmp_path, sources, "-fsection-anchors", *flags,
                          compiler=RISCV)
    assert (status_of("check", *programs) == "changed") == bool(index)


SPILLED = """__asm__(".text; .type get, %%function; get: sub sp, sp, 16; adrp x1, anchor;"
    "add x1, x1, :lo12:anchor; str x1, [sp, 8]; mov x1, 0; ldr x2, [sp, 8];"
    "ldr w0, [x2, %s - anchor]; add sp, sp, 16; ret; .size get, .-get; .data;"
    ".macro variable name; .type \\\\name, %%object; .size \\\\name, 4; \\\\name: .word 1; .endm;"
    ".balign 4; variable anchor; %s variable one; variable two; .text");
int main(void) { return 0; }"""


@pytest.mark.parametrize("variable, status", [("one", "unverified"), ("two", "changed")])
def test_an_anchor_on_the_stack(tmp_path, variable, status):
    sources = SPILLED % ("one", ""), SPILLED % (variable, "variable added;")
    assert status_of("get", *build_both(tmp_path, sources, compiler=AARCH64)) == status


def test_two_literals_for_one_addition_of_the_pc(tmp_path):
    source = """__asm__(".syntax unified; .arm; .text; .type choose, %function; choose: cmp r0, #0;"
        "ldr r0, 2f; beq 1f; ldr r0, 3f; 1: add r0, pc, r0; bx lr;"
        "2: .word yes - 1b - 8; 3: .word no - 1b - 8; .size choose, .-choose; .thumb");
    static int yes __attribute__((used)) = 1, no __attribute__((used)) = 2;
    int main(void) { return 0; }"""
    program = compile_c(tmp_path / "program", source, compiler=ARM)
    assert comments_of("choose", program)[:2] == ["data for yes", "data for no"]


def test_an_address_that_is_passed_on_is_no_anchor(tmp_path):
    source = """static int %s; void use(int *, int);
    void pass(void) { use(&%s, third); } void set(void) { one = two = third = 1; }"""
    sources = source % ("one, two, third", "one"), source % ("two, one, third", "two")
    programs = build_both(tmp_path, sources, "-c", compiler=AARCH64)
    assert status_of("pass", *programs) not in UNCHANGED


@pytest.mark.parametrize("mode", ["-marm", "-mthumb"])
def test_addresses_that_are_built_under_two_conditions(tmp_path, mode):
    source = """__asm__(".syntax unified; .text; .type choose, %%function; choose: cmp r0, #0;"
        "itete eq; movweq r0, #:lower16:yes; movwne r0, #:lower16:%s;"
        "movteq r0, #:upper16:yes; movtne r0, #:upper16:%s; bx lr; .size choose, .-choose");
    int yes = 1, no = 2, maybe = 3; int main(void) { return 0; }"""
    old = compile_c(tmp_path / "old", source % ("no", "no"), mode, *FIXED, compiler=ARM)
    assert comments_of("choose", old) == ["data for yes", "data for no"]
    for name, statuses in ("no", UNCHANGED), ("maybe", ["changed"]):
        new = compile_c(tmp_path / name, PADDING + source % (name, name), mode, *FIXED,
                        compiler=ARM)
        assert status_of("choose", old, new) in statuses


SUM = """int %s;
int sum(void) { int s = 0; for (int i = 0; i < 16; i++) s = s * 3 + values[i]; return s; }
int main(void) { return 0; }"""


@pytest.mark.parametrize("compiler", [X86, ARM])
def test_a_loop_names_its_own_array(tmp_path, compiler):
    sources = SUM % "a[16], values[16], b[16]", SUM % "b[16], values[16], a[16]"
    programs = build_both(tmp_path, sources, "-fno-toplevel-reorder", "-fdata-sections", *FIXED,
                          compiler=compiler)
    comments = [comment for comment in comments_of("sum", programs[0]) if "data" in comment]
    assert comments and all(comment.startswith("data for values") for comment in comments)
    assert status_of("sum", *programs) in UNCHANGED


def test_a_lists_head_is_not_the_end_of_its_neighbour(tmp_path):
    program = compile_c(tmp_path / "program", """
    struct node { struct node *next; } lock, head;
    __attribute__((noipa)) void take(void *lock) {}
    int count(struct node *p) {
        int n = 0; take(&lock); for (; p != &head; p = p->next) n++; return n; }
    int main(void) { return 0; }""", "-fno-toplevel-reorder", *FIXED)
    assert {comment for comment in comments_of("count", program) if "data" in comment} == {
        "data for lock", "data for head"}


def test_a_number_that_falls_into_an_array_is_no_address(tmp_path):
    source = """char big[1 << 24]; %s
    long round_number(void) { return 10000000; } long other_number(void) { return 10000019; }
    char *element(void) { return &big[%d]; } int main(void) { return 0; }"""
    sources = source % ("", 70000), source % ("char before[5000000] = {1};", 70001)
    programs = build_both(tmp_path, sources, *FIXED)
    assert comments_of("round_number", programs[0]) == []
    assert [status_of(name, *programs) for name in ("round_number", "other_number", "element")] in (
        [first, second, "changed"] for first in UNCHANGED for second in UNCHANGED)


USES_LIBC = """
#include <locale.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
void *functions[] = {setlocale, strtod, regcomp, printf, scanf, memcmp, strncpy, cfsetspeed};
int main(void) { return 0; }
"""


@pytest.mark.parametrize("compiler, flags", [
    (X86, []), (ARM, []), (AARCH64, ["-mno-fix-cortex-a53-843419"]), ("i686-linux-gnu-gcc", [])])
def test_a_static_libc_that_moved_has_not_changed(tmp_path, compiler, flags):
    """It has tables of numbers that look like pointers, and assembly that finds its own data."""
    programs = build_both(tmp_path, (USES_LIBC, PADDING + USES_LIBC), "-static", *flags,
                          compiler=compiler)
    result = report("diff", "--all", *programs)
    changed = {pair["name"] for pair in result["functions"] if pair["status"] == "changed"}
    assert not changed
    assert result["totals"]["unverified"] < 0.03 * len(result["functions"])


def test_a_distance_in_assembly_is_unverified_and_another_number_changed(tmp_path):
    source = """%s __asm__(".text; .type f, @function; f: lea 0(%%rip), %%rax;"
        "1: .byte 0x48, 5; .long table - 1b + %d; ret; .size f, .-f");
    const int table[] = {1, 2, 3}; int main(void) { return 0; }"""
    old = compile_c(tmp_path / "old", source % ("", 0))
    for offset, status in (0, "unverified"), (4, "changed"):
        new = compile_c(tmp_path / "new", source % (PADDING, offset), "-fno-toplevel-reorder")
        assert status_of("f", old, new) == status


@pytest.mark.parametrize("flags", [["-mthumb"], ["-marm"], ["-mthumb", *FIXED]], ids=" ".join)
def test_stripped_arm_code_is_divided_as_its_symbols_say(tmp_path, flags):
    check_division(tmp_path, "arm-linux-gnueabihf", flags)


@pytest.mark.parametrize("target", ["x86_64-linux-gnu", "i686-linux-gnu"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_stripped_x86_code_without_unwind_tables_is_too(tmp_path, target, level):
    check_division(tmp_path, target, [level, "-fno-asynchronous-unwind-tables"])


def check_division(tmp_path, target, flags):
    bodies = ["return x * {n} + 1;", "return puts(\"text {n}\") + x;", "return next(x + {n});",
              "if (x == {n}) abort(); return x * 0.{n}1 + next(x);",
              "switch (x) {{ case 0: return next({n}); case 1: return 7; case 2: return rand(); "
              "case 3: return next(2) * 3; case 4: return puts(\"4\"); }} return 0;"]
    names = [f"f{n}" for n in range(60)]
    source = "\n".join([
        "#include <stdio.h>\n#include <stdlib.h>\nint (*next)(int);",
        *(f"int f{n}(int x) {{ {bodies[n % 5].format(n=n + 2)} }}" for n in range(len(names))),
        f"int (*all[])(int) = {{{', '.join(names)}}}; int main(void) {{ return 0; }}"])
    program = compile_c(tmp_path / "program", source, *flags, compiler=f"{target}-gcc")
    wanted = {int(address, 16) & ~("arm" in target) for address in
              re.findall(r"(\w+) T f\d+$", tool(f"{target}-nm", program), re.M)}
    tool(f"{target}-strip", program)
    done = hotasm("show", "--all", "--format", "json", program)
    found = {int(entry["name"][4:], 16) for entry in json.loads(done.stdout)["functions"]
             if entry["name"].startswith("sub_")}
    assert len(wanted) == len(names)
    assert {address for address in found if min(wanted) <= address <= max(wanted)} == wanted


LOCALS = """%s
extern __thread int elsewhere; __thread int count, other; static __thread char marks[100];
int get(void) { return %s; } int *place(void) { return &count; }
int mark(int i) { return marks[i]++; } int far(void) { return elsewhere + 1; }
int main(void) { return 0; }"""
MORE_LOCALS = """__thread long first[3] = {1}, last[5];
long more(int i) { return first[i] + last[i]; }"""


def build_with_locals(folder, compiler, flags, edit):
    other = compile_c(folder / "other.o", "__thread int elsewhere = 4;", "-c", "-fPIC",
                      compiler=compiler)
    return build_both(folder, (LOCALS % ("", "count"), LOCALS % edit), other, "-w",
                      "-fno-section-anchors", *flags, compiler=compiler)


@pytest.mark.parametrize("flags", [[], FIXED], ids=" ".join)
@pytest.mark.parametrize("compiler", [X86, I686, ARM, AARCH64, RISCV])
def test_thread_local_variables_have_names(tmp_path, compiler, flags):
    old, new = build_with_locals(tmp_path, compiler, flags, (MORE_LOCALS, "other"))
    for name, variable in ("place", "count"), ("mark", "marks"), ("far", "elsewhere"):
        assert {f"data for {variable}", f"data for {variable}@got"} & {*comments_of(name, new)}
        assert status_of(name, old, new) in UNCHANGED
    assert status_of("get", old, new) == "changed"


@pytest.mark.parametrize("compiler", [X86, I686, ARM, RISCV])
def test_thread_local_variables_of_a_library(tmp_path, compiler):
    old, new = build_with_locals(tmp_path, compiler, ["-shared", "-fPIC"], (MORE_LOCALS, "other"))
    assert "data for marks" in comments_of("mark", new)
    assert status_of("mark", old, new) in UNCHANGED
    assert status_of("get", old, new) == "changed"


def test_the_scale_of_a_thread_local_index_is_compared(tmp_path):
    source = """__thread long words[9];
    __asm__(".text; .type at, %%function; at: mrs x1, tpidr_el0; add x1, x1, :tprel_lo12:words;"
        "add x0, x1, x0, lsl %d; ret; .size at, .-at"); int main(void) { return 0; }"""
    programs = build_both(tmp_path, (source % 2, source % 3), compiler=AARCH64)
    assert status_of("at", *programs) == "changed"


@pytest.mark.parametrize("form", ["stripped", "listed"])
def test_thread_local_variables_without_names(tmp_path, form):
    programs = build_with_locals(tmp_path, X86, ["-rdynamic"], (MORE_LOCALS, "count"))
    for program in programs:
        if form == "listed":
            program.write_text(tool("objdump", "-d", program))
        else:
            tool("strip", program)
    assert status_of("mark", *programs) == "unverified"


RANGE = """__asm__(".text; .type range, @function; range: lea first+%d(%%rip), %%rsi;"
    "lea -%d(%%rsi), %%rdi; ret; .size range, .-range; .section .rodata; %s .text");
int main(void) { return 0; }"""


@pytest.mark.parametrize("size, data, comment", [
    (6, "first: .asciz \\\"hello\\\"; .asciz \\\"%s\\\";", '"hello"'),
    (32, ".type first, @object; first: .zero 32; .size first, 32; .asciz \\\"%s\\\";",
     "data for first+0x20")])
def test_the_end_of_a_range_is_not_what_follows_it(tmp_path, size, data, comment):
    programs = build_both(tmp_path, [RANGE % (size, size, data % after) for after in ("a", "more")])
    assert comments_of("range", programs[0])[0].startswith(comment)
    assert status_of("range", *programs) in UNCHANGED


def test_the_address_of_a_label_in_a_fixed_program(tmp_path):
    source = """%s int run(int x) { void *volatile next = x ? &&odd : &&even; goto *next;
        odd: return 1; even: return puts("even"); } int main(void) { return 0; }"""
    sources = source % "", source % PADDING
    programs = build_both(tmp_path, sources, "-fno-toplevel-reorder", *FIXED)
    assert status_of("run", *programs) in UNCHANGED

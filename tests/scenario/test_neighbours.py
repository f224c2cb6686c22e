"""What a linker puts beside a nameless thing is no change of the code that uses that thing."""

import re
from functools import partial

import pytest

from elf_support import comments_of, status_of
from support import compile_c, hotasm, need, report, tool

ARM, I686 = "arm-linux-gnueabihf-gcc", "i686-linux-gnu-gcc"
SAME = ("identical", "equivalent")
NO_CHANGE = (*SAME, "unverified")
status_of_user, comments_of_user = partial(status_of, "user"), partial(comments_of, "user")


def routine(name, body):
    return f".text; .globl {name}; .type {name}, %function; {name}: {body}; .size {name}, .-{name}"


def build(path, lines, *flags, compiler="gcc"):
    """Only the functions that start with `user` keep their names if `-s` is among the flags."""
    source = path.with_suffix(".s")
    source.write_text("\n".join([*lines, routine("main", "nop"), ""]))
    tool(need(compiler), "-Wa,--noexecstack", "-Wl,--export-dynamic-symbol=user*", *flags,
         "-o", path, source)
    return path


OTHER = routine("user_of_next", "lea next(%rip), %rax; ret")
# The code, its data, and the statuses that another neighbour may give. OWN is a byte of its own.
STRIPPED = {
    "range": ("lea table+24(%rip), %rax; lea -24(%rax), %rdx; mov %rdx, (%rsi); mov %rax, 8(%rsi)",
              ".section .rodata; table: .fill 23, 1, 0x81; .byte OWN", SAME),
    "digits": ("lea table(%rip), %rax; movzbl (%rax,%rdi), %eax",
               '.section .rodata; .balign 16; table: .ascii "0123456789abcde"; .byte OWN',
               NO_CHANGE),
    "tail": ("lea table(%rip), %rax",
             '.section .rodata; table: .ascii "some words"; .byte OWN, 0, 0, 0, 0, 0, HIGH, 0',
             NO_CHANGE),
    "variable": ("lea cell(%rip), %rax",
                 ".section .rodata; .fill SHIFT; table: .byte 0x81, OWN\n"
                 ".data; .balign 8; cell: .quad table; .section .rodata", SAME),
}


@pytest.mark.parametrize("flags", [["-pie"], ["-no-pie"]], ids=" ".join)
@pytest.mark.parametrize("case", STRIPPED)
def test_stripped_data_ends_where_its_neighbour_starts(tmp_path, case, flags):
    code, data, statuses = STRIPPED[case]

    def program(name, own, neighbour, shift):
        own_data = data.replace("OWN", str(own)).replace("SHIFT", str(shift))
        return build(tmp_path / name, [routine("user", f"{code}; ret"), OTHER,
                                       own_data.replace("HIGH", "0x82" if shift else "0"),
                                       f'next: .asciz "{neighbour}"'], "-s", *flags)

    old = program("old", 102, "first neighbour", 0)
    assert status_of_user(old, program("moved", 102, "other neighbour", 16)) in statuses
    edited = status_of_user(old, program("edited", 103, "first neighbour", 0))
    assert edited == ("unverified" if case == "variable" else "changed")


def test_a_test_of_alignment_reads_a_whole_cell(tmp_path):
    def program(name, shift):
        return build(tmp_path / name, [
            routine("user", "testb $15, table@GOTPCREL(%rip); ret"),
            f".section .rodata; .fill {shift}; table: .byte 0x81, 0x82"], "-s", "-no-pie")
    assert status_of_user(program("old", 0), program("new", 16)) in SAME


def test_a_round_number_in_a_comparison_points_to_nothing(tmp_path):
    def program(name, byte):
        return build(tmp_path / name, [routine("user", "cmp $0x500000, %eax; ret"),
                                       f".section .rodata; .fill 0x200000, 1, {byte}"],
                     "-s", "-no-pie")
    assert status_of_user(program("old", 0x81), program("new", 0x82)) in SAME


def test_a_number_in_a_table_that_moved_is_no_pointer(tmp_path):
    def program(name, shift, byte):
        return build(tmp_path / name, [
            routine("user", "lea table(%rip), %rax; ret"), OTHER,
            f".section .rodata; .balign 8; .fill {shift}; table: .quad -1, 0x410001, -2",
            f"next: .fill 0x20000, 1, {byte}"], "-s", "-no-pie")
    old = program("old", 0, 0x81)
    assert status_of_user(old, program("moved", 64, 0x82)) == "unverified"
    assert status_of_user(old, program("edited", 0, 0x82)) == "changed"


def test_a_stripped_vtable_without_functions_ends_at_its_pointer(tmp_path):
    def program(name, entry):
        return build(tmp_path / name, [
            routine("user", "lea vtable+24(%rip), %rax; mov %rax, (%rdi); ret"), OTHER,
            routine("user_a", "mov $1, %eax; ret"), routine("user_b", "mov $2, %eax; ret"),
            '.section .rodata; name: .asciz "5Shape"; .section .data.rel.ro; .balign 8',
            f"type: .quad 0, name; vtable: .quad 8, 0, type; next: .quad {entry}"], "-s")
    assert status_of_user(program("one", 16), program("two", 24)) == "unverified"
    assert status_of_user(program("one", 16), program("two", "16; .data; .long 1")) in SAME
    assert status_of_user(program("one", "user_a"), program("two", "user_b")) == "changed"


def test_a_table_between_named_functions_is_compared_by_its_users(tmp_path):
    def program(name, last, order):
        tables = [f".balign 16; .Ltable: .long 0x5a827999, 0x6ed9eba1, 0x6ed9eba1, {last}",
                  ".balign 16; .Lother: .long 0x0c0d0e0f, 0x08090a0b, 0x04050607, 0x00010203"]
        return build(tmp_path / name, [
            routine("user", "movdqa .Ltable(%rip), %xmm0; ret"), tables[order],
            routine("user_too", "movdqa .Lother(%rip), %xmm0; ret"), tables[1 - order]])
    old = program("old", 0x6e, 0)
    hotasm("diff", "--fail-on", "changed", old, program("moved", 0x6e, 1))
    assert status_of_user(old, program("edited", 0x6f, 0)) == "changed"
    assert "sub_" not in hotasm("show", "--all", old).stdout


def thumb(body, name="user"):
    return f".syntax unified; .thumb; .balign 4; {routine(name, body)}"


def test_a_pool_after_the_stated_size_belongs_to_the_function(tmp_path):
    def program(name, gap):
        return build(tmp_path / name, [
            thumb("ldr r0, 2f; 1: add r0, pc; ldr r0, [r0]; bx lr"), "2: .word v - 1b - 4",
            f".data; .fill {gap}; .type v, %object; v: .word 1; .size v, 4"], compiler=ARM)
    assert comments_of_user(program("old", 4)) == ["data for v"]
    hotasm("diff", "--fail-on", "changed", tmp_path / "old", program("new", 64))


@pytest.mark.parametrize("body", [
    "mov.w r0, #0x20000; bx lr",
    "ldr r0, 2f; ldr r1, 3f; 1: add r1, pc; push {r0, r1}; b main; .balign 4\n"
    "2: .word 0x20000; 3: .word main - 1b - 4"], ids=["one row", "distance"])
def test_arm_numbers_that_fall_on_a_variable_are_no_addresses(tmp_path, body):
    lines = [thumb(body), '.section .fixed, "a"; .type v, %object; v: .word 1; .size v, 4']
    program = build(tmp_path / "a", lines, "-no-pie", "-Wl,--section-start=.fixed=0x20000",
                    compiler=ARM)
    assert "data for v" not in comments_of_user(program)


def test_a_pointer_that_starts_before_an_array_is_named_after_it(tmp_path):
    def program(name, size):
        return build(tmp_path / name, [
            thumb("ldr r6, 2f; 1: add r6, pc; subs r4, r6, #4; ldr r0, [r4, #4]!; bx lr\n"
                  ".balign 4; 2: .word v - 1b - 4"),
            f".data; .type u, %object; u: .fill {size}; .size u, {size}",
            ".type v, %object; v: .fill 16; .size v, 16"], compiler=ARM)
    assert status_of_user(program("old", 4), program("new", 8)) in SAME


def test_a_leaf_after_a_call_that_never_returns_is_a_function(tmp_path):
    lines = [thumb("push {r3, lr}; bl main", "first"), thumb("movs r0, #77; bx lr", "second")]
    entries = report("show", "--all", build(tmp_path / "a", lines, "-s", compiler=ARM))["functions"]
    assert ["movs r0, #0x4d", "bx lr"] in [[row["text"] for row in entry["instructions"]]
                                           for entry in entries]


def test_thread_local_variables_of_a_stripped_static_arm_program(tmp_path):
    source = """static __thread int a, b;
    __attribute__((noipa)) int bump(int x) { return (a += x) * (b += x) + 12345; }
    int *keep(void) { extern __thread int c; return &c; } int main(int x) { return bump(x); }"""
    programs = []
    for name, size in (("old", 1), ("new", 9)):
        first = compile_c(tmp_path / f"{name}.o", f"__thread int c[{size}];", "-c", compiler=ARM)
        programs.append(compile_c(tmp_path / name, source, first, "-fPIC", "-static", "-s",
                                  compiler=ARM))
    totals = report("diff", *programs)["totals"]
    assert (totals["changed"], totals["added"], totals["removed"]) == (0, 0, 0)


GOT = "call 1f; 1: pop %ebx; addl $_GLOBAL_OFFSET_TABLE_+(.-1b), %ebx"


@pytest.mark.parametrize("body, statuses", [
    ("lea v@GOTOFF, %eax; mov %eax, (%esp); call main; mov (%esp), %edx\n"
     "mov 0x100(%ebx,%edx), %eax", NO_CHANGE),
    ("lea v@GOTOFF(%ebx), %esi; lea 0x200(%esi), %eax", SAME)], ids=["distance", "end"])
def test_32_bit_x86_reaches_nothing_but_its_own_array(tmp_path, body, statuses):
    def program(name, gap):
        sizes = {f"before{gap}": gap, "v": 0x200, f"after{gap}": 4}
        variables = [f".type {v}, %object; {v}: .fill {size}; .size {v}, {size}"
                     for v, size in sizes.items()]
        return build(tmp_path / name, [routine("user", f"{GOT}; {body}; ret"), ".data", *variables],
                     compiler=I686)
    assert status_of_user(program("old", 0x800), program("new", 0x900)) in statuses
    assert not re.search("before|after", " ".join(comments_of_user(tmp_path / "old")))


LIBC_USER = """#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
const int table[%d] = {1, 2};
__thread int own[%d];
int main(int count, char **words) {
    regex_t pattern; char text[99]; time_t now = 0;
    strftime(text, 99, words[1], gmtime(&now));
    regcomp(&pattern, words[0], 0);
    return printf("%%f", strtod(text, 0)) + table[count] + own[count];
}"""


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", []), ("clang", ["-fuse-ld=lld"]), (I686, []), ("aarch64-linux-gnu-gcc", [])])
def test_more_data_changes_nothing_in_a_stripped_libc(tmp_path, compiler, flags):
    """Its thread-local variables move, and code keeps their distances on the stack."""
    programs = [compile_c(tmp_path / str(sizes[0]), LIBC_USER % sizes, "-static", "-s", *flags,
                          compiler=need(compiler)) for sizes in ((4, 2), (200, 29))]
    pairs = report("diff", *programs)["functions"]
    assert [pair["name"] for pair in pairs if pair["status"] == "changed"] == []


@pytest.mark.parametrize("use, comments", [
    ("imul %rcx, %rax", []), ("div %rcx", []), ("and %ecx, %eax", []),
    ("and $15, %ecx", ["data for v+0x3"]), ("imul (%rcx), %rax", ["data for v+0x3"])])
def test_a_number_that_is_calculated_with_is_no_address(tmp_path, use, comments):
    lines = [routine("user", f"mov $0x712343, %ecx; {use}; ret"),
             '.section .fixed, "a"; .type v, %object; v: .quad 1; .size v, 8']
    program = build(tmp_path / "a", lines, "-no-pie", "-Wl,--section-start=.fixed=0x712340")
    assert comments_of_user(program) == comments


def test_a_far_call_whose_low_bits_are_zero(tmp_path):
    def program(name, gap):
        return build(tmp_path / name, [".option norelax", routine("user", "call far; ret"),
                                       f".org user + {gap}", routine("far", "ret")],
                     compiler="riscv64-linux-gnu-gcc")
    assert "jalr    ra " in hotasm("show", "-f", "user", program("old", 0x1000)).stdout
    assert status_of_user(tmp_path / "old", program("new", 0x1010)) in SAME


def test_a_number_that_falls_into_a_pool_is_no_pointer(tmp_path):
    def program(name, literal):
        return build(tmp_path / name, [
            thumb("ldr r0, 2f; bx lr; 2: .word table"),
            thumb(f"ldr r0, 3f; bx lr; 3: .word {literal}", "other").replace(
                ".text", '.section .fixed, "ax"'),
            ".section .rodata; .type table, %object; table: .word 1, 0x71004; .size table, 8"],
            "-no-pie", "-Wl,--section-start=.fixed=0x71000", compiler=ARM)
    old, new = program("old", 5), program("new", 6)
    assert status_of_user(old, new) in SAME and status_of("other", old, new) == "changed"

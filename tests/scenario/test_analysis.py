"""Labels, loops, jump tables, constants and folded addresses, in compiled and in JIT code."""

import re
import struct

import pytest

from support import compile_c, function, report, tool

SWITCH = """
extern int puts(const char *);
int counts[8];
double scale;
int pick(unsigned n) {
    switch (n) {
    case 0: return puts("zero");
    case 1: return counts[3];
    case 2: return scale * 2.718281828;
    case 3: return ++counts[5];
    case 4: return puts("four") + 4;
    case 5: return counts[1] * counts[2];
    case 6: return puts("six") * 6;
    case 7: return counts[7]--;
    default: return puts("other") - 1;
    }
}
int main(int count, char **arguments) { return pick(count); }
"""

BUILDS = [("gcc", "-O2"), ("gcc", "-O0"), ("gcc", "-O2 -fno-pie -no-pie"), ("gcc", "-O2 -c"),
          ("clang", "-O2"), ("i686-linux-gnu-gcc", "-O2"),
          ("aarch64-linux-gnu-gcc", "-O2 --param=case-values-threshold=4"),
          ("arm-linux-gnueabihf-gcc", "-O2"), ("riscv64-linux-gnu-gcc", "-O2")]


def rows_of(path, name):
    return function(report("show", path, "-f", name), name)["instructions"]


def assemble(folder, text, compiler="gcc"):
    (folder / "code.s").write_text(text + "\n")
    tool(compiler, "-shared", "-nostdlib", "-o", folder / "code.so", folder / "code.s")
    return folder / "code.so"


def jit_rows(folder, text, address=0x7f1234560000):
    """The rows of x86-64 assembly that a JIT compiler put at `address`."""
    tool("objcopy", "-O", "binary", "-j", ".text", assemble(folder, text), folder / "code.bin")
    body = struct.pack("<IIQQQQ", 1, 1, address, address, (folder / "code.bin").stat().st_size, 0)
    body += b"method\0" + (folder / "code.bin").read_bytes()
    (folder / "dump").write_bytes(struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, 1, 0, 0)
                                  + struct.pack("<IIQ", 0, 16 + len(body), 1) + body)
    return rows_of(folder / "dump", "method")


@pytest.mark.parametrize("compiler, flags", BUILDS)
def test_every_case_of_a_switch_gets_a_label(tmp_path, compiler, flags):
    program = compile_c(tmp_path / "switch", SWITCH, *flags.split(), compiler=compiler)
    rows = rows_of(program, "pick")
    jumped_to = {row.get("target") for row in rows
                 if not row["mnemonic"].startswith((".", "adr"))}
    assert len({row["label"] for row in rows if "label" in row} - jumped_to) == 8
    comments = " ".join(row.get("comment", "") for row in rows)
    for expected in ['"zero"', '"four"', "2.718281828", "data for "]:
        assert expected in comments


def test_nested_loops_are_found_and_a_jump_back_is_not_always_one(tmp_path):
    library = assemble(tmp_path, """
        .type f,@function
        f:      test %edi, %edi; js .Lcold
        .Louter: mov %edi, %ecx
        .Linner: dec %ecx; jnz .Linner
                dec %edi; jnz .Louter
        .Ldone: ret
        .Lcold: xor %eax, %eax; jmp .Ldone
        .size f,.-f""")
    loops = function(report("show", library, "-f", "f"), "f")["loops"]
    spans = [(loop["first"], loop["last"], loop["depth"]) for loop in loops]
    assert spans == [(2, 6, 1), (3, 4, 2)]


def test_constants_and_tables_inside_jit_code_are_data(tmp_path):
    rows = jit_rows(tmp_path, """
        .Lstart: cmp $1, %edi; ja .Lb
                lea .Ltable(%rip), %rcx; mov (%rcx,%rdi,4), %ecx
                lea .Lstart(%rip), %rdx; add %rdx, %rcx; jmp *%rcx
        .La:    mulsd .Lhalf(%rip), %xmm0
        .Lb:    ret
        .Lhalf: .double 0.5
        .Ltable: .long .La - .Lstart, .Lb - .Lstart""")
    multiply = next(row for row in rows if row["mnemonic"] == "mulsd")
    assert multiply["comment"] == "0.5"
    after = rows[rows.index(multiply) + 2:]
    assert all(row["mnemonic"].startswith(".") for row in after)
    assert [row["target"] for row in after[-2:]] == [multiply["label"], rows[1]["target"]]


def test_a_register_is_trusted_only_where_every_path_agrees(tmp_path):
    library = assemble(tmp_path, """
        .data; .balign 4096
        first: .quad 1; .size first,8; .balign 4096
        second: .quad 2; .size second,8
        .text; .type f,%function
        f:      adrp x19, first; adrp x1, first
                cbz x0, 1f
                adrp x1, second
        1:      ldr x2, [x1]
                adrp x0, second
                bl f
                ldr x5, [x0]
                ldr x3, [x19]
                ret
        .size f,.-f""", "aarch64-linux-gnu-gcc")
    loads = [row.get("comment") for row in rows_of(library, "f") if row["mnemonic"] == "ldr"]
    assert loads == [None, None, "data for first"]


def test_interleaved_halves_fold_into_one_comment_each():
    words = ["d28a0001", "d2800242", "f2a00e41", "f2c00022"]  # movz, movz, movk, movk
    rows = report("decode", "--arch", "aarch64", "--words", *words)["functions"][0]["instructions"]
    assert [row.get("comment") for row in rows] == [None, None, "= 0x725000", "= 0x100000012"]


def test_a_number_is_not_named_after_what_it_happens_to_equal(tmp_path):
    source = "int main(int n, char **v) { return (n & 0x401021) + n * 0x404010; }"
    rows = rows_of(compile_c(tmp_path / "fixed", source, "-fno-pie", "-no-pie"), "main")
    assert any(re.search("0x40(1021|4010)", row["text"]) for row in rows)
    assert not any("comment" in row for row in rows)

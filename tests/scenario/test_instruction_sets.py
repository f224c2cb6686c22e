"""Decoding: agreement with objdump, each version of LLVM, and the decode command."""

import random
import re
from pathlib import Path

import pytest

from objdump_oracle import differences, hotasm_rows, is_data, objdump_rows
from support import PROGRAMS, hotasm, missing, need, refusal, report, tool

LIBRARIES = {14: "libLLVM-14.so.1", 19: "libLLVM.so.19.1"}
ARCHES = ["x86_64", "x86", "aarch64", "arm", "thumb", "cortex-m", "riscv32", "riscv64"]


@pytest.fixture(params=LIBRARIES, name="llvm")
def llvm_fixture(request):
    """The environment that picks one version of LLVM."""
    return picking(request.param)


def picking(version):
    if LIBRARIES[version] not in tool("/sbin/ldconfig", "-p"):
        missing(f"libllvm{version}")
    return {"HOTASM_LIBLLVM": LIBRARIES[version]}


def file_of(triple, name):
    path = Path(tool(f"{triple}-gcc", f"-print-file-name={name}").strip())
    if not path.is_absolute():
        missing(f"{name} for {triple}")
    return path.resolve()


def outside_zero_fill(found, ours, theirs):
    """objdump decodes zero fill as code, and after an odd length it takes a while to recover."""
    excused = set()
    for start, row in ours.items():
        if row.mnemonic == ".zero":
            end = start + row.size
            while not (end in ours and end in theirs) and end < start + row.size + 64:
                end += 1
            excused.update(range(start, end))
    return [difference for difference in found if difference[0] not in excused]


@pytest.mark.parametrize("triple", ["x86_64-linux-gnu", "i686-linux-gnu", "aarch64-linux-gnu",
                                    "riscv64-linux-gnu"])
def test_libc_agrees_with_objdump(triple):
    libc = file_of(triple, "libc.so.6")
    ours, theirs = hotasm_rows(libc), objdump_rows(f"{triple}-objdump", libc)
    assert sum(bool(row.targets) for row in theirs.values()) > 30000
    assert outside_zero_fill(differences(ours, theirs), ours, theirs)[:10] == []


@pytest.fixture(scope="module", name="arm_libc")
def arm_libc_fixture(tmp_path_factory):
    """All of libc.a in one program, so that branches have targets, and objdump's rows of it."""
    program = tmp_path_factory.mktemp("arm") / "whole"
    tool("arm-linux-gnueabihf-gcc", "-static", "-o", program, "-xc", "-", "-xnone",
         "-Wl,--whole-archive", file_of("arm-linux-gnueabihf", "libc.a"),
         "-Wl,--no-whole-archive,-z,muldefs", input="int main(void) { return 0; }")
    return program, objdump_rows("arm-linux-gnueabihf-objdump", program)


def arm_differences(program, theirs):
    """A PLT entry's name also stands for its Arm part, 4 bytes in."""
    ours = hotasm_rows(program)
    found = outside_zero_fill(differences(ours, theirs), ours, theirs)
    return [(address, our, their) for address, our, their in found
            if not (our and our.text.endswith("@plt") and their.targets == {min(our.targets) + 4})]


def test_arm_libc_agrees_with_objdump(arm_libc):
    assert arm_differences(*arm_libc)[:10] == []


def test_literal_pools_are_found_without_mapping_symbols(arm_libc, tmp_path):
    program, theirs = arm_libc
    tool("arm-linux-gnueabihf-objcopy", "--wildcard", "-N", "$d*", program, tmp_path / "bare")
    found = arm_differences(tmp_path / "bare", theirs)
    words = sum(map(is_data, theirs.values()))
    assert words > 10000
    assert [entry for entry in found if entry[2] and not is_data(entry[2])] == []
    assert len(found) < words / 1000, found


EXTENSIONS = {
    "AVX-512": ("x86_64-linux-gnu", ["-march=icelake-server", "-mprefer-vector-width=512"],
                r"zmm\d+\{k"),
    "SVE2": ("aarch64-linux-gnu", ["-march=armv9-a+sve2"], r"urhadd z\d+"),
    "RISC-V V": ("riscv64-linux-gnu", ["-march=rv64gcv_zba_zbb"], r"vsetvli"),
    "Cortex-M55": ("arm-none-eabi", ["-mcpu=cortex-m55", "-mfloat-abi=hard"], r"letp? lr"),
}


@pytest.mark.parametrize("name", EXTENSIONS)
def test_extensions_agree_with_objdump(name, llvm, tmp_path):
    triple, flags, telltale = EXTENSIONS[name]
    linked = tmp_path / "vectors"
    tool(need("clang-19"), f"--target={triple}", "-O3", "-ffast-math", *flags, "-c",
         PROGRAMS / "vectors.c", "-o", tmp_path / "vectors.o")
    tool("ld.lld", "-e", "scale", tmp_path / "vectors.o", "-o", linked)
    objdump = ["arm-linux-gnueabihf-objdump", "-marmv8.1-m.main"] if "arm-" in triple else [
        f"{triple}-objdump"]
    ours, theirs = hotasm_rows(linked, env=llvm), objdump_rows(objdump[0], linked, *objdump[1:])
    assert len(theirs) > 60
    assert outside_zero_fill(differences(ours, theirs), ours, theirs) == []
    assert any(re.search(telltale, row.text) for row in ours.values())


def trace(arch, *arguments, **options):
    """Each line as its address, opcode and text."""
    lines = hotasm("decode", "--arch", arch, *arguments, **options).stdout.splitlines()
    return [(int(address, 16), opcode, text)
            for address, opcode, text in (line.split(None, 2) for line in lines)]


@pytest.mark.parametrize("arch, digits, expected", [
    ("x86", "55 e8fbffffff", [("55", "push ebp"), ("e8fbffffff", "call 0x1001")]),
    ("aarch64", "410000b4 000000b0", [("b4000041", "cbz x1, 0x1008"),
                                      ("b0000000", "adrp x0, 0x2000")]),
    ("arm", "feffffeb 000000fb", [("ebfffffe", "bl 0x1000"), ("fb000000", "blx 0x100e")]),
    ("thumb", "00f001f8 01a0", [("f000f801", "bl 0x1006"), ("a001", "adr r0, 0x100c")]),
    ("cortex-m", "6de90245 0ff003c0", [("e96d4502", "strd r4, r5, [sp, #-8]!"),
                                       ("f00fc003", "le lr, 0x1004")]),
    ("riscv32", "1120 37150000", [("2011", "jal 0x1004"), ("00001537", "lui a0, 0x1")]),
    ("riscv64", "0525 e30eb5fe", [("2505", "addiw a0, a0, 1"),
                                  ("feb50ee3", "beq a0, a1, 0xffe")]),
])
def test_trace_has_opcodes_and_absolute_targets(arch, digits, expected, llvm):
    lines = trace(arch, "--pc", "0x1000", digits, env=llvm)
    assert [line[1:] for line in lines] == expected
    rows = report("decode", "--arch", arch, "--pc", "0x1000", digits,
                  env=llvm)["functions"][0]["instructions"]
    assert [(int(row["address"], 16), row["text"]) for row in rows] == [line[::2] for line in lines]


@pytest.mark.parametrize("arch, unknown, after", [
    ("x86_64", "06", "90"), ("aarch64", "ffffffff", "1f2003d5"), ("arm", "ffffffff", "00f020e3"),
    ("thumb", "ffffffff", "00bf"), ("riscv64", "0b000000", "0100"),
    ("riscv64", "1f0000000000", "0100"), ("riscv32", "3f00000000000000", "0100"),
    ("riscv64", "7f000000000000000000", "0100"),
])
def test_unknown_instructions_are_stepped_over(arch, unknown, after, llvm):
    first, second = trace(arch, unknown, after, env=llvm)
    assert first[2].startswith(".byte ")
    assert (second[0], second[2]) == (len(unknown) // 2, "nop")


@pytest.mark.parametrize("pc, words", [
    (0xfffffff0, "Handler mode: non-floating-point state, MSP/MSP"),
    (0xfffffff9, "Thread mode: non-floating-point state, MSP/MSP"),
    (0xfffffffd, "Thread mode: non-floating-point state, PSP/PSP"),
    (0xffffffe1, "Handler mode: floating-point state, MSP/MSP"),
    (0xffffffe8, "Thread mode: floating-point state, MSP/MSP"),
    (0xffffffed, "Thread mode: floating-point state, PSP/PSP"),
    (0xffffffbc, "Thread mode: non-floating-point state, PSP/PSP, Non-secure stack"),
])
def test_exception_returns_need_no_bytes_and_no_library(pc, words):
    assert trace("cortex-m", "--pc", hex(pc), env={"HOTASM_LIBLLVM": "none"}) == [
        (pc, f"{pc:x}", f"Return to {words}")]


def test_only_cortex_m_has_exception_returns(llvm):
    assert trace("thumb", "--pc", "0xfffffff8", "00bf", env=llvm)[0][2] == "nop"
    assert trace("cortex-m", "--pc", "0xfffffff2", "00bf", env=llvm)[0][2] == "nop"


def test_llvm_decodes_x86_that_zydis_does_not_know():
    code = "d5488b4008 62f4fc1801d8 c3"
    assert [line[2] for line in trace("x86_64", code, env=picking(19))] == [
        "mov r16, qword [rax+0x8]", "add rax, rax, rbx", "ret"]
    assert trace("x86_64", code, env={"HOTASM_LIBLLVM": "none"})[0][2] == ".byte 0xd5"


@pytest.mark.parametrize("library", ["none", "/no/such/libLLVM.so", "libm.so.6"])
def test_without_llvm_the_package_is_named(library):
    env = {"HOTASM_LIBLLVM": library}
    assert "libllvm" in refusal("decode", "--arch", "aarch64", "1f2003d5", env=env)
    assert trace("x86_64", "c3", env=env) == [(0, "c3", "ret")]


@pytest.mark.parametrize("arch", ARCHES)
def test_any_bytes_are_traced_whole_and_quietly(arch, llvm, tmp_path):
    code = random.Random(arch).randbytes(40001)
    (tmp_path / "code").write_bytes(code)
    done = hotasm("decode", "--arch", arch, "--file", tmp_path / "code", env=llvm)
    assert done.stderr == ""
    assert sum(len(line.split()[1]) for line in done.stdout.splitlines()) == 2 * len(code)


def test_extensions_that_llvm_does_not_know_are_passed_over(llvm, tmp_path):
    source = '.attribute arch, "rv64i2p1_m2p0_zca1p0_zcmp1p0_zihpm2p0"\nf: mul a0, a0, a1\nret\n'
    tool(need("clang-19"), "--target=riscv64", "-c", "-xassembler", "-", "-o", tmp_path / "f.o",
         input=source)
    done = hotasm("show", tmp_path / "f.o", env=llvm)
    assert done.stderr == "" and re.search(r"mul +a0, a0, a1", done.stdout)

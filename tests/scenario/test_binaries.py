"""Executables, libraries, object files and archives of every instruction set, without a profile."""

import re
import shutil
import struct

import pytest
from elf_support import (NAMED, TOOLCHAINS, code_sections, cross_compile, function_symbols,
                         names_in)
from support import compile_c, function, hotasm, need, refusal, report, tool

VARIANTS = [(arch, flags) for arch in TOOLCHAINS for flags in ("", "-c")] + [
    ("x86_64", "-no-pie -fno-pie"), ("x86_64", "-c -fno-pie"), ("x86_64", "-fuse-ld=lld"),
    ("x86_64", "-shared -fPIC"), ("x86_64", "-c -fPIC -ffunction-sections -fdata-sections"),
    ("x86_64", "-fno-plt"), ("x86_64", "-fcf-protection -Wl,-z,ibtplt"), ("x86_64", "-O0"),
    ("x86", "-no-pie -fno-pie"), ("x86", "-c -fno-pie"), ("aarch64", "-shared -fPIC"),
    ("thumb", "-no-pie -fno-pie"), ("thumb", "-c -fno-pie"), ("riscv64", "-no-pie -fno-pie")]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("binaries")

    def cached(arch="x86_64", flags=""):
        path = folder / re.sub(r"\W", "_", arch + flags)
        return path if path.exists() else cross_compile(arch, path, NAMED, *flags.split())
    return cached


def show(path, *options):
    return report("show", "--all", path, *options)


def cold_parts(entry):
    return [alias for alias in entry.get("aliases", []) if alias.endswith(".cold")]


def bytes_of(result):
    rows = [row for entry in result["functions"] for row in entry["instructions"]]
    if any(map(cold_parts, result["functions"])) and all("address" in row for row in rows):
        rows.sort(key=lambda row: int(row["address"], 16))
    return bytes.fromhex("".join(row["bytes"] for row in rows))


def assert_covered(path, result):
    """The rows, in order, are exactly the executable sections."""
    data = path.read_bytes()
    sections = sorted(code_sections(path), key=lambda section: section[1])
    wanted = b"".join(data[at:at + size] for _, _, at, size in sections)
    # An object file's cold parts have no addresses to put them back in order by.
    has_order = all("address" in row for entry in result["functions"]
                    for row in entry["instructions"])
    assert bytes_of(result) == wanted if has_order else sorted(bytes_of(result)) == sorted(wanted)


@pytest.mark.parametrize("arch, flags", VARIANTS)
def test_calls_globals_and_strings_are_named(build, arch, flags):
    result = show(build(arch, flags))
    wanted = [("count", "data for counter"), ("second", "data for pair"),
              ("greet", '"hello, world"'), ("greet", "puts"), ("complain", "data for stderr"),
              ("sort", "code for by_value"), ("scale", "3.14159"), ("main", "choose"),
              ("choose", "rand")]
    assert [(name, words) for name, words in wanted
            if words not in names_in(function(result, name))] == []
    assert function(result, "main")["arch"] == arch
    if flags != "-O0":
        assert sum("label" in row for row in function(result, "choose")["instructions"]) >= 5


@pytest.mark.parametrize("arch, flags", VARIANTS[:2 * len(TOOLCHAINS)])
def test_every_byte_is_shown_and_functions_keep_their_size(build, arch, flags):
    path = build(arch, flags)
    result = show(path)
    assert_covered(path, result)
    shown = {(int(entry["address"], 16), entry["size"]) for entry in result["functions"]}
    symbols = function_symbols(path)
    for name in [name for name in symbols if name.endswith(".cold")]:
        address, size = symbols[name.removesuffix(".cold")]
        symbols[name.removesuffix(".cold")] = address, size + symbols.pop(name)[1]
    assert set(symbols.values()) <= shown


@pytest.mark.parametrize("arch, flags", VARIANTS)
def test_moved_code_is_unchanged(build, arch, flags):
    # GCC would otherwise reach variables by their distance from the first one, which does change.
    if arch in ("aarch64", "arm", "thumb", "riscv64"):
        flags += " -fno-section-anchors"
    # The linker would use shorter instructions for what happens to lie near the global pointer.
    if arch == "riscv64":
        flags += " -mno-relax"
    result = report("diff", "--all", build(arch, flags), build(arch, flags + " -DMOVED"))
    assert function(result, "spare")["status"] == "added"
    assert function(result, "choose")
    assert [(pair["name"], pair["status"]) for pair in result["functions"]
            if pair["status"] not in ("identical", "equivalent", "added")] == []


@pytest.mark.parametrize("arch", TOOLCHAINS)
def test_another_string_or_callee_in_an_object_file_is_a_change(build, tmp_path, arch):
    edited = NAMED.read_text().replace("hello, world", "hello, earth")
    edited = edited.replace("return rand() & 13;", "{ int roll(void); return roll() & 13; }")
    new = cross_compile(arch, tmp_path / "new.o", edited, "-c", "-w")
    result = report("diff", build(arch, "-c"), new)
    assert {pair["name"] for pair in result["functions"] if pair["status"] == "changed"} == {
        "greet", "choose"}


@pytest.mark.parametrize("arch", ["x86_64", "x86", "aarch64", "arm", "thumb", "riscv64"])
def test_plt_entries_are_named_as_objdump_names_them(build, arch):
    objdump = TOOLCHAINS[arch][0].replace("gcc", "objdump")
    wanted = {(int(address, 16), name) for address, name in
              re.findall(r"^(\w+) <(\w+@plt)>:", tool(objdump, "-d", build(arch)), re.M)}
    shown = {(int(entry["address"], 16), entry["name"]) for entry in show(build(arch))["functions"]}
    assert len(wanted) >= 4 and wanted <= shown


def test_padding_is_no_function_unless_all_is_asked_for(build):
    assert "(padding)" in [entry["name"] for entry in show(build())["functions"]]
    assert "(padding)" not in [entry["name"] for entry in report("show", build())["functions"]]


@pytest.mark.parametrize("arch", ["x86_64", "x86", "aarch64", "thumb", "riscv64"])
def test_stripped_code_is_split_by_unwind_tables(build, arch):
    flags = "-funwind-tables"
    stripped = build(arch, flags + " -s")
    result = show(stripped)
    assert_covered(stripped, result)
    for name in ("count", "greet", "scale"):
        address, size = function_symbols(build(arch, flags))[name]
        entry = function(result, f"sub_{address:x}")
        assert entry["arch"] == arch and 0 <= entry["size"] - size <= 6 * (arch == "thumb")


def without_section_headers(path, output):
    data = bytearray(path.read_bytes())
    struct.pack_into("<Q", data, 0x28, 0)
    struct.pack_into("<HH", data, 0x3c, 0, 0)
    output.write_bytes(data)
    return output


def test_a_file_without_section_headers_keeps_its_dynamic_names(build, tmp_path):
    library = build("x86_64", "-shared -fPIC")
    result = show(without_section_headers(library, tmp_path / "bare.so"))
    assert "puts@plt" in names_in(function(result, "greet"))
    assert '"hello, world"' in names_in(function(result, "greet"))
    assert function(result, f"sub_{function_symbols(library)['by_value'][0]:x}")


def test_without_section_headers_constants_are_no_code(tmp_path):
    program = compile_c(tmp_path / "program", 'char *main(void) { return "only some text"; }', "-w",
                        "-Wl,-z,noseparate-code")
    result = show(without_section_headers(program, tmp_path / "bare"))
    ends = [sorted((entry for entry in result["functions"] if entry["name"].startswith("sub_")),
                   key=lambda entry: int(entry["name"][4:], 16))[at] for at in (0, -1)]
    assert all(row["text"].startswith(".") for entry in ends for row in entry["instructions"])
    assert any('"only some text"' in names_in(entry) for entry in result["functions"])


def test_a_cut_off_file_gives_what_it_holds(build, tmp_path):
    data = build("x86_64", "-shared -fPIC").read_bytes()
    cut = tmp_path / "cut.so"
    cut.write_bytes(data[:-700])
    result = show(cut)
    assert function(result, "greet") and "cut off" in result["warnings"][0]
    for size in (5, 40, 700):
        cut.write_bytes(data[:size])
        assert re.search(r"cut\.so: .*cut off", refusal("show", cut))


def test_the_best_alias_names_a_function_and_the_others_find_it(tmp_path):
    (tmp_path / "versions").write_text("OLD {}; NEW {} OLD;")
    library = compile_c(tmp_path / "lib.so", """
        int __inner_work(int n) { return n * 3; }
        int work(int) __attribute__((weak, alias("__inner_work")));
        __asm__(".symver __inner_work, w@OLD");
        int versioned_impl(int n) { return n * 5; }
        __asm__(".symver versioned_impl, versioned@@NEW");
    """, "-shared", "-fPIC", f"-Wl,--version-script={tmp_path / 'versions'}")
    for pattern, name in (("__inner_work", "work"), ("versioned", "versioned")):
        assert [entry["name"] for entry in show(library, "-f", pattern)["functions"]] == [name]


def test_symbols_without_a_size_reach_to_the_next_function(tmp_path):
    source = tmp_path / "hand.s"
    source.write_text("""
        .byte 0x31, 0xc0, 0xc3
        .globl first
        .type first, @function
        first: mov $9, %ecx
        again: dec %ecx
        jnz again
        ret
        .globl second
        second: jmp first
        .type table, @object
        table: .long 1, 2
        .size table, 8
    """)
    result = show(compile_c(tmp_path / "hand.o", source, "-c"))
    assert [(entry["name"], entry["size"]) for entry in result["functions"]] == [
        ("sub_0", 3), ("first", 10), ("second", 2), ("table", 8)]
    assert all(row["mnemonic"][0] == "." for row in function(result, "table")["instructions"])


def split_off_debug_file(program, debug_file, link):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    tool("objcopy", "--only-keep-debug", program, debug_file)
    options = [f"--add-gnu-debuglink={debug_file}"] if link else []
    tool("objcopy", "--strip-all", *options, program)


def test_a_debug_file_is_found_by_build_id_under_symfs(build, tmp_path):
    program = shutil.copy(build("x86_64", "-g"), tmp_path / "app")
    build_id = re.search(r"Build ID: (\w+)", tool("readelf", "-n", program))[1]
    folder = tmp_path / "root/usr/lib/debug/.build-id" / build_id[:2]
    split_off_debug_file(program, folder / f"{build_id[2:]}.debug", link=False)
    assert "choose" in refusal("show", program, "-f", "choose")
    result = show(program, "--symfs", tmp_path / "root", "--source")
    assert function(result, "choose")["instructions"][0]["source"]["file"] == str(NAMED)


@pytest.mark.parametrize("flags", ["-g", "-g -Wl,--build-id=none"])
def test_a_linked_debug_file_is_used_only_if_it_matches(build, tmp_path, flags):
    program = shutil.copy(build("x86_64", flags), tmp_path / "app")
    debug_file = tmp_path / ".debug/app.debug"
    split_off_debug_file(program, debug_file, link=True)
    assert function(show(program), "by_value")
    assert "debug file" in show(debug_file)["problems"][0]["reason"]
    tool("objcopy", "--only-keep-debug", build("x86_64", flags + " -DMOVED"), debug_file)
    result = show(program)
    assert "another build" in result["warnings"][0]
    assert "by_value" not in [entry["name"] for entry in result["functions"]]


@pytest.mark.parametrize("command", ["ar rcs", "ar rcsT", "llvm-ar --format=bsd rcs"])
def test_archives(build, tmp_path, command):
    long_name = "a_member_with_quite_a_long_name.o"
    shutil.copy(build("x86_64", "-c"), tmp_path / long_name)
    compile_c(tmp_path / "b.o", "int other(void) { return 7; }", "-c")
    compile_c(tmp_path / "data.o", "int only_data = 7;", "-c")
    archiver, *options = command.split()
    tool(need(archiver, archiver + "-19", archiver + "-14"), *options, "lib.a", "b.o", "data.o",
         long_name, cwd=tmp_path)
    result = show(tmp_path / "lib.a")
    assert function(result, "other")["object"] == "b.o"
    assert function(result, "greet")["object"] == long_name
    assert '"hello, world"' in names_in(function(result, "greet"))
    data = (tmp_path / "lib.a").read_bytes()
    (tmp_path / "cut.a").write_bytes(data[:-20])
    result = show(tmp_path / "cut.a")
    assert function(result, "other") and "cut off" in result["warnings"][0]


def test_inputs_without_machine_code_say_so(tmp_path):
    compile_c(tmp_path / "lto.o", "int f(void) { return 1; }", "-c", "-flto")
    tool("ar", "rcS", "lto.a", "lto.o", cwd=tmp_path)
    assert "-flto" in refusal("show", tmp_path / "lto.o")
    assert "-flto" in refusal("show", tmp_path / "lto.a")


def test_big_endian_data_around_little_endian_instructions(tmp_path):
    path = compile_c(tmp_path / "be.o", NAMED, "--target=aarch64_be-none-elf", "-DFREESTANDING",
                     "-c", "-g", compiler=need("clang", "clang-19"))
    result = show(path, "--source")
    assert '"hello, world"' in names_in(function(result, "greet"))
    assert "3.14159" in names_in(function(result, "scale"))
    assert function(result, "greet")["instructions"][0]["source"]["file"] == str(NAMED)


def test_an_unknown_instruction_set_gives_names_and_the_reason(tmp_path):
    path = compile_c(tmp_path / "ppc.o", "int f(void) { return 1; }", "--target=powerpc-linux",
                     "-c", compiler=need("clang", "clang-19"))
    assert "instruction set" in hotasm("show", path).stdout
    assert function(report("top", path), "f")["size"] == 8


@pytest.mark.parametrize("flags", ["-c", "-shared"])
def test_loaded_pointers_are_named_and_never_shown_as_numbers(tmp_path, flags):
    source = tmp_path / "pointers.s"
    source.write_text("""
        .globl load, target
        .type load, @function
        .type target, @function
        load: mov target@GOTPCREL(%rip), %rax
        mov .Lpointer(%rip), %rdx
        local: target: ret
        .section .data.rel.ro, "aw"
        .Lpointer: .quad local
    """)
    rows = function(show(compile_c(tmp_path / "out", source, flags)), "load")["instructions"]
    assert [row["comment"] for row in rows] == ["code for target@got", "data for &target"]


@pytest.mark.parametrize("arch", ["x86_64", "x86", "aarch64", "thumb", "riscv64"])
def test_nearly_all_of_the_c_library_is_unchanged_when_moved(build, arch):
    """The rest is assembly that finds addresses in its own way, and numbers that equal one."""
    flags = "-static -Wl,--no-relax" if arch == "riscv64" else "-static"
    result = report("diff", "--all", build(arch, flags), build(arch, flags + " -DMOVED"))
    changed = [pair["name"] for pair in result["functions"] if pair["status"] == "changed"]
    assert len(result["functions"]) > max(500, 100 * len(changed)), changed


def test_a_variable_reached_from_an_anchor_is_compared_by_name(tmp_path):
    def program(name, gap, used):
        source = tmp_path / f"{name}.s"
        source.write_text(f"""
            .globl main
            .type main, %function
            main: adrp x0, first
            add x0, x0, :lo12:first
            ldr w0, [x0, {used} - first]
            ret
            .data
            first: .word 1
            .skip {gap}
            middle: .word 2
            last: .word 3
        """)
        return cross_compile("aarch64", tmp_path / name, source)

    base = program("base", 4, "last")
    for new, status in ((program("moved", 64, "last"), "equivalent"),
                        (program("edited", 8, "middle"), "changed")):
        assert function(report("diff", "--all", base, new), "main")["status"] == status


@pytest.mark.parametrize("target", ["armv7-linux-gnueabihf", "thumbv7-linux-gnueabihf",
                                    "aarch64-linux-gnu", "riscv64-linux-gnu", "i686-linux-gnu"])
def test_libraries_of_clang_and_lld(tmp_path, target):
    result = show(compile_c(tmp_path / "lib.so", NAMED, f"--target={target}", "-DFREESTANDING",
                            "-fPIC", "-shared", "-nostdlib", "-fuse-ld=lld",
                            *(["-mno-relax"] if "riscv" in target else []),
                            compiler=need("clang", "clang-19")))
    assert "data for counter@got" in names_in(function(result, "count"))
    assert "puts@plt" in names_in(function(result, "greet"))


COLD = """
__attribute__((cold)) void complain(int);
int f(int x) { if (x < 0) { complain(x); x = NUMBER; } return x * 3; }
"""


@pytest.mark.parametrize("flags", [[], ["-ffunction-sections"]])
def test_an_object_file_has_its_cold_parts_joined(tmp_path, flags):
    old, new = (compile_c(tmp_path / f"{number}.o", COLD, "-c", f"-DNUMBER={number}", *flags)
                for number in (5, 7))
    [entry] = [entry for entry in show(old)["functions"] if entry["name"].startswith("f")]
    assert cold_parts(entry) == ["f.cold"]
    jumps = [row for row in entry["instructions"] if row["mnemonic"].startswith("j")]
    assert jumps and all(re.fullmatch(r"j\w+ L\d+", row["text"]) for row in jumps)
    assert "complain" in names_in(entry)
    assert [(pair["name"], pair["status"]) for pair in report("diff", old, new)["functions"]] == \
        [("f", "changed")]

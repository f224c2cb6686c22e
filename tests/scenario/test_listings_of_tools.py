"""Listings that real tools make read to the same code as the binary or dump that they are of."""

import collections
import os
import re
import shutil
from itertools import compress

import pytest

import dotnet_support
from support import (PROGRAMS, compile_c, function, hotasm, missing, need, optional_program, report,
                     tool)

SOURCE = PROGRAMS / "listed.c"
FUNCTIONS = ("pick", "accumulate", "main")
TARGETS = {"x86_64": "x86_64-linux-gnu", "x86": "i686-linux-gnu", "aarch64": "aarch64-linux-gnu",
           "thumb": "arm-linux-gnueabihf", "riscv64": "riscv64-linux-gnu"}

# Tools differ in the names that they give to one instruction.
SYNONYMS = {"movabs": "mov", "sal": "shl", "jz": "je", "jnz": "jne", "jnbe": "ja", "jnb": "jae",
            "jnle": "jg", "jnl": "jge", "cmovz": "cmove", "cmovnz": "cmovne", "setz": "sete",
            "setnz": "setne", "cvtsi2sdl": "cvtsi2sd", "movsxd": "movsx"}


def read(text, *options):
    return report("show", "--all", *options, "-", input=text)


def is_filler(row):
    return bool(re.search(r"\bnop|^data16|^xchg %?ax, ?%?ax|^align|^int3|^\.|^leal? .*[es]si.*esi",
                          row["text"]))


def code_of(entry):
    return [row for row in entry["instructions"] if not is_filler(row)]


def branches(entry):
    """For each row, the index of the row that it branches to, with filler left out."""
    index_of, index = {}, 0
    for row in entry["instructions"]:
        index_of[row.get("label")] = index
        index += not is_filler(row)
    return [index_of.get(row.get("target", "")) for row in code_of(entry)]


def callees(entry):
    return [re.sub("@.*", "", row["target"]) for row in code_of(entry)
            if row["mnemonic"] in ("call", "callq", "bl", "blx", "jal") and "target" in row]


def mnemonics(entry):
    names = [row["mnemonic"].split()[-1] for row in code_of(entry)]
    return [SYNONYMS.get(name, name) for name in names]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """Without cold parts, which some styles of disassembly give no way to join."""
    return compile_c(tmp_path_factory.mktemp("listed") / "listed", SOURCE, "-g",
                     "-fno-reorder-blocks-and-partition")


@pytest.fixture(scope="module")
def binary(program):
    return report("show", "--all", program)


def assert_same_flow(listed, binary, names=FUNCTIONS):
    for name in names:
        assert branches(function(listed, name)) == branches(function(binary, name)), name
    assert any(branches(function(listed, names[1])))


@pytest.mark.parametrize("command", [
    "objdump -d", "objdump -D", "objdump -d -Mintel", "objdump -dw --no-show-raw-insn",
    "objdump -dSlr", "objdump -dS --no-show-raw-insn", "objdump -d --insn-width=3",
    "objdump -d --visualize-jumps=color", "objdump -d --visualize-jumps --no-show-raw-insn",
    "objdump -d --prefix-addresses", "objdump -d --no-addresses", "llvm-objdump -d",
    "llvm-objdump -dSl --x86-asm-syntax=intel", "llvm-objdump -d --symbolize-operands"])
def test_disassemblers(program, binary, command):
    name, *options = command.split()
    listed = read(tool(need(name, f"{name}-19", f"{name}-14"), *options, program))
    assert_same_flow(listed, binary)
    assert "total" not in [entry["name"] for entry in listed["functions"]]
    for name in FUNCTIONS:
        ours, theirs = function(listed, name), function(binary, name)
        assert callees(ours) == callees(theirs)
        for key, is_printed in (("address", "--no-addresses" not in options),
                                ("bytes", not {"--no-show-raw-insn", "--prefix-addresses"}
                                 & set(options))):
            assert [row.get(key) for row in code_of(ours)] == \
                [row[key] if is_printed else None for row in code_of(theirs)], key
        if "intel" in command and binary["functions"][0]["arch"] == "x86_64":
            assert mnemonics(ours) == mnemonics(theirs)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_compilers_spelling_of_an_instruction_equals_objdumps(tmp_path, compiler):
    source = ("long f(char *p, long n, int k) { long s = 0; while (n--) {"
              "s = (s << 3) + (p[n] > k ? p[n] : n); *(int *)p += 2; } return s; }")
    text = compile_c(tmp_path / "f.s", source, "-S", "-fno-unroll-loops", compiler=compiler)
    tool(compiler, "-c", "-o", tmp_path / "f.o", text)
    (tmp_path / "f.txt").write_text(tool("objdump", "-d", tmp_path / "f.o"))
    for other in ("f.o", "f.txt"):
        hotasm("diff", "--fail-on", "changed", text, tmp_path / other)


@pytest.mark.parametrize("old, new", [
    ("addl $1, (%rax)", "addq $1, (%rax)"), ("shlb %cl, (%rax)", "shll %cl, (%rax)"),
    ("pushw $1", "push $1"), ("cmovl %eax, %ebx", "cmovnl %eax, %ebx"),
    ("addl %eax, %ebx", "add %rax, %rbx"), ("movl (%rax,%rbx), %ecx", "mov (%rax,%rbx,2), %ecx"),
    ("cvtsi2sdl (%rax), %xmm0", "cvtsi2sdq (%rax), %xmm0")])
def test_a_size_that_no_register_tells_is_compared(tmp_path, old, new):
    for name, row in ("old.s", old), ("new.s", new):
        (tmp_path / name).write_text(f"\t.text\n\t.globl f\nf:\n\t{row}\n\tret\n")
    assert report("diff", tmp_path / "old.s", tmp_path / "new.s")["totals"]["changed"] == 1


def test_gdb(program, binary):
    commands = [word for name in FUNCTIONS for word in ("-ex", f"disassemble /r {name}")]
    listed = read(tool("gdb", "-nx", "-batch", *commands, program))
    assert_same_flow(listed, binary, ("main", "accumulate"))


@pytest.mark.parametrize("arch", TARGETS)
def test_each_instruction_set_from_gcc_and_objdump(tmp_path, arch):
    gcc, objdump = f"{TARGETS[arch]}-gcc", f"{TARGETS[arch]}-objdump"
    built = compile_c(tmp_path / "listed", SOURCE, compiler=gcc)
    binary = report("show", "--all", built)
    for text in (tool(objdump, "-d", built), tool(need("llvm-objdump-19", "llvm-objdump"), "-d",
                                                  built)):
        listed = read(text)
        assert_same_flow(listed, binary, ("main", "accumulate"))
        ours, theirs = function(listed, "accumulate"), function(binary, "accumulate")
        assert [row["bytes"] for row in code_of(ours)] == [row["bytes"] for row in code_of(theirs)]
        assert ours["arch"] == arch
    written = function(read(tool(gcc, "-O2", "-S", "-o", "-", SOURCE)), "accumulate")
    assert written["arch"] == arch
    if arch != "riscv64":  # whose assembler makes two instructions of some
        assert branches(written) == branches(theirs)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", ["-O2", "-O0 -g", "-O3 -g -fverbose-asm -masm=intel"])
def test_compiler_output(tmp_path, compiler, flags):
    if "intel" in flags and os.uname().machine != "x86_64":
        flags = flags.replace("-masm=intel", "")
    built = compile_c(tmp_path / "listed", SOURCE, *flags.split(), compiler=compiler)
    binary = report("show", "--all", built)
    listed = read(tool(compiler, *flags.split(), "-S", "-o", "-", SOURCE), "--source")
    assert_same_flow(listed, binary)
    for name in FUNCTIONS:
        assert callees(function(listed, name)) == callees(function(binary, name))
        if "intel" in flags:
            assert mnemonics(function(listed, name)) == mnemonics(function(binary, name))
    assert any(row.get("comment", "").startswith('"two; #2"')
               for row in function(listed, "pick")["instructions"])
    if "-g" in flags:
        assert function(listed, "main")["instructions"][0]["source"]["file"].endswith("listed.c")


@pytest.mark.parametrize("target", ["arm64-apple-macos", "x86_64-apple-macos", "x86_64-windows"])
def test_other_systems_from_clang_and_otool(tmp_path, target):
    source = tmp_path / "loop.c"
    source.write_text("int step(int); int spin(int n) { while (n > 1) n = step(n); return n; }")
    options = ["-O1", f"--target={target}"]
    built = compile_c(tmp_path / "loop.o", source, "-c", *options, compiler="clang")
    texts = [tool("clang", *options, "-S", "-o", "-", source),
             tool(need("llvm-objdump-19", "llvm-objdump"), "-dr", built)]
    if "apple" in target:
        texts.append(tool(need("llvm-otool-19", "llvm-otool", "llvm-otool-14"), "-tV", built))
    [written], *dumped = (read(text)["functions"] for text in texts)
    assert any(branches(written))
    for [entry] in dumped:
        assert (branches(entry), callees(entry)) == (branches(written), callees(written))


def test_an_object_files_relocations_name_its_callees(tmp_path):
    built = compile_c(tmp_path / "listed.o", SOURCE, "-c")
    listed = read(tool("objdump", "-dr", built))
    assert_same_flow(listed, report("show", "--all", built), ("main", "accumulate"))
    assert callees(function(listed, "main")) == ["pick", "accumulate", "printf"]


@pytest.mark.parametrize("options", [[], ["-S", "-gnu"]])
def test_go_tool_objdump(go_program, options):
    listed = function(read(tool("go", "tool", "objdump", *options, "-s", "^main.sum$", go_program)),
                      "main.sum")
    binary = function(report("show", "-f", "main.sum", go_program), "main.sum")
    flow = [{row["address"]: row.get("target") for row in entry["instructions"]}
            for entry in (listed, binary)]
    assert flow[0] == flow[1] and "runtime.printlock" in flow[0].values()


@pytest.fixture(scope="module")
def go_program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("go")
    (folder / "sum.go").write_text("package main\n//go:noinline\nfunc sum(a []int) (s int) {\n"
                                   "for _, x := range a { s += x }\nprintln(s)\nreturn\n}\n"
                                   "func main() { sum(nil) }\n")
    tool("go", "build", "-o", "sum", "sum.go", cwd=folder,
         env={"GOCACHE": str(folder / "cache"), **os.environ})
    return folder / "sum"


@pytest.fixture(scope="module")
def profile(program):
    path = program.parent / "perf.data"
    try:
        tool("perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-o", path, program)
    except AssertionError:
        missing("leave to use perf events")
    return path


@pytest.mark.parametrize("options", ["--stdio", "--stdio -l --asm-raw", "--stdio -n", "--stdio2",
                                     "--stdio2 -M intel --no-source", "--stdio2 -n",
                                     "--stdio --show-total-period"])
def test_perf_annotate(profile, options):
    recorded = function(report("show", profile), "accumulate")
    result = read(tool("perf", "annotate", "-i", profile, *options.split(), "-s", "accumulate"))
    [listed] = result["functions"]
    assert result["events"][0]["name"] == "cpu-clock:u"
    assert (listed["name"], branches(listed)) == ("accumulate", branches(recorded))
    for row, other in zip(code_of(listed), code_of(recorded)):
        assert row.get("percent", [0])[0] == pytest.approx(other.get("percent", [0])[0], abs=0.011)
    if re.search("-n$|period", options):
        assert listed["samples"] == recorded["samples"]


def test_objdump_text_stands_in_for_a_missing_binary(tmp_path, program):
    gone = shutil.copy(program, tmp_path / "gone")
    (tmp_path / "gone.txt").write_text(tool("objdump", "-d", "--no-show-raw-insn", gone))
    try:
        tool("perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-o", tmp_path / "data", gone)
    except AssertionError:
        missing("leave to use perf events")
    wanted = function(report("show", tmp_path / "data"), "accumulate")
    os.unlink(gone)
    listed = function(report("show", tmp_path / "data", tmp_path / "gone.txt"), "accumulate")
    assert [row.get("samples") for row in code_of(listed)] == [
        row.get("samples") for row in code_of(wanted)]


@pytest.mark.parametrize("version", dotnet_support.VERSIONS)
def test_jit_disasm_matches_the_dump_and_lends_it_names(tmp_path, version):
    listing = tmp_path / "listing.txt"
    tool(*dotnet_support.ledger(version), 1, "fixed", env={
        **os.environ, "DOTNET_TieredCompilation": "0", "DOTNET_PerfMapEnabled": "2",
        "DOTNET_PerfMapJitDumpPath": str(tmp_path), "DOTNET_JitDisasm": "Books.*:*",
        "DOTNET_JitStdOutFile": str(listing), "DOTNET_PerfMapStubGranularity": "2",
        "DOTNET_JitDisasmWithCodeBytes": str(int(version > 8))})
    [dump] = tmp_path.glob("jit-*.dump")

    def by_method(result):
        found = collections.defaultdict(list)
        for entry in result["functions"]:
            if entry["name"].startswith("Books.Ledger:"):
                found[re.search(r":([^:(\[]+)", entry["name"])[1], entry["size"]].append(entry)
        return found

    listed, dumped = by_method(report("show", "--all", listing)), by_method(
        report("show", "-f", "Books.", dump))
    assert len(listed) > 8 and listed.keys() <= dumped.keys()
    for key, (entry, *_) in listed.items():
        assert branches(entry) == branches(dumped[key][0]), key
    alone = hotasm("show", "-f", "Ledger::Post", dump).stdout
    named = hotasm("show", "-f", "Ledger::Post", dump, listing).stdout
    assert "Ledger:Check(int)" in named and "Ledger:Check(int)" not in alone


def test_mono(tmp_path):
    (tmp_path / "sum.cs").write_text("""class Till {
        static int Sum(int[] a) { int s = 0; foreach (var x in a) s += x; return s; }
        static int Main() { return Sum(new int[3]); } }""")
    tool("mcs", "sum.cs", cwd=tmp_path)
    environment = {**os.environ, "MONO_VERBOSE_METHOD": "Sum"}
    log = tool("mono", "-O=-inline", "sum.exe", cwd=tmp_path, env=environment)
    listed = function(read(log), "Till:Sum (int[])")
    assert listed["size"] == int(re.search(r"code length (\d+)", log)[1])
    code = "".join(row["bytes"] for row in listed["instructions"])
    [decoded] = report("decode", "--arch", listed["arch"], "--pc", listed["address"],
                       code)["functions"]
    assert len(code) == 2 * listed["size"]
    assert [row["address"] for row in listed["instructions"]] == [
        row["address"] for row in decoded["instructions"]]
    offset_of = {row.get("label"): row["offset"] for row in listed["instructions"]}
    printed = re.findall(r"\t(?:j\w+|b\.\w+|b|cbn?z)\s.*?([0-9a-f]+) <", log)
    assert [offset_of[row["target"]] for row in listed["instructions"] if "target" in row] == [
        int(target, 16) for target in printed] != []
    log = tool(need("mono"), "-O=-inline", "sum.exe", cwd=tmp_path, env={**environment, "PATH": ""})
    assert any("<-" in row["text"] for row in read(log)["functions"][0]["instructions"])


@pytest.mark.parametrize("flags, command", [
    ([], ["objdump", "-d"]), ([], ["llvm-objdump", "-d", "--no-show-raw-insn"]),
    (["-c"], ["objdump", "-dr"]), ([], ["gdb", "-batch", "-ex", "disassemble pick"])])
def test_a_cold_part_joins_its_function(tmp_path, flags, command):
    path = compile_c(tmp_path / "listed", SOURCE, "-g", *flags)
    assert "pick.cold" in tool("nm", path)
    listed = read(tool(*command, path))
    assert branches(function(listed, "pick")) == branches(
        function(report("show", "--all", path), "pick"))
    assert "abort" in callees(function(listed, "pick"))
    assert not [entry for entry in listed["functions"] if "cold" in entry["name"]]


@pytest.mark.parametrize("commands",
                         [[], ["-o", "settings set target.x86-disassembly-flavor intel"]])
@pytest.mark.parametrize("option", ["", "-b", "-m"])
def test_lldb(program, binary, commands, option):
    for name in FUNCTIONS:
        commands = [*commands, "-o", f"disassemble {option} -n {name}"]
    listed = read(tool("lldb", "-b", *commands, program))
    assert_same_flow(listed, binary)
    assert not listed["warnings"]
    for name in FUNCTIONS:
        assert callees(function(listed, name)) == callees(function(binary, name))


GO_SOURCE = """package main
import ("os"; "runtime/pprof")
//go:noinline
func tally(n int) (sum int) { for i := 1; i < n; i++ { sum += n % i }; return }
func main() {
    file, _ := os.Create("cpu.pprof")
    pprof.StartCPUProfile(file)
    println(tally(150000000))
    pprof.StopCPUProfile()
}
"""


def test_gos_compiler_and_profiler(tmp_path):
    need("go")
    (tmp_path / "main.go").write_text(GO_SOURCE)
    go = {"cwd": tmp_path, "env": {**os.environ, "GOFLAGS": "-mod=mod", "GO111MODULE": "off"}}
    printed = tool("sh", "-c", "go build -gcflags=-S -o app main.go 2>&1 && ./app", **go)
    wanted = function(report("show", "--all", "-f", "main.tally", tmp_path / "app"), "main.tally")
    listed = read(printed)
    assert not listed["warnings"]
    assert [row["offset"] for row in function(listed, "main.tally")["instructions"]
            if row["mnemonic"] != "NOP"] == [row["offset"] for row in code_of(wanted)]
    text = tool("go", "tool", "pprof", "-disasm", "main.tally", "app", "cpu.pprof", **go)
    entry = function(read(text), "main.tally")
    assert [row["address"] for row in entry["instructions"]] == [
        row["address"] for row in wanted["instructions"]][:len(entry["instructions"])]
    assert len(entry["instructions"]) >= len(code_of(wanted))
    profiled = function(report("show", tmp_path / "cpu.pprof", tmp_path / "app"), "main.tally")
    assert {row["address"]: row["samples"] for row in entry["instructions"] if row["samples"][0]} \
        == {row["address"]: row["samples"] for row in profiled["instructions"] if row["samples"][0]}


@pytest.mark.parametrize("variable", [None, "HOTASM_NODE24"])
def test_v8s_optimised_code(variable):
    script = ("function tally(a) { let s = 0; for (const x of a) s += x.n * 1.5; return s }"
              "const a = [{n: 1}, {n: 2}]; %PrepareFunctionForOptimization(tally); tally(a);"
              "%OptimizeFunctionOnNextCall(tally); tally(a)")
    text = tool(optional_program(variable) if variable else "node", "--allow-natives-syntax",
                "--print-opt-code", "-e", script)
    listed = read(text)
    entry = function(listed, "tally")
    assert not listed["warnings"] and entry["loops"]
    assert entry["size"] == int(re.search(r"Instructions \(size = (\d+)", text)[1])
    assert sum(row["size"] for row in entry["instructions"]) == entry["size"]


def test_a_change_in_gos_tables_alone_is_seen(tmp_path):
    need("go")
    for side in "12":
        (tmp_path / "main.go").write_text("package main\n" + "".join(
            f"//go:noinline\nfunc {name}(i int) {kind} {{ return [...]{kind}{{{values}}}[i] }}\n"
            for name, kind, values in [("price", "int32", f"11, 23, 7, 4{side}, 5, 99, 3, 8, 0, 0"),
                                       ("word", "string", f'"a", "b{side}", "c", "d", "e"'),
                                       ("same", "int", "1, 2, 3, 4, 5, 9, 3, 8, 1, 7")])
            + "func main() { println(price(1), word(1), same(1)) }\n")
        tool("sh", "-c", f"go build -gcflags=-S -o app main.go 2>{side}", cwd=tmp_path,
             env={**os.environ, "GO111MODULE": "off"})
    hotasm("save", "-o", tmp_path / "saved", tmp_path / "2")
    for new in ("2", "saved"):
        result = report("diff", tmp_path / "1", tmp_path / new)
        assert {pair["name"] for pair in result["functions"]} == {"main.price", "main.word"}
    assert "[3] = 42" in hotasm("diff", tmp_path / "1", tmp_path / "2").stdout


def test_a_change_in_v8s_jump_table_alone_is_seen(tmp_path):
    cases = "".join(f"case {i}: return a * {i + 3};" for i in range(12))
    text = tool("node", "--allow-natives-syntax", "--print-opt-code", "-e",
                f"function pick(a) {{ switch (a) {{ {cases} }} }}"
                "%PrepareFunctionForOptimization(pick); for (let i = 0; i < 13; i++) pick(i);"
                "%OptimizeFunctionOnNextCall(pick); pick(1)")
    first, second = re.findall(r"jump table entry +\d+", text)[:2]
    (tmp_path / "old").write_text(text)
    (tmp_path / "new").write_text(text.replace(second, first))
    assert report("diff", tmp_path / "old", tmp_path / "new")["totals"]["changed"] == 1


@pytest.mark.parametrize("variable", [None, "HOTASM_JAVA25"])
def test_print_assembly_in_hex_has_the_instructions_that_objdump_finds(variable, tmp_path):
    (tmp_path / "Till.java").write_text(
        "class Till { static int tally(int[] a) { int s = 0;"
        " for (int x : a) s += x % 7; return s; }"
        " public static void main(String[] z) {"
        " for (int i = 0; i < 50000; i++) tally(new int[3]); }}")
    tool("javac", "Till.java", cwd=tmp_path)
    text = tool(optional_program(variable) if variable else "java", "-Xbatch",
                "-XX:-TieredCompilation", "-XX:+UnlockDiagnosticVMOptions",
                "-XX:CompileCommand=print,Till::tally", "Till", cwd=tmp_path)
    words = re.findall(r"^ +0x\w+: ([0-9a-f |]+)$", text, re.MULTILINE)
    (tmp_path / "code").write_bytes(bytes.fromhex("".join(words).replace("|", "")))
    dumped = read(tool("objdump", "-D", "-bbinary", "-mi386:x86-64", tmp_path / "code"))
    listed = read(text, "--source")
    entry, [wanted] = function(listed, "Till::tally"), dumped["functions"]
    assert entry["tier"] == "C2" and entry["loops"] and not listed["warnings"]
    assert [row["offset"] for row in code_of(entry)] == [row["offset"] for row in code_of(wanted)]
    jumps = [row["mnemonic"] != "call" for row in code_of(entry)]
    assert list(compress(branches(entry), jumps)) == list(compress(branches(wanted), jumps))
    assert callees(entry).count("UncommonTrapBlob") == text.count("{runtime_call UncommonTrapBlob}")


def test_perf_annotate_copied_from_objdumps_first_line_on():
    listed = read("       :\n       :\t/opt/app:     file format elf64-x86-64\n       :\n"
                  "       :\t0000000000400500 <work>:\n"
                  " 25.00 :\t  400500:       sub    $0x8,%rsp\n 75.00 :\t  400504:       ret\n")
    assert [row["percent"] for row in function(listed, "work")["instructions"]] == [[25], [75]]

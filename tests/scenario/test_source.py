"""--source: positions from DWARF, checked against addr2line, and the text of the lines."""

import os
import re
import shutil

import pytest
from elf_support import cross_compile
from support import PROGRAMS, compile_c, function, hotasm, need, report, tool

HEADER = """\
static inline int square(int n)
{
    return n * n ^ n >> 3;
}
"""
PROGRAM = """\
#include "include/square.h"
volatile int sink;
static inline void store(int n)
{
    sink = square(n) + sink;
}
__attribute__((noinline)) int work(int n)
{
    for (int i = 0; i < n; i++)
        store(i ^ sink);
    return sink;
}
int main(int argc, char **argv)
{
    return work(argc) + 1;
}
"""


@pytest.fixture
def source(tmp_path):
    (tmp_path / "src/include").mkdir(parents=True)
    (tmp_path / "src/include/square.h").write_text(HEADER)
    (tmp_path / "src/app.c").write_text(PROGRAM)
    return tmp_path / "src/app.c"


def rows_of(path, *options):
    result = report("show", "--source", "-f", "work", path, *options)
    return function(result, "work")["instructions"]


def assert_agrees(path, addr2line="addr2line", *options):
    rows = rows_of(path)
    answers = tool(addr2line, "-f", "-e", path, *options, *(row["address"] for row in rows))
    lines = answers.splitlines()
    for row, name, position in zip(rows, lines[::2], lines[1::2], strict=True):
        file, line = re.match(r"(.*):(\d+|\?)", position).groups()
        if line in ("0", "?"):
            assert "source" not in row
            continue
        ours = row["source"]
        assert (os.path.normpath(ours["file"]), ours["line"]) == (os.path.normpath(file), int(line))
        assert ours.get("inlined", "work") == name
    assert {"square", "store"} <= {row.get("source", {}).get("inlined") for row in rows}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", ["-gdwarf-4", "-gdwarf-5", "-g -gz", "-g -c", "-gdwarf-4 -gz -c"])
def test_positions_agree_with_addr2line(source, compiler, flags):
    compiler = need(compiler, compiler + "-19")
    tool(compiler, "-O2", *flags.split(), "app.c", "-o", "../app", cwd=source.parent)
    # GNU addr2line misses the inlined functions of Clang's DWARF 5.
    oracle = need("llvm-addr2line", "llvm-addr2line-19", "llvm-addr2line-14")
    assert_agrees(source.parents[1] / "app", oracle if "clang" in compiler else "addr2line")


@pytest.mark.parametrize("arch", ["x86", "aarch64", "thumb", "riscv64"])
def test_object_files_of_other_instruction_sets(source, arch):
    linked = cross_compile(arch, source.parent / "app", source, "-g")
    unlinked = cross_compile(arch, source.parent / "app.o", source, "-g", "-c",
                             "-ffunction-sections")
    assert_agrees(linked, need("llvm-addr2line", "llvm-addr2line-19", "llvm-addr2line-14"))

    def positions(path):
        return {str(row["source"]) for row in rows_of(path) if "source" in row}
    assert positions(unlinked) == positions(linked)


@pytest.mark.parametrize("method", ["zlib-gnu", "zstd"])
def test_other_compressions(source, method):
    program = compile_c(source.parent / "app", source, "-g")
    wanted = rows_of(program)
    tool("objcopy", f"--compress-debug-sections={method}", program)
    assert rows_of(program) == wanted


def test_debug_information_that_dwz_shares_between_programs(source):
    programs = [compile_c(source.parent / name, source, "-g") for name in ("one", "two")]
    wanted = rows_of(programs[0])
    tool("dwz", "-m", "shared.debug", "one", "two", cwd=source.parent)
    assert rows_of(programs[0]) == wanted
    (source.parent / "shared.debug").unlink()
    assert "needs shared.debug" in hotasm("show", "--source", programs[0]).stderr


def test_text_and_inlining_are_shown(source):
    done = hotasm("show", "--source", "-f", "work", compile_c(source.parent / "app", source, "-g"))
    assert re.search(r"square\.h:3 .*return n \* n", done.stdout) and "inlined" in done.stdout
    assert done.stderr == ""


def test_moved_source_is_reported_and_can_be_mapped(source, tmp_path):
    program = compile_c(tmp_path / "app", source, "-g")
    shutil.move(source.parent, tmp_path / "elsewhere")
    done = hotasm("show", "--source", program)
    assert "app.c: No such file" in done.stderr and "--source-map" in done.stderr
    assert "app.c:11" in done.stdout and "return sink;" not in done.stdout
    done = hotasm("show", "--source", program, "--source-map", f"{tmp_path}/s=/nowhere",
                  "--source-map", f"{source.parent}={tmp_path / 'elsewhere'}")
    assert "return sink;" in done.stdout and done.stderr == ""


def test_newer_source_is_reported(source):
    program = compile_c(source.parent / "app", source, "-g")
    os.utime(source, (program.stat().st_mtime + 10,) * 2)
    assert hotasm("show", "--source", program).stderr.count("app.c is newer than") == 1


def test_source_that_is_no_regular_file_is_not_opened(source):
    program = compile_c(source.parent / "app", source, "-g")
    source.unlink()
    os.mkfifo(source)
    assert "app.c: not a" in hotasm("show", "--source", program).stderr


def test_missing_debug_information_is_reported_only_when_asked_for(source):
    program = compile_c(source.parent / "app", source)
    assert "build it with -g" in hotasm("show", "--source", program).stderr
    assert hotasm("show", program).stderr == ""


def test_a_capture_keeps_the_source_that_it_was_built_from(tmp_path):
    source = tmp_path / "counted.c"
    shutil.copy(PROGRAMS / "counted.c", source)
    hotasm("record", "-o", tmp_path / "capture", "--", compile_c(tmp_path / "app", source, "-g"))
    source.write_text("edited\n" * 50)
    assert "sink ^= i * sink;" in hotasm("show", "--source", tmp_path / "capture").stdout

"""The diff: how quiet its rows are, and how fast on huge inputs."""

import json
import random
import shutil
import subprocess
from pathlib import Path
from typing import Any

from harness import HOTASM, ROOT, Missing, figure, measure, need, output_of

NOISE = ("same", "address", "padding", "comment")


def diff_of(*arguments: str | Path) -> Any:
    return json.loads(output_of([HOTASM, *arguments, "--format", "json"]))


def build_library(folder: Path, name: str, edited: bool) -> Path:
    """hotasm's own base and model layers, with or without an edit of one line."""
    sources = folder / "src"
    for layer in ("base", "model"):
        shutil.copytree(ROOT / "src" / layer, sources / layer, dirs_exist_ok=True)
    if edited:
        path, line = sources / "base" / "arena.c", "void ha_arena_reset(struct ha_arena *arena)\n{"
        if line not in path.read_text():
            raise RuntimeError(f"{path} no longer has the line to edit")
        path.write_text(path.read_text().replace(line, line + " if (arena->left == 77) abort();"))
    output_of(["gcc", "-O2", "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{sources}",
               f"-I{ROOT}/include", "-o", folder / name, *sorted(sources.glob("*/*.c"))])
    return folder / name


def changed_rows(folder: Path) -> None:
    libraries = [build_library(folder, "old.so", False), build_library(folder, "new.so", True)]
    for library in libraries:
        library.with_suffix(".txt").write_text(output_of(["objdump", "-d", library]))
    text = subprocess.run([need("diff"), "old.txt", "new.txt"], cwd=folder, capture_output=True,
                          text=True).stdout.splitlines()
    peer = max(sum(line.startswith(sign) for line in text) for sign in "<>")
    ours = sum(row["change"] not in NOISE
               for pair in diff_of("diff", *libraries)["functions"] for row in pair["rows"])
    figure("diff: rows after a one-line edit, against objdump and diff", peer / ours, "x less",
           at_least=20, detail=f"{ours} rows; peer {peer} lines")


def huge_function(folder: Path, seed: int) -> Path:
    """An object file with one function of 100,000 random instructions."""
    chance = random.Random(seed)
    registers = ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11"]
    forms = ["add %{a},%{b}", "xor %{a},%{b}", "mov {n}(%{a}),%{b}", "mov %{a},{n}(%rsp)",
             "imul %{a},%{b}", "cmp ${n},%{a}", "lea {n}(%{a}),%{b}", "jne .L{near}"]
    lines = [f".L{i}: " + chance.choice(forms).format(
        a=chance.choice(registers), b=chance.choice(registers), n=8 * chance.randrange(64),
        near=min(99_999, max(0, i + chance.randrange(-20, 60)))) for i in range(100_000)]
    source = folder / f"huge-{seed}.s"
    source.write_text("\n".join([".type f,@function", "f:", *lines, "ret", ".size f,.-f", ""]))
    output_of(["gcc", "-c", "-o", source.with_suffix(".o"), source])
    return source.with_suffix(".o")


def huge_functions(folder: Path) -> None:
    objects = [huge_function(folder, seed) for seed in (1, 2)]
    for form in ("text", "json"):
        ours = measure([HOTASM, "diff", "--format", form, *objects])
        figure(f"diff: unrelated functions of 100,000 instructions, {form}", ours.seconds, "s",
               at_most=2)
        figure("its peak memory", ours.megabytes, "MB", at_most=200)


def listing_folder(folder: Path, count: int, step: int) -> Path:
    """Files as .NET's JIT prints them for comparing. Every tenth depends on `step`."""
    folder.mkdir()
    for i in range(count):
        (folder / f"{i}.dasm").write_text(
            f"; Assembly listing for method Shop.Cart{i}:Total(int):int (FullOpts)\n"
            "G_M000_IG01:\n       xor      eax, eax\nG_M000_IG02:\n"
            f"       add      eax, {i + step * (i % 10 == 0)}\n       dec      edi\n"
            "       jne      SHORT G_M000_IG02\n       ret\n; Total bytes of code 12\n")
    return folder


def many_files(folder: Path) -> None:
    few, many = (measure([HOTASM, "diff", *(listing_folder(folder / f"{count}-{step}", count, step)
                                            for step in (0, 1))], runs=7)
                 for count in (2_000, 20_000))
    figure("diff: ten times as many listing files", many.seconds / few.seconds, "x time",
           at_most=12, detail=f"{few.seconds:.3f} s, {many.seconds:.3f} s")


def huge_libraries() -> None:
    libraries = [path for version in (14, 15)
                 for path in Path("/usr/lib").glob(f"*-linux-gnu/libLLVM-{version}.so.1")]
    if len(libraries) != 2:
        raise Missing("libllvm14 and libllvm15")
    ours = measure([HOTASM, "diff", "--top", "20", *libraries], runs=2)
    peer = sum(measure(["objdump", "-d", library], runs=1).seconds for library in libraries)
    figure("diff --top 20 of libLLVM 14 and 15, against objdump -d", peer / ours.seconds, "x",
           at_least=10, detail=f"{ours.seconds:.2f} s; peer {peer:.1f} s")
    figure("its peak memory", ours.megabytes, "MB", at_most=1000)


def run(folder: Path) -> None:
    changed_rows(folder)
    huge_functions(folder)
    many_files(folder)
    huge_libraries()

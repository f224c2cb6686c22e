"""How fast text listings are read, whether that grows linearly, and how a huge line is refused."""

import random
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from harness import HOTASM, ROOT, figure, measure, output_of

MEGABYTE = 1_000_000
SMALL, LARGE = 10 * MEGABYTE, 100 * MEGABYTE

REGISTERS = "rax rcx rdx rbx rsi rdi r8 r9 r10 r11 r14 r15".split()


def dotnet_blocks(template: str) -> list[str]:
    """The bodies of methods whose registers, offsets and addresses vary as real ones do."""
    chance = random.Random(1)
    return ["".join(template.format(
        *chance.sample(REGISTERS, 3), block=block, field=chance.randrange(40) * 8,
        address=0x7F3A1C000000 + chance.randrange(1 << 20) * 8, callee=chance.randrange(500))
        for block in range(12)) for _ in range(500)]


def jit_disasm_text() -> str:
    return "".join(f"""\
; Assembly listing for method Shop.Cart:Total{number}@(int[]):int:this (Tier1)
; Emitting BLENDED_CODE for X64 with AVX - Unix
{body}
; Total bytes of code 456
""" for number, body in enumerate(dotnet_blocks("""\
G_M000_IG{block:02}:
       mov      {0}, gword ptr [{1}+0x{field:02X}]
       mov      {2}, 0x{address:X}      ; Shop.Item
       call     CORINFO_HELP_NEWSFAST
       lea      {1}, bword ptr [{0}+4*{2}+0x10]
       call     [Shop.Cart:Price{callee}(Shop.Item,int):int:this]
       add      {2}, {0}
       cmp      {1}, {field}
       jl       SHORT G_M000_IG{block:02}
\t\t\t\t\t\t;; size=38 bbWeight=4 PerfScore 31.00
""")))


def report_text() -> str:
    return "".join(f"""\
```assembly
; Shop.Cart.Total{number}@(Int32[])
{body}; Total bytes of code 456
```
""" for number, body in enumerate(dotnet_blocks("""\
M00_L{block:02}:
       mov       {0},[{1}+{field:03X}]
       mov       {2},offset MT_Shop.Item
       call      CORINFO_HELP_NEWSFAST
       lea       {1},[{0}+{2}*4+10]
       call      qword ptr [{address:X}]; Shop.Cart.Price{callee}(Shop.Item, Int32)
       add       {2},{0}
       cmp       {1},{field:03X}
       jl        short M00_L{block:02}
""")))


def objdump_text() -> str:
    return output_of(["objdump", "-d", HOTASM])


def annotate_text() -> str:
    """What perf annotate --stdio prints, around objdump's rows."""
    lines = []
    for number, line in enumerate(output_of(["objdump", "-d", "--no-show-raw-insn", HOTASM])
                                  .splitlines()):
        if line.endswith(">:"):
            lines.append(" Percent |\tSource code & Disassembly of app@ for cycles (90 samples)")
        share = f"{(number % 7 == 0) * 1.25:8.2f}" if line.startswith(" ") else " " * 8
        lines.append(f"{share} : {line}")
    return "\n".join(lines) + "\n"


def compiler_text() -> str:
    return "".join(output_of(["gcc", "-O2", "-S", "-D_GNU_SOURCE", "-I", ROOT / "src", "-o", "-",
                              source]) for source in sorted(ROOT.glob("src/model/*.c")))


def perfasm_text() -> str:
    rows = "".join(f"""\
  0.37%    0.49%  │  0x00007f658d21{row * 4:04x}: mov    {row:#x}(%rdx),%r8d    ;*getfield size
                  │                                             ; - shop.Cart::total@9 (line 48)
""" for row in range(200))
    return (f"....[Hottest Region 1]{'.' * 70}\nC2, level 4, shop.Cart::total@ (800 bytes)\n\n"
            f"{rows}{'.' * 90}\n")


DIALECTS: dict[str, Callable[[], str]] = {
    "objdump": objdump_text,
    "perf annotate": annotate_text,
    "JitDisasm": jit_disasm_text,
    "BenchmarkDotNet": report_text,
    "compiler output": compiler_text,
    "perfasm": perfasm_text,
}


def repeated(path: Path, text: str, size: int) -> int:
    """Writes copies of the text, with a number for each "@" that ends a name."""
    written = 0
    with path.open("w") as out:
        while written < size:
            copy = text.replace("@(", f"{written}(").replace("@ ", f"{written} ")
            written += out.write(copy)
    return path.stat().st_size


def read_rate(path: Path, text: str, size: int) -> float:
    size = repeated(path, text, size)
    usage = measure([HOTASM, "top", "--top", "1", "--threads", "1", path], runs=2)
    return size / MEGABYTE / usage.cpu_seconds


def refusal_seconds(path: Path) -> float:
    path.write_text("mov rax, " + "1" * SMALL)
    start = time.perf_counter()
    done = subprocess.run([HOTASM, "show", path], capture_output=True, text=True)
    if done.returncode != 2 or "line 1 is longer" not in done.stderr:
        raise RuntimeError(f"a line of 10 MB was not refused clearly: {done.stderr[:200]}")
    return time.perf_counter() - start


def run(folder: Path) -> None:
    path = folder / "listing.txt"
    for name, make in DIALECTS.items():
        text = make()
        small, large = read_rate(path, text, SMALL), read_rate(path, text, LARGE)
        figure(f"{name}: 10 MB read on one core", small, "MB/s", at_least=50)
        figure(f"{name}: time per byte at 100 MB, against 10 MB", small / large, "x", at_most=1.3,
               detail=f"{large:.0f} MB/s")
    figure("a line of 10 MB is refused in", refusal_seconds(path) * 1000, "ms", at_most=100)

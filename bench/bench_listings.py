"""How fast text listings are read, whether that grows linearly, and how a huge line is refused."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from harness import HOTASM, ROOT, figure, measure, output_of

MEGABYTE = 1_000_000
SMALL, LARGE = 10 * MEGABYTE, 100 * MEGABYTE

JIT_METHOD = """\
; Assembly listing for method Shop.Cart:Total@(int[]):int:this (Tier1)
; Emitting BLENDED_CODE for X64 with AVX - Unix
; optimized code

""" + "".join(f"""\
G_M000_IG{group:02}:                ;; offset=0x{group * 0x26:04X}
       mov      ecx, dword ptr [rsi+0x08]
       mov      rdi, 0x7F3A1C0{group:02}B58      ; Shop.Item
       call     CORINFO_HELP_NEWSFAST
       lea      rdx, bword ptr [rax+4*rcx+0x10]
       call     [Shop.Cart:Price(Shop.Item,int):int:this]
       add      ebx, eax
       cmp      ebx, r14d
       jl       SHORT G_M000_IG{group:02}
\t\t\t\t\t\t;; size=38 bbWeight=4 PerfScore 31.00
""" for group in range(12)) + "\n; Total bytes of code 456\n\n"

REPORT_METHOD = "```assembly\n; Shop.Cart.Total@(Int32[])\n" + "".join(f"""\
M00_L{label:02}:
       mov       ecx,[rsi+8]
       mov       rcx,offset MT_Shop.Item
       call      CORINFO_HELP_NEWSFAST
       lea       rdx,[rax+rcx*4+10]
       call      qword ptr [7FFB2A1C{label:02}A8]; Shop.Cart.Price(Shop.Item, Int32)
       add       ebx,eax
       cmp       ebx,r14d
       jl        short M00_L{label:02}
""" for label in range(12)) + "; Total bytes of code 456\n```\n"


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
                              source]) for source in sorted(ROOT.glob("src/model/*.c"))[:6])


def perfasm_text() -> str:
    rows = "".join(f"""\
  0.37%    0.49%  │  0x00007f658d21{row * 4:04x}: mov    0x14(%rdx),%r8d    ;*getfield size
                  │                                             ; - shop.Cart::total@9 (line 48)
""" for row in range(200))
    return (f"....[Hottest Region 1]{'.' * 70}\nC2, level 4, shop.Cart::total@ (800 bytes)\n\n"
            f"{rows}{'.' * 90}\n")


DIALECTS: dict[str, Callable[[], str]] = {
    "objdump": objdump_text,
    "perf annotate": annotate_text,
    "JitDisasm": lambda: JIT_METHOD,
    "BenchmarkDotNet": lambda: REPORT_METHOD,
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

"""Listing a whole large library, beside objdump, and how that grows with more functions."""

from pathlib import Path

from harness import HOTASM, Missing, figure, measure, output_of, speedup


def large_library() -> Path:
    found = sorted(Path("/usr/lib").glob("*-linux-gnu/libLLVM-14.so.1"))
    if not found:
        raise Missing("libllvm14")
    return found[0]


def object_with(folder: Path, count: int) -> Path:
    """A library of `count` small functions, each with a loop and a call."""
    source, library = folder / f"{count}.s", folder / f"{count}.so"
    source.write_text("".join(
        f".type f{i},@function\nf{i}: xor %eax,%eax\n1: add ${i},%eax\ncall f{i // 2}\n"
        f"dec %edi\njnz 1b\nret\n.size f{i},.-f{i}\n" for i in range(count)))
    output_of(["gcc", "-shared", "-nostdlib", "-o", library, source])
    return library


def run(folder: Path) -> None:
    small, large = (measure([HOTASM, "show", object_with(folder, count)], runs=5)
                    for count in (20_000, 200_000))
    figure("show: ten times the functions", large.seconds / small.seconds, "x time", at_most=12,
           detail=f"{small.seconds:.3f} s, {large.seconds:.3f} s")
    library = large_library()
    ours = measure([HOTASM, "show", library], runs=2)
    peer = measure(["objdump", "-d", library], runs=1)
    speedup("show of libLLVM 14, against objdump -d", ours, peer, at_least=8)
    figure("its peak memory", ours.megabytes, "MB", at_most=300)

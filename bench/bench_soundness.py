"""Whether the diff hides an edit, and how much it shows of another register allocation."""

import json
import sys
from pathlib import Path

from harness import HOTASM, ROOT, Missing, figure, need, output_of

# A count of rows means something only for one input: hotasm's own diff layer at this commit.
FIXED_SOURCE = "ad75d1d"


def mutations() -> None:
    for program in ("clang", "aarch64-linux-gnu-gcc", "arm-linux-gnueabihf-gcc"):
        need(program)
    result = json.loads(
        output_of([sys.executable, ROOT / "tests/scenario/mutations.py", HOTASM, "1", "2", "3"]))
    figure("edits that pass --fail-on changed", len(result["hidden"]), "", at_most=0,
           detail=f"of {result['pairs']} pairs, of {result['kinds']} kinds")
    for form in result["hidden"]:
        print("   ", form)


def build_diff_layer(output: Path, *flags: str) -> Path:
    output_of(["gcc", "-O2", "-shared", "-fPIC", "-D_GNU_SOURCE", "-Isrc", "-Iinclude", *flags,
               "-o", output, *sorted(output.parent.glob("src/diff/*.c"))], cwd=output.parent)
    return output


def fewer_registers(folder: Path) -> None:
    if not (ROOT / ".git").exists():
        raise Missing("the git history")
    output_of(["git", "archive", "-o", folder / "source.tar", FIXED_SOURCE, "src", "include"], ROOT)
    output_of(["tar", "xf", "source.tar"], folder)
    base = build_diff_layer(folder / "all.so")
    for first, second in (("r14", "r15"), ("r10", "r11"), ("rbx", "r12")):
        new = build_diff_layer(folder / "fewer.so", f"-ffixed-{first}", f"-ffixed-{second}")
        result = json.loads(output_of([HOTASM, "diff", "--format", "json", base, new]))
        changes = [row["change"] for pair in result["functions"] for row in pair["rows"]]
        figure(f"rows with changed operands in src/diff without {first} and {second}",
               changes.count("operand"), "rows", at_most=1500,
               detail=f"{changes.count('register')} in other registers or slots, of {len(changes)}")


def run(folder: Path) -> None:
    mutations()
    fewer_registers(folder)

"""Checks that includes point downward, as docs/architecture.md describes."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src"
LEVELS = [
    ["base"],
    ["model"],
    ["isa"],
    ["record", "runtime", "profile", "image", "dialect", "analysis", "diff", "render"],
    ["pipeline"],
]
LEVEL_OF = {layer: level for level, layers in enumerate(LEVELS) for layer in layers}
# Libraries that only one layer may see.
HOMES = {"Zydis/": "isa", "llvm-c/": "isa", "sqlite3.h": "profile"}
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^>"]+)', re.MULTILINE)


def may_include(layer: str, header: str) -> bool:
    other = header.split("/")[0]
    if header == "hotasm.h":
        return layer in ("pipeline", "cli")
    if other == layer:
        return True
    return layer != "cli" and other in LEVEL_OF and LEVEL_OF[other] < LEVEL_OF[layer]


def faults_of(path: Path) -> Iterator[str]:
    layer = path.relative_to(SOURCES).parts[0]
    if layer != "cli" and layer not in LEVEL_OF:
        yield "is in no known layer"
        return
    for quote, header in INCLUDE.findall(path.read_text()):
        if quote == '"' and not may_include(layer, header):
            yield f"{layer} may not include {header}"
        for library, home in HOMES.items():
            if quote == "<" and header.startswith(library) and layer != home:
                yield f"only {home} may include {header}"


def main() -> int:
    faults = [f"{path.relative_to(SOURCES.parent)}: {fault}"
              for path in sorted(SOURCES.rglob("*.[ch]")) for fault in faults_of(path)]
    print("\n".join(faults) or "includes point downward")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

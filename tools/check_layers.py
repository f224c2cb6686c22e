"""Checks the rules of docs/architecture.md that a compiler does not."""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src"
# What each folder builds on. It may include those, and whatever they may.
BUILDS_ON: dict[str, list[str]] = {
    "base": [],
    "model": ["base"],
    "isa": ["model"],
    "runtime": ["model"],
    "harness": ["model"],
    "timing": ["model"],
    "image": ["isa"],
    "sampler": ["runtime"],
    "analysis": ["isa", "runtime"],
    "input": ["analysis", "harness", "image"],
    "diff": ["analysis", "harness", "timing"],
    "live": ["input", "sampler", "timing"],
    "report": ["diff"],
    "render": ["report"],
    "api": ["live", "render"],
}
# These see the library as any other program does, and the folders named with them.
CLIENTS = {"cli": {"tui"}, "tui": set[str]()}
# Libraries that only one folder may see.
HOMES = {"Zydis/": "isa", "llvm-c/": "isa", "sqlite3.h": "input", "pcre2.h": "base",
         "curses.h": "tui"}
# Only these may name a runtime in code; the command does so in the examples of its help.
KNOW_RUNTIMES = ("runtime/", "input/listing/dialect/", "cli/")
RUNTIME_WORD = re.compile(
    r"(?<![a-z])(dotnet|coreclr|corinfo|hotspot|jvm|java(?!script)|v8(?![.]\d)|turbofan|maglev|"
    r"(?<!-k )mono(?!tonic|space)|c?python|tier-?[01])(?![a-z])|\.NET", re.IGNORECASE)

INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^>"]+)', re.MULTILINE)
COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\')|/\*.*?\*/', re.DOTALL)
DEFINED_TAG = re.compile(r"\b(?:struct|enum|union) (ha_\w+) \{")


def reachable() -> dict[str, set[str]]:
    """The folders that each may include. Raises graphlib.CycleError if the graph has a circle."""
    reach: dict[str, set[str]] = {client: {client} | uses for client, uses in CLIENTS.items()}
    for layer in graphlib.TopologicalSorter(BUILDS_ON).static_order():
        reach[layer] = {layer}.union(*(reach[below] for below in BUILDS_ON[layer]))
    return reach


def include_faults(layer: str, code: str, allowed: set[str]) -> Iterator[str]:
    for quote, header in INCLUDE.findall(code):
        if header == "hotasm.h":
            if layer != "api" and layer not in CLIENTS:
                yield f"{layer} may not include {header}"
        elif quote == '"' and header.split("/")[0] not in allowed:
            yield f"{layer} may not include {header}"
        for library, home in HOMES.items():
            if quote == "<" and header.startswith(library) and layer != home:
                yield f"only {home} may include {header}"


def faults() -> Iterator[str]:
    reach = reachable()
    definers = defaultdict(list)
    for path in sorted(SOURCES.rglob("*.[ch]")):
        name = path.relative_to(SOURCES).as_posix()
        layer = name.split("/")[0]
        code = COMMENT.sub(lambda found: found[1] or "", path.read_text())
        if layer not in reach:
            yield f"src/{name}: is in no known layer"
            continue
        yield from (f"src/{name}: {fault}" for fault in include_faults(layer, code, reach[layer]))
        if not name.startswith(KNOW_RUNTIMES) and (word := RUNTIME_WORD.search(code)):
            yield f"src/{name}: names a runtime ({word[0]}); ask its descriptor instead"
        for tag in DEFINED_TAG.findall(code):
            definers[tag].append(f"src/{name}")
    yield from (f"{tag} names a type in each of {', '.join(files)}"
                for tag, files in definers.items() if len(files) > 1)


def main() -> int:
    found = list(faults())
    print("\n".join(found) or "the layers hold")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())

"""Runs the benchmarks: each bench_NAME.py, or those that the arguments name.

A benchmark is a module with `run(folder)`, which makes its own inputs in that empty folder.
"""

import importlib
import multiprocessing
import sys
import tempfile
from pathlib import Path

from harness import Missing


def run_one(name: str) -> None:
    print(name, flush=True)
    with tempfile.TemporaryDirectory(prefix="hotasm-bench-") as folder:
        try:
            importlib.import_module(f"bench_{name}").run(Path(folder))
        except Missing as program:
            print(f"  the rest is skipped: needs {program}")


def main(wanted: list[str]) -> int:
    names = sorted(path.stem[len("bench_"):] for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(wanted) - set(names):
        print(f"no benchmark {', '.join(unknown)}; there are {', '.join(names)}", file=sys.stderr)
        return 2
    status = 0
    for name in wanted or names:
        # A process each, because a command's peak memory starts from its parent's.
        process = multiprocessing.Process(target=run_one, args=(name,))
        process.start()
        process.join()
        status |= process.exitcode != 0
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

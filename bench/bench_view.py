"""The terminal view: how soon its first screen is there, and how soon a key is answered."""

import contextlib
import json
import os
import pty
import select
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from bench_binaries import large_library
from bench_page import program
from bench_samples import record_clang, samples_in
from harness import HOTASM, Command, figure, output_of

QUIET_SECONDS = 0.05
# Each changes the screen, in this order.
KEYS = {"j": "next row", " ": "next page", "n": "next hottest", "s": "source", "w": "unfold all",
        "d": "denominator", "G": "last row", "a": "addresses"}
PATIENCE_SECONDS = 10


def seconds_until(terminal: int, text: bytes, start: float) -> float:
    """Then reads on until the screen is at rest."""
    seen = b""
    while not seen or text not in seen:
        if not select.select([terminal], [], [], PATIENCE_SECONDS)[0]:
            raise TimeoutError("the screen did not change")
        seen += os.read(terminal, 1 << 16)
    end = time.perf_counter()
    while select.select([terminal], [], [], QUIET_SECONDS)[0]:
        os.read(terminal, 1 << 16)
        end = time.perf_counter()
    return end - start


@contextlib.contextmanager
def viewing(arguments: Command) -> Iterator[tuple[int, float]]:
    """Gives the terminal, and the seconds until the first screen."""
    terminal, other_end = pty.openpty()
    start = time.perf_counter()
    with subprocess.Popen([HOTASM, "view", *arguments], stdin=other_end, stdout=other_end,
                          stderr=other_end, env={**os.environ, "TERM": "xterm-256color",
                                                 "LINES": "50", "COLUMNS": "160"}) as view:
        os.close(other_end)
        try:
            yield terminal, seconds_until(terminal, b"Function", start)
        finally:
            view.terminate()
    os.close(terminal)


def first_screen(what: str, arguments: Command) -> None:
    times = []
    for _ in range(3):
        with viewing(arguments) as (_, seconds):
            times.append(seconds)
    figure(f"the first screen of {what}", min(times), "s", at_most=0.5)


def answer(terminal: int, key: str) -> float:
    start = time.perf_counter()
    os.write(terminal, key.encode())
    return 1000 * seconds_until(terminal, b"", start)


def keys_in_long_code(folder: Path) -> None:
    capture = folder / "long.hotasm"
    output_of([HOTASM, "record", "-F", "20000", "-o", capture, "--", program(folder, 1, 9750)])
    shown = json.loads(output_of([HOTASM, "show", capture, "-f", "work0", "--format", "json"]))
    what = f"{len(shown['functions'][0]['instructions']):,} instructions"
    with viewing([capture]) as (terminal, _):
        figure(f"opening a function of {what}", answer(terminal, "\r"), "ms")
        times = {name: answer(terminal, key) for key, name in KEYS.items()}
    slowest = max(times, key=times.__getitem__)
    figure(f"the slowest of {len(KEYS)} keys in it", times[slowest], "ms", at_most=30,
           detail=f"{slowest}; the next row takes {times['next row']:.1f} ms")


def run(folder: Path) -> None:
    keys_in_long_code(folder)
    first_screen("libLLVM", [large_library()])
    flat = folder / "flat.data"
    record_clang(flat, folder / "stacked.data")
    first_screen(f"{samples_in(flat):,} samples", [flat])

"""What the benchmarks share: timing commands, and printing each figure beside its target."""

import os
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HOTASM = Path(os.environ.get("HOTASM_BUILD", ROOT / "build")).resolve() / "hotasm"

Command = Sequence[str | Path]


class Missing(Exception):
    """A peer or a runtime is not installed."""


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float


def need(name: str | Path) -> str:
    """The path of an installed program."""
    if path := shutil.which(str(name)):
        return path
    raise Missing(str(name))


def output_of(command: Command, cwd: Path | None = None,
              env: Mapping[str, str] | None = None) -> str:
    """Runs a command, which must succeed. `env` adds variables."""
    done = subprocess.run([need(command[0]), *command[1:]], cwd=cwd, capture_output=True,
                          text=True, errors="replace", stdin=subprocess.DEVNULL,
                          env={**os.environ, **(env or {})})
    if done.returncode != 0:
        raise RuntimeError(f"{command} failed: {done.stderr[-1000:]}")
    return done.stdout


def _run_once(command: Command, cwd: Path | None, env: Mapping[str, str] | None) -> Usage:
    start = time.perf_counter()
    process = subprocess.Popen([need(command[0]), *command[1:]], cwd=cwd, stdin=subprocess.DEVNULL,
                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                               env={**os.environ, **(env or {})})
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise RuntimeError(f"{command} ended with status {process.returncode}")
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(command: Command, runs: int = 3, cwd: Path | None = None,
            env: Mapping[str, str] | None = None) -> Usage:
    """The fastest of several runs, with output discarded."""
    return min((_run_once(command, cwd, env) for _ in range(runs)), key=lambda run: run.seconds)


def figure(what: str, value: float, unit: str, at_least: float | None = None,
           at_most: float | None = None, detail: str = "") -> None:
    """Prints one result, and whether it meets its target."""
    target = ""
    if at_least is not None:
        target = f"{'meets' if value >= at_least else 'MISSES'} >= {at_least:g}"
    elif at_most is not None:
        target = f"{'meets' if value <= at_most else 'MISSES'} <= {at_most:g}"
    print(f"  {what:<62} {value:9.2f} {unit:<6} {target:<16} {detail}".rstrip(), flush=True)


def speedup(what: str, ours: Usage, peer: Usage, at_least: float | None) -> None:
    """Prints how many times faster than the peer hotasm was."""
    figure(what, peer.seconds / ours.seconds, "x", at_least=at_least,
           detail=f"{ours.seconds:.3f} s, {ours.megabytes:.0f} MB; "
                  f"peer {peer.seconds:.3f} s, {peer.megabytes:.0f} MB")

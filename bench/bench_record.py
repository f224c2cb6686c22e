"""Recording: how fast it starts, what it costs the program, and how good the ptrace sampler is."""

import json
from pathlib import Path

from harness import HOTASM, ROOT, Command, figure, measure, output_of, speedup

RATE = "4999"


def record(folder: Path, *arguments: str | Path) -> Command:
    return [HOTASM, "record", "-o", folder / "capture", *arguments]


def perf_record(folder: Path, *arguments: str | Path) -> Command:
    return ["perf", "record", "--no-buildid-cache", "-o", folder / "perf.data", *arguments]


def slowdown(folder: Path, work: Path, options: list[str], perfs: list[str]) -> None:
    """The program times itself, so that starting and ending a recorder do not count."""
    program: Command = [work, "timed", "200"]
    commands: list[Command] = [program, record(folder, *options, "-F", RATE, "--", *program),
                               perf_record(folder, *perfs, "-F", RATE, "--", *program)]
    rounds = [[float(output_of(command)) for command in commands] for _ in range(21)]
    alone, ours, perf = (min(times) for times in zip(*rounds))
    figure(" ".join(["program's time under record", *options, "/ perf", *perfs]), ours / perf, "x",
           at_most=1,
           detail=f"slowed by {ours / alone - 1:.1%}; under perf by {perf / alone - 1:.1%}")


def shares(sampler: str, work: Path, *arguments: str) -> dict[str, float]:
    report = work.with_name("report.json")
    output_of([HOTASM, "run", "--sampler", sampler, "-e", "cpu-clock", "--all", "-o", report, "--",
               work, *arguments])
    result = json.loads(report.read_text())
    total = result["events"][0]["period"]
    return {entry["name"]: 100 * entry["period"][0] / total for entry in result["functions"]}


def sampler_agreement(what: str, work: Path, *arguments: str) -> None:
    perf, ptrace = shares("perf", work, *arguments), shares("ptrace", work, *arguments)
    gap, name = max((abs(perf.get(name, 0) - ptrace.get(name, 0)), name) for name in perf | ptrace)
    figure(f"ptrace's shares against perf events', {what}", gap, "points", at_most=3,
           detail=f"largest for {name}")


def scaling(folder: Path, work: Path) -> None:
    short, long = (measure(record(folder, "-g", "--", work, "shares", milliseconds), runs=1)
                   for milliseconds in ("500", "5000"))
    figure("ten times the recording time", long.seconds / short.seconds, "x", at_most=12,
           detail=f"{short.megabytes:.0f} MB, then {long.megabytes:.0f} MB")


def run(folder: Path) -> None:
    work = folder / "work"
    output_of(["gcc", "-O2", "-pthread", "-o", work, ROOT / "tests/programs/record_work.c"])
    scaling(folder, work)
    sampler_agreement("one thread", work, "shares", "2000")
    sampler_agreement("threads and a child", work, "family", "1000")
    ours = measure(record(folder, "--", "true"), runs=10)
    speedup("hotasm record -- true, against perf record true", ours,
            measure(perf_record(folder, "true")), at_least=20)
    slowdown(folder, work, [], [])
    slowdown(folder, work, ["-g"], ["-g"])
    slowdown(folder, work, ["-g"], ["--call-graph", "dwarf"])

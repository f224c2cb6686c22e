"""JIT code: from a profile to code against perf, what naming costs, and how long answers are."""

import json
import os
import statistics
from pathlib import Path

from harness import HOTASM, ROOT, Command, Missing, Usage, figure, measure, need, output_of, speedup

ROUNDS = 40000
PAIRS = 61
TIMER: Command = ["bash", "-c", 'TIMEFORMAT=%R; { time "$@"; } 2>seconds', "bash"]


def compiler_for(source: Path, version: int = 10) -> Command:
    dotnet = Path(need(os.environ.get(f"HOTASM_DOTNET{version}", "dotnet"))).resolve()
    compilers = list(dotnet.parent.glob(f"sdk/{version}.*/Roslyn/bincore/csc.dll"))
    if not compilers:
        raise Missing(f"the .NET {version} SDK")
    pack = max(dotnet.parent.glob(f"packs/Microsoft.NETCore.App.Ref/{version}.*/ref/net*"))
    return [dotnet, max(compilers), "-nologo", "-optimize", "-unsafe", "-debug:portable",
            "-out:app.dll", *(f"-r:{path}" for path in pack.glob("System.*.dll")), source]


def compile_csharp(folder: Path, source: Path, version: int = 10) -> Command:
    compiler = compiler_for(source, version)
    folder.mkdir(exist_ok=True)
    output_of(compiler, cwd=folder)
    framework = {"name": "Microsoft.NETCore.App", "version": f"{version}.0.0"}
    (folder / "app.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": {
        "framework": framework, "configProperties": {"System.Globalization.Invariant": True}}}))
    return [compiler[0], folder / "app.dll"]


def recorded_times(folder: Path, ledger: Command, switch: str) -> tuple[float, float]:
    """The seconds that the program took while it was recorded, and that the recording took."""
    record: Command = [HOTASM, "record", "-o", "capture", "--",
                       *TIMER, *ledger, str(ROUNDS), "fixed"]
    whole = measure(record, runs=1, cwd=folder,
                    env={"DOTNET_PerfMapEnabled": switch, "DOTNET_RichDebugInfo": switch,
                         "DOTNET_PerfMapJitDumpPath": str(folder), "LC_ALL": "C"})
    return float((folder / "seconds").read_text()), whole.seconds


def added_time(what: str, named: list[float], plain: list[float], at_most: float | None) -> None:
    """The median ratio of neighbouring runs, which a machine's changing speed moves least."""
    low, ratio, high = statistics.quantiles([a / b for a, b in zip(named, plain)], n=4)
    figure(what, (ratio - 1) * 100, "%", at_most=at_most,
           detail=f"quartiles {low - 1:.1%} and {high - 1:.1%} of {statistics.median(plain):.3f} s")


def naming(folder: Path, ledger: Command) -> None:
    """With the runtime's switch off, the same recording has no functions to name anything in."""
    pairs = [(recorded_times(folder, ledger, "1"), recorded_times(folder, ledger, "0"))
             for _ in range(PAIRS)]
    for part, what, target in (0, "the program's run time", 3), (1, "the whole recording", None):
        named, plain = ([pair[side][part] for pair in pairs] for side in (0, 1))
        added_time(f"added to {what} by the jitdump and naming", named, plain, target)


def annotation(folder: Path, ledger: Command) -> None:
    # perf inject finds no code behind W^X mappings. Its cache of build ids stays in the folder.
    env = {"DOTNET_PerfMapEnabled": "2", "DOTNET_PerfMapJitDumpPath": str(folder),
           "DOTNET_PerfMapStubGranularity": "2", "DOTNET_EnableWriteXorExecute": "0",
           "HOME": str(folder)}
    output_of(["perf", "record", "-k", "1", "-e", "cpu-clock", "-F", "4999", "-o", "perf.data",
               "--", *ledger, "3000"], cwd=folder, env=env)
    show: Command = [HOTASM, "show", "perf.data", next(folder.glob("jit-*.dump"))]
    annotate = ["perf", "annotate", "--stdio", "-i", "injected.data"]
    inject = measure(["perf", "inject", "--jit", "-i", "perf.data", "-o", "injected.data"],
                     runs=1, cwd=folder, env=env)
    listing = measure(annotate, runs=1, cwd=folder, env=env)
    for command in (show, annotate):
        if "Ledger::Post" not in output_of(command, cwd=folder, env=env):
            raise RuntimeError(f"{command} shows no JIT code")
    peer = Usage(inject.seconds + listing.seconds, inject.cpu_seconds + listing.cpu_seconds,
                 max(inject.megabytes, listing.megabytes))
    speedup("perf.data and jitdump to code, against inject and annotate",
            measure(show, runs=15, cwd=folder), peer, at_least=100)


def beyond_perf(what: str, folder: Path, command: Command, env: dict[str, str]) -> None:
    """Under perf, the same samples are taken and nothing is named."""
    recorders: list[Command] = [[HOTASM, "record", "-o", "capture", "--"],
                                ["perf", "record", "-N", "-e", "cpu-clock", "-F", "4999", "--"]]
    times: list[list[float]] = [[], []]
    for _ in range(PAIRS):
        for seconds, recorder in zip(times, recorders):
            measure([*recorder, *TIMER, *command], runs=1, cwd=folder, env={"LC_ALL": "C", **env})
            seconds.append(float((folder / "seconds").read_text()))
    added_time(what, times[0], times[1], 3)


def java_naming(folder: Path) -> None:
    output_of(["javac", "-d", folder, ROOT / "bench" / "programs" / "Words.java"])
    # Compiling in the background makes the program's own time vary by a third.
    beyond_perf("added to a Java program's run time by lines and naming", folder,
                ["java", "-Xbatch", "-XX:+UseSerialGC", "Words"], {})


def flat_naming(folder: Path) -> None:
    """The C# compiler runs new code all the time. It writes its jitdump under both recorders."""
    folder.mkdir()
    compiler = compiler_for(ROOT / "tests" / "programs" / "Ledger.cs")
    env = {"DOTNET_PerfMapEnabled": "1", "DOTNET_PerfMapJitDumpPath": str(folder),
           "DOTNET_PerfMapStubGranularity": "2"}
    beyond_perf("added to the C# compiler's run time by naming", folder, compiler, env)
    times = [measure(compiler, runs=1, cwd=folder, env=None if turn % 2 else env).seconds
             for turn in range(22)]
    added_time("added to it by writing the jitdump, with no recorder", times[::2], times[1::2],
               None)


def answers(folder: Path) -> None:
    sides = [compile_csharp(folder / str(version), ROOT / "bench" / "programs" / "Booleans.cs",
                            version) for version in (8, 10)]
    for benchmark in ("WriteBools", "Work"):
        text = output_of([HOTASM, "compare", *(f"{host} {app} {benchmark}" for host, app in sides)])
        figure(f"{benchmark} on .NET 8 and 10, the whole answer", len(text.splitlines()), "lines",
               at_most=80)


def run(folder: Path) -> None:
    ledger = compile_csharp(folder, ROOT / "tests" / "programs" / "Ledger.cs")
    naming(folder, ledger)
    java_naming(folder)
    flat_naming(folder / "flat")
    answers(folder)
    annotation(folder, ledger)

"""How often the first "Why" line names the cause that a pair of programs was written to have."""

import json
from dataclasses import dataclass
from pathlib import Path

from harness import HOTASM, ROOT, figure, measure, need, output_of

RUN_SECONDS = 0.05  # of the faster side


@dataclass(frozen=True)
class Pair:
    cause: str
    case: str  # in programs/causes.c
    data: str = ""  # of the new side
    work: float = 1  # the new side's rounds, as a multiple
    flags: tuple[str, ...] = ()  # of the new side
    backwards: bool = False


PAIRS = [
    Pair("more-work", "sum", work=3),
    Pair("less-work", "choose", work=2.5, backwards=True),
    Pair("mispredicts", "choose", data="random"),
    Pair("mispredicts", "choose", data="random", backwards=True),
    Pair("cache-misses", "gather", data="far"),
    Pair("dependency", "divide", flags=("-DNEW",)),
    Pair("dependency", "mix", flags=("-DNEW",), backwards=True),
    Pair("throughput", "quotients", flags=("-DNEW",)),
    Pair("instructions", "checks", flags=("-DNEW",)),
    Pair("instructions", "vectors", flags=("-DNEW",), backwards=True),
    Pair("callee", "call", flags=("-DNEW",)),
    Pair("alignment", "placed", flags=("-DNEW",)),
]


def commands_of(pair: Pair, compiler: str, folder: Path) -> list[str]:
    programs = [folder / "base", folder / "new"]
    for program, flags in zip(programs, [(), pair.flags]):
        output_of([compiler, "-O3", "-g", f"-DCASE={pair.case}", *flags, "-o", program,
                   ROOT / "bench/programs/causes.c"])
    start, whole = (measure([programs[0], rounds]).cpu_seconds for rounds in ("1", "501"))
    rounds = round(500 * RUN_SECONDS / (whole - start))
    commands = [f"{programs[0]} {rounds}", f"{programs[1]} {round(rounds * pair.work)} {pair.data}"]
    return commands[::-1] if pair.backwards else commands


def first_cause(commands: list[str], *options: str) -> str | None:
    result = json.loads(output_of([HOTASM, "compare", "--format", "json", "--runs", "5", *options,
                                   *commands]))
    causes = [cause["kind"] for pair in result["functions"]
              if pair["name"].startswith(("work", "digest")) for cause in pair.get("causes", [])]
    return causes[0] if causes else None


def run(folder: Path) -> None:
    need("valgrind")
    right, stated, wrong = 0, 0, 0
    for compiler in ("gcc", "clang"):
        for pair in PAIRS:
            commands = commands_of(pair, compiler, folder)
            counted, likely = first_cause(commands, "--count"), first_cause(commands)
            right += counted == pair.cause
            stated += likely is not None
            wrong += likely not in (None, pair.cause)
            if counted != pair.cause or likely not in (None, pair.cause):
                print(f"  {compiler} {pair.case}: {pair.cause}, but {counted} with counts and "
                      f"{likely} without", flush=True)
    count = 2 * len(PAIRS)
    figure("causes: the first is right, with --count", 100 * right / count, "%", at_least=90,
           detail=f"{right} of {count}")
    figure("causes: stated wrongly, without --count", wrong, "pairs", at_most=0,
           detail=f"{stated} of {count} get one")

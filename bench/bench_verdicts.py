"""How often `compare`, with default options, is right about runs of 0.2 s. It takes 40 minutes."""

import json
from pathlib import Path
from statistics import median
from typing import Any

from harness import HOTASM, figure, measure, output_of

RUN_SECONDS = 0.2

WORKLOAD = """
#include <stdlib.h>
#define WORK(name, step) __attribute__((noinline)) unsigned name(unsigned x, long count) { \\
    for (long i = 0; i < count; i++) { step; __asm__ volatile("" : "+r"(x)); } return x; }
WORK(multiply, x = x * 2654435761u + 1)
WORK(shift, x ^= x << 13; x ^= x >> 17)
WORK(rotate, x = (x << 5 | x >> 27) + (unsigned)i; x *= 5)
WORK(square, x = x * x + 3)
int main(int argc, char **argv)
{
    unsigned x = 1;
    for (long round = atol(argv[1]); round; round--)
        x = square(rotate(shift(multiply(x, 100000), 100000), 100000), 100000);
    return x == 12345 && argc == 9;
}
"""


def run(folder: Path) -> None:
    source, program = folder / "workload.c", folder / "workload"
    source.write_text(WORKLOAD)
    output_of(["gcc", "-O2", "-o", program, source])
    hundreds = round(RUN_SECONDS / measure([program, "100"]).cpu_seconds)

    def compare(percent: int, times: int) -> list[Any]:
        commands = [f"{program} {hundreds * work}" for work in (100, percent)]
        return [json.loads(output_of([HOTASM, "compare", "--format", "json", *commands]))
                for _ in range(times)]

    def runs_of(results: list[Any]) -> str:
        return f"a median of {median(result['runs']['base'] for result in results):.0f} runs each"

    more = compare(103, 20)
    found = sum(result["verdict"] == "slower" for result in more)
    figure("compare: finds 3% more work", 100 * found / 20, "%", at_least=90,
           detail=f"{found} of 20; {runs_of(more)}")
    same = compare(100, 100)
    false = sum(any(part["verdict"] in ("slower", "faster")
                    for part in [result, result["cpu"], *result["functions"]]) for result in same)
    unknown = sum(result["verdict"] == "unknown" for result in same)
    figure("compare: a program with itself, any false verdict", false, "%", at_most=1,
           detail=f"{false} of 100; {unknown} inconclusive; {runs_of(same)}")

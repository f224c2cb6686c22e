"""The size of a large page, and how soon Chromium has it ready for use."""

import importlib
import json
import random
import sys
from pathlib import Path
from typing import Any

from harness import HOTASM, ROOT, Command, Missing, figure, measure, output_of

STATEMENTS = ["a += b * {n};", "if (a & {n}) b ^= a >> 3; else c += {n};", "cells[a & 255] += c;",
              "for (int i = 0; i < 2; i++) c += cells[(b + i) & 255] ^ {n};"]
# Resolves once the frame after the page's own work has been drawn.
AFTER_A_FRAME = "requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)))"


def program(folder: Path, functions: int, statements: int) -> Path:
    """Unoptimised, with source lines, and with samples spread over all of its code."""
    choices = random.Random(1)
    lines = ["#include <time.h>", "unsigned cells[256];"]
    for number in range(functions):
        lines.append(f"unsigned work{number}(unsigned a, unsigned b, unsigned c) {{")
        lines += [choices.choice(STATEMENTS).format(n=choices.randrange(3, 9999))
                  for _ in range(statements)]
        lines.append("return a + b + c; }")
    calls = "".join(f"x += work{number}(x, 1, 2);" for number in range(functions))
    lines.append(f"int main(void) {{ unsigned x = 1; while (clock() < 3000000) {{ {calls} }} }}")
    source = folder / f"wide{functions}.c"
    source.write_text("\n".join(lines))
    output_of(["gcc", "-O0", "-g", "-o", source.with_suffix(""), source])
    return source.with_suffix("")


def milliseconds(driver: Any, page: Path) -> tuple[float, float, float]:
    """Until the page's first complete frame, by the clock and in CPU time; then for one key."""
    driver.get("about:blank")
    driver.execute_cdp_cmd("Performance.disable", {})
    driver.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
    driver.get(page.as_uri())
    opening = driver.execute_async_script(f"const [done] = arguments, start = 0; {AFTER_A_FRAME}")
    [busy] = (metric["value"] * 1000
              for metric in driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
              if metric["name"] == "TaskDuration")
    assert driver.execute_script("return document.querySelectorAll('.is-row').length") > 40
    key = driver.execute_async_script(
        "const [done] = arguments, start = performance.now();"
        f"document.dispatchEvent(new KeyboardEvent('keydown', {{key: 'd'}})); {AFTER_A_FRAME}")
    return opening, busy, key


def run_case(driver: Any, folder: Path, functions: int, statements: int) -> None:
    capture, page = folder / f"{functions}.hotasm", folder / f"{functions}.html"
    output_of([HOTASM, "record", "-g", "-F", "20000", "-o", capture, "--",
               program(folder, functions, statements)])
    show: Command = [HOTASM, "show", capture, "-f", "work*"]
    shown = json.loads(output_of([*show, "--format", "json"]))["functions"]
    rows = sum(len(function["instructions"]) for function in shown)
    usage = measure([*show, "-o", page])
    opening, busy, key = min(milliseconds(driver, page) for _ in range(3))
    what = f"{len(shown)} function{'s' * (functions > 1)}, {rows:,} instructions"
    figure(f"{what}: size", page.stat().st_size / 1e6, "MB", at_most=10,
           detail=f"written in {usage.seconds:.2f} s")
    figure(f"{what}: usable after", opening, "ms", at_most=1000,
           detail=f"{busy:.0f} ms of CPU on the page's thread")
    figure(f"{what}: another denominator", key, "ms")


def run(folder: Path) -> None:
    sys.path.append(str(ROOT / "tests" / "scenario"))
    browser = importlib.import_module("browser")
    try:
        driver = browser.start_chromium(folder / "chromium")
    except browser.NoBrowser as lack:
        raise Missing(str(lack)) from None
    try:
        run_case(driver, folder, 200, 48)
        run_case(driver, folder, 1, 9750)
    finally:
        driver.quit()

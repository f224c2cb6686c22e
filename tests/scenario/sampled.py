"""A small program, and profiles of it whose every sample is chosen by the test."""

import re

from perf_file import PerfFile
from support import compile_c, tool

SOURCE = r"""
#include <stdio.h>
volatile double scale = 3;
__attribute__((noinline)) void report(double sum) { printf("the sum is %f\n", sum); }
__attribute__((noinline)) double add_up(int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += i * 0.375 + scale;
    if (sum < 0)
        report(sum);
    return sum;
}
__attribute__((noinline)) int pick(int which)
{
    switch (which) {
    case 0: return puts("zero");
    case 1: return add_up(1);
    case 2: return getchar();
    case 3: return putchar('3');
    case 4: return fflush(stdout);
    }
    return 9;
}
int main(int argc, char **argv) { return add_up(argc) + pick(argc); }
"""
BASE = 0x555500000000


class Program:
    """A position-independent executable in which addresses are offsets in the file."""

    def __init__(self, path, *flags, source=SOURCE):
        self.path = compile_c(path, source, "-g", "-fPIE", "-pie", "-Wl,--build-id", *flags)
        self.symbols = {name: int(address, 16) for address, name in
                        re.findall(r"^(\w+) [Tt] (\S+)$", tool("nm", path), re.M)}
        found = re.search(r"Build ID: (\w+)", tool("readelf", "-n", path))
        self.build_id = bytes.fromhex(found[1]) if found else None

    def at(self, name, offset=0):
        return BASE + self.symbols[name] + offset

    def profile(self, recorded_path=None, **form):
        """A profile in which process 1 has the program mapped."""
        profile = PerfFile(**form)
        profile.map(recorded_path or self.path, BASE, 0x10000, build_id=self.build_id)
        return profile


def counts(result, event=0):
    """The samples of each function that has some."""
    totals = {}
    for entry in result["functions"]:
        if entry["samples"][event]:
            totals[entry["name"]] = totals.get(entry["name"], 0) + entry["samples"][event]
    return totals


def reasons(result):
    return {problem["function"]: problem["reason"] for problem in result.get("problems", [])}

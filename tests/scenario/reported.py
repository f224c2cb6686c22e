"""Profiles of programs/reported.c with made-up samples, so that every figure is known."""

import json
import os
import re
import struct
from collections import Counter

from support import PROGRAMS, compile_c, report

PLACEHOLDER = b"placeholder_that_tests_overwrite_with_a_name_of_their_own_choice_0123456789"
HOSTILE = (b"</script><script>alert(1)</script>`a``b\\|c|\n```\n\x1b[31m\xff;#1 *y* "
           ).ljust(len(PLACEHOLDER), b"z")
# As every format but JSON spells it.
SPELLED = (HOSTILE.replace(b"\n", b"\\x0a").replace(b"\x1b", b"\\x1b").replace(b"\xff", b"\\xff")
           .decode())
HOSTILE_FOLDER = os.fsdecode(b"<script>`|\x1b[1m\xfe")
PERIOD = 250_000
UNMAPPED = 0x10

# The samples in each function, and outside all of them.
SAMPLES = {"checksum": 600, "tally": 280, "hostile": 80, "main": 10, None: 30}
FAULTS = {"tally": 40}


def build(folder, name, *flags):
    """The program, at a fixed address, with one function renamed to HOSTILE."""
    folder.mkdir(exist_ok=True)
    source = folder / f"{name}.c"
    source.write_bytes((PROGRAMS / "reported.c").read_bytes().replace(b"``` | */", b"\x1b\xff */"))
    program = compile_c(folder / name, source, "-O1", "-g", "-no-pie", "-fno-pie", *flags)
    program.write_bytes(program.read_bytes().replace(PLACEHOLDER, HOSTILE))
    return program


def record(kind, body):
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, 2, 8 + len(body)) + body


def stacks_of(program, samples):
    """Spreads each function's samples over its last instructions; main calls the others."""
    functions = {"hostile" if "alert" in entry["name"] else entry["name"]: entry["instructions"]
                 for entry in report("show", program)["functions"]}
    stacks = Counter()
    for name, count in samples.items():
        if name is None:
            stacks[UNMAPPED, ] = count
            continue
        callers = [int(row["address"], 16) + row["size"] for row in functions["main"]
                   if name.replace("hostile", "alert") in row.get("target", "")]
        for sample in range(count):
            row = functions[name][-4 - (0, 0, 0, 0, 1, 1, 2)[sample % 7]]
            stacks[(int(row["address"], 16), *callers)] += 1
    return stacks


def profile(path, program, samples=SAMPLES, faults=FAULTS):
    """Writes a perf.data, in the form of a pipe, with cpu-clock, page-faults and stacks."""
    identifier, ip, tid, callchain, period = 1 << 16, 1, 2, 1 << 5, 1 << 8
    user_context = 2**64 - 512
    data = b"PERFILE2" + struct.pack("<Q", 16)
    for event, config in enumerate((0, 2), 1):
        data += record(64, struct.pack("<IIQQQ32xQ", 1, 64, config, PERIOD,
                                       identifier | ip | tid | callchain | period, event))
    data += record(1, struct.pack("<IIQQQ", 7, 7, 0x400000, 0x10000, 0) + bytes(program) + b"\0")
    for event, counts, weight in ((1, samples, PERIOD), (2, faults, 1)):
        for stack, count in stacks_of(program, counts).items():
            data += count * record(9, struct.pack(f"<QQIIQQQ{len(stack)}Q", event, stack[0], 7, 7,
                                                  weight, len(stack) + 1, user_context, *stack))
    path.write_bytes(data)
    return path


def comparison(folder):
    """Arguments for `diff`: three runs a side, in which checksum takes twice as long."""
    sides = []
    for name, flags, checksum in (("old", [], 600), ("new", ["-DNEW"], 1200)):
        program = build(folder, name, *flags)
        sides.append([profile(folder / f"{name}{run}.data", program,
                              {**SAMPLES, "checksum": checksum + 7 * run}) for run in range(3)])
    return [*sides[0], "--vs", *sides[1]]


def page_data(page):
    """The JSON that a page holds, by the id of its element."""
    found = re.findall(r'<script type="application/json" id="([^"]+)">(.*?)</script>', page)
    return {name: json.loads(text) for name, text in found}

"""Reading samples: a million of them with and without stacks, a few, and ten times as many."""

import contextlib
import json
import os
import signal
import struct
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from harness import HOTASM, ROOT, figure, measure, need, output_of, speedup

SAMPLES = 1_000_000
PROCESSES = 4000
SAMPLE_BYTES = 40
LONGEST_WAIT_SECONDS = 120
PERF_MEMORY_KB = 8 << 20
SAMPLE_RECORD = 9
TEMPLATES = """
#include <future>
#include <map>
#include <regex>
int main(int, char **words)
{
    std::map<std::string, bool> seen;
    seen[words[2]] = std::regex_match(words[2], std::regex(words[1]));
    return std::async([] { return std::regex_search(L"a", std::wregex(L"a")); }).get();
}
"""
LOOP = "int main(void) { for (volatile long i = 0; i < 200000000; i++); }"


def start_recording(data: Path, source: Path, *options: str) -> subprocess.Popen[bytes]:
    compile_forever = f"while {need('clang++')} -O2 -c -o /dev/null {source}; do :; done"
    command = [need("perf"), "record", "-q", "-N", "-e", "cpu-clock", "-F", "40000", *options]
    return subprocess.Popen([*command, "-o", data, "--", "sh", "-c", compile_forever],
                            stdin=subprocess.DEVNULL, start_new_session=True)


def samples_in(data: Path) -> int:
    events = json.loads(output_of([HOTASM, "top", "--format", "json", data]))["events"]
    return int(events[0]["samples"])


def wait_for_size(perf: subprocess.Popen[bytes], data: Path, size: float) -> None:
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    while time.monotonic() < deadline and perf.poll() is None:
        if data.exists() and data.stat().st_size >= size:
            return
        time.sleep(0.2)


def stop(perf: subprocess.Popen[bytes]) -> None:
    if perf.poll() is None:
        os.killpg(perf.pid, signal.SIGINT)
        perf.wait()


def record_clang(flat: Path, stacked: Path) -> None:
    """Makes both at once. Samples with stacks vary in size, so the first ones tell how to scale."""
    source = flat.with_name("templates.cpp")
    source.write_text(TEMPLATES)
    with contextlib.ExitStack() as running:
        running.callback(stop, first := start_recording(flat, source))
        running.callback(stop, second := start_recording(stacked, source, "--call-graph", "fp,16"))
        wait_for_size(first, flat, 1.02 * SAMPLES * SAMPLE_BYTES)
        stop(first)
        sample_bytes = stacked.stat().st_size / samples_in(stacked)
        wait_for_size(second, stacked, 1.02 * SAMPLES * sample_bytes)


def resample(data: Path, copies: int) -> Path:
    """Keeps every tenth sample, `copies` times, and all the other records."""
    whole = data.read_bytes()
    start, size = struct.unpack_from("<QQ", whole, 40)
    records, at, seen = bytearray(), start, 0
    while at < start + size:
        kind, _, length = struct.unpack_from("<IHH", whole, at)
        seen += kind == SAMPLE_RECORD
        times = copies * (seen % 10 == 0) if kind == SAMPLE_RECORD else 1
        records += whole[at:at + length] * times
        at += length
    header, features = bytearray(whole[:start]), bytearray(whole[at:])
    struct.pack_into("<Q", header, 48, len(records))
    for entry in range(int.from_bytes(whole[72:104], "little").bit_count()):
        (place,) = struct.unpack_from("<Q", features, 16 * entry)
        struct.pack_into("<Q", features, 16 * entry, place + len(records) - size)
    output = data.with_name(f"copies-{copies}.data")
    output.write_bytes(header + records + features)
    return output


def record_processes(data: Path) -> None:
    output_of(["perf", "record", "-q", "-N", "-e", "cpu-clock", "-F", "10000", "-o", data, "--",
               "sh", "-c", f"for i in $(seq {PROCESSES // 2}); do ls /; date; done"])


def kernel_share(data: Path) -> float:
    table = json.loads(output_of([HOTASM, "top", "--all", "--format", "json", data]))
    return float(sum(entry["share"][0] for entry in table["functions"]
                     if entry.get("object") == "kernel"))


def compare_flat(data: Path, what: str, has_targets: bool) -> None:
    floor = data.with_name("count_addresses")
    output_of(["cc", "-O2", "-o", floor, ROOT / "bench" / "programs" / "count_addresses.c"])
    ours = measure([HOTASM, "show", "--top", "20", data], runs=15)
    peer = measure(["perf", "report", "--stdio", "-i", data], runs=3)
    print(f"  {samples_in(data):,} samples of {what}, {kernel_share(data):.0f}% in the kernel")
    speedup("show --top 20, against perf report", ours, peer, 25 if has_targets else None)
    least = measure([floor, data], runs=15)
    figure("the same, against only counting addresses", ours.seconds / least.seconds, "x",
           at_most=2 if has_targets else None,
           detail=f"{ours.seconds:.3f} s; floor {least.seconds:.3f} s")


def compare_stacked(data: Path) -> None:
    ours = measure([HOTASM, "top", data], runs=5)
    peer = measure(["sh", "-c", f"ulimit -v {PERF_MEMORY_KB}; exec perf report --stdio "
                    f"--no-children --no-inline -i {data}"], runs=1)
    speedup(f"top, {samples_in(data):,} samples with stacks, against perf report", ours, peer, 20)
    figure("its memory", ours.megabytes, "MB", at_most=300)


def compare_unwinding(folder: Path) -> None:
    data = folder / "dwarf.data"
    perf = start_recording(data, folder / "templates.cpp", "-F", "999", "--call-graph", "dwarf")
    try:
        wait_for_size(perf, data, 100e6)
    finally:
        stop(perf)
    peer = measure(["perf", "report", "--stdio", "--no-inline", "-i", data], runs=1)
    speedup(f"top, {samples_in(data):,} samples with DWARF stacks, against perf report",
            measure([HOTASM, "top", data], runs=5), peer, 10)


def compare_growth(data: Path) -> None:
    # A command's peak memory includes that of its parent, so the files are made elsewhere.
    with ProcessPoolExecutor() as pool:
        paths = list(pool.map(resample, [data, data], [1, 10]))
    tenth, repeated = (measure([HOTASM, "top", path]) for path in paths)
    whole = measure([HOTASM, "top", data])
    figure("ten times the samples: time", whole.seconds / tenth.seconds, "x", at_most=12)
    figure("ten times the samples at the same places: memory",
           repeated.megabytes / tenth.megabytes, "x", at_most=1.25,
           detail=f"{tenth.megabytes:.0f} MB, then {repeated.megabytes:.0f} MB")


def compare_small(folder: Path) -> None:
    program, data, capture = folder / "loop", folder / "loop.data", folder / "loop.hotasm"
    (folder / "loop.c").write_text(LOOP)
    output_of(["cc", "-O2", "-g", "-o", program, folder / "loop.c"])
    output_of(["perf", "record", "-q", "-N", "-e", "cpu-clock", "-o", data, program])
    output_of([HOTASM, "save", "-o", capture, data])
    empty = measure(["true"], runs=30).seconds
    for what, path in ("perf.data", data), ("capture", capture):
        figure(f"show, a small {what}, beyond an empty process",
               1000 * (measure([HOTASM, "show", path], runs=30).seconds - empty), "ms", at_most=10)


def run(folder: Path) -> None:
    compare_small(folder)
    flat, stacked = folder / "flat.data", folder / "stacked.data"
    record_clang(flat, stacked)
    compare_flat(flat, "clang", has_targets=True)
    record_processes(folder / "processes.data")
    compare_flat(folder / "processes.data", f"{PROCESSES:,} short processes", has_targets=False)
    compare_stacked(stacked)
    compare_unwinding(folder)
    compare_growth(stacked)

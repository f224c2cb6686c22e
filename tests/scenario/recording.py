"""What the tests of recording share."""

import functools
import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from support import HOTASM, PROGRAMS, compile_c, hotasm, missing, need


@functools.cache
def perf_events_work():
    return hotasm("run", "--sampler", "perf", "--", "true", status=None).returncode == 0


def need_perf_events():
    if not perf_events_work():
        missing("permission to use perf events")


def perf_record(output, *arguments, **options):
    """Skips the test where this user may not sample."""
    command = [need("perf"), "record", "-q", "-N", "--no-bpf-event", "-F", "4000", "-o", output]
    done = subprocess.run([*command, *map(str, arguments)], capture_output=True, timeout=120,
                          stdin=subprocess.DEVNULL, **options)
    if done.returncode != 0:
        missing(f"a perf that can record {arguments}: {done.stderr[-300:]}")
    return done.stdout


def build(factory, name, *flags):
    """Compiles tests/programs/record_NAME.c."""
    return compile_c(factory.mktemp(name) / name, PROGRAMS / f"record_{name}.c", "-pthread", *flags)


def recorded(folder, *arguments, **options):
    """The JSON report of `hotasm run`, with what the run printed under "stdout" and "stderr"."""
    output = folder / "report.json"
    done = hotasm("run", "--all", "-o", output, *arguments, **options)
    result = json.loads(output.read_text())
    output.unlink()
    return {**result, "stdout": done.stdout, "stderr": done.stderr}


def seconds(result, name):
    """The processor time of the functions whose name has `name` in it, for a clock event."""
    return sum(entry["period"][0] for entry in result["functions"] if name in entry["name"]) / 1e9


def hottest(result, name):
    found = [entry for entry in result["functions"] if name in entry["name"]]
    assert found, [entry["name"] for entry in result["functions"]][:20]
    return found[0]


@contextmanager
def started(*command, **options):
    """A process in a group of its own, all of which is killed afterwards."""
    process = subprocess.Popen([str(word) for word in command], stdin=subprocess.PIPE,
                               stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                               preexec_fn=_own_group, **options)
    try:
        yield process
    finally:
        try:
            os.killpg(process.pid, signal.SIGKILL)
        except ProcessLookupError:
            pass
        process.communicate()


def _own_group():
    os.setpgid(0, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def recorder(*arguments, **options):
    return started(HOTASM, *arguments, **options)


def thread_states(pid):
    return {(task / "stat").read_text().rpartition(") ")[2][0]
            for task in Path(f"/proc/{pid}/task").iterdir()}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)

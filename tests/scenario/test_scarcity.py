"""Failing allocations, and a small address space."""

import os
import random
import re
import resource

import pytest

from recording import perf_record
from support import PROGRAMS, ROOT, SANITIZED, compile_c, hotasm, tool

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitizer has its own allocator")

# Set it higher to fail every allocation in turn, instead of a seeded choice of them.
TRIALS = int(os.environ.get("HOTASM_ALLOCATION_TRIALS", 60))

JOBS = {
    "binary": "show old",
    "archive": "show both.a --format json",
    "capture": "show run.hotasm --depth 1 --format markdown",
    "page": "show run.hotasm --format html",
    "perf.data": "show perf.data",
    "gmon": "show gmon.out old",
    "listing": "show old.txt --format json",
    "diff": "diff old new",
    "listings' diff": "diff old.txt new.txt --format html",
    "save": "save -o saved old.txt",
    "record": "record -o saved -- ./old 3",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    here = tmp_path_factory.mktemp("scarcity")
    example = ROOT / "examples/checksum.c"
    compile_c(here / "failing.so", PROGRAMS / "failing_allocator.c", "-shared", "-fPIC")
    for name, flag in [("old", "-DOLD"), ("new", "-DNEW")]:
        compile_c(here / name, example, flag)
        compile_c(here / f"{name}.o", example, flag, "-c")
        (here / f"{name}.txt").write_text(tool("objdump", "-d", here / name))
    tool("ar", "rcs", "both.a", "old.o", "new.o", cwd=here)
    hotasm("record", "-g", "-o", "run.hotasm", "--", "./old", 60, cwd=here)
    hotasm("show", "run.hotasm", "-o", "gmon.out", cwd=here)
    return here


def arguments_of(job, folder):
    if job == "perf.data" and not (folder / job).exists():
        perf_record("unfinished", "-g", "./old", 60, cwd=folder)
        (folder / "unfinished").rename(folder / job)
    command, *rest = JOBS[job].split()
    return [command, "--threads", 1, *rest]


@pytest.mark.parametrize("job", JOBS)
def test_a_failed_allocation_is_an_error_or_does_no_harm(folder, job):
    arguments = arguments_of(job, folder)

    def run(number):
        (folder / "saved").write_text("earlier")
        env = {"LD_PRELOAD": str(folder / "failing.so"), "FAIL_ALLOCATION": str(number)}
        return hotasm(*arguments, status=None, cwd=folder, text=False, env=env)

    whole = run(0)
    assert whole.returncode == 0, whole.stderr
    count = int(re.search(rb"allocations: (\d+)", whole.stderr)[1])
    for number in sorted(random.Random(1).sample(range(1, count + 1), min(count, TRIALS))):
        done = run(number)
        context = f"allocation {number} of {count}: {done.stderr[-300:]}"
        assert done.returncode in (0, 2), context
        if done.returncode == 2:
            assert b"hotasm: " in done.stderr, context
            assert (folder / "saved").read_bytes() == b"earlier", context
        else:
            assert done.stdout == whole.stdout or b"warning" in done.stderr, context


@pytest.mark.parametrize("job", JOBS)
def test_ordinary_inputs_fit_in_a_gigabyte(folder, job):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    command, _, _, *rest = arguments_of(job, folder)
    done = hotasm(command, "--threads", 32, *rest, cwd=folder, preexec_fn=limit)
    assert "memory" not in done.stderr

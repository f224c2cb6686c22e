"""Work that is divided over threads gives the same output at any thread count."""

import pytest

from recording import perf_record
from support import ROOT, compile_c, hotasm


def same_at_any_thread_count(*arguments):
    outputs = {hotasm(*arguments, "--threads", count, text=False).stdout for count in (1, 2, 7)}
    assert len(outputs) == 1 and len(outputs.pop()) > 500


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("threads")
    sources = sorted(ROOT.glob("src/base/*.c"))
    flags = ["-g", "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{ROOT}/src"]
    return [compile_c(folder / f"lib{level}.so", *sources, *flags, f"-O{level}") for level in "01"]


@pytest.mark.parametrize("format", ["text", "json", "markdown", "html"])
def test_listings_and_diffs(libraries, format):
    same_at_any_thread_count("show", libraries[1], "--source", "--format", format)
    same_at_any_thread_count("diff", *libraries, "--format", format)


def test_samples_and_captures(tmp_path):
    profile = tmp_path / "perf.data"
    perf_record(profile, "-g", "-F", 20000, "--", "gcc", "-O2", "-S", "-o", tmp_path / "code.s",
                "-D_GNU_SOURCE", f"-I{ROOT}/src", ROOT / "src/analysis/values/solve.c")
    same_at_any_thread_count("top", profile, "--all", "--format", "json")
    same_at_any_thread_count("show", profile, "--top", 30)
    hotasm("save", profile, "--threads", 7, "-o", tmp_path / "capture")
    same_at_any_thread_count("show", tmp_path / "capture", "--top", 30)


def test_recording(tmp_path):
    program = compile_c(tmp_path / "checksum", ROOT / "examples/checksum.c")
    assert "checksum ·" in hotasm("run", "-g", "--threads", 4, "--", program, 60).stdout

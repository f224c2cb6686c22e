"""The paths that only hardware counters take, on a stand-in for them."""

import os
import platform
import sqlite3

import pytest

from recording import build, need_perf_events, recorded, seconds
from support import PROGRAMS, SANITIZED, compile_c, tool


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return build(tmp_path_factory, "work")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    need_perf_events()
    return compile_c(tmp_path_factory.mktemp("pmu") / "pmu.so", PROGRAMS / "fake_pmu.c", "-shared",
                     "-fPIC", "-D_GNU_SOURCE")


@pytest.fixture
def record(tmp_path, library, work):
    """Gives the report, and what was opened on each processor."""
    def run(kind, *options, command=()):
        log = tmp_path / "log"
        log.write_text("")
        first = tool("gcc", "-print-file-name=libasan.so").strip() + " " if SANITIZED else ""
        env = {"LD_PRELOAD": f"{first}{library}", "FAKE_PMU": kind, "FAKE_PMU_LOG": str(log)}
        result = recorded(tmp_path, *options, "--", *command, work, "shares", 100, env=env)
        lines = [dict(word.split("=") for word in line.split())
                 for line in log.read_text().splitlines()]
        return result, [{key: int(value) for key, value in line.items()} for line in lines]
    return run


def test_cycles_are_told_as_time(record):
    result, opened = record("plain")
    [event] = result["events"]
    assert event["name"] == "cycles" and {each["precise"] for each in opened} == {3}
    assert 0.5 * event["seconds"] < result["functions"][0]["seconds"] < event["seconds"] < 5


def test_a_counter_that_never_fires_gives_way_to_the_timer(record):
    result, opened = record("dead")
    assert result["events"][0]["name"] == "cpu-clock" and opened == []
    assert seconds(result, "heavy") > 0


def test_every_kind_of_core_is_sampled(record):
    last = max(os.sched_getaffinity(0))
    if last == 0:
        pytest.skip("needs two processors")
    result, opened = record("hybrid", command=["taskset", "-c", last])
    assert [event["name"] for event in result["events"]] == ["cycles"]
    assert {(each["cpu"] > 0, each["precise"]) for each in opened} == {(False, 3), (True, 1)}
    assert seconds(result, "heavy") > 0


def test_amd_gives_up_only_what_it_must(record):
    opened = record("amd")[1]
    plain = record("plain")[1]
    assert opened == [{**each, "precise": 2} for each in plain]


def test_stacks_are_not_unwound_from_precise_samples(record):
    assert {each["precise"] for each in record("plain", "-g")[1]} == {0}
    result, opened = record("plain", "-g", "-e", "cycles:pp")
    assert {each["precise"] for each in opened} == {0} and "precision" in result["stderr"]


def test_an_event_that_shares_a_counter_is_scaled_up(record, tmp_path):
    for kind in ("plain", "shared"):
        result = record(kind, "-e", "instructions", "--save", tmp_path / kind)[0]
        assert ("took turns" in result["stderr"]) == (kind == "shared")
        database = sqlite3.connect(tmp_path / kind)
        [[scale]] = database.execute("SELECT events FROM scales")
        database.close()
        assert scale == pytest.approx(2 if kind == "shared" else 1, rel=0.05)


def test_vendor_names_come_from_libpfm(record, monkeypatch):
    if platform.machine() != "x86_64":
        pytest.skip("names an Intel processor")
    monkeypatch.setenv("LIBPFM_FORCE_PMU", "skl")
    for name in ("br_misp_retired.conditional:upp", "BR_MISP_RETIRED:CONDITIONAL:upp"):
        result, opened = record("plain", "-e", name)
        assert result["events"][0]["name"] == name
        assert {(each["config"] & 0xffff, each["precise"]) for each in opened} == {(0x1c5, 2)}


def test_a_small_ring_still_takes_8_kib_of_stack(record):
    assert min(each["stack"] for each in record("plain", "-g", "-F", 50000)[1]) == 8192

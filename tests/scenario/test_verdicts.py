"""Totals from clocks, what is said of noise, and gates that cannot be decided."""

import json
import shutil
import sqlite3
import time

import pytest

import perf_file as perf
from recording import recorded
from sampled import Program
from support import ROOT, compile_c, function, hotasm, refusal, report

THREADS = """
#define _GNU_SOURCE
#include <pthread.h>
#include <time.h>
#define SPIN(name) __attribute__((noipa)) void *name(void *label) { \\
    pthread_setname_np(pthread_self(), label); \\
    for (volatile long i = 0; i < 40000000; i++) {} \\
    return 0; }
SPIN(parse) SPIN(render)
int main(void)
{
    pthread_t threads[2];
    pthread_create(threads, 0, parse, "parser");
    pthread_create(threads + 1, 0, render, "renderer");
    return pthread_join(threads[0], 0) + pthread_join(threads[1], 0);
}
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Program(tmp_path_factory.mktemp("program") / "program")


@pytest.fixture(scope="module")
def captures(tmp_path_factory):
    """Makes captures of the runs of one side, whose clocks say what the test wants."""
    folder = tmp_path_factory.mktemp("clocks")
    hotasm("record", "-o", folder / "model", "--", compile_c(folder / "threads", THREADS))

    def make(name, walls, cpus=None):
        paths = [shutil.copy(folder / "model", folder / f"{name}{i}") for i in range(len(walls))]
        for round, (path, wall, cpu) in enumerate(zip(paths, walls, cpus or walls)):
            with sqlite3.connect(path) as database:
                database.execute("UPDATE runs SET duration = ?, cpu_time = ?, round = ?",
                                 (int(wall * 1e6), int(cpu * 1e6), round))
            database.close()
        return paths
    return make


def diff(base, new, *options, status=0):
    done = hotasm("diff", "--format", "json", *options, *base, "--vs", *new, status=status)
    return {**json.loads(done.stdout), "stderr": done.stderr}


STEADY = [100, 101, 99, 100, 101, 99]


def test_the_headline_follows_wall_time_and_the_gate_both_clocks(captures):
    base, slow = captures("a", STEADY), [2.5 * each for each in STEADY]
    waits = diff(base, captures("b", slow, STEADY), "--fail-on", "slower", status=1)
    assert (waits["verdict"], waits["cpu"]["verdict"]) == ("slower", "no-change")
    assert waits["wall"]["ratio"]["value"] == 2.5
    assert "processor time, no change" in waits["summary"]
    spins = diff(base, captures("b", STEADY, slow), "--fail-on", "slower", status=1)
    assert spins["verdict"] == "no-change" and "processor time, 2.50× slower" in spins["summary"]


def test_a_wide_interval_is_inconclusive(captures):
    sides = captures("a", [400, 700, 430]), captures("b", [380, 300, 454])
    result = diff(*sides, "--fail-on", "slower")
    assert result["verdict"] == "unknown" and result["summary"].startswith("inconclusive")
    assert "vary too much" in diff(*sides, "--fail-on", "unknown", status=1)["stderr"]


def test_pairing_takes_out_drift_in_any_order_of_files(captures):
    drift = [100 + 10 * round + round % 3 for round in range(10)]
    base, new = captures("a", drift), captures("b", [1.04 * each + each % 2 for each in drift])
    assert diff(base, new[::-1])["verdict"] == "slower"
    assert diff(base, new[:9])["verdict"] == "unknown"


@pytest.mark.parametrize("new, status", [(90, 0), (104, 0), (108, 2), (130, 1)])
def test_one_run_a_side_cannot_pass_what_it_measured(captures, new, status):
    result = diff(captures("a", [100]), captures("b", [new]), "--fail-on", "slower=5%",
                  status=status)
    assert ("one run a side" in result["stderr"]) == (status == 2)


@pytest.mark.parametrize("gate", ["slower", "unknown"])
def test_binaries_cannot_decide_a_gate_on_time(program, gate):
    result = diff([program.path], [program.path], "--fail-on", gate, status=2)
    assert "needs counted samples" in result["stderr"]


def test_the_table_adds_up(captures):
    result = diff(captures("a", [500] * 3), captures("b", [900] * 3), "--all", "--top", 1)
    assert result["others"]["count"] >= 1
    for side, cost in (("base", 0.5), ("new", 0.9)):
        parts = [*result["functions"], result["others"]]
        assert sum(part["cost"][side] for part in parts) == pytest.approx(cost)


def test_compare_stops_when_it_knows_or_the_time_is_over(tmp_path):
    result = report("compare", "echo 100 ns/op", "echo 300 ns/op")
    assert result["verdict"] == "slower" and result["benchmarks"][0]["runs"]["base"] == 5
    (tmp_path / "noisy").write_text("echo x >>log; echo $(($(wc -l <log) ** 2 % 7 + 1)) ns/op")
    start = time.monotonic()
    result = report("compare", "--max-time", 0.5, "bash noisy", "bash noisy", cwd=tmp_path)
    assert result["verdict"] == "unknown" and time.monotonic() - start >= 0.5


def test_waiting_is_measured():
    result = report("compare", "sleep 0.02", "sleep 0.1", "--max-time", 5)
    assert result["verdict"] == "slower" and result["wall"]["cost"]["new"] > 0.1


def test_much_output_is_not_read_twice(tmp_path):
    command = "head -c 2000000 /dev/zero; test -p /dev/stdout && echo pipe >>log; true"
    report("compare", "--runs", 3, command, "true", cwd=tmp_path)
    assert (tmp_path / "log").read_text() == "pipe\n"


def test_a_server_that_a_command_leaves_can_go_on_printing(tmp_path):
    done = hotasm("compare", "--runs", 1, "(sleep 0.3; echo late; echo later >&2) &", "true")
    assert "later" in done.stderr


@pytest.mark.sampling
@pytest.mark.parametrize("sampler", ["auto", "ptrace"])
def test_threads_can_be_chosen(tmp_path, sampler):
    program, capture = compile_c(tmp_path / "threads", THREADS), tmp_path / "capture"
    recorded(tmp_path, "-g", "--sampler", sampler, "--save", capture, "--", program)
    for pattern, name in (("parser", "parse"), ("rend*", "render")):
        names = [entry["name"] for entry in report("top", "--thread", pattern, capture)["functions"]
                 if entry["share"][0] > 80]
        assert names == [name]
    assert "'parser'" in refusal("top", "--thread", "none", capture)
    result = diff([capture], [capture], "--thread", "parser", "--all")
    assert "render" not in [pair["name"] for pair in result["functions"]] and "wall" not in result


def test_format_1_has_no_threads():
    assert "does not tell threads" in refusal("top", "--thread", "x",
                                              ROOT / "tests/fixtures/version-1.hotasm")


def write_profile(program, path, counts, names=(), extra=lambda profile: None):
    """Samples in add_up, 1 ms apart, as many of each event as `counts` has."""
    events = [(0, 0)] * len(names) or [(1, 0)]
    profile = program.profile(fields=perf.USUAL | perf.IDENTIFIER, events=events)
    for event, name in enumerate(names):
        profile.records.append(profile.record(78, profile.pack("QQ", 2, 100 + event)
                                              + perf.padded(name)))
    for event, count in enumerate(counts):
        for i in range(count):
            profile.sample(program.at("add_up"), time=10**6 * i, period=10**6, event=event)
    extra(profile)
    return profile.write(path)


def test_the_kinds_of_core_count_as_one_event(program, tmp_path):
    names = ["cpu_atom/cycles/P", "cpu_core/cycles/P", "cpu_lowpower/cycles/P"]
    base = write_profile(program, tmp_path / "a", [15, 1000, 5], names)
    new = write_profile(program, tmp_path / "b", [15, 2000, 5], names)
    assert [(event["name"], event["samples"]) for event in report("top", base)["events"]] == \
        [("cycles:P", 1020)]
    diff([base], [new], "--fail-on", "slower", "--event", names[1], status=1)


def test_lost_and_throttled_samples_count(program, tmp_path):
    def lose(profile):
        profile.add(2, profile.pack("QQ", 100, 700), time=5)

    def throttle(profile):
        for i in range(350):
            profile.add(5, profile.pack("QQQ", 10**7 * i, 100, 7))
            profile.add(6, profile.pack("QQQ", 10**7 * i + 2 * 10**6, 100, 7))

    base = write_profile(program, tmp_path / "a", [1000])
    for extra, word in ((lose, "lost"), (throttle, "throttled")):
        result = diff([base], [write_profile(program, tmp_path / "b", [800], extra=extra)])
        assert function(result, "add_up")["ratio"]["value"] == pytest.approx(1.5)
        assert result["verdict"] == "slower" and word in result["stderr"]

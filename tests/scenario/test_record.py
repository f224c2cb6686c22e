"""Recording native programs, with both samplers."""

import json
import os
import platform
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from recording import (build, hottest, need_perf_events, recorded, recorder, seconds, started,
                       thread_states, wait_until)
from support import HOTASM, function, hotasm, missing, need, refusal, report, tool


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return build(tmp_path_factory, "work", "-g")


@pytest.fixture(scope="module")
def deny(tmp_path_factory):
    return build(tmp_path_factory, "deny")


@pytest.fixture(params=["perf", "ptrace"])
def sampler(request):
    if request.param == "perf":
        need_perf_events()
    return ["--sampler", request.param, "-e", "cpu-clock"]


def need_attach(sampler):
    scope = Path("/proc/sys/kernel/yama/ptrace_scope")
    if "ptrace" in sampler and os.geteuid() and scope.exists() and int(scope.read_text()):
        pytest.skip("Yama forbids attaching to a sibling")


@pytest.mark.sampling
def test_threads_and_children_are_sampled_and_sleepers_are_not(tmp_path, work, sampler):
    result = recorded(tmp_path, *sampler, "--", work, "family", 150)
    total = result["events"][0]["period"] / 1e9
    for name in ("heavy", "in_thread", "in_child"):
        assert 0.15 < seconds(result, name) / total < 0.5
    assert seconds(result, "pause") < 0.05 * total
    event = result["events"][0]
    assert sum(entry["samples"][0] for entry in result["functions"]) + event["unattributed"] \
        == event["samples"]


def test_stacks_need_no_frame_pointers(work, sampler):
    lines = hotasm("run", *sampler, "-g", "--format", "folded", "--", work, "shares", 200).stdout
    counts = [line.rpartition(" ") for line in lines.splitlines() if ";heavy" in line]
    whole = sum(int(count) for stack, _, count in counts if ";shares;mixture;heavy" in stack)
    assert whole > 0.95 * sum(int(count) for _, _, count in counts) > 0
    assert not [stack for stack, _, _ in counts if "[unknown]" in stack]


def test_input_output_and_status_are_the_commands(tmp_path, sampler):
    result = recorded(tmp_path, *sampler, "--", "sh", "-c", "cat; echo oops >&2; exit 7",
                      input="hello\n", status=7)
    assert result["stdout"] == "hello\n" and "oops\n" in result["stderr"]


def test_signal_settings_and_open_files_are_the_commands(tmp_path, sampler):
    def unusual():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    for command in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]):
        alone = subprocess.run(command, capture_output=True, text=True, preexec_fn=unusual)
        assert recorded(tmp_path, *sampler, "--", *command, preexec_fn=unusual)["stdout"] \
            == alone.stdout


def test_a_crash_still_gives_a_report(tmp_path, work, sampler):
    result = recorded(tmp_path, *sampler, "--", work, "crash", 60, status=128 + signal.SIGSEGV,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))
    assert function(result, "heavy")["instructions"]


@pytest.mark.sampling
def test_exec_from_a_thread_keeps_both_programs_apart(tmp_path, work, sampler):
    result = recorded(tmp_path, *sampler, "--", work, "replace", 60)
    assert seconds(result, "in_child") > 0 and seconds(result, "heavy") > 0
    assert result["events"][0]["unattributed"] < 0.3 * result["events"][0]["samples"]


@pytest.mark.sampling
def test_a_thousand_threads(tmp_path, work, sampler):
    result = recorded(tmp_path, *sampler, "--", work, "crowd", 150)
    assert seconds(result, "in_thread") > 0 and seconds(result, "heavy") > 0


@pytest.mark.sampling
@pytest.mark.parametrize("send, number", [(os.kill, signal.SIGINT), (os.killpg, signal.SIGINT),
                                          (os.kill, signal.SIGTERM)])
def test_an_interrupt_reaches_the_command_once(tmp_path, work, sampler, send, number):
    output = tmp_path / "report.json"
    with recorder("run", *sampler, "-o", output, "--", work, "count", 40) as process:
        process.stdout.readline()
        send(process.pid, number)
        assert process.wait(60) == 41
    assert seconds(json.loads(output.read_text()), "heavy") > 0


@pytest.mark.sampling
def test_duration_ends_the_command_and_its_children(tmp_path, work, sampler):
    result = recorded(tmp_path, *sampler, "--duration", 0.4, "--", "sh", "-c",
                      f"{work} pair 600000; echo went on")
    assert seconds(result, "heavy") > 0 and "went on" not in result["stdout"]


def test_delay_skips_the_start(tmp_path, work, sampler):
    result = recorded(tmp_path, *sampler, "--delay", 600, "--", work, "shares", 20)
    assert result["events"][0]["samples"] == 0 and "--delay" in result["stderr"]


def test_attaching_samples_all_threads_and_leaves_them_running(tmp_path, work, sampler):
    need_attach(sampler)
    with started(work, "serve") as process:
        process.stdout.readline()
        hotasm("record", *sampler, "-p", process.pid, "--duration", 0.3, "-o", tmp_path / "capture")
        assert thread_states(process.pid) <= {"R", "S"}
        process.communicate("\n")
        assert process.returncode == 0
    assert report("show", tmp_path / "capture")["functions"][0]["name"] == "in_thread"


def test_attaching_reads_a_deleted_program(tmp_path, work, sampler):
    need_attach(sampler)
    copy = Path(shutil.copy(work, tmp_path))
    with started(copy, "serve") as process:
        process.stdout.readline()
        copy.unlink()
        hotasm("record", *sampler, "-p", process.pid, "--duration", 0.3, "-o", tmp_path / "capture")
    assert function(report("show", tmp_path / "capture"), "in_thread")["instructions"]


def test_a_program_that_is_deleted_after_it_ran_is_shown(tmp_path, work, sampler):
    result = recorded(tmp_path, *sampler, "--", "sh", "-c", f"cp {work} t; ./t shares 300; rm t",
                      cwd=tmp_path)
    assert function(result, "heavy")["instructions"]


def test_a_killed_recorder_leaves_the_command_running_and_the_file_whole(tmp_path, work, sampler):
    capture = tmp_path / "capture"
    capture.write_text("earlier")
    with recorder("record", *sampler, "-o", capture, "--", work, "serve",
                  env={**os.environ, "TMPDIR": str(tmp_path)}) as process:
        pid = int(process.stdout.readline())
        process.kill()
        process.wait()
        wait_until(lambda: thread_states(pid) == {"R", "S"})
    assert capture.read_text() == "earlier"


def test_a_full_disk_is_named_and_damages_nothing(tmp_path, work):
    capture = tmp_path / "capture"
    capture.write_text("earlier")
    message = refusal("record", "-o", capture, "--", work, "shares", 20,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert str(capture) in message
    assert capture.read_text() == "earlier" and list(tmp_path.iterdir()) == [capture]
    assert "No space left" in refusal("record", "-o", "/dev/full", "--", "true")


def test_job_control_works_under_ptrace(tmp_path, work):
    with recorder("run", "--sampler", "ptrace", "--", work, "serve") as process:
        pid = int(process.stdout.readline())
        os.kill(pid, signal.SIGSTOP)
        wait_until(lambda: all(thread_states(pid) <= {"t", "T"} for _ in range(300)))
        os.kill(pid, signal.SIGCONT)
        wait_until(lambda: "R" in thread_states(pid))
        process.communicate("\n", timeout=60)
        assert process.returncode == 0


def test_ptrace_does_not_cut_waits_short(work):
    hotasm("run", "--sampler", "ptrace", "--", work, "waits", 40)


def test_where_perf_events_are_forbidden_ptrace_steps_in(work, deny):
    def run(*arguments):
        return subprocess.run([deny, HOTASM, "run", "--format", "json", *arguments, "--", work,
                               "shares", "200"], capture_output=True, text=True, timeout=120)

    done = run()
    assert done.returncode == 0 and "ptrace" in done.stderr
    assert "seccomp" in done.stderr
    assert json.loads(done.stdout)["functions"][0]["name"] == "heavy"
    for arguments in (["--sampler", "perf"], ["-e", "page-faults"]):
        done = run(*arguments)
        assert done.returncode == 2 and "seccomp" in done.stderr


@pytest.mark.sampling
def test_several_events_with_modifiers_and_terms(tmp_path, work):
    need_perf_events()
    result = recorded(tmp_path, "-e", "cpu-clock:u,software/config=1,period=1000000,name=slow/",
                      "-e", "page-faults/period=1/", "--", work, "shares", 100)
    clock, slow, faults = result["events"]
    assert [clock["name"], slow["name"]] == ["cpu-clock:u", "slow"]
    assert slow["period"] == slow["samples"] * 1000000 > 0
    assert clock["period"] == clock["samples"] * (10**9 // 4999) > 0
    assert faults["period"] == faults["samples"] > 10
    assert not any(entry["object"] == "kernel" and entry["samples"][0]
                   for entry in result["functions"])


def test_an_ordinary_user_gets_perf_events_and_stacks(work):
    need_perf_events()
    if os.geteuid() or int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
        pytest.skip("needs root, on a machine that lets users sample")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        copies = [shutil.copy(path, folder) for path in (HOTASM, work)]
        output = tool(copies[0], "run", "--sampler", "perf", "-g", "--format", "folded", "--",
                      copies[1], "shares", 50, user=65534, group=65534, cwd=folder)
    assert ";heavy " in output


def test_lost_samples_are_counted(tmp_path, work):
    need_perf_events()
    if tuple(map(int, platform.release().split(".")[:1])) < (6,):
        pytest.skip("older kernels do not report the last losses")
    output = tmp_path / "report.json"
    with recorder("run", "-e", "cpu-clock", "-F", 50000, "-o", output, "--", work, "pair",
                  600) as process:
        pid = int(process.stdout.readline())
        process.send_signal(signal.SIGSTOP)
        wait_until(lambda: "State:\tZ" in Path(f"/proc/{pid}/status").read_text())
        process.send_signal(signal.SIGCONT)
        assert process.wait(60) == 0
    assert json.loads(output.read_text())["events"][0]["lost"] > 0


@pytest.mark.parametrize("arguments, words", [
    (["--", "no-such-program"], "no-such-program: command not found"),
    (["--", "/etc/passwd"], "cannot run /etc/passwd: Permission denied"),
    (["-p", 2**22 + 1], "no process with the id"),
    (["-e", "cylces", "--", "true"], "event 'cylces': this machine has no such event"),
    (["-e", "cpu-clock:x", "--", "true"], "unknown modifier 'x'"),
    (["-e", "software/bogus=1/", "--", "true"], "software/bogus=1/"),
    (["--sampler", "ptrace", "-e", "cycles", "--", "true"], "only cpu-clock"),
])
def test_refusals_name_their_cause(tmp_path, arguments, words):
    assert words in refusal("record", "-o", tmp_path / "capture", *arguments)
    assert not list(tmp_path.iterdir())


@pytest.mark.sampling
def test_a_program_in_another_mount_namespace(tmp_path, work, sampler):
    unshare = [need("unshare"), "--map-root-user", "--mount", "--pid", "--fork"]
    if subprocess.run([*unshare, "mount", "-t", "tmpfs", "none", tmp_path]).returncode:
        missing("permission to make namespaces")
    hidden = tmp_path / "hidden"
    hidden.mkdir()
    result = recorded(tmp_path, *sampler, "--", *unshare, "sh", "-c",
                      f"mount -t tmpfs none {hidden}; cp {work} {hidden}; {hidden}/work shares 300")
    assert hottest(result, "heavy")["instructions"]


def test_compare_alternates_and_keeps_the_runs(tmp_path):
    done = hotasm("compare", "--runs", 2, "--warmup", 1, "--keep", "kept", "--format", "json",
                  "echo noise; echo a >> log", "echo b >> log", cwd=tmp_path)
    assert json.loads(done.stdout)["kind"] == "diff"
    assert (tmp_path / "log").read_text().split() == [*"ab", *"abba"]
    hotasm("compare", "--runs", 1, "--keep", "kept", "true", "true", cwd=tmp_path)
    assert sorted(path.stem for path in (tmp_path / "kept").iterdir()) \
        == [f"{side}-{run}" for side in ("base", "new") for run in (1, 2, 3)]


def test_compare_stops_on_a_failure_unless_told_not_to():
    assert "'exit 3' failed with status 3" in refusal("compare", "true", "exit 3")
    done = hotasm("compare", "--runs", 2, "--ignore-failure", "true", "exit 3")
    assert done.stderr.count("failed with status 3") == 1


def test_compare_reads_each_build_of_a_binary_that_is_overwritten(tmp_path, tmp_path_factory):
    builds = [build(tmp_path_factory, "work", f"-DSTEP={step}", "-Wl,--build-id=none")
              for step in (0x111, 0x222)]
    result = report("compare", "--runs", 2, *(f"cp {path} t; ./t shares 40" for path in builds),
                    cwd=tmp_path)
    row, = (row for row in function(result, "heavy")["rows"] if row["change"] != "same")
    assert "0x111" in row["base"]["text"] and "0x222" in row["new"]["text"]


def test_an_interrupted_compare_reports_the_runs_that_it_has(tmp_path):
    with recorder("compare", "--format", "json", "true",
                  "if [ -e ran ]; then echo waiting >&2; exec sleep 600; fi; touch ran",
                  cwd=tmp_path) as process:
        while process.stderr.readline() not in ("waiting\n", ""):
            pass
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate(timeout=60)
    assert "stopped before the verdict was clear" in json.loads(output)["warnings"]

"""A recorded program gives the same output, files and status as it does alone."""

import os
import resource
import subprocess

import pytest

from recording import build, hottest, need_perf_events, recorded, seconds
from support import HOTASM, PROGRAMS, SANITIZED, compile_c, need, report, tool

MAKEFILE = """
app: one.o two.o
\tgcc -o $@ $^ && ./app
%.c:
\techo 'int $(if $(filter one.c,$@),main,other)(void) { return 0; }' > $@
.PRECIOUS: %.c
"""
NODE = """
const fs = require("fs"), {Worker} = require("worker_threads");
let sum = 0;
for (let i = 0; i < 3e7; i++) sum = (sum + i) | 0;
fs.writeFileSync("jit-1.dump", "its own");
new Worker("1", {eval: true}).on("exit", () => {
  console.log(sum, process.execArgv, process.env.NODE_OPTIONS, fs.readdirSync("."));
  process.exitCode = 3;
});
"""
PYTHON = """
import sys
sys.setrecursionlimit(10**6)
def down(n):
    return n and 1 + down(n - 1)
print([down(50000) for _ in range(20)])
"""


@pytest.fixture(scope="module")
def ordinary(tmp_path_factory):
    return compile_c(tmp_path_factory.mktemp("ordinary") / "ordinary", PROGRAMS / "ordinary.c",
                     "-pthread")


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return build(tmp_path_factory, "work")


def command_of(name, folder, ordinary):
    if name == "build":
        (folder / "rules").write_text(MAKEFILE)
        return [need("make"), "-s", "-j2", "-f", folder / "rules"]
    if name == "node":
        return [need("node", "nodejs"), "-e", NODE]
    if name == "java":
        tool("javac", "-d", folder, PROGRAMS / "RecordHot.java")
        return ["sh", "-c", f"java -cp {folder} RecordHot 50; java -XX:+UseParalelGC -version"]
    if name == "python":
        return [os.environ.get("HOTASM_PYTHON") or need("python3"), "-c", PYTHON]
    if name == "asan":
        return [compile_c(folder / "checked", PROGRAMS / "ordinary.c", "-pthread",
                          "-fsanitize=address"), "sockets"]
    if name == "dd":
        return ["sh", "-c", "dd if=/dev/urandom bs=1M count=20 status=none | wc -c"]
    return [ordinary, name]


def outcome(folder, command):
    folder.mkdir()
    done = subprocess.run([str(word) for word in command], cwd=folder, capture_output=True,
                          stdin=subprocess.DEVNULL, timeout=120)
    errors = [line for line in done.stderr.splitlines() if not line.startswith(b"hotasm: ")]
    status = 128 - done.returncode if done.returncode < 0 else done.returncode
    return status, done.stdout, errors, {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["pipes", "sockets", "sleeps", "signals", "dd", "build", "node",
                                  "java", "python", "asan"])
def test_a_program_runs_as_it_does_alone(tmp_path, ordinary, name):
    command = command_of(name, tmp_path, ordinary)
    alone = outcome(tmp_path / "alone", command)
    assert any(alone[1:])
    for options in (["ptrace"], ["ptrace", "-g"], ["perf"], ["perf", "-g"]):
        if "perf" in options:
            need_perf_events()
        recording = [HOTASM, "record", "-o", tmp_path / "capture", "--sampler", *options, "--"]
        assert outcome(tmp_path / "".join(options), recording + command) == alone, options


def test_a_debugger_works_under_the_ptrace_sampler(tmp_path):
    result = recorded(tmp_path, "--sampler", "ptrace", "--", need("gdb"), "-nx", "-batch", "-ex",
                      "run", "/bin/true")
    assert "exited normally" in result["stdout"] and "uses ptrace itself" in result["stderr"]


@pytest.mark.sampling
def test_threads_that_live_briefly_keep_their_time(tmp_path, ordinary):
    result = recorded(tmp_path, "--sampler", "ptrace", "--", ordinary, "brief")
    assert seconds(result, "work") > 0.25 * result["events"][0]["period"] / 1e9 > 0.005


@pytest.mark.sampling
def test_two_thousand_busy_threads_lose_few_stacks(ordinary):
    need_perf_events()
    if SANITIZED:
        pytest.skip("a sanitizer makes the recorder too slow")
    event = report("run", "-g", "-e", "cpu-clock", "--", ordinary, "busy")["events"][0]
    assert event["lost"] < 0.05 * event["samples"]


def test_stacks_that_are_cut_get_a_warning(tmp_path):
    need_perf_events()
    source = """
    __attribute__((noinline)) long down(long n) {
        volatile char room[2000];
        room[0] = 1;
        for (long i = 0; !n && i < 1000000000; i++) room[1] = 2;
        return n ? down(n - 1) + room[0] : 0;
    }
    int main(int count, char **words) { return down(count > 1 ? 30 : 2) < 0; }"""
    program = compile_c(tmp_path / "deep", source, "-fomit-frame-pointer")
    assert "cut short" in recorded(tmp_path, "-g", "--", program, "deep")["stderr"]
    assert "cut short" not in recorded(tmp_path, "-g", "--", program)["stderr"]


def test_a_missing_temporary_folder_does_no_harm(tmp_path, work):
    env = {"TMPDIR": str(tmp_path / "missing")}
    assert hottest(recorded(tmp_path, "--", work, "shares", 50, env=env), "heavy")["instructions"]
    assert report("compare", "--runs", 2, "true", "true", env=env)["kind"] == "diff"


def test_samples_without_room_on_disk_stay_in_memory(tmp_path):
    need_perf_events()
    source = """
    #include <stdio.h>
    #include <time.h>
    __attribute__((noinline)) long down(long n) {
        for (volatile int i = 0; !n && i < 1000000; i++) continue;
        return n ? down(n - 1) * 3 : 1;
    }
    int main(void) { while (clock() < 2 * CLOCKS_PER_SEC) down(120); puts("done"); }"""
    program = compile_c(tmp_path / "deep", source, "-O0")
    result = recorded(tmp_path, "-g", "-F", 20000, "-f", "main", "--", program, preexec_fn=lambda:
                      resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)))
    assert result["stdout"] == "done\n" and "first part" not in result["stderr"]
    assert result["events"][0]["samples"] > 5000


@pytest.mark.sampling
@pytest.mark.parametrize("sampler", ["auto", "ptrace"])
@pytest.mark.parametrize("build_id", ["none", "sha1"])
@pytest.mark.parametrize("change", ["cp second x", "rm x; cp second x", "mv second x"])
def test_a_binary_that_is_replaced_keeps_its_samples(tmp_path, sampler, build_id, change):
    source = """
    __attribute__((noinline)) void NAME(void) { for (volatile long i = 0; i < 80000000; i++); }
    int main(void) { NAME(); }"""
    for name, path in (("alpha", "x"), ("beta", "second")):
        compile_c(tmp_path / path, source, f"-DNAME={name}", f"-Wl,--build-id={build_id}")
    result = recorded(tmp_path, "--sampler", sampler, "--", "sh", "-c", f"./x; {change}; ./x",
                      cwd=tmp_path)
    for name in ("alpha", "beta"):
        assert hottest(result, name)["instructions"]
        assert hottest(result, name)["samples"][0] > 0.15 * result["events"][0]["samples"]


def test_node_keeps_its_output_and_its_names_where_nothing_can_be_written(tmp_path):
    script = "function spin() { for (let i = 0; i < 3e8; i++); } spin(); console.log(1 + 1)"
    result = recorded(tmp_path, "--", need("node", "nodejs"), "-e", script, "--", "--log-level=1",
                      cwd="/proc")
    assert result["stdout"] == "2\n" and hottest(result, "spin")["instructions"]


def test_only_a_command_that_may_start_node_gets_its_helper(tmp_path):
    (tmp_path / "plain").write_text("env\n")
    (tmp_path / "packs").write_text("env # npm pack\n")
    for script, has_helper in (("plain", False), ("packs", True)):
        result = recorded(tmp_path, "--", "sh", script, cwd=tmp_path)
        assert ("LD_AUDIT=" in result["stdout"]) == has_helper

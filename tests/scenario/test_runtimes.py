"""Recording real runtimes and an unknown JIT, with nothing set by the user."""

import os
import platform
import subprocess
from pathlib import Path

import dotnet_support
import pytest
from recording import build, hottest, recorded, started
from support import PROGRAMS, hotasm, missing, need, report, tool

NODE_SCRIPT = """
function mix(v) { return (Math.imul(v, 1103515245) + 12345) | 0; }
function churn(v) { for (let i = 0; i < 2000; i++) v = mix(v) ^ i; return v; }
console.log(process.pid);
let v = 0;
for (let round = 0; round < Number(process.argv[2]); round++) v = churn(v);
"""

PYTHON_SCRIPT = """
import os, time
def leaf():
    return sum([i * i for i in range(20000)])
def outer():
    while time.process_time() < 0.3:
        leaf()
print(os.getpid())
outer()
"""

# Prints the process id, and then becomes the command.
WITH_PID = ["sh", "-c", 'echo $$; exec "$@"', "sh"]

only_x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")


@pytest.fixture
def node(tmp_path_factory):
    script = tmp_path_factory.mktemp("node") / "hot.js"
    script.write_text(NODE_SCRIPT)
    return [need("node", "nodejs"), "--no-turbo-inlining", script]


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    classes = tmp_path_factory.mktemp("java")
    tool("javac", "-d", classes, PROGRAMS / "RecordHot.java")
    return [need("java"), "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=dontinline,RecordHot::*", "-cp", classes, "RecordHot"]


@pytest.fixture(scope="module")
def jit(tmp_path_factory):
    return build(tmp_path_factory, "jit")


def perf_map(text):
    return Path(f"/tmp/perf-{text.split()[0]}.map")


def targets(result, name):
    return [row.get("target", "") for entry in result["functions"] if name in entry["name"]
            for row in entry.get("instructions", [])]


def mnemonics(entry):
    return {row["mnemonic"] for row in entry["instructions"]}


@pytest.mark.sampling
@pytest.mark.parametrize("sampler", ["auto", "ptrace"])
def test_node_shows_optimised_code_and_leaves_nothing(tmp_path, node, sampler):
    result = recorded(tmp_path, "--sampler", sampler, "--", *node, 40000, cwd=tmp_path,
                      env={"TMPDIR": str(tmp_path), "NODE_OPTIONS": "--no-warnings"})
    entry = hottest(result, "churn")
    assert entry["tier"] in ("turbofan", "maglev") and len(entry["instructions"]) > 10
    assert any("Builtin" in target for target in targets(result, "churn"))
    assert not list(tmp_path.iterdir())


def test_files_that_the_user_asked_for_stay(tmp_path, node):
    result = recorded(tmp_path, "--", *node, 10, cwd=tmp_path, env={"NODE_OPTIONS": "--perf-prof"})
    assert (tmp_path / f"jit-{result['stdout'].strip()}.dump").exists()
    result = recorded(tmp_path, "--", node[0], "--perf-basic-prof", *node[1:], 10, cwd=tmp_path)
    perf_map(result["stdout"]).unlink()
    assert not (tmp_path / f"jit-{result['stdout'].strip()}.dump").exists()


@pytest.mark.parametrize("version", dotnet_support.VERSIONS)
def test_dotnet_leaves_nothing_even_in_a_folder_of_the_users_choice(tmp_path, version):
    command = [*WITH_PID, *dotnet_support.ledger(version), 100]
    for settings in ({}, {"DOTNET_PerfMapJitDumpPath": str(tmp_path)}):
        result = recorded(tmp_path, "--", *command, env={"TMPDIR": str(tmp_path), **settings})
        assert any(entry.get("tier") for entry in result["functions"])
        assert not list(tmp_path.iterdir()) and not perf_map(result["stdout"]).exists()


def test_the_users_settings_win(tmp_path):
    lines = recorded(tmp_path, "--", "env", cwd=tmp_path, env={
        "MONO_ENV_OPTIONS": "--debug", "COMPlus_PerfMapEnabled": "0"})["stdout"].splitlines()
    settings = dict(line.partition("=")[::2] for line in lines)
    assert settings["MONO_ENV_OPTIONS"].endswith(" --debug")
    assert not {"DOTNET_PerfMapEnabled", "DOTNET_PerfMapJitDumpPath"} & set(settings)


@pytest.mark.sampling
def test_attaching_to_node_without_its_switch_shows_code_and_advises(tmp_path, node):
    with started(*node, 1e12, cwd=tmp_path) as process:
        process.stdout.readline()
        done = hotasm("record", "-p", process.pid, "--duration", 0.6, "-o", tmp_path / "capture",
                      status=None)
    if "ptrace_scope" in done.stderr or "paranoid" in done.stderr and done.returncode:
        pytest.skip("attaching is forbidden")
    assert "NODE_OPTIONS=--perf-prof" in done.stderr
    if "may not be read" not in done.stderr:
        assert hottest(report("show", "--all", tmp_path / "capture"), "jit_")["instructions"]


@pytest.mark.sampling
def test_java_shows_code_with_named_calls(tmp_path, java):
    result = recorded(tmp_path, "--", *WITH_PID, *java, 500)
    entry = hottest(result, "RecordHot.mix")
    assert entry["object"] == "Java" and entry["tier"].startswith(("C1", "C2"))
    for version in result["functions"]:
        if "RecordHot.churn" in version["name"] and platform.machine() == "x86_64":
            # Replaced code has a jump written over its first instruction, but not over these two.
            start = [row["text"] for row in version["instructions"][:6]]
            assert "push rbp" in start, version["tier"]
            assert start[start.index("push rbp") + 1].startswith("sub rsp, "), version["tier"]
    assert any("RecordHot.mix" in target for target in targets(result, "RecordHot.churn"))
    assert not perf_map(result["stdout"]).exists()


@pytest.mark.sampling
@pytest.mark.parametrize("sampler", ["auto", "ptrace"])
def test_java_stacks_are_whole_without_frame_pointers(java, sampler):
    output = hotasm("run", "-g", "--sampler", sampler, "--format", "folded", "--",
                    *java, 500).stdout
    stacks = [line.rpartition(" ") for line in output.splitlines() if "RecordHot.mix" in line]
    whole = sum(int(count) for stack, _, count in stacks if "JavaMain" in stack)
    assert whole > 0.9 * sum(int(count) for _, _, count in stacks) > 0


@pytest.mark.sampling
def test_java_that_is_ended_by_the_duration_still_has_names(tmp_path, java):
    result = recorded(tmp_path, "--duration", 2, "--", "sh", "-c", '"$@"; exit', "sh", *java,
                      600000)
    assert hottest(result, "Interpreter")["object"] == "Java"


@pytest.mark.sampling
def test_java_that_is_killed_has_the_names_that_its_map_would_have_had(tmp_path, java):
    def signatures(result):
        return {entry.get("signature", entry["name"]) for entry in result["functions"]
                if entry["object"] == "Java"}

    killed = recorded(tmp_path, "--", *java, 500, "kill", status=137)
    hot = {"Interpreter", "long RecordHot.mix(long)", "long RecordHot.churn(long)"}
    assert hot <= signatures(killed) & signatures(recorded(tmp_path, "--", *java, 200))
    assert hottest(killed, "RecordHot.mix")["tier"].startswith(("C1", "C2"))
    assert any("RecordHot.mix" in target for target in targets(killed, "RecordHot.churn"))


@pytest.mark.sampling
def test_mono_shows_code_with_named_calls(tmp_path):
    tool("mcs", f"-out:{tmp_path}/hot.exe", PROGRAMS / "record_mono.cs")
    result = recorded(tmp_path, "--", *WITH_PID, need("mono"), tmp_path / "hot.exe")
    assert any("RecordHot:Mix" in target for target in targets(result, "RecordHot:Churn"))
    assert not perf_map(result["stdout"]).exists()


@pytest.mark.sampling
def test_monos_card_table_is_no_change(tmp_path):
    """Its address is in a pool, after a call that throws."""
    (tmp_path / "a.cs").write_text("""class Box { object held;
        static void Fill(Box[] all) { for (int i = 0; i < 99; i++) all[i].held = all; }
        static void Main() { var all = new Box[99]; for (int i = 0; i < 99; i++) all[i] = new Box();
            for (int i = 0; i < 2000000; i++) Fill(all); } }""")
    tool("mcs", tmp_path / "a.cs")
    for name in "ab":
        hotasm("record", "-o", tmp_path / name, "--", need("mono"), tmp_path / "a.exe")
    assert ".quad" in hotasm("show", "--all", "-f", "Box:Fill", tmp_path / "a").stdout
    hotasm("diff", "--fail-on", "changed", "-f", "Box:Fill", tmp_path / "a", tmp_path / "b")


@pytest.mark.sampling
@pytest.mark.parametrize("sampler", ["auto", "ptrace"])
def test_python_functions_are_in_stacks(sampler):
    python = os.environ.get("HOTASM_PYTHON") or need("python3")
    if subprocess.run([python, "-c", "import sys; sys.activate_stack_trampoline"],
                      capture_output=True).returncode:
        missing("Python 3.12 or later")
    command = ["run", "-g", "--sampler", sampler, "--format", "folded", "--", python, "-c",
               PYTHON_SCRIPT]
    assert "PYTHONPERFSUPPORT=1" in hotasm(*command).stderr
    output = hotasm(*command, env={"PYTHONPERFSUPPORT": "1"}).stdout
    stacks = [line.rpartition(" ") for line in output.splitlines()[1:]]
    nested = sum(int(count) for stack, _, count in stacks
                 if "leaf" in stack.partition("outer")[2])
    assert nested > 0.4 * sum(int(count) for _, _, count in stacks)
    perf_map(output).unlink()


def test_luajit_gets_a_region_with_its_loop(tmp_path):
    result = recorded(tmp_path, "--", need("luajit"), "-e",
                      "local s = 0 for i = 1, 3e7 do s = (s + i * 3) % 1000003 end")
    entry = result["functions"][0]
    assert entry["name"].startswith("jit_") and not any(name[0] == "." for name in mnemonics(entry))
    labels = {row.get("label") for row in entry["instructions"]} - {None}
    assert labels & {row.get("target") for row in entry["instructions"]}


@pytest.mark.sampling
@only_x86_64
@pytest.mark.parametrize("mode, first, second", [
    ("both", "multiply", "swap"), ("first", "multiply", "jit_"), ("exit", "jit_", "swap"),
    ("none", "jit_", "jit_")])
def test_code_that_was_replaced_keeps_its_own_samples(tmp_path, jit, mode, first, second):
    result = recorded(tmp_path, "--", jit, mode)
    pid = next(line for line in result["stderr"].splitlines() if line.isdigit())
    assert perf_map(pid).exists() == (mode != "none"), "its own map is not ours to remove"
    perf_map(pid).unlink(missing_ok=True)
    for name, mnemonic in ((first, "imul"), (second, "bswap")):
        entry, = (entry for entry in result["functions"][:2] if mnemonic in mnemonics(entry))
        assert entry["name"].startswith(name)
        assert entry["samples"][0] > 0.25 * result["events"][0]["samples"]


@pytest.mark.sampling
def test_a_runtime_in_other_namespaces_with_its_own_tmp(tmp_path):
    unshare = [need("unshare"), "--map-root-user", "--mount", "--pid", "--fork", "--mount-proc"]
    if subprocess.run([*unshare, "true"]).returncode:
        missing("permission to make namespaces")
    tool("mcs", f"-out:{tmp_path}/hot.exe", PROGRAMS / "record_mono.cs")
    script = f"mount -t tmpfs none /tmp; cp hot.exe /tmp; cd /tmp; {need('mono')} hot.exe"
    result = recorded(tmp_path, "--", *unshare, "sh", "-c", script, cwd=tmp_path)
    assert hottest(result, "RecordHot:Mix")["instructions"]

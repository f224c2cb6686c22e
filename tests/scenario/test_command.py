"""The command line: help, usage errors, selection, and where and how reports are written."""

import fcntl
import gzip
import json
import os
import pty
import re
import resource
import struct
import subprocess
import termios

import pytest

from support import HOTASM, ROOT, compile_c, function, hotasm, need, refusal, report, tool

COMMANDS = ["run", "record", "show", "top", "diff", "compare", "save", "decode"]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_c(tmp_path_factory.mktemp("command") / "checksum", ROOT / "examples/checksum.c",
                     "-g")


@pytest.fixture(scope="module")
def capture(program):
    path = program.parent / "run.hotasm"
    hotasm("record", "-g", "-o", path, "--", program, 150)
    return path


def names(result):
    return [entry["name"] for entry in result["functions"]]


def on_terminal(*arguments, columns=80, lines=500, **variables):
    """What hotasm prints on a terminal of this size."""
    leader, follower = pty.openpty()
    fcntl.ioctl(follower, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))
    env = {"PATH": os.environ["PATH"], "TERM": "xterm", "LANG": "C.UTF-8", **variables}
    with subprocess.Popen([HOTASM, *map(str, arguments)], stdout=follower, env=env,
                          stderr=subprocess.DEVNULL) as process:
        os.close(follower)
        text = b""
        try:
            while chunk := os.read(leader, 65536):
                text += chunk
        except OSError:
            pass
    os.close(leader)
    assert process.returncode == 0
    return text.decode().replace("\r\n", "\n")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_the_manual_has_every_option(command):
    text = hotasm(command, "--help").stdout
    assert f"hotasm {command} " in text.split("Examples:")[1]
    assert command in hotasm("--help").stdout
    manual = (ROOT / "docs/commands.md").read_text()
    for option in re.findall(r"^ .... *(--[a-z-]+)", text, re.MULTILINE):
        assert option in manual


@pytest.mark.parametrize("arguments, cause", [
    (["frobnicate"], "no command 'frobnicate'"),
    (["show"], "input is missing"),
    (["show", "--bogus", "x"], "no option --bogus"),
    (["show", "--runs", "3", "x"], "show does not take --runs"),
    (["show", "x", "--top"], "--top needs a value"),
    (["show", "--top", "-1", "x"], "--top cannot be '-1'"),
    (["show", "--min-percent", "nan", "x"], "percentage"),
    (["show", "--syntax=nasm", "x"], "intel, att or masm"),
    (["show", "--all=yes", "x"], "takes no value"),
    (["run"], "command to run is missing"),
    (["record", "-p", "12x"], "process id"),
    (["save", "x"], "-o FILE"),
    (["diff", "a", "b", "c"], "--vs"),
    (["diff", "a", "b", "--fail-on", "bigger"], "changed, larger"),
    (["diff", "a", "b", "--format", "pprof"], "not pprof"),
    (["compare", "a"], "two commands"),
    (["decode", "90"], "--arch"),
    (["decode", "--arch", "x86", "909"], "odd number"),
    (["decode", "--arch", "x86", "9g"], "not hex"),
])
def test_bad_usage_names_its_cause(arguments, cause):
    assert cause in refusal(*arguments)


@pytest.mark.parametrize("spelling", ["4889e5c3", "48 89 E5 C3", "0x48, 0x89, 0xe5, 0xc3",
                                      r"\x48\x89\xe5\xc3", r"b'\x48\x89\xe5\xc3'",
                                      "{0x48,0x89,0xe5,0xc3};", "48-89-e5-c3"])
def test_hex_is_read_as_people_paste_it(spelling):
    rows = report("decode", "--arch", "x86_64", spelling)["functions"][0]["instructions"]
    assert [row["text"] for row in rows] == ["mov rbp, rsp", "ret"]


def test_unusable_inputs_are_named(tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "noise").write_bytes(bytes(range(256)) * 8)
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"x" * 99)[:11])
    (tmp_path / "folder").mkdir()
    for name, cause in [("absent", "No such file"), ("empty", "empty"), ("noise", "expected"),
                        ("cut.gz", "cut off"), ("folder", "no files")]:
        message = refusal("show", tmp_path / name)
        assert str(tmp_path / name) in message and cause in message
    assert "device" in refusal("show", "/dev/zero")


def test_a_packing_bomb_is_refused(tmp_path):
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(bytes(1 << 22)) * 200)
    assert "limit" in refusal("show", tmp_path / "bomb.gz")


def test_packed_and_piped_inputs_read_the_same(capture, tmp_path):
    expected = report("show", capture)["functions"]
    (tmp_path / "a").write_bytes(gzip.compress(capture.read_bytes()))
    tool("zstd", "-q", capture, "-o", tmp_path / "b")
    assert report("show", tmp_path / "a")["functions"] == expected
    assert report("show", tmp_path / "b")["functions"] == expected
    assert report("show", "-", input=capture.read_bytes(), text=False)["functions"] == expected


def test_a_folder_skips_what_it_cannot_read(program, tmp_path):
    (tmp_path / "app").write_bytes(program.read_bytes())
    (tmp_path / "link").symlink_to("app")
    (tmp_path / "notes").write_text("nothing to see\n")
    os.mkfifo(tmp_path / "fifo")
    result = report("top", tmp_path)
    assert names(result).count("checksum") == 1
    assert "notes" in result["warnings"][0]


def test_selection(capture):
    assert names(report("top", capture, "--top", 1)) == ["checksum"]
    assert names(report("show", capture, "--min-percent", 50)) == ["checksum"]
    assert names(report("show", capture, "-f", "FIL?", "-f", "hecksu")) == ["checksum", "fill"]
    assert "did you mean 'checksum'" in refusal("show", capture, "-f", "chekcsum")
    assert "it has c" in refusal("show", capture, "--event", "branch-misses")


def test_depth_adds_callees_breadth_first(program):
    result = report("show", program, "-f", "main", "--depth", 1)
    assert function(result, "checksum")["depth"] == 1
    assert names(result).index("main") < names(result).index("fill")


def test_counts_and_percentages_add_up(capture):
    result = report("show", capture, "--all")
    event = result["events"][0]
    attributed = sum(f["samples"][0] for f in result["functions"])
    assert attributed + event["unattributed"] == event["samples"]
    hot = function(result, "checksum")
    assert sum(row["samples"][0] for row in hot["instructions"]) == hot["samples"][0]
    assert sum(row["percent"][0] for row in hot["instructions"]) == pytest.approx(100)

    def total(basis):
        shown = report("show", capture, "--top", 2, "--percent", basis)["functions"]
        return sum(row["percent"][0] for f in shown for row in f["instructions"]), shown

    assert total("shown")[0] == pytest.approx(100)
    of_total, shown = total("total")
    assert of_total == pytest.approx(sum(f["share"][0] for f in shown))


def test_the_extension_picks_the_format(capture, tmp_path):
    for name in ["r.json", "r.html", "r.md"]:
        assert hotasm("show", capture, "-o", tmp_path / name).stdout == ""
    assert json.loads((tmp_path / "r.json").read_text())["kind"] == "report"
    assert (tmp_path / "r.html").read_text().lower().startswith("<!doctype html")
    assert "```assembly" in (tmp_path / "r.md").read_text()


def test_a_failed_run_damages_no_file(capture, program, tmp_path):
    earlier = tmp_path / "report.json"
    earlier.write_text("earlier")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))

    assert "report.json" in refusal("show", capture, "-o", earlier, preexec_fn=limit_file_size)
    assert "report.json" in refusal("save", capture, "-o", earlier, preexec_fn=limit_file_size)
    refusal("show", tmp_path / "absent", "-o", earlier)
    assert earlier.read_text() == "earlier" and os.listdir(tmp_path) == ["report.json"]
    assert "also an input" in refusal("show", program, "-o", program)
    assert "No space left" in refusal("show", capture, "-o", "/dev/full")
    assert "No such file" in refusal("run", "-o", tmp_path / "a/b", "--", "touch", tmp_path / "ran")
    assert not (tmp_path / "ran").exists()


def test_a_full_standard_output_is_an_error_and_a_closed_pipe_is_none(capture):
    with open("/dev/full", "w") as full:
        done = subprocess.run([HOTASM, "show", capture], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2 and b"No space left" in done.stderr
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([HOTASM, "show", capture], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 0 and b"pipe" not in done.stderr


def test_a_terminal_gets_colour_and_lines_that_fit(capture):
    assert "\x1b[" in on_terminal("show", capture)
    assert "\x1b[" not in hotasm("show", capture).stdout
    assert "\x1b[" in hotasm("show", capture, "--color", "always").stdout
    plain = on_terminal("show", capture, "--bytes", "--source", columns=60, NO_COLOR="1")
    assert "\x1b[" not in plain and "►" in plain
    assert max(map(len, plain.splitlines())) <= 60
    assert on_terminal("show", capture, LANG="C").isascii()


def test_only_long_output_goes_through_the_pager(capture):
    pager = "sed s/^/paged:/"
    assert on_terminal("show", capture, lines=10, PAGER=pager).startswith("paged:")
    assert "paged:" not in on_terminal("top", capture, lines=30, PAGER=pager)
    assert "checksum" in on_terminal("show", capture, lines=10, PAGER="no-such-pager")


def test_messages_escape_what_they_quote(tmp_path):
    message = refusal("show", tmp_path / "a\x1b[2Jb")
    assert "\x1b" not in message and r"a\x1b[2Jb" in message


def test_shells_complete_commands_options_and_choices():
    env = {**os.environ, "PATH": f"{HOTASM.parent}:{os.environ['PATH']}"}
    folder = ROOT / "packaging/completions"

    def bash(line):
        script = (f"source {folder}/hotasm.bash; COMP_WORDS=({line}); "
                  "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _hotasm hotasm; echo ${COMPREPLY[@]}")
        return tool("bash", "-c", script, env=env).split()

    def fish(line):
        script = f"source {folder}/hotasm.fish; complete -C '{line}'"
        entries = tool("fish", "-N", "-c", script, env=env).splitlines()
        return [entry.split("\t")[0] for entry in entries]

    def zsh(line):
        script = (f"words=({line}); CURRENT=$#words; PREFIX=$words[-1]; "
                  "compadd() { print -l -- ${(M)${found%%:*}:#$PREFIX*} }; "
                  f"_describe() {{ compadd }}; source {folder}/_hotasm")
        return tool("zsh", "-fc", script, env=env).split()

    for shell in [bash, fish, zsh]:
        need(shell.__name__)
        assert shell("hotasm comp") == ["compare"]
        assert shell("hotasm diff --stri") == ["--strict"]
        assert shell("hotasm show --syntax ma") == ["masm"]

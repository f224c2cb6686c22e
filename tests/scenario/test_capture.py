"""Captures give back what was saved, and refuse to be anything else."""

import contextlib
import random
import resource
import shutil
import signal
import sqlite3

import pytest

from perf_file import CALLCHAIN, ID, IN_USER, USUAL, jitdump
from sampled import SOURCE, Program, counts
from support import ROOT, compile_c, function, hotasm, refusal, report, tool

VIEWS = [
    ["--format", "json", "--all", "--source"],
    ["--format", "json", "--depth", "1", "--syntax", "att"],
    ["--all", "--source", "--bytes", "--addresses"],
]
ANNOTATION = """\
 Percent |      Source code & Disassembly of app for cycles (120 samples, percent: local period)
         :      0000000000001130 <spin>:
         :      while (count--)
   25.00 :   1130:   sub    $0x1,%edi
   75.00 :   1133:   jne    1130 <spin>
    0.00 :   1135:   jmp    1200 <rest>
"""
RUNTIME_LISTING = """\
; Assembly listing for method Ledger:Post(int):int (Tier1)
G_M000_IG01:                ;; offset=0x0000
       mov      rax, 0x7F0012345678      ; data for Ledger:total
G_M000_IG02:                ;; offset=0x000A
       dec      edi
       jne      SHORT G_M000_IG02
       ret
; Total bytes of code 15, prolog size 0, PerfScore 3.25, instruction count 4
"""
BENCHMARK_REPORT = "".join(f"""\
## .NET {version}.0.0, X64 RyuJIT AVX2
```assembly
; Ledger.Post()
;     return {version};
       mov       eax,{version}
       ret
; Total bytes of code 6
```
""" for version in (8, 9))


def write_profile(program, path, seed=0):
    """Two events, stacks, a JIT function, and samples that have no code."""
    profile = program.profile(fields=USUAL | CALLCHAIN | ID, events=[(1, 0), (0, 5)])
    (path.parent / "jit-1.dump").write_bytes(jitdump(1, ("compiled", 0x9000, b"\x90\xc3", 1)))
    chance = random.Random(seed)
    places = [program.at("add_up"), program.at("pick"), 0x9001, 5]
    for _ in range(400):
        place = chance.choice(places)
        profile.sample(place, event=chance.randrange(2), period=chance.randrange(1, 9999),
                       stack=[IN_USER, place, program.at("main", 1)])
    return profile.write(path)


def sampled_twice(folder):
    program = Program(folder / "app")
    return [write_profile(program, folder / f"{run}.data", run) for run in range(2)]


def with_gmon(folder):
    program = compile_c(folder / "app", SOURCE, "-pg", "-g")
    tool("sh", "-c", "./app 1 2 3 4 5 || true", cwd=folder)
    return [folder / "gmon.out", program]


def text(contents):
    def write(folder):
        (folder / "listing").write_text(contents)
        return [folder / "listing"]
    return write


def disassembled(folder):
    return text(tool("objdump", "-dlS", Program(folder / "app").path))(folder)


INPUTS = {
    "profiles": sampled_twice,
    "binary": lambda folder: [Program(folder / "app").path],
    "object": lambda folder: [compile_c(folder / "app.o", SOURCE, "-c", "-g")],
    "assembly": lambda folder: [compile_c(folder / "app.s", SOURCE, "-S")],
    "gmon": with_gmon,
    "objdump": disassembled,
    "percentages": text(ANNOTATION),
    "metrics": text(RUNTIME_LISTING),
    "jobs": text(BENCHMARK_REPORT),
}


def views_of(*inputs):
    """A heading may name the first input."""
    return [hotasm("show", *view, *inputs).stdout.removeprefix(str(inputs[0])) for view in VIEWS]


def change(capture, script):
    with contextlib.closing(sqlite3.connect(capture)) as database:
        database.executescript(script)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    hotasm("save", "-o", folder / "samples", *sampled_twice(folder))
    hotasm("save", "-o", folder / "text", *text(ANNOTATION)(folder))
    return folder


@pytest.mark.parametrize("kind", INPUTS)
def test_a_capture_shows_the_same_after_its_inputs_are_gone(tmp_path, kind):
    (tmp_path / "inputs").mkdir()
    inputs = INPUTS[kind](tmp_path / "inputs")
    wanted = views_of(*inputs)
    hotasm("save", "-o", tmp_path / "first", *inputs)
    shutil.rmtree(tmp_path / "inputs")
    assert views_of(tmp_path / "first") == wanted
    hotasm("save", "-o", tmp_path / "second", tmp_path / "first")
    assert (tmp_path / "second").read_bytes() == (tmp_path / "first").read_bytes()


def test_captures_add_up_and_compare_as_their_profiles_do(tmp_path):
    sides = []
    for name, source in ("base", SOURCE), ("new", SOURCE.replace("0.375", "0.5 * i")):
        (tmp_path / name).mkdir()
        program = Program(tmp_path / name / "app", source=source)
        sides.append([write_profile(program, tmp_path / name / str(run), run) for run in range(2)])
    comparison = [*sides[0], "--vs", *sides[1]]
    wanted = views_of(*sides[0]), report("diff", *comparison)["functions"]
    for profile in sides[0] + sides[1]:
        hotasm("save", "-o", tmp_path / "capture", profile)
        (tmp_path / "capture").replace(profile)
    for name in "base", "new":
        (tmp_path / name / "app").unlink()
    assert (views_of(*sides[0]), report("diff", *comparison)["functions"]) == wanted


def test_one_job_can_be_saved_alone(tmp_path):
    hotasm("save", "--job", "2", "-o", tmp_path / "job", *text(BENCHMARK_REPORT)(tmp_path))
    assert function(report("top", tmp_path / "job"), "Ledger.Post()")["job"].startswith(".NET 9")


def test_a_capture_can_be_queried_and_added_to(saved, tmp_path):
    capture = shutil.copy(saved / "samples", tmp_path)
    wanted = report("top", "--all", capture)
    with contextlib.closing(sqlite3.connect(capture)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
        costs = database.execute("SELECT title, samples FROM costs WHERE event = 'cpu-clock'")
        assert counts(wanted).items() <= dict(costs).items()
    change(capture, "CREATE INDEX mine ON hits (period); CREATE TABLE notes (text);"
                    "CREATE TRIGGER watch AFTER INSERT ON hits BEGIN DELETE FROM hits; END;"
                    "PRAGMA journal_mode = WAL")
    assert report("top", "--all", capture) == wanted


ENDLESS = "WITH RECURSIVE up(n) AS (SELECT 1 UNION SELECT n + 1 FROM up) SELECT n FROM up"


@pytest.mark.parametrize("name, script, words", [
    ("samples", "PRAGMA user_version = 7", "version 7"),
    ("samples", "PRAGMA application_id = 0", "not a hotasm capture"),
    ("samples", "DROP TABLE stacks", "stacks"),
    ("samples", f"DROP TABLE warnings; CREATE VIEW warnings AS {ENDLESS}", "view"),
    ("samples", "DROP TABLE warnings; CREATE TABLE warnings (n, message AS (n || n))", "computed"),
    ("samples", "UPDATE hits SET function = 999", "bad value for function"),
    ("samples", "UPDATE hits SET event = -1", "bad value for event"),
    ("samples", "UPDATE hits SET offset = 1 << 30", "outside its function"),
    ("samples", "UPDATE hits SET samples = 1 << 62", "more than their event"),
    ("samples", "UPDATE frames SET parent = id", "bad value for parent"),
    ("samples", "UPDATE functions SET size = size + 1", "size"),
    ("samples", "UPDATE functions SET code = 'text'", "bad value for code"),
    ("samples", "UPDATE functions SET arch = 'vax'", "bad value for arch"),
    ("samples", "UPDATE functions SET extra = 1", "damaged"),
    ("samples", "UPDATE names SET name = NULL", "does not go with"),
    ("samples", "DELETE FROM functions WHERE id = 0", "count up"),
    ("text", "UPDATE rows SET target = 3", "not there"),
    ("text", "UPDATE tokens SET kind = 6, value = 3", "not there"),
    ("text", "UPDATE tokens SET text = ''", "empty"),
    ("text", "UPDATE tokens SET row = 2 - row", "bad value for row"),
])
def test_a_changed_capture_is_refused_with_the_cause(saved, tmp_path, name, script, words):
    capture = shutil.copy(saved / name, tmp_path / "changed")
    change(capture, script)
    message = refusal("show", capture)
    assert "changed" in message and words in message


def test_a_cut_off_capture_is_refused(saved, tmp_path):
    whole = (saved / "samples").read_bytes()
    for size in 20, 200, len(whole) - 1:
        (tmp_path / "short").write_bytes(whole[:size])
        assert "cut off" in refusal("show", tmp_path / "short")


def test_a_failed_save_leaves_the_earlier_file(saved, tmp_path):
    def leave_no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    (tmp_path / "kept").write_text("earlier")
    message = refusal("save", "-o", tmp_path / "kept", saved / "samples", preexec_fn=leave_no_room)
    assert "kept" in message and "too large" in message
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_capture_of_version_1_opens_whole():
    result = report("show", "--all", "--depth", "1", "--source",
                    ROOT / "tests" / "fixtures" / "version-1.hotasm")
    assert [event["name"] for event in result["events"]] == ["cpu-clock", "branch-misses"]
    assert sum(event["samples"] for event in result["events"]) == 800
    assert set(counts(result)) == {"add_up", "pick", "compiled"}
    rows = function(result, "add_up")["instructions"]
    assert {"0.375", "data for scale"} <= {row.get("comment") for row in rows}
    assert {row["source"]["line"] for row in rows} >= {8, 9}
    assert any("the sum is" in row.get("comment", "")
               for row in function(result, "report")["instructions"])


def test_a_capture_keeps_the_names_of_thread_local_variables(tmp_path):
    program = compile_c(tmp_path / "program", """__thread volatile long before = 1, steps;
    int main(void) { while (steps < 200000000) steps += before; return 0; }""")
    hotasm("record", "-o", tmp_path / "capture", "--", program)
    program.unlink()
    rows = function(report("show", tmp_path / "capture"), "main")["instructions"]
    assert {"data for before", "data for steps"} <= {row.get("comment") for row in rows}

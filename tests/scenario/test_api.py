"""The library's results as data, against the JSON of the command and the samples that were made."""

import json
import subprocess

import pytest

import reported
from support import BUILD, compile_c, function, hotasm, report

REGISTER = 1


def client(*arguments, program="api_client"):
    done = subprocess.run([BUILD / "tests" / program, *map(str, arguments)], capture_output=True,
                          timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def data(*arguments):
    return json.loads(client(*arguments).decode(errors="replace"))


def cost_of(entry):
    return [entry["samples"][0], entry["period"][0]]


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    arguments = reported.comparison(tmp_path_factory.mktemp("api"))
    return arguments[0], arguments[-3]


def test_functions_rows_and_loops_are_those_of_json(sides):
    ours, theirs = data("show", sides[0]), report("show", "--all", "--source", sides[0])
    assert ours["events"] == [{"name": "cpu-clock", "samples": 1000},
                              {"name": "page-faults", "samples": 40}]
    for name in ("checksum", "tally", "main"):
        own, other = function(ours, name), function(theirs, name)
        assert own["self"][0] == reported.SAMPLES[name] and own["total"] == cost_of(other["total"])
        assert [(row["offset"], row["line"], row["cost"]) for row in own["rows"]] == \
            [(row["offset"], row["source"]["line"], cost_of(row)) for row in other["instructions"]]
        assert [(loop["first"], loop["last"], loop["cost"]) for loop in own["loops"]] == \
            [(loop["first"], loop["last"], cost_of(loop)) for loop in other.get("loops", [])]
    assert [row["text"] for row in function(ours, "checksum")["rows"]] == \
        [row["text"] for row in function(theirs, "checksum")["instructions"]]


def test_tokens_make_up_the_operands(sides):
    rows = function(data("show", sides[0]), "checksum")["rows"]
    for row in rows:
        assert "".join(token["text"] for token in row["tokens"]) == row["text"].partition(" ")[2]
    assert any(token["kind"] == REGISTER for row in rows for token in row["tokens"])


def test_callers_and_callees(sides):
    result = data("show", sides[0])
    main = function(result, "main")
    assert [(call["name"], call["cost"][0]) for call in main["callees"][:2]] == \
        [("checksum", 600), ("tally", 280)]
    assert [(call["name"], call["cost"][0]) for call in function(result, "tally")["callers"]] == \
        [("main", 280)]
    assert {"checksum", "tally"} <= {row["callee"] for row in main["rows"]}


def test_pairs_and_their_rows_are_those_of_json(sides):
    ours, theirs = data("diff", *sides), report("diff", *sides)
    assert (ours["verdict"], ours["cost"]) == (theirs["verdict"], theirs["cost"])
    assert [(pair["status"], pair["verdict"], pair["cost"]) for pair in ours["functions"]] == \
        [(pair["status"], pair["verdict"], pair["cost"]) for pair in theirs["functions"]]
    assert [pair["causes"] for pair in ours["functions"]] == \
        [pair["causes"] for pair in theirs["functions"]]
    assert function(ours, "checksum")["rows"] == [
        {"change": row["change"], **{side: row.get(side, {"text": ""})["text"]
                                     for side in ("base", "new")}}
        for row in function(theirs, "checksum")["rows"]]


def test_the_entries_that_differ(tmp_path):
    source = "static const int t[] = {5, %d, 9, 2}; int f(int x) { return t[x]; }"
    files = [compile_c(tmp_path / f"{value}.o", source % value, "-c") for value in (6, 7)]
    assert [row["data"] for row in function(data("diff", *files), "f")["rows"] if "data" in row] \
        == [[1, "[1]", 6, 7]]


@pytest.mark.parametrize("format", ["text", "markdown", "json", "html"])
def test_one_report_can_be_written_in_any_format(sides, format):
    for command, inputs in (("show", sides[:1]), ("diff", sides)):
        assert client("as", format, *inputs) == \
            hotasm(command, "--format", format, *inputs, text=False).stdout


def test_work_can_be_cancelled_at_every_step(sides):
    assert int(client("cancel", sides[0])) >= 3
    assert int(client("cancel", *sides)) >= 6


def test_the_example_lists_hot_loops(sides):
    lines = client(sides[0], program="hot_loops").decode().splitlines()
    assert lines[0].startswith(" 60.0%") and "checksum:" in lines[0] and "tally:" in lines[1]

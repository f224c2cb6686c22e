"""Source lines, type arguments, helpers and thread statics of real .NET runtimes."""

import re
import shutil

import pytest

from dotnet_support import EVERY_VERSION, as_single_file, compile_csharp
from support import PROGRAMS, function, hotasm, report

SOURCE = (PROGRAMS / "Statements.cs").read_text()
OPTIMISED = {"DOTNET_TieredCompilation": "0"}
WORK = "Statements::Work(int32[])"

pytestmark = pytest.mark.sampling


def line_of(text):
    return next(number for number, line in enumerate(SOURCE.splitlines(), 1) if text in line)


def record(path, command, env=OPTIMISED):
    hotasm("record", "-o", path, "--", *command, env=env)
    return path


def show(capture, *options):
    return report("show", "--source", "--all", capture, *options)


@pytest.fixture(scope="module", params=EVERY_VERSION)
def capture(request, tmp_path_factory):
    return record(tmp_path_factory.mktemp("lines") / "capture",
                  compile_csharp(request.param, SOURCE, "-debug:portable"))


def assert_statements_have_their_lines(entry):
    marked = re.findall(r"^ +(.*; // (\w+))$", SOURCE, re.MULTILINE)
    assert len(marked) == 3
    for statement, word in marked:
        rows = [row for row in entry["instructions"]
                if word in row["text"].replace(",", " ").split()]
        assert rows and {row["source"]["line"] for row in rows} == {line_of(statement)}, statement
        assert rows[0]["source"]["text"].strip() == statement


def comments(entry):
    return {row.get("comment", "") for row in entry["instructions"]}


def test_each_statement_is_on_its_line(capture):
    assert_statements_have_their_lines(function(show(capture), WORK))


def test_an_inlined_method_has_its_line_and_its_call(capture):
    sources = [row["source"] for row in function(show(capture), WORK)["instructions"]
               if row.get("source", {}).get("inlined") == "Statements::Total(int32[])"]
    assert line_of("total += values[i]") in {source["line"] for source in sources}
    assert {source["inlined_at"][0]["line"] for source in sources} == {line_of("= Total(values)")}


def test_generic_methods_have_their_type_arguments(capture):
    result = show(capture)
    for argument in ("Int32", "Int64"):
        name = function(result, f"Statements::Count<{argument}>(!!0[])")["name"]
        assert f"code for {name}" in comments(function(result, "Statements::Main()"))


def test_a_helper_has_one_name(capture):
    names = [entry["name"] for entry in
             report("show", "-f", "::Make(", "--depth", 1, capture)["functions"]]
    [helper] = [name for name in names if "CORINFO_HELP_NEWARR_1_VC" in name]
    assert function(report("top", "-f", helper, capture), helper)["samples"][0] > 0


def test_statics_and_thread_statics_are_named(capture):
    assert {"data for Statements:t_calls", "data for Statements:s_modulus"} <= \
        comments(function(show(capture), WORK))


@pytest.mark.parametrize("version", EVERY_VERSION)
def test_unoptimised_code_and_an_embedded_pdb(version, tmp_path):
    command = compile_csharp(version, SOURCE, "-debug:embedded")
    result = show(record(tmp_path / "capture", command,
                         {"DOTNET_TC_BackgroundWorkerTimeoutMs": "0"}))
    versions = [entry for entry in result["functions"] if entry["name"] == WORK]
    assert "Tier0" in {entry["tier"] for entry in versions}
    for entry in versions:
        if entry["samples"][0] >= 10:
            assert_statements_have_their_lines(entry)


def test_the_pdb_of_another_build_is_not_used(tmp_path):
    dotnet, assembly = compile_csharp(10, "\n" + SOURCE, "-debug:portable", "-pathmap:/=/gone/")
    shutil.copytree(assembly.parent, tmp_path / "app")
    shutil.copy(compile_csharp(10, SOURCE, "-debug:portable")[1].with_suffix(".pdb"),
                tmp_path / "app")
    result = show(record(tmp_path / "capture", (dotnet, tmp_path / "app/app.dll")), "-f", WORK)
    assert not any("line" in row.get("source", {})
                   for row in function(result, WORK)["instructions"])
    assert any("app has no source lines" in warning for warning in result["warnings"])


def test_the_switch_for_inlined_methods_changes_no_code(tmp_path):
    command = compile_csharp(10, SOURCE, "-debug:portable")
    sides = [record(tmp_path / value, command, {**OPTIMISED, "DOTNET_RichDebugInfo": value})
             for value in "01"]
    pairs = report("diff", "--all", "-f", "Statements::", *sides)["functions"]
    assert len(pairs) >= 4 and {pair["status"] for pair in pairs} <= {"identical", "equivalent"}


@pytest.mark.parametrize("version", EVERY_VERSION)
def test_a_single_file_program(version, tmp_path):
    assembly = compile_csharp(version, SOURCE, "-debug:portable")[1]
    result = show(record(tmp_path / "capture",
                         [as_single_file(version, assembly, tmp_path / "app")]))
    assert_statements_have_their_lines(function(result, WORK))
    assert "data for Statements:s_modulus" in comments(function(result, WORK))
    assert any("CORINFO_HELP_NEWARR_1_VC" in entry["name"] for entry in result["functions"])

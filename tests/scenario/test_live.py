"""What is read from a running process whatever its runtime, and which of its files are trusted."""

import os
import platform
import struct
from pathlib import Path

import pytest

from recording import hottest, recorded
from support import PROGRAMS, compile_c, function, hotasm, need, report

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the code is for x86-64")


@pytest.fixture(scope="module")
def jit(tmp_path_factory):
    return compile_c(tmp_path_factory.mktemp("live") / "jit", PROGRAMS / "live_jit.c")


def record(folder, *command):
    """The capture, and the warnings. The program's map is removed."""
    done = hotasm("record", "-o", folder / "capture", "--", *command)
    Path(done.stdout.strip()).unlink(missing_ok=True)
    return folder / "capture", done.stderr


def test_cells_stubs_and_constants_are_named_but_variables_are_not_read(tmp_path, jit):
    capture, _ = record(tmp_path, jit, "honest")
    rows = function(report("show", "--all", capture), "hot")["instructions"]
    comments = {row["mnemonic"] + " " + row["comment"] for row in rows
                if row.get("comment") and not row.get("label")}
    assert comments >= {"call code for native_callee", "movsd 0.375"}
    assert [row for row in rows if row["mnemonic"] == "call"][0]["comment"] == "code for leaf"
    assert not [row for row in rows if row["mnemonic"] == "addsd" and "comment" in row]
    assert struct.pack("d", 1234.5) not in capture.read_bytes()


def test_two_recordings_differ_in_addresses_alone(tmp_path, tmp_path_factory, jit):
    first, _ = record(tmp_path, jit, "honest")
    second, _ = record(tmp_path_factory.mktemp("second"), jit, "honest")
    pair = function(report("diff", "--all", first, second), "hot")
    assert pair["status"] in ("identical", "equivalent")


@pytest.mark.parametrize("mode", ["stale", "foreign"])
def test_a_map_that_is_not_the_process_s_own_is_ignored(tmp_path, jit, mode):
    if mode == "foreign" and os.geteuid() != 0:
        pytest.skip("only root can make another user's file")
    capture, warnings = record(tmp_path, jit, mode)
    names = [entry["name"] for entry in report("top", "--all", capture)["functions"]]
    assert any(name.startswith("jit_") for name in names) and "hot" not in names
    assert ("belongs to another user" in warnings) == (mode == "foreign")


NODE_PROGRAM = """
function search(words) {
    let found = 0;
    for (const word of words) found += word.indexOf("7") + [found].concat(words).length;
    return found;
}
const words = Array.from({length: 20}, (_, i) => String(i * 37));
for (let round = 0; round < 100000; round++) search(words);
"""


@pytest.mark.sampling
def test_node_calls_its_builtins_by_name(tmp_path):
    # Inlined into the loop that calls it, `search` would have a few samples of its own, or none.
    result = recorded(tmp_path, "--", need("node"), "--no-turbo-inlining", "-e", NODE_PROGRAM,
                      cwd=tmp_path)
    optimised = [entry for entry in result["functions"] if entry.get("tier") == "turbofan"]
    rows = hottest({"functions": optimised}, "search")["instructions"]
    callees = [row.get("target") or row.get("comment", "")
               for row in rows if row["mnemonic"] == "call"]
    assert any("StringIndexOf" in callee for callee in callees), callees

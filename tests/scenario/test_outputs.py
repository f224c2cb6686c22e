"""No output destroys something of the user's, or passes on what was not meant for it."""

import json
import os
import shutil
import sqlite3
import subprocess

import pytest

from recording import build, perf_record, recorded
from support import HOTASM, compile_c, hotasm, need, refusal, report

SOURCE = "int twice(int x) { return 2 * x; /* PRIVATE */ }\n"


@pytest.fixture
def listing(tmp_path):
    return compile_c(tmp_path / "twice.s", SOURCE, "-S")


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return build(tmp_path_factory, "work", "-g")


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "log"])
def test_standard_output_is_appended_to(tmp_path, listing, name):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    subprocess.run(f"{{ {HOTASM} top {listing} -o {name}; echo later; }} >> log", shell=True,
                   cwd=tmp_path, check=True)
    text = log.read_text()
    assert text.startswith("earlier\n") and "twice" in text and text.endswith("later\n")


def test_no_file_that_was_read_is_replaced(tmp_path, listing):
    (tmp_path / "folder").mkdir()
    member = shutil.copy(listing, tmp_path / "folder")
    (tmp_path / "folder" / "link.s").symlink_to(listing)
    binary = compile_c(tmp_path / "twice.o", SOURCE, "-c", "-g")
    source = tmp_path / "twice.o.c"
    before = {path: open(path, "rb").read() for path in (member, listing, binary, source)}
    for arguments in (["show", "folder", "-o", member], ["show", "folder", "-o", listing],
                      ["save", "folder", "-o", member], ["diff", binary, "folder", "-o", member],
                      ["show", "--source", binary, "-o", source], ["show", listing, "-o", binary],
                      ["run", "-o", listing, "--", "cat", listing]):
        assert "would be overwritten" in refusal(*arguments, cwd=tmp_path)
    with open(listing) as given:
        assert "would be overwritten" in refusal("show", "-", "-o", listing, stdin=given)
    assert before == {path: open(path, "rb").read() for path in before}


def test_a_report_replaces_no_capture(tmp_path):
    assert "cannot both be" in refusal("run", "--save", "x", "-o", "./x", "--", "true",
                                       cwd=tmp_path)
    hotasm("record", "-o", "x", "--", "true", cwd=tmp_path)
    assert "is a capture" in refusal("run", "-o", "x", "--", "true", cwd=tmp_path)


def test_a_replaced_file_keeps_its_links_owner_and_mode(tmp_path, listing):
    plain, linked, twin = tmp_path / "plain", tmp_path / "linked", tmp_path / "twin"
    for path in (plain, linked):
        path.write_text("earlier " * 1000)
        path.chmod(0o640)
    os.link(linked, twin)
    if os.geteuid() == 0:
        os.chown(plain, 65534, 65534)
    owner = plain.stat().st_uid
    (tmp_path / "dangling").symlink_to("new")
    for name in ("plain", "linked", "dangling"):
        hotasm("top", listing, "-o", tmp_path / name)
    expected = hotasm("top", listing).stdout
    assert [path.read_text() for path in (plain, twin, tmp_path / "new")] == [expected] * 3
    assert (plain.stat().st_uid, plain.stat().st_mode & 0o777) == (owner, 0o640)
    assert (tmp_path / "dangling").is_symlink()


def test_failed_commands_do_not_push_out_a_good_capture(tmp_path):
    capture, old = tmp_path / "profile.hotasm", tmp_path / "profile.hotasm.old"
    for _ in range(2):
        hotasm("record", "--", "true", cwd=tmp_path)
    good = capture.read_bytes()
    for _ in range(2):
        hotasm("record", "--", "false", cwd=tmp_path, status=1)
        assert old.read_bytes() == good != capture.read_bytes()
    assert {path.stat().st_mode & 0o777 for path in (capture, old)} == {0o600}


def test_an_input_that_shrinks_is_named(tmp_path):
    source = tmp_path / "large.s"
    source.write_text("".join(f".type f{i}, %function\nf{i}: .rept 20; nop; .endr; ret\n"
                              f".size f{i}, . - f{i}\n" for i in range(20000)))
    binary = compile_c(tmp_path / "large.o", source, "-c")
    with subprocess.Popen([HOTASM, "show", binary], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        os.truncate(binary, 100)
        errors = process.communicate(timeout=120)[1].decode()
    assert process.returncode == 2 and f"{binary}: changed while it was being read" in errors


def test_arguments_and_variables_stay_out_unless_asked_for(tmp_path, work):
    command = ["env", "-u", "HOME", "TOKEN=S3CRET", work, "shares", 20, "--password=S3CRET"]
    perf_record(tmp_path / "perf.data", "--", *command)
    for asked in ([], ["--with-arguments"]):
        hotasm("run", *asked, "--save", "c", "-o", "r.html", "--", *command, cwd=tmp_path)
        hotasm("run", *asked, "-o", "r.md", "--", *command, cwd=tmp_path)
        hotasm("save", *asked, "-o", "p", "perf.data", cwd=tmp_path)
        for name in ("c", "r.html", "r.md", "p"):
            contents = (tmp_path / name).read_bytes()
            assert (b"S3CRET" in contents) == bool(asked) and work.name.encode() in contents


@pytest.mark.parametrize("base, new, names", [
    ("T=S3CRET true 20 -p S3CRET", "T=S3CRET true 40 -p S3CRET", ["true 20", "true 40"]),
    ("T='a S3CRET' true", "T=\"b S3CRET\" PGO=0 true", ["T=... true", "T=... PGO=0 true"]),
    ("sh -c 'T=S3CRET true 1'", "sh -c 'T=S3CRET true 2'", ["sh 1", "sh 2"]),
    ("export T=S3CRET; true", "env T=S3CRET false || true", ["export true", "env false"]),
])
def test_a_comparison_shows_only_what_differs(tmp_path, base, new, names):
    text = hotasm("compare", "--runs", 1, "--keep", tmp_path, "--format", "json", base, new).stdout
    assert [json.loads(text)[side]["name"] for side in ("base", "new")] == names
    assert "S3CRET" not in text
    assert not any(b"S3CRET" in path.read_bytes() for path in tmp_path.iterdir())


def test_no_source_keeps_lines_but_not_their_text(tmp_path):
    binary = compile_c(tmp_path / "twice.o", SOURCE, "-c", "-g")
    listing = tmp_path / "twice.txt"
    listing.write_bytes(subprocess.check_output([need("objdump"), "-dSl", binary]))
    hotasm("save", binary, "-o", tmp_path / "full")
    for given in (binary, listing, tmp_path / "full"):
        assert "PRIVATE" in hotasm("show", "--format", "html", given).stdout
        for form in ("html", "json", "markdown", "text"):
            assert "PRIVATE" not in hotasm("show", "--source", "--no-source", "--format", form,
                                           given).stdout
        hotasm("save", "--no-source", given, "-o", tmp_path / "bare")
        assert b"PRIVATE" not in (tmp_path / "bare").read_bytes()
        rows = report("show", "--source", tmp_path / "bare")["functions"][0]["instructions"]
        assert rows[0]["source"]["line"] == 1


def test_a_regular_expression_is_not_a_name(tmp_path):
    script = """const r = new RegExp("^(?:" + process.env.WORD + "|[a-z]+\\\\d)+x$");
                for (let i = 0; i < 2e6; i++) r.test("abc1def2ghi3x");"""
    result = recorded(tmp_path, "--save", tmp_path / "c", "--", need("node", "nodejs"), "-e",
                      script, env={"WORD": "S3CRET"})
    assert any(entry["name"].startswith("RegExp:#") for entry in result["functions"])
    assert "S3CRET" not in json.dumps(result)
    database = sqlite3.connect(tmp_path / "c")
    assert "S3CRET" not in "".join(database.iterdump())
    database.close()

"""Programs in Rust and Go, whose strings and tables differ from those of C."""

import os

import pytest
from elf_support import names_in
from support import function, report, tool

RUST = """
#[inline(never)]
#[no_mangle]
pub fn tell(text: &str) { println!("{}", text); }
fn main() { tell("first words"); tell("zweite Wörter"); println!("last words"); }
"""

GO = """package main

//go:noinline
func tell(text string) { println(text) }
func main()            { tell("first words"); tell("zweite Wörter"); panic("last words") }
"""


@pytest.fixture(scope="module")
def go_program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("go")
    (folder / "main.go").write_text(GO, encoding="utf-8")
    tool("go", "build", "-o", "program", "main.go", cwd=folder,
         env={**os.environ, "GOCACHE": str(folder / "cache"), "GOFLAGS": ""})
    return folder / "program"


def main_of(path, name):
    return function(report("show", "-f", name, path), name)


def strings_in(entry):
    return [line for line in names_in(entry).splitlines() if '"' in line]


def test_rust_strings_end_where_their_length_says(tmp_path):
    (tmp_path / "words.rs").write_text(RUST, encoding="utf-8")
    tool("rustc", "-O", "words.rs", cwd=tmp_path)
    found = strings_in(main_of(tmp_path / "words", "words::main"))
    assert [text.removeprefix("data for &") for text in found] == [
        '"first words"', '"zweite Wörter"', '"last words\\n"']


def test_go_strings_end_where_their_length_says(go_program):
    assert strings_in(main_of(go_program, "main.main")) == [
        '"first words"', '"zweite Wörter"', 'data for &"last words"']


def test_a_stripped_go_program_keeps_its_names(go_program, tmp_path):
    stripped = tmp_path / "stripped"
    tool("strip", "-o", stripped, go_program)
    places = [{entry["name"]: (entry["address"], entry["size"])
               for entry in report("top", path)["functions"] if entry["name"].startswith("main.")}
              for path in (go_program, stripped)]
    assert places[0] == places[1] and "main.tell" in places[1]
    assert "main.tell" in names_in(main_of(stripped, "main.main"))

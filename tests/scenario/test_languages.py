"""Programs in Rust, Go and Haskell, whose strings and tables differ from those of C."""

import os
import re

import pytest
from elf_support import names_in
from support import compile_c, function, hotasm, need, optional_program, report, tool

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


def test_a_longer_go_string_changes_its_user_alone(go_program, tmp_path):
    (tmp_path / "main.go").write_text(GO.replace("first words", "first words too"), "utf-8")
    tool("go", "build", "-o", "program", "main.go", cwd=tmp_path,
         env={**os.environ, "GOCACHE": str(go_program.parent / "cache"), "GOFLAGS": ""})
    pairs = report("diff", go_program, tmp_path / "program")["functions"]
    assert [pair["name"] for pair in pairs if pair["status"] == "changed"] == ["main.main"]
    flush = main_of(go_program, "runtime.wbBufFlush")
    assert "data for &runtime.wbBufFlush.func1" in names_in(flush)


def test_a_stripped_go_program_keeps_its_names(go_program, tmp_path):
    stripped = tmp_path / "stripped"
    tool("strip", "-o", stripped, go_program)
    places = [{entry["name"]: (entry["address"], entry["size"])
               for entry in report("top", path)["functions"] if entry["name"].startswith("main.")}
              for path in (go_program, stripped)]
    assert places[0] == places[1] and "main.tell" in places[1]
    assert "main.tell" in names_in(main_of(stripped, "main.main"))


COUNTER = """use std::collections::BTreeMap;
#[inline(never)] fn log(words: std::fmt::Arguments) { eprintln!("{}", words); }
%s
fn main() {
    let mut counts = BTreeMap::new();
    for word in std::env::args() { *counts.entry(word.to_lowercase()).or_insert(0) += 1; }
    log(format_args!("starting up"));
    log(format_args!("and going on"));
    %s
    std::thread::spawn(move || println!("{:?} {}", counts, 0.5)).join().unwrap();
}"""


def test_a_new_rust_function_changes_no_constant_of_the_others(tmp_path):
    extra = "#[inline(never)] fn extra(n: usize) { println!(\"new {:08x} {:e}\", n, n as f32) }"
    for name, parts in (("old", ("", "")), ("new", (extra, "extra(counts.len());"))):
        (tmp_path / "count.rs").write_text(COUNTER % parts)
        tool("rustc", "-O", "count.rs", "-o", name, cwd=tmp_path)
        tool("strip", name, "-o", f"{name}.stripped", cwd=tmp_path)
    for suffix in ("", ".stripped"):
        result = report("diff", tmp_path / f"old{suffix}", tmp_path / f"new{suffix}")
        comments = [row["new"].get("comment", "") for pair in result["functions"]
                    for row in pair.get("rows", []) if row["change"] == "operand"]
        assert result["totals"]["added"] and result["totals"]["equivalent"] > 100
        assert [text for text in comments if text.startswith(('"', "data for anon"))] == []
    shown = hotasm("show", "--all", tmp_path / "old").stdout
    assert "starting up\"" in shown and "for anon." not in shown
    assert shown.count('"and going on') == shown.count('"and going on"')
    assert "starting upand" not in hotasm("show", "--all", tmp_path / "old.stripped").stdout


SHOP = """package main
import "fmt"
type Order struct { %s }
%s
//go:noinline
func place() *Order { return new(Order) }
func main() { fmt.Println(place(), %s) }"""


@pytest.mark.parametrize("version", ["installed", "newest"])
@pytest.mark.parametrize("flag", ["-buildmode=exe", "-buildmode=pie", "-ldflags=-s"])
def test_go_types_have_names_and_a_new_one_is_no_change(tmp_path, tmp_path_factory, version, flag):
    go = optional_program("HOTASM_GO") if version == "newest" else "go"
    env = {**os.environ, "GOCACHE": str(tmp_path_factory.getbasetemp() / "go-cache"),
           "GOFLAGS": "", "GOTOOLCHAIN": "local"}
    programs = {"old": ("a int", "", "1"), "larger": ("a, b int", "", "1"),
                "new": ("a int", "type Aisle struct { q map[string]float32 }", "Aisle{}")}
    for name, parts in programs.items():
        (tmp_path / "main.go").write_text(SHOP % parts)
        tool(go, "build", flag, "-o", name, "main.go", cwd=tmp_path, env=env)
    assert "; type main.Order" in hotasm("show", "-f", "main.place", tmp_path / "old").stdout
    for name, wanted in (("new", ["main.main"]), ("larger", ["main.place"])):
        pairs = report("diff", tmp_path / "old", tmp_path / name)["functions"]
        assert [pair["name"] for pair in pairs if pair["status"] == "changed"] == wanted


HASKELL = """import Data.List
%s
total :: [Int] -> Int
total = foldl' (+) 0 . map (* 3) . sort
{-# NOINLINE total #-}
main = %s print (total [1 .. 1000])
"""


@pytest.fixture(scope="module")
def haskell_programs(tmp_path_factory):
    extra = "extra :: Int -> String\nextra n = concatMap show [1 .. n]\n{-# NOINLINE extra #-}"
    programs = []
    for parts in ("", ""), (extra, "putStrLn (extra 3) >>"):
        folder = tmp_path_factory.mktemp("haskell")
        (folder / "Main.hs").write_text(HASKELL % parts)
        tool(need("ghc"), "-O", "-keep-s-files", "Main.hs", cwd=folder)
        programs.append(folder / "Main")
    return programs


def test_haskell_has_the_instructions_that_its_compiler_wrote(haskell_programs):
    program = haskell_programs[1]
    written = re.findall(r"^\t([a-z]\w*)", program.with_suffix(".s").read_text(), re.MULTILINE)
    rows = [row for entry in report("show", "--all", program.with_suffix(".o"))["functions"]
            for row in entry["instructions"] if not row["text"].startswith((".", "nop"))]
    assert len(rows) == len(written) > 100
    assert any(row["text"].startswith("jmp")
               for row in main_of(program, "stg_upd_frame_info")["instructions"])


def test_a_new_haskell_function_changes_no_library(haskell_programs):
    functions = report("diff", "--all", *haskell_programs)["functions"]
    assert len(functions) > 2000
    assert [entry["name"] for entry in functions
            if entry["status"] not in ("identical", "equivalent", "added")
            and "Main_" not in entry["name"]] == []


def test_the_types_that_a_generic_go_function_is_given_are_no_string(tmp_path):
    """A pointer's low byte may be a letter, and the next argument its length."""
    source = '''__asm__(".text; .type main.f, @function;"
        "main.f: lea .Ltypes(%rip), %rax; mov $1, %ebx; ret;"
        ".section .gopclntab, \\"a\\"; .byte 0;"
        ".section .rodata; .balign 8; .Ltypes: .quad 0x4a1230");
    int main(void) { return 0; }'''
    assert strings_in(main_of(compile_c(tmp_path / "a", source, "-no-pie"), "main.f")) == []

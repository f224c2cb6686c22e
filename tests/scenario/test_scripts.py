"""Node's versions, exits and source maps, and the names of Julia and Ruby."""

import base64
import json
import re
from pathlib import Path

import pytest

from support import hotasm, optional_program, report, tool

TYPESCRIPT = """interface Row { value: number }

type Rows = Row[];

function sum(rows: Rows): number {
  let total: number = 0;

  for (let i = 0; i < rows.length; i++) {
    total = (total * 31 + rows[i].value) | 0;
  }
  return total;
}
const rows: Rows = Array.from({length: 2000}, (_, i) => ({value: i}));
for (let i = 0; i < 40000; i++) {
  if (i == 20000) rows[3] = {value: 0.5};
  sum(rows);
}
"""

# Runs out.js as if it were main.ts, as the loaders of TypeScript do.
LOADER = """
const text = require("fs").readFileSync(__dirname + "/out.js", "utf8");
module._compile(process.argv[2] ? text + process.argv[2] : text, __dirname + "/main.ts");
"""

pytestmark = pytest.mark.sampling


@pytest.fixture(params=["", "24"])
def node(request):
    return optional_program(f"HOTASM_NODE{request.param}", None if request.param else "node")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typescript")
    (folder / "main.ts").write_text(TYPESCRIPT)
    (folder / "load.js").write_text(LOADER)
    tool("tsc", "--sourceMap", "--target", "es2020", "--outDir", "built", "main.ts", cwd=folder)
    code = (folder / "built/main.js").read_text()
    (folder / "out.js").write_text(code[:code.index("//# source")])
    return folder


def optimised(*command):
    result = report("run", "--source", "--all", "-f", "sum [turbofan]", "--", *command)
    return result, [row for entry in result["functions"] for row in entry["instructions"]]


def assert_lines_are_typescript(rows):
    sources = [row["source"] for row in rows if row["mnemonic"] == "imul"]
    assert sources and all(source["file"].endswith("/main.ts") and source["line"] == 9
                           and "* 31" in source["text"] for source in sources)


def test_a_source_map_is_followed(node, project):
    # A compiler in the background may deliver the first version too late for it to run.
    result, rows = optimised(node, "--no-concurrent-recompilation", project / "built/main.js")
    assert_lines_are_typescript(rows)
    variants = [entry["variant"] for entry in result["functions"]]
    assert len(set(variants)) == len(variants) >= 2
    exits = {row["label"] for row in rows if row.get("comment") == "exit to the deoptimiser"
             and "label" in row}
    checks = [row for row in rows if row.get("comment") == "deoptimises"]
    assert checks and {row["target"] for row in checks} == exits


def test_a_script_that_is_compiled_in_memory(node, project):
    source_map = json.loads((project / "built/main.js.map").read_text())
    source_map["sources"] = [str(project / "main.ts")]
    comment = "//# sourceMappingURL=data:application/json;base64," + \
        base64.b64encode(json.dumps(source_map).encode()).decode()
    assert_lines_are_typescript(optimised(node, project / "load.js", comment)[1])


def test_without_a_map_there_is_no_wrong_line(project):
    result, rows = optimised("node", project / "load.js")
    assert not any("source" in row for row in rows)
    assert any("not what this file holds" in warning for warning in result["warnings"])


def test_julia_has_names_and_lines_and_leaves_nothing(tmp_path):
    (tmp_path / "fold.jl").write_text(
        "function fold(n)\n t = 1\n for i in 1:n\n  t = (t * 31 + i) % 1000003\n end\n t\nend\n"
        "println(fold(parse(Int, ARGS[1])))\n")
    hotasm("run", "--source", "-f", "fold [Julia]", "-o", "report.json", "--",
           optional_program("HOTASM_JULIA", "julia"), "fold.jl", 50_000_000, cwd=tmp_path,
           env={"HOME": str(tmp_path), "TMPDIR": str(tmp_path)})
    [entry] = json.loads((tmp_path / "report.json").read_text())["functions"]
    assert any(row.get("source", {}).get("file", "").endswith("fold.jl")
               for row in entry["instructions"])
    assert not list(tmp_path.rglob("*.dump"))


def test_ruby_says_what_to_set(tmp_path):
    (tmp_path / "fold.rb").write_text(
        "def fold(n); t = 1; i = 0; while i < n; t ^= i; i += 1; end; t; end\n"
        "40000.times { fold(2000) }\n")
    ruby = optional_program("HOTASM_RUBY", "ruby")
    advice = re.search(r"--yjit-perf=\w+",
                       hotasm("run", ruby, "--yjit", tmp_path / "fold.rb").stderr)
    done = hotasm("run", "-o", tmp_path / "report.json", "--", ruby, advice[0],
                  tmp_path / "fold.rb")
    Path(re.search(r"/tmp/perf-\d+\.map", done.stdout + done.stderr)[0]).unlink()
    entry = json.loads((tmp_path / "report.json").read_text())["functions"][0]
    assert (entry["name"], entry["object"]) == ("fold", "fold.rb") and entry["instructions"]

"""JIT code in two runs: what only moved is no change, and copies that differ stay apart."""

import pytest

from dotnet_support import compile_csharp
from support import hotasm, need, report, tool

pytestmark = pytest.mark.sampling

SCRIPT = """
const cells = new Int32Array(5000).fill(3), points = [];
for (let i = 0; i < 500; i++) points.push({ x: i, y: 1 });
function total() {
  let sum = 0;
  for (let i = 0; i < cells.length; i++) sum = (sum + cells[i]) | 0;
  for (const point of points) sum = (sum + point.x) | 0;
  return sum;
}
for (let round = 0; round < 40000; round++) total();
"""

JAVA = """
public class Twice {
    record Box(long value) {}
    static Object kept;
    static long fill(Object[] items) {
        long sum = 0;
        for (Object item : items) sum += item instanceof Box box ? box.value : item.hashCode();
        kept = new Box[(int) sum & 3];
        kept = new Box(sum);
        return sum;
    }
    public static void main(String[] arguments) {
        Object[] items = new Object[200];
        for (int i = 0; i < items.length; i++) items[i] = i % 2 == 0 ? new Box(i) : "text";
        for (int i = 0; i < 1_500_000; i++) fill(items);
    }
}
"""

GENERIC = """
using System.Runtime.CompilerServices;
static class Program {
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Mix<T>(long x) where T : struct {
        for (int i = 1; i < 1000; i++) x = typeof(T) == typeof(long) ? x * 5 + STEP : x * 3 ^ i;
        return x;
    }
    static int Main() {
        long x = 1;
        for (int i = 0; i < 60000; i++) x = Mix<int>(x) + Mix<long>(x);
        return x == 42 ? 1 : 0;
    }
}
"""


def record(path, *command, **options):
    hotasm("record", "-o", path, "--", *command, **options)
    return path


def hottest_pair(folder, *command):
    runs = [record(folder / name, *command) for name in ("a", "b")]
    pairs = report("diff", "--all", *runs)["functions"]
    return max(pairs, key=lambda pair: pair["cost"]["new"])


def test_node(tmp_path):
    (tmp_path / "total.js").write_text(SCRIPT)
    pair = hottest_pair(tmp_path, need("node", "nodejs"), "--no-turbo-inlining", "--no-use-osr",
                        "--no-concurrent-recompilation", tmp_path / "total.js")
    assert pair["name"] == "total" and pair["status"] in ("identical", "equivalent")
    assert "did not decode" not in hotasm("show", "-f", "total", tmp_path / "a").stderr


def test_java(tmp_path):
    (tmp_path / "Twice.java").write_text(JAVA)
    tool("javac", tmp_path / "Twice.java")
    pair = hottest_pair(tmp_path, need("java"), "-Xbatch",
                        "-XX:CompileCommand=dontinline,Twice::fill",
                        "-cp", tmp_path, "Twice")
    assert "fill" in pair["name"] and pair["status"] in ("identical", "equivalent")


def test_nameless_code_pairs_by_its_instructions(tmp_path):
    pair = hottest_pair(tmp_path, need("luajit"), "-e",
                        "local s = 0 for i = 1, 3e7 do s = (s + i * 3) % 1000003 end")
    assert pair["name"].startswith("jit_") and pair["cost"]["base"] > 0.3 * pair["cost"]["new"]


def test_luajits_tagged_pointers_are_no_change(tmp_path):
    pair = hottest_pair(tmp_path, need("luajit"), "-e",
                        "local t = {0, 0} for i = 1, 4e8 do t[i % 2 + 1] = 'text' end")
    stores = [row for row in pair["rows"] if "0xfffd" in row.get("new", {}).get("text", "")]
    assert stores and all(row["change"] in ("address", "same") for row in stores)


def test_instances_of_a_generic_method_stay_apart(tmp_path):
    runs = [record(tmp_path / name, *compile_csharp(8, GENERIC.replace("STEP", step)),
                   env={"DOTNET_TieredCompilation": "0"})
            for name, step in (("old", "i"), ("new", "x / i"))]
    pairs = [pair for pair in report("diff", "--all", *runs)["functions"] if "Mix" in pair["name"]]
    [changed] = [pair for pair in pairs if pair["status"] == "changed"]
    assert len(pairs) == 2 and any("idiv" in row["new"]["text"] for row in changed["rows"]
                                   if row["change"] == "added")
    assert changed["cost"]["new"] > 2 * changed["cost"]["base"]

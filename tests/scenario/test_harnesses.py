"""Verdicts and costs per operation, from real benchmark harnesses."""

import json
import os

import pytest

from reported import page_data
from support import PROGRAMS, compile_c, function, hotasm, missing, need, refusal, report, tool

pytestmark = pytest.mark.sampling

GOOGLE = """
#include <benchmark/benchmark.h>
#include "hashing.h"
static uint32_t values[VALUES];
static void Adding(benchmark::State &s) {
    for (auto _ : s) benchmark::DoNotOptimize(add_all(values));
}
static void Hashing(benchmark::State &s) {
    for (auto _ : s) benchmark::DoNotOptimize(hash_all(values));
}
BENCHMARK(Adding);
BENCHMARK(Hashing);
BENCHMARK_MAIN();
"""

GO = """package x
import "testing"
var values = make([]uint32, 1000)
var Sink uint64
//go:noinline
func hashAll() (hash uint64) {
    for _, value := range values {
        hash = hash*0x2545f4914f6cdd1d + uint64(value)
        for round := 0; round < ROUNDS; round++ { hash = (hash ^ hash>>29) * 0x2545f4914f6cdd1d }
    }
    return
}
func BenchmarkHashing(b *testing.B) { for i := 0; i < b.N; i++ { Sink = hashAll() } }
"""

RUST = """#![feature(test)]
extern crate test;
#[inline(never)]
fn hash_all(values: &[u32]) -> u64 {
    values.iter().fold(1, |hash: u64, value| {
        let hash = hash.wrapping_mul(0x2545f4914f6cdd1d) ^ *value as u64;
        (0..ROUNDS).fold(hash, |hash, _| (hash ^ hash >> 29).wrapping_mul(0x2545f4914f6cdd1d))
    })
}
#[bench]
fn hashing(b: &mut test::Bencher) { b.iter(|| hash_all(test::black_box(&[3; 1000]))) }
"""


@pytest.fixture(scope="module")
def google(tmp_path_factory):
    """A folder with the programs `old` and `new`, and in `runs` the captures of a comparison."""
    if not os.path.exists("/usr/include/benchmark/benchmark.h"):
        missing("Google Benchmark")
    folder = tmp_path_factory.mktemp("google")
    (folder / "bench.cc").write_text(GOOGLE)
    for name, flags in (("old", []), ("new", ["-DSLOW"])):
        compile_c(folder / name, folder / "bench.cc", f"-I{PROGRAMS}", *flags, "-lbenchmark",
                  "-falign-functions=64", compiler="g++")
    hotasm("compare", "--runs", 10, "--keep", "runs", "-o", "diff.json", "--fail-on=slower=5%",
           *(f"./{name} --benchmark_min_time=0.05" for name in ("old", "new")), cwd=folder,
           status=1)
    return folder


def kept(folder):
    return [*sorted(folder.glob("runs/base*")), "--vs", *sorted(folder.glob("runs/new*"))]


def assert_hashing_is_slower(result, name):
    benchmark = result["benchmarks"][0]
    assert "ashing" in benchmark["name"] and result["verdict"] == benchmark["verdict"] == "slower"
    assert benchmark["ratio"]["value"] > 1.5 and 2e-7 < benchmark["cost"]["base"] < 2e-5
    pair = benchmark["functions"][0]
    assert name in pair["name"] and pair["status"] == "changed"
    for side, cost in benchmark["cost"].items():
        assert 0.5 * cost < pair["cost"][side] <= cost
        assert sum(row.get("cost", {}).get(side, 0) for row in pair["rows"] if side in row) == \
            pytest.approx(pair["cost"][side])
        assert sum(part["cost"][side] for part in [*benchmark["functions"], benchmark["others"]]) \
            == pytest.approx(cost)


def test_google_benchmark(google):
    result = json.loads((google / "diff.json").read_text())
    assert_hashing_is_slower(result, "hash_all")
    adding = result["benchmarks"][1]
    assert adding["name"] == "Adding" and adding["verdict"] in ("no-change", "unknown")
    assert "wall" not in result and result["per_operation"]


def test_kept_runs_say_the_same(google):
    def figures(result):
        return [(each["name"], each["verdict"], each["ratio"]) for each in result["benchmarks"]]

    assert figures(report("diff", *kept(google))) == \
        figures(json.loads((google / "diff.json").read_text()))


def test_a_benchmark_has_the_samples_of_its_own_time(google):
    capture = google / "runs" / "new-1.hotasm"
    for benchmark, name in (("Adding", "add_all"), ("hash", "hash_all")):
        result = report("top", "--benchmark", benchmark, capture)
        hottest, [score] = result["functions"][0], result["benchmarks"]
        assert name in hottest["name"] and hottest["share"][0] > 90
        assert 0.5 * score["seconds"] < hottest["seconds"] <= score["seconds"]
    assert "'Adding', 'Hashing'" in refusal("top", "--benchmark", "sorting", capture)
    hotasm("diff", "--benchmark", "Adding", "--fail-on", "slower=50%", *kept(google))


def test_every_format_has_the_benchmarks(google):
    text = hotasm("diff", *kept(google)).stdout
    assert text.startswith("Hashing is ") and "per operation" in text and "Adding\n" in text
    assert "slower** | `Hashing` |" in hotasm("diff", "--format", "markdown", *kept(google)).stdout
    page = page_data(hotasm("diff", "--format", "html", *kept(google)).stdout)["page"]
    assert [each["name"] for each in page["benchmarks"]] == ["Hashing", "Adding"]


@pytest.mark.parametrize("flags", [
    "--benchmark_format=json", "--benchmark_format=csv", "--benchmark_color=true",
    "--benchmark_repetitions=2", "--benchmark_repetitions=2 --benchmark_display_aggregates_only"])
def test_other_forms_of_its_output(google, flags):
    hotasm("run", "--score", "auto", "-o", google / "report.json", "--", google / "old",
           "--benchmark_min_time=0.02", *flags.split())
    scores = json.loads((google / "report.json").read_text())["benchmarks"]
    assert [score["name"] for score in scores] == ["Adding", "Hashing"]
    assert all(2e-7 < score["seconds"] < 2e-5 for score in scores)


@pytest.mark.parametrize("options", [[], ["--per", "share"]])
def test_without_scores_there_is_no_verdict(google, options):
    for name in ("old", "new"):
        hotasm("record", "-o", f"{name}.hotasm", "--", f"./{name}", cwd=google,
               env={"BENCHMARK_MIN_TIME": "0.05"})
    done = hotasm("diff", "--format", "json", "--fail-on", "slower", *options, "old.hotasm",
                  "new.hotasm", cwd=google, status=2)
    result = json.loads(done.stdout)
    assert {part["verdict"] for part in [result, *result["functions"]]} == {"unknown"}
    assert "Google Benchmark" in done.stderr and "--score auto" in done.stderr


def test_go(tmp_path):
    for name, rounds in (("old", "0"), ("new", "2")):
        (tmp_path / "x_test.go").write_text(GO.replace("ROUNDS", rounds))
        tool("go", "test", "-c", "-o", name, "x_test.go", cwd=tmp_path,
             env={**os.environ, "GOPROXY": "off"})
    result = report("compare", *(f"./{name} -test.bench=. -test.benchtime=100ms"
                                 for name in ("old", "new")), cwd=tmp_path)
    assert_hashing_is_slower(result, "hashAll")


def test_libtest(tmp_path):
    for name, rounds in (("old", "0"), ("new", "2")):
        (tmp_path / "bench.rs").write_text(RUST.replace("ROUNDS", rounds))
        tool(need("rustc"), "-O", "--test", "-o", name, "bench.rs", cwd=tmp_path,
             env={**os.environ, "RUSTC_BOOTSTRAP": "1"})
    result = report("compare", "./old --bench", "./new --bench", cwd=tmp_path)
    assert_hashing_is_slower(result, "hash_all")


OWN = r"""
#include "hashing.h"
#include <stdio.h>
#include <time.h>
static uint32_t values[VALUES];
int main(int count, char **arguments)
{
    for (int which = 0; which < 2; which++) {
        long done = 0;
        for (clock_t end = clock() + 40000; clock() < end; done += 20)
            for (int i = 0; i < 20; i++) values[0] = which ? hash_all(values) : add_all(values);
        printf(arguments[1], which ? "hashing" : "adding", 4e7 / done);
        if (count > 2) fflush(stdout);
    }
}
"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    return [compile_c(folder / name, OWN, f"-I{PROGRAMS}", *flags)
            for name, flags in (("old", []), ("new", ["-DSLOW"]))]


def test_a_pattern_reads_any_other_harness(own):
    result = report("compare", "--score", r"(\w+) took ([\d.]+)",
                    *(f"{program} '%s took %.1f ns\n' flush" for program in own))
    assert_hashing_is_slower(result, "hash_all")
    assert "at character" in refusal("compare", "--score", "(", "true", "true")
    done = hotasm("compare", "--runs", 1, "--score", "none", "--fail-on", "slower", "true", "true",
                  status=2)
    assert "matches no line" in done.stderr


def test_scores_that_come_at_once_have_verdicts_but_no_samples(own):
    result = report("compare", "--runs", 10, *(f"{program} '%s: %.1f ns/op\n'" for program in own))
    assert [(each["name"], each["functions"]) for each in result["benchmarks"]] == \
        [("hashing", []), ("adding", [])]
    assert result["verdict"] == "slower" and function(result, "hash_all")["verdict"] == "unknown"

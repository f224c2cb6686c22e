/* Scores and phases, from lines in the forms that the harnesses' sources print. */
#include "check.h"
#include "harness/figures.h"
#include "harness/scores.h"

#include <math.h>

enum { STEP = 100000000 }; /* nanoseconds from one piece of output to the next */

/* A '|' ends a piece. Gives "name=nanoseconds" for each score, then "name:begin-end" in ms. */
static void check(const char *pattern, const char *output, const char *scores, const char *phases)
{
    HA_SCOPED(ha_transcript_deinit) struct ha_transcript transcript = {0};
    for (ha_str rest = ha_str_of(output); rest.size;) {
        ha_str text = ha_str_cut(&rest, '|');
        struct ha_output_piece piece = {(transcript.pieces.count + 1) * STEP, (uint32_t)text.size};
        ha_put_str(&transcript.text, text);
        assert_true(ha_vec_push(&transcript.pieces, piece));
    }
    ha_subject *subject = ha_subject_create();
    subject->name = "test";
    assert_ok(ha_read_scores(&transcript, pattern, 0, subject, &(const char *){NULL}));
    HA_AUTO_FREE struct ha_buffer found = {0};
    ha_vec_each (score, &subject->scores)
        ha_putf(&found, "%s%s=%g", found.size ? "; " : "",
                subject->benchmarks.items[score->benchmark], score->seconds * 1e9);
    assert_string_equal(ha_buffer_text(&found), scores);
    found.size = 0;
    ha_vec_each (phase, &subject->phases) {
        if (phase->is_measured)
            ha_putf(&found, "%s%.0f-%.0f", found.size ? " " : "", (double)phase->begin / 1e6,
                    (double)phase->end / 1e6);
    }
    if (phases)
        assert_string_equal(ha_buffer_text(&found), phases);
    ha_subject_destroy(subject);
}

static void google_benchmark_tells_how_long_it_measured(void **state)
{
    check(NULL,
          "Benchmark   Time    CPU   Iterations\n|BM_a/8 x      2.50 us    2.49 us   20000 "
          "items=5k/s\n|"
          "BM_b   40 ms   1 ms   2\nBM_b   42 ms   1 ms   2\nBM_b_mean   41 ms   1 ms   "
          "2\nBM_b_stddev   1 ms   0 ms   2\n",
          "BM_a/8 x=2500; BM_b=4e+07; BM_b=4.2e+07", "150-200 220-300");
}

static void go_keeps_packages_apart_and_skips_what_a_benchmark_prints(void **state)
{
    check(NULL,
          "pkg: a\nBenchmarkX-2   \t|  1000\t  50000 ns/op\t 16 B/op\n|pkg: b\nBenchmarkX-2   "
          "\thello\n|"
          "  100\t 0.25 ns/op\n|BenchmarkY/n=1-2\t5\t7 ns/op\n",
          "BenchmarkX-2 (a)=50000; BenchmarkX-2 (b)=0.25; BenchmarkY/n=1-2=7", NULL);
}

static void libtest_prints_the_name_first(void **state)
{
    check(NULL, "running\n|test a::b   ... |bench:   1,234.50 ns/iter (+/- 5)\n", "a::b=1234.5",
          "200-300");
}

static void criterion_tells_its_phases(void **state)
{
    check(NULL,
          "Benchmarking f/20: Warming up for 3.0000 s\n|"
          "Benchmarking f/20: Collecting 100 samples in estimated 5.1 s (3M iterations)\n|"
          "Benchmarking f/20: Analyzing\n|f/20\n                        time:   [1.1 µs 1.2000 µs "
          "1.3 µs]\n"
          "     thrpt:  [1 Melem/s 2 Melem/s 3 Melem/s]\n change:\n     time:   [-1.2% +0.5% "
          "+2.0%] (p = 0.1)\n",
          "f/20=1200", "200-300");
}

static void jmh_counts_iterations_but_not_the_warm_up(void **state)
{
    check(NULL,
          "# Benchmark mode: Throughput, ops/time\n# Benchmark: p.B.run\n# Parameters: (n = 5)\n|"
          "# Warmup Iteration   1: |1.000 ops/us\nIteration   1: |2,500 ops/us\nIteration   2: |"
          "4.000 ±(99.9%) 0.100 ops/us\n|# Benchmark: p.B.other\nIteration   1: |12.5 ms/op\n"
          "p.B.run  5  thrpt  2  3.250  ops/us\n",
          "p.B.run (n = 5)=400; p.B.run (n = 5)=250; p.B.other=1.25e+07",
          "300-400 400-500 600-700");
}

static void benchmarkdotnet_scores_are_its_results(void **state)
{
    check(NULL,
          "// Benchmark: Sums.Linq: DefaultJob [N=16]\nOverheadActual   1: 64 op, 9.00 ns, 0.14 "
          "ns/op\n|"
          "WorkloadWarmup   1: 64 op, 99000000.00 ns, 1.5469 ms/op\n|"
          "WorkloadActual   1: 64 op, 80000000.00 ns, 1.2500 ms/op\n|"
          "// AfterActualRun\nWorkloadResult   1: 64 op, 79999991.00 ns, 1.2499 ms/op\n",
          "Sums.Linq [N=16]=1.2499e+06", "220-300");
}

static void tinybench_prints_a_table(void **state)
{
    check(NULL,
          "│ (index) │ Task name │ Latency avg (ns) │ Throughput avg (ops/s) │\n│ 0       │ 'a b'  "
          "│ '640 ± 4.02%' │ '1 ± 1%' │\n"
          "│ 1       │ 'c'  │ '20.5 ± 1%' │ '2 ± 1%' │\n",
          "a b=640; c=20.5", "");
    check(NULL,
          "│ (index) │ Task Name │ ops/sec │ Average Time (ns) │\n│    0    │ 'a' │ '40,000' │ "
          "25000 │\n",
          "a=25000", "0-100");
}

static void any_line_with_a_time_or_a_rate_is_a_score(void **state)
{
    static const char *const cases[][2] = {
        {"906 ns/op", "benchmark=906"},
        {"\033[1mparse\033[0m x 40,000 ops/sec ±1% (90 runs sampled)\r\n", "parse=25000"},
        {"hash 1024: 5000 iterations, 1.5 us per op\n", "hash 1024=1500"},
        {"[12:00:01] sort, round 3: 2 M ops/s\n", "sort=500"},
        {"Iteration 7: 0,25 ms/iter\n", "benchmark=250000"},
        {"1000000 calls in 2 s, 2e+03 ns/call\n", "benchmark=2000"},
        {"warm-up: 5 ns/op\n|x=3 ns/op\n", "x=3"},
        {"20971520 bytes copied, 0.1 s, 200 MB/s\n|50%, 12.5it/s\n|took 5 ms\n|0 ops/s\n", ""},
    };
    for (size_t i = 0; i < HA_COUNT(cases); i++)
        check(NULL, cases[i][0], cases[i][1], NULL);
}

static void a_users_pattern_needs_no_more_than_the_figure(void **state)
{
    check("took \\d+", "it took 5 ms\n", "benchmark=5e+06", NULL);
    check("(\\w+): ([0-9.]+)", "a1: 2 k rows/s\n|b: 50 fps\n", "a1=500000; b=2e+07", NULL);
    check("score (?<rate>\\d+) for (?<name>.*)", "score 4 for 64 bits\n", "64 bits=2.5e+08", NULL);
    check("(\\d+) (ns)", "7 ns\n|9 ns/op\n", "benchmark=7; benchmark=9", NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(google_benchmark_tells_how_long_it_measured),
        cmocka_unit_test(go_keeps_packages_apart_and_skips_what_a_benchmark_prints),
        cmocka_unit_test(libtest_prints_the_name_first),
        cmocka_unit_test(criterion_tells_its_phases),
        cmocka_unit_test(jmh_counts_iterations_but_not_the_warm_up),
        cmocka_unit_test(benchmarkdotnet_scores_are_its_results),
        cmocka_unit_test(tinybench_prints_a_table),
        cmocka_unit_test(any_line_with_a_time_or_a_rate_is_a_score),
        cmocka_unit_test(a_users_pattern_needs_no_more_than_the_figure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

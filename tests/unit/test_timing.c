/* Verdicts on runs, and the rule that stops a comparison, against seeded noise. */
#include "check.h"
#include "timing/stopping.h"
#include "timing/student.h"

static void critical_values_agree_with_the_tables(void **state)
{
    assert_float_equal(ha_critical_t(0.05, 1), 12.706, 0.001);
    assert_float_equal(ha_critical_t(0.05, 8), 2.306, 0.001);
    assert_float_equal(ha_critical_t(0.01, 4), 4.604, 0.001);
    assert_float_equal(ha_critical_t(0.001, 1000), 3.300, 0.001);
}

static double random_normal(uint64_t *seed)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += (double)random_below(seed, 1 << 20) / (1 << 20);
    return sum;
}

/* In how many of 1,000 comparisons of runs that vary by `noise` there is a verdict of a change. */
static unsigned count_verdicts(uint32_t base_runs, uint32_t new_runs, double ratio, double noise)
{
    uint64_t seed = 7;
    unsigned count = 0;
    for (int trial = 0; trial < 1000; trial++) {
        double runs[HA_SIDES][8];
        struct ha_test test = {.risk = 0.01, .is_sampled = true, .share = {0.3, 0.3}};
        struct ha_comparison cost = {.runs = {runs[HA_BASE], runs[HA_NEW]},
                                     .run_count = {base_runs, new_runs}};
        for (int side = 0; side < HA_SIDES; side++) {
            for (uint32_t i = 0; i < cost.run_count[side]; i++) {
                runs[side][i] =
                    round(2000 * (side ? ratio : 1) * (1 + noise * random_normal(&seed)));
                cost.samples[side] += (uint64_t)runs[side][i];
            }
        }
        ha_compare_costs(&test, &cost);
        count += ha_verdict_differs(cost.verdict);
        assert_true((cost.low > 0) == (cost.ratio_low > 1));
        assert_true(cost.verdict != HA_VERDICT_SLOWER || cost.low > 0);
    }
    return count;
}

static void verdicts_follow_the_variation_between_runs(void **state)
{
    assert_in_range(count_verdicts(5, 5, 1, 0.15), 0, 20);
    assert_in_range(count_verdicts(3, 8, 1, 0.15), 0, 25);
    assert_in_range(count_verdicts(1, 5, 1, 0.15), 0, 20);
    assert_in_range(count_verdicts(1, 1, 1, 0.02), 0, 5);
    assert_in_range(count_verdicts(5, 5, 1.25, 0.05), 950, 1000);
    assert_in_range(count_verdicts(1, 1, 1.5, 0.02), 990, 1000);
}

static void few_samples_give_no_verdict(void **state)
{
    struct ha_comparison cost = {
        .runs = {(double[]){1, 1}, (double[]){4, 4}}, .samples = {2, 8}, .run_count = {2, 2}};
    ha_compare_costs(&(struct ha_test){.is_sampled = true, .risk = 0.01}, &cost);
    assert_int_equal(cost.verdict, HA_VERDICT_UNKNOWN);
}

/* Each has the mean 0 and the standard deviation 1. */
typedef double noise(uint64_t *seed);

static double random_exponential(uint64_t *seed)
{
    return -log((double)(random_below(seed, 1 << 30) + 1) / (1 << 30)) - 1;
}

/* A run in ten is disturbed. */
static double random_with_spikes(uint64_t *seed)
{
    return (random_normal(seed) + (random_below(seed, 10) ? 0 : 5) - 0.5) / 1.803;
}

struct machine {
    noise *noise;
    double spread[HA_SIDES];
    double drift; /* the step of a random walk that both sides share */
    double ratio;
};

struct outcome {
    unsigned verdicts[4], runs;
};

/* As `compare` does it, with time for at most `most` pairs. */
static void simulate_one(const struct machine *machine, uint32_t most, uint64_t *seed,
                         struct outcome *outcome)
{
    ha_subject *sides[] = {ha_subject_create(), ha_subject_create()};
    HA_AUTO_ARENA struct ha_arena arena = {0};
    struct ha_timing timing;
    double level = 1;
    for (uint32_t round = 0; round < most; round++) {
        for (int turn = 0; turn < HA_SIDES; turn++) {
            int side = turn ^ __builtin_parity(round);
            level *= exp(machine->drift * random_normal(seed));
            double time = level * (side ? machine->ratio : 1) *
                          (1 + machine->spread[side] * machine->noise(seed));
            struct ha_run run = {.duration = (uint64_t)(2e8 * time),
                                 .is_whole = true,
                                 .series = 1,
                                 .round = round,
                                 .is_open_ended = true};
            assert_ok(ha_subject_add_run(sides[side], run, &(uint16_t){0}));
        }
        ha_arena_reset(&arena);
        assert_ok(ha_time_sides((const ha_subject *const *)sides, &arena, &timing));
        outcome->runs++;
        if (ha_timing_is_settled(&timing, (struct ha_gate){0}))
            break;
    }
    outcome->verdicts[timing.wall.comparison.verdict]++;
    ha_subject_destroy(sides[HA_BASE]);
    ha_subject_destroy(sides[HA_NEW]);
}

static struct outcome simulate(struct machine machine, uint32_t most, unsigned trials)
{
    struct outcome outcome = {0};
    uint64_t seed = 11;
    for (unsigned trial = 0; trial < trials; trial++)
        simulate_one(&machine, most, &seed, &outcome);
    return outcome;
}

static void looking_after_each_pair_keeps_false_verdicts_under_one_percent(void **state)
{
    enum { TRIALS = 1000 };
    static const struct machine machines[] = {
        {random_normal, {0.05, 0.05}, 0, 1},      {random_normal, {0.01, 0.10}, 0, 1},
        {random_normal, {0.02, 0.02}, 0.03, 1},   {random_exponential, {0.10, 0.10}, 0, 1},
        {random_exponential, {0.01, 0.10}, 0, 1}, {random_exponential, {0.30, 0.05}, 0, 1},
        {random_with_spikes, {0.02, 0.10}, 0, 1},
    };
    for (size_t i = 0; i < HA_COUNT(machines); i++) {
        for (uint32_t most = 3; most < 100; most = 2 * most + 1) {
            struct outcome outcome = simulate(machines[i], most, TRIALS);
            assert_in_range(outcome.verdicts[HA_VERDICT_SLOWER] +
                                outcome.verdicts[HA_VERDICT_FASTER],
                            0, TRIALS / 100);
        }
    }
}

static void small_changes_are_found_and_large_ones_soon(void **state)
{
    struct outcome small =
        simulate((struct machine){random_exponential, {0.025, 0.025}, 0.01, 1.03}, 60, 200);
    assert_in_range(small.verdicts[HA_VERDICT_SLOWER], 190, 200);
    struct outcome large =
        simulate((struct machine){random_with_spikes, {0.05, 0.05}, 0.01, 2}, 60, 200);
    assert_int_equal(large.verdicts[HA_VERDICT_SLOWER], 200);
    assert_in_range(large.runs, 5 * 200, 7 * 200);
    struct outcome none = simulate((struct machine){random_normal, {0.01, 0.01}, 0, 1}, 60, 200);
    assert_in_range(none.verdicts[HA_VERDICT_NO_CHANGE], 198, 200);
    assert_in_range(none.runs, 5 * 200, 20 * 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_values_agree_with_the_tables),
        cmocka_unit_test(verdicts_follow_the_variation_between_runs),
        cmocka_unit_test(few_samples_give_no_verdict),
        cmocka_unit_test(looking_after_each_pair_keeps_false_verdicts_under_one_percent),
        cmocka_unit_test(small_changes_are_found_and_large_ones_soon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

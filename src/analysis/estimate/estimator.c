#include "analysis/estimate/estimator.h"

#include "analysis/estimate/assembly.h"
#include "base/program.h"
#include "isa/descriptor.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>

enum { NEWEST_LLVM = 30, OLDEST_LLVM = 11, ITERATIONS = 200, MOST_LOOPS = 32, HOT_ONE_IN = 20 };

struct ha_estimator {
    const ha_options *options;
    pthread_mutex_t lock; /* over all that follows */
    bool has_searched;
    char *program;
    const char *host_cpu; /* NULL if LLVM does not know it */
    struct ha_text_map answer_of_question;
    HA_VEC(const char *) answers; /* what llvm-mca printed */
    struct ha_arena arena;
};

struct ha_estimator *ha_estimator_create(const ha_options *options)
{
    struct ha_estimator *estimator = malloc(sizeof *estimator);
    if (estimator)
        *estimator = (struct ha_estimator){options, PTHREAD_MUTEX_INITIALIZER};
    return estimator;
}

void ha_estimator_destroy(struct ha_estimator *estimator)
{
    if (!estimator)
        return;
    free(estimator->program);
    ha_text_map_deinit(&estimator->answer_of_question);
    ha_vec_free(&estimator->answers);
    ha_arena_deinit(&estimator->arena);
    free(estimator);
}

static ha_str after(ha_str text, const char *mark)
{
    return ha_str_from(text, ha_str_find(text, mark) + strlen(mark));
}

/* A later version knows more processors. */
static ha_error *search(struct ha_estimator *estimator)
{
    char name[32];
    estimator->has_searched = true;
    for (int version = NEWEST_LLVM; !estimator->program && version >= OLDEST_LLVM; version--) {
        snprintf(name, sizeof name, "llvm-mca-%d", version);
        estimator->program = ha_find_program(name);
    }
    if (!estimator->program && !(estimator->program = ha_find_program("llvm-mca")))
        return NULL;
    HA_AUTO_BLOB struct ha_blob output = {0};
    bool succeeded;
    TRY(ha_run_program((const char *[]){estimator->program, "--version", NULL}, ha_str_of(""),
                       &output, &succeeded));
    ha_str rest = after(ha_blob_str(&output), "Host CPU:"), cpu = ha_str_word(&rest);
    if (cpu.size && cpu.data[0] != '(' && !ha_str_is(cpu, "generic"))
        NEED(estimator->host_cpu = ha_arena_str(&estimator->arena, cpu));
    return NULL;
}

static const char *cpu_for(const struct ha_estimator *estimator, enum ha_arch arch)
{
    if (estimator->options->cpu)
        return estimator->options->cpu;
    return arch == ha_arch_host() && estimator->host_cpu ? estimator->host_cpu
                                                         : ha_isa_of(arch)->model_cpu;
}

static ha_error *run_model(struct ha_estimator *estimator, enum ha_arch arch, ha_str question,
                           const char **answer)
{
    const struct ha_isa *isa = ha_isa_of(arch);
    const char *argv[] = {estimator->program,         "-mtriple",
                          isa->model_triple,          "-mcpu",
                          cpu_for(estimator, arch),   "-iterations=200",
                          "-resource-pressure=false", isa->model_features ? "-mattr" : NULL,
                          isa->model_features,        NULL};
    HA_AUTO_BLOB struct ha_blob output = {0};
    bool succeeded;
    TRY(ha_run_program(argv, question, &output, &succeeded));
    const char *kept = ha_arena_str(&estimator->arena, question);
    NEED(kept && (*answer = ha_arena_str(&estimator->arena, ha_blob_str(&output))));
    uint32_t *place = ha_text_map_place(&estimator->answer_of_question, ha_str_of(kept));
    NEED(place && ha_vec_push(&estimator->answers, *answer));
    *place = (uint32_t)estimator->answers.count - 1;
    return NULL;
}

static ha_error *ask(struct ha_estimator *estimator, enum ha_arch arch, ha_str question,
                     const char **answer)
{
    if (!estimator->has_searched)
        TRY(search(estimator));
    uint32_t known = ha_text_map_get(&estimator->answer_of_question, question);
    *answer = known == HA_NONE ? NULL : estimator->answers.items[known];
    return *answer || !estimator->program ? NULL : run_model(estimator, arch, question, answer);
}

static double take_number(ha_str *text)
{
    ha_str word = ha_str_word(text);
    double number;
    ha_str_decimal(&word, &number);
    return number;
}

/* Each line of its table has the micro-operations, the latency and the reciprocal throughput. */
static bool read_answer(ha_str answer, const struct ha_loop_path *path,
                        struct ha_estimate *estimate, double *simulated)
{
    ha_str total = after(answer, "Total Cycles:"), block = after(answer, "Block RThroughput:");
    ha_str table = after(after(answer, "[1]  "), "\n"), count = after(answer, "Instructions:");
    *simulated = take_number(&total) / ITERATIONS;
    estimate->cycles = take_number(&block);
    if (take_number(&count) != (double)path->count * ITERATIONS)
        return false;
    for (uint32_t i = 0; i < path->count; i++) {
        ha_str line = ha_str_cut(&table, '\n');
        take_number(&line);
        path->latencies[i] = take_number(&line);
        if (estimate->busiest == HA_NONE && take_number(&line) >= fmax(estimate->cycles / 2, 2))
            estimate->busiest = path->rows[i];
    }
    return true;
}

static ha_error *fail_for(ha_str answer, const char *cpu, const struct ha_function *function)
{
    if (ha_str_has(answer, "not a recognized processor") || ha_str_has(answer, "scheduling"))
        return ha_fail("no estimates: llvm-mca has no model of a processor '%s'; name another with "
                       "--cpu",
                       cpu);
    ha_str rest = after(answer, "error: "), reason = ha_str_cut(&rest, '\n');
    return ha_fail("no estimate for a loop of %s: llvm-mca says: %.*s", function->title,
                   HA_STR_ARGS(reason));
}

static ha_error *estimate_loop(struct ha_estimator *estimator, struct ha_arena *arena,
                               const struct ha_function *function, struct ha_code *code,
                               uint32_t loop)
{
    struct ha_loop_path path;
    TRY(ha_find_loop_path(code, loop, arena, &path));
    if (!path.count)
        return NULL;
    enum ha_arch arch = code->rows[path.rows[0]].arch;
    if (code->syntax == HA_SYNTAX_GO || !ha_isa_of(arch)->model_triple)
        return ha_fail(
            "no estimates: llvm-mca does not read this kind of listing; give the binary");
    HA_AUTO_FREE struct ha_buffer question = {0};
    const char *answer = NULL;
    ha_put_path_as_assembly(&question, &path);
    NEED(!question.failed);
    pthread_mutex_lock(&estimator->lock);
    ha_error *error = ask(estimator, arch, ha_buffer_str(&question), &answer);
    struct ha_estimate made = {cpu_for(estimator, arch), .busiest = HA_NONE};
    pthread_mutex_unlock(&estimator->lock);
    double simulated;
    if (error || !answer)
        return error
                   ? error
                   : ha_fail(
                         "no estimates: llvm-mca is not installed; on Debian, `apt install llvm`");
    if (ha_str_has(ha_str_of(answer), "not a recognized") ||
        !read_answer(ha_str_of(answer), &path, &made, &simulated))
        return fail_for(ha_str_of(answer), made.cpu, function);
    TRY(ha_find_chain(&path, arena, &made));
    made.cycles = fmax(made.cycles, simulated);
    made.is_by_chain &= made.chain_cycles > 0.6 * made.cycles;
    for (uint32_t i = 0; made.is_by_chain && i < made.chain_count; i++)
        code->rows[made.chain[i]].is_in_chain = true;
    NEED(code->loops[loop].estimate = ha_arena_copy(arena, &made, 1, sizeof made));
    return NULL;
}

ha_error *ha_add_estimates(struct ha_estimator *estimator, struct ha_load load,
                           const struct ha_function *function, struct ha_code *code)
{
    uint64_t samples = 0;
    for (uint32_t i = 0; code->event_count && i < code->block_count; i++)
        samples += code->blocks[i].cost->samples;
    bool is_asked_for = estimator->options->estimate || estimator->options->cpu;
    for (uint32_t i = 0, done = 0; i < code->loop_count && done < MOST_LOOPS; i++) {
        if (samples ? code->loops[i].cost->samples * HOT_ONE_IN < samples : !is_asked_for)
            continue;
        TRY(ha_warn_instead(is_asked_for ? load.warnings : NULL,
                            estimate_loop(estimator, load.arena, function, code, i)));
        done++;
    }
    return NULL;
}

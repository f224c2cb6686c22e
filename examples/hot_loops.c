/*
 * Results as data: prints the innermost loops that take at least 1% of a profile, each with its
 * costliest instruction.
 *   cc hot_loops.c $(pkg-config --cflags --libs hotasm) -o hot_loops && ./hot_loops perf.data
 */
#include <hotasm.h>
#include <stdio.h>

static void print_safely(FILE *file, const char *format, const char *text)
{
    char safe[1024];
    hotasm_printable(text, safe, sizeof safe);
    fprintf(file, format, safe);
}

/* Among the rows of the loop itself, and not of loops inside it. */
static void print_costliest_row(const hotasm_code *code, size_t loop)
{
    hotasm_row row = {sizeof row};
    hotasm_cost cost = {sizeof cost};
    const char *costliest = "";
    double most = -1;
    for (size_t i = 0; hotasm_get_row(code, i, &row); i++) {
        if (row.loop == loop && hotasm_get_row_cost(code, i, 0, &cost) && cost.percent > most) {
            most = cost.percent;
            costliest = row.text;
        }
    }
    print_safely(stdout, "  %s\n", costliest);
}

static hotasm_error *print_loops(hotasm_report *report, const hotasm_function *function)
{
    hotasm_function_info info = {sizeof info};
    hotasm_get_function(function, &info);
    hotasm_code *code = NULL;
    hotasm_error *error = info.has_code ? hotasm_code_load(report, function, &code) : NULL;

    hotasm_loop loop = {sizeof loop}, next = {sizeof next};
    hotasm_cost cost = {sizeof cost};
    for (size_t i = 0; code && hotasm_get_loop(code, i, &loop); i++) {
        int is_innermost = !hotasm_get_loop(code, i + 1, &next) || next.parent != i;
        if (is_innermost && hotasm_get_loop_cost(code, i, 0, &cost) && cost.percent >= 1) {
            printf("%5.1f%%  %3zu instructions", cost.percent, loop.row_count);
            print_safely(stdout, "  %s:", info.title);
            print_costliest_row(code, i);
        }
    }
    hotasm_code_destroy(code);
    return error;
}

int main(int count, char **arguments)
{
    hotasm_options *options = NULL;
    hotasm_subject *subject = NULL;
    hotasm_report *report = NULL;

    hotasm_error *error = hotasm_options_create(&options);
    if (!error)
        error =
            hotasm_open(options, (const char *const *)arguments + 1, (size_t)count - 1, &subject);
    if (!error)
        error = hotasm_top(options, subject, &report);
    for (size_t i = 0; !error && hotasm_report_function(report, i); i++)
        error = print_loops(report, hotasm_report_function(report, i));
    if (error)
        print_safely(stderr, "%s\n", hotasm_error_message(error));

    int status = error ? 2 : 0;
    hotasm_error_destroy(error);
    hotasm_report_destroy(report);
    hotasm_subject_destroy(subject);
    hotasm_options_destroy(options);
    return status;
}

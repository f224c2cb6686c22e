/*
 * Prints what the data functions of the API give, as JSON with the field names of hotasm's own.
 *   api_client show INPUT | diff BASE NEW | as FORMAT INPUT [NEW] | cancel INPUT
 */
#include <errno.h>
#include <hotasm.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hotasm_options *options;
static hotasm_subject *subjects[2];
static hotasm_report *report;

static void check(hotasm_error *error)
{
    if (error) {
        fprintf(stderr, "%s\n", hotasm_error_message(error));
        exit(2);
    }
}

static void print_text(const char *key, const char *text)
{
    printf("\"%s\":\"", key);
    for (const char *at = text ? text : ""; *at; at++)
        printf((unsigned char)*at < ' ' || strchr("\"\\", *at) ? "\\u%04x" : "%c", *at);
    printf("\"");
}

static void print_cost(const char *key, const hotasm_cost *cost)
{
    printf(",\"%s\":[%" PRIu64 ",%" PRIu64 "]", key, cost->samples, cost->period);
}

static void print_name(const char *key, const hotasm_function *function)
{
    hotasm_function_info info = {sizeof info};
    if (function)
        hotasm_get_function(function, &info);
    print_text(key, info.name);
}

static void print_row(const hotasm_code *code, size_t index, const hotasm_row *row)
{
    printf("%s{\"offset\":%" PRIu64 ",\"line\":%u,", index ? "," : "", row->offset, row->line);
    print_text("text", row->text);
    printf(",\"tokens\":[");
    hotasm_token token = {sizeof token};
    for (size_t i = 0; hotasm_get_token(code, index, i, &token); i++) {
        char text[1024];
        snprintf(text, sizeof text, "%.*s", (int)token.length, token.text);
        printf("%s{\"kind\":%d,", i ? "," : "", token.kind);
        print_text("text", text);
        printf("}");
    }
    printf("],");
    const hotasm_function *callee;
    check(hotasm_find_callee(code, index, &callee));
    print_name("callee", callee);
    hotasm_cost cost = {sizeof cost};
    if (hotasm_get_row_cost(code, index, 0, &cost))
        print_cost("cost", &cost);
    printf("}");
}

static void print_code(const hotasm_function *function)
{
    hotasm_code *code;
    check(hotasm_code_load(report, function, &code));
    printf(",\"rows\":[");
    hotasm_row row = {sizeof row};
    for (size_t i = 0; hotasm_get_row(code, i, &row); i++)
        print_row(code, i, &row);
    printf("],\"loops\":[");
    hotasm_loop loop = {sizeof loop};
    hotasm_cost cost = {sizeof cost};
    for (size_t i = 0; hotasm_get_loop(code, i, &loop); i++) {
        printf("%s{\"first\":%zu,\"last\":%zu", i ? "," : "", loop.first, loop.last);
        if (hotasm_get_loop_cost(code, i, 0, &cost))
            print_cost("cost", &cost);
        printf("}");
    }
    printf("]");
    hotasm_code_destroy(code);
}

static void print_calls(const char *key, hotasm_calls *calls)
{
    printf(",\"%s\":[", key);
    hotasm_call call = {sizeof call};
    hotasm_cost cost = {sizeof cost};
    for (size_t i = 0; hotasm_get_call(calls, i, &call); i++) {
        printf("%s{", i ? "," : "");
        print_name("name", call.function);
        if (hotasm_get_call_cost(calls, i, 0, &cost))
            print_cost("cost", &cost);
        printf("}");
    }
    printf("]");
    hotasm_calls_destroy(calls);
}

static void print_function(const hotasm_function *function)
{
    hotasm_function_info info = {sizeof info};
    hotasm_cost cost = {sizeof cost};
    hotasm_calls *calls;
    hotasm_get_function(function, &info);
    print_name("name", function);
    if (hotasm_get_self_cost(subjects[0], function, 0, &cost))
        print_cost("self", &cost);
    if (hotasm_get_total_cost(subjects[0], function, 0, &cost))
        print_cost("total", &cost);
    check(hotasm_callers_load(subjects[0], function, &calls));
    print_calls("callers", calls);
    check(hotasm_callees_load(subjects[0], function, &calls));
    print_calls("callees", calls);
    if (info.has_code)
        print_code(function);
}

static void print_show(void)
{
    printf("{\"events\":[");
    hotasm_event event = {sizeof event};
    for (size_t i = 0; hotasm_get_event(subjects[0], i, &event); i++) {
        printf("%s{\"samples\":%" PRIu64 ",", i ? "," : "", event.samples);
        print_text("name", event.name);
        printf("}");
    }
    printf("],\"functions\":[");
    for (size_t i = 0; hotasm_subject_function(subjects[0], i); i++) {
        printf("%s{", i ? "," : "");
        print_function(hotasm_subject_function(subjects[0], i));
        printf("}");
    }
    printf("]}\n");
}

static void print_diff_rows(size_t pair)
{
    hotasm_pair_code *code;
    check(hotasm_pair_code_load(report, pair, &code));
    hotasm_diff_row row = {sizeof row};
    for (size_t i = 0; hotasm_get_diff_row(code, i, &row); i++) {
        printf("%s{", i ? "," : "");
        print_text("change", row.change);
        for (hotasm_side side = HOTASM_BASE; side <= HOTASM_NEW; side++) {
            hotasm_row own = {sizeof own};
            hotasm_get_row(hotasm_pair_side(code, side), row.row[side], &own);
            printf(",");
            print_text(side == HOTASM_BASE ? "base" : "new", own.text);
        }
        hotasm_data_change change = {sizeof change};
        if (hotasm_get_data_change(code, i, 0, &change))
            printf(",\"data\":[%zu,\"%s\",%s,%s]", row.data_count, change.entry,
                   change.value[HOTASM_BASE], change.value[HOTASM_NEW]);
        printf("}");
    }
    hotasm_pair_code_destroy(code);
}

static void print_figure(const hotasm_figure *figure)
{
    print_text("verdict", figure->verdict);
    if (!isnan(figure->cost[0] + figure->cost[1]))
        printf(",\"cost\":{\"base\":%.9g,\"new\":%.9g}", figure->cost[0], figure->cost[1]);
}

static void print_diff(void)
{
    hotasm_figure figure = {sizeof figure};
    hotasm_pair pair = {sizeof pair};
    hotasm_get_diff_figure(report, &figure);
    printf("{");
    print_figure(&figure);
    printf(",\"functions\":[");
    for (size_t i = 0; hotasm_get_pair(report, i, &pair) && !pair.is_context; i++) {
        printf("%s{", i ? "," : "");
        print_text("name", pair.name);
        printf(",");
        print_text("status", pair.status);
        printf(",");
        hotasm_get_pair_figure(report, i, &figure);
        print_figure(&figure);
        hotasm_cause cause = {sizeof cause};
        printf(",\"causes\":[");
        for (size_t j = 0; hotasm_get_cause(report, i, j, &cause); j++) {
            printf("%s{", j ? "," : "");
            print_text("kind", cause.kind);
            printf(",");
            print_text("text", cause.text);
            printf(",\"measured\":%s}", cause.is_measured ? "true" : "false");
        }
        printf("],\"rows\":[");
        if (pair.has_code)
            print_diff_rows(i);
        printf("]}");
    }
    printf("]}\n");
}

static int write_out(void *context, const void *data, size_t size)
{
    return !context || fwrite(data, 1, size, context) == size ? 0 : errno;
}

static hotasm_error *make_report(const char *const *paths, int count)
{
    hotasm_error *error = NULL;
    for (int i = 0; !error && i < count; i++)
        error = hotasm_open(options, &paths[i], 1, &subjects[i]);
    if (error)
        return error;
    return count == 2 ? hotasm_diff(options, subjects[0], subjects[1], &report)
                      : hotasm_show(options, subjects[0], &report);
}

static void drop_report(void)
{
    hotasm_report_destroy(report);
    hotasm_subject_destroy(subjects[0]);
    hotasm_subject_destroy(subjects[1]);
    report = NULL;
    subjects[0] = subjects[1] = NULL;
}

static int count_down(void *left)
{
    return --*(int *)left < 0;
}

/* Cancels at each chance in turn, and prints how many there were. */
static void cancel_everywhere(const char *const *paths, int count)
{
    int left;
    hotasm_options_on_cancel(options, count_down, &left);
    for (int chances = 0;; chances++) {
        left = chances;
        hotasm_error *error = make_report(paths, count);
        error = error ? error : hotasm_report_write(report, write_out, NULL);
        drop_report();
        if (!error && left >= 0) {
            printf("%d\n", chances);
            return;
        }
        if (!error || hotasm_error_number(error) != ECANCELED) {
            check(error);
            exit(3);
        }
        hotasm_error_destroy(error);
    }
}

int main(int count, char **arguments)
{
    const char *const *words = (const char *const *)arguments;
    check(hotasm_options_create(&options));
    if (strcmp(words[1], "cancel") == 0) {
        cancel_everywhere(words + 2, count - 2);
    } else if (strcmp(words[1], "as") == 0) {
        check(make_report(words + 3, count - 3));
        check(hotasm_report_write(report, write_out, NULL));
        check(hotasm_report_write_as(report, words[2], write_out, stdout));
    } else {
        check(hotasm_options_set(options, "source", NULL));
        check(make_report(words + 2, count - 2));
        count == 3 ? print_show() : print_diff();
    }
    drop_report();
    hotasm_options_destroy(options);
    return 0;
}

#include "input/callgrind/parse.h"

enum { MOST_COLUMNS = 32, UNUSED = -1 };

struct parser {
    ha_count_listener *listener;
    void *context;
    ha_str object;
    int fields[MOST_COLUMNS]; /* by column: an offset in struct ha_counts, or UNUSED */
    size_t column_count;
    uint64_t taken;  /* by the jump whose position comes next */
    bool is_of_call; /* the next costs are a callee's */
};

static int field_of(ha_str event)
{
    static const struct {
        const char *name;
        size_t offset;
    } fields[] = {{"Ir", offsetof(struct ha_counts, executions)},
                  {"Bcm", offsetof(struct ha_counts, mispredicts)},
                  {"Bim", offsetof(struct ha_counts, mispredicts)},
                  {"D1mr", offsetof(struct ha_counts, misses)},
                  {"D1mw", offsetof(struct ha_counts, misses)},
                  {"DLmr", offsetof(struct ha_counts, far_misses)},
                  {"DLmw", offsetof(struct ha_counts, far_misses)}};
    for (size_t i = 0; i < HA_COUNT(fields); i++) {
        if (ha_str_is(event, fields[i].name))
            return (int)fields[i].offset;
    }
    return UNUSED;
}

static void read_events(struct parser *parser, ha_str line)
{
    parser->column_count = 0;
    for (ha_str name; parser->column_count < MOST_COLUMNS && (name = ha_str_word(&line)).size;)
        parser->fields[parser->column_count++] = field_of(name);
}

/* Zeros at the end are left out. */
static ha_error *read_costs(struct parser *parser, ha_str line)
{
    struct ha_counts counts = {.taken = parser->taken};
    uint64_t address, number;
    bool is_own = !parser->is_of_call;
    parser->taken = 0;
    parser->is_of_call = false;
    if (!ha_str_number(&line, 16, &address))
        return ha_fail("a line of costs has no address");
    for (size_t i = 0; i < parser->column_count; i++) {
        ha_str word = ha_str_word(&line);
        if (ha_str_number(&word, 10, &number) && parser->fields[i] != UNUSED)
            *(uint64_t *)((char *)&counts + parser->fields[i]) += number;
    }
    return is_own ? parser->listener(parser->context, parser->object, address, &counts) : NULL;
}

ha_error *ha_parse_callgrind(ha_str text, ha_count_listener *listener, void *context)
{
    struct parser parser = {listener, context};
    while (text.size) {
        ha_str line = ha_str_cut(&text, '\n');
        if (ha_str_skip(&line, "0x"))
            TRY(read_costs(&parser, line));
        else if (ha_str_skip(&line, "jcnd="))
            ha_str_number(&line, 10, &parser.taken);
        else if (ha_str_starts(line, "calls="))
            parser.is_of_call = true;
        else if (ha_str_skip(&line, "ob="))
            parser.object = line;
        else if (ha_str_skip(&line, "events:"))
            read_events(&parser, line);
    }
    return NULL;
}

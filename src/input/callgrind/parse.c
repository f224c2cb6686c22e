#include "input/callgrind/parse.h"

#include "base/map.h"
#include "base/vec.h"

enum { MOST_COLUMNS = 32, UNUSED = -1 };
/* Each kind of name has its own numbers. */
enum { OBJECTS, FUNCTIONS };

struct parser {
    ha_count_listener *listener;
    void *context;
    struct ha_callgrind_facts *facts;
    struct ha_counted_line next;
    int fields[MOST_COLUMNS]; /* by column: an offset in struct ha_counts, or UNUSED */
    size_t column_count, position_count;
    bool has_addresses, is_of_call;
    HA_VEC(ha_str) names;
    struct ha_map name_of_number;
};

static void parser_deinit(struct parser *parser)
{
    ha_vec_free(&parser->names);
    ha_map_deinit(&parser->name_of_number);
}

static int field_of(struct parser *parser, ha_str event)
{
    static const struct {
        const char *name;
        size_t offset;
        enum ha_count_kind kind;
    } fields[] = {{"Ir", offsetof(struct ha_counts, executions), HA_HAS_EXECUTIONS},
                  {"Bcm", offsetof(struct ha_counts, mispredicts), HA_HAS_MISPREDICTS},
                  {"Bim", offsetof(struct ha_counts, mispredicts), HA_HAS_MISPREDICTS},
                  {"D1mr", offsetof(struct ha_counts, misses), HA_HAS_MISSES},
                  {"D1mw", offsetof(struct ha_counts, misses), HA_HAS_MISSES},
                  {"DLmr", offsetof(struct ha_counts, far_misses), HA_HAS_FAR_MISSES},
                  {"DLmw", offsetof(struct ha_counts, far_misses), HA_HAS_FAR_MISSES}};
    for (size_t i = 0; i < HA_COUNT(fields); i++) {
        if (ha_str_is(event, fields[i].name)) {
            parser->facts->kinds |= fields[i].kind;
            return (int)fields[i].offset;
        }
    }
    return UNUSED;
}

static void read_events(struct parser *parser, ha_str line)
{
    parser->column_count = 0;
    for (ha_str name; parser->column_count < MOST_COLUMNS && (name = ha_str_word(&line)).size;)
        parser->fields[parser->column_count++] = field_of(parser, name);
}

static void read_positions(struct parser *parser, ha_str line)
{
    parser->has_addresses = ha_str_starts(ha_str_trim(line), "instr");
    for (parser->position_count = 0; ha_str_word(&line).size;)
        parser->position_count++;
}

/* "(7) name" gives a name its number, and "(7)" stands for it from then on. */
static ha_error *read_name(struct parser *parser, ha_str line, int kind, ha_str *name)
{
    ha_str rest = *name = line;
    uint64_t number;
    if (!ha_str_skip(&rest, "(") || !ha_str_number(&rest, 10, &number) || !ha_str_skip(&rest, ")"))
        return NULL;
    uint32_t *index = ha_map_place(&parser->name_of_number, number, (uint64_t)kind);
    NEED(index);
    if (rest.size || *index == HA_NONE) {
        NEED(parser->names.count < HA_NONE && ha_vec_push(&parser->names, ha_str_trim(rest)));
        *index = (uint32_t)parser->names.count - 1;
    }
    *name = parser->names.items[*index];
    return NULL;
}

/* A number, a distance from the last address, or "*" for that one. */
static bool read_address(const struct parser *parser, ha_str word, uint64_t *address)
{
    uint64_t last = parser->next.address, number;
    bool is_after = ha_str_skip(&word, "+"), is_before = !is_after && ha_str_skip(&word, "-");
    *address = last;
    if (ha_str_is(word, "*"))
        return true;
    if (!ha_str_number(&word, ha_str_skip(&word, "0x") ? 16 : 10, &number) || word.size)
        return false;
    *address = !parser->has_addresses ? 0
               : is_after             ? last + number
               : is_before            ? last - number
                                      : number;
    return true;
}

/* Zeros at the end are left out. The costs on a call's line are the callee's. */
static ha_error *read_costs(struct parser *parser, ha_str line)
{
    struct ha_counted_line *next = &parser->next;
    uint64_t number, before = next->address;
    if (!read_address(parser, ha_str_word(&line), &next->address))
        return ha_fail("a line of costs has no position");
    for (size_t i = 1; i < parser->position_count; i++)
        ha_str_word(&line);
    for (size_t i = 0; !parser->is_of_call && line.size && i < parser->column_count; i++) {
        ha_str word = ha_str_word(&line);
        if (ha_str_number(&word, 10, &number) && parser->fields[i] != UNUSED)
            *(uint64_t *)((char *)&next->counts + parser->fields[i]) += number;
    }
    if (!next->callee_object.size)
        next->callee_object = next->object;
    ha_error *error = parser->listener(parser->context, next);
    /* Callgrind counts distances from the last line that has costs of its own. */
    *next = (struct ha_counted_line){next->object, next->function,
                                     parser->is_of_call ? before : next->address};
    parser->facts->is_whole = parser->is_of_call = false;
    return error;
}

static ha_error *read_line(struct parser *parser, ha_str line)
{
    struct ha_counted_line *next = &parser->next;
    if (ha_is_digit(line.data[0]) || strchr("+-*", line.data[0]))
        return read_costs(parser, line);
    if (ha_str_skip(&line, "ob="))
        return read_name(parser, line, OBJECTS, &next->object);
    if (ha_str_skip(&line, "fn="))
        return read_name(parser, line, FUNCTIONS, &next->function);
    if (ha_str_skip(&line, "cob="))
        return read_name(parser, line, OBJECTS, &next->callee_object);
    if (ha_str_skip(&line, "cfn=") || ha_str_skip(&line, "jfn="))
        return read_name(parser, line, FUNCTIONS, &next->callee);
    if (ha_str_skip(&line, "jcnd=")) {
        parser->facts->kinds |= HA_HAS_TAKEN;
        ha_str_number(&line, 10, &next->counts.taken);
    } else if (ha_str_skip(&line, "calls=")) {
        parser->is_of_call = true;
        ha_str_number(&line, 10, &next->calls);
        read_address(parser, ha_str_word(&line), &next->callee_address);
    } else if (ha_str_skip(&line, "events:")) {
        read_events(parser, line);
    } else if (ha_str_skip(&line, "positions:")) {
        read_positions(parser, line);
    } else if (ha_str_skip(&line, "cmd:")) {
        parser->facts->command = ha_str_trim(line);
    }
    parser->facts->is_whole |= ha_str_starts(line, "totals:") || ha_str_starts(line, "summary:");
    return NULL;
}

ha_error *ha_parse_callgrind(ha_str text, ha_count_listener *listener, void *context,
                             struct ha_callgrind_facts *facts)
{
    HA_SCOPED(parser_deinit) struct parser parser = {listener, context, facts, .position_count = 1};
    *facts = (struct ha_callgrind_facts){HA_HAS_EXACT_COUNTS};
    for (size_t number = 1; text.size; number++) {
        ha_str line = ha_str_trim(ha_str_cut(&text, '\n'));
        ha_error *error = line.size && line.data[0] ? read_line(&parser, line) : NULL;
        if (error)
            return ha_error_prefix(error, "line %zu", number);
    }
    return NULL;
}

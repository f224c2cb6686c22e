/* Strings that have a length instead of a NUL, as in Rust and Go: the code gives both together. */
#include "analysis/steps.h"
#include "base/printable.h"

enum { NEAR_ROWS = 4, ROWS_TO_THE_CALL = 12, LONGEST_STRING = 1024, SHORTEST_IN_DOUBT = 4 };

/* What a move stores in a word of memory, if it is of this kind. */
static const struct ha_token *stored(const struct ha_instruction *row,
                                     const struct ha_effect *effect, enum ha_token_kind kind)
{
    const struct ha_memory_operand *memory = &effect->memory;
    if (!memory->present || !memory->is_store || memory->is_opaque || memory->size != 8 ||
        !ha_has_role(row, HA_ROLE_MOVE))
        return NULL;
    ha_each (token, row->tokens, row->token_count) {
        if (!token->in_memory && token->kind == kind)
            return token;
    }
    return NULL;
}

/* The length that follows the register's value in memory, or 0. */
static uint64_t length_in_memory(const struct ha_code *code, uint32_t from, uint32_t end,
                                 unsigned pointer)
{
    struct ha_memory_operand place = {0};
    for (const struct ha_instruction *row = code->rows + from + 1; row < code->rows + end; row++) {
        struct ha_effect effect;
        ha_effect_of(code->syntax, row, &effect);
        const struct ha_token *value = stored(row, &effect, HA_TOKEN_REGISTER);
        const struct ha_token *length = stored(row, &effect, HA_TOKEN_IMMEDIATE);
        if (length && place.present && effect.memory.base == place.base &&
            effect.memory.index == place.index &&
            effect.memory.displacement == place.displacement + 8)
            return length->value;
        if (value && value->value == pointer && !place.present)
            place = effect.memory;
        if (!place.present && effect.clobbers >> pointer & 1)
            break;
    }
    return 0;
}

/* The length in the next register; 0 if there is none, or if the two languages would disagree. */
static uint64_t length_in_register(const struct ha_code *code, uint32_t first, uint32_t end,
                                   unsigned pointer)
{
    uint64_t length = 0;
    for (uint32_t row = first; row < end; row++) {
        struct ha_effect effect;
        ha_effect_of(code->syntax, &code->rows[row], &effect);
        if (effect.operation != HA_OP_SET || effect.from_pc ||
            !ha_is_next_argument(code->arch, pointer, effect.destination))
            continue;
        if (length && length != effect.value)
            return 0;
        length = effect.value;
    }
    return length;
}

static bool runs_into_next(const struct ha_code *code, uint32_t row)
{
    return row + 1 < code->row_count && code->rows[row].flow == HA_FLOW_NEXT &&
           !code->rows[row + 1].label;
}

/* Literals do not overlap, and those of one function often follow each other. */
static bool starts_literal(const struct ha_code *code, uint32_t near, uint64_t address)
{
    enum { REACH = 256 };
    for (uint32_t i = near - HA_MIN(near, REACH); i < HA_MIN(code->row_count, near + REACH); i++) {
        if (code->rows[i].reference.has_address && code->rows[i].reference.address == address)
            return true;
    }
    return false;
}

static bool is_of_rusts_library(ha_str name)
{
    ha_str_skip(&name, "<");
    return ha_str_starts(name, "core::") || ha_str_starts(name, "std::") ||
           ha_str_starts(name, "alloc::");
}

/*
 * Newer Rust passes a format without arguments as its text and twice its length plus one, so only
 * the next literal, or what receives an odd number, tells what it means. Gives 0 if that is not
 * known.
 */
static uint64_t odd_length_in_rust(const struct ha_code *code, uint32_t row, uint64_t number)
{
    static const char *const takers_of_formats[] = {"_fmt",
                                                    "::_print",
                                                    "::_eprint",
                                                    "fmt::write",
                                                    "::format_inner",
                                                    "::format_err",
                                                    "::assert_failed",
                                                    "::assert_failed_inner",
                                                    "__private_api::log"};
    uint64_t address = code->rows[row].reference.address;
    if (number > 1 && starts_literal(code, row, address + number / 2))
        return number / 2;
    uint32_t last = HA_MIN(row + ROWS_TO_THE_CALL, code->row_count - 1);
    while (row < last && code->rows[row].flow == HA_FLOW_NEXT)
        row++;
    const struct ha_instruction *call = &code->rows[row];
    const struct ha_referent *callee = &call->reference.to;
    if (call->flow == HA_FLOW_RETURN)
        return number;
    if (call->flow == HA_FLOW_NEXT || callee->kind != HA_REFERENT_CODE || callee->positional)
        return 0;
    ha_str name = ha_str_of(callee->name);
    name = ha_str_slice(name, 0, HA_MIN(ha_str_find(name, "@"), ha_str_find(name, "::<")));
    for (size_t i = 0; i < HA_COUNT(takers_of_formats); i++) {
        if (ha_str_ends(name, takers_of_formats[i]))
            return number / 2;
    }
    /* Any function of the program's own may take a format. */
    return is_of_rusts_library(name) || starts_literal(code, row, address + number) ? number : 0;
}

/* Each of its functions has a package, and a mangled name starts with an underscore. */
static bool is_go(const struct ha_symbol *symbol)
{
    return symbol->name[0] != '_' && strchr(symbol->name, '.');
}

static uint64_t length_near(const struct ha_analysis *analysis, uint32_t row)
{
    const struct ha_code *code = analysis->code;
    struct ha_effect effect;
    ha_effect_of(code->syntax, &code->rows[row], &effect);
    if (effect.destination >= HA_FIRST_VECTOR_REGISTER)
        return 0;
    uint32_t first = row, last = row;
    while (first && row - first < NEAR_ROWS && runs_into_next(code, first - 1))
        first--;
    while (last - row < NEAR_ROWS && runs_into_next(code, last))
        last++;
    uint64_t length = length_in_memory(code, row, last + 1, effect.destination);
    if (length)
        return length % 2 && !is_go(analysis->symbol) ? 0 : length;
    length = length_in_register(code, first, last + 1, effect.destination);
    return length % 2 && !is_go(analysis->symbol) ? odd_length_in_rust(code, row, length) : length;
}

/* Go has one symbol for all its strings. */
static bool may_be_string(const struct ha_instruction *row)
{
    const struct ha_reference *reference = &row->reference;
    return reference->use == HA_USE_VALUE && reference->has_address && !row->address_part &&
           !ha_has_role(row, HA_ROLE_PAGE) &&
           (reference->to.kind == HA_REFERENT_UNNAMED ||
            (reference->to.kind == HA_REFERENT_DATA &&
             ha_str_ends(ha_str_of(reference->to.name), "string.*")));
}

/* Go gives a generic function a table of pointers to types. Its strings have no such zeros. */
static bool is_dictionary(const struct ha_analysis *analysis, uint64_t address)
{
    uint64_t first;
    return is_go(analysis->symbol) && address % 8 == 0 &&
           ha_read_integer(analysis, address, 8, &first) && first >= HA_LOWEST_ADDRESS &&
           first >> 32 == 0;
}

ha_error *ha_find_counted_strings(struct ha_analysis *analysis)
{
    const struct ha_code *code = analysis->code;
    for (uint32_t row = 0; analysis->image->kind == HA_IMAGE_ELF && row < code->row_count; row++) {
        struct ha_reference *reference = &code->rows[row].reference;
        char bytes[LONGEST_STRING];
        ha_str text = {bytes, may_be_string(&code->rows[row]) ? length_near(analysis, row) : 0};
        /* A nameless function may be C, where a small number beside a string is no length. */
        if (text.size < (analysis->symbol->positional ? SHORTEST_IN_DOUBT : 1) ||
            text.size > sizeof bytes ||
            !ha_view_read(analysis->view, reference->address, bytes, text.size) ||
            !ha_reads_as_text(text) ||
            (text.size < 4 && is_dictionary(analysis, reference->address)))
            continue;
        struct ha_referent string = {HA_REFERENT_STRING,
                                     .name = ha_arena_str(analysis->arena, text)};
        NEED(string.name);
        reference->to = string;
        for (uint32_t part = row; part-- > 0 && row - part <= NEAR_ROWS;) {
            if (code->rows[part].address_part &&
                code->rows[part].reference.address == reference->address)
                code->rows[part].reference.to = string;
        }
    }
    return NULL;
}

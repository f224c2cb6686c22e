/* What rows refer to, by their operands, a <symbol>, a relocation, or a comment. */
#include "input/listing/rows/rows.h"
#include "isa/operands.h"

/* A disassembler names the nearest symbol before an address, however far away it is. */
enum { FURTHEST_IN_CODE = 1 << 16, FURTHEST_IN_DATA = 1 << 12 };
/* From this far into a variable on, the address may as well be of a string that follows it. */
enum { SURELY_IN_DATA = 64 };

/* What RyuJIT prints for any address when its output is meant to be compared. */
#define DIFFABLE_ADDRESS 0xd1ffab1eu

static const struct ha_referent unnamed = {HA_REFERENT_UNNAMED};

static struct ha_token *last_token(const struct ha_instruction *row, enum ha_token_kind kind)
{
    for (unsigned i = row->token_count; i-- > 0;) {
        if (row->tokens[i].kind == kind)
            return &row->tokens[i];
    }
    return NULL;
}

struct ha_token *ha_naming_token(const struct ha_instruction *row)
{
    struct ha_token *symbol = last_token(row, HA_TOKEN_SYMBOL);
    return symbol ? symbol : last_token(row, HA_TOKEN_ADDRESS);
}

/* "puts" of "puts@PLT", ".LC0" of ":lo12:.LC0" and of "%hi(.LC0)", "RWD00" of "reloc @RWD00". */
ha_str ha_bare_symbol(ha_str text)
{
    ha_cut_phrase(&text, "reloc ");
    if (ha_first(text) == '<' && !ha_str_has(text, " as ") && ha_cut_suffix(&text, ">"))
        text = ha_str_from(text, 1);
    if (ha_first(text) == '%' && ha_cut_suffix(&text, ")"))
        text = ha_after(text, "(");
    text = ha_skip_any(text, "$#@=");
    if (ha_str_skip(&text, ":"))
        text = ha_after(text, ":");
    if (ha_cut_suffix(&text, "(SB)") || ha_cut_suffix(&text, "(PLT)"))
        return text;
    size_t at = ha_str_find_last(text, "@");
    if (ha_starts_with_one_of(ha_str_from(text, at), "@PLT @GOT @PAGE @GLIBC @CXXABI @GCC_ @Base"))
        text.size = at;
    ha_cut_suffix(&text, "@");
    return text;
}

/* The offset may stand before or after what says how the symbol is used. */
static ha_str split_symbol(ha_str text, int64_t *offset)
{
    int64_t inner, leading = 0;
    ha_str rest = text;
    uint64_t number;
    bool is_negative = ha_str_skip(&rest, "-");
    if (ha_str_number(&rest, 10, &number) && ha_str_skip(&rest, "+")) {
        leading = (int64_t)(is_negative ? -number : number);
        text = rest;
    }
    ha_str name = ha_split_offset(ha_bare_symbol(ha_split_offset(text, offset)), &inner);
    *offset = (int64_t)((uint64_t)*offset + (uint64_t)inner + (uint64_t)leading);
    return name;
}

struct ha_datum *ha_datum_of(const struct ha_builder *builder, const struct ha_instruction *row,
                             int64_t *offset)
{
    const struct ha_token *token =
        builder->labels.data.count ? last_token(row, HA_TOKEN_SYMBOL) : NULL;
    return token ? ha_find_datum(&builder->labels, split_symbol(ha_token_str(token), offset))
                 : NULL;
}

static bool goes_there(const struct ha_instruction *row)
{
    return row->flow == HA_FLOW_CALL || row->flow == HA_FLOW_JUMP || row->flow == HA_FLOW_BRANCH;
}

/* The number that stands for an address which only a comment or a relocation tells of. */
static void mark_address(struct ha_instruction *row)
{
    struct ha_token *widest = NULL;
    bool is_x86_access = row->reference.use == HA_USE_MEMORY && ha_arch_is_x86(row->arch);
    if (ha_naming_token(row) ||
        ((row->indirect || is_x86_access) && !last_token(row, HA_TOKEN_DISPLACEMENT)))
        return;
    ha_each (token, row->tokens, row->token_count) {
        if ((token->kind == HA_TOKEN_IMMEDIATE || token->kind == HA_TOKEN_DISPLACEMENT) &&
            (!widest || token->size > widest->size))
            widest = token;
    }
    if (widest)
        widest->kind = HA_TOKEN_ADDRESS;
}

static void refer(struct ha_instruction *row, struct ha_referent referent)
{
    mark_address(row);
    row->reference.to = referent;
    if (!row->reference.use)
        row->reference.use = goes_there(row) ? HA_USE_CELL : HA_USE_VALUE;
}

static ha_error *refer_by_name(struct ha_rows *rows, struct ha_instruction *row, ha_str name,
                               int64_t offset)
{
    struct ha_referent referent = {.kind = goes_there(row) ? HA_REFERENT_CODE : HA_REFERENT_DATA,
                                   .positional = ha_first(name) == '.',
                                   .offset = offset};
    referent.name = ha_readable_name(rows->builder, name);
    if (ha_str_starts(name, "_Z") && ha_str_ends(ha_str_of(referent.name), ")") &&
        !strstr(referent.name, " for "))
        referent.kind = HA_REFERENT_CODE;
    refer(row, referent);
    return NULL;
}

bool ha_is_own_name(const struct ha_rows *rows, ha_str name)
{
    const struct ha_draft *draft = &rows->builder->draft;
    return ha_str_same(name, draft->own_symbol) ||
           (draft->symbol.name && ha_str_is(name, draft->symbol.name));
}

/* "name+0x10", where the name may be no more than the nearest one. */
static ha_error *refer_by_nearest(struct ha_rows *rows, struct ha_instruction *row, ha_str symbol)
{
    int64_t offset;
    ha_str name = ha_split_offset(symbol, &offset);
    bool jumps = row->flow == HA_FLOW_JUMP || row->flow == HA_FLOW_BRANCH;
    bool is_chance =
        ha_has_role(row, HA_ROLE_PAGE) || offset < 0 ||
        offset >= (goes_there(row) ? FURTHEST_IN_CODE : FURTHEST_IN_DATA) ||
        (offset && !jumps && ha_is_own_name(rows, name)) ||
        (offset && (ha_str_has(name, "@plt") || ha_str_has(name, "@@"))) ||
        (offset && ha_is_one_of(name, "_IO_stdin_used _GLOBAL_OFFSET_TABLE_ _DYNAMIC")) ||
        ha_is_one_of(name, "__TMC_END__ _edata __bss_start") ||
        ha_starts_with_one_of(name, "$ +") || ha_is_one_of(name, ".text .plt load0");
    if (is_chance) {
        refer(row, unnamed);
        return NULL;
    }
    TRY(refer_by_name(rows, row, ha_bare_symbol(name), offset));
    row->reference.to.positional |= offset >= (goes_there(row) ? 1 : SURELY_IN_DATA);
    return NULL;
}

/* The nearest row above that wrote the register to which this one adds, if it began an address. */
static struct ha_instruction *upper_part_of(const struct ha_rows *rows, struct ha_instruction *row)
{
    enum { REACH = 1024 };
    struct ha_effect effect;
    ha_effect_of(rows->code->syntax, row, &effect);
    ha_register_set base = ha_register_bit(effect.memory.present ? effect.memory.base
                                           : row->indirect       ? effect.branches
                                                                 : effect.source);
    for (unsigned left = REACH; base && left-- && row > rows->code->rows;) {
        ha_effect_of(rows->code->syntax, --row, &effect);
        if (effect.clobbers & base)
            return ha_has_role(row, HA_ROLE_PAGE) || ha_has_role(row, HA_ROLE_UPPER) ? row : NULL;
    }
    return NULL;
}

/*
 * RISC-V's objdump names the sum of a row's number and the last upper part that its register held,
 * even if that register was written since.
 */
static bool has_stale_comment(const struct ha_rows *rows, struct ha_instruction *row)
{
    unsigned global = ha_traits_of(row->arch)->global_register;
    return global && !row->reference.use && !(ha_row_registers(row) & HA_REGISTER(global)) &&
           !upper_part_of(rows, row);
}

/* In RISC-V's objects, only the first row of a call or a pc-relative address has the symbol. */
static bool refer_as_upper_part(const struct ha_rows *rows, struct ha_instruction *row,
                                const struct ha_draft_item *relocation)
{
    if (!ha_traits_of(row->arch)->global_register ||
        !(relocation ? ha_str_has(relocation->text, "PCREL_LO12") : row->indirect))
        return false;
    struct ha_instruction *upper = upper_part_of(rows, row);
    if (!upper || !rows->extras[upper - rows->code->rows].relocation)
        return false;
    if (row->indirect) {
        upper->reference.to.kind = HA_REFERENT_CODE;
        row->reference.use = HA_USE_BRANCH;
    }
    refer(row, upper->reference.to);
    return true;
}

static ha_error *refer_by_relocation(struct ha_rows *rows, struct ha_instruction *row,
                                     const struct ha_draft_item *relocation)
{
    ha_str symbol = relocation->text, type = ha_str_word(&symbol);
    if (!symbol.size)
        symbol = type;
    int64_t offset;
    ha_str name = ha_split_offset(ha_str_trim(symbol), &offset);
    /* On x86 the addend is counted from the field, and the distance from the instruction's end. */
    bool has_addend = offset || (ha_str_starts(type, "R_X86_64_") && !goes_there(row));
    if (ha_traits_of(row->arch)->wide_operands && has_addend && row->reference.use &&
        (ha_str_has(type, "PC") || ha_str_has(type, "PLT") || ha_str_has(type, "GOTTP")))
        offset = (int64_t)((uint64_t)offset +
                           (row->size ? row->address + row->size - relocation->value : 4));
    row->reference.has_address = false;
    return refer_by_name(rows, row, name, offset);
}

static ha_error *set_token_text(struct ha_rows *rows, struct ha_token *token, const char *text)
{
    NEED(token->text = text);
    token->size = (uint32_t)strlen(text);
    return NULL;
}

static ha_error *refer_by_operand(struct ha_rows *rows, struct ha_instruction *row,
                                  struct ha_token *token)
{
    int64_t offset;
    struct ha_datum *datum = ha_datum_of(rows->builder, row, &offset);
    ha_str text = ha_token_str(token);
    /* A cell of the GOT gives the address of the whole. */
    if (datum && !goes_there(row) &&
        (ha_str_has(text, "@GOTPC") || ha_str_ends(text, "@GOT") || ha_str_has(text, ":got")))
        row->reference.use = HA_USE_VALUE;
    if (datum)
        return ha_refer_to_datum(rows, row, datum, offset);
    if (ha_is_one_of(text, "(reloc) reloc") || ha_str_starts(text, "(reloc ")) {
        token->kind = HA_TOKEN_ADDRESS;
        refer(row, unnamed);
        return NULL;
    }
    ha_str name = split_symbol(text, &offset);
    if (!offset || !rows->builder->habits.bare_hex_targets) {
        TRY(refer_by_name(rows, row, name, offset));
        const char *readable = row->reference.to.name;
        bool is_mangled = ha_starts_with_one_of(name, "_Z __Z _R") && !ha_str_is(name, readable);
        return is_mangled && !offset && goes_there(row) ? set_token_text(rows, token, readable)
                                                        : NULL;
    }
    TRY(refer_by_nearest(rows, row, text));
    const struct ha_symbol *own = &rows->builder->draft.symbol;
    if (row->reference.to.name || !ha_is_own_name(rows, name))
        return NULL;
    token->kind = HA_TOKEN_ADDRESS;
    token->value = own->address + (uint64_t)offset;
    return set_token_text(rows, token,
                          ha_arena_printf(rows->arena, own->has_address ? "0x%llx" : ".+0x%llx",
                                          (unsigned long long)token->value));
}

/* Whether a comment is in the words of ha_put_referent(), which are also RyuJIT's. */
static bool cut_wording(ha_str *comment, enum ha_referent_kind *kind)
{
    static const struct {
        const char *phrase;
        enum ha_referent_kind kind;
    } wordings[] = {
        {"data for ", HA_REFERENT_DATA},
        {"box for ", HA_REFERENT_BOX},
        {"code for ", HA_REFERENT_CODE},
        {"code address for ", HA_REFERENT_CODE},
        {"method handle for ", HA_REFERENT_METHOD},
        {"field handle for ", HA_REFERENT_FIELD},
    };
    for (size_t i = 0; i < HA_COUNT(wordings); i++) {
        if (ha_cut_phrase(comment, wordings[i].phrase)) {
            *kind = wordings[i].kind;
            return true;
        }
    }
    return false;
}

static bool loads_handle(const struct ha_instruction *row)
{
    const struct ha_token *number = last_token(row, HA_TOKEN_IMMEDIATE);
    return row->reference.use || ha_has_role(row, HA_ROLE_FIRST_PART) ||
           (number && number->value >> 16);
}

/* A comment that is a name and nothing else, as .NET's disassemblers write it. */
static enum ha_referent_kind kind_of_bare_name(const struct ha_instruction *row, ha_str *comment)
{
    char quote = ha_first(*comment);
    if (comment->size >= 2 && strchr("'\"", quote) && ha_last(*comment) == quote) {
        *comment = ha_str_slice(*comment, 1, comment->size - 1);
        return HA_REFERENT_STRING;
    }
    size_t end = 0;
    while (end < comment->size && comment->data[end] != ' ' && comment->data[end] != '(' &&
           comment->data[end] != '[')
        end++;
    if (!(ha_is_letter(quote) || strchr("<_", quote)) ||
        ha_first(ha_str_from(*comment, end)) == ' ')
        return HA_REFERENT_NONE;
    if (goes_there(row))
        return row->indirect || row->reference.has_address ? HA_REFERENT_CODE : HA_REFERENT_NONE;
    return loads_handle(row) && ha_last(*comment) != ')' ? HA_REFERENT_CLASS : HA_REFERENT_NONE;
}

/* Takes a name from the start of a comment, if it has one; a note may follow after "; ". */
static ha_error *cut_name(struct ha_rows *rows, struct ha_instruction *row, ha_str *comment)
{
    struct ha_builder *builder = rows->builder;
    struct ha_referent referent = {0};
    bool is_quoted = strchr("'\"", ha_first(*comment));
    bool has_note = !is_quoted && builder->habits.own_comments;
    ha_str name = has_note ? ha_before(*comment, "; ") : *comment;
    ha_str rest = ha_str_from(*comment, name.size);
    if (builder->habits.own_comments && ha_first(name) == '"') {
        builder->scratch.size = 0;
        rest = name;
        ha_cut_string(&rest, &builder->scratch);
        NEED(!builder->scratch.failed);
        name = ha_buffer_str(&builder->scratch);
        referent.kind = ha_str_starts(rest, "...") ? HA_REFERENT_NONE : HA_REFERENT_STRING;
    } else if (!cut_wording(&name, &referent.kind) && builder->habits.comments_name) {
        referent.kind = kind_of_bare_name(row, &name);
    }
    if (!referent.kind)
        return NULL;
    NEED(referent.name = ha_arena_str(rows->arena, name));
    refer(row, referent);
    *comment = ha_skip_any(rest, "; ");
    return NULL;
}

static ha_error *read_comment(struct ha_rows *rows, struct ha_instruction *row, ha_str comment)
{
    const struct ha_referent *known = &row->reference.to;
    bool may_name = row->target == HA_NONE && (!known->name || known->positional);
    uint64_t address;
    ha_str rest = comment;
    if (ha_str_skip(&rest, "(")) /* as GNU's objdump writes the address of Arm's literals */
        ha_cut_suffix(&rest, ")");
    if (ha_cut_hex(&rest, &address) && ha_cut_phrase(&rest, " <") && ha_cut_suffix(&rest, ">")) {
        /* In an object, RISC-V's objdump finds a symbol for any number that two rows build. */
        bool is_number = !row->reference.use && rows->builder->listing->image->position_independent;
        if (!may_name || known->name || is_number || has_stale_comment(rows, row))
            return NULL;
        row->reference.has_address = true;
        row->reference.address = address;
        return refer_by_nearest(rows, row, rest);
    }
    if (may_name)
        TRY(cut_name(rows, row, &comment));
    if (may_name && !known->kind && loads_handle(row) &&
        (ha_str_ends(comment, " handle") || ha_str_ends(comment, " address")))
        refer(row, unnamed);
    /* -fverbose-asm lists a name for each operand, even where there is none. */
    while (ha_cut_suffix(&comment, ","))
        comment = ha_trim_end(comment);
    comment = ha_skip_any(comment, ", ");
    return ha_comment_is_echo(comment) ? NULL : ha_add_note(rows, row, comment);
}

static ha_error *mark_diffable_addresses(struct ha_rows *rows, struct ha_instruction *row)
{
    for (unsigned i = 0; i < row->token_count; i++) {
        if (row->tokens[i].value != DIFFABLE_ADDRESS || row->tokens[i].kind == HA_TOKEN_LABEL)
            continue;
        TRY(ha_unshare_tokens(rows, row));
        row->tokens[i].kind = HA_TOKEN_ADDRESS;
        row->reference.has_address = false;
        refer(row, unnamed);
    }
    return NULL;
}

/* A masked address cannot be put together, so each movk takes the reference of its movz. */
static void join_masked_part(struct ha_instruction *row, const struct ha_instruction *before)
{
    if (row->reference.to.kind == HA_REFERENT_UNNAMED && before->reference.to.kind &&
        ha_has_role(row, HA_ROLE_NEXT_PART) && ha_has_role(before, HA_ROLE_MOVE)) {
        row->reference = before->reference;
        row->address_part = true;
    }
}

static ha_error *name_row(struct ha_rows *rows, struct ha_instruction *row,
                          const struct ha_row_extra *extra)
{
    struct ha_token *symbol = row->reference.use ? last_token(row, HA_TOKEN_SYMBOL) : NULL;
    if (rows->builder->habits.comments_name)
        TRY(mark_diffable_addresses(rows, row));
    if (row->target != HA_NONE)
        return extra->comment.size ? read_comment(rows, row, extra->comment) : NULL;
    if (refer_as_upper_part(rows, row, extra->relocation))
        return NULL;
    if (extra->relocation)
        TRY(refer_by_relocation(rows, row, extra->relocation));
    else if (extra->symbol.size)
        TRY(refer_by_nearest(rows, row, extra->symbol));
    else if (symbol)
        TRY(refer_by_operand(rows, row, symbol));
    return extra->comment.size ? read_comment(rows, row, extra->comment) : NULL;
}

/* 32-bit x86 adds a distance to the pc that a thunk gives, and so finds the GOT. */
static void notice_got(struct ha_image *image, const struct ha_instruction *row)
{
    const struct ha_token *distance = last_token(row, HA_TOKEN_IMMEDIATE);
    const char *callee = row[-1].reference.to.name;
    bool is_unlinked = image->position_independent;
    if (image->has_global_pointer || is_unlinked || !distance || !row->has_address || !callee ||
        !ha_str_starts(ha_str_of(callee), HA_PC_THUNK_NAME) || !ha_has_role(row, HA_ROLE_FINDS_GOT))
        return;
    image->has_global_pointer = true;
    image->global_pointer = (uint32_t)(row->address + distance->value);
}

ha_error *ha_name_references(struct ha_rows *rows)
{
    for (uint32_t i = 0; i < rows->code->row_count; i++) {
        struct ha_instruction *row = &rows->code->rows[i];
        const char *later_note = HA_TAKE(row->note);
        TRY(name_row(rows, row, &rows->extras[i]));
        if (i) {
            join_masked_part(row, row - 1);
            notice_got(rows->builder->listing->image, row);
        }
        if (!row->note)
            row->note = later_note;
        else if (later_note)
            TRY(ha_add_note(rows, row, ha_str_of(later_note)));
    }
    return NULL;
}

/* What a RISC-V row does to addresses and registers. */
#include "base/cursor.h"
#include "isa/riscv/riscv.h"
#include "isa/statement.h"

struct transfer {
    ha_name name;
    uint8_t size;
    bool is_signed, is_store;
    enum ha_element element;
};

static const struct transfer *find_transfer(ha_word stem)
{
    static const struct transfer transfers[] = {
        {"ld", 8},
        {"sd", 8, .is_store = true},
        {"lw", 4, .is_signed = true},
        {"sw", 4, .is_store = true},
        {"lbu", 1},
        {"sb", 1, .is_store = true},
        {"lb", 1, .is_signed = true},
        {"lh", 2, .is_signed = true},
        {"lhu", 2},
        {"lwu", 4},
        {"sh", 2, .is_store = true},
        {"fld", 8, .element = HA_ELEMENT_DOUBLE},
        {"flw", 4, .element = HA_ELEMENT_FLOAT},
        {"fsd", 8, .is_store = true, .element = HA_ELEMENT_DOUBLE},
        {"fsw", 4, .is_store = true, .element = HA_ELEMENT_FLOAT},
        {"fsh", 2, .is_store = true, .element = HA_ELEMENT_UNKNOWN},
        {"fsq", 16, .is_store = true, .element = HA_ELEMENT_UNKNOWN},
    };
    ha_str name = ha_word_str(&stem);
    if (ha_str_ends(name, "sp")) /* c.ldsp */
        stem = ha_word_of(ha_str_slice(name, 0, name.size - 2));
    return HA_WORD_FIND(transfers, stem);
}

static enum ha_access access_of(const struct ha_statement *statement, const ha_word *stem)
{
    static const ha_name only_read[] = {"sfence", "hfence", "sinval", "hsv"};
    const struct ha_operands *operands = &statement->operands;
    const struct transfer *transfer = find_transfer(*stem);
    if (statement->row->flow == HA_FLOW_CALL || stem->text[0] == 'j') /* the link may be left out */
        return operands->count > 1 && !ha_word_is(stem, "jr") ? HA_WRITES_FIRST : HA_READS_ALL;
    if (transfer && transfer->is_store) /* "sw a0, name, t0" builds the address in t0 */
        return operands->count > 2 ? HA_UPDATES_ALL : HA_READS_ALL;
    if (statement->row->flow != HA_FLOW_NEXT || HA_WORD_STARTS_ANY(only_read, stem))
        return HA_READS_ALL;
    if (stem->text[0] == 'v' && operands->at[0].family >= HA_RISCV_V0)
        return HA_UPDATES_FIRST; /* the tail may be left as it was */
    bool is_compressed = ha_word_starts(&statement->mnemonic, "c.");
    bool only_writes = transfer || ha_word_is(stem, "mv") || stem->text[0] == 'l';
    return (is_compressed && !only_writes) || operands->count == 1 || ha_word_starts(stem, "amocas")
               ? HA_UPDATES_FIRST
               : HA_WRITES_FIRST;
}

void ha_riscv_use(const struct ha_statement *statement, struct ha_register_use *use)
{
    const ha_register_set vectors = ~(ha_register_set)0 << HA_RISCV_V0;
    ha_word stem = ha_riscv_stem(&statement->mnemonic);
    if (statement->syntax == HA_SYNTAX_GO)
        ha_use_go(statement, use);
    else
        ha_use_operands(statement, access_of(statement, &stem), use);
    if (statement->row->flow == HA_FLOW_CALL && !use->writes)
        ha_use_fixed(0, HA_REGISTER(HA_RISCV_RA), use);
    else if (statement->row->flow == HA_FLOW_RETURN)
        ha_use_fixed(HA_REGISTER(HA_RISCV_RA), 0, use);
    else if (ha_word_is(&stem, "tail"))
        ha_use_fixed(0, HA_REGISTER(HA_RISCV_T1), use);
    else if (ha_word_is(&stem, "ecall"))
        ha_use_fixed(HA_REGISTERS(10, 17), HA_REGISTER(10), use);
    /* A name may stand for a group of up to eight vector registers. */
    ha_use_fixed((use->reads | use->writes) & vectors, 0, use);
}

/* "jalr ra, 8(t1)", "jalr ra, t1, 8", "jr t1" */
static void branch_through(const struct ha_instruction *row, struct ha_effect *effect)
{
    bool is_opaque = false;
    ha_each (it, row->tokens, row->token_count) {
        if (it->kind == HA_TOKEN_REGISTER)
            effect->branches =
                ha_is_general((unsigned)it->value) ? (uint8_t)it->value : HA_NO_REGISTER;
        else if (it->kind >= HA_TOKEN_SYMBOL)
            is_opaque = true;
        else if (it->kind != HA_TOKEN_TEXT)
            effect->value = it->value;
    }
    if (is_opaque)
        effect->branches = HA_NO_REGISTER;
}

static void access_memory(const struct ha_statement *statement, const ha_word *stem,
                          const struct ha_operand *operand, struct ha_effect *effect)
{
    const struct transfer *transfer = find_transfer(*stem);
    ha_read_address(statement, operand, effect);
    effect->memory.is_store = transfer ? transfer->is_store : ha_word_starts(stem, "vs");
    if (!transfer)
        return;
    effect->memory.size = transfer->size;
    effect->memory.is_signed = transfer->is_signed;
    effect->memory.element = transfer->element;
    if (!transfer->is_store)
        ha_effect_load(effect, &statement->operands.at[0]);
}

static void load_upper(const struct ha_statement *statement, bool from_pc, struct ha_effect *effect)
{
    const struct ha_operand *at = statement->operands.at;
    if (!at[1].number || (from_pc && !statement->row->has_address))
        return;
    uint64_t upper = (uint64_t)ha_sign_extend(at[1].number->value << 12, 32);
    ha_effect_set(effect, &at[0], upper + (from_pc ? effect->pc : 0));
    effect->from_pc = from_pc;
}

/* objdump writes addi as "add" and slli as "sll", and compressed forms have two operands. */
static void compute(const struct ha_statement *statement, const ha_word *stem,
                    struct ha_effect *effect)
{
    static const ha_name sums[] = {"addi", "add", "addi16sp", "addi4spn", "addiw", "addw"};
    static const ha_name scaled_sums[] = {"sh1add", "sh2add", "sh3add"};
    const struct ha_operand *to = statement->operands.at;
    const struct ha_operand *left = to + (statement->operands.count > 2), *right = left + 1;
    if (ha_word_is(stem, "mv") || ha_word_is(stem, "li")) {
        ha_effect_copy(effect, to, to + 1);
    } else if (HA_WORD_IN(sums, *stem)) {
        effect->width = strchr(stem->text, 'w') ? 4 : effect->width;
        ha_effect_add(effect, to, left, right, false);
    } else if (ha_word_is(stem, "lui") || ha_word_is(stem, "auipc")) {
        load_upper(statement, stem->text[0] == 'a', effect);
    } else if (ha_word_is(stem, "slli") || ha_word_is(stem, "sll")) {
        ha_effect_shift(effect, to, left, right);
    } else if (HA_WORD_STARTS_ANY(scaled_sums, stem)) {
        effect->shift = (uint8_t)(stem->text[2] - '0');
        effect->extension = stem->text[6] ? 4 : 0; /* sh2add.uw */
        ha_effect_add(effect, to, right, left, false);
    } else if (ha_word_starts(stem, "sext.") || ha_word_starts(stem, "zext.")) {
        int size = stem->text[5] == 'b' ? 1 : stem->text[5] == 'h' ? 2 : 4;
        ha_effect_copy(effect, to, to + 1);
        effect->extension = (int8_t)(stem->text[0] == 's' ? -size : size);
    }
}

void ha_riscv_effect(const struct ha_statement *statement, struct ha_effect *effect)
{
    const struct ha_instruction *row = statement->row;
    const struct ha_operand *memory = ha_memory_operand_of(statement);
    ha_word stem = ha_riscv_stem(&statement->mnemonic);
    struct ha_register_use use = {0};
    ha_riscv_use(statement, &use);
    effect->clobbers = (uint32_t)use.writes;
    effect->width = (uint8_t)ha_arch_pointer_size(row->arch);
    effect->pc = row->has_address ? row->address : 0;
    if (row->indirect)
        branch_through(row, effect);
    else if (memory && row->flow == HA_FLOW_NEXT)
        access_memory(statement, &stem, memory, effect);
    else if (row->flow == HA_FLOW_NEXT)
        compute(statement, &stem, effect);
}

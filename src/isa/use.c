/* Which registers a row reads and writes: the part that all instruction sets share. */
#include "isa/statement.h"

void ha_use_operands(const struct ha_statement *statement, enum ha_access access,
                     struct ha_register_use *use)
{
    /* A bit for each operand. */
    static const struct {
        uint8_t written, not_read;
    } roles[] = {
        [HA_UPDATES_FIRST] = {1, 0},  [HA_WRITES_FIRST] = {1, 1},  [HA_READS_ALL] = {0, 0},
        [HA_WRITES_TWO] = {3, 3},     [HA_WRITES_SECOND] = {2, 2}, [HA_UPDATES_TWO] = {3, 0},
        [HA_UPDATES_ALL] = {0xff, 0},
    };
    for (unsigned i = 0; i < statement->operands.count; i++) {
        const struct ha_operand *operand = &statement->operands.at[i];
        ha_register_set named = ha_operand_registers(operand), written = 0;
        if (!operand->is_memory && (roles[access].written >> i & 1))
            written = ha_arch_is_x86(statement->row->arch)
                          ? ha_register_bit(operand->family) /* not its mask */
                          : named;
        use->writes |= written;
        use->reads |= roles[access].not_read >> i & 1 ? named & ~written : named;
    }
}

void ha_use_fixed(ha_register_set reads, ha_register_set writes, struct ha_register_use *use)
{
    use->reads |= reads;
    use->writes |= writes;
    use->fixed |= reads | writes;
}

static ha_register_set first_register(const struct ha_operand *operand)
{
    for (const struct ha_token *token = operand->first; token != operand->end; token++) {
        if (token->kind == HA_TOKEN_REGISTER)
            return ha_register_bit((unsigned)token->value);
    }
    return 0;
}

void ha_use_write_back(const struct ha_statement *statement, struct ha_register_use *use)
{
    for (unsigned i = 0; i < statement->operands.count; i++) {
        const struct ha_operand *operand = &statement->operands.at[i];
        if (ha_operand_says(operand, "!") ||
            (operand->is_memory && i + 1 < statement->operands.count)) {
            use->reads |= first_register(operand);
            use->writes |= first_register(operand);
        }
    }
}

static enum ha_access go_access(const struct ha_statement *statement)
{
    static const ha_name only_read[] = {"cmp", "cmn", "tst", "teq", "ccm", "fcmp", "fccmp", "prfm"};
    static const ha_name unknown[] = {"cas", "movm", "mull", "mula"};
    static const ha_name merging[] = {"movk", "movt", "bf", "v"};
    const ha_word *mnemonic = &statement->mnemonic;
    if (statement->row->flow != HA_FLOW_NEXT || HA_WORD_STARTS_ANY(only_read, mnemonic))
        return HA_READS_ALL;
    if (HA_WORD_STARTS_ANY(unknown, mnemonic))
        return HA_UPDATES_ALL;
    bool is_move = ha_word_starts(mnemonic, "mov") || ha_word_starts(mnemonic, "fmov") ||
                   ha_word_starts(mnemonic, "ld") || ha_word_starts(mnemonic, "adr");
    bool is_conditional = ha_arch_is_arm32(statement->row->arch) && strchr(mnemonic->text, '.');
    return (is_move || statement->operands.count > 2) && !is_conditional &&
                   !HA_WORD_STARTS_ANY(merging, mnemonic)
               ? HA_WRITES_FIRST
               : HA_UPDATES_FIRST;
}

void ha_use_go(const struct ha_statement *statement, struct ha_register_use *use)
{
    const struct ha_operand *memory = ha_memory_operand_of(statement);
    ha_str name = ha_word_str(&statement->mnemonic);
    ha_use_operands(statement, go_access(statement), use);
    if (memory && (ha_str_ends(name, ".w") || ha_str_ends(name, ".p")))
        use->writes |= first_register(memory);
}

/* Compares partners operand by operand. */
#include "diff/align/keys.h"
#include "diff/referents/distances.h"
#include "diff/referents/references.h"
#include "diff/values/renaming.h"

/* Marks, by how much the difference matters. */
struct differences {
    unsigned real, renamed, address, comment;
    unsigned referring; /* the operands that stand for the reference */
    bool uncompared, unverified;
    const struct ha_data_changes *changes;
};

struct comparer {
    struct ha_judgement *judgement;
    struct ha_references references;
};

static void compare_operand(const struct comparer *comparer, const struct ha_item *item,
                            unsigned index, const struct ha_operand_keys *a,
                            const struct ha_operand_keys *b, struct differences *found)
{
    unsigned mark = 1u << index;
    const struct ha_instruction *in_a = ha_item_row(comparer->judgement->a, item);
    const struct ha_instruction *in_b = ha_item_row(comparer->judgement->b, item->partner);
    bool has_reference = ha_row_has_reference(in_a) && ha_row_has_reference(in_b);
    /* Where one side's number is a distance from an anchor, what is reached decides. */
    bool is_distance =
        a->refers != b->refers && ha_row_reaches_variable(in_a) && ha_row_reaches_variable(in_b);
    found->referring |= a->refers || b->refers || a->is_label || b->is_label ? mark : 0;
    if (a->spelling == b->spelling && a->is_label == b->is_label)
        return;
    bool alike =
        a->outline == b->outline && a->is_label == b->is_label &&
        (is_distance || (a->numbers == b->numbers && (a->refers == b->refers || has_reference)));
    if (alike && a->registers == b->registers)
        found->address |= mark;
    else if (alike && item->same_values & mark)
        found->renamed |= mark;
    else
        found->real |= mark;
}

/* Two names of one thing, such as "x" and "x@GOTPCREL", reach it in different ways. */
static bool spells_name_otherwise(const struct ha_instruction *row, const struct ha_row_keys *a,
                                  const struct ha_row_keys *b, unsigned differing)
{
    const struct ha_referent *to = &row->reference.to;
    if (to->positional || (to->kind != HA_REFERENT_CODE && to->kind != HA_REFERENT_DATA))
        return false;
    for (unsigned i = 0; i < HA_MIN(a->count, b->count); i++) {
        if (differing >> i & 1 && a->operands[i].is_symbol && b->operands[i].is_symbol)
            return true;
    }
    return false;
}

static void note_reference(const struct ha_instruction *a, const struct ha_instruction *b,
                           const struct ha_reference_verdict *verdict, struct differences *found)
{
    const struct ha_referent *from = &a->reference.to, *to = &b->reference.to;
    bool named_alike = ha_compare_text(from->name, to->name) == 0 && from->offset == to->offset;
    bool is_spelled_alike = named_alike && !found->address;
    if (verdict->answer == HA_ANSWER_DIFFERS) {
        found->real |= (verdict->changes && named_alike ? 0 : found->referring) | HA_MARK_COMMENT;
    } else if (!from->name != !to->name) {
        found->comment |= HA_MARK_COMMENT;
    } else if (!named_alike) {
        found->address |= HA_MARK_COMMENT;
    }
    /* Without an address or a name, only a listing's text is there to differ. */
    found->unverified = verdict->answer == HA_ANSWER_UNVERIFIED &&
                        (!is_spelled_alike || a->reference.has_address || a->reference.datum);
    found->address |= found->unverified && !found->address ? HA_MARK_COMMENT : 0;
    found->uncompared = verdict->is_uncompared && found->address && !found->unverified;
    found->changes = verdict->changes;
}

static ha_error *compare_text(struct comparer *comparer, const struct ha_item *item,
                              struct differences *found)
{
    static const struct ha_operand_keys absent;
    struct ha_judgement *judgement = comparer->judgement;
    const struct ha_instruction *a = ha_item_row(judgement->a, item);
    const struct ha_instruction *b = ha_item_row(judgement->b, item->partner);
    struct ha_row_keys in_a, in_b;
    ha_row_keys_of(judgement->a, item, &in_a);
    ha_row_keys_of(judgement->b, item->partner, &in_b);
    for (unsigned i = 0; i < HA_MAX(in_a.count, in_b.count); i++)
        compare_operand(comparer, item, i, i < in_a.count ? &in_a.operands[i] : &absent,
                        i < in_b.count ? &in_b.operands[i] : &absent, found);
    if (in_a.mnemonic != in_b.mnemonic ||
        (item->condition != item->partner->condition && !item->inverted))
        found->real |= HA_MARK_MNEMONIC;
    if (!ha_row_has_reference(a) && !ha_row_has_reference(b))
        return NULL;
    struct ha_reference_verdict verdict;
    TRY(ha_compare_references(&comparer->references, judgement, item, &verdict));
    if (verdict.is_by_name && spells_name_otherwise(a, &in_a, &in_b, found->address))
        verdict.answer = HA_ANSWER_DIFFERS;
    judgement->has_unread_data |= verdict.is_unread;
    note_reference(a, b, &verdict, found);
    return NULL;
}

static bool is_encoded_otherwise(const struct ha_instruction *a, const struct ha_instruction *b)
{
    if (!a->size || !b->size)
        return false;
    return a->size != b->size || (a->bytes && b->bytes && memcmp(a->bytes, b->bytes, a->size) != 0);
}

static void conclude(struct ha_item *item, const struct differences *found)
{
    item->uncompared = item->partner->uncompared = found->uncompared;
    item->unverified = item->partner->unverified = found->unverified;
    item->changes = item->partner->changes = found->changes;
    if (found->real)
        ha_set_change(item, found->real & HA_MARK_MNEMONIC ? HA_CHANGE_REPLACED : HA_CHANGE_OPERAND,
                      found->real | found->renamed);
    else if (item->reencoded)
        ha_set_change(item, HA_CHANGE_REPLACED, 0);
    else if (item->inverted)
        ha_set_change(item, HA_CHANGE_MOVED, HA_MARK_MNEMONIC | found->referring | found->renamed);
    else if (found->renamed)
        ha_set_change(item, HA_CHANGE_REGISTER, found->renamed);
    else if (found->address)
        ha_set_change(item, HA_CHANGE_ADDRESS, found->address | found->comment);
    else
        ha_set_change(item, found->comment ? HA_CHANGE_COMMENT : HA_CHANGE_SAME, found->comment);
}

static bool holds_address(const struct ha_instruction *row)
{
    for (unsigned i = 0; i < row->token_count; i++) {
        if (row->tokens[i].kind >= HA_TOKEN_ADDRESS)
            return true;
    }
    return row->target != HA_NONE || ha_row_has_reference(row);
}

/*
 * The last operand of such a row matches any other: a label, where a linked call recurses, or a
 * number that one side's process ended too soon to tell of.
 */
static bool is_transient_on_one_side(const struct ha_item *item, const struct ha_instruction *a,
                                     const struct ha_instruction *b)
{
    bool is_alike = a->is_transient != b->is_transient && item->opcode == item->partner->opcode &&
                    a->token_count && a->token_count == b->token_count;
    for (unsigned i = 0; is_alike && i + 1 < a->token_count; i++)
        is_alike = ha_str_same(ha_token_str(&a->tokens[i]), ha_token_str(&b->tokens[i]));
    return is_alike && a->tokens[a->token_count - 1].kind > HA_TOKEN_REGISTER &&
           b->tokens[b->token_count - 1].kind > HA_TOKEN_REGISTER;
}

static ha_error *compare_partners(struct comparer *comparer, struct ha_item *item)
{
    const struct ha_judgement *judgement = comparer->judgement;
    const struct ha_instruction *a = ha_item_row(judgement->a, item);
    const struct ha_instruction *b = ha_item_row(judgement->b, item->partner);
    struct differences found = {0};
    if (is_transient_on_one_side(item, a, b)) {
        conclude(item, &(struct differences){
                           .address = 1u << ha_operand_index(&a->tokens[a->token_count - 1]),
                           .uncompared = true});
        return NULL;
    }
    if (item->exact != item->partner->exact || holds_address(a) || holds_address(b))
        TRY(compare_text(comparer, item, &found));
    else
        item->reencoded = item->partner->reencoded = is_encoded_otherwise(a, b);
    if (!ha_same_targets(judgement, item))
        found.real |= found.referring ? found.referring : HA_MARK_COMMENT;
    if (ha_compare_text(a->note, b->note) != 0)
        found.comment |= HA_MARK_COMMENT;
    conclude(item, &found);
    return NULL;
}

static void comparer_deinit(struct comparer *comparer)
{
    ha_references_deinit(&comparer->references);
}

ha_error *ha_judge_rows(struct ha_judgement *judgement)
{
    HA_SCOPED(comparer_deinit) struct comparer comparer = {.judgement = judgement};
    if (judgement->questions)
        judgement->questions->count = 0;
    TRY(ha_follow_values(judgement));
    ha_each_item (item, judgement->a) {
        if (item->partner)
            TRY(compare_partners(&comparer, item));
    }
    return ha_doubt_distances(judgement);
}

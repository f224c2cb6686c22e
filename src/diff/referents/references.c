#include "diff/referents/references.h"

#include "diff/align/keys.h"
#include "isa/descriptor.h"

void ha_references_deinit(struct ha_references *references)
{
    for (int side = 0; side < 2; side++)
        ha_map_deinit(&references->addresses[side]);
    ha_text_map_deinit(&references->variables);
    ha_map_deinit(&references->shifts);
}

/* Two partners, by side. */
struct rows {
    const struct ha_instruction *row[HA_SIDES];
    const struct ha_reference *reference[HA_SIDES];
};

static struct rows rows_of(const struct ha_judgement *judgement, const struct ha_item *item)
{
    struct rows rows;
    for (int side = 0; side < HA_SIDES; side++) {
        rows.row[side] = ha_row_on_side(judgement, item, side);
        rows.reference[side] = &rows.row[side]->reference;
    }
    return rows;
}

static bool both_take_addresses(const struct rows *rows)
{
    const struct ha_reference *a = rows->reference[HA_BASE], *b = rows->reference[HA_NEW];
    return a->has_address && b->has_address && a->use == HA_USE_VALUE && b->use == HA_USE_VALUE;
}

static uint64_t shift_of(const struct rows *rows)
{
    return rows->reference[HA_NEW]->address - rows->reference[HA_BASE]->address;
}

/* It only begins an address; another row finishes that, and stands for it. */
static bool is_first_part(const struct ha_instruction *row)
{
    return row->address_part || ha_has_role(row, HA_ROLE_PAGE);
}

/* Both only serve to reach the same variables, so it does not matter which of them is first. */
static bool are_same_anchor(const struct rows *rows, enum ha_answer *answer)
{
    const struct ha_anchoring *a = rows->row[HA_BASE]->anchoring, *b = rows->row[HA_NEW]->anchoring;
    if (!a || !b || !a->uses || a->uses != b->uses)
        return false;
    *answer = a->is_unsure || b->is_unsure ? HA_ANSWER_UNVERIFIED : HA_ANSWER_SAME;
    return true;
}

/* A variable that one side reaches from another's address is compared as if both named it. */
static void name_reached(struct rows *rows, struct ha_instruction *copy)
{
    if (!ha_row_reaches_variable(rows->row[HA_BASE]) || !ha_row_reaches_variable(rows->row[HA_NEW]))
        return;
    int side = ha_row_has_reference(rows->row[HA_BASE]) ? HA_NEW : HA_BASE;
    if (ha_row_has_reference(rows->row[side]))
        return;
    *copy = *rows->row[side];
    copy->reference = copy->anchoring->reached;
    rows->row[side] = copy;
    rows->reference[side] = &copy->reference;
}

/* One address cannot become two. */
static ha_error *check_consistent(struct ha_references *references, const struct rows *rows,
                                  enum ha_answer *answer)
{
    uint32_t *in_a = ha_map_place(&references->addresses[0], rows->reference[0]->address, 0);
    uint32_t *in_b = ha_map_place(&references->addresses[1], rows->reference[1]->address, 0);
    NEED(in_a && in_b);
    if (*in_a == HA_NONE && *in_b == HA_NONE)
        *in_a = *in_b = (uint32_t)references->addresses[0].count;
    if (*in_a != *in_b)
        *answer = HA_ANSWER_DIFFERS;
    return NULL;
}

static ha_error *list_variables(struct ha_references *references,
                                const struct ha_judgement *judgement)
{
    ha_each_item (item, judgement->a) {
        if (references->has_variables || !item->partner)
            continue;
        struct rows rows = rows_of(judgement, item);
        const struct ha_referent *to = &rows.reference[HA_BASE]->to;
        uint32_t *place = &(uint32_t){0};
        if (to->kind == HA_REFERENT_DATA && to->name)
            NEED(place = ha_text_map_place(&references->variables, ha_str_of(to->name)));
        *place = 0;
        if (both_take_addresses(&rows) && !rows.row[HA_BASE]->is_bound &&
            !is_first_part(rows.row[HA_BASE]))
            NEED(place = ha_map_place(&references->shifts, shift_of(&rows), 0));
        *place = 0;
    }
    references->has_variables = true;
    return NULL;
}

static bool starts_object(const struct ha_reference *reference)
{
    return reference->to.name && !reference->to.offset;
}

/* The variable that lies at this distance from both addresses; else nothing. */
static ha_error *name_at_distance(const struct ha_judgement *judgement, const struct rows *rows,
                                  int distance, struct ha_referent *found)
{
    struct ha_referent near[HA_SIDES];
    for (int side = 0; side < HA_SIDES; side++)
        TRY(ha_view_name(&judgement->views[side],
                         rows->reference[side]->address + (uint64_t)distance, HA_USE_VALUE,
                         judgement->arena, &near[side]));
    bool is_same = near[0].kind == HA_REFERENT_DATA && near[0].name &&
                   ha_compare_referents(NULL, &near[0], &near[1]) == HA_REFERENTS_SAME;
    *found = is_same ? near[0] : (struct ha_referent){0};
    return NULL;
}

/*
 * A loop's pointer often starts or ends just outside its array, and so gets the name of whatever
 * the linker put there. It is known by lying equally near the same array, which the function also
 * uses; or without names, by moving as an array does.
 */
static ha_error *lies_beside_array(struct ha_references *references,
                                   const struct ha_judgement *judgement, const struct rows *rows,
                                   bool *found)
{
    static const int distances[] = {-1, -16, -64, 1, 8};
    const struct ha_reference *a = rows->reference[HA_BASE], *b = rows->reference[HA_NEW];
    bool is_bound = rows->row[HA_BASE]->is_bound && rows->row[HA_NEW]->is_bound;
    bool is_named = a->to.kind == HA_REFERENT_DATA || b->to.kind == HA_REFERENT_DATA;
    if (!is_bound && (!is_named || (starts_object(a) && starts_object(b))))
        return NULL;
    TRY(list_variables(references, judgement));
    *found = is_bound && !is_named && ha_map_get(&references->shifts, shift_of(rows), 0) != HA_NONE;
    for (size_t i = 0; judgement->views && i < HA_COUNT(distances) && !*found; i++) {
        struct ha_referent near;
        TRY(name_at_distance(judgement, rows, distances[i], &near));
        *found =
            near.name && ha_text_map_get(&references->variables, ha_str_of(near.name)) != HA_NONE;
    }
    return NULL;
}

/* Two addresses in different things may stand for one table, whose index starts far from 0. */
static ha_error *may_precede_table(const struct ha_judgement *judgement, const struct rows *rows,
                                   bool *found)
{
    enum { FURTHEST = 4096 };
    const struct ha_referent *a = &rows->reference[HA_BASE]->to, *b = &rows->reference[HA_NEW]->to;
    struct ha_referent near;
    if (!judgement->views || ha_compare_text(a->name, b->name) == 0)
        return NULL;
    for (int distance = 1; a->offset != b->offset && distance <= FURTHEST && !*found;
         distance *= 2) {
        TRY(name_at_distance(judgement, rows, distance, &near));
        *found = near.name && !near.offset;
    }
    return NULL;
}

/* Until the inquiry is closed, every open question counts as answered with "the same". */
static ha_error *consult(struct ha_judgement *judgement, const struct ha_item *item,
                         struct ha_question *question, struct ha_reference_verdict *verdict)
{
    const struct ha_inquiry *inquiry = judgement->inquiry;
    if (inquiry && inquiry->is_closed) {
        const struct ha_finding *finding = ha_inquiry_find(inquiry, question);
        verdict->answer = finding ? finding->answer : HA_ANSWER_UNVERIFIED;
        if (question->is_doubtful)
            verdict->answer = HA_MIN(verdict->answer, HA_ANSWER_UNVERIFIED);
        verdict->changes = finding && finding->answer ? finding->changes : NULL;
    } else if (judgement->questions) {
        question->is_witness = item->outline == item->partner->outline;
        NEED(ha_vec_push(judgement->questions, *question));
    }
    return NULL;
}

/* A jump table whose entries are all cases is compared by those. */
static bool find_uses(const struct ha_judgement *judgement, const struct rows *rows,
                      struct ha_question *question)
{
    const struct ha_form *forms[] = {judgement->a, judgement->b};
    bool is_told = true;
    for (int side = 0; side < HA_SIDES; side++) {
        if (!ha_data_use_of(forms[side ^ judgement->swapped]->code, rows->row[side],
                            &question->uses[side]))
            return false;
        is_told &= rows->reference[side]->to.kind == HA_REFERENT_TABLE &&
                   !rows->row[side]->to_partial_table;
    }
    return !is_told;
}

static void note_gaps(const struct ha_judgement *judgement, const struct rows *rows,
                      enum ha_sameness sameness, struct ha_reference_verdict *verdict)
{
    const struct ha_data_user *users = judgement->users;
    bool is_generated = ha_is_generated(users[HA_NEW].image, users[HA_NEW].symbol);
    bool has_data =
        users[HA_BASE].image->has_data && users[HA_NEW].image->has_data && !is_generated;
    verdict->is_by_name = sameness == HA_REFERENTS_SAME;
    verdict->is_uncompared =
        (sameness == HA_REFERENTS_UNKNOWN || sameness == HA_REFERENTS_MOVED) && !has_data;
    verdict->is_unread = verdict->is_by_name && !has_data && !is_generated &&
                         rows->reference[HA_NEW]->to.kind == HA_REFERENT_DATA;
}

/* A runtime links a call to whichever version of the callee there is, and to any of its entries. */
static bool call_one_method(const struct ha_judgement *judgement, const struct rows *rows)
{
    const struct ha_referent *a = &rows->reference[HA_BASE]->to, *b = &rows->reference[HA_NEW]->to;
    const struct ha_data_user *user = &judgement->users[HA_NEW];
    return rows->row[HA_BASE]->flow == HA_FLOW_CALL && a->offset != b->offset &&
           user->symbol->tier && a->kind == HA_REFERENT_CODE && b->kind == HA_REFERENT_CODE &&
           !a->positional && !b->positional && ha_compare_text(a->name, b->name) == 0;
}

/* Bytes that are no instruction, or a long run of letters, show data that was taken for code. */
static bool holds_data(const struct ha_code *code)
{
    enum { SHORTEST_TEXT = 24 };
    size_t letters = 0;
    ha_each (row, code->rows, code->row_count) {
        for (uint32_t i = 0; row->bytes && i < row->size && letters < SHORTEST_TEXT; i++)
            letters = row->bytes[i] >= ' ' && row->bytes[i] <= '~' ? letters + 1 : 0;
        if (row->undecoded || letters == SHORTEST_TEXT)
            return true;
    }
    return false;
}

/* Such data seems to branch into whatever lies beside it. */
static bool are_same_data(struct ha_references *references, const struct ha_judgement *judgement,
                          const struct rows *rows)
{
    const struct ha_data_user *users = judgement->users;
    const struct ha_symbol *a = users[HA_BASE].symbol, *b = users[HA_NEW].symbol;
    const struct ha_reference *from = rows->reference[HA_BASE], *to = rows->reference[HA_NEW];
    bool enter_functions = starts_object(from) && starts_object(to);
    if (from->use != HA_USE_BRANCH || enter_functions || users[HA_BASE].image->relocatable)
        return false;
    if (!references->knows_same_data)
        references->is_same_data = a->bytes && b->bytes && a->size == b->size &&
                                   memcmp(a->bytes, b->bytes, a->size) == 0 &&
                                   holds_data(judgement->a->code);
    references->knows_same_data = true;
    return references->is_same_data;
}

/* Of a long string, a comment has only the start. */
static bool show_their_difference(const struct ha_referent *a, const struct ha_referent *b)
{
    return a->kind == HA_REFERENT_STRING && b->kind == HA_REFERENT_STRING &&
           strncmp(a->name, b->name, HA_SHOWN_STRING_CHARACTERS) != 0;
}

static ha_error *compare_rows(struct ha_references *references, struct ha_judgement *judgement,
                              const struct ha_item *item, struct rows rows,
                              struct ha_reference_verdict *verdict)
{
    const struct ha_reference *a = rows.reference[HA_BASE], *b = rows.reference[HA_NEW];
    enum ha_sameness sameness = ha_compare_referents(judgement->links, &a->to, &b->to);
    struct ha_question question = {.users = {judgement->users[HA_BASE], judgement->users[HA_NEW]}};
    bool is_open, is_beside = false;
    *verdict = (struct ha_reference_verdict){0};
    note_gaps(judgement, &rows, sameness, verdict);
    if (call_one_method(judgement, &rows) || are_same_data(references, judgement, &rows))
        return NULL;
    if (is_first_part(rows.row[HA_BASE]) && is_first_part(rows.row[HA_NEW]) &&
        (sameness != HA_REFERENTS_DIFFER || question.users[HA_BASE].image->kind == HA_IMAGE_ELF))
        return NULL;
    if (sameness != HA_REFERENTS_SAME && sameness != HA_REFERENTS_RENUMBERED &&
        are_same_anchor(&rows, &verdict->answer))
        return NULL;
    if (both_take_addresses(&rows) &&
        (sameness == HA_REFERENTS_DIFFER || rows.row[HA_BASE]->is_bound))
        TRY(lies_beside_array(references, judgement, &rows, &is_beside));
    if (is_beside)
        return NULL;
    if (both_take_addresses(&rows) && sameness >= HA_REFERENTS_UNKNOWN)
        TRY(may_precede_table(judgement, &rows, &is_beside));
    if (is_beside) {
        verdict->answer = HA_ANSWER_UNVERIFIED;
        return NULL;
    }
    bool has_uses = find_uses(judgement, &rows, &question);
    verdict->answer =
        ha_weigh_references(judgement->links, rows.reference, has_uses, &question, &is_open);
    if (is_open) {
        TRY(consult(judgement, item, &question, verdict));
        verdict->changes = show_their_difference(&a->to, &b->to) ? NULL : verdict->changes;
        return NULL;
    }
    if (verdict->is_uncompared && a->has_address && b->has_address && !both_take_addresses(&rows))
        return check_consistent(references, &rows, &verdict->answer);
    return NULL;
}

ha_error *ha_compare_references(struct ha_references *references, struct ha_judgement *judgement,
                                const struct ha_item *item, struct ha_reference_verdict *verdict)
{
    struct rows rows = rows_of(judgement, item);
    struct ha_instruction named;
    name_reached(&rows, &named);
    TRY(compare_rows(references, judgement, item, rows, verdict));
    if (!rows.row[HA_BASE]->second || !rows.row[HA_NEW]->second) {
        verdict->answer = rows.row[HA_BASE]->second || rows.row[HA_NEW]->second ? HA_ANSWER_DIFFERS
                                                                                : verdict->answer;
        return NULL;
    }
    const struct ha_instruction seconds[] = {ha_with_second_reference(rows.row[HA_BASE]),
                                             ha_with_second_reference(rows.row[HA_NEW])};
    struct ha_reference_verdict second;
    rows =
        (struct rows){{&seconds[0], &seconds[1]}, {&seconds[0].reference, &seconds[1].reference}};
    TRY(compare_rows(references, judgement, item, rows, &second));
    if (second.answer > verdict->answer)
        *verdict = second;
    return NULL;
}

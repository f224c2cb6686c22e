#include "diff/referents/inquiry.h"

#include "diff/referents/changes.h"

void ha_inquiry_deinit(struct ha_inquiry *inquiry)
{
    ha_data_finder_deinit(&inquiry->finder);
    ha_vec_free(&inquiry->findings);
    ha_map_deinit(&inquiry->index);
    ha_vec_free(&inquiry->dependences);
    ha_vec_free(&inquiry->moves);
    ha_arena_deinit(&inquiry->arena);
}

/* An object file's addresses depend on the section of the code that asks. */
static uint64_t key_of(const struct ha_question *question, int side)
{
    const struct ha_data_user *user = &question->users[side];
    const struct ha_data_use *use = &question->uses[side];
    bool is_local = user->image->relocatable && !(use->address >> 32) && user->image->data_ops;
    uint64_t key = ha_hash_mix((uintptr_t)user->image, is_local ? user->symbol->section : 0);
    key = ha_hash_mix(ha_hash_mix(key, (uintptr_t)question->function), use->address);
    return ha_hash_mix(key, (uint64_t)use->size << 32 | use->text_size << 8 | use->is_offsets << 4 |
                                question->kind);
}

ha_error *ha_inquiry_add(struct ha_inquiry *inquiry, const struct ha_question *question,
                         uint32_t *finding)
{
    uint32_t *place =
        ha_map_place(&inquiry->index, key_of(question, HA_BASE), key_of(question, HA_NEW));
    NEED(place);
    if (*place == HA_NONE) {
        NEED(ha_vec_push(&inquiry->findings, (struct ha_finding){*question}));
        *place = (uint32_t)inquiry->findings.count - 1;
    }
    *finding = *place;
    inquiry->findings.items[*place].witnesses += question->is_witness;
    return NULL;
}

const struct ha_finding *ha_inquiry_find(const struct ha_inquiry *inquiry,
                                         const struct ha_question *question)
{
    uint32_t at = ha_map_get(&inquiry->index, key_of(question, HA_BASE), key_of(question, HA_NEW));
    return at == HA_NONE ? NULL : &inquiry->findings.items[at];
}

static ha_error *add_move(struct ha_inquiry *inquiry, uint32_t index, const struct ha_data *data)
{
    const struct ha_question *question = &inquiry->findings.items[index].question;
    struct ha_move move = {index, .is_object = question->kind == HA_BY_NUMBER};
    bool has_sections = data[HA_BASE].section_end && data[HA_NEW].section_end;
    for (int side = 0; side < HA_SIDES; side++) {
        move.address[side] = question->uses[side].address;
        move.section_start[side] = has_sections ? data[side].section_start : 0;
        move.section_end[side] = has_sections ? data[side].section_end : 0;
    }
    NEED(ha_vec_push(&inquiry->moves, move));
    return NULL;
}

static bool is_code(const struct ha_question *question, int side)
{
    const struct ha_image *image = question->users[side].image;
    const struct ha_symbol *holder =
        image->kind == HA_IMAGE_ELF && !image->relocatable
            ? ha_image_symbol_at(image, question->uses[side].address, HA_LATEST)
            : NULL;
    return holder && holder->address == (question->uses[side].address & ~UINT64_C(1)) &&
           !holder->region_count;
}

static ha_error *inquire_into(struct ha_inquiry *inquiry, uint32_t index, struct ha_arena *scratch)
{
    struct ha_finding *finding = &inquiry->findings.items[index];
    const struct ha_question *question = &finding->question;
    struct ha_data data[HA_SIDES] = {0};
    for (int side = 0; side < HA_SIDES && !is_code(question, side); side++)
        TRY(ha_find_data(&inquiry->finder, question->users[side], question->uses[side], scratch,
                         &data[side]));
    bool are_found = data[HA_BASE].size && data[HA_NEW].size;
    bool are_anchors =
        data[HA_BASE].bounds == HA_DATA_ANCHOR && data[HA_NEW].bounds == HA_DATA_ANCHOR;
    if (are_found && (are_anchors || (data[HA_BASE].is_constant && data[HA_NEW].is_constant)))
        return ha_compare_contents(inquiry, index, data, scratch);
    if (question->kind == HA_BY_NAME)
        return NULL;
    if (question->kind == HA_BY_CONTENTS)
        ha_worsen(finding, HA_ANSWER_DIFFERS);
    else if (are_found ? data[HA_BASE].is_constant != data[HA_NEW].is_constant
                       : question->kind == HA_BY_NUMBER)
        ha_worsen(finding, HA_ANSWER_UNVERIFIED);
    TRY(add_move(inquiry, index, data));
    return are_found && !finding->answer ? ha_compare_contents(inquiry, index, data, scratch)
                                         : NULL;
}

ha_error *ha_inquire_into_data(struct ha_inquiry *inquiry)
{
    enum { FINDINGS_BETWEEN_CHECKS = 4096 };
    HA_AUTO_ARENA struct ha_arena scratch = {0};
    for (uint32_t i = 0; i < inquiry->findings.count; i++) {
        if (i % FINDINGS_BETWEEN_CHECKS == 0)
            TRY(ha_check_cancelled(inquiry->finder.options));
        ha_arena_reset(&scratch);
        if (inquiry->findings.items[i].question.kind < HA_IN_CODE)
            TRY(inquire_into(inquiry, i, &scratch));
    }
    return ha_judge_moves(inquiry);
}

static int by_child(const void *left, const void *right)
{
    const struct ha_dependence *a = left, *b = right;
    if (a->child != b->child)
        return HA_ORDER(a->child, b->child);
    return a->parent != b->parent ? HA_ORDER(a->parent, b->parent) : HA_ORDER(a->offset, b->offset);
}

ha_error *ha_inquiry_close(struct ha_inquiry *inquiry)
{
    struct ha_finding *findings = inquiry->findings.items;
    const struct ha_dependence *all = inquiry->dependences.items;
    size_t count = inquiry->dependences.count;
    HA_AUTO_FREE HA_VEC(uint32_t) worsened = {0};
    ha_vec_sort(&inquiry->dependences, by_child);
    for (uint32_t i = 0; i < inquiry->findings.count; i++)
        NEED(!findings[i].answer || ha_vec_push(&worsened, i));
    for (size_t next = 0; next < worsened.count; next++) {
        uint32_t child = worsened.items[next];
        for (size_t i = HA_FIRST_WHERE(k, count, all[k].child >= child);
             i < count && all[i].child == child; i++) {
            struct ha_finding *parent = &findings[all[i].parent];
            enum ha_answer answer = HA_MIN(findings[child].answer, all[i].at_worst);
            if (parent != &findings[child] && parent->answer <= answer)
                TRY(ha_add_nested_changes(&inquiry->arena, parent, all[i].offset,
                                          findings[child].changes));
            NEED(parent->answer >= answer || ha_vec_push(&worsened, all[i].parent));
            ha_worsen(parent, answer);
        }
    }
    inquiry->is_closed = true;
    return NULL;
}

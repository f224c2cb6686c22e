#include "diff/referents/question.h"

/* This far into an array, a pointer does not keep its value by chance when the array moves. */
enum { DEEP_INSIDE = 4096 };

static bool both_have_data(const struct ha_question *question)
{
    return question->users[HA_BASE].image->has_data && question->users[HA_NEW].image->has_data;
}

static bool is_generated(const struct ha_question *question)
{
    return ha_is_generated(question->users[HA_BASE].image, question->users[HA_BASE].symbol) ||
           ha_is_generated(question->users[HA_NEW].image, question->users[HA_NEW].symbol);
}

/* Rust keeps the file, line and column of each panic. Those are no more code than a comment is. */
static bool is_source_position(const struct ha_referent *referent)
{
    ha_str name = ha_str_of(referent->name ? referent->name : "");
    return ha_str_starts(name, "&\"") && ha_str_ends(name, ".rs\"");
}

static enum ha_answer ask_about_code(const struct ha_links *links,
                                     const struct ha_reference *const references[HA_SIDES],
                                     struct ha_question *question, bool *is_open)
{
    const struct ha_link *link = ha_find_link(links, HA_BASE, references[HA_BASE]->to.name);
    question->kind = references[HA_BASE]->datum ? HA_IN_ROWS : HA_IN_CODE;
    question->function = link ? link->function : NULL;
    for (int side = 0; side < HA_SIDES; side++)
        question->uses[side] = (struct ha_data_use){question->kind == HA_IN_ROWS
                                                        ? references[side]->datum
                                                        : (uint64_t)references[side]->to.offset};
    *is_open = link;
    return link ? HA_ANSWER_SAME : HA_ANSWER_UNVERIFIED;
}

static enum ha_answer weigh_code(const struct ha_links *links,
                                 const struct ha_reference *const references[HA_SIDES],
                                 enum ha_sameness sameness, struct ha_question *question,
                                 bool *is_open)
{
    const struct ha_reference *a = references[HA_BASE], *b = references[HA_NEW];
    bool is_known = sameness <= HA_REFERENTS_RENUMBERED;
    if (sameness == HA_REFERENTS_MOVED ||
        (is_known && a->to.name && a->datum && b->datum && a->datum != b->datum))
        return ask_about_code(links, references, question, is_open);
    if (is_known)
        return HA_ANSWER_SAME;
    *is_open = sameness == HA_REFERENTS_UNKNOWN && a->has_address && b->has_address;
    question->kind = HA_BY_PLACE;
    question->uses[HA_BASE] = (struct ha_data_use){a->address, 1};
    question->uses[HA_NEW] = (struct ha_data_use){b->address, 1};
    return *is_open ? HA_ANSWER_SAME : HA_ANSWER_UNVERIFIED;
}

/* In a fixed-address program, a pointer's bytes may pass for a constant or for text. */
static bool may_be_misread(const struct ha_question *question,
                           const struct ha_reference *const references[HA_SIDES])
{
    for (int side = 0; side < HA_SIDES; side++) {
        const struct ha_image *image = question->users[side].image;
        enum ha_referent_kind kind = references[side]->to.kind;
        if (image->kind != HA_IMAGE_ELF || image->position_independent ||
            (kind != HA_REFERENT_CONSTANT && kind != HA_REFERENT_STRING))
            return false;
    }
    return true;
}

static bool may_be_one_table(const struct ha_question *question,
                             const struct ha_reference *const references[HA_SIDES])
{
    for (int side = 0; side < HA_SIDES; side++) {
        if (!question->users[side].image->data_ops || question->users[side].image->relocatable ||
            references[side]->to.kind != HA_REFERENT_STRING)
            return false;
    }
    return strncmp(references[HA_BASE]->to.name, references[HA_NEW]->to.name,
                   HA_FEWEST_TABLE_LETTERS) == 0;
}

static enum ha_answer weigh_data(const struct ha_reference *const references[HA_SIDES],
                                 enum ha_sameness sameness, struct ha_question *question,
                                 bool *is_open)
{
    const struct ha_referent *to = &references[HA_BASE]->to;
    bool may_point = may_be_misread(question, references);
    if (sameness == HA_REFERENTS_DIFFER) {
        question->kind = HA_BY_CONTENTS;
        *is_open =
            (may_point || may_be_one_table(question, references)) && both_have_data(question);
        return *is_open ? HA_ANSWER_SAME : HA_ANSWER_DIFFERS;
    }
    if (sameness <= HA_REFERENTS_RENUMBERED) {
        question->kind = HA_BY_NAME;
        *is_open = both_have_data(question) && !is_source_position(to) &&
                   (to->kind != HA_REFERENT_CONSTANT || may_point || references[HA_BASE]->datum);
        return HA_ANSWER_SAME;
    }
    question->kind = sameness == HA_REFERENTS_UNPROVEN ? HA_BY_NUMBER : HA_BY_PLACE;
    *is_open = true;
    return HA_ANSWER_SAME;
}

/* A capture may lack the data of a library that both sides ran. Whole files speak for themselves.
 */
static bool is_same_build(const struct ha_question *question)
{
    const struct ha_image *a = question->users[HA_BASE].image, *b = question->users[HA_NEW].image;
    if (a->data_ops && b->data_ops)
        return ha_images_are_copies(a, b);
    return ha_image_build_key(a) && ha_image_build_key(a) == ha_image_build_key(b);
}

/*
 * A pointer would have moved with its variable. A number stays, and so falls into another part of
 * it, or into another.
 */
static bool is_one_number(const struct ha_question *question, const struct ha_reference *a,
                          const struct ha_reference *b)
{
    const struct ha_image *image = question->users[HA_BASE].image;
    bool is_inside = a->to.offset > 0 && b->to.offset > 0 && a->to.offset != b->to.offset;
    return image->kind == HA_IMAGE_ELF && !image->position_independent && !image->relocatable &&
           a->use == HA_USE_VALUE && a->has_address && b->has_address && a->address == b->address &&
           (is_inside || a->is_guess || b->is_guess);
}

/*
 * Whether two addresses may stand for something else than what lies there: for the same edge of a
 * table that the linker gathers, or for one number, around which everything has moved.
 */
static bool may_mean_no_object(const struct ha_question *question,
                               const struct ha_reference *const references[HA_SIDES])
{
    struct ha_place places[HA_SIDES];
    for (int side = 0; side < HA_SIDES; side++) {
        if (!references[side]->has_address || references[side]->use != HA_USE_VALUE ||
            !ha_view_place(&question->users[side].image->view, references[side]->address,
                           &places[side]))
            return false;
    }
    const struct ha_place *a = &places[HA_BASE], *b = &places[HA_NEW];
    return (a->start_of && ha_compare_text(a->start_of, b->start_of) == 0) ||
           (a->end_of && ha_compare_text(a->end_of, b->end_of) == 0) ||
           (!question->users[HA_BASE].image->position_independent &&
            references[HA_BASE]->address == references[HA_NEW]->address &&
            a->before.distance != b->before.distance && a->after.distance != b->after.distance);
}

/*
 * A listing names a cell of the GOT as its symbol, a constant after the symbol before it, and a
 * variable by any of its aliases. It counts rows where a binary counts bytes.
 */
static bool may_be_told_otherwise(const struct ha_reference *listed,
                                  const struct ha_reference *other)
{
    ha_str name = ha_str_of(other->to.name ? other->to.name : "");
    if (listed->to.kind == HA_REFERENT_DATA && listed->has_address &&
        ((listed->to.offset && other->to.kind != HA_REFERENT_DATA) ||
         (other->has_address && listed->address == other->address)))
        return true;
    if (!listed->to.name || !ha_str_skip(&name, listed->to.name))
        return false;
    return name.size ? ha_str_is(name, "@got")
                     : listed->to.kind == HA_REFERENT_CODE && listed->datum && other->to.offset;
}

static bool is_listed(const struct ha_question *question, int side)
{
    return question->users[side].image->kind == HA_IMAGE_LISTING;
}

enum ha_answer ha_weigh_references(const struct ha_links *links,
                                   const struct ha_reference *const references[HA_SIDES],
                                   bool has_uses, struct ha_question *question, bool *is_open)
{
    const struct ha_reference *a = references[HA_BASE], *b = references[HA_NEW];
    enum ha_sameness sameness = ha_compare_referents(links, &a->to, &b->to);
    *is_open = question->is_doubtful = false;
    if (is_same_build(question) && sameness != HA_REFERENTS_DIFFER && a->has_address &&
        b->has_address && a->address == b->address)
        return HA_ANSWER_SAME;
    if (sameness == HA_REFERENTS_DIFFER &&
        is_listed(question, HA_BASE) != is_listed(question, HA_NEW) &&
        (is_listed(question, HA_BASE) ? may_be_told_otherwise(a, b) : may_be_told_otherwise(b, a)))
        return HA_ANSWER_UNVERIFIED;
    /* Another element of a table, or a string that has moved behind it? */
    if (sameness == HA_REFERENTS_UNKNOWN && is_listed(question, HA_BASE) && a->to.name &&
        a->to.kind == HA_REFERENT_DATA && ha_compare_text(a->to.name, b->to.name) == 0)
        return HA_ANSWER_UNVERIFIED;
    if (sameness == HA_REFERENTS_DIFFER && is_one_number(question, a, b))
        return a->is_guess || b->is_guess || HA_MIN(a->to.offset, b->to.offset) >= DEEP_INSIDE
                   ? HA_ANSWER_SAME
                   : HA_ANSWER_UNVERIFIED;
    if (sameness == HA_REFERENTS_UNKNOWN && (a->is_guess || b->is_guess))
        return a->address == b->address ? HA_ANSWER_SAME : HA_ANSWER_UNVERIFIED;
    question->is_doubtful =
        sameness >= HA_REFERENTS_UNKNOWN && may_mean_no_object(question, references);
    if (question->is_doubtful && (sameness == HA_REFERENTS_DIFFER || !has_uses))
        return HA_ANSWER_UNVERIFIED;
    if (has_uses && (!is_generated(question) || (a->datum && b->datum)))
        return weigh_data(references, sameness, question, is_open);
    /* Only the live process names a runtime's helpers, and one side's may have ended too soon. */
    if (sameness == HA_REFERENTS_DIFFER)
        return is_generated(question) && a->to.positional != b->to.positional ? HA_ANSWER_UNVERIFIED
                                                                              : HA_ANSWER_DIFFERS;
    /* A runtime puts everything somewhere else each time, so an address of its says nothing. */
    if (is_generated(question))
        return sameness == HA_REFERENTS_UNPROVEN ? HA_ANSWER_UNVERIFIED : HA_ANSWER_SAME;
    return weigh_code(links, references, sameness, question, is_open);
}

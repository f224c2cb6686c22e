/* Compares two pieces of data: bytes with bytes, and pointers by what they lead to. */
#include "base/limits.h"
#include "diff/referents/changes.h"
#include "diff/referents/distances.h"

struct walk {
    struct ha_inquiry *inquiry;
    uint32_t index;
    const struct ha_data *data; /* by side */
    uint64_t size;              /* that both have */
    uint64_t sure_size;         /* from there on, it may be two other things */
    enum ha_answer at_worst;
    bool may_be_code; /* it lies within a nameless function, whose own pair shows any change */
};

static struct ha_finding *finding_of(const struct walk *walk)
{
    return &walk->inquiry->findings.items[walk->index];
}

static uint8_t byte_at(const struct ha_data *data, uint64_t offset)
{
    return data->bytes ? data->bytes[offset] : 0;
}

/* Without the zeros that may only align what follows. */
static uint64_t filled_size(const struct ha_data *data)
{
    const struct ha_data_link *last = data->link_count ? &data->links[data->link_count - 1] : NULL;
    uint64_t size = data->size;
    while (size > (last ? last->offset + last->size : 0) && !byte_at(data, size - 1))
        size--;
    return size;
}

/* Open data that is as long on both sides is taken to be one object. Otherwise it may be two. */
static enum ha_answer worst_for(const struct ha_data *a, const struct ha_data *b)
{
    if (!a->is_constant)
        return HA_ANSWER_UNVERIFIED;
    bool is_open = a->bounds == HA_DATA_OPEN && b->bounds == HA_DATA_OPEN;
    return !is_open || a->size == b->size || filled_size(a) == filled_size(b)
               ? HA_ANSWER_DIFFERS
               : HA_ANSWER_UNVERIFIED;
}

/* Whatever follows it, the first entry is the object's own. */
static enum ha_answer worst_at(const struct walk *walk, uint64_t offset)
{
    const struct ha_finding *finding = finding_of(walk);
    uint64_t own = HA_MAX(finding->entry_size > 8 ? 1 : finding->entry_size,
                          finding->question.uses[HA_BASE].text_size + 1);
    if (walk->data->bounds == HA_DATA_ANCHOR)
        return offset ? HA_ANSWER_UNVERIFIED : HA_ANSWER_DIFFERS;
    if (offset >= walk->sure_size)
        return HA_ANSWER_UNVERIFIED;
    return offset < own && walk->data->is_constant ? HA_ANSWER_DIFFERS : walk->at_worst;
}

static ha_error *note_difference(struct walk *walk, uint64_t offset, enum ha_answer answer)
{
    ha_worsen(finding_of(walk), HA_MIN(answer, worst_at(walk, offset)));
    return ha_add_change(&walk->inquiry->arena, finding_of(walk), walk->data, offset);
}

static bool is_text(const struct ha_data *data)
{
    enum { LOOKED_AT = 256 };
    for (uint64_t at = 0; at < HA_MIN(data->size, LOOKED_AT); at++) {
        if (byte_at(data, at) > '~')
            return false;
    }
    return true;
}

/* What follows a string's NUL may be more of its text. Other bytes there are likelier another's. */
static bool may_be_neighbour(const struct walk *walk, uint64_t offset)
{
    uint32_t text_size = finding_of(walk)->question.uses[HA_BASE].text_size;
    return walk->data->bounds == HA_DATA_OPEN && text_size && offset > text_size &&
           !(is_text(&walk->data[HA_BASE]) && is_text(&walk->data[HA_NEW]));
}

/* Whether the word that holds this byte may be a distance. Tables of numbers have names. */
static bool may_be_distance(const struct walk *walk, uint64_t offset)
{
    const struct ha_data_user *users = finding_of(walk)->question.users;
    uint64_t places[HA_SIDES];
    int64_t numbers[HA_SIDES];
    for (int side = 0; side < HA_SIDES; side++) {
        const struct ha_image *image = users[side].image;
        uint8_t bytes[4];
        places[side] = (walk->data[side].address + offset) & ~3ull;
        if (walk->data[side].bounds == HA_DATA_WHOLE ||
            !ha_view_read(&image->view, places[side], bytes, sizeof bytes))
            return false;
        struct ha_cursor word = {bytes, sizeof bytes, image->big_endian};
        numbers[side] = (int32_t)ha_read_u32(&word);
    }
    return ha_may_be_distances(users, places, numbers);
}

static ha_error *compare_bytes(struct walk *walk, uint64_t from, uint64_t to)
{
    const struct ha_data *a = &walk->data[HA_BASE], *b = &walk->data[HA_NEW];
    if (from >= to ||
        (a->bytes && b->bytes && !memcmp(a->bytes + from, b->bytes + from, to - from)))
        return NULL;
    uint64_t step = finding_of(walk)->entry_size;
    for (uint64_t at = from; at < to; at++) {
        if (byte_at(a, at) != byte_at(b, at)) {
            bool is_doubtful =
                walk->may_be_code || may_be_neighbour(walk, at) || may_be_distance(walk, at);
            TRY(note_difference(walk, at, is_doubtful ? HA_ANSWER_UNVERIFIED : HA_ANSWER_DIFFERS));
            at += step - 1 - at % step;
        }
    }
    return NULL;
}

static ha_error *depend_on(struct walk *walk, const struct ha_question *question, uint64_t offset,
                           enum ha_answer at_worst)
{
    struct ha_dependence dependence = {
        .parent = walk->index, .offset = offset, .at_worst = at_worst};
    TRY(ha_inquiry_add(walk->inquiry, question, &dependence.child));
    NEED(ha_vec_push(&walk->inquiry->dependences, dependence));
    return NULL;
}

static bool is_inside(const struct ha_reference *reference)
{
    return reference->to.name && reference->to.offset;
}

/* Only a function itself uses its literals, and its own pair shows any change of them. */
static bool is_in_pool(const struct ha_image *image, const struct ha_data_link *link)
{
    const struct ha_symbol *holder =
        link->depth ? ha_image_symbol_at(image, link->to.address, HA_LATEST) : NULL;
    return holder && !holder->filler && !ha_symbol_holds_data_at(holder, 0) &&
           ha_symbol_holds_data_at(holder, link->to.address - holder->address);
}

/*
 * Without relocations, any number may pass for a pointer. It is none if it stays the same while
 * what lies there does not, or if the code reads it in smaller parts.
 */
static bool is_same_number(const struct walk *walk, const struct ha_data_link *a,
                           const struct ha_data_link *b)
{
    unsigned read = finding_of(walk)->question.uses[HA_BASE].entry_size;
    const struct ha_image *image = finding_of(walk)->question.users[HA_BASE].image;
    if (image->position_independent || image->relocatable || !a->to.has_address ||
        !b->to.has_address || a->to.address != b->to.address)
        return false;
    bool is_same_place =
        a->to.to.offset == b->to.to.offset && ha_compare_text(a->to.to.name, b->to.to.name) == 0;
    /* The last letters of a long text, and the zeros after them. */
    uint32_t text_size = finding_of(walk)->question.uses[HA_BASE].text_size;
    if (text_size >= a->size && a->offset <= text_size)
        return true;
    bool has_moved = a->depth && b->depth && a->depth != b->depth;
    return (read && read < a->size) || has_moved || is_in_pool(image, a) ||
           (!is_same_place && (is_inside(&a->to) || is_inside(&b->to)));
}

/*
 * One number may lead to the start of something by chance, and to the middle of another. And it
 * stays the same when the data that holds it moves, as a pointer to nameless data seldom does.
 */
static bool may_be_number(const struct walk *walk, const struct ha_data_link *a,
                          const struct ha_data_link *b)
{
    bool has_moved = walk->data[HA_BASE].address != walk->data[HA_NEW].address;
    return a->to.address == b->to.address && (!a->depth != !b->depth || (a->depth && has_moved));
}

static ha_error *compare_links(struct walk *walk, const struct ha_data_link *a,
                               const struct ha_data_link *b)
{
    struct ha_question question = finding_of(walk)->question;
    const struct ha_reference *references[] = {&a->to, &b->to};
    bool is_open;
    if (is_same_number(walk, a, b))
        return NULL;
    question.is_witness = finding_of(walk)->witnesses;
    question.function = NULL;
    for (int side = 0; side < HA_SIDES; side++)
        question.uses[side] = ha_use_of_whole(references[side]);
    enum ha_answer answer = ha_weigh_references(
        walk->inquiry->links, references, ha_may_be_to_data(&a->to) && ha_may_be_to_data(&b->to),
        &question, &is_open);
    enum ha_answer at_worst = question.is_doubtful || may_be_number(walk, a, b)
                                  ? HA_ANSWER_UNVERIFIED
                                  : HA_ANSWER_DIFFERS;
    if (is_open)
        return depend_on(walk, &question, a->offset, HA_MIN(at_worst, worst_at(walk, a->offset)));
    return answer ? note_difference(walk, a->offset, HA_MIN(at_worst, answer)) : NULL;
}

/* NULL past the last that lies wholly in what both sides have. */
static const struct ha_data_link *link_at(const struct walk *walk, int side, uint32_t index)
{
    const struct ha_data *data = &walk->data[side];
    return index < data->link_count && data->links[index].offset < walk->size ? &data->links[index]
                                                                              : NULL;
}

/* One number may fall into a section of one program and not of the other. */
static bool is_number_on_both(const struct walk *walk, const struct ha_data_link *link)
{
    const struct ha_data *a = &walk->data[HA_BASE], *b = &walk->data[HA_NEW];
    return link->depth && a->bytes && b->bytes && link->offset + link->size <= walk->size &&
           memcmp(a->bytes + link->offset, b->bytes + link->offset, link->size) == 0;
}

/* In a fixed-address program, the last letters of a text and the zeros after them seem a pointer.
 */
static uint32_t first_link(const struct walk *walk, int side)
{
    const struct ha_question *question = &finding_of(walk)->question;
    const struct ha_image *image = question->users[side].image;
    const struct ha_data *data = &walk->data[side];
    bool is_fixed =
        image->kind == HA_IMAGE_ELF && !image->position_independent && !image->relocatable;
    uint32_t index = 0;
    while (is_fixed && index < data->link_count && data->links[index].offset &&
           data->links[index].offset < question->uses[side].text_size)
        index++;
    return index;
}

static ha_error *compare_in_step(struct walk *walk)
{
    uint64_t done = 0;
    for (uint32_t i = first_link(walk, HA_BASE), k = first_link(walk, HA_NEW);;) {
        const struct ha_data_link *a = link_at(walk, HA_BASE, i), *b = link_at(walk, HA_NEW, k);
        const struct ha_data_link *first = !b || (a && a->offset <= b->offset) ? a : b;
        bool is_anchor = walk->data->bounds == HA_DATA_ANCHOR;
        if (!first || (is_anchor && (!a || !b)))
            return is_anchor ? NULL : compare_bytes(walk, done, walk->size);
        if (!is_anchor)
            TRY(compare_bytes(walk, done, first->offset));
        if (a && b && a->offset == b->offset)
            TRY(compare_links(walk, a, b));
        else if (!is_number_on_both(walk, first))
            TRY(note_difference(walk, first->offset, HA_ANSWER_DIFFERS));
        done = first->offset + first->size;
        i += a && a->offset == first->offset;
        k += b && b->offset == first->offset;
    }
}

static bool is_one_build(const struct ha_question *question)
{
    const char *id = question->users[HA_BASE].image->build_id;
    return id && ha_compare_text(id, question->users[HA_NEW].image->build_id) == 0 &&
           question->uses[HA_BASE].address == question->uses[HA_NEW].address;
}

/* All uses within one object share the comparison of the whole. */
static ha_error *compare_from_start(struct walk *walk)
{
    struct ha_question question = finding_of(walk)->question;
    question.is_witness = finding_of(walk)->witnesses;
    for (int side = 0; side < HA_SIDES; side++)
        question.uses[side].address = walk->data[side].address;
    return depend_on(walk, &question, HA_SAME_PLACE, HA_ANSWER_DIFFERS);
}

/* Whether both sides have a NUL at this offset, or something that other code uses. */
static ha_error *may_both_end(struct walk *walk, uint64_t offset, bool *ends)
{
    *ends = true;
    for (int side = 0; side < HA_SIDES && *ends; side++) {
        const struct ha_data *data = &walk->data[side];
        *ends = data->bounds == HA_DATA_OPEN && data->address % 4 == 0;
        if (*ends && byte_at(data, offset))
            TRY(ha_is_start_of_data(&walk->inquiry->finder,
                                    finding_of(walk)->question.users[side].image,
                                    data->address + offset, ends));
    }
    return NULL;
}

/* A table of digits has no NUL, so it reads as one string with the next. */
static ha_error *find_end_of_letters(struct walk *walk)
{
    const struct ha_data_use *uses = finding_of(walk)->question.uses;
    uint64_t limit = HA_MIN(HA_MAX(uses[HA_BASE].text_size, uses[HA_NEW].text_size), walk->size);
    uint64_t same = 0;
    while (same < limit &&
           byte_at(&walk->data[HA_BASE], same) == byte_at(&walk->data[HA_NEW], same))
        same++;
    bool ends = false;
    for (uint64_t end = HA_FEWEST_TABLE_LETTERS; !ends && same < limit && end <= same; end += 8) {
        TRY(may_both_end(walk, end, &ends));
        walk->sure_size = ends ? end : UINT64_MAX;
    }
    return NULL;
}

ha_error *ha_compare_contents(struct ha_inquiry *inquiry, uint32_t index,
                              struct ha_data data[HA_SIDES], struct ha_arena *scratch)
{
    struct walk walk = {inquiry, index, data, .sure_size = UINT64_MAX};
    struct ha_finding *finding = finding_of(&walk);
    struct ha_data *a = &data[HA_BASE], *b = &data[HA_NEW];
    if (a->is_constant && a->bounds != HA_DATA_ANCHOR && (!a->bytes || !b->bytes)) {
        ha_worsen(finding,
                  is_one_build(&finding->question) ? HA_ANSWER_SAME : HA_ANSWER_UNVERIFIED);
        return NULL;
    }
    if (!a->is_constant && HA_MAX(a->size, b->size) > HA_LARGEST_COMPARED_VARIABLE)
        return NULL;
    uint64_t offsets[HA_SIDES];
    for (int side = 0; side < HA_SIDES; side++) {
        offsets[side] = finding->question.uses[side].address - data[side].address;
        offsets[side] = offsets[side] < data[side].size ? offsets[side] : 0;
    }
    bool are_whole = a->bounds == HA_DATA_WHOLE && b->bounds == HA_DATA_WHOLE;
    if (are_whole && offsets[HA_BASE] && offsets[HA_BASE] == offsets[HA_NEW] && a->is_constant)
        return compare_from_start(&walk);
    for (int side = 0; side < HA_SIDES; side++)
        TRY(offsets[side]
                ? ha_cut_data(&data[side], data[side].address + offsets[side], UINT64_MAX, scratch)
                : NULL);
    finding->entry_size = ha_entry_size_of(finding->question.uses, data);
    walk.size = a->bounds == HA_DATA_ANCHOR ? UINT64_MAX : HA_MIN(a->size, b->size);
    walk.at_worst = worst_for(a, b);
    walk.may_be_code =
        a->bounds == HA_DATA_OPEN &&
        ha_lie_in_like_functions(finding->question.users, (uint64_t[]){a->address, b->address});
    TRY(find_end_of_letters(&walk));
    TRY(compare_in_step(&walk));
    const struct ha_data_use *uses = finding_of(&walk)->question.uses;
    bool are_counted = uses[HA_BASE].text_size == a->size && uses[HA_NEW].text_size == b->size;
    bool has_more =
        (are_whole || are_counted) && HA_MAX(filled_size(a), filled_size(b)) > walk.size;
    return has_more ? note_difference(&walk, walk.size, HA_ANSWER_DIFFERS) : NULL;
}

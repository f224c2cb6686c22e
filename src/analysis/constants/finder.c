#include "analysis/constants/finder.h"

#include "analysis/constants/survey.h"
#include "base/limits.h"
#include "isa/descriptor.h"

enum { OFFSET_BYTES = 4 };

void ha_data_finder_deinit(struct ha_data_finder *finder)
{
    ha_vec_each (survey, &finder->surveys)
        ha_survey_destroy(*survey);
    ha_vec_free(&finder->surveys);
    ha_map_deinit(&finder->survey_of_image);
}

bool ha_data_use_of(const struct ha_code *code, const struct ha_instruction *row,
                    struct ha_data_use *use)
{
    const struct ha_reference *reference = &row->reference;
    if (!ha_may_be_to_data(reference) || row->address_part || row->target != HA_NONE ||
        ha_has_role(row, HA_ROLE_PAGE) || ha_has_role(row, HA_ROLE_UPPER))
        return false;
    *use = ha_use_of_whole(reference);
    use->entry_size = row->entry_size;
    use->is_real = row->to_reals;
    use->is_offsets = row->to_offsets;
    struct ha_effect effect;
    ha_effect_of(code->syntax, row, &effect);
    const struct ha_memory_operand *memory = &effect.memory;
    if (!memory->present || (reference->use == HA_USE_VALUE && memory->index == HA_NO_REGISTER))
        return true;
    use->entry_size = memory->size;
    use->is_real = memory->element == HA_ELEMENT_FLOAT || memory->element == HA_ELEMENT_DOUBLE;
    /* Beside a whole address, a base register is an index too. */
    bool is_direct = memory->index == HA_NO_REGISTER && reference->use != HA_USE_VALUE &&
                     (memory->base == HA_NO_REGISTER || !ha_traits_of(row->arch)->direct_addresses);
    use->size = is_direct ? memory->size : 0;
    return true;
}

/* `survey` is NULL if there is too much code. */
static ha_error *survey_of(struct ha_data_finder *finder, const struct ha_image *image,
                           const struct ha_constant_survey **survey)
{
    bool by_build = finder->generation && image->build_id;
    uint32_t *index =
        ha_map_place(&finder->survey_of_image,
                     by_build ? ha_mix_text(image->blob.size, image->build_id) : (uintptr_t)image,
                     by_build ? 0 : finder->generation);
    NEED(index);
    if (*index == HA_NONE) {
        uint64_t size = 0;
        ha_vec_each (symbol, &image->symbols)
            size += symbol->size;
        NEED(ha_vec_push(&finder->surveys, NULL));
        *index = (uint32_t)finder->surveys.count - 1;
        if (!finder->most_surveyed || size <= finder->most_surveyed)
            TRY(ha_survey_create(finder->options, image, &ha_vec_last(&finder->surveys)));
    }
    *survey = finder->surveys.items[*index];
    return NULL;
}

ha_error *ha_is_start_of_data(struct ha_data_finder *finder, const struct ha_image *image,
                              uint64_t address, bool *is_start)
{
    const struct ha_constant_survey *survey = NULL;
    TRY(image->data_ops ? survey_of(finder, image, &survey) : NULL);
    *is_start = survey && ha_survey_size(survey, address - 1, 1, 2) == 1;
    return NULL;
}

/* One string may end in another, so the next use that counts is after its NUL, if it has one. */
static ha_error *close_bounds(struct ha_data_finder *finder, const struct ha_image *image,
                              struct ha_data_use use, struct ha_data *data)
{
    uint64_t least = HA_MIN((uint64_t)use.text_size + 1, data->size);
    const struct ha_constant_survey *survey = NULL;
    if (use.text_size && data->bytes && data->bytes[least - 1]) {
        data->size = HA_MIN(use.text_size, data->size);
        return NULL;
    }
    TRY(finder ? survey_of(finder, image, &survey) : NULL);
    if (survey)
        data->size = ha_survey_size(survey, data->address, least, data->size);
    else if (use.text_size)
        data->size = least;
    else
        data->bytes = NULL;
    return NULL;
}

/* The table ends at the first entry that leads nowhere. */
static ha_error *link_offsets(const struct ha_view *view, bool big_endian, uint64_t base,
                              struct ha_arena *arena, struct ha_data *data)
{
    struct ha_data_link *links =
        ha_arena_new(arena, struct ha_data_link, data->size / OFFSET_BYTES);
    NEED(data->links = links);
    struct ha_cursor entries = {data->bytes, data->size, big_endian};
    for (; entries.left >= OFFSET_BYTES; data->link_count++) {
        uint64_t target = base + (uint64_t)ha_sign_extend(ha_read_u32(&entries), 32);
        struct ha_data_link *link = &links[data->link_count];
        *link = (struct ha_data_link){(uint64_t)OFFSET_BYTES * data->link_count,
                                      OFFSET_BYTES,
                                      {HA_USE_VALUE, true, .address = target}};
        TRY(ha_view_name(view, target, HA_USE_VALUE, arena, &link->to.to));
        if (target == base || !link->to.to.kind)
            break;
    }
    if (data->link_count && data->bounds == HA_DATA_OPEN)
        data->size = (uint64_t)OFFSET_BYTES * data->link_count;
    return NULL;
}

/* Whether the first entry is the distance from `base` to a place in the code that uses it. */
static bool leads_back(struct ha_data_user user, const struct ha_data *data, uint64_t base)
{
    struct ha_cursor entries = {data->bytes, data->size, user.image->big_endian};
    uint64_t target = base + (uint64_t)ha_sign_extend(ha_read_u32(&entries), 32);
    return !entries.failed && !user.image->relocatable && data->bounds != HA_DATA_PART &&
           data->is_constant && ha_symbol_offset(user.symbol, target) < user.symbol->size &&
           ha_symbol_offset(user.symbol, base) >= user.symbol->size;
}

/* A lone pointer is left whole, though code reads only its low byte to test its alignment. */
static ha_error *cut_to_use(struct ha_data *data, uint64_t address, uint64_t size,
                            struct ha_arena *arena)
{
    data->bounds = HA_DATA_PART;
    return data->link_count && data->links->size == data->size
               ? NULL
               : ha_cut_data(data, address, size, arena);
}

/* All that is surely a nameless variable's own is its first byte, or the pointer there. */
static ha_error *cut_to_start(const struct ha_image *image, const struct ha_view *view,
                              struct ha_arena *arena, struct ha_data *data)
{
    unsigned word = ha_arch_pointer_size(image->arch), tag = data->address % word;
    struct ha_data cell = {data->address - tag, HA_MIN(data->size + tag, word)};
    TRY(data->bytes ? image->data_ops->add_links(view, arena, &cell) : NULL);
    data->size = cell.link_count && !tag ? word : 1;
    /* An address with a tag in its low bits leads into the pointer, whose bytes say nothing. */
    if (cell.link_count && tag)
        data->bytes = NULL;
    return NULL;
}

static ha_error *find_in_file(struct ha_data_finder *finder, struct ha_data_user user,
                              struct ha_data_use use, struct ha_arena *arena, struct ha_data *data)
{
    const struct ha_image *image = user.image;
    struct ha_view view = image->view;
    view.symbol = user.symbol;
    image->data_ops->find(&view, use.address, data);
    if (!data->size)
        return NULL;
    /* An object file's own section is asked about by other addresses than it is answered by. */
    uint64_t address = use.address - data->address < data->size ? use.address : data->address;
    if (use.size) {
        if (use.size < data->size && data->size == ha_arch_pointer_size(image->arch))
            TRY(image->data_ops->add_links(&view, arena, data));
        TRY(cut_to_use(data, address, use.size, arena));
    } else if (data->bounds == HA_DATA_OPEN && data->is_constant) {
        TRY(close_bounds(finder, image, use, data));
    } else if (data->bounds == HA_DATA_OPEN) {
        TRY(cut_to_start(image, &view, arena, data));
    }
    if (!data->bytes || (!data->is_constant && data->size > HA_LARGEST_COMPARED_VARIABLE))
        return NULL;
    TRY(image->data_ops->add_links(&view, arena, data));
    if (data->link_count || (use.entry_size && use.entry_size != OFFSET_BYTES))
        return NULL;
    if (ha_traits_of(image->arch)->uses_got_register && image->has_global_pointer &&
        leads_back(user, data, image->global_pointer))
        return link_offsets(&view, image->big_endian, image->global_pointer, arena, data);
    return use.is_offsets || leads_back(user, data, data->address)
               ? link_offsets(&view, image->big_endian, data->address, arena, data)
               : NULL;
}

ha_error *ha_find_data(struct ha_data_finder *finder, struct ha_data_user user,
                       struct ha_data_use use, struct ha_arena *arena, struct ha_data *data)
{
    if (user.image->data_ops)
        return find_in_file(finder, user, use, arena, data);
    const struct ha_data *kept = ha_kept_data(&user.image->data, use);
    *data = kept ? *kept : (struct ha_data){use.address};
    return kept && use.size && kept->bounds != HA_DATA_ANCHOR
               ? cut_to_use(data, use.address, use.size, arena)
               : NULL;
}

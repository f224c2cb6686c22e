/* Gives stack slots places that hold throughout a function, however the stack pointer moves. */
#include "diff/values/paths.h"

#include "isa/descriptor.h"
#include "isa/operands.h"

/* After a move that cannot be told, places go on in a range of their own, this far from others. */
#define RANGE (INT64_C(1) << 34)

/* Of an access whose size is not stated: that of the registers that it moves. */
static unsigned size_by_registers(const struct ha_form *form, const struct ha_instruction *row)
{
    unsigned size = 0;
    ha_each (t, row->tokens, row->token_count) {
        struct ha_register found;
        if (t->kind == HA_TOKEN_REGISTER && !t->in_memory &&
            ha_register_find(row->arch, form->code->syntax, ha_token_str(t), &found))
            size += found.shape;
    }
    return size ? HA_MIN(size, UINT8_MAX) : ha_arch_pointer_size(row->arch);
}

static int64_t stack_move(const struct ha_form *form, const struct ha_item *item,
                          const struct ha_effect *effect)
{
    const struct ha_instruction *row = ha_item_row(form, item);
    uint8_t pointer = form->stack_pointer;
    if (pointer >= HA_FIRST_VECTOR_REGISTER || !(effect->clobbers >> pointer & 1) ||
        row->flow == HA_FLOW_CALL)
        return 0;
    if (ha_has_role(row, HA_ROLE_PUSH))
        return -(int64_t)ha_arch_pointer_size(row->arch);
    if (ha_has_role(row, HA_ROLE_POP))
        return ha_arch_pointer_size(row->arch);
    if (effect->operation == HA_OP_ADD && effect->source == pointer)
        return (int32_t)effect->value;
    bool is_pre_indexed = effect->memory.base == pointer && item->slot.base == HA_NO_REGISTER;
    return is_pre_indexed ? (int32_t)effect->memory.displacement : HA_UNKNOWN_MOVE;
}

static bool is_stack(const struct ha_form *form, uint8_t family)
{
    return family != HA_NO_REGISTER &&
           (family == form->stack_pointer || family == form->frame_pointer);
}

/* `place` is left relative to the row's base register. */
void ha_read_stack_use(struct ha_paths *paths, uint32_t index)
{
    const struct ha_form *form = paths->form;
    const struct ha_item *item = &form->items[index];
    const struct ha_instruction *row = ha_item_row(form, item);
    struct ha_item_use *use = &paths->items[index];
    struct ha_effect effect;
    ha_effect_of(form->code->syntax, row, &effect);
    const struct ha_memory_operand *memory = &effect.memory;
    use->stack_move = stack_move(form, item, &effect);
    use->sums_two = memory->present ? memory->index != HA_NO_REGISTER && !memory->shift
                                    : effect.other != HA_NO_REGISTER && !effect.shift;
    if (item->slot.base != HA_NO_REGISTER && memory->present) {
        use->place = item->slot.offset;
        use->size = memory->size ? memory->size : (uint8_t)size_by_registers(form, row);
        use->stores = memory->is_store;
        use->loads = !memory->is_store ||
                     (ha_traits_of(row->arch)->wide_operands && !ha_has_role(row, HA_ROLE_MOVE) &&
                      !ha_has_role(row, HA_ROLE_COPY) && !ha_has_role(row, HA_ROLE_WRITES_PART));
    } else if (memory->present) {
        use->reads_memory = true;
        use->takes_address = is_stack(form, memory->base) && memory->index != HA_NO_REGISTER;
        use->place = (int32_t)memory->displacement;
    } else if (effect.operation == HA_OP_ADD || effect.operation == HA_OP_ADD_REGISTER) {
        use->takes_address = is_stack(form, effect.source) && !is_stack(form, effect.destination);
        use->place = (int32_t)effect.value;
    }
}

static void spread_depth(struct ha_paths *paths, uint32_t start, int64_t depth)
{
    paths->items[start].depth = depth;
    paths->items[start].has_depth = true;
    uint32_t count = 0;
    for (paths->queue[count++] = start; count;) {
        uint32_t from = paths->queue[--count];
        const struct ha_item_use *here = &paths->items[from];
        depth = here->stack_move == HA_UNKNOWN_MOVE ? -RANGE * (from + 1)
                                                    : here->depth + here->stack_move;
        ha_each_successor (to, paths->form, from) {
            if (paths->items[to].has_depth)
                continue;
            paths->items[to].depth = depth;
            paths->items[to].has_depth = true;
            paths->queue[count++] = to;
        }
    }
}

/* Code that nothing is seen to reach runs with the stack as it is in the function's calls. */
static void find_depths(struct ha_paths *paths)
{
    int64_t usual = 0;
    for (uint32_t i = 0; i < paths->form->count; i++) {
        const struct ha_item *item = &paths->form->items[i];
        if (!paths->items[i].has_depth)
            spread_depth(paths, i, usual);
        if (item->flow == HA_FLOW_CALL || (item->flow == HA_FLOW_JUMP && !item->target))
            usual = HA_MIN(usual, paths->items[i].depth);
    }
}

/* For elements that start with their place. */
static int compare_places(const void *left, const void *right)
{
    const int64_t *a = left, *b = right;
    return HA_ORDER(*a, *b);
}

/* The frame pointer gets a range of its own, so that its distance from the other need not be known.
 */
static ha_error *gather_places(struct ha_paths *paths)
{
    const struct ha_form *form = paths->form;
    for (uint32_t i = 0; i < form->count; i++) {
        struct ha_item_use *item = &paths->items[i];
        if (!item->size && !item->takes_address)
            continue;
        const struct ha_item *own = &form->items[i];
        bool is_from_top = own->slot.base != HA_NO_REGISTER
                               ? own->slot.base == form->stack_pointer
                               : (ha_row_registers(ha_item_row(form, own)) &
                                  ha_register_bit(form->stack_pointer)) != 0;
        item->place += is_from_top ? item->depth : RANGE;
        if (item->takes_address)
            NEED(ha_vec_push(&paths->objects, (struct ha_stack_object){item->place}));
        else
            NEED(ha_vec_push(&paths->slots, (struct ha_stack_slot){item->place, HA_NONE}));
    }
    ha_vec_sort_distinct(&paths->slots, compare_places);
    ha_vec_sort_distinct(&paths->objects, compare_places);
    return NULL;
}

static uint32_t object_at(const struct ha_paths *paths, int64_t place)
{
    const struct ha_stack_object *objects = paths->objects.items;
    size_t after = HA_FIRST_WHERE(i, paths->objects.count, objects[i].place > place);
    if (!after || place - objects[after - 1].place > RANGE / 4 ||
        (objects[after - 1].place < 0 && place >= 0))
        return HA_NONE;
    return (uint32_t)after - 1;
}

ha_error *ha_lay_out_frame(struct ha_paths *paths)
{
    find_depths(paths);
    TRY(gather_places(paths));
    struct ha_stack_slot *slots = paths->slots.items;
    uint32_t count = (uint32_t)paths->slots.count;
    ha_vec_each (slot, &paths->slots)
        slot->object = object_at(paths, slot->place);
    ha_each (item, paths->items, paths->form->count) {
        if (item->takes_address)
            item->first_slot = object_at(paths, item->place);
        if (!item->size)
            continue;
        item->first_slot = HA_FIRST_WHERE(i, count, slots[i].place >= item->place);
        for (uint32_t i = item->first_slot; i < count && slots[i].place < item->place + item->size;
             i++, item->slot_count++)
            slots[i].is_loaded |= item->loads;
    }
    return NULL;
}

uint64_t ha_slot_home(const struct ha_paths *paths, const struct ha_stack_slot *slot)
{
    if (slot->object == HA_NONE)
        return 0;
    const struct ha_stack_object *object = &paths->objects.items[slot->object];
    return ha_hash_mix(object->identity, (uint64_t)(slot->place - object->place));
}

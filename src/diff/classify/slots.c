/*
 * Finds the stack slots that only hold a function's own values: stored first and loaded later, not
 * overlapping another, and out of the reach of any pointer into the stack.
 */
#include "diff/classify/renaming.h"
#include "isa/effect.h"

enum { WIDEST_ACCESS = 64 };

struct access {
    struct ha_slot slot;
    uint32_t order, size;
    bool is_store;
};

struct frame {
    HA_VEC(struct access) accesses;
    int64_t exposed[2]; /* from the stack and the frame pointer: the lowest offset pointed at */
};

static int compare_accesses(const void *left, const void *right)
{
    const struct access *a = left, *b = right;
    if (a->slot.base != b->slot.base)
        return HA_ORDER(a->slot.base, b->slot.base);
    return a->slot.offset != b->slot.offset ? HA_ORDER(a->slot.offset, b->slot.offset)
                                            : HA_ORDER(a->order, b->order);
}

static void expose(const struct ha_form *form, struct frame *frame, uint8_t base, int64_t offset)
{
    if (base == HA_NO_REGISTER || (base != form->stack_pointer && base != form->frame_pointer))
        return;
    int64_t *lowest = &frame->exposed[base != form->stack_pointer];
    *lowest = HA_MIN(*lowest, offset);
}

static ha_error *read_item(const struct ha_form *form, const struct ha_item *item,
                           struct frame *frame)
{
    struct ha_effect effect;
    ha_effect_of(form->code->syntax, ha_item_row(form, item), &effect);
    const struct ha_memory_operand *memory = &effect.memory;
    if (item->slot.base != HA_NO_REGISTER && memory->present) {
        NEED(ha_vec_push(&frame->accesses,
                         (struct access){item->slot, item->row,
                                         memory->size ? memory->size : WIDEST_ACCESS,
                                         memory->is_store}));
    } else if (memory->present && memory->index != HA_NO_REGISTER) {
        expose(form, frame, memory->base, memory->displacement);
    } else if ((effect.operation == HA_OP_ADD || effect.operation == HA_OP_ADD_REGISTER) &&
               effect.destination != form->stack_pointer &&
               effect.destination != form->frame_pointer) {
        expose(form, frame, effect.source, (int64_t)effect.value);
    }
    return NULL;
}

ha_error *ha_find_private_slots(const struct ha_form *form, struct ha_map *slots)
{
    HA_AUTO_FREE struct frame frame = {.exposed = {INT64_MAX, INT64_MAX}};
    ha_each_item(item, form) TRY(read_item(form, item, &frame));
    ha_vec_sort(&frame.accesses, compare_accesses);
    const struct access *all = frame.accesses.items;
    int64_t reach = INT64_MIN;
    for (size_t first = 0, next; first < frame.accesses.count; first = next) {
        struct ha_slot slot = all[first].slot;
        if (first && all[first - 1].slot.base != slot.base)
            reach = INT64_MIN;
        bool loaded = false, overlaps = reach > slot.offset;
        for (next = first;
             next < frame.accesses.count && ha_slot_key(all[next].slot) == ha_slot_key(slot);
             next++) {
            loaded |= !all[next].is_store;
            reach = HA_MAX(reach, (int64_t)slot.offset + all[next].size);
        }
        overlaps |= next < frame.accesses.count && all[next].slot.base == slot.base &&
                    all[next].slot.offset < reach;
        if (all[first].is_store && loaded && !overlaps &&
            reach <= frame.exposed[slot.base != form->stack_pointer]) {
            uint32_t *place = ha_map_place(slots, ha_slot_key(slot), 0);
            NEED(place);
            *place = 0;
        }
    }
    return NULL;
}

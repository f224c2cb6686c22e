/*
 * Code may reach a table from an address outside it, as `table[c - 'a']` does. So where nothing
 * moved and nothing else differs, a constant that differs near such an address is not let pass.
 */
#include "base/limits.h"
#include "diff/referents/inquiry.h"

struct stray {
    uint64_t distance;
    struct ha_finding *nearest;
};

static struct ha_data data_at(const struct ha_question *question, int side, uint64_t address)
{
    const struct ha_data_user *user = &question->users[side];
    struct ha_view view = user->image->view;
    struct ha_data data;
    view.symbol = user->symbol;
    user->image->data_ops->find(&view, address, &data);
    return data;
}

static bool may_lie_outside(const struct ha_question *question)
{
    const struct ha_data_use *use = &question->uses[HA_BASE];
    if (question->kind >= HA_IN_CODE || use->size || use->text_size ||
        use->address != question->uses[HA_NEW].address ||
        !question->users[HA_BASE].image->data_ops || !question->users[HA_NEW].image->data_ops)
        return false;
    struct ha_data data = data_at(question, HA_BASE, use->address);
    return !data.size ||
           (data.is_constant && (data.bounds != HA_DATA_WHOLE || data.address != use->address));
}

/* Of the first byte from `from` up to `to` that is constant on both sides and differs; or `to`. */
static uint64_t first_difference(const struct ha_question *question, uint64_t from, uint64_t to)
{
    enum { STEP = 16 };
    while (from < to) {
        struct ha_data a = data_at(question, HA_BASE, from), b = data_at(question, HA_NEW, from);
        bool is_compared = a.bytes && b.bytes && a.is_constant && b.is_constant && a.is_plain &&
                           a.address == b.address && a.section_end == b.section_end &&
                           a.address <= from;
        uint64_t end = HA_MIN(a.address + HA_MIN(a.size, b.size), to);
        uint64_t start = from;
        bool differs =
            is_compared && from < end &&
            memcmp(a.bytes + (from - a.address), b.bytes + (from - a.address), end - from) != 0;
        for (; differs; from++) {
            if (a.bytes[from - a.address] != b.bytes[from - a.address])
                return from;
        }
        from = a.size && end > start ? end : (start | (STEP - 1)) + 1;
    }
    return to;
}

void ha_look_for_strays(struct ha_inquiry *inquiry)
{
    struct stray best = {UINT64_MAX};
    ha_vec_each (finding, &inquiry->findings) {
        if (!may_lie_outside(&finding->question))
            continue;
        uint64_t address = finding->question.uses[HA_BASE].address, end = address + HA_TABLE_BIAS;
        uint64_t found =
            first_difference(&finding->question, address - HA_MIN(address, HA_TABLE_BIAS), end);
        uint64_t distance = found > address ? found - address : address - found;
        if (found != end && distance < best.distance)
            best = (struct stray){distance, finding};
    }
    if (best.nearest)
        ha_worsen(best.nearest, HA_ANSWER_UNVERIFIED);
}

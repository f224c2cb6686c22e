#include "image/elf/sweep.h"

#include "image/sort.h"
#include "isa/arm/bounds.h"
#include "isa/arm/mode.h"

struct sweep {
    const struct ha_elf_file *file;
    enum ha_arch mode; /* of the last function */
    ha_range_list found;
    struct ha_arm_calls calls;
};

static void sweep_deinit(struct sweep *sweep)
{
    ha_vec_free(&sweep->found);
    ha_vec_free(&sweep->calls.targets);
    ha_vec_free(&sweep->calls.openings);
}

static ha_error *add_padding(ha_range_list *ranges, uint64_t start, size_t size)
{
    NEED(!size || ha_vec_push(ranges, (struct ha_range){start, .is_padding = true}));
    return NULL;
}

static ha_error *divide(struct sweep *sweep, uint64_t address, uint64_t end, bool is_one_function)
{
    struct ha_cursor code = ha_cursor_at(ha_elf_bytes_at(sweep->file, address), 0, end - address);
    while (!code.failed && code.left >= 2) {
        struct ha_arm_extent extent;
        sweep->mode = ha_arm_mode_from(code, address, sweep->mode);
        TRY(ha_arm_measure_function(code, address, sweep->mode != HA_ARCH_ARM, &extent,
                                    &sweep->calls));
        if (!is_one_function && extent.size)
            NEED(ha_vec_push(&sweep->found, (struct ha_range){address}));
        if (extent.size && (!is_one_function || extent.size + extent.padding == code.left))
            TRY(add_padding(&sweep->found, address + extent.size, extent.padding));
        address += extent.size + extent.padding;
        ha_skip(&code, extent.size + extent.padding);
    }
    return NULL;
}

static ha_error *divide_section(struct sweep *sweep, const struct ha_section *section,
                                const ha_range_list *handled, const ha_range_list *ranges)
{
    uint64_t end = section->address + section->bytes.left;
    for (uint64_t at = section->address, next; at < end; at = next) {
        size_t after = ha_vec_first_from(ranges, at + 1);
        const struct ha_range *last = ha_vec_last_upto(handled, at);
        next = after < ranges->count ? HA_MIN(ranges->items[after].address, end) : end;
        TRY(divide(sweep, at, next, last && last->address == at));
    }
    return NULL;
}

ha_error *ha_sweep_arm_code(const struct ha_elf_file *file, const ha_range_list *handled,
                            ha_range_list *ranges)
{
    HA_SCOPED(sweep_deinit)
    struct sweep sweep = {file, ha_elf_is_mostly_thumb(file) ? HA_ARCH_THUMB : HA_ARCH_ARM};
    uint64_t done = 0;
    ha_vec_each (section, &file->sections) {
        if (!ha_section_holds_functions(section) || section->address < done)
            continue;
        TRY(divide_section(&sweep, section, handled, ranges));
        done = section->address + section->bytes.left;
    }
    NEED(ha_vec_append(ranges, &sweep.found));
    /* Data that was taken for a call leads into the middle of something. */
    ha_vec_each (callee, &sweep.calls.targets) {
        const struct ha_arm_opening *opening = ha_vec_last_upto(&sweep.calls.openings, *callee);
        if (!opening || opening->address != *callee)
            continue;
        NEED(ha_vec_push(ranges, (struct ha_range){*callee}));
        TRY(add_padding(ranges, *callee - opening->padding, opening->padding));
    }
    NEED(ha_vec_sort_by_address(ranges));
    return NULL;
}

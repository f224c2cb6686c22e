/* Tells Arm code from Thumb code, and either from the data that lies between. */
#include "image/elf/binary.h"
#include "image/sort.h"
#include "isa/arm/mode.h"

static enum ha_arch arch_without_mapping(const struct ha_binary *binary,
                                         const struct ha_symbol *symbol, const struct ha_mark *mark)
{
    if (binary->image->arch != HA_ARCH_ARM)
        return binary->image->arch;
    if (mark && ha_mark_is_function(mark))
        return mark->thumb ? HA_ARCH_THUMB : HA_ARCH_ARM;
    enum ha_arch usual = ha_elf_is_mostly_thumb(&binary->file) ? HA_ARCH_THUMB : HA_ARCH_ARM;
    /* A function that is too short to tell is likeliest to be as the one before. */
    const struct ha_symbol *last =
        binary->image->symbols.count ? &ha_vec_last(&binary->image->symbols) : NULL;
    if (last && last->section == symbol->section && last->positional && !last->filler &&
        ha_arch_is_arm32(last->arch))
        usual = last->arch;
    return ha_arm_guess_mode(symbol->bytes, symbol->size, symbol->address, usual);
}

/* The mapping symbol in force at `address`, or NULL. */
static const struct ha_mode *mode_at(const struct ha_binary *binary, uint64_t address)
{
    const struct ha_mode *mode = ha_vec_last_upto(&binary->modes, address);
    const struct ha_section *section = mode ? ha_elf_section_at(&binary->file, address) : NULL;
    return section && ha_section_holds(section, mode->address) ? mode : NULL;
}

bool ha_binary_has_data_at(const struct ha_binary *binary, uint64_t address)
{
    const struct ha_mode *mode = mode_at(binary, address);
    return mode && !mode->arch;
}

static enum ha_arch first_arch(const struct ha_binary *binary, const struct ha_symbol *symbol,
                               uint64_t address, const struct ha_mark *mark)
{
    if (mark && mark->type == STT_OBJECT)
        return HA_ARCH_UNKNOWN;
    const struct ha_mode *mode = mode_at(binary, address);
    if (mode && (mode->address == address || !mark || !ha_mark_is_function(mark)))
        return mode->arch;
    return arch_without_mapping(binary, symbol, mark);
}

/* A Thumb caller enters the Arm code of a PLT entry or a veneer so. */
static bool switches_to_arm(const struct ha_symbol *symbol)
{
    return symbol->arch == HA_ARCH_THUMB && symbol->bytes &&
           ha_arm_starts_with_switch(ha_cursor_of(symbol->bytes, symbol->size), symbol->address);
}

ha_error *ha_binary_set_modes(struct ha_binary *binary, struct ha_symbol *symbol, uint64_t address,
                              const struct ha_mark *mark)
{
    enum ha_arch first = first_arch(binary, symbol, address, mark);
    symbol->arch = first ? first : arch_without_mapping(binary, symbol, mark);
    size_t from = ha_vec_first_from(&binary->modes, address + 1);
    size_t to = ha_vec_first_from(&binary->modes, address + symbol->size);
    bool switches = from == to && first && switches_to_arm(symbol);
    if (first && from == to && !switches)
        return NULL;
    struct ha_region *regions =
        ha_arena_new(&binary->image->arena, struct ha_region, to - from + 2);
    NEED(regions);
    uint32_t count = 0;
    regions[count++] = (struct ha_region){0, first};
    if (switches)
        regions[count++] = (struct ha_region){4, HA_ARCH_ARM};
    for (size_t i = from; i < to; i++) {
        const struct ha_mode *mode = &binary->modes.items[i];
        bool is_overruled = i + 1 < to && mode[1].address == mode->address;
        if (!is_overruled && mode->arch != regions[count - 1].arch)
            regions[count++] = (struct ha_region){(uint32_t)(mode->address - address), mode->arch};
    }
    symbol->regions = regions;
    symbol->region_count = count;
    return NULL;
}

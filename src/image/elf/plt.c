/* Names the entries of procedure linkage tables, by the cell that each one jumps through. */
#include "base/limits.h"
#include "image/elf/binary.h"

static bool read_stub(const struct ha_binary *binary, uint64_t address, struct ha_plt_entry *stub)
{
    *stub = (struct ha_plt_entry){address, ha_elf_bytes_at(&binary->file, address),
                                  binary->image->global_pointer};
    stub->code.big_endian = false;
    const struct ha_linking *linking = ha_isa_of(binary->image->arch)->linking;
    bool found = linking->read_plt_entry && linking->read_plt_entry(stub);
    stub->cell = ha_elf_wrap(&binary->file, stub->cell);
    return found;
}

const char *ha_binary_plt_target(const struct ha_binary *binary, uint64_t address)
{
    struct ha_plt_entry stub;
    return read_stub(binary, address, &stub) ? ha_binary_pointer_at(binary, stub.cell).name : NULL;
}

static ha_error *add_entry(struct ha_binary *binary, uint64_t address, bool has_header,
                           const struct ha_plt_entry *stub, ha_mark_list *entries)
{
    struct ha_mark entry = {.address = address, .aliases = HA_NONE, .type = STT_FUNC};
    const char *target = ha_binary_pointer_at(binary, stub->cell).name;
    /* The table's header jumps through a cell too, to the loader. */
    if (has_header && !target && !entries->count)
        return NULL;
    if (target)
        NEED(entry.name = ha_arena_printf(&binary->image->arena, "%.*s@plt", (int)HA_MAX_NAME_BYTES,
                                          target));
    entry.thumb = stub->thumb;
    NEED(ha_vec_push(entries, entry));
    return NULL;
}

ha_error *ha_binary_read_plt(struct ha_binary *binary, const struct ha_section *section,
                             ha_mark_list *entries)
{
    ha_str name = ha_str_of(section->name);
    uint64_t step = binary->file.linking->plt_alignment;
    if (!step || binary->image->relocatable ||
        !(ha_str_starts(name, ".plt") || ha_str_is(name, ".iplt")))
        return NULL;
    for (uint64_t offset = 0; offset < section->bytes.left; offset += step) {
        struct ha_plt_entry stub;
        uint64_t address = section->address + offset;
        if (!read_stub(binary, address, &stub))
            continue;
        TRY(add_entry(binary, address, !ha_str_is(name, ".iplt"), &stub, entries));
        offset += (stub.address - address - 1) / step * step;
    }
    return NULL;
}

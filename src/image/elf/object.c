/* Reads and names the addresses of an object file's made-up layout. */
#include "image/elf/object.h"

#include "base/limits.h"
#include "image/elf/relocation.h"
#include "image/sort.h"

static const struct ha_section *own_section(const struct ha_view *view)
{
    const struct ha_binary *binary = view->self;
    return view->symbol ? ha_elf_section(&binary->file, view->symbol->section) : NULL;
}

uint64_t ha_object_to_layout(const struct ha_view *view, uint64_t address)
{
    const struct ha_section *own = own_section(view);
    return own && address < own->size ? own->address + address : address;
}

uint64_t ha_object_from_layout(const struct ha_view *view, uint64_t address)
{
    const struct ha_section *own = own_section(view);
    return own && address - own->address <= own->size ? address - own->address : address;
}

uint64_t ha_object_cell_address(const struct ha_binary *binary, uint32_t symbol)
{
    return binary->file.layout_end + (uint64_t)symbol * binary->file.word_size;
}

/* Room for the offsets into an undefined symbol, which lies in the middle of its slot. */
static uint64_t slot_size(const struct ha_binary *binary)
{
    return binary->file.word_size == 8 ? 1 << 24 : 1 << 14;
}

static uint64_t slots_start(const struct ha_binary *binary)
{
    return ha_object_cell_address(binary, (uint32_t)binary->relocation_symbols.count);
}

uint64_t ha_object_symbol_address(const struct ha_binary *binary, uint32_t index)
{
    struct ha_elf_symbol symbol = ha_elf_symbol(&binary->relocation_symbols, index);
    if (symbol.section || symbol.absolute || !index)
        return symbol.address;
    if (strcmp(symbol.name, HA_GOT_NAME) == 0)
        return ha_object_cell_address(binary, 0);
    return slots_start(binary) + index * slot_size(binary) + slot_size(binary) / 2;
}

uint32_t ha_object_symbol_of_cell(const struct ha_binary *binary, uint64_t address)
{
    uint64_t offset = address - binary->file.layout_end, index = offset / binary->file.word_size;
    bool is_cell = offset % binary->file.word_size == 0 && index < binary->relocation_symbols.count;
    return is_cell ? (uint32_t)index : HA_NONE;
}

static bool relocate(const struct ha_view *view, uint64_t address, uint8_t *bytes, size_t size)
{
    const struct ha_binary *binary = view->self;
    for (size_t i = ha_vec_first_from(&binary->relocations, address);
         i < binary->relocations.count && binary->relocations.items[i].address - address < size;
         i++) {
        const struct ha_relocation *relocation = &binary->relocations.items[i];
        struct ha_relocation_terms terms = {
            .symbol =
                ha_object_from_layout(view, ha_object_symbol_address(binary, relocation->symbol)),
            .place = ha_object_from_layout(view, relocation->address),
            .got = ha_object_cell_address(binary, 0),
            .cell = ha_object_cell_address(binary, relocation->symbol),
        };
        size_t offset = relocation->address - address;
        if (!ha_relocation_apply(&binary->file, relocation, terms, bytes + offset, size - offset))
            return false;
    }
    return true;
}

bool ha_object_read(const struct ha_view *view, uint64_t address, void *bytes, size_t size)
{
    const struct ha_binary *binary = view->self;
    address = ha_object_to_layout(view, address);
    const struct ha_section *section = ha_elf_section_at(&binary->file, address);
    if (!section || !ha_binary_is_constant(binary, section, address))
        return false;
    return ha_copy_bytes(ha_elf_bytes_at(&binary->file, address), bytes, size) &&
           relocate(view, address, bytes, size);
}

/* In a section of strings, even an empty or unprintable one is known to be a string. */
static void name_string(const struct ha_section *section, uint64_t address,
                        struct ha_referent *referent)
{
    struct ha_cursor bytes = section->bytes;
    ha_skip(&bytes, address - section->address);
    bytes.left = HA_MIN(bytes.left, HA_MAX_NAME_BYTES);
    ha_str text = ha_read_text(&bytes);
    if (section->flags & SHF_STRINGS && section->entry_size == 1 && !bytes.failed)
        *referent = (struct ha_referent){HA_REFERENT_STRING, .name = text.data};
}

static const struct ha_relocation *relocation_at(const struct ha_binary *binary, uint64_t address)
{
    const struct ha_relocation *last = ha_vec_last_upto(&binary->relocations, address);
    return last && last->address == address ? last : NULL;
}

/* A pooled constant that is an address is named by its target, never by its made-up value. */
static ha_error *name_pointer(const struct ha_view *view, const struct ha_relocation *relocation,
                              struct ha_arena *arena, struct ha_referent *referent)
{
    const struct ha_binary *binary = view->self;
    struct ha_relocation_kind kind = ha_relocation_kind_of(&binary->file, relocation->type);
    int64_t offset = ha_relocation_addend(&binary->file, relocation, kind,
                                          ha_elf_bytes_at(&binary->file, relocation->address));
    if (kind.formula == HA_FORMULA_ABSOLUTE)
        TRY(ha_object_name_symbol(view, relocation->symbol, offset, HA_USE_VALUE, arena, referent));
    return ha_refer_to_pointer(arena, referent);
}

static ha_error *name_place(const struct ha_view *view, const struct ha_section *section,
                            uint64_t address, enum ha_use use, struct ha_arena *arena,
                            struct ha_referent *referent)
{
    const struct ha_relocation *relocation = relocation_at(view->self, address);
    bool is_code = ha_section_is_code(section);
    /* A jump table or a pooled constant is no string, whatever its bytes look like. */
    bool is_number = !is_code && (relocation || section->flags & SHF_MERGE);
    TRY((is_code ? ha_binary_name_code : ha_binary_name_data)(
        view, section, address, is_number ? HA_USE_MEMORY : use, arena, referent));
    if (referent->name)
        return NULL;
    if (relocation && use == HA_USE_MEMORY)
        return name_pointer(view, relocation, arena, referent);
    name_string(section, address, referent);
    return NULL;
}

ha_error *ha_object_name_symbol(const struct ha_view *view, uint32_t index, int64_t offset,
                                enum ha_use use, struct ha_arena *arena,
                                struct ha_referent *referent)
{
    const struct ha_binary *binary = view->self;
    struct ha_elf_symbol symbol = ha_elf_symbol(&binary->relocation_symbols, index);
    *referent = (struct ha_referent){.kind = HA_REFERENT_UNNAMED};
    uint64_t address = symbol.address + (uint64_t)offset;
    if (symbol.section && ha_section_holds(symbol.section, address))
        return name_place(view, symbol.section, address, use, arena, referent);
    if (!symbol.name[0] || symbol.type == STT_SECTION || strncmp(symbol.name, ".L", 2) == 0)
        return NULL;
    const char *name = ha_without_version(arena, symbol.name);
    NEED(name);
    bool is_code = use == HA_USE_BRANCH || symbol.type == STT_FUNC;
    return ha_refer_to(arena, is_code ? HA_REFERENT_CODE : HA_REFERENT_DATA, name, offset,
                       referent);
}

ha_error *ha_object_name_cell(const struct ha_view *view, uint32_t symbol, enum ha_use use,
                              struct ha_arena *arena, struct ha_referent *referent)
{
    if (use == HA_USE_CELL)
        return ha_object_name_symbol(view, symbol, 0, HA_USE_BRANCH, arena, referent);
    TRY(ha_object_name_symbol(view, symbol, 0, HA_USE_VALUE, arena, referent));
    return ha_refer_to_got_cell(arena, referent);
}

ha_error *ha_object_name(const struct ha_view *view, uint64_t address, enum ha_use use,
                         struct ha_arena *arena, struct ha_referent *referent)
{
    const struct ha_binary *binary = view->self;
    address = ha_object_to_layout(view, address);
    const struct ha_section *section = ha_elf_section_at(&binary->file, address);
    if (section)
        return name_place(view, section, address, use, arena, referent);
    uint32_t symbol = ha_object_symbol_of_cell(binary, address);
    if (symbol == 0)
        return ha_refer_to(arena, HA_REFERENT_DATA, HA_GOT_NAME, 0, referent);
    if (symbol != HA_NONE)
        return ha_object_name_cell(view, symbol, use, arena, referent);
    uint64_t slot = (address - slots_start(binary)) / slot_size(binary);
    if (slot >= binary->relocation_symbols.count ||
        ha_elf_symbol(&binary->relocation_symbols, slot).section)
        return NULL;
    int64_t offset = (int64_t)(address - ha_object_symbol_address(binary, (uint32_t)slot));
    return ha_object_name_symbol(view, (uint32_t)slot, offset, use, arena, referent);
}

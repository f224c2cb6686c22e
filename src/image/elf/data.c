/* The data of an ELF file: how far each object reaches, and what its pointers lead to. */
#include "image/elf/object.h"
#include "image/elf/relocation.h"
#include "image/sort.h"

/* In a fixed-address program, a lower value is a number. */
enum { LOWEST_POINTER = 0x10000 };

/* An object file keeps strings and constants of one size in sections that the linker may merge. */
static uint64_t merged_size(const struct ha_section *section, uint64_t address)
{
    struct ha_cursor bytes = section->bytes;
    uint64_t offset = address - section->address, size = 0;
    if (!(section->flags & SHF_MERGE) || !section->entry_size)
        return 0;
    if (!(section->flags & SHF_STRINGS))
        return section->entry_size - offset % section->entry_size;
    ha_skip(&bytes, offset);
    do
        size += section->entry_size;
    while (ha_read_uint(&bytes, section->entry_size));
    return size;
}

/* The program is module 1. The loader fills in the number of a library. */
static bool is_module_cell(const struct ha_binary *binary, uint64_t address)
{
    struct ha_pointer pointer = ha_binary_pointer_at(binary, address);
    return !pointer.has_target && !pointer.name && (pointer.is_relocated || pointer.target == 1);
}

/* A table that assembly keeps between its functions ends where the next one starts. */
static uint64_t size_among_code(const struct ha_binary *binary, const struct ha_section *section,
                                uint64_t address)
{
    if (!ha_section_is_code(section) || binary->image->relocatable ||
        binary->file.has_inferred_sections)
        return UINT64_MAX;
    const struct ha_symbol *holder = ha_image_symbol_at(binary->image, address, HA_LATEST);
    uint64_t offset = holder ? address - holder->address : 0;
    return holder && !holder->filler && offset < holder->size ? holder->size - offset : UINT64_MAX;
}

static void find_bounds(const struct ha_binary *binary, const struct ha_section *section,
                        struct ha_data *data)
{
    const struct ha_mark *mark = ha_binary_mark_at(binary, data->address);
    size_t next = ha_vec_first_from(&binary->marks, data->address + 1);
    uint64_t merged = binary->image->relocatable ? merged_size(section, data->address) : 0;
    if (ha_section_is_got(section)) {
        /* A thread-local variable has two cells, of which the first holds a module's number. */
        bool is_pair = is_module_cell(binary, data->address);
        data->size = (1u + is_pair) * binary->file.word_size;
    } else if (ha_go_type_at(binary, data->address).size) {
        data->size = ha_go_type_head_size(&binary->file);
    } else if (ha_go_is_function_value(binary, data->address)) {
        data->size = binary->file.word_size;
    } else if (ha_mark_is_one_object(mark) && ha_section_holds(section, mark->address)) {
        data->address = mark->address;
        data->size = mark->size;
    } else if (merged) {
        data->size = merged;
    } else {
        data->bounds = HA_DATA_OPEN;
        data->size = next < binary->marks.count ? binary->marks.items[next].address - data->address
                                                : UINT64_MAX;
        data->size = HA_MIN(data->size, size_among_code(binary, section, data->address));
    }
    data->size = HA_MIN(data->size, section->size - (data->address - section->address));
}

static bool is_cell_of_object(const struct ha_binary *binary, uint64_t address)
{
    return binary->image->relocatable && ha_object_symbol_of_cell(binary, address) != HA_NONE &&
           ha_object_symbol_of_cell(binary, address);
}

/* Unwind tables, .dynamic and the cell at the start of the GOT only describe the file's layout. */
static bool is_linkers_own(const struct ha_binary *binary, const struct ha_section *section,
                           uint64_t address)
{
    return section->type == SHT_DYNAMIC || ha_str_starts(ha_str_of(section->name), ".eh_frame") ||
           ha_str_starts(ha_str_of(section->name), ".ARM.exidx") ||
           (ha_section_is_got(section) &&
            address == ha_elf_dynamic_value(&binary->file, DT_PLTGOT));
}

static void find_data(const struct ha_view *view, uint64_t address, struct ha_data *data)
{
    static const uint8_t empty_cell[8];
    const struct ha_binary *binary = view->self;
    address = binary->image->relocatable ? ha_object_to_layout(view, address) : address;
    const struct ha_section *section = ha_elf_section_at(&binary->file, address);
    *data = (struct ha_data){address};
    if (is_cell_of_object(binary, address))
        *data = (struct ha_data){address, binary->file.word_size, HA_DATA_WHOLE, true,
                                 .bytes = empty_cell};
    if (!section || is_linkers_own(binary, section, address))
        return;
    find_bounds(binary, section, data);
    data->is_plain = ha_str_starts(ha_str_of(section->name), ".rodata");
    data->section_start = section->address;
    data->section_end = section->address + section->size;
    struct ha_cursor bytes = ha_elf_bytes_at(&binary->file, data->address);
    data->bytes = ha_read_bytes(&bytes, data->size);
    data->is_constant =
        section->type != SHT_NOBITS && ha_binary_is_constant(binary, section, address);
}

typedef HA_VEC(struct ha_data_link) link_list;

/* A distance in a table counts from the table's start. */
static bool target_of(const struct ha_binary *binary, const struct ha_relocation *relocation,
                      uint64_t table, struct ha_data_link *link, int64_t *addend)
{
    struct ha_relocation_kind kind = ha_relocation_kind_of(&binary->file, relocation->type);
    if (!ha_field_is_integer(kind.field) || kind.formula == HA_FORMULA_SUBTRACT)
        return false;
    *addend = ha_relocation_addend(&binary->file, relocation, kind,
                                   ha_elf_bytes_at(&binary->file, relocation->address));
    if (kind.formula == HA_FORMULA_FROM_PLACE)
        *addend = (int64_t)((uint64_t)*addend - (relocation->address - table));
    uint64_t target = ha_object_symbol_address(binary, relocation->symbol) + (uint64_t)*addend;
    *link = (struct ha_data_link){
        relocation->address - table, kind.field, {HA_USE_VALUE, true, .address = target}};
    return true;
}

static ha_error *add_relocated_links(const struct ha_view *view, const struct ha_data *data,
                                     struct ha_arena *arena, link_list *links)
{
    const struct ha_binary *binary = view->self;
    struct ha_data_link link = {.size = binary->file.word_size, .to = {HA_USE_VALUE, true}};
    int64_t addend;
    if (is_cell_of_object(binary, data->address)) {
        uint32_t symbol = ha_object_symbol_of_cell(binary, data->address);
        link.to.address = ha_object_symbol_address(binary, symbol);
        TRY(ha_object_name_symbol(view, symbol, 0, HA_USE_VALUE, arena, &link.to.to));
        NEED(ha_vec_push(links, link));
    }
    for (size_t i = ha_vec_first_from(&binary->relocations, data->address);
         i < binary->relocations.count &&
         binary->relocations.items[i].address - data->address < data->size;
         i++) {
        const struct ha_relocation *relocation = &binary->relocations.items[i];
        if (!target_of(binary, relocation, data->address, &link, &addend))
            continue;
        TRY(ha_object_name_symbol(view, relocation->symbol, addend, HA_USE_VALUE, arena,
                                  &link.to.to));
        NEED(ha_vec_push(links, link));
    }
    return NULL;
}

/* A position-independent file's pointers all have relocations, though perhaps packed ones. */
static bool holds_pointer(const struct ha_binary *binary, const struct ha_section *section,
                          uint64_t address, struct ha_pointer *pointer)
{
    bool may_move = binary->image->position_independent;
    if (may_move && !(section->flags & SHF_WRITE))
        return false;
    *pointer = ha_binary_pointer_at(binary, address);
    if (pointer->is_relocated)
        return true;
    return pointer->has_target && (may_move ? ha_binary_is_packed_pointer(binary, address)
                                            : pointer->target >= LOWEST_POINTER);
}

/* See struct ha_data_link. */
static uint64_t depth_of(const struct ha_view *view, const struct ha_reference *to)
{
    const struct ha_binary *binary = view->self;
    struct ha_cursor before = ha_elf_bytes_at(&binary->file, to->address - 1);
    bool is_start =
        to->to.kind == HA_REFERENT_STRING ? !ha_read_u8(&before) : to->to.name && !to->to.offset;
    struct ha_place place;
    return is_start || !ha_binary_place(view, to->address, &place) ? 0 : place.before.distance + 1;
}

static ha_error *add_loaded_links(const struct ha_view *view, const struct ha_data *data,
                                  struct ha_arena *arena, link_list *links)
{
    const struct ha_binary *binary = view->self;
    const struct ha_section *section = ha_elf_section_at(&binary->file, data->address);
    unsigned word = binary->file.word_size;
    for (uint64_t offset = -data->address % word; offset + word <= data->size; offset += word) {
        struct ha_pointer pointer;
        if (!holds_pointer(binary, section, data->address + offset, &pointer))
            continue;
        struct ha_data_link link = {
            offset,
            word,
            {HA_USE_VALUE, pointer.has_target, .address = pointer.target, {HA_REFERENT_UNNAMED}}};
        TRY(ha_binary_name_pointer(view, data->address + offset, false, arena, &link.to.to));
        if (!pointer.is_relocated && !binary->image->position_independent)
            link.depth = depth_of(view, &link.to);
        NEED(ha_vec_push(links, link));
    }
    return NULL;
}

/* Cells of the GOT that hold no pointer hold the place of a thread-local variable, or 0. */
static ha_error *add_thread_link(const struct ha_binary *binary, const struct ha_data *data,
                                 struct ha_arena *arena, link_list *links)
{
    const struct ha_section *section = ha_elf_section_at(&binary->file, data->address);
    unsigned word = binary->file.word_size;
    bool is_pair = data->size == 2 * (uint64_t)word;
    struct ha_referent distance = {0};
    struct ha_data_link link = {is_pair ? word : 0, word, {HA_USE_VALUE}};
    if (!ha_section_is_got(section) || data->size < word)
        return NULL;
    TRY(ha_binary_name_thread_local(binary, data->address,
                                    is_pair ? HA_USE_THREAD_PAIR : HA_USE_THREAD_CELL, arena,
                                    &distance));
    if (distance.kind && (distance.offset || is_pair))
        TRY(ha_binary_name_thread_local(binary, (uint64_t)distance.offset, HA_USE_THREAD, arena,
                                        &link.to.to));
    NEED(!link.to.to.kind || ha_vec_push(links, link));
    return NULL;
}

static ha_error *add_links(const struct ha_view *view, struct ha_arena *arena, struct ha_data *data)
{
    const struct ha_binary *binary = view->self;
    HA_AUTO_FREE link_list links = {0};
    TRY((binary->image->relocatable ? add_relocated_links : add_loaded_links)(view, data, arena,
                                                                              &links));
    if (!links.count && !binary->image->relocatable)
        TRY(add_thread_link(binary, data, arena, &links));
    data->link_count = (uint32_t)links.count;
    NEED(data->links = ha_arena_vec(arena, &links));
    return NULL;
}

static ha_error *list_loaded_targets(const struct ha_binary *binary,
                                     const struct ha_section *section, ha_address_list *targets)
{
    unsigned word = binary->file.word_size;
    if (binary->image->position_independent && !(section->flags & SHF_WRITE))
        return NULL;
    for (uint64_t offset = -section->address % word; offset + word <= section->bytes.left;
         offset += word) {
        struct ha_pointer pointer;
        if (holds_pointer(binary, section, section->address + offset, &pointer) &&
            pointer.has_target)
            NEED(ha_vec_push(targets, pointer.target));
    }
    return NULL;
}

static ha_error *list_targets(const struct ha_view *view, ha_address_list *targets)
{
    const struct ha_binary *binary = view->self;
    if (!binary->image->relocatable) {
        ha_vec_each (loaded, &binary->file.loaded) {
            if (loaded->section->type == SHT_PROGBITS && !ha_section_is_code(loaded->section))
                TRY(list_loaded_targets(binary, loaded->section, targets));
        }
        return NULL;
    }
    ha_vec_each (relocation, &binary->relocations) {
        struct ha_data_link link;
        int64_t addend;
        const struct ha_section *section = ha_elf_section_at(&binary->file, relocation->address);
        if (section && !ha_section_is_code(section) &&
            ha_relocation_kind_of(&binary->file, relocation->type).formula == HA_FORMULA_ABSOLUTE &&
            target_of(binary, relocation, relocation->address, &link, &addend))
            NEED(ha_vec_push(targets, link.to.address));
    }
    return NULL;
}

const struct ha_data_ops ha_binary_data_ops = {find_data, add_links, list_targets};

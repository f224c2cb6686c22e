/* What an instruction of an object file refers to, by the relocation that will complete it. */
#include "image/elf/object.h"
#include "image/elf/relocation.h"
#include "image/sort.h"

enum { MAX_RELOCATIONS_OF_A_ROW = 8 };

struct site {
    const struct ha_view *view;
    const struct ha_binary *binary;
    uint64_t start, end; /* of the row, in the layout */
    const struct ha_relocation *relocation;
    struct ha_relocation_kind kind;
};

/* Finds the first relocation from `from` up to `to` that refers to something. */
static bool find(struct site *site, uint64_t from, uint64_t to)
{
    const struct ha_binary *binary = site->binary;
    size_t first = ha_vec_first_from(&binary->relocations, from);
    size_t end = HA_MIN(binary->relocations.count, first + MAX_RELOCATIONS_OF_A_ROW);
    for (size_t i = first; i < end && binary->relocations.items[i].address < to; i++) {
        site->relocation = &binary->relocations.items[i];
        site->kind = ha_relocation_kind_of(&binary->file, site->relocation->type);
        if (site->kind.formula != HA_FORMULA_HINT)
            return true;
    }
    return false;
}

static enum ha_use use_of(const struct site *site)
{
    const struct ha_elf_file *file = &site->binary->file;
    struct ha_relocated_row row = {ha_elf_bytes_at(file, site->start), site->end - site->start,
                                   (int64_t)(site->relocation->address - site->start), site->kind};
    return file->linking->use_of ? file->linking->use_of(&row) : site->kind.use;
}

/* False if the addend also holds the distance to some instruction, as in an Arm literal. */
static bool offset_from_symbol(const struct site *site, enum ha_use use, int64_t *offset)
{
    const struct ha_relocation *relocation = site->relocation;
    *offset = ha_relocation_addend(&site->binary->file, relocation, site->kind,
                                   ha_elf_bytes_at(&site->binary->file, relocation->address));
    if (site->kind.formula != HA_FORMULA_FROM_PLACE || !ha_field_is_integer(site->kind.field))
        return true;
    const struct ha_linking *linking = site->binary->file.linking;
    *offset = (int64_t)((uint64_t)*offset + site->end - relocation->address);
    return relocation->address > site->start && linking->counts_from_end &&
           linking->counts_from_end(use);
}

static ha_error *refer(const struct site *site, struct ha_arena *arena,
                       struct ha_reference *reference)
{
    const struct ha_binary *binary = site->binary;
    uint32_t index = site->relocation->symbol;
    struct ha_elf_symbol symbol = ha_elf_symbol(&binary->relocation_symbols, index);
    enum ha_use use = reference->use = use_of(site);
    if (site->kind.formula == HA_FORMULA_CELL || site->kind.formula == HA_FORMULA_CELL_FROM_GOT) {
        reference->has_address = true;
        reference->address = ha_object_cell_address(binary, index);
        return ha_object_name_cell(site->view, index, use, arena, &reference->to);
    }
    int64_t offset = 0;
    if (strcmp(symbol.name, HA_GOT_NAME) != 0 && !offset_from_symbol(site, use, &offset)) {
        reference->to.kind = HA_REFERENT_UNNAMED;
        return symbol.type == STT_SECTION
                   ? NULL
                   : ha_object_name_symbol(site->view, index, 0, use, arena, &reference->to);
    }
    if (site->kind.field == HA_FIELD_RISCV_CALL)
        use = HA_USE_BRANCH;
    if (site->kind.formula != HA_FORMULA_OTHER && !symbol.absolute) {
        uint64_t thumb_bit = use == HA_USE_BRANCH ? ha_traits_of(binary->image->arch)->mode_bit : 0;
        reference->has_address = true;
        reference->address = ha_object_from_layout(
            site->view, (ha_object_symbol_address(binary, index) + (uint64_t)offset) & ~thumb_bit);
    }
    return ha_object_name_symbol(site->view, index, offset, use, arena, &reference->to);
}

/* An x86 instruction can store one address at another: the name then holds both. */
static ha_error *add_second(struct site *site, struct ha_arena *arena, struct ha_referent *first)
{
    struct ha_reference second = {0};
    if (!ha_traits_of(site->binary->image->arch)->wide_operands ||
        !find(site, site->relocation->address + 1, site->end))
        return NULL;
    TRY(refer(site, arena, &second));
    if (!first->name || !second.to.name)
        return NULL;
    HA_AUTO_FREE struct ha_buffer both = {0};
    ha_put_referent_name(&both, first);
    ha_put(&both, ", ");
    ha_put_referent_name(&both, &second.to);
    *first =
        (struct ha_referent){HA_REFERENT_DATA, .name = ha_arena_str(arena, ha_buffer_str(&both))};
    NEED(first->name && !both.failed);
    return NULL;
}

static bool find_for_row(struct site *site)
{
    unsigned lead = site->binary->file.linking->call_lead;
    if (!find(site, site->start, site->end))
        return lead && find(site, site->start - lead, site->start - lead + 1) &&
               site->kind.field == HA_FIELD_RISCV_CALL;
    if (site->kind.formula != HA_FORMULA_LOW_PART)
        return true;
    uint64_t high_part = ha_object_symbol_address(site->binary, site->relocation->symbol) +
                         (uint64_t)site->relocation->addend;
    return find(site, high_part, high_part + 1);
}

ha_error *ha_object_site(const struct ha_view *view, uint64_t address, size_t size,
                         struct ha_arena *arena, struct ha_reference *reference)
{
    uint64_t start = ha_object_to_layout(view, address);
    struct site site = {view, view->self, start, start + size};
    if (!find_for_row(&site))
        return NULL;
    TRY(refer(&site, arena, reference));
    return add_second(&site, arena, &reference->to);
}


#include "image/elf/relocation.h"

struct ha_relocation_kind ha_relocation_kind_of(const struct ha_elf_file *file, uint32_t type)
{
    for (const struct ha_relocation_kind *kind = file->linking->relocations;
         kind && kind->first_type; kind++) {
        if (type >= kind->first_type && type <= kind->last_type)
            return *kind;
    }
    return (struct ha_relocation_kind){.formula = type ? HA_FORMULA_OTHER : HA_FORMULA_HINT,
                                       .use = HA_USE_VALUE};
}

int64_t ha_relocation_addend(const struct ha_elf_file *file, const struct ha_relocation *relocation,
                             struct ha_relocation_kind kind, struct ha_cursor place)
{
    if (relocation->has_addend)
        return relocation->addend;
    if (ha_field_is_integer(kind.field))
        return ha_sign_extend(ha_read_uint(&place, kind.field), 8 * kind.field);
    return file->linking->addend_in ? file->linking->addend_in(kind.field, ha_read_u32(&place)) : 0;
}

bool ha_relocation_apply(const struct ha_elf_file *file, const struct ha_relocation *relocation,
                         struct ha_relocation_terms terms, uint8_t *bytes, size_t size)
{
    struct ha_relocation_kind kind = ha_relocation_kind_of(file, relocation->type);
    if (kind.formula == HA_FORMULA_HINT)
        return true;
    if (!ha_field_is_integer(kind.field) || kind.field > size || kind.formula == HA_FORMULA_OTHER)
        return false;
    struct ha_cursor place = {bytes, size, file->bytes.big_endian};
    uint64_t addend = (uint64_t)ha_relocation_addend(file, relocation, kind, place);
    uint64_t stored = ha_read_uint(&place, kind.field), sum = terms.symbol + addend;
    const uint64_t results[] = {
        [HA_FORMULA_ABSOLUTE] = sum,
        [HA_FORMULA_FROM_PLACE] = sum - terms.place,
        [HA_FORMULA_FROM_GOT] = sum - terms.got,
        [HA_FORMULA_CELL] = terms.cell + addend - terms.place,
        [HA_FORMULA_CELL_FROM_GOT] = terms.cell + addend - terms.got,
        [HA_FORMULA_ADD] = stored + sum,
        [HA_FORMULA_SUBTRACT] = stored - sum,
    };
    for (unsigned i = 0; i < kind.field; i++)
        bytes[place.big_endian ? kind.field - 1 - i : i] =
            (uint8_t)(results[kind.formula] >> 8 * i);
    return true;
}

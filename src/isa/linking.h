/* What linkers write for an instruction set: relocations, PLT entries and padding. */
#pragma once

#include "base/cursor.h"
#include "model/arch.h"
#include "model/reference.h"

/* S is the symbol, A the addend, P the place, GOT the table and G the symbol's cell in it. */
enum ha_formula {
    HA_FORMULA_OTHER,         /* refers to S + A, in a way that gives no address, as TLS does */
    HA_FORMULA_HINT,          /* refers to nothing */
    HA_FORMULA_ABSOLUTE,      /* S + A */
    HA_FORMULA_FROM_PLACE,    /* S + A - P */
    HA_FORMULA_FROM_GOT,      /* S + A - GOT */
    HA_FORMULA_CELL,          /* G + A - P, or a part of G */
    HA_FORMULA_CELL_FROM_GOT, /* G + A - GOT */
    HA_FORMULA_ADD,           /* what is there + S + A */
    HA_FORMULA_SUBTRACT,      /* what is there - S - A */
    HA_FORMULA_LOW_PART,      /* RISC-V: finishes the relocation that is at S */
};

/* Where the result goes, which is also where a relocation without an addend keeps it. */
enum ha_field {
    HA_FIELD_INSTRUCTION = 0,
    /* 1 to 8: an integer of that many bytes */
    HA_FIELD_ARM_BRANCH = 9,
    HA_FIELD_ARM_MOVE,
    HA_FIELD_THUMB_BRANCH,
    HA_FIELD_THUMB_MOVE,
    HA_FIELD_RISCV_CALL, /* an auipc and the jalr after it */
};

struct ha_relocation_kind {
    uint16_t first_type, last_type;
    uint8_t formula; /* enum ha_formula */
    uint8_t field;   /* enum ha_field */
    uint8_t use;     /* enum ha_use; on x86 the instruction tells instead */
};

static inline bool ha_field_is_integer(unsigned field)
{
    return field >= 1 && field <= 8;
}

#define HA_RELOCATIONS(first, last, formula, field, use)       \
    {                                                          \
        first, last, HA_FORMULA_##formula, field, HA_USE_##use \
    }
#define HA_RELOCATION(type, formula, field, use) HA_RELOCATIONS(type, type, formula, field, use)

/* An instruction of an object file, and a relocation in it. */
struct ha_relocated_row {
    struct ha_cursor bytes; /* from the instruction's start */
    size_t size;
    int64_t place; /* of the relocation, from that start */
    struct ha_relocation_kind kind;
};

/* The byte at `offset` from the instruction's start, or 0. */
static inline uint8_t ha_relocated_byte(const struct ha_relocated_row *row, int64_t offset)
{
    struct ha_cursor byte = ha_cursor_at(row->bytes, (uint64_t)offset, 1);
    return ha_read_u8(&byte);
}

/* An entry of a procedure linkage table, while it is read. */
struct ha_plt_entry {
    uint64_t address;
    struct ha_cursor code; /* a reader steps over what it recognises */
    uint64_t got;
    uint64_t cell; /* that it jumps through */
    bool thumb;
};

/* Steps over `size` bytes if, as a number, they equal `value` in the bits of `mask`. */
bool ha_plt_accept(struct ha_plt_entry *entry, size_t size, uint32_t mask, uint32_t value,
                   uint32_t *found);
bool ha_plt_accept_exactly(struct ha_plt_entry *entry, size_t size, uint32_t value);

struct ha_filler {
    const char *bytes;
    size_t size;
};

#define HA_FILLER(bytes)         \
    {                            \
        bytes, sizeof(bytes) - 1 \
    }

/* Steps over one of the fillers, which end with an empty one. */
bool ha_skip_filler(const struct ha_filler *fillers, struct ha_cursor *bytes);

/* How the names of the functions start that give 32-bit x86 its pc. */
#define HA_PC_THUNK_NAME "__x86.get_pc_thunk"

/* By its first four bytes: "mov REGISTER, [esp]" and "ret". */
static inline bool ha_is_pc_thunk(uint32_t code)
{
    return (code & 0xffffc7ff) == 0xc324048b;
}

enum { HA_VARIABLES_BELOW = -1 };

/* Functions that an instruction set has no need of are NULL. */
struct ha_linking {
    const struct ha_relocation_kind *relocations; /* ends with zero */
    /* The loader's relocation types */
    uint32_t relative, resolved_by_function, jump_slot;
    /* The bytes between the thread pointer and a program's variables, or HA_VARIABLES_BELOW. */
    int thread_header;
    unsigned thread_bias; /* what __tls_get_addr adds to the offset that it is given */

    /* How the instruction uses what the relocation refers to, where the type does not tell. */
    enum ha_use (*use_of)(const struct ha_relocated_row *row);
    /* Whether a distance in the instruction, with this use, counts from the instruction's end. */
    bool (*counts_from_end)(enum ha_use use);
    /* The addend that a field other than an integer holds in the instruction's `bits`. */
    int64_t (*addend_in)(enum ha_field field, uint32_t bits);
    /* A call is two instructions, whose first has the relocation and is this long; else 0. */
    unsigned call_lead;

    bool (*read_plt_entry)(struct ha_plt_entry *entry);
    unsigned plt_alignment;

    const struct ha_filler *fillers;
    /* How many of the first bytes are padding. Without it, those that `fillers` cover. */
    size_t (*padding_size)(struct ha_cursor bytes);
    /* Code may start with what looks like filler, so padding before it is whole words. */
    bool pads_by_words;

    /* A signal trampoline's unwind entry starts a byte early, in the instruction before. */
    bool has_early_signal_frames;
    const char *global_pointer_symbol; /* whose address a register holds throughout, or NULL */
};

/* The headers of an ELF file, and checked access to its sections and their tables. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/vec.h"
#include "isa/descriptor.h"

#include <gelf.h>

enum { HA_MAX_BUILD_ID_BYTES = 64 };

struct ha_section {
    const char *name;
    uint32_t type, link, info;
    uint64_t flags, entry_size;
    uint64_t address; /* in an object file, its place in a layout that is made up here */
    uint64_t size;
    struct ha_cursor bytes; /* fewer than `size` if the file does not hold them */
};

struct ha_loaded_section {
    uint64_t address;
    const struct ha_section *section;
};

struct ha_elf_file {
    struct ha_cursor bytes;
    GElf_Ehdr header;
    unsigned word_size;
    const struct ha_linking *linking; /* of its machine */
    bool cut_off;
    bool has_inferred_sections; /* the file lists none, so they were made from its segments */
    HA_VEC(GElf_Phdr) segments;
    HA_VEC(struct ha_section) sections;
    HA_VEC(struct ha_loaded_section) loaded; /* by address */
    struct ha_cursor dynamic;
    uint8_t build_id[HA_MAX_BUILD_ID_BYTES];
    size_t build_id_size;
    uint64_t layout_end; /* of an object file: where its made-up layout ends */
};

/* An entry of a symbol table. */
struct ha_elf_symbol {
    const char *name;
    uint64_t address; /* with the Thumb bit; in an object file, in the made-up layout */
    uint64_t size;
    const struct ha_section *section; /* NULL if it is undefined, absolute or common */
    uint8_t type, binding;
    bool absolute;
};

struct ha_symbol_table {
    const struct ha_elf_file *file;
    struct ha_cursor entries, names, wide_indexes, versions;
    size_t count;
};

/* An entry of a relocation section. */
struct ha_relocation {
    uint64_t address;
    int64_t addend;
    uint32_t type, symbol;
    bool has_addend; /* else it is stored at the place */
};

/* A libelf handle on bytes that outlive it, or NULL if it refuses them. Fails only for memory. */
HA_CHECKED ha_error *ha_libelf_open(const void *bytes, size_t size, Elf **elf);

static inline void ha_libelf_close(Elf **elf)
{
    elf_end(*elf);
}

/* Ends a string table at its last NUL, so that any offset into it gives a whole string. */
struct ha_cursor ha_whole_strings(const struct ha_section *section);
const char *ha_string_at(struct ha_cursor table, uint64_t offset);

/* These give NULL if there is none. */
const struct ha_section *ha_elf_section(const struct ha_elf_file *file, uint64_t index);
const struct ha_section *ha_elf_section_named(const struct ha_elf_file *file, const char *name);
const struct ha_section *ha_elf_section_of_type(const struct ha_elf_file *file, uint32_t type);
const struct ha_section *ha_elf_section_at(const struct ha_elf_file *file, uint64_t address);
const GElf_Phdr *ha_elf_segment_of_type(const struct ha_elf_file *file, uint32_t type);

/* From `address` to the end of its section; a failed cursor if nothing is there. */
struct ha_cursor ha_elf_bytes_at(const struct ha_elf_file *file, uint64_t address);
/* The value of an entry of the dynamic section, or 0. */
uint64_t ha_elf_dynamic_value(const struct ha_elf_file *file, uint64_t tag);
/* Empty if the file has none. */
static inline struct ha_cursor ha_elf_build_id(const struct ha_elf_file *file)
{
    return ha_cursor_of(file->build_id, file->build_id_size);
}

/* In lower-case hex; NULL without memory. */
HA_CHECKED const char *ha_build_id_text(struct ha_arena *arena, struct ha_cursor id);

/* An empty table for a NULL section. */
struct ha_symbol_table ha_elf_symbol_table(const struct ha_elf_file *file,
                                           const struct ha_section *section);
/* A nameless, undefined symbol for an index that is out of range. */
struct ha_elf_symbol ha_elf_symbol(const struct ha_symbol_table *table, size_t index);

size_t ha_elf_relocation_count(const struct ha_elf_file *file, const struct ha_section *section);
/* Of `count` that are in order, the first whose address is not below this one. */
size_t ha_elf_first_relocation(const struct ha_elf_file *file, const struct ha_section *section,
                               size_t count, uint64_t address);
struct ha_relocation ha_elf_relocation(const struct ha_elf_file *file,
                                       const struct ha_section *section, size_t index);

static inline bool ha_section_holds(const struct ha_section *section, uint64_t address)
{
    return address - section->address < section->size;
}

static inline bool ha_section_is_code(const struct ha_section *section)
{
    return (section->flags & SHF_EXECINSTR) != 0;
}

/* Not the linker's own sections, such as .plt and .init. */
static inline bool ha_section_holds_functions(const struct ha_section *section)
{
    return ha_section_is_code(section) &&
           (section->name[0] != '.' || strcmp(section->name, ".text") == 0);
}

/* Whether the bytes occur within the first `limit` of the section, which may be NULL. */
static inline bool ha_section_contains(const struct ha_section *section, size_t limit,
                                       const char *bytes, size_t size)
{
    return section && section->bytes.left &&
           memmem(section->bytes.next, HA_MIN(section->bytes.left, limit), bytes, size);
}

static inline bool ha_section_is_got(const struct ha_section *section)
{
    return strncmp(section->name, ".got", 4) == 0 || strncmp(section->name, ".igot", 5) == 0;
}

static inline bool ha_section_is_relocations(const struct ha_section *section)
{
    return section->type == SHT_REL || section->type == SHT_RELA;
}

static inline bool ha_elf_is_object(const struct ha_elf_file *file)
{
    return file->header.e_type == ET_REL;
}

/* For a 32-bit Arm file. A library has no entry point to tell by, and Thumb is the usual choice. */
static inline bool ha_elf_is_mostly_thumb(const struct ha_elf_file *file)
{
    return file->header.e_entry % 2 || !file->header.e_entry;
}

/* Cuts an address down to the file's width. */
static inline uint64_t ha_elf_wrap(const struct ha_elf_file *file, uint64_t address)
{
    return file->word_size == 4 ? (uint32_t)address : address;
}

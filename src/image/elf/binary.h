/* What the parts of the ELF reader share: the state behind one image's view. */
#pragma once

#include "image/elf/headers.h"
#include "image/elf/unwind.h"
#include "model/image.h"
#include "model/options.h"

#define HA_CLONES_END_NAME "__TMC_END__"
#define HA_GOT_NAME "_GLOBAL_OFFSET_TABLE_"

/* A name that the symbol tables give to an address. */
struct ha_mark {
    uint64_t address;
    uint64_t size;    /* 0 if unknown */
    const char *name; /* NULL for a PLT entry whose target has none */
    uint32_t aliases; /* where its other names start in `alias_lists`, or HA_NONE */
    uint8_t type, binding;
    bool thumb : 1;
    bool old_version : 1; /* kept only for programs that were linked long ago */
    const char *file;     /* of a local name: the source file that the table states, or NULL */
};

typedef HA_VEC(struct ha_mark) ha_mark_list;

/* From here on a section holds this instruction set, or data: a mapping symbol. */
struct ha_mode {
    uint64_t address;
    enum ha_arch arch;
};

/* One entry of a table of packed relative relocations: a bit for each word from `address` on. */
struct ha_packed_run {
    uint64_t address, words;
};

/* A separate debug file. Zero is none. */
struct ha_debug_file {
    struct ha_blob blob;
    struct ha_elf_file file;
};

/* Where a Go program's parts are, as its runtime knows it; else zeros. */
struct ha_go_module {
    uint64_t text, types, types_end;
};

/* Addresses in here are link-time ones, or those of an object file's made-up layout. */
struct ha_binary {
    struct ha_image *image;
    const ha_options *options;
    struct ha_elf_file file;
    struct ha_debug_file debug;
    struct ha_dwarf *dwarf;

    _Atomic(char *)
        *plain_names;   /* of each symbol, demangled on first use, since most are called often */
    ha_mark_list marks; /* by address, one for each */
    ha_mark_list
        thread_marks; /* of a linked file; their addresses are offsets in its TLS segment */
    HA_VEC(const char *) alias_lists;
    HA_VEC(struct ha_mode) modes; /* by address */

    struct ha_symbol_table relocation_symbols;
    HA_VEC(struct ha_relocation) relocations; /* by address */
    /* The linker sorts the many relative relocations, so they are searched where they are. */
    const struct ha_section *relative_section;
    size_t relative_count;
    HA_VEC(struct ha_packed_run) packed; /* by address */

    uint64_t clones_end; /* where HA_CLONES_END_NAME is, or 0 */
    struct ha_go_module go_module;
    bool skips_padding;       /* small gaps between functions are left without a symbol */
    bool has_local_symbols;   /* so every variable has a mark */
    bool holds_nameless_rust; /* it is stripped, and any function without a name may be Rust */
    bool has_counted_strings; /* its strings do not end in a NUL */
};

/* debug_file.c */
void ha_debug_file_deinit(struct ha_debug_file *debug);
/* Fills `binary->debug`, if a matching file is found. */
HA_CHECKED ha_error *ha_binary_find_debug_file(struct ha_binary *binary,
                                               struct ha_warnings *warnings);
/*
 * The file that `user`, the binary's own file or its debug file, names in .gnu_debugaltlink, if
 * any.
 */
HA_CHECKED ha_error *ha_binary_find_shared_debug_file(const struct ha_binary *binary,
                                                      const struct ha_elf_file *user,
                                                      struct ha_debug_file *shared);

/* attributes.c: sets the image's instruction set and features. */
HA_CHECKED ha_error *ha_binary_read_attributes(struct ha_binary *binary);

/* marks.c */
HA_CHECKED ha_error *ha_binary_read_marks(struct ha_binary *binary);
/* The mark that starts at `address` or covers it, or NULL. */
const struct ha_mark *ha_binary_mark_at(const struct ha_binary *binary, uint64_t address);
/* `name` without "@VERSION"; NULL without memory. */
HA_CHECKED const char *ha_without_version(struct ha_arena *arena, const char *name);

/* go.c */
/* NULL unless the file is a Go program. */
const struct ha_section *ha_go_function_table(const struct ha_elf_file *file);
/* Sets `go_module`, if the program is of Go 1.18 or later. Needs the relocations. */
void ha_binary_read_go_module(struct ha_binary *binary);
/* Adds a mark for each function in it, if it is of Go 1.18 or later. */
HA_CHECKED ha_error *ha_binary_read_go_marks(struct ha_binary *binary);

/* go_types.c */
/* The name of the type whose descriptor starts there; else nothing. */
ha_str ha_go_type_at(const struct ha_binary *binary, uint64_t address);
/* Whether the word there is all that a closure without variables has: a function's address. */
bool ha_go_is_function_value(const struct ha_binary *binary, uint64_t address);
/* How much of a descriptor depends on the type alone. */
size_t ha_go_type_head_size(const struct ha_elf_file *file);

/* haskell.c: in a file of GHC's, adds modes for its tables and ranges for its closures' code. */
HA_CHECKED ha_error *ha_binary_read_haskell_tables(struct ha_binary *binary, ha_range_list *ranges);

/* pointers.c */

/* What a cell holds once the file is loaded. */
struct ha_pointer {
    bool has_target;
    uint64_t target;
    const char *name;  /* of the symbol that the loader looks up, or NULL */
    int64_t offset;    /* from that symbol */
    bool is_code;      /* that symbol is a function */
    bool is_relocated; /* else it may be a number that only looks like an address */
};

HA_CHECKED ha_error *ha_binary_read_relocations(struct ha_binary *binary);
bool ha_binary_find_relocation(const struct ha_binary *binary, uint64_t address,
                               struct ha_relocation *found);
struct ha_pointer ha_binary_pointer_at(const struct ha_binary *binary, uint64_t address);

/* Whether a packed relative relocation applies to the cell. */
bool ha_binary_is_packed_pointer(const struct ha_binary *binary, uint64_t address);

/* thread_locals.c: answers the uses from HA_USE_THREAD on. */
HA_CHECKED ha_error *ha_binary_name_thread_local(const struct ha_binary *binary, uint64_t address,
                                                 enum ha_use use, struct ha_arena *arena,
                                                 struct ha_referent *referent);

/* data.c */
extern const struct ha_data_ops ha_binary_data_ops;

/* plt.c: appends the entries of a section that is a procedure linkage table. */
HA_CHECKED ha_error *ha_binary_read_plt(struct ha_binary *binary, const struct ha_section *section,
                                        ha_mark_list *entries);
/* The name of what the code at `address` jumps to, if it has the shape of such an entry. */
const char *ha_binary_plt_target(const struct ha_binary *binary, uint64_t address);

/* modes.c */

/* Sets the instruction set and the regions of a function that lies at `address`. */
HA_CHECKED ha_error *ha_binary_set_modes(struct ha_binary *binary, struct ha_symbol *symbol,
                                         uint64_t address, const struct ha_mark *mark);

bool ha_binary_has_data_at(const struct ha_binary *binary, uint64_t address);

/* functions.c: makes the image's symbols. */
HA_CHECKED ha_error *ha_binary_make_functions(struct ha_binary *binary);
/* parts.c: makes `f` and `f.cold` one symbol, before the image is indexed. */
HA_CHECKED ha_error *ha_join_cold_parts(struct ha_binary *binary);
/* namesakes.c: leaves a variant only to the functions that share their name. */
HA_CHECKED ha_error *ha_tell_namesakes_apart(struct ha_image *image);

/* names.c */

/* Whether its constants show that Rust's standard library is in it. */
bool ha_elf_holds_rust(const struct ha_elf_file *file);
/* Whether only the loader writes there. */
bool ha_binary_is_constant(const struct ha_binary *binary, const struct ha_section *section,
                           uint64_t address);
bool ha_binary_place(const struct ha_view *view, uint64_t address, struct ha_place *place);
bool ha_binary_read(const struct ha_view *view, uint64_t address, void *bytes, size_t size);
HA_CHECKED ha_error *ha_binary_name(const struct ha_view *view, uint64_t address, enum ha_use use,
                                    struct ha_arena *arena, struct ha_referent *referent);
/* These name an address in a section of data or of code; HA_REFERENT_UNNAMED if nothing does. */
HA_CHECKED ha_error *ha_binary_name_data(const struct ha_view *view,
                                         const struct ha_section *section, uint64_t address,
                                         enum ha_use use, struct ha_arena *arena,
                                         struct ha_referent *referent);
HA_CHECKED ha_error *ha_binary_name_code(const struct ha_view *view,
                                         const struct ha_section *section, uint64_t address,
                                         enum ha_use use, struct ha_arena *arena,
                                         struct ha_referent *referent);
/* Names what the cell at `address` points to. */
HA_CHECKED ha_error *ha_binary_name_pointer(const struct ha_view *view, uint64_t address,
                                            bool is_called, struct ha_arena *arena,
                                            struct ha_referent *referent);
/* Demangles `name`. */
HA_CHECKED ha_error *ha_refer_to(struct ha_arena *arena, enum ha_referent_kind kind,
                                 const char *name, int64_t offset, struct ha_referent *referent);
/* Turns the name of a thing, if it has one, into that of a nameless constant that points to it. */
HA_CHECKED ha_error *ha_refer_to_pointer(struct ha_arena *arena, struct ha_referent *referent);
/* Turns the name of a thing into that of the GOT cell that points to it. */
HA_CHECKED ha_error *ha_refer_to_got_cell(struct ha_arena *arena, struct ha_referent *referent);

static inline bool ha_mark_is_function(const struct ha_mark *mark)
{
    return mark->type == STT_FUNC || mark->type == STT_GNU_IFUNC;
}

/* Go has a few symbols, such as "type:*", that each hold all things of a kind. */
static inline bool ha_mark_is_one_object(const struct ha_mark *mark)
{
    return mark && mark->size && !ha_str_ends(ha_str_of(mark->name), "*");
}

/* How this file calls Thumb code. */
static inline enum ha_arch ha_binary_thumb(const struct ha_binary *binary)
{
    return binary->image->arch == HA_ARCH_CORTEX_M ? HA_ARCH_CORTEX_M : HA_ARCH_THUMB;
}

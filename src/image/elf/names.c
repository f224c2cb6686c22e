/* What is at an address of a linked file: a function, a variable, a GOT cell or a string. */
#include "base/demangle.h"
#include "base/limits.h"
#include "base/printable.h"
#include "image/elf/binary.h"
#include "image/sort.h"

#include <stdatomic.h>

/* In a fixed-address program, a value below this is more likely a number than an address. */
enum { LOWEST_LIKELY_ADDRESS = 0x10000, LOWEST_NAMED_VALUE = 0x100 };

static const struct ha_referent unnamed = {.kind = HA_REFERENT_UNNAMED};

/* RISC-V keeps small constants among its small variables, where only a lack of name tells them. */
static bool is_small_constant(const struct ha_binary *binary, const struct ha_section *section,
                              uint64_t address)
{
    return strcmp(section->name, ".sdata") == 0 && binary->has_local_symbols &&
           !ha_binary_mark_at(binary, address);
}

bool ha_binary_is_constant(const struct ha_binary *binary, const struct ha_section *section,
                           uint64_t address)
{
    if (!(section->flags & SHF_WRITE) || ha_section_is_got(section) ||
        is_small_constant(binary, section, address) ||
        strncmp(section->name, ".data.rel.ro", 12) == 0)
        return true;
    const GElf_Phdr *relro = ha_elf_segment_of_type(&binary->file, PT_GNU_RELRO);
    return relro && address - relro->p_vaddr < relro->p_memsz;
}

bool ha_binary_read(const struct ha_view *view, uint64_t address, void *bytes, size_t size)
{
    const struct ha_binary *binary = view->self;
    const struct ha_section *section = ha_elf_section_at(&binary->file, address);
    if (!section || ha_section_is_got(section) || !ha_binary_is_constant(binary, section, address))
        return false;
    /* Start-up code may set the other words of such a section, so only pointers count. */
    if (section->flags & SHF_WRITE && !is_small_constant(binary, section, address)) {
        struct ha_pointer pointer = ha_binary_pointer_at(binary, address);
        if (size != binary->file.word_size || !pointer.has_target || binary->image->big_endian)
            return false;
        memcpy(bytes, &pointer.target, size);
        return true;
    }
    return ha_copy_bytes(ha_elf_bytes_at(&binary->file, address), bytes, size);
}

/* A wide string starts so, and a table of small numbers. */
static bool starts_with_small_words(struct ha_cursor bytes, size_t size)
{
    uint64_t first = ha_read_uint(&bytes, size), second = ha_read_uint(&bytes, size);
    return first <= UINT8_MAX && second && second <= UINT8_MAX;
}

/* The printable, NUL-terminated text that the bytes start with, or NULL. */
static const char *text_at(struct ha_cursor bytes, bool is_packed)
{
    /* Other instruction sets align each string. */
    if (is_packed && starts_with_small_words(bytes, 4))
        return NULL;
    bytes.left = HA_MIN(bytes.left, HA_MAX_NAME_BYTES);
    ha_str text = ha_read_text(&bytes);
    return ha_reads_as_text(text) ? text.data : NULL;
}

bool ha_elf_holds_rust(const struct ha_elf_file *file)
{
    enum { SEARCHED_BYTES = 4 << 20 };
    static const char path[] = "library/core/src/";
    return ha_section_contains(ha_elf_section_named(file, ".rodata"), SEARCHED_BYTES, path,
                               sizeof path - 1);
}

/* Rust and Go keep a string's length elsewhere, so its text runs on into the next one. */
static bool has_c_strings(const struct ha_view *view)
{
    const struct ha_binary *binary = view->self;
    ha_str asker = ha_str_of(view->symbol ? view->symbol->name : "");
    bool is_rust = ha_str_starts(asker, "_R") ||
                   (ha_str_starts(asker, "_ZN") && ha_str_ends(asker, "E") && asker.size > 20 &&
                    ha_str_starts(ha_str_from(asker, asker.size - 20), "17h"));
    is_rust |= binary->holds_nameless_rust && view->symbol && view->symbol->positional;
    return !is_rust && !binary->has_counted_strings;
}

/* The bytes of an address such as 0x40655a are text too. lld starts 64-bit programs at 0x200000. */
static bool is_fixed_pointer(const struct ha_binary *binary, uint64_t address)
{
    if (binary->image->position_independent || address % binary->file.word_size)
        return false;
    struct ha_pointer pointer = ha_binary_pointer_at(binary, address);
    return pointer.has_target &&
           pointer.target >> 16 >= (binary->file.word_size == 8 ? 0x20 : 0x40);
}

/* Compilers give these strings numbered names, which say less than their text. */
static bool is_unnamed_literal(const struct ha_mark *mark)
{
    static const char *const prefixes[] = {"__func__.", "__FUNCTION__.", "__PRETTY_FUNCTION__."};
    return ha_str_starts_any(ha_str_of(mark->name), prefixes, HA_COUNT(prefixes)) || !mark->size;
}

ha_error *ha_refer_to(struct ha_arena *arena, enum ha_referent_kind kind, const char *name,
                      int64_t offset, struct ha_referent *referent)
{
    *referent = (struct ha_referent){kind, .name = ha_demangle(arena, name), .offset = offset};
    NEED(referent->name);
    return NULL;
}

/* The bytes there, if they read as text; else nothing. */
static ha_str counted_text(const struct ha_binary *binary, uint64_t address, uint64_t size)
{
    struct ha_cursor bytes = ha_elf_bytes_at(&binary->file, address);
    ha_str text = {(const char *)bytes.next, size};
    return size <= HA_MIN(bytes.left, HA_MAX_NAME_BYTES) && ha_reads_as_text(text) ? text
                                                                                   : (ha_str){0};
}

/* A constant that starts with a string's address and length, as a format's pieces do in Rust. */
static ha_error *name_slice(const struct ha_binary *binary, uint64_t address,
                            struct ha_arena *arena, struct ha_referent *referent)
{
    size_t word = binary->file.word_size;
    struct ha_pointer pointer = ha_binary_pointer_at(binary, address);
    struct ha_cursor length = ha_elf_bytes_at(&binary->file, address + word);
    uint64_t size = ha_read_uint(&length, word);
    ha_str text = counted_text(binary, pointer.target, pointer.has_target ? size : 0);
    if (!text.size)
        return NULL;
    *referent = (struct ha_referent){HA_REFERENT_STRING, .name = ha_arena_str(arena, text)};
    NEED(referent->name);
    return ha_refer_to_pointer(arena, referent);
}

/* rustc names a constant that two of its units share, anew in each build: "anon.HASH.3.llvm.N". */
static bool is_shared_constant(const struct ha_mark *mark)
{
    ha_str name = ha_str_of(mark->name);
    return ha_str_starts(name, "anon.") && ha_str_has(name, ".llvm.");
}

static ha_error *name_shared_constant(const struct ha_binary *binary, const struct ha_mark *mark,
                                      struct ha_arena *arena, struct ha_referent *referent)
{
    ha_str text = counted_text(binary, mark->address, HA_MIN(mark->size, HA_MAX_NAME_BYTES));
    if (!text.size)
        return name_slice(binary, mark->address, arena, referent);
    *referent = (struct ha_referent){HA_REFERENT_STRING, .name = ha_arena_str(arena, text)};
    NEED(referent->name);
    return NULL;
}

ha_error *ha_binary_name_data(const struct ha_view *view, const struct ha_section *section,
                              uint64_t address, enum ha_use use, struct ha_arena *arena,
                              struct ha_referent *referent)
{
    const struct ha_binary *binary = view->self;
    const struct ha_mark *mark = ha_binary_mark_at(binary, address);
    ha_str type = ha_go_type_at(binary, address);
    *referent = unnamed;
    if (type.size) {
        *referent = (struct ha_referent){
            HA_REFERENT_CLASS, .name = ha_arena_printf(arena, "type %.*s", HA_STR_ARGS(type))};
        NEED(referent->name);
        return NULL;
    }
    if (use == HA_USE_VALUE && ha_go_is_function_value(binary, address)) {
        TRY(ha_binary_name_pointer(view, address, false, arena, referent));
        return ha_refer_to_pointer(arena, referent);
    }
    if (mark && is_shared_constant(mark))
        return use == HA_USE_VALUE && address == mark->address
                   ? name_shared_constant(binary, mark, arena, referent)
                   : NULL;
    if ((!mark || is_unnamed_literal(mark)) && use == HA_USE_VALUE &&
        !(section->flags & SHF_WRITE) && section->type == SHT_PROGBITS && has_c_strings(view) &&
        !is_fixed_pointer(binary, address)) {
        const char *text = text_at(ha_elf_bytes_at(&binary->file, address),
                                   ha_traits_of(binary->image->arch)->wide_operands);
        if (text) {
            *referent = (struct ha_referent){HA_REFERENT_STRING, .name = text};
            return NULL;
        }
    }
    if (!mark && use == HA_USE_VALUE && !has_c_strings(view) &&
        ha_binary_is_constant(binary, section, address))
        return name_slice(binary, address, arena, referent);
    if (!mark)
        return NULL;
    return ha_refer_to(arena, HA_REFERENT_DATA, mark->name, (int64_t)(address - mark->address),
                       referent);
}

static ha_error *find_plain_name(const struct ha_binary *binary, const struct ha_symbol *symbol,
                                 struct ha_arena *arena, const char **name)
{
    _Atomic(char *) *known = &binary->plain_names[symbol - binary->image->symbols.items];
    if ((*name = *known))
        return NULL;
    NEED(*name = ha_demangle(arena, symbol->name));
    char *copy = *name == symbol->name ? NULL : strdup(*name), *none = NULL;
    if (!atomic_compare_exchange_strong(known, &none, copy))
        free(copy);
    return NULL;
}

static ha_error *refer_to_function(const struct ha_binary *binary, const struct ha_symbol *symbol,
                                   uint64_t offset, struct ha_arena *arena,
                                   struct ha_referent *referent)
{
    /* An Arm PLT entry has one way in for Thumb callers and another for Arm callers. */
    if (offset == 4 && symbol->regions && ha_str_ends(ha_str_of(symbol->name), "@plt"))
        offset = 0;
    *referent =
        (struct ha_referent){HA_REFERENT_CODE, symbol->positional, .offset = (int64_t)offset};
    return find_plain_name(binary, symbol, arena, &referent->name);
}

/* The function at an address of an executable section, or NULL. */
static const struct ha_symbol *function_at(const struct ha_binary *binary,
                                           const struct ha_section *section, uint64_t address)
{
    const struct ha_image *image = binary->image;
    if (!image->relocatable)
        return ha_image_symbol_at(image, address, HA_LATEST);
    const struct ha_symbol *symbols = image->symbols.items;
    size_t index = (size_t)(section - binary->file.sections.items);
    size_t after = HA_FIRST_WHERE(
        i, image->symbols.count,
        symbols[i].section > index ||
            (symbols[i].section == index && symbols[i].address > address - section->address));
    const struct ha_symbol *last = after ? &symbols[after - 1] : NULL;
    /* A cold part that was joined to its function leaves a hole. */
    return last && last->section == index &&
                   address - section->address - last->address <=
                       (last->part_offset ? last->part_offset : last->size)
               ? last
               : NULL;
}

ha_error *ha_binary_name_code(const struct ha_view *view, const struct ha_section *section,
                              uint64_t address, enum ha_use use, struct ha_arena *arena,
                              struct ha_referent *referent)
{
    const struct ha_binary *binary = view->self;
    const struct ha_image *image = binary->image;
    const struct ha_symbol *symbol = function_at(binary, section, address);
    *referent = unnamed;
    if (!symbol)
        return NULL;
    uint64_t offset =
        ha_symbol_offset(symbol, address - (image->relocatable ? section->address : 0));
    /* Without section headers, constants share a segment with the code. */
    bool may_be_data = binary->file.has_inferred_sections && symbol->positional && offset > 1;
    if (use != HA_USE_BRANCH && (ha_symbol_holds_data_at(symbol, offset) || may_be_data)) {
        if (symbol->positional || !offset || ha_symbol_holds_data_at(symbol, 0))
            return ha_binary_name_data(view, section, address, use, arena, referent);
        return NULL;
    }
    offset &= ~(uint64_t)ha_traits_of(image->arch)->mode_bit;
    const char *import = symbol->positional ? ha_binary_plt_target(binary, address) : NULL;
    if (import) {
        NEED(import = ha_arena_printf(arena, "%s@plt", import));
        return ha_refer_to(arena, HA_REFERENT_CODE, import, 0, referent);
    }
    const struct ha_mark *label = offset ? ha_binary_mark_at(binary, address) : NULL;
    if (label && label->address == address)
        return ha_refer_to(arena, HA_REFERENT_CODE, label->name, 0, referent);
    return symbol->filler ? NULL : refer_to_function(binary, symbol, offset, arena, referent);
}

static ha_error *name_place(const struct ha_view *view, uint64_t address, enum ha_use use,
                            struct ha_arena *arena, struct ha_referent *referent)
{
    const struct ha_binary *binary = view->self;
    const struct ha_section *section = ha_elf_section_at(&binary->file, address);
    if (!section)
        return NULL;
    return (ha_section_is_code(section) ? ha_binary_name_code : ha_binary_name_data)(
        view, section, address, use, arena, referent);
}

ha_error *ha_binary_name_pointer(const struct ha_view *view, uint64_t address, bool is_called,
                                 struct ha_arena *arena, struct ha_referent *referent)
{
    struct ha_pointer pointer = ha_binary_pointer_at(view->self, address);
    if (pointer.name)
        return ha_refer_to(arena,
                           pointer.is_code || is_called ? HA_REFERENT_CODE : HA_REFERENT_DATA,
                           pointer.name, pointer.offset, referent);
    return pointer.has_target ? name_place(view, pointer.target, HA_USE_VALUE, arena, referent)
                              : NULL;
}

ha_error *ha_refer_to_got_cell(struct ha_arena *arena, struct ha_referent *referent)
{
    if (referent->kind == HA_REFERENT_CODE || referent->kind == HA_REFERENT_DATA)
        NEED(referent->name = ha_arena_printf(arena, "%s@got", referent->name));
    return NULL;
}

ha_error *ha_refer_to_pointer(struct ha_arena *arena, struct ha_referent *referent)
{
    HA_AUTO_FREE struct ha_buffer name = {0};
    ha_put(&name, referent->name && !referent->positional ? "&" : HA_NAMELESS_POINTER);
    if (!referent->positional)
        ha_put_referent_name(&name, referent);
    *referent =
        (struct ha_referent){HA_REFERENT_DATA, .name = ha_arena_str(arena, ha_buffer_str(&name))};
    NEED(referent->name && !name.failed);
    return NULL;
}

/* Its value varies with the layout, so it must not pass for a constant. */
static bool is_nameless_pointer(const struct ha_binary *binary, const struct ha_section *section,
                                uint64_t address)
{
    return section->flags & SHF_WRITE && !ha_section_is_got(section) &&
           !ha_binary_mark_at(binary, address) && ha_binary_is_constant(binary, section, address) &&
           ha_binary_pointer_at(binary, address).has_target;
}

static bool is_in_a_segment(const struct ha_elf_file *file, uint64_t address)
{
    ha_vec_each (segment, &file->segments) {
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr <= segment->p_memsz)
            return true;
    }
    return false;
}

/* A pointer to Thumb code is odd, and Haskell's code is also entered after each of its tables. */
static bool is_entry(const struct ha_binary *binary, const struct ha_section *section,
                     uint64_t address, const struct ha_referent *referent)
{
    const struct ha_symbol *function = function_at(binary, section, address);
    if (function && function->arch == ha_binary_thumb(binary) && address % 2 == 0)
        return false;
    return !referent->offset || (function && ha_arch_is_x86(function->arch) &&
                                 ha_binary_has_data_at(binary, address - 1));
}

/* A fixed-address program's immediates are asked about too, and some only look like addresses. */
static bool may_be_chance(const struct ha_view *view, const struct ha_section *section,
                          uint64_t address, const struct ha_referent *referent)
{
    const struct ha_binary *binary = view->self;
    const struct ha_symbol *asker = view->symbol;
    if (address < LOWEST_LIKELY_ADDRESS)
        return address < LOWEST_NAMED_VALUE || !referent->name || referent->offset;
    if (asker && ha_symbol_offset(asker, address) < asker->size)
        return false;
    if (referent->kind == HA_REFERENT_CODE)
        return !is_entry(binary, section, address, referent);
    return !referent->name && ha_section_is_code(section) && !binary->file.has_inferred_sections;
}

/* Start-up code takes two addresses at which some unrelated variable happens to lie. */
static const char *landmark_at(const struct ha_view *view, uint64_t address)
{
    const struct ha_binary *binary = view->self;
    ha_str asker = ha_str_of(view->symbol && address ? view->symbol->name : "");
    if (address == binary->clones_end && ha_str_ends(asker, "register_tm_clones"))
        return HA_CLONES_END_NAME;
    if (address == binary->image->global_pointer &&
        (ha_str_is(asker, "load_gp") || ha_str_is(asker, "_start")))
        return binary->file.linking->global_pointer_symbol;
    return NULL;
}

ha_error *ha_binary_name(const struct ha_view *view, uint64_t address, enum ha_use use,
                         struct ha_arena *arena, struct ha_referent *referent)
{
    const struct ha_binary *binary = view->self;
    if (use >= HA_USE_THREAD)
        return ha_binary_name_thread_local(binary, address, use, arena, referent);
    const struct ha_section *section = ha_elf_section_at(&binary->file, address);
    bool may_be_number = use == HA_USE_VALUE && !binary->image->position_independent;
    const char *landmark = landmark_at(view, address);
    if (landmark)
        return ha_refer_to(arena, HA_REFERENT_DATA, landmark, 0, referent);
    if (!section) {
        /* A round number such as 0x400000 falls into the headers. */
        bool is_in_headers = !ha_vec_last_upto(&binary->file.loaded, address);
        bool is_chance = may_be_number && (is_in_headers || address < LOWEST_LIKELY_ADDRESS);
        if (!is_chance && is_in_a_segment(&binary->file, address))
            *referent = unnamed;
        return NULL;
    }
    if (use == HA_USE_CELL && ha_binary_is_constant(binary, section, address)) {
        TRY(ha_binary_name_pointer(view, address, true, arena, referent));
    } else if (ha_section_is_got(section) &&
               (use != HA_USE_VALUE || !ha_binary_mark_at(binary, address))) {
        TRY(ha_binary_name_pointer(view, address, false, arena, referent));
        TRY(ha_refer_to_got_cell(arena, referent));
    } else if (use == HA_USE_MEMORY && is_nameless_pointer(binary, section, address)) {
        TRY(ha_binary_name_pointer(view, address, false, arena, referent));
        TRY(ha_refer_to_pointer(arena, referent));
    }
    if (!referent->name)
        TRY(name_place(view, address, use, arena, referent));
    if (may_be_number && may_be_chance(view, section, address, referent))
        *referent = (struct ha_referent){0};
    return NULL;
}

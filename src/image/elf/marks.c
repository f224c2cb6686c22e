/* Turns the symbol tables into one best name for each address, and mapping symbols into modes. */
#include "image/elf/binary.h"
#include "image/sort.h"

enum { VERSION_IS_OLD = 0x8000, MAX_JUDGED_NAME_BYTES = 2048, MAX_NESTED_MARKS = 8 };

/* An at sign in a path, as in the names of JIT code that perf has wrapped, starts no version. */
static const char *find_version(const char *name)
{
    size_t length = strnlen(name, MAX_JUDGED_NAME_BYTES);
    const char *at = length ? memchr(name + 1, '@', length - 1) : NULL;
    return at && !name[length] && !strpbrk(at, " /:") ? at : NULL;
}

const char *ha_without_version(struct ha_arena *arena, const char *name)
{
    const char *version = find_version(name);
    return version ? ha_arena_str(arena, (ha_str){name, (size_t)(version - name)}) : name;
}

static bool is_mapping_symbol(const struct ha_binary *binary, const struct ha_elf_symbol *symbol)
{
    const char *name = symbol->name;
    if (name[0] != '$' || !name[1] || !strchr("adtx", name[1]))
        return false;
    return !name[2] || name[2] == '.' ||
           name[1] == 'x'; /* RISC-V's may go on with the extensions */
}

static ha_error *add_mode(struct ha_binary *binary, const struct ha_elf_symbol *symbol)
{
    struct ha_mode mode = {symbol->address, binary->image->arch};
    if (symbol->name[1] == 'd')
        mode.arch = HA_ARCH_UNKNOWN;
    else if (symbol->name[1] == 't' && ha_traits_of(mode.arch)->mode_bit)
        mode.arch = ha_binary_thumb(binary);
    NEED(!ha_section_is_code(symbol->section) || ha_vec_push(&binary->modes, mode));
    return NULL;
}

static void note_landmark(struct ha_binary *binary, const struct ha_elf_symbol *symbol)
{
    struct ha_image *image = binary->image;
    binary->has_local_symbols |= symbol->type == STT_FILE;
    if (symbol->size || !symbol->address || image->relocatable)
        return;
    if (ha_compare_text(symbol->name, binary->file.linking->global_pointer_symbol) == 0) {
        image->has_global_pointer = true;
        image->global_pointer = symbol->address;
    }
    if (strcmp(symbol->name, HA_CLONES_END_NAME) == 0)
        binary->clones_end = symbol->address;
}

/* Linkers mark where parts of the data begin, which says nothing about what is there. */
static bool is_boundary(const struct ha_elf_symbol *symbol)
{
    static const char *const names[] = {"__global_pointer$", "__SDATA_BEGIN__", "__DATA_BEGIN__",
                                        "__bss_start",       "__bss_start__",   "_edata"};
    for (size_t i = 0; i < HA_COUNT(names); i++) {
        if (strcmp(symbol->name, names[i]) == 0)
            return true;
    }
    /* OCaml does so for each module. */
    static const char *const ends[] = {"code_begin", "code_end", "data_begin", "data_end"};
    ha_str name = ha_str_of(symbol->name);
    return ha_str_starts(name, "caml") && ha_str_ends_any(name, ends, HA_COUNT(ends));
}

/* Leaves out the assembler's labels. */
static bool names_a_place(const struct ha_elf_symbol *symbol)
{
    if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC)
        return symbol->name[0];
    if (!symbol->name[0] || strncmp(symbol->name, ".L", 2) == 0)
        return false;
    if (symbol->type == STT_NOTYPE)
        return !is_boundary(symbol);
    return symbol->type == STT_OBJECT || symbol->type == STT_TLS;
}

/* Decided without reading the name, since most names of a large library are never needed. */
static bool is_plain_export(const struct ha_elf_symbol *symbol, uint32_t table_type)
{
    return table_type == SHT_DYNSYM && symbol->size &&
           (symbol->type == STT_FUNC || symbol->type == STT_OBJECT);
}

/* In a linked file, a thread-local symbol's value is an offset in the TLS segment. */
static bool is_thread_offset(const struct ha_binary *binary, const struct ha_elf_symbol *symbol)
{
    return symbol->type == STT_TLS && !binary->image->relocatable;
}

static ha_error *add_mark(struct ha_binary *binary, const struct ha_symbol_table *table,
                          size_t index, const struct ha_elf_symbol *symbol, const char *file)
{
    struct ha_mark mark = {symbol->address,
                           symbol->size,
                           symbol->name,
                           HA_NONE,
                           symbol->type,
                           symbol->binding,
                           .file = symbol->binding == STB_LOCAL ? file : NULL};
    if (ha_mark_is_function(&mark)) {
        mark.thumb = mark.address & ha_traits_of(binary->image->arch)->mode_bit;
        mark.address -= mark.thumb;
    }
    if (table->versions.left) {
        struct ha_cursor version = ha_cursor_at(table->versions, index * 2, 2);
        mark.old_version = (ha_read_u16(&version) & VERSION_IS_OLD) != 0;
    } else {
        const char *version = find_version(mark.name);
        mark.old_version = version && version[1] != '@';
        if (version)
            NEED(mark.name = ha_without_version(&binary->image->arena, mark.name));
    }
    ha_mark_list *list = is_thread_offset(binary, symbol) ? &binary->thread_marks : &binary->marks;
    NEED(ha_vec_push(list, mark));
    return NULL;
}

static ha_error *read_table(struct ha_binary *binary, const struct ha_elf_file *file, uint32_t type)
{
    struct ha_symbol_table table = ha_elf_symbol_table(file, ha_elf_section_of_type(file, type));
    NEED(ha_vec_reserve(&binary->marks, binary->marks.count + table.count));
    const char *source = NULL;
    for (size_t i = 1; i < table.count; i++) {
        struct ha_elf_symbol symbol = ha_elf_symbol(&table, i);
        if (symbol.type == STT_FILE)
            source = symbol.name[0] ? symbol.name : NULL;
        note_landmark(binary, &symbol);
        if (!symbol.section || !(symbol.section->flags & SHF_ALLOC) ||
            (!is_thread_offset(binary, &symbol) &&
             !ha_section_holds(symbol.section, symbol.address)))
            continue;
        bool is_export = is_plain_export(&symbol, type);
        if (!is_export && is_mapping_symbol(binary, &symbol))
            TRY(add_mode(binary, &symbol));
        else if (is_export || names_a_place(&symbol))
            TRY(add_mark(binary, &table, i, &symbol, source));
    }
    return NULL;
}

/* Higher for the name that a programmer would write. */
static unsigned merit(const struct ha_mark *mark)
{
    size_t underscores = 0;
    while (underscores < 3 && mark->name[underscores] == '_')
        underscores++;
    if (underscores == 1 && (mark->name[1] == 'Z' || mark->name[1] == 'R'))
        underscores = 0;
    unsigned score = mark->size != 0;
    score = score * 2 + (mark->type != STT_NOTYPE);
    score = score * 2 + !mark->old_version;
    score = score * 2 + (mark->binding != STB_LOCAL);
    score = score * 2 + (strncmp(mark->name, "__GI_", 5) != 0);
    score = score * 4 + 3 - (unsigned)underscores;
    score = score * 2 + (mark->type == STT_GNU_IFUNC); /* strlen, not its resolver strlen_ifunc */
    return score * 2 + (mark->binding == STB_GLOBAL);
}

/*
 * Of exported names the shorter is the usual one (open, open64); of local ones perf takes the
 * longer.
 */
static bool is_better(const struct ha_mark *mark, const struct ha_mark *rival)
{
    if (merit(mark) != merit(rival))
        return merit(mark) > merit(rival);
    size_t length = strnlen(mark->name, MAX_JUDGED_NAME_BYTES);
    size_t rival_length = strnlen(rival->name, MAX_JUDGED_NAME_BYTES);
    return mark->binding == STB_LOCAL ? length > rival_length : length < rival_length;
}

static int compare_names(const void *left, const void *right)
{
    const struct ha_mark *a = left, *b = right;
    return a->name == b->name ? 0 : strncmp(a->name, b->name, MAX_JUDGED_NAME_BYTES);
}

/* Makes one mark of several at the same address. */
static ha_error *merge(struct ha_binary *binary, struct ha_mark *group, size_t count,
                       struct ha_mark *merged)
{
    ha_sort(group, count, sizeof *group, compare_names);
    struct ha_mark best = group[0];
    for (size_t i = 1; i < count; i++) {
        if (is_better(&group[i], &best))
            best = group[i];
    }
    size_t first = binary->alias_lists.count;
    for (size_t i = 0; i < count; i++) {
        if (compare_names(&group[i], &best) && (i == 0 || compare_names(&group[i], &group[i - 1])))
            NEED(ha_vec_push(&binary->alias_lists, group[i].name));
    }
    if (binary->alias_lists.count > first) {
        NEED(ha_vec_push(&binary->alias_lists, NULL));
        best.aliases = (uint32_t)first;
    }
    *merged = best;
    return NULL;
}

static ha_error *merge_aliases(struct ha_binary *binary, ha_mark_list *list)
{
    NEED(ha_vec_sort_by_address(list));
    struct ha_mark *marks = list->items;
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        while (end < list->count && marks[end].address == marks[first].address)
            end++;
        if (end - first == 1)
            marks[kept++] = marks[first];
        else
            TRY(merge(binary, &marks[first], end - first, &marks[kept++]));
    }
    list->count = kept;
    return NULL;
}

ha_error *ha_binary_read_marks(struct ha_binary *binary)
{
    bool has_debug_symbols = ha_elf_section_of_type(&binary->debug.file, SHT_SYMTAB);
    TRY(read_table(binary, has_debug_symbols ? &binary->debug.file : &binary->file, SHT_SYMTAB));
    if (!binary->marks.count)
        TRY(ha_binary_read_go_marks(binary));
    TRY(read_table(binary, &binary->file, SHT_DYNSYM));
    NEED(ha_vec_sort_by_address(&binary->modes));
    TRY(merge_aliases(binary, &binary->thread_marks));
    return merge_aliases(binary, &binary->marks);
}

const struct ha_mark *ha_binary_mark_at(const struct ha_binary *binary, uint64_t address)
{
    const struct ha_mark *last = ha_vec_last_upto(&binary->marks, address);
    size_t count = last ? (size_t)(last - binary->marks.items) + 1 : 0;
    for (size_t back = 0; back < count && back < MAX_NESTED_MARKS; back++) {
        const struct ha_mark *mark = last - back;
        if (mark->address == address || address - mark->address < mark->size)
            return mark;
    }
    return NULL;
}

/* The linker defines symbols for both ends of these, such as __start_NAME and __fini_array_end. */
static const char *name_if_gathered(const struct ha_section *section)
{
    bool is_gathered = section && !ha_section_is_code(section) &&
                       (section->name[0] != '.' || ha_str_ends(ha_str_of(section->name), "_array"));
    return is_gathered ? section->name : NULL;
}

/* The mangled name of the class whose typeinfo the cell points to, or NULL. */
static const char *class_in_cell(const struct ha_binary *binary, uint64_t cell)
{
    struct ha_pointer type = ha_binary_pointer_at(binary, cell);
    if (type.name)
        return ha_str_starts(ha_str_of(type.name), "_ZTI") ? type.name + strlen("_ZTI") : NULL;
    struct ha_pointer name =
        type.has_target ? ha_binary_pointer_at(binary, type.target + binary->file.word_size) : type;
    struct ha_cursor bytes = ha_elf_bytes_at(&binary->file, name.target);
    bytes.left = HA_MIN(bytes.left, MAX_JUDGED_NAME_BYTES);
    ha_str text = ha_read_text(&bytes);
    ha_str_skip(&text, "*");
    bool is_class =
        name.has_target && text.size > 1 && (ha_is_digit(text.data[0]) || text.data[0] == 'N');
    return is_class ? text.data : NULL;
}

/* An abstract class has two null pointers for its destructors. The next vtable may start so too. */
static bool starts_with_virtuals(const struct ha_binary *binary, uint64_t address)
{
    struct ha_pointer first = ha_binary_pointer_at(binary, address);
    const struct ha_section *section =
        first.has_target ? ha_elf_section_at(&binary->file, first.target) : NULL;
    struct ha_pointer second = ha_binary_pointer_at(binary, address + binary->file.word_size);
    return first.is_code || (section && ha_section_is_code(section)) ||
           (!first.target && !first.name && !second.target && !second.name &&
            !class_in_cell(binary, address + 2 * (uint64_t)binary->file.word_size));
}

/* Objects point past the typeinfo in their vtable, which is its end if it has no functions. */
static const char *vtable_ending_at(const struct ha_binary *binary, uint64_t address)
{
    uint64_t word = binary->file.word_size;
    const struct ha_mark *mark = ha_binary_mark_at(binary, address - 1);
    if (address % word || (mark && mark->address + mark->size != address))
        return NULL;
    /* Before its typeinfo a vtable has a number, where a derived class's typeinfo has a name. */
    if (!mark && (starts_with_virtuals(binary, address) ||
                  ha_binary_pointer_at(binary, address - 2 * word).has_target))
        return NULL;
    return class_in_cell(binary, address - word);
}

bool ha_binary_place(const struct ha_view *view, uint64_t address, struct ha_place *place)
{
    const struct ha_binary *binary = view->self;
    const struct ha_section *section = ha_elf_section_at(&binary->file, address);
    if (!section)
        return false;
    size_t next = ha_vec_first_from(&binary->marks, address + 1);
    const struct ha_mark *before = next ? &binary->marks.items[next - 1] : NULL;
    const struct ha_mark *after = next < binary->marks.count ? &binary->marks.items[next] : NULL;
    *place = (struct ha_place){{section->name, address - section->address},
                               {section->name, section->address + section->size - address}};
    if (address == section->address && !binary->file.has_inferred_sections) {
        place->start_of = name_if_gathered(section);
        place->end_of = name_if_gathered(ha_elf_section_at(&binary->file, address - 1));
    }
    if (!place->end_of)
        place->end_of = vtable_ending_at(binary, address);
    if (before && before->name && ha_section_holds(section, before->address))
        place->before = (struct ha_bound){before->name, address - before->address};
    if (after && after->name && ha_section_holds(section, after->address))
        place->after = (struct ha_bound){after->name, after->address - address};
    return true;
}

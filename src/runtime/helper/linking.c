#include "runtime/helper/linking.h"

#include "runtime/helper/text.h"

#include <sys/mman.h>

typedef unsigned long auxiliary_function(unsigned long type);
typedef int protect_function(void *address, size_t size, int protection);

static uintptr_t entry_of(const struct link_map *object, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader relocates these entries only where it can write to them. */
static const void *table_of(const struct link_map *object, Elf64_Sxword tag)
{
    uintptr_t address = entry_of(object, tag);
    return (const void *)(address && address < object->l_addr ? object->l_addr + address : address);
}

static uintptr_t find_in_object(const struct link_map *object, const char *name)
{
    const uint32_t *table = table_of(object, DT_GNU_HASH);
    const Elf64_Sym *symbols = table_of(object, DT_SYMTAB);
    const char *names = table_of(object, DT_STRTAB);
    if (!table || !symbols || !names || !table[0])
        return 0;
    uint32_t hash = 5381, bucket_count = table[0], first = table[1];
    for (const char *c = name; *c; c++)
        hash = hash * 33 + (unsigned char)*c;
    const uint32_t *buckets = (const uint32_t *)((const Elf64_Addr *)(table + 4) + table[2]);
    for (uint32_t i = buckets[hash % bucket_count]; i && i >= first; i++) {
        if (symbols[i].st_shndx && is_word(names + symbols[i].st_name, name))
            return object->l_addr + symbols[i].st_value;
        if (buckets[bucket_count + i - first] & 1)
            break;
    }
    return 0;
}

uintptr_t find_symbol(const struct link_map *first, const char *name, const struct link_map **owner)
{
    for (const struct link_map *object = first; object; object = object->l_next) {
        uintptr_t address = find_in_object(object, name);
        if (address && owner)
            *owner = object;
        if (address)
            return address;
    }
    return 0;
}

/* Whether the loader has made this page read-only after it relocated it. */
static bool is_sealed(const struct link_map *object, uintptr_t page, auxiliary_function *auxiliary)
{
    const Elf64_Ehdr *file = (const Elf64_Ehdr *)object->l_addr;
    bool is_program = !object->l_prev;
    const Elf64_Phdr *headers =
        (const Elf64_Phdr *)(is_program ? auxiliary(AT_PHDR) : object->l_addr + file->e_phoff);
    uintptr_t mask = ~(auxiliary(AT_PAGESZ) - 1);
    for (size_t i = is_program ? auxiliary(AT_PHNUM) : file->e_phnum; i--;) {
        uintptr_t start = object->l_addr + headers[i].p_vaddr;
        if (headers[i].p_type == PT_GNU_RELRO)
            return page >= (start & mask) && page < ((start + headers[i].p_memsz) & mask);
    }
    return false;
}

static bool set_slot(const struct link_map *first, const struct link_map *object, uintptr_t slot,
                     uintptr_t value)
{
    auxiliary_function *auxiliary = (auxiliary_function *)find_symbol(first, "getauxval", NULL);
    protect_function *protect = (protect_function *)find_symbol(first, "mprotect", NULL);
    if (!auxiliary || !protect)
        return false;
    uintptr_t page = slot & ~(auxiliary(AT_PAGESZ) - 1);
    bool was_sealed = is_sealed(object, page, auxiliary);
    if (was_sealed && protect((void *)page, 1, PROT_READ | PROT_WRITE))
        return false;
    *(uintptr_t *)slot = value;
    if (was_sealed)
        protect((void *)page, 1, PROT_READ);
    return true;
}

static bool fills_slot(const Elf64_Rela *relocation)
{
    uint32_t type = ELF64_R_TYPE(relocation->r_info);
    return type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT ||
           type == R_AARCH64_JUMP_SLOT;
}

/* The loader's own la_symbind() misses the calls of code that was built with -fno-plt. */
uintptr_t redirect(const struct link_map *first, const struct link_map *object, const char *name,
                   uintptr_t replacement)
{
    static const Elf64_Sxword tables[][2] = {{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}};
    const Elf64_Sym *symbols = table_of(object, DT_SYMTAB);
    const char *names = table_of(object, DT_STRTAB);
    uintptr_t original = find_symbol(first, name, NULL);
    bool is_done = false;
    for (size_t table = 0; original && table < sizeof tables / sizeof *tables; table++) {
        const Elf64_Rela *each = table_of(object, tables[table][0]);
        for (size_t left = entry_of(object, tables[table][1]) / sizeof *each; left--; each++)
            if (fills_slot(each) &&
                is_word(names + symbols[ELF64_R_SYM(each->r_info)].st_name, name))
                is_done |= set_slot(first, object, object->l_addr + each->r_offset, replacement);
    }
    return is_done ? original : 0;
}

/* Reduces DWARF call frame information to the rules that compilers really use. */
#include "sampler/frame_rules.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <sys/stat.h>

#ifdef __aarch64__
enum { MACHINE = EM_AARCH64, DWARF_FRAME = 29, DWARF_STACK = 31, DWARF_RETURN_ADDRESS = 30 };
#else
enum { MACHINE = EM_X86_64, DWARF_FRAME = 6, DWARF_STACK = 7, DWARF_RETURN_ADDRESS = 16 };
#endif

struct ha_frame_file {
    Elf *elf;
    Dwarf_CFI *cfi; /* or NULL */
};

void ha_frame_rules_deinit(struct ha_frame_rules *rules)
{
    ha_vec_each (file, &rules->files) {
        dwarf_cfi_end(file->cfi);
        elf_end(file->elf);
    }
    ha_vec_free(&rules->files);
    ha_vec_free(&rules->rules);
    ha_map_deinit(&rules->file_of_identity);
    ha_map_deinit(&rules->rule_of_place);
}

/* The tables are read, not mapped, since the file may be written over during the recording. */
static struct ha_frame_file open_file(int fd)
{
    elf_version(EV_CURRENT);
    struct ha_frame_file file = {elf_begin(fd, ELF_C_READ, NULL)};
    const Elf64_Ehdr *header = elf64_getehdr(file.elf);
    if (header && header->e_machine == MACHINE && elf64_getphdr(file.elf))
        file.cfi = dwarf_getcfi_elf(file.elf);
    elf_cntl(file.elf, ELF_C_FDDONE);
    return file;
}

ha_error *ha_frame_rules_open(struct ha_frame_rules *rules, const struct ha_process *process,
                              const char *path, uint32_t *file)
{
    *file = HA_NONE;
    HA_AUTO_CLOSE int fd = ha_process_open(process, path);
    struct stat status;
    if (fd < 0 || fstat(fd, &status))
        return NULL;
    uint64_t version =
        ha_hash_mix((uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec);
    uint32_t *known =
        ha_map_place(&rules->file_of_identity, status.st_ino, ha_hash_mix(version, status.st_dev));
    NEED(known && ha_vec_reserve(&rules->files, rules->files.count + 1));
    if (*known == HA_NONE) {
        *known = (uint32_t)rules->files.count++;
        rules->files.items[*known] = open_file(fd);
    }
    *file = *known;
    return NULL;
}

static bool linked_address(Elf *elf, uint64_t file_offset, uint64_t *address)
{
    size_t count;
    const Elf64_Phdr *segments = elf64_getphdr(elf);
    for (size_t i = 0; segments && elf_getphdrnum(elf, &count) == 0 && i < count; i++) {
        if (segments[i].p_type == PT_LOAD &&
            file_offset - segments[i].p_offset < segments[i].p_filesz) {
            *address = file_offset - segments[i].p_offset + segments[i].p_vaddr;
            return true;
        }
    }
    return false;
}

/* Where a register is saved, from the frame's end; 0 if it is not, or in some other way. */
static int32_t place_of(const Dwarf_Op *steps, size_t count)
{
    bool is_plain =
        count == 2 && steps[0].atom == DW_OP_call_frame_cfa && steps[1].atom == DW_OP_plus_uconst;
    return is_plain ? (int32_t)steps[1].number : 0;
}

static struct ha_frame_rule reduce(Dwarf_Frame *frame)
{
    struct ha_frame_rule rule = {HA_RULE_UNKNOWN};
    Dwarf_Op room[3], *steps;
    size_t count;
    if (dwarf_frame_register(frame, DWARF_RETURN_ADDRESS, room, &steps, &count))
        return rule;
    if (count == 0 && steps)
        return (struct ha_frame_rule){HA_RULE_OUTERMOST};
    rule.saved_return = place_of(steps, count);
    if ((count && !rule.saved_return) ||
        dwarf_frame_register(frame, DWARF_FRAME, room, &steps, &count))
        return rule;
    rule.saved_frame = place_of(steps, count);
    if (dwarf_frame_cfa(frame, &steps, &count) || count != 1 || steps->atom != DW_OP_bregx)
        return rule;
    rule.offset = (int32_t)steps->number2;
    if (steps->number == DWARF_STACK || steps->number == DWARF_FRAME)
        rule.kind = steps->number == DWARF_STACK ? HA_RULE_FROM_STACK : HA_RULE_FROM_FRAME;
    return rule;
}

static struct ha_frame_rule read_rule(const struct ha_frame_file *file, uint64_t file_offset)
{
    HA_AUTO_FREE Dwarf_Frame *frame = NULL;
    uint64_t address;
    bool found = file->cfi && linked_address(file->elf, file_offset, &address) &&
                 dwarf_cfi_addrframe(file->cfi, address, &frame) == 0;
    return found ? reduce(frame) : (struct ha_frame_rule){HA_RULE_UNKNOWN};
}

ha_error *ha_frame_rules_find(struct ha_frame_rules *rules, uint32_t file, uint64_t file_offset,
                              struct ha_frame_rule *rule)
{
    uint32_t *known = ha_map_place(&rules->rule_of_place, file_offset, file);
    NEED(known);
    if (*known == HA_NONE) {
        NEED(ha_vec_push(&rules->rules, read_rule(&rules->files.items[file], file_offset)));
        *known = (uint32_t)rules->rules.count - 1;
    }
    *rule = rules->rules.items[*known];
    return NULL;
}

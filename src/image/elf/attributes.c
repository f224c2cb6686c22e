/* The build attributes of Arm and RISC-V files, which say what the code was compiled for. */
#include "image/elf/binary.h"

#define SHT_ATTRIBUTES (SHT_LOPROC + 3)

enum {
    TAG_FILE = 1,
    TAG_RISCV_ARCH = 5,
    TAG_ARM_CPU_RAW_NAME = 4,
    TAG_ARM_CPU_NAME = 5,
    TAG_ARM_PROFILE = 7,
    TAG_ARM_COMPATIBILITY = 32,
};

/* The attributes that `vendor` gives to the whole file. */
static struct ha_cursor file_attributes(const struct ha_elf_file *file, const char *vendor)
{
    const struct ha_section *section = ha_elf_section_of_type(file, SHT_ATTRIBUTES);
    struct ha_cursor bytes = section ? section->bytes : (struct ha_cursor){0};
    if (ha_read_u8(&bytes) != 'A')
        return (struct ha_cursor){0};
    while (bytes.left) {
        struct ha_cursor part = ha_read_part(&bytes, (uint64_t)ha_read_u32(&bytes) - 4);
        if (ha_str_is(ha_read_text(&part), vendor) && ha_read_u8(&part) == TAG_FILE)
            return ha_read_part(&part, (uint64_t)ha_read_u32(&part) - 5);
    }
    return bytes;
}

static bool is_for_microcontroller(const struct ha_elf_file *file)
{
    for (struct ha_cursor bytes = file_attributes(file, "aeabi"); bytes.left;) {
        uint64_t tag = ha_read_leb(&bytes, false);
        if (tag == TAG_ARM_PROFILE)
            return ha_read_leb(&bytes, false) == 'M';
        bool is_text = tag == TAG_ARM_CPU_RAW_NAME || tag == TAG_ARM_CPU_NAME ||
                       (tag > TAG_ARM_COMPATIBILITY && tag % 2);
        if (!is_text)
            ha_read_leb(&bytes, false);
        if (is_text || tag == TAG_ARM_COMPATIBILITY)
            ha_read_text(&bytes);
    }
    return false;
}

/* Such as "rv64i2p1_m2p0_zba1p0", or empty. */
static ha_str riscv_extensions(const struct ha_elf_file *file)
{
    for (struct ha_cursor bytes = file_attributes(file, "riscv"); bytes.left;) {
        uint64_t tag = ha_read_leb(&bytes, false);
        if (tag == TAG_RISCV_ARCH)
            return ha_read_text(&bytes);
        if (tag % 2)
            ha_read_text(&bytes);
        else
            ha_read_leb(&bytes, false);
    }
    return ha_str_of("");
}

static ha_str without_last_digits(ha_str text)
{
    while (text.size && ha_is_digit(text.data[text.size - 1]))
        text.size--;
    return text;
}

static ha_str without_extension_version(ha_str extension)
{
    ha_str major = without_last_digits(extension);
    if (major.size == extension.size || !ha_str_ends(major, "p"))
        return major;
    ha_str name = without_last_digits(ha_str_slice(major, 0, major.size - 1));
    return name.size < major.size - 1 ? name : major;
}

static void put_feature(struct ha_buffer *out, ha_str name)
{
    for (size_t i = 0; i < name.size; i++) {
        if (!ha_is_letter(name.data[i]) && !ha_is_digit(name.data[i]))
            return;
    }
    if (!name.size || ha_str_is(name, "i") || ha_str_is(name, "e"))
        return;
    ha_put(out, out->size ? ",+" : "+");
    ha_put_str(out, ha_str_is(name, "g") ? ha_str_of("m,+a,+f,+d") : name);
}

static ha_error *set_riscv_features(struct ha_binary *binary)
{
    ha_str text = riscv_extensions(&binary->file);
    if (!ha_str_skip(&text, "rv32") && !ha_str_skip(&text, "rv64"))
        return NULL;
    HA_AUTO_FREE struct ha_buffer features = {0};
    while (text.size) {
        ha_str name = without_extension_version(ha_str_cut(&text, '_'));
        bool is_one_name = name.size && strchr("zsx", name.data[0]);
        if (is_one_name)
            put_feature(&features, name);
        for (size_t i = 0; !is_one_name && i < name.size; i++)
            put_feature(&features, ha_str_slice(name, i, i + 1));
    }
    NEED(!features.failed);
    if (features.size)
        NEED(binary->image->features =
                 ha_arena_str(&binary->image->arena, ha_buffer_str(&features)));
    return NULL;
}

ha_error *ha_binary_read_attributes(struct ha_binary *binary)
{
    const struct ha_elf_file *file = &binary->file;
    struct ha_image *image = binary->image;
    image->arch = ha_arch_of_machine(file->header.e_machine, file->word_size == 8);
    if (image->arch == HA_ARCH_ARM && is_for_microcontroller(file))
        image->arch = HA_ARCH_CORTEX_M;
    return ha_arch_is_riscv(image->arch) ? set_riscv_features(binary) : NULL;
}

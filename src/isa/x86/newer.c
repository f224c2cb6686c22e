/* Asks LLVM about x86 instructions that are newer than Zydis, such as those of APX. */
#include "isa/backends.h"
#include "isa/from_text.h"
#include "isa/x86/form.h"
#include "isa/x86/x86.h"

/* New instructions come behind these escapes. Other bytes are not worth loading LLVM for. */
static bool may_be_newer(const struct ha_site *site)
{
    static const uint8_t prefixes[] = {0x66, 0x67, 0xf0, 0xf2, 0xf3, 0x64, 0x65, 0x2e, 0x3e};
    static const uint8_t escapes[] = {0xd5, 0x62, 0xc4, 0xc5, 0x0f};
    size_t at = 0, end = HA_MIN(site->size - 1, 4);
    while (at < end && (memchr(prefixes, site->bytes[at], sizeof prefixes) ||
                        (site->arch == HA_ARCH_X86_64 && site->bytes[at] >> 4 == 4)))
        at++;
    return at + 2 < site->size && memchr(escapes, site->bytes[at], sizeof escapes) &&
           !ha_x86_is_cut_short(site);
}

/* Turns "qword ptr [r16 + 0x8]" into "qword [r16+0x8]", like the rows around it. */
static ha_str tighten(char *text, enum ha_syntax syntax)
{
    ha_str rest = ha_str_of(text);
    size_t size = 0;
    while (rest.size) {
        if (syntax == HA_SYNTAX_INTEL)
            ha_str_skip(&rest, "ptr ");
        bool is_sign = ha_str_starts(rest, " + ") || ha_str_starts(rest, " - ");
        text[size++] = rest.data[is_sign];
        rest = ha_str_from(rest, is_sign ? 3 : 1);
    }
    return (ha_str){text, size};
}

ha_error *ha_x86_decode_newer(struct ha_decoder *decoder, const struct ha_site *site,
                              struct ha_instruction *row)
{
    char text[HA_LLVM_TEXT];
    size_t size = may_be_newer(site) ? ha_llvm_disassemble(&decoder->llvm, site, text) : 0;
    row->size = (uint32_t)HA_MAX(size, 1);
    if (!size)
        return NULL;
    text[strcspn(text, "#")] = '\0';
    ha_str printed = ha_str_trim(tighten(text, site->syntax));
    return printed.size ? ha_row_from_text(site, printed, row) : NULL;
}

/* Decoded x86 against known text, against Zydis's own account, and against the parser. */
#include "check.h"
#include "isa/decoder.h"
#include "isa/effect.h"
#include "isa/parse.h"

#include <Zydis/Zydis.h>

enum { SAMPLES = 150000, LONGEST = 15 };

struct bench {
    struct ha_decoder *decoder;
    struct ha_arena arena;
    struct ha_buffer text;
    uint8_t bytes[64];
    uint64_t random;
};

static int set_up(void **state)
{
    struct bench *bench = calloc(1, sizeof *bench);
    *state = bench;
    return bench && (bench->decoder = ha_decoder_create()) ? 0 : -1;
}

static int tear_down(void **state)
{
    struct bench *bench = *state;
    ha_decoder_destroy(bench->decoder);
    ha_arena_deinit(&bench->arena);
    ha_buffer_deinit(&bench->text);
    free(bench);
    return 0;
}

static const char *text_of(struct bench *bench, const struct ha_instruction *row)
{
    bench->text.size = 0;
    ha_put_instruction(&bench->text, NULL, row);
    return ha_arena_str(&bench->arena, ha_buffer_str(&bench->text));
}

static struct ha_instruction decode(struct bench *bench, enum ha_arch arch, enum ha_syntax syntax,
                                    size_t size)
{
    struct ha_decode_request request = {arch, syntax, NULL, bench->bytes, size, 0x1000};
    struct ha_instruction row;
    assert_ok(ha_decode_one(bench->decoder, &request, &bench->arena, &row));
    return row;
}

static size_t put_hex(struct bench *bench, const char *hex)
{
    size_t size = strlen(hex) / 2;
    for (size_t i = 0; i < size; i++)
        bench->bytes[i] = (uint8_t)(ha_hex_value(hex[2 * i]) * 16 + ha_hex_value(hex[2 * i + 1]));
    return size;
}

static void writes_each_syntax(void **state)
{
    static const struct {
        const char *hex, *text[3];
    } cases[] = {
        {"8b548f10",
         {"mov edx, [rdi+rcx*4+0x10]", "mov 0x10(%rdi,%rcx,4), %edx",
          "mov edx, dword ptr [rdi+rcx*4+10h]"}},
        {"0fb607", {"movzx eax, byte [rdi]", "movzbl (%rdi), %eax", "movzx eax, byte ptr [rdi]"}},
        {"ff153857fbff",
         {"call [rip-0x4a8c8]", "call *-0x4a8c8(%rip)", "call qword ptr [rip-4a8c8h]"}},
        {"4883e4f0", {"and rsp, -0x10", "and $-0x10, %rsp", "and rsp, -10h"}},
        {"f0ff4500", {"lock inc dword [rbp]", "lock incl (%rbp)", "lock inc dword ptr [rbp]"}},
        {"d220", {"shl byte [rax], cl", "shlb %cl, (%rax)", "shl byte ptr [rax], cl"}},
        {"64488b042528000000",
         {"mov rax, fs:[0x28]", "mov %fs:0x28, %rax", "mov rax, qword ptr fs:[28h]"}},
        {"48b8ff00000000000080",
         {"mov rax, 0x80000000000000ff", "movabs $0x80000000000000ff, %rax",
          "mov rax, 80000000000000ffh"}},
        {"73fe", {"jae 0x1000", "jae 0x1000", "jae 1000h"}},
        {"3effe0", {"notrack jmp rax", "notrack jmp *%rax", "notrack jmp rax"}},
        {"4898", {"cdqe", "cltq", "cdqe"}},
        {"f20fc2c101", {"cmpltsd xmm0, xmm1", "cmpltsd %xmm1, %xmm0", "cmpltsd xmm0, xmm1"}},
        {"62f174d9584002",
         {"vaddps zmm0{k1}{z}, zmm1, dword [rax+0x8]{1to16}",
          "vaddps 0x8(%rax){1to16}, %zmm1, %zmm0{%k1}{z}",
          "vaddps zmm0{k1}{z}, zmm1, dword ptr [rax+8]{1to16}"}},
        {"62f1747858c2",
         {"vaddps zmm0, zmm1, zmm2, {rz-sae}", "vaddps {rz-sae}, %zmm2, %zmm1, %zmm0",
          "vaddps zmm0, zmm1, zmm2, {rz-sae}"}},
        {"dd00", {"fld qword [rax]", "fldl (%rax)", "fld qword ptr [rax]"}},
    };
    for (size_t i = 0; i < HA_COUNT(cases); i++) {
        size_t size = put_hex(*state, cases[i].hex);
        for (enum ha_syntax syntax = 0; syntax <= HA_SYNTAX_MASM; syntax++) {
            struct ha_instruction row = decode(*state, HA_ARCH_X86_64, syntax, size);
            assert_string_equal(text_of(*state, &row), cases[i].text[syntax]);
            assert_int_equal(row.size, size);
        }
    }
}

/* Random bytes, often behind an escape, that Zydis takes for an instruction. */
static void make_instruction(struct bench *bench, enum ha_arch arch, ZydisDecodedInstruction *made,
                             ZydisDecodedOperand *operands)
{
    static const char *const leads[] = {"",     "48",     "0f",     "660f", "f30f",  "f20f", "480f",
                                        "c5",   "660f38", "660f3a", "c4e2", "c4e3",  "62f1", "62f2",
                                        "62f3", "66",     "f3",     "f0",   "f3480f"};
    bool wide = arch == HA_ARCH_X86_64;
    ZydisDecoder zydis;
    ZydisDecoderInit(&zydis, wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    ha_arena_reset(&bench->arena);
    do {
        size_t size = put_hex(bench, leads[random_below(&bench->random, HA_COUNT(leads))]);
        for (; size < LONGEST; size++)
            bench->bytes[size] =
                random_below(&bench->random, 8) ? (uint8_t)random_below(&bench->random, 256) : 0;
    } while (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&zydis, bench->bytes, LONGEST, made, operands)) ||
             made->meta.isa_ext == ZYDIS_ISA_EXT_KNC || made->meta.isa_ext == ZYDIS_ISA_EXT_KNCV ||
             made->meta.isa_ext == ZYDIS_ISA_EXT_KNCE);
}

static void remembered_forms_equal_fresh_ones(void **state)
{
    struct bench *used = *state, *fresh;
    for (unsigned i = 0; i < SAMPLES; i++) {
        enum ha_arch arch = i < SAMPLES / 4 ? HA_ARCH_X86 : HA_ARCH_X86_64;
        ZydisDecodedInstruction made;
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
        make_instruction(used, arch, &made, operands);
        struct ha_instruction row = decode(used, arch, HA_SYNTAX_INTEL, LONGEST);
        assert_int_equal(row.size, made.length);
        if (set_up((void **)&fresh) != 0 || !fresh)
            abort();
        memcpy(fresh->bytes, used->bytes, LONGEST);
        struct ha_instruction again = decode(fresh, arch, HA_SYNTAX_INTEL, made.length);
        assert_string_equal(text_of(used, &row), text_of(fresh, &again));
        assert_int_equal(row.padding, again.padding);
        tear_down((void **)&fresh);
    }
}

static ha_register_set set_of(ZydisRegister reg)
{
    struct ha_register found;
    if (!reg || !ha_register_find(HA_ARCH_X86_64, HA_SYNTAX_INTEL,
                                  ha_str_of(ZydisRegisterGetString(reg)), &found))
        return 0;
    return found.family < HA_FIRST_SPECIAL_REGISTER ? ha_register_bit(found.family) : 0;
}

/* `kept` are the registers of which something may be left as it was. */
static struct ha_register_use zydis_use(const ZydisDecodedInstruction *made,
                                        const ZydisDecodedOperand *operands, ha_register_set *kept)
{
    struct ha_register_use use = {0};
    for (const ZydisDecodedOperand *it = operands; it < operands + made->operand_count; it++) {
        if (it->type == ZYDIS_OPERAND_TYPE_MEMORY)
            use.reads |= set_of(it->mem.base) | set_of(it->mem.index);
        if (it->type != ZYDIS_OPERAND_TYPE_REGISTER ||
            (it->encoding == ZYDIS_OPERAND_ENCODING_MASK && it->reg.value == ZYDIS_REGISTER_K0))
            continue;
        ha_register_set set = set_of(it->reg.value);
        use.reads |= it->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? set : 0;
        use.writes |= it->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? set : 0;
        use.fixed |= it->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN ? set : 0;
        if (it->actions & ZYDIS_OPERAND_ACTION_CONDWRITE ||
            (it->actions & ZYDIS_OPERAND_ACTION_WRITE && it->reg.value < ZYDIS_REGISTER_EAX))
            *kept |= set;
    }
    return use;
}

static bool is_for_programs(const ZydisDecodedInstruction *made)
{
    static const ZydisInstructionCategory others[] = {ZYDIS_CATEGORY_SYSTEM,
                                                      ZYDIS_CATEGORY_VTX,
                                                      ZYDIS_CATEGORY_SGX,
                                                      ZYDIS_CATEGORY_PADLOCK,
                                                      ZYDIS_CATEGORY_UINTR,
                                                      ZYDIS_CATEGORY_SYSRET,
                                                      ZYDIS_CATEGORY_KEYLOCKER,
                                                      ZYDIS_CATEGORY_KEYLOCKER_WIDE,
                                                      ZYDIS_CATEGORY_AVX512_4FMAPS,
                                                      ZYDIS_CATEGORY_AVX512_4VNNIW,
                                                      ZYDIS_CATEGORY_AVX512_VP2INTERSECT};
    for (size_t i = 0; i < HA_COUNT(others); i++) {
        if (made->meta.category == others[i])
            return false;
    }
    return !(made->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED);
}

static bool names_one_source_twice(const ZydisDecodedInstruction *made,
                                   const ZydisDecodedOperand *operands)
{
    const ZydisDecodedOperand *last = operands + HA_MAX(made->operand_count_visible, 2) - 1;
    return last[0].type == ZYDIS_OPERAND_TYPE_REGISTER && last[-1].type == last[0].type &&
           last[-1].reg.value == last[0].reg.value;
}

static void register_use_covers_that_of_zydis(void **state)
{
    struct bench *bench = *state;
    for (unsigned i = 0; i < SAMPLES; i++) {
        enum ha_arch arch = i < SAMPLES / 4 ? HA_ARCH_X86 : HA_ARCH_X86_64;
        enum ha_syntax syntax = i / 1000 % 2 ? HA_SYNTAX_ATT : HA_SYNTAX_INTEL;
        ZydisDecodedInstruction made;
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
        make_instruction(bench, arch, &made, operands);
        struct ha_instruction row = decode(bench, arch, syntax, LONGEST);
        if (row.padding || !is_for_programs(&made))
            continue;
        ha_register_set kept = 0;
        struct ha_register_use theirs = zydis_use(&made, operands, &kept), ours;
        struct ha_effect effect;
        ha_register_use_of(syntax, &row, &ours);
        ha_effect_of(syntax, &row, &effect);
        if (row.flow == HA_FLOW_CALL) /* the callee puts the stack pointer back */
            theirs.writes = 0;
        if (names_one_source_twice(&made, operands))
            theirs.reads = 0;
        /* A register that is written and not read is taken to be dead before. */
        ha_register_set killed =
            ours.writes & ~ours.reads & (ha_register_bit(HA_FIRST_SPECIAL_REGISTER) - 1);
        if ((theirs.reads & ~ours.reads) || (theirs.writes & ~ours.writes) ||
            (theirs.fixed & ~ours.fixed) || (killed & (kept | ~theirs.writes)) ||
            (uint32_t)ours.writes != effect.clobbers)
            fail_msg("%s", text_of(bench, &row));
    }
}

static void assert_same_meaning(enum ha_syntax syntax, const struct ha_instruction *decoded,
                                const struct ha_instruction *parsed, const char *text)
{
    struct ha_effect a, b;
    struct ha_register_use c, d;
    ha_effect_of(syntax, decoded, &a);
    ha_effect_of(syntax, parsed, &b);
    ha_register_use_of(syntax, decoded, &c);
    ha_register_use_of(syntax, parsed, &d);
    if (decoded->flow != parsed->flow || decoded->indirect != parsed->indirect ||
        decoded->reference.use != parsed->reference.use || a.operation != b.operation ||
        a.value != b.value || a.memory.base != b.memory.base || a.memory.index != b.memory.index ||
        a.memory.shift != b.memory.shift || a.memory.size != b.memory.size ||
        (uint32_t)a.memory.displacement != (uint32_t)b.memory.displacement || c.reads != d.reads ||
        c.writes != d.writes)
        fail_msg("%s", text);
}

static void printed_text_parses_to_the_same_row(void **state)
{
    struct bench *bench = *state;
    for (unsigned i = 0; i < SAMPLES; i++) {
        struct ha_parse_style style = {HA_ARCH_X86_64, i / 1000 % 3};
        ZydisDecodedInstruction made;
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
        make_instruction(bench, style.arch, &made, operands);
        struct ha_instruction row = decode(bench, style.arch, style.syntax, LONGEST), parsed = row;
        const char *text = text_of(bench, &row);
        assert_ok(ha_parse_instruction(&style, ha_str_of(text), &bench->arena, &parsed));
        assert_string_equal(text_of(bench, &parsed), text);
        if (!ha_looks_like_instruction(&style, ha_str_of(text)))
            fail_msg("taken for prose: %s", text);
        if (!row.padding && !parsed.padding && made.meta.category != ZYDIS_CATEGORY_MPX &&
            !(made.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_DS))
            assert_same_meaning(style.syntax, &row, &parsed, text);
    }
}

static void filler_is_padding_only_where_nothing_falls_in(void **state)
{
    struct bench *bench = *state;
    struct ha_code code;
    struct ha_decode_request request = {HA_ARCH_X86_64, .bytes = bench->bytes, .address = 0x1000,
                                        .size = put_hex(bench, "90cc0000005506c3cc")};
    static const struct {
        const char *text;
        bool padding;
    } rows[] = {{"nop", true},  {"int3"}, {".zero 0x03", true}, {"push rbp"},
                {".byte 0x06"}, {"ret"},  {"int3", true}};
    assert_ok(ha_decode(bench->decoder, &request, &bench->arena, &code));
    assert_int_equal(code.row_count, HA_COUNT(rows));
    for (size_t i = 0; i < HA_COUNT(rows); i++) {
        assert_string_equal(text_of(bench, &code.rows[i]), rows[i].text);
        assert_int_equal(code.rows[i].padding, rows[i].padding);
    }
}

static void constants_after_jit_code_are_data(void **state)
{
    struct bench *bench = *state;
    struct ha_code code;
    struct ha_decode_request request = {HA_ARCH_X86_64, .bytes = bench->bytes, .address = 0x1000,
                                        .size =
                                            put_hex(bench, "f20f100502000000c3cc000000000000e03f")};
    assert_ok(ha_decode(bench->decoder, &request, &bench->arena, &code));
    assert_int_equal(code.row_count, 4);
    assert_int_equal(code.rows[0].reference.address, 0x100a);
    assert_string_equal(text_of(bench, &code.rows[3]), ".quad 0x3fe0000000000000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_each_syntax),
        cmocka_unit_test(remembered_forms_equal_fresh_ones),
        cmocka_unit_test(register_use_covers_that_of_zydis),
        cmocka_unit_test(printed_text_parses_to_the_same_row),
        cmocka_unit_test(filler_is_padding_only_where_nothing_falls_in),
        cmocka_unit_test(constants_after_jit_code_are_data),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

/* Instructions as listings write them: their tokens, flow, effects and style. */
#include "check.h"
#include "isa/effect.h"
#include "isa/parse.h"

static const struct ha_parse_style intel = {HA_ARCH_X86_64, .bare_hex_targets = true};
static const struct ha_parse_style bare = {HA_ARCH_X86_64, .bare_hex = true};
static const struct ha_parse_style att = {HA_ARCH_X86_64, HA_SYNTAX_ATT};
static const struct ha_parse_style a64 = {HA_ARCH_AARCH64, .bare_hex_targets = true};
static const struct ha_parse_style arm = {HA_ARCH_ARM};
static const struct ha_parse_style thumb = {HA_ARCH_THUMB, .bare_hex_targets = true};
static const struct ha_parse_style riscv = {HA_ARCH_RISCV64, .bare_hex_targets = true};
static const struct ha_parse_style go = {HA_ARCH_X86_64, HA_SYNTAX_GO};
static const struct ha_parse_style go_a64 = {HA_ARCH_AARCH64, HA_SYNTAX_GO};

struct example {
    const struct ha_parse_style *style;
    const char *text, *expected;
};

typedef void describer(struct ha_buffer *out, enum ha_syntax syntax,
                       const struct ha_instruction *row);

/* Each is parsed at the address 0x1002 in Thumb code and 0x1000 elsewhere. */
static void check_examples(const struct example *examples, size_t count, describer *describe)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    HA_AUTO_FREE struct ha_buffer out = {0};
    for (const struct example *it = examples; it < examples + count; it++) {
        struct ha_instruction row = HA_INSTRUCTION_INIT;
        assert_ok(ha_parse_instruction(it->style, ha_str_of(it->text), &arena, &row));
        row.has_address = true;
        row.address = it->style == &thumb ? 0x1002 : 0x1000;
        row.size = 4;
        out.size = 0;
        describe(&out, it->style->syntax, &row);
        if (strcmp(ha_buffer_text(&out), it->expected) != 0)
            fail_msg("%s gives \"%s\", not \"%s\"", it->text, ha_buffer_text(&out), it->expected);
        if (!ha_looks_like_instruction(it->style, ha_str_of(it->text)))
            fail_msg("%s is taken for prose", it->text);
    }
}

/* The tokens that are not text, each with a letter for its kind; a capital outside an address. */
static void describe_tokens(struct ha_buffer *out, enum ha_syntax syntax,
                            const struct ha_instruction *row)
{
    for (const struct ha_token *it = row->tokens; it < row->tokens + row->token_count; it++) {
        if (it->kind == HA_TOKEN_TEXT)
            continue;
        ha_putf(out, "%s%c", out->size ? " " : "", (it->in_memory ? " ridas" : " RIDAS")[it->kind]);
        if (it->kind == HA_TOKEN_SYMBOL)
            ha_putf(out, "'%.*s'", (int)it->size, it->text);
        else
            ha_putf(out, "%lld", (long long)it->value);
    }
}

static void operands_become_tokens(void **state)
{
    static const struct example examples[] = {
        {&intel, "mov    edx,DWORD PTR [rdi+r9*4-0x10]", "R2 r7 r9 d-16"},
        {&intel, "mov dword ptr [rbx+8*rsi+24], 1Fh", "r3 r6 d24 I31"},
        {&intel, "lea rdi, [rip + .Lname+4]", "R7 r80 s'.Lname+4'"},
        {&intel, "mov eax, DWORD PTR table[rip+4]", "R0 s'table' r80 d4"},
        {&intel, "cmp BYTE PTR [rip+0x20],0x0", "r80 a32 I0"},
        {&intel, "mov rax,QWORD PTR fs:0x28", "R0 r86 d40"},
        {&intel, "call [Shop+Cart:Add(int[],long)]", "s'Shop+Cart:Add(int[],long)'"},
        {&intel, "mov qword ptr [V02 rbp-0x18], rcx", "r5 d-24 R1"},
        {&intel, "jmp [QWORD PTR .L9[0+rdi*8]]", "s'.L9' d0 r7"},
        {&intel, "vaddps zmm1{k2}{z},zmm3,zmm4{rn-sae}", "R33 R66 R35 R36"},
        {&intel, "jne 5e <main+0x1e>", "A94"},
        {&intel, "call std::pair<int, long>::swap(int&, long)",
         "S'std::pair<int, long>::swap(int&, long)'"},
        {&bare, "sub rsp,28", "R4 I40"},
        {&bare, "mov r8,[rbp-0A8]", "R8 r5 d-168"},
        {&bare, "mov rdx,offset MT_Pair`2[[Int32, Core],[Byte, Core]]",
         "R2 S'MT_Pair`2[[Int32, Core],[Byte, Core]]'"},
        {&bare, "jg near ptr M03_L01", "S'M03_L01'"},
        {&att, "movl\t$-1, -8(%rbp,%rcx,4)", "I-1 d-8 r5 r1"},
        {&att, "movq 8+totals(%rip), %rsi", "s'8+totals' r80 R6"},
        {&att, "jmp *.L7(,%rdx,8)", "s'.L7' r2"},
        {&att, "movl $.LC3, %edi", "S'.LC3' R7"},
        {&att, "fmulp %st,%st(2)", "R88 R90"},
        {&a64, "stp x29, x30, [sp, #-32]!", "R29 R30 r31 d-32"},
        {&a64, "ldrh w1, [x2, w3, uxtw #1]", "R1 r2 r3"},
        {&a64, "cbnz w4, d8", "R4 A216"},
        {&a64, "tbz x0, #63, #0x2000", "R0 I63 A8192"},
        {&a64, "add x1, x1, :lo12:.LC2", "R1 R1 S':lo12:.LC2'"},
        {&a64, "ld1w {z2.s}, p1/z, [x0, x3, lsl #2]", "R34 R65 r0 r3"},
        {&a64, "csel w0, wzr, w1, ge", "R0 R81 R1"},
        {&thumb, "ldr r2, [pc, #20]", "R2 r80 a20"},
        {&thumb, "movt r1, #:upper16:name", "R1 S'#:upper16:name'"},
        {&riscv, "lw a5,%lo(count)(s2)", "R15 s'%lo(count)' r18"},
        {&riscv, "bnez t0,a4", "R5 A164"},
        {&riscv, "fmadd.d fa0,ft1,fs2,f31,rtz", "R42 R33 R50 R63"},
        {&go, "MOVQ 0x10(R9)(CX*8), X3", "d16 r9 r1 R35"},
        {&go, "CALL main.(*list).push(SB)", "S'main.(*list).push(SB)'"},
        {&go_a64, "CBZ R3, -5(PC)", "R3 A-20"},
    };
    check_examples(examples, HA_COUNT(examples), describe_tokens);
}

static void describe_flow(struct ha_buffer *out, enum ha_syntax syntax,
                          const struct ha_instruction *row)
{
    static const char *const flows[] = {"next", "jump", "branch", "call", "return", "stop"};
    static const char *const uses[] = {"", " direct", " cell", " memory", " value"};
    ha_putf(out, "%s%s%s%s", flows[row->flow], row->indirect ? " indirect" : "",
            uses[row->reference.use], row->padding ? " padding" : "");
}

static void mnemonics_tell_the_flow(void **state)
{
    static const struct example examples[] = {
        {&intel, "data16 data16 rex.W call 1040 <get@plt>", "call direct"},
        {&intel, "bnd jmp QWORD PTR [rip+0x2f00]", "jump indirect cell"},
        {&intel, "tail.jmp [Shop:Close()]", "jump indirect cell"},
        {&intel, "jbe SHORT G_M7_IG05", "branch direct"},
        {&intel, "call r11", "call indirect"},
        {&intel, "align [6 bytes for IG04]", "next padding"},
        {&intel, "xchg ax,ax", "next padding"},
        {&intel, "xchg ax,bx", "next"},
        {&att, "notrack jmpq *%rax", "jump indirect"},
        {&att, "repz retq", "return"},
        {&att, "cs nopw 0x0(%rax,%rax,1)", "next padding"},
        {&att, "leaq name(%rip), %rax", "next value"},
        {&att, "ud2", "stop"},
        {&a64, "b.none 40", "branch direct"},
        {&a64, "bhi G_M7_IG02", "branch direct"},
        {&a64, "bic x0, x1, x2", "next"},
        {&a64, "blraa x8, x9", "call indirect"},
        {&a64, "retaa", "return"},
        {&a64, "brk #1000", "stop"},
        {&a64, "ldr d0, 2000", "next memory"},
        {&thumb, "bls.n 40", "branch direct"},
        {&thumb, "bl 40", "call direct"},
        {&thumb, "bics r0, r1", "next"},
        {&thumb, "bxne lr", "branch"},
        {&thumb, "pop {r4-r6, pc}", "return"},
        {&thumb, "ldr.w pc, [sp], #4", "return"},
        {&thumb, "tbh [pc, r0, lsl #1]", "jump indirect"},
        {&thumb, "le lr, 40", "branch direct"},
        {&arm, "addls pc, pc, r0, lsl #2", "branch indirect"},
        {&arm, "blle helper", "call direct"},
        {&riscv, "jalr zero,0(ra)", "return"},
        {&riscv, "jal zero,40", "jump direct"},
        {&riscv, "jr -8(t1)", "jump indirect"},
        {&riscv, "tail free", "jump direct"},
        {&riscv, "bset a0,a1,a2", "next"},
        {&go, "JMP AX", "jump indirect"},
        {&go_a64, "CALL (R2)", "call indirect"},
        {&go_a64, "BLS 9(PC)", "branch direct"},
    };
    check_examples(examples, HA_COUNT(examples), describe_flow);
}

static void describe_memory(struct ha_buffer *out, const struct ha_memory_operand *memory)
{
    ha_putf(out, " %s%s%u%s[", memory->is_store ? "store " : "", memory->is_signed ? "signed " : "",
            memory->size, (const char *[]){"", "f", "d", "?"}[memory->element]);
    if (memory->base != HA_NO_REGISTER)
        ha_putf(out, "r%u", memory->base);
    if (memory->index != HA_NO_REGISTER)
        ha_putf(out, "+r%u<<%u", memory->index, memory->shift);
    ha_putf(out, memory->is_opaque ? "?]" : "%+lld]", (long long)memory->displacement);
}

static void describe_effect(struct ha_buffer *out, enum ha_syntax syntax,
                            const struct ha_instruction *row)
{
    static const char *const names[] = {"other", "set",   "insert", "add",
                                        "sum",   "shift", "load",   "compare"};
    struct ha_effect effect;
    ha_effect_of(syntax, row, &effect);
    const uint8_t registers[] = {effect.destination, effect.source, effect.other, effect.branches};
    ha_put(out, names[effect.operation]);
    for (size_t i = effect.operation ? 0 : 3; i < HA_COUNT(registers); i++) {
        if (registers[i] != HA_NO_REGISTER)
            ha_putf(out, " r%u", registers[i]);
    }
    if (effect.operation && effect.extension)
        ha_putf(out, " cut%d", effect.extension);
    if (effect.operation && effect.shift)
        ha_putf(out, " <<%u", effect.shift);
    if (effect.value)
        ha_putf(out, " %s%lld", effect.from_pc ? "@" : "", (long long)effect.value);
    if (effect.memory.present)
        describe_memory(out, &effect.memory);
}

static void effects_follow_from_tokens(void **state)
{
    static const struct example examples[] = {
        {&intel, "mov ecx, -1", "set r1 4294967295"},
        {&intel, "xor edx, edx", "set r2"},
        {&intel, "mov al, 1", "other"},
        {&intel, "lea rsi, [rip+16]", "set r6 @4116"},
        {&intel, "lea rax, [rdx+rcx*8+3]", "sum r0 r2 r1 <<3 3"},
        {&intel, "movsxd rax, dword ptr [rdx+rax*4]", "load r0 signed 4[r2+r0<<2+0]"},
        {&intel, "mulsd xmm0, qword ptr [rip-4]", "other 8d[+4096]"},
        {&intel, "mov rax, qword ptr fs:[40]", "load r0 8[?]"},
        {&intel, "movzx eax, dil", "add r0 r7 cut1"},
        {&att, "cmpb $7, 2(%rdi)", "compare 7 1[r7+2]"},
        {&att, "subq $24, %rsp", "add r4 r4 -24"},
        {&att, "movss %xmm1, (,%rax,4)", "other store 4f[+r0<<2+0]"},
        {&att, "jmp *%rdx", "other r2"},
        {&go, "CMPQ AX, $0x5", "compare r0 5"},
        {&a64, "movk x3, #0x12 LSL #16", "insert r3 1179648"},
        {&a64, "movn w1, #0", "set r1 4294967295"},
        {&a64, "adrp x0, 3000", "set r0 @12288"},
        {&a64, "add x1, x2, #1, lsl #12", "add r1 r2 4096"},
        {&a64, "add x0, x1, w0, sxtb #2", "sum r0 r1 r0 cut-1 <<2"},
        {&a64, "add x0, x1, x2, lsr #2", "other"},
        {&a64, "ldrsh w0, [x1, x2, lsl #1]", "load r0 signed 2[r1+r2<<1+0]"},
        {&a64, "ldr s1, 2000", "other 4f[+8192]"},
        {&go_a64, "ADRP 8192(PC), R27", "set r27 @12288"},
        {&thumb, "ldr r1, [pc, #8]", "load r1 4[+4108]"},
        {&thumb, "add r1, pc", "sum r1 r1 r80"},
        {&thumb, "tbb [pc, r2]", "other 1[+r2<<0+4102]"},
        {&thumb, "movt r0, #2", "insert r0 131072"},
        {&thumb, "moveq r0, #2", "other 2"},
        {&arm, "sub r0, pc, #16", "set r0 @4088"},
        {&riscv, "auipc a0,0x2", "set r10 @12288"},
        {&riscv, "lui a0,0xfffff", "set r10 -4096"},
        {&riscv, "add a1,a0,-8", "add r11 r10 -8"},
        {&riscv, "sh2add a0,a1,a2", "sum r10 r12 r11 <<2"},
        {&riscv, "jalr -20(ra)", "other r1 -20"},
        {&riscv, "fsd fa0,8(sp)", "other store 8d[r2+8]"},
    };
    check_examples(examples, HA_COUNT(examples), describe_effect);
}

/* Each family with r if it is read, w if it is written, and ! if it is fixed. */
static void describe_use(struct ha_buffer *out, enum ha_syntax syntax,
                         const struct ha_instruction *row)
{
    struct ha_register_use use;
    ha_register_use_of(syntax, row, &use);
    for (unsigned family = 0; family < HA_REGISTER_PC; family++) {
        ha_register_set bit = ha_register_bit(family);
        if ((use.reads | use.writes) & bit)
            ha_putf(out, "%s%u%s%s%s", out->size ? " " : "", family, use.reads & bit ? "r" : "",
                    use.writes & bit ? "w" : "", use.fixed & bit ? "!" : "");
    }
}

static void registers_are_read_and_written(void **state)
{
    static const struct example examples[] = {
        {&intel, "xor eax, eax", "0w"},
        {&intel, "mov ecx, [rdx]", "1w 2r"},
        {&intel, "shl rbx, cl", "1r! 3rw"},
        {&intel, "rep stos QWORD PTR es:[rdi],rax", "0r! 1rw! 7rw!"},
        {&att, "imull $3, %esi, %edi", "6r 7w"},
        {&go, "MOVBLZX 0(SI), DX", "2w 6r"},
        {&a64, "ldp x0, x1, [x2], #16", "0w 1w 2rw"},
        {&a64, "str x0, [x1, #8]!", "0r 1rw"},
        {&a64, "stlxr w3, x0, [x1]", "0r 1r 3w"},
        {&a64, "ldaddal w0, w1, [x2]", "0r 1w 2r"},
        {&a64, "fmla v0.4s, v1.4s, v2.4s", "32rw 33r 34r"},
        {&a64, "mov v0.s[1], w1", "1r 32rw"},
        {&a64, "ld1 {v1.16b-v3.16b}, [x0]", "0r 33w 34w 35w"},
        {&a64, "bl 40", "30w!"},
        {&thumb, "adds r0, #1", "0rw"},
        {&thumb, "movne r0, r1", "0rw 1r"},
        {&thumb, "ldmia r0!, {r2, r3}", "0rw 2w 3w"},
        {&thumb, "ldrd r2, [r0]", "0r 2w! 3w!"},
        {&thumb, "push {r4, lr}", "4r 13rw! 14r"},
        {&riscv, "sd a0,0(a1)", "10r 11r"},
        {&riscv, "c.add a0,a1", "10rw 11r"},
        {&riscv, "jalr a5", "1w! 15r"},
        {&go_a64, "MOVD.W R30, -32(RSP)", "30r 31rw"},
    };
    check_examples(examples, HA_COUNT(examples), describe_use);
}

static const struct ha_parse_style *const styles[] = {&intel, &bare,  &att, &a64,   &arm,
                                                      &thumb, &riscv, &go,  &go_a64};

static void prose_is_no_instruction(void **state)
{
    static const char *const lines[] = {"",
                                        "not found",
                                        "add the two numbers, then stop",
                                        "return 0;",
                                        "int i = 0;",
                                        "while (i < 9)",
                                        "Call it twice",
                                        "call it twice",
                                        "done",
                                        "and so on, and on",
                                        "total += values[i];",
                                        "Warming up, 3",
                                        "justified 4"};
    for (size_t i = 0; i < HA_COUNT(styles); i++) {
        for (size_t j = 0; j < HA_COUNT(lines); j++) {
            if (ha_looks_like_instruction(styles[i], ha_str_of(lines[j])))
                fail_msg("\"%s\" is taken for code in style %zu", lines[j], i);
        }
    }
}

static void lines_vote_for_their_style(void **state)
{
    static const struct {
        const char *lines;
        enum ha_arch arch;
        enum ha_syntax syntax;
    } listings[] = {
        {"push rbp\nmov eax, 1\nret", HA_ARCH_X86_64},
        {"add eax, ebx", HA_ARCH_X86_64},
        {"MOV EAX, [RDI]", HA_ARCH_X86_64},
        {"pushl %ebp\nmovl 8(%esp), %eax", HA_ARCH_X86, HA_SYNTAX_ATT},
        {"MOVQ AX, 0x8(SP)\nRET", HA_ARCH_X86_64, HA_SYNTAX_GO},
        {"MOVD 8(RSP), R20\nRET", HA_ARCH_AARCH64, HA_SYNTAX_GO},
        {"add x0, x1, x2\nret", HA_ARCH_AARCH64},
        {"add r8, r9, #4\nbx lr", HA_ARCH_ARM},
        {"ldr.w r0, [r1]\nbx lr", HA_ARCH_THUMB},
        {"lui a0,%hi(name)\nld a1,0(sp)", HA_ARCH_RISCV64},
        {"addi sp,sp,-16\nsw ra,12(sp)", HA_ARCH_RISCV32},
        {"the sp and the ax\nof a0 size", HA_ARCH_UNKNOWN},
    };
    for (size_t i = 0; i < HA_COUNT(listings); i++) {
        struct ha_style_votes votes = {0};
        for (ha_str rest = ha_str_of(listings[i].lines); rest.size;)
            ha_style_vote(&votes, ha_str_cut(&rest, '\n'));
        struct ha_parse_style winner = ha_style_winner(&votes);
        if (winner.arch != listings[i].arch || winner.syntax != listings[i].syntax)
            fail_msg("%s gives %d, %d", listings[i].lines, winner.arch, winner.syntax);
    }
}

static void put_random_text(struct ha_buffer *text, uint64_t *random)
{
    static const char *const heads[] = {"mov", "call", "jmp", "lock", "ldr", "cbz",
                                        "add", "jalr", "lea", "movk", "pop", "ldrd",
                                        "cmp", "ADRP", "fld", "vmovd"};
    static const char *const pieces[] = {",",
                                         ", ",
                                         " ",
                                         "[",
                                         "]",
                                         "(",
                                         ")",
                                         "{",
                                         "}",
                                         "<",
                                         ">",
                                         "+",
                                         "-",
                                         "*",
                                         "#",
                                         "$",
                                         "%",
                                         ":",
                                         "!",
                                         ".",
                                         "0x",
                                         "8",
                                         "12",
                                         "h",
                                         "rax",
                                         "%rip",
                                         "x0",
                                         "pc",
                                         "a0",
                                         "AX",
                                         "PC",
                                         "(SB)",
                                         "name",
                                         "lsl",
                                         "qword",
                                         "ptr",
                                         "offset ",
                                         "\xff",
                                         "st",
                                         "fs:",
                                         "99999999999999999999"};
    text->size = 0;
    ha_putf(text, "%s ", heads[random_below(random, HA_COUNT(heads))]);
    for (uint64_t count = random_below(random, random_below(random, 50) ? 12 : 400); count--;)
        ha_put(text, pieces[random_below(random, HA_COUNT(pieces))]);
}

static size_t without_spaces(char *text, size_t size)
{
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] != ' ')
            text[kept++] = text[i];
    }
    return kept;
}

static void any_text_is_kept_whole(void **state)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    HA_AUTO_FREE struct ha_buffer text = {0}, out = {0};
    uint64_t random = 1;
    for (unsigned i = 0; i < 200000; i++) {
        const struct ha_parse_style *style = styles[i % HA_COUNT(styles)];
        struct ha_instruction row = HA_INSTRUCTION_INIT;
        struct ha_style_votes votes = {0};
        put_random_text(&text, &random);
        ha_arena_reset(&arena);
        assert_ok(ha_parse_instruction(style, ha_buffer_str(&text), &arena, &row));
        ha_style_vote(&votes, ha_buffer_str(&text));
        describe_effect(&out, style->syntax, &row);
        describe_use(&out, style->syntax, &row);
        out.size = 0;
        ha_put_instruction(&out, NULL, &row);
        out.size = without_spaces(out.data, out.size);
        text.size = without_spaces(text.data, text.size);
        assert_string_equal(ha_buffer_text(&out), ha_buffer_text(&text));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operands_become_tokens),
        cmocka_unit_test(mnemonics_tell_the_flow),
        cmocka_unit_test(effects_follow_from_tokens),
        cmocka_unit_test(registers_are_read_and_written),
        cmocka_unit_test(prose_is_no_instruction),
        cmocka_unit_test(lines_vote_for_their_style),
        cmocka_unit_test(any_text_is_kept_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

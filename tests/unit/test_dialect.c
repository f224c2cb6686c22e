/* The pieces that all dialects share, and readers fed with lines in any order. */
#include "check.h"
#include "input/listing/comment.h"
#include "input/listing/listing.h"
#include "input/listing/scan.h"

static void assert_text(ha_str text, const char *wanted)
{
    char copy[256] = {0};
    if (text.size)
        memcpy(copy, text.data, HA_MIN(text.size, sizeof copy - 1));
    assert_string_equal(copy, wanted);
}

static void comments_are_split_off(void **state)
{
    static const struct {
        enum ha_arch arch;
        const char *line, *instruction, *symbol, *comment;
    } cases[] = {
        {HA_ARCH_X86_64, "mov eax, 1 #one", "mov eax, 1", "", "one"},
        {HA_ARCH_AARCH64, "mov w0, #1 // one", "mov w0, #1", "", "one"},
        {HA_ARCH_ARM, "ldr r0, [pc, #4] @ one", "ldr r0, [pc, #4]", "", "one"},
        {HA_ARCH_X86_64, "rep; ret ; two", "rep; ret", "", "two"},
        {HA_ARCH_X86_64, "call puts@PLT", "call puts@PLT", "", ""},
        {HA_ARCH_X86_64, "call [7FF0]; A.B(C)", "call [7FF0]", "", "A.B(C)"},
        {HA_ARCH_X86_64, "call 1f <a<b>::operator>>(int)+0x4>", "call 1f",
         "a<b>::operator>>(int)+0x4", ""},
        {HA_ARCH_X86_64, "call 1f <<[T; 2] as U>::f>", "call 1f", "<[T; 2] as U>::f", ""},
        {HA_ARCH_AARCH64, "b.cc 40 <f+0x8>  // b.lo", "b.cc 40", "f+0x8", "b.lo"},
    };
    for (size_t i = 0; i < HA_COUNT(cases); i++) {
        struct ha_row_text text = ha_split_comment(ha_str_of(cases[i].line), cases[i].arch);
        assert_text(text.instruction, cases[i].instruction);
        assert_text(text.symbol, cases[i].symbol);
        assert_text(text.comment, cases[i].comment);
    }
}

static void only_sentences_are_cut_from_instructions(void **state)
{
    static const char *const cases[][2] = {
        {"brk #0x0Sign up for more", "brk #0x0"}, {"retThanks!", "ret"},
        {"call exit Any idea why?", "call exit"}, {"call Shop.Cart.Add(Item Of Mine)", NULL},
        {"call Guard variable for x", NULL},      {"mov eax, 1 ; This is a comment", NULL},
    };
    for (size_t i = 0; i < HA_COUNT(cases); i++)
        assert_text(ha_without_sentence(ha_str_of(cases[i][0])), cases[i][cases[i][1] != NULL]);
}

static void mnemonics_of_hex_digits_are_no_code_bytes(void **state)
{
    static const char *const cases[][2] = {
        {"01 c2  add %eax,%edx", "01 c2"},
        {"fadd d0, d1, d2", ""},
        {"1e622820 fadd d0, d1, d2", "1e622820"},
        {"f7ff fadd bl 10", "f7ff fadd"},
    };
    for (size_t i = 0; i < HA_COUNT(cases); i++) {
        ha_str line = ha_str_of(cases[i][0]);
        assert_text(ha_cut_code_bytes(&line), cases[i][1]);
    }
}

static const char *const pieces[] = {
    "Samples: 9 of events 'anon group { a, b }', 99 Hz, Event count (approx.): 90",
    " Period | Source code & Disassembly of app for a (4 samples)",
    "Samples",
    "Percent│ IPC Cycle",
    "f() /bin/app",
    "0000000000001000 <f>:",
    "<g>:",
    "<L0>:",
    "jle <L0>",
    " 1.50 2.50 : 1004: jne 1000 <f>",
    "7 : 1008: ret",
    " 3.00 │ 4: ↑ jne 4",
    "call f+0x7e000000",
    "Disassembly of section .text:",
    "a.o: file format elf32-littlearm",
    "1000: e8 00 00 00 00 call 1005 <f+0x5>",
    "1005: 00 00",
    "1001: R_X86_64_PLT32 g-0x4",
    "ffffffffffffffff: d65f03c0 ret",
    "1008: 00000001 .word 0x1",
    "; Assembly listing for method A:B() (Tier1)",
    "; Total bytes of code 8, prolog size 1",
    "G_M1_IG01: ;; offset=0x0004",
    "       jmp      G_M1_IG01",
    ";; bbWeight=2",
    "align [3 bytes]",
    "RWD00 dd G_M1_IG01 - G_M1_IG01",
    "RWD08 dq 1h, 2h",
    "lea rax, [reloc @RWD00]",
    "jmp rax",
    "vmovups xmm0, [reloc @RWD08]",
    "movz x0, #0xd1ffab1e // box for A:c",
    "movk x0, #0xd1ffab1e LSL #16",
    "## .NET 8, X64 RyuJIT",
    "```",
    "; A.B()",
    "M00_L00:",
    "jne M00_L00",
    "**Extern method**",
    "A.C()",
    "; Code for aarch64 in intel syntax, from app",
    "; Event a: 1 of 2 samples, period 3 of 4",
    "       ret ; 50.0% (1) \"a\\n\" @0x10 =c3",
    "; Source a.c:1: x",
    "...",
    "Method int A:B () emitted at 0x10 to 0x18 (code length 8) [a.exe]",
    "LOCAL REGALLOC BLOCK 1:",
    "processing: 1 move R1 <- R2",
    "1 move %eax <- %ecx",
    "1010: 90 nop",
    "TEXT main.f(SB) a.go",
    "a.go:1 0x1000 ebfe JMP 0x1000",
    ".type f, @function",
    "f:",
    ".L2:",
    "1: jnz 1b",
    "jmp *.L4(,%rax,8)",
    ".L4: .quad .L2",
    ".LC0: .string \"a\\101\"",
    "leaq .LC0(%rip), %rdi",
    ".set g,f",
    ".size f, .-f",
    ".file 1 \"a.c\"",
    ".loc 1 2 3",
    "#APP",
    "lock; incl (%rdi); nop",
    " Column 1: a (9 events)",
    "....[Hottest Region 1]....",
    "C2, level 4, A::b, version 1 (4 bytes)",
    " 1.00% 0x0000000000001000: jne 0x0000000000001000 ;*goto",
    "; - A::b@1 (line &lt;2)",
    "",
};

static void put_scrambled_text(struct ha_buffer *text, uint64_t *seed)
{
    size_t at = 0;
    for (size_t lines = random_below(seed, 40); lines--;) {
        at = random_below(seed, 3) ? (at + 1) % HA_COUNT(pieces)
                                   : random_below(seed, HA_COUNT(pieces));
        ha_str line = ha_str_of(pieces[at]);
        if (!random_below(seed, 8))
            line = ha_str_slice(line, random_below(seed, 3), random_below(seed, line.size + 1));
        ha_put_str(text, line);
        ha_put(text, random_below(seed, 12) ? "\n" : "");
    }
}

static void assert_sound_code(const struct ha_code *code)
{
    for (const struct ha_instruction *row = code->rows; row < code->rows + code->row_count; row++) {
        assert_true(row->mnemonic && (row->target == HA_NONE || row->target < code->row_count));
        assert_true(row == code->rows || row[-1].offset <= row->offset);
        for (unsigned i = 0; i < row->token_count; i++)
            assert_true(row->tokens[i].kind != HA_TOKEN_LABEL ||
                        row->tokens[i].value == row->target);
    }
    for (uint32_t i = 0; i < code->case_count; i++)
        assert_true(code->cases[i].from < code->row_count && code->cases[i].to < code->row_count);
}

static size_t assert_sound_listing(const struct ha_listing *listing)
{
    ha_vec_each (symbol, &listing->image->symbols) {
        assert_true(symbol->name && (symbol->listed || symbol->problem));
        if (symbol->listed)
            assert_sound_code(symbol->listed);
    }
    ha_vec_each (cost, &listing->costs) {
        assert_true(cost->symbol < listing->image->symbols.count &&
                    cost->event < listing->events.count);
        assert_true(cost->row < listing->image->symbols.items[cost->symbol].listed->row_count);
    }
    return listing->image->symbols.count;
}

static void any_lines_give_every_reader_a_sound_listing(void **state)
{
    static const char *const dialects[] = {"perf",     "jitdisasm", "benchmarkdotnet",
                                           "mono",     "objdump",   "go",
                                           "assembly", "perfasm",   NULL};
    size_t symbols[HA_COUNT(dialects)] = {0};
    uint64_t seed = 6;
    for (size_t round = 0; round < 9000; round++) {
        HA_AUTO_FREE struct ha_buffer contents = {0};
        HA_AUTO_TEXT struct ha_text text = {0};
        HA_AUTO_LISTING struct ha_listing listing = {0};
        ha_options options = {.dialect = dialects[round % HA_COUNT(dialects)]};
        put_scrambled_text(&contents, &seed);
        assert_ok(ha_text_read(ha_buffer_str(&contents), &text));
        ha_error *error = ha_listing_read(&text.lines, "scrambled", &options, NULL, &listing);
        if (!error)
            symbols[round % HA_COUNT(dialects)] += assert_sound_listing(&listing);
        ha_error_destroy(error);
    }
    for (size_t i = 0; i < HA_COUNT(dialects); i++)
        assert_true(symbols[i] > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comments_are_split_off),
        cmocka_unit_test(only_sentences_are_cut_from_instructions),
        cmocka_unit_test(mnemonics_of_hex_digits_are_no_code_bytes),
        cmocka_unit_test(any_lines_give_every_reader_a_sound_listing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* hotasm decode: reading hex as people paste it, or a raw file. */
#include "cli/cli.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CODE_BYTES = 16 << 20 };

static bool copy_file(const char *path, FILE *out)
{
    FILE *in = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    char chunk[1 << 16];
    size_t total = 0;
    for (size_t got; in && total <= MAX_CODE_BYTES && (got = fread(chunk, 1, sizeof chunk, in));)
        total += fwrite(chunk, 1, got, out) == got ? got : MAX_CODE_BYTES + 1;
    const char *problem = !in || ferror(in) ? strerror(errno) : NULL;
    if (!problem && (total == 0 || total > MAX_CODE_BYTES))
        problem = total ? "larger than the limit of 16 MiB for raw code" : "the input is empty";
    if (problem)
        say("%s: %s", in == stdin ? "standard input" : path, problem);
    if (in && in != stdin)
        fclose(in);
    return !problem;
}

static int digit_value(char c)
{
    return isdigit((unsigned char)c) ? c - '0' : tolower((unsigned char)c) - 'a' + 10;
}

static void put_bytes(const char *digits, size_t count, bool reversed, FILE *out)
{
    if (count == 1)
        fputc(digit_value(digits[0]), out);
    for (size_t i = 0; i + 1 < count; i += 2) {
        const char *pair = digits + (reversed ? count - 2 - i : i);
        fputc(digit_value(pair[0]) << 4 | digit_value(pair[1]), out);
    }
}

static const char *skip_separators(const char *text)
{
    for (;; text += 2) {
        text += strspn(text, " \t\r\n,;:-[]{}()\"'");
        if (strncmp(text, "\u00a0", 2) != 0 && strncmp(text, "b'", 2) != 0)
            return text;
    }
}

static bool parse_hex(const char *text, bool words, FILE *out)
{
    while (*(text = skip_separators(text))) {
        const char *start = text;
        bool prefixed = (text[0] == '0' || text[0] == '\\') && (text[1] == 'x' || text[1] == 'X');
        text += prefixed ? 2 : 0;
        size_t count = strspn(text, "0123456789abcdefABCDEF");
        bool is_hex = count && !isalnum((unsigned char)text[count]);
        if (!is_hex || (count % 2 && !(prefixed && count == 1))) {
            say("'%.*s' %s", (int)strcspn(start, " ,\n"), start,
                is_hex ? "has an odd number of hex digits" : "is not hex");
            return false;
        }
        put_bytes(text, count, words, out);
        text += count;
    }
    return true;
}

static bool parse_standard_input(bool words, FILE *out)
{
    char *text = NULL;
    size_t size;
    FILE *collected = open_memstream(&text, &size);
    bool copied = collected && copy_file("-", collected);
    bool parsed =
        collected && fclose(collected) == 0 && copied && text && parse_hex(text, words, out);
    free(text);
    return parsed;
}

static bool gather(const struct invocation *invocation, FILE *out)
{
    if (invocation->file)
        return copy_file(invocation->file, out);
    for (const char **hex = invocation->operands; *hex; hex++) {
        if (!(strcmp(*hex, "-") == 0 ? parse_standard_input(invocation->words, out)
                                     : parse_hex(*hex, invocation->words, out)))
            return false;
    }
    return true;
}

static int run(const struct invocation *invocation)
{
    if (!invocation->arch)
        return usage_error(invocation, "--arch is missing");
    if (invocation->file && invocation->operand_count)
        return usage_error(invocation, "give hex or --file, not both");
    char *code = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&code, &size);
    bool gathered = out && gather(invocation, out);
    int status = STATUS_FAILED;
    hotasm_report *report;
    if (!out || ferror(out) | fclose(out) || !code)
        say("out of memory");
    else if (gathered)
        status =
            deliver(invocation, hotasm_trace(invocation->options, code, size, &report), &report);
    free(code);
    return status;
}

const struct command decode_command = {
    .name = "decode",
    .usage = "--arch ARCH [OPTION...] (HEX... | --file FILE)",
    .summary = "decode hex or raw bytes, as an emulator's trace does",
    .description =
        "Prints the address, opcode and text of each instruction. HEX is bytes in memory order,\n"
        "with or without spaces, commas, 0x or \\x; - reads it from standard input.\n"
        "ARCH is x86_64, x86, aarch64, arm, thumb, cortex-m, riscv32 or riscv64.\n",
    .examples = "  hotasm decode --arch x86_64 '55 48 89 e5 c3'\n"
                "  hotasm decode --arch aarch64 --words d10043ff d65f03c0\n"
                "  hotasm decode --arch cortex-m --pc 0x08000130 --file firmware.bin\n",
    .groups = "decode output common",
    .run = run,
};

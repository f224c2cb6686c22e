/* The dialects that differ only in their headers and in what stands before each row. */
#include "input/listing/dialect/form.h"
#include "input/listing/dialect/readers.h"

#define HEX "[0-9a-fA-F]+"
#define BYTES "(?<bytes>(?:[0-9a-fA-F]{2} )++)?\\s*"
#define COST "(?<cost>[\\d.,]*\\d)(?<unit>[a-zA-Z]*)"
#define ROW HA_RULE_ITEM, HA_ITEM_ROW

/* lldb: "app`main:", then "0x1129 <+4>: callq 0x1120 ; name", or "app[0x1129]" without a process.
 */

#define LLDB_ROW                                                                  \
    "^(?:-> +)?(?:\\S+\\[)?0x(?<address>" HEX ")\\]?(?: +<[+-]\\d+>)?:\\s+" BYTES \
    "(?:0x[0-9a-f]{4,8} {2,})?(?<text>[a-z.][^;]*?)"

static const struct ha_rule lldb[] = {
    {LLDB_ROW "\\s*; (?:symbol stub for: |literal pool symbol address: |\\(void \\*\\)0x" HEX ": )?"
              "(?<symbol>(?![\"<=]|0x|\\(void \\*\\))(?:(?! = ).)+?)(?: (?<plus>\\+ \\d+))?"
              "(?: \\[inlined\\].*| at \\S+:\\d+.*)?$",
     ROW},
    {LLDB_ROW "\\s*(?:; (?:<\\+\\d+>.*|(?<comment>.*)))?$", ROW},
    {"^(?<object>[^`\\s]+)`(?<name>.+?)(?: at \\S+:\\d+)?:$", HA_RULE_HEADER},
    {"^\\(lldb\\)", HA_RULE_END},
    {"^\\S+`", HA_RULE_SKIP},
    {0},
};

static bool is_lldb_header(ha_str line)
{
    ha_str object = ha_before(line, "`");
    return ha_last(line) == ':' && object.size && object.size < line.size &&
           !ha_str_has(object, " ") && !ha_is_digit(ha_first(ha_after(line, "`"))) &&
           !ha_str_has(ha_after(line, "`"), "`");
}

static bool claims_lldb(ha_str line)
{
    return is_lldb_header(line) || ha_str_has(line, "] <+") ||
           (ha_str_starts(line, "0x") && ha_str_has(line, " <+") && ha_str_has(line, ">: ") &&
            ha_str_has(line, "  ; "));
}

const struct ha_dialect ha_dialect_lldb = {"lldb", claims_lldb, .habits.comments_name = true,
                                           .begins = is_lldb_header, .rules = lldb};

/* SharpLab: a signature, then "L0002: jg short L0000". */

static const struct ha_rule sharplab[] = {
    {"^(?<label>L(?<offset>[0-9a-f]{4,})): +(?<text>\\S.*)", ROW},
    {"^;", HA_RULE_SKIP},
    {"^(?<name>[\\w<][^ (]*(?:\\[.*\\][^ (]*)?\\(.*\\))$", HA_RULE_HEADER},
    {0},
};

static bool claims_sharplab(ha_str line)
{
    ha_str rest = ha_str_from(line, 1);
    uint64_t offset;
    return ha_first(line) == 'L' && ha_str_number(&rest, 16, &offset) &&
           line.size - rest.size == 5 && ha_cut_phrase(&rest, ": ") && ha_is_lower(ha_first(rest));
}

const struct ha_dialect ha_dialect_sharplab = {"sharplab", claims_sharplab, .habits.of_jit = true,
                                               .rules = sharplab};

/* Go's compiler with -S, also as Compiler Explorer shows it, and Go's assembly source. */

#define GO_PLACE \
    "^(?:0x(?<address>" HEX ") \\d+ \\((?:(?<file>[^\\s\\[]+):(?<line>\\d+))?.*?\\)\\s+)?"

static const struct ha_rule go_compiler[] = {
    {GO_PLACE "TEXT\\s+(?<name>.*?)\\(SB\\),", HA_RULE_HEADER},
    {GO_PLACE "(?:PCDATA|FUNCDATA|DATA|GLOBL)\\s|^//|^#", HA_RULE_SKIP},
    {"^0x" HEX " [0-9a-f]{2} |^rel \\d|^\\S.* S[A-Z]+ .*size=\\d", HA_RULE_END},
    {"^(?<label>[\\w.]+):$", HA_RULE_ITEM},
    {GO_PLACE "(?<text>[A-Z][A-Z0-9.]+(?:\\s.*)?)$", ROW},
    {0},
};

static bool claims_go_compiler(ha_str line)
{
    ha_str rest = line;
    uint64_t offset, again;
    return (ha_str_has(line, "TEXT") && ha_str_has(line, "(SB),")) ||
           (ha_str_starts(rest, "0x") && ha_cut_hex(&rest, &offset) && ha_cut_phrase(&rest, " ") &&
            ha_str_number(&rest, 10, &again) && offset == again && ha_cut_phrase(&rest, " ("));
}

static void read_go_compiler(struct ha_builder *builder)
{
    ha_gather_go_data(builder);
    ha_read_form(builder, go_compiler);
}

const struct ha_dialect ha_dialect_go_compiler = {"go-compiler", claims_go_compiler,
                                                  read_go_compiler};

/* pprof -disasm: "230ms 230ms 4a8896: BTL $0x0, SI ;main.tally main.go:11". */

static const struct ha_rule pprof[] = {
    {"^(?:\\.|" COST ")\\s+\\S+\\s+(?<address>" HEX "): +(?<text>[a-zA-Z?(].*?)"
     "(?:\\s*;(?:(?:.* )?(?<file>\\S+):(?<line>\\d+)|.*))?$",
     ROW},
    {"^ROUTINE =+ (?<name>.+)", HA_RULE_HEADER},
    {"^Total: " COST, HA_RULE_TOTAL},
    {"\\(flat, cum\\)|^AKA =+ ", HA_RULE_SKIP},
    {0},
};

static bool is_pprof_header(ha_str line)
{
    return ha_str_starts(line, "ROUTINE ====") && !ha_str_has(line, " in /");
}

static bool claims_pprof(ha_str line)
{
    uint64_t address;
    return is_pprof_header(line) || (ha_cut_phrase(&line, ". . ") && ha_cut_hex(&line, &address) &&
                                     address >= 0x1000 && ha_first(line) == ':');
}

const struct ha_dialect ha_dialect_pprof = {"pprof", claims_pprof, .habits.bare_hex_targets = true,
                                            .rules = pprof};

/* V8's --print-opt-code and --print-code: address, offset, bytes, and a syntax of its own. */

#define V8_ROW "^(?:0x)?(?<address>" HEX ") +" HEX " +(?<bytes>(?:[0-9a-f]{2})++) +(?:REX\\.W )?"
#define V8_END "\\s*(?:;; (?:object: \\S+ <(?<class>.*?)(?: \\(sfi = .*)?>$|debug: .*|.*))?$"

static const struct ha_rule v8[] = {
    {"^(?:0x)?(?<address>" HEX ") +" HEX " +" HEX " +(?<text>jump table entry +\\d+)", HA_RULE_ITEM,
     HA_ITEM_VERBATIM_ROW},
    {V8_ROW "(?<text>[a-z][^;(]*?) \\((?<comment>(?:root|external value|builtin) .*)\\)"
            "(?<rest>,[^;]*?)?" V8_END,
     ROW},
    /* It cuts off a long line. */
    {V8_ROW "(?<text>[a-z][^;(]*?) \\((?<comment>(?:root|external value|builtin) [^;]*)" V8_END,
     ROW},
    {V8_ROW "(?<text>[a-z][^;(]*?)#[+-]0x" HEX " \\(addr (?<rest>0x" HEX ")\\)" V8_END, ROW},
    {V8_ROW "(?<text>[a-z][^;(]*?)(?: +\\((?<symbol>[A-Z][^;]*)\\)| \\([-\\d.e+]+\\))?" V8_END,
     ROW},
    {"^--- (?:Optimized code|Code|WebAssembly code) ---", HA_RULE_HEADER},
    {"^name(?: =|:) (?<name>.+)|^compiler(?: =|:) (?<tier>\\w+)", HA_RULE_FACTS},
    {"^Instructions \\(size = (?<size>\\d{1,9})", HA_RULE_FACTS},
    {"^(?:Source positions:|Safepoints \\(|RelocInfo \\(|Inlined functions \\(|Deoptimization "
     "Input|"
     "Handler Table|--- )",
     HA_RULE_END},
    {"^(?:;;|--|[\\[\\]]|\\w+(?: =|:) |Instructions \\(|Body \\()", HA_RULE_SKIP},
    {0},
};

static bool begins_v8(ha_str line)
{
    return ha_str_starts(line, "--- Raw source ---") ||
           ha_str_starts(line, "--- Optimized code ---");
}

static bool claims_v8(ha_str line)
{
    return begins_v8(line) || ha_str_starts(line, "Instructions (size = ") ||
           (ha_str_starts(line, "0x") && ha_str_has(line, "  REX.W "));
}

const struct ha_dialect ha_dialect_v8 = {"v8", claims_v8, .habits.of_jit = true,
                                         .begins = begins_v8, .rules = v8};

/* MSVC's /FA, with or without source and code bytes. */

#define MSVC_BYTES "^(?:[0-9a-f]{5}\\s+)?(?:[0-9a-f]{2}(?:\\s+|$))*+"

static const struct ha_rule msvc[] = {
    {"^(?|[?_@]\\S* PROC\\s*; (?<name>.+?)(?:, COMDAT)?|(?<name>[^;]+?)\\s+PROC\\b.*)$",
     HA_RULE_HEADER},
    {"^[^;]+\\sENDP\\b", HA_RULE_END},
    {"^; *(?:\\d+ *: *(?<text>.*))?", HA_RULE_ITEM, HA_ITEM_SOURCE},
    {"^(?<label>[$@]\\S+):$", HA_RULE_ITEM},
    {"^(?:\\$(?<name>SG\\S+)\\s+)?DB\\s+(?<text>'.*|.*H)$", HA_RULE_DATUM},
    {MSVC_BYTES "(?<text>D[BDQ]\\s.*)", HA_RULE_ITEM, HA_ITEM_VERBATIM_ROW},
    {MSVC_BYTES "(?<text>npad)\\s+(?<size>\\d{1,2})$", HA_RULE_ITEM, HA_ITEM_ALIGNMENT_ROW},
    {MSVC_BYTES "$|^\\S+ = |^\\S+\\s+(?:SEGMENT|ENDS|D[BWDQ])\\b|^include", HA_RULE_SKIP},
    {MSVC_BYTES "(?<text>[a-z].*)", HA_RULE_ITEM, HA_ITEM_LIKELY_ROW},
    {0},
};

static bool claims_msvc(ha_str line)
{
    ha_str code = ha_trim_end(ha_before(line, ";"));
    return ha_str_ends(code, " PROC") || ha_str_ends(code, "\tPROC") || ha_str_ends(code, " ENDP");
}

const struct ha_dialect ha_dialect_msvc = {"msvc", claims_msvc, .rules = msvc};

/* Visual Studio's disassembly window: "00401004 E8 F7 FF FF FF  call  square (0401000h)". */

#define STUDIO_ROW "^(?<address>[0-9A-F]{8}(?:[0-9A-F]{8})?) +(?<bytes>(?:[0-9A-F]{2} )++)? *"

static const struct ha_rule visual_studio[] = {
    {STUDIO_ROW "(?<text>[a-z]+ +)(?<symbol>[^\\[]+?) \\((?<rest>0" HEX "h)\\)$", ROW},
    {STUDIO_ROW "(?<text>[a-z].*) \\(0" HEX "h\\)(?<rest>.*)", ROW},
    {STUDIO_ROW "(?<text>[a-z].*)", ROW},
    {"^(?<object>[^!\\s]+)!(?<name>.+):$|^--- .*---$", HA_RULE_HEADER},
    {0},
};

static bool claims_visual_studio(ha_str line)
{
    ha_str rest = line, address = ha_str_word(&rest);
    if ((address.size != 8 && address.size != 16) || ha_skip_any(address, "0123456789ABCDEF").size)
        return false;
    while (ha_cut_suffix(&rest, "]") || ha_cut_suffix(&rest, ")")) {
    }
    return ha_cut_suffix(&rest, "h") && ha_hex_value(ha_last(rest)) >= 0 &&
           !ha_is_lower(ha_last(rest));
}

const struct ha_dialect ha_dialect_visual_studio = {"visual-studio", claims_visual_studio,
                                                    .rules = visual_studio};

#include "model/reference.h"

static void put_string_character(struct ha_buffer *out, ha_str *text)
{
    static const char plain[] = "\n\t\r\"\\", escaped[] = "ntr\"\\";
    uint32_t c;
    bool valid = ha_str_character(text, &c);
    const char *special = c && c < 0x80 ? strchr(plain, (int)c) : NULL;
    if (special) {
        ha_put_char(out, '\\');
        ha_put_char(out, escaped[special - plain]);
    } else if (!valid || c < ' ' || c == 0x7f) {
        ha_put(out, "\\x");
        ha_put_hex(out, c, 2);
    } else {
        ha_put_utf8(out, c);
    }
}

static void put_string(struct ha_buffer *out, ha_str text)
{
    ha_put_char(out, '"');
    for (size_t shown = 0; text.size && shown < HA_SHOWN_STRING_CHARACTERS; shown++)
        put_string_character(out, &text);
    ha_put(out, text.size ? "\"..." : "\"");
}

void ha_put_referent_name(struct ha_buffer *out, const struct ha_referent *referent)
{
    if (!referent->name)
        return;
    if (referent->kind == HA_REFERENT_STRING)
        put_string(out, ha_str_of(referent->name));
    else
        ha_put(out, referent->name);
    if (referent->offset) {
        uint64_t offset = (uint64_t)referent->offset;
        ha_put(out, referent->offset < 0 ? "-0x" : "+0x");
        ha_put_hex(out, referent->offset < 0 ? -offset : offset, 1);
    }
}

void ha_put_referent(struct ha_buffer *out, const struct ha_referent *referent)
{
    static const char *const wording[HA_REFERENT_KIND_COUNT] = {
        [HA_REFERENT_CODE] = "code for ",
        [HA_REFERENT_DATA] = "data for ",
        [HA_REFERENT_BOX] = "box for ",
        [HA_REFERENT_METHOD] = "method handle for ",
        [HA_REFERENT_FIELD] = "field handle for ",
        [HA_REFERENT_TABLE] = "jump table",
    };
    if (wording[referent->kind])
        ha_put(out, wording[referent->kind]);
    ha_put_referent_name(out, referent);
}

bool ha_source_same(const struct ha_source *a, const struct ha_source *b)
{
    if (a == b || !a || !b)
        return a == b;
    return a->line == b->line && ha_compare_text(a->file, b->file) == 0 &&
           ha_compare_text(a->inlined, b->inlined) == 0 &&
           (a->line || ha_compare_text(a->text, b->text) == 0) &&
           ha_source_same(a->caller, b->caller);
}

#include "render/json/writer.h"

#include "base/glyph.h"

#include <math.h>

void ha_json_key(struct ha_buffer *out, const char *key)
{
    char last = out->size ? out->data[out->size - 1] : '[';
    if (last != '[' && last != '{' && last != ',' && last != ':' && last != '\n')
        ha_put_char(out, ',');
    if (key) {
        ha_put_char(out, '"');
        ha_put(out, key);
        ha_put(out, "\":");
    }
}

void ha_json_open(struct ha_buffer *out, const char *key, char bracket)
{
    ha_json_key(out, key);
    ha_put_char(out, bracket);
}

void ha_json_open_line(struct ha_buffer *out, char bracket)
{
    ha_json_open(out, NULL, '\n');
    ha_put_char(out, bracket);
}

static void put_special(struct ha_buffer *out, ha_str *text)
{
    uint32_t c;
    if (!ha_str_character(text, &c))
        c = 0xfffd;
    if (c == '"' || c == '\\' || c == '\n') {
        ha_put_char(out, '\\');
        ha_put_char(out, (char)(c == '\n' ? 'n' : c));
    } else if (ha_is_control(c)) {
        ha_put(out, "\\u");
        ha_put_hex(out, c, 4);
    } else {
        ha_put_utf8(out, c);
    }
}

static bool is_plain(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

void ha_json_str(struct ha_buffer *out, const char *key, ha_str text)
{
    ha_json_open(out, key, '"');
    while (text.size) {
        size_t plain = 0;
        while (plain < text.size && is_plain(text.data[plain]))
            plain++;
        ha_put_bytes(out, text.data, plain);
        text = ha_str_from(text, plain);
        if (text.size)
            put_special(out, &text);
    }
    ha_put_char(out, '"');
}

static void put_absent(struct ha_buffer *out, const char *key)
{
    if (!key) {
        ha_json_key(out, NULL);
        ha_put(out, "null");
    }
}

void ha_json_text(struct ha_buffer *out, const char *key, const char *text)
{
    if (text)
        ha_json_str(out, key, ha_str_of(text));
    else
        put_absent(out, key);
}

void ha_json_made(struct ha_buffer *out, const char *key, struct ha_buffer *scratch)
{
    if (scratch->size)
        ha_json_str(out, key, ha_buffer_str(scratch));
    else
        put_absent(out, key);
    out->failed |= scratch->failed;
    scratch->size = 0;
}

void ha_json_uint(struct ha_buffer *out, const char *key, uint64_t value)
{
    ha_json_key(out, key);
    ha_put_decimal(out, value);
}

void ha_json_int(struct ha_buffer *out, const char *key, int64_t value)
{
    ha_json_key(out, key);
    if (value < 0)
        ha_put_char(out, '-');
    ha_put_decimal(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void ha_json_number(struct ha_buffer *out, const char *key, double value)
{
    if (!isfinite(value)) {
        put_absent(out, key);
        return;
    }
    ha_json_key(out, key);
    if (value == 0)
        ha_put_char(out, '0');
    else
        ha_put_general(out, value, 12);
}

void ha_json_bool(struct ha_buffer *out, const char *key, bool value)
{
    ha_json_key(out, key);
    ha_put(out, value ? "true" : "false");
}

void ha_json_address(struct ha_buffer *out, const char *key, uint64_t address)
{
    ha_json_key(out, key);
    ha_put(out, "\"0x");
    ha_put_hex(out, address, 1);
    ha_put_char(out, '"');
}

void ha_json_warnings(struct ha_buffer *out, const struct ha_warnings *warnings)
{
    ha_json_open(out, "warnings", '[');
    ha_vec_each (message, &warnings->list)
        ha_json_text(out, NULL, *message);
    ha_json_close(out, ']');
}

/*
 * JSON, written straight into a buffer. Commas are placed by looking at what precedes, so the first
 * value in an empty buffer gets none. `key` is NULL for an element of an array, and is not escaped.
 */
#pragma once

#include "base/buffer.h"
#include "base/warnings.h"

/* The comma and the key, for a value that the caller writes itself. */
void ha_json_key(struct ha_buffer *out, const char *key);
/* `bracket` is '{' or '['. */
void ha_json_open(struct ha_buffer *out, const char *key, char bracket);
/* An element of an array that starts on a line of its own. */
void ha_json_open_line(struct ha_buffer *out, char bracket);

static inline void ha_json_close(struct ha_buffer *out, char bracket)
{
    ha_put_char(out, bracket);
}

/* The one place where text is escaped for JSON. Invalid UTF-8 becomes U+FFFD. */
void ha_json_str(struct ha_buffer *out, const char *key, ha_str text);
/* Left out if `text` is NULL; in an array it is null instead. */
void ha_json_text(struct ha_buffer *out, const char *key, const char *text);
/* The contents of `scratch`, which is emptied. Left out if there are none. */
void ha_json_made(struct ha_buffer *out, const char *key, struct ha_buffer *scratch);
void ha_json_uint(struct ha_buffer *out, const char *key, uint64_t value);
void ha_json_int(struct ha_buffer *out, const char *key, int64_t value);
/* Left out if it is not finite; in an array it is null instead. */
void ha_json_number(struct ha_buffer *out, const char *key, double value);
void ha_json_bool(struct ha_buffer *out, const char *key, bool value);
/* "0x401000" */
void ha_json_address(struct ha_buffer *out, const char *key, uint64_t address);
/* "warnings": [...] */
void ha_json_warnings(struct ha_buffer *out, const struct ha_warnings *warnings);

#include "render/html/writer.h"

#include "base/glyph.h"
#include "render/html/assets.h"
#include "report/words/threads.h"

#include <stdarg.h>
#include <stdio.h>

void ha_html_deinit(struct ha_html *html)
{
    html->out->failed |= html->scratch.failed || html->safe.failed;
    ha_buffer_deinit(&html->scratch);
    ha_buffer_deinit(&html->safe);
}

void ha_html_open_data(struct ha_html *html, const char *id_format, ...)
{
    char id[64];
    va_list arguments;
    va_start(arguments, id_format);
    vsnprintf(id, sizeof id, id_format, arguments);
    va_end(arguments);
    ha_putf(html->out, "<script type=\"application/json\" id=\"%s\">{", id);
    html->data_start = html->out->size;
}

/* The one place where text is escaped for HTML: without a '<', nothing can end the element. */
void ha_html_close_data(struct ha_html *html)
{
    struct ha_buffer *out = html->out;
    html->safe.size = 0;
    ha_put_str(&html->safe, ha_str_from(ha_buffer_str(out), html->data_start));
    out->size = HA_MIN(out->size, html->data_start);
    ha_str data = ha_buffer_str(&html->safe);
    while (data.size) {
        ha_put_str(out, ha_str_cut(&data, '<'));
        ha_put(out, data.size ? "\\u003c" : "");
    }
    ha_put(out, "}</script>\n");
    out->failed |= html->safe.failed || html->scratch.failed;
}

void ha_html_str(struct ha_html *html, const char *key, ha_str text)
{
    html->safe.size = 0;
    ha_put_printable(&html->safe, text);
    ha_json_str(html->out, key, ha_buffer_str(&html->safe));
}

void ha_html_text(struct ha_html *html, const char *key, const char *text)
{
    if (text)
        ha_html_str(html, key, ha_str_of(text));
}

void ha_html_made(struct ha_html *html, const char *key)
{
    ha_str text = ha_buffer_str(&html->scratch);
    ha_str_skip(&text, " · ");
    ha_html_str(html, key, text);
    html->scratch.size = 0;
}

void ha_html_made_lines(struct ha_html *html, const char *key)
{
    html->safe.size = 0;
    for (ha_str text = ha_buffer_str(&html->scratch); text.size;) {
        ha_put_printable(&html->safe, ha_str_cut(&text, '\n'));
        ha_put(&html->safe, text.size ? "\n" : "");
    }
    ha_json_str(html->out, key, ha_buffer_str(&html->safe));
    html->scratch.size = 0;
}

void ha_html_identity(struct ha_html *html, const ha_subject *subject, uint32_t event,
                      const struct ha_function *function)
{
    if (function->symbol->has_address)
        ha_json_address(html->out, "address", function->symbol->address);
    ha_put_threads(&html->scratch, subject, event, function);
    if (html->scratch.size)
        ha_html_made(html, "threads");
    ha_html_text(html, "name", function->name);
    ha_html_text(html, "title", function->title);
    ha_html_text(html, "object", ha_function_object(function));
}

void ha_html_begin(struct ha_html *html, const char *kind, const ha_options *options)
{
    struct ha_buffer *out = html->out;
    ha_putf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"%s\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>hotasm</title>\n<link rel=\"icon\" href=\"data:,\">\n"
            "<style>%s</style>\n</head>\n<body>%s",
            ha_html_policy, ha_html_style, ha_html_body);
    ha_html_open_data(html, "page");
    ha_json_text(out, "kind", kind);
    ha_json_open(out, "settings", '{');
    ha_json_uint(out, "basis", options->basis);
    ha_json_bool(out, "noise", options->strict);
    ha_json_bool(out, "source", options->source);
    ha_json_bool(out, "addresses", options->addresses);
    ha_json_bool(out, "bytes", options->bytes);
    ha_json_close(out, '}');
}

ha_error *ha_html_end(const struct ha_warnings *warnings, const struct ha_sink *sink)
{
    HA_AUTO_FREE struct ha_buffer out = {0};
    HA_AUTO_HTML struct ha_html html = {&out};
    ha_html_open_data(&html, "ending");
    ha_json_open(&out, "warnings", '[');
    ha_vec_each (warning, &warnings->list)
        ha_html_text(&html, NULL, *warning);
    ha_json_close(&out, ']');
    ha_html_close_data(&html);
    ha_putf(&out, "<script type=\"module\">%s</script>\n</body>\n</html>\n", ha_html_script);
    return ha_sink_flush(sink, &out);
}

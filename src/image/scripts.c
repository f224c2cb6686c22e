#include "image/scripts.h"

#include "image/source_map.h"

struct ha_script {
    const char *path;
    ha_str text; /* of its file; without data if that cannot be read */
    struct ha_source_map map;
    const char *problem; /* with its map */
    struct ha_map checked_starts;
};

void ha_scripts_deinit(struct ha_scripts *scripts)
{
    ha_vec_each (script, &scripts->all) {
        ha_source_map_deinit(&(*script)->map);
        ha_map_deinit(&(*script)->checked_starts);
    }
    ha_vec_free(&scripts->all);
    ha_vec_free(&scripts->maps_in_memory);
    ha_text_map_deinit(&scripts->index);
    ha_arena_deinit(&scripts->arena);
}

/* The path that a URL in the file `from` stands for. NULL without memory. */
static const char *resolve(struct ha_arena *arena, const char *from, ha_str url)
{
    HA_AUTO_FREE struct ha_buffer path = {0};
    ha_str folder = {from, (size_t)(ha_basename(from) - from)};
    ha_str_skip(&url, "file://");
    while (ha_str_skip(&url, "./") || (folder.size > 1 && ha_str_starts(url, "../"))) {
        if (folder.size > 1 && ha_str_skip(&url, "../"))
            folder.size = ha_str_find_last(ha_str_slice(folder, 0, folder.size - 1), "/") + 1;
    }
    if (!ha_str_starts(url, "/") && !ha_str_has(url, "://"))
        ha_put_str(&path, folder);
    for (size_t i = 0; i < url.size; i++) {
        bool is_escape = url.data[i] == '%' && i + 2 < url.size &&
                         ha_hex_value(url.data[i + 1]) > 0 && ha_hex_value(url.data[i + 2]) >= 0;
        ha_put_char(&path, is_escape ? (char)(16 * ha_hex_value(url.data[i + 1]) +
                                              ha_hex_value(url.data[i + 2]))
                                     : url.data[i]);
        i += is_escape ? 2 : 0;
    }
    return path.failed ? NULL : ha_arena_str(arena, ha_buffer_str(&path));
}

static ha_error *resolve_sources(struct ha_arena *arena, const char *from,
                                 struct ha_source_map *map)
{
    ha_vec_each (source, &map->sources)
        NEED(source->path = resolve(arena, from, ha_str_of(source->path)));
    return NULL;
}

static ha_error *read_map(struct ha_scripts *scripts, struct ha_script *script, ha_str url)
{
    const char *path = script->path;
    ha_str json;
    if (ha_str_starts(url, "data:")) {
        ha_str_cut(&url, ',');
        TRY(ha_source_map_parse_base64(url, &scripts->arena, &script->map));
    } else {
        NEED(path = resolve(&scripts->arena, path, url));
        TRY(ha_source_files_read(scripts->files, path, &json));
        /* Packages are often published without their maps, and the script's own lines are true. */
        if (json.data)
            TRY(ha_source_map_parse(json, &scripts->arena, &script->map));
    }
    return resolve_sources(&scripts->arena, path, &script->map);
}

/* The comment that names a map is the last line of its file. */
static ha_error *read_script(struct ha_scripts *scripts, struct ha_script *script)
{
    TRY(ha_source_files_read(scripts->files, script->path, &script->text));
    ha_str text = ha_str_trim(script->text);
    size_t end = text.size;
    while (end && text.data[end - 1] != '\n')
        end--;
    ha_str url = ha_str_from(text, end);
    ha_error *error =
        ha_str_skip(&url, "//# sourceMappingURL=") ? read_map(scripts, script, url) : NULL;
    if (!error)
        return NULL;
    ha_source_map_deinit(&script->map);
    script->problem = ha_arena_printf(
        &scripts->arena, "%s: its own lines are shown, since its source map cannot be read: %s",
        script->path, ha_error_message(error));
    return ha_warn_instead(NULL, error);
}

/* `script` is NULL if there is one of that path already. The path must outlive it. */
static ha_error *add_script(struct ha_scripts *scripts, const char *path, struct ha_script **script)
{
    uint32_t *at = ha_text_map_place(&scripts->index, ha_str_of(path));
    *script = NULL;
    NEED(at);
    if (*at != HA_NONE)
        return NULL;
    NEED((*script = ha_arena_new(&scripts->arena, struct ha_script, 1)) &&
         ha_vec_push(&scripts->all, *script));
    (*script)->path = path;
    *at = (uint32_t)scripts->all.count - 1;
    return NULL;
}

/* A loader that compiles a file in memory runs the result under that file's name. */
static ha_error *read_map_from_memory(struct ha_scripts *scripts, ha_str text)
{
    HA_SCOPED(ha_source_map_deinit) struct ha_source_map map = {0};
    struct ha_script *script;
    TRY(ha_source_map_parse_base64(text, &scripts->arena, &map));
    if (map.sources.count != 1 || !strchr(map.sources.items[0].path, '/'))
        return NULL;
    TRY(resolve_sources(&scripts->arena, "", &map));
    TRY(add_script(scripts, map.sources.items[0].path, &script));
    if (script) {
        script->map = map;
        map = (struct ha_source_map){0};
    }
    return NULL;
}

static ha_error *find_script(struct ha_scripts *scripts, const char *path,
                             struct ha_script **script)
{
    ha_vec_each (text, &scripts->maps_in_memory)
        TRY(ha_warn_instead(NULL, read_map_from_memory(scripts, *text)));
    scripts->maps_in_memory.count = 0;
    TRY(add_script(scripts, path, script));
    if (*script)
        return read_script(scripts, *script);
    *script = scripts->all.items[ha_text_map_get(&scripts->index, ha_str_of(path))];
    return NULL;
}

static ha_str line_of(ha_str text, uint32_t number)
{
    while (--number && text.size)
        ha_str_cut(&text, '\n');
    return ha_str_cut(&text, '\n');
}

/* A function starts at its parameters. Columns count UTF-16 units. */
static bool starts_function(ha_str text, const struct ha_line *start)
{
    static const char *const words[] = {"(", "async", "class", "static", "{"};
    ha_str rest = line_of(text, start->source.line);
    ha_str_skip(&rest, "\xef\xbb\xbf");
    for (uint32_t column = 1, c; column < start->column && rest.size; column += 1 + (c > 0xffff))
        ha_str_character(&rest, &c);
    for (size_t i = 0; i < HA_COUNT(words); i++) {
        if (ha_str_starts(rest, words[i]))
            return true;
    }
    ha_str word = ha_str_word(&rest);
    return (start->source.line == 1 && start->column == 1) || ha_str_has(word, "=>") ||
           ha_str_starts(ha_str_trim(rest), "=>");
}

static ha_error *check_start(struct ha_script *script, const struct ha_line *start, bool *is_true)
{
    uint32_t *known = ha_map_place(&script->checked_starts, start->source.line, start->column);
    NEED(known);
    if (*known == HA_NONE)
        *known = !script->text.data || starts_function(script->text, start);
    *is_true = *known;
    return NULL;
}

static ha_error *follow_map(struct ha_scripts *scripts, const struct ha_script *script,
                            struct ha_line *line)
{
    const struct ha_map_segment *segment =
        ha_source_map_find(&script->map, line->source.line, line->column);
    line->source = (struct ha_source){0};
    if (!segment)
        return NULL;
    const struct ha_mapped_source *source = &script->map.sources.items[segment->source];
    line->source = (struct ha_source){source->path, segment->line + 1};
    const ha_options *options = scripts->files->options;
    if (source->text && line->source.line && !(options && options->no_source) &&
        access(source->path, R_OK) != 0)
        NEED(line->source.text =
                 ha_arena_str(&scripts->arena,
                              ha_shown_line(line_of(ha_str_of(source->text), line->source.line))));
    return NULL;
}

static ha_error *find_original(struct ha_scripts *scripts, const struct ha_line *start,
                               struct ha_warnings *warnings, struct ha_line *line)
{
    struct ha_script *script;
    bool is_true = true;
    TRY(find_script(scripts, line->source.file, &script));
    if (script->problem)
        ha_warn(warnings, "%s", script->problem);
    if (script->map.sources.count)
        return follow_map(scripts, script, line);
    TRY(find_script(scripts, start->source.file, &script));
    if (!script->map.sources.count)
        TRY(check_start(script, start, &is_true));
    if (is_true)
        return NULL;
    ha_warn(warnings,
            "%s: no lines are shown, since what ran is not what this file holds; if a loader "
            "compiles it, turn on its inline source maps and record with `hotasm run`",
            script->path);
    line->source = (struct ha_source){0};
    return NULL;
}

ha_error *ha_find_original(struct ha_scripts *scripts, const struct ha_line *start,
                           struct ha_warnings *warnings, struct ha_line *line)
{
    pthread_mutex_lock(&scripts->lock);
    ha_error *error = find_original(scripts, start, warnings, line);
    pthread_mutex_unlock(&scripts->lock);
    return error;
}

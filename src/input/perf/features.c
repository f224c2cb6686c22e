/* What a perf.data file says about its machine, its command, its events and its binaries. */
#include "base/limits.h"
#include "input/perf/format.h"
#include "model/command_name.h"

enum feature {
    BUILD_IDS = 2,
    HOSTNAME = 3,
    OS_RELEASE = 4,
    ARCH = 6,
    COMMAND_LINE = 11,
    EVENT_DESCRIPTIONS = 12,
    FOLDER_FORMAT = 24,
};

enum { BUILD_ID_BYTES = 20, BUILD_ID_HAS_SIZE = 1 << 15 };

static ha_str read_string(struct ha_cursor *section)
{
    return ha_read_field(section, ha_read_u32(section));
}

static ha_error *keep_string(struct ha_perf_data *profile, struct ha_cursor section,
                             const char **kept)
{
    ha_str text = read_string(&section);
    NEED(!text.size || (*kept = ha_arena_str(&profile->arena, text)));
    return NULL;
}

ha_error *ha_perf_build_id_text(struct ha_perf_data *profile, const uint8_t *field, size_t size,
                                const char **text)
{
    static const uint8_t none[BUILD_ID_BYTES];
    size = HA_MIN(size, BUILD_ID_BYTES);
    *text = NULL;
    if (!field || memcmp(field, none, size) == 0)
        return NULL;
    HA_AUTO_FREE struct ha_buffer hex = {0};
    ha_put_hex_bytes(&hex, field, size);
    NEED(!hex.failed && (*text = ha_arena_str(&profile->arena, ha_buffer_str(&hex))));
    return NULL;
}

ha_error *ha_perf_read_build_id(struct ha_perf_data *profile, const struct ha_perf_record *record)
{
    struct ha_cursor body = record->body;
    ha_skip(&body, 4);
    const uint8_t *field = ha_read_bytes(&body, BUILD_ID_BYTES + 4);
    ha_str path = ha_read_field(&body, body.left);
    if (!field || (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) > PERF_RECORD_MISC_USER)
        return NULL;
    size_t size = record->misc & BUILD_ID_HAS_SIZE ? field[BUILD_ID_BYTES] : BUILD_ID_BYTES;
    const char *build_id;
    TRY(ha_perf_build_id_text(profile, field, size, &build_id));
    return build_id ? ha_processes_add_build_id(&profile->processes, path, build_id) : NULL;
}

static ha_error *read_build_ids(struct ha_perf_data *profile, struct ha_cursor section)
{
    for (struct ha_perf_record record; ha_perf_next_record(&section, &record);)
        TRY(ha_perf_read_build_id(profile, &record));
    return NULL;
}

/* The command is what follows "--" in perf's own arguments; without one it cannot be told. */
static ha_error *read_command(struct ha_perf_data *profile, struct ha_cursor section)
{
    HA_AUTO_FREE ha_word_list words = {0};
    bool started = false;
    for (uint32_t left = ha_read_u32(&section); left && section.left; left--) {
        ha_str word = read_string(&section);
        NEED(!started || ha_vec_push(&words, word));
        started |= ha_str_is(word, "--");
    }
    if (words.count)
        NEED((profile->command = ha_name_command(&profile->arena, &words, true)) &&
             (profile->program = ha_name_command(&profile->arena, &words, false)));
    return NULL;
}

static ha_error *read_event_names(struct ha_perf_data *profile, struct ha_cursor section)
{
    uint32_t count = ha_read_u32(&section), attribute_size = ha_read_u32(&section);
    for (uint32_t i = 0; i < count && section.left; i++) {
        ha_skip(&section, attribute_size);
        uint64_t id_count = ha_read_u32(&section);
        ha_str name = read_string(&section);
        struct ha_cursor ids = ha_read_part(&section, id_count * 8);
        uint32_t event = id_count ? ha_map_get(&profile->event_of_id, ha_read_u64(&ids), 0) : i;
        TRY(ha_perf_name_event(profile, event == HA_NONE ? i : event, name));
    }
    return NULL;
}

ha_error *ha_perf_read_feature(struct ha_perf_data *profile, uint64_t feature,
                               struct ha_cursor section)
{
    switch (feature) {
    case BUILD_IDS:
        return read_build_ids(profile, section);
    case HOSTNAME:
        return keep_string(profile, section, &profile->host);
    case OS_RELEASE:
        return keep_string(profile, section, &profile->release);
    case ARCH:
        profile->arch = ha_arch_parse(read_string(&section));
        return NULL;
    case COMMAND_LINE:
        return read_command(profile, section);
    case EVENT_DESCRIPTIONS:
        return read_event_names(profile, section);
    case FOLDER_FORMAT:
        profile->in_parts = true;
        return NULL;
    default:
        return NULL;
    }
}

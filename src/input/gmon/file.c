/* Reads gmon.out in the tagged GNU form and in that of 4.4BSD. */
#include "input/gmon/file.h"

#include <sys/gmon_out.h>

enum { BSD_VERSION = 0x51879, UNIT_BYTES = 15, SCALE_ONE = 65536 };

/* One guess at what the file does not state. */
struct layout {
    unsigned pointer_size;
    unsigned block_count_size; /* glibc writes a size_t, and gprof four bytes */
};

struct attempt {
    struct ha_gmon gmon;
    struct ha_cursor rest;
    size_t understood; /* the bytes of whole records */
    bool is_damaged;
};

static bool is_gnu(struct ha_cursor bytes)
{
    struct ha_cursor header = ha_read_part(&bytes, 4);
    /* The version's first byte keeps text that starts with "gmon" out. */
    return header.left && memcmp(header.next, GMON_MAGIC, 4) == 0 && ha_read_u8(&bytes) < '\t';
}

/* BSD has no magic, but a version after two pointers and a size. */
static bool is_bsd(struct ha_cursor *bytes, unsigned pointer_size)
{
    struct ha_cursor field = ha_cursor_at(*bytes, 2 * pointer_size + 4, 4);
    field.big_endian = false;
    uint32_t version = ha_read_u32(&field);
    bytes->big_endian = __builtin_bswap32(version) == BSD_VERSION;
    return version == BSD_VERSION || bytes->big_endian;
}

bool ha_gmon_recognise(struct ha_cursor bytes)
{
    return is_gnu(bytes) || is_bsd(&bytes, 8) || is_bsd(&bytes, 4);
}

void ha_gmon_deinit(struct ha_gmon *gmon)
{
    ha_vec_free(&gmon->histograms);
    ha_vec_free(&gmon->arcs);
    ha_vec_free(&gmon->blocks);
}

static uint64_t read_pointer(struct attempt *attempt)
{
    return ha_read_uint(&attempt->rest, attempt->gmon.pointer_size);
}

static bool is_word(ha_str text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] < ' ' || text.data[i] > '~')
            return false;
    }
    return text.size;
}

/* Takes as many counters as the file holds. */
static ha_error *add_histogram(struct attempt *attempt, struct ha_gmon_histogram histogram,
                               uint32_t rate, ha_str unit)
{
    struct ha_gmon *gmon = &attempt->gmon;
    if (attempt->rest.failed)
        return NULL;
    attempt->is_damaged = histogram.high < histogram.low || !rate || rate > INT32_MAX ||
                          !is_word(unit) ||
                          (gmon->rate && (rate != gmon->rate || !ha_str_same(unit, gmon->unit)));
    if (attempt->is_damaged)
        return NULL;
    gmon->rate = rate;
    gmon->unit = unit;
    histogram.counters = attempt->rest;
    histogram.counters.left = HA_MIN(attempt->rest.left, (uint64_t)histogram.bin_count * 2);
    attempt->understood += histogram.counters.left;
    ha_skip_items(&attempt->rest, histogram.bin_count, 2);
    NEED(ha_vec_push(&gmon->histograms, histogram));
    return NULL;
}

static struct ha_gmon_histogram read_range(struct attempt *attempt)
{
    struct ha_gmon_histogram histogram = {.low = read_pointer(attempt)};
    histogram.high = read_pointer(attempt);
    histogram.bin_count = ha_read_u32(&attempt->rest);
    return histogram;
}

static ha_error *read_histogram(struct attempt *attempt)
{
    struct ha_gmon_histogram histogram = read_range(attempt);
    uint32_t rate = ha_read_u32(&attempt->rest);
    ha_str unit = ha_read_field(&attempt->rest, UNIT_BYTES);
    ha_skip(&attempt->rest, 1);
    return add_histogram(attempt, histogram, rate, unit);
}

static ha_error *read_arc(struct attempt *attempt, unsigned count_size)
{
    struct ha_gmon_arc arc = {.from = read_pointer(attempt)};
    arc.self = read_pointer(attempt);
    arc.count = ha_read_uint(&attempt->rest, count_size);
    NEED(attempt->rest.failed || !arc.count || ha_vec_push(&attempt->gmon.arcs, arc));
    return NULL;
}

static ha_error *read_blocks(struct attempt *attempt, unsigned count_size)
{
    for (uint64_t left = ha_read_uint(&attempt->rest, count_size); left && !attempt->rest.failed;
         left--) {
        struct ha_gmon_block block = {.address = read_pointer(attempt)};
        block.count = read_pointer(attempt);
        NEED(attempt->rest.failed || !block.count || ha_vec_push(&attempt->gmon.blocks, block));
    }
    return NULL;
}

static ha_error *read_gnu(struct attempt *attempt, struct layout layout)
{
    size_t size = attempt->rest.left;
    ha_skip(&attempt->rest, sizeof(struct gmon_hdr));
    while (attempt->rest.left && !attempt->is_damaged) {
        size_t whole_blocks = attempt->gmon.blocks.count;
        uint8_t tag = ha_read_u8(&attempt->rest);
        if (tag == GMON_TAG_TIME_HIST)
            TRY(read_histogram(attempt));
        else if (tag == GMON_TAG_CG_ARC)
            TRY(read_arc(attempt, 4));
        else if (tag == GMON_TAG_BB_COUNT)
            TRY(read_blocks(attempt, layout.block_count_size));
        else
            attempt->is_damaged = true;
        if (attempt->rest.failed)
            attempt->gmon.blocks.count = whole_blocks;
        else if (!attempt->is_damaged)
            attempt->understood = size - attempt->rest.left;
    }
    return NULL;
}

static ha_error *read_bsd(struct attempt *attempt, struct layout layout)
{
    uint32_t header_size = 2 * layout.pointer_size + 24;
    if (!is_bsd(&attempt->rest, layout.pointer_size))
        return NULL;
    struct ha_gmon_histogram histogram = read_range(attempt);
    histogram.bin_count = (histogram.bin_count - header_size) / 2;
    ha_skip(&attempt->rest, 4);
    uint32_t rate = ha_read_u32(&attempt->rest);
    ha_skip(&attempt->rest, 12);
    TRY(add_histogram(attempt, histogram, rate, ha_str_of("seconds")));
    while (attempt->rest.left && !attempt->is_damaged)
        TRY(read_arc(attempt, layout.pointer_size));
    return NULL;
}

static ha_error *read_version(struct ha_cursor *bytes)
{
    struct ha_cursor header = ha_cursor_at(*bytes, 4, sizeof(struct gmon_hdr) - 4);
    uint32_t version = ha_read_u32(&header);
    bytes->big_endian = __builtin_bswap32(version) == GMON_VERSION;
    if (header.failed)
        return ha_fail("the gmon.out file is cut off inside its header");
    if (version != GMON_VERSION && !bytes->big_endian)
        return ha_fail("gmon.out version %u is not known; 1 is", version);
    return NULL;
}

/* Random bytes seldom pass for a histogram's header, but any pass for an arc. */
static bool is_better(const struct attempt *attempt, const struct attempt *best)
{
    if (!attempt->gmon.rate != !best->gmon.rate)
        return attempt->gmon.rate;
    return attempt->understood > best->understood;
}

ha_error *ha_gmon_read(struct ha_cursor bytes, unsigned likely_pointer_size, struct ha_gmon *gmon)
{
    unsigned likely = likely_pointer_size, other = likely == 8 ? 4 : 8;
    const struct layout layouts[] = {{likely, likely}, {likely, 4}, {other, other}, {other, 4}};
    *gmon = (struct ha_gmon){0};
    if (is_gnu(bytes))
        TRY(read_version(&bytes));
    struct attempt best = {0};
    ha_error *error = NULL;
    for (size_t i = 0; i < HA_COUNT(layouts) && !error && best.understood < bytes.left; i++) {
        struct attempt attempt = {{layouts[i].pointer_size}, bytes};
        error = (is_gnu(bytes) ? read_gnu : read_bsd)(&attempt, layouts[i]);
        struct attempt worse = is_better(&attempt, &best) ? best : attempt;
        best = is_better(&attempt, &best) ? attempt : best;
        ha_gmon_deinit(&worse.gmon);
    }
    *gmon = best.gmon;
    gmon->big_endian = best.rest.big_endian;
    gmon->cut_off = best.rest.failed || best.is_damaged;
    if (!error && !best.understood && !gmon->rate)
        return ha_fail("the gmon.out file is cut off or damaged: it holds no whole record");
    return error;
}

uint64_t ha_gmon_gprof_bin_start(const struct ha_gmon_histogram *histogram, uint64_t bin)
{
    uint64_t units = (histogram->high - histogram->low) / 2;
    double scale = (double)units / histogram->bin_count;
    return (histogram->low / 2 + (uint64_t)(scale * (double)bin)) * 2;
}

uint64_t ha_gmon_bin_start(const struct ha_gmon_histogram *histogram, uint64_t bin)
{
    uint64_t text_bytes = histogram->high - histogram->low,
             own_bytes = (uint64_t)histogram->bin_count * 2;
    uint64_t scale = SCALE_ONE;
    if (own_bytes < text_bytes)
        scale = (uint64_t)((float)own_bytes / (float)text_bytes * SCALE_ONE);
    return scale ? histogram->low + (bin * SCALE_ONE + scale - 1) / scale * 2
                 : ha_gmon_gprof_bin_start(histogram, bin);
}

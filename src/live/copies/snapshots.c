/* Copies generated code out of a running process, before anyone has said where functions are. */
#include "live/copies/snapshots.h"

#include "sampler/clock.h"

#define RECHECK_TIME (50 * HA_MILLISECOND)

enum { PAGE_BYTES = 4096, MAX_VERSIONS = 24 };
/* Pages on each side of a changed one that are read again, and that are read if they never were. */
enum { NEAR_PAGES = 16, FAR_PAGES = 64 };
/* Pages that each update reads again in turn, since code can be replaced and never sampled. */
enum { SWEPT_PAGES = 16 };

struct version {
    uint64_t since, until; /* when it was first and last read */
    uint8_t *bytes;
};

struct ha_page {
    uint64_t address;
    HA_VEC(struct version) versions; /* never empty */
    bool surrounded;                 /* its neighbours were read since it last changed */
};

void ha_snapshots_deinit(struct ha_snapshots *snapshots)
{
    ha_vec_each (page, &snapshots->pages)
        ha_vec_free(&page->versions);
    ha_vec_free(&snapshots->pages);
    ha_vec_free(&snapshots->waiting);
    ha_vec_free(&snapshots->sightings);
    ha_map_deinit(&snapshots->page_of_address);
    ha_map_deinit(&snapshots->sighting_of_place);
    ha_arena_deinit(&snapshots->arena);
}

static struct ha_page *find_page(const struct ha_snapshots *snapshots, uint64_t address)
{
    uint32_t index = ha_map_get(&snapshots->page_of_address, address / PAGE_BYTES, 0);
    return index == HA_NONE ? NULL : &snapshots->pages.items[index];
}

static ha_error *add_version(struct ha_snapshots *snapshots, uint64_t address, const uint8_t *bytes,
                             uint64_t now)
{
    struct ha_page *page = find_page(snapshots, address);
    if (page && (page->versions.count == MAX_VERSIONS || *snapshots->budget < PAGE_BYTES)) {
        /* Code that is patched all the time keeps only its early and its latest states. */
        memcpy(ha_vec_last(&page->versions).bytes, bytes, PAGE_BYTES);
        ha_vec_last(&page->versions).since = ha_vec_last(&page->versions).until = now;
        page->surrounded = false;
        return NULL;
    }
    if (*snapshots->budget < PAGE_BYTES)
        return NULL;
    *snapshots->budget -= PAGE_BYTES;
    struct version version = {now, now, ha_arena_copy(&snapshots->arena, bytes, PAGE_BYTES, 1)};
    NEED(version.bytes);
    if (!page) {
        uint32_t *index = ha_map_place(&snapshots->page_of_address, address / PAGE_BYTES, 0);
        NEED(index && ha_vec_push(&snapshots->pages, (struct ha_page){address}));
        *index = (uint32_t)snapshots->pages.count - 1;
        page = &ha_vec_last(&snapshots->pages);
    }
    page->surrounded = false;
    NEED(ha_vec_push(&page->versions, version));
    return NULL;
}

static ha_error *read_page(struct ha_snapshots *snapshots, uint64_t address, uint64_t now)
{
    struct ha_page *page = find_page(snapshots, address);
    struct version *latest = page ? &ha_vec_last(&page->versions) : NULL;
    uint8_t bytes[PAGE_BYTES];
    if ((latest && latest->until == now) ||
        !ha_process_read(snapshots->process, address, bytes, PAGE_BYTES))
        return NULL;
    snapshots->last_read = now;
    if (!latest || memcmp(latest->bytes, bytes, PAGE_BYTES) != 0)
        return add_version(snapshots, address, bytes, now);
    latest->until = now;
    return NULL;
}

static bool is_generated(const struct ha_mapping *mapping)
{
    return mapping && ha_is_anonymous_memory(ha_str_of(mapping->path));
}

/* A function may run on into the next mapping, but data there is none of our business. */
static ha_error *read_around(struct ha_snapshots *snapshots, uint64_t center, uint64_t now)
{
    const struct ha_mapping *own = ha_process_mapping_at(snapshots->process, center);
    for (int64_t step = -FAR_PAGES; step <= FAR_PAGES; step++) {
        uint64_t address = center + (uint64_t)step * PAGE_BYTES;
        const struct ha_mapping *mapping = ha_process_mapping_at(snapshots->process, address);
        if (is_generated(mapping) && (mapping == own || mapping->executable) &&
            (llabs(step) <= NEAR_PAGES || !find_page(snapshots, address)))
            TRY(read_page(snapshots, address, now));
    }
    uint8_t byte; /* tells whether the process lived through all that */
    find_page(snapshots, center)->surrounded =
        ha_process_read(snapshots->process, center, &byte, 1);
    return NULL;
}

static ha_error *count_sighting(struct ha_snapshots *snapshots, const struct ha_page *page,
                                struct ha_sighting sighting)
{
    uint32_t *index = ha_map_place(&snapshots->sighting_of_place, sighting.address,
                                   2 * page->versions.count + sighting.is_call);
    NEED(index);
    if (*index == HA_NONE) {
        sighting.seen = ha_vec_last(&page->versions).until;
        sighting.is_late = sighting.seen < sighting.first || !page->surrounded;
        NEED(ha_vec_push(&snapshots->sightings, sighting));
        *index = (uint32_t)snapshots->sightings.count - 1;
    } else {
        snapshots->sightings.items[*index].count++;
        snapshots->sightings.items[*index].last = sighting.last;
    }
    return NULL;
}

static bool is_up_to_date(const struct ha_snapshots *snapshots, const struct ha_page *page,
                          struct ha_sighting sighting, uint64_t now)
{
    return page && now - ha_vec_last(&page->versions).until < RECHECK_TIME &&
           ha_map_get(&snapshots->sighting_of_place, sighting.address,
                      2 * page->versions.count + sighting.is_call) != HA_NONE;
}

static ha_error *take_in(struct ha_snapshots *snapshots, struct ha_sighting sighting, uint64_t now)
{
    uint64_t start = sighting.address / PAGE_BYTES * PAGE_BYTES;
    const struct ha_mapping *mapping = ha_process_mapping_at(snapshots->process, start);
    if (!is_generated(mapping) || (sighting.is_call && !mapping->executable))
        return NULL;
    if (!is_up_to_date(snapshots, find_page(snapshots, start), sighting, now))
        TRY(read_page(snapshots, start, now));
    const struct ha_page *page = find_page(snapshots, start);
    if (!page)
        return NULL;
    if (!page->surrounded)
        TRY(read_around(snapshots, start, now));
    return count_sighting(snapshots, find_page(snapshots, start), sighting);
}

ha_error *ha_snapshots_note(struct ha_snapshots *snapshots, uint64_t address, uint64_t time,
                            bool is_call)
{
    NEED(
        ha_vec_push(&snapshots->waiting, (struct ha_sighting){address, time, time, 0, 1, is_call}));
    return NULL;
}

ha_error *ha_snapshots_update(struct ha_snapshots *snapshots, uint64_t now)
{
    if (!snapshots->waiting.count)
        return NULL;
    if (snapshots->process->remapped)
        TRY(ha_process_refresh(snapshots->process));
    ha_vec_each (sighting, &snapshots->waiting)
        TRY(take_in(snapshots, *sighting, now));
    snapshots->waiting.count = 0;
    for (size_t i = 0; i < HA_MIN(SWEPT_PAGES, snapshots->pages.count); i++) {
        size_t index = snapshots->next_to_sweep++ % snapshots->pages.count;
        TRY(read_page(snapshots, snapshots->pages.items[index].address, now));
    }
    return NULL;
}

ha_error *ha_snapshots_copy(struct ha_snapshots *snapshots, uint64_t address, uint64_t size,
                            uint64_t now)
{
    for (uint64_t page = address / PAGE_BYTES; page <= (address + size - 1) / PAGE_BYTES; page++)
        TRY(read_page(snapshots, page * PAGE_BYTES, now));
    return NULL;
}

static const struct version *version_at(const struct ha_page *page, uint64_t time)
{
    const struct version *versions = page->versions.items;
    return &versions[HA_FIRST_WHERE(i, page->versions.count - 1, versions[i].until >= time)];
}

uint64_t ha_snapshots_since(const struct ha_snapshots *snapshots, uint64_t address, uint64_t time)
{
    return version_at(find_page(snapshots, address), time)->since;
}

bool ha_snapshots_read(const struct ha_snapshots *snapshots, uint64_t address, uint64_t time,
                       uint8_t *bytes, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        const struct ha_page *page = find_page(snapshots, address + done);
        if (!page)
            return false;
        size_t offset = (address + done) % PAGE_BYTES;
        part = HA_MIN(size - done, PAGE_BYTES - offset);
        memcpy(bytes + done, version_at(page, time)->bytes + offset, part);
    }
    return true;
}

size_t ha_snapshots_extent(const struct ha_snapshots *snapshots, uint64_t address, uint64_t time,
                           size_t limit)
{
    size_t size = 0;
    for (const struct ha_page *page; size < limit &&
                                     (page = find_page(snapshots, address + size)) &&
                                     ha_vec_last(&page->versions).until >= time;)
        size += PAGE_BYTES - (address + size) % PAGE_BYTES;
    return HA_MIN(size, limit);
}

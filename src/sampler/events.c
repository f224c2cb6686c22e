/* Parses perf's event syntax. */
#include "sampler/events.h"

#include "base/limits.h"

#define HARDWARE(counter) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##counter
#define SOFTWARE(counter) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##counter

static const struct {
    const char *name, *alias;
    uint32_t type;
    uint64_t config;
} GENERIC_EVENTS[] = {
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES)},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS)},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES)},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES)},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES)},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES)},
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK)},
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK)},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS)},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ)},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS)},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS)},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS)},
};

/* In the order of the kernel's numbers. */
static const char *const CACHES[] = {"L1-dcache-", "L1-icache-", "LLC-", "dTLB-",
                                     "iTLB-",      "branch-",    "node-"};
static const char *const CACHE_ACCESSES[][2] = {
    {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};

enum { MOST_PRECISE = 3 };
#define MODIFIERS "ukhpPGHID"

static bool find_generic_event(ha_str name, struct perf_event_attr *attr)
{
    for (size_t i = 0; i < HA_COUNT(GENERIC_EVENTS); i++) {
        const char *alias = GENERIC_EVENTS[i].alias;
        if (ha_str_is(name, GENERIC_EVENTS[i].name) || (alias && ha_str_is(name, alias))) {
            attr->type = GENERIC_EVENTS[i].type;
            attr->config = GENERIC_EVENTS[i].config;
            return true;
        }
    }
    return false;
}

static bool find_cache_event(ha_str name, struct perf_event_attr *attr)
{
    size_t cache = 0;
    while (cache < HA_COUNT(CACHES) && !ha_str_skip(&name, CACHES[cache]))
        cache++;
    for (size_t i = 0; cache < HA_COUNT(CACHES) && i < 2 * HA_COUNT(CACHE_ACCESSES); i++) {
        if (ha_str_is(name, CACHE_ACCESSES[i / 2][i % 2])) {
            attr->type = PERF_TYPE_HW_CACHE;
            attr->config = cache | i / 2 << 8 | i % 2 << 16;
            return true;
        }
    }
    return false;
}

static bool find_raw_event(ha_str name, struct perf_event_attr *attr)
{
    uint64_t config;
    if (!ha_str_skip(&name, "r0x") && !ha_str_skip(&name, "r"))
        return false;
    if (!ha_str_number(&name, 16, &config) || name.size)
        return false;
    attr->type = PERF_TYPE_RAW;
    attr->config = config;
    return true;
}

static bool find_event(ha_str name, struct perf_event_attr *attr)
{
    return find_generic_event(name, attr) || find_cache_event(name, attr) ||
           find_raw_event(name, attr) || ha_find_pmu_event(name, attr);
}

static ha_error *apply_modifiers(ha_str modifiers, struct ha_event_spec *event)
{
    struct perf_event_attr *attr = &event->attr;
    for (size_t i = 0; i < modifiers.size; i++) {
        char letter = modifiers.data[i];
        if (!strchr(MODIFIERS, letter))
            return ha_fail("unknown modifier '%c'; use u, k, h, p, P, G, H, I or D", letter);
        if (letter == 'p' && attr->precise_ip < MOST_PRECISE)
            attr->precise_ip++;
    }
    bool user = ha_str_has(modifiers, "u"), kernel = ha_str_has(modifiers, "k");
    bool hypervisor = ha_str_has(modifiers, "h");
    event->chose_levels = user || kernel || hypervisor;
    attr->exclude_user = event->chose_levels && !user;
    attr->exclude_kernel = event->chose_levels && !kernel;
    attr->exclude_hv = event->chose_levels && !hypervisor;
    attr->exclude_guest = !ha_str_has(modifiers, "G");
    attr->exclude_host = !attr->exclude_guest && !ha_str_has(modifiers, "H");
    attr->exclude_idle = ha_str_has(modifiers, "I");
    attr->pinned = ha_str_has(modifiers, "D");
    event->most_precise = ha_str_has(modifiers, "P");
    if (event->most_precise)
        attr->precise_ip = MOST_PRECISE;
    return NULL;
}

static ha_error *apply_term(ha_str pmu, ha_str term, struct ha_arena *arena,
                            struct ha_event_spec *event)
{
    if (ha_str_skip(&term, "name=")) {
        NEED(event->name = ha_arena_str(arena, term));
        return NULL;
    }
    uint64_t value;
    TRY(ha_split_term(&term, &value));
    if (ha_str_is(term, "period") || ha_str_is(term, "freq")) {
        event->attr.freq = ha_str_is(term, "freq");
        event->attr.sample_period = value;
        return NULL;
    }
    struct perf_event_attr *attr = &event->attr;
    uint64_t pmu_type = attr->type;
    if (ha_str_starts(pmu, "cpu") &&
        (find_generic_event(term, attr) || find_cache_event(term, attr))) {
        /* Processors with two kinds of core tell them apart by the high half. */
        attr->config |= ha_str_is(pmu, "cpu") ? 0 : pmu_type << 32;
        return NULL;
    }
    if (ha_str_starts(pmu, "cpu") && ha_str_has(term, ".") && ha_find_vendor_event(term, attr)) {
        attr->type = (uint32_t)pmu_type;
        return NULL;
    }
    return ha_apply_pmu_term(pmu, term, value, attr);
}

/* A vendor's name may have colons of its own. Leaves the modifiers in `text`. */
static bool take_vendor_event(ha_str *text, struct perf_event_attr *attr)
{
    size_t colon = ha_str_find_last(*text, ":"), end = text->size;
    while (end > colon + 1 && strchr(MODIFIERS, text->data[end - 1]))
        end--;
    size_t size = end == colon + 1 ? colon : text->size;
    ha_str name = ha_str_slice(*text, 0, size);
    *text = ha_str_from(*text, size + 1);
    return ha_find_vendor_event(name, attr);
}

static ha_error *unknown_event(void)
{
    return ha_fail("this machine has no such event; try cycles, instructions, cache-misses, "
                   "branch-misses, cpu-clock, page-faults, rHEX or PMU/TERMS/%s",
                   ha_knows_vendor_events() ? "" : ", or install libpfm4 for the vendor's names");
}

/* EVENT[:MODIFIERS], SYSTEM:TRACEPOINT, or EVENT or PMU followed by /TERMS/[MODIFIERS]. */
static ha_error *parse_event(ha_str text, struct ha_arena *arena, struct ha_event_spec *event)
{
    bool has_terms = ha_str_has(text, "/");
    ha_str whole = text, head = ha_str_cut(&text, has_terms ? '/' : ':');
    bool known = (has_terms && ha_pmu_type(head, &event->attr.type)) ||
                 find_event(head, &event->attr) ||
                 (!has_terms && ha_find_tracepoint(head, ha_str_cut(&text, ':'), &event->attr));
    if (!known && !has_terms)
        return take_vendor_event(&whole, &event->attr) ? apply_modifiers(whole, event)
                                                       : unknown_event();
    if (!known && !ha_find_vendor_event(head, &event->attr))
        return unknown_event();
    if (has_terms) {
        for (ha_str terms = ha_str_cut(&text, '/'); terms.size;)
            TRY(apply_term(head, ha_str_cut(&terms, ','), arena, event));
        ha_str_skip(&text, ":");
    }
    return apply_modifiers(text, event);
}

/* Removes the next event or group. The commas between a PMU's terms do not end one. */
static ha_str next_event(ha_str *list)
{
    size_t size = 0;
    for (bool in_terms = false, in_group = false;
         size < list->size && (in_terms || in_group || list->data[size] != ','); size++) {
        in_terms ^= list->data[size] == '/';
        in_group ^= list->data[size] == '{' || list->data[size] == '}';
    }
    ha_str event = ha_str_slice(*list, 0, size);
    *list = ha_str_from(*list, size + 1);
    return ha_str_trim(event);
}

static ha_error *add_event(ha_str text, struct ha_arena *arena, ha_event_specs *events)
{
    struct ha_event_spec event = {.name = ha_arena_str(arena, text)};
    NEED(event.name);
    TRY(ha_error_prefix(parse_event(text, arena, &event), "event '%.*s'", HA_STR_ARGS(text)));
    ha_vec_each (earlier, events)
        if (strcmp(earlier->name, event.name) == 0)
            return NULL;
    if (events->count == HA_MAX_EVENTS)
        return ha_fail("more than the limit of %u events", HA_MAX_EVENTS);
    NEED(ha_vec_push(events, event));
    return NULL;
}

/* [NAME]{EVENT,...}[:MODIFIERS]. Each member is sampled by itself, with the modifiers added. */
static ha_error *add_group(ha_str text, struct ha_arena *arena, ha_event_specs *events)
{
    ha_str modifiers = ha_str_from(text, ha_str_find(text, "{") + 1);
    ha_str members = ha_str_cut(&modifiers, '}');
    if (!ha_str_has(text, "}") || (modifiers.size && !ha_str_skip(&modifiers, ":")))
        return ha_fail("event group '%.*s': write it as {EVENT,EVENT} or {EVENT,EVENT}:MODIFIERS",
                       HA_STR_ARGS(text));
    do {
        ha_str member = next_event(&members);
        bool has_own = ha_str_has(member, ":") || ha_str_has(member, "/");
        const char *whole =
            ha_arena_printf(arena, "%.*s%s%.*s", HA_STR_ARGS(member),
                            modifiers.size && !has_own ? ":" : "", HA_STR_ARGS(modifiers));
        NEED(whole);
        TRY(add_event(ha_str_of(whole), arena, events));
    } while (members.size);
    return NULL;
}

ha_error *ha_parse_events(const char *list, struct ha_arena *arena, ha_event_specs *events)
{
    ha_str rest = ha_str_of(list);
    do {
        ha_str text = next_event(&rest);
        TRY((ha_str_has(text, "{") ? add_group : add_event)(text, arena, events));
    } while (rest.size);
    return NULL;
}

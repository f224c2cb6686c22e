#include "harness/evidence.h"

#include "harness/harness.h"

static bool has_any(const char *text, const char *const *parts)
{
    for (; text && *parts; parts++) {
        if (strstr(text, *parts))
            return true;
    }
    return false;
}

const char *ha_harness_of_command(const char *command)
{
    for (const struct ha_harness *harness = ha_harnesses; harness->name; harness++) {
        if (has_any(command, harness->arguments))
            return harness->name;
    }
    return NULL;
}

static bool has_symbol(const struct ha_image *image, const char *start)
{
    size_t size = strlen(start);
    ha_vec_each (symbol, &image->symbols) {
        if (strncmp(symbol->name, start, size) == 0)
            return true;
    }
    return false;
}

/* The system's libraries are large, and hold no benchmarks. */
static bool is_linked_in(const struct ha_harness *harness, const ha_subject *subject)
{
    for (const char *const *start = harness->symbols; *start; start++) {
        ha_vec_each (image, &subject->images) {
            if ((*image)->kind == HA_IMAGE_ELF && !ha_image_is_of_system(*image) &&
                has_symbol(*image, *start))
                return true;
        }
    }
    return false;
}

static bool was_sampled(const struct ha_harness *harness, const ha_subject *subject)
{
    ha_vec_each (function, &subject->functions) {
        if (has_any((*function)->name, harness->functions) ||
            has_any((*function)->symbol->signature, harness->functions))
            return true;
    }
    return false;
}

const char *ha_harness_of(const ha_subject *subject)
{
    while (subject->whole)
        subject = subject->whole;
    ha_vec_each (run, &subject->runs) {
        const char *name = run->harness ? run->harness : ha_harness_of_command(run->command);
        if (name)
            return name;
    }
    /* Mere percentages, as perfasm's, cannot be mistaken for times. */
    bool has_counts = subject->events.count && ha_event_has_counts(&subject->events.items[0]);
    for (const struct ha_harness *harness = ha_harnesses; has_counts && harness->name; harness++) {
        if (was_sampled(harness, subject) || is_linked_in(harness, subject))
            return harness->name;
    }
    return NULL;
}

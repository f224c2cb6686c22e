/* Finding the function, event or job that the user means. */
#pragma once

#include "model/options.h"
#include "model/subject.h"

/* By substring or glob, in any letter case. */
bool ha_text_matches(const char *text, const char *pattern);

/*
 * By substring or glob, in any letter case, on the title, the raw name, the signature and the
 * aliases, also with generic arguments left out. Every printed name matches as typed.
 */
bool ha_function_matches(const struct ha_function *function, const char *pattern);
/* What -f chooses. A pattern that is some function's whole name chooses only those of that name. */
struct ha_name_choice {
    const ha_text_list *patterns;
    uint64_t exact; /* a bit for each of the first patterns */
};

/* Whether it is the function's name, with or without its tier or its parameters. */
bool ha_function_is_named(const struct ha_function *function, const char *name);
void ha_note_exact_names(struct ha_name_choice *choice, const ha_subject *subject);
bool ha_is_chosen(const struct ha_name_choice *choice, const struct ha_function *function);
/* The error for a pattern that matches nothing; it suggests near names. */
HA_FAILURE ha_error *ha_fail_no_match(const ha_subject *subject, const char *pattern);

/* "cycles" for "cpu_core/cycles:ppp/". */
ha_str ha_event_bare_name(const char *name);
/*
 * A hybrid processor has an event for each kind of core, such as "cpu_atom/cycles/P" and
 * "cpu_core/cycles/P". Gives those one name, "cycles:P", so that a subject adds them up.
 */
HA_CHECKED ha_error *ha_unify_core_events(struct ha_event *events, size_t count,
                                          struct ha_arena *arena);
/* For NULL, the first event that has samples, or HA_NONE if there is none. */
HA_CHECKED ha_error *ha_find_event(const ha_subject *subject, const char *name, uint32_t *event);

/* The full name of the job that `choice` gives by number from 1, by name or by a part of it. */
HA_CHECKED ha_error *ha_find_job(const ha_subject *subject, const char *choice, const char **job);

/* Sets the runtimes' switches without overriding the user's. */
#include "runtime/environment.h"

#include "runtime/runtimes.h"

/* Takes "NAME=" off the entry, if it is of that variable. */
static bool skip_name(ha_str *entry, const char *name)
{
    ha_str value = *entry;
    if (!ha_str_skip(&value, name) || !ha_str_skip(&value, "="))
        return false;
    *entry = value;
    return true;
}

/* The index of the variable's entry, or of the NULL that ends them. */
static size_t find_entry(const char *const *entries, const char *name)
{
    size_t index = 0;
    for (ha_str entry; entries[index]; index++) {
        entry = ha_str_of(entries[index]);
        if (skip_name(&entry, name))
            break;
    }
    return index;
}

static bool is_set(const char *const *entries, const char *name)
{
    return entries[find_entry(entries, name)] != NULL;
}

static bool user_has_decided(const char *const *original, const struct ha_switch *candidate)
{
    for (const char *const *name = candidate->unless; *name; name++)
        if (is_set(original, *name))
            return true;
    return !candidate->is_list && is_set(original, candidate->variable);
}

static ha_error *set_switch(struct ha_environment *environment, const struct ha_switch *chosen,
                            const char *folder)
{
    size_t index = find_entry(environment->entries.items, chosen->variable);
    const char *old = environment->entries.items[index];
    const char *rest = old ? strchr(old, '=') + 1 : "";
    if (!old)
        NEED(ha_vec_push(&environment->entries, NULL));
    const char *entry =
        ha_arena_printf(&environment->arena, "%s=%s%s%s%s", chosen->variable, chosen->value,
                        chosen->conditions & HA_WITH_FOLDER ? folder : "", *rest ? " " : "", rest);
    NEED(entry && ha_vec_push(&environment->switches, chosen));
    environment->entries.items[index] = entry;
    return NULL;
}

ha_error *ha_environment_init(struct ha_environment *environment, const char *const *original,
                              unsigned conditions, const char *folder)
{
    static const char *const empty[] = {NULL};
    *environment = (struct ha_environment){.original = original ? original : empty};
    for (const char *const *entry = environment->original; *entry; entry++)
        NEED(ha_vec_push(&environment->entries, *entry));
    NEED(ha_vec_push(&environment->entries, NULL));
    for (const struct ha_runtime *const *runtime = ha_runtimes; *runtime; runtime++)
        for (const struct ha_switch *each = (*runtime)->switches; each->variable; each++)
            if (!(each->conditions & ~conditions) && !user_has_decided(environment->original, each))
                TRY(set_switch(environment, each, folder));
    return NULL;
}

void ha_environment_deinit(struct ha_environment *environment)
{
    ha_vec_free(&environment->entries);
    ha_vec_free(&environment->switches);
    ha_arena_deinit(&environment->arena);
}

bool ha_environment_sets(const struct ha_environment *environment, const struct ha_switch *wanted)
{
    ha_vec_each (each, &environment->switches)
        if (*each == wanted)
            return true;
    return false;
}

void ha_put_users_part(struct ha_buffer *out, const struct ha_environment *environment,
                       ha_str entry)
{
    size_t start = out->size;
    ha_put_str(out, entry);
    ha_vec_each (each, &environment->switches) {
        ha_str value = ha_str_from(ha_buffer_str(out), start);
        if (!skip_name(&value, (*each)->variable))
            continue;
        size_t at = ha_str_find(value, (*each)->value);
        if (!(*each)->is_list && ha_str_is(value, (*each)->value))
            out->size = start;
        else if ((*each)->is_list && at < value.size)
            memset(out->data + out->size - value.size + at, ' ', strlen((*each)->value));
    }
}

/* Sets the runtimes' switches without overriding the user's. */
#include "runtime/environment.h"

#include <ctype.h>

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
    return !candidate->separator && is_set(original, candidate->variable);
}

static ha_error *set_switch(struct ha_environment *environment, const struct ha_switch *chosen,
                            const struct ha_launch *launch)
{
    size_t index = find_entry(environment->entries.items, chosen->variable);
    const char *old = environment->entries.items[index];
    const char *rest = old ? strchr(old, '=') + 1 : "";
    const char *folder = chosen->conditions & HA_WITH_FOLDER    ? launch->folder
                         : chosen->conditions & HA_WITH_HELPERS ? launch->helpers
                                                                : "";
    if (!old)
        NEED(ha_vec_push(&environment->entries, NULL));
    const char *entry =
        ha_arena_printf(&environment->arena, "%s=%s%s%.*s%s", chosen->variable, folder,
                        chosen->value, *rest != 0, &chosen->separator, rest);
    NEED(entry && ha_vec_push(&environment->switches, chosen));
    environment->entries.items[index] = entry;
    return NULL;
}

/* Digits may follow, as in the name of one version. */
static bool has_word(ha_str text, const char *word)
{
    for (size_t at = 0; (at += ha_str_find(ha_str_from(text, at), word)) < text.size; at++) {
        size_t end = at + strlen(word);
        if (!(at && isalnum((uint8_t)text.data[at - 1])) &&
            !(end < text.size && isalpha((uint8_t)text.data[end])))
            return true;
    }
    return false;
}

static bool may_start(const struct ha_runtime *runtime, ha_str text)
{
    for (const char *const *word = runtime->commands; *word; word++)
        if (has_word(text, *word))
            return true;
    return !runtime->commands[0];
}

static ha_error *set_switches(struct ha_environment *environment, const struct ha_switch *switches,
                              const struct ha_launch *launch)
{
    unsigned conditions = (launch->stacks ? HA_WITH_STACKS : 0) |
                          (launch->folder ? HA_WITH_FOLDER | HA_IF_FOLDER : 0) |
                          (launch->helpers ? HA_WITH_HELPERS : 0);
    for (const struct ha_switch *each = switches; each->variable; each++)
        if (!(each->conditions & ~conditions) && !user_has_decided(environment->original, each))
            TRY(set_switch(environment, each, launch));
    return NULL;
}

ha_error *ha_environment_init(struct ha_environment *environment, const char *const *original,
                              const struct ha_launch *launch)
{
    static const char *const empty[] = {NULL};
    *environment = (struct ha_environment){.original = original ? original : empty};
    for (const char *const *entry = environment->original; *entry; entry++)
        NEED(ha_vec_push(&environment->entries, *entry));
    NEED(ha_vec_push(&environment->entries, NULL));
    for (const struct ha_runtime *const *runtime = ha_runtimes; *runtime; runtime++)
        if ((*runtime)->switches && may_start(*runtime, launch->text))
            TRY(set_switches(environment, (*runtime)->switches, launch));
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
        if (!(*each)->separator && ha_str_is(value, (*each)->value))
            out->size = start;
        else if ((*each)->separator && at < value.size)
            memset(out->data + out->size - value.size + at, ' ', strlen((*each)->value));
    }
}

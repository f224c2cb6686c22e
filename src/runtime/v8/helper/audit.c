/*
 * Runs inside Node, where LD_AUDIT loads it, and makes V8 write its jitdump to a private folder and
 * no log. Node has no option for either. See rtld-audit(7). It uses no C library, so that it loads
 * into any program, and it leaves all but Node at once.
 */
#include "runtime/helper/linking.h"
#include "runtime/helper/text.h"

#define SET_FLAGS "_ZN2v82V818SetFlagsFromStringEPKc"

/* V8 opens a log with its dump. No file can have this name. */
#define NO_LOG "/dev/null/v8.log"
#define DUMP_FLAGS "--perf-prof --no-logfile-per-isolate --logfile=" NO_LOG

enum { PATH_BYTES = 4096 };

typedef int open_function(const char *path, int flags, unsigned mode);

typedef void *fopen_function(const char *path, const char *mode);
typedef void flags_function(const char *flags);

static const char *more_flags, *folder, *c_library;
static bool is_wanted;
static open_function *real_open;
static fopen_function *real_fopen;

static const char *variable(char **environment, const char *name)
{
    const char *value = NULL;
    while (*environment && !value)
        value = after(*environment++, name);
    return value;
}

static bool makes_own_files(const char *option)
{
    return after(option, "--prof") || after(option, "--log") || after(option, "--perf") ||
           after(option, "--ll");
}

static bool takes_value(const char *option)
{
    static const char names[][24] = {"-e", "--eval",       "-p",         "--print",
                                     "-r", "--require",    "--import",   "--loader",
                                     "-C", "--conditions", "--env-file", "--experimental-loader"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (is_word(option, names[i]))
            return true;
    return false;
}

/* Whether the user has V8 log or profile. What follows the script is the script's. */
static bool user_has_decided(char **arguments, const char *options)
{
    for (; options && *options; options++)
        if (makes_own_files(options))
            return true;
    for (; *arguments && **arguments == '-' && !is_word(*arguments, "--"); arguments++) {
        if (makes_own_files(*arguments))
            return true;
        arguments += takes_value(*arguments) && arguments[1];
    }
    return false;
}

__attribute__((constructor)) static void begin(int count, char **arguments, char **environment)
{
    more_flags = variable(environment, "HOTASM_V8_FLAGS=");
    folder = variable(environment, "HOTASM_V8_FOLDER=");
    is_wanted = folder && count > 0 && after(base_name(arguments[0]), "node") &&
                !user_has_decided(arguments + 1, variable(environment, "NODE_OPTIONS="));
}

static size_t append(char *path, size_t size, const char *text)
{
    while (*text && size < PATH_BYTES - 1)
        path[size++] = *text++;
    path[size] = 0;
    return size;
}

/* V8 opens "./jit-PID.dump" before any script runs; a later file of that name is the script's. */
static int open_elsewhere(const char *path, int how, unsigned mode)
{
    if (!is_wanted || !after(path, "./jit-"))
        return real_open(path, how, mode);
    char moved[PATH_BYTES];
    append(moved, append(moved, 0, folder), path + 1);
    is_wanted = false;
    return real_open(moved, how, mode);
}

/*
 * V8 logs to standard output unless it gets a regular file. It gets one that is open for reading,
 * so that its writes come to nothing.
 */
static void *fopen_without_log(const char *path, const char *mode)
{
    return is_word(path, NO_LOG) ? real_fopen(c_library, "re") : real_fopen(path, mode);
}

EXPORTED unsigned la_version(unsigned version)
{
    return is_wanted ? version : 0;
}

/* An object imports a function under its plain name, the one for large files, or both. */
static uintptr_t redirect_both(const struct link_map *first, const struct link_map *engine,
                               const char *plain, const char *large, uintptr_t replacement)
{
    uintptr_t one = redirect(first, engine, plain, replacement);
    uintptr_t other = redirect(first, engine, large, replacement);
    return other ? other : one;
}

static bool redirect_files(const struct link_map *first, const struct link_map *engine)
{
    real_open =
        (open_function *)redirect_both(first, engine, "open", "open64", (uintptr_t)open_elsewhere);
    real_fopen = (fopen_function *)redirect_both(first, engine, "fopen", "fopen64",
                                                 (uintptr_t)fopen_without_log);
    return real_open && real_fopen;
}

/* Comes just before main(), so the user's own options still override these. */
EXPORTED void la_preinit(uintptr_t *cookie)
{
    const struct link_map *first = (const struct link_map *)*cookie, *engine, *library;
    flags_function *set_flags = (flags_function *)find_symbol(first, SET_FLAGS, &engine);
    if (!set_flags || !find_symbol(first, "getauxval", &library))
        return;
    c_library = library->l_name;
    if (!redirect_files(first, engine))
        return;
    set_flags(DUMP_FLAGS);
    if (more_flags)
        set_flags(more_flags);
}

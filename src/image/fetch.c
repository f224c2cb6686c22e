#include "image/fetch.h"

#include <dlfcn.h>

struct client;

/* See debuginfod_find_debuginfo(3). An id of length 0 is in hex. */
struct library {
    struct client *(*begin)(void);
    void (*end)(struct client *client);
    void (*set_user_data)(struct client *client, void *data);
    void *(*get_user_data)(struct client *client);
    void (*set_progress)(struct client *client, int (*listener)(struct client *, long, long));
    int (*find_file)(struct client *client, const char *id, int length, char **path);
    int (*find_source)(struct client *client, const char *id, int length, const char *name,
                       char **path);
};

struct transfer {
    struct library library;
    const ha_options *options;
    ha_error *error;
};

/* It brings libcurl and its TLS with it, which cannot be unloaded safely. */
static void *open_library(void)
{
    return dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
}

static struct library load(void *handle, enum ha_fetched_kind kind)
{
    return (struct library){dlsym(handle, "debuginfod_begin"),
                            dlsym(handle, "debuginfod_end"),
                            dlsym(handle, "debuginfod_set_user_data"),
                            dlsym(handle, "debuginfod_get_user_data"),
                            dlsym(handle, "debuginfod_set_progressfn"),
                            dlsym(handle, kind == HA_FETCH_BINARY ? "debuginfod_find_executable"
                                                                  : "debuginfod_find_debuginfo"),
                            dlsym(handle, "debuginfod_find_source")};
}

static int on_progress(struct client *client, long done, long total)
{
    void *handle = open_library();
    struct transfer *transfer = load(handle, HA_FETCH_BINARY).get_user_data(client);
    dlclose(handle);
    if (!transfer->error && done >= 0)
        transfer->error = ha_progress(transfer->options, "downloading", (uint64_t)done,
                                      (uint64_t)HA_MAX(total, done) + 1);
    return transfer->error != NULL;
}

/* Gives a file descriptor, or an error's number as a negative. */
static int download(struct transfer *transfer, struct ha_fetch wanted, char **path)
{
    const struct library *library = &transfer->library;
    struct client *client = library->begin();
    /* Listeners belong to the caller's thread, which the main one is if it runs this. */
    bool is_heard = gettid() == getpid();
    if (!client)
        return -ENOMEM;
    library->set_user_data(client, transfer);
    if (is_heard)
        library->set_progress(client, on_progress);
    int fd = wanted.kind == HA_FETCH_SOURCE
                 ? library->find_source(client, wanted.build_id, 0, wanted.path, path)
                 : library->find_file(client, wanted.build_id, 0, path);
    library->end(client);
    if (is_heard && !transfer->error)
        transfer->error = ha_progress(transfer->options, "downloading", 1, 1);
    return fd;
}

ha_error *ha_fetch(const ha_options *options, struct ha_fetch wanted, struct ha_arena *arena,
                   struct ha_warnings *warnings, const char **path)
{
    *path = NULL;
    if (!options || !options->debuginfod || !wanted.build_id)
        return NULL;
    const char *servers = getenv("DEBUGINFOD_URLS");
    void *handle = servers && *servers ? open_library() : NULL;
    if (!handle) {
        ha_warn(warnings, "nothing is fetched, since %s",
                servers && *servers ? "libdebuginfod is not installed; on Debian, `apt install "
                                      "libdebuginfod1`"
                                    : "$DEBUGINFOD_URLS names no server");
        return NULL;
    }
    struct transfer transfer = {load(handle, wanted.kind), options};
    HA_AUTO_FREE char *found = NULL;
    int result = download(&transfer, wanted, &found);
    dlclose(handle);
    HA_AUTO_CLOSE int fd = HA_MAX(result, -1);
    TRY(transfer.error);
    if (fd >= 0)
        NEED(*path = ha_arena_text(arena, found));
    return fd >= 0 || result == -ENOENT
               ? NULL
               : ha_warn_instead(warnings,
                                 ha_fail_errno(-result, "cannot fetch from $DEBUGINFOD_URLS"));
}

/* Makes and removes private folders. */
#include "sampler/folder.h"

#include "base/output.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>

ha_error *ha_private_folder_create(char **path)
{
    *path = NULL;
    HA_AUTO_FREE char *parent = realpath(ha_temporary_folder(), NULL);
    HA_AUTO_FREE struct ha_buffer name = {0};
    if (parent)
        ha_putf(&name, "%s/hotasm-XXXXXX", parent);
    ha_put_char(&name, 0);
    NEED(!name.failed);
    if (!parent || !mkdtemp(name.data))
        return ha_fail_errno(errno, "cannot make a folder in %s", ha_temporary_folder());
    *path = HA_TAKE(name.data);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    remove(path);
    return 0;
}

void ha_private_folder_remove(char **path)
{
    enum { OPEN_FOLDERS = 8 };
    if (*path)
        nftw(*path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    free(HA_TAKE(*path));
}

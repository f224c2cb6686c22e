/* Makes and removes private folders. */
#include "sampler/folder.h"

#include "base/output.h"

#include <dirent.h>
#include <errno.h>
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

void ha_private_folder_remove(char **path)
{
    if (!*path)
        return;
    DIR *folder = opendir(*path);
    if (folder) {
        for (struct dirent *entry; (entry = readdir(folder));)
            unlinkat(dirfd(folder), entry->d_name, 0);
        closedir(folder);
    }
    rmdir(*path);
    free(HA_TAKE(*path));
}

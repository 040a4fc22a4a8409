/* Directories. */
#include "base/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

bool make_directories(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return mkdir(path, 0700) == 0 || errno == EEXIST;
}

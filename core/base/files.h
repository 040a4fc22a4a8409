/* Directories. */
#ifndef HASHRACK_BASE_FILES_H
#define HASHRACK_BASE_FILES_H

#include <stdbool.h>

/* With its parents, for the user alone. `path` is put back as it was. Sets errno on failure. */
bool make_directories(char *path);

#endif

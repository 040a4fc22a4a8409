/* A shared object mapped into this process, or a flat copy of its declaration. */
#ifndef HASHRACK_LOADER_IMAGE_H
#define HASHRACK_LOADER_IMAGE_H

#include <hashrack/hashrack.h>

#include <link.h>

typedef struct image {
    const void *entry; /* HR_PLUGIN_SYMBOL */
    size_t flat_size;  /* of a copy, which begins there and has no segments */
    ElfW(Addr) base;
    const ElfW(Phdr) * segments;
    size_t segment_count;
} image;

/* The object stays mapped for good: drivers that it loads leave threads behind. */
hr_status image_open(const char *path, image *out, hr_error *err);

/* How many bytes can be read at `address` without leaving the object; 0 if it is outside. */
size_t image_room(const image *object, const void *address);

#endif

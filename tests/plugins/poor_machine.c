/* Preloaded, it makes the machine look poorer: POOR_MEMINFO names a file that stands in for
 * /proc/meminfo, and POOR_NO_CODE denies executable memory. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

__attribute__((visibility("default"))) FILE *fopen(const char *filename, const char *modes)
{
    __typeof__(fopen) *real = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "fopen");
    const char *substitute = getenv("POOR_MEMINFO");
    return real(substitute && strcmp(filename, "/proc/meminfo") == 0 ? substitute : filename,
                modes);
}

__attribute__((visibility("default"))) void *mmap(void *addr, size_t len, int prot, int flags,
                                                  int fd, off_t offset)
{
    if (prot & PROT_EXEC && getenv("POOR_NO_CODE")) {
        errno = EACCES;
        return MAP_FAILED;
    }
    return mmap64(addr, len, prot, flags, fd, offset);
}

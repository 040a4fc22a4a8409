/* Room for generated code. */
#include "code.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

hr_status code_open(const hr_call *call, size_t size, code_space *code)
{
    const int file = memfd_create("randomx-code", MFD_CLOEXEC);
    void *writable = MAP_FAILED;
    void *runnable = MAP_FAILED;
    if (file >= 0 && ftruncate(file, (off_t)size) == 0)
        writable = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (writable != MAP_FAILED)
        runnable = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
    const int cause = errno;
    if (file >= 0)
        close(file);
    if (runnable != MAP_FAILED) {
        *code = (code_space){writable, runnable, size};
        return HR_OK;
    }
    if (writable != MAP_FAILED)
        munmap(writable, size);
    return HR_FAIL(call, HR_UNAVAILABLE, "executable memory is denied (%s)", strerror(cause));
}

void code_close(code_space *code)
{
    if (code->writable) {
        munmap(code->writable, code->size);
        munmap((void *)code->runnable, code->size);
    }
    *code = (code_space){0};
}

/* Intel's manual demands a serialising instruction after code is changed through another address.
 * CPUID would trap in a virtual machine, so this returns from an interrupt to the next line. */
void code_synchronise(void)
{
#ifdef __x86_64__
    __asm__ volatile("mov %%rsp, %%rdx; sub $128, %%rsp;"
                     "mov %%ss, %%eax; push %%rax; push %%rdx; pushfq; mov %%cs, %%eax; push %%rax;"
                     "lea 1f(%%rip), %%rax; push %%rax; iretq; 1:" ::
                         : "rax", "rdx", "cc", "memory");
#endif
}

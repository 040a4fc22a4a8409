/* Passing words within a work-group of 32. Every work-item must make the call. The portable twins
 * go through `spare`, which has room for 32 words and which they leave free for the next call. */

#if USE_PTX

uint warp_take(const uint word, const uint from, local ulong *spare)
{
    uint taken;
    __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;"
                     : "=r"(taken)
                     : "r"(word), "r"(from));
    return taken;
}

ulong warp_take_long(const ulong word, const uint from, local ulong *spare)
{
    return upsample(warp_take(word >> 32, from, spare), warp_take((uint)word, from, spare));
}

/* Orders accesses to local memory. */
void warp_barrier(void)
{
    __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory");
}

#else

void warp_barrier(void)
{
    barrier(CLK_LOCAL_MEM_FENCE);
}

ulong warp_take_long(const ulong word, const uint from, local ulong *spare)
{
    spare[get_local_id(0)] = word;
    warp_barrier();
    const ulong taken = spare[from];
    warp_barrier();
    return taken;
}

#endif

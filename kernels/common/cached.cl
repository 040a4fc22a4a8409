/* Reading what will be read again soon, amid much that will not. */

uint2 load_and_keep(global const uint2 *address)
{
#if USE_PTX >= 8
    uint low, high;
    __asm__ volatile("ld.global.L1::evict_last.L2::128B.v2.u32 {%0, %1}, [%2];"
                     : "=r"(low), "=r"(high)
                     : "l"(address));
    return (uint2)(low, high);
#else
    return *address;
#endif
}

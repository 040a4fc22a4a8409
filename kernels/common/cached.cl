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

void store_and_keep(global ulong2 *address, const ulong2 pair)
{
#if USE_PTX >= 8
    __asm__ volatile(
        "{.reg .b64 policy; createpolicy.fractional.L2::evict_last.b64 policy, 1.0;\n\t"
        "st.global.L2::cache_hint.v2.u64 [%0], {%1, %2}, policy;}" ::"l"(address),
        "l"(pair.s0), "l"(pair.s1)
        : "memory");
#else
    *address = pair;
#endif
}

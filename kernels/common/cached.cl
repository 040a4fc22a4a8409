/* Asking the caches to keep what will be read soon, amid much that will not. */

uint8 load_and_keep(global const uint8 *address)
{
#if USE_PTX >= 8
    uint w[8];
#pragma unroll
    for (uint i = 0; i < 8; i += 4)
        __asm__ volatile("ld.global.L1::evict_last.L2::128B.v4.u32 {%0, %1, %2, %3}, [%4];"
                         : "=r"(w[i]), "=r"(w[i + 1]), "=r"(w[i + 2]), "=r"(w[i + 3])
                         : "l"((global const uint *)address + i));
    return (uint8)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]);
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

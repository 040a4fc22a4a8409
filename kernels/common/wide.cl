/* Adding on the multiplier, which on NVIDIA is a second pipe that hashes otherwise leave idle.
 * `one` is 1, and must come from the host, or the compiler turns these into plain additions again.
 */

/* Both halves there. */
ulong add_by_multiplying(const ulong a, const ulong b, const uint one)
{
#if USE_PTX
    ulong sum;
    __asm__("{.reg .u32 b_low, b_high, low, high; .reg .u64 wide;\n\t"
            "mov.b64 {b_low, b_high}, %2; mad.wide.u32 wide, b_low, %3, %1;\n\t"
            "mov.b64 {low, high}, wide; mad.lo.u32 high, b_high, %3, high;\n\t"
            "mov.b64 %0, {low, high};}"
            : "=l"(sum)
            : "l"(a), "l"(b), "r"(one));
    return sum;
#else
    return a + b;
#endif
}

/* The upper half there. */
ulong add_by_halves(const ulong a, const ulong b, const uint one)
{
#if USE_PTX
    ulong sum;
    __asm__("{.reg .u32 a_low, a_high, b_low, b_high, low, high;\n\t"
            "mov.b64 {a_low, a_high}, %1; mov.b64 {b_low, b_high}, %2;\n\t"
            "add.cc.u32 low, a_low, b_low; madc.lo.u32 high, b_high, %3, a_high;\n\t"
            "mov.b64 %0, {low, high};}"
            : "=l"(sum)
            : "l"(a), "l"(b), "r"(one));
    return sum;
#else
    return a + b;
#endif
}

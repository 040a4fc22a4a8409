/* Choosing without a branch. Compilers turn nested conditionals into branches, and a GPU then takes
 * every path that any neighbouring work-item does; as arguments, both sides are computed first. */

uint pick(const bool condition, const uint then, const uint otherwise)
{
    return condition ? then : otherwise;
}

ulong pick_long(const bool condition, const ulong then, const ulong otherwise)
{
    return condition ? then : otherwise;
}

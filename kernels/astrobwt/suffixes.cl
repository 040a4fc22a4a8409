/* Comparing suffixes in full, and merging lists of them. A text is aligned to 8 bytes, and 16 past
 * its end may be read. */

typedef struct text {
    global const uchar *bytes;
    uint size;
} text;

/* Big-endian, so that words compare as their bytes do, and zero past the end. */
uint text_word(const text t, const uint index)
{
    if (4 * index >= t.size)
        return 0;
    const uint word = swap_bytes(((global const uint *)t.bytes)[index]);
    return t.size - 4 * index < 4 ? word & ~(UINT_MAX >> t.size % 4 * 8) : word;
}

ulong bytes_from(const ulong low, const ulong high, const uint offset)
{
    return low >> offset % 8 * 8 | high << 1 << (63 - offset % 8 * 8);
}

/* Whether suffix `a` comes before `b`. Both may begin past the end. */
bool suffix_precedes(const text t, const uint a, const uint b)
{
    global const ulong *left = (global const ulong *)t.bytes + a / 8;
    global const ulong *right = (global const ulong *)t.bytes + b / 8;
    ulong left_low = *left, right_low = *right;
    for (int unread = t.size - max(a, b); unread > 0; unread -= 8) {
        const ulong left_high = *++left, right_high = *++right;
        const ulong x = bytes_from(left_low, left_high, a),
                    y = bytes_from(right_low, right_high, b);
        if (x != y) {
            const uint place = (63 - clz((x ^ y) & -(x ^ y))) / 8;
            return place < unread ? (uchar)(x >> 8 * place) < (uchar)(y >> 8 * place) : a > b;
        }
        left_low = left_high;
        right_low = right_high;
    }
    return a > b;
}

/* What a sort knows of its text, and how it orders two entries of a list. */
struct sorting;
bool entry_precedes(const struct sorting *s, uint a, uint b);

/* In a list of `count` entries, sorted in stretches of `width`: where entry `index` lands when
 * those are merged in pairs. */
uint merged_place(const struct sorting *s, global const uint *list, const uint count,
                  const uint width, const uint index)
{
    const uint entry = list[index];
    const uint other = min((index ^ width) & -width, count);
    uint low = other, high = min(other + width, count);
    while (low < high) {
        const uint middle = (low + high) / 2;
        if (entry_precedes(s, list[middle], entry))
            low = middle + 1;
        else
            high = middle;
    }
    return (index & ~width) + low - other;
}

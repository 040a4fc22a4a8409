/* Memory that is split over several buffers, each holding a whole number of equal items. */

#define SPLIT_PARAMETERS \
    global uchar *part0, global uchar *part1, global uchar *part2, global uchar *part3, \
        global uchar *part4, global uchar *part5, global uchar *part6, global uchar *part7, \
        global uchar *part8, global uchar *part9, global uchar *part10, global uchar *part11, \
        global uchar *part12, global uchar *part13, global uchar *part14, global uchar *part15, \
        const uint items_per_part
#define SPLIT_ARGUMENTS \
    part0, part1, part2, part3, part4, part5, part6, part7, part8, part9, part10, part11, part12, \
        part13, part14, part15, items_per_part

#define SPLIT_ONE_OF_FOUR(n, a, b, c, d) ((n)&2 ? ((n)&1 ? d : c) : ((n)&1 ? b : a))

global uchar *split_item(SPLIT_PARAMETERS, const uint item, const ulong item_bytes)
{
    const uint n = item / items_per_part;
    global uchar *part = SPLIT_ONE_OF_FOUR(n >> 2, SPLIT_ONE_OF_FOUR(n, part0, part1, part2, part3),
                                           SPLIT_ONE_OF_FOUR(n, part4, part5, part6, part7),
                                           SPLIT_ONE_OF_FOUR(n, part8, part9, part10, part11),
                                           SPLIT_ONE_OF_FOUR(n, part12, part13, part14, part15));
    return part + (item - n * items_per_part) * item_bytes;
}

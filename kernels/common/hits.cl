/* The target test. */

/* One work-item for each nonce of a round, whose outputs lie one after another. `hit_count` keeps
 * rising past the capacity, which is how the host learns that hits were dropped. */
kernel void collect_hits(global const uchar *outputs, const hr_round batch, const hr_goal goal,
                         volatile global uint *hit_count, global ulong *hit_nonces,
                         global uchar *hit_outputs)
{
    const uint index = get_global_id(0);
    if (index >= batch.count)
        return;
    global const uchar *digest = outputs + (size_t)index * goal.outputs_size;
    int difference = 0;
    for (uint i = 0; i < 32 && !difference; i++)
        difference = digest[goal.big_endian ? i : 31 - i] - goal.target[i];
    if (difference > 0)
        return;
    const uint slot = atomic_inc(hit_count);
    if (slot >= goal.capacity)
        return;
    hit_nonces[slot] = batch.first_nonce + index * batch.stride;
    for (uint i = 0; i < goal.outputs_size; i++)
        hit_outputs[(size_t)slot * goal.outputs_size + i] = digest[i];
}

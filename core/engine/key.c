/* Preparing a key ahead of time, and keeping it. */
#include "base/error.h"
#include "base/thread.h"
#include "engine/session.h"
#include "loader/shape.h"

#include <stdlib.h>
#include <string.h>

typedef struct pin {
    unit *member;
    cached_key *key;
} pin;

struct hr_key {
    hr_session *session;
    hr_bytes bytes;
    uint64_t expected_hashes;
    pthread_t thread;
    hr_cancel cancel;
    /* The rest is its thread's alone, until the crew's lock shows `finished`. */
    bool finished;
    hr_status status;
    hr_error why;
    size_t pin_count;
    pin pins[];
};

static void *hold(void *argument)
{
    hr_key *key = argument;
    crew *team = &key->session->team;
    bool any_ready = false;
    for (pin *next = key->pins; next < key->pins + key->pin_count; next++) {
        const hr_cancel cancel = {.parents = {&key->cancel, &next->member->stop}};
        key->status = key_cache_pin(&next->member->keys, key->bytes, key->expected_hashes, &cancel,
                                    &next->key, &key->why);
        any_ready |= key->status == HR_OK;
    }
    pthread_mutex_lock(&team->lock);
    key->status = any_ready ? HR_OK : key->status;
    key->finished = true;
    pthread_cond_broadcast(&team->for_callers);
    while (!hr_cancel_triggered(&key->cancel))
        pthread_cond_wait(&team->for_callers, &team->lock);
    pthread_mutex_unlock(&team->lock);
    for (const pin *next = key->pins; next < key->pins + key->pin_count; next++)
        if (next->key)
            key_cache_unpin(&next->member->keys, next->key);
    return NULL;
}

/* With the crew's lock held. */
static hr_key *key_new(hr_session *session, hr_bytes bytes, uint64_t expected_hashes)
{
    size_t unit_count = 0;
    for (const unit *member = session->team.units; member; member = member->next)
        unit_count++;
    hr_key *key = calloc(1, sizeof *key + unit_count * sizeof(pin) + bytes.size);
    if (!key)
        return NULL;
    key->session = session;
    key->expected_hashes = expected_hashes;
    key->bytes = (hr_bytes){(uint8_t *)(key->pins + unit_count), bytes.size};
    if (bytes.size)
        memcpy(key->pins + unit_count, bytes.data, bytes.size);
    for (unit *member = session->team.units; member; member = member->next)
        if (member->report.state == HR_STATE_RUNNING && member->shape.key_kind == HR_KEY_PREPARED &&
            bytes.size >= member->shape.key_min && bytes.size <= member->shape.key_max)
            key->pins[key->pin_count++].member = member;
    return key;
}

hr_status hr_key_prepare(hr_session *session, hr_bytes bytes, uint64_t expected_hashes,
                         hr_key **out, hr_error *err)
{
    const hr_bytes any_input = {NULL, session->shape.input_min};
    hr_status status = shape_check_input(&session->shape, any_input, bytes, err);
    if (status != HR_OK)
        return status;
    pthread_mutex_lock(&session->team.lock);
    hr_key *key = key_new(session, bytes, expected_hashes);
    pthread_mutex_unlock(&session->team.lock);
    status = key ? thread_start(&key->thread, hold, key, err) : FAIL_NO_MEMORY(err, "a key");
    if (status == HR_OK)
        *out = key;
    else
        free(key);
    return status;
}

hr_status hr_key_wait(hr_key *key, const hr_cancel *cancel, hr_error *err)
{
    crew *team = &key->session->team;
    pthread_mutex_lock(&team->lock);
    while (!key->finished && !hr_cancel_triggered(cancel))
        cond_wait_briefly(&team->for_callers, &team->lock);
    const bool finished = key->finished;
    pthread_mutex_unlock(&team->lock);
    if (!finished)
        return FAIL(err, HR_CANCELLED, "cancelled");
    if (key->status != HR_OK)
        *err = key->why;
    return key->status;
}

void hr_key_release(hr_key *key)
{
    if (!key)
        return;
    crew *team = &key->session->team;
    pthread_mutex_lock(&team->lock);
    hr_cancel_trigger(&key->cancel);
    pthread_cond_broadcast(&team->for_callers);
    pthread_mutex_unlock(&team->lock);
    pthread_join(key->thread, NULL);
    free(key);
}

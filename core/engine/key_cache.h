/* The prepared keys of one open device. Thread-safe. */
#ifndef HASHRACK_ENGINE_KEY_CACHE_H
#define HASHRACK_ENGINE_KEY_CACHE_H

#include "loader/hasher.h"

typedef struct cached_key {
    struct cached_key *next;
    hr_bytes bytes;
    void *handle;
    uint32_t pins;
    uint8_t storage[];
} cached_key;

typedef struct key_cache {
    const hasher *plugin;
    void *device;
    uint32_t capacity; /* only pinned keys exceed it */
    pthread_mutex_t lock;
    pthread_cond_t prepared;
    bool preparing;
    cached_key *keys; /* the most recently pinned first */
} key_cache;

void key_cache_open(key_cache *cache, const hasher *plugin, void *opened, uint32_t capacity);
void key_cache_close(key_cache *cache);

/* Prepares the key unless it is there, and keeps it until it is unpinned. */
hr_status key_cache_pin(key_cache *cache, hr_bytes bytes, uint64_t expected_hashes,
                        const hr_cancel *cancel, cached_key **out, hr_error *err);
void key_cache_unpin(key_cache *cache, cached_key *key);

#endif

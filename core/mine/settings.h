/* What the user says about mining, whether by flag or in the configuration. */
#ifndef HASHRACK_MINE_SETTINGS_H
#define HASHRACK_MINE_SETTINGS_H

#include "mine/url.h"

#define MAX_POOLS 16
#define FINGERPRINT_SIZE 32

/* Text that is not given is NULL. It stays where the caller has it. */
typedef struct pool_settings {
    url server;
    url proxy; /* its host is empty for none */
    const char *user, *pass, *rig_id, *algorithm, *rpc_login, *tls_ca;
    bool keepalive, nicehash, daemon, tls, tls_insecure;
    bool has_fingerprint;
    uint8_t fingerprint[FINGERPRINT_SIZE];
    uint32_t timeout, retry_pause; /* in seconds */
} pool_settings;

typedef struct mine_settings {
    pool_settings pools[MAX_POOLS];
    uint32_t pool_count;
    uint32_t print_time;
    bool has_http;
    uint32_t http_port;
    const char *http_host, *http_access_token;
} mine_settings;

extern const pool_settings default_pool;
extern const mine_settings default_mine_settings;

/* Sets one value, in whichever of the two it belongs. In a key, '-' is as good as '_'. */
hr_status mine_settings_apply(mine_settings *settings, pool_settings *pool, const char *key,
                              const char *value, hr_error *err);

/* Fills in what follows from the rest, and refuses what cannot work. */
hr_status pool_settings_finish(pool_settings *pool, hr_error *err);

#endif

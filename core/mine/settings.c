/* What the user says about mining. */
#include "mine/settings.h"

#include "base/error.h"
#include "base/numbers.h"

#include <errno.h>
#include <sodium/utils.h>
#include <string.h>
#include <unistd.h>

enum {
    STRATUM_PORT = 3333,
    DAEMON_PORT = 18081,
    MAX_SECONDS = 86400,
    MAX_TEXT_BYTES = 1024
};

const pool_settings default_pool = {.timeout = 300, .retry_pause = 1};
const mine_settings default_mine_settings = {.print_time = 60, .http_host = "127.0.0.1"};

typedef struct slot {
    const char *names; /* the usual one first */
    const char **text;
    bool *boolean;
    uint32_t *number;
    uint32_t min, max;
} slot;

/* As OpenSSL prints it too. */
static hr_status read_fingerprint(const char *value, pool_settings *pool, hr_error *err)
{
    size_t size = 0;
    pool->has_fingerprint = value[0] != '\0';
    if (value[0] && (sodium_hex2bin(pool->fingerprint, FINGERPRINT_SIZE, value, strlen(value), ": ",
                                    &size, NULL) != 0 ||
                     size != FINGERPRINT_SIZE))
        return FAIL(err, HR_BAD_INPUT, "expected the certificate's SHA-256, in 64 hex digits");
    return HR_OK;
}

static hr_status fill(const slot *place, const char *value, hr_error *err)
{
    if (place->boolean)
        return word_to_boolean(word_of(value), place->boolean, err);
    if (place->number) {
        uint64_t number = 0;
        PASS_ON(word_to_number(word_trim(word_of(value)), place->min, place->max, &number, err));
        *place->number = (uint32_t)number;
        return HR_OK;
    }
    if (strlen(value) > MAX_TEXT_BYTES || !text_is_clean(value))
        return FAIL(err, HR_BAD_INPUT, "expected one line of UTF-8, of at most %d bytes",
                    MAX_TEXT_BYTES);
    *place->text = value;
    return HR_OK;
}

hr_status mine_settings_apply(mine_settings *settings, pool_settings *pool, const char *key,
                              const char *value, hr_error *err)
{
    char spelt[HR_NAME_SIZE];
    snprintf(spelt, sizeof spelt, "%s", key);
    for (char *dash; (dash = strchr(spelt, '-'));)
        *dash = '_';
    const word name = word_of(spelt);
    if (word_is(name, "url"))
        return url_parse_server(value, &pool->server, err);
    if (word_is(name, "tls_fingerprint"))
        return read_fingerprint(value, pool, err);
    if (word_is(name, "proxy")) {
        pool->proxy = (url){0};
        return value[0] ? url_parse_proxy(value, &pool->proxy, err) : HR_OK;
    }
    if (word_is(name, "http_port") && !(settings->has_http = value[0] != '\0'))
        return HR_OK;
    const slot slots[] = {{"user", .text = &pool->user},
                          {"pass", .text = &pool->pass},
                          {"algorithm, algo", .text = &pool->algorithm},
                          {"rig_id", .text = &pool->rig_id},
                          {"keepalive", .boolean = &pool->keepalive},
                          {"nicehash", .boolean = &pool->nicehash},
                          {"daemon", .boolean = &pool->daemon},
                          {"rpc_login", .text = &pool->rpc_login},
                          {"tls", .boolean = &pool->tls},
                          {"tls_ca", .text = &pool->tls_ca},
                          {"tls_insecure", .boolean = &pool->tls_insecure},
                          {"timeout", .number = &pool->timeout, 1, MAX_SECONDS},
                          {"retry_pause", .number = &pool->retry_pause, 1, MAX_SECONDS},
                          {"print_time", .number = &settings->print_time, 0, MAX_SECONDS},
                          {"http_host", .text = &settings->http_host},
                          {"http_port", .number = &settings->http_port, 0, UINT16_MAX},
                          {"http_access_token", .text = &settings->http_access_token}};
    for (const slot *next = slots; next < slots + COUNT_OF(slots); next++)
        if (word_index(name, next->names) >= 0)
            return fill(next, value, err);
    error_set(err, "unknown key; mining has url, proxy, tls_fingerprint");
    for (const slot *next = slots; next < slots + COUNT_OF(slots); next++)
        error_append(err, ", %.*s", (int)strcspn(next->names, ","), next->names);
    return HR_BAD_INPUT;
}

hr_status pool_settings_finish(pool_settings *pool, hr_error *err)
{
    const char **optional[] = {&pool->user, &pool->rig_id, &pool->algorithm, &pool->rpc_login,
                               &pool->tls_ca};
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (*optional[i] && !**optional[i])
            *optional[i] = NULL;
    if (!pool->server.host[0])
        return FAIL(err, HR_BAD_INPUT, "it has no url");
    pool->daemon |= pool->server.is_daemon;
    pool->tls |= pool->server.is_tls || pool->has_fingerprint || pool->tls_ca || pool->tls_insecure;
    pool->nicehash |= word_within(word_of("nicehash.com"), pool->server.host);
    if (!pool->server.port)
        pool->server.port = pool->daemon ? DAEMON_PORT : STRATUM_PORT;
    /* A node does not say which algorithm its chain has. */
    if (pool->daemon && !pool->algorithm)
        pool->algorithm = "rx/0";
    if (pool->daemon && !pool->user)
        return FAIL(err, HR_BAD_INPUT, "solo mining needs --user, the address that blocks pay");
    if (pool->rpc_login && !strchr(pool->rpc_login, ':'))
        return FAIL(err, HR_BAD_INPUT, "the node's login is not USER:PASS");
    if (pool->tls_ca && access(pool->tls_ca, R_OK) != 0)
        return FAIL(err, HR_BAD_INPUT, "cannot read %s: %s", pool->tls_ca, strerror(errno));
    return HR_OK;
}

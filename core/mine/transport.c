/* A libcurl handle that reaches a link's server as its settings say. */
#include "mine/transport.h"

#include "base/error.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

/* libcurl can pin only a public key, and gives certificates only as PEM. */
static bool fingerprint_of(CURL *curl, uint8_t fingerprint[FINGERPRINT_SIZE])
{
    static const char opening[] = "Cert:-----BEGIN CERTIFICATE-----";
    struct curl_certinfo *chain = NULL;
    if (curl_easy_getinfo(curl, CURLINFO_CERTINFO, &chain) != CURLE_OK || !chain->num_of_certs)
        return false;
    const struct curl_slist *field = chain->certinfo[0];
    while (field && strncmp(field->data, opening, strlen(opening)) != 0)
        field = field->next;
    if (!field)
        return false;
    const char *text = field->data + strlen(opening);
    const size_t length = strcspn(text, "-");
    uint8_t *bytes = malloc(length + 1);
    size_t size = 0;
    const bool done = bytes &&
                      sodium_base642bin(bytes, length, text, length, "\r\n", &size, NULL,
                                        sodium_base64_VARIANT_ORIGINAL) == 0 &&
                      crypto_hash_sha256(fingerprint, bytes, size) == 0;
    free(bytes);
    return done;
}

/* After the handshake, and before anything is sent. */
static int on_connection(void *context, char *remote, char *local, int remote_port, int local_port)
{
    (void)remote, (void)local, (void)remote_port, (void)local_port;
    transport *wire = context;
    long new_connections = 1;
    curl_easy_getinfo(wire->curl, CURLINFO_NUM_CONNECTS, &new_connections);
    uint8_t fingerprint[FINGERPRINT_SIZE] = {0};
    if (!new_connections || (fingerprint_of(wire->curl, fingerprint) &&
                             !memcmp(fingerprint, wire->link->pool->fingerprint, FINGERPRINT_SIZE)))
        return CURL_PREREQFUNC_OK;
    char hex[2 * FINGERPRINT_SIZE + 1];
    wire->objection =
        FAIL(&wire->why, HR_FAILED, "its certificate's fingerprint is %s, not the pinned one",
             sodium_bin2hex(hex, sizeof hex, fingerprint, FINGERPRINT_SIZE));
    return CURL_PREREQFUNC_ABORT;
}

static int on_progress(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)a, (void)b, (void)c, (void)d;
    transport *wire = context;
    if (wire->objection == HR_OK)
        wire->objection = link_check(wire->link, &wire->why);
    return wire->objection != HR_OK;
}

#define SET(option, value) (failed |= curl_easy_setopt(curl, CURLOPT_##option, value) != CURLE_OK)

static bool set_up_tls(transport *wire)
{
    const pool_settings *pool = wire->link->pool;
    CURL *curl = wire->curl;
    bool failed = false;
    SET(SSL_ENABLE_ALPN, 0L);
    if (pool->tls_ca)
        SET(CAINFO, pool->tls_ca);
    if (pool->has_fingerprint || pool->tls_insecure) {
        SET(SSL_VERIFYPEER, 0L);
        SET(SSL_VERIFYHOST, 0L);
    }
    if (pool->has_fingerprint) {
        SET(CERTINFO, 1L);
        SET(SSL_SESSIONID_CACHE, 0L); /* a resumed session shows no certificate */
        SET(PREREQFUNCTION, on_connection);
        SET(PREREQDATA, wire);
    }
    return !failed;
}

/* An empty one also keeps libcurl from taking a proxy from the environment. */
static bool set_up_proxy(CURL *curl, const url *proxy)
{
    char *login = strndup(proxy->login.length ? proxy->login.start : "", proxy->login.length);
    bool failed = !login;
    SET(PROXY, proxy->host);
    SET(NOPROXY, "");
    SET(PROXYPORT, (long)proxy->port);
    SET(PROXYTYPE, (long)CURLPROXY_SOCKS5_HOSTNAME);
    if (proxy->login.length)
        SET(PROXYUSERPWD, login);
    free(login);
    return !failed;
}

hr_status transport_open(mine_link *link, transport *out, hr_error *err)
{
    *out = (transport){.link = link, .curl = curl_easy_init()};
    CURL *curl = out->curl;
    if (!curl)
        return FAIL_NO_MEMORY(err, "a connection");
    bool failed = !set_up_proxy(curl, &link->pool->proxy) || (link->pool->tls && !set_up_tls(out));
    SET(NOSIGNAL, 1L);
    SET(ERRORBUFFER, out->message);
    SET(USERAGENT, MINER_AGENT);
    SET(TIMEOUT, (long)link_patience(link));
    SET(TCP_KEEPALIVE, 1L);
    SET(NOPROGRESS, 0L);
    SET(XFERINFOFUNCTION, on_progress);
    SET(XFERINFODATA, out);
    return failed ? FAIL(err, HR_FAILED, "libcurl lacks something that these settings need")
                  : HR_OK;
}

void transport_close(transport *wire)
{
    curl_easy_cleanup(wire->curl);
}

hr_status transport_perform(transport *wire, const char *path, hr_error *err)
{
    char address[sizeof wire->link->name + HR_NAME_SIZE];
    snprintf(address, sizeof address, "http%s://%s%s", wire->link->pool->tls ? "s" : "",
             wire->link->name, path);
    CURLcode code = curl_easy_setopt(wire->curl, CURLOPT_URL, address);
    if (code == CURLE_OK)
        code = curl_easy_perform(wire->curl);
    if (code == CURLE_OK)
        return HR_OK;
    if (wire->objection != HR_OK)
        return FAIL(err, wire->objection, "%s", wire->why.message);
    return FAIL(err, HR_FAILED, "%s%s", wire->message[0] ? wire->message : curl_easy_strerror(code),
                code == CURLE_PEER_FAILED_VERIFICATION
                    ? "; see --tls-fingerprint, --tls-ca and --tls-insecure"
                    : "");
}

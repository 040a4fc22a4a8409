/* The read-only status server. */
#include "mine/shared.h"

#include "base/error.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <sodium/utils.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_CONNECTIONS = 256,
    IDLE_SECONDS = 5
};

static uint32_t check_token(const char *token, struct MHD_Connection *connection)
{
    static const char scheme[] = "Bearer ";
    if (!token || !token[0])
        return MHD_HTTP_OK;
    const char *given =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_AUTHORIZATION);
    if (!given)
        return MHD_HTTP_UNAUTHORIZED;
    return strncasecmp(given, scheme, strlen(scheme)) == 0 &&
                   strlen(given) == strlen(scheme) + strlen(token) &&
                   sodium_memcmp(given + strlen(scheme), token, strlen(token)) == 0
               ? MHD_HTTP_OK
               : MHD_HTTP_FORBIDDEN;
}

static void write_body(miner *self, uint32_t code, bool is_metrics, FILE *out)
{
    miner_state state;
    if (code == MHD_HTTP_OK)
        miner_observe(self, &state);
    if (code == MHD_HTTP_OK && is_metrics) {
        miner_print_metrics(&state, out);
        return;
    }
    json_t *document = code == MHD_HTTP_OK ? miner_summary(&state)
                                           : json_pack("{si ss}", "status", (int)code, "error",
                                                       MHD_get_reason_phrase_for(code));
    json_dumpf(document, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    json_decref(document);
    fputc('\n', out);
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **own)
{
    (void)version, (void)upload, (void)upload_size, (void)own;
    miner *self = context;
    const bool is_metrics = strcmp(path, "/metrics") == 0;
    uint32_t code = check_token(self->setup.settings->http_access_token, connection);
    if (code == MHD_HTTP_OK && word_index(word_of(method), "GET, HEAD") < 0)
        code = MHD_HTTP_FORBIDDEN;
    if (code == MHD_HTTP_OK && !is_metrics &&
        word_index(word_of(path), "/api.json, /1/summary, /2/summary") < 0)
        code = MHD_HTTP_NOT_FOUND;

    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out)
        write_body(self, code, is_metrics, out);
    struct MHD_Response *response =
        out && fclose(out) == 0 ? MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_COPY)
                                : NULL;
    free(text);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                            code == MHD_HTTP_OK && is_metrics
                                ? "text/plain; version=0.0.4; charset=utf-8"
                                : "application/json");
    if (code == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    const enum MHD_Result result = MHD_queue_response(connection, code, response);
    MHD_destroy_response(response);
    return result;
}

hr_status status_server_start(miner *self, hr_error *err)
{
    const mine_settings *settings = self->setup.settings;
    char port[8];
    snprintf(port, sizeof port, "%u", settings->http_port);
    struct addrinfo *address = NULL;
    const int failure = getaddrinfo(settings->http_host, port,
                                    &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &address);
    if (failure)
        return FAIL(err, HR_BAD_INPUT, "http_host %s: %s", settings->http_host,
                    gai_strerror(failure));
    const bool is_ipv6 = address->ai_family == AF_INET6;
    self->status_server = MHD_start_daemon(
        MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC | (is_ipv6 ? MHD_USE_IPv6 : 0),
        (uint16_t)settings->http_port, NULL, NULL, on_request, self, MHD_OPTION_SOCK_ADDR,
        address->ai_addr, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
    const int cause = errno;
    freeaddrinfo(address);
    if (!self->status_server)
        return FAIL(err, HR_FAILED, "cannot listen on %s, port %s: %s", settings->http_host, port,
                    strerror(cause));
    SAY(self, HR_LOG_INFO, "the status is at http://%s%s%s:%u/1/summary, and /metrics",
        strchr(settings->http_host, ':') ? "[" : "", settings->http_host,
        strchr(settings->http_host, ':') ? "]" : "",
        MHD_get_daemon_info(self->status_server, MHD_DAEMON_INFO_BIND_PORT)->port);
    return HR_OK;
}

void status_server_stop(miner *self)
{
    if (self->status_server)
        MHD_stop_daemon(self->status_server);
}

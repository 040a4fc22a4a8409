/* Where a pool, a node or a proxy is. */
#include "mine/url.h"

#include "base/error.h"

#include <arpa/inet.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._"
#define SERVER_SCHEMES "stratum+tcp, stratum+ssl, daemon+http, daemon+https"

/* Takes any scheme from the front of the text. Returns its index, 0 for none, or -1. */
static int32_t take_scheme(word *text, const char *known)
{
    const char *mark = memmem(text->start, text->length, "://", 3);
    if (!mark)
        return 0;
    const word scheme = {text->start, (size_t)(mark - text->start)};
    *text = (word){mark + 3, text->length - scheme.length - 3};
    return word_index(scheme, known);
}

static bool is_host(const char *host)
{
    const size_t length = strlen(host);
    if (host[0] != '[')
        return length && strspn(host, NAME_CHARACTERS) == length;
    char inside[URL_HOST_SIZE];
    snprintf(inside, sizeof inside, "%.*s", (int)length - 2, host + 1);
    return host[length - 1] == ']' && inet_pton(AF_INET6, inside, &(struct in6_addr){0}) == 1;
}

static hr_status parse_address(word text, url *out, hr_error *err)
{
    text.length -= text.length && text.start[text.length - 1] == '/';
    const char *colon = memrchr(text.start, ':', text.length);
    const bool has_port = colon && text.start[text.length - 1] != ']';
    const size_t host_length = has_port ? (size_t)(colon - text.start) : text.length;
    if (host_length >= URL_HOST_SIZE)
        return FAIL(err, HR_BAD_INPUT, "the host's name is over %d bytes", URL_HOST_SIZE - 1);
    memcpy(out->host, text.start, host_length);
    if (!is_host(out->host))
        return FAIL(err, HR_BAD_INPUT, "expected HOST, HOST:PORT or [IPV6]:PORT");
    uint64_t port = 0;
    if (has_port && word_to_number((word){colon + 1, text.length - host_length - 1}, 1, UINT16_MAX,
                                   &port, err) != HR_OK)
        return FAIL(err, HR_BAD_INPUT, "the port is not a number from 1 to %d", UINT16_MAX);
    out->port = (uint16_t)port;
    return HR_OK;
}

hr_status url_parse_server(const char *text, url *out, hr_error *err)
{
    word rest = word_trim(word_of(text));
    const int32_t scheme = take_scheme(&rest, SERVER_SCHEMES);
    if (scheme < 0)
        return FAIL(err, HR_BAD_INPUT, "the scheme is not one of " SERVER_SCHEMES);
    if (memchr(rest.start, '@', rest.length))
        return FAIL(err, HR_BAD_INPUT,
                    "a login does not go in the URL; see --user and --rpc-login");
    *out = (url){.is_tls = scheme % 2 == 1, .is_daemon = scheme >= 2};
    return parse_address(rest, out, err);
}

hr_status url_parse_proxy(const char *text, url *out, hr_error *err)
{
    word rest = word_trim(word_of(text));
    if (take_scheme(&rest, "socks5, socks5h") < 0)
        return FAIL(err, HR_BAD_INPUT, "the scheme is not socks5");
    const char *at = memrchr(rest.start, '@', rest.length);
    *out = (url){.login = {rest.start, at ? (size_t)(at - rest.start) : 0}};
    if (at)
        rest = (word){at + 1, rest.length - out->login.length - 1};
    return parse_address(rest, out, err);
}

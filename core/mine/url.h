/* Where a pool, a node or a proxy is. */
#ifndef HASHRACK_MINE_URL_H
#define HASHRACK_MINE_URL_H

#include "base/text.h"

#define URL_HOST_SIZE 256

typedef struct url {
    char host[URL_HOST_SIZE]; /* an IPv6 address keeps its brackets */
    uint16_t port;            /* 0 if it is left out */
    bool is_tls;
    bool is_daemon;
    word login; /* a proxy's USER:PASS, within the text */
} url;

/* Their messages quote nothing that could be a password. */
hr_status url_parse_server(const char *text, url *out, hr_error *err);
hr_status url_parse_proxy(const char *text, url *out, hr_error *err);

#endif

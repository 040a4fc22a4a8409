/* A libcurl handle that reaches a link's server as its settings say: TLS, a pin, a proxy. */
#ifndef HASHRACK_MINE_TRANSPORT_H
#define HASHRACK_MINE_TRANSPORT_H

#include "mine/link.h"

#include <curl/curl.h>

#define MINER_AGENT "hashrack/" HASHRACK_VERSION

/* It must not move while it is open. */
typedef struct transport {
    mine_link *link;
    CURL *curl;
    char message[CURL_ERROR_SIZE];
    hr_status objection; /* why we ourselves ended a transfer */
    hr_error why;
} transport;

/* Close it even after a failure. */
hr_status transport_open(mine_link *link, transport *out, hr_error *err);
void transport_close(transport *wire);

/* Runs the transfer that the handle is set up for. */
hr_status transport_perform(transport *wire, const char *path, hr_error *err);

#endif

/* JSON objects, one on each line, over a transport. What comes in is bounded in size and rate. */
#ifndef HASHRACK_MINE_LINES_H
#define HASHRACK_MINE_LINES_H

#include "mine/transport.h"

#define MAX_LINE_BYTES 65536

typedef struct lines {
    transport wire;
    curl_socket_t socket;
    double received_at, sent_at;
    double allowance; /* of lines that may still come */
    size_t filled;
    char buffer[MAX_LINE_BYTES];
} lines;

/* Close `wire` even after a failure. */
hr_status lines_connect(mine_link *link, lines *out, hr_error *err);

/* Releases the message. NULL stands for a lack of memory. */
hr_status lines_send(lines *stream, json_t *message, hr_error *err);

/* Gives the next message, or NULL if none has come yet. */
hr_status lines_receive(lines *stream, json_t **message, hr_error *err);

#endif

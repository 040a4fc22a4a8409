/* JSON objects, one on each line, over a transport. */
#include "mine/lines.h"

#include "base/error.h"
#include "base/thread.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

/* Besides one reply for each request. */
static const double lines_a_second = 100;
static const double lines_in_a_burst = 1000;

hr_status lines_connect(mine_link *link, lines *out, hr_error *err)
{
    PASS_ON(transport_open(link, &out->wire, err));
    curl_easy_setopt(out->wire.curl, CURLOPT_CONNECT_ONLY, 1L);
    PASS_ON(transport_perform(&out->wire, "", err));
    out->received_at = clock_seconds();
    out->allowance = lines_in_a_burst;
    out->filled = 0;
    return curl_easy_getinfo(out->wire.curl, CURLINFO_ACTIVESOCKET, &out->socket) == CURLE_OK
               ? HR_OK
               : FAIL(err, HR_FAILED, "it closed the connection");
}

static hr_status send_all(lines *stream, const char *text, size_t size, hr_error *err)
{
    mine_link *link = stream->wire.link;
    stream->sent_at = clock_seconds();
    while (size) {
        size_t sent = 0;
        const CURLcode code = curl_easy_send(stream->wire.curl, text, size, &sent);
        if (code != CURLE_OK && code != CURLE_AGAIN)
            return FAIL(err, HR_FAILED, "the connection is lost");
        if (code == CURLE_AGAIN) {
            if (clock_seconds() > stream->sent_at + link_patience(link))
                return FAIL(err, HR_FAILED, "it has stopped reading");
            PASS_ON(link_check(link, err));
            link_wait(link, stream->socket, POLLOUT, 1);
        }
        text += sent;
        size -= sent;
    }
    return HR_OK;
}

hr_status lines_send(lines *stream, json_t *message, hr_error *err)
{
    char *text = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    if (!text)
        return FAIL_NO_MEMORY(err, "a message");
    const size_t length = strlen(text);
    text[length] = '\n';
    stream->allowance++;
    const hr_status status = send_all(stream, text, length + 1, err);
    free(text);
    return status;
}

/* A blank line gives no message. */
static hr_status take_line(lines *stream, const char *end, json_t **message, hr_error *err)
{
    const double now = clock_seconds();
    stream->allowance =
        fmin(stream->allowance + (now - stream->received_at) * lines_a_second, lines_in_a_burst) -
        1;
    stream->received_at = now;
    if (stream->allowance < 0)
        return FAIL(err, HR_FAILED, "it floods us with over %.0f lines a second", lines_a_second);
    const size_t length = (size_t)(end - stream->buffer);
    const bool is_blank = strspn(stream->buffer, " \t\r") == length;
    *message = is_blank ? NULL : json_loadb(stream->buffer, length, 0, NULL);
    stream->filled -= length + 1;
    memmove(stream->buffer, end + 1, stream->filled);
    if (is_blank || json_is_object(*message))
        return HR_OK;
    json_decref(*message);
    *message = NULL;
    return FAIL(err, HR_FAILED,
                "it sent a line that is not a JSON object; is this a Stratum port%s?",
                stream->wire.link->pool->tls ? "" : " without TLS");
}

hr_status lines_receive(lines *stream, json_t **message, hr_error *err)
{
    *message = NULL;
    for (size_t searched = 0; !*message;) {
        const char *end = memchr(stream->buffer + searched, '\n', stream->filled - searched);
        searched = end ? 0 : stream->filled;
        if (end) {
            PASS_ON(take_line(stream, end, message, err));
            continue;
        }
        if (stream->filled == MAX_LINE_BYTES)
            return FAIL(err, HR_FAILED, "it sent a line of over %d bytes", MAX_LINE_BYTES - 1);
        size_t size = 0;
        const CURLcode code = curl_easy_recv(stream->wire.curl, stream->buffer + stream->filled,
                                             MAX_LINE_BYTES - stream->filled, &size);
        if (code == CURLE_AGAIN)
            break;
        if (code != CURLE_OK || !size)
            return FAIL(err, HR_FAILED, "it closed the connection");
        stream->filled += size;
    }
    return HR_OK;
}

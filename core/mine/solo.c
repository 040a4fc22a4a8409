/* Solo mining, through monerod's RPC. */
#include "mine/transport.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/thread.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_REPLY_BYTES = 4 * MIB,
    EXTRA_NONCE_SIZE = 8,
    HTTP_OK = 200,
    HTTP_UNAUTHORIZED = 401
};

static const double poll_seconds = 0.25;
static const double template_seconds = 15; /* so that new transactions get in */

typedef struct solo {
    mine_link *link;
    transport wire; /* one connection, because the login's nonce belongs to it */
    char *reply;
    size_t reply_size;
    recent_jobs recent;
    double template_at;
} solo;

static size_t on_data(char *data, size_t one, size_t size, void *context)
{
    (void)one;
    solo *self = context;
    if (size > MAX_REPLY_BYTES - self->reply_size) {
        self->wire.objection =
            FAIL(&self->wire.why, HR_FAILED, "it sent a reply of over %d bytes", MAX_REPLY_BYTES);
        return 0;
    }
    memcpy(self->reply + self->reply_size, data, size);
    self->reply_size += size;
    return size;
}

/* Releases the request. Whole numbers come as reals, because some do not fit in 63 bits. */
static hr_status post(solo *self, const char *path, json_t *request, json_t **reply, hr_error *err)
{
    char *body = json_dumps(request, JSON_COMPACT);
    json_decref(request);
    const bool is_set =
        body && curl_easy_setopt(self->wire.curl, CURLOPT_COPYPOSTFIELDS, body) == CURLE_OK;
    free(body);
    if (!is_set)
        return FAIL_NO_MEMORY(err, "a request");
    self->reply_size = 0;
    PASS_ON(transport_perform(&self->wire, path, err));
    long code = 0;
    curl_easy_getinfo(self->wire.curl, CURLINFO_RESPONSE_CODE, &code);
    if (code == HTTP_UNAUTHORIZED)
        return FAIL(err, HR_FAILED, "it %s; see --rpc-login",
                    self->link->pool->rpc_login ? "refused the login" : "needs a login");
    if (code != HTTP_OK)
        return FAIL(err, HR_FAILED, "it answered with HTTP status %ld", code);
    *reply = json_loadb(self->reply, self->reply_size, JSON_DECODE_INT_AS_REAL, NULL);
    return *reply ? HR_OK
                  : FAIL(err, HR_FAILED, "its reply is not JSON; is this a node's RPC port?");
}

/* HR_BAD_INPUT if the node says no. Releases the parameters. */
static hr_status call(solo *self, const char *method, json_t *parameters, json_t **result,
                      hr_error *err)
{
    json_t *reply = NULL;
    PASS_ON(post(self, "/json_rpc",
                 json_pack("{si ss ss so}", "id", 0, "jsonrpc", "2.0", "method", method, "params",
                           parameters),
                 &reply, err));
    const char *status = json_text(json_object_get(reply, "result"), "status");
    const char *refusal = rpc_error_of(reply);
    if (!refusal && !word_is(word_of(status), "OK"))
        refusal = status ? status : "no status is given";
    if (refusal)
        error_set(err, "%s: %s", method, refusal);
    else
        *result = json_incref(json_object_get(reply, "result"));
    json_decref(reply);
    return refusal ? HR_BAD_INPUT : HR_OK;
}

/* Without an extra nonce, rigs that share a node and an address would repeat each other. */
static hr_status fetch_template(solo *self, hr_error *err)
{
    uint8_t extra[EXTRA_NONCE_SIZE];
    char hex[2 * sizeof extra + 1];
    randombytes_buf(extra, sizeof extra);
    json_t *fields = NULL;
    PASS_ON(call(self, "get_block_template",
                 json_pack("{ss ss}", "wallet_address", self->link->pool->user, "extra_nonce",
                           sodium_bin2hex(hex, sizeof hex, extra, sizeof extra)),
                 &fields, err));
    mine_job job;
    if (job_from_template(fields, self->link->usual, &job, err) != HR_OK) {
        json_decref(fields);
        error_prefix(err, "it sent a template that cannot be used");
        return HR_FAILED;
    }
    link_offer_job(self->link, &self->recent, (sent_job){fields, job});
    self->template_at = clock_seconds();
    return HR_OK;
}

/* "OK" is also the answer for a block that has come too late, so only the chain tells. */
static hr_status judge_block(solo *self, uint64_t height, const char *block, outcome *verdict,
                             hr_error *err)
{
    json_t *result = NULL;
    const hr_status status = call(self, "submit_block", json_pack("[s]", block), &result, err);
    json_decref(result);
    /* A connection that ends before the answer is no refusal. */
    *verdict = status == HR_BAD_INPUT ? OUTCOME_REJECTED : OUTCOME_STALE;
    PASS_ON(status);
    PASS_ON(call(self, "get_block", json_pack("{sI}", "height", (json_int_t)height), &result, err));
    const bool is_ours = word_is(word_of(json_text(result, "blob")), block);
    json_decref(result);
    *verdict = is_ours ? OUTCOME_ACCEPTED : OUTCOME_STALE;
    error_set(err, "%s at height %" PRIu64,
              is_ours ? "it is on the chain" : "the chain has another", height);
    return HR_OK;
}

static hr_status submit(solo *self, const share *found, hr_error *err)
{
    const sent_job *sent = recent_job_of(&self->recent, found);
    if (!sent || sent->job.height != self->recent.present.job.height) {
        link_settle(self->link, found, OUTCOME_STALE, "the chain has moved on, so it is not sent");
        return HR_OK;
    }
    char *block = strdup(json_text(sent->fields, "blocktemplate_blob"));
    if (!block)
        return FAIL_NO_MEMORY(err, "a block");
    char nonce[2 * CRYPTONOTE_NONCE_WIDTH + 1];
    snprintf(nonce, sizeof nonce, "%08" PRIx32, __builtin_bswap32(found->nonce));
    memcpy(block + 2 * sent->job.nonce_offset, nonce, sizeof nonce - 1);
    outcome verdict = OUTCOME_REJECTED;
    const hr_status status = judge_block(self, sent->job.height, block, &verdict, err);
    free(block);
    link_settle(self->link, found, verdict, err->message);
    return status == HR_OK || status == HR_BAD_INPUT ? fetch_template(self, err) : status;
}

static hr_status follow_chain(solo *self, hr_error *err)
{
    json_t *tip = NULL;
    PASS_ON(post(self, "/get_height", json_object(), &tip, err));
    const char *id = json_text(tip, "hash");
    const bool has_moved =
        json_number_value(json_object_get(tip, "height")) !=
            (double)self->recent.present.job.height ||
        (id && !word_is(word_of(json_text(self->recent.present.fields, "prev_hash")), id));
    json_decref(tip);
    return has_moved || clock_seconds() > self->template_at + template_seconds
               ? fetch_template(self, err)
               : HR_OK;
}

static hr_status converse(solo *self, hr_error *err)
{
    const char *login = self->link->pool->rpc_login;
    PASS_ON(transport_open(self->link, &self->wire, err));
    CURL *curl = self->wire.curl;
    if (!self->reply || curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data) != CURLE_OK ||
        curl_easy_setopt(curl, CURLOPT_WRITEDATA, self) != CURLE_OK ||
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_DIGEST) != CURLE_OK ||
        curl_easy_setopt(curl, CURLOPT_USERPWD, login) != CURLE_OK)
        return FAIL_NO_MEMORY(err, "a connection");
    PASS_ON(fetch_template(self, err));
    for (double polled_at = clock_seconds();;) {
        PASS_ON(link_check(self->link, err));
        share found;
        if (link_take_share(self->link, &found)) {
            PASS_ON(submit(self, &found, err));
        } else if (clock_seconds() >= polled_at + poll_seconds) {
            PASS_ON(follow_chain(self, err));
            polled_at = clock_seconds();
        } else {
            link_wait(self->link, -1, 0, polled_at + poll_seconds - clock_seconds());
        }
    }
}

hr_status solo_serve(mine_link *link, hr_error *err)
{
    solo self = {.link = link, .reply = malloc(MAX_REPLY_BYTES)};
    const hr_status status = converse(&self, err);
    transport_close(&self.wire);
    recent_jobs_free(&self.recent);
    free(self.reply);
    return status;
}

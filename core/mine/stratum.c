/* CryptoNote Stratum, as XMRig speaks it. */
#include "mine/lines.h"

#include "base/error.h"
#include "base/thread.h"

#include <math.h>
#include <poll.h>
#include <sodium/utils.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOGIN_ID = 1,
    /* P2Pool bans a client whose unread lines come to 1,024 bytes. */
    MAX_UNANSWERED = 3,
    MAX_ALGORITHMS_BYTES = 400,
    MAX_LOGIN_ID_BYTES = 256,
    KEEPALIVE_SECONDS = 60
};

typedef struct submission {
    share sent;
    json_int_t id; /* 0 for a free place */
    double at;
} submission;

typedef struct stratum {
    mine_link *link;
    job_rules rules;
    bool keeps_alive, names_algorithm;
    json_t *login_id; /* NULL until it has logged in */
    recent_jobs recent;
    json_int_t last_id;
    double began_at;
    submission unanswered[MAX_UNANSWERED];
    lines stream;
} stratum;

static hr_status send_request(stratum *self, const char *method, json_t *parameters, hr_error *err)
{
    self->last_id = self->last_id < INT32_MAX ? self->last_id + 1 : LOGIN_ID + 1;
    return lines_send(&self->stream,
                      json_pack("{sI ss ss so}", "id", self->last_id, "jsonrpc", "2.0", "method",
                                method, "params", parameters),
                      err);
}

static hr_status log_in(stratum *self, hr_error *err)
{
    const pool_settings *pool = self->link->pool;
    const hr_algorithm *usual = self->rules.usual;
    json_t *names = usual ? json_pack("[s]", usual->name) : json_array();
    size_t bytes = 0;
    for (size_t i = 0; i < self->rules.choices->count && bytes < MAX_ALGORITHMS_BYTES; i++) {
        const hr_algorithm *next = self->rules.choices->algorithms[i];
        if (next != usual && menu_can_mine(next)) {
            json_array_append_new(names, json_string(next->name));
            bytes += strlen(next->name) + 3;
        }
    }
    self->began_at = clock_seconds();
    return send_request(self, "login",
                        json_pack("{ss ss ss ss* so}", "login", pool->user ? pool->user : "x",
                                  "pass", pool->pass ? pool->pass : "x", "agent", MINER_AGENT,
                                  "rigid", pool->rig_id, "algo", names),
                        err);
}

static hr_status take_job(stratum *self, json_t *fields, hr_error *err)
{
    if (json_equal(fields, self->recent.present.fields))
        return HR_OK;
    mine_job job;
    if (job_from_stratum(fields, &self->rules, &job, err) != HR_OK) {
        error_prefix(err, "it sent a job that cannot be used");
        return HR_FAILED;
    }
    link_offer_job(self->link, &self->recent, (sent_job){json_incref(fields), job});
    return HR_OK;
}

static hr_status take_login(stratum *self, const json_t *reply, hr_error *err)
{
    if (rpc_error_of(reply))
        return FAIL(err, HR_FAILED, "it refused the login: %s", rpc_error_of(reply));
    const json_t *result = json_object_get(reply, "result");
    const char *id = json_text(result, "id");
    if (!id || strlen(id) > MAX_LOGIN_ID_BYTES)
        return FAIL(err, HR_FAILED, "its reply to the login has no id of at most %d bytes",
                    MAX_LOGIN_ID_BYTES);
    self->login_id = json_incref(json_object_get(result, "id"));
    const json_t *extensions = json_object_get(result, "extensions");
    for (size_t i = 0; i < json_array_size(extensions); i++) {
        const word name = word_of(json_string_value(json_array_get(extensions, i)));
        self->names_algorithm |= word_is(name, "algo");
        self->keeps_alive |= word_is(name, "keepalive");
        self->rules.nicehash |= word_is(name, "nicehash");
    }
    json_t *job = json_object_get(result, "job");
    return job && !json_is_null(job) ? take_job(self, job, err) : HR_OK;
}

static bool mentions_any(const char *text, const char *phrases)
{
    FOR_EACH_WORD (phrase, phrases)
        if (word_within(phrase, text))
            return true;
    return false;
}

static hr_status take_verdict(stratum *self, submission *waiting, const json_t *reply,
                              hr_error *err)
{
    const json_t *result = json_object_get(reply, "result");
    const char *status = json_text(result, "status");
    const char *refusal = rpc_error_of(reply);
    if (!refusal && !json_is_true(result) && !(status && word_is(word_of(status), "OK")))
        refusal = status ? status : "no reason is given";
    const outcome verdict = !refusal ? OUTCOME_ACCEPTED
                            : mentions_any(refusal, "stale, expired, invalid job id")
                                ? OUTCOME_STALE
                                : OUTCOME_REJECTED;
    link_settle(self->link, &waiting->sent, verdict, refusal);
    waiting->id = 0;
    /* A pool that does not know its own latest job has lost track of us. */
    const bool is_latest = waiting->sent.serial == self->recent.present.job.serial;
    if (refusal && (mentions_any(refusal, "unauthenticated, banned") ||
                    (is_latest && mentions_any(refusal, "invalid job id"))))
        return FAIL(err, HR_FAILED, "it has ended our session: %s", refusal);
    return HR_OK;
}

/* Other notifications are ignored, so a pool cannot send us to another host. */
static hr_status take_message(stratum *self, const json_t *message, hr_error *err)
{
    const char *method = json_text(message, "method");
    const json_int_t id = json_integer_value(json_object_get(message, "id"));
    if (method)
        return self->login_id && strcmp(method, "job") == 0
                   ? take_job(self, json_object_get(message, "params"), err)
                   : HR_OK;
    if (!self->login_id)
        return id == LOGIN_ID || rpc_error_of(message) ? take_login(self, message, err) : HR_OK;
    for (submission *next = self->unanswered; id && next < self->unanswered + MAX_UNANSWERED;
         next++)
        if (next->id == id)
            return take_verdict(self, next, message, err);
    return HR_OK;
}

static hr_status submit(stratum *self, submission *place, hr_error *err)
{
    const share *found = &place->sent;
    const sent_job *sent = recent_job_of(&self->recent, found);
    if (!sent) {
        link_settle(self->link, found, OUTCOME_STALE, "its job is long over, so it is not sent");
        return HR_OK;
    }
    uint8_t nonce[CRYPTONOTE_NONCE_WIDTH];
    char nonce_hex[2 * sizeof nonce + 1];
    char hex[2][2 * HR_TARGET_SIZE + 1];
    hr_nonce_write(nonce, sizeof nonce, HR_LITTLE_ENDIAN, found->nonce);
    sodium_bin2hex(nonce_hex, sizeof nonce_hex, nonce, sizeof nonce);
    for (size_t i = 0; i < 2; i++)
        sodium_bin2hex(hex[i], sizeof hex[i], found->outputs[i], HR_TARGET_SIZE);
    const char *name = json_text(sent->fields, "algo");
    name = name ? name : sent->job.algorithm->name;
    place->at = clock_seconds();
    const hr_status status =
        send_request(self, "submit",
                     json_pack("{sO ss ss ss ss* ss*}", "id", self->login_id, "job_id",
                               json_text(sent->fields, "job_id"), "nonce", nonce_hex, "result",
                               hex[0], "commitment", found->has_second_output ? hex[1] : NULL,
                               "algo", self->names_algorithm ? name : NULL),
                     err);
    place->id = self->last_id;
    return status;
}

static hr_status speak(stratum *self, hr_error *err)
{
    if (!self->login_id)
        return HR_OK;
    for (submission *next = self->unanswered; next < self->unanswered + MAX_UNANSWERED; next++)
        while (!next->id && link_take_share(self->link, &next->sent))
            PASS_ON(submit(self, next, err));
    const double interval = fmin(KEEPALIVE_SECONDS, self->link->pool->timeout / 3.0);
    if (self->keeps_alive && clock_seconds() > self->stream.sent_at + interval)
        return send_request(self, "keepalived", json_pack("{sO}", "id", self->login_id), err);
    return HR_OK;
}

/* Not by keep-alives, which P2Pool never answers. */
static hr_status judge_silence(const stratum *self, hr_error *err)
{
    const double now = clock_seconds();
    const double patience = link_patience(self->link);
    if (!self->recent.present.fields && now > self->began_at + patience)
        return FAIL(err, HR_FAILED, "it gave no job within %.0f s of the login", patience);
    for (const submission *next = self->unanswered; next < self->unanswered + MAX_UNANSWERED;
         next++)
        if (next->id && now > next->at + patience)
            return FAIL(err, HR_FAILED, "it left a share unanswered for %.0f s", patience);
    if (now > self->stream.received_at + self->link->pool->timeout)
        return FAIL(err, HR_FAILED, "it has been silent for %u s", self->link->pool->timeout);
    return HR_OK;
}

static hr_status converse(stratum *self, hr_error *err)
{
    PASS_ON(lines_connect(self->link, &self->stream, err));
    PASS_ON(log_in(self, err));
    for (;;) {
        json_t *message = NULL;
        PASS_ON(link_check(self->link, err));
        PASS_ON(lines_receive(&self->stream, &message, err));
        const bool is_quiet = !message;
        const hr_status status = is_quiet ? HR_OK : take_message(self, message, err);
        json_decref(message);
        PASS_ON(status);
        PASS_ON(speak(self, err));
        PASS_ON(judge_silence(self, err));
        if (is_quiet)
            link_wait(self->link, self->stream.socket, POLLIN, 0.25);
    }
}

hr_status stratum_serve(mine_link *link, hr_error *err)
{
    stratum *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_MEMORY(err, "a connection");
    self->link = link;
    self->rules = (job_rules){&link->owner->choices, link->usual, link->pool->nicehash};
    self->keeps_alive = link->pool->keepalive;
    const hr_status status = converse(self, err);
    transport_close(&self->stream.wire);
    for (const submission *next = self->unanswered; next < self->unanswered + MAX_UNANSWERED;
         next++)
        if (next->id)
            link_settle(link, &next->sent, OUTCOME_STALE, "the connection ended before its answer");
    json_decref(self->login_id);
    recent_jobs_free(&self->recent);
    free(self);
    return status;
}

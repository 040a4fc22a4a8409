/* What a protocol does with its link. Every function is for the link's own thread. */
#ifndef HASHRACK_MINE_LINK_H
#define HASHRACK_MINE_LINK_H

#include "mine/shared.h"

/* Each makes one connection and keeps it for as long as it can. HR_CANCELLED if it is no longer
 * wanted; otherwise why it ended. */
hr_status stratum_serve(mine_link *link, hr_error *err);
hr_status solo_serve(mine_link *link, hr_error *err);

/* HR_OK while the connection should go on. */
hr_status link_check(mine_link *link, hr_error *err);

/* Waits for a socket, if it is not -1, or for a share or any other news. */
void link_wait(const mine_link *link, int socket, short events, double seconds);

typedef struct sent_job {
    json_t *fields; /* as the server sent them; NULL where there is no job */
    mine_job job;
} sent_job;

/* The jobs of a connection for which shares are still sent. */
typedef struct recent_jobs {
    sent_job present, previous;
} recent_jobs;

/* Makes it the present job, with a serial of its own. Takes over the reference to its fields. */
void link_offer_job(mine_link *link, recent_jobs *recent, sent_job next);

/* NULL if the share's job is older. */
const sent_job *recent_job_of(const recent_jobs *recent, const share *found);

void recent_jobs_free(recent_jobs *recent);

bool link_take_share(mine_link *link, share *out);

/* `reason` may be NULL, or anything that the server said. */
void link_settle(mine_link *link, const share *sent, outcome result, const char *reason);

/* How long a server may take to answer. */
double link_patience(const mine_link *link);

/* The message of a JSON-RPC reply's error, or NULL if it has none. */
const char *rpc_error_of(const json_t *reply);

#endif

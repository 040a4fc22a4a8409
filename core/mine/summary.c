/* The miner's state as XMRig's summary, which rig tools read. */
#include "mine/miner.h"

#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static json_int_t whole(double number)
{
    return (json_int_t)clamp_to_u64(number, 0, INT64_MAX);
}

static json_t *rounded(double number)
{
    return isnan(number) ? json_null() : json_real(round(100 * number) / 100);
}

static json_t *three(const double numbers[3])
{
    return json_pack("[ooo]", rounded(numbers[0]), rounded(numbers[1]), rounded(numbers[2]));
}

static json_t *describe_device(const device_tally *device)
{
    json_t *fields =
        json_pack("{ss ss ss sb so sI sI}", "id", device->id, "name", device->name, "hasher",
                  device->hasher, "running", device->is_running, "hashrate", three(device->rates),
                  "hashes", (json_int_t)device->hashes, "restarts", (json_int_t)device->restarts);
    for (size_t i = 0; i < OUTCOME_COUNT; i++)
        json_object_set_new(fields, outcome_names[i], json_integer((json_int_t)device->shares[i]));
    return fields;
}

json_t *miner_summary(const miner_state *state)
{
    json_t *threads = json_array();
    json_t *devices = json_array();
    for (uint32_t i = 0; i < state->device_count; i++) {
        json_array_append_new(threads, three(state->devices[i].rates));
        json_array_append_new(devices, describe_device(&state->devices[i]));
    }
    char host[HR_TEXT_SIZE] = "";
    gethostname(host, sizeof host - 1);
    text_clean_line(host);
    double load[3] = {NAN, NAN, NAN};
    getloadavg(load, 3);

    /* XMRig knows only two outcomes. */
    const uint64_t *shares = state->total.shares;
    const json_int_t good = (json_int_t)shares[OUTCOME_ACCEPTED];
    const json_int_t bad = (json_int_t)shares[OUTCOME_REJECTED] + (json_int_t)shares[OUTCOME_STALE];
    const json_int_t difficulty = whole(state->difficulty);
    const json_int_t average = good ? whole(state->uptime) / good : 0;
    json_t *results = json_pack("{sI sI sI sI sI}", "diff_current", difficulty, "shares_good", good,
                                "shares_total", good + bad, "avg_time", average, "hashes_total",
                                whole(state->accepted_difficulty));
    json_t *connection =
        json_pack("{ss sI sI ss? ss? sI sI sI}", "pool", state->pool, "uptime",
                  whole(state->connected_seconds), "failures", (json_int_t)state->failures, "tls",
                  state->is_tls ? "TLS" : NULL, "algo", state->algorithm, "diff", difficulty,
                  "accepted", good, "rejected", bad);
    json_t *rates =
        json_pack("{so so so}", "total", three(state->total.rates), "highest",
                  rounded(state->highest_rate > 0 ? state->highest_rate : NAN), "threads", threads);
    return json_pack("{ss ss ss ss sI sb sb ss? s{so} so so so so}", "worker_id",
                     state->rig_id ? state->rig_id : host, "version", hr_version(), "kind", "miner",
                     "ua", "hashrack/" HASHRACK_VERSION, "uptime", whole(state->uptime),
                     "restricted", true, "paused", !state->has_job, "algo", state->algorithm,
                     "resources", "load_average", three(load), "results", results, "connection",
                     connection, "hashrate", rates, "devices", devices);
}

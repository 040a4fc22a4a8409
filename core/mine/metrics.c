/* The miner's state in Prometheus's text format. */
#include "mine/miner.h"

#include <inttypes.h>
#include <math.h>

static void begin_family(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP hashrack_%s %s\n# TYPE hashrack_%s %s\n", name, help, name, type);
}

static void print_single(FILE *out, const char *name, const char *type, const char *help,
                         double value)
{
    begin_family(out, name, type, help);
    fprintf(out, "hashrack_%s %.15g\n", name, value);
}

/* The text is already one printable line. */
static void print_label(FILE *out, const char *before, const char *label, const char *text)
{
    fprintf(out, "%s%s=\"", before, label);
    for (; *text; text++)
        fprintf(out, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
    fputc('"', out);
}

/* The caller closes the labels, and gives the value. */
static void begin_sample(FILE *out, const char *name, const device_tally *device)
{
    fprintf(out, "hashrack_%s", name);
    print_label(out, "{", "device", device->id);
}

static void print_devices(const miner_state *state, FILE *out)
{
    const device_tally *end = state->devices + state->device_count;
    begin_family(out, "device_up", "gauge", "Whether a hasher runs on the device.");
    for (const device_tally *device = state->devices; device < end; device++) {
        begin_sample(out, "device_up", device);
        print_label(out, ",", "device_name", device->name);
        print_label(out, ",", "hasher", device->hasher);
        fprintf(out, "} %d\n", device->is_running);
    }
    begin_family(out, "hashes_total", "counter", "Hashes finished.");
    for (const device_tally *device = state->devices; device < end; device++) {
        begin_sample(out, "hashes_total", device);
        fprintf(out, "} %" PRIu64 "\n", device->hashes);
    }
    begin_family(out, "hashrate", "gauge", "Hashes a second, over the last 10 seconds.");
    for (const device_tally *device = state->devices; device < end; device++) {
        begin_sample(out, "hashrate", device);
        fprintf(out, isnan(device->rates[0]) ? "} NaN\n" : "} %.2f\n", device->rates[0]);
    }
    begin_family(out, "shares_total", "counter", "Shares or blocks, by what became of them.");
    for (const device_tally *device = state->devices; device < end; device++) {
        for (size_t i = 0; i < OUTCOME_COUNT; i++) {
            begin_sample(out, "shares_total", device);
            fprintf(out, ",outcome=\"%s\"} %" PRIu64 "\n", outcome_names[i], device->shares[i]);
        }
    }
    begin_family(out, "restarts_total", "counter", "Restarts after a plugin crashed or hung.");
    for (const device_tally *device = state->devices; device < end; device++) {
        begin_sample(out, "restarts_total", device);
        fprintf(out, "} %" PRIu64 "\n", device->restarts);
    }
}

void miner_print_metrics(const miner_state *state, FILE *out)
{
    begin_family(out, "info", "gauge", "The version, and what is mined where.");
    print_label(out, "hashrack_info{", "version", hr_version());
    print_label(out, ",", "algorithm", state->algorithm ? state->algorithm : "");
    print_label(out, ",", "pool", state->pool);
    fputs("} 1\n", out);
    print_single(out, "uptime_seconds", "gauge", "Time since mining began.", floor(state->uptime));
    print_single(out, "connected", "gauge", "Whether there is a job.", state->has_job);
    print_single(out, "difficulty", "gauge", "The present job's difficulty.", state->difficulty);
    print_single(out, "jobs_total", "counter", "Jobs received.", (double)state->jobs);
    print_single(out, "connection_failures_total", "counter",
                 "Connections that failed or were lost.", (double)state->failures);
    print_single(out, "accepted_difficulty_total", "counter",
                 "The sum of the accepted shares' difficulties.", state->accepted_difficulty);
    print_devices(state, out);
}

#include "assemble/protocol/flight.h"

#include "base/memory.h"

enum {
    NAME_LIMIT = 50000,
    NAME_SIZE_LIMIT = 512,

    /* Calls that have ended wait for the other log's clock to pass them, but not without bound. */
    REMEMBERED_LIMIT = 50000,
};

struct flight {
    int64_t call;
    struct bytes server;
    struct bytes tool;
    int64_t began;
    int64_t ended; /* INT64_MAX while in flight */
};

static struct bytes lasting_name(struct flights *flights, struct bytes name)
{
    if (!name.data || name.size > NAME_SIZE_LIMIT)
        return BYTES_ABSENT;

    struct table_entry *entry = flights->names.count < NAME_LIMIT
                                    ? table_put(&flights->names, name)
                                    : table_find(&flights->names, name);

    return entry ? entry->key : BYTES_ABSENT;
}

static void forget(struct flights *flights, struct table_entry *entry)
{
    struct flight *flight = table_remove(&flights->by_call, entry);

    flights->last_call = flight->call;
    free(flight);
}

void flights_begin(struct flights *flights, int64_t call, struct bytes server, struct bytes tool,
                   struct moment when)
{
    struct flight *flight = memory_resize(NULL, 1, sizeof *flight);

    if (flights->by_call.count >= REMEMBERED_LIMIT)
        forget(flights, flights->by_call.oldest);

    *flight = (struct flight){call, lasting_name(flights, server), lasting_name(flights, tool),
                              when.nanoseconds, INT64_MAX};
    table_put(&flights->by_call, TABLE_KEY(call))->value = flight;
    flights->lost_request = false;
    flights->attribution_holds = false;
}

void flights_end(struct flights *flights, int64_t call, struct moment when)
{
    struct table_entry *entry = table_find(&flights->by_call, TABLE_KEY(call));

    if (entry && flights->tolerance && when.clock != CLOCK_KIND_NONE)
        ((struct flight *)entry->value)->ended = when.nanoseconds;
    else if (entry)
        forget(flights, entry);
    flights->attribution_holds = false;
}

/* Fills in the calls that the event may belong to, and returns whether it surely is in the last. */
static bool find_candidates(struct flights *flights, struct moment when)
{
    struct attribution *attribution = &flights->attribution;
    int64_t tolerance = when.clock == CLOCK_KIND_NONE ? 0 : flights->tolerance;
    struct table_entry *next = flights->by_call.oldest;
    bool inside = false;

    while (next && attribution->call_count < ATTRIBUTION_CALL_LIMIT) {
        struct table_entry *entry = next;
        const struct flight *flight = entry->value;
        int64_t since_request = tolerance ? when.nanoseconds - flight->began : INT64_MAX;
        int64_t until_reply = flight->ended - (tolerance ? when.nanoseconds : 0);

        next = entry->newer;
        if (since_request <= -tolerance)
            break;

        if (until_reply <= -tolerance) {
            forget(flights, entry);
            continue;
        }

        attribution->calls[attribution->call_count++] = flight->call;
        attribution->server = flight->server;
        attribution->tool = flight->tool;
        inside = since_request >= tolerance && until_reply >= tolerance;
    }
    return inside;
}

const struct attribution *flights_attribute(struct flights *flights, struct moment when)
{
    struct attribution *attribution = &flights->attribution;

    if (flights->attribution_holds)
        return attribution;

    *attribution = (struct attribution){0};
    flights->attribution_holds = !flights->tolerance;

    if (find_candidates(flights, when) && attribution->call_count == 1) {
        attribution->phase = PHASE_CALL;
        return attribution;
    }

    attribution->server = attribution->tool = BYTES_ABSENT;
    if (attribution->call_count) {
        attribution->phase = PHASE_AMBIGUOUS;
    } else if (flights->hung_up) {
        attribution->phase = PHASE_SHUTDOWN;
    } else if (flights->lost_request) {
        attribution->phase = PHASE_UNKNOWN;
    } else if (flights->last_call) {
        attribution->phase = PHASE_IDLE;
        attribution->calls[attribution->call_count++] = flights->last_call;
    } else {
        attribution->phase = PHASE_STARTUP;
    }
    return attribution;
}

void flights_free(struct flights *flights)
{
    table_free(&flights->by_call, free);
    table_free(&flights->names, NULL);
}

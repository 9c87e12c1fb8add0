/*
 * An HTTP archive of Streamable HTTP or HTTP+SSE. Only the JSON-RPC in bodies leaves this reader:
 * headers, paths and queries may hold credentials, so they are used as digests or not at all.
 */
#include "input/common/head.h"
#include "input/common/records.h"
#include "input/har/exchange.h"

static const struct records_plan plan = {
    .lists = (const char *const[]){"entries", NULL},
    .through = (const char *const[]){"log", NULL},
    .confidential = true,
};

struct har_state {
    struct records records;
    struct traffic traffic;
    bool finishing;
};

static bool is_archive(const struct wire *first)
{
    static const char *const marks[] = {"entries", "creator", "pages", "browser", NULL};

    return wire_get_any(wire_get(first, "log"), marks) != NULL;
}

static enum likeness har_recognise(struct bytes head)
{
    return head_opens_with(head, is_archive) ? LIKENESS_CERTAIN : LIKENESS_NONE;
}

static void report_absences(struct reader *reader, const struct traffic *traffic)
{
    if (!traffic->order.timed.added && !traffic->order.untimed.count)
        reader_gap(reader, 1, "unseen", BYTES_ABSENT,
                   "no entry has JSON-RPC in a body; save the archive with content");

    if (traffic->first_accepted && (traffic->any_stream_empty || !traffic->any_stream_read))
        records_lose(reader, traffic->first_accepted, "unseen", BYTES_ABSENT,
                     "the archive lacks the event stream that answers requests, so an unanswered "
                     "call may have had a reply; Chromium keeps it only \"with sensitive data\"");
}

static bool finish(struct reader *reader)
{
    struct har_state *state = reader->state;

    if (!state->finishing)
        report_absences(reader, &state->traffic);
    state->finishing = true;
    return order_emit(&state->traffic.order, reader);
}

static bool har_advance(struct reader *reader)
{
    struct har_state *state = reader->state;
    struct record record;

    if (!records_next(&state->records, reader, &plan, &record))
        return finish(reader);

    if (record.kind == RECORD_ITEM)
        exchange_read(&state->traffic, reader, &record);
    return true;
}

static void har_close(struct reader *reader)
{
    struct har_state *state = reader->state;

    records_free(&state->records);
    order_free(&state->traffic.order);
    endpoints_free(&state->traffic.endpoints);
}

const struct format har_format = {
    .name = "har",
    .summary = "an HTTP archive of Streamable HTTP or HTTP+SSE",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_FULL}},
    .recognise = har_recognise,
    .state_size = sizeof(struct har_state),
    .advance = har_advance,
    .close = har_close,
};

#include "input/common/shortened.h"

#include "input/common/mend.h"
#include "input/common/records.h"
#include "input/common/value.h"

/* The id, if it is among the members that close the message, as in `,"id":7,"jsonrpc":"2.0"}`. */
static const struct wire *closing_id(struct reader *reader, struct bytes end)
{
    enum {
        LONGEST_CLOSING = 160
    };
    struct bytes closing =
        bytes_from(end, end.size > LONGEST_CLOSING ? end.size - LONGEST_CLOSING : 0);

    for (const char *key; (key = bytes_find(closing, BYTES("\"id\":")));) {
        closing = bytes_between(key, closing.data + closing.size);

        struct bytes members = arena_printf(&reader->arena, "{%.*s", BYTES_PRINTF(closing));
        const struct wire *id = wire_get(value_parse(reader, members), "id");

        if (id)
            return id;
        closing = bytes_from(closing, 1);
    }
    return NULL;
}

static const struct wire *flagged_as_error(struct reader *reader, const struct wire *result)
{
    struct bytes members = bytes_head(wire_source(result), result->size - 1);
    struct buffer json = {0};

    if (result->count)
        buffer_add(&json, members);
    value_add_json(&json, "isError", BYTES("true"));
    return value_close(reader, &json);
}

/* The start of the message, closed, with the id and the error flag from its end. */
static const struct wire *rebuild(struct reader *reader, struct bytes start, struct bytes end)
{
    static const char *const kept_keys[] = {"method", "params", "error", NULL};
    struct buffer json = {0};

    mend_cut_json(&json, start);

    const struct wire *mended = value_adopt(reader, &json);
    const struct wire *id = wire_get(mended, "id");
    const struct wire *result = wire_get(mended, "result");

    if (!id)
        id = closing_id(reader, end);
    if (!wire_get(mended, "method") && !(id && (result || wire_get(mended, "error"))))
        return NULL;

    /* Inside a string the quotes would be escaped. */
    if (wire_type_of(result) == WIRE_OBJECT && bytes_contains(end, "\"isError\":true"))
        result = flagged_as_error(reader, result);

    value_add_text(&json, "jsonrpc", BYTES("2.0"));
    value_add_json(&json, "id", wire_source(id));
    value_add_json(&json, "result", wire_source(result));
    for (const char *const *key = kept_keys; *key; key++)
        value_add_json(&json, *key, wire_source(wire_get(mended, *key)));
    return value_close(reader, &json);
}

void shortened_emit(struct reader *reader, const struct event *like, struct bytes start,
                    struct bytes end)
{
    struct event message = *like;
    struct event gap = reader_event(reader, EVENT_GAP, like->at.line);

    message.message.value = rebuild(reader, start, end);
    message.message.content = CONTENT_ALTERED;
    if (!message.message.value) {
        records_lose(reader, like->at.line, "truncated", start,
                     "the log shortened a message, and too little of it is left to read");
        return;
    }

    gap.when = like->when;
    gap.gap.kind = "truncated";
    gap.gap.message =
        BYTES("the log shortened a message, so only its start is known and it has no digest");
    gap.gap.server = like->message.server;
    coverage_lower(&reader->coverage, ASPECT_PROTOCOL, EXTENT_PARTIAL);
    reader_emit(reader, &gap);
    reader_emit(reader, &message);
}

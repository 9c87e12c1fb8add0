#include "input/common/remark.h"

#include "base/ascii.h"
#include "input/common/mend.h"
#include "input/common/value.h"

#define NO_BREAK_SPACE "\xc2\xa0"

bool remark_next_line(struct reader *reader, struct source_line *line)
{
    if (!reader_next_line(reader, line))
        return false;
    if (!bytes_contains(line->text, "\033[") && !bytes_contains(line->text, NO_BREAK_SPACE))
        return true;

    struct bytes rest = line->text;
    char *plain = arena_reserve(&reader->arena, rest.size);
    size_t size = 0;
    bool in_json = false;

    while (rest.size) {
        in_json = in_json || bytes_starts(rest, "{\"");

        if (bytes_skip(&rest, "\033[")) {
            while (rest.size && !is_letter(bytes_take(&rest, 1).data[0]))
                continue;
        } else if (!in_json &&
                   (bytes_skip(&rest, NO_BREAK_SPACE " ") || bytes_skip(&rest, NO_BREAK_SPACE))) {
            plain[size++] = ' ';
        } else {
            plain[size++] = bytes_take(&rest, 1).data[0];
        }
    }

    line->text = (struct bytes){plain, size};
    return true;
}

struct log_remark remark_parse(struct bytes line)
{
    static const char *const levels[] = {"trace", "debug", "info", "warning", "error", NULL};
    struct log_remark remark = {.text = bytes_trim(line)};

    moment_take_date_time(&remark.text, &remark.when);
    remark.text = bytes_trim(remark.text);

    struct bytes rest = remark.text;
    struct bytes level = bytes_skip(&rest, "[") ? bytes_cut(&rest, ']') : BYTES_ABSENT;

    if (bytes_among(level, levels)) {
        remark.level = level;
        remark.text = bytes_trim(rest);
    }
    return remark;
}

bool remark_is_among(struct bytes text, const char *const *phrases)
{
    while (*phrases && !bytes_starts(text, *phrases))
        phrases++;
    return *phrases != NULL;
}

struct bytes remark_find_parse_error(struct bytes text)
{
    const char *words = bytes_find(text, BYTES(" is not valid JSON"));

    if (!words)
        words = bytes_find(text, BYTES(" JSON at position "));
    return words ? bytes_between(text.data, words) : BYTES_ABSENT;
}

void remark_emit_stray(struct reader *reader, const struct event *like, struct bytes payload)
{
    const struct bytes message =
        BYTES("the client could not parse a line of the server's standard output");

    reader_gap_at(reader, like,
                  (struct gap_event){"stray-text", message, payload, .from = BYTES("server")});
}

/* Messages that a log kept only the ends of */

/* The id, if it is among the members that close the message, as in `,"id":7,"jsonrpc":"2.0"}`. */
static const struct wire *closing_id(struct reader *reader, struct bytes end)
{
    enum {
        LONGEST_CLOSING = 160
    };
    struct bytes closing =
        bytes_from(end, end.size > LONGEST_CLOSING ? end.size - LONGEST_CLOSING : 0);

    while ((closing = bytes_after(closing, "\"id\":")).data) {
        struct bytes members = arena_printf(&reader->arena, "{\"id\":%.*s", BYTES_PRINTF(closing));
        const struct wire *id = wire_get(value_parse(reader, members), "id");

        if (id)
            return id;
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

void remark_emit_shortened(struct reader *reader, const struct event *like, struct bytes start,
                           struct bytes end)
{
    const struct bytes notice =
        BYTES("the log shortened a message, so only its start is known and it has no digest");
    struct event event = *like;

    event.message.value = rebuild(reader, start, end);
    event.message.content = CONTENT_ALTERED;
    if (!event.message.value) {
        reader_lose(reader, like->at.line, "truncated", start,
                    "the log shortened a message, and too little of it is left to read");
        return;
    }

    coverage_lower(&reader->coverage, ASPECT_PROTOCOL, EXTENT_PARTIAL);
    reader_gap_at(reader, like, (struct gap_event){"truncated", notice});
    reader_emit(reader, &event);
}

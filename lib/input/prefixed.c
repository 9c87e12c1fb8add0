/* JSON-RPC with a time, an arrow or a word such as "read:" in front of each message. */
#include <ctype.h>

#include "input/common/direction.h"
#include "input/common/head.h"
#include "input/common/value.h"

#define COLOUR_RESET "\033[0m"
enum {
    PREFIX_LIMIT = 200,
};

struct prefixed_state {
    bool arrows_show_wire; /* and are not, say, a web framework's marks for its requests */
    struct viewpoint viewpoint;
    struct buffer gathered;
    struct moment last_time_of_day; /* counted from the log's first midnight */
};

struct prefix {
    struct moment when;
    enum direction direction;
    bool has_arrow; /* after no more than a time and a level, so not in a sentence */
    struct bytes after_direction;
};

/* Where a message or batch begins, or NULL. */
static const char *find_json(struct bytes line)
{
    const char *brace = bytes_find(bytes_head(line, PREFIX_LIMIT), BYTES("{"));
    struct bytes before = brace ? bytes_trim(bytes_between(line.data, brace)) : line;

    return bytes_ends(before, "[") ? before.data + before.size - 1 : brace;
}

static bool take_time(struct bytes *rest, struct moment *when)
{
    enum {
        SHORTEST_EPOCH = 10
    };
    size_t digits = 0;
    size_t size;

    if (moment_take_date_time(rest, when) || moment_take_time_of_day(rest, when))
        return true;

    while (digits < rest->size && isdigit((unsigned char)rest->data[digits]))
        digits++;
    for (size = digits; size < rest->size && strchr("0123456789.", rest->data[size]);)
        size++;

    if (digits < SHORTEST_EPOCH || !moment_parse(bytes_head(*rest, size), when))
        return false;

    *rest = bytes_from(*rest, size);
    return true;
}

static bool is_separator(char byte)
{
    return strchr(" \t\033[]():|,", byte) != NULL;
}

static bool skip_colour(struct bytes *rest)
{
    if (!bytes_skip(rest, "\033["))
        return false;

    bytes_cut(rest, 'm');
    return true;
}

static struct bytes take_word(struct bytes *rest)
{
    size_t size = 0;

    while (size < rest->size && !is_separator(rest->data[size]))
        size++;

    return bytes_take(rest, size);
}

static bool is_arrow(struct bytes word)
{
    return bytes_contains(word, ">") || bytes_contains(word, "<") || bytes_contains(word, "→") ||
           bytes_contains(word, "←");
}

/* The longest phrase at the front that names a direction, as in "client -> server". */
static enum direction take_direction(struct bytes *rest)
{
    enum {
        LONGEST_PHRASE = 3
    };
    enum direction found = DIRECTION_NONE;
    struct bytes ahead = *rest;
    const char *start = rest->data;

    take_word(rest);
    for (int words = 0; words < LONGEST_PHRASE; words++) {
        take_word(&ahead);

        enum direction direction = direction_named(bytes_between(start, ahead.data));

        if (direction != DIRECTION_NONE) {
            found = direction;
            *rest = ahead;
        }
        if (!bytes_skip(&ahead, " "))
            break;
    }
    return found;
}

/* The last direction counts, since "[server] received" starts with the name of who logs it. */
static struct prefix parse_prefix(struct bytes text)
{
    struct prefix prefix = {0};
    size_t other_words = 0;

    while (text.data && text.size) {
        const char *start = text.data;

        if (skip_colour(&text))
            continue;
        if (is_separator(*start)) {
            text = bytes_from(text, 1);
            continue;
        }
        if (prefix.when.clock == CLOCK_KIND_NONE && take_time(&text, &prefix.when))
            continue;

        enum direction direction = take_direction(&text);

        other_words += direction == DIRECTION_NONE;
        if (direction != DIRECTION_NONE && !prefix.has_arrow) {
            prefix.direction = direction;
            prefix.has_arrow = other_words <= 1 && is_arrow(bytes_between(start, text.data));
            prefix.after_direction = text;
        }
    }
    return prefix;
}

static bool opens_block(struct bytes json)
{
    return bytes_is(bytes_trim(json), "{") || bytes_is(bytes_trim(json), "[");
}

static bool is_prefixed_message(struct bytes line)
{
    const char *json = find_json(line);

    if (!json)
        return false;

    struct prefix prefix = parse_prefix(bytes_between(line.data, json));

    if (bytes_contains(line, "\"jsonrpc\""))
        return prefix.when.clock != CLOCK_KIND_NONE || prefix.direction != DIRECTION_NONE;

    /* A quote in front would make this a member of pretty-printed JSON. */
    return opens_block(bytes_between(json, bytes_end(line))) &&
           prefix.direction != DIRECTION_NONE && !bytes_contains(line, "\"");
}

static bool is_message_after_arrow(struct bytes line)
{
    return is_prefixed_message(line) &&
           parse_prefix(bytes_between(line.data, find_json(line))).has_arrow;
}

static enum likeness prefixed_recognise(struct bytes head)
{
    return bytes_contains(head, "\"jsonrpc\"") && head_has_lines(head, is_prefixed_message)
               ? LIKENESS_STRONG
               : LIKENESS_NONE;
}

/* A pretty-printed message goes on up to the first line that is not indented. */
static struct bytes gather_block(struct reader *reader, struct bytes opening)
{
    struct buffer *gathered = &((struct prefixed_state *)reader->state)->gathered;
    struct source_line line;

    buffer_set(gathered, opening);
    while (gathered->size < WIRE_SIZE_LIMIT) {
        struct bytes next = source_peek(reader->source, 1);

        if (!next.size || !strchr(" \t\r\n}]", next.data[0]))
            break;

        bool closes = next.data[0] == '}' || next.data[0] == ']';

        if (!source_next_line(reader->source, &line))
            break;
        buffer_add(gathered, line.text);
        if (closes)
            break;
    }
    return buffer_bytes(gathered);
}

/* What the line shows to have been on the wire, or absent if it is the logger's own remark. */
static struct bytes find_wire_text(struct reader *reader, struct bytes line, struct prefix *prefix)
{
    const char *end = bytes_end(line);
    const char *json = find_json(line);

    *prefix = parse_prefix(json ? bytes_between(line.data, json) : bytes_head(line, PREFIX_LIMIT));
    prefix->has_arrow &= ((struct prefixed_state *)reader->state)->arrows_show_wire;

    struct bytes text = json ? bytes_between(json, end) : BYTES_ABSENT;

    if (bytes_ends(text, COLOUR_RESET))
        text.size -= strlen(COLOUR_RESET);

    if (opens_block(text))
        text = gather_block(reader, text);
    else if (!json && prefix->has_arrow)
        return bytes_trim(bytes_between(prefix->after_direction.data, end));

    return prefix->has_arrow || bytes_contains(text, "\"jsonrpc\"") ? text : BYTES_ABSENT;
}

static void begin(struct reader *reader)
{
    ((struct prefixed_state *)reader->state)->arrows_show_wire =
        head_has_lines(source_peek(reader->source, 1), is_message_after_arrow);
}

static bool prefixed_advance(struct reader *reader)
{
    struct prefixed_state *state = reader->state;
    struct source_line line;
    struct prefix prefix;

    if (!reader_next_line(reader, &line))
        return false;

    /* The start of a live log may not have shown it. */
    if (!state->arrows_show_wire && source_is_followed(reader->source))
        state->arrows_show_wire = is_message_after_arrow(line.text);

    bool holds_protocol = bytes_contains(line.text, "\"jsonrpc\"");
    struct bytes text = find_wire_text(reader, line.text, &prefix);

    if (!text.size) {
        if (holds_protocol)
            reader_lose(reader, line.number, "not-understood", BYTES_ABSENT,
                        "a line has JSON-RPC, but not at the end of a short prefix");
        return true;
    }

    struct event event = reader_event(reader, EVENT_MESSAGE, line.number);

    event.when = prefix.when;
    if (event.when.clock == CLOCK_KIND_OF_DAY)
        event.when = state->last_time_of_day =
            moment_follow_days(state->last_time_of_day, event.when);

    size_t stop;
    bool is_whole = wire_scan(&reader->scanner, text, &stop) == WIRE_OK;
    const struct wire *first = is_whole ? reader->scanner.values : NULL;

    event.message.value = first;
    event.message.from =
        viewpoint_sender(&state->viewpoint, prefix.direction, value_text(reader, first, "method"));

    /* What follows a message on its line is the logger's remark, such as how long it took. */
    bool is_all_wire = prefix.has_arrow && !reader_is_message(first);

    if (reader_is_message(first) && stop == text.size)
        reader_emit(reader, &event);
    else
        reader_emit_text(reader, &event, text, is_all_wire ? TEXT_FROM_WIRE : TEXT_FROM_LOG);
    return true;
}

static void prefixed_close(struct reader *reader)
{
    buffer_free(&((struct prefixed_state *)reader->state)->gathered);
}

const struct format prefixed_format = {
    .name = "prefixed",
    .summary = "JSON-RPC after a time, an arrow, or read: and write:",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_FULL}},
    .recognise = prefixed_recognise,
    .state_size = sizeof(struct prefixed_state),
    .begin = begin,
    .advance = prefixed_advance,
    .close = prefixed_close,
};

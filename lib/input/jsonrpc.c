/* JSON-RPC with nothing around it: lines, pretty-printed values, one array, or LSP framing. */
#include "input/common/head.h"
#include "input/reader.h"

enum {
    /* No batch is larger than this and also the first thing in a recording. */
    FIRST_BATCH_SIZE = 256 << 10,
};

struct jsonrpc {
    struct event event; /* used again for each message */
    bool is_wire;       /* it has a bare message, and does not only quote some */
    bool has_begun;
    bool inside_array; /* the file is one array of messages */
};

static enum likeness recognise(struct bytes head)
{
    return bytes_contains(head, "\"jsonrpc\"") ||
                   (bytes_starts(bytes_trim(head), "{") && bytes_contains(head, "\"tools/call\""))
               ? LIKENESS_WEAK
               : LIKENESS_NONE;
}

/* A batch is all requests or all replies, and more of the conversation follows it. */
static bool starts_with_batch(struct reader *reader)
{
    if (source_is_followed(reader->source))
        return true;

    struct bytes head = bytes_head(source_peek(reader->source, FIRST_BATCH_SIZE), FIRST_BATCH_SIZE);
    size_t stop;
    size_t requests = 0;

    if (wire_scan(&reader->scanner, head, &stop) != WIRE_OK)
        return false;

    const struct wire *array = reader->scanner.values;

    WIRE_EACH_ELEMENT (element, array)
        requests += wire_get(element, "method") != NULL;

    return (requests == 0 || requests == array->count) && bytes_trim(bytes_from(head, stop)).size;
}

/* Whether the bracket at the front opens an array of objects, and not "[info]". */
static bool opens_objects(struct source *source)
{
    struct bytes head =
        source_is_followed(source) ? source_window(source) : source_peek(source, 256);
    struct bytes inside = bytes_trim(bytes_from(bytes_head(head, 256), 1));

    return !inside.size || bytes_starts(inside, "{");
}

/* Takes the brackets and commas of the array that holds a whole recording. */
static bool take_punctuation(struct reader *reader, int next)
{
    struct jsonrpc *state = reader->state;

    if (state->inside_array && (next == ',' || next == ']'))
        state->inside_array = next == ',';
    else if (next == '[' && !state->has_begun && opens_objects(reader->source) &&
             !starts_with_batch(reader))
        state->inside_array = state->has_begun = true;
    else
        return false;

    source_consume(reader->source, 1);
    return true;
}

static void report_remark(struct reader *reader, uint64_t line, struct bytes text)
{
    coverage_lower(&reader->coverage, ASPECT_PROTOCOL, EXTENT_PARTIAL);
    reader_gap(reader, line, "not-understood", text,
               "this is an application's log of no known form, and not what crossed the wire");
}

static bool take_value(struct reader *reader, struct event *event)
{
    struct jsonrpc *state = reader->state;
    size_t stop;

    if (source_scan(reader->source, &reader->scanner, &stop) != WIRE_OK)
        return false;

    event->message.value = reader->scanner.values;
    state->is_wire = state->is_wire || reader_is_message(event->message.value);
    if (state->is_wire)
        reader_emit(reader, event);
    else
        report_remark(reader, event->at.line, wire_source(event->message.value));
    source_consume(reader->source, stop);
    return true;
}

static void report_cut(struct reader *reader, struct bytes text, const char *cause)
{
    reader_gap(reader, source_line_number(reader->source), "truncated", text, "%s", cause);
    coverage_lower(&reader->coverage, ASPECT_PROTOCOL, EXTENT_PARTIAL);
}

static void take_line(struct reader *reader, const struct event *like)
{
    struct jsonrpc *state = reader->state;
    struct source_line line;

    if (!reader_next_line(reader, &line))
        return;

    if (line.unended && (bytes_is(line.text, "{") || bytes_is(line.text, "[")))
        report_cut(reader, line.text, "the recording ends inside a message");
    else if (!state->is_wire)
        report_remark(reader, line.number, line.text);
    else if (state->has_begun || bytes_contains(line.text, "{\"") ||
             bytes_starts(line.text, "Content-"))
        reader_emit_text(reader, like, line.text, TEXT_FROM_WIRE);
    else
        reader_gap(reader, line.number, "preamble", line.text,
                   "text before the first message: a title, or a banner that the server printed");
}

/* Whether the text closes more than it opens. Only at its end is it known to be outside a string.
 */
static bool is_end_of_value(struct bytes text)
{
    int64_t depth = 0;
    bool in_string = false;

    text = bytes_trim(text);
    if (!bytes_ends(text, "}") && !bytes_ends(text, "},"))
        return false;

    for (size_t index = text.size; index--;) {
        char byte = text.data[index];
        size_t start = index;

        while (byte == '"' && start && text.data[start - 1] == '\\')
            start--;

        if (byte == '"' && (index - start) % 2 == 0)
            in_string = !in_string;
        else if (!in_string)
            depth += (byte == '}') - (byte == '{');
    }
    return depth > 0;
}

/* An excerpt may begin inside a message, whose rest goes up to the first line that opens one. */
static void skip_fragment(struct reader *reader)
{
    struct bytes head = source_window(reader->source);
    const char *next = bytes_find(head, BYTES("\n{"));
    struct bytes fragment = next ? bytes_between(head.data, next) : BYTES("");
    size_t stop;

    if (!is_end_of_value(fragment) || (wire_scan(&reader->scanner, fragment, &stop) == WIRE_OK &&
                                       reader_is_message(reader->scanner.values)))
        return;

    report_cut(reader, BYTES_ABSENT, "the recording begins inside a message");
    source_consume(reader->source, fragment.size);
}

static void look_ahead(struct reader *reader)
{
    struct jsonrpc *state = reader->state;

    state->event = reader_event(reader, EVENT_MESSAGE, 0);
    if (source_skip_space(reader->source) < 0)
        return;

    skip_fragment(reader);
    state->is_wire = source_is_followed(reader->source) ||
                     head_has_records(source_window(reader->source), reader_is_message);
}

static bool advance(struct reader *reader)
{
    struct jsonrpc *state = reader->state;
    int next = source_skip_space(reader->source);

    if (next < 0 && state->inside_array)
        report_cut(reader, BYTES_ABSENT, "the array of messages is never closed");
    if (next < 0)
        return false;

    if (next != '{' && take_punctuation(reader, next))
        return true;

    bool may_be_value = next == '{' || (next == '[' && opens_objects(reader->source));

    state->event.at.line = source_line_number(reader->source);
    if (may_be_value && take_value(reader, &state->event))
        state->has_begun = true;
    else
        take_line(reader, &state->event);
    return true;
}

const struct format jsonrpc_format = {
    .name = "jsonrpc",
    .summary = "JSON-RPC messages: lines, pretty-printed, one array, or with Content-Length",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_FULL}},
    .recognise = recognise,
    .state_size = sizeof(struct jsonrpc),
    .begin = look_ahead,
    .advance = advance,
};
